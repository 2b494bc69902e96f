// The definitions of the operations from codes to codes: TFLite's QUANTIZE, ADD and MUL. Each has
// its integer constants, the function that derives them from the scales, and its formula.
#pragma once

#include <cstdint>

#include "quantmath/scalar/multiplier.hpp"
#include "quantmath/scalar/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// QUANTIZE: the same real number, with other parameters.

struct Conversion {
  std::int32_t zero_point;  ///< Of the input.
  OutputStage<> output;
};

template <class In, class Out, class Check>
constexpr Conversion MakeConversion(Check& check, QuantizationParams from, QuantizationParams to,
                                    Limits limits) {
  if (!CheckParams(check, from, LimitsOf<In>(), {"from.scale", "from.zero_point"}) ||
      !CheckParams(check, to, LimitsOf<Out>(), {"to.scale", "to.zero_point"}) ||
      !CheckLimits(check, limits, LimitsOf<Out>())) {
    return {};
  }
  const double real = Quotient(ToDouble(from.scale), ToDouble(to.scale));
  return {from.zero_point,
          {MakeMultiplier(check, real, "from.scale / to.scale"), to.zero_point, limits}};
}

template <class Rule>
constexpr std::int32_t ConvertCode(std::int32_t code, const Conversion& conversion,
                                   Rule rule) noexcept {
  return Requantized(code - conversion.zero_point, conversion.output, rule);
}

/// What the caller gives to an operation of two inputs, and the limits of their code type.
struct BinaryParams {
  QuantizationParams a, b, out;
  Limits limits, type;
};

template <class Check>
constexpr bool CheckBinaryParams(Check& check, const BinaryParams& params) {
  return CheckParams(check, params.a, params.type, {"a_params.scale", "a_params.zero_point"}) &&
         CheckParams(check, params.b, params.type, {"b_params.scale", "b_params.zero_point"}) &&
         CheckParams(check, params.out, params.type,
                     {"out_params.scale", "out_params.zero_point"}) &&
         CheckLimits(check, params.limits, params.type);
}

// ADD: both inputs get fraction bits and are rescaled to a common scale, twice the larger of
// theirs. Their sum is then rescaled to the output's.

inline constexpr int kAddFractionBits = 20;

struct Addend {
  std::int32_t zero_point;
  FixedPointMultiplier multiplier;  ///< To the common scale, so at most 1/2.
};

struct Addition {
  Addend a, b;
  OutputStage<> output;
};

template <class Check>
constexpr Addition MakeAddition(Check& check, const BinaryParams& params) {
  if (!CheckBinaryParams(check, params)) return {};
  const double common = Product(2.0, ToDouble(Max(params.a.scale, params.b.scale)));
  const double a_real = Quotient(ToDouble(params.a.scale), common);
  const double b_real = Quotient(ToDouble(params.b.scale), common);
  const double out_real =
      Quotient(common, Product(double{1 << kAddFractionBits}, ToDouble(params.out.scale)));
  return {{params.a.zero_point, MakeMultiplier(check, a_real)},
          {params.b.zero_point, MakeMultiplier(check, b_real)},
          {MakeMultiplier(check, out_real, "larger input scale / (2^19 * out_params.scale)"),
           params.out.zero_point, params.limits}};
}

constexpr std::int32_t AtCommonScale(std::int32_t code, const Addend& input) noexcept {
  return Rescaled((code - input.zero_point) * (1 << kAddFractionBits), input.multiplier,
                  kDoubleRounding);
}

constexpr std::int32_t AddCodes(std::int32_t a, std::int32_t b, const Addition& addition) noexcept {
  const std::int32_t sum = AtCommonScale(a, addition.a) + AtCommonScale(b, addition.b);
  return Requantized(sum, addition.output, kDoubleRounding);
}

// MUL: the product of the inputs' steps has the product of their scales.

struct Multiplication {
  std::int32_t a_zero_point, b_zero_point;
  OutputStage<> output;
};

template <class Check>
constexpr Multiplication MakeMultiplication(Check& check, const BinaryParams& params) {
  if (!CheckBinaryParams(check, params)) return {};
  const double real =
      MakeEffectiveScale(check, params.a.scale, params.b.scale, params.out.scale, Precision::Float);
  return {params.a.zero_point,
          params.b.zero_point,
          {MakeMultiplier(check, real, "a_params.scale * b_params.scale / out_params.scale"),
           params.out.zero_point, params.limits}};
}

constexpr std::int32_t MultiplyCodes(std::int32_t a, std::int32_t b,
                                     const Multiplication& multiplication) noexcept {
  const std::int32_t product =
      (a - multiplication.a_zero_point) * (b - multiplication.b_zero_point);
  return Requantized(product, multiplication.output, kDoubleRounding);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
