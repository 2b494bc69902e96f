// Quantize and Dequantize for one value. These are the definitions: every array form gives these
// bits.
//
//     code  = clamp(round(value / scale) + zero_point)
//     value = (code - zero_point) * scale
//
// Codes stand for real numbers that are `scale` apart, and the code `zero_point` stands for zero,
// so that zero is always exact. All runtimes dequantize alike. They quantize alike only far from a
// tie, because each makes three choices of its own:
//
//   - whether it divides by the scale, or multiplies by the rounded reciprocal;
//   - whether a tie goes away from zero, or to the even integer;
//   - whether it adds the zero point after rounding, or before.
//
// A convention, such as kOnnx, names one runtime's choices, and its overload of Unclamped spells
// them out. Quotient, Product and Sum are single IEEE operations, which no compiler flag can fuse
// or reorder. Away and Even round to an integer by those two rules, and give 0 for NaN.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/conventions.hpp"
#include "quantmath/core/rounding.hpp"
#include "quantmath/quantize/narrow_floats.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

constexpr float Inverse(float scale) noexcept { return Quotient(1.0f, scale); }

/// The float nearest to a whole number. It is whole too, and beyond 2^24 may be another number.
constexpr std::int64_t NearestFloat(std::int64_t whole) noexcept {
  return Even(static_cast<float>(whole));
}

// Each convention's code before the clamp, for the value x, the scale s and the zero point z.

constexpr std::int64_t Unclamped(float x, float s, std::int32_t z, ArmNN /*tag*/) noexcept {
  return NearestFloat(Away(Quotient(x, s)) + z);
}

constexpr std::int64_t Unclamped(float x, float s, std::int32_t z, TfLite /*tag*/) noexcept {
  return Away(Quotient(x, s)) + z;
}

constexpr std::int64_t Unclamped(float x, float s, std::int32_t z, Onnx /*tag*/) noexcept {
  return Even(Quotient(x, s)) + z;
}

constexpr std::int64_t Unclamped(float x, float s, std::int32_t z, PyTorch /*tag*/) noexcept {
  return NearestFloat(Even(Product(x, Inverse(s))) + NearestFloat(z));
}

constexpr std::int64_t Unclamped(float x, float s, std::int32_t z, Xnnpack /*tag*/) noexcept {
  return Even(Product(x, Inverse(s))) + z;
}

constexpr std::int64_t Unclamped(float x, float s, std::int32_t z, AclQAsymm8 /*tag*/) noexcept {
  return Away(Sum(Quotient(x, s), static_cast<float>(z)));
}

/// Any other convention is its three choices and no more.
template <Scaling kScaling, Ties kTies, Offset kOffset>
constexpr std::int64_t Unclamped(float x, float s, std::int32_t z,
                                 Formula<kScaling, kTies, kOffset> /*tag*/) noexcept {
  const float steps = kScaling == Scaling::Divide ? Quotient(x, s) : Product(x, Inverse(s));
  return kOffset == Offset::AfterRounding ? Round<kTies>(steps) + z
                                          : Round<kTies>(Sum(steps, static_cast<float>(z)));
}

template <Ties kTies>
constexpr std::int64_t Unclamped(float x, float r, std::int32_t z,
                                 ByFactor<kTies> /*tag*/) noexcept {
  return Round<kTies>(Product(x, r)) + z;
}

/// Whether there is no number of steps: for NaN, and for 0 times an inverse that has overflowed.
template <class Convention>
constexpr bool HasNaNSteps(float x, float s) noexcept {
  return IsNaN(x) ||
         (Convention::kScaling == Scaling::Reciprocal && IsZero(x) && !IsFinite(Inverse(s)));
}

/// The convention, or a cheaper one with the same codes of type Code. A float holds every code of
/// up to 16 bits, so for those NearestFloat changes nothing that the clamp lets through.
template <class Convention, class Code>
using Cheapest =
    std::conditional_t<kSumsInFloat<Convention> && kIsIntegerUpTo<16, Code>,
                       std::conditional_t<Convention::kScaling == Scaling::Divide, TfLite, Xnnpack>,
                       Convention>;

