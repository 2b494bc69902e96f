// The bias of a layer in the units of its accumulators. It never saturates.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"
#include "quantmath/layer/weight_scales.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Bias>
constexpr bool AssertBias() noexcept {
  static_assert(kIsInt32<Bias> || kIsInt64<Bias>, "quantmath: use int32_t or int64_t bias codes");
  return kIsInt32<Bias> || kIsInt64<Bias>;
}

/// Infinity if no float is large enough.
template <class Bias>
constexpr float LeastWeightScale(float bias, float input_scale) noexcept {
  const double room = kIsInt32<Bias> ? 0x1p30 : 0x1p46;
  const double least =
      Quotient(Max(ToDouble(bias), -ToDouble(bias)), Product(ToDouble(input_scale), room));
  const float nearest = ToSingle(least);
  if (!IsFinite(nearest)) return nearest;
  return Max(FloatFromBits(MagnitudeBits(nearest) + (ToDouble(nearest) < least ? 1 : 0)),
             kSmallestNormal);
}

template <class Check>
constexpr bool CheckFiniteBias(Check& check, Name name, float bias) {
  return check(IsFinite(bias), ErrorCode::BadBias, name, " is ", bias, "; it must be finite");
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

template <class Bias, class Check>
Bias BiasCode(Check& check, float bias, float input_scale, float weight_scale,
              std::size_t channel) {
  const Name name = OfChannel("bias", channel);
  if (!CheckScale(check, OfChannel("weight_scale", channel), weight_scale) ||
      !CheckFiniteBias(check, name, bias)) {
    return 0;
  }
  const double steps =
      Quotient(ToDouble(bias), Product(ToDouble(input_scale), ToDouble(weight_scale)));
  const bool fits = kIsInt32<Bias> ? steps > -0x1p31 - 0.5 && steps < 0x1p31 - 0.5
                                   : steps >= -0x1p63 && steps < 0x1p63;
  if (!fits) {
    check(false, ErrorCode::BadBias, name, " is ", bias, ", which does not fit ", 8 * sizeof(Bias),
          " bits with weight scale ", weight_scale, "; raise that to its MinWeightScale, ",
          LeastWeightScale<Bias>(bias, input_scale));
    return 0;
  }
  // Away stops at 2^62; doubles are whole long before that.
  return steps > -0x1p53 && steps < 0x1p53 ? static_cast<Bias>(Away(steps))
                                           : static_cast<Bias>(steps);
}

template <class Bias, class Check>
void CheckBias(Check& check, Span<const float> bias, float input_scale,
               Span<const float> weight_scales) {
  if (!CheckPointer(check, "bias", bias) || !CheckScale(check, "input_scale", input_scale) ||
      !CheckWeightScaleCount(check, weight_scales, bias.size())) {
    return;
  }
  for (std::size_t channel = 0; channel < bias.size(); ++channel) {
    BiasCode<Bias>(check, bias[channel], input_scale, WeightScaleOf(weight_scales, channel),
                   channel);
  }
}

/// bias - zero_point * sum(row).
template <class Check, class Weight, class Bias>
Bias Folded(Check& check, Span<const Weight> weights, Span<const Bias> bias,
            std::int32_t zero_point, std::size_t channel) {
  const std::size_t depth = weights.size() / bias.size();
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < depth; ++i) sum += weights[channel * depth + i];
  const std::int64_t most =
      INT64_MAX / Max<std::int64_t>(Max<std::int64_t>(zero_point, -std::int64_t{zero_point}), 1);
  const bool product_fits = -most <= sum && sum <= most;
  const std::int64_t term = product_fits ? -(zero_point * sum) : 0;
  constexpr std::int64_t kHighest = kIsInt32<Bias> ? INT32_MAX : INT64_MAX;
  const bool fits = product_fits && (term < 0 ? bias[channel] >= -kHighest - 1 - term
                                              : bias[channel] <= kHighest - term);
  check(fits, ErrorCode::BadBias, OfChannel("bias", channel), " is ", bias[channel], "; less ",
        zero_point, " times the weight sum ", sum, " it overflows, and it must fit ",
        8 * sizeof(Bias), " bits");
  return fits ? static_cast<Bias>(bias[channel] + term) : 0;
}

