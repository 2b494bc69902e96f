// Requantizing a tile of accumulators, with a multiplier and a bias for each column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/detail/channel_lanes.hpp"
#include "quantmath/requantize/detail/requantize_loops.hpp"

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

/// One row. With kPrepared it is the kernel of VectorLoopOverRows; without, it loads its channels.
template <class Rule, bool kUsual, bool kPrepared, class Accumulator, class Code>
struct TileKernel {
  using In = Accumulator;
  using Out = Code;
  using State = ChannelsFor<Rule, kUsual>;

  [[nodiscard]] QUANTMATH_DETAIL_INLINE State Prepare(std::size_t column) const noexcept {
    State state;
    VisitChannels<Rule, kUsual, 1>(
        *layer, tile.first_channel + column,
        [&state](std::size_t /*r*/, const State& lanes) { state = lanes; });
    return state;
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE TileKernel At(std::size_t row, std::size_t column,
                                                      const State* prepared) const noexcept {
    return {tile.Row(row, column, tile.columns - column),
            layer,
            all_sums,
            zero_point,
            limits,
            prepared};
  }

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> steps = LoadCodes<N>(tile.accumulators, i);
    SmallSums sums;
    const auto apply = [&](std::size_t r, const State& lanes) {
      steps.at[r] = lanes(steps.at[r], sums);
    };
    if constexpr (kPrepared) {
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r) apply(r, states[r]);
    } else {
      VisitChannels<Rule, kUsual, N>(*layer, tile.first_channel + i, apply);
    }
    if constexpr (kUsual) all_sums->Include(sums);
    return steps;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<I32, N>& steps) noexcept {
    StoreCodes(tile.codes, i, steps, Repeat<N>(Splat(zero_point)), limits);
    if constexpr (kPrepared) states += N;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::RequantizeTile<Rule>(tile.Row(0, i, stop - i), *layer);
  }

  Tile<Accumulator, Code> tile;
  const LayerFor<Rule, Accumulator>* layer;
  SmallSums* all_sums;
  std::int32_t zero_point = layer->zero_point;  // Copies, which no store can change.
  Limits limits = layer->limits;
  const State* states = nullptr;
};

/// Returns false if the tile needs the fallback.
template <class Rule, bool kUsual, bool kPrepared, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL bool TryRows(const Tile<Accumulator, Code>& tile,
                                     const LayerFor<Rule, Accumulator>& given) noexcept {
  SmallSums sums;
  const LayerFor<Rule, Accumulator> layer = given;  // No store can change this copy.
  if constexpr (kPrepared) {
    const TileKernel<Rule, kUsual, true, Accumulator, Code> kernel{tile, &layer, &sums};
    VectorLoopOverRows(kernel, tile.rows, tile.columns);
  } else {
    for (std::size_t row = 0; row < tile.rows; ++row) {
      TileKernel<Rule, kUsual, false, Accumulator, Code> kernel{tile.Row(row, 0, tile.columns),
                                                                &layer, &sums};
      VectorLoop<Pairing::Never>(kernel, 0, tile.columns);
    }
  }
  return !sums.NeedsFallback();
}

