// Moving the input's zero point out of a layer's dot products and into its bias.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/bias.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Weight, class Bias>
constexpr bool AssertFoldable() noexcept {
  static_assert(!AssertArrays<Weight>() || kIsShortCode<Weight>,
                "quantmath: use 8-bit or 16-bit weight codes");
  return AssertBias<Bias>() && kIsShortCode<Weight>;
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
void CheckFold(Check& check, View<const Weight> weights, Span<const Bias> bias,
               std::int32_t zero_point) {
  if (!CheckPointer(check, "weights", weights) || !CheckPointer(check, "bias", bias) ||
      !check(bias.empty() ? weights.empty() : weights.size() % bias.size() == 0,
             ErrorCode::SizeMismatch, "weights", " has size ", weights.size(),
             "; it must be a multiple of the ", bias.size(),
             " channels of bias (a layer with no bias passes zeros)")) {
    return;
  }
  if (!bias.empty()) CheckRowMajor(check, "weights", weights, weights.size() / bias.size());
  for (std::size_t channel = 0; channel < bias.size(); ++channel) {
    Folded(check, weights, bias, zero_point, channel);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// bias[c] -= input_zero_point * sum(row c), for weights of channels x depth, so that the dot
/// products can take the input codes as they are. Overflow is an error.
template <class Weights = detail::NotAnArray, class Biases = detail::NotAnArray>
void FoldInputZeroPoint(const Weights& weights, Biases&& bias, ZeroPointArg input_zero_point) {
  if constexpr (detail::AssertFoldable<detail::ElementOf<const Weights>,
                                       detail::ElementOf<Biases>>()) {
    const std::int32_t zero_point = input_zero_point.Value(detail::kEnforce, "input_zero_point");
    const auto in = detail::Input(weights);
    const auto out = detail::Output(bias);
    detail::CheckFold(detail::kEnforce, in, detail::Input(out), zero_point);
    detail::EnforceApart("weights", in, "bias", out);
    for (std::size_t c = 0; c < out.size(); ++c) {
      out[c] = detail::Folded(detail::kEnforce, in, detail::Input(out), zero_point, c);
    }
  }
}

/// Whether FoldInputZeroPoint takes these arguments.
template <class Weights = detail::NotAnArray, class Biases = detail::NotAnArray>
[[nodiscard]] ErrorCode ValidateFold(const Weights& weights, const Biases& bias,
                                     ZeroPointArg input_zero_point,
                                     std::size_t* bad_channel = nullptr) noexcept {
  detail::Verdict verdict;
  if constexpr (detail::AssertFoldable<detail::ElementOf<const Weights>,
                                       detail::ElementOf<const Biases>>()) {
    const std::int32_t zero_point = input_zero_point.Value(verdict, "input_zero_point");
    detail::CheckFold(verdict, detail::Input(weights), detail::Input(bias), zero_point);
  }
  return verdict.Code(bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
