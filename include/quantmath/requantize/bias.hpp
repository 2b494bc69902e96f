// The bias of a layer in the units of its accumulators. It never saturates.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"
#include "quantmath/core/unflushed.hpp"
#include "quantmath/requantize/layer_multipliers.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Bias>
constexpr bool AssertBias() noexcept {
  static_assert(!AssertArrays<Bias>() || kIsInt32<Bias> || kIsInt64<Bias>,
                "quantmath: use int32_t or int64_t bias codes");
  return kIsInt32<Bias> || kIsInt64<Bias>;
}

/// Infinity if no float is large enough.
template <class Bias>
constexpr float LeastWeightScale(float bias, float input_scale) noexcept {
  const double room = kIsInt32<Bias> ? 0x1p30_d : 0x1p46_d;
  const double least =
      Quotient(Max(ToDouble(bias), -ToDouble(bias)), Product(ToDouble(input_scale), room));
  const float nearest = ToSingle(least);
  if (!IsFinite(nearest)) return nearest;
  return Max(FloatFromBits(MagnitudeBits(nearest) + (ToDouble(nearest) < least ? 1 : 0)),
             kSmallestNormal);
}

template <class Bias, class Check>
constexpr float CheckedLeastWeightScale(Check& check, float bias, float input_scale) {
  if (!AssertBias<Bias>() || !CheckFiniteBias(check, "bias", bias) ||
      !CheckScale(check, "input_scale", input_scale)) {
    return 0;
  }
  const float scale = LeastWeightScale<Bias>(bias, input_scale);
  check(IsFinite(scale), ErrorCode::BadBias, "bias", " is ", bias, "; with input_scale ",
        input_scale, " it must be smaller for any weight scale to do");
  return scale;
}

/// The convention of QuantizeBias when none is named.
struct ExactBias : ConventionTag {
  static constexpr Ties kTies = Ties::Away;
};

// Each convention's bias code before it is rounded, for a bias that is not 0.

inline double BiasSteps(float bias, float input_scale, float weight_scale,
                        ExactBias /*tag*/) noexcept {
  return Quotient(ToDouble(bias), Product(ToDouble(input_scale), ToDouble(weight_scale)));
}

inline double BiasSteps(float bias, float input_scale, float weight_scale,
                        TfLiteConverter /*tag*/) noexcept {
  const float scale = UnflushedProduct(input_scale, weight_scale);
  return IsZero(scale) ? 0 : ToDouble(Product(bias, UnflushedQuotient(1.0f, scale)));
}

inline double BiasSteps(float bias, float input_scale, float weight_scale,
                        OrtQuantizer /*tag*/) noexcept {
  return Quotient(ToDouble(bias), UnflushedDouble(UnflushedProduct(input_scale, weight_scale)));
}

template <class Convention>
constexpr bool AssertBiasConvention() noexcept {
  constexpr bool kSupported = kIsOneOf<Convention, ExactBias, TfLiteConverter, OrtQuantizer>;
  static_assert(kSupported,
                "quantmath: quantize a bias with kTfLiteConverter, kOrtQuantizer or no convention");
  return kSupported;
}

template <class Bias, class Convention, class Check>
Bias BiasCode(Check& check, float bias, float input_scale, float weight_scale,
              std::size_t channel) {
  const Name name = OfChannel("bias", channel);
  if (!CheckScale(check, OfChannel("weight_scale", channel), weight_scale, Scales::NotNegative) ||
      !CheckFiniteBias(check, name, bias) || IsZero(bias)) {
    return 0;
  }
  // Nothing but 0 fits a dead channel. Round stops at 2^62; doubles are whole long before that.
  const double steps =
      IsZero(weight_scale) ? 0x1p64_d : BiasSteps(bias, input_scale, weight_scale, Convention{});
  const bool in_int64 = IsFinite(steps) && steps >= -0x1p63_d && steps < 0x1p63_d;
  const std::int64_t code = in_int64 && (steps < -0x1p53_d || steps > 0x1p53_d)
                                ? static_cast<std::int64_t>(steps)
                                : Round<Convention::kTies>(steps);
  if (!in_int64 || (kIsInt32<Bias> && code != Saturate(code))) {
    check(false, ErrorCode::BadBias, name, " is ", bias, ", which does not fit ", 8 * sizeof(Bias),
          " bits with weight scale ", weight_scale, "; raise that to its MinWeightScale, ",
          LeastWeightScale<Bias>(bias, input_scale));
    return 0;
  }
  return static_cast<Bias>(code);
}

