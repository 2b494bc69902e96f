// The types of registers, and the operations on them that need no intrinsic on any instruction set.
//
// Registers are GNU vector types, so integer arithmetic, shifts, comparisons and ?: work lane by
// lane and need no primitive; a comparison that is used as a number goes through Mask. Float
// arithmetic never uses operators: see core/arithmetic.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "quantmath/core/arithmetic.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// On bare-metal Arm int32_t is long, but the lanes of the intrinsics' types are still int.
using Word = int;
using F32 = float __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using F64 = double __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using I64 = std::int64_t __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using I32 = Word __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using U32 = std::make_unsigned_t<Word> __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using I16 = std::int16_t __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using U16 = std::uint16_t __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using I8 = std::int8_t __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));
using U8 = std::uint8_t __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));

/// Sixteen bytes on every instruction set: the unit in which blocks keep their bit fields.
using I8x16 = std::int8_t __attribute__((vector_size(16)));

inline constexpr std::size_t kLanes = sizeof(I32) / 4;

/// N registers of consecutive elements: four, two or one.
template <class Register, std::size_t N>
struct Group {
  Register at[N];
};

/// The elements of a full group. Its four registers of 32-bit lanes narrow into one of bytes.
inline constexpr std::size_t kGroupSize = 4 * kLanes;

inline constexpr std::size_t kPerSixteen = 16 / kLanes;  ///< Registers.

/// Stands before a loop over the registers of a group, which unrolled can stay in registers.
#define QUANTMATH_DETAIL_UNROLL _Pragma("GCC unroll 4")

template <std::size_t N, class Register>
QUANTMATH_DETAIL_INLINE Group<Register, N> Repeat(const Register& lanes) noexcept {
  Group<Register, N> group;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) group.at[r] = lanes;
  return group;
}

/// kLanes 64-bit integers: in order, or with wide_by_parity the even lanes and then the odd ones.
struct Wide {
  I64 first, second;
};

template <class Register, class T>
QUANTMATH_DETAIL_INLINE Register LoadRegister(const T* source) noexcept {
  Register result;
  std::memcpy(&result, source, sizeof(result));
  return result;
}

/// For a loaded register with several uses. GCC would load it again for each, and loads of 64 bytes
/// are scarce.
template <class Register>
QUANTMATH_DETAIL_INLINE Register LoadedOnce(Register loaded) noexcept {
  if constexpr (sizeof(Register) == 64) return Barrier(loaded);
  return loaded;
}

/// Stores the first kBytes bytes of a register.
template <std::size_t kBytes, class T, class Register>
QUANTMATH_DETAIL_INLINE void StoreFirst(T* target, Register lanes) noexcept {
  if constexpr (kBytes <= sizeof(std::int64_t)) {
    const std::int64_t first = BitCast<I64>(lanes)[0];  // Else GCC goes through the stack.
    std::memcpy(target, &first, kBytes);
  } else {
    std::memcpy(target, &lanes, kBytes);
  }
}

template <class Int, std::enable_if_t<std::is_integral_v<Int>, int> = 0>
QUANTMATH_DETAIL_INLINE I32 Splat(Int value) noexcept {
  return I32{} + Word{value};
}
/// The register whose lane i is lane_at(i).
template <class LaneAt, std::size_t... kLane>
QUANTMATH_DETAIL_INLINE I32 FromLanes(LaneAt lane_at,
                                      std::index_sequence<kLane...> /*lanes*/) noexcept {
  return I32{lane_at(kLane)...};
}
template <class LaneAt>
QUANTMATH_DETAIL_INLINE I32 FromLanes(LaneAt lane_at) noexcept {
  return FromLanes(lane_at, std::make_index_sequence<kLanes>{});
}

QUANTMATH_DETAIL_INLINE I32 Splat(I32 lanes) noexcept { return lanes; }
QUANTMATH_DETAIL_INLINE F32 Splat(float value) noexcept {
  return BitCast<F32>(Splat(BitCast<std::int32_t>(value)));
}

/// The result of a comparison, as an I8 or an I32. Clang makes its lanes char, or on 32-bit CPUs
/// long, and under -flax-vector-conversions=none converts those to nothing else.
template <class Comparison>
QUANTMATH_DETAIL_INLINE auto Mask(Comparison lanes) noexcept {
  static_assert(sizeof(lanes[0]) == 1 || sizeof(lanes[0]) == 4);
  return BitCast<std::conditional_t<sizeof(lanes[0]) == 1, I8, I32>>(lanes);
}

// Shifts by a count in [0, 31]: one for all lanes, or a register of them.
template <class Count>
QUANTMATH_DETAIL_INLINE I32 ShiftLeft(I32 a, Count count) noexcept {
  return BitCast<I32>(BitCast<U32>(a) << count);
}
template <class Count>
QUANTMATH_DETAIL_INLINE I32 ShiftRightLogical(I32 a, Count count) noexcept {
  return BitCast<I32>(BitCast<U32>(a) >> count);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
