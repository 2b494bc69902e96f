// ops::Mean, from the sum of the codes. For TFLite's average pooling there is RoundingDivide.
// Call it on one sum, or Apply it to arrays. Validate takes the constructor's arguments.
#pragma once

#include <cstdint>

#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/operators/fixed_point.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
constexpr bool CheckMean(Check& check, Limits type, QuantizationParams input,
                         QuantizationParams output, SizeArg count) {
  if (!CheckUnaryParams(check, input, output, type) || !CheckCount(check, count)) return false;
  const double ratio = Quotient(ToDouble(input.scale), ToDouble(output.scale));
  MakeMultiplier(check, ratio, "input.scale / output.scale");
  return IsFinite(ratio) && ratio < 0x1p30_d;
}

/// TFLite's. The division by the count is folded into the multiplier, which is truncated.
struct MeanDefinition {
  template <class Check>
  static constexpr MeanDefinition Make(Check& check, Limits type, QuantizationParams input,
                                       QuantizationParams output, SizeArg count) {
    if (!CheckMean(check, type, input, output, count)) return {};
    const auto n = static_cast<std::int64_t>(count.magnitude);
    const FixedPointMultiplier pair = MakeRatio(check, input.scale, 1, output.scale,
                                                Precision::Double, "input.scale / output.scale");
    const auto raised = Min<std::int32_t>(BitLength(count.magnitude) - 1, pair.shift + 31);
    const auto multiplier =
        static_cast<std::int32_t>((std::int64_t{pair.multiplier} << raised) / n);
    return {n * input.zero_point, {{multiplier, pair.shift - raised}, output.zero_point, type}};
  }

  /// Without its zero points the sum may leave 32 bits, so the first product is taken in two
  /// halves. With no right shift, such a sum saturates the code anyway. Requires |sum| <= 2^62.
  constexpr std::int32_t operator()(std::int64_t sum) const noexcept {
    const std::int64_t x = sum - zero_points;
    const FixedPointMultiplier m = output.multiplier;
    if (m.shift >= 0) return Requantized(Saturate(x), output, kDoubleRounding);
    const std::int64_t high =
        (x >> 31) * m.multiplier +
        RoundingDoublingHighMul(static_cast<std::int32_t>(x & INT32_MAX), m.multiplier);
    return Saturate(DivideByPOTTiesAway(high, -m.shift) + output.zero_point, output.limits);
  }

  std::int64_t zero_points;  ///< The sum of the inputs' zero points.
  OutputStage<> output;
};

/// XNNPACK's: one fused multiply-add on the sum of the raw codes, then ties away from zero.
struct XnnpackMean {
  template <class Check>
  static constexpr XnnpackMean Make(Check& check, Limits type, QuantizationParams input,
                                    QuantizationParams output, SizeArg count) {
    if (!CheckMean(check, type, input, output, count)) return {};
    const auto n = static_cast<float>(count.magnitude);
    const float ratio = Product(UnflushedQuotient(input.scale, output.scale), Inverse(n));
    const float zero_points = Product(Product(n, static_cast<float>(input.zero_point)), ratio);
    return {ratio, Difference(static_cast<float>(output.zero_point), zero_points), type};
  }

  constexpr std::int32_t operator()(std::int64_t sum) const noexcept {
    return Saturate(Away(FusedMultiplyAdd(static_cast<float>(sum), ratio, offset)), type);
  }

  float ratio, offset;
  Limits type;
};

/// ONNX Runtime's QLinearGlobalAveragePool: the sum of the steps, by kFloatMultiplier's rule.
struct OnnxMean {
  template <class Check>
  static constexpr OnnxMean Make(Check& check, Limits type, QuantizationParams input,
                                 QuantizationParams output, SizeArg count) {
    if (!CheckMean(check, type, input, output, count)) return {};
    const float divisor = UnflushedProduct(output.scale, static_cast<float>(count.magnitude));
    return {static_cast<std::int64_t>(count.magnitude) * input.zero_point,
            IsFinite(divisor) ? UnflushedQuotient(input.scale, divisor) : 0,
            {output.zero_point, type}};
  }

  constexpr std::int32_t operator()(std::int64_t sum) const noexcept {
    return output(Even(Product(static_cast<float>(sum - zero_points), multiplier)));
  }

  std::int64_t zero_points;
  float multiplier;
  StepsToCode output;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The mean of `count` codes, as MEAN, or with Onnx as QLinearGlobalAveragePool. Its input is the
/// sum of those codes as they are: an int32_t in an array, and alone also an int64_t.
template <class T, class Runtime = TfLite>
struct Mean
    : detail::UnaryOperator<
          std::int32_t, T,
          detail::ByRuntime<Runtime, detail::MeanDefinition, detail::XnnpackMean, detail::OnnxMean>,
          QuantizationParams, SizeArg> {
  static_assert(detail::kIsOperatorCode<T>, "quantmath: use int8_t, uint8_t or int16_t for Mean");
  static_assert((detail::AssertRuntimeFor<Runtime, T>(), true));

  constexpr Mean(QuantizationParams input, QuantizationParams output, SizeArg count)
      : Mean::UnaryOperator(input, output, count) {}

  constexpr T operator()(IntegerArg<std::int64_t> sum) const {
    const std::int64_t total = sum.Value("sum");
    detail::kEnforce(SizeArg(total).magnitude <= std::uint64_t{1} << 62, ErrorCode::BadCode, "sum",
                     " is ", total, "; no codes add up to that");
    return static_cast<T>(this->definition_(total));
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
