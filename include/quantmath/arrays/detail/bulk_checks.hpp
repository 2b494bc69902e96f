// Checks on long arrays. They run at vector speed, and look for the culprit only if there is one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/code_loops.hpp"
#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/checks/arrays.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// `first` is the index under which the first element is reported.

template <class Check, class Int>
bool CheckAllWithin(Check& check, ErrorCode code, const char* name, Span<const Int> numbers,
                    Limits allowed, std::size_t first = 0) {
  if (kernels::AllWithin(numbers.data(), 0, numbers.size(), allowed)) return true;
  std::size_t i = 0;
  while (CheckWithin(check, code, Name(name, first + i), LoadNumber(&numbers[i]), allowed)) ++i;
  return false;
}

template <class Check>
bool CheckScales(Check& check, const char* name, Span<const float> scales, Scales sort,
                 std::size_t first = 0) {
  if (scales.size() == 1)
    return CheckScale(check, Name(name, first), LoadNumber(scales.data()), sort);
  const Range range = ToRange(kernels::FindExtremes(scales.data(), 0, scales.size()));
  if (IsValid(range.min, sort) && IsValid(range.max, sort)) return true;
  std::size_t i = 0;
  while (CheckScale(check, Name(name, first + i), LoadNumber(&scales[i]), sort)) ++i;
  return false;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
