// ops::HardSwish, as TFLite computes it.
// Call it on one code, or Apply it to arrays. Validate takes the constructor's arguments.
#pragma once

#include <cstdint>

#include "quantmath/operators/detail/operator_bases.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// x times a gate, in 16-bit numbers. The gate is x / 3, saturated to [-1, 1) and moved to [0, 1).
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

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// x * relu6(x + 3) / 6, as HARD_SWISH, for 8-bit codes.
/// The output's scale must be above 1/128 of the input's.
template <class T>
struct HardSwish : detail::UnaryOperator<T, T, detail::HardSwishDefinition, QuantizationParams> {
  static_assert(detail::kIsByteCode<T>, "quantmath: use int8_t or uint8_t for HardSwish");

  constexpr HardSwish(QuantizationParams input, QuantizationParams output)
      : HardSwish::UnaryOperator(input, output) {}
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
