// Integer arguments of any type, which are never narrowed unseen.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "quantmath/checks/error.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// An integer, a plain enumerator, or a class that converts to an integer.
template <class Int>
using IfInteger = std::enable_if_t<std::is_integral_v<decltype(+std::declval<const Int&>())>, int>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an integer of any type, as a sign and a magnitude. So a negative size is refused as such,
/// and does not wrap.
struct SizeArg {
  template <class Int, std::enable_if_t<std::is_integral_v<Int> || std::is_enum_v<Int>, int> = 0>
  constexpr SizeArg(Int value) noexcept
      : magnitude(static_cast<std::uint64_t>(+value)),
        negative(std::is_signed_v<decltype(+value)> && (magnitude >> 63) != 0) {
    if (negative) magnitude = 0 - magnitude;
  }

  void AppendTo(detail::Message& message) const noexcept {
    message.AppendAll(negative ? "-" : "", magnitude);
  }

  std::uint64_t magnitude;
  bool negative;
};

/// Takes an integer of any type; one that T cannot hold is refused. A float does not compile.
template <class T>
class IntegerArg {
 public:
  template <class Int, detail::IfInteger<Int> = 0>
  QUANTMATH_DETAIL_FORCED constexpr IntegerArg(const Int& number) noexcept
      : given_(+number),
        value_(static_cast<T>(+number)),
        fits_(SizeArg(value_).negative == given_.negative &&
              static_cast<decltype(+number)>(value_) == +number) {}
  template <class Float, std::enable_if_t<std::is_floating_point_v<Float>, int> = 0>
  IntegerArg(Float) = delete;  // This is an integer: round it first.

  template <class Check>
  QUANTMATH_DETAIL_FORCED constexpr T Value(Check& check, ErrorCode code, const char* name) const {
    return check(fits_, code, name, " is ", given_, "; it must fit ",
                 std::is_signed_v<T> ? "int" : "uint", 8 * sizeof(T), "_t")
               ? value_
               : 0;
  }
  [[nodiscard]] QUANTMATH_DETAIL_FORCED constexpr T Value(const char* name) const {
    return Value(detail::kEnforce, ErrorCode::BadCode, name);
  }

 private:
  SizeArg given_;
  T value_;
  bool fits_;
};

/// Takes an integer of any type. A negative one counts from the last axis.
using AxisArg = IntegerArg<std::int64_t>;

/// Takes an integer of any type; one too wide for int32_t is refused. A float, which would be a
/// swapped argument, does not compile.
struct ZeroPointArg : IntegerArg<std::int32_t> {
  template <class Int, detail::IfInteger<Int> = 0>
  constexpr ZeroPointArg(const Int& code) noexcept : IntegerArg(code) {}
  template <class Float, std::enable_if_t<std::is_floating_point_v<Float>, int> = 0>
  ZeroPointArg(Float) = delete;  // The zero point is an integer: pass the scale first.

  template <class Check>
  constexpr std::int32_t Value(Check& check, const char* name = "zero_point") const {
    return IntegerArg::Value(check, ErrorCode::BadZeroPoint, name);
  }
  [[nodiscard]] constexpr std::int32_t Value() const { return Value(detail::kEnforce); }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
