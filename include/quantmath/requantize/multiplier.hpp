// From the scales of a layer to an integer multiplier and a shift.
//
// A layer sums products of codes in an integer accumulator. One unit of that sum is worth `real`
// output codes. So that the layer needs no floats, this number is stored as two integers:
//
//     real = input_scale * weight_scale / output_scale ~ multiplier * 2^(shift - 31)
//
// The multiplier is in [2^30, 2^31), which keeps 31 bits of the real whatever its size.
// EffectiveScale computes the real, QuantizeMultiplier splits it, and rescale.hpp applies the pair.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath {

/// How input_scale * weight_scale / output_scale is rounded.
enum class Precision {
  Double,  ///< Both operations in double.
  Mixed,   ///< The product in float, the quotient in double.
  Float,   ///< Both operations in float.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns the pair nearest to real whose multiplier has exactly `bits` bits, ties away. The shift
/// has no bounds. Requires a finite real that is not negative.
constexpr FixedPointMultiplier Normalize(double real, int bits) noexcept {
  if (IsZero(real)) return {0, 31 - bits};
  Decomposed number = Decompose(real);
  for (; number.significand < Format<double>::kLeadingOne; --number.exponent)
    number.significand *= 2;
  const int dropped = Format<double>::kFractionBits + 1 - bits;
  const std::uint64_t rounded = RoundingShiftRight<Ties::Away>(number.significand, dropped);
  const auto carry = static_cast<int>(rounded >> bits);
  return {static_cast<std::int32_t>(rounded >> carry), number.exponent + dropped + carry + 31};
}

template <class Check>
constexpr FixedPointMultiplier MakeMultiplier(Check& check, double real,
                                              Name name = "real multiplier") {
  const bool usable = IsFiniteAndNotNegative(real);
  const FixedPointMultiplier pair = Normalize(usable ? real : 0, 31);
  check(usable && pair.shift <= kShifts.max, ErrorCode::BadMultiplier, name, " is ", real,
        "; it must be in [0, 2^30), so that its shift is at most 30");
  return pair.shift < kShifts.min ? FixedPointMultiplier{0, 0} : pair;
}

template <class Check>
constexpr bool CheckPrecision(Check& check, Precision precision) {
  return check(precision >= Precision::Double && precision <= Precision::Float, ErrorCode::BadType,
               "precision", " is ", static_cast<int>(precision),
               "; it must be Double, Mixed or Float");
}

template <class Check>
constexpr double MakeEffectiveScale(Check& check, float input, float weight, float output,
                                    Precision precision, std::size_t channel = kNoIndex) {
  if (!CheckScale(check, "input_scale", input) ||
      !CheckScale(check, OfChannel("weight_scale", channel), weight, Scales::NotNegative) ||
      !CheckScale(check, "output_scale", output) || !CheckPrecision(check, precision)) {
    return 0;
  }
  if (IsZero(weight)) weight = 0;  // Of either sign.
  if (precision == Precision::Float) return ToDouble(Quotient(Product(input, weight), output));
  const double product = precision == Precision::Mixed ? ToDouble(Product(input, weight))
                                                       : Product(ToDouble(input), ToDouble(weight));
  return Quotient(product, ToDouble(output));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns input_scale * weight_scale / output_scale: what one unit of an accumulator is worth in
/// output codes. It is infinite if a step in float overflows, and 0 for a dead channel's weight
/// scale of 0.
constexpr double EffectiveScale(float input_scale, float weight_scale, float output_scale,
                                Precision precision = Precision::Double) {
  return detail::MakeEffectiveScale(detail::kEnforce, input_scale, weight_scale, output_scale,
                                    precision);
}

/// Returns the nearest pair with a multiplier in [2^30, 2^31), as TFLite does, or {0, 0} if its
/// shift would be below -31. A real that is negative, NaN or needs a shift above 30 is an error.
constexpr FixedPointMultiplier QuantizeMultiplier(double real) {
  return detail::MakeMultiplier(detail::kEnforce, real);
}

/// Whether QuantizeMultiplier takes this real.
[[nodiscard]] constexpr ErrorCode ValidateQuantizeMultiplier(double real) noexcept {
  detail::Verdict verdict;
  detail::MakeMultiplier(verdict, real);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
