// The TOSA test framework's pairings of an activation type with a weight type.
#pragma once

#include <optional>

#include "quantmath/arrays/data_type.hpp"

namespace quantmath {

enum class QuantType { Unknown, AllI8, AllU8, AllI16, ConvU8U8, ConvI8I8, ConvI8I4, ConvI16I8 };

inline namespace QUANTMATH_DETAIL_TARGET {

/// The type of a layer's input and output; nothing for Unknown.
constexpr std::optional<DataType> ActivationType(QuantType type) noexcept {
  switch (type) {
    case QuantType::AllI8:
    case QuantType::ConvI8I8:
    case QuantType::ConvI8I4: return DataType::QAsymmS8;
    case QuantType::AllU8:
    case QuantType::ConvU8U8: return DataType::QAsymmU8;
    case QuantType::AllI16:
    case QuantType::ConvI16I8: return DataType::QSymmS16;
    case QuantType::Unknown: break;
  }
  return std::nullopt;
}

/// The type of a layer's weights; nothing for Unknown.
constexpr std::optional<DataType> WeightType(QuantType type) noexcept {
  switch (type) {
    case QuantType::AllI8:
    case QuantType::ConvI8I8:
    case QuantType::ConvI16I8: return DataType::QSymmS8;
    case QuantType::AllU8:
    case QuantType::ConvU8U8: return DataType::QAsymmU8;
    case QuantType::AllI16: return DataType::QSymmS16;
    case QuantType::ConvI8I4: return DataType::QSymmS4;
    case QuantType::Unknown: break;
  }
  return std::nullopt;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
