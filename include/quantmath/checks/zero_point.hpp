// The parameter type of a zero point that is passed on its own.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/core/target.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct ZeroPoint {
  constexpr ZeroPoint(std::int32_t code) noexcept : value(code) {}
  template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
  ZeroPoint(T) = delete;  // The zero point is an integer: pass the scale first.

  std::int32_t value;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an integer of any type. Floating point, which would be a swapped argument, does not
/// compile.
using ZeroPointArg = detail::ZeroPoint;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
