// The OCP microscaling (MX) formats, as torchao has them.
//
//   scales   one Float8E8M0 byte X for each 32 values
//   codes    a flat array of narrow floats, or of int8_t in units of 1/64
//   value    code * 2^(X - 127)
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/detail/microscaled_loops.hpp"

namespace quantmath {

/// How an MX block gets its power of two.
enum class MxScale {
  Floor,    ///< OCP's: the greatest magnitude lands in the codes' top binade, and may be clipped.
  RoundUp,  ///< NVIDIA's RCEIL: the least scale that clips nothing.
  Even,     ///< torchao's EVEN: Floor, once that magnitude is rounded to the codes' fraction bits.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The definition of MX.
template <class Code>
struct Mx {
  static constexpr std::size_t kBlock = 32;
  static constexpr float kInt8Steps = 64;
  static constexpr Limits kCodeLimits{-127, 127};  ///< Of int8_t codes.
  /// floor(log2) of the largest code's value.
  static constexpr int kTopBinade =
      kIsNarrow<Code>
          ? (kFormatOf<Code>.largest >> kFormatOf<Code>.fraction_bits) - kFormatOf<Code>.bias
          : 0;
  /// In the bits of a float, half of the codes' last fraction bit.
  static constexpr std::uint32_t kHalfOfLastBit = std::uint32_t{1}
                                                  << (22 - kFormatOf<Code>.fraction_bits);

  [[nodiscard]] Float8E8M0 ScaleFor(float peak) const noexcept {
    if (!IsFinite(peak)) return {UINT8_MAX};
    if constexpr (kIsNarrow<Code>) {
      if (rule == MxScale::Even) {
        // Only the exponent counts from here on. If it overflows, the scale is NaN.
        peak = FloatFromBits((MagnitudeBits(peak) + kHalfOfLastBit) & Format<float>::kInfinity);
        if (!IsFinite(peak)) return {UINT8_MAX};
      }
      if (rule == MxScale::RoundUp)
        return Float8E8M0{EncodeE8M0(UnflushedProduct(peak, Quotient(1.0f, LargestOf<Code>())),
                                     ExponentRounding::Up)};
    }
    return {
        static_cast<std::uint8_t>(Max(EncodeE8M0(peak, ExponentRounding::Down) - kTopBinade, 0))};
  }

  /// The product is exact, unless it overflows.
  static float Decode(const Code* codes, const Float8E8M0* scales, std::size_t i) noexcept {
    auto code = static_cast<float>(Element<Code>::Read(codes, i));
    if constexpr (!kIsNarrow<Code>) code = Product(code, 1 / kInt8Steps);
    return WithOneNaN(UnflushedProduct(code, ToFloat(scales[i / kBlock])));
  }

  /// Encodes one block, the values [begin, end). Under a NaN scale the codes are 0. Returns whether
  /// any value will come back as NaN or infinite.
  template <class Value>
  bool Encode(const Value* values, Code* codes, Float8E8M0* scales, std::size_t begin,
              std::size_t end) const noexcept {
    const float peak = Peak(values + begin, end - begin);
    const Float8E8M0 scale = ScaleFor(peak);
    scales[begin / kBlock] = scale;
    const double factor = Quotient(1.0_d, UnflushedDouble(ToFloat(scale)));
    for (std::size_t i = begin; i < end; ++i) {
      const float steps =
          scale.bits == UINT8_MAX
              ? FloatFromBits(0)
              : ToSingle(Product(UnflushedDouble(Element<Value>::Read(values, i)), factor));
      if constexpr (kIsNarrow<Code>) {
        Element<Code>::Write(codes, i, steps);
      } else {
        Element<Code>::Write(codes, i, Saturate(Even(Product(steps, kInt8Steps)), kCodeLimits));
      }
    }
    return !IsLess(Absolute(peak), kTopBinadeOfFloat) &&
           !DecodesFinite(*this, codes, scales, begin, end);
  }

  MxScale rule;
};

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

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Quantizes blocks of 32 values, of which the last may be short, each with a Float8E8M0 scale.
/// Codes are Float8E4M3, Float8E5M2, Float6E2M3, Float6E3M2, Float4x2 or int8_t; the last takes
/// only MxScale::Floor. A block with NaN or an infinity gets the NaN scale and codes of 0.
///
/// Returns how many blocks will not come back finite: those, and any in which RoundUp or Even
/// takes a value up to 2^128. The clipping that is part of Floor is not counted.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Scales = detail::NotAnArray>
[[nodiscard]] std::size_t QuantizeMx(const Values& values, Codes&& codes, Scales&& scales,
                                     MxScale rule = MxScale::Floor) {
  using Code = detail::ElementOf<Codes>;
  if constexpr (detail::AssertMx<detail::ElementOf<const Values>, Code,
                                 detail::ElementOf<Scales>>()) {
    const auto in = detail::Input(values);
    const bool is_known = rule >= MxScale::Floor && rule <= MxScale::Even;
    detail::kEnforce(rule == MxScale::Floor || (is_known && detail::kIsNarrow<Code>),
                     ErrorCode::BadType, "MxScale",
                     !is_known               ? " is unknown"
                     : rule == MxScale::Even ? " is Even"
                                             : " is RoundUp",
                     "; it must be Floor, or for codes other than int8_t RoundUp or Even");
    return detail::QuantizeMicroscaled(detail::Mx<Code>{rule}, in, detail::Output(codes),
                                       detail::Output(scales));
  } else {
    return 0;
  }
}

/// values[i] = codes[i] * scales[i / 32], where an int8_t code counts 64ths. Any bytes will do.
template <class Codes = detail::NotAnArray, class Scales = detail::NotAnArray,
          class Values = detail::NotAnArray>
void DequantizeMx(const Codes& codes, const Scales& scales, Values&& values) {
  using Code = detail::ElementOf<const Codes>;
  if constexpr (detail::AssertMx<detail::ElementOf<Values>, Code,
                                 detail::ElementOf<const Scales>>()) {
    const auto out = detail::Output(values);
    detail::DequantizeMicroscaled(detail::Mx<Code>{}, detail::Input(codes), detail::Input(scales),
                                  out);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
