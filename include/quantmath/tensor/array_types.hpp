// Which arrays can be values and codes, and the checks on them that an AnySpan leaves for run time.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/tensor/strips.hpp"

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
template <class Convention = ArmNN, class Codes>
Limits EnforceCodeType([[maybe_unused]] const Codes& codes) {
  if constexpr (kIsAny<Codes>) {
    if (HoldsFloatCodes(codes)) return kOnlyZero;
    const TypeInfo& type = InfoOf(kEnforce, codes.Type());
    kEnforce(type.limits.max != 0, ErrorCode::BadType, "type of codes", " is ", type.name,
             "; it must be a Q type, Int32, or a narrow float other than Float8E8M0");
    EnforceConventionFor<Convention>(type.limits, type.name);
    return type.limits;
  } else {
    return ZeroPointsOf<ElementOf<const Codes>>();
  }
}

/// The bounds of the codes of an AnySpan, whose whole type cannot be a default argument.
struct AnyBounds {
  enum class Given { Nothing, Limits, Overflow };
  struct WholeType {};

  constexpr AnyBounds(WholeType /*tag*/) noexcept : given(Given::Nothing) {}
  constexpr AnyBounds(Limits codes = {}) noexcept : given(Given::Limits), limits(codes) {}
  constexpr AnyBounds(std::int32_t low, std::int32_t high) noexcept
      : AnyBounds(Limits{low, high}) {}
  constexpr AnyBounds(Overflow rule) noexcept : given(Given::Overflow), overflow(rule) {}

  Given given;
  Limits limits{};
  Overflow overflow = Overflow::Saturate;
};

template <class Codes>
constexpr auto WholeTypeOf() noexcept {
  if constexpr (kIsAny<Codes>) {
    return AnyBounds(AnyBounds::WholeType{});
  } else {
    return WholeBounds<ElementOf<Codes>>();
  }
}

/// Returns the bounds, with the whole type as the limits if there were none.
inline AnyBounds EnforceBounds(AnyBounds bounds, Limits type) {
  if (bounds.given == AnyBounds::Given::Nothing) bounds.limits = type;
  const bool is_float = type.max == 0;
  kEnforce(bounds.given != (is_float ? AnyBounds::Given::Limits : AnyBounds::Given::Overflow),
           ErrorCode::BadLimits, "limits",
           is_float ? " were given; float codes take an Overflow"
                    : " must be given in place of an Overflow, for integer codes");
  CheckLimits(kEnforce, bounds.limits, type);
  CheckOverflow(kEnforce, bounds.overflow);
  return bounds;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// As BoundsArg, for an array of codes. For an AnySpan it takes whichever suits its type.
template <class Codes>
using LimitsArg = std::conditional_t<detail::kIsAny<Codes>, detail::AnyBounds,
                                     BoundsArg<detail::ElementOf<Codes>>>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
