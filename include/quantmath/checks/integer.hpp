// Integer arguments of any type, which are never narrowed unseen.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "quantmath/checks/error.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct Integer {
  template <class Int, std::enable_if_t<std::is_integral_v<Int> || std::is_enum_v<Int>, int> = 0>
  constexpr Integer(Int value) noexcept
      : magnitude(static_cast<std::uint64_t>(+value)),
        negative(std::is_signed_v<decltype(+value)> && (magnitude >> 63) != 0) {
    if (negative) magnitude = 0 - magnitude;
  }

  void AppendTo(Message& message) const noexcept {
    message.AppendAll(negative ? "-" : "", magnitude);
  }

  std::uint64_t magnitude;
  bool negative;
};

/// An integer, a plain enumerator, or a class that converts to an integer.
template <class Int>
using IfInteger = std::enable_if_t<std::is_integral_v<decltype(+std::declval<const Int&>())>, int>;

/// An integer of any type that is to become a T.
template <class T>
class CheckedInteger {
 public:
  template <class Int, IfInteger<Int> = 0>
  QUANTMATH_DETAIL_FORCED constexpr CheckedInteger(const Int& number) noexcept
      : given_(+number),
        value_(static_cast<T>(+number)),
        fits_(Integer(value_).negative == given_.negative &&
              static_cast<decltype(+number)>(value_) == +number) {}
  template <class Float, std::enable_if_t<std::is_floating_point_v<Float>, int> = 0>
  CheckedInteger(Float) = delete;  // This is an integer: round it first.

  template <class Check>
  QUANTMATH_DETAIL_FORCED constexpr T Value(Check& check, ErrorCode code, const char* name) const {
    return check(fits_, code, name, " is ", given_, "; it must fit ",
                 std::is_signed_v<T> ? "int" : "uint", 8 * sizeof(T), "_t")
               ? value_
               : 0;
  }
  [[nodiscard]] QUANTMATH_DETAIL_FORCED constexpr T Value(const char* name) const {
    return Value(kEnforce, ErrorCode::BadCode, name);
  }

 private:
  Integer given_;
  T value_;
  bool fits_;
};

struct ZeroPoint : CheckedInteger<std::int32_t> {
  template <class Int, IfInteger<Int> = 0>
  constexpr ZeroPoint(const Int& code) noexcept : CheckedInteger(code) {}
  template <class Float, std::enable_if_t<std::is_floating_point_v<Float>, int> = 0>
  ZeroPoint(Float) = delete;  // The zero point is an integer: pass the scale first.

  template <class Check>
  constexpr std::int32_t Value(Check& check, const char* name = "zero_point") const {
    return CheckedInteger::Value(check, ErrorCode::BadZeroPoint, name);
  }
  [[nodiscard]] constexpr std::int32_t Value() const { return Value(kEnforce); }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an integer of any type. A negative one is refused as such, and does not wrap.
using SizeArg = detail::Integer;

/// Takes an integer of any type. A negative one counts from the last axis.
using AxisArg = detail::CheckedInteger<std::int64_t>;

/// Takes an integer of any type; one that T cannot hold is refused. Floating point does not
/// compile.
template <class T>
using IntegerArg = detail::CheckedInteger<T>;

/// Takes an integer of any type; one too wide for int32_t is refused. Floating point, which would
/// be a swapped argument, does not compile.
using ZeroPointArg = detail::ZeroPoint;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
