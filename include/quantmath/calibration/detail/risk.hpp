// Whether a grid that looks better than min/max's could in truth be worse.
//
// The search takes each bin to be evenly filled, but a bin may hold one value many times, as with
// padding or pixels. Wherever its values lie, a bin's error has bounds. The worst case of all bins
// at once would rule out most gains at 8 bits, so this file weighs the ways in which bins do
// mislead: each on its own, by chance, and all together, when the values lie on min/max's grid or,
// like integers, at the start of their bins.
#pragma once

#include <cstdint>

#include "quantmath/calibration/detail/error_model.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The squared error of a mass if it is spread evenly, and its bounds if it is not.
struct ErrorBounds {
  Real least, even, most;
  Real at_start;  ///< If all its values are its lowest.
};

/// Whether the bins up to this mass are at most a quarter of a step wide.
inline bool IsNarrow(Mass mass, Real scale) noexcept { return mass.high < 16 * scale; }

inline ErrorBounds BoundsOf(Mass mass, Real scale, Real last_code) noexcept {
  // The ends are widened by the rounding of a restored float, so that no smaller gain counts.
  const Real u = mass.low / scale * (1 - 0x1p-23_d);
  const Real v = mass.high / scale * (1 + 0x1p-23_d);
  const Real middle_code = NearestWithin((u + v) * 0.5_d, 0, last_code);
  const Real least = Square(middle_code - Clamp(middle_code, u, v));
  const Real code_of_u = NearestWithin(u, 0, last_code);
  const Real code_of_v = NearestWithin(v, 0, last_code);
  const Real at_ends = Max(Square(u - code_of_u), Square(v - code_of_v));
  const Real most = code_of_u < code_of_v ? Max<Real>(at_ends, 0.25_d) : at_ends;
  const Real weight = mass.count * Square(scale);
  return {weight * least, weight * MeanError(u, v, last_code), weight * most,
          weight * Square(u - code_of_u)};
}

/// Estimates what share of the values may lie exactly on a grid. Values off it fill the bins that
/// fit between two codes, so this compares their least error with what smooth data would give.
class OnGridShare {
 public:
  explicit OnGridShare(Real scale) noexcept : scale_(scale) {}

  void Add(Mass mass, Real least_error, Real prominence) noexcept {
    // Neither a known value nor a narrow bin hides much error, or tells of the bins that do.
    if (!(mass.low < mass.high) || IsNarrow(mass, scale_)) return;
    // A pile tells nothing of them either, so a bin counts for at most twice its lower neighbour.
    found_ += least_error * Min<Real>(2 * (1 - prominence), 1);
    // At a random place, a bin that is w steps wide keeps (1 - w)^3 of the error in its least.
    const Real room = Max<Real>(1 - (mass.high - mass.low) / scale_, 0);
    const Real even = mass.count * Square(scale_) / 12;
    expected_ += even * room * room * room;
    even_ += even;
  }

  [[nodiscard]] Real Estimate() const noexcept {
    // A tenth is allowed for chance. Where nearly all bins are too wide to tell, all may be on it.
    const Real expected = Max(expected_ * 0.9_d, even_ * 0.1_d);
    return found_ < expected ? 1 - found_ / expected : 0;
  }

 private:
  Real scale_, found_, expected_, even_;
};

/// Whether the squared error of `grid` may be half a decibel above that of `min_max`.
inline bool MayLose(const Bins& bins, CodeGrid grid, CodeGrid min_max) noexcept {
  constexpr double kAllowed = 1.11_d;  // 0.45 dB.
  Real margin;                         // What is allowed beyond the estimate of the grid's error.
  Real sum_of_risks;                   // A bin's risk is the most that it can take from the margin.
  Real sum_of_squared_risks;
  Real risk_on_grid;
  Real risk_at_start;
  OnGridShare on_grid(min_max.scale);
  const auto add = [&](const Side& side) {
    side.ForEach(kZeroBin, [&](std::int32_t bin, Mass mass) {
      const ErrorBounds ours = BoundsOf(mass, grid.scale, side.LastCode(grid));
      const ErrorBounds theirs = BoundsOf(mass, min_max.scale, side.LastCode(min_max));
      const Real overestimate = kAllowed * (theirs.even - theirs.least);
      const Real risk = ours.most - ours.even + overestimate;
      const Real prominence = side.Prominence(bin);
      margin += kAllowed * theirs.even - ours.even;
      sum_of_risks += risk;
      // A risk is about two standard deviations of what one value at a random place would take. A
      // bin that stands out is likely such a value, and the search has picked a grid that flatters
      // it, so it counts three times. One that is level with its neighbours seldom is.
      sum_of_squared_risks += Square(risk * Max<Real>(3 * prominence, 0.8_d));
      risk_on_grid += overestimate;
      // Only in narrow bins does the same shift move each error the same way.
      if (IsNarrow(mass, min_max.scale))
        risk_at_start += ours.at_start - ours.even + kAllowed * (theirs.even - theirs.at_start);
      on_grid.Add(mass, theirs.least, prominence);
    });
  };
  add(Side(bins, false));
  add(Side(bins, true));
  if (sum_of_risks < margin) return false;
  const Real left = margin - on_grid.Estimate() * risk_on_grid - Max<Real>(risk_at_start, 0);
  // Risks that are independent add as squares.
  return !(0 < left && sum_of_squared_risks < Square(left));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
