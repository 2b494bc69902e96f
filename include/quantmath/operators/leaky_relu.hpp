// ops::LeakyRelu, which with the right alpha and limits is also TFLite's RELU, RELU6 and ABS.
// Call it on one code, or Apply it to arrays. Validate takes the constructor's arguments.
#pragma once

#include <cstdint>

#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/requantize/detail/convert_loops.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
constexpr bool CheckLeakyRelu(Check& check, Limits type, QuantizationParams input,
                              QuantizationParams output, float alpha, Limits limits) {
  return CheckUnaryParams(check, input, output, type) && CheckLimits(check, limits, type) &&
         check(IsFinite(alpha), ErrorCode::BadMultiplier, "alpha", " is ", alpha,
               "; it must be finite");
}

/// TFLite's: a multiplier for each sign.
struct LeakyReluDefinition {
  template <class Check>
  static constexpr LeakyReluDefinition Make(Check& check, Limits type, QuantizationParams input,
                                            QuantizationParams output, float alpha, Limits limits) {
    if (!CheckLeakyRelu(check, type, input, output, alpha, limits)) return {};
    const auto stage = [&](float slope, const char* name) {
      return OutputStage<>{
          MakeRatio(check, input.scale, slope, output.scale, Precision::Float, name),
          output.zero_point, limits};
    };
    return {input.zero_point, HasSignBit(alpha), stage(1, "input.scale / output.scale"),
            stage(FloatFromBits(MagnitudeBits(alpha)), "input.scale * |alpha| / output.scale")};
  }

  /// For a negative alpha TFLite negates the multiplier; negating x gives the same product.
  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const std::int32_t x = code - zero_point;
    return x >= 0 ? Requantized(x, positive, kDoubleRounding)
                  : Requantized(negates ? -x : x, negative, kDoubleRounding);
  }

  std::int32_t zero_point;
  bool negates;
  OutputStage<> positive, negative;
};

/// The default interpreter's: XNNPACK's conversion for each sign, if it takes both ratios.
struct XnnpackLeakyRelu {
  template <class Check>
  static constexpr XnnpackLeakyRelu Make(Check& check, Limits type, QuantizationParams input,
                                         QuantizationParams output, float alpha, Limits limits) {
    if (!CheckLeakyRelu(check, type, input, output, alpha, limits)) return {};
    const auto reference = LeakyReluDefinition::Make(check, type, input, output, alpha, limits);
    const float ratio = UnflushedQuotient(input.scale, output.scale);
    const float slope = Product(ratio, alpha);
    if (!XnnpackConversion::Takes(ratio) ||
        !XnnpackConversion::Takes(FloatFromBits(MagnitudeBits(slope))) ||
        IsLess(slope, 0x1p-8f - 128)) {
      return {false, {}, {}, reference};
    }
    const auto by = [&](float factor) {
      return XnnpackConversion{
          input.zero_point, XnnpackConversion::MultiplierFor(factor), {output.zero_point, limits}};
    };
    return {true, by(ratio), by(slope), reference};
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    if (!is_delegated) return reference(code);
    return code < positive.zero_point ? negative(code) : positive(code);
  }

  bool is_delegated;
  XnnpackConversion positive, negative;
  LeakyReluDefinition reference;
};

/// ONNX Runtime's QLinearLeakyRelu: the function in float, between Dequantize and Quantize.
struct OnnxLeakyRelu {
  template <class Check>
  static constexpr OnnxLeakyRelu Make(Check& check, Limits type, QuantizationParams input,
                                      QuantizationParams output, float alpha, Limits limits) {
    LeakyReluDefinition::Make(check, type, input, output, alpha, limits);
    return {input, alpha, output.scale, {output.zero_point, limits}};
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const float x = UnflushedProduct(static_cast<float>(code - input.zero_point), input.scale);
    const float y = code < input.zero_point ? UnflushedProduct(x, alpha) : x;
    return output(Even(UnflushedQuotient(y, output_scale)));
  }

  QuantizationParams input;
  float alpha, output_scale;
  StepsToCode output;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// x < 0 ? alpha * x : x, as LEAKY_RELU, or with Onnx as QLinearLeakyRelu.
template <class T, class Runtime = TfLite>
struct LeakyRelu
    : detail::UnaryOperator<T, T,
                            detail::ByRuntime<Runtime, detail::LeakyReluDefinition,
                                              detail::XnnpackLeakyRelu, detail::OnnxLeakyRelu>,
                            QuantizationParams, float, Limits> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for LeakyRelu");
  static_assert((detail::AssertRuntimeFor<Runtime, T>(), true));

  constexpr LeakyRelu(QuantizationParams input, QuantizationParams output, float alpha,
                      BoundsArg<T> limits = {})
      : LeakyRelu::UnaryOperator(input, output, alpha, limits) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    QuantizationParams output, float alpha,
                                                    BoundsArg<T> limits = {}) noexcept {
    return LeakyRelu::UnaryOperator::Validate(input, output, alpha, limits);
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
