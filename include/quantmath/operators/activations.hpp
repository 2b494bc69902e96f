// The definitions of TFLite's LEAKY_RELU, HARD_SWISH and RSQRT.
#pragma once

#include <cstdint>

#include "quantmath/core/square_root.hpp"
#include "quantmath/operators/detail/operator_params.hpp"
#include "quantmath/operators/fixed_point.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct LeakyReluDefinition {
  template <class Check>
  static constexpr LeakyReluDefinition Make(Check& check, Limits type, QuantizationParams input,
                                            QuantizationParams output, float alpha) {
    if (!CheckUnaryParams(check, input, output, type) ||
        !check(IsFinite(alpha), ErrorCode::BadMultiplier, "alpha", " is ", alpha,
               "; it must be finite")) {
      return {};
    }
    const auto stage = [&](float slope, const char* name) {
      return OutputStage<>{
          MakeRatio(check, input.scale, slope, output.scale, Precision::Float, name),
          output.zero_point, type};
    };
    return {input.zero_point, HasSignBit(alpha), stage(1, "input.scale / output.scale"),
            stage(FloatFromBits(MagnitudeBits(alpha)), "input.scale * |alpha| / output.scale")};
  }

  /// For a negative alpha TFLite negates the multiplier; negating x gives the same product.
  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const std::int32_t x = code - zero_point;
    return x >= 0 ? Requantized(x, positive, kDoubleRounding)
                  : Requantized(negates ? -x : x, negative, kDoubleRounding);
  }

  std::int32_t zero_point;
  bool negates;
  OutputStage<> positive, negative;
};

/// x * relu6(x + 3) / 6, on 16-bit numbers: the gate is x / 3, saturated, moved from [-1, 1) to [0,
/// 1).
struct HardSwishDefinition {
  template <class Check>
  static constexpr HardSwishDefinition Make(Check& check, Limits type, QuantizationParams input,
                                            QuantizationParams output) {
    if (!CheckUnaryParams(check, input, output, type)) return {};
    const char* name = "input.scale / (128 * output.scale)";
    const double real =
        MakeEffectiveScale(check, input.scale, 0x1p-7f, output.scale, Precision::Float);
    if (!check(IsFinite(real) && real < 1, ErrorCode::BadMultiplier, name, " is ", real,
               "; it must be below 1"))
      return {};
    return {input.zero_point,
            MakeRatio(check, input.scale, 256, 3, Precision::Float, "input.scale * 256 / 3"),
            {MakeMultiplier(check, real, name), output.zero_point, type}};
  }

  static constexpr Limits kShort{INT16_MIN, INT16_MAX};

  static constexpr std::int32_t TimesShort(std::int32_t x, FixedPointMultiplier pair) noexcept {
    return (x * Shorten(pair.multiplier) + (1 << 14)) >> 15;
  }
  static constexpr std::int32_t ShiftedRight(std::int32_t x, FixedPointMultiplier pair) noexcept {
    return pair.shift == 0 ? x : DivideByPOTTiesAway(x, -pair.shift);
  }

  /// Of a left shift, one bit waits until after the product, which is at least half its argument.
  [[nodiscard]] constexpr std::int32_t Gate(std::int32_t x) const noexcept {
    if (third.shift <= 0) return ShiftedRight(TimesShort(x, third), third);
    const std::int32_t raised = Saturate(x * (std::int64_t{1} << (third.shift - 1)), kShort);
    return Saturate(std::int64_t{2} * TimesShort(raised, third), kShort);
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const std::int32_t x = (code - zero_point) * 128;
    const std::int32_t gated =
        (Gate(x) + 32768) / 2 * TimesShort(x, output.multiplier) / 32768;  // Toward zero.
    return Saturate(ShiftedRight(gated, output.multiplier) + output.zero_point, output.limits);
  }

  std::int32_t zero_point;
  FixedPointMultiplier third;
  OutputStage<> output;
};

/// The inverse root of the steps, with 20 fraction bits, times that of the scale.
struct RsqrtDefinition {
  static constexpr std::int32_t kFractionBits = 20;

  template <class Check>
  static constexpr RsqrtDefinition Make(Check& check, Limits type, QuantizationParams input,
                                        QuantizationParams output) {
    if (!CheckUnaryParams(check, input, output, type)) return {};
    const float divisor = Product(SquareRoot(input.scale), output.scale);
    if (!check(IsFinite(divisor) && 0x1p-30f < divisor && divisor <= 0x1p12f,
               ErrorCode::BadMultiplier, "sqrt(input.scale) * output.scale", " is ", divisor,
               "; it must be in (2^-30, 2^12]")) {
      return {};
    }
    const FixedPointMultiplier pair = MakeMultiplier(check, Quotient(1.0_d, ToDouble(divisor)));
    return {input.zero_point,
            {{pair.multiplier, pair.shift - kFractionBits}, output.zero_point, type}};
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    if (code <= zero_point) return code == zero_point ? output.limits.max : output.limits.min;
    const FixedPointMultiplier root = FixedInverseSqrt(code - zero_point);
    return Requantized(Rescaled(1, {root.multiplier, root.shift + kFractionBits}, kDoubleRounding),
                       output, kDoubleRounding);
  }

  std::int32_t zero_point;
  OutputStage<> output;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
