// A fused activation, as limits on the output codes.
#pragma once

#include "quantmath/checks/params.hpp"
#include "quantmath/quantize/quantize.hpp"

namespace quantmath {

/// The clamp that follows a layer: none, [0, inf), [0, 6] or [-1, 1].
enum class Activation { Identity, Relu, Relu6, ReluN1To1 };

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
constexpr void CheckActivation(Check& check, Activation activation) {
  check(activation >= Activation::Identity && activation <= Activation::ReluN1To1,
        ErrorCode::BadType, "activation", " is ", static_cast<int>(activation),
        "; it must be Identity, Relu, Relu6 or ReluN1To1");
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The codes of T that the activation lets through. Its bounds are rounded as in TFLite.
template <class T>
constexpr Limits ActivationLimits(Activation activation, QuantizationParams output) {
  constexpr Limits kType = LimitsOf<T>();
  detail::CheckActivation(detail::kEnforce, activation);
  detail::CheckParams(detail::kEnforce, output, kType, detail::kOutputNames);
  const auto code = [=](float bound) {
    return detail::QuantizeValue<T, TfLite>(bound, output, kType);
  };
  switch (activation) {
    case Activation::Relu: return {output.zero_point, kType.max};
    case Activation::Relu6: return {output.zero_point, code(6)};
    case Activation::ReluN1To1: return {code(-1), code(1)};
    default: return kType;
  }
}

/// Whether the activation is one of the enumerators.
[[nodiscard]] constexpr ErrorCode ValidateActivation(Activation activation) noexcept {
  detail::Verdict verdict;
  detail::CheckActivation(verdict, activation);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
