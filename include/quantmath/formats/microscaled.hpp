// MX and NVFP4: narrow floats in blocks, with their scales in an array of their own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/formats/detail/microscaled_loops.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Value, class Code, class Scale>
constexpr bool AssertMx() noexcept {
  constexpr bool kSupported =
      kIsOneOf<Code, Float8E4M3, Float8E5M2, Float6E2M3, Float6E3M2, Float4x2, std::int8_t> &&
      std::is_same_v<Scale, Float8E8M0>;
  static_assert(!AssertArrays<Code, Scale>() || kSupported,
                "quantmath: use Float8E8M0 scales for MX, with Float8E4M3, Float8E5M2, Float6E2M3, "
                "Float6E3M2, Float4x2 or int8_t codes");
  if constexpr (kSupported) return AssertValue<Value>();
  return false;
}

template <class Value, class Code, class Scale>
constexpr bool AssertNvfp4() noexcept {
  constexpr bool kSupported = std::is_same_v<Code, Float4x2> && std::is_same_v<Scale, Float8E4M3>;
  static_assert(!AssertArrays<Code, Scale>() || kSupported,
                "quantmath: use Float4x2 codes and Float8E4M3 scales for NVFP4");
  if constexpr (kSupported) return AssertValue<Value>();
  return false;
}

/// The values are const if the codes and scales are written.
template <class Value, class Code, class Scale>
void EnforceMicroscaled(Span<Value> values, Span<Code> codes, Span<Scale> scales,
                        std::size_t block_size) {
  CheckPointer(kEnforce, "values", values);
  CheckSize(kEnforce, "codes", codes, values.size(), " to match the values");
  CheckSize(kEnforce, "scales", scales, DivideRoundingUp(values.size(), block_size),
            ", one for each block");
  EnforceApart("values", values, "codes", codes);
  EnforceApart("values", values, "scales", scales);
  if constexpr (std::is_const_v<Value>) EnforceApart("codes", codes, "scales", scales);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Quantizes blocks of 32 values, of which the last may be short, each with a Float8E8M0 scale.
/// Codes are Float8E4M3, Float8E5M2, Float6E2M3, Float6E3M2, Float4x2 or int8_t; the last takes
/// only MxScale::Floor. A block with NaN or an infinity gets the NaN scale and codes of 0.
///
/// Returns how many blocks will not come back finite: those, and any in which RoundUp takes a
/// value up to 2^128. The clipping that is part of Floor is not counted.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Scales = detail::NotAnArray>
[[nodiscard]] std::size_t QuantizeMx(const Values& values, Codes&& codes, Scales&& scales,
                                     MxScale rule = MxScale::Floor) {
  using Code = detail::ElementOf<Codes>;
  if constexpr (detail::AssertMx<detail::ElementOf<const Values>, Code,
                                 detail::ElementOf<Scales>>()) {
    const auto in = detail::Input(values);
    detail::kEnforce(
        rule == MxScale::Floor || (rule == MxScale::RoundUp && detail::kIsNarrow<Code>),
        ErrorCode::BadType, "MxScale", rule == MxScale::RoundUp ? " is RoundUp" : " is unknown",
        "; it must be Floor, or for codes other than int8_t RoundUp");
    detail::EnforceMicroscaled(in, detail::Output(codes), detail::Output(scales), detail::kMxBlock);
    return detail::kernels::QuantizeMx(in.data(), detail::Output(codes).data(),
                                       detail::Output(scales).data(), in.size(), rule);
  } else {
    return 0;
  }
}

/// values[i] = codes[i] * scales[i / 32], where an int8_t code counts 64ths. Any bytes will do.
template <class Codes = detail::NotAnArray, class Scales = detail::NotAnArray,
          class Values = detail::NotAnArray>
void DequantizeMx(const Codes& codes, const Scales& scales, Values&& values) {
  if constexpr (detail::AssertMx<detail::ElementOf<Values>, detail::ElementOf<const Codes>,
                                 detail::ElementOf<const Scales>>()) {
    const auto out = detail::Output(values);
    detail::EnforceMicroscaled(out, detail::Input(codes), detail::Input(scales), detail::kMxBlock);
    detail::kernels::DequantizeMx(detail::Input(codes).data(), detail::Input(scales).data(),
                                  out.data(), out.size());
  }
}

/// The tensor scale with which the greatest magnitude gets the largest code and block scale. It is
/// 1 for all zeros, and at least FLT_MIN.
constexpr float Nvfp4TensorScale(Range range) {
  const float scale = detail::ScaleForMaxAbs(detail::kEnforce, range,
                                             detail::kLargestFp4 * detail::kNvfp4Scales.max);
  return detail::IsZero(range.min) && detail::IsZero(range.max) ? 1 : scale;
}

/// Quantizes blocks of 16 values, of which the last may be short, to Float4x2 codes with Float8E4M3
/// scales. `tensor_scale` is finite and positive. NaN counts as 0, and an infinity as its block's
/// greatest finite magnitude.
///
/// Returns how many blocks had such a value, or one that is out of reach: above 2688 * tensor_scale
/// by over a millionth, and so clipped, or so near FLT_MAX that its code's value is infinite.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Scales = detail::NotAnArray>
[[nodiscard]] std::size_t QuantizeNvfp4(const Values& values, Codes&& codes, Scales&& scales,
                                        float tensor_scale) {
  if constexpr (detail::AssertNvfp4<detail::ElementOf<const Values>, detail::ElementOf<Codes>,
                                    detail::ElementOf<Scales>>()) {
    const auto in = detail::Input(values);
    detail::CheckScale(detail::kEnforce, "tensor_scale", tensor_scale);
    detail::EnforceMicroscaled(in, detail::Output(codes), detail::Output(scales),
                               detail::kNvfp4Block);
    return detail::kernels::QuantizeNvfp4(in.data(), detail::Output(codes).data(),
                                          detail::Output(scales).data(), in.size(), tensor_scale);
  } else {
    return 0;
  }
}

/// values[i] = codes[i] * (tensor_scale * scales[i / 16]). Any bytes will do.
template <class Codes = detail::NotAnArray, class Scales = detail::NotAnArray,
          class Values = detail::NotAnArray>
void DequantizeNvfp4(const Codes& codes, const Scales& scales, Values&& values,
                     float tensor_scale) {
  if constexpr (detail::AssertNvfp4<detail::ElementOf<Values>, detail::ElementOf<const Codes>,
                                    detail::ElementOf<const Scales>>()) {
    const auto out = detail::Output(values);
    detail::CheckScale(detail::kEnforce, "tensor_scale", tensor_scale);
    detail::EnforceMicroscaled(out, detail::Input(codes), detail::Input(scales),
                               detail::kNvfp4Block);
    detail::kernels::DequantizeNvfp4(detail::Input(codes).data(), detail::Input(scales).data(),
                                     out.data(), out.size(), tensor_scale);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
