// The runtimes that quantize a row of int8 codes in a way of their own. They multiply or divide by
// a number that they do not store, so Quantize with the row's scale may give other codes.
//
// Each overload of ChooseRow takes a range that includes zero, with magnitudes of at most 2^126.
#pragma once

#include <cstdint>

#include "quantmath/quantize/choose_formulas.hpp"
#include "quantmath/quantize/quantize.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <Symmetry kSymmetry, class Convention>
inline constexpr bool kHasRowFormula =
    kSymmetry == Symmetry::Asymmetric
        ? kIsOneOf<Convention, Xnnpack, KleidiAI, TfLiteHybrid, PyTorchDecomposed>
        : kIsOneOf<Convention, TfLiteHybrid, TfLiteDynamicRange>;

/// A row whose codes are round(x * factor) + zero_point, in float.
struct RowByFactor {
  QuantizationParams params;
  float factor;
};

/// A row whose codes are computed in double, by its Code function.
template <class Convention>
struct RowInDouble {
  [[nodiscard]] constexpr std::int64_t Code(float value) const noexcept {
    if constexpr (std::is_same_v<Convention, TfLiteDynamicRange>) {
      return Away(Quotient(ToDouble(value), operand));
    } else {
      if (IsNaN(value)) return params.zero_point;
      return Even(Sum(Product(ToDouble(value), operand), static_cast<double>(params.zero_point)));
    }
  }

  QuantizationParams params;
  double operand;
};

/// Takes the ends of a range in steps, and counts from the one whose estimated error is less.
constexpr std::int32_t ZeroPointFromEitherEnd(float below, float above) noexcept {
  const bool from_lowest = Sum(Sum(-128.0f, below), Sum(127.0f, above)) > 0;
  const float zero_point = from_lowest ? Difference(-128.0f, below) : Difference(127.0f, above);
  return Saturate(Even(zero_point), {INT8_MIN, INT8_MAX});
}

// Asymmetric rows use all of int8_t.

constexpr RowByFactor ChooseRow(Range range, Xnnpack /*tag*/) noexcept {
  const float width = Difference(range.max, range.min);
  float factor = Quotient(255.0f, IsZero(width) ? 255.0f : width);
  if (!IsFinite(factor)) factor = 1 / kSmallestNormal;
  return {{Inverse(factor),
           ZeroPointFromEitherEnd(Product(range.min, factor), Product(range.max, factor))},
          factor};
}

constexpr RowByFactor ChooseRow(Range range, KleidiAI /*tag*/) noexcept {
  return ChooseRow(range, Xnnpack{});
}

constexpr RowByFactor ChooseRow(Range range, TfLiteHybrid /*tag*/) noexcept {
  if (IsZero(range.min) && IsZero(range.max)) return {{1, 0}, 1};
  const double step =
      Max(Quotient(ToDouble(Difference(range.max, range.min)), 255.0_d), ToDouble(kSmallestNormal));
  const double below = Quotient(ToDouble(range.min), step);
  const double above = Quotient(ToDouble(range.max), step);
  const bool from_lowest = Difference(128.0_d, below) < Sum(127.0_d, above);
  const double zero_point = from_lowest ? Difference(-128.0_d, below) : Difference(127.0_d, above);
  return {{ToSingle(step), Saturate(Away(zero_point), {INT8_MIN, INT8_MAX})},
          Inverse(ToSingle(step))};
}

constexpr RowInDouble<PyTorchDecomposed> ChooseRow(Range range,
                                                   PyTorchDecomposed /*tag*/) noexcept {
  const float scale = Max(Quotient(Difference(range.max, range.min), 255.0f), kPyTorchEpsilon);
  return {{scale, ZeroPointFromEitherEnd(Quotient(range.min, scale), Quotient(range.max, scale))},
          Quotient(1.0_d, ToDouble(scale))};
}

// Symmetric rows take their greatest magnitude to the code `highest`.

constexpr RowByFactor ChooseRow(float max_abs, float highest, TfLiteHybrid /*tag*/) noexcept {
  if (IsZero(max_abs)) return {{1, 0}, 1};
  const float scale = Quotient(max_abs, highest);
  if (scale < kSmallestNormal) return {{kSmallestNormal, 0}, 1 / kSmallestNormal};
  return {{scale, 0}, Quotient(highest, max_abs)};
}

constexpr RowInDouble<TfLiteDynamicRange> ChooseRow(float max_abs, float highest,
                                                    TfLiteDynamicRange /*tag*/) noexcept {
  const double step = Quotient(Max(ToDouble(max_abs), 5e-7_d), ToDouble(highest));
  return {{ToSingle(step), 0}, step};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
