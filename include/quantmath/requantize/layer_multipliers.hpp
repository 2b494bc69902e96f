// The multiplier of each channel of a layer.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/detail/weight_scales.hpp"
#include "quantmath/requantize/multiplier.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
FixedPointMultiplier ChannelMultiplier(Check& check, float input_scale,
                                       Span<const float> weight_scales, float output_scale,
                                       Precision precision, std::size_t channel) {
  const double real = MakeEffectiveScale(check, input_scale, WeightScaleOf(weight_scales, channel),
                                         output_scale, precision, channel);
  return MakeMultiplier(check, real, OfChannel("real multiplier", channel));
}

template <class Check>
void CheckLayerScales(Check& check, float input_scale, Span<const float> weight_scales,
                      float output_scale, Precision precision) {
  CheckScale(check, "input_scale", input_scale);
  CheckScale(check, "output_scale", output_scale);
  if (!CheckPointer(check, "weight_scales", weight_scales)) return;
  for (std::size_t channel = 0; channel < weight_scales.size(); ++channel) {
    ChannelMultiplier(check, input_scale, weight_scales, output_scale, precision, channel);
  }
}

template <class Multiplier>
void EnforceMultiplierArguments(float input_scale, Span<const float> weight_scales,
                                float output_scale, Span<Multiplier> out, Precision precision) {
  CheckPointer(kEnforce, "multipliers", out);
  CheckWeightScaleCount(kEnforce, weight_scales, out.size());
  CheckLayerScales(kEnforce, input_scale, weight_scales, output_scale, precision);
  EnforceApart("weight_scales", weight_scales, "multipliers", out);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// multipliers[c] = QuantizeMultiplier(EffectiveScale(input_scale, weight_scales[c], output_scale,
/// precision)). One weight scale serves all channels.
template <class Multipliers = detail::NotAnArray>
void QuantizeMultipliers(float input_scale, WeightScalesArg weight_scales, float output_scale,
                         Multipliers&& multipliers, Precision precision = Precision::Double) {
  constexpr bool kSupported = std::is_same_v<detail::ElementOf<Multipliers>, FixedPointMultiplier>;
  static_assert(!detail::AssertArrays<detail::ElementOf<Multipliers>>() || kSupported,
                "quantmath: use an array of FixedPointMultiplier for the multipliers");
  if constexpr (kSupported) {
    const auto out = detail::Output(multipliers);
    detail::EnforceMultiplierArguments(input_scale, weight_scales, output_scale, out, precision);
    for (std::size_t channel = 0; channel < out.size(); ++channel) {
      out[channel] = detail::ChannelMultiplier(detail::kEnforce, input_scale, weight_scales,
                                               output_scale, precision, channel);
    }
  }
}

/// The same into TFLite's two arrays of int32_t, which SplitMultipliers views.
inline void QuantizeMultipliers(float input_scale, WeightScalesArg weight_scales,
                                float output_scale, ArrayArg<std::int32_t> multipliers,
                                ArrayArg<std::int32_t> shifts,
                                Precision precision = Precision::Double) {
  detail::CheckSize(detail::kEnforce, "shifts", shifts, multipliers.size(), ", like multipliers");
  detail::EnforceMultiplierArguments(input_scale, weight_scales, output_scale, multipliers,
                                     precision);
  detail::EnforceApart("weight_scales", weight_scales, "shifts", shifts);
  detail::EnforceApart("multipliers", multipliers, "shifts", shifts);
  for (std::size_t channel = 0; channel < shifts.size(); ++channel) {
    const FixedPointMultiplier pair = detail::ChannelMultiplier(
        detail::kEnforce, input_scale, weight_scales, output_scale, precision, channel);
    multipliers[channel] = pair.multiplier;
    shifts[channel] = pair.shift;
  }
}

/// Whether QuantizeMultipliers takes these scales.
[[nodiscard]] inline ErrorCode ValidateQuantizeMultipliers(
    float input_scale, WeightScalesArg weight_scales, float output_scale,
    Precision precision = Precision::Double, std::size_t* bad_channel = nullptr) noexcept {
  detail::Verdict verdict;
  detail::CheckLayerScales(verdict, input_scale, weight_scales, output_scale, precision);
  return verdict.Code(bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
