// Requantizing int32 accumulators with a multiplier and a bias for each column.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/requantize.hpp"
#include "quantmath/lanes/values.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// The rescaler for kLanes channels from `first` on.
template <class Rule, Magnitude kMagnitude, class Accumulator>
QUANTMATH_DETAIL_INLINE auto LoadRescaler(
    const Channels<MultiplierFor<Rule>, Accumulator>& channels, std::size_t first) noexcept {
  if constexpr (kHasShift<Rule>) {
    Group<I32, 2> parts{{Splat(channels.shared.multiplier), Splat(channels.shared.shift)}};
    if (channels.each != nullptr) parts = LoadPairs(channels.each + first);
    if (channels.shifts != nullptr) {
      parts = {{LoadCodeLanes(channels.multipliers, first), LoadCodeLanes(channels.shifts, first)}};
    }
    return MakeRescaler<Rule, kMagnitude>(parts.at[0], parts.at[1]);
  } else {
    return FloatRescaler{channels.each != nullptr ? LoadValueLanes(channels.each, first)
                                                  : Splat(channels.shared)};
  }
}

template <class Rule, Magnitude kMagnitude, class Accumulator, class Code>
struct TileKernel {
  using In = Accumulator;
  using Out = Code;
  using LayerChannels = Channels<MultiplierFor<Rule>, Accumulator>;

  struct State {
    SaturatingAdder add_bias;
    decltype(LoadRescaler<Rule, kMagnitude>(LayerChannels{}, 0)) rescale;
  };
  [[nodiscard]] QUANTMATH_DETAIL_INLINE State Prepare(std::size_t column) const noexcept {
    const std::size_t channel = tile.first_channel + column;
    return {SaturatingAdder(LoadOrZeros<1>(channels->bias, channel).at[0]),
            LoadRescaler<Rule, kMagnitude>(*channels, channel)};
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE TileKernel At(std::size_t row, std::size_t column,
                                                      const State* prepared) const noexcept {
    TileKernel moved{tile, channels, zero_point, limits, prepared};
    moved.tile.accumulators += row * tile.accumulator_stride + column;
    moved.tile.codes += row * tile.code_stride + column;
    moved.tile.first_channel += column;
    return moved;
  }

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> lanes = LoadCodes<N>(tile.accumulators, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      lanes.at[r] = states[r].rescale(states[r].add_bias(lanes.at[r]));
    }
    return lanes;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<I32, N>& steps) noexcept {
    StoreCodes(tile.codes, i, steps, Repeat<N>(Splat(zero_point)), limits);
    states += N;
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    const Tile<Accumulator, Code> part{tile.accumulators + i, 0, tile.codes + i, 0, 1, stop - i,
                                       tile.first_channel + i};
    plain::RequantizeTile<Rule>(part, *channels, zero_point, limits);
  }

  Tile<Accumulator, Code> tile;
  const LayerChannels* channels;
  std::int32_t zero_point;
  Limits limits;
  const State* states = nullptr;
};

template <class Rule, Magnitude kMagnitude, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeRowsWith(
    const Tile<Accumulator, Code>& tile, const Channels<MultiplierFor<Rule>, Accumulator>& channels,
    std::int32_t zero_point, Limits limits) noexcept {
  const TileKernel<Rule, kMagnitude, Accumulator, Code> kernel{tile, &channels, zero_point, limits};
  SweepRows(kernel, tile.rows, tile.columns);
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeRows(
    const Tile<Accumulator, Code>& tile, const Channels<MultiplierFor<Rule>, Accumulator>& channels,
    std::int32_t zero_point, Limits limits) noexcept {
  if constexpr (kHasShift<Rule>) {
    if (channels.all_below_quarter)
      return RequantizeRowsWith<Rule, Magnitude::BelowQuarter>(tile, channels, zero_point, limits);
  }
  RequantizeRowsWith<Rule, Magnitude::Any>(tile, channels, zero_point, limits);
}

/// Joins narrow rows without gaps, as RowsToJoin says.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeJoinedRows(
    Tile<Accumulator, Code> tile, const Channels<MultiplierFor<Rule>, Accumulator>& channels,
    std::int32_t zero_point, Limits limits) noexcept {
  const std::size_t joined = RowsToJoin(tile.rows, tile.columns);
  const std::size_t width = joined * tile.columns;
  MultiplierFor<Rule> multipliers[kJoinedWidth];
  Accumulator bias[kJoinedWidth];
  for (std::size_t i = 0; i < tile.columns; ++i) {
    for (std::size_t copy = i; copy < width; copy += tile.columns) {
      multipliers[copy] = MultiplierOf(channels, tile.first_channel + i);
      bias[copy] = channels.bias != nullptr ? channels.bias[tile.first_channel + i] : 0;
    }
  }
  const Channels<MultiplierFor<Rule>, Accumulator> repeated{
      width, multipliers, nullptr, nullptr, {}, bias, channels.all_below_quarter};

  const std::size_t rows = tile.rows / joined;
  const Tile<Accumulator, Code> whole_rows{
      tile.accumulators, width, tile.codes, width, rows, width, 0};
  RequantizeRows<Rule>(whole_rows, repeated, zero_point, limits);

  const std::size_t done = rows * width;
  const std::size_t left = tile.rows * tile.columns - done;
  const Tile<Accumulator, Code> last_row{
      tile.accumulators + done, 0, tile.codes + done, 0, 1, left, 0};
  RequantizeRows<Rule>(last_row, repeated, zero_point, limits);
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeTile(
    const Tile<Accumulator, Code>& tile, const Channels<MultiplierFor<Rule>, Accumulator>& channels,
    std::int32_t zero_point, Limits limits) noexcept {
  if constexpr (kFitsLanes<Rule, Accumulator>) {
    const bool gapless =
        tile.accumulator_stride == tile.columns && tile.code_stride == tile.columns;
    if (gapless && tile.columns < kGroupSize && RowsToJoin(tile.rows, tile.columns) > 1) {
      return RequantizeJoinedRows<Rule>(tile, channels, zero_point, limits);
    }
    RequantizeRows<Rule>(tile, channels, zero_point, limits);
  } else {
    plain::RequantizeTile<Rule>(tile, channels, zero_point, limits);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
