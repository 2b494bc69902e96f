// Requantizing a tile of accumulators, with a multiplier and a bias for each column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/detail/requantize_loops.hpp"
#include "quantmath/simd/value_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Rows of accumulators, and where their codes go. Column 0 is channel `first_channel`.
template <class Accumulator, class Code>
struct Tile {
  /// The `width` columns from `column` on of one row.
  [[nodiscard]] Tile Row(std::size_t row, std::size_t column, std::size_t width) const noexcept {
    return {accumulators + row * accumulator_stride + column,
            0,
            codes + row * code_stride + column,
            0,
            1,
            width,
            first_channel + column};
  }

  const Accumulator* accumulators;
  std::size_t accumulator_stride;
  Code* codes;
  std::size_t code_stride;
  std::size_t rows, columns, first_channel;
};

namespace plain {

/// Goes down a band of rows for each column, so that its channel is prepared once for them.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeTile(const Tile<Accumulator, Code>& tile,
                                            const LayerFor<Rule, Accumulator>& layer) noexcept {
  constexpr std::size_t kBandRows = 16;
  WithChannels<Rule, Code>(layer, [&tile](auto make) {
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

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// From a register of accumulators to their steps, with a channel in each lane.
template <class Rescaler>
struct ChannelLanes {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 sums) const noexcept {
    return rescale(add_bias(sums));
  }

  SaturatingAdder add_bias;
  Rescaler rescale;
};

/// The ChannelLanes of kWidth channels from `first` on. Four are repeated to fill a register.
/// The locals are not const, because GCC would then keep them in memory.
template <class Rule, Magnitude kMagnitude, std::size_t kWidth = kLanes, class Layer>
QUANTMATH_DETAIL_INLINE auto LoadChannels(const Layer& layer, std::size_t first) noexcept {
  const auto load = [first](const auto* numbers) {
    if constexpr (kWidth == kLanes) {
      return LoadCodeLanes(numbers, first);
    } else {
      return BitCast<I32>(Repeated(LoadRegister<I8x16>(numbers + first)));
    }
  };
  SaturatingAdder add_bias(layer.bias != nullptr ? load(layer.bias) : I32{});
  if constexpr (kHasShift<Rule>) {
    Group<I32, 2> pairs{{Splat(layer.shared.multiplier), Splat(layer.shared.shift)}};
    if constexpr (kWidth == kLanes) {
      if (layer.each != nullptr) pairs = LoadPairs(layer.each + first);
    } else if (layer.each != nullptr) {
      pairs = LoadFourPairs(layer.each + first);
    }
    if (layer.shifts != nullptr) pairs = {{load(layer.multipliers), load(layer.shifts)}};
    auto rescale = MakeRescaler<Rule, kMagnitude>(pairs.at[0], pairs.at[1]);
    return ChannelLanes<decltype(rescale)>{add_bias, rescale};
  } else {
    const F32 lanes =
        layer.each != nullptr ? LoadValueLanes(layer.each, first) : Splat(layer.shared);
    return ChannelLanes<FloatRescaler>{add_bias, {lanes}};
  }
}

/// The kernel of VectorLoopOverRows.
template <class Rule, Magnitude kMagnitude, class Accumulator, class Code>
struct TileKernel {
  using In = Accumulator;
  using Out = Code;
  using State = decltype(LoadChannels<Rule, kMagnitude>(LayerFor<Rule, Accumulator>{}, 0));

  [[nodiscard]] QUANTMATH_DETAIL_INLINE State Prepare(std::size_t column) const noexcept {
    return LoadChannels<Rule, kMagnitude>(*layer, tile.first_channel + column);
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE TileKernel At(std::size_t row, std::size_t column,
                                                      const State* prepared) const noexcept {
    return {tile.Row(row, column, tile.columns - column), layer, zero_point, limits, prepared};
  }

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> lanes = LoadCodes<N>(tile.accumulators, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) lanes.at[r] = states[r](lanes.at[r]);
    return lanes;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<I32, N>& steps) noexcept {
    StoreCodes(tile.codes, i, steps, Repeat<N>(Splat(zero_point)), limits);
    states += N;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::RequantizeTile<Rule>(tile.Row(0, i, stop - i), *layer);
  }

  Tile<Accumulator, Code> tile;
  const LayerFor<Rule, Accumulator>* layer;
  std::int32_t zero_point = layer->zero_point;  // Copies, which no store can change.
  Limits limits = layer->limits;
  const State* states = nullptr;
};

template <class Rule, Magnitude kMagnitude, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeRowsWith(const Tile<Accumulator, Code>& tile,
                                                const LayerFor<Rule, Accumulator>& layer) noexcept {
  const TileKernel<Rule, kMagnitude, Accumulator, Code> kernel{tile, &layer};
  VectorLoopOverRows(kernel, tile.rows, tile.columns);
}

/// The general path for a tile.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeRows(const Tile<Accumulator, Code>& tile,
                                            const LayerFor<Rule, Accumulator>& layer) noexcept {
  if constexpr (kHasShift<Rule>) {
    if (layer.all_below_quarter)
      return RequantizeRowsWith<Rule, Magnitude::BelowQuarter>(tile, layer);
  }
  RequantizeRowsWith<Rule, Magnitude::Any>(tile, layer);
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

/// Fast path for the small tiles of a matrix multiplication, which do not repay a table of states:
/// it takes the band of four rows from `top` on, kWidth columns at a time. It gives up for fewer
/// than 4 columns, codes wider than a byte, or multipliers of a quarter or more. On AVX2 it is
/// 1.3 times as fast as the general path for 4 x 16 tiles, and 2.8 times for 4 x 4.
///
/// The last columns may overlap the ones before, and missing rows repeat the last.
template <class Rule, std::size_t kWidth, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeBand(const Tile<Accumulator, Code>& tile,
                                            const LayerFor<Rule, Accumulator>& layer,
                                            std::size_t top) noexcept {
  constexpr std::size_t kRegisters = 4 * kWidth / kLanes;
  const std::int32_t zero_point = layer.zero_point;  // Copies, which no store can change.
  Limits limits = layer.limits;
  const Accumulator* in[4];
  Code* out[4];
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t row = 0; row < 4; ++row) {
    in[row] = tile.accumulators + Min(top + row, tile.rows - 1) * tile.accumulator_stride;
    out[row] = tile.codes + Min(top + row, tile.rows - 1) * tile.code_stride;
  }
  for (std::size_t next = 0, last = tile.columns - kWidth; next < last + kWidth; next += kWidth) {
    const std::size_t column = Min(next, last);
    auto lanes =
        LoadChannels<Rule, Magnitude::BelowQuarter, kWidth>(layer, tile.first_channel + column);
    Group<I32, kRegisters> steps;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r)
      steps.at[r] = lanes(LoadRows<kWidth>(in + r * kLanes / kWidth, column));
    const U8 bytes = ToByteCodes<Code>(steps, Repeat<kRegisters>(Splat(zero_point)), limits);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t row = 0; row < 4; ++row)
      std::memcpy(out[row] + column, reinterpret_cast<const unsigned char*>(&bytes) + row * kWidth,
                  kWidth);
  }
}

