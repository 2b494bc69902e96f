// The four schemes: how Arm NN turns the range of a tensor into a scale and a zero point.
//
//     QAsymmU8   scale = (max - min) / 255           zero_point = round(-min / scale)
//     QAsymmS8   scale = (max - min) / 255           zero_point = round(-min / scale) - 128
//     QSymmS8    scale = max(-min, max) / 127        zero_point = 0
//     QSymm16    scale = max(-min, max) / 32767      zero_point = 0
//
// The range is first widened to include zero, so that padding and ReLU have an exact code. An
// asymmetric scheme spends all its codes on the range, which suits activations, since they often
// lie on one side of zero. A symmetric one leaves no zero point to subtract in a dot product, which
// suits weights. ChooseAsymmetric and ChooseSymmetric use the same two formulas, for any limits.
#pragma once

#include <cstdint>

#include "quantmath/arrays/data_type.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath {

/// How Arm NN chooses parameters for one code type.
struct IQuantizationScheme {
  virtual ~IQuantizationScheme() = default;

  /// ChooseAsymmetric or ChooseSymmetric, with kArmNN and the limits of the type.
  [[nodiscard]] virtual QuantizationParams ComputeScheme(double min, double max) const = 0;
  /// The bits of one code.
  [[nodiscard]] virtual int NumBits() const = 0;
  /// The type of the codes.
  [[nodiscard]] virtual DataType GetDataType() const = 0;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Symmetry { Asymmetric, Symmetric };

/// A range that includes zero: low <= 0 <= high.
struct Interval {
  double low, high;
};

constexpr bool IsAllZero(Interval range) noexcept {
  return IsZero(range.low) && IsZero(range.high);
}
constexpr double MaxAbs(Interval range) noexcept { return Max(-range.low, range.high); }
constexpr std::int64_t StepsIn(Limits limits) noexcept {
  return std::int64_t{limits.max} - limits.min;
}

// Both formulas work in double, take a range of all zeros as [0, 1], and give a normal float.

constexpr QuantizationParams Asymmetric(Interval range, Limits limits, ArmNN /*tag*/) noexcept {
  if (IsAllZero(range)) range.high = 1;
  const double step =
      Max(Quotient(Difference(range.high, range.low), static_cast<double>(StepsIn(limits))),
          ToDouble(kSmallestNormal));
  return {ToSingle(step), Saturate(limits.min + Away(Quotient(-range.low, step)), limits)};
}

constexpr QuantizationParams Symmetric(Interval range, Limits limits, ArmNN /*tag*/) noexcept {
  const double max_abs = IsAllZero(range) ? 1 : MaxAbs(range);
  return {Max(ToSingle(Quotient(max_abs, static_cast<double>(limits.max))), kSmallestNormal), 0};
}

/// What a formula returns when its scale overflows.
inline constexpr QuantizationParams kNoParams{0.0f, 0};

/// Returns the formula's parameters for [min, max] widened to include zero, and checks both.
template <class Check, class Function>
constexpr QuantizationParams ApplyToRange(Check& check, Name name, double min, double max,
                                          Function formula) {
  if (!check(IsFinite(min) && IsFinite(max) && min <= max, ErrorCode::BadRange, name, " is [", min,
             ", ", max, "]; min and max must be finite, with min <= max")) {
    return kNoParams;
  }
  // Every scale overflows long before this bound, which keeps the doubles from doing so.
  constexpr double kBound = 0x1p200_d;
  const QuantizationParams params =
      formula(Interval{Clamp(min, -kBound, 0.0_d), Clamp(max, 0.0_d, kBound)});
  check(IsFiniteAndPositive(params.scale), ErrorCode::BadRange, name, " is [", min, ", ", max,
        "]; it must be narrow enough that its scale does not overflow a float");
  return params;
}

template <DataType kType, int kBits, Symmetry kSymmetry>
struct Scheme : IQuantizationScheme {
  [[nodiscard]] QuantizationParams ComputeScheme(double min, double max) const override {
    return ApplyToRange(kEnforce, "range", min, max, [](Interval range) {
      constexpr Limits kLimits = LimitsOf(kType);
      return kSymmetry == Symmetry::Symmetric ? Symmetric(range, kLimits, kArmNN)
                                              : Asymmetric(range, kLimits, kArmNN);
    });
  }
  [[nodiscard]] int NumBits() const override { return kBits; }
  [[nodiscard]] DataType GetDataType() const override { return kType; }
};

using QAsymmU16Scheme = Scheme<DataType::QAsymmU16, 16, Symmetry::Asymmetric>;
using QAsymmU4Scheme = Scheme<DataType::QAsymmU4, 4, Symmetry::Asymmetric>;
using QSymmS4Scheme = Scheme<DataType::QSymmS4, 4, Symmetry::Symmetric>;
using QAsymmU2Scheme = Scheme<DataType::QAsymmU2, 2, Symmetry::Asymmetric>;
using QSymmS2Scheme = Scheme<DataType::QSymmS2, 2, Symmetry::Symmetric>;

/// Never destroyed, so that the destructor of a global may still use it.
template <class Concrete>
const IQuantizationScheme& Instance() {
  union Immortal {
    constexpr Immortal() : scheme() {}
    ~Immortal() {}
    Concrete scheme;
  };
  static const Immortal kImmortal;
  return kImmortal.scheme;
}

template <class Check>
constexpr void CheckHasScheme(Check& check, DataType type) {
  check(InfoOf(check, type).name[0] == 'Q', ErrorCode::BadType, "type", " is ",
        InfoOf(check, type).name,
        ", which has no scheme; it must be QAsymmU8, QAsymmS8, QSymmS8, QSymmS16, QAsymmU16, "
        "QAsymmU4, QSymmS4, QAsymmU2 or QSymmS2");
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

// What SchemeFor gives for four of the types, under Arm NN's names.
struct QAsymmU8QuantizationScheme
    : detail::Scheme<DataType::QAsymmU8, 8, detail::Symmetry::Asymmetric> {};
struct QAsymmS8QuantizationScheme
    : detail::Scheme<DataType::QAsymmS8, 8, detail::Symmetry::Asymmetric> {};
struct QSymmS8QuantizationScheme
    : detail::Scheme<DataType::QSymmS8, 8, detail::Symmetry::Symmetric> {};
struct QSymm16QuantizationScheme
    : detail::Scheme<DataType::QSymmS16, 16, detail::Symmetry::Symmetric> {};

/// The scheme of any Q... type; another type is an error.
inline const IQuantizationScheme& SchemeFor(DataType type) {
  detail::CheckHasScheme(detail::kEnforce, type);
  switch (type) {
    case DataType::QAsymmU8: return detail::Instance<QAsymmU8QuantizationScheme>();
    case DataType::QAsymmS8: return detail::Instance<QAsymmS8QuantizationScheme>();
    case DataType::QSymmS8: return detail::Instance<QSymmS8QuantizationScheme>();
    case DataType::QSymmS16: return detail::Instance<QSymm16QuantizationScheme>();
    case DataType::QAsymmU16: return detail::Instance<detail::QAsymmU16Scheme>();
    case DataType::QAsymmU4: return detail::Instance<detail::QAsymmU4Scheme>();
    case DataType::QAsymmU2: return detail::Instance<detail::QAsymmU2Scheme>();
    case DataType::QSymmS2: return detail::Instance<detail::QSymmS2Scheme>();
    default: return detail::Instance<detail::QSymmS4Scheme>();
  }
}

/// Whether SchemeFor takes this type.
[[nodiscard]] constexpr ErrorCode ValidateSchemeFor(DataType type) noexcept {
  detail::Verdict verdict;
  detail::CheckHasScheme(verdict, type);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
