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
  NotNegative,  ///< Those of channels that are quantized. Zero is for a dead channel.
  AnyFinite,    ///< Those of blocks, and of channels that are read: files give them either sign.
};

constexpr bool IsValid(float scale, Scales sort) noexcept {
  return sort == Scales::AnyFinite ? IsFinite(scale) : IsFiniteAndNotNegative(scale);
}

template <class Check>
constexpr bool CheckScale(Check& check, Name name, float scale, Scales sort) {
  return check(
      IsValid(scale, sort), ErrorCode::BadScale, name, " is ", scale,
      sort == Scales::AnyFinite ? "; it must be finite" : "; it must be finite and not negative");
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

template <class Check>
constexpr bool CheckBounds(Check& check, Limits limits, Limits type) {
  return CheckLimits(check, limits, type);
}
template <class Check>
constexpr bool CheckBounds(Check& check, Overflow overflow, Limits /*type*/) {
  return CheckOverflow(check, overflow);
}

/// Float codes have no other zero point than 0.
QUANTMATH_DETAIL_CONSTANT Limits kOnlyZero{0, 0};

template <class Code>
constexpr Limits ZeroPointsOf() noexcept {
  return kIsNarrow<Code> ? kOnlyZero : EveryCodeOf<Code>();
}

/// For the codes of an array, which may be packed.
template <class Code>
constexpr bool AssertAnyCode() noexcept {
  constexpr bool kSupported = kIsInteger<Code> || kIsFloatCode<Code>;
  static_assert(!AssertArrays<Code>() || kSupported,
                "quantmath: use (u)int8_t, (u)int16_t, int32_t, signed 8-bit or 6-bit float, "
                "Float4x2, Int2x4, UInt2x4, Int4x2 or UInt4x2 codes");
  return kSupported;
}

template <class Check>
constexpr bool CheckFiniteBias(Check& check, Name name, float bias) {
  return check(IsFinite(bias), ErrorCode::BadBias, name, " is ", bias, "; it must be finite");
}

/// AssertConventionFor, for a code type that is known only at run time.
template <class Convention, class Check>
constexpr void CheckConventionFor(Check& check, Limits type, const char* type_name) {
  check(Supports<Convention>(type), ErrorCode::BadType, "type", " is ", type_name,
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

/// Stands for a code type that the caller forgot, so that the call gets one error.
struct NoCodeType {
  operator int() const noexcept;
};

template <class T, class Convention>
constexpr bool AssertScalarCode() noexcept {
  constexpr bool kIsNamed = !std::is_same_v<T, NoCodeType>;
  static_assert(kIsNamed,
                "quantmath: name the code type, as in Quantize<int8_t>(value, scale, zero_point)");
  if constexpr (kIsNamed) return AssertCode<T>() && AssertConventionFor<Convention, T>();
  return false;
}

template <class Code>
constexpr Limits DefaultLimits() noexcept {
  static_assert(!std::is_void_v<Code>,
                "quantmath: give the limits, such as {-128, 127}; here no code type implies them");
  if constexpr (!std::is_void_v<Code>) return EveryCodeOf<Code>();
  return {};
}

}  // namespace QUANTMATH_DETAIL_TARGET

template <class Code>
struct LimitsOrWholeType {
  QUANTMATH_DETAIL_MEMBER constexpr operator Limits() const noexcept { return {min, max}; }

  std::int32_t min = DefaultLimits<Code>().min;
  /// One number in the braces could be meant for either end, so it gives limits that are refused.
  std::int32_t max = min == DefaultLimits<Code>().min ? DefaultLimits<Code>().max : INT32_MIN;
};

}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes the Limits of integer codes, or the Overflow of float ones. {} is the whole type, or
/// Overflow::Saturate.
template <class Code>
using BoundsArg =
    std::conditional_t<detail::kIsNarrow<Code>, Overflow, detail::LimitsOrWholeType<Code>>;

/// Takes Limits where there is no code type, so that {} does not compile.
using ExplicitLimitsArg = detail::LimitsOrWholeType<void>;

/// Whether codes of type T can have these parameters and limits.
template <class T>
[[nodiscard]] constexpr ErrorCode Validate(QuantizationParams params,
                                           BoundsArg<T> limits = {}) noexcept {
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

/// Whether they take this multiplier: a float with kFloatMultiplier, or a double with
/// kDoubleMultiplier.
template <class Number, std::enable_if_t<std::is_convertible_v<Number, double>, int> = 0>
[[nodiscard]] constexpr ErrorCode Validate(Number multiplier) noexcept {
  detail::Verdict verdict;
  detail::CheckMultiplier(verdict, static_cast<double>(multiplier));
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
