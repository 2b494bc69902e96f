// Requantizing neighbouring accumulators that share a multiplier: a whole array, or a run for each
// channel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/detail/layer_view.hpp"
#include "quantmath/simd/bracket_kernel.hpp"
#include "quantmath/simd/map_kernel.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The function from accumulators to codes, where there is no bias.
template <class Rule>
struct Requantization : OutputStage<MultiplierFor<Rule>> {
  template <class Accumulator>
  constexpr std::int32_t operator()(Accumulator accumulator) const noexcept {
    return Requantized(accumulator, *this, Rule{});
  }
};

namespace plain {

template <class Rule, class Accumulator, class Code>
void Requantize(const Accumulator* accumulators, Code* codes, std::size_t count,
                OutputStage<MultiplierFor<Rule>> stage) noexcept {
  Map(accumulators, codes, 0, count, Requantization<Rule>{stage});
}

/// Each channel in turn has `run` accumulators. The layer is a copy, which no store can change.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeRuns(const Accumulator* accumulators, Code* codes,
                                            std::size_t run,
                                            LayerFor<Rule, Accumulator> layer) noexcept {
  WithChannels<Rule, Code>(layer, [&](auto make) {
    for (std::size_t channel = 0; channel < layer.channels; ++channel) {
      auto requantize = make(channel);
      for (std::size_t i = channel * run; i < (channel + 1) * run; ++i)
        Element<Code>::Write(codes, i, requantize(accumulators[i]));
    }
  });
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Whether a rescaler takes these types. Its lanes have 32 bits.
template <class Rule, class Accumulator>
inline constexpr bool kLanesSupport =
    kIsInt32<Accumulator> && !std::is_same_v<Rule, DoubleMultiplier>;

/// Calls visit with the fastest rescaler that takes this multiplier.
template <class Rule, class Visit>
QUANTMATH_DETAIL_INLINE void WithRescaler(MultiplierFor<Rule> multiplier, Visit visit) noexcept {
  if (IsBelowHalf(multiplier)) return visit(MakeRescaler<Rule, Magnitude::BelowHalf>(multiplier));
  visit(MakeRescaler<Rule, Magnitude::Any>(multiplier));
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void Requantize(const Accumulator* accumulators, Code* codes,
                                        std::size_t count,
                                        OutputStage<MultiplierFor<Rule>> stage) noexcept {
  if constexpr (kLanesSupport<Rule, std::int32_t>) {
    const auto loop = [&](const auto& rescale, auto bounds) {
      CodeOutput<Code, decltype(bounds)> output{codes, stage.zero_point, bounds};
      auto kernel = MakeMapKernel(accumulators, output, rescale, Requantization<Rule>{stage});
      VectorLoop(kernel, 0, count);
    };
    // Fast path for a multiplier below a half and all the codes of a byte: narrowing saturates, so
    // there is no clamp. It gains only 1.05 times on AVX2, but llvm-mca's Neoverse N1 is behind
    // gemmlowp without it.
    if constexpr (kIsByteCode<Code>) {
      if (IsBelowHalf(stage.multiplier) && IsWholeType<Code>(stage.limits))
        return loop(MakeRescaler<Rule, Magnitude::BelowHalf>(stage.multiplier), WholeType{});
    }
    WithRescaler<Rule>(stage.multiplier, [&](const auto& rescale) { loop(rescale, stage.limits); });
  } else if constexpr (kIsShortCode<Code>) {
    BracketLoop(accumulators, CodeOutput<Code>{codes, stage.zero_point, stage.limits}, 0, count,
                ToSingle(stage.multiplier), [=](std::size_t i, std::size_t stop) {
                  plain::Requantize<Rule>(accumulators + i, codes + i, stop - i, stage);
                });
  } else {
    plain::Requantize<Rule>(accumulators, codes, count, stage);
  }
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeRuns(const Accumulator* accumulators, Code* codes,
                                            std::size_t run,
                                            LayerFor<Rule, Accumulator> layer) noexcept {
  if constexpr (kLanesSupport<Rule, Accumulator>) {
    // Fast path for a run that is short of a register: it is taken as a whole one. It gives up
    // below 4 elements, and where the codes could be replacing the accumulators. 1.9 times as fast
    // as the plain loop on AVX2, for runs of 5.
    if (run < (kCanWorkInPlace<Accumulator, Code> ? kLanes : 4))
      return plain::RequantizeRuns<Rule>(accumulators, codes, run, layer);
    for (std::size_t c = 0; c < layer.channels; ++c, accumulators += run, codes += run) {
      auto definition = ChannelDefinition<Rule>(layer, c);
      const auto loop = [&](const auto& lanes) {
        CodeOutput<Code> output{codes, layer.zero_point, layer.limits};
        auto kernel = MakeMapKernel(accumulators, output, lanes, definition);
        VectorLoopOverRun<Pairing::Never>(kernel, 0, run, (layer.channels - c) * run);
      };
      // Fast path for adding the bias: a sum can pass only one end of int32_t, so only that one is
      // guarded. It never gives up. It gains only 1.15 times on AVX2 for runs of 196, but these are
      // behind their peer in the benchmarks even so.
      const Accumulator bias = BiasOf(layer, c);
      WithRescaler<Rule>(MultiplierOf(layer, c), [&](const auto& rescale) {
        if (bias >= 0)
          return loop([&](I32 x) { return rescale(Min(x, Splat(INT32_MAX - bias)) + bias); });
        loop([&](I32 x) { return rescale(Max(x, Splat(INT32_MIN - bias)) + bias); });
      });
    }
  } else {
    plain::RequantizeRuns<Rule>(accumulators, codes, run, layer);
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
