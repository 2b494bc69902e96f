// ops::LeakyRelu, as TFLite computes it.
// Call it on one code, or Apply it to arrays. Validate takes the constructor's arguments.
#pragma once

#include <cstdint>

#include "quantmath/operators/detail/operator_bases.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct LeakyReluDefinition {
  template <class Check>
  static constexpr LeakyReluDefinition Make(Check& check, Limits type, QuantizationParams input,
                                            QuantizationParams output, float alpha) {
    if (!CheckUnaryParams(check, input, output, type) ||
        !check(IsFinite(alpha), ErrorCode::BadMultiplier, "alpha", " is ", alpha,
               "; it must be finite")) {
      return {};
    }
    const auto stage = [&](float slope, const char* name) {
      return OutputStage<>{
          MakeRatio(check, input.scale, slope, output.scale, Precision::Float, name),
          output.zero_point, type};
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

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// x < 0 ? alpha * x : x, as LEAKY_RELU.
template <class T>
struct LeakyRelu
    : detail::UnaryOperator<T, T, detail::LeakyReluDefinition, QuantizationParams, float> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for LeakyRelu");

  constexpr LeakyRelu(QuantizationParams input, QuantizationParams output, float alpha)
      : LeakyRelu::UnaryOperator(input, output, alpha) {}
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
