// Choosing a scale and zero point for a range of values, as each runtime does.
//
// All widen the range to include zero. They differ in which steps are in float and which in double,
// in how the zero point is rounded, and in what they make of a range that is all zero.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Symmetry { Asymmetric, Symmetric };

/// low <= 0 <= high.
struct Interval {
  double low, high;
};

/// What a formula returns when its scale overflows.
inline constexpr QuantizationParams kNoParams{0.0f, 0};
inline constexpr float kPyTorchEpsilon = 0x1p-23f;

constexpr bool IsAllZero(Interval range) noexcept {
  return IsZero(range.low) && IsZero(range.high);
}
constexpr double Reach(Interval range) noexcept { return Max(-range.low, range.high); }
constexpr std::int64_t StepsIn(Limits limits) noexcept {
  return std::int64_t{limits.max} - limits.min;
}

/// (high - low) / steps, all in float.
constexpr float FloatStep(Interval range, Limits limits) noexcept {
  return Quotient(Difference(ToSingle(range.high), ToSingle(range.low)),
                  static_cast<float>(StepsIn(limits)));
}

constexpr QuantizationParams Asymmetric(Interval range, Limits limits, ArmNN /*tag*/) noexcept {
  if (IsAllZero(range)) range.high = 1;
  const double step =
      Max(Quotient(Difference(range.high, range.low), static_cast<double>(StepsIn(limits))),
          ToDouble(kSmallestNormal));
  return {ToSingle(step), Saturate(limits.min + Away(Quotient(-range.low, step)), limits)};
}

/// The zero point of ONNX and PyTorch: whole steps from the lowest code up to zero, ties to even.
constexpr QuantizationParams WithEvenZeroPoint(float scale, Interval range,
                                               Limits limits) noexcept {
  if (!IsFinite(scale)) return kNoParams;
  const std::int64_t steps = Even(Quotient(ToSingle(range.low), scale));
  return {scale, Saturate(limits.min - steps, limits)};
}

constexpr QuantizationParams Asymmetric(Interval range, Limits limits, Onnx /*tag*/) noexcept {
  const float scale = IsAllZero(range) ? 1.0f : Max(FloatStep(range, limits), kSmallestNormal);
  return WithEvenZeroPoint(scale, range, limits);
}

constexpr QuantizationParams Asymmetric(Interval range, Limits limits, PyTorch /*tag*/) noexcept {
  return WithEvenZeroPoint(Max(FloatStep(range, limits), kPyTorchEpsilon), range, limits);
}

constexpr QuantizationParams Asymmetric(Interval range, Limits limits, TfLite /*tag*/) noexcept {
  constexpr double kNarrowest = 1e-6;
  if (Difference(range.high, range.low) < kNarrowest) {
    range = {Difference(range.low, kNarrowest), Sum(range.high, kNarrowest)};
  }
  const float scale = FloatStep(range, limits);
  if (!IsFinite(scale)) return kNoParams;
  const double zero_point =
      Difference(static_cast<double>(limits.min), Quotient(range.low, ToDouble(scale)));
  return {scale, Saturate(Away(ToSingle(zero_point)), limits)};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits, ArmNN /*tag*/) noexcept {
  const double reach = IsAllZero(range) ? 1 : Reach(range);
  return {Max(ToSingle(Quotient(reach, static_cast<double>(limits.max))), kSmallestNormal), 0};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits, TfLite /*tag*/) noexcept {
  // The converter's own scale for all zeros is subnormal, and no bias would fit with it.
  if (IsAllZero(range)) return Symmetric(range, limits, kArmNN);
  const float scale = Quotient(ToSingle(Reach(range)), static_cast<float>(limits.max));
  return {Max(scale, kSmallestNormal), 0};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits, PyTorch /*tag*/) noexcept {
  const float half = Product(static_cast<float>(StepsIn(limits)), 0.5f);
  const std::int64_t middle = (std::int64_t{limits.min} + limits.max + 1) / 2;
  return {Max(Quotient(ToSingle(Reach(range)), half), kPyTorchEpsilon),
          limits.min < 0 ? 0 : Saturate(middle)};
}

template <Symmetry kSymmetry, class Convention, class Check>
constexpr bool CheckLimitsToChoose(Check& check, Limits limits) {
  const bool centred =
      kSymmetry == Symmetry::Symmetric && (limits.min < 0 || !std::is_same_v<Convention, PyTorch>);
  return check(centred ? limits.min < 0 && 0 < limits.max : limits.min < limits.max,
               ErrorCode::BadLimits, "limits", " are ", limits,
               centred ? "; a symmetric scheme needs min < 0 < max" : "; they must have min < max");
}

