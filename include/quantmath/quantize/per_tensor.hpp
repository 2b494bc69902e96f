// Whole arrays with one scale and zero point.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/array_types.hpp"
#include "quantmath/quantize/detail/untyped.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// codes[i] = Quantize(values[i], params, convention, limits). Values are float, Float16, BFloat16
/// or narrow floats. Codes are integers of 8, 16 or 32 bits, packed ones such as Int4x2, or signed
/// narrow floats. Either may be an AnySpan. To Float4x2, -0 gives +0, as in ONNX.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray, class Convention,
          detail::IfArray<const Values> = 0, detail::IfConvention<Convention> = 0>
void Quantize(const Values& values, Codes&& codes, QuantizationParams params,
              Convention /*convention*/, LimitsArg<Codes> limits = {}) {
  if constexpr (detail::AssertQuantizable<Values, Codes, Convention>()) {
    const Limits type = detail::CheckCodeType<Convention>(detail::kEnforce, codes);
    detail::CheckParams(detail::kEnforce, params, type);
    if constexpr (detail::kTakesStrips<const Values> || detail::kTakesStrips<Codes>) {
      const detail::AnyBounds bounds = detail::CheckAnyBounds(detail::kEnforce, limits, type);
      const detail::Source<float> in = detail::EnforceSource(values);
      const std::size_t count =
          detail::EnforceElementwise("values", in.array, "codes", detail::UntypedInput(codes));
      detail::QuantizeUntyped<Convention>(
          in, codes, {1, 1, count, 0}, {ScalesArg(params.scale), ZeroPointsArg(params.zero_point)},
          bounds);
    } else {
      detail::CheckLimits(detail::kEnforce, limits, type);
      const auto in = detail::Input(values);
      const auto out = detail::Output(codes);
      const std::size_t count = detail::EnforceElementwise("values", in, "codes", out);
      detail::kernels::Quantize<Convention>(in.data(), out.data(), 0, count, params, limits);
    }
  }
}

/// Quantize with kArmNN.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          detail::IfArray<const Values> = 0>
void Quantize(const Values& values, Codes&& codes, QuantizationParams params,
              LimitsArg<Codes> limits = {}) {
  quantmath::Quantize(values, codes, params, kArmNN, limits);
}

/// Quantize with the parameters {scale, zero_point}.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray, class Convention,
          detail::IfArray<const Values> = 0, detail::IfConvention<Convention> = 0>
void Quantize(const Values& values, Codes&& codes, float scale, ZeroPointArg zero_point,
              Convention convention, LimitsArg<Codes> limits = {}) {
  quantmath::Quantize(values, codes, QuantizationParams{scale, zero_point.Value()}, convention,
                      limits);
}

/// Quantize with the parameters {scale, zero_point} and kArmNN.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          detail::IfArray<const Values> = 0>
void Quantize(const Values& values, Codes&& codes, float scale, ZeroPointArg zero_point,
              LimitsArg<Codes> limits = {}) {
  quantmath::Quantize(values, codes, scale, zero_point, kArmNN, limits);
}

/// values[i] = Dequantize(codes[i], params), rounded once more if the values are narrower than
/// float. Either may be an AnySpan.
template <class Codes = detail::NotAnArray, class Values = detail::NotAnArray,
          detail::IfArray<const Codes> = 0>
void Dequantize(const Codes& codes, Values&& values, QuantizationParams params) {
  if constexpr (detail::AssertDequantizable<Codes, Values>()) {
    detail::CheckParams(detail::kEnforce, params, detail::CheckCodeType(detail::kEnforce, codes));
    if constexpr (detail::kTakesStrips<Values> || detail::kTakesStrips<const Codes>) {
      const detail::Sink out = detail::EnforceSink("values", values);
      const std::size_t count =
          detail::EnforceElementwise("codes", detail::UntypedInput(codes), "values", out.array);
      detail::DequantizeUntyped(codes, out, {1, 1, count, 0},
                                {ScalesArg(params.scale), ZeroPointsArg(params.zero_point)});
    } else {
      const auto in = detail::Input(codes);
      const auto out = detail::Output(values);
      const std::size_t count = detail::EnforceElementwise("codes", in, "values", out);
      detail::kernels::Dequantize(in.data(), out.data(), 0, count, params);
    }
  }
}

/// Dequantize with the parameters {scale, zero_point}.
template <class Codes = detail::NotAnArray, class Values = detail::NotAnArray,
          detail::IfArray<const Codes> = 0>
void Dequantize(const Codes& codes, Values&& values, float scale, ZeroPointArg zero_point) {
  quantmath::Dequantize(codes, values, QuantizationParams{scale, zero_point.Value()});
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
