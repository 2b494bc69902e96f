// Arm NN's schemes, for a code type chosen at run time.
#pragma once

#include "quantmath/arrays/data_type.hpp"
#include "quantmath/quantize/choose.hpp"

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

template <DataType kType, int kBits, Symmetry kSymmetry>
struct Scheme : IQuantizationScheme {
  [[nodiscard]] QuantizationParams ComputeScheme(double min, double max) const override {
    constexpr Limits kLimits = LimitsOf(kType);
    return Choose<kSymmetry, ArmNN>(kEnforce, min, max, kLimits);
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
