// The definition of NVIDIA's NVFP4, as torchao has it.
//
//   t        one float for the tensor
//   scales   one Float8E4M3 byte b for each 16 values
//   codes    a flat array of Float4x2
//   value    code * (t * b)
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/block_values.hpp"
#include "quantmath/quantize/narrow_floats.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr std::size_t kNvfp4Block = 16;
inline constexpr float kLargestFp4 = 6;
/// The normal numbers of Float8E4M3.
inline constexpr Range kNvfp4Scales{0x1p-6f, 448};

/// Magnitudes above this are clipped. It is the largest code's value under the largest scale, and a
/// millionth more, so that it is no matter how the tensor scale was rounded.
inline float Nvfp4Reach(float tensor_scale) noexcept {
  return UnflushedProduct(tensor_scale, 2688.002688f);
}

inline float DecodeNvfp4(const Float4x2* codes, const Float8E4M3* scales, std::size_t i,
                         float tensor_scale) noexcept {
  return WithOneNaN(Product(Element<Float4x2>::Read(codes, i),
                            Product(tensor_scale, ToFloat(scales[i / kNvfp4Block]))));
}

/// Encodes one block, the values [begin, end). Returns whether a value was not finite, was above
/// `reach`, which is Nvfp4Reach, or will come back infinite.
template <class Value>
bool EncodeNvfp4(const Value* values, Float4x2* codes, Float8E4M3* scales, std::size_t begin,
                 std::size_t end, float tensor_scale, float reach) noexcept {
  const FiniteValues x(values + begin, end - begin);
  const float wanted = Quotient(Quotient(x.Greatest(), kLargestFp4), tensor_scale);
  const float bounded =
      IsFinite(wanted) ? Clamp(wanted, kNvfp4Scales.min, kNvfp4Scales.max) : kNvfp4Scales.max;
  const auto narrowed = [](float value) {
    return Float8E4M3{
        static_cast<std::uint8_t>(Encode(value, kFormatOf<Float8E4M3>, Overflow::Saturate))};
  };
  const Float8E4M3 scale = narrowed(bounded);
  const float factor = Quotient(Quotient(1.0f, tensor_scale), ToFloat(scale));
  const bool as_zeros = !IsFinite(factor);
  for (std::size_t i = begin; i < end; ++i)
    Element<Float4x2>::Write(codes, i, as_zeros ? FloatFromBits(0) : Product(x[i - begin], factor));
  scales[begin / kNvfp4Block] = as_zeros ? narrowed(kNvfp4Scales.min) : scale;

  if (!x.WereAllFinite() || BitsOf(x.Greatest()) > BitsOf(reach)) return true;
  if (BitsOf(x.Greatest()) < BitCast<std::uint32_t>(kTopBinadeOfFloat)) return false;
  for (std::size_t i = begin; i < end; ++i) {
    if (!IsFinite(DecodeNvfp4(codes, scales, i, tensor_scale))) return true;
  }
  return false;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
