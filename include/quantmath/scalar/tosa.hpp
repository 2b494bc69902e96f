// Multipliers in the terms of the TOSA specification.
#pragma once

#include <cstdint>

#include "quantmath/scalar/multiplier.hpp"
#include "quantmath/scalar/rescale.hpp"

namespace quantmath {
namespace tosa {

/// real = multiplier / 2^right_shift.
struct Scale {
  std::int32_t multiplier;   ///< Not negative; of 31 bits, or of 15 in the 16-bit functions.
  std::int32_t right_shift;  ///< In [2, 62].
};

}  // namespace tosa

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Limits kTosaShifts{2, 62};

template <class Check>
constexpr tosa::Scale MakeTosaScale(Check& check, double real, int bits) {
  const bool usable = IsFiniteAndNotNegative(real);
  const FixedPointMultiplier pair = Normalize(usable ? real : 0, bits);
  const std::int32_t right_shift = 31 - pair.shift;
  check(usable && right_shift >= kTosaShifts.min, ErrorCode::BadMultiplier, "real multiplier",
        " is ", real, "; it must be in [0, 2^", bits - 2, "), so that right_shift is at least 2");
  const auto excess = Clamp<std::int32_t>(right_shift - kTosaShifts.max, 0, 31);
  return {pair.multiplier >> excess, Min(right_shift, kTosaShifts.max)};
}

template <class Check>
constexpr void CheckTosaScale(Check& check, tosa::Scale scale, std::int32_t largest) {
  CheckWithin(check, ErrorCode::BadMultiplier, "multiplier", scale.multiplier, {0, largest});
  CheckWithin(check, ErrorCode::BadMultiplier, "right_shift", scale.right_shift, kTosaShifts);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace tosa {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The nearest Scale with a 31-bit multiplier. Past a right shift of 62 it loses low bits instead.
constexpr Scale ComputeScale32(double real) {
  return detail::MakeTosaScale(detail::kEnforce, real, 31);
}

/// As ComputeScale32, with a 15-bit multiplier.
constexpr Scale ComputeScale16(double real) {
  return detail::MakeTosaScale(detail::kEnforce, real, 15);
}

/// TOSA's apply_scale_32: Rescale with kDoubleRounding if `double_round`, else kSingleRounding.
constexpr std::int32_t ApplyScale32(std::int32_t value, Scale scale, bool double_round) {
  detail::CheckTosaScale(detail::kEnforce, scale, INT32_MAX);
  const FixedPointMultiplier pair{scale.multiplier, 31 - scale.right_shift};
  return double_round ? detail::Rescaled(value, pair, kDoubleRounding)
                      : detail::Rescaled(value, pair, kSingleRounding);
}

/// TOSA's apply_scale_16: value times the scale's real, rounded once with ties up, and saturated.
constexpr std::int32_t ApplyScale16(std::int64_t value, Scale scale) {
  detail::CheckTosaScale(detail::kEnforce, scale, INT16_MAX);
  return detail::RescaleInt64(value, scale.multiplier, scale.right_shift);
}

/// Whether ApplyScale32 takes this scale.
[[nodiscard]] constexpr ErrorCode ValidateApplyScale32(Scale scale) noexcept {
  detail::Verdict verdict;
  detail::CheckTosaScale(verdict, scale, INT32_MAX);
  return verdict.Code();
}

/// Whether ApplyScale16 takes this scale.
[[nodiscard]] constexpr ErrorCode ValidateApplyScale16(Scale scale) noexcept {
  detail::Verdict verdict;
  detail::CheckTosaScale(verdict, scale, INT16_MAX);
  return verdict.Code();
}

/// Whether ComputeScale32 takes this real.
[[nodiscard]] constexpr ErrorCode ValidateComputeScale32(double real) noexcept {
  detail::Verdict verdict;
  detail::MakeTosaScale(verdict, real, 31);
  return verdict.Code();
}

/// Whether ComputeScale16 takes this real.
[[nodiscard]] constexpr ErrorCode ValidateComputeScale16(double real) noexcept {
  detail::Verdict verdict;
  detail::MakeTosaScale(verdict, real, 15);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace tosa
}  // namespace quantmath
