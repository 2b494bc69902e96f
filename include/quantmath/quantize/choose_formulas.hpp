// The other runtimes' scales and zero points for a range of values; schemes.hpp has Arm NN's.
//
// They differ in which steps are in float and which in double, in how the zero point is rounded,
// and in what they make of a range that is all zero.
#pragma once

#include <cstdint>

#include "quantmath/core/unflushed.hpp"
#include "quantmath/quantize/schemes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr float kPyTorchEpsilon = 0x1p-23f;
inline constexpr QuantizationParams kOrtTinyRange{1.0f, 0};

/// (high - low) / steps, all in float.
constexpr float FloatStep(Interval range, Limits limits) noexcept {
  return Quotient(Difference(ToSingle(range.high), ToSingle(range.low)),
                  static_cast<float>(StepsIn(limits)));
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
  constexpr double kNarrowest = 1e-6_d;
  if (Difference(range.high, range.low) < kNarrowest) {
    range = {Difference(range.low, kNarrowest), Sum(range.high, kNarrowest)};
  }
  const float scale = FloatStep(range, limits);
  if (!IsFinite(scale)) return kNoParams;
  const double zero_point =
      Difference(static_cast<double>(limits.min), Quotient(range.low, ToDouble(scale)));
  return {scale, Saturate(Away(ToSingle(zero_point)), limits)};
}

constexpr QuantizationParams Asymmetric(Interval range, Limits limits,
                                        OrtQuantizer /*tag*/) noexcept {
  const float low = ToSingle(range.low);
  const float width = Difference(ToSingle(range.high), low);
  if (!IsFinite(width)) return kNoParams;
  const double step = Quotient(ToDouble(width), static_cast<double>(StepsIn(limits)));
  if (step < ToDouble(kSmallestNormal)) return kOrtTinyRange;
  const double zero_point =
      Difference(static_cast<double>(limits.min), Quotient(ToDouble(low), step));
  return {ToSingle(step), Saturate(Even(zero_point), limits)};
}

constexpr QuantizationParams Asymmetric(Interval range, Limits limits,
                                        PyTorchDynamic /*tag*/) noexcept {
  constexpr float kLeastScale = 6.1e-5f;  // About the smallest normal half.
  float low = ToSingle(range.low);
  float high = ToSingle(range.high);
  if (!IsFinite(low) || !IsFinite(high)) return kNoParams;
  double step =
      Quotient(Difference(ToDouble(high), ToDouble(low)), static_cast<double>(StepsIn(limits)));
  if (UnflushedDouble(UnflushedSingle(step)) <= 0x1p-128_d)
    step = 0.1_d;  // Its reciprocal would overflow.
  if (step < ToDouble(kLeastScale)) {
    const float widening = UnflushedQuotient(kLeastScale, UnflushedSingle(step));
    low = Product(low, widening);
    high = Product(high, widening);
    step = ToDouble(kLeastScale);
  }
  const auto lowest = static_cast<double>(limits.min);
  const auto highest = static_cast<double>(limits.max);
  const double below = Quotient(ToDouble(low), step);
  const double above = Quotient(ToDouble(high), step);
  // PyTorch counts from the end for which this estimate of the error is less.
  const bool from_lowest = Difference(below, lowest) < Difference(highest, above);
  const double zero_point = from_lowest ? Difference(lowest, below) : Difference(highest, above);
  return {ToSingle(step), Saturate(Even(zero_point), limits)};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits, TfLite /*tag*/) noexcept {
  // The converter's own scale for all zeros is subnormal, and no bias would fit with it.
  if (IsAllZero(range)) return Symmetric(range, limits, kArmNN);
  const float scale = Quotient(ToSingle(MaxAbs(range)), static_cast<float>(limits.max));
  return {Max(scale, kSmallestNormal), 0};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits, PyTorch /*tag*/) noexcept {
  const float half = Product(static_cast<float>(StepsIn(limits)), 0.5f);
  // A whole unsigned type has its middle rounded up; limits that are passed to an observer, down.
  const bool whole_type = limits.min == 0 && (limits.max == UINT8_MAX || limits.max == UINT16_MAX);
  const std::int64_t middle = (std::int64_t{limits.min} + limits.max + (whole_type ? 1 : 0)) / 2;
  return {Max(Quotient(ToSingle(MaxAbs(range)), half), kPyTorchEpsilon),
          limits.min < 0 ? 0 : Saturate(middle)};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits,
                                       TfLiteConverter /*tag*/) noexcept {
  return {ToSingle(Quotient(Max(MaxAbs(range), 5e-7_d), static_cast<double>(limits.max))), 0};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits,
                                       OrtQuantizer /*tag*/) noexcept {
  const double width = Product(2.0_d, ToDouble(ToSingle(MaxAbs(range))));
  if (!IsFinite(width)) return kNoParams;
  const double step = Quotient(width, static_cast<double>(StepsIn(limits)));
  if (step < ToDouble(kSmallestNormal)) return kOrtTinyRange;
  return {ToSingle(step),
          Saturate(Even(Product(
              Sum(static_cast<double>(limits.min), static_cast<double>(limits.max)), 0.5_d)))};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits,
                                       PyTorchDecomposed /*tag*/) noexcept {
  return {Quotient(Max(ToSingle(MaxAbs(range)), 1e-5f), static_cast<float>(limits.max)), 0};
}

// Which conventions have the overloads above. Others would get those of their twins.
template <class Convention>
inline constexpr bool kChoosesAsymmetric =
    kIsOneOf<Convention, ArmNN, Onnx, PyTorch, TfLite, OrtQuantizer, PyTorchDynamic>;
template <class Convention>
inline constexpr bool kChoosesSymmetric =
    kIsOneOf<Convention, ArmNN, PyTorch, TfLite, TfLiteConverter, OrtQuantizer, PyTorchDecomposed>;

/// Whether a symmetric scheme maps max_abs to half the span of the limits, not to the highest code.
template <class Convention>
inline constexpr bool kUsesHalfSpan = kIsOneOf<Convention, PyTorch, OrtQuantizer>;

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

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
