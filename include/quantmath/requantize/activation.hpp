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

/// The codes of T that the activation lets through. Its bounds are rounded as in TFLite's reference
/// kernels, or with kXnnpack as in the default interpreter, where a limit can differ by one.
template <class T, class Runtime = TfLite, detail::IfConvention<Runtime> = 0>
constexpr Limits ActivationLimits(Activation activation, QuantizationParams output,
                                  Runtime /*runtime*/ = {}) {
  static_assert(!detail::AssertRuntimeFor<Runtime, T>() || !std::is_same_v<Runtime, Onnx>,
                "quantmath: ONNX Runtime has no fused activations; pass kTfLite or kXnnpack");
  using ForBounds =
      std::conditional_t<std::is_same_v<Runtime, Xnnpack>,
                         Formula<Scaling::Divide, Ties::Even, Offset::BeforeRounding>, TfLite>;
  constexpr Limits kType = LimitsOf<T>();
  detail::CheckActivation(detail::kEnforce, activation);
  detail::CheckParams(detail::kEnforce, output, kType, detail::kOutputNames);
  const auto code = [=](float bound) {
    return detail::QuantizeValue<T, ForBounds>(bound, output, kType);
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
