// The definition of TFLite's QUANTIZE from codes to codes: the same real number, with other
// parameters.
#pragma once

#include <cstdint>

#include "quantmath/requantize/multiplier.hpp"
#include "quantmath/requantize/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct Conversion {
  std::int32_t zero_point;  ///< Of the input.
  OutputStage<> output;
};

template <class In, class Out, class Check>
constexpr Conversion MakeConversion(Check& check, QuantizationParams from, QuantizationParams to,
                                    Limits limits) {
  if (!CheckParams(check, from, LimitsOf<In>(), {"from.scale", "from.zero_point"}) ||
      !CheckParams(check, to, LimitsOf<Out>(), {"to.scale", "to.zero_point"}) ||
      !CheckLimits(check, limits, LimitsOf<Out>())) {
    return {};
  }
  const double real = Quotient(ToDouble(from.scale), ToDouble(to.scale));
  return {from.zero_point,
          {MakeMultiplier(check, real, "from.scale / to.scale"), to.zero_point, limits}};
}

template <class Rule>
constexpr std::int32_t ConvertCode(std::int32_t code, const Conversion& conversion,
                                   Rule rule) noexcept {
  return Requantized(code - conversion.zero_point, conversion.output, rule);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
