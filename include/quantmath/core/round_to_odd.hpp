// Any number as a float that rounds to a narrower float as the number itself would.
//
// The nearest float will not do: it can be a tie of the narrower format when the number is only
// near one. So the number is cut to a float's 24 bits, and the last of those is set if anything was
// cut off. That is called rounding to odd. It works on the bits, so subnormals are never flushed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/core/bits.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// From 2^128 up it gives infinity.
constexpr float RoundToOdd(bool is_negative, Decomposed parts) noexcept {
  constexpr std::uint32_t kLeadingOne = Format<float>::kLeadingOne;
  constexpr int kLowest = -149;  // The exponent of a subnormal's last bit.
  for (; parts.significand < kLeadingOne && parts.exponent > kLowest; --parts.exponent)
    parts.significand *= 2;
  while (parts.significand >= std::uint64_t{2} * kLeadingOne || parts.exponent < kLowest) {
    const int shift = parts.significand >> 48 != 0 ? 24 : Clamp(kLowest - parts.exponent, 1, 63);
    const bool is_inexact = parts.significand << (64 - shift) != 0;
    parts = {parts.significand >> shift | (is_inexact ? 1 : 0), parts.exponent + shift};
  }
  // The leading one adds itself to the exponent's field.
  const std::uint64_t magnitude =
      static_cast<std::uint64_t>(parts.exponent - kLowest) * kLeadingOne + parts.significand;
  return FloatFromBits(
      static_cast<std::uint32_t>(Min<std::uint64_t>(magnitude, Format<float>::kInfinity)) |
      (is_negative ? Format<float>::kSign : 0));
}

template <class Number>
constexpr float RoundToOdd(const Number& number) noexcept {
  if constexpr (std::is_integral_v<Number>) {
    static_assert(sizeof(Number) <= 8, "quantmath: pass an integer of at most 64 bits");
    const auto bits = static_cast<std::uint64_t>(+number);
    const bool is_negative = std::is_signed_v<Number> && bits >> 63 != 0;
    return RoundToOdd(is_negative, {is_negative ? 0 - bits : bits, 0});
  } else if constexpr (std::is_same_v<std::remove_cv_t<Number>, double>) {
    if (IsNaN(number)) return static_cast<float>(number);
    return RoundToOdd(HasSignBit(number), Decompose(number));
  } else if constexpr (std::is_floating_point_v<Number> && sizeof(Number) >= 8) {
    const auto nearest = static_cast<double>(number);
    std::uint64_t bits = BitsOf(nearest);
    const auto widened = static_cast<std::remove_cv_t<Number>>(nearest);
    if (IsFinite(nearest) && bits % 2 == 0 && (number < widened || widened < number))
      bits = (widened < number) == HasSignBit(nearest) ? bits - 1 : bits + 1;
    return RoundToOdd(BitCast<double>(bits));
  } else {
    return static_cast<float>(number);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
