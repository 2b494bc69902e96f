// Tensors of accumulators to codes, with a multiplier for each index along any axis.
#pragma once

#include <cstddef>

#include "quantmath/arrays/layout.hpp"
#include "quantmath/requantize/requantize.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// RequantizePerChannel for a row-major tensor whose channels are along any axis, as in NCHW. There
/// is a multiplier for each index along it, or one for all; and a bias for each, or {}.
template <class Accumulators = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Multipliers = FixedPointMultiplier, class Rule, detail::IfRule<Rule> = 0>
void RequantizePerAxis(const Accumulators& accumulators, Codes&& codes, ShapeArg shape,
                       AxisArg axis, const Multipliers& multipliers, BiasArg<Accumulators> bias,
                       ZeroPointArg zero_point, Rule rule, LimitsArg<Codes> limits = {}) {
  using Code = detail::ElementOf<Codes>;
  if constexpr (detail::AssertRequantizerTypes<Code, Rule, detail::ElementOf<const Accumulators>,
                                               Multipliers>()) {
    const auto in = detail::Input(accumulators);
    const auto out = detail::Output(codes);
    const detail::Layout layout = detail::PerAxisLayout(detail::kEnforce, shape, axis);
    const auto layer = detail::MakeLayer<Code, Rule>(multipliers, bias, zero_point.Value(), limits);
    detail::kEnforce(detail::IsUniform(layer) || layer.channels == layout.length,
                     ErrorCode::SizeMismatch, "multipliers", " and bias are for ", layer.channels,
                     " channels; they must be for the ", layout.length, " along the axis");
    detail::EnforceShaped("accumulators", in, layout);
    detail::EnforceElementwise("accumulators", in, "codes", out);
    detail::EnforceShaped("codes", out, layout);
    if (layout.inner == 1 || in.empty() || detail::IsUniform(layer))
      return quantmath::RequantizePerChannel(in, out, multipliers, bias, zero_point, rule, limits);
    detail::kEnforce(!detail::OverlapsChannels(out, layer), ErrorCode::Overlap, "codes",
                     " and the multipliers or bias overlap; they must be apart");
    for (std::size_t i = 0; i < in.size(); i += layout.length * layout.inner)
      detail::kernels::RequantizeRuns<Rule>(in.data() + i, out.data() + i, layout.inner, layer);
  }
}

/// RequantizePerAxis with kDoubleRounding.
template <class Accumulators = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Multipliers = FixedPointMultiplier>
void RequantizePerAxis(const Accumulators& accumulators, Codes&& codes, ShapeArg shape,
                       AxisArg axis, const Multipliers& multipliers, BiasArg<Accumulators> bias,
                       ZeroPointArg zero_point, LimitsArg<Codes> limits = {}) {
  quantmath::RequantizePerAxis(accumulators, codes, shape, axis, multipliers, bias, zero_point,
                               kDoubleRounding, limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
