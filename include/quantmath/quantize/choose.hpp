// Choosing a scale and zero point for a range of values, which is first widened to include zero.
// schemes.hpp has Arm NN's arithmetic, and choose_formulas.hpp that of the other runtimes.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/quantize/choose_formulas.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <Symmetry kSymmetry, class Convention, class Check>
constexpr bool CheckLimitsToChoose(Check& check, Limits limits) {
  const bool centred =
      kSymmetry == Symmetry::Symmetric && (limits.min < 0 || !kUsesHalfSpan<Convention>);
  return check(centred ? limits.min < 0 && 0 < limits.max : limits.min < limits.max,
               ErrorCode::BadLimits, "limits", " are ", limits,
               centred ? "; a symmetric scheme needs min < 0 < max" : "; they must have min < max");
}

template <Symmetry kSymmetry, class Convention, class Check>
constexpr QuantizationParams Choose(Check& check, double min, double max, Limits limits,
                                    Name name = "range") {
  if (!CheckLimitsToChoose<kSymmetry, Convention>(check, limits)) return kNoParams;
  return ApplyToRange(check, name, min, max, [limits](Interval range) {
    return ChooseFor<kSymmetry, Convention>(range, limits);
  });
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
/// Conventions: kArmNN, kOnnx, kPyTorch, kTfLite, kOrtQuantizer and kPyTorchDynamic.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseAsymmetric(double min, double max, ExplicitLimitsArg limits,
                                              Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Asymmetric, Convention>(detail::kEnforce, min, max,
                                                                  limits);
}

/// ChooseAsymmetric for [range.min, range.max].
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseAsymmetric(Range range, ExplicitLimitsArg limits,
                                              Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Asymmetric, Convention>(detail::kEnforce, range, limits);
}

/// Maps the larger of |min| and |max| to the highest code, with zero point 0, for kArmNN, kTfLite,
/// kTfLiteConverter and kPyTorchDecomposed. kPyTorch and kOrtQuantizer map it to half the span of
/// the limits, and centre the zero point of unsigned ones.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseSymmetric(double min, double max, ExplicitLimitsArg limits,
                                             Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Symmetric, Convention>(detail::kEnforce, min, max,
                                                                 limits);
}

/// ChooseSymmetric for [range.min, range.max].
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr QuantizationParams ChooseSymmetric(Range range, ExplicitLimitsArg limits,
                                             Convention /*convention*/ = {}) {
  return detail::Choose<detail::Symmetry::Symmetric, Convention>(detail::kEnforce, range, limits);
}

/// Whether ChooseAsymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateAsymmetric(double min, double max,
                                                     ExplicitLimitsArg limits,
                                                     Convention /*convention*/ = {}) noexcept {
  detail::Verdict verdict;
  detail::Choose<detail::Symmetry::Asymmetric, Convention>(verdict, min, max, limits);
  return verdict.Code();
}

/// Whether ChooseSymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateSymmetric(double min, double max,
                                                    ExplicitLimitsArg limits,
                                                    Convention /*convention*/ = {}) noexcept {
  detail::Verdict verdict;
  detail::Choose<detail::Symmetry::Symmetric, Convention>(verdict, min, max, limits);
  return verdict.Code();
}

/// Whether ChooseAsymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateAsymmetric(Range range, ExplicitLimitsArg limits,
                                                     Convention convention = {}) noexcept {
  return ValidateAsymmetric(detail::ToDouble(range.min), detail::ToDouble(range.max), limits,
                            convention);
}

/// Whether ChooseSymmetric takes these arguments.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode ValidateSymmetric(Range range, ExplicitLimitsArg limits,
                                                    Convention convention = {}) noexcept {
  return ValidateSymmetric(detail::ToDouble(range.min), detail::ToDouble(range.max), limits,
                           convention);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
