// Cuts a tensor into stretches that a kernel can take, each with its scales and zero points.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/kernels.hpp"
#include "quantmath/tensor/layout.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Every layout is a sequence of equal lines, along which the parameter index steps once every
/// `run` elements.
struct Lines {
  std::size_t size, run;
};

constexpr Lines LinesOf(Layout layout) noexcept {
  if (layout.block == 0) return {layout.length * layout.inner, layout.inner};
  if (layout.inner == 1) return {layout.length, Min(layout.block, layout.length)};
  return {layout.inner, 1};
}

/// Calls visit(begin, end, first_param) for each stretch of lines that have the same parameters.
template <class Visit>
void ForEachStretch(Layout layout, Visit visit) {
  if (layout.block == 0) return visit(0, layout.Count(), 0);
  const std::size_t height = layout.inner == 1 ? layout.length : layout.block;
  const std::size_t params_per_line = layout.inner == 1 ? layout.Blocks() : layout.inner;
  std::size_t begin = 0;
  std::size_t first_param = 0;
  for (std::size_t slice = 0; slice < layout.outer; ++slice) {
    for (std::size_t left = layout.length; left > 0; left -= Min(height, left)) {
      const std::size_t end = begin + Min(height, left) * layout.inner;
      visit(begin, end, first_param);
      begin = end;
      first_param += params_per_line;
    }
  }
}

/// For short runs or short lines: spells out the parameters of each element, a buffer at a time.
template <class Visit>
void WalkSpelledOut(Layout layout, const float* scales, const std::int32_t* zero_points,
                    Visit visit) {
  constexpr std::size_t kCapacity = 256;
  float lane_scales[kCapacity];
  std::int32_t lane_zero_points[kCapacity];
  std::size_t done = 0;
  std::size_t filled = 0;
  const auto flush = [&](std::size_t end) {
    visit(done, end,
          ColumnParams{lane_scales, zero_points != nullptr ? lane_zero_points : nullptr, filled});
    done = end;
    filled = 0;
  };
  // A buffer of whole lines serves for all of a long stretch. It is best if it is whole blocks too.
  const Lines lines = LinesOf(layout);
  std::size_t period = lines.size;
  while (period <= kCapacity / 2) period *= 2;

  ForEachStretch(layout, [&](std::size_t begin, std::size_t end, std::size_t first_param) {
    const bool repeats = period <= kCapacity && end - begin > period;
    if (repeats && filled != 0) flush(begin);
    const std::size_t stop = repeats ? begin + period : end;
    for (std::size_t i = begin, param = first_param, in_run = 0, in_line = 0; i < stop; ++i) {
      if (filled == kCapacity) flush(i);
      lane_scales[filled] = scales[param];
      if (zero_points != nullptr) lane_zero_points[filled] = zero_points[param];
      ++filled;
      if (++in_run == lines.run) {
        in_run = 0;
        ++param;
      }
      if (++in_line == lines.size) {
        in_line = in_run = 0;
        param = first_param;
      }
    }
    if (repeats) flush(end);
  });
  if (filled != 0) flush(layout.Count());
}

/// Calls visit(begin, end, params) over the whole tensor in rising order, with RunParams or
/// ColumnParams. Empty zero points are all 0.
template <class Visit>
void Walk(Layout layout, const float* scales, Span<const std::int32_t> zero_points, Visit visit) {
  if (layout.Count() == 0) return;
  if (layout.block == 0 && layout.length == 1) layout = {1, 1, layout.Count(), 0};
  const auto zero_points_from = [&](std::size_t first) {
    return zero_points.empty() ? nullptr : zero_points.data() + first;
  };
  const Lines lines = LinesOf(layout);
  if constexpr (kernels::kShortStretch > 0) {
    if (lines.run == 1 ? lines.size < 4 * kernels::kShortStretch
                       : lines.run < kernels::kShortStretch) {
      return WalkSpelledOut(layout, scales, zero_points_from(0), visit);
    }
  }
  ForEachStretch(layout, [&](std::size_t begin, std::size_t end, std::size_t first) {
    if (lines.run == 1) {
      return visit(begin, end, ColumnParams{scales + first, zero_points_from(first), lines.size});
    }
    for (; begin < end; begin += lines.size) {
      visit(begin, begin + lines.size,
            RunParams{scales + first, zero_points_from(first), lines.run});
    }
  });
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
