// The definitions of TFLite's MEAN, and of the division in its AVERAGE_POOL_2D.
#pragma once

#include <cstdint>

#include "quantmath/operators/detail/operator_params.hpp"
#include "quantmath/operators/fixed_point.hpp"

namespace quantmath {

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
constexpr bool CheckCount(Check& check, Integer count) {
  return check(!count.negative && count.magnitude - 1 < INT32_MAX, ErrorCode::BadShape, "count",
               " is ", count, "; it must be in ", Limits{1, INT32_MAX});
}

/// The division by the count is folded into the multiplier, which is truncated.
struct MeanDefinition {
  template <class Check>
  static constexpr MeanDefinition Make(Check& check, Limits type, QuantizationParams input,
                                       QuantizationParams output, Integer count) {
    if (!CheckUnaryParams(check, input, output, type) || !CheckCount(check, count)) return {};
    const auto n = static_cast<std::int64_t>(count.magnitude);
    const FixedPointMultiplier pair = MakeRatio(check, input.scale, 1, output.scale,
                                                Precision::Double, "input.scale / output.scale");
    const auto raised = Min<std::int32_t>(BitLength(count.magnitude) - 1, pair.shift + 31);
    const auto multiplier =
        static_cast<std::int32_t>((std::int64_t{pair.multiplier} << raised) / n);
    return {n * input.zero_point, {{multiplier, pair.shift - raised}, output.zero_point, type}};
  }

  /// Without its zero points the sum may leave 32 bits, so the first product is taken in two parts.
  /// With no right shift, such a sum saturates the code anyway. Requires |sum| <= 2^62.
  constexpr std::int32_t operator()(std::int64_t sum) const noexcept {
    const std::int64_t x = sum - zero_points;
    const FixedPointMultiplier m = output.multiplier;
    if (m.shift >= 0) return Requantized(Saturate(x), output, kDoubleRounding);
    const std::int64_t high =
        (x >> 31) * m.multiplier +
        RoundingDoublingHighMul(static_cast<std::int32_t>(x & INT32_MAX), m.multiplier);
    return Saturate(DivideByPOTTiesAway(high, -m.shift) + output.zero_point, output.limits);
  }

  std::int64_t zero_points;  ///< The sum of the inputs' zero points.
  OutputStage<> output;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns sum / count with ties away from zero, as AVERAGE_POOL_2D does with the sum of the raw
/// codes under its window. The sum may have 64 bits. A count below 1 is an error, as is a count or
/// a result beyond int32_t.
constexpr std::int32_t RoundingDivide(IntegerArg<std::int64_t> sum, SizeArg count) {
  detail::CheckCount(detail::kEnforce, count);
  const detail::Integer dividend = sum.Value("sum");
  const auto divisor = static_cast<std::uint32_t>(count.magnitude);
  const std::uint64_t raised = dividend.magnitude + divisor / 2;
  // Dividing 32 bits is an instruction where dividing 64 is a call.
  const std::uint64_t quotient =
      raised <= UINT32_MAX ? static_cast<std::uint32_t>(raised) / divisor : raised / divisor;
  const auto mean = static_cast<std::int64_t>(dividend.negative ? 0 - quotient : quotient);
  return IntegerArg<std::int32_t>(mean).Value("sum / count");
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
