// The squared error that a scale would give, as far as a histogram can tell.
#pragma once

#include <cstdint>

#include "quantmath/calibration/detail/bins.hpp"
#include "quantmath/core/real.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Values that are spread evenly from low to high.
struct Mass {
  Real count, low, high;
};

/// The mean of x^2 from a to b.
inline Real MeanSquare(Real a, Real b) noexcept { return (a * a + a * b + b * b) * (1.0_d / 3); }

struct SquaredError {
  Real total;
  Real clipped;  ///< What comes from values beyond the last code. A smaller scale only adds to it.
};

/// The multiples of a scale, from `below` steps under zero to `above` steps over it.
struct CodeGrid {
  Real scale, below, above;
};

/// The mean squared error of a mass whose ends are given in steps, as is the result.
///
/// The integral of the squared error up to u steps is r / 12 + (u - r)^3 / 3, where r is the code
/// nearest to u.
inline Real MeanError(Real u, Real v, Real last_code) noexcept {
  const Real code_of_u = NearestWithin(u, 0, last_code);
  const Real code_of_v = NearestWithin(v, 0, last_code);
  const Real d = u - code_of_u;
  const Real e = v - code_of_v;
  if (!(code_of_u < code_of_v)) return MeanSquare(d, e);
  return ((code_of_v - code_of_u) * 0.25_d + e * e * e - d * d * d) / ((v - u) * 3);
}

/// The magnitudes of a histogram's positive values, or of its negative ones. Zeros have no error.
class Side {
 public:
  Side(const Bins& bins, bool is_negative) noexcept
      : bins_(bins),
        is_negative_(is_negative),
        extremes_(is_negative ? Mirror(FiniteExtremes(bins)) : FiniteExtremes(bins)),
        last_(BinOf(extremes_.high)),
        pile_(is_negative ? bins.piles.at_low : bins.piles.at_high) {}

  [[nodiscard]] Real LastCode(CodeGrid grid) const noexcept {
    return is_negative_ ? grid.below : grid.above;
  }

  /// The greatest magnitude.
  [[nodiscard]] Real MaxAbs() const noexcept { return Max(ToRange(extremes_).max, 0.0f); }

  /// Calls visit(bin, mass) for the occupied bins from `first` up, and then for the pile.
  template <class Visit>
  void ForEach(std::int32_t first, Visit visit) const noexcept {
    for (std::int32_t bin = Max(first, kZeroBin + 1); bin <= last_; ++bin) {
      const std::uint64_t count = CountOf(bin) - (bin == last_ ? pile_ : 0);
      if (count == 0) continue;
      const Range edges = EdgesOf(bin, extremes_);
      visit(bin, Mass{RealOf(count), edges.min, edges.max});
    }
    if (first <= last_ && kZeroBin < last_) visit(last_, Mass{RealOf(pile_), MaxAbs(), MaxAbs()});
  }

  /// The share of an occupied bin's count by which it stands above its lower neighbour.
  [[nodiscard]] Real Prominence(std::int32_t bin) const noexcept {
    const std::uint64_t count = CountOf(bin);
    const std::uint64_t before = bin - 1 == kZeroBin ? count : CountOf(bin - 1);
    const std::uint64_t after = bin == last_ ? 0 : CountOf(bin + 1);
    return 1 - RealOf(Min(count, Min(before, after))) / RealOf(count);
  }

  /// The sum of how far the values are beyond a bound.
  [[nodiscard]] Real Overshoot(Real bound) const noexcept {
    Real sum = 0;
    ForEach(BinOf(ExtremesOf(ToSingle(bound.value)).low), [&](std::int32_t /*bin*/, Mass mass) {
      if (bound < mass.low) {
        sum += mass.count * ((mass.low + mass.high) * 0.5_d - bound);
      } else if (bound < mass.high) {
        sum += mass.count * Square(mass.high - bound) * 0.5_d / (mass.high - mass.low);
      }
    });
    return sum;
  }

 private:
  [[nodiscard]] std::uint64_t CountOf(std::int32_t bin) const noexcept {
    return bins_.counts[is_negative_ ? Mirror(bin) : bin];
  }

  const Bins& bins_;
  bool is_negative_;
  Extremes extremes_;
  std::int32_t last_;
  std::uint64_t pile_;
};

/// Takes the values of each bin to be spread evenly over it.
class ErrorModel {
 public:
  explicit ErrorModel(const Bins& bins) noexcept : positive_(bins, false), negative_(bins, true) {
    const auto add = [this](std::int32_t bin, Mass mass) {
      energy_below_[OctaveOf(bin) + 1] += mass.count * MeanSquare(mass.low, mass.high);
    };
    positive_.ForEach(kZeroBin, add);
    negative_.ForEach(kZeroBin, add);
    for (int octave = 1; octave < kOctaves; ++octave)
      energy_below_[octave] += energy_below_[octave - 1];
  }

  [[nodiscard]] SquaredError ErrorOfGrid(CodeGrid grid) const noexcept {
    // The octaves under half a step round to zero, whatever the scale.
    const int octave = Max(OctaveOf(BinOf(ExtremesOf(ToSingle(grid.scale.value)).low)) - 1, 0);
    const std::int32_t first = kZeroBin + octave * kBinsPerOctave;
    const SquaredError up = InSteps(positive_, first, grid);
    const SquaredError down = InSteps(negative_, first, grid);
    return {energy_below_[octave] + (up.total + down.total) * Square(grid.scale),
            (up.clipped + down.clipped) * Square(grid.scale)};
  }

  /// How many of a grid's steps are best put below zero.
  ///
  /// Moving the grid up a step gains twice the overshoot of the half step above it, and loses twice
  /// that of the half step above its foot. The first falls as it moves and the second rises, so the
  /// best place is found by bisection.
  [[nodiscard]] std::int64_t BestStepsBelow(Real scale, std::int64_t steps) const noexcept {
    std::int64_t least = 0;
    auto most = static_cast<std::int64_t>(
        NearestWithin(negative_.MaxAbs() / scale, 0, RealOf(steps)).value);
    while (least < most) {
      const std::int64_t below = most - (most - least) / 2;
      const bool gains = negative_.Overshoot((RealOf(below) - 0.5_d) * scale) <
                         positive_.Overshoot((RealOf(steps - below) + 0.5_d) * scale);
      if (gains) {
        most = below - 1;
      } else {
        least = below;
      }
    }
    return least;
  }

 private:
  static constexpr int kOctaves = kZeroBin / kBinsPerOctave;
  static int OctaveOf(std::int32_t bin) noexcept { return (bin - kZeroBin) / kBinsPerOctave; }

  static SquaredError InSteps(const Side& side, std::int32_t first, CodeGrid grid) noexcept {
    const Real inverse = 1 / grid.scale;
    const Real last_code = side.LastCode(grid);
    SquaredError error{};
    side.ForEach(first, [&](std::int32_t /*bin*/, Mass mass) {
      const Real u = mass.low * inverse;
      const Real mean = MeanError(u, mass.high * inverse, last_code);
      error.total += mass.count * mean;
      if (last_code < u) error.clipped += mass.count * mean;
    });
    return error;
  }

  Side positive_, negative_;
  Real energy_below_[kOctaves];  ///< The sum of x^2 over the lower octaves.
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
