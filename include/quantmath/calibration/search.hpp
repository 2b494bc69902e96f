// A symmetric scale for each channel or block of weights, by a short search on the values
// themselves.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/calibration/detail/search_lanes.hpp"
#include "quantmath/quantize/choose_per_axis.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Value>
void SearchScales(View<const Value> values, View<float> scales, Layout layout, Limits limits) {
  // This does all the checks, and leaves min/max's scales to be beaten.
  ChooseEach<Symmetry::Symmetric, ArmNN>(values, scales, {}, layout, limits);
  if constexpr (kIsValue<Value>) {
    if (!values.empty()) kernels::SearchEach(values.data(), scales, layout, limits);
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
