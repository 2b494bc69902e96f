// Quantizing with parameters chosen from the values themselves.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/tensor/choose.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Below this magnitude no scheme's scale overflows.
inline constexpr float kSafeMagnitude = 0x1p126f;

inline bool IsSafe(float value) noexcept {
  return MagnitudeBits(value) <= BitCast<std::uint32_t>(kSafeMagnitude);
}

template <class Value>
Range RangeOfSafeValues(const Value* values, std::size_t begin, std::size_t end) noexcept {
  Extremes found = kNoExtremes;
  for (std::size_t i = begin; i < end; ++i) {
    const float value = Element<Value>::Read(values, i);
    if (IsSafe(value)) found = Merge(found, ExtremesOf(value));
  }
  return ToRange(found);
}

template <Symmetry kSymmetry, class Convention, class Value, class Code>
std::size_t QuantizeRows(Span<const Value> values, Span<Code> codes, Span<float> scales,
                         Span<std::int32_t> zero_points, const Shape& shape) {
  std::size_t unusual_rows = 0;
  if constexpr (AssertValuesAndCodes<Span<Value>, Span<Code>, Convention>()) {
    constexpr Limits kLimits = LimitsOf<Code>();
    const Layout last_axis = PerAxisLayout(kEnforce, shape, -1);
    const Layout rows{1, last_axis.outer, last_axis.length, 0};
    EnforceRoomForParams<kSymmetry, Convention>(values, scales, zero_points, rows, kLimits);
    EnforceElementwise("values", values, "codes", codes);
    EnforceApart("codes", codes, "scales", scales);
    EnforceApart("codes", codes, "zero_points", zero_points);
    for (std::size_t row = 0; row < rows.length; ++row) {
      const std::size_t begin = row * rows.inner;
      const std::size_t end = begin + rows.inner;
      Range range = ToRange(kernels::FindExtremes(values.data(), begin, end));
      if (!IsSafe(range.min) || !IsSafe(range.max)) {
        range = RangeOfSafeValues(values.data(), begin, end);
        ++unusual_rows;
      }
      const QuantizationParams params = Choose<kSymmetry, Convention>(kEnforce, range, kLimits);
      WriteParams(scales, zero_points, row, params);
      kernels::Quantize<Convention>(values.data(), codes.data(), begin, end, params, kLimits);
    }
  }
  return unusual_rows;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// FindRange, ChooseAsymmetric for the whole code type, then Quantize. Returns the parameters.
template <class Values, class Codes, class Convention = ArmNN, detail::IfConvention<Convention> = 0>
QuantizationParams QuantizeDynamic(const Values& values, Codes&& codes,
                                   Convention convention = {}) {
  const QuantizationParams params = detail::Choose<detail::Symmetry::Asymmetric, Convention>(
      detail::kEnforce, quantmath::FindRange(values), detail::EveryCodeOfArray<Codes>(),
      "range of values");
  quantmath::Quantize(values, codes, params, convention);
  return params;
}

/// QuantizeDynamic for each row, that is, each run along the last axis, while it is in cache.
///
/// Earlier rows are written before later ones are read, so no value is an error here. NaN,
/// infinities and magnitudes above 2^126 are left out of their row's range, and then quantized as
/// always. Returns how many rows held such values.
template <class Values, class Codes, class Convention = ArmNN, detail::IfConvention<Convention> = 0>
std::size_t QuantizeDynamicPerRow(const Values& values, Codes&& codes, ArrayArg<float> scales,
                                  ArrayArg<std::int32_t> zero_points, ShapeArg shape,
                                  Convention /*convention*/ = {}) {
  return detail::QuantizeRows<detail::Symmetry::Asymmetric, Convention>(
      detail::Input(values), detail::Output(codes), scales, zero_points, shape);
}

/// As QuantizeDynamicPerRow, with ChooseSymmetric. For signed codes `zero_points` may be {}.
template <class Values, class Codes, class Convention = ArmNN, detail::IfConvention<Convention> = 0>
std::size_t QuantizeDynamicSymmetricPerRow(const Values& values, Codes&& codes,
                                           ArrayArg<float> scales,
                                           ArrayArg<std::int32_t> zero_points, ShapeArg shape,
                                           Convention /*convention*/ = {}) {
  return detail::QuantizeRows<detail::Symmetry::Symmetric, Convention>(
      detail::Input(values), detail::Output(codes), scales, zero_points, shape);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
