// The definition of a range. It compares integers, so that NaN and the two zeros give the same
// result in any order and under any flags.
#pragma once

#include <cstdint>

#include "quantmath/core/bits.hpp"
#include "quantmath/core/types.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Maps the bits of a float, or of a vector of them, to an integer that sorts the same way, with
/// NaN beyond the infinities. It is its own inverse.
template <class Int>
constexpr Int OrderKey(Int bits) noexcept {
  return bits ^ ((bits >> 31) & INT32_MAX);
}

/// The least and the greatest OrderKey seen.
struct Extremes {
  std::int32_t low, high;
};

inline constexpr Extremes kNoExtremes{INT32_MAX, INT32_MIN};

constexpr Extremes Merge(Extremes a, Extremes b) noexcept {
  return {Min(a.low, b.low), Max(a.high, b.high)};
}

constexpr Extremes ExtremesOf(float value) noexcept {
  const std::int32_t key = OrderKey(BitCast<std::int32_t>(BitsOf(value)));
  return {key, key};
}

/// {0, 0} for no values, {NaN, NaN} if any was NaN, and +0 for either zero.
constexpr Range ToRange(Extremes extremes) noexcept {
  constexpr auto kInfinityKey = static_cast<std::int32_t>(Format<float>::kInfinity);
  if (extremes.low > extremes.high) return {0, 0};
  if (extremes.high > kInfinityKey || extremes.low < ~kInfinityKey) {
    return {FloatFromBits(kQuietNaNBits), FloatFromBits(kQuietNaNBits)};
  }
  const auto value_of = [](std::int32_t key) {
    constexpr std::int32_t kNegativeZeroKey = -1;
    return FloatFromBits(key == kNegativeZeroKey ? 0 : BitCast<std::uint32_t>(OrderKey(key)));
  };
  return {value_of(extremes.low), value_of(extremes.high)};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
