// From codes to the codes of the same real numbers with another scale and zero point.
#pragma once

#include <cstddef>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/checks/arguments.hpp"
#include "quantmath/requantize/detail/convert_loops.hpp"
#include "quantmath/requantize/multiplier.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class In, class Out, class Rule = DoubleRounding>
constexpr bool AssertConvertible() noexcept {
  constexpr bool kCodesSupported = kIsShortCode<In> && (kIsShortCode<Out> || kIsInt32<Out>);
  constexpr bool kRuleSupported = kIsOneOf<Rule, DoubleRounding, SingleRounding, DoubleRoundingUp>;
  static_assert(!AssertArrays<In, Out>() || kCodesSupported,
                "quantmath: convert 8-bit and 16-bit codes only, to those or to int32_t");
  static_assert(kRuleSupported,
                "quantmath: convert with kDoubleRounding, kSingleRounding or kDoubleRoundingUp");
  return kCodesSupported && kRuleSupported;
}

template <class In, class Out, class Rule = DoubleRounding, class Check>
constexpr Conversion<Rule> MakeConversion(Check& check, QuantizationParams from,
                                          QuantizationParams to, Limits limits) {
  if (!CheckParams(check, from, LimitsOf<In>(), {"from.scale", "from.zero_point"}) ||
      !CheckParams(check, to, LimitsOf<Out>(), {"to.scale", "to.zero_point"}) ||
      !CheckLimits(check, limits, LimitsOf<Out>())) {
    return {};
  }
  const double real = Quotient(ToDouble(from.scale), ToDouble(to.scale));
  return {from.zero_point,
          {MakeMultiplier(check, real, "from.scale / to.scale"), to.zero_point, limits}};
}

/// The default interpreter gives XNNPACK only codes of one type, with a ratio that it takes. Its
/// own kernel rounds as kDoubleRoundingUp.
template <class Runtime, class In, class Out>
void ConvertBytes(View<const In> in, View<Out> out, QuantizationParams from, QuantizationParams to,
                  Limits limits) {
  const auto own = MakeConversion<In, Out, DoubleRoundingUp>(kEnforce, from, to, limits);
  const std::size_t count = EnforceElementwise("codes_in", in, "codes_out", out);
  const auto convert = [&](const auto& conversion) {
    kernels::Convert(in.data(), out.data(), count, conversion);
  };
  if constexpr (std::is_same_v<Runtime, Onnx>) {
    convert(OnnxConversion{from, to.scale, {to.zero_point, limits}});
  } else {
    if constexpr (std::is_same_v<In, Out>) {
      const float ratio = UnflushedQuotient(from.scale, to.scale);
      if (XnnpackConversion::Takes(ratio))
        return convert(XnnpackConversion{
            from.zero_point, XnnpackConversion::MultiplierFor(ratio), {to.zero_point, limits}});
    }
    convert(own);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// TFLite's QUANTIZE between integer types: requantizes code - from.zero_point by
/// from.scale / to.scale, divided in double. It reads codes of up to 16 bits, and writes those or
/// int32_t. The rule is kDoubleRounding, kSingleRounding or kDoubleRoundingUp.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray, class Rule,
          detail::IfRule<Rule> = 0>
void ConvertQuantized(const CodesIn& codes_in, CodesOut&& codes_out, QuantizationParams from,
                      QuantizationParams to, Rule /*rule*/, LimitsArg<CodesOut> limits = {}) {
  using In = detail::ElementOf<const CodesIn>;
  using Out = detail::ElementOf<CodesOut>;
  if constexpr (detail::AssertConvertible<In, Out, Rule>()) {
    const auto in = detail::Input(codes_in);
    const auto out = detail::Output(codes_out);
    const auto conversion =
        detail::MakeConversion<In, Out, Rule>(detail::kEnforce, from, to, limits);
    const std::size_t count = detail::EnforceElementwise("codes_in", in, "codes_out", out);
    detail::kernels::Convert(in.data(), out.data(), count, conversion);
  }
}

/// ConvertQuantized as a runtime does it: kTfLite, which is kDoubleRounding; or for 8-bit codes
/// kXnnpack, the default interpreter's QUANTIZE, or kOnnx, an input of QLinearConcat.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray, class Runtime,
          detail::IfConvention<Runtime> = 0>
void ConvertQuantized(const CodesIn& codes_in, CodesOut&& codes_out, QuantizationParams from,
                      QuantizationParams to, Runtime /*runtime*/, LimitsArg<CodesOut> limits = {}) {
  using In = detail::ElementOf<const CodesIn>;
  using Out = detail::ElementOf<CodesOut>;
  if constexpr (std::is_same_v<Runtime, TfLite>) {
    quantmath::ConvertQuantized(codes_in, codes_out, from, to, kDoubleRounding, limits);
  } else if constexpr (detail::AssertArrays<In, Out>()) {
    if constexpr (detail::AssertRuntimeFor<Runtime, In, Out>())
      detail::ConvertBytes<Runtime>(detail::Input(codes_in), detail::Output(codes_out), from, to,
                                    limits);
  }
}

/// ConvertQuantized with kDoubleRounding.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
void ConvertQuantized(const CodesIn& codes_in, CodesOut&& codes_out, QuantizationParams from,
                      QuantizationParams to, LimitsArg<CodesOut> limits = {}) {
  quantmath::ConvertQuantized(codes_in, codes_out, from, to, kDoubleRounding, limits);
}

/// Whether ConvertQuantized from In to Out takes these parameters.
template <class In, class Out>
[[nodiscard]] constexpr ErrorCode ValidateConversion(QuantizationParams from, QuantizationParams to,
                                                     BoundsArg<Out> limits = {}) noexcept {
  detail::Verdict verdict;
  if constexpr (detail::AssertConvertible<In, Out>()) {
    detail::MakeConversion<In, Out>(verdict, from, to, limits);
  }
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
