// The square root of a float.
#pragma once

#include <cstdint>

#include "quantmath/core/arithmetic.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The correctly rounded root of x >= 0, digit by digit, so that it needs no C library and no flag
/// can change it.
constexpr float SquareRoot(float x) noexcept {
  if (IsZero(x) || !IsFinite(x)) return x;
  Decomposed parts = Decompose(x);
  for (; parts.significand < std::uint64_t{1} << 52 || parts.exponent % 2 != 0; --parts.exponent)
    parts.significand *= 2;
  std::uint64_t root = 0;
  for (std::uint64_t digit = std::uint64_t{1} << 27; digit != 0; digit /= 2) {
    if ((root + digit) * (root + digit) <= parts.significand) root += digit;
  }
  // The root has at least 27 bits. A last one that says whether more follow makes it round as the
  // exact root does.
  if (root * root != parts.significand) root |= 1;
  return Product(static_cast<float>(static_cast<std::int32_t>(root)),
                 BitCast<float>((parts.exponent / 2 + 127) << 23));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
