// The last stage of a kernel: 32-bit lanes into elements of any type.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/kernels/sweep.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// In place of Limits: the whole code type, to which narrowing saturates anyway.
struct WholeType {};

/// As WholeType, and blocks, which must then be aligned, are written past the caches.
struct WholeTypeStreamed : WholeType {};

/// From this many elements up, input and output together are too big to stay in a cache.
inline constexpr std::size_t kStreamingCount = std::size_t{8} << 20;

/// The first element from i on that starts a cache line.
template <class T>
QUANTMATH_DETAIL_INLINE std::size_t NextAligned(const T* elements, std::size_t i) noexcept {
  return i + (0 - reinterpret_cast<std::uintptr_t>(elements + i)) % kCacheLine / sizeof(T);
}

template <class Code>
constexpr Limits AsLimits(WholeType /*limits*/) noexcept {
  return LimitsOf<Code>();
}
template <class Code>
constexpr Limits AsLimits(Limits limits) noexcept {
  return limits;
}

/// Has run(i, bounds) write the codes [i, end), with the cheapest bounds that mean `limits`, and
/// rest(begin, i) any before. It compiles `run` up to three times, so it is for short loops only.
template <class Code, class Run, class Rest>
QUANTMATH_DETAIL_INLINE void WithCheapestStores(const Code* codes, std::size_t begin,
                                                std::size_t end, Limits limits, const Run& run,
                                                const Rest& rest) noexcept {
  if constexpr (kIsByteCode<Code>) {
    if (limits.min == LimitsOf<Code>().min && limits.max == LimitsOf<Code>().max) {
      if constexpr (kIsa.streaming_store) {
        if (end - begin >= kStreamingCount) {
          rest(begin, NextAligned(codes, begin));
          run(NextAligned(codes, begin), WholeTypeStreamed{});
          return FinishStreaming();
        }
      }
      return run(begin, WholeType{});
    }
  }
  run(begin, limits);
}

/// Whether codes narrow to unsigned bytes. Both 4-bit types fit signed ones.
template <class Code>
inline constexpr bool kIsUnsignedByte = std::is_same_v<Code, std::uint8_t>;

template <std::size_t N>
QUANTMATH_DETAIL_INLINE Group<I16, 2> NarrowGroup(const Group<I32, N>& lanes) noexcept {
  return {{Narrow(lanes.at[0], lanes.at[1 % N]), Narrow(lanes.at[2 % N], lanes.at[3 % N])}};
}

/// Stores codes of up to 8 bits from a register of bytes that two narrowings have made.
template <std::size_t N, class Code, class Bytes, class Bounds>
QUANTMATH_DETAIL_INLINE void StoreBytes(Registers<N> /*count*/, Code* codes, std::size_t i,
                                        Bytes bytes, [[maybe_unused]] Bounds limits) noexcept {
  if constexpr (std::is_same_v<Bounds, Limits>) {
    using Byte = std::conditional_t<kIsUnsignedByte<Code>, std::uint8_t, std::int8_t>;
    bytes = Clamp(bytes, Bytes{} + static_cast<Byte>(limits.min),
                  Bytes{} + static_cast<Byte>(limits.max));
  }
  const U8 ordered = InOrderAfterTwo(BitCast<U8>(bytes));
  if constexpr (kIsPacked<Code>) {
    const auto pairs = BitCast<U16>(ordered) & 0x0F0F;
    const auto joined = BitCast<I16>((pairs | (pairs >> 4)) & 0xFF);
    StoreFirst<N * kLanes / 2>(codes + i / 2, InOrder(NarrowUnsigned(joined, joined)));
  } else if constexpr (N == 4 && std::is_same_v<Bounds, WholeTypeStreamed>) {
    StoreStreaming(codes + i, ordered);
  } else {
    StoreFirst<N * kLanes>(codes + i, ordered);
  }
}

/// Stores lanes that are in the range of int16, after flipping the bits of `flip`.
template <std::size_t N, class T>
QUANTMATH_DETAIL_INLINE void StoreShorts(T* target, const Group<I32, N>& lanes,
                                         std::uint16_t flip) noexcept {
  const Group<I16, 2> shorts = NarrowGroup(lanes);
  constexpr std::size_t kBytes = N == 1 ? sizeof(I16) / 2 : sizeof(I16);
  StoreFirst<kBytes>(target, InOrder(BitCast<U8>(BitCast<U16>(shorts.at[0]) ^ flip)));
  if constexpr (N == 4) {
    StoreFirst<kBytes>(target + 2 * kLanes,
                       InOrder(BitCast<U8>(BitCast<U16>(shorts.at[1]) ^ flip)));
  }
}

