// The plain data of the interface. It has no constructors and no default member values: they would
// be code shared between files built for different CPUs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/core/target.hpp"

namespace quantmath {

/// The affine map real = scale * (code - zero_point).
struct QuantizationParams {
  float scale;              ///< Distance between neighbouring codes; finite and positive.
  std::int32_t zero_point;  ///< The code that stands for exactly 0.
};

namespace detail {
template <class Code>
struct LimitsOrWholeType;
}  // namespace detail

/// The codes from min to max, inclusive.
struct Limits {
  /// Lets a Limits be passed where {} would mean the whole type.
  template <class Code>
  QUANTMATH_DETAIL_MEMBER constexpr operator detail::LimitsOrWholeType<Code>() const noexcept {
    return {min, max};
  }

  std::int32_t min, max;
};

/// The real values from min to max, inclusive.
struct Range {
  float min, max;
};

/// real = multiplier * 2^(shift - 31).
struct FixedPointMultiplier {
  std::int32_t multiplier;  ///< Not negative.
  std::int32_t shift;       ///< In [-31, 30]; positive shifts go left.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T, class... Options>
inline constexpr bool kIsOneOf = std::disjunction_v<std::is_same<T, Options>...>;

// By size, because platforms differ in which of int, long and long long the fixed widths name.
template <class T>
inline constexpr bool kIsInt32 =
    std::is_same_v<T, int> ? sizeof(int) == 4 : std::is_same_v<T, long> && sizeof(long) == 4;
template <class T>
inline constexpr bool kIsInt64 = kIsOneOf<T, long, long long> && sizeof(T) == 8;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
