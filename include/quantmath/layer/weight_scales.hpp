// The weight scales of a layer: one for each channel, or one for all.
#pragma once

#include <cstddef>

#include "quantmath/checks/arrays.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// An array, a braced list, or a single float that lives until the end of the call.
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
}  // namespace quantmath::detail
