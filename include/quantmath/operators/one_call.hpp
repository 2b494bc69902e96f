// ops::Add and ops::Multiply, made and applied in one call.
#pragma once

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/operators/binary_operators.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// out[i] = a[i] + b[i] in real terms, rounded as TFLite's reference ADD does and clamped to the
/// limits. The arrays have one length and one type. The output may be either input.
template <class A = detail::NotAnArray, class B = detail::NotAnArray,
          class Out = detail::NotAnArray>
void Add(const A& a, const B& b, Out&& out, QuantizationParams a_params,
         QuantizationParams b_params, QuantizationParams out_params, LimitsArg<Out> limits = {}) {
  using T = detail::ElementOf<Out>;
  if constexpr (detail::AssertBinaryArrays<T, A, B, Out>())
    ops::Add<T>(a_params, b_params, out_params, limits).Apply(a, b, out);
}

/// Whether Add on codes of type T takes these parameters.
template <class T>
[[nodiscard]] constexpr ErrorCode ValidateAdd(QuantizationParams a_params,
                                              QuantizationParams b_params,
                                              QuantizationParams out_params,
                                              BoundsArg<T> limits = {}) noexcept {
  return ops::Add<T>::Validate(a_params, b_params, out_params, limits);
}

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
