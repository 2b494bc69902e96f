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
  constexpr bool kCodesSupported = kIsShortCode<In> && kIsShortCode<Out>;
  constexpr bool kRuleSupported = kIsOneOf<Rule, DoubleRounding, SingleRounding, DoubleRoundingUp>;
  static_assert(!AssertArrays<In, Out>() || kCodesSupported,
                "quantmath: convert between 8-bit and 16-bit codes only");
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

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// TFLite's QUANTIZE between integer types: requantizes code - from.zero_point by
/// from.scale / to.scale, divided in double. For codes of up to 16 bits, and rules that round
/// in 32 bits: kDoubleRounding, kSingleRounding and kDoubleRoundingUp.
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
