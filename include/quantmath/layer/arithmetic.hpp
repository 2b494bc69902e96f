// TFLite's 8-bit ADD and MUL on arrays.
#pragma once

#include "quantmath/checks/arrays.hpp"
#include "quantmath/kernels/kernels.hpp"
#include "quantmath/scalar/elementwise.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class A, class B, class Out>
constexpr bool AssertBinaryTypes() noexcept {
  constexpr bool kFits = kIsByteCode<ElementOf<Out>> &&
                         std::is_same_v<ElementOf<const A>, ElementOf<Out>> &&
                         std::is_same_v<ElementOf<const B>, ElementOf<Out>>;
  static_assert(!AssertArrays<ElementOf<const A>, ElementOf<const B>, ElementOf<Out>>() || kFits,
                "quantmath: use three arrays of int8_t, or three of uint8_t");
  return kFits;
}

template <class Code>
struct BinaryArrays {
  const Code* a;
  const Code* b;
  Code* out;
  std::size_t count;
};

template <class Code>
BinaryArrays<Code> EnforceBinaryArrays(Span<const Code> a, Span<const Code> b, Span<Code> out) {
  CheckSize(kEnforce, "b", b, a.size(), ", like a");
  EnforceElementwise("a", a, "out", out);
  return {a.data(), b.data(), out.data(), EnforceElementwise("b", b, "out", out)};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// out[i] = a[i] + b[i] in real terms, rounded as TFLite's reference ADD does and clamped to the
/// limits. The arrays have one length, and are all int8_t or all uint8_t. The output may be either
/// input.
template <class A = detail::NotAnArray, class B = detail::NotAnArray,
          class Out = detail::NotAnArray>
void Add(const A& a, const B& b, Out&& out, QuantizationParams a_params,
         QuantizationParams b_params, QuantizationParams out_params,
         Limits limits = detail::EveryCodeOfArray<Out>()) {
  if constexpr (detail::AssertBinaryTypes<A, B, Out>()) {
    const detail::Addition addition = detail::MakeAddition(
        detail::kEnforce,
        {a_params, b_params, out_params, limits, detail::EveryCodeOfArray<Out>()});
    const auto arrays =
        detail::EnforceBinaryArrays(detail::Input(a), detail::Input(b), detail::Output(out));
    detail::kernels::Add(arrays.a, arrays.b, arrays.out, 0, arrays.count, addition);
  }
}

/// Whether Add on codes of type T takes these parameters.
template <class T>
[[nodiscard]] constexpr ErrorCode ValidateAdd(QuantizationParams a_params,
                                              QuantizationParams b_params,
                                              QuantizationParams out_params,
                                              Limits limits = LimitsOf<T>()) noexcept {
  detail::AssertByteCode<T>();
  detail::Verdict verdict;
  detail::MakeAddition(verdict, {a_params, b_params, out_params, limits, LimitsOf<T>()});
  return verdict.Code();
}

/// out[i] = a[i] * b[i] in real terms, rounded as TFLite's reference MUL does and clamped to the
/// limits. The arrays are as for Add.
template <class A = detail::NotAnArray, class B = detail::NotAnArray,
          class Out = detail::NotAnArray>
void Multiply(const A& a, const B& b, Out&& out, QuantizationParams a_params,
              QuantizationParams b_params, QuantizationParams out_params,
              Limits limits = detail::EveryCodeOfArray<Out>()) {
  if constexpr (detail::AssertBinaryTypes<A, B, Out>()) {
    const detail::Multiplication multiplication = detail::MakeMultiplication(
        detail::kEnforce,
        {a_params, b_params, out_params, limits, detail::EveryCodeOfArray<Out>()});
    const auto arrays =
        detail::EnforceBinaryArrays(detail::Input(a), detail::Input(b), detail::Output(out));
    detail::kernels::Multiply(arrays.a, arrays.b, arrays.out, 0, arrays.count, multiplication);
  }
}

/// Whether Multiply on codes of type T takes these parameters.
template <class T>
[[nodiscard]] constexpr ErrorCode ValidateMultiply(QuantizationParams a_params,
                                                   QuantizationParams b_params,
                                                   QuantizationParams out_params,
                                                   Limits limits = LimitsOf<T>()) noexcept {
  detail::AssertByteCode<T>();
  detail::Verdict verdict;
  detail::MakeMultiplication(verdict, {a_params, b_params, out_params, limits, LimitsOf<T>()});
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