template <Symmetry kSymmetry, class Convention, class Check>
constexpr QuantizationParams Choose(Check& check, double min, double max, Limits limits,
                                    Name name = "range") {
  if (!CheckLimitsToChoose<kSymmetry, Convention>(check, limits) ||
      !check(IsFinite(min) && IsFinite(max) && min <= max, ErrorCode::BadRange, name, " is [", min,
             ", ", max, "]; min and max must be finite, with min <= max")) {
    return kNoParams;
  }
  // Every scale overflows long before this bound, which keeps the doubles from doing so.
  constexpr double kBound = 0x1p200;
  const Interval range{Clamp(min, -kBound, 0.0), Clamp(max, 0.0, kBound)};
  QuantizationParams params = kNoParams;
  if constexpr (kSymmetry == Symmetry::Asymmetric) {
    constexpr bool kKnown = kIsOneOf<Convention, ArmNN, Onnx, PyTorch, TfLite>;
    static_assert(kKnown, "quantmath: choose asymmetric with kArmNN, kOnnx, kPyTorch or kTfLite");
    if constexpr (kKnown) params = Asymmetric(range, limits, Convention{});
  } else {
    constexpr bool kKnown = kIsOneOf<Convention, ArmNN, PyTorch, TfLite>;
    static_assert(kKnown, "quantmath: choose symmetric with kArmNN, kPyTorch or kTfLite");
    if constexpr (kKnown) params = Symmetric(range, limits, Convention{});
  }
  check(IsFiniteAndPositive(params.scale), ErrorCode::BadRange, name, " is [", min, ", ", max,
        "]; it must be narrow enough that its scale does not overflow a float");
  return params;
}

template <Symmetry kSymmetry, class Convention, class Check>
constexpr QuantizationParams Choose(Check& check, Range range, Limits limits, Name name = "range") {
  return Choose<kSymmetry, Convention>(check, ToDouble(range.min), ToDouble(range.max), limits,
                                       name);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Spreads the limits over [min, max] widened to include zero. The scale is a normal float.
/// Conventions: kArmNN, kOnnx, kPyTorch and kTfLite.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseAsymmetric(double min, double max, Limits limits,
                                              Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Asymmetric, Convention>(detail::kEnforce, min, max,
                                                                  limits);
}

/// ChooseAsymmetric for [range.min, range.max].
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseAsymmetric(Range range, Limits limits,
                                              Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Asymmetric, Convention>(detail::kEnforce, range, limits);
}

/// Maps the larger of |min| and |max| to the highest code, with zero point 0. kPyTorch maps it to
/// half the span of the limits, and centres the zero point of unsigned ones.
/// Conventions: kArmNN, kPyTorch and kTfLite.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseSymmetric(double min, double max, Limits limits,
                                             Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Symmetric, Convention>(detail::kEnforce, min, max,
                                                                 limits);
}

/// ChooseSymmetric for [range.min, range.max].
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseSymmetric(Range range, Limits limits,
                                             Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Symmetric, Convention>(detail::kEnforce, range, limits);
}

/// Whether ChooseAsymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateAsymmetric(double min, double max, Limits limits,
                                                     Convention /*convention*/ = {}) noexcept {
  detail::Verdict verdict;
  detail::Choose<detail::Symmetry::Asymmetric, Convention>(verdict, min, max, limits);
  return verdict.Code();
}

/// Whether ChooseSymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateSymmetric(double min, double max, Limits limits,
                                                    Convention /*convention*/ = {}) noexcept {
  detail::Verdict verdict;
  detail::Choose<detail::Symmetry::Symmetric, Convention>(verdict, min, max, limits);
  return verdict.Code();
}

/// Whether ChooseAsymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateAsymmetric(Range range, Limits limits,
                                                     Convention convention = {}) noexcept {
  return ValidateAsymmetric(detail::ToDouble(range.min), detail::ToDouble(range.max), limits,
                            convention);
}

/// Whether ChooseSymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateSymmetric(Range range, Limits limits,
                                                    Convention convention = {}) noexcept {
  return ValidateSymmetric(detail::ToDouble(range.min), detail::ToDouble(range.max), limits,
                           convention);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