template <std::size_t N, class T, class Register>
QUANTMATH_DETAIL_INLINE void StoreWords(T* target, const Group<Register, N>& lanes) noexcept {
  ForEach(Registers<N>{},
          [&](std::size_t r) { StoreFirst<sizeof(Register)>(target + r * kLanes, lanes.at[r]); });
}

/// Stores clamp(steps + zero_points), for any steps.
template <std::size_t N, class Code, class Bounds>
QUANTMATH_DETAIL_INLINE void StoreCodes(Code* codes, std::size_t i, const Group<I32, N>& steps,
                                        const Group<I32, N>& zero_points, Bounds limits) noexcept {
  if constexpr (sizeof(Code) == 1) {
    // Steps that saturate to 16 bits are still far outside 8 bits once the zero point is added.
    const Group<I16, 2> shorts = NarrowGroup(steps);
    const Group<I16, 2> offsets = NarrowGroup(zero_points);
    const I16 first = AddSaturating(shorts.at[0], offsets.at[0]);
    const I16 second = AddSaturating(shorts.at[1], offsets.at[1]);
    if constexpr (kIsUnsignedByte<Code>) {
      StoreBytes(Registers<N>{}, codes, i, NarrowUnsigned(first, second), limits);
    } else {
      StoreBytes(Registers<N>{}, codes, i, Narrow(first, second), limits);
    }
  } else if constexpr (sizeof(Code) == 2) {
    // Unsigned codes are narrowed as signed ones, 2^15 lower.
    constexpr std::uint16_t kLowered = std::is_signed_v<Code> ? 0 : 0x8000;
    const auto code = [limits](I32 step, I32 zero_point) {
      return Clamp(step, limits.min - zero_point, limits.max - zero_point) +
             (zero_point - kLowered);
    };
    StoreShorts(codes + i, Map(code, steps, zero_points), kLowered);
  } else {
    const auto code = [limits](I32 step, I32 zero_point) {
      return Clamp(SaturatingAdder(zero_point)(step), Splat(limits.min), Splat(limits.max));
    };
    StoreWords(codes + i, Map(code, steps, zero_points));
  }
}

/// Returns a / 2^kShift with ties to even. Requires a sum that does not overflow.
template <int kShift>
QUANTMATH_DETAIL_INLINE I32 ShiftRightToEven(I32 a) noexcept {
  return (a + ((1 << (kShift - 1)) - 1) + ((a >> kShift) & 1)) >> kShift;
}

/// ToFloat16 lane by lane, sign-extended. Requires values that are not NaN.
QUANTMATH_DETAIL_INLINE I32 ToHalfBits(F32 value) noexcept {
  const I32 magnitude = Min(BitCast<I32>(value) & INT32_MAX, BitCast<I32>(Splat(0x1p16f)));
  const I32 normal = ShiftRightToEven<kHalfShift>(magnitude - kHalfRebias);
  // The floats from 1/2 up are 2^-24 apart, as subnormal halves are, so this sum rounds to one.
  const I32 subnormal =
      BitCast<I32>(Sum(BitCast<F32>(magnitude), Splat(0.5f))) - BitCast<I32>(Splat(0.5f));
  return (magnitude < BitCast<std::int32_t>(0x1p-14f) ? subnormal : normal) |
         ((BitCast<I32>(value) >> 31) & -kHalfSign);
}

/// Requires values that are not NaN.
template <std::size_t N, class Value>
QUANTMATH_DETAIL_INLINE void StoreValues(Value* values, std::size_t i,
                                         const Group<F32, N>& lanes) noexcept {
  if constexpr (std::is_same_v<Value, float>) {
    StoreWords(values + i, lanes);
  } else if constexpr (std::is_same_v<Value, BFloat16>) {
    StoreShorts(values + i, Map([](F32 a) { return ShiftRightToEven<16>(BitCast<I32>(a)); }, lanes),
                0);
  } else if constexpr (kIsa.half_conversion) {
    ForEach(Registers<N>{},
            [&](std::size_t r) { StoreHalves(values + i + r * kLanes, lanes.at[r]); });
  } else {
    StoreShorts(values + i, Map([](F32 a) { return ToHalfBits(a); }, lanes), 0);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
