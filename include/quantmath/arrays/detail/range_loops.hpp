// The extremes of an array of values, and of each column of a matrix.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/extremes.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Rows of values that start `stride` apart.
template <class Value>
struct Matrix {
  const Value* values;
  std::size_t rows, columns, stride;
};

/// The least and the greatest OrderKey of each column.
struct ColumnExtremes {
  std::int32_t* lows;
  std::int32_t* highs;
};

namespace plain {

template <class Value>
QUANTMATH_DETAIL_KERNEL Extremes FindExtremes(const Value* values, std::size_t begin,
                                              std::size_t end) noexcept {
  Extremes extremes = kNoExtremes;
  for (std::size_t i = begin; i < end; ++i) {
    extremes = Merge(extremes, ExtremesOf(Element<Value>::Read(values, i)));
  }
  return extremes;
}

/// Merges the extremes of each column into those found so far.
template <class Value>
QUANTMATH_DETAIL_KERNEL void MergeColumns(Matrix<Value> matrix, ColumnExtremes found) noexcept {
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t i = 0; i < matrix.columns; ++i) {
      const float value = Element<Value>::Read(matrix.values, row * matrix.stride + i);
      const Extremes merged = Merge({found.lows[i], found.highs[i]}, ExtremesOf(value));
      found.lows[i] = merged.low;
      found.highs[i] = merged.high;
    }
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

// Two ways to track the extremes of each lane. Each starts from a first register, and gives the
// OrderKey of its least and greatest value; a NaN shows in at least one of them.

/// Among floats of one sign the bits sort by magnitude, and unsigned they put the negative ones on
/// top, so three integer extremes hold both answers.
struct BitTracker {
  BitTracker() = default;
  explicit BitTracker(F32 first) noexcept
      : signed_max(BitCast<I32>(first)),
        unsigned_max(BitCast<U32>(first)),
        unsigned_min(unsigned_max) {}

  void Include(const BitTracker& other) noexcept {
    signed_max = Max(signed_max, other.signed_max);
    unsigned_max = Max(unsigned_max, other.unsigned_max);
    unsigned_min = Min(unsigned_min, other.unsigned_min);
  }
  [[nodiscard]] I32 Low() const noexcept {
    return OrderKey(BitCast<I32>(BitCast<I32>(unsigned_max) < 0 ? unsigned_max : unsigned_min));
  }
  [[nodiscard]] I32 High() const noexcept {
    return OrderKey(signed_max < 0 ? BitCast<I32>(unsigned_min) : signed_max);
  }

  I32 signed_max;
  U32 unsigned_max, unsigned_min;
};

template <class Register>
struct FloatTracker {
  FloatTracker() = default;
  explicit FloatTracker(Register first) noexcept : least_or_nan(first), greatest(first) {}

  void Include(const FloatTracker& other) noexcept {
    least_or_nan = MinOrNaN(least_or_nan, other.least_or_nan);
    greatest = MaxOfNumbers(greatest, other.greatest);
  }
  [[nodiscard]] I32 Low() const noexcept { return OrderKey(BitCast<I32>(least_or_nan)); }
  [[nodiscard]] I32 High() const noexcept { return Max(Low(), OrderKey(BitCast<I32>(greatest))); }

  Register least_or_nan, greatest;
};

using Tracker = std::conditional_t<kIsa.float_extremes, FloatTracker<F32>, BitTracker>;

/// Includes N registers of values in the first N trackers.
template <std::size_t N, std::size_t kTrackers>
QUANTMATH_DETAIL_INLINE void Track(Group<Tracker, kTrackers>& trackers,
                                   const Group<F32, N>& values) noexcept {
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) trackers.at[r].Include(Tracker(LoadedOnce(values.at[r])));
}

template <class Value>
struct ExtremesKernel {
  using In = Value;
  using Out = Reduction;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    return LoadValues<N>(values, i);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t /*i*/, const Group<F32, N>& lanes) noexcept {
    Track(trackers, lanes);
  }
  /// VectorLoop leaves nothing over of an array that fills a register.
  void Scalar(std::size_t /*i*/, std::size_t /*stop*/) const noexcept {}

  const Value* values;
  Group<Tracker, 4> trackers;
};

template <class Value>
QUANTMATH_DETAIL_KERNEL Extremes FindExtremes(const Value* values, std::size_t begin,
                                              std::size_t end) noexcept {
  if (end - begin < kLanes) return plain::FindExtremes(values, begin, end);
  ExtremesKernel<Value> kernel{values, Repeat<4>(Tracker(LoadValueLanes(values, begin)))};
  VectorLoop(kernel, begin, end);
  Group<Tracker, 4>& trackers = kernel.trackers;
  trackers.at[0].Include(trackers.at[1]);
  trackers.at[2].Include(trackers.at[3]);
  trackers.at[0].Include(trackers.at[2]);
  return {ReduceMin(trackers.at[0].Low()), ReduceMax(trackers.at[0].High())};
}

inline constexpr int kFirstLevel = 3;
inline constexpr int kSecondLevel = 2;

/// Asks for the group that is `ahead` elements on, which may be outside the array, to be in this
/// cache.
template <int kCache, class T>
QUANTMATH_DETAIL_INLINE void PrefetchGroup(const T* group, std::size_t ahead) noexcept {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(group) + ahead * sizeof(T);
  for (std::size_t offset = 0; offset < kGroupSize * sizeof(T); offset += kCacheLine) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset), 0, kCache);
  }
}

/// Goes down a band of rows for each group of columns, so that its trackers stay in registers.
/// Hardware prefetchers do not follow such a walk, so each band asks for the next.
template <class Value>
struct BandKernel {
  using In = Value;
  using Out = Reduction;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<Tracker, N> Compute(std::size_t i) const noexcept {
    Group<Tracker, N> trackers;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      trackers.at[r] = Tracker(LoadValueLanes(band.values, i + r * kLanes));
    for (std::size_t row = 0; row < band.rows; ++row) {
      const Value* first = band.values + row * band.stride + i;
      if constexpr (N == 4) PrefetchGroup<kSecondLevel>(first, band.rows * band.stride);
      Track(trackers, LoadValues<N>(first, 0));
    }
    return trackers;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i,
                                     const Group<Tracker, N>& trackers) const noexcept {
    Group<I32, N> lows = LoadCodes<N>(found.lows, i);
    Group<I32, N> highs = LoadCodes<N>(found.highs, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      lows.at[r] = Min(lows.at[r], trackers.at[r].Low());
      highs.at[r] = Max(highs.at[r], trackers.at[r].High());
    }
    StoreWords(found.lows + i, lows);
    StoreWords(found.highs + i, highs);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    const Matrix<Value> columns{band.values + i, band.rows, stop - i, band.stride};
    plain::MergeColumns(columns, {found.lows + i, found.highs + i});
  }

  Matrix<Value> band;
  ColumnExtremes found;
};

template <class Value>
QUANTMATH_DETAIL_KERNEL void MergeColumns(Matrix<Value> matrix, ColumnExtremes found) noexcept {
  constexpr std::size_t kBandRows = 16;
  for (std::size_t top = 0; top < matrix.rows; top += kBandRows) {
    const Matrix<Value> band{matrix.values + top * matrix.stride, Min(kBandRows, matrix.rows - top),
                             matrix.columns, matrix.stride};
    const BandKernel<Value> kernel{band, found};
    VectorLoop(kernel, 0, matrix.columns);
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
