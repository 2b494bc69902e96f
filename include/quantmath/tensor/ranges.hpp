// The range of every channel or block of a tensor, in the order of their scales.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/kernels.hpp"
#include "quantmath/tensor/layout.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Calls emit(extremes) for each group of `width` columns of a matrix, from the left.
template <class Value, class Emit>
void ForEachColumnGroup(const Value* values, std::size_t rows, std::size_t groups,
                        std::size_t width, Emit& emit) {
  const std::size_t stride = groups * width;
  if (groups == 1) return emit(kernels::FindExtremes(values, 0, rows * width));

  // Wide groups are scanned along their rows, and narrow ones down their columns.
  constexpr std::size_t kStrip = kernels::kShortStretch > 0 ? 512 : 1;
  if (width >= 4 * kernels::kShortStretch || rows == 1) {
    for (std::size_t group = 0; group < groups; ++group) {
      Extremes found = kNoExtremes;
      for (std::size_t row = 0; row < rows; ++row) {
        found =
            Merge(found, kernels::FindExtremes(values + row * stride + group * width, 0, width));
      }
      emit(found);
    }
    return;
  }

  // Short rows are joined, `fold` at a time, so that they fill registers.
  const std::size_t fold =
      Clamp<std::size_t>(kStrip / 2 / stride, 1, Max<std::size_t>(rows / 4, 1));
  for (std::size_t first = 0; first < stride; first += kStrip / width * width) {
    const std::size_t columns = Min(kStrip / width * width, stride - first);
    std::int32_t lows[kStrip];
    std::int32_t highs[kStrip];
    for (std::size_t i = 0; i < fold * columns; ++i) {
      lows[i] = kNoExtremes.low;
      highs[i] = kNoExtremes.high;
    }
    kernels::MergeColumns(values + first, rows / fold, fold * stride, 0, fold * columns, lows,
                          highs);
    if (rows % fold != 0) {
      kernels::MergeColumns(values + rows / fold * fold * stride, 1, 0, 0, rows % fold * stride,
                            lows, highs);
    }
    for (std::size_t group = 0; group < columns; group += width) {
      Extremes found = kNoExtremes;
      for (std::size_t copy = group; copy < fold * columns; copy += columns) {
        for (std::size_t i = copy; i < copy + width; ++i) found = Merge(found, {lows[i], highs[i]});
      }
      emit(found);
    }
  }
}

/// Calls visit(index, range) for each channel or block, in rising order.
template <class Value, class Visit>
void ForEachRange(const Value* values, Layout layout, Visit visit) {
  std::size_t index = 0;
  const auto emit = [&](Extremes extremes) { visit(index++, ToRange(extremes)); };
  if (layout.Count() == 0) {
    while (index < layout.ParamCount()) emit(kNoExtremes);
  } else if (layout.block == 0) {
    ForEachColumnGroup(values, layout.outer, layout.length, layout.inner, emit);
  } else {
    for (std::size_t outer = 0; outer < layout.outer; ++outer) {
      for (std::size_t left = layout.length; left > 0;) {
        const std::size_t rows = Min(layout.block, left);
        ForEachColumnGroup(values, rows, layout.inner, 1, emit);
        values += rows * layout.inner;
        left -= rows;
      }
    }
  }
}

template <class Value, class Element>
void FindRanges(Span<const Value> values, Span<Element> ranges, Layout layout) {
  static_assert(std::is_same_v<Element, Range>, "quantmath: use an array of Range for the ranges");
  if constexpr (AssertValue<Value>() && std::is_same_v<Element, Range>) {
    EnforceShaped("values", values, layout);
    CheckSize(kEnforce, "ranges", ranges, layout.ParamCount(), layout.ParamReason());
    EnforceApart("values", values, "ranges", ranges);
    ForEachRange(values.data(), layout, [&](std::size_t i, Range range) { ranges[i] = range; });
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// FindRange for each index along the axis.
template <class Values, class Ranges>
void FindRangePerAxis(const Values& values, Ranges&& ranges, ShapeArg shape, int axis) {
  detail::FindRanges(detail::Input(values), detail::Output(ranges),
                     detail::PerAxisLayout(detail::kEnforce, shape, axis));
}

/// FindRange for each of the BlockCount blocks.
template <class Values, class Ranges>
void FindRangeBlocked(const Values& values, Ranges&& ranges, ShapeArg shape, int axis,
                      SizeArg block_size) {
  detail::FindRanges(detail::Input(values), detail::Output(ranges),
                     detail::BlockedLayout(detail::kEnforce, shape, axis, block_size));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
