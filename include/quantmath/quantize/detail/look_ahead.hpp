// Fast path for dynamic rows: it finds the range of the next row while it quantizes this one, so
// that those loads hide behind arithmetic. Rows under kChunk take two passes. It gains only 1.1
// times on AVX2, and stays because dynamic rows are behind XNNPACK even with it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/quantize_paths.hpp"
#include "quantmath/quantize/detail/run_ranges.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// QuantizeRuns for one row of whole runs, and FindRunRanges for the `ahead` runs after it.
template <class Convention, class Value, class Code>
void QuantizeAndLookAhead(const Value* values, Code* codes, const TensorTile& tile, Limits limits,
                          std::size_t ahead, RunRanges& ranges) noexcept {
  QuantizeRuns<Convention>(values, codes, tile, limits);
  FindRunRanges(values + tile.begin + tile.width, tile.run, ahead, ranges);
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Quantizes one row, and tracks the same columns of the row that is `distance` on.
/// Returns the range of that row.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL Range EstimateRow(const Value* values, Code* codes, std::size_t begin,
                                          std::size_t end, std::size_t distance,
                                          QuantizationParams params, Bounds bounds) noexcept {
  const CodeEstimator<Convention, Code> estimate(params);
  RunRangeKernel<Value> ahead{values + distance};
  const auto track = [&ahead](std::size_t i) { ahead.Store(i, ahead.template Compute<4>(i)); };
  for (std::size_t i = begin; i < end;) {
    while (end - i >= kChunk && TryChunk<kChunk>(estimate, values, codes, i, bounds, track))
      i += kChunk;
    if (i == end) break;
    const std::size_t stop = Min(i + kChunk, end);
    VectorLoop(ahead, Min(i, end - kLanes), stop);
    QuantizeGeneral<Convention>(values, codes, i, stop, params, AsLimits<Code>(bounds));
    i = stop;
  }
  const std::int32_t depth = ReduceMax(BitCast<I32>(ahead.without) ^ INT32_MIN);
  return {BitCast<float>(depth > 0 ? depth | INT32_MIN : 0),
          BitCast<float>(ReduceMax(ahead.with_sign))};
}

template <class Convention, class Value, class Code>
void QuantizeAndLookAhead(const Value* values, Code* codes, const TensorTile& tile, Limits limits,
                          std::size_t ahead, RunRanges& ranges) noexcept {
  if constexpr (kHasFastPath<Code> && kIsByteCode<Code>) {
    const auto is_ordinary = [](QuantizationParams params) {
      return IsOrdinaryScale(params.scale);
    };
    if (tile.run >= kChunk && ahead * tile.run == tile.width &&
        AllParams(tile.params, ahead, is_ordinary)) {
      for (std::size_t row = 0, i = tile.begin; row < ahead; ++row, i += tile.run) {
        const auto quantize = [&](auto bounds) {
          return EstimateRow<Convention>(values, codes, i, i + tile.run, tile.width,
                                         tile.params.At(row), bounds);
        };
        const Range range = IsWholeType<Code>(limits) ? quantize(WholeType{}) : quantize(limits);
        ranges.lows[row] = range.min;
        ranges.highs[row] = range.max;
      }
      return;
    }
  }
  QuantizeRuns<Convention>(values, codes, tile, limits);
  FindRunRanges(values + tile.begin + tile.width, tile.run, ahead, ranges);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
