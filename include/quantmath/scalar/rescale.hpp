// The definitions of applying a multiplier to an integer. Where the runtimes wrap, these saturate.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Half of the unit that the first of two roundings keeps.
inline constexpr std::int32_t kFirstHalf = 1 << 30;

/// The three 32-bit rules are one expression, floor((x * m + half + nudge) / 2^(31 - shift)).
/// Rounding twice amounts to a nudge of the first rounding's half: upward, or away from zero. With
/// no right shift there is no second rounding, and the rules coincide.
template <class Rule>
constexpr std::int32_t RescaleInt32(std::int32_t value, FixedPointMultiplier pair) noexcept {
  std::int64_t nudge = 0;
  if (pair.shift < 0 && !std::is_same_v<Rule, SingleRounding>) {
    nudge = std::is_same_v<Rule, DoubleRounding> && value < 0 ? -kFirstHalf : kFirstHalf;
  }
  const std::int64_t half = std::int64_t{1} << (30 - pair.shift);
  return Saturate((std::int64_t{value} * pair.multiplier + half + nudge) >> (31 - pair.shift));
}

/// Returns value * multiplier / 2^right_shift, rounded with ties up and saturated.
/// Requires 0 <= multiplier < 2^15 and -15 <= right_shift <= 62.
constexpr std::int32_t RescaleInt64(std::int64_t value, std::int32_t multiplier,
                                    int right_shift) noexcept {
  // The product has up to 79 bits, so it is kept as high * 2^32 + low.
  constexpr std::int64_t kWord = std::int64_t{1} << 32;
  const std::int64_t half = right_shift > 0 ? std::int64_t{1} << (right_shift - 1) : 0;
  const std::int64_t low = (value & (kWord - 1)) * multiplier + half;
  const std::int64_t high = (value >> 32) * multiplier + (low >> 32);
  if (right_shift >= 32) return Saturate(high >> (right_shift - 32));
  // A high word beyond 32 bits saturates the result, and still does once it is clamped.
  const std::int64_t sum = Saturate(high) * kWord + (low & (kWord - 1));
  if (right_shift >= 0) return Saturate(sum >> right_shift);
  return Saturate(Saturate(sum) * (std::int64_t{1} << -right_shift));
}

/// The 15-bit multiplier of kWideAccumulator, min(up(m / 2^16), 32767), also lane by lane.
template <class Int>
constexpr Int Shorten(Int multiplier) noexcept {
  const Int rounded = ((multiplier >> 15) + 1) >> 1;
  return rounded - (rounded >> 15);
}

template <class Rule, class Int>
constexpr std::int32_t RescaleValue(Int value, MultiplierFor<Rule> multiplier) noexcept {
  if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
    return Saturate(Round<Ties::Even>(Product(static_cast<float>(value), multiplier)));
  } else if constexpr (std::is_same_v<Rule, WideAccumulator>) {
    return RescaleInt64(value, Shorten(multiplier.multiplier), 15 - multiplier.shift);
  } else {
    return RescaleInt32<Rule>(value, multiplier);
  }
}

template <class Rule, class Int>
constexpr std::int32_t RequantizeValue(Int value, MultiplierFor<Rule> multiplier,
                                       std::int32_t zero_point, Limits limits) noexcept {
  return Saturate(std::int64_t{RescaleValue<Rule>(value, multiplier)} + zero_point, limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns value times the multiplier's real, rounded as the rule does and saturated to int32.
/// The value is an int32_t, or with kWideAccumulator also an int64_t. The multiplier is a
/// FixedPointMultiplier, or with kFloatMultiplier a float.
template <class Int, class Multiplier = FixedPointMultiplier, class Rule = DoubleRounding,
          detail::IfRule<Rule> = 0>
constexpr std::int32_t Rescale(Int value, Multiplier multiplier, Rule /*rule*/ = {}) {
  if constexpr (detail::AssertAccumulatorFor<Rule, decltype(+value)>() &&
                detail::AssertMultiplierFor<Rule, Multiplier>()) {
    detail::CheckMultiplier(detail::kEnforce, multiplier);
    return detail::RescaleValue<Rule>(+value, multiplier);
  } else {
    return {};
  }
}

/// Returns a * b / 2^31 with ties up; INT32_MIN squared saturates. One lane of Arm's SQRDMULH.
constexpr std::int32_t SaturatingRoundingDoublingHighMul(std::int32_t a, std::int32_t b) noexcept {
  return detail::Saturate((std::int64_t{a} * b + detail::kFirstHalf) >> 31);
}

/// Returns value / 2^exponent with ties away from zero. An exponent outside [0, 31] is an error.
constexpr std::int32_t RoundingDivideByPOT(std::int32_t value, int exponent) {
  detail::CheckWithin(detail::kEnforce, ErrorCode::BadMultiplier, "exponent", exponent, {0, 31});
  if (exponent == 0) return value;
  const std::int64_t half = std::int64_t{1} << (exponent - 1);
  return static_cast<std::int32_t>((value + half - (value < 0 ? 1 : 0)) >> exponent);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
