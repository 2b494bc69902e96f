// The float epilogue of a matrix product whose rows were quantized dynamically: from its int32
// accumulators to real values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/bulk_checks.hpp"
#include "quantmath/checks/arguments.hpp"
#include "quantmath/checks/params.hpp"
#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath {
namespace detail {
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

/// Times a zero point of 8 bits, such a sum fits int32_t.
inline constexpr Limits kShortSums{-(1 << 23), 1 << 23};

/// The scale, the sum of weights and the bias of each column of a product.
struct FloatColumns {
  const float* scales;
  const std::int32_t* sums;  ///< Null if all are 0.
  const float* bias;         ///< Null if all are 0.
  float greatest_scale;
  bool sums_are_short;  ///< Whether all are within kShortSums.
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
      if constexpr (std::is_same_v<Convention, Xnnpack>) {
        results.at[r] = MultiplyAdd(Product(steps, row_scale), scales, bias);
      } else if constexpr (std::is_same_v<Convention, TfLiteHybrid>) {
        results.at[r] = MultiplyAdd(steps, Product(row_scale, scales), bias);
      } else {
        results.at[r] = Sum(Product(steps, Product(row_scale, scales)), bias);
      }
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
                (kIsa.fused_multiply_add || std::is_same_v<Convention, KleidiAI>)) {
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

struct ProductParams {
  Span<const float> row_scales;
  Span<const std::int32_t> row_zero_points;
  Span<const float> column_scales;
  Span<const std::int32_t> column_sums;
  Span<const float> bias;
};

template <class Check>
bool CheckAllFinite(Check& check, Span<const float> bias) {
  const Range range = ToRange(kernels::FindExtremes(bias.data(), 0, bias.size()));
  if (IsFinite(range.min) && IsFinite(range.max)) return true;
  std::size_t i = 0;
  while (CheckFiniteBias(check, Name("bias", i), bias[i])) ++i;
  return false;
}

template <class Check>
bool CheckProduct(Check& check, std::size_t count, const ProductParams& params) {
  const std::size_t rows = params.row_scales.size();
  const std::size_t columns = params.column_scales.size();
  const bool symmetric = params.row_zero_points.empty();
  return check(columns == 0 ? count == 0 : count % columns == 0 && count / columns == rows,
               ErrorCode::SizeMismatch, "accumulators", " has size ", count, "; it must have ",
               rows, " rows of ", columns, ", one for each scale") &&
         CheckPointer(check, "row_scales", params.row_scales) &&
         CheckPointer(check, "column_scales", params.column_scales) &&
         (symmetric || CheckSize(check, "row_zero_points", params.row_zero_points, rows,
                                 ", like row_scales, or be empty")) &&
         ((symmetric && params.column_sums.empty()) ||
          CheckSize(check, "column_sums", params.column_sums, columns, ", like column_scales")) &&
         (params.bias.empty() ||
          CheckSize(check, "bias", params.bias, columns, ", like column_scales, or be empty")) &&
         CheckScales(check, "row_scales", params.row_scales, Scales::NotNegative) &&
         CheckScales(check, "column_scales", params.column_scales, Scales::NotNegative) &&
         CheckAllFinite(check, params.bias);
}

template <class Convention, class Value>
void DequantizeProduct(View<const std::int32_t> accumulators, View<Value> values,
                       const ProductParams& params) {
  CheckProduct(kEnforce, EnforceElementwise("accumulators", accumulators, "values", values),
               params);
  EnforceApart("row_scales", params.row_scales, "values", values);
  EnforceApart("row_zero_points", params.row_zero_points, "values", values);
  EnforceApart("column_scales", params.column_scales, "values", values);
  EnforceApart("column_sums", params.column_sums, "values", values);
  EnforceApart("bias", params.bias, "values", values);

  const std::size_t width = params.column_scales.size();
  CheckRowMajor(kEnforce, "accumulators", accumulators, width);
  CheckRowMajor(kEnforce, "values", values, width);
  const auto or_null = [](auto array) { return array.empty() ? nullptr : array.data(); };
  const FloatColumns columns{
      params.column_scales.data(), or_null(params.column_sums), or_null(params.bias),
      ToRange(kernels::FindExtremes(params.column_scales.data(), 0, width)).max,
      kernels::AllWithin(params.column_sums.data(), 0, params.column_sums.size(), kShortSums)};
  const std::int32_t* zero_points = or_null(params.row_zero_points);
  for (std::size_t row = 0; row < params.row_scales.size(); ++row) {
    const std::int32_t zero_point = zero_points != nullptr ? zero_points[row] : 0;
    kernels::DequantizeRow<Convention>(accumulators.data() + row * width,
                                       values.data() + row * width, 0, width,
                                       {params.row_scales[row], zero_point}, columns);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Turns int32_t dot products of quantized rows and weight columns into values. With n =
/// accumulator - row_zero_point * column_sum, saturated to int32_t and then rounded to float:
///
///     kXnnpack            fma(n * row_scale, column_scale, bias)
///     kTfLiteHybrid       fma(n, row_scale * column_scale, bias)
///     kKleidiAI, kOnnx    n * (row_scale * column_scale) + bias
///
/// There are as many rows and columns as scales. `bias` may be {}; so may the zero points, and then
/// the sums. Float values may replace the accumulators.
template <class Accumulators = detail::NotAnArray, class Values = detail::NotAnArray,
          class Convention, detail::IfConvention<Convention> = 0>
void DequantizeAccumulators(const Accumulators& accumulators, Values&& values,
                            ArrayArg<const float> row_scales,
                            ArrayArg<const std::int32_t> row_zero_points,
                            ArrayArg<const float> column_scales,
                            ArrayArg<const std::int32_t> column_sums, ArrayArg<const float> bias,
                            Convention /*convention*/) {
  using Accumulator = detail::ElementOf<const Accumulators>;
  constexpr bool kSupported = std::is_same_v<Accumulator, std::int32_t> &&
                              detail::kIsOneOf<Convention, Xnnpack, KleidiAI, TfLiteHybrid, Onnx>;
  static_assert(!detail::AssertArrays<Accumulator>() || kSupported,
                "quantmath: dequantize int32_t accumulators with kXnnpack, kKleidiAI, "
                "kTfLiteHybrid or kOnnx");
  if constexpr (kSupported && detail::AssertValue<detail::ElementOf<Values>>()) {
    detail::DequantizeProduct<
        std::conditional_t<std::is_same_v<Convention, Onnx>, KleidiAI, Convention>>(
        detail::Input(accumulators), detail::Output(values),
        {row_scales, row_zero_points, column_scales, column_sums, bias});
  }
}

/// Whether DequantizeAccumulators takes these parameters for `count` accumulators. If one scale or
/// bias is at fault, `bad_index` receives its index.
template <int = 0>  // A template, so that its kernels are compiled only if it is called.
[[nodiscard]] ErrorCode ValidateDequantizeAccumulators(std::size_t count,
                                                       ArrayArg<const float> row_scales,
                                                       ArrayArg<const std::int32_t> row_zero_points,
                                                       ArrayArg<const float> column_scales,
                                                       ArrayArg<const std::int32_t> column_sums,
                                                       ArrayArg<const float> bias,
                                                       std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  detail::CheckProduct(verdict, count,
                       {row_scales, row_zero_points, column_scales, column_sums, bias});
  return verdict.Code(bad_index);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
