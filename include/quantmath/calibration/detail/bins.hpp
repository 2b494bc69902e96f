// The bins of a histogram, and counting values into them.
//
// A bin is the floats that share a sign, an exponent and six fraction bits. So the bins are fixed
// before any data is seen, and each is at most 1/64 of its value wide.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/arrays/detail/strips.hpp"

namespace quantmath::detail {

inline constexpr int kBinShift = 17;
inline constexpr std::int32_t kBinsPerOctave = 1 << (23 - kBinShift);
/// Bins are numbered in the order of their values. This one counts the zeros of both signs, so the
/// one before it stays empty.
inline constexpr std::int32_t kZeroBin = 256 * kBinsPerOctave;
inline constexpr std::int32_t kBinCount = 2 * kZeroBin;
/// Zeros are common, and a counter cannot be raised as fast as they come. So they take turns among
/// this many spare ones.
inline constexpr std::int32_t kSpareBins = 16;

/// How many values are exactly the least, if that is in a negative bin, and how many the greatest,
/// if that is in a positive one. Masks and clamped values pile up there.
struct Piles {
  std::uint64_t at_low, at_high;
};

/// All zeros is an empty histogram.
struct Bins {
  std::uint64_t counts[kBinCount + kSpareBins];  ///< Between calls, the spare ones are 0.
  std::uint64_t finite, non_finite;
  Extremes extremes;  ///< Of the finite values, if there are any.
  Piles piles;
};

inline namespace QUANTMATH_DETAIL_TARGET {

/// The bin of an OrderKey, or of a vector of them.
template <class Int>
constexpr Int BinOf(Int key) noexcept {
  return (key >> kBinShift) + kZeroBin;
}

/// The bin of the same magnitudes with the other sign.
constexpr std::int32_t Mirror(std::int32_t bin) noexcept { return kBinCount - 1 - bin; }

/// The extremes of the negated values.
constexpr Extremes Mirror(Extremes extremes) noexcept { return {~extremes.high, ~extremes.low}; }

/// The first and the last float of a bin, cut to the extremes. The bin at zero is one point, since
/// it holds only the tiniest subnormals beside it.
constexpr Range EdgesOf(std::int32_t bin, Extremes extremes) noexcept {
  const std::int32_t first = (bin - kZeroBin) * (1 << kBinShift);
  const std::int32_t last = bin == kZeroBin ? first : first + ((1 << kBinShift) - 1);
  return ToRange(
      {Clamp(first, extremes.low, extremes.high), Clamp(last, extremes.low, extremes.high)});
}

/// The counter for the bits of a float, or for a vector of them.
template <class Int>
constexpr Int CounterOf(Int bits, Int spare) noexcept {
  return (bits & INT32_MAX) < (1 << kBinShift) ? kBinCount + spare : BinOf(OrderKey(bits));
}

/// Counts at most kStripLength values. Finding their counters first leaves a loop with no branch.
template <class = void>
QUANTMATH_DETAIL_KERNEL void CountStrip(const float* values, std::size_t count,
                                        std::uint64_t* counts) noexcept {
  std::int32_t counters[kStripLength];
  std::size_t i = 0;
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  constexpr std::int32_t kTurns[kSpareBins] = {0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
  for (; i + kSpareBins <= count; i += kSpareBins) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t turn = 0; turn < kSpareBins; turn += kLanes) {
      const I32 bits = LoadedOnce(LoadRegister<I32>(values + i + turn));
      StoreFirst<sizeof(I32)>(counters + i + turn,
                              CounterOf(bits, LoadRegister<I32>(kTurns + turn)));
    }
  }
#endif
  for (; i < count; ++i)
    counters[i] = CounterOf(BitCast<std::int32_t>(BitsOf(LoadNumber(values + i))),
                            static_cast<std::int32_t>(i % kSpareBins));
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  QUANTMATH_DETAIL_UNROLL
#endif
  for (i = 0; i < count; ++i) ++counts[counters[i]];
}

/// How many of at most kStripLength values have this OrderKey.
template <class = void>
QUANTMATH_DETAIL_KERNEL std::uint64_t CountEqual(const float* values, std::size_t count,
                                                 std::int32_t key) noexcept {
  const std::int32_t bits = OrderKey(key);
  std::int32_t equal = 0;
  std::size_t i = 0;
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  I32 lanes{};
  QUANTMATH_DETAIL_UNROLL
  for (; i + kLanes <= count; i += kLanes) lanes -= Mask(LoadRegister<I32>(values + i) == bits);
  for (std::size_t lane = 0; lane < kLanes; ++lane) equal += static_cast<std::int32_t>(lanes[lane]);
#endif
  for (; i < count; ++i)
    equal += BitCast<std::int32_t>(BitsOf(LoadNumber(values + i))) == bits ? 1 : 0;
  return static_cast<std::uint64_t>(equal);
}

/// Whether the greatest of some new values joins or replaces the pile at the greatest so far.
constexpr bool ReachesPile(Extremes added, Extremes seen) noexcept {
  return BinOf(added.high) > kZeroBin && added.high >= seen.high;
}

/// Notes `count` more finite values. Of their piles, only those that ReachesPile accepts are read.
inline void AddFinite(Bins& bins, std::uint64_t count, Extremes extremes, Piles piles) noexcept {
  if (count == 0) return;
  const Extremes seen = bins.extremes;
  if (ReachesPile(Mirror(extremes), Mirror(seen)))
    bins.piles.at_low = piles.at_low + (extremes.low == seen.low ? bins.piles.at_low : 0);
  if (ReachesPile(extremes, seen))
    bins.piles.at_high = piles.at_high + (extremes.high == seen.high ? bins.piles.at_high : 0);
  bins.extremes = bins.finite == 0 ? extremes : Merge(seen, extremes);
  bins.finite += count;
}

template <class = void>
void ObserveStrip(Bins& bins, const float* values, std::size_t count) noexcept {
  CountStrip(values, count, bins.counts);
  const Extremes extremes = kernels::FindExtremes(values, 0, count);
  if (const Range range = ToRange(extremes); IsFinite(range.min) && IsFinite(range.max)) {
    // Most strips reach neither pile, and need no further pass.
    Piles piles{};
    if (ReachesPile(Mirror(extremes), Mirror(bins.extremes)))
      piles.at_low = CountEqual(values, count, extremes.low);
    if (ReachesPile(extremes, bins.extremes))
      piles.at_high = CountEqual(values, count, extremes.high);
    return AddFinite(bins, count, extremes, piles);
  }
  // NaN and the infinities were counted in the first and last octave, where nothing looks.
  for (std::size_t i = 0; i < count; ++i) {
    if (const float value = LoadNumber(values + i); IsFinite(value)) {
      AddFinite(bins, 1, ExtremesOf(value), {1, 1});
    } else {
      ++bins.non_finite;
    }
  }
}

inline void EnforceRoomIn(const Bins& bins, const char* name, std::uint64_t count) {
  const std::uint64_t room = UINT64_MAX - bins.finite - bins.non_finite;
  kEnforce(count <= room, ErrorCode::SizeMismatch, name, " has ", count,
           " values; the histogram has room for ", room, " more");
}

template <class = void>
void Observe(Bins& bins, const Source<float>& values) {
  CheckPointer(kEnforce, "values", values.array);
  EnforceRoomIn(bins, "values", values.array.size());
  // ForEachStrip would hand over an array of floats whole.
  float room[kStripLength];
  for (std::size_t first = 0; first < values.array.size(); first += kStripLength) {
    const std::size_t count = Min(kStripLength, values.array.size() - first);
    ObserveStrip(bins, values.Read(first, count, room), count);
  }
  for (std::int32_t spare = kBinCount; spare < kBinCount + kSpareBins; ++spare) {
    bins.counts[kZeroBin] += bins.counts[spare];
    bins.counts[spare] = 0;
  }
}

/// `other` may be `bins` itself.
inline void MergeBins(Bins& bins, const Bins& other) {
  EnforceRoomIn(bins, "other", other.finite + other.non_finite);
  for (std::int32_t bin = 0; bin < kBinCount; ++bin) bins.counts[bin] += other.counts[bin];
  bins.non_finite += other.non_finite;
  AddFinite(bins, other.finite, other.extremes, other.piles);
}

/// Those of 0 if there are no finite values.
constexpr Extremes FiniteExtremes(const Bins& bins) noexcept {
  return bins.finite == 0 ? Extremes{0, 0} : bins.extremes;
}
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
