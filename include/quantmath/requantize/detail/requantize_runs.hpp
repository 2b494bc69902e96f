// Requantizing int32 accumulators with a multiplier and a bias for each run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/detail/requantize_loops.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Only one end of int32_t can be passed with a given bias, the high one if kRaises.
template <class Rule, Magnitude kMagnitude, bool kRaises, class Accumulator, class Code>
struct RunKernel : CodeOutput<Code> {
  using In = Accumulator;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> lanes = LoadCodes<N>(accumulators, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 bounded = kRaises ? Min(lanes.at[r], Splat(INT32_MAX - bias))
                                  : Max(lanes.at[r], Splat(INT32_MIN - bias));
      lanes.at[r] = rescale(bounded + bias);
    }
    return lanes;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    const OutputStage<MultiplierFor<Rule>> stage{multiplier, this->zero_point, this->bounds};
    for (; i < stop; ++i)
      Element<Code>::Write(this->out, i,
                           Requantized(SaturatingSum(accumulators[i], bias), stage, Rule{}));
  }

  const Accumulator* accumulators;
  Accumulator bias;
  MultiplierFor<Rule> multiplier;
  RescalerFor<Rule, kMagnitude> rescale = MakeRescaler<Rule, kMagnitude>(multiplier);
};

template <class Rule, Magnitude kMagnitude, bool kRaises, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeRun(const Accumulator* accumulators,
                                           const CodeOutput<Code>& output, std::size_t run,
                                           Accumulator bias,
                                           MultiplierFor<Rule> multiplier) noexcept {
  const RunKernel<Rule, kMagnitude, kRaises, Accumulator, Code> kernel{output, accumulators, bias,
                                                                       multiplier};
  VectorLoop<Pairing::Never>(kernel, 0, run);
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeRuns(
    const Accumulator* accumulators, Code* codes, std::size_t count, std::size_t run,
    const Channels<MultiplierFor<Rule>, Accumulator>& channels, std::int32_t zero_point,
    Limits limits) noexcept {
  if constexpr (kLanesSupport<Rule, Accumulator>) {
    // A run that is short of a register is taken as a whole one, unless that would pass the end.
    // The next run overwrites what it writes too much.
    const std::size_t reach =
        kCanWorkInPlace<Accumulator, Code> || run < 4 ? run : Max(run, kLanes);
    if (reach < kLanes)
      return plain::RequantizeRuns<Rule>(accumulators, codes, count, run, channels, zero_point,
                                         limits);
    for (std::size_t channel = 0; channel < count; ++channel, accumulators += run, codes += run) {
      const std::size_t length = Min(reach, (count - channel) * run);
      const CodeOutput<Code> output{codes, zero_point, limits};
      const Accumulator bias = BiasOf(channels, channel);
      const MultiplierFor<Rule> multiplier = MultiplierOf(channels, channel);
      if constexpr (kHasShift<Rule>) {
        if (IsBelowHalf(multiplier)) {
          bias >= 0 ? RequantizeRun<Rule, Magnitude::BelowHalf, true>(accumulators, output, length,
                                                                      bias, multiplier)
                    : RequantizeRun<Rule, Magnitude::BelowHalf, false>(accumulators, output, length,
                                                                       bias, multiplier);
          continue;
        }
      }
      bias >= 0 ? RequantizeRun<Rule, Magnitude::Any, true>(accumulators, output, length, bias,
                                                            multiplier)
                : RequantizeRun<Rule, Magnitude::Any, false>(accumulators, output, length, bias,
                                                             multiplier);
    }
  } else {
    plain::RequantizeRuns<Rule>(accumulators, codes, count, run, channels, zero_point, limits);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
