// Whole arrays of accumulators, or of codes, to codes of another scale.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/layer/requantizer.hpp"
#include "quantmath/scalar/multiplier.hpp"
#include "quantmath/tensor/quantize.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class In, class Out, class Rule = DoubleRounding>
constexpr bool AssertConvertible() noexcept {
  constexpr bool kCodesFit = kIsShortCode<In> && kIsShortCode<Out>;
  constexpr bool kRuleFits = kIsOneOf<Rule, DoubleRounding, SingleRounding, DoubleRoundingUp>;
  static_assert(kCodesFit, "quantmath: convert between 8-bit and 16-bit codes only");
  static_assert(kRuleFits,
                "quantmath: convert with kDoubleRounding, kSingleRounding or kDoubleRoundingUp");
  return kCodesFit && kRuleFits;
}

template <class In, class Out, class Check>
constexpr FixedPointMultiplier ConversionMultiplier(Check& check, QuantizationParams from,
                                                    QuantizationParams to, Limits limits) {
  if (!CheckParams(check, from, LimitsOf<In>(), {"from.scale", "from.zero_point"}) ||
      !CheckParams(check, to, LimitsOf<Out>(), {"to.scale", "to.zero_point"}) ||
      !CheckLimits(check, limits, LimitsOf<Out>())) {
    return {};
  }
  return MakeMultiplier(check, Quotient(ToDouble(from.scale), ToDouble(to.scale)),
                        "from.scale / to.scale");
}

template <class Rule, class In, class Out>
void Convert(const In* in, Out* out, std::size_t count, std::int32_t zero_point,
             OutputStage<FixedPointMultiplier> stage) noexcept {
  if (IsBelowHalf(stage.multiplier)) {
    return kernels::Elementwise<Rule>(Shifted{zero_point, 0}, in, in, out, 0, count, stage);
  }
  // Without a right shift every rule rounds once, so it is the same to shift the input, which has
  // 15 bits to spare. That leaves a multiplier that shrinks, which is faster.
  const auto moved = Min<std::int32_t>(stage.multiplier.shift + 1, 15);
  stage.multiplier.shift -= moved;
  kernels::Elementwise<SingleRounding>(Shifted{zero_point, moved}, in, in, out, 0, count, stage);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// codes[i] = clamp(Rescale(accumulators[i], multiplier, rule) + zero_point), summed in 64 bits.
template <class Accumulators, class Codes, class Multiplier = FixedPointMultiplier, class Rule,
          detail::IfRule<Rule> = 0>
void Requantize(const Accumulators& accumulators, Codes&& codes, Multiplier multiplier,
                ZeroPointArg zero_point, Rule /*rule*/,
                Limits limits = detail::EveryCodeOfArray<Codes>()) {
  if constexpr (detail::AssertCode<detail::ElementOf<Codes>>() &&
                detail::AssertAccumulatorFor<Rule, detail::ElementOf<const Accumulators>>() &&
                detail::AssertMultiplierFor<Rule, Multiplier>()) {
    constexpr Limits kType = detail::EveryCodeOfArray<Codes>();
    const auto in = detail::Input(accumulators);
    const auto out = detail::Output(codes);
    detail::CheckMultiplier(detail::kEnforce, multiplier);
    detail::CheckWithin(detail::kEnforce, ErrorCode::BadZeroPoint, "zero_point", zero_point.value,
                        kType);
    detail::CheckLimits(detail::kEnforce, limits, kType);
    const std::size_t count = detail::EnforceElementwise("accumulators", in, "codes", out);
    detail::kernels::Requantize<Rule>(in.data(), out.data(), 0, count, multiplier, zero_point.value,
                                      limits);
  }
}

template <class Accumulators, class Codes, class Multiplier = FixedPointMultiplier>
void Requantize(const Accumulators& accumulators, Codes&& codes, Multiplier multiplier,
                ZeroPointArg zero_point, Limits limits = detail::EveryCodeOfArray<Codes>()) {
  quantmath::Requantize(accumulators, codes, multiplier, zero_point, kDoubleRounding, limits);
}

/// A Requantizer applied to whole rows, with the channels as the last axis. With a single
/// multiplier, the bias gives the number of channels.
template <class Accumulators, class Codes, class Multipliers = FixedPointMultiplier, class Rule,
          detail::IfRule<Rule> = 0>
void RequantizePerChannel(const Accumulators& accumulators, Codes&& codes,
                          const Multipliers& multipliers,
                          ArrayArg<const detail::ElementOf<const Accumulators>> bias,
                          ZeroPointArg zero_point, Rule /*rule*/,
                          Limits limits = detail::EveryCodeOfArray<Codes>()) {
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
    const ErrorCode result =
        requantizer.Apply(in.data(), channels, out.data(), channels, count / channels, channels);
    detail::kEnforce(result == ErrorCode::Ok, result, "codes",
                     " and the multipliers or bias overlap; they must be apart");
  }
}

template <class Accumulators, class Codes, class Multipliers = FixedPointMultiplier>
void RequantizePerChannel(const Accumulators& accumulators, Codes&& codes,
                          const Multipliers& multipliers,
                          ArrayArg<const detail::ElementOf<const Accumulators>> bias,
                          ZeroPointArg zero_point,
                          Limits limits = detail::EveryCodeOfArray<Codes>()) {
  quantmath::RequantizePerChannel(accumulators, codes, multipliers, bias, zero_point,
                                  kDoubleRounding, limits);
}

/// TFLite's QUANTIZE between integer types: requantizes code - from.zero_point by
/// from.scale / to.scale, divided in double. For codes of up to 16 bits, and rules that round
/// in 32 bits: kDoubleRounding, kSingleRounding and kDoubleRoundingUp.
template <class CodesIn, class CodesOut, class Rule, detail::IfRule<Rule> = 0>
void ConvertQuantized(const CodesIn& codes_in, CodesOut&& codes_out, QuantizationParams from,
                      QuantizationParams to, Rule /*rule*/,
                      Limits limits = detail::EveryCodeOfArray<CodesOut>()) {
  using In = detail::ElementOf<const CodesIn>;
  using Out = detail::ElementOf<CodesOut>;
  if constexpr (detail::AssertConvertible<In, Out, Rule>()) {
    const auto in = detail::Input(codes_in);
    const auto out = detail::Output(codes_out);
    const auto multiplier =
        detail::ConversionMultiplier<In, Out>(detail::kEnforce, from, to, limits);
    const std::size_t count = detail::EnforceElementwise("codes_in", in, "codes_out", out);
    detail::Convert<Rule>(in.data(), out.data(), count, from.zero_point,
                          {multiplier, to.zero_point, limits});
  }
}

template <class CodesIn, class CodesOut>
void ConvertQuantized(const CodesIn& codes_in, CodesOut&& codes_out, QuantizationParams from,
                      QuantizationParams to, Limits limits = detail::EveryCodeOfArray<CodesOut>()) {
  quantmath::ConvertQuantized(codes_in, codes_out, from, to, kDoubleRounding, limits);
}

/// Whether ConvertQuantized from In to Out takes these parameters.
template <class In, class Out>
[[nodiscard]] constexpr ErrorCode ValidateConversion(QuantizationParams from, QuantizationParams to,
                                                     Limits limits = LimitsOf<Out>()) noexcept {
  detail::Verdict verdict;
  if constexpr (detail::AssertConvertible<In, Out>()) {
    detail::ConversionMultiplier<In, Out>(verdict, from, to, limits);
  }
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
