// The weight scales of a layer: one for each channel, or one for all.
#pragma once

#include <cstddef>

#include "quantmath/checks/arguments.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct WeightScales : List<const float> {
  using List::List;
  WeightScales(const float& scale) noexcept : List(Span(&scale, 1)) {}
};

template <class Check>
bool CheckWeightScaleCount(Check& check, Span<const float> weight_scales, std::size_t channels) {
  return CheckSize(check, "weight_scales", weight_scales, weight_scales.size() == 1 ? 1 : channels,
                   ", one for each channel, or size 1");
}

inline float WeightScaleOf(Span<const float> weight_scales, std::size_t channel) noexcept {
  return weight_scales[weight_scales.size() == 1 ? 0 : channel];
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes the floats of an array or a braced list, or a single float.
using WeightScalesArg = detail::WeightScales;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
