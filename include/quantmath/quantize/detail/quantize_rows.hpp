// Quantizing rows while finding the ranges of the next ones, whose loads hide behind its
// arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/quantize_loops.hpp"
#include "quantmath/quantize/detail/run_ranges.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// QuantizeRuns for one row of whole runs, and FindRunRanges for the `ahead` runs after it.
template <class Convention, class Value, class Code>
void QuantizeAndLookAhead(const Value* values, Code* codes, const Piece& piece, Limits limits,
                          std::size_t ahead, RunRanges& reaches) noexcept {
  QuantizeRuns<Convention>(values, codes, piece, limits);
  FindRunRanges(values + piece.begin + piece.width, piece.run, ahead, reaches);
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Attempts the whole chunks of one row, and tracks the same part of the row that is `distance` on.
/// Returns the range of that row.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL Range AttemptRow(const Value* values, Code* codes, std::size_t begin,
                                         std::size_t end, std::size_t distance,
                                         QuantizationParams params, Bounds bounds) noexcept {
  const AttemptFor<Convention, Code> attempt(params);
  RunRangeKernel<Value> ahead{values + distance};
  const auto track = [&ahead](std::size_t i) { ahead.Store(i, ahead.template Compute<4>(i)); };
  for (std::size_t i = begin; i < end;) {
    while (end - i >= kChunk && TryChunk<kChunk>(attempt, values, codes, i, bounds, track))
      i += kChunk;
    if (i == end) break;
    const std::size_t stop = Min(i + kChunk, end);
    VectorLoop(ahead, Min(i, end - kLanes), stop);
    QuantizeSteadily<Convention>(values, codes, i, stop, params, AsLimits<Code>(bounds));
    i = stop;
  }
  const std::int32_t depth = ReduceMax(BitCast<I32>(ahead.without) ^ INT32_MIN);
  return {BitCast<float>(depth > 0 ? depth | INT32_MIN : 0),
          BitCast<float>(ReduceMax(ahead.with_sign))};
}

template <class Convention, class Value, class Code>
void QuantizeAndLookAhead(const Value* values, Code* codes, const Piece& piece, Limits limits,
                          std::size_t ahead, RunRanges& reaches) noexcept {
  if constexpr (kAttemptsPay<Code> && kIsByteCode<Code>) {
    const auto is_ordinary = [](QuantizationParams params) {
      return IsOrdinaryScale(params.scale);
    };
    if (piece.run >= kChunk && ahead * piece.run == piece.width &&
        AllParams(piece.params, ahead, is_ordinary)) {
      for (std::size_t row = 0, i = piece.begin; row < ahead; ++row, i += piece.run) {
        const auto attempt = [&](auto bounds) {
          return AttemptRow<Convention>(values, codes, i, i + piece.run, piece.width,
                                        piece.params.At(row), bounds);
        };
        const Range range = IsWholeType<Code>(limits) ? attempt(WholeType{}) : attempt(limits);
        reaches.lows[row] = range.min;
        reaches.highs[row] = range.max;
      }
      return;
    }
  }
  QuantizeRuns<Convention>(values, codes, piece, limits);
  FindRunRanges(values + piece.begin + piece.width, piece.run, ahead, reaches);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
