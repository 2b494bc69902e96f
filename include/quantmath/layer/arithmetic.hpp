// TFLite's 8-bit ADD and MUL, on arrays of one length and type. The output may be either input.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/scalar/multiplier.hpp"
#include "quantmath/tensor/quantize.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct BinaryParams {
  QuantizationParams a, b, out;
  Limits limits, type;
};

template <class How>
struct Plan {
  How how;
  OutputStage<FixedPointMultiplier> stage;
  bool swapped;  ///< Whether `how` takes the inputs in the other order.
};

template <class Check>
constexpr bool CheckBinaryParams(Check& check, const BinaryParams& params) {
  return CheckParams(check, params.a, params.type, {"a_params.scale", "a_params.zero_point"}) &&
         CheckParams(check, params.b, params.type, {"b_params.scale", "b_params.zero_point"}) &&
         CheckParams(check, params.out, params.type,
                     {"out_params.scale", "out_params.zero_point"}) &&
         CheckLimits(check, params.limits, params.type);
}

/// Both inputs get 20 fraction bits and are rescaled to twice the larger input scale.
template <class Check>
constexpr Plan<Added> PlanAdd(Check& check, const BinaryParams& params) {
  if (!CheckBinaryParams(check, params)) return {};
  constexpr int kFractionBits = 20;
  const bool swapped = params.a.scale < params.b.scale;
  const QuantizationParams larger = swapped ? params.b : params.a;
  const QuantizationParams smaller = swapped ? params.a : params.b;
  const double common = Product(2.0, ToDouble(larger.scale));
  // The larger input's real is 1/2, which is one shift less. The other's is at most that, so a
  // shift of 0 means 1/2 or 0; neither rounds, and a quarter of twice the value is the same.
  const FixedPointMultiplier pair =
      MakeMultiplier(check, Quotient(ToDouble(smaller.scale), common));
  const int doubled = IsBelowHalf(pair) ? 0 : 1;
  const Added sum{{larger.zero_point, kFractionBits - 1},
                  {smaller.zero_point, kFractionBits + doubled},
                  {pair.multiplier, pair.shift - doubled}};
  const double real =
      Quotient(common, Product(double{1 << kFractionBits}, ToDouble(params.out.scale)));
  const FixedPointMultiplier output =
      MakeMultiplier(check, real, "larger input scale / (2^19 * out_params.scale)");
  return {sum, {output, params.out.zero_point, params.limits}, swapped};
}

template <class Check>
constexpr Plan<Multiplied> PlanMultiply(Check& check, const BinaryParams& params) {
  if (!CheckBinaryParams(check, params)) return {};
  const double real =
      MakeEffectiveScale(check, params.a.scale, params.b.scale, params.out.scale, Precision::Float);
  return {{params.a.zero_point, params.b.zero_point},
          {MakeMultiplier(check, real, "a_params.scale * b_params.scale / out_params.scale"),
           params.out.zero_point, params.limits},
          false};
}

template <class A, class B, class Out, class How>
void RunBinary(Span<const A> a, Span<const B> b, Span<Out> out, Plan<How> plan) {
  constexpr bool kFits = kIsByteCode<Out> && std::is_same_v<A, Out> && std::is_same_v<B, Out>;
  static_assert(kFits, "quantmath: use three arrays of int8_t, or three of uint8_t");
  if constexpr (kFits) {
    CheckSize(kEnforce, "b", b, a.size(), ", like a");
    EnforceElementwise("a", a, "out", out);
    EnforceElementwise("b", b, "out", out);
    kernels::Elementwise<DoubleRounding>(plan.how, (plan.swapped ? b : a).data(),
                                         (plan.swapped ? a : b).data(), out.data(), 0, out.size(),
                                         plan.stage);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// out = a + b in real terms, clamped to the limits.
template <class A, class B, class Out>
void Add(const A& a, const B& b, Out&& out, QuantizationParams a_params,
         QuantizationParams b_params, QuantizationParams out_params,
         Limits limits = detail::EveryCodeOfArray<Out>()) {
  const detail::BinaryParams params{a_params, b_params, out_params, limits,
                                    detail::EveryCodeOfArray<Out>()};
  detail::RunBinary(detail::Input(a), detail::Input(b), detail::Output(out),
                    detail::PlanAdd(detail::kEnforce, params));
}

/// Whether Add on codes of type T takes these parameters.
template <class T>
[[nodiscard]] constexpr ErrorCode ValidateAdd(QuantizationParams a_params,
                                              QuantizationParams b_params,
                                              QuantizationParams out_params,
                                              Limits limits = LimitsOf<T>()) noexcept {
  detail::AssertByteCode<T>();
  detail::Verdict verdict;
  detail::PlanAdd(verdict, {a_params, b_params, out_params, limits, LimitsOf<T>()});
  return verdict.Code();
}

/// out = a * b in real terms, clamped to the limits.
template <class A, class B, class Out>
void Multiply(const A& a, const B& b, Out&& out, QuantizationParams a_params,
              QuantizationParams b_params, QuantizationParams out_params,
              Limits limits = detail::EveryCodeOfArray<Out>()) {
  const detail::BinaryParams params{a_params, b_params, out_params, limits,
                                    detail::EveryCodeOfArray<Out>()};
  detail::RunBinary(detail::Input(a), detail::Input(b), detail::Output(out),
                    detail::PlanMultiply(detail::kEnforce, params));
}

/// Whether Multiply on codes of type T takes these parameters.
template <class T>
[[nodiscard]] constexpr ErrorCode ValidateMultiply(QuantizationParams a_params,
                                                   QuantizationParams b_params,
                                                   QuantizationParams out_params,
                                                   Limits limits = LimitsOf<T>()) noexcept {
  detail::AssertByteCode<T>();
  detail::Verdict verdict;
  detail::PlanMultiply(verdict, {a_params, b_params, out_params, limits, LimitsOf<T>()});
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
