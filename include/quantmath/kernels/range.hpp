// The extremes of a stretch of values, and of each column of a matrix.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/plain.hpp"
#include "quantmath/lanes/load.hpp"
#include "quantmath/lanes/store.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

// Two ways to track the extremes of each lane. Each starts from a first register, and gives the
// OrderKey of its least and greatest value; a NaN shows in at least one of them.

/// Among floats of one sign the bits sort by magnitude, and unsigned they put the negative ones on
/// top, so three integer extremes hold both answers.
struct BitTracker {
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
  ForEach(Registers<N>{}, [&](std::size_t r) { trackers.at[r].Include(Tracker(values.at[r])); });
}

template <class Value>
QUANTMATH_DETAIL_KERNEL Extremes FindExtremes(const Value* values, std::size_t begin,
                                              std::size_t end) noexcept {
  if (end - begin < kLanes) return plain::FindExtremes(values, begin, end);
  Group<Tracker, 4> trackers = Repeat(Registers<4>{}, Tracker(LoadOne(values, begin)));
  Sweep<Value, ReadOnly>(
      begin, end, [&](std::size_t i, auto count) { Track(trackers, Load(count, values, i)); },
      [](std::size_t /*i*/, std::size_t /*stop*/) {});
  trackers.at[0].Include(trackers.at[1]);
  trackers.at[2].Include(trackers.at[3]);
  trackers.at[0].Include(trackers.at[2]);
  return {ReduceMin(trackers.at[0].Low()), ReduceMax(trackers.at[0].High())};
}

/// Asks for the block that is `ahead` elements on, which may be outside the array.
template <class T>
QUANTMATH_DETAIL_INLINE void PrefetchGroup(const T* block, std::size_t ahead) noexcept {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(block) + ahead * sizeof(T);
  for (std::size_t line = 0; line < kGroupSize * sizeof(T); line += kCacheLine) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address + line), 0, 2);
  }
}

/// Goes down a band of rows for each block of columns, so that its trackers stay in registers.
/// Hardware prefetchers do not follow such a walk, so each band asks for the next.
template <class Value>
QUANTMATH_DETAIL_KERNEL void MergeColumns(const Value* values, std::size_t rows, std::size_t stride,
                                          std::size_t begin, std::size_t end, std::int32_t* lows,
                                          std::int32_t* highs) noexcept {
  constexpr std::size_t kBand = 16;
  for (std::size_t top = 0; top < rows; top += kBand) {
    const Value* band = values + top * stride;
    const std::size_t height = Min(kBand, rows - top);
    Sweep<Value, ReadOnly>(
        begin, end,
        [=](std::size_t i, auto count) {
          auto trackers = Map([](F32 first) { return Tracker(first); }, Load(count, band, i));
          for (std::size_t row = 0; row < height; ++row) {
            if constexpr (count == 4) PrefetchGroup(band + row * stride + i, height * stride);
            Track(trackers, Load(count, band, row * stride + i));
          }
          StoreWords(lows + i,
                     Map([](I32 low, const Tracker& found) { return Min(low, found.Low()); },
                         Load(count, lows, i), trackers));
          StoreWords(highs + i,
                     Map([](I32 high, const Tracker& found) { return Max(high, found.High()); },
                         Load(count, highs, i), trackers));
        },
        [=](std::size_t i, std::size_t stop) {
          plain::MergeColumns(band, height, stride, i, stop, lows, highs);
        });
  }
}

template <class Code>
QUANTMATH_DETAIL_KERNEL bool AllWithin(const Code* codes, std::size_t begin, std::size_t end,
                                       Limits limits) noexcept {
  I32 outside{};
  bool rest_within = true;
  Sweep<Code, ReadOnly>(
      begin, end,
      [&](std::size_t i, auto count) {
        const auto lanes = Load(count, codes, i);
        ForEach(count, [&](std::size_t r) {
          outside |= (lanes.at[r] < limits.min) | (lanes.at[r] > limits.max);
        });
      },
      [&](std::size_t i, std::size_t stop) {
        rest_within = plain::AllWithin(codes, i, stop, limits);
      });
  return rest_within && !Any(BitCast<I8>(outside));
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
