// From a row of accumulators to floats. requantize/float_epilogue.hpp has the definition.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/requantize/float_epilogue.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The FloatColumn of each column of a product.
struct FloatColumns {
  const float* scales;
  const std::int32_t* sums;  ///< Null if all are 0.
  const float* bias;         ///< Null if all are 0.
  float greatest_scale;
  bool sums_are_short;  ///< Whether all are within kShortSums.
};

/// Times a zero point of 8 bits, such a sum fits int32_t.
inline constexpr Limits kShortSums{-(1 << 23), 1 << 23};

namespace plain {

template <class Convention, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRow(const std::int32_t* accumulators, Value* values,
                                           std::size_t begin, std::size_t end,
                                           QuantizationParams row,
                                           const FloatColumns& columns) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    const FloatColumn column{columns.scales[i], columns.sums != nullptr ? columns.sums[i] : 0,
                             columns.bias != nullptr ? columns.bias[i] : 0};
    Element<Value>::Write(
        values, i, DequantizeAccumulator<Convention>(LoadNumber(accumulators + i), row, column));
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Convention, class Value>
struct DequantizeRowKernel {
  using In = std::int32_t;
  using Out = Value;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    const F32 row_scale = Splat(row.scale);
    Group<F32, N> results;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r, i += kLanes) {
      const I32 sums = columns.sums != nullptr ? LoadCodeLanes(columns.sums, i) : I32{};
      const F32 bias = columns.bias != nullptr ? LoadValueLanes(columns.bias, i) : F32{};
      const F32 scales = LoadValueLanes(columns.scales, i);
      const F32 steps =
          ToFloats(SaturatingAdder(sums * -row.zero_point)(LoadCodeLanes(accumulators, i)));
      results.at[r] = std::is_same_v<Convention, Xnnpack>
                          ? MultiplyAdd(Product(steps, row_scale), scales, bias)
                          : Sum(Product(steps, Product(row_scale, scales)), bias);
    }
    return results;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) const noexcept {
    StoreValues(values, i, lanes);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::DequantizeRow<Convention>(accumulators, values, i, stop, row, columns);
  }

  const std::int32_t* accumulators;
  Value* values;
  QuantizationParams row;
  FloatColumns columns;
};

template <class Convention, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRow(const std::int32_t* accumulators, Value* values,
                                           std::size_t begin, std::size_t end,
                                           QuantizationParams row,
                                           const FloatColumns& columns) noexcept {
  if constexpr (!kIsa.flushes_subnormals &&
                (kIsa.fused_multiply_add || !std::is_same_v<Convention, Xnnpack>)) {
    // If the first product is finite there is no NaN.
    const bool stays_finite = IsFinite(Product(row.scale, Max(columns.greatest_scale, 0x1p31f)));
    if (stays_finite && columns.sums_are_short &&
        Contains({-UINT8_MAX, UINT8_MAX}, row.zero_point)) {
      const DequantizeRowKernel<Convention, Value> kernel{accumulators, values, row, columns};
      return VectorLoop(kernel, begin, end);
    }
  }
  plain::DequantizeRow<Convention>(accumulators, values, begin, end, row, columns);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
