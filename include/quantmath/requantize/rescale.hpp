// Multiplying an integer by a layer's multiplier and shift, which turns an accumulator into a code:
//
//     code = clamp(round(accumulator * multiplier * 2^(shift - 31)) + zero_point)
//
// Runtimes agree on this formula but not on `round`, so their codes can differ by one. Some round
// the product once. Others round it to 32 bits, and again after the shift. Each way is a rule, such
// as kDoubleRounding, and has one overload of Rescaled below. Those are the definitions, whose bits
// every vector loop gives. Where a runtime wraps around, they saturate.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/conventions.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns value / 2^exponent with ties up. Requires 1 <= exponent <= 62 and |value| <= 2^62.
constexpr std::int64_t DivideByPOTTiesUp(std::int64_t value, int exponent) noexcept {
  return (value + (std::int64_t{1} << (exponent - 1))) >> exponent;
}

/// The same with ties away from zero: one less sends a negative tie down, and moves nothing else.
/// It counts halves first, so it needs no wider type. Requires a value short of both ends of Int.
template <class Int>
constexpr Int DivideByPOTTiesAway(Int value, int exponent) noexcept {
  const Int halves = (value < 0 ? value - 1 : value) >> (exponent - 1);
  return (halves + 1) >> 1;
}

/// a * b / 2^31 with ties up. With a multiplier as b, it is short of both ends of int32_t.
constexpr std::int64_t RoundingDoublingHighMul(std::int32_t a, std::int32_t b) noexcept {
  return DivideByPOTTiesUp(std::int64_t{a} * b, 31);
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

// Each rule's product of the value x and the multiplier m. A left shift is exact and comes first,
// so only a right shift rounds a second time.

constexpr std::int32_t Rescaled(std::int32_t x, FixedPointMultiplier m,
                                SingleRounding /*tag*/) noexcept {
  return Saturate(DivideByPOTTiesUp(std::int64_t{x} * m.multiplier, 31 - m.shift));
}

/// gemmlowp's SaturatingRoundingDoublingHighMul, then its RoundingDivideByPOT.
constexpr std::int32_t Rescaled(std::int32_t x, FixedPointMultiplier m,
                                DoubleRounding /*tag*/) noexcept {
  if (m.shift >= 0) return Rescaled(x, m, kSingleRounding);
  const auto high = static_cast<std::int32_t>(RoundingDoublingHighMul(x, m.multiplier));
  return DivideByPOTTiesAway(high, -m.shift);
}

constexpr std::int32_t Rescaled(std::int32_t x, FixedPointMultiplier m,
                                DoubleRoundingUp /*tag*/) noexcept {
  if (m.shift >= 0) return Rescaled(x, m, kSingleRounding);
  const std::int64_t high = RoundingDoublingHighMul(x, m.multiplier);
  return static_cast<std::int32_t>(DivideByPOTTiesUp(high, -m.shift));
}

constexpr std::int32_t Rescaled(std::int64_t x, FixedPointMultiplier m,
                                WideAccumulator /*tag*/) noexcept {
  return RescaleInt64(x, Shorten(m.multiplier), 15 - m.shift);
}

constexpr std::int32_t Rescaled(std::int32_t x, float m, FloatMultiplier /*tag*/) noexcept {
  return Saturate(Even(Product(static_cast<float>(x), m)));
}

constexpr std::int32_t Rescaled(std::int64_t x, double m, DoubleMultiplier /*tag*/) noexcept {
  // From 2^32 up a multiplier saturates every value but 0. The bound keeps the product finite.
  return Saturate(Away(Product(static_cast<double>(x), Min(m, 0x1p32_d))));
}

/// How an accumulator becomes a code.
template <class Multiplier = FixedPointMultiplier>
struct OutputStage {
  Multiplier multiplier;
  std::int32_t zero_point;
  Limits limits;
};

/// How a whole number of steps becomes a code.
struct StepsToCode {
  constexpr std::int32_t operator()(std::int64_t steps) const noexcept {
    return Saturate(steps + zero_point, limits);
  }

  std::int32_t zero_point;
  Limits limits;
};

template <class Int, class Multiplier, class Rule>
constexpr std::int32_t Requantized(Int x, const OutputStage<Multiplier>& stage,
                                   Rule rule) noexcept {
  return Saturate(std::int64_t{Rescaled(x, stage.multiplier, rule)} + stage.zero_point,
                  stage.limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns value times the multiplier's real, rounded as the rule does and saturated to int32.
/// The value is an int32_t, or with kWideAccumulator or kDoubleMultiplier also an int64_t. The
/// multiplier is a FixedPointMultiplier, or the float or double that the rule names.
template <class Int, class Multiplier = FixedPointMultiplier, class Rule = DoubleRounding,
          detail::IfRule<Rule> = 0>
constexpr std::int32_t Rescale(Int value, Multiplier multiplier, Rule rule = {}) {
  if constexpr (detail::AssertAccumulatorFor<Rule, decltype(+value)>() &&
                detail::AssertMultiplierFor<Rule, Multiplier>()) {
    detail::CheckMultiplier(detail::kEnforce, multiplier);
    return detail::Rescaled(+value, multiplier, rule);
  } else {
    return {};
  }
}

/// Returns a * b / 2^31 with ties up; INT32_MIN squared saturates. One lane of Arm's SQRDMULH.
constexpr std::int32_t SaturatingRoundingDoublingHighMul(IntegerArg<std::int32_t> a,
                                                         IntegerArg<std::int32_t> b) {
  return detail::Saturate(detail::RoundingDoublingHighMul(a.Value("a"), b.Value("b")));
}

/// gemmlowp divides two int16_t by 2^15, so they must not get the 32-bit answer.
template <class Short, std::enable_if_t<std::is_same_v<Short, std::int16_t>, int> = 0>
void SaturatingRoundingDoublingHighMul(Short, Short) = delete;  // Pass 32-bit fixed-point numbers.

/// Returns value / 2^exponent with ties away from zero. An exponent outside [0, 31] is an error.
constexpr std::int32_t RoundingDivideByPOT(IntegerArg<std::int32_t> value,
                                           IntegerArg<int> exponent) {
  const std::int64_t x = value.Value("value");
  const int shift = exponent.Value("exponent");
  detail::CheckWithin(detail::kEnforce, ErrorCode::BadMultiplier, "exponent", shift, {0, 31});
  return static_cast<std::int32_t>(shift == 0 ? x : detail::DivideByPOTTiesAway(x, shift));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
