// NVIDIA's NVFP4, as torchao has it. ggml's type of that name is in ggml/fp4.hpp.
//
//   t        one float for the tensor
//   scales   one Float8E4M3 byte b for each 16 values
//   codes    a flat array of Float4x2
//   value    code * (t * b)
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/detail/microscaled_loops.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The definition of NVFP4.
struct Nvfp4 {
  static constexpr std::size_t kBlock = 16;
  static constexpr float kLargestCode = 6;
  static constexpr Range kScales{0x1p-6f, 448};  ///< The normal numbers of Float8E4M3.

  /// Magnitudes above this are clipped. It is the largest code's value under the largest scale, and
  /// a millionth more, so that it is no matter how the tensor scale was rounded.
  [[nodiscard]] float MaxAbs() const noexcept {
    return UnflushedProduct(tensor_scale, 2688.002688f);
  }

  float Decode(const Float4x2* codes, const Float8E4M3* scales, std::size_t i) const noexcept {
    return WithOneNaN(Product(Element<Float4x2>::Read(codes, i),
                              Product(tensor_scale, ToFloat(scales[i / kBlock]))));
  }

  /// Encodes one block, the values [begin, end). Returns whether a value was not finite, was above
  /// MaxAbs, or will come back infinite.
  template <class Value>
  bool Encode(const Value* values, Float4x2* codes, Float8E4M3* scales, std::size_t begin,
              std::size_t end) const noexcept {
    const FiniteValues x(values + begin, end - begin);
    const float wanted = Quotient(Quotient(x.MaxAbs(), kLargestCode), tensor_scale);
    const auto narrowed = [](float value) {
      return Float8E4M3{static_cast<std::uint8_t>(
          detail::Encode(value, kFormatOf<Float8E4M3>, Overflow::Saturate))};
    };
    const Float8E4M3 scale =
        narrowed(IsFinite(wanted) ? Clamp(wanted, kScales.min, kScales.max) : kScales.max);
    const float factor = Quotient(Quotient(1.0f, tensor_scale), ToFloat(scale));
    const bool as_zeros = !IsFinite(factor);
    for (std::size_t i = begin; i < end; ++i)
      Element<Float4x2>::Write(codes, i,
                               as_zeros ? FloatFromBits(0) : Product(x[i - begin], factor));
    scales[begin / kBlock] = as_zeros ? narrowed(kScales.min) : scale;

    if (!x.WereAllFinite() || BitsOf(x.MaxAbs()) > BitsOf(MaxAbs())) return true;
    return !IsLess(x.MaxAbs(), kTopBinadeOfFloat) &&
           !DecodesFinite(*this, codes, scales, begin, end);
  }

  float tensor_scale;
};

template <class Value, class Code, class Scale>
constexpr bool AssertNvfp4() noexcept {
  constexpr bool kSupported = std::is_same_v<Code, Float4x2> && std::is_same_v<Scale, Float8E4M3>;
  static_assert(!AssertArrays<Code, Scale>() || kSupported,
                "quantmath: use Float4x2 codes and Float8E4M3 scales for NVFP4");
  if constexpr (kSupported) return AssertValue<Value>();
  return false;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The tensor scale with which the greatest magnitude gets the largest code and block scale. It is
/// 1 for all zeros, and at least FLT_MIN.
constexpr float Nvfp4TensorScale(Range range) {
  const float scale = detail::ScaleForMaxAbs(
      detail::kEnforce, range, detail::Nvfp4::kLargestCode * detail::Nvfp4::kScales.max);
  return detail::IsZero(range.min) && detail::IsZero(range.max) ? 1 : scale;
}

/// Quantizes blocks of 16 values, of which the last may be short, to Float4x2 codes with Float8E4M3
/// scales. `tensor_scale` is finite and positive. NaN counts as 0, and an infinity as its block's
/// greatest finite magnitude.
///
/// Returns how many blocks had such a value, or one that is out of range: above 2688 * tensor_scale
/// by over a millionth, and so clipped, or so near FLT_MAX that its code's value is infinite.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Scales = detail::NotAnArray>
[[nodiscard]] std::size_t QuantizeNvfp4(const Values& values, Codes&& codes, Scales&& scales,
                                        float tensor_scale) {
  if constexpr (detail::AssertNvfp4<detail::ElementOf<const Values>, detail::ElementOf<Codes>,
                                    detail::ElementOf<Scales>>()) {
    const auto in = detail::Input(values);
    detail::CheckScale(detail::kEnforce, "tensor_scale", tensor_scale);
    return detail::QuantizeMicroscaled(detail::Nvfp4{tensor_scale}, in, detail::Output(codes),
                                       detail::Output(scales));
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
    detail::DequantizeMicroscaled(detail::Nvfp4{tensor_scale}, detail::Input(codes),
                                  detail::Input(scales), out);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
