// Requantizing int32 accumulators with a multiplier and a bias for each column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/detail/requantize_loops.hpp"
#include "quantmath/simd/value_lanes.hpp"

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
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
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
  VectorLoopOverRows(kernel, tile.rows, tile.columns);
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

/// kWidth accumulators from each of as many rows as fill a register.
template <std::size_t kWidth, class Accumulator>
QUANTMATH_DETAIL_INLINE I32 LoadRows(const Accumulator* const* rows, std::size_t column) noexcept {
  if constexpr (kWidth == kLanes) {
    return LoadCodeLanes(rows[0], column);
  } else {
    const void* sources[kLanes / 4];
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t row = 0; row < kLanes / 4; ++row) sources[row] = rows[row] + column;
    return LoadFours(sources);
  }
}

/// The state of kWidth channels, repeated to match.
template <class Rule, std::size_t kWidth, class Accumulator>
QUANTMATH_DETAIL_INLINE auto PrepareColumns(
    const Channels<FixedPointMultiplier, Accumulator>& channels, std::size_t first) noexcept {
  using Kernel = TileKernel<Rule, Magnitude::BelowQuarter, Accumulator, std::int8_t>;
  if constexpr (kWidth == kLanes) {
    return Kernel{{}, &channels, 0, {}}.Prepare(first);
  } else {
    const auto repeated = [first](const auto* numbers) {
      return BitCast<I32>(Repeated(LoadRegister<I8x16>(numbers + first)));
    };
    Group<I32, 2> parts{{Splat(channels.shared.multiplier), Splat(channels.shared.shift)}};
    if (channels.each != nullptr) parts = LoadFourPairs(channels.each + first);
    if (channels.shifts != nullptr)
      parts = {{repeated(channels.multipliers), repeated(channels.shifts)}};
    return typename Kernel::State{
        SaturatingAdder(channels.bias != nullptr ? repeated(channels.bias) : I32{}),
        MakeRescaler<Rule, Magnitude::BelowQuarter>(parts.at[0], parts.at[1])};
  }
}

/// For tiles too small to repay a table of states. It takes up to four rows from `top` on, kWidth
/// columns at a time; the last of those may overlap the ones before, and missing rows repeat the
/// last. Requires kWidth columns, and multipliers below a quarter.
template <class Rule, std::size_t kWidth, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeBand(
    const Tile<Accumulator, Code>& tile, std::size_t top,
    const Channels<MultiplierFor<Rule>, Accumulator>& channels, std::int32_t zero_point,
    Limits limits) noexcept {
  constexpr std::size_t kRegisters = 4 * kWidth / kLanes;

  const Accumulator* in[4];
  Code* out[4];
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t row = 0; row < 4; ++row) {
    in[row] = tile.accumulators + Min(top + row, tile.rows - 1) * tile.accumulator_stride;
    out[row] = tile.codes + Min(top + row, tile.rows - 1) * tile.code_stride;
  }
  for (std::size_t next = 0, last = tile.columns - kWidth; next < last + kWidth; next += kWidth) {
    const std::size_t column = Min(next, last);
    auto state = PrepareColumns<Rule, kWidth>(channels, tile.first_channel + column);
    Group<I32, kRegisters> steps;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r)
      steps.at[r] =
          state.rescale(state.add_bias(LoadRows<kWidth>(in + r * kLanes / kWidth, column)));
    const U8 bytes = ToByteCodes<Code>(steps, Repeat<kRegisters>(Splat(zero_point)), limits);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t row = 0; row < 4; ++row)
      std::memcpy(out[row] + column, reinterpret_cast<const unsigned char*>(&bytes) + row * kWidth,
                  kWidth);
  }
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
      bias[copy] = BiasOf(channels, tile.first_channel + i);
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
  if constexpr (kLanesSupport<Rule, Accumulator>) {
    const bool gapless =
        tile.accumulator_stride == tile.columns && tile.code_stride == tile.columns;
    constexpr std::size_t kRowsToRepayJoining = 32;
    if (tile.rows >= kRowsToRepayJoining && gapless && tile.columns < kGroupSize)
      return RequantizeJoinedRows<Rule>(tile, channels, zero_point, limits);
    if constexpr (kHasShift<Rule> && kIsByteCode<Code>) {
      if (tile.columns >= 4 &&
          (tile.columns < kLanes || (tile.rows <= 8 && tile.columns <= kGroupSize)) &&
          channels.all_below_quarter) {
        for (std::size_t top = 0; top < tile.rows; top += 4) {
          tile.columns >= kLanes
              ? RequantizeBand<Rule, kLanes>(tile, top, channels, zero_point, limits)
              : RequantizeBand<Rule, 4>(tile, top, channels, zero_point, limits);
        }
        return;
      }
    }
    if (tile.columns < kLanes)
      return plain::RequantizeTile<Rule>(tile, channels, zero_point, limits);
    RequantizeRows<Rule>(tile, channels, zero_point, limits);
  } else {
    plain::RequantizeTile<Rule>(tile, channels, zero_point, limits);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
