// Whole arrays with one scale and zero point.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/kernels/kernels.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Values, class Codes, class Convention = ArmNN>
constexpr bool AssertValuesAndCodes() noexcept {
  if constexpr (AssertValue<ElementOf<Values>>()) {
    return AssertInteger<ElementOf<Codes>>() && AssertConventionFor<Convention, ElementOf<Codes>>();
  } else {
    return false;
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// codes[i] = Quantize(values[i], params, convention, limits). Values are float, Float16 or
/// BFloat16. Codes are integers of 8, 16 or 32 bits, or packed ones such as Int4x2.
template <class Values, class Codes, class Convention, detail::IfArray<const Values> = 0,
          detail::IfConvention<Convention> = 0>
void Quantize(const Values& values, Codes&& codes, QuantizationParams params,
              Convention /*convention*/, Limits limits = detail::EveryCodeOfArray<Codes>()) {
  if constexpr (detail::AssertValuesAndCodes<const Values, Codes, Convention>()) {
    const auto in = detail::Input(values);
    const auto out = detail::Output(codes);
    detail::CheckParams(detail::kEnforce, params, detail::EveryCodeOfArray<Codes>());
    detail::CheckLimits(detail::kEnforce, limits, detail::EveryCodeOfArray<Codes>());
    const std::size_t count = detail::EnforceElementwise("values", in, "codes", out);
    detail::kernels::Quantize<Convention>(in.data(), out.data(), 0, count, params, limits);
  }
}

/// Quantize with kArmNN.
template <class Values, class Codes, detail::IfArray<const Values> = 0>
void Quantize(const Values& values, Codes&& codes, QuantizationParams params,
              Limits limits = detail::EveryCodeOfArray<Codes>()) {
  quantmath::Quantize(values, codes, params, kArmNN, limits);
}

/// values[i] = Dequantize(codes[i], params), rounded once more if the values have 16 bits.
template <class Codes, class Values, detail::IfArray<const Codes> = 0>
void Dequantize(const Codes& codes, Values&& values, QuantizationParams params) {
  if constexpr (detail::AssertValuesAndCodes<Values, const Codes>()) {
    const auto in = detail::Input(codes);
    const auto out = detail::Output(values);
    detail::CheckParams(detail::kEnforce, params, detail::EveryCodeOfArray<const Codes>());
    const std::size_t count = detail::EnforceElementwise("codes", in, "values", out);
    detail::kernels::Dequantize(in.data(), out.data(), 0, count, params);
  }
}

/// The least and the greatest value, not widened to zero: {0, 0} for no values, {NaN, NaN} if any
/// is NaN, and +0 for either zero.
template <class Values>
Range FindRange(const Values& values) {
  if constexpr (detail::AssertValue<detail::ElementOf<const Values>>()) {
    const auto in = detail::Input(values);
    detail::CheckPointer(detail::kEnforce, "values", in);
    return detail::ToRange(detail::kernels::FindExtremes(in.data(), 0, in.size()));
  } else {
    return {};
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
