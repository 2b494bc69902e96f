// What the definitions of all operators share.
//
// A definition is a struct of integer constants. Its static Make(check, ...) checks the parameters
// and derives the constants, and calling it gives a code, with no floating point. Where TFLite
// applies a multiplier, it is by kDoubleRounding.
#pragma once

#include <cstdint>

#include "quantmath/requantize/multiplier.hpp"
#include "quantmath/requantize/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T>
inline constexpr bool kIsOperatorCode = kIsOneOf<T, std::int8_t, std::uint8_t, std::int16_t>;

/// Takes the limits of the code type. Codes of 16 bits are symmetric.
template <class Check>
constexpr bool CheckOperand(Check& check, QuantizationParams params, Limits type,
                            ParamNames names) {
  return CheckParams(check, params, type.max > UINT8_MAX ? kOnlyZero : type, names);
}

template <class Check>
constexpr bool CheckUnaryParams(Check& check, QuantizationParams input, QuantizationParams output,
                                Limits type) {
  return CheckOperand(check, input, type, kInputNames) &&
         CheckOperand(check, output, type, kOutputNames);
}

/// What the caller gives to an operator of two inputs, and the limits of their code type.
struct BinaryParams {
  QuantizationParams a, b, out;
  Precision precision;
  Limits limits, type;
};

template <class Check>
constexpr bool CheckBinaryParams(Check& check, const BinaryParams& params) {
  return CheckOperand(check, params.a, params.type, {"a_params.scale", "a_params.zero_point"}) &&
         CheckOperand(check, params.b, params.type, {"b_params.scale", "b_params.zero_point"}) &&
         CheckOperand(check, params.out, params.type,
                      {"out_params.scale", "out_params.zero_point"}) &&
         CheckPrecision(check, params.precision) && CheckLimits(check, params.limits, params.type);
}

/// What Make finds wrong with these arguments.
template <class Definition, class... Arguments>
constexpr ErrorCode VerdictOn(const Arguments&... arguments) noexcept {
  Verdict verdict;
  Definition::Make(verdict, arguments...);
  return verdict.Code();
}

/// The pair of x * y / z. Requires scales and a precision that are valid; y may be 0.
template <class Check>
constexpr FixedPointMultiplier MakeRatio(Check& check, float x, float y, float z,
                                         Precision precision, const char* name) {
  return MakeMultiplier(check, MakeEffectiveScale(check, x, y, z, precision), name);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