template <class Check, class Weight, class Bias>
void CheckFold(Check& check, Span<const Weight> weights, Span<const Bias> bias,
               std::int32_t zero_point) {
  static_assert(kIsShortCode<Weight>, "quantmath: use 8-bit or 16-bit weight codes");
  if (!CheckPointer(check, "weights", weights) || !CheckPointer(check, "bias", bias) ||
      !check(bias.empty() ? weights.empty() : weights.size() % bias.size() == 0,
             ErrorCode::SizeMismatch, "weights", " has size ", weights.size(),
             "; it must be a multiple of the ", bias.size(),
             " channels of bias (a layer with no bias passes zeros)")) {
    return;
  }
  for (std::size_t channel = 0; channel < bias.size(); ++channel) {
    Folded(check, weights, bias, zero_point, channel);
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

/// codes[c] = away(bias[c] / (input_scale * weight_scales[c])), in double. The codes are int32_t or
/// int64_t, and one weight scale serves all channels. A bias that does not fit is an error.
template <class Codes>
void QuantizeBias(ArrayArg<const float> bias, Codes&& codes, float input_scale,
                  WeightScalesArg weight_scales) {
  using Bias = detail::ElementOf<Codes>;
  if constexpr (detail::AssertBias<Bias>()) {
    const auto out = detail::Output(codes);
    detail::EnforceElementwise<float>("bias", bias, "codes", out);
    detail::CheckBias<Bias>(detail::kEnforce, bias, input_scale, weight_scales);
    detail::EnforceApart("weight_scales", weight_scales, "codes", out);
    for (std::size_t c = 0; c < bias.size(); ++c) {
      out[c] = detail::BiasCode<Bias>(detail::kEnforce, bias[c], input_scale,
                                      detail::WeightScaleOf(weight_scales, c), c);
    }
  }
}

/// Whether QuantizeBias to codes of type Bias takes these arguments.
template <class Bias>
[[nodiscard]] ErrorCode ValidateBias(ArrayArg<const float> bias, float input_scale,
                                     WeightScalesArg weight_scales,
                                     std::size_t* bad_channel = nullptr) noexcept {
  detail::Verdict verdict;
  if constexpr (detail::AssertBias<Bias>()) {
    detail::CheckBias<Bias>(verdict, bias, input_scale, weight_scales);
  }
  return verdict.Code(bad_channel);
}

/// bias[c] -= input_zero_point * sum(row c), for weights of channels x depth, so that the dot
/// products can take the input codes as they are. Overflow is an error.
template <class Weights, class Biases>
void FoldInputZeroPoint(const Weights& weights, Biases&& bias, ZeroPointArg input_zero_point) {
  if constexpr (detail::AssertBias<detail::ElementOf<Biases>>()) {
    const auto in = detail::Input(weights);
    const auto out = detail::Output(bias);
    detail::CheckFold(detail::kEnforce, in, detail::Input(out), input_zero_point.value);
    detail::EnforceApart("weights", in, "bias", out);
    for (std::size_t c = 0; c < out.size(); ++c) {
      out[c] = detail::Folded(detail::kEnforce, in, detail::Input(out), input_zero_point.value, c);
    }
  }
}

/// Whether FoldInputZeroPoint takes these arguments.
template <class Weights, class Biases>
[[nodiscard]] ErrorCode ValidateFold(const Weights& weights, const Biases& bias,
                                     ZeroPointArg input_zero_point,
                                     std::size_t* bad_channel = nullptr) noexcept {
  detail::Verdict verdict;
  if constexpr (detail::AssertBias<detail::ElementOf<const Biases>>()) {
    detail::CheckFold(verdict, detail::Input(weights), detail::Input(bias), input_zero_point.value);
  }
  return verdict.Code(bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
