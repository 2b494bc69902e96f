// Quantize and dequantize for a code type known only at run time. A DataType stands here for the
// full range of its storage.
#pragma once

#include <cstdint>
#include <string_view>

#include "quantmath/runtime/data_type.hpp"
#include "quantmath/scalar/quantize.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Quantize<T> for the T that stores this type. A type that holds no codes is an error.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr std::int32_t Quantize(float value, float scale, ZeroPointArg zero_point, DataType type,
                                Convention /*convention*/ = {}) {
  const Limits limits = LimitsOf(type);
  const QuantizationParams params{scale, zero_point.Value()};
  detail::EnforceConventionFor<Convention>(limits, detail::InfoOf(detail::kEnforce, type).name);
  detail::CheckParams(detail::kEnforce, params, limits);
  return detail::QuantizeValue<std::int32_t, Convention>(value, params, limits);
}

/// Quantize for ParseDataType(type_name).
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr std::int32_t Quantize(float value, float scale, ZeroPointArg zero_point,
                                std::string_view type_name, Convention convention = {}) {
  return Quantize(value, scale, zero_point, ParseDataType(type_name), convention);
}

/// Dequantize for a code of this type. One outside the type is an error.
constexpr float Dequantize(std::int64_t code, float scale, ZeroPointArg zero_point, DataType type) {
  const Limits limits = LimitsOf(type);
  const QuantizationParams params{scale, zero_point.Value()};
  detail::CheckParams(detail::kEnforce, params, limits);
  detail::CheckWithin(detail::kEnforce, ErrorCode::BadCode, "code", code, limits);
  return detail::DequantizeCode<std::int32_t>(static_cast<std::int32_t>(code), params);
}

/// Dequantize for ParseDataType(type_name).
constexpr float Dequantize(std::int64_t code, float scale, ZeroPointArg zero_point,
                           std::string_view type_name) {
  return Dequantize(code, scale, zero_point, ParseDataType(type_name));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
