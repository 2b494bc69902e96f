// Which arrays can be values and codes, and the checks on them that an AnySpan leaves for run time.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/arrays/detail/strips.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Whether an array reaches the kernels as strips of floats.
template <class Array>
inline constexpr bool kTakesStrips = kIsAny<Array> || kIsNarrow<ElementOf<Array>>;

/// For an array that is read as floats, or with kIsOutput written from them. Packed ones do not
/// know their count, so only Cast takes them.
template <class Array, bool kIsOutput = false, bool kMayBePacked = false>
constexpr bool AssertFloats() noexcept {
  using T = ElementOf<Array>;
  if constexpr (kIsNarrow<T>) {
    static_assert(!kIsOutput || kHasFormat<T>, "quantmath: write Float8E8M0 with ToFloat8E8M0");
    static_assert(kMayBePacked || !kIsPacked<T>,
                  "quantmath: pass Float4x2 values as an AnySpan, which has their count");
    return (!kIsOutput || kHasFormat<T>) && (kMayBePacked || !kIsPacked<T>);
  } else {
    return AssertValue<std::conditional_t<kIsAny<Array>, float, T>>();
  }
}

template <class Codes, class Convention = ArmNN>
constexpr bool AssertCodes() noexcept {
  if constexpr (kIsAny<Codes> || kIsFloatCode<ElementOf<Codes>>) {
    return true;
  } else {
    return AssertAnyCode<ElementOf<Codes>>() && AssertConventionFor<Convention, ElementOf<Codes>>();
  }
}

// These two report the values first, and alone.
template <class Values, class Codes, class Convention>
constexpr bool AssertQuantizable() noexcept {
  if constexpr (AssertFloats<const Values>()) return AssertCodes<Codes, Convention>();
  return false;
}

template <class Codes, class Values>
constexpr bool AssertDequantizable() noexcept {
  if constexpr (AssertFloats<Values, true>()) return AssertCodes<const Codes>();
  return false;
}

template <class Codes>
bool HoldsFloatCodes(const Codes& codes) noexcept {
  bool holds = false;
  detail::VisitElement(codes, [&](auto code) { holds = kIsFloatCode<decltype(code)>; });
  return holds;
}

/// Returns the zero points that the codes' type allows, which for integers are its limits.
template <class Convention = ArmNN, class Check, class Codes>
Limits CheckCodeType([[maybe_unused]] Check& check, [[maybe_unused]] const Codes& codes) {
  if constexpr (kIsAny<Codes>) {
    if (HoldsFloatCodes(codes)) return kOnlyZero;
    const TypeInfo& type = InfoOf(check, codes.Type());
    check(type.limits.max != 0, ErrorCode::BadType, "type of codes", " is ", type.name,
          "; it must be a Q type, Int32, or a narrow float other than Float8E8M0");
    CheckConventionFor<Convention>(check, type.limits, type.name);
    return type.limits;
  } else {
    return ZeroPointsOf<ElementOf<const Codes>>();
  }
}

/// Returns the bounds, with the whole type as the limits if there were none.
template <class Check>
AnyBounds CheckAnyBounds(Check& check, AnyBounds bounds, Limits type) {
  if (bounds.given == AnyBounds::Given::Nothing) bounds.limits = type;
  const bool is_float = type.max == 0;
  check(bounds.given != (is_float ? AnyBounds::Given::Limits : AnyBounds::Given::Overflow),
        ErrorCode::BadLimits, "limits",
        is_float ? " were given; float codes take an Overflow"
                 : " must be given in place of an Overflow, for integer codes");
  CheckLimits(check, bounds.limits, type);
  CheckOverflow(check, bounds.overflow);
  return bounds;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Whether the array may be values: whether its type can be read as floats and, unless its pointer
/// is const, written from them.
template <class Values, std::enable_if_t<detail::kIsAny<Values>, int> = 0>
[[nodiscard]] ErrorCode Validate(const Values& values) noexcept {
  bool fits = false;
  detail::VisitElement(values, [&](auto element) {
    using T = decltype(element);
    fits = detail::kIsValue<T> || (values.IsConst() ? detail::kIsNarrow<T> : detail::kHasFormat<T>);
  });
  detail::Verdict verdict;
  verdict(fits, ErrorCode::BadType, "values");
  detail::CheckPointer(verdict, "values", detail::UntypedInput(values));
  return verdict.Code();
}

/// Whether the array may be codes with these parameters, convention and limits.
template <class Codes, class Convention = ArmNN, std::enable_if_t<detail::kIsAny<Codes>, int> = 0,
          detail::IfConvention<Convention> = 0>
[[nodiscard]] ErrorCode Validate(QuantizationParams params, const Codes& codes,
                                 Convention /*convention*/ = {},
                                 LimitsArg<AnySpan> limits = {}) noexcept {
  detail::Verdict verdict;
  const Limits type = detail::CheckCodeType<Convention>(verdict, codes);
  detail::CheckParams(verdict, params, type);
  detail::CheckAnyBounds(verdict, limits, type);
  detail::CheckPointer(verdict, "codes", detail::UntypedInput(codes));
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
