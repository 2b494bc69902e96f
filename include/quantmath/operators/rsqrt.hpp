// ops::Rsqrt, as TFLite computes it.
// Call it on one code, or Apply it to arrays. Validate takes the constructor's arguments.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/core/square_root.hpp"
#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/operators/fixed_point.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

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
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// 1 / sqrt(x), as RSQRT, for int8_t codes. Zero gives the highest code, and a negative value the
/// lowest. sqrt(input.scale) * output.scale must be in (2^-30, 2^12].
template <class T>
struct Rsqrt : detail::UnaryOperator<T, T, detail::RsqrtDefinition, QuantizationParams> {
  static_assert(std::is_same_v<T, std::int8_t>, "quantmath: use int8_t for Rsqrt");

  constexpr Rsqrt(QuantizationParams input, QuantizationParams output)
      : Rsqrt::UnaryOperator(input, output) {}
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
