// Integer arguments of any type, which are never narrowed unseen.
#pragma once

#include <cstdint>
#include <type_traits>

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

  std::uint64_t magnitude;
  bool negative;
};

class ZeroPoint {
 public:
  template <class Int, std::enable_if_t<std::is_convertible_v<Int, std::int64_t> &&
                                            (std::is_integral_v<Int> || std::is_enum_v<Int>),
                                        int> = 0>
  constexpr ZeroPoint(Int code) noexcept : code_(code) {}
  template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
  ZeroPoint(T) = delete;  // The zero point is an integer: pass the scale first.

  template <class Check>
  constexpr std::int32_t Value(Check& check, const char* name = "zero_point") const {
    const std::uint64_t most = code_.negative ? std::uint64_t{1} << 31 : INT32_MAX;
    if (!check(code_.magnitude <= most, ErrorCode::BadZeroPoint, name,
               code_.negative ? " is -" : " is ", code_.magnitude,
               "; it must be a code, and so fit int32_t")) {
      return 0;
    }
    const auto magnitude = static_cast<std::int64_t>(code_.magnitude);
    return static_cast<std::int32_t>(code_.negative ? -magnitude : magnitude);
  }
  [[nodiscard]] constexpr std::int32_t Value() const { return Value(kEnforce); }

 private:
  Integer code_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an integer of any type. A negative one is refused as such, and does not wrap.
using SizeArg = detail::Integer;

/// Takes an integer of any type; one too wide for int32_t is refused. Floating point, which would
/// be a swapped argument, does not compile.
using ZeroPointArg = detail::ZeroPoint;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
