// The range of an array, or of every channel or block of a tensor in the order of their scales.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/array_types.hpp"
#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/arrays/layout.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// In the next three functions, each `width` neighbouring columns of a matrix are a channel. They
// call emit(extremes) for each channel, from the left.

/// For wide channels.
template <class Value, class Emit>
void ScanAlongRows(const Matrix<Value>& matrix, std::size_t width, Emit& emit) {
  for (std::size_t first = 0; first < matrix.columns; first += width) {
    Extremes found = kNoExtremes;
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      const Value* start = matrix.values + row * matrix.stride + first;
      found = Merge(found, kernels::FindExtremes(start, 0, width));
    }
    emit(found);
  }
}

inline constexpr std::size_t kMostColumns = 2 * kJoinedWidth;

/// Fast path for narrow channels: it tracks a register of columns at once, and joins narrow rows.
/// On AVX2 it is 34 times as fast along the last axis, and joining gains 24 times on rows of 3.
/// Requires at most kMostColumns columns.
template <class Value, class Emit>
void ScanDownColumns(const Matrix<Value>& matrix, std::size_t width, Emit& emit) {
  const bool gapless = matrix.columns == matrix.stride;
  const std::size_t joined = gapless ? RowsToJoin(matrix.rows, matrix.columns) : 1;
  const Matrix<Value> whole_rows{matrix.values, matrix.rows / joined, joined * matrix.columns,
                                 joined * matrix.stride};

  std::int32_t lows[kMostColumns];
  std::int32_t highs[kMostColumns];
  for (std::size_t i = 0; i < whole_rows.columns; ++i) {
    lows[i] = kNoExtremes.low;
    highs[i] = kNoExtremes.high;
  }
  kernels::MergeColumns(whole_rows, {lows, highs});
  if (const std::size_t left = matrix.rows % joined * matrix.columns; left != 0) {
    const Matrix<Value> last_row{matrix.values + whole_rows.rows * whole_rows.stride, 1, left,
                                 left};
    kernels::MergeColumns(last_row, {lows, highs});
  }

  for (std::size_t first = 0; first < matrix.columns; first += width) {
    Extremes found = kNoExtremes;
    for (std::size_t copy = first; copy < whole_rows.columns; copy += matrix.columns) {
      for (std::size_t i = copy; i < copy + width; ++i) found = Merge(found, {lows[i], highs[i]});
    }
    emit(found);
  }
}

/// Requires rows without gaps.
template <class Value, class Emit>
void ScanChannels(const Matrix<Value>& matrix, std::size_t width, Emit& emit) {
  if (matrix.columns == width)
    return emit(kernels::FindExtremes(matrix.values, 0, matrix.rows * width));
  if constexpr (kernels::kLeastRun > 0) {
    if (width < 4 * kernels::kLeastRun && matrix.rows > 1) {
      const std::size_t strip = kMostColumns / width * width;
      for (std::size_t first = 0; first < matrix.columns; first += strip) {
        const std::size_t columns = Min(strip, matrix.columns - first);
        ScanDownColumns(Matrix<Value>{matrix.values + first, matrix.rows, columns, matrix.stride},
                        width, emit);
      }
      return;
    }
  }
  ScanAlongRows(matrix, width, emit);
}

/// Calls visit(index, range) for each channel or block, in rising order.
template <class Value, class Visit>
void ForEachRange(const Value* values, Layout layout, Visit visit) {
  std::size_t index = 0;
  const auto emit = [&](Extremes extremes) { visit(index++, ToRange(extremes)); };
  if (layout.Count() == 0) {
    while (index < layout.ParamCount()) emit(kNoExtremes);
  } else if (layout.block == 0) {
    const std::size_t slice = layout.length * layout.inner;
    ScanChannels(Matrix<Value>{values, layout.outer, slice, slice}, layout.inner, emit);
  } else {
    for (std::size_t outer = 0; outer < layout.outer; ++outer) {
      for (std::size_t left = layout.length; left > 0;) {
        const std::size_t rows = Min(layout.block, left);
        if (layout.inner == 1) {
          emit(kernels::FindExtremes(values, 0, rows));
        } else {
          ScanChannels(Matrix<Value>{values, rows, layout.inner, layout.inner}, 1, emit);
        }
        values += rows * layout.inner;
        left -= rows;
      }
    }
  }
}

template <class Value, class Element>
void FindRanges(View<const Value> values, View<Element> ranges, Layout layout) {
  static_assert(!AssertArrays<Element>() || std::is_same_v<Element, Range>,
                "quantmath: use an array of Range for the ranges");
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

/// The least and the greatest value, not widened to zero: {0, 0} for no values, {NaN, NaN} if any
/// is NaN, and +0 for either zero. The values may be an AnySpan.
template <class Values = detail::NotAnArray>
Range FindRange(const Values& values) {
  detail::Extremes found = detail::kNoExtremes;
  if constexpr (!detail::AssertFloats<const Values>()) {
    return {};
  } else if constexpr (detail::kTakesStrips<const Values>) {
    const detail::Source<float> in = detail::EnforceSource(values);
    detail::CheckPointer(detail::kEnforce, "values", in.array);
    detail::ForEachStrip(in, in.array.size(),
                         [&](std::size_t /*first*/, const float* strip, std::size_t count) {
                           found = Merge(found, detail::kernels::FindExtremes(strip, 0, count));
                         });
  } else {
    const auto in = detail::Input(values);
    detail::CheckPointer(detail::kEnforce, "values", in);
    found = detail::kernels::FindExtremes(in.data(), 0, in.size());
  }
  return detail::ToRange(found);
}

/// Fills an array of Range with FindRange of the values at each index along the axis.
template <class Values = detail::NotAnArray, class Ranges = detail::NotAnArray>
void FindRangePerAxis(const Values& values, Ranges&& ranges, ShapeArg shape, AxisArg axis) {
  detail::FindRanges(detail::Input(values), detail::Output(ranges),
                     detail::PerAxisLayout(detail::kEnforce, shape, axis));
}

/// Fills an array of Range with FindRange of each of the BlockCount blocks.
template <class Values = detail::NotAnArray, class Ranges = detail::NotAnArray>
void FindRangeBlocked(const Values& values, Ranges&& ranges, ShapeArg shape, AxisArg axis,
                      SizeArg block_size) {
  detail::FindRanges(detail::Input(values), detail::Output(ranges),
                     detail::BlockedLayout(detail::kEnforce, shape, axis, block_size));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
