// The searches by which ggml finds the scale, and perhaps the offset, of a sub-block.
//
// Each tries a few factors that map the values onto the codes, fits a scale to the resulting codes
// by weighted least squares, and keeps the best. `F` is a FloatLanes: one float, or a sub-block in
// each lane. The order of every sum and product is ggml's, and must not change: w * x * p is
// (w * x) * p.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/float_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The values x of a sub-block, and the weight w of each one's error.
template <class F>
struct Weighted {
  const F* x;
  const F* w;
  std::size_t count;
};

/// Most searches give a sub-block that stays below this a scale of 0, and codes of 0.
inline constexpr float kNegligible = 1e-15f;

/// The first value of the greatest magnitude, or +0.
template <class F>
F PeakOf(const F* x, std::size_t count) noexcept {
  F peak = 0;
  F max_abs = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto is_greater = x[i].Magnitude() > max_abs;
    peak = Select(is_greater, x[i], peak);
    max_abs = Select(is_greater, x[i].Magnitude(), max_abs);
  }
  return peak;
}

/// The greatest value, or +0 if none is positive.
template <class F>
F GreatestOf(const F* x, std::size_t count) noexcept {
  F greatest = 0;
  for (std::size_t i = 0; i < count; ++i) greatest = Select(x[i] > greatest, x[i], greatest);
  return greatest;
}

template <class F>
F SumOfSquares(const F* x, std::size_t count) noexcept {
  F sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += x[i] * x[i];
  return sum;
}

/// a / b, or 0 if that is not finite.
template <class F>
F RatioOrZero(float a, const F& b) noexcept {
  const F ratio = a / b;
  return Select(ratio.IsFinite(), ratio, 0);
}

/// The scale with the least error for some codes p, from u = sum(w * x * p) and v = sum(w * p * p).
/// Where those have overflowed, it is the reciprocal of the factor that gave the codes.
template <class F>
F LeastSquaresScale(const F& u, const F& v, const F& factor) noexcept {
  return Select(u.IsFinite() & v.IsFinite(), Select(v > 0, u / v, 0), 1 / factor);
}

/// The best of the fits through zero that were offered. The error falls as u * u / v rises.
template <class F>
struct BestFit {
  void Offer(bool is_first, const F& its_factor, const F& its_u, const F& its_v) noexcept {
    const auto is_better = is_first ? -1 : (its_v > 0) & (its_u * its_u > merit * its_v);
    factor = Select(is_better, its_factor, factor);
    u = Select(is_better, its_u, u);
    v = Select(is_better, its_v, v);
    merit = Select(is_better, Select(its_v > 0, its_u / its_v, 0) * its_u, merit);
  }
  [[nodiscard]] F Scale() const noexcept { return LeastSquaresScale(u, v, factor); }

  F factor = 0, u = 0, v = 0, merit = 0;
};

/// The k of trial number `trial` among 0, then -most to -1, then 1 to most.
constexpr float TrialStep(int trial, int most) noexcept {
  return static_cast<float>(trial == 0 ? 0 : trial - most - (trial <= most ? 1 : 0));
}

/// Fits x = scale * (q - middle), with q in [0, 2 * middle). Returns the scale, and writes q.
/// The peak is tried at the codes from 0.9 below the lowest to 0.9 above it.
template <class F>
QUANTMATH_DETAIL_KERNEL F FitCentred(Weighted<F> in, float middle, F* q) noexcept {
  const auto [x, w, count] = in;
  const F peak = PeakOf(x, count);
  const float low = -middle;
  const float high = middle - 1;
  F* wx = q;  // It is free until the end.
  for (std::size_t i = 0; i < count; ++i) wx[i] = w[i] * x[i];
  BestFit<F> best;
  for (int trial = 0; trial < 19; ++trial) {
    const F factor = -Sum(middle, Product(0.1f, TrialStep(trial, 9))) / peak;
    F u = 0;
    F v = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const F p = (factor * x[i]).Nearest(low, high);
      u += wx[i] * p;
      v += w[i] * p * p;
    }
    best.Offer(trial == 0, factor, u, v);
  }
  const auto is_negligible = peak.Magnitude() < kNegligible;
  for (std::size_t i = 0; i < count; ++i)
    q[i] = Select(is_negligible, 0, (best.factor * x[i]).Nearest(low, high) + middle);
  return Select(is_negligible, 0, best.Scale());
}

/// Fits x = scale * p, with p in [low, high]. It starts from the codes of `factor`, and five times
/// moves each code in turn to where the others' scale would put it, if that lessens the error.
/// Returns the scale, and writes p. With `needs_rest`, a code stays unless the others have weight.
template <class F>
QUANTMATH_DETAIL_KERNEL F RefineCodes(Weighted<F> in, F factor, float low, float high,
                                      bool needs_rest, F* p) noexcept {
  const auto [x, w, count] = in;
  F u = 0;
  F v = 0;
  for (std::size_t i = 0; i < count; ++i) {
    p[i] = (factor * x[i]).Nearest(low, high);
    u += w[i] * x[i] * p[i];
    v += w[i] * p[i] * p[i];
  }
  typename F::Ints any_moved = -1;
  for (int pass = 0; pass < 5 && any_moved.Anywhere(); ++pass) {
    any_moved = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const F rest_u = u - w[i] * x[i] * p[i];
      const F rest_v = v - w[i] * p[i] * p[i];
      const F moved = (x[i] * rest_v / rest_u).Nearest(low, high);
      const auto may_move =
          (rest_u > 0) & (needs_rest ? rest_v > 0 : -1) & ~(moved - p[i]).IsZero();
      if (!may_move.Anywhere()) continue;
      const F new_u = rest_u + w[i] * x[i] * moved;
      const F new_v = rest_v + w[i] * moved * moved;
      const auto moves = may_move & (new_v > 0) & (new_u * new_u * v > u * u * new_v);
      p[i] = Select(moves, moved, p[i]);
      u = Select(moves, new_u, u);
      v = Select(moves, new_v, v);
      any_moved = any_moved | moves;
    }
  }
  return LeastSquaresScale(u, v, factor);
}

