// The multipliers of a layer's channels: making them from its scales, and the forms in which they
// are passed, which are an array, SplitMultipliers, or one for all channels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arguments.hpp"
#include "quantmath/checks/arrays.hpp"
#include "quantmath/requantize/detail/layer_view.hpp"
#include "quantmath/requantize/multiplier.hpp"

namespace quantmath {

/// Fixed-point multipliers in two arrays, as TFLite keeps them. Positive shifts go left.
struct SplitMultipliers {
  /// Views two arrays of int32_t, which must outlive it.
  template <class Multipliers = detail::LastingSpan<std::int32_t>,
            class Shifts = detail::LastingSpan<std::int32_t>>
  QUANTMATH_DETAIL_MEMBER SplitMultipliers(Multipliers&& multiplier_array,
                                           Shifts&& shift_array) noexcept
      : multipliers(multiplier_array), shifts(shift_array) {
    detail::AssertLasting<Multipliers, Shifts>();
  }

  Span<const std::int32_t> multipliers, shifts;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
bool CheckWeightScaleCount(Check& check, Span<const float> weight_scales, std::size_t channels) {
  return CheckSize(check, "weight_scales", weight_scales, weight_scales.size() == 1 ? 1 : channels,
                   ", one for each channel, or size 1");
}

inline float WeightScaleOf(Span<const float> weight_scales, std::size_t channel) noexcept {
  return weight_scales[weight_scales.size() == 1 ? 0 : channel];
}

struct LayerScales {
  float input;
  Span<const float> weights;
  float output;
  Precision precision;
};

template <class Check>
FixedPointMultiplier ChannelMultiplier(Check& check, const LayerScales& scales, std::size_t c) {
  const double real = MakeEffectiveScale(check, scales.input, WeightScaleOf(scales.weights, c),
                                         scales.output, scales.precision, c);
  return MakeMultiplier(check, real, OfChannel("real multiplier", c));
}

template <class Check>
void CheckLayerScales(Check& check, const LayerScales& scales) {
  CheckScale(check, "input_scale", scales.input);
  CheckScale(check, "output_scale", scales.output);
  if (!CheckPointer(check, "weight_scales", scales.weights)) return;
  for (std::size_t c = 0; c < scales.weights.size(); ++c) ChannelMultiplier(check, scales, c);
}

template <class Multiplier>
void EnforceMultiplierArguments(const LayerScales& scales, Span<Multiplier> out) {
  CheckPointer(kEnforce, "multipliers", out);
  CheckWeightScaleCount(kEnforce, scales.weights, out.size());
  CheckLayerScales(kEnforce, scales);
  EnforceApart("weight_scales", scales.weights, "multipliers", out);
}

/// The type of one multiplier of a `multipliers` argument.
template <class Multipliers>
constexpr auto MultiplierIn() noexcept {
  if constexpr (kIsArray<const Multipliers> || std::is_pointer_v<Multipliers>) {
    return ElementOf<const Multipliers>{};
  } else {
    return std::conditional_t<std::is_same_v<Multipliers, SplitMultipliers>, FixedPointMultiplier,
                              Multipliers>{};
  }
}

/// Views and checks multipliers in any of their forms. The rest of the layer is left as zeros.
template <class Accumulator, class Check, class Multipliers>
auto ViewMultipliers(Check& check, const Multipliers& multipliers) {
  LayerView<decltype(MultiplierIn<Multipliers>()), Accumulator> layer{};
  if constexpr (std::is_same_v<Multipliers, SplitMultipliers>) {
    if (!CheckPointer(check, "multipliers", multipliers.multipliers) ||
        !CheckSize(check, "shifts", multipliers.shifts, multipliers.multipliers.size(),
                   ", like multipliers")) {
      return layer;
    }
    layer.channels = multipliers.shifts.size();
    layer.multipliers = multipliers.multipliers.data();
    layer.shifts = multipliers.shifts.data();
  } else if constexpr (kIsArray<const Multipliers>) {
    if (!CheckPointer(check, "multipliers", detail::Input(multipliers))) return layer;
    layer.channels = detail::Input(multipliers).size();
    layer.each = detail::Input(multipliers).data();
  } else {
    layer.channels = 1;
    layer.shared = multipliers;
  }
  layer.sizes.exponent = kernels::ExponentIfValid(layer);
  if (layer.sizes.exponent != INT32_MAX) return layer;
  std::int32_t exponent = kShifts.min;
  for (std::size_t channel = 0; channel < layer.channels; ++channel) {
    CheckMultiplier(check, MultiplierOf(layer, channel), channel);
    exponent = Max(exponent, ExponentOf(MultiplierOf(layer, channel)));
  }
  layer.sizes.exponent = exponent;
  return layer;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes the floats of an array or a braced list, or a single float.
struct WeightScalesArg : ArrayArg<const float> {
  using ArrayArg::ArrayArg;
  WeightScalesArg(const float& scale) noexcept : ArrayArg(Span(&scale, 1)) {}
};

/// multipliers[c] = QuantizeMultiplier(EffectiveScale(input_scale, weight_scales[c], output_scale,
/// precision)). One weight scale serves all channels.
template <class Multipliers = detail::NotAnArray>
void QuantizeMultipliers(float input_scale, WeightScalesArg weight_scales, float output_scale,
                         Multipliers&& multipliers, Precision precision) {
  constexpr bool kSupported = std::is_same_v<detail::ElementOf<Multipliers>, FixedPointMultiplier>;
  static_assert(!detail::AssertArrays<detail::ElementOf<Multipliers>>() || kSupported,
                "quantmath: use an array of FixedPointMultiplier for the multipliers, or of float "
                "with no precision");
  if constexpr (kSupported) {
    const auto out = detail::Output(multipliers);
    const detail::LayerScales scales{input_scale, weight_scales, output_scale, precision};
    detail::EnforceMultiplierArguments(scales, out);
    for (std::size_t channel = 0; channel < out.size(); ++channel)
      out[channel] = detail::ChannelMultiplier(detail::kEnforce, scales, channel);
  }
}

/// The same with Precision::Double. Or it fills an array of float for kFloatMultiplier, with the
/// reals of Precision::Float, and refuses what that refuses.
template <class Multipliers = detail::NotAnArray>
void QuantizeMultipliers(float input_scale, WeightScalesArg weight_scales, float output_scale,
                         Multipliers&& multipliers) {
  if constexpr (std::is_same_v<detail::ElementOf<Multipliers>, float>) {
    const auto out = detail::Output(multipliers);
    detail::EnforceMultiplierArguments({input_scale, weight_scales, output_scale, Precision::Float},
                                       out);
    for (std::size_t channel = 0; channel < out.size(); ++channel)
      out[channel] = detail::ToSingle(EffectiveScale(input_scale,
                                                     detail::WeightScaleOf(weight_scales, channel),
                                                     output_scale, Precision::Float));
  } else {
    quantmath::QuantizeMultipliers(input_scale, weight_scales, output_scale, multipliers,
                                   Precision::Double);
  }
}

/// The same into TFLite's two arrays of int32_t, which SplitMultipliers views.
inline void QuantizeMultipliers(float input_scale, WeightScalesArg weight_scales,
                                float output_scale, ArrayArg<std::int32_t> multipliers,
                                ArrayArg<std::int32_t> shifts,
                                Precision precision = Precision::Double) {
  detail::CheckSize(detail::kEnforce, "shifts", shifts, multipliers.size(), ", like multipliers");
  const detail::LayerScales scales{input_scale, weight_scales, output_scale, precision};
  detail::EnforceMultiplierArguments(scales, multipliers);
  detail::EnforceApart("weight_scales", weight_scales, "shifts", shifts);
  detail::EnforceApart("multipliers", multipliers, "shifts", shifts);
  for (std::size_t channel = 0; channel < shifts.size(); ++channel) {
    const FixedPointMultiplier pair = detail::ChannelMultiplier(detail::kEnforce, scales, channel);
    multipliers[channel] = pair.multiplier;
    shifts[channel] = pair.shift;
  }
}

/// Whether QuantizeMultipliers takes these scales.
[[nodiscard]] inline ErrorCode ValidateQuantizeMultipliers(
    float input_scale, WeightScalesArg weight_scales, float output_scale,
    Precision precision = Precision::Double, std::size_t* bad_channel = nullptr) noexcept {
  detail::Verdict verdict;
  detail::CheckLayerScales(verdict, {input_scale, weight_scales, output_scale, precision});
  return verdict.Code(bad_channel);
}

/// Whether a Requantizer takes these multipliers, in any of their forms, for a bias of `bias_size`
/// elements. If one of them is at fault, `bad_channel` receives its index.
template <class Multipliers = FixedPointMultiplier>
[[nodiscard]] ErrorCode ValidateMultipliers(const Multipliers& multipliers,
                                            std::size_t bias_size = 0,
                                            std::size_t* bad_channel = nullptr) noexcept {
  using Multiplier = decltype(detail::MultiplierIn<Multipliers>());
  constexpr bool kSupported = detail::kIsOneOf<Multiplier, FixedPointMultiplier, float, double>;
  static_assert(!detail::AssertArrays<Multiplier>() || kSupported,
                "quantmath: use FixedPointMultiplier, float or double multipliers");
  detail::Verdict verdict;
  if constexpr (kSupported) {
    const std::size_t count = detail::ViewMultipliers<std::int32_t>(verdict, multipliers).channels;
    verdict(count == 1 || bias_size == 0 || bias_size == count, ErrorCode::SizeMismatch, "bias");
  }
  return verdict.Code(bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