template <class Code, class Convention>
constexpr std::int32_t QuantizeValue(float value, QuantizationParams params,
                                     Limits limits) noexcept {
  using Tag = Cheapest<Convention, Code>;
  // NaN gives the zero point. That follows from Away and Even, except where a float is added to it.
  if constexpr (kSumsInFloat<Tag> || Tag::kOffset == Offset::BeforeRounding) {
    if (HasNaNSteps<Tag>(value, params.scale)) return Saturate(params.zero_point, limits);
  }
  return Saturate(Unclamped(value, params.scale, params.zero_point, Tag{}), limits);
}

/// The difference of int32 codes needs 33 bits.
template <class Code>
constexpr float DequantizeCode(std::int32_t code, QuantizationParams params) noexcept {
  using Roomy = std::conditional_t<kIsInt32<Code>, std::int64_t, std::int32_t>;
  return Product(static_cast<float>(Roomy{code} - params.zero_point), params.scale);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns value / scale + zero_point, rounded as the convention does and clamped to the limits.
/// NaN gives the zero point, clamped likewise; infinities and huge values saturate.
///
/// To an 8-bit or 6-bit float it is ToNarrow of the quotient. Then the zero point must be 0, an
/// Overflow stands in place of the limits, and the convention only chooses between dividing and the
/// reciprocal.
template <class T = detail::NoCodeType, class Convention, detail::IfConvention<Convention> = 0>
constexpr T Quantize(float value, QuantizationParams params, Convention /*convention*/,
                     BoundsArg<T> limits = {}) {
  if constexpr (detail::kIsFloatCode<T> && !detail::kIsPacked<T>) {
    detail::CheckParams(detail::kEnforce, params, detail::kOnlyZero);
    return ToNarrow<T>(detail::ApplyScale<detail::kStepOf<Convention>>(value, params.scale),
                       limits);
  } else if constexpr (detail::AssertScalarCode<T, Convention>()) {
    detail::CheckParams(detail::kEnforce, params, LimitsOf<T>());
    detail::CheckLimits(detail::kEnforce, limits, LimitsOf<T>());
    return static_cast<T>(detail::QuantizeValue<T, Convention>(value, params, limits));
  } else {
    return {};
  }
}

/// Quantize with kArmNN.
template <class T = detail::NoCodeType>
constexpr T Quantize(float value, QuantizationParams params, BoundsArg<T> limits = {}) {
  return Quantize<T>(value, params, kArmNN, limits);
}

/// Quantize with the parameters {scale, zero_point}.
template <class T = detail::NoCodeType, class Convention, detail::IfConvention<Convention> = 0>
constexpr T Quantize(float value, float scale, ZeroPointArg zero_point, Convention convention,
                     BoundsArg<T> limits = {}) {
  return Quantize<T>(value, QuantizationParams{scale, zero_point.Value()}, convention, limits);
}

/// Quantize with the parameters {scale, zero_point} and kArmNN, as armnn::Quantize.
template <class T = detail::NoCodeType>
constexpr T Quantize(float value, float scale, ZeroPointArg zero_point, BoundsArg<T> limits = {}) {
  return Quantize<T>(value, scale, zero_point, kArmNN, limits);
}

/// Returns float(code - zero_point) * scale, subtracting without overflow. All runtimes agree.
template <class T>
constexpr float Dequantize(T code, QuantizationParams params) {
  if constexpr (detail::kIsFloatCode<T> && !detail::kIsPacked<T>) {
    detail::CheckParams(detail::kEnforce, params, detail::kOnlyZero);
    return detail::ApplyScale<detail::Step::Multiply>(ToFloat(code), params.scale);
  } else if constexpr (detail::AssertCode<T>()) {
    detail::CheckParams(detail::kEnforce, params, LimitsOf<T>());
    return detail::DequantizeCode<T>(code, params);
  } else {
    return {};
  }
}

/// Dequantize with the parameters {scale, zero_point}.
template <class T, std::enable_if_t<std::is_arithmetic_v<T> || detail::kIsNarrow<T>, int> = 0>
constexpr float Dequantize(T code, float scale, ZeroPointArg zero_point) {
  return Dequantize(code, QuantizationParams{scale, zero_point.Value()});
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
