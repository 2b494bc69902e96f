// Choosing a scale and zero point for a range of values, which is first widened to include zero.
// choose_formulas.hpp has each runtime's arithmetic.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/quantize/choose_formulas.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Symmetry { Asymmetric, Symmetric };

template <Symmetry kSymmetry, class Convention, class Check>
constexpr bool CheckLimitsToChoose(Check& check, Limits limits) {
  const bool centred = kSymmetry == Symmetry::Symmetric &&
                       (limits.min < 0 || !kIsOneOf<Convention, PyTorch, OrtQuantizer>);
  return check(centred ? limits.min < 0 && 0 < limits.max : limits.min < limits.max,
               ErrorCode::BadLimits, "limits", " are ", limits,
               centred ? "; a symmetric scheme needs min < 0 < max" : "; they must have min < max");
}

/// Requires limits that the scheme takes.
template <Symmetry kSymmetry, class Convention>
constexpr QuantizationParams ChooseFor([[maybe_unused]] Interval range,
                                       [[maybe_unused]] Limits limits) noexcept {
  if constexpr (kSymmetry == Symmetry::Asymmetric) {
    static_assert(kChoosesAsymmetric<Convention>,
                  "quantmath: choose asymmetric with kArmNN, kOnnx, kPyTorch, kTfLite, "
                  "kOrtQuantizer or kPyTorchDynamic");
    if constexpr (kChoosesAsymmetric<Convention>) return Asymmetric(range, limits, Convention{});
  } else {
    static_assert(kChoosesSymmetric<Convention>,
                  "quantmath: choose symmetric with kArmNN, kPyTorch, kTfLite, kTfLiteConverter, "
                  "kOrtQuantizer or kPyTorchDecomposed");
    if constexpr (kChoosesSymmetric<Convention>) return Symmetric(range, limits, Convention{});
  }
  return kNoParams;
}

/// For a range that includes zero, and is known to have parameters.
template <Symmetry kSymmetry, class Convention>
constexpr QuantizationParams ChooseFor(Range range, Limits limits) noexcept {
  return ChooseFor<kSymmetry, Convention>(Interval{ToDouble(range.min), ToDouble(range.max)},
                                          limits);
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
  constexpr double kBound = 0x1p200_d;
  const Interval range{Clamp(min, -kBound, 0.0_d), Clamp(max, 0.0_d, kBound)};
  const QuantizationParams params = ChooseFor<kSymmetry, Convention>(range, limits);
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
