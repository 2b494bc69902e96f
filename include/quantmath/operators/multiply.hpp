// ops::Multiply and ops::PRelu, as TFLite computes them, and the function Multiply. The classes are
// made and applied as ops::Add is.
#pragma once

#include <cstdint>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/operators/detail/multiply_lanes.hpp"
#include "quantmath/operators/detail/operator_bases.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The product of the inputs' steps has the product of their scales.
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

/// a * b, as MUL. Precision::Double gives TFLite Micro's.
template <class T>
struct Multiply : detail::BinaryOperator<T, detail::Multiplication> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for Multiply");
  using Multiply::BinaryOperator::BinaryOperator;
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
