// Quantize and dequantize with a scale and zero point per index of one axis, or per block along it.
//
// Tensors are row-major, a negative axis counts from the end, and empty zero points are all 0.
// Blocked parameters have the tensor's shape with the axis shortened to ceil(n / block_size), as in
// ONNX; the last block may be short.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/tensor/bulk_checks.hpp"
#include "quantmath/tensor/layout.hpp"
#include "quantmath/tensor/quantize.hpp"
#include "quantmath/tensor/walk.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

using Scales = Span<const float>;
using ZeroPoints = Span<const std::int32_t>;

inline ParamArrays ArraysOf(Scales scales, ZeroPoints zero_points) noexcept {
  return {scales.data(), zero_points.empty() ? nullptr : zero_points.data()};
}

template <class Check>
bool CheckTensorParams(Check& check, Layout layout, Span<const float> scales,
                       Span<const std::int32_t> zero_points, Limits type) {
  return CheckSize(check, "scales", scales, layout.ParamCount(), layout.ParamReason()) &&
         (zero_points.empty() || CheckSize(check, "zero_points", zero_points, scales.size(),
                                           ", like scales, or be empty")) &&
         CheckScales(check, scales) &&
         CheckAllWithin(check, ErrorCode::BadZeroPoint, "zero_points", zero_points, type);
}

template <class Code>
ErrorCode ValidateTensor(Verdict& verdict, std::size_t count, Layout layout, Scales scales,
                         ZeroPoints zero_points, std::size_t* bad_index) noexcept {
  verdict(count == layout.Count(), ErrorCode::SizeMismatch, "count");
  if (verdict.Code() == ErrorCode::Ok) {
    CheckTensorParams(verdict, layout, scales, zero_points, LimitsOf<Code>());
  }
  return verdict.Code(bad_index);
}

template <class In, class Out>
void EnforceTensorArguments(const char* in_name, Span<const In> in, const char* out_name,
                            Span<Out> out, Layout layout, Scales scales, ZeroPoints zero_points,
                            Limits type) {
  EnforceShaped(in_name, in, layout);
  EnforceShaped(out_name, out, layout);
  EnforceElementwise(in_name, in, out_name, out);
  CheckTensorParams(kEnforce, layout, scales, zero_points, type);
  EnforceApart("scales", scales, out_name, out);
  EnforceApart("zero_points", zero_points, out_name, out);
}

template <class Convention, class Value, class Code>
void QuantizeTensor(Span<const Value> values, Span<Code> codes, Layout layout, Scales scales,
                    ZeroPoints zero_points, Limits limits) {
  if constexpr (AssertValuesAndCodes<Span<Value>, Span<Code>, Convention>()) {
    EnforceTensorArguments("values", values, "codes", codes, layout, scales, zero_points,
                           LimitsOf<Code>());
    CheckLimits(kEnforce, limits, LimitsOf<Code>());
    for (Walk walk(layout, ArraysOf(scales, zero_points)); !walk.IsDone();) {
      const Piece piece = walk.Next();
      piece.run == 1
          ? kernels::QuantizeColumns<Convention>(values.data(), codes.data(), piece, limits)
          : kernels::QuantizeRuns<Convention>(values.data(), codes.data(), piece, limits);
    }
  }
}

