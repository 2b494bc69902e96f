// The definitions of TFLite's ADD, SUB, SQUARED_DIFFERENCE, MUL and PRELU.
#pragma once

#include <cstdint>

#include "quantmath/operators/detail/operator_params.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Combination { Sum, Difference, SquaredDifference };

struct Addend {
  std::int32_t zero_point;
  FixedPointMultiplier multiplier;  ///< To the common scale, so at most 1/2.
};

/// Both inputs get fraction bits and are rescaled to a common scale, twice the larger of theirs.
/// They are combined there, and the result is rescaled to the output's.
template <Combination kCombination>
struct Addition {
  static constexpr Precision kPrecision = Precision::Double;
  static constexpr bool kSquares = kCombination == Combination::SquaredDifference;

  /// As many as let the result fit 32 bits.
  static constexpr int FractionBits(Limits type) noexcept {
    return kSquares ? 7 : type.max > UINT8_MAX ? 15 : 20;
  }

  template <class Check>
  static constexpr Addition Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    const auto ratio = [&](double x, double y) {
      const double real = Quotient(x, y);
      return MakeMultiplier(check,
                            params.precision == Precision::Float ? ToDouble(ToSingle(real)) : real,
                            "the multiplier from the larger input scale to out_params.scale");
    };
    const int bits = FractionBits(params.type);
    const double common = Product(2.0_d, ToDouble(Max(params.a.scale, params.b.scale)));
    const double unit = Quotient(common, static_cast<double>(std::int32_t{1} << bits));
    return {{params.a.zero_point, ratio(ToDouble(params.a.scale), common)},
            {params.b.zero_point, ratio(ToDouble(params.b.scale), common)},
            bits,
            {ratio(kSquares ? Product(unit, unit) : unit, ToDouble(params.out.scale)),
             params.out.zero_point, params.limits}};
  }

  [[nodiscard]] constexpr std::int32_t AtCommonScale(std::int32_t code,
                                                     const Addend& input) const noexcept {
    return Rescaled((code - input.zero_point) * (std::int32_t{1} << fraction_bits),
                    input.multiplier, kDoubleRounding);
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    const std::int32_t x = AtCommonScale(a_code, a);
    const std::int32_t y = AtCommonScale(b_code, b);
    const std::int32_t combined = kCombination == Combination::Sum ? x + y : x - y;
    return Requantized(kSquares ? combined * combined : combined, output, kDoubleRounding);
  }

  Addend a, b;
  int fraction_bits;
  OutputStage<> output;
};

/// The product of the inputs' steps has the product of their scales.
struct Multiplication {
  static constexpr Precision kPrecision = Precision::Float;

  /// Published models have multipliers that no pair can hold. With those, as with the greatest
  /// pair, any product but 0 gives a limit.
  template <class Check>
  static constexpr Multiplication Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    constexpr double kGreatest = INT32_MAX / 2.0_d;
    const double real = MakeEffectiveScale(check, params.a.scale, params.b.scale, params.out.scale,
                                           params.precision);
    return {params.a.zero_point,
            params.b.zero_point,
            {MakeMultiplier(check, IsFinite(real) ? Min(real, kGreatest) : kGreatest),
             params.out.zero_point, params.limits}};
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    return Requantized((a_code - a_zero_point) * (b_code - b_zero_point), output, kDoubleRounding);
  }

  std::int32_t a_zero_point, b_zero_point;
  OutputStage<> output;
};

/// A negative `a` is multiplied by the slope `b`. Any other only changes its scale.
struct PReluDefinition : Multiplication {
  template <class Check>
  static constexpr PReluDefinition Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    return {Multiplication::Make(check, params),
            MakeRatio(check, params.a.scale, 1, params.out.scale, params.precision,
                      "a_params.scale / out_params.scale")};
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    if (a_code < a_zero_point) return Multiplication::operator()(a_code, b_code);
    return Requantized(a_code - a_zero_point,
                       OutputStage<>{identity, output.zero_point, output.limits}, kDoubleRounding);
  }

  FixedPointMultiplier identity;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
