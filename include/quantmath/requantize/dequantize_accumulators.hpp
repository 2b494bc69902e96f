// The float epilogue of a matrix product whose rows were quantized dynamically: from its int32
// accumulators to real values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/bulk_checks.hpp"
#include "quantmath/checks/arguments.hpp"
#include "quantmath/checks/params.hpp"
#include "quantmath/requantize/detail/float_epilogue_loops.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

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
bool CheckProductSizes(Check& check, std::size_t count, const ProductParams& params) {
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
          CheckSize(check, "bias", params.bias, columns, ", like column_scales, or be empty"));
}

/// Requires the right sizes.
template <class Check>
FloatColumns CheckProductNumbers(Check& check, const ProductParams& params) {
  const auto or_null = [](auto array) { return array.empty() ? nullptr : array.data(); };
  FloatColumns columns{params.column_scales.data(), or_null(params.column_sums),
                       or_null(params.bias), false};
  columns.are_usual = kernels::AreUsual(columns, params.column_scales.size());
  CheckScales(check, "row_scales", params.row_scales, Scales::NotNegative);
  if (!columns.are_usual) {
    CheckScales(check, "column_scales", params.column_scales, Scales::NotNegative);
    CheckAllFinite(check, params.bias);
  }
  return columns;
}

template <class Convention, class Value>
void DequantizeProduct(const View<const std::int32_t>& accumulators, const View<Value>& values,
                       const ProductParams& params) {
  CheckProductSizes(kEnforce, EnforceElementwise("accumulators", accumulators, "values", values),
                    params);
  const FloatColumns columns = CheckProductNumbers(kEnforce, params);
  EnforceApart("row_scales", params.row_scales, "values", values);
  EnforceApart("row_zero_points", params.row_zero_points, "values", values);
  EnforceApart("column_scales", params.column_scales, "values", values);
  EnforceApart("column_sums", params.column_sums, "values", values);
  EnforceApart("bias", params.bias, "values", values);

  const std::size_t width = params.column_scales.size();
  CheckRowMajor(kEnforce, "accumulators", accumulators, width);
  CheckRowMajor(kEnforce, "values", values, width);
  for (std::size_t row = 0; row < params.row_scales.size(); ++row) {
    const std::int32_t zero_point =
        params.row_zero_points.empty() ? 0 : params.row_zero_points[row];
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
  const detail::ProductParams params{row_scales, row_zero_points, column_scales, column_sums, bias};
  if (detail::CheckProductSizes(verdict, count, params))
    detail::CheckProductNumbers(verdict, params);
  return verdict.Code(bad_index);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
