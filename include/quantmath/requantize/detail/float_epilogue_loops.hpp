// The loops of DequantizeAccumulators.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// Each library's order of operations, for the steps n, the scales s of the row and w of the column,
// and the bias b.

inline float Scaled(float n, float s, float w, float b, Xnnpack /*tag*/) noexcept {
  return FusedMultiplyAdd(Product(n, s), w, b);
}

inline float Scaled(float n, float s, float w, float b, KleidiAI /*tag*/) noexcept {
  return Sum(Product(n, Product(s, w)), b);
}

inline float Scaled(float n, float s, float w, float b, TfLiteHybrid /*tag*/) noexcept {
  return FusedMultiplyAdd(n, Product(s, w), b);
}

/// The scale, the sum of weights and the bias of each column of a product.
struct FloatColumns {
  const float* scales;
  const std::int32_t* sums;  ///< Null if all are 0.
  const float* bias;         ///< Null if all are 0.
  bool are_usual;            ///< What AreUsual said.
};

namespace plain {

/// The definition, for the columns [begin, end) of a row.
template <class Convention, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRow(const std::int32_t* accumulators, Value* values,
                                           std::size_t begin, std::size_t end,
                                           QuantizationParams row,
                                           const FloatColumns& columns) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    const std::int64_t sum = columns.sums != nullptr ? columns.sums[i] : 0;
    const auto steps =
        static_cast<float>(Saturate(LoadNumber(accumulators + i) - row.zero_point * sum));
    const float bias = columns.bias != nullptr ? columns.bias[i] : 0;
    const float value = Scaled(steps, row.scale, columns.scales[i], bias, Convention{});
    Element<Value>::Write(values, i, WithOneNaN(value));  // Zero times infinity is NaN.
  }
}

/// Whether a quick look shows that the columns are valid, and small enough for the vector loop.
inline bool AreUsual(const FloatColumns& /*columns*/, std::size_t /*count*/) noexcept {
  return false;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Scales below this cannot make an infinity before the last step, and so make no NaN.
inline constexpr float kGreatestUsualScale = 0x1p48f;

/// Sums of weights of up to 2^22, times a zero point of 8 bits, are kSmallAddends.
template <class = void>
QUANTMATH_DETAIL_INLINE bool AreUsual(const FloatColumns& columns, std::size_t count) noexcept {
  if (count < kLanes) return false;
  const OrZeros sums(columns.sums);
  const OrZeros bias(columns.bias);
  // Without their sign, the bits of floats are in order, and negative scales are above all others.
  U32 greatest_scale{};
  U32 greatest_bias{};
  U32 raised_sums{};
  const auto look = [&](std::size_t i, std::size_t registers) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < registers; ++r) {
      greatest_scale = Max(greatest_scale, LoadRegister<U32>(columns.scales + i + r * kLanes));
      greatest_bias = Max(greatest_bias, LoadRegister<U32>(bias.From(i) + r * kLanes) & INT32_MAX);
      raised_sums |= LoadRegister<U32>(sums.From(i) + r * kLanes) + (1U << 22);
    }
  };
  std::size_t i = 0;
  for (; count - i >= kGroupSize; i += kGroupSize) look(i, 4);
  for (; i < count; i += kLanes) look(Min(i, count - kLanes), 1);
  return !Any(BitCast<I8>((greatest_scale >= BitCast<std::uint32_t>(kGreatestUsualScale)) |
                          (greatest_bias >= Format<float>::kInfinity) | (raised_sums >> 23 != 0)));
}

/// The definition's steps, for usual columns. A group with a large accumulator takes the plain
/// loop.
template <class Convention, class Value>
struct DequantizeRowKernel {
  using In = std::int32_t;
  using Out = Value;

  template <std::size_t N>
  struct Results {
    Group<F32, N> values;
    SmallSums sums;
  };

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Results<N> Compute(std::size_t i) const noexcept {
    const F32 row_scale = Splat(row.scale);
    Results<N> results;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 offsets = LoadCodeLanes(sums.From(i), r * kLanes) * -row.zero_point;
      const F32 steps =
          ToFloats(results.sums.Add(LoadCodeLanes(accumulators + i, r * kLanes), offsets));
      const F32 scales = LoadValueLanes(column_scales + i, r * kLanes);
      const F32 addends = LoadValueLanes(bias.From(i), r * kLanes);
      if constexpr (std::is_same_v<Convention, Xnnpack>) {
        results.values.at[r] = FusedLanes(Product(steps, row_scale), scales, addends);
      } else if constexpr (std::is_same_v<Convention, TfLiteHybrid>) {
        results.values.at[r] = FusedLanes(steps, Product(row_scale, scales), addends);
      } else {
        results.values.at[r] = Sum(Product(steps, Product(row_scale, scales)), addends);
      }
    }
    return results;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Results<N>& results) const noexcept {
    if (__builtin_expect(results.sums.NeedsFallback(), 0)) return Scalar(i, i + N * kLanes);
    StoreValues(values, i, results.values);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::DequantizeRow<Convention>(accumulators, values, i, stop, row, columns);
  }

  const std::int32_t* accumulators;
  Value* values;
  QuantizationParams row;
  const FloatColumns& columns;
  const float* column_scales = columns.scales;  // Copies, which no store can change.
  OrZeros<std::int32_t> sums{columns.sums};
  OrZeros<float> bias{columns.bias};
};

template <class Convention, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRow(const std::int32_t* accumulators, Value* values,
                                           std::size_t begin, std::size_t end,
                                           QuantizationParams row,
                                           const FloatColumns& columns) noexcept {
  if constexpr (!kIsa.flushes_subnormals) {
    if (columns.are_usual && row.scale < kGreatestUsualScale &&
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
