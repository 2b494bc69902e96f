// Requantize int32 accumulators, per tensor and per channel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/plain.hpp"
#include "quantmath/lanes/load.hpp"
#include "quantmath/lanes/rescale.hpp"
#include "quantmath/lanes/store.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Requantizes the lanes that source(i, count) gives, which it reads from elements of type In.
template <class Rule, class In, class Code, class Source, class Rest>
QUANTMATH_DETAIL_INLINE void RequantizeFrom(const Source& source, Code* codes, std::size_t begin,
                                            std::size_t end, OutputStage<MultiplierFor<Rule>> stage,
                                            const Rest& rest) noexcept {
  WithShrinks<Rule>(IsBelowHalf(stage.multiplier), [&](auto shrinks) {
    const auto rescale = MakeRescaler<Rule, shrinks>(stage.multiplier);
    const auto run = [&](std::size_t first, auto limits) {
      Transform<In, Code>(
          first, end,
          [&](std::size_t i, auto count) { return Map(rescale, Inline(source, i, count)); },
          [&](std::size_t i, const auto& steps) {
            StoreCodes(codes, i, steps, Repeat(CountOf(steps), Splat(stage.zero_point)), limits);
          },
          rest);
    };
    if constexpr (shrinks && kIsInt32<In>) {
      WithCheapestStores(codes, begin, end, stage.limits, run, rest);
    } else {
      Inline(run, begin, stage.limits);
    }
  });
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void Requantize(const Accumulator* accumulators, Code* codes,
                                        std::size_t begin, std::size_t end,
                                        MultiplierFor<Rule> multiplier, std::int32_t zero_point,
                                        Limits limits) noexcept {
  const auto rest = [=](std::size_t i, std::size_t stop) {
    plain::Requantize<Rule>(accumulators, codes, i, stop, multiplier, zero_point, limits);
  };
  if constexpr (kIsInt32<Accumulator>) {
    const auto load = [=](std::size_t i, auto count) { return Load(count, accumulators, i); };
    RequantizeFrom<Rule, Accumulator>(load, codes, begin, end, {multiplier, zero_point, limits},
                                      rest);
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
    if (channels.shifts != nullptr) {
      parts = {{LoadOne(channels.multipliers, first), LoadOne(channels.shifts, first)}};
    }
    return MakeRescaler<Rule, kShrinks>(parts.at[0], parts.at[1]);
  }
}

template <class Rescaler>
struct ChannelState {
  SaturatingAdder add_bias;
  Rescaler rescale;
};

template <class Rule, bool kShrinks, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeRows(
    const Tile<Accumulator, Code>& given,
    const Channels<MultiplierFor<Rule>, Accumulator>& channels, std::int32_t zero_point,
    Limits limits) noexcept {
  using State = ChannelState<decltype(LoadRescaler<Rule, kShrinks>(channels, 0))>;
  const Tile<Accumulator, Code> tile =
      given;  // For all the compiler knows, a store changes `given`.
  SweepRows<Accumulator, Code>(
      tile.rows, 0, tile.columns,
      [&](std::size_t column) {
        const std::size_t channel = tile.first_channel + column;

        const I32 bias = LoadOrZeros(Registers<1>{}, channels.bias, channel).at[0];
        return State{SaturatingAdder(bias), LoadRescaler<Rule, kShrinks>(channels, channel)};
      },
      [&](std::size_t row, std::size_t column, auto count, const State* states) {
        const auto sums = Load(count, tile.accumulators, row * tile.accumulator_stride + column);
        const auto steps = Generate(count, [&](std::size_t r) {
          return states[r].rescale(states[r].add_bias(sums.at[r]));
        });
        StoreCodes(tile.codes, row * tile.code_stride + column, steps,
                   Repeat(count, Splat(zero_point)), limits);
      },
      [&](std::size_t row, std::size_t column, std::size_t stop) {
        plain::RequantizeTile<Rule, Accumulator, Code>(
            {tile.accumulators + row * tile.accumulator_stride + column, 0,
             tile.codes + row * tile.code_stride + column, 0, 1, stop - column,
             tile.first_channel + column},
            channels, zero_point, limits);
      });
}

/// Joins narrow rows without gaps, `fold` at a time, into rows of whole registers.
template <class Rule, bool kShrinks, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeFolded(
    Tile<Accumulator, Code> tile, const Channels<MultiplierFor<Rule>, Accumulator>& channels,
    std::size_t fold, std::int32_t zero_point, Limits limits) noexcept {
  MultiplierFor<Rule> multipliers[kGroupSize * kLanes];
  Accumulator bias[kGroupSize * kLanes];
  const std::size_t width = fold * tile.columns;
  for (std::size_t i = 0; i < tile.columns; ++i) {
    for (std::size_t copy = i; copy < width; copy += tile.columns) {
      multipliers[copy] = MultiplierOf(channels, tile.first_channel + i);
      bias[copy] = channels.bias != nullptr ? channels.bias[tile.first_channel + i] : 0;
    }
  }
  const std::size_t joined_rows = tile.rows / fold;
  RequantizeRows<Rule, kShrinks, Accumulator, Code>(
      {tile.accumulators, width, tile.codes, width, joined_rows, width, 0},
      {width, multipliers, nullptr, nullptr, {}, bias, kShrinks}, zero_point, limits);
  tile.accumulators += joined_rows * width;
  tile.codes += joined_rows * width;
  tile.rows %= fold;
  RequantizeRows<Rule, kShrinks>(tile, channels, zero_point, limits);
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeTile(
    const Tile<Accumulator, Code>& tile, const Channels<MultiplierFor<Rule>, Accumulator>& channels,
    std::int32_t zero_point, Limits limits) noexcept {
  if constexpr (kIsInt32<Accumulator>) {
    const std::size_t fold = tile.columns < kLanes ? kGroupSize : kLanes;
    const bool gapless =
        tile.accumulator_stride == tile.columns && tile.code_stride == tile.columns;
    WithShrinks<Rule>(channels.all_below_quarter, [&](auto shrinks) {
      if (gapless && tile.columns < kGroupSize && tile.rows >= fold) {
        RequantizeFolded<Rule, shrinks>(tile, channels, fold, zero_point, limits);
      } else {
        RequantizeRows<Rule, shrinks>(tile, channels, zero_point, limits);
      }
    });
  } else {
    plain::RequantizeTile<Rule>(tile, channels, zero_point, limits);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
