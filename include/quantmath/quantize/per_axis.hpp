// Quantize and dequantize with a scale and zero point per index of one axis, or per block along it.
//
// Tensors are row-major, a negative axis counts from the end, and empty zero points are all 0.
// Blocked parameters have the tensor's shape with the axis shortened to ceil(n / block_size), as in
// ONNX; the last block may be short. One scale, or one zero point that is not packed, serves all.
// With a scale of zero, every code is the zero point.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/array_types.hpp"
#include "quantmath/quantize/detail/untyped.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Code>
ErrorCode ValidateTensor(Verdict& verdict, std::size_t count, Layout layout, TensorParams params,
                         std::size_t* bad_index) noexcept {
  AssertAnyCode<std::remove_const_t<Code>>();
  verdict(count == layout.Count(), ErrorCode::SizeMismatch, "count");
  if (verdict.Code() == ErrorCode::Ok)
    CheckTensorParams(verdict, layout, params, ZeroPointsOf<std::remove_const_t<Code>>(),
                      std::is_const_v<Code> ? Access::Read : Access::Write);
  return verdict.Code(bad_index);
}

template <class Codes>
ErrorCode ValidateAnyTensor(Verdict& verdict, const Codes& codes, Layout layout,
                            TensorParams params, std::size_t* bad_index) noexcept {
  const Limits type = CheckCodeType(verdict, codes);
  CheckSize(verdict, "codes", UntypedInput(codes), layout.Count(), "");
  if (verdict.Code() == ErrorCode::Ok)
    CheckTensorParams(verdict, layout, params, type,
                      codes.IsConst() ? Access::Read : Access::Write);
  return verdict.Code(bad_index);
}

template <class Array>
void EnforceTensorArguments(const char* in_name, const Array& in, const char* out_name,
                            const Array& out, Layout layout, TensorParams params, Limits type,
                            Access codes) {
  EnforceShaped(in_name, in, layout);
  EnforceShaped(out_name, out, layout);
  EnforceElementwise(in_name, in, out_name, out);
  CheckTensorParams(kEnforce, layout, params, type, codes);
  EnforceApart("scales", params.scales.array, out_name, out);
  EnforceApart("zero_points", params.zero_points.array, out_name, out);
}

template <class Convention, class Values, class Codes>
void QuantizeTensor(const Values& values, Codes& codes, Layout layout, TensorParams params,
                    LimitsArg<Codes> limits) {
  if constexpr (AssertQuantizable<Values, Codes, Convention>()) {
    const Limits type = detail::CheckCodeType<Convention>(kEnforce, codes);
    if constexpr (kIsAny<Values>) detail::EnforceSource(values);
    EnforceTensorArguments("values", detail::UntypedInput(values), "codes",
                           detail::UntypedInput(codes), layout, params, type, Access::Write);
    if constexpr (kTakesStrips<const Values> || kTakesStrips<Codes>) {
      detail::QuantizeUntyped<Convention>(detail::SourceOf<float>(values), codes, layout, params,
                                          CheckAnyBounds(kEnforce, limits, type));
    } else {
      CheckLimits(kEnforce, limits, type);
      const auto* in = detail::Input(values).data();
      for (Walk walk(layout, params); !walk.IsDone();) {
        QuantizeTile<Convention, ElementOf<const Values>, ElementOf<Codes>>(
            in, detail::Output(codes).data(), walk.Next(), limits);
      }
    }
  }
}