template <class Code, class Value>
void DequantizeTensor(Span<const Code> codes, Span<Value> values, Layout layout, Scales scales,
                      ZeroPoints zero_points) {
  if constexpr (AssertValuesAndCodes<Span<Value>, Span<Code>>()) {
    EnforceTensorArguments("codes", codes, "values", values, layout, scales, zero_points,
                           LimitsOf<Code>());
    for (Walk walk(layout, ArraysOf(scales, zero_points)); !walk.IsDone();) {
      const Piece piece = walk.Next();
      piece.run == 1 ? kernels::DequantizeColumns(codes.data(), values.data(), piece)
                     : kernels::DequantizeRuns(codes.data(), values.data(), piece);
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Quantizes each element with the scale and zero point at its index along the axis. There is a
/// scale for each such index, and a zero point for each or none. Values and codes are as for
/// Quantize.
template <class Values, class Codes, class Convention, detail::IfConvention<Convention> = 0>
void QuantizePerAxis(const Values& values, Codes&& codes, ShapeArg shape, int axis,
                     ArrayArg<const float> scales, ArrayArg<const std::int32_t> zero_points,
                     Convention /*convention*/, Limits limits = detail::EveryCodeOfArray<Codes>()) {
  detail::QuantizeTensor<Convention>(detail::Input(values), detail::Output(codes),
                                     detail::PerAxisLayout(detail::kEnforce, shape, axis), scales,
                                     zero_points, limits);
}

/// QuantizePerAxis with kArmNN.
template <class Values, class Codes>
void QuantizePerAxis(const Values& values, Codes&& codes, ShapeArg shape, int axis,
                     ArrayArg<const float> scales, ArrayArg<const std::int32_t> zero_points,
                     Limits limits = detail::EveryCodeOfArray<Codes>()) {
  quantmath::QuantizePerAxis(values, codes, shape, axis, scales, zero_points, kArmNN, limits);
}

/// Quantizes each element with the scale and zero point of its block: `block_size` neighbours along
/// the axis. There are BlockCount scales, and as many zero points or none.
template <class Values, class Codes, class Convention, detail::IfConvention<Convention> = 0>
void QuantizeBlocked(const Values& values, Codes&& codes, ShapeArg shape, int axis,
                     SizeArg block_size, ArrayArg<const float> scales,
                     ArrayArg<const std::int32_t> zero_points, Convention /*convention*/,
                     Limits limits = detail::EveryCodeOfArray<Codes>()) {
  detail::QuantizeTensor<Convention>(
      detail::Input(values), detail::Output(codes),
      detail::BlockedLayout(detail::kEnforce, shape, axis, block_size), scales, zero_points,
      limits);
}

/// QuantizeBlocked with kArmNN.
template <class Values, class Codes>
void QuantizeBlocked(const Values& values, Codes&& codes, ShapeArg shape, int axis,
                     SizeArg block_size, ArrayArg<const float> scales,
                     ArrayArg<const std::int32_t> zero_points,
                     Limits limits = detail::EveryCodeOfArray<Codes>()) {
  quantmath::QuantizeBlocked(values, codes, shape, axis, block_size, scales, zero_points, kArmNN,
                             limits);
}

/// Dequantizes each element with the parameters that QuantizePerAxis would use for it.
template <class Codes, class Values>
void DequantizePerAxis(const Codes& codes, Values&& values, ShapeArg shape, int axis,
                       ArrayArg<const float> scales, ArrayArg<const std::int32_t> zero_points) {
  detail::DequantizeTensor(detail::Input(codes), detail::Output(values),
                           detail::PerAxisLayout(detail::kEnforce, shape, axis), scales,
                           zero_points);
}

/// Dequantizes each element with the parameters that QuantizeBlocked would use for it.
template <class Codes, class Values>
void DequantizeBlocked(const Codes& codes, Values&& values, ShapeArg shape, int axis,
                       SizeArg block_size, ArrayArg<const float> scales,
                       ArrayArg<const std::int32_t> zero_points) {
  detail::DequantizeTensor(detail::Input(codes), detail::Output(values),
                           detail::BlockedLayout(detail::kEnforce, shape, axis, block_size), scales,
                           zero_points);
}

/// Whether the per-axis functions take this shape and these parameters for `count` codes of type T.
/// If one dimension or parameter is at fault, `bad_index` receives its index.
template <class T>
[[nodiscard]] ErrorCode ValidatePerAxis(std::size_t count, ShapeArg shape, int axis,
                                        ArrayArg<const float> scales,
                                        ArrayArg<const std::int32_t> zero_points,
                                        std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  const detail::Layout layout = detail::PerAxisLayout(verdict, shape, axis);
  return detail::ValidateTensor<T>(verdict, count, layout, scales, zero_points, bad_index);
}

/// As ValidatePerAxis, for the blocked functions.
template <class T>
[[nodiscard]] ErrorCode ValidateBlocked(std::size_t count, ShapeArg shape, int axis,
                                        SizeArg block_size, ArrayArg<const float> scales,
                                        ArrayArg<const std::int32_t> zero_points,
                                        std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  const detail::Layout layout = detail::BlockedLayout(verdict, shape, axis, block_size);
  return detail::ValidateTensor<T>(verdict, count, layout, scales, zero_points, bad_index);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