/// Fits x = scale * q, with q in [0, top], to the scales or offsets of a block's sub-blocks.
/// Returns the scale, and writes q. A negative x gets the code 0, where ggml's would wrap around.
template <class F>
QUANTMATH_DETAIL_KERNEL F FitMultiples(Weighted<F> in, float top, F* q) noexcept {
  const auto [x, w, count] = in;
  const F greatest = GreatestOf(x, count);
  F best_factor = 0;
  F least = 0;
  for (int trial = 0; trial < 9; ++trial) {
    const F factor = Sum(Product(0.1f, TrialStep(trial, 4)), top) / greatest;
    const F scale = 1 / factor;
    F error = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const F miss = x[i] - scale * (factor * x[i]).Nearest(0, top);
      error += w[i] * miss * miss;
    }
    const auto is_better = trial == 0 ? -1 : error < least;
    best_factor = Select(is_better, factor, best_factor);
    least = Select(is_better, error, least);
  }
  const F scale = RefineCodes(in, best_factor, 0, top, true, q);
  const auto is_negligible = greatest < kNegligible;
  for (std::size_t i = 0; i < count; ++i) q[i] = Select(is_negligible, 0, q[i]);
  return Select(is_negligible, 0, scale);
}

/// FitWithOffset spreads the values over top + start + k * step codes, for k from 0 to `last`.
struct OffsetSearch {
  float top, start, step;
  int last;
  bool by_absolute_error = false;  ///< Else by the squared one.
};

/// The search of every type with an offset, if there is an importance.
constexpr OffsetSearch WideOffsetSearch(float top) noexcept { return {top, -0.9f, 0.05f, 36}; }

template <class F>
struct OffsetFit {
  F scale, offset;
};

/// Fits x = scale * q + offset, with q in [0, top] and an offset that is not positive. Writes q.
template <class F>
QUANTMATH_DETAIL_KERNEL OffsetFit<F> FitWithOffset(Weighted<F> in, OffsetSearch search,
                                                   F* q) noexcept {
  const F* x = in.x;
  const F* w = in.w;
  F low = x[0];
  F high = x[0];
  F sum_w = 0;
  F sum_x = 0;
  for (std::size_t i = 0; i < in.count; ++i) {
    low = Select(x[i] < low, x[i], low);
    high = Select(x[i] > high, x[i], high);
    sum_w += w[i];
    sum_x += w[i] * x[i];
  }
  low = Select(low > 0, 0, low);

  const auto set_codes = [&](const F& factor, const F& origin) {
    for (std::size_t i = 0; i < in.count; ++i)
      q[i] = (factor * (x[i] - origin)).Nearest(0, search.top);
  };
  const auto error_of = [&](const OffsetFit<F>& fit) {
    F error = 0;
    const auto miss = [&](std::size_t i) { return fit.scale * q[i] + fit.offset - x[i]; };
    if (search.by_absolute_error) {
      for (std::size_t i = 0; i < in.count; ++i) error += w[i] * miss(i).Magnitude();
    } else {
      for (std::size_t i = 0; i < in.count; ++i) {
        const F one = miss(i);
        error += w[i] * (one * one);
      }
    }
    return error;
  };

  // The best codes are kept as the factor and the origin that give them.
  F best_factor = search.top / (high - low);
  F best_origin = low;
  const auto has_width = best_factor.IsFinite();
  OffsetFit<F> best{1 / best_factor, low};
  set_codes(best_factor, best_origin);
  F least = error_of(best);

  for (int k = 0; k <= search.last; ++k) {
    const float span =
        Sum(Sum(search.start, Product(search.step, static_cast<float>(k))), search.top);
    const F origin = best.offset;
    const F factor = span / (high - origin);
    F sum_q = 0;
    F sum_qq = 0;
    F sum_qx = 0;
    for (std::size_t i = 0; i < in.count; ++i) {
      const F code = (factor * (x[i] - origin)).Nearest(0, search.top);
      const F weighted = w[i] * code;
      sum_q += weighted;
      sum_qq += weighted * code;
      sum_qx += weighted * x[i];
      q[i] = code;
    }
    // Least squares for these codes; through zero if the offset would be positive.
    const F determinant = sum_w * sum_qq - sum_q * sum_q;
    const F scale = (sum_w * sum_qx - sum_x * sum_q) / determinant;
    const F offset = (sum_qq * sum_x - sum_q * sum_qx) / determinant;
    const OffsetFit<F> fit{Select(offset > 0, sum_qx / sum_qq, scale),
                           Select(offset > 0, 0, offset)};
    const F error = error_of(fit);
    const auto is_better = (determinant > 0) & (error < least);
    best = {Select(is_better, fit.scale, best.scale), Select(is_better, fit.offset, best.offset)};
    best_factor = Select(is_better, factor, best_factor);
    best_origin = Select(is_better, origin, best_origin);
    least = Select(is_better, error, least);
  }
  set_codes(Select(has_width, best_factor, 0), best_origin);
  return {Select(has_width, best.scale, 0), Select(has_width, best.offset, low)};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
