// The scale and zero point with the least squared error for a histogram.
#pragma once

#include <cstdint>

#include "quantmath/calibration/detail/error_model.hpp"
#include "quantmath/calibration/detail/risk.hpp"
#include "quantmath/calibration/histogram.hpp"
#include "quantmath/quantize/choose.hpp"
#include "quantmath/quantize/quantize.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <Symmetry kSymmetry>
QuantizationParams Calibrate(const Bins& bins, Limits limits) {
  const Range range = ToRange(FiniteExtremes(bins));
  const QuantizationParams min_max = Choose<kSymmetry, ArmNN>(kEnforce, range, limits);
  const auto grid_of = [limits](QuantizationParams params) {
    return CodeGrid{params.scale, Real(params.zero_point) - limits.min,
                    Real(limits.max) - params.zero_point};
  };
  const ErrorModel model(bins);
  QuantizationParams best = min_max;
  Real least_error = model.ErrorOfGrid(grid_of(min_max)).total;
  const auto restores_finite = [limits](float value, QuantizationParams params) {
    return IsFinite(DequantizeCode<std::int32_t>(
        QuantizeValue<std::int32_t, ArmNN>(value, params, limits), params));
  };
  // Keeps a scale that is better, and returns whether a smaller one could be.
  const auto try_scale = [&](Real scale) {
    QuantizationParams params{ToSingle(scale.value), 0};
    if (scale < kSmallestNormal || !IsFinite(params.scale)) return false;
    if constexpr (kSymmetry == Symmetry::Asymmetric)
      params.zero_point =
          Saturate(limits.min + model.BestStepsBelow(params.scale, StepsIn(limits)));
    const SquaredError error = model.ErrorOfGrid(grid_of(params));
    if (error.total < least_error && restores_finite(range.min, params) &&
        restores_finite(range.max, params)) {
      least_error = error.total;
      best = params;
    }
    return error.clipped < least_error;
  };

  // Down from the least scale that clips nothing, by eighths of an octave. Outliers make two
  // minima, so a rise in the error is no reason to stop.
  constexpr double kCoarseStep = 1.0905077326652577_d;  // 2^(1/8)
  constexpr double kFineStep = 1.0027112750502025_d;    // 2^(1/256)
  Real scale = best.scale;
  if constexpr (kSymmetry == Symmetry::Symmetric) scale = Max(scale, Real(range.min) / limits.min);
  for (int i = 0; i <= 20 * 8 && try_scale(scale); ++i) scale = scale / kCoarseStep;

  // Then finely, between the neighbours of the best.
  scale = Real(best.scale) / kCoarseStep;
  for (int i = 0; i <= 2 * 32; ++i, scale = scale * kFineStep) try_scale(scale);
  return MayLose(bins, grid_of(best), grid_of(min_max)) ? min_max : best;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The parameters with the least squared error, from rounding and clipping together, as far as the
/// bins can tell. Unless some are better, with little risk of being half a decibel worse, they are
/// ChooseAsymmetric(histogram.FiniteRange(), limits), and it refuses what that refuses.
inline QuantizationParams CalibrateAsymmetric(const Histogram& histogram,
                                              ExplicitLimitsArg limits) {
  return detail::Calibrate<detail::Symmetry::Asymmetric>(detail::BinsAccess::Of(histogram), limits);
}

/// The same with zero point 0, starting from ChooseSymmetric.
inline QuantizationParams CalibrateSymmetric(const Histogram& histogram, ExplicitLimitsArg limits) {
  return detail::Calibrate<detail::Symmetry::Symmetric>(detail::BinsAccess::Of(histogram), limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
