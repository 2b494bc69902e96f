// The definitions of quantize and dequantize. Every array form gives these bits.
#pragma once

#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/conventions.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Code, class Convention>
constexpr std::int32_t QuantizeValue(float value, QuantizationParams params,
                                     Limits limits) noexcept {
  constexpr Ties kTies = Convention::kTies;
  const float steps = Convention::kScaling == Scaling::Divide
                          ? Quotient(value, params.scale)
                          : Product(value, Quotient(1.0f, params.scale));
  if (IsNaN(steps)) return Saturate(params.zero_point, limits);

  const auto zero_point = static_cast<float>(params.zero_point);
  if constexpr (Convention::kOffset == Offset::BeforeRounding) {
    return Saturate(Round<kTies>(Sum(steps, zero_point)), limits);
  } else if constexpr (Convention::kOffset == Offset::Exact || !kIsInt32<Code>) {
    // A float holds every code of up to 16 bits, so for those a sum in float is exact too.
    return Saturate(Round<kTies>(steps) + params.zero_point, limits);
  } else {
    const std::int64_t offset =
        Convention::kOffset == Offset::InFloat ? Round<kTies>(zero_point) : params.zero_point;
    return Saturate(Round<kTies>(static_cast<float>(Round<kTies>(steps) + offset)), limits);
  }
}

template <class Code>
constexpr float DequantizeCode(std::int32_t code, QuantizationParams params) noexcept {
  using Roomy = std::conditional_t<kIsInt32<Code>, std::int64_t, std::int32_t>;
  return Product(static_cast<float>(Roomy{code} - params.zero_point), params.scale);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns value / scale + zero_point, rounded as the convention does and clamped to the limits.
/// NaN gives the zero point, clamped likewise; infinities and huge values saturate.
template <class T, class Convention, detail::IfConvention<Convention> = 0>
constexpr T Quantize(float value, QuantizationParams params, Convention /*convention*/,
                     Limits limits = detail::EveryCodeOf<T>()) {
  if constexpr (detail::AssertCode<T>() && detail::AssertConventionFor<Convention, T>()) {
    detail::CheckParams(detail::kEnforce, params, LimitsOf<T>());
    detail::CheckLimits(detail::kEnforce, limits, LimitsOf<T>());
    return static_cast<T>(detail::QuantizeValue<T, Convention>(value, params, limits));
  } else {
    return {};
  }
}

template <class T>
constexpr T Quantize(float value, QuantizationParams params,
                     Limits limits = detail::EveryCodeOf<T>()) {
  return Quantize<T>(value, params, kArmNN, limits);
}

template <class T, class Convention, detail::IfConvention<Convention> = 0>
constexpr T Quantize(float value, float scale, ZeroPointArg zero_point, Convention convention,
                     Limits limits = detail::EveryCodeOf<T>()) {
  return Quantize<T>(value, QuantizationParams{scale, zero_point.value}, convention, limits);
}

template <class T>
constexpr T Quantize(float value, float scale, ZeroPointArg zero_point,
                     Limits limits = detail::EveryCodeOf<T>()) {
  return Quantize<T>(value, scale, zero_point, kArmNN, limits);
}

/// Returns float(code - zero_point) * scale, subtracting without overflow. All runtimes agree.
template <class T>
constexpr float Dequantize(T code, QuantizationParams params) {
  if constexpr (detail::AssertCode<T>()) {
    detail::CheckParams(detail::kEnforce, params, LimitsOf<T>());
    return detail::DequantizeCode<T>(code, params);
  } else {
    return {};
  }
}

template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
constexpr float Dequantize(T code, float scale, ZeroPointArg zero_point) {
  return Dequantize(code, QuantizationParams{scale, zero_point.value});
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
