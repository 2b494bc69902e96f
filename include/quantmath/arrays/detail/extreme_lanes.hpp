// The least and the greatest value of each lane.
#pragma once

#include "quantmath/arrays/extremes.hpp"
#include "quantmath/simd/simd.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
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

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
