// Requantize int32 accumulators, per tensor and per channel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/load.hpp"
#include "quantmath/kernels/plain.hpp"
#include "quantmath/kernels/rescale.hpp"
#include "quantmath/kernels/store.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Requantizes the lanes that source(i, count) gives, which it reads from elements of type In.
template <class Rule, class In, class Code, class Source, class Rest>
QUANTMATH_DETAIL_INLINE void RequantizeFrom(Source source, Code* codes, std::size_t begin,
                                            std::size_t end, OutputStage<MultiplierFor<Rule>> stage,
                                            Rest rest) noexcept {
  WithShrinks<Rule>(Shrinks(stage.multiplier), [=](auto shrinks) {
    const auto rescale = MakeRescaler<Rule, shrinks>(stage.multiplier);
    const auto run = [=](auto limits) {
      Sweep<In, Code>(
          begin, end,
          [=](std::size_t i, auto count) {
            StoreCodes(codes, i, Map(rescale, source(i, count)),
                       Repeat(count, Splat(stage.zero_point)), limits);
          },
          rest);
    };
    if constexpr (shrinks && kIsInt32<In>) {
      WithCheapestLimits<Code>(stage.limits, run);
    } else {
      run(stage.limits);
    }
  });
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void Requantize(const Accumulator* accumulators, Code* codes,
                                        std::size_t begin, std::size_t end,
                                        OutputStage<MultiplierFor<Rule>> stage) noexcept {
  const auto rest = [=](std::size_t i, std::size_t stop) {
    plain::Requantize<Rule>(accumulators, codes, i, stop, stage);
  };
  if constexpr (kIsInt32<Accumulator>) {
    const auto load = [=](std::size_t i, auto count) { return Load(count, accumulators, i); };
    RequantizeFrom<Rule, Accumulator>(load, codes, begin, end, stage, rest);
  } else {
    rest(begin, end);
  }
}

/// The rescaler for kLanes channels from `first` on.
template <class Rule, bool kShrinks, class Accumulator>
QUANTMATH_DETAIL_INLINE auto LoadRescaler(
    const Channels<MultiplierFor<Rule>, Accumulator>& channels, std::size_t first) noexcept {
  if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
    return FloatRescaler{channels.each != nullptr ? LoadOne(channels.each, first)
                                                  : Splat(channels.shared)};
  } else {
    Group<I32, 2> parts{{Splat(channels.shared.multiplier), Splat(channels.shared.shift)}};
    if (channels.each != nullptr) parts = LoadPairs(channels.each + first);
    if (channels.shifts != nullptr)
      parts = {{LoadOne(channels.multipliers, first), LoadOne(channels.shifts, first)}};
    return MakeRescaler<Rule, kShrinks>(parts.at[0], parts.at[1]);
  }
}

/// Goes down a band of rows for each block of columns, so that the rows share its set-up.
template <class Rule, bool kShrinks, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeColumns(
    const Tile<Accumulator, Code> tile, const Channels<MultiplierFor<Rule>, Accumulator> channels,
    std::int32_t zero_point, Limits limits) noexcept {
  for (std::size_t top = 0; top < tile.rows; top += kRowsPerPass) {
    const Accumulator* accumulators = tile.accumulators + top * tile.accumulator_stride;
    Code* codes = tile.codes + top * tile.code_stride;
    const std::size_t height = Min(kRowsPerPass, tile.rows - top);
    Sweep<Accumulator, Code>(
        0, tile.columns,
        [&](std::size_t column, auto count) {
          const std::size_t channel = tile.first_channel + column;
          const auto bias = LoadOrZeros(count, channels.bias, channel);
          const auto rescalers = Generate(count, channel, [&](std::size_t first) {
            return LoadRescaler<Rule, kShrinks>(channels, first);
          });
          const auto apply = [](const auto& rescale, I32 sum, I32 offset) {
            return rescale(AddSaturating(sum, offset));
          };
          for (std::size_t row = 0; row < height; ++row) {
            const auto sums = Load(count, accumulators, row * tile.accumulator_stride + column);
            StoreCodes(codes, row * tile.code_stride + column, Map(apply, rescalers, sums, bias),
                       Repeat(count, Splat(zero_point)), limits);
          }
        },
        [&](std::size_t column, std::size_t stop) {
          plain::RequantizeTile<Rule, Accumulator, Code>(
              {accumulators + column, tile.accumulator_stride, codes + column, tile.code_stride,
               height, stop - column, tile.first_channel + column},
              channels, zero_point, limits);
        });
  }
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeTile(Tile<Accumulator, Code> tile,
                                            Channels<MultiplierFor<Rule>, Accumulator> channels,
                                            std::int32_t zero_point, Limits limits) noexcept {
  if constexpr (kIsInt32<Accumulator>) {
    WithShrinks<Rule>(channels.all_shrink, [&](auto shrinks) {
      // Narrow rows without gaps are joined, `fold` at a time, into rows of whole registers.
      const std::size_t fold = tile.columns < kLanes ? kBlock : kLanes;
      if (tile.columns < kBlock && tile.rows >= fold && tile.accumulator_stride == tile.columns &&
          tile.code_stride == tile.columns) {
        MultiplierFor<Rule> multipliers[kBlock * kLanes];
        Accumulator bias[kBlock * kLanes];
        const std::size_t width = fold * tile.columns;
        for (std::size_t i = 0; i < tile.columns; ++i) {
          for (std::size_t copy = i; copy < width; copy += tile.columns) {
            multipliers[copy] = MultiplierOf(channels, tile.first_channel + i);
            bias[copy] = channels.bias != nullptr ? channels.bias[tile.first_channel + i] : 0;
          }
        }
        const std::size_t joined_rows = tile.rows / fold;
        RequantizeColumns<Rule, shrinks, Accumulator, Code>(
            {tile.accumulators, width, tile.codes, width, joined_rows, width, 0},
            {width, multipliers, nullptr, nullptr, {}, bias, shrinks}, zero_point, limits);
        tile.accumulators += joined_rows * width;
        tile.codes += joined_rows * width;
        tile.rows %= fold;
      }
      RequantizeColumns<Rule, shrinks>(tile, channels, zero_point, limits);
    });
  } else {
    plain::RequantizeTile<Rule>(tile, channels, zero_point, limits);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