template <class Codes, class Values>
void DequantizeTensor(const Codes& codes, Values& values, Layout layout, TensorParams params) {
  if constexpr (AssertDequantizable<Codes, Values>()) {
    const Limits type = detail::CheckCodeType(kEnforce, codes);
    if constexpr (kIsAny<Values>) detail::EnforceSink("values", values);
    EnforceTensorArguments("codes", detail::UntypedInput(codes), "values",
                           detail::UntypedInput(values), layout, params, type, Access::Read);
    if constexpr (kTakesStrips<Values> || kTakesStrips<const Codes>) {
      detail::DequantizeUntyped(codes, detail::EnforceSink("values", values), layout, params);
    } else {
      auto* out = detail::Output(values).data();
      for (Walk walk(layout, params); !walk.IsDone();) {
        DequantizeTile<ElementOf<const Codes>>(detail::Input(codes).data(), out, walk.Next());
      }
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Quantizes each element with the scale and zero point at its index along the axis. There is a
/// scale for each such index, which may be zero but not negative, and a zero point for each or
/// none. With one scale and at most one zero point, the axis is ignored. Values and codes are as
/// for Quantize.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray, class Convention,
          detail::IfConvention<Convention> = 0>
void QuantizePerAxis(const Values& values, Codes&& codes, ShapeArg shape, AxisArg axis,
                     const ScalesArg& scales, const ZeroPointsArg& zero_points,
                     Convention /*convention*/, LimitsArg<Codes> limits = {}) {
  detail::QuantizeTensor<Convention>(
      values, codes, detail::PerAxisLayout(detail::kEnforce, shape, axis, {scales, zero_points}),
      {scales, zero_points}, limits);
}

/// QuantizePerAxis with kArmNN.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray>
void QuantizePerAxis(const Values& values, Codes&& codes, ShapeArg shape, AxisArg axis,
                     const ScalesArg& scales, const ZeroPointsArg& zero_points,
                     LimitsArg<Codes> limits = {}) {
  quantmath::QuantizePerAxis(values, codes, shape, axis, scales, zero_points, kArmNN, limits);
}

/// Quantizes each element with the scale and zero point of its block: `block_size` neighbours along
/// the axis. There are BlockCount scales, of any sign, and as many zero points or none.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray, class Convention,
          detail::IfConvention<Convention> = 0>
void QuantizeBlocked(const Values& values, Codes&& codes, ShapeArg shape, AxisArg axis,
                     SizeArg block_size, const ScalesArg& scales, const ZeroPointsArg& zero_points,
                     Convention /*convention*/, LimitsArg<Codes> limits = {}) {
  detail::QuantizeTensor<Convention>(
      values, codes, detail::BlockedLayout(detail::kEnforce, shape, axis, block_size),
      {scales, zero_points}, limits);
}

/// QuantizeBlocked with kArmNN.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray>
void QuantizeBlocked(const Values& values, Codes&& codes, ShapeArg shape, AxisArg axis,
                     SizeArg block_size, const ScalesArg& scales, const ZeroPointsArg& zero_points,
                     LimitsArg<Codes> limits = {}) {
  quantmath::QuantizeBlocked(values, codes, shape, axis, block_size, scales, zero_points, kArmNN,
                             limits);
}

/// Dequantizes each element with the parameters at its index along the axis. The scales may have
/// any sign, as in ONNX Runtime.
template <class Codes = detail::NotAnArray, class Values = detail::NotAnArray>
void DequantizePerAxis(const Codes& codes, Values&& values, ShapeArg shape, AxisArg axis,
                       const ScalesArg& scales, const ZeroPointsArg& zero_points) {
  detail::DequantizeTensor(
      codes, values, detail::PerAxisLayout(detail::kEnforce, shape, axis, {scales, zero_points}),
      {scales, zero_points});
}

/// Dequantizes each element with the parameters that QuantizeBlocked would use for it.
template <class Codes = detail::NotAnArray, class Values = detail::NotAnArray>
void DequantizeBlocked(const Codes& codes, Values&& values, ShapeArg shape, AxisArg axis,
                       SizeArg block_size, const ScalesArg& scales,
                       const ZeroPointsArg& zero_points) {
  detail::DequantizeTensor(codes, values,
                           detail::BlockedLayout(detail::kEnforce, shape, axis, block_size),
                           {scales, zero_points});
}

/// Whether the per-axis functions take this shape and these parameters for `count` codes of type T.
/// With a const T it asks only about dequantizing them. If one dimension or parameter is at fault,
/// `bad_index` receives its index.
template <class T>
[[nodiscard]] ErrorCode ValidatePerAxis(std::size_t count, ShapeArg shape, AxisArg axis,
                                        const ScalesArg& scales, const ZeroPointsArg& zero_points,
                                        std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  const detail::Layout layout = detail::PerAxisLayout(verdict, shape, axis, {scales, zero_points});
  return detail::ValidateTensor<T>(verdict, count, layout, {scales, zero_points}, bad_index);
}

/// As ValidatePerAxis, for the blocked functions.
template <class T>
[[nodiscard]] ErrorCode ValidateBlocked(std::size_t count, ShapeArg shape, AxisArg axis,
                                        SizeArg block_size, const ScalesArg& scales,
                                        const ZeroPointsArg& zero_points,
                                        std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  const detail::Layout layout = detail::BlockedLayout(verdict, shape, axis, block_size);
  return detail::ValidateTensor<T>(verdict, count, layout, {scales, zero_points}, bad_index);
}

/// ValidatePerAxis for the codes of an AnySpan. With a const pointer it asks only about
/// dequantizing them.
template <class Codes, std::enable_if_t<detail::kIsAny<Codes>, int> = 0>
[[nodiscard]] ErrorCode ValidatePerAxis(const Codes& codes, ShapeArg shape, AxisArg axis,
                                        const ScalesArg& scales, const ZeroPointsArg& zero_points,
                                        std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  const detail::Layout layout = detail::PerAxisLayout(verdict, shape, axis, {scales, zero_points});
  return detail::ValidateAnyTensor(verdict, codes, layout, {scales, zero_points}, bad_index);
}

/// ValidateBlocked for the codes of an AnySpan.
template <class Codes, std::enable_if_t<detail::kIsAny<Codes>, int> = 0>
[[nodiscard]] ErrorCode ValidateBlocked(const Codes& codes, ShapeArg shape, AxisArg axis,
                                        SizeArg block_size, const ScalesArg& scales,
                                        const ZeroPointsArg& zero_points,
                                        std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  const detail::Layout layout = detail::BlockedLayout(verdict, shape, axis, block_size);
  return detail::ValidateAnyTensor(verdict, codes, layout, {scales, zero_points}, bad_index);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
