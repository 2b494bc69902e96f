// The plain data of the interface. It has no constructors and no default member values: they would
// be code shared between files built for different CPUs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/core/target.hpp"

namespace quantmath {

/// The affine map real = scale * (code - zero_point).
struct QuantizationParams {
  float scale;              ///< Distance between neighbouring codes; finite and positive.
  std::int32_t zero_point;  ///< The code that stands for exactly 0.
};

/// The codes from min to max, inclusive.
struct Limits {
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

/// Two codes in [-8, 7], in two's complement. Code 2j of a tensor is the low nibble of byte j and
/// code 2j + 1 the high one; after an odd count the last high nibble is 0.
struct Int4x2 {
  std::uint8_t bits;
};

/// Two codes in [0, 15], laid out as in Int4x2.
struct UInt4x2 {
  std::uint8_t bits;
};

/// IEEE binary16: 1 sign, 5 exponent and 10 fraction bits.
struct Float16 {
  std::uint16_t bits;
};

/// The upper half of a float: 1 sign, 8 exponent and 7 fraction bits.
struct BFloat16 {
  std::uint16_t bits;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T, class... Options>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Options> || ...);

// By size, because platforms differ in which of int, long and long long the fixed widths name.
template <class T>
inline constexpr bool kIsInt32 = kIsOneOf<T, int, long> && sizeof(T) == 4;
template <class T>
inline constexpr bool kIsInt64 = kIsOneOf<T, long, long long> && sizeof(T) == 8;

template <class T>
inline constexpr bool kIsByteCode = kIsOneOf<T, std::int8_t, std::uint8_t>;
template <class T>
inline constexpr bool kIsShortCode = kIsByteCode<T> || kIsOneOf<T, std::int16_t, std::uint16_t>;
template <class T>
inline constexpr bool kIsCode = kIsShortCode<T> || kIsInt32<T>;
template <class T>
inline constexpr bool kIsPacked = kIsOneOf<T, Int4x2, UInt4x2>;
template <class... T>
inline constexpr bool kAnyPacked = (kIsPacked<T> || ...);  // NOLINT(misc-redundant-expression)
template <class T>
inline constexpr bool kIsValue = kIsOneOf<T, float, Float16, BFloat16>;

// Each Require function states one misuse once. Callers branch on its result with `if constexpr`,
// so that the assertion is the only error the compiler prints.

template <class T>
constexpr bool RequireCode() noexcept {
  static_assert(kIsCode<T>, "quantmath: use uint8_t, int8_t, uint16_t, int16_t or int32_t codes");
  return kIsCode<T>;
}

template <class T>
constexpr bool RequireCodeOrPacked() noexcept {
  static_assert(kIsCode<T> || kIsPacked<T>,
                "quantmath: use (u)int8_t, (u)int16_t, int32_t, Int4x2 or UInt4x2 codes");
  return kIsCode<T> || kIsPacked<T>;
}

template <class T>
constexpr bool RequireByteCode() noexcept {
  static_assert(kIsByteCode<T>, "quantmath: use int8_t or uint8_t codes here");
  return kIsByteCode<T>;
}

template <class T>
constexpr bool RequireValue() noexcept {
  static_assert(kIsValue<T>, "quantmath: use float, Float16 or BFloat16 values");
  return kIsValue<T>;
}

/// A zero point passed on its own. It refuses floating point, which would be a swapped argument.
struct ZeroPoint {
  constexpr ZeroPoint(std::int32_t code) noexcept : value(code) {}
  template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
  ZeroPoint(T) = delete;  // The zero point is an integer: pass the scale first.

  std::int32_t value;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Every code of a code type, or of Int4x2 or UInt4x2.
template <class T>
constexpr Limits LimitsOf() noexcept {
  if constexpr (!detail::RequireCodeOrPacked<T>()) {
    return {};
  } else {
    constexpr std::int64_t kCount = std::int64_t{1} << (detail::kIsPacked<T> ? 4 : 8 * sizeof(T));
    constexpr std::int64_t kMin =
        std::is_signed_v<T> || std::is_same_v<T, Int4x2> ? -kCount / 2 : 0;
    return {kMin, kMin + kCount - 1};
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// LimitsOf as a default argument. It leaves a wrong type for the function itself to report.
template <class T>
constexpr Limits DefaultLimits() noexcept {
  return LimitsOf<std::conditional_t<kIsCode<T> || kIsPacked<T>, T, std::int32_t>>();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