/// Rows of at least a register. A usual layer is tried first, unless its codes replace the
/// accumulators, which a second try would need.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeRows(const Tile<Accumulator, Code>& tile,
                                            const LayerFor<Rule, Accumulator>& layer) noexcept {
  const bool is_in_place = static_cast<const void*>(tile.accumulators) == tile.codes;
  if (IsUsual<Rule>(layer.sizes) && (SmallSums::kSaturates || !is_in_place)) {
    // Where a rescaler takes its multipliers as they are, there is nothing to prepare.
    if constexpr (kHasShift<Rule> && !kIsa.rounding_multiply) {
      constexpr std::size_t kRowsToRepayTable = 3;
      if (tile.rows >= kRowsToRepayTable ? TryRows<Rule, true, true>(tile, layer)
                                         : TryRows<Rule, true, false>(tile, layer))
        return;
    } else if (TryRows<Rule, true, false>(tile, layer)) {
      return;
    }
  }
  TryRows<Rule, false, true>(tile, layer);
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
/// than 4 columns, codes wider than a byte, or a layer that is not usual. On AVX2 it is
/// 1.3 times as fast as the general path for 4 x 16 tiles, and 2.8 times for 4 x 4.
///
/// The last columns may overlap the ones before, and missing rows repeat the last.
template <class Rule, std::size_t kWidth, class Accumulator, class Code>
QUANTMATH_DETAIL_INLINE void RequantizeBand(const Tile<Accumulator, Code>& tile,
                                            const LayerFor<Rule, Accumulator>& layer,
                                            std::size_t top, SmallSums& sums) noexcept {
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
    Group<I32, kRegisters> steps;
    const auto apply = [&](std::size_t /*r*/, const ChannelsFor<Rule, true>& lanes) {
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < kRegisters; ++r)
        steps.at[r] = lanes(LoadRows<kWidth>(in + r * kLanes / kWidth, column), sums);
    };
    VisitChannels<Rule, true, 1, kWidth>(layer, tile.first_channel + column, apply);
    const U8 bytes =
        InOrderAfterTwo(ToByteCodes<Code>(steps, Repeat<kRegisters>(Splat(zero_point)), limits));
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
      width, bias, layer.zero_point, layer.limits, layer.sizes, {}, {}, multipliers, {}};
  const auto requantize = [&](std::size_t first, std::size_t rows, std::size_t columns) {
    RequantizeRows<Rule, Accumulator, Code>(
        {tile.accumulators + first, width, tile.codes + first, width, rows, columns, 0}, joined);
  };
  const std::size_t count = tile.rows * tile.columns;
  requantize(0, count / width, width);
  requantize(count - count % width, 1, count % width);
}

/// For 64-bit accumulators: each strip of a row is narrowed to 32 bits, if it and its bias are
/// small enough that their sums fit.
template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeLongSums(const Tile<Accumulator, Code>& tile,
                                                const LayerFor<Rule, Accumulator>& layer) noexcept {
  constexpr std::size_t kWidth = 256;
  const auto narrow = [](const Accumulator* numbers, std::size_t count, std::int32_t* words) {
    I32 lost{};
    for (std::size_t i = 0; count >= kLanes && i < count; i += kLanes) {
      const std::size_t start = Min(i, count - kLanes);
      const I32 low = LoadSums(numbers, start, lost);
      lost |= (low >> 30) ^ (low >> 31);
      StoreFirst<sizeof(I32)>(words + start, low);
    }
    return count >= kLanes && !Any(BitCast<I8>(lost != 0));
  };
  for (std::size_t column = 0; column < tile.columns; column += kWidth) {
    const std::size_t width = Min(kWidth, tile.columns - column);
    const std::size_t first = tile.first_channel + column;
    const auto from_first = [first](auto* array) {
      return array != nullptr ? array + first : array;
    };
    std::int32_t bias[kWidth];
    const bool bias_fits = layer.bias == nullptr || narrow(layer.bias + first, width, bias);
    const LayerFor<Rule> narrowed{width,
                                  layer.bias != nullptr ? bias : nullptr,
                                  layer.zero_point,
                                  layer.limits,
                                  {layer.sizes.exponent, true},
                                  from_first(layer.multipliers),
                                  from_first(layer.shifts),
                                  from_first(layer.each),
                                  layer.shared};
    for (std::size_t row = 0; row < tile.rows; ++row) {
      const Tile<Accumulator, Code> strip = tile.Row(row, column, width);
      std::int32_t words[kWidth];
      if (bias_fits && narrow(strip.accumulators, width, words)) {
        RequantizeRows<Rule, std::int32_t, Code>({words, 0, strip.codes, 0, 1, width, 0}, narrowed);
      } else {
        plain::RequantizeTile<Rule>(strip, layer);
      }
    }
  }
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
      if (tile.columns >= 4 && is_small && IsUsual<Rule>(layer.sizes)) {
        SmallSums sums;
        for (std::size_t top = 0; top < tile.rows; top += 4) {
          if (tile.columns >= kLanes) {
            RequantizeBand<Rule, kLanes>(tile, layer, top, sums);
          } else {
            RequantizeBand<Rule, 4>(tile, layer, top, sums);
          }
        }
        if (!sums.NeedsFallback()) return;
      }
    }
    if (tile.columns >= kLanes) return RequantizeRows<Rule>(tile, layer);
  } else if constexpr (kLanesSupport<Rule, std::int32_t>) {
    if (tile.columns >= kLanes) return RequantizeLongSums<Rule>(tile, layer);
  }
  plain::RequantizeTile<Rule>(tile, layer);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