template <class Bias, class Convention, class Check>
void CheckBias(Check& check, Span<const float> bias, float input_scale,
               Span<const float> weight_scales) {
  if (!CheckPointer(check, "bias", bias) || !CheckScale(check, "input_scale", input_scale) ||
      !CheckWeightScaleCount(check, weight_scales, bias.size())) {
    return;
  }
  for (std::size_t channel = 0; channel < bias.size(); ++channel) {
    BiasCode<Bias, Convention>(check, bias[channel], input_scale,
                               WeightScaleOf(weight_scales, channel), channel);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The least normal weight scale that keeps the code of this bias within 2^30 (int32_t) or 2^46
/// (int64_t), which leaves room to accumulate.
template <class Bias>
constexpr float MinWeightScale(float bias, float input_scale) {
  return detail::CheckedLeastWeightScale<Bias>(detail::kEnforce, bias, input_scale);
}

/// Whether MinWeightScale takes these arguments.
template <class Bias>
[[nodiscard]] constexpr ErrorCode ValidateMinWeightScale(float bias, float input_scale) noexcept {
  detail::Verdict verdict;
  detail::CheckedLeastWeightScale<Bias>(verdict, bias, input_scale);
  return verdict.Code();
}

/// codes[c] = away(bias[c] / (input_scale * weight_scales[c])), in double; or, with
/// kTfLiteConverter or kOrtQuantizer, as that tool rounds it. The codes are int32_t or int64_t, and
/// one weight scale serves all channels. A bias that does not fit is an error, as is any but 0
/// where the weight scale is 0.
template <class Codes = detail::NotAnArray, class Convention = detail::ExactBias,
          detail::IfConvention<Convention> = 0>
void QuantizeBias(ArrayArg<const float> bias, Codes&& codes, float input_scale,
                  WeightScalesArg weight_scales, Convention /*convention*/ = {}) {
  using Bias = detail::ElementOf<Codes>;
  if constexpr (detail::AssertBias<Bias>() && detail::AssertBiasConvention<Convention>()) {
    const auto out = detail::Output(codes);
    detail::EnforceElementwise("bias", bias, "codes", out);
    detail::CheckBias<Bias, Convention>(detail::kEnforce, bias, input_scale, weight_scales);
    detail::EnforceApart("weight_scales", weight_scales, "codes", out);
    for (std::size_t c = 0; c < bias.size(); ++c) {
      out[c] = detail::BiasCode<Bias, Convention>(detail::kEnforce, bias[c], input_scale,
                                                  detail::WeightScaleOf(weight_scales, c), c);
    }
  }
}

/// Whether QuantizeBias to codes of type Bias takes these arguments.
template <class Bias, class Convention, detail::IfConvention<Convention> = 0>
[[nodiscard]] ErrorCode ValidateBias(ArrayArg<const float> bias, float input_scale,
                                     WeightScalesArg weight_scales, Convention /*convention*/,
                                     std::size_t* bad_channel = nullptr) noexcept {
  detail::Verdict verdict;
  if constexpr (detail::AssertBias<Bias>() && detail::AssertBiasConvention<Convention>()) {
    detail::CheckBias<Bias, Convention>(verdict, bias, input_scale, weight_scales);
  }
  return verdict.Code(bad_channel);
}

/// ValidateBias with no convention.
template <class Bias>
[[nodiscard]] ErrorCode ValidateBias(ArrayArg<const float> bias, float input_scale,
                                     WeightScalesArg weight_scales,
                                     std::size_t* bad_channel = nullptr) noexcept {
  return ValidateBias<Bias>(bias, input_scale, weight_scales, detail::ExactBias{}, bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
