// The loop of the fast paths from 8-bit codes to 8-bit codes, which compute in lanes of 16 bits.
//
// Such a fast path is called with a register of bytes from each of two inputs; one that has a
// single input ignores the second. It gives ShortCodes: the output's codes, with the zero point
// added, but not yet clamped. All codes count as int8_t, so uint8_t codes and their zero points are
// taken kLowering lower. The loop lowers the inputs, and clamps and raises the output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/elements/integers.hpp"
#include "quantmath/simd/code_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

struct ShortCodes {
  Group<I16, 2> codes;
  bool needs_fallback = false;  ///< Whether any of them may be wrong.
};

template <class Code>
inline constexpr std::int32_t kLowering = Element<Code>::kSigned ? 0 : 128;

QUANTMATH_DETAIL_INLINE I16 Shorts(std::int64_t value) noexcept {
  return I16{} + static_cast<std::int16_t>(value);
}
QUANTMATH_DETAIL_INLINE I8 Bytes(std::int64_t value) noexcept {
  return I8{} + static_cast<std::int8_t>(value);
}

/// For a fast path that never needs one.
struct NoFallback {
  U8 operator()(std::size_t /*i*/) const noexcept { return U8{}; }
};

/// Requires a register of codes. fallback(i) gives the finished codes of a register that needs it.
///
/// The last register may overlap the one before. It is computed first, since the output may be
/// replacing an input.
template <class FastPath, class In, class Out, class Bounds, class Fallback>
QUANTMATH_DETAIL_KERNEL void ByteLoopWithin(const FastPath& given, const In* a, const In* b,
                                            Out* out, std::size_t count, Bounds bounds,
                                            const Fallback& fallback) noexcept {
  FastPath fast_path = given;  // No store can change this copy, so it may live in registers.
  const I8 low = Bytes(AsLimits<Out>(bounds).min - kLowering<Out>);
  const I8 high = Bytes(AsLimits<Out>(bounds).max - kLowering<Out>);
  const auto codes_at = [&](std::size_t i) {
    ShortCodes result = fast_path(LoadRegister<I8>(a + i) ^ Bytes(kLowering<In>),
                                  LoadRegister<I8>(b + i) ^ Bytes(kLowering<In>));
    if (__builtin_expect(result.needs_fallback ? 1 : 0, 0) != 0) return fallback(i);
    I8 codes = Narrow(result.codes.at[0], result.codes.at[1]);
    if constexpr (std::is_same_v<Bounds, Limits>) codes = Clamp(codes, low, high);
    return BitCast<U8>(codes ^ Bytes(kLowering<Out>));
  };
  const std::size_t last = count - sizeof(U8);
  const U8 last_codes = codes_at(last);
  std::size_t i = 0;
  // Without a fallback the body is so short that it gains from taking two registers.
  for (; std::is_same_v<Fallback, NoFallback> && i + sizeof(U8) < last; i += 2 * sizeof(U8)) {
    StoreFirst<sizeof(U8)>(out + i, codes_at(i));
    StoreFirst<sizeof(U8)>(out + i + sizeof(U8), codes_at(i + sizeof(U8)));
  }
  for (; i < last; i += sizeof(U8)) StoreFirst<sizeof(U8)>(out + i, codes_at(i));
  StoreFirst<sizeof(U8)>(out + last, last_codes);
}

template <class FastPath, class In, class Out, class Fallback = NoFallback>
QUANTMATH_DETAIL_INLINE void ByteLoop(const FastPath& fast_path, const In* a, const In* b, Out* out,
                                      std::size_t count, Limits limits,
                                      const Fallback& fallback = {}) noexcept {
  WithBounds<Out>(
      limits, [&](auto bounds) { ByteLoopWithin(fast_path, a, b, out, count, bounds, fallback); });
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
