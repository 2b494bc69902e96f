// What makes parameters, limits and multipliers valid.
#pragma once

#include <cstdint>

#include "quantmath/checks/error.hpp"
#include "quantmath/checks/integer.hpp"
#include "quantmath/core/bits.hpp"
#include "quantmath/core/conventions.hpp"
#include "quantmath/core/types.hpp"
#include "quantmath/elements/integers.hpp"
#include "quantmath/elements/narrow.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Limits kShifts{-31, 30};
/// Every code of up to 16 bits, signed or not.
inline constexpr Limits kShortCodes{INT16_MIN, UINT16_MAX};

constexpr bool Contains(Limits limits, std::int64_t value) noexcept {
  return limits.min <= value && value <= limits.max;
}

template <class Check>
constexpr bool CheckWithin(Check& check, ErrorCode code, Name name, std::int64_t value,
                           Limits allowed) {
  return check(Contains(allowed, value), code, name, " is ", value, "; it must be in ", allowed);
}

template <class Check>
constexpr bool CheckScale(Check& check, Name name, float scale) {
  return check(IsFiniteAndPositive(scale), ErrorCode::BadScale, name, " is ", scale,
               "; it must be finite and positive");
}

/// Which scales a tensor may have. A whole tensor's must be positive, since 0 there means that
/// somebody forgot it.
enum class Scales {
  OfChannels,  ///< Also zero, for a dead channel.
  OfBlocks,    ///< Any finite value: symmetric formats give a block's scale the sign of its peak.
};

constexpr bool IsValid(float scale, Scales sort) noexcept {
  return sort == Scales::OfBlocks ? IsFinite(scale) : IsFiniteAndNotNegative(scale);
}

template <class Check>
constexpr bool CheckScale(Check& check, Name name, float scale, Scales sort) {
  return check(
      IsValid(scale, sort), ErrorCode::BadScale, name, " is ", scale,
      sort == Scales::OfBlocks ? "; it must be finite" : "; it must be finite and positive");
}

/// The names under which a QuantizationParams argument is reported.
struct ParamNames {
  const char* scale;
  const char* zero_point;
};
inline constexpr ParamNames kInputNames{"input.scale", "input.zero_point"};
inline constexpr ParamNames kOutputNames{"output.scale", "output.zero_point"};

template <class Check>
constexpr bool CheckParams(Check& check, QuantizationParams params, Limits type,
                           ParamNames names = {"scale", "zero_point"}) {
  return CheckScale(check, names.scale, params.scale) &&
         CheckWithin(check, ErrorCode::BadZeroPoint, names.zero_point, params.zero_point, type);
}

template <class Check>
constexpr bool CheckLimits(Check& check, Limits limits, Limits type) {
  return check(type.min <= limits.min && limits.min <= limits.max && limits.max <= type.max,
               ErrorCode::BadLimits, "limits", " are ", limits, "; they must be in order, within ",
               type);
}

template <class Check>
constexpr bool CheckOverflow(Check& check, Overflow overflow) {
  return check(overflow == Overflow::Saturate || overflow == Overflow::NonFinite,
               ErrorCode::BadType, "overflow", " is ", static_cast<int>(overflow),
               "; it must be Saturate or NonFinite");
}

/// What bounds the codes of type Code: Limits, or for a narrow float its Overflow.
template <class Code>
constexpr auto WholeBounds() noexcept {
  if constexpr (kIsNarrow<Code>) {
    return Overflow::Saturate;
  } else {
    return EveryCodeOf<Code>();
  }
}

template <class Check>
constexpr bool CheckBounds(Check& check, Limits limits, Limits type) {
  return CheckLimits(check, limits, type);
}
template <class Check>
constexpr bool CheckBounds(Check& check, Overflow overflow, Limits /*type*/) {
  return CheckOverflow(check, overflow);
}

/// Float codes have no other zero point than 0.
inline constexpr Limits kOnlyZero{0, 0};

template <class Code>
constexpr Limits ZeroPointsOf() noexcept {
  return kIsNarrow<Code> ? kOnlyZero : EveryCodeOf<Code>();
}

/// For the codes of an array, which may be packed.
template <class Code>
constexpr bool AssertAnyCode() noexcept {
  constexpr bool kFits = kIsInteger<Code> || kIsFloatCode<Code>;
  static_assert(!AssertArrays<Code>() || kFits,
                "quantmath: use (u)int8_t, (u)int16_t, int32_t, signed 8-bit or 6-bit float, "
                "Float4x2, Int2x4, UInt2x4, Int4x2 or UInt4x2 codes");
  return kFits;
}

template <class Check>
constexpr bool CheckFiniteBias(Check& check, Name name, float bias) {
  return check(IsFinite(bias), ErrorCode::BadBias, name, " is ", bias, "; it must be finite");
}

/// AssertConventionFor, for a code type that is known only at run time.
template <class Convention>
constexpr void EnforceConventionFor(Limits type, const char* type_name) {
  kEnforce(Serves<Convention>(type), ErrorCode::BadType, "type", " is ", type_name,
           std::is_same_v<Convention, AclQAsymm8>
               ? "; with kAclQAsymm8 it must be uint8"
               : "; with this convention it must have at most 16 bits");
}

template <class Check>
constexpr bool CheckMultiplier(Check& check, FixedPointMultiplier multiplier,
                               std::size_t channel = kNoIndex) {
  return CheckWithin(check, ErrorCode::BadMultiplier, OfChannel("multiplier", channel),
                     multiplier.multiplier, {0, INT32_MAX}) &&
         CheckWithin(check, ErrorCode::BadMultiplier, OfChannel("shift", channel), multiplier.shift,
                     kShifts);
}

/// For a float or double multiplier, or the real from which a fixed-point one is made.
template <class Check, class Float, std::enable_if_t<std::is_floating_point_v<Float>, int> = 0>
constexpr bool CheckMultiplier(Check& check, Float multiplier, std::size_t channel = kNoIndex) {
  return check(IsFiniteAndNotNegative(multiplier), ErrorCode::BadMultiplier,
               OfChannel("multiplier", channel), " is ", multiplier,
               "; it must be finite and not negative");
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes the Limits of integer codes, or the Overflow of float ones.
template <class Code>
using BoundsArg = std::conditional_t<detail::kIsNarrow<Code>, Overflow, Limits>;

/// Whether codes of type T can have these parameters and limits.
template <class T>
[[nodiscard]] constexpr ErrorCode Validate(
    QuantizationParams params, BoundsArg<T> limits = detail::WholeBounds<T>()) noexcept {
  detail::AssertAnyCode<T>();
  detail::Verdict verdict;
  detail::CheckParams(verdict, params, detail::ZeroPointsOf<T>());
  detail::CheckBounds(verdict, limits, detail::ZeroPointsOf<T>());
  return verdict.Code();
}

/// Whether Rescale and Requantize take this multiplier.
[[nodiscard]] constexpr ErrorCode Validate(FixedPointMultiplier multiplier) noexcept {
  detail::Verdict verdict;
  detail::CheckMultiplier(verdict, multiplier);
  return verdict.Code();
}

/// Whether Rescale and Requantize take this multiplier with kFloatMultiplier.
[[nodiscard]] constexpr ErrorCode Validate(float multiplier) noexcept {
  detail::Verdict verdict;
  detail::CheckMultiplier(verdict, multiplier);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
