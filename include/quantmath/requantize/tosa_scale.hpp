// Multipliers in the terms of the TOSA specification.
#pragma once

#include <cstdint>

#include "quantmath/requantize/multiplier.hpp"
#include "quantmath/requantize/rescale.hpp"

namespace quantmath {
namespace tosa {

/// real = multiplier / 2^right_shift.
struct Scale {
  std::int32_t multiplier;   ///< Not negative; of 31 bits, or of 15 in the 16-bit functions.
  std::int32_t right_shift;  ///< In [2, 62].
};

/// RESCALE's attributes: scale32 with SINGLE_ROUND or DOUBLE_ROUND, or without scale32. SingleRound
/// also meets INEXACT_ROUND.
enum class Mode { SingleRound, DoubleRound, Scale16 };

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
constexpr void CheckTosaScale(Check& check, tosa::Scale scale, std::int32_t largest,
                              std::size_t channel = kNoIndex) {
  CheckWithin(check, ErrorCode::BadMultiplier, OfChannel("multiplier", channel), scale.multiplier,
              {0, largest});
  CheckWithin(check, ErrorCode::BadMultiplier, OfChannel("right_shift", channel), scale.right_shift,
              kTosaShifts);
}

constexpr FixedPointMultiplier AsPair(tosa::Scale scale) noexcept {
  return {scale.multiplier, 31 - scale.right_shift};
}

template <class Check>
constexpr tosa::Scale MakeReciprocalScale(Check& check, IntegerArg<std::uint32_t> given) {
  const std::uint32_t n = given.Value(check, ErrorCode::BadMultiplier, "n");
  int k = 0;  // ceil(log2(n))
  while (std::uint64_t{1} << k < n) ++k;
  const std::uint64_t multiplier =
      n == 0 ? 0 : ((std::uint64_t{1} << 30) + 1) * (std::uint64_t{1} << k) / n;
  check(n != 0 && multiplier <= INT32_MAX, ErrorCode::BadMultiplier, "n", " is ", n,
        "; it must be positive, and its multiplier must not overflow");
  return {static_cast<std::int32_t>(multiplier), 30 + k};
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

/// TOSA's reciprocal_scale, with which AVG_POOL2D divides by n. It is slightly above 1 / n. An n of
/// 0 is an error, as are 2^30 + 1, 2^31 + 1 and 2^31 + 2, whose multipliers overflow.
constexpr Scale ReciprocalScale(IntegerArg<std::uint32_t> n) {
  return detail::MakeReciprocalScale(detail::kEnforce, n);
}

/// TOSA's apply_scale_32: Rescale with kDoubleRounding if `double_round`, else kSingleRounding.
constexpr std::int32_t ApplyScale32(IntegerArg<std::int32_t> value, Scale scale,
                                    bool double_round) {
  const std::int32_t x = value.Value("value");
  detail::CheckTosaScale(detail::kEnforce, scale, INT32_MAX);
  const FixedPointMultiplier pair = detail::AsPair(scale);
  return double_round ? detail::Rescaled(x, pair, kDoubleRounding)
                      : detail::Rescaled(x, pair, kSingleRounding);
}

/// TOSA's apply_scale_16: value times the scale's real, rounded once with ties up, and saturated.
constexpr std::int32_t ApplyScale16(IntegerArg<std::int64_t> value, Scale scale) {
  detail::CheckTosaScale(detail::kEnforce, scale, INT16_MAX);
  return detail::RescaleInt64(value.Value("value"), scale.multiplier, scale.right_shift);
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

/// Whether ReciprocalScale takes this n.
[[nodiscard]] constexpr ErrorCode ValidateReciprocalScale(IntegerArg<std::uint32_t> n) noexcept {
  detail::Verdict verdict;
  detail::MakeReciprocalScale(verdict, n);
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
