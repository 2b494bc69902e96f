// A symmetric scale for each channel or block of weights, by a short search on the values
// themselves.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/real.hpp"
#include "quantmath/core/square_root.hpp"
#include "quantmath/quantize/choose_per_axis.hpp"
#include "quantmath/quantize/quantize.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The values that share scale i.
template <class Value>
Matrix<Value> ValuesOfScale(const Value* values, Layout layout, std::size_t i) noexcept {
  if (layout.block == 0)
    return {values + i * layout.inner, layout.outer, layout.inner, layout.length * layout.inner};
  const std::size_t blocks = DivideRoundingUp(layout.length, layout.block);
  const std::size_t outer = i / layout.inner / blocks;
  const std::size_t start = i / layout.inner % blocks * layout.block;
  const std::size_t count = Min(layout.block, layout.length - start);
  const Value* first = values + (outer * layout.length + start) * layout.inner + i % layout.inner;
  return layout.inner == 1 ? Matrix<Value>{first, 1, count, count}
                           : Matrix<Value>{first, count, 1, layout.inner};
}

/// Tries scales from about the least that clips nothing, downwards. Each only proposes codes q; the
/// best scale for those is sum(x q) / sum(q^2), which leaves an error of
/// sum(x^2) - sum(x q)^2 / sum(q^2).
template <class Value>
class ScaleSearch {
 public:
  ScaleSearch(Matrix<Value> values, Limits limits) noexcept : values_(values), limits_(limits) {
    ForEach([this](Real x) {
      energy_ += x * x;
      least_ = Min(least_, x);
      greatest_ = Max(greatest_, x);
    });
    best_error_ = energy_;
  }

  /// Searches the scales with this sign, 1 or -1.
  void Explore(int sign) noexcept {
    const Real top = sign > 0 ? greatest_ : -least_;
    const Real foot = sign > 0 ? least_ : -greatest_;
    Real scale = Max(top / limits_.max, foot / limits_.min);
    if (!(0 < scale)) return;
    // Clipping the peak by c steps costs as much as rounding 12 c^2 values, so the best scale lies
    // within about sqrt(count / 12) steps of it. That interval gets a few trials, at most 6% apart.
    const Real root = SquareRoot(static_cast<float>(values_.rows * values_.columns));
    const Real ratio = 1 + Min<Real>(root / (RealOf(StepsIn(limits_)) * 6), 0.06_d);
    scale = scale * ratio * ratio * sign;
    for (int i = 0; i < kMostTrials && Try(scale); ++i) scale = scale / ratio;
  }

  /// The best scale found, unless the codes that Quantize gives are no better than with `fallback`.
  [[nodiscard]] float BestOr(float fallback) const noexcept {
    const float scale = ToSingle(best_scale_.value);
    const bool is_normal = IsFinite(scale) && MagnitudeBits(scale) >= BitsOf(kSmallestNormal);
    return is_normal && TrueError(scale) < TrueError(fallback) ? scale : fallback;
  }

 private:
  static constexpr int kMostTrials = 96;

  template <class Visit>
  void ForEach(Visit visit) const noexcept {
    for (std::size_t row = 0; row < values_.rows; ++row) {
      for (std::size_t column = 0; column < values_.columns; ++column)
        visit(Element<Value>::Read(values_.values, row * values_.stride + column));
    }
  }

  /// Returns whether a smaller scale could do better: whether clipping alone costs less than the
  /// best.
  bool Try(Real scale) noexcept {
    const Real inverse = 1 / scale;
    Real correlation = 0;
    Real norm = 0;
    Real clipped = 0;
    ForEach([&](Real x) {
      const Real steps = x * inverse;
      const Real code = NearestWithin(steps, limits_.min, limits_.max);
      correlation += x * code;
      norm += code * code;
      clipped += Square(steps - Clamp<Real>(steps, limits_.min, limits_.max));
    });
    if (const Real fitted = correlation / Max<Real>(norm, 1);
        energy_ - fitted * correlation < best_error_) {
      best_error_ = energy_ - fitted * correlation;
      best_scale_ = fitted;
    }
    return clipped * Square(scale) < best_error_;
  }

  [[nodiscard]] Real TrueError(float scale) const noexcept {
    Real error = 0;
    ForEach([&](float x) {
      const std::int32_t code = QuantizeValue<std::int32_t, ArmNN>(x, {scale, 0}, limits_);
      error += Square(Real(x) - DequantizeCode<std::int32_t>(code, {scale, 0}));
    });
    return error;
  }

  Matrix<Value> values_;
  Limits limits_;
  Real energy_, least_, greatest_;
  Real best_error_, best_scale_;
};

template <class Value>
void SearchScales(View<const Value> values, View<float> scales, Layout layout, Limits limits) {
  // This does all the checks, and leaves min/max's scales to be beaten.
  ChooseEach<Symmetry::Symmetric, ArmNN>(values, scales, {}, layout, limits);
  if constexpr (kIsValue<Value>) {
    // A negative scale mirrors the codes, which helps only if they are lopsided.
    const bool tries_negative = layout.block != 0 && limits.min != -limits.max;
    for (std::size_t i = 0; !values.empty() && i < scales.size(); ++i) {
      ScaleSearch<Value> search(ValuesOfScale(values.data(), layout, i), limits);
      search.Explore(1);
      if (tries_negative) search.Explore(-1);
      scales[i] = search.BestOr(scales[i]);
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// As ChooseSymmetricPerAxis, with positive scales whose squared error is lower, or else the same
/// scales. Quantize with the same limits and no zero points.
template <class Values = detail::NotAnArray>
void SearchScalesPerAxis(const Values& values, ArrayArg<float> scales, ShapeArg shape, AxisArg axis,
                         ExplicitLimitsArg limits) {
  detail::SearchScales(detail::Input(values), scales,
                       detail::PerAxisLayout(detail::kEnforce, shape, axis), limits);
}

/// The same for each of the BlockCount blocks. With lopsided limits such as [-8, 7] a scale may be
/// negative, which gives the extra code to the positive values.
template <class Values = detail::NotAnArray>
void SearchScalesBlocked(const Values& values, ArrayArg<float> scales, ShapeArg shape, AxisArg axis,
                         SizeArg block_size, ExplicitLimitsArg limits) {
  detail::SearchScales(detail::Input(values), scales,
                       detail::BlockedLayout(detail::kEnforce, shape, axis, block_size), limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
