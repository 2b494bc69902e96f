// The search for one symmetric scale. It is written once, for one group of values or for one group
// in each lane.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/layout.hpp"
#include "quantmath/core/real.hpp"
#include "quantmath/core/square_root.hpp"
#include "quantmath/quantize/choose_per_axis.hpp"
#include "quantmath/quantize/quantize.hpp"

namespace quantmath::detail {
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

constexpr Real Select(bool condition, Real yes, Real no) noexcept { return condition ? yes : no; }
constexpr bool Both(bool a, bool b) noexcept { return a && b; }
constexpr bool InAnyLane(bool condition) noexcept { return condition; }

/// Tries scales from about the least that clips nothing, downwards. Each only proposes codes q; the
/// best scale for those is sum(x q) / sum(q^2), which leaves an error of
/// sum(x^2) - sum(x q)^2 / sum(q^2).
///
/// A Number is a Real, or lanes of them. for_each(visit) calls visit with each value, in order.
template <class Number, class ForEach>
class ScaleSearch {
 public:
  ScaleSearch(const ForEach& for_each, Limits limits) noexcept
      : for_each_(for_each), low_(Real(limits.min)), high_(Real(limits.max)) {
    for_each_([this](Number x) {
      energy_ += x * x;
      least_ = Min(least_, x);
      greatest_ = Max(greatest_, x);
    });
    best_error_ = energy_;
  }

  /// Searches the scales with this sign, 1 or -1. `root` is the square root of the values' count.
  void Explore(int sign, Number root) noexcept {
    const Number top = sign > 0 ? greatest_ : -least_;
    const Number foot = sign > 0 ? least_ : -greatest_;
    Number scale = Max(top / high_, foot / low_);
    auto goes_on = Number{} < scale;
    // Clipping the peak by c steps costs as much as rounding 12 c^2 values, so the best scale lies
    // within about sqrt(count / 12) steps of it. That interval gets a few trials, at most 6% apart.
    const Number ratio = one_ + Min(root / ((high_ - low_) * Real(6)), Number(Real(0.06_d)));
    scale = Select(goes_on, scale, one_) * ratio * ratio * Real(sign);
    for (int i = 0; i < kMostTrials && InAnyLane(goes_on); ++i, scale = scale / ratio)
      goes_on = Try(scale, goes_on);
  }

  [[nodiscard]] Number BestScale() const noexcept { return best_scale_; }

 private:
  static constexpr int kMostTrials = 96;

  /// Returns whether a smaller scale could do better: whether clipping alone costs less than the
  /// best.
  template <class Condition>
  Condition Try(Number scale, Condition goes_on) noexcept {
    const Number inverse = one_ / scale;
    Number correlation{};
    Number norm{};
    Number clipped{};
    for_each_([&](Number x) {
      const Number steps = x * inverse;
      const Number within = Min(Max(steps, low_), high_);
      const Number code = within + Real(kWholeDoubles) - Real(kWholeDoubles);
      correlation += x * code;
      norm += code * code;
      clipped += (steps - within) * (steps - within);
    });
    const Number fitted = correlation / Max(norm, one_);
    const Number error = energy_ - fitted * correlation;
    const Condition is_better = Both(goes_on, error < best_error_);
    best_error_ = Select(is_better, error, best_error_);
    best_scale_ = Select(is_better, fitted, best_scale_);
    return Both(goes_on, clipped * (scale * scale) < best_error_);
  }

  const ForEach& for_each_;
  Number low_, high_;
  Number one_ = Real(1);
  Number energy_{}, least_{}, greatest_{};
  Number best_error_{}, best_scale_{};
};

template <class Number, class ForEach>
Number SearchScale(const ForEach& for_each, Number root, Layout layout, Limits limits) noexcept {
  ScaleSearch<Number, ForEach> search(for_each, limits);
  search.Explore(1, root);
  // A negative scale mirrors the codes, which helps only if they are lopsided.
  if (layout.block != 0 && limits.min != -limits.max) search.Explore(-1, root);
  return search.BestScale();
}

namespace plain {

/// Replaces each scale by the best one found, if that is normal, and the codes that Quantize gives
/// with it are better.
template <class Value>
void SearchEach(const Value* values, View<float> scales, Layout layout, Limits limits) noexcept {
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const Matrix<Value> part = ValuesOfScale(values, layout, i);
    const auto for_each = [&part](auto visit) {
      for (std::size_t row = 0; row < part.rows; ++row) {
        for (std::size_t column = 0; column < part.columns; ++column)
          visit(Element<Value>::Read(part.values, row * part.stride + column));
      }
    };
    const auto true_error = [&](float scale) {
      Real error = 0;
      for_each([&](float x) {
        const std::int32_t code = QuantizeValue<std::int32_t, ArmNN>(x, {scale, 0}, limits);
        error += Square(Real(x) - DequantizeCode<std::int32_t>(code, {scale, 0}));
      });
      return error;
    };
    const Real root = SquareRoot(static_cast<float>(part.rows * part.columns));
    const float best = ToSingle(SearchScale(for_each, root, layout, limits).value);
    const bool is_normal = IsFinite(best) && MagnitudeBits(best) >= BitsOf(kSmallestNormal);
    if (is_normal && true_error(best) < true_error(scales[i])) scales[i] = best;
  }
}

}  // namespace plain

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
