// The definitions for narrow floats: rounding to one, using one as a code, and choosing its scale.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/unflushed.hpp"
#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/narrow.hpp"

namespace quantmath {

/// How a magnitude becomes a power of two. Nearest goes up from 1.5 * 2^k; below 2^-126 it is Up.
enum class ExponentRounding { Down, Up, Nearest };

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

constexpr std::uint8_t EncodeE8M0(float value, ExponentRounding rounding) noexcept {
  constexpr std::uint32_t kOne = Format<float>::kLeadingOne;
  const std::uint32_t magnitude = Min(MagnitudeBits(value), Format<float>::kInfinity);
  // Code 0 is 2^-127, which is half way up the subnormals.
  if (magnitude < kOne) return rounding != ExponentRounding::Down && magnitude > kOne / 2 ? 1 : 0;
  const std::uint32_t carry = rounding == ExponentRounding::Up        ? kOne - 1
                              : rounding == ExponentRounding::Nearest ? kOne / 2
                                                                      : 0;
  return static_cast<std::uint8_t>((magnitude + carry) / kOne);
}

template <class Narrow>
constexpr float LargestOf() noexcept {
  return Decode(kFormatOf<Narrow>.largest, kFormatOf<Narrow>);
}

/// What is done with the scale on the way to or from a float code.
enum class Step { Divide, Reciprocal, Multiply };

template <class Convention>
inline constexpr Step kStepOf =
    Convention::kScaling == Scaling::Divide ? Step::Divide : Step::Reciprocal;

/// CPUs differ in the sign of a NaN that they make or pass on, so here it is that of x.
template <Step kStep>
constexpr float ApplyScale(float x, float scale) noexcept {
  if constexpr (kStep == Step::Multiply) {
    const float value = UnflushedProduct(x, scale);
    return IsNaN(value) ? FloatFromBits((BitsOf(x) & Format<float>::kSign) | kQuietNaNBits) : value;
  } else {
    if (IsZero(scale)) return 0;  // A dead channel has only its zero point.
    const float steps = kStep == Step::Divide ? UnflushedQuotient(x, scale)
                                              : UnflushedProduct(x, UnflushedQuotient(1.0f, scale));
    // If that is NaN, either x is, or x is 0 and the reciprocal has overflowed.
    return IsNaN(steps) ? x : steps;
  }
}

/// The greatest magnitude of a range over `largest`, and at least the smallest normal float.
template <class Check>
constexpr float ScaleForMaxAbs(Check& check, Range range, float largest, Name name = "range") {
  if (!check(IsFinite(range.min) && IsFinite(range.max) && !IsLess(range.max, range.min),
             ErrorCode::BadRange, name, " is [", range.min, ", ", range.max,
             "]; min and max must be finite, with min <= max")) {
    return 1;
  }
  return Max(Quotient(Max(-range.min, range.max), largest), kSmallestNormal);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The nearest narrow float, with ties to even. NaN stays NaN, or is code 0 in a format that has
/// none. Narrow is any of them but Float8E8M0 and the packed Float4x2.
template <class Narrow>
constexpr Narrow ToNarrow(NumberArg number, Overflow overflow = Overflow::Saturate) {
  constexpr bool kSupported = detail::kHasFormat<Narrow> && !detail::kIsPacked<Narrow>;
  static_assert(kSupported,
                "quantmath: use ToNarrow for one signed narrow float, ToFloat8E8M0 for a power of "
                "two, and Cast for Float4x2");
  detail::CheckOverflow(detail::kEnforce, overflow);
  if constexpr (kSupported)
    return {static_cast<std::uint8_t>(
        detail::Encode(number.value, detail::kFormatOf<Narrow>, overflow))};
  return {};
}

/// Rounds the magnitude to a power of two. It never saturates: overflow, infinity and NaN give NaN.
/// Zero, and all below 2^-127, give 2^-127.
constexpr Float8E8M0 ToFloat8E8M0(NumberArg number, ExponentRounding rounding) {
  detail::kEnforce(rounding >= ExponentRounding::Down && rounding <= ExponentRounding::Nearest,
                   ErrorCode::BadType, "rounding", " is ", static_cast<int>(rounding),
                   "; it must be Down, Up or Nearest");
  return {detail::EncodeE8M0(number.value, rounding)};
}

/// Maps the larger of |min| and |max| to the largest finite value of a narrow float. The scale is
/// at least FLT_MIN, and the zero point is 0.
template <class Narrow>
constexpr QuantizationParams ChooseScale(Range range) {
  static_assert(
      detail::kHasFormat<Narrow>,
      "quantmath: use ChooseScale for a signed narrow float, and ChooseSymmetric for integers");
  return {detail::ScaleForMaxAbs(detail::kEnforce, range, detail::LargestOf<Narrow>()), 0};
}

/// Whether ChooseScale and Nvfp4TensorScale take this range.
[[nodiscard]] constexpr ErrorCode ValidateChooseScale(Range range) noexcept {
  detail::Verdict verdict;
  detail::ScaleForMaxAbs(verdict, range, 1);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
