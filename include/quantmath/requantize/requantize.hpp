// Whole arrays of accumulators to codes, with one multiplier or with one for each column.
#pragma once

#include <cstddef>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/requantize/requantizer.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an array or a braced list in the type of the accumulators, or {} for no bias.
template <class Accumulators>
using BiasArg = ArrayArg<const detail::ElementOf<const Accumulators>>;

/// codes[i] = clamp(Rescale(accumulators[i], multiplier, rule) + zero_point), summed in 64 bits.
template <class Accumulators = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Multiplier = FixedPointMultiplier, class Rule, detail::IfRule<Rule> = 0>
void Requantize(const Accumulators& accumulators, Codes&& codes, Multiplier multiplier,
                ZeroPointArg zero_point, Rule /*rule*/, LimitsArg<Codes> limits = {}) {
  if constexpr (detail::AssertCode<detail::ElementOf<Codes>>() &&
                detail::AssertAccumulatorFor<Rule, detail::ElementOf<const Accumulators>>() &&
                detail::AssertMultiplierFor<Rule, Multiplier>()) {
    constexpr Limits kType = LimitsOf<detail::ElementOf<Codes>>();
    const auto in = detail::Input(accumulators);
    const auto out = detail::Output(codes);
    detail::CheckMultiplier(detail::kEnforce, multiplier);
    detail::CheckWithin(detail::kEnforce, ErrorCode::BadZeroPoint, "zero_point", zero_point.Value(),
                        kType);
    detail::CheckLimits(detail::kEnforce, limits, kType);
    const std::size_t count = detail::EnforceElementwise("accumulators", in, "codes", out);
    detail::kernels::Requantize<Rule>(in.data(), out.data(), count,
                                      {multiplier, zero_point.Value(), limits});
  }
}

/// Requantize with kDoubleRounding.
template <class Accumulators = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Multiplier = FixedPointMultiplier>
void Requantize(const Accumulators& accumulators, Codes&& codes, Multiplier multiplier,
                ZeroPointArg zero_point, LimitsArg<Codes> limits = {}) {
  quantmath::Requantize(accumulators, codes, multiplier, zero_point, kDoubleRounding, limits);
}

/// A Requantizer applied to whole rows, with the channels as the last axis. With a single
/// multiplier, the bias gives the number of channels.
template <class Accumulators = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Multipliers = FixedPointMultiplier, class Rule, detail::IfRule<Rule> = 0>
void RequantizePerChannel(const Accumulators& accumulators, Codes&& codes,
                          const Multipliers& multipliers, BiasArg<Accumulators> bias,
                          ZeroPointArg zero_point, Rule /*rule*/, LimitsArg<Codes> limits = {}) {
  using Accumulator = detail::ElementOf<const Accumulators>;
  using Code = detail::ElementOf<Codes>;
  if constexpr (detail::AssertRequantizerTypes<Code, Rule, Accumulator, Multipliers>()) {
    const auto in = detail::Input(accumulators);
    const auto out = detail::Output(codes);
    const Requantizer<Code, Rule, Accumulator> requantizer(multipliers, bias, zero_point, limits);
    const std::size_t count = detail::EnforceElementwise("accumulators", in, "codes", out);
    if (count == 0) return;
    const std::size_t channels = requantizer.ChannelCount();
    detail::kEnforce(channels != 0 && count % channels == 0, ErrorCode::SizeMismatch,
                     "accumulators", " has size ", count, "; it must be a multiple of the ",
                     channels, " channels");
    detail::CheckRowMajor(detail::kEnforce, "accumulators", in, channels);
    detail::CheckRowMajor(detail::kEnforce, "codes", out, channels);
    const ErrorCode result =
        requantizer.Apply(in.data(), channels, out.data(), channels, count / channels, channels);
    detail::kEnforce(result == ErrorCode::Ok, result, "codes",
                     " and the multipliers or bias overlap; they must be apart");
  }
}

/// RequantizePerChannel with kDoubleRounding.
template <class Accumulators = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Multipliers = FixedPointMultiplier>
void RequantizePerChannel(const Accumulators& accumulators, Codes&& codes,
                          const Multipliers& multipliers, BiasArg<Accumulators> bias,
                          ZeroPointArg zero_point, LimitsArg<Codes> limits = {}) {
  quantmath::RequantizePerChannel(accumulators, codes, multipliers, bias, zero_point,
                                  kDoubleRounding, limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
