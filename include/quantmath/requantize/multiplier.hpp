// From the scales of a layer to an integer multiplier and a shift.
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

/// The Compute Library's form: rescale = multiplier * 2^(-right_shift - 31).
struct RescaleParams {
  std::int32_t multiplier, right_shift;
  float rescale;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns the pair nearest to real whose multiplier has exactly `bits` bits, ties away. The shift
/// has no bounds. Requires a finite real that is not negative.
constexpr FixedPointMultiplier Normalize(double real, int bits) noexcept {
  if (IsZero(real)) return {0, 31 - bits};
  Decomposed parts = Decompose(real);
  for (; parts.significand < Format<double>::kLeadingOne; --parts.exponent) parts.significand *= 2;
  const int dropped = Format<double>::kFractionBits + 1 - bits;
  const std::uint64_t rounded = RoundingShiftRight<Ties::Away>(parts.significand, dropped);
  const auto carry = static_cast<int>(rounded >> bits);
  return {static_cast<std::int32_t>(rounded >> carry), parts.exponent + dropped + carry + 31};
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

/// Returns away(log2f(value)) for a float from 1/2 up, without calling log2f. For a smaller normal
/// one, where the Compute Library asserts, it rounds the exact logarithm.
///
/// The result steps up at significand sqrt(2). log2f rounds its own result to float, and so reaches
/// k + 1/2 a few floats early: the more, the coarser floats are around k.
constexpr int RoundedLog2(float value) noexcept {
  constexpr std::uint64_t kAboveSqrt2 = 0xB504F4;
  const Decomposed parts = Decompose(value);
  const int k = parts.exponent + Format<float>::kFractionBits;
  const std::uint64_t early = k >= 16 ? 8 : k >= 8 ? 4 : k >= 4 ? 2 : k >= 1 ? 1 : 0;
  return parts.significand >= kAboveSqrt2 - early ? k + 1 : k;
}

template <class Check>
constexpr RescaleParams MakeRescale(Check& check, float weight, float input, float output) {
  if (!CheckScale(check, "weight_scale", weight)) return {};
  const float rescale =
      ToSingle(MakeEffectiveScale(check, input, weight, output, Precision::Float));
  // Beyond these bounds the shift is out of range anyway; within them 0.5 / rescale is normal.
  const float bounded = IsFinite(rescale) ? Clamp(rescale, 0x1p-40f, 0x1p40f) : 0x1p40f;
  const int right_shift = RoundedLog2(Quotient(0.5f, bounded));
  if (!check(-right_shift <= kShifts.max, ErrorCode::BadMultiplier, "rescale", " is ", rescale,
             "; it must be below 2^29.5, so that right_shift is at least -30") ||
      -right_shift < kShifts.min) {
    return {0, 0, rescale};
  }
  const Decomposed parts = Decompose(rescale);
  const std::uint64_t multiplier = parts.significand << (parts.exponent + 31 + right_shift);
  return {static_cast<std::int32_t>(multiplier), right_shift, rescale};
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

/// The Compute Library's pair for weights.scale * input.scale / output.scale, taken in float. Its
/// multiplier lies between 2^29.5 and 2^30.5. A rescale above 0.7071 gets a negative right_shift;
/// one too small for right_shift <= 31 gets 0 for both.
constexpr RescaleParams MakeRescaleParams(QuantizationParams weights, QuantizationParams input,
                                          QuantizationParams output) {
  return detail::MakeRescale(detail::kEnforce, weights.scale, input.scale, output.scale);
}

/// Whether MakeRescaleParams takes these arguments.
[[nodiscard]] constexpr ErrorCode ValidateRescaleParams(QuantizationParams weights,
                                                        QuantizationParams input,
                                                        QuantizationParams output) noexcept {
  detail::Verdict verdict;
  detail::MakeRescale(verdict, weights.scale, input.scale, output.scale);
  return verdict.Code();
}

/// The same real, with the shift counted to the left.
constexpr FixedPointMultiplier ToFixedPoint(RescaleParams params) noexcept {
  return {params.multiplier, detail::Saturate(-std::int64_t{params.right_shift})};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
