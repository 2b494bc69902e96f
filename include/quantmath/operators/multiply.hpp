// ops::Multiply and ops::PRelu, and the function Multiply. The classes are made and applied as
// ops::Add is, and have the bits of TFLite's reference kernels unless another runtime is named.
#pragma once

#include <cstdint>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/operators/detail/multiply_lanes.hpp"
#include "quantmath/operators/detail/operator_bases.hpp"

namespace quantmath {
namespace ops {

/// The arguments of CMSIS-NN's arm_elementwise_mul_s8. Pass each as it is.
struct MultiplyConstants {
  std::int32_t a_offset, b_offset;  ///< Minus the zero points.
  std::int32_t out_offset;          ///< Plus the zero point.
  FixedPointMultiplier out_multiplier;
  Limits limits;
};

}  // namespace ops

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// TFLite's. The product of the inputs' steps has the product of their scales.
struct Multiplication {
  static constexpr Precision kPrecision = Precision::Float;

  /// Published models have multipliers that no pair can hold. With those, as with the greatest
  /// pair, any product but 0 gives a limit.
  template <class Check>
  static constexpr Multiplication Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    constexpr double kGreatest = INT32_MAX / 2.0_d;
    const double real = MakeEffectiveScale(check, params.a.scale, params.b.scale, params.out.scale,
                                           params.precision);
    return {params.a.zero_point,
            params.b.zero_point,
            {MakeMultiplier(check, IsFinite(real) ? Min(real, kGreatest) : kGreatest),
             params.out.zero_point, params.limits}};
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    return Requantized((a_code - a_zero_point) * (b_code - b_zero_point), output, kDoubleRounding);
  }

  std::int32_t a_zero_point, b_zero_point;
  OutputStage<> output;
};

/// XNNPACK's and ONNX Runtime's. Both multiply in float and round with ties to even, but ONNX
/// Runtime adds the zero point first.
template <class Runtime>
struct FloatMultiplication {
  static constexpr Precision kPrecision = Precision::Float;
  static constexpr bool kAddsFirst = std::is_same_v<Runtime, Onnx>;

  static constexpr float MultiplierOf(const BinaryParams& params) noexcept {
    return UnflushedQuotient(UnflushedProduct(params.a.scale, params.b.scale), params.out.scale);
  }

  /// Whether XNNPACK does. From 256 up the interpreter wraps around, so Make refuses those.
  static constexpr bool Takes(const BinaryParams& params) noexcept {
    return !IsLess(MultiplierOf(params), 0x1p-16f);
  }

  template <class Check>
  static constexpr FloatMultiplication Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    const float real = MultiplierOf(params);
    if (!check(IsLess(real, kAddsFirst ? 0x1p30f : 256), ErrorCode::BadMultiplier,
               "a_params.scale * b_params.scale / out_params.scale", " is ", real,
               kAddsFirst
                   ? "; with Onnx it must be below 2^30"
                   : "; with Xnnpack it must be below 256, and from there TfLite is the nearest")) {
      return {};
    }
    // From 512 up, any product but 0 gives a limit.
    return {params.a.zero_point,
            params.b.zero_point,
            Min(real, 512.0f),
            static_cast<float>(params.out.zero_point),
            {kAddsFirst ? 0 : params.out.zero_point, params.limits}};
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    const float steps =
        Product(static_cast<float>((a_code - a_zero_point) * (b_code - b_zero_point)), multiplier);
    return output(Even(kAddsFirst ? Sum(steps, zero_point) : steps));
  }

  std::int32_t a_zero_point, b_zero_point;
  float multiplier, zero_point;
  StepsToCode output;
};

template <class Runtime>
using ProductBy = ByRuntime<Runtime, Multiplication,
                            DelegatedOrReference<FloatMultiplication<Xnnpack>, Multiplication>,
                            FloatMultiplication<Onnx>>;

/// A negative `a` is multiplied by the slope `b`. Any other only changes its scale.
struct PReluDefinition : Multiplication {
  template <class Check>
  static constexpr PReluDefinition Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    return {Multiplication::Make(check, params),
            MakeRatio(check, params.a.scale, 1, params.out.scale, params.precision,
                      "a_params.scale / out_params.scale")};
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    if (a_code < a_zero_point) return Multiplication::operator()(a_code, b_code);
    return Requantized(a_code - a_zero_point,
                       OutputStage<>{identity, output.zero_point, output.limits}, kDoubleRounding);
  }

  FixedPointMultiplier identity;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// a * b, as MUL, or with Onnx as QLinearMul. With TfLite, Precision::Double gives TFLite Micro's.
template <class T, class Runtime = TfLite>
struct Multiply
    : detail::BinaryOperator<T, detail::ProductBy<Runtime>, std::is_same_v<Runtime, TfLite>> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for Multiply");
  static_assert((detail::AssertRuntimeFor<Runtime, T>(), true));
  using Multiply::BinaryOperator::BinaryOperator;

  template <class Named = Runtime, std::enable_if_t<std::is_same_v<Named, TfLite>, int> = 0>
  [[nodiscard]] constexpr MultiplyConstants Constants() const noexcept {
    const auto& multiply = this->definition_;
    return {-multiply.a_zero_point, -multiply.b_zero_point, multiply.output.zero_point,
            multiply.output.multiplier, multiply.output.limits};
  }
};

/// a < 0 ? a * b : a, as PRELU, for 8-bit codes. Precision::Double gives TFLite Micro's.
template <class T>
struct PRelu : detail::BinaryOperator<T, detail::PReluDefinition> {
  static_assert(detail::kIsByteCode<T>, "quantmath: use int8_t or uint8_t for PRelu");
  using PRelu::BinaryOperator::BinaryOperator;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops

inline namespace QUANTMATH_DETAIL_TARGET {

/// out[i] = a[i] * b[i] in real terms, rounded as TFLite's reference MUL does and clamped to the
/// limits. The arrays are as for Add.
template <class A = detail::NotAnArray, class B = detail::NotAnArray,
          class Out = detail::NotAnArray>
void Multiply(const A& a, const B& b, Out&& out, QuantizationParams a_params,
              QuantizationParams b_params, QuantizationParams out_params,
              LimitsArg<Out> limits = {}) {
  using T = detail::ElementOf<Out>;
  if constexpr (detail::AssertBinaryArrays<T, A, B, Out>())
    ops::Multiply<T>(a_params, b_params, out_params, limits).Apply(a, b, out);
}

/// Whether Multiply on codes of type T takes these parameters.
template <class T>
[[nodiscard]] constexpr ErrorCode ValidateMultiply(QuantizationParams a_params,
                                                   QuantizationParams b_params,
                                                   QuantizationParams out_params,
                                                   BoundsArg<T> limits = {}) noexcept {
  return ops::Multiply<T>::Validate(a_params, b_params, out_params, limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
