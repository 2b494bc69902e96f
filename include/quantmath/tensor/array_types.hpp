// Which arrays can be values and codes, and the checks on them that an AnySpan leaves for run time.
#pragma once

#include <type_traits>

#include "quantmath/tensor/strips.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The type whose checks an array gets at compile time. An AnySpan passes them as a `Standin`.
template <class Array, class Standin>
using CheckedAs = std::conditional_t<kIsAny<Array>, Standin, ElementOf<Array>>;

template <class Value, class Code, class Convention = ArmNN>
constexpr bool AssertValueAndCode() noexcept {
  if constexpr (AssertValue<Value>()) {
    return AssertInteger<Code>() && AssertConventionFor<Convention, Code>();
  } else {
    return false;
  }
}

template <class Values, class Codes, class Convention = ArmNN>
constexpr bool AssertValuesAndCodes() noexcept {
  return AssertValueAndCode<CheckedAs<Values, float>, CheckedAs<Codes, std::uint8_t>, Convention>();
}

template <class Values>
Source<float> EnforceSource(const Values& values) {
  const Source<float> source = detail::SourceOf<float>(values);
  CheckHoldsFloats(kEnforce, "values", source.type_name);
  return source;
}

/// Returns the limits of the codes' type.
template <class Convention = ArmNN, class Codes>
Limits EnforceCodeType([[maybe_unused]] const Codes& codes) {
  if constexpr (kIsAny<Codes>) {
    const Limits type = CodesOf(kEnforce, codes.Type(), "type of codes");
    EnforceConventionFor<Convention>(type, TypeNameOf(codes));
    return type;
  } else {
    return EveryCodeOfArray<const Codes>();
  }
}

/// The limits of an AnySpan, whose whole type cannot be a default argument.
struct AnyLimits {
  struct WholeType {};
  constexpr AnyLimits(WholeType /*tag*/) noexcept : limits{}, given(false) {}
  constexpr AnyLimits(Limits codes = {}) noexcept : limits(codes), given(true) {}
  constexpr AnyLimits(std::int32_t low, std::int32_t high) noexcept
      : AnyLimits(Limits{low, high}) {}

  Limits limits;
  bool given;
};

template <class Codes>
constexpr auto WholeTypeOf() noexcept {
  if constexpr (kIsAny<Codes>) {
    return AnyLimits(AnyLimits::WholeType{});
  } else {
    return EveryCodeOfArray<Codes>();
  }
}

inline Limits EnforceLimits(Limits limits, Limits type) {
  CheckLimits(kEnforce, limits, type);
  return limits;
}
inline Limits EnforceLimits(AnyLimits any, Limits type) {
  return any.given ? EnforceLimits(any.limits, type) : type;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes Limits. Left out, they are the whole code type.
template <class Codes>
using LimitsArg = std::conditional_t<detail::kIsAny<Codes>, detail::AnyLimits, Limits>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
