// Cuts a tensor into stretches that a kernel can take, each with its scales and zero points.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/kernels.hpp"
#include "quantmath/tensor/layout.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Every layout is a sequence of equal lines. Along a line the parameter index starts at
/// FirstParam, and steps once every `run` elements.
class Lines {
 public:
  explicit Lines(Layout layout) noexcept : layout_(layout) {}

  [[nodiscard]] std::size_t Size() const noexcept {
    return layout_.block == 0   ? layout_.length * layout_.inner
           : layout_.inner == 1 ? layout_.length
                                : layout_.inner;
  }
  [[nodiscard]] std::size_t Run() const noexcept {
    return layout_.block == 0   ? layout_.inner
           : layout_.inner == 1 ? Min(layout_.block, layout_.length)
                                : 1;
  }
  [[nodiscard]] std::size_t FirstParam() const noexcept { return first_param_; }

  void Next() noexcept {
    if (layout_.block == 0) return;
    if (layout_.inner == 1) {
      first_param_ += blocks_;
      return;
    }
    // A line is one index along the axis, and the parameters move on where a block ends.
    if (++along_ == layout_.length) along_ = 0;
    if (++in_block_ == layout_.block || along_ == 0) {
      in_block_ = 0;
      first_param_ += layout_.inner;
    }
  }

 private:
  Layout layout_;
  std::size_t blocks_ = layout_.block == 0 ? 0 : layout_.Blocks();
  std::size_t first_param_ = 0, along_ = 0, in_block_ = 0;
};

/// For short runs or short lines: spells out the parameters of each element, a buffer at a time.
template <class Visit>
void WalkSpelledOut(Layout layout, const float* scales, const std::int32_t* zero_points,
                    Visit visit) {
  constexpr std::size_t kCapacity = 256;
  float lane_scales[kCapacity];
  std::int32_t lane_zero_points[kCapacity];
  Lines lines(layout);
  const std::size_t size = lines.Size();
  const std::size_t run = lines.Run();
  // Per axis all lines are alike, so a buffer of whole lines serves again as it is.
  const bool repeats = layout.block == 0 && size <= kCapacity;
  const std::size_t width = repeats ? kCapacity / size * size : kCapacity;

  std::size_t param = 0;
  std::size_t in_run = 0;
  std::size_t in_line = 0;
  for (std::size_t begin = 0; begin < layout.Count(); begin += width) {
    const std::size_t count = Min(width, layout.Count() - begin);
    for (std::size_t i = 0; i < count && (begin == 0 || !repeats); ++i) {
      lane_scales[i] = scales[param];
      if (zero_points != nullptr) lane_zero_points[i] = zero_points[param];
      if (++in_run == run) {
        in_run = 0;
        ++param;
      }
      if (++in_line == size) {
        lines.Next();
        in_line = in_run = 0;
        param = lines.FirstParam();
      }
    }
    visit(begin, begin + count,
          LaneParams{lane_scales, zero_points != nullptr ? lane_zero_points : nullptr, begin});
  }
}

/// Calls visit(begin, end, params) over the whole tensor in rising order, with RunParams or
/// LaneParams. Empty zero points are all 0.
template <class Visit>
void Walk(Layout layout, const float* scales, Span<const std::int32_t> zero_points, Visit visit) {
  if (layout.Count() == 0) return;
  if (layout.block == 0 && layout.length == 1) layout = {1, 1, layout.Count(), 0};
  const auto zero_points_from = [&](std::size_t first) {
    return zero_points.empty() ? nullptr : zero_points.data() + first;
  };
  Lines lines(layout);
  const std::size_t size = lines.Size();
  const std::size_t run = lines.Run();
  if constexpr (kernels::kShortStretch > 0) {
    if (run == 1 ? size < 4 * kernels::kShortStretch : run < kernels::kShortStretch) {
      return WalkSpelledOut(layout, scales, zero_points_from(0), visit);
    }
  }
  for (std::size_t begin = 0; begin < layout.Count(); begin += size, lines.Next()) {
    const std::size_t first = lines.FirstParam();
    if (run == 1) {
      visit(begin, begin + size, LaneParams{scales + first, zero_points_from(first), begin});
    } else {
      visit(begin, begin + size, RunParams{scales + first, zero_points_from(first), run});
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
