// Requantizing without vectors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/integers.hpp"
#include "quantmath/requantize/detail/merged_rescale.hpp"
#include "quantmath/requantize/detail/tile.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace plain {

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void Requantize(const Accumulator* accumulators, Code* codes,
                                        std::size_t begin, std::size_t end,
                                        MultiplierFor<Rule> multiplier, std::int32_t zero_point,
                                        Limits limits) noexcept {
  const OutputStage<MultiplierFor<Rule>> stage{multiplier, zero_point, limits};
  for (std::size_t i = begin; i < end; ++i)
    Element<Code>::Write(codes, i, Requantized(accumulators[i], stage, Rule{}));
}

/// Calls visit(make), where make(channel) prepares the function from that channel's accumulators to
/// its codes.
template <class Rule, class Code, class Accumulator, class Visit>
QUANTMATH_DETAIL_INLINE void WithChannels(
    const Channels<MultiplierFor<Rule>, Accumulator>& channels, std::int32_t zero_point,
    Limits limits, Visit visit) noexcept {
  if constexpr (BelowQuarterChannel<Rule>::kSupports && kIsShortCode<Code>) {
    if (channels.all_below_quarter) {
      return visit([&](std::size_t channel) {
        return [=, steps = BelowQuarterChannel<Rule>(MultiplierOf(channels, channel),
                                                     BiasOf(channels, channel))](
                   std::int32_t accumulator) {
          return Clamp<std::int32_t>(steps(accumulator, zero_point), limits.min, limits.max);
        };
      });
    }
  }
  visit([&](std::size_t channel) {
    const OutputStage<MultiplierFor<Rule>> stage{MultiplierOf(channels, channel), zero_point,
                                                 limits};
    return [stage, bias = BiasOf(channels, channel)](Accumulator accumulator) {
      return Requantized(SaturatingSum(accumulator, bias), stage, Rule{});
    };
  });
}

/// Goes down a band of rows for each column, so that its channel is prepared once for them.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeTile(
    const Tile<Accumulator, Code>& tile, const Channels<MultiplierFor<Rule>, Accumulator>& channels,
    std::int32_t zero_point, Limits limits) noexcept {
  constexpr std::size_t kBandRows = 16;
  WithChannels<Rule, Code>(channels, zero_point, limits, [&tile](auto make) {
    const Tile<Accumulator, Code> whole = tile;  // No store can change this copy.
    for (std::size_t top = 0; top < whole.rows; top += kBandRows) {
      const Accumulator* head = whole.accumulators + top * whole.accumulator_stride;
      const Accumulator* last =
          head + (Min(kBandRows, whole.rows - top) - 1) * whole.accumulator_stride;
      Code* codes = whole.codes + top * whole.code_stride;
      for (std::size_t column = 0; column < whole.columns; ++column, ++head, ++last, ++codes) {
        const auto requantize = make(whole.first_channel + column);
        Code* out = codes;
        for (const Accumulator* in = head;;
             in += whole.accumulator_stride, out += whole.code_stride) {
          Element<Code>::Write(out, 0, requantize(*in));
          if (in == last) break;  // Before the pointers leave the tile.
        }
      }
    }
  });
}

/// Each channel in turn has `run` accumulators in a row.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeRuns(
    const Accumulator* accumulators, Code* codes, std::size_t count, std::size_t run,
    const Channels<MultiplierFor<Rule>, Accumulator>& channels, std::int32_t zero_point,
    Limits limits) noexcept {
  WithChannels<Rule, Code>(channels, zero_point, limits, [=](auto make) {
    for (std::size_t channel = 0; channel < count; ++channel) {
      const auto requantize = make(channel);
      for (std::size_t i = channel * run; i < (channel + 1) * run; ++i)
        Element<Code>::Write(codes, i, requantize(accumulators[i]));
    }
  });
}

}  // namespace plain
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
