// The definition of the float output of a product of dynamically quantized rows with int8 weights.
#pragma once

#include <cstdint>

#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct FloatColumn {
  float scale;
  std::int32_t sum;  ///< Of its weights.
  float bias;
};

// Each library's order of operations, for the steps n, the scales s of the row and w of the column,
// and the bias b.

inline float Scaled(float n, float s, float w, float b, Xnnpack /*tag*/) noexcept {
  return FusedMultiplyAdd(Product(n, s), w, b);
}

inline float Scaled(float n, float s, float w, float b, KleidiAI /*tag*/) noexcept {
  return Sum(Product(n, Product(s, w)), b);
}

template <class Convention>
float DequantizeAccumulator(std::int32_t accumulator, QuantizationParams row,
                            FloatColumn column) noexcept {
  const std::int32_t steps = Saturate(accumulator - std::int64_t{row.zero_point} * column.sum);
  // Zero times a product that has overflowed is NaN.
  return WithOneNaN(
      Scaled(static_cast<float>(steps), row.scale, column.scale, column.bias, Convention{}));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
