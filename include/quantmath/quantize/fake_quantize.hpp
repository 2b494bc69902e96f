// TensorFlow's fake_quant_with_min_max_vars: snapping a float to a grid of codes, in float.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath {

/// A range to be covered by unsigned codes.
struct TensorScale {
  float min, max;
  int num_bits;       ///< From 2 to 16.
  bool narrow_range;  ///< Leaves out code 0.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The range shifted ("nudged") so that zero falls on a code.
struct Grid {
  QuantizationParams params;
  Range ends;
  float steps_below_zero;
};

/// floor(value + 1/2), adding in float. Requires |value| < 2^30.
constexpr float FloorOfHalfMore(float value) noexcept {
  const float sum = Sum(value, 0.5f);
  const auto truncated = static_cast<std::int32_t>(sum);
  return static_cast<float>(truncated - (Pinned(static_cast<float>(truncated)) > sum ? 1 : 0));
}

template <class Check>
constexpr Limits GridLimits(Check& check, TensorScale scale) {
  if (!CheckWithin(check, ErrorCode::BadLimits, "num_bits", scale.num_bits, {2, 16})) return {0, 1};
  return {scale.narrow_range ? 1 : 0, (1 << scale.num_bits) - 1};
}

template <class Check>
constexpr Grid MakeGrid(Check& check, TensorScale scale) {
  const auto check_range = [&](bool holds, const char* demand) {
    return check(holds, ErrorCode::BadRange, "range", " is [", scale.min, ", ", scale.max, demand);
  };
  constexpr const char* kTooWide = "]; its width must not overflow a float";
  const Limits limits = GridLimits(check, scale);
  if (IsZero(scale.min) && IsZero(scale.max)) return {{kSmallestNormal, limits.min}, {0, 0}, 0};
  if (!check_range(IsFinite(scale.min) && IsFinite(scale.max) && IsLess(scale.min, scale.max),
                   "]; min and max must be finite, with min < max or both 0")) {
    return {};
  }
  const auto steps = static_cast<float>(limits.max - limits.min);
  const float width = Max(Difference(scale.max, scale.min), Product(steps, kSmallestNormal));
  if (!check_range(IsFinite(width), kTooWide)) return {};

  const float step = Quotient(width, steps);
  const std::int32_t zero_point =
      Saturate(Away(Difference(static_cast<float>(limits.min), Quotient(scale.min, step))), limits);
  const Range ends{Product(static_cast<float>(limits.min - zero_point), step),
                   Product(static_cast<float>(limits.max - zero_point), step)};
  if (!check_range(IsFinite(Difference(ends.max, ends.min)), kTooWide)) return {};
  return {{step, zero_point}, ends, FloorOfHalfMore(Product(-ends.min, Quotient(steps, width)))};
}

constexpr float SnapToGrid(float value, const Grid& grid) noexcept {
  if (IsZero(grid.ends.min) && IsZero(grid.ends.max)) return 0;
  if (IsNaN(value)) return value;
  const float finite = IsFinite(value) ? value : HasSignBit(value) ? grid.ends.min : grid.ends.max;
  const float above_min = Difference(Clamp(finite, grid.ends.min, grid.ends.max), grid.ends.min);
  const float steps = Difference(Quotient(above_min, grid.params.scale), grid.steps_below_zero);
  return Product(FloorOfHalfMore(steps), grid.params.scale);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns the nearest value on the nudged grid; ties go up. A range that excludes zero is shifted
/// to reach it. NaN passes through, except that the range [0, 0] gives 0 for everything.
constexpr float FakeQuantize(float value, TensorScale scale) {
  return detail::SnapToGrid(value, detail::MakeGrid(detail::kEnforce, scale));
}

/// The nudged grid, in unsigned codes. Near ties no convention on it equals FakeQuantize.
constexpr QuantizationParams ParamsOf(TensorScale scale) {
  return detail::MakeGrid(detail::kEnforce, scale).params;
}

/// The codes of the grid: from 0, or 1 with a narrow range, to 2^num_bits - 1.
constexpr Limits LimitsOf(TensorScale scale) { return detail::GridLimits(detail::kEnforce, scale); }

/// Whether FakeQuantize and ParamsOf take this argument. Being a template, it gives way to
/// Validate(FixedPointMultiplier) for a braced pair.
template <int = 0>
[[nodiscard]] constexpr ErrorCode Validate(TensorScale scale) noexcept {
  detail::Verdict verdict;
  detail::MakeGrid(verdict, scale);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
