// Quantize and dequantize for a code type known only at run time. A DataType stands here for the
// full range of its storage.
#pragma once

#include <cstdint>
#include <string_view>

#include "quantmath/arrays/data_type.hpp"
#include "quantmath/quantize/quantize.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Quantize for the type that ParseDataType names, which must hold integer codes. As in PyArmNN,
/// the zero point need not be one of them.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr std::int32_t Quantize(float value, float scale, ZeroPointArg zero_point,
                                std::string_view type_name, Convention /*convention*/ = {}) {
  const Limits limits = detail::CodesFor<Convention>(detail::kEnforce, ParseDataType(type_name));
  detail::CheckScale(detail::kEnforce, "scale", scale);
  return detail::QuantizeValue<std::int32_t, Convention>(value, {scale, zero_point.Value()},
                                                         limits);
}

/// Quantize<T> for the T that stores this type. A type that holds no codes is an error.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr std::int32_t Quantize(float value, float scale, ZeroPointArg zero_point, DataType type,
                                Convention /*convention*/ = {}) {
  const Limits limits = detail::CodesFor<Convention>(detail::kEnforce, type);
  const QuantizationParams params{scale, zero_point.Value()};
  detail::CheckParams(detail::kEnforce, params, limits);
  return detail::QuantizeValue<std::int32_t, Convention>(value, params, limits);
}

/// Dequantize for the type that ParseDataType names. A code outside it is an error, but a zero
/// point is not.
constexpr float Dequantize(IntegerArg<std::int64_t> code, float scale, ZeroPointArg zero_point,
                           std::string_view type_name) {
  const std::int32_t valid = detail::EnforceCode(code, ParseDataType(type_name));
  return Dequantize(valid, scale, zero_point);
}

/// Dequantize for a code of this type. One outside the type is an error.
constexpr float Dequantize(IntegerArg<std::int64_t> code, float scale, ZeroPointArg zero_point,
                           DataType type) {
  detail::CheckParams(detail::kEnforce, {scale, zero_point.Value()}, LimitsOf(type));
  return Dequantize(detail::EnforceCode(code, type), scale, zero_point);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