/// Fast path for many rows that are narrower than a group: they are joined end to end into wide
/// ones. It gives up if they have gaps. On AVX2 it is 9.5 times as fast as the general path for 3
/// channels, and 2.0 times for 17.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeJoinedRows(
    const Tile<Accumulator, Code>& tile, const LayerFor<Rule, Accumulator>& layer) noexcept {
  const std::size_t width = RowsToJoin(tile.rows, tile.columns) * tile.columns;
  MultiplierFor<Rule> multipliers[kJoinedWidth];
  Accumulator bias[kJoinedWidth];
  for (std::size_t i = 0; i < tile.columns; ++i) {
    for (std::size_t copy = i; copy < width; copy += tile.columns) {
      multipliers[copy] = MultiplierOf(layer, tile.first_channel + i);
      bias[copy] = BiasOf(layer, tile.first_channel + i);
    }
  }
  const LayerFor<Rule, Accumulator> joined{
      width,       bias, layer.zero_point, layer.limits, layer.all_below_quarter, {}, {},
      multipliers, {}};
  const auto requantize = [&](std::size_t first, std::size_t rows, std::size_t columns) {
    RequantizeRows<Rule, Accumulator, Code>(
        {tile.accumulators + first, width, tile.codes + first, width, rows, columns, 0}, joined);
  };
  const std::size_t count = tile.rows * tile.columns;
  requantize(0, count / width, width);
  requantize(count - count % width, 1, count % width);
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeTile(const Tile<Accumulator, Code>& tile,
                                            const LayerFor<Rule, Accumulator>& layer) noexcept {
  if constexpr (kLanesSupport<Rule, Accumulator>) {
    const bool gapless =
        tile.accumulator_stride == tile.columns && tile.code_stride == tile.columns;
    constexpr std::size_t kRowsToRepayJoining = 32;
    if (tile.rows >= kRowsToRepayJoining && gapless && tile.columns < kGroupSize)
      return RequantizeJoinedRows<Rule>(tile, layer);
    if constexpr (kHasShift<Rule> && kIsByteCode<Code>) {
      const bool is_small = tile.columns < kLanes || (tile.rows <= 8 && tile.columns <= kGroupSize);
      if (tile.columns >= 4 && is_small && layer.all_below_quarter) {
        for (std::size_t top = 0; top < tile.rows; top += 4) {
          if (tile.columns >= kLanes) {
            RequantizeBand<Rule, kLanes>(tile, layer, top);
          } else {
            RequantizeBand<Rule, 4>(tile, layer, top);
          }
        }
        return;
      }
    }
    if (tile.columns >= kLanes) return RequantizeRows<Rule>(tile, layer);
  }
  plain::RequantizeTile<Rule>(tile, layer);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
