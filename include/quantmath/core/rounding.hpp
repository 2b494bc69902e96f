// Rounding to integers, done on the bits: exact, constexpr, and free of the C library.
#pragma once

#include <cstdint>

#include "quantmath/core/bits.hpp"
#include "quantmath/core/conventions.hpp"
#include "quantmath/core/types.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns magnitude / 2^shift, rounded to nearest. Requires shift >= 1 and magnitude < 2^62.
template <Ties kTies>
constexpr std::uint64_t RoundingShiftRight(std::uint64_t magnitude, int shift) noexcept {
  const int bounded = Min(shift, 63);
  const std::uint64_t below_half = (std::uint64_t{1} << (bounded - 1)) - 1;
  const std::uint64_t tie_goes_up = kTies == Ties::Away ? 1 : (magnitude >> bounded) & 1;
  return (magnitude + below_half + tie_goes_up) >> bounded;
}

/// Rounds a float or double to the nearest integer. Magnitudes from 2^62 up, infinity included,
/// give 2^62, which leaves room to add a zero point. NaN gives 0.
template <Ties kTies, class Float>
constexpr std::int64_t Round(Float value) noexcept {
  const Decomposed parts = Decompose(value);
  std::uint64_t magnitude = std::uint64_t{1} << 62;
  if (parts.exponent < 0) {
    magnitude = RoundingShiftRight<kTies>(parts.significand, -parts.exponent);
  } else if (parts.exponent + Format<Float>::kFractionBits < 62) {
    magnitude = parts.significand << parts.exponent;
  } else if (IsNaN(value)) {
    return 0;
  }
  const std::int64_t sign = HasSignBit(value) ? -1 : 0;
  return (static_cast<std::int64_t>(magnitude) ^ sign) - sign;
}

// The away() and even() of the formulas.
template <class Float>
constexpr std::int64_t Away(Float value) noexcept {
  return Round<Ties::Away>(value);
}
template <class Float>
constexpr std::int64_t Even(Float value) noexcept {
  return Round<Ties::Even>(value);
}

constexpr std::int32_t Saturate(std::int64_t value,
                                Limits limits = {INT32_MIN, INT32_MAX}) noexcept {
  return static_cast<std::int32_t>(Clamp<std::int64_t>(value, limits.min, limits.max));
}

/// Returns a + b, or the end of the type that it passes.
template <class Int>
constexpr Int SaturatingSum(Int a, Int b) noexcept {
  if constexpr (sizeof(Int) == 4) {
    return Saturate(std::int64_t{a} + b);
  } else {
    return b < 0 ? Max<Int>(a, INT64_MIN - b) + b : Min<Int>(a, INT64_MAX - b) + b;
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
