// The definition of the OCP microscaling (MX) formats, as torchao has them.
//
//   scales   one Float8E8M0 byte X for each 32 values
//   codes    a flat array of narrow floats, or of int8_t in units of 1/64
//   value    code * 2^(X - 127)
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/block_values.hpp"
#include "quantmath/quantize/narrow_floats.hpp"

namespace quantmath {

/// How an MX block gets its power of two.
enum class MxScale {
  Floor,    ///< OCP's: the greatest magnitude lands in the codes' top binade, and may be clipped.
  RoundUp,  ///< NVIDIA's RCEIL: the least scale that clips nothing.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr std::size_t kMxBlock = 32;
inline constexpr float kMxInt8Steps = 64;
inline constexpr Limits kMxInt8Limits{-127, 127};

/// floor(log2) of the largest code's value.
template <class Code>
inline constexpr int kTopBinade =
    kIsNarrow<Code>
        ? (kFormatOf<Code>.largest >> kFormatOf<Code>.fraction_bits) - kFormatOf<Code>.bias
        : 0;

template <class Code>
Float8E8M0 MxScaleFor(float peak, MxScale rule) noexcept {
  if (!IsFinite(peak)) return {UINT8_MAX};
  if constexpr (kIsNarrow<Code>) {
    if (rule == MxScale::RoundUp)
      return Float8E8M0{EncodeE8M0(UnflushedProduct(peak, Quotient(1.0f, LargestOf<Code>())),
                                   ExponentRounding::Up)};
  }
  return {static_cast<std::uint8_t>(
      Max(EncodeE8M0(peak, ExponentRounding::Down) - kTopBinade<Code>, 0))};
}

/// The product is exact, unless it overflows.
template <class Code>
float DecodeMx(const Code* codes, const Float8E8M0* scales, std::size_t i) noexcept {
  auto code = static_cast<float>(Element<Code>::Read(codes, i));
  if constexpr (!kIsNarrow<Code>) code = Product(code, 1 / kMxInt8Steps);
  return WithOneNaN(UnflushedProduct(code, ToFloat(scales[i / kMxBlock])));
}

/// Encodes one block, the values [begin, end). Under a NaN scale the codes are 0. Returns whether
/// any value will come back as NaN or infinite.
template <class Value, class Code>
bool EncodeMx(const Value* values, Code* codes, Float8E8M0* scales, std::size_t begin,
              std::size_t end, MxScale rule) noexcept {
  const float peak = Peak(values + begin, end - begin);
  const Float8E8M0 scale = MxScaleFor<Code>(peak, rule);
  scales[begin / kMxBlock] = scale;
  const double factor = Quotient(1.0_d, UnflushedDouble(ToFloat(scale)));
  for (std::size_t i = begin; i < end; ++i) {
    const float steps =
        scale.bits == UINT8_MAX
            ? FloatFromBits(0)
            : ToSingle(Product(UnflushedDouble(Element<Value>::Read(values, i)), factor));
    if constexpr (kIsNarrow<Code>) {
      Element<Code>::Write(codes, i, steps);
    } else {
      Element<Code>::Write(codes, i, Saturate(Even(Product(steps, kMxInt8Steps)), kMxInt8Limits));
    }
  }
  if (IsLess(Absolute(peak), kTopBinadeOfFloat)) return false;
  for (std::size_t i = begin; i < end; ++i) {
    if (!IsFinite(DecodeMx(codes, scales, i))) return true;
  }
  return false;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
