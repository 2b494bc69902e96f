// Checks on long arrays. They run at vector speed, and look for the culprit only if there is one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/kernels/kernels.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check, class Int>
bool CheckAllWithin(Check& check, ErrorCode code, const char* name, Span<const Int> numbers,
                    Limits allowed) {
  if (kernels::AllWithin(numbers.data(), 0, numbers.size(), allowed)) return true;
  std::size_t i = 0;
  while (CheckWithin(check, code, Name(name, i), numbers[i], allowed)) ++i;
  return false;
}

template <class Check>
bool CheckScales(Check& check, Span<const float> scales) {
  const Range range = ToRange(kernels::FindExtremes(scales.data(), 0, scales.size()));
  if (IsFiniteAndPositive(range.min) && IsFiniteAndPositive(range.max)) return true;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    if (!CheckScale(check, Name("scales", i), scales[i])) return false;
  }
  return true;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
