// The multiplier and shift of a layer as the Arm Compute Library makes them.
#pragma once

#include <cstdint>

#include "quantmath/requantize/multiplier.hpp"

namespace quantmath {

/// The Compute Library's form: rescale = multiplier * 2^(-right_shift - 31).
struct RescaleParams {
  std::int32_t multiplier, right_shift;
  float rescale;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns away(log2f(value)) for a float from 1/2 up, without calling log2f. For a smaller normal
/// one, where the Compute Library asserts, it rounds the exact logarithm.
///
/// The result steps up at significand sqrt(2). log2f rounds its own result to float, and so gives
/// k + 1/2 a few floats early: the more, the coarser floats are around k.
constexpr int RoundedLog2(float value) noexcept {
  constexpr std::uint64_t kAboveSqrt2 = 0xB504F4;
  const Decomposed number = Decompose(value);
  const int k = number.exponent + Format<float>::kFractionBits;
  const std::uint64_t early = k >= 16 ? 8 : k >= 8 ? 4 : k >= 4 ? 2 : k >= 1 ? 1 : 0;
  return number.significand >= kAboveSqrt2 - early ? k + 1 : k;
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
  const Decomposed number = Decompose(rescale);
  const std::uint64_t multiplier = number.significand << (number.exponent + 31 + right_shift);
  return {static_cast<std::int32_t>(multiplier), right_shift, rescale};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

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
