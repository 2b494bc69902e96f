// The ranges of many equal runs, widened to include zero.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/arrays/detail/run_maxima.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The ranges of a few neighbouring runs.
struct RunRanges {
  static constexpr std::size_t kMost = 32;
  [[nodiscard]] Range At(std::size_t i) const noexcept { return {lows[i], highs[i]}; }

  float lows[kMost], highs[kMost];
};

namespace plain {

/// The range of each of `count` runs, widened to include +0. NaN shows in at least one end. Without
/// kBySign, only the greater magnitude of the two ends need be right.
template <bool kBySign, class Value>
QUANTMATH_DETAIL_KERNEL void FindRunRanges(const Value* values, std::size_t run, std::size_t count,
                                           RunRanges& ranges) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    const Range range = ToRange(Merge(FindExtremes(values, i * run, (i + 1) * run), ExtremesOf(0)));
    ranges.lows[i] = range.min;
    ranges.highs[i] = range.max;
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// FindRunRanges, with kRun as in FindRunMaxima.
template <std::size_t kRun, bool kBySign, class Value>
QUANTMATH_DETAIL_KERNEL void FindRunRangesOf(const Value* values, std::size_t run,
                                             std::size_t count, RunRanges& ranges) noexcept {
  if (run < Min<std::size_t>(kLanes, 8))
    return plain::FindRunRanges<kBySign>(values, run, count, ranges);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto [above, below] = FindRunMaxima<kRun, kBySign>(values + i * run, count - i, run);
    StoreFirst<sizeof(I32)>(ranges.lows + i, (below | INT32_MIN) & Mask(below > 0));
    StoreFirst<sizeof(I32)>(ranges.highs + i, Max(above, I32{}));
  }
}

template <bool kBySign, class Value>
void FindRunRanges(const Value* values, std::size_t run, std::size_t count,
                   RunRanges& ranges) noexcept {
  // Fast path for the usual blocks of 32 and 64: a copy with no loop over a run. Choosing scales is
  // 1.2 times as fast with it on AVX2.
  if (run == 64) return FindRunRangesOf<64, kBySign>(values, run, count, ranges);
  if (run == 32) return FindRunRangesOf<32, kBySign>(values, run, count, ranges);
  if (count == 1 && run >= kLanes) {
    RunRangeKernel<Value> kernel{values};
    VectorLoop(kernel, 0, run);
    const std::int32_t depth = ReduceMax(BitCast<I32>(kernel.without) ^ INT32_MIN);
    ranges.lows[0] = BitCast<float>(depth > 0 ? depth | INT32_MIN : 0);
    ranges.highs[0] = BitCast<float>(ReduceMax(kernel.with_sign));
    return;
  }
  FindRunRangesOf<0, kBySign>(values, run, count, ranges);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
