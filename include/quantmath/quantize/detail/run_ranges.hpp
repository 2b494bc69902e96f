// The ranges of many equal runs, widened to include zero, and the symmetric scales that follow.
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

/// The range of each of `count` runs, widened to include +0. NaN shows in at least one end.
template <class Value>
QUANTMATH_DETAIL_KERNEL void FindRunRanges(const Value* values, std::size_t run, std::size_t count,
                                           RunRanges& ranges) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    const Range range = ToRange(Merge(FindExtremes(values, i * run, (i + 1) * run), ExtremesOf(0)));
    ranges.lows[i] = range.min;
    ranges.highs[i] = range.max;
  }
}

/// scales[i] = the greater magnitude of range i over the divisor. Returns whether the bits of all
/// those magnitudes are above `least`.
inline bool DivideMaxAbs(const RunRanges& ranges, float divisor, std::int32_t least,
                         float* scales) noexcept {
  bool all_above = true;
  for (std::size_t i = 0; i < RunRanges::kMost; ++i) {
    const float max_abs =
        FloatFromBits(Max(MagnitudeBits(ranges.lows[i]), BitsOf(ranges.highs[i])));
    all_above = all_above && BitCast<std::int32_t>(max_abs) > least;
    scales[i] = Quotient(max_abs, divisor);
  }
  return all_above;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// FindRunRanges, with kRun as in FindRunMaxima.
template <std::size_t kRun, class Value>
QUANTMATH_DETAIL_KERNEL void FindRunRangesOf(const Value* values, std::size_t run,
                                             std::size_t count, RunRanges& ranges) noexcept {
  if (run < Min<std::size_t>(kLanes, 8)) return plain::FindRunRanges(values, run, count, ranges);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto [above, below] = FindRunMaxima<kRun>(values + i * run, count - i, run);
    StoreFirst<sizeof(I32)>(ranges.lows + i, (below | INT32_MIN) & Mask(below > 0));
    StoreFirst<sizeof(I32)>(ranges.highs + i, Max(above, I32{}));
  }
}

template <class Value>
void FindRunRanges(const Value* values, std::size_t run, std::size_t count,
                   RunRanges& ranges) noexcept {
  // Fast path for the usual block of 32, and no other length: a copy with no loop over a run.
  // Choosing scales is 1.14 times as fast with it on AVX2, and choosing and quantizing 1.05 times.
  if (run == 32) return FindRunRangesOf<32>(values, run, count, ranges);
  FindRunRangesOf<0>(values, run, count, ranges);
}

/// Magnitudes are in the order of their bits.
inline bool DivideMaxAbs(const RunRanges& ranges, float divisor, std::int32_t least,
                         float* scales) noexcept {
  I32 too_small{};
  for (std::size_t i = 0; i < RunRanges::kMost; i += kLanes) {
    const I32 max_abs =
        Max(LoadRegister<I32>(ranges.lows + i) & INT32_MAX, LoadRegister<I32>(ranges.highs + i));
    too_small |= Mask(max_abs <= least);
    StoreFirst<sizeof(F32)>(scales + i, Quotient(BitCast<F32>(max_abs), Splat(divisor)));
  }
  return !Any(BitCast<I8>(too_small));
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
