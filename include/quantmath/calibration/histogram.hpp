// What is known of a tensor's values after one pass over them.
#pragma once

#include <cstdint>

#include "quantmath/arrays/detail/array_types.hpp"
#include "quantmath/calibration/detail/bins.hpp"
#include "quantmath/core/real.hpp"

namespace quantmath {
namespace detail {

/// Lets the solver read a Histogram.
struct BinsAccess {
  template <class Histogram>
  QUANTMATH_DETAIL_MEMBER static const Bins& Of(const Histogram& histogram) noexcept {
    return histogram.bins_;
  }
};

inline namespace QUANTMATH_DETAIL_TARGET {

/// ceil(percent * count / 100), within [1, count]. Requires a count above 0.
inline std::uint64_t RankOf(double percent, std::uint64_t count) noexcept {
  // 99.9 as a double is not quite 99.9. The last factor keeps that from adding one to a whole rank.
  const Real rank = percent * RealOf(count) / 100 * (1 - 0x1p-51_d);
  if (!(percent < 100)) return count;
  const auto whole = static_cast<std::uint64_t>(rank.value);
  return Clamp<std::uint64_t>(RealOf(whole) < rank ? whole + 1 : whole, 1, count);
}

enum class Measure { Values, Magnitudes };

/// Takes the values of a bin to be spread evenly over it.
inline float Percentile(const Bins& bins, double percent, Measure measure) {
  kEnforce(IsFiniteAndNotNegative(percent) && percent <= 100, ErrorCode::BadRange, "percentile",
           " is ", percent, "; it must be in [0, 100]");
  if (bins.finite == 0) return 0;
  const bool folds = measure == Measure::Magnitudes;
  Extremes extremes = bins.extremes;
  const bool least_is_known = !folds || extremes.low >= 0 || extremes.high < 0;
  if (folds)
    extremes = {Max<std::int32_t>(Max(extremes.low, Mirror(extremes).low), 0),
                Max(extremes.high, Mirror(extremes).high)};

  std::uint64_t rank = RankOf(percent, bins.finite);
  if (rank == bins.finite) return ToRange(extremes).max;
  if (rank == 1 && least_is_known) return ToRange(extremes).min;
  for (std::int32_t bin = BinOf(extremes.low);; ++bin) {
    const std::uint64_t count = bins.counts[bin] + (folds ? bins.counts[Mirror(bin)] : 0);
    if (rank <= count) {
      const Range edges = EdgesOf(bin, extremes);
      const Real share = (RealOf(rank) - 0.5_d) / RealOf(count);
      return ToSingle((edges.min + share * (Real(edges.max) - edges.min)).value);
    }
    rank -= count;
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

/// Counts values in fixed bins, each within 1/64 of its value. What it holds does not depend on the
/// order of the values, or on how they were split among calls and merged histograms.
///
/// It takes 256 KiB and allocates nothing, so keep it static or on the heap. It holds up to 2^64 -
/// 1 values; more are an error.
class Histogram {
 public:
  QUANTMATH_DETAIL_MEMBER constexpr Histogram() noexcept : bins_{} {}

  /// Takes what FindRange takes. NaN and the infinities are only counted.
  template <class Values = detail::NotAnArray>
  QUANTMATH_DETAIL_MEMBER void Add(const Values& values) {
    if constexpr (detail::AssertFloats<const Values>())
      detail::Observe(bins_, detail::EnforceSource(values));
  }

  /// Adds all that `other` has seen.
  QUANTMATH_DETAIL_MEMBER void Merge(const Histogram& other) {
    detail::MergeBins(bins_, other.bins_);
  }

  /// Of the finite values.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER std::uint64_t Count() const noexcept {
    return bins_.finite;
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER std::uint64_t NonFiniteCount() const noexcept {
    return bins_.non_finite;
  }

  /// FindRange of the finite values: exact, and {0, 0} for none.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER Range FiniteRange() const noexcept {
    return detail::ToRange(detail::FiniteExtremes(bins_));
  }

  /// Estimates the ceil(p * Count() / 100)-th smallest value, for p in [0, 100]. The result is
  /// within FiniteRange, whose ends are those for 0 and 100.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER float Percentile(double p) const {
    return detail::Percentile(bins_, p, detail::Measure::Values);
  }

  /// The same for the magnitudes of the values.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER float MagnitudePercentile(double p) const {
    return detail::Percentile(bins_, p, detail::Measure::Magnitudes);
  }

 private:
  friend struct detail::BinsAccess;
  detail::Bins bins_;
};

}  // namespace quantmath
