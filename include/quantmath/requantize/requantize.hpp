// Whole arrays of accumulators, or of codes, to codes of another scale.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/arrays/layout.hpp"
#include "quantmath/requantize/convert.hpp"
#include "quantmath/requantize/detail/convert_loops.hpp"
#include "quantmath/requantize/detail/requantize_runs.hpp"
#include "quantmath/requantize/requantizer.hpp"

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

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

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
    detail::kernels::Requantize<Rule>(in.data(), out.data(), 0, count, multiplier,
                                      zero_point.Value(), limits);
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
    const auto channels =
        detail::Prepare<Code, Rule>(multipliers, bias, zero_point.Value(), limits);
    detail::kEnforce(detail::IsUniform(channels) || channels.count == layout.length,
                     ErrorCode::SizeMismatch, "multipliers", " and bias are for ", channels.count,
                     " channels; they must be for the ", layout.length, " along the axis");
    detail::EnforceShaped("accumulators", in, layout);
    detail::EnforceElementwise("accumulators", in, "codes", out);
    detail::EnforceShaped("codes", out, layout);
    if (layout.inner == 1 || in.empty() || detail::IsUniform(channels))
      return quantmath::RequantizePerChannel(in, out, multipliers, bias, zero_point, rule, limits);
    detail::kEnforce(!detail::OverlapsChannels(out, channels), ErrorCode::Overlap, "codes",
                     " and the multipliers or bias overlap; they must be apart");
    for (std::size_t i = 0; i < in.size(); i += layout.length * layout.inner)
      detail::kernels::RequantizeRuns<Rule>(in.data() + i, out.data() + i, layout.length,
                                            layout.inner, channels, zero_point.Value(), limits);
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
    const auto conversion = detail::MakeConversion<In, Out>(detail::kEnforce, from, to, limits);
    const std::size_t count = detail::EnforceElementwise("codes_in", in, "codes_out", out);
    detail::kernels::Convert<Rule>(in.data(), out.data(), 0, count, conversion);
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
