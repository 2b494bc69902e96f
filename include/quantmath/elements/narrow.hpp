// Floats of 8, 6 and 4 bits, and their exact conversions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/rounding.hpp"
#include "quantmath/elements/integers.hpp"

namespace quantmath {

// From the top, each has a sign, an exponent E and m fraction bits F. It is worth
// (F + 2^m) * 2^(E - bias - m), or F * 2^(1 - bias - m) if E is 0.

/// ONNX's FLOAT8E4M3FN: up to 448, with no infinity. 7f and ff are NaN.
struct Float8E4M3 {
  std::uint8_t bits;
};
/// Up to 57344, with IEEE's infinities and NaNs.
struct Float8E5M2 {
  std::uint8_t bits;
};
/// Up to 240, with no infinity and no -0: 80 is NaN.
struct Float8E4M3Fnuz {
  std::uint8_t bits;
};
/// Up to 57344, with no infinity and no -0: 80 is NaN.
struct Float8E5M2Fnuz {
  std::uint8_t bits;
};
/// The power of two 2^(bits - 127), with no sign and no zero. ff is NaN.
struct Float8E8M0 {
  std::uint8_t bits;
};
/// Up to 7.5, in the low 6 bits. Every code is finite.
struct Float6E2M3 {
  std::uint8_t bits;
};
/// Up to 28, in the low 6 bits. Every code is finite.
struct Float6E3M2 {
  std::uint8_t bits;
};
/// 0, 0.5, 1, 1.5, 2, 3, 4 or 6, with a sign, in the low 4 bits.
struct Float4E2M1 {
  std::uint8_t bits;
};
/// Two Float4E2M1, laid out as in Int4x2.
struct Float4x2 {
  std::uint8_t bits;
};

/// What an infinity, or a value that rounds beyond the largest, becomes in a float of 8 or 16 bits.
/// Narrower ones always saturate.
enum class Overflow {
  Saturate,   ///< The largest finite value of its sign.
  NonFinite,  ///< Infinity if the format has one, or else NaN.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Where a format keeps what is not a number.
enum class Specials {
  None,
  NaN,             ///< The one magnitude above the largest.
  InfinityAndNaN,  ///< Infinity just above the largest, and NaN beyond.
  NegativeZero,    ///< NaN in place of -0.
};

struct NarrowFormat {
  [[nodiscard]] constexpr std::int32_t Sign() const noexcept { return 1 << (bits - 1); }
  /// The magnitude to which overflow is cut.
  [[nodiscard]] constexpr std::int32_t Top(Overflow overflow) const noexcept {
    return overflow == Overflow::NonFinite && specials != Specials::None ? largest + 1 : largest;
  }

  int bits, fraction_bits, bias;
  std::int32_t largest;  ///< The code of the largest finite value.
  Specials specials;
};

template <class T>
inline constexpr NarrowFormat kFormatOf{};
template <>
inline constexpr NarrowFormat kFormatOf<Float8E4M3>{8, 3, 7, 0x7E, Specials::NaN};
template <>
inline constexpr NarrowFormat kFormatOf<Float8E5M2>{8, 2, 15, 0x7B, Specials::InfinityAndNaN};
template <>
inline constexpr NarrowFormat kFormatOf<Float8E4M3Fnuz>{8, 3, 8, 0x7F, Specials::NegativeZero};
template <>
inline constexpr NarrowFormat kFormatOf<Float8E5M2Fnuz>{8, 2, 16, 0x7F, Specials::NegativeZero};
template <>
inline constexpr NarrowFormat kFormatOf<Float6E2M3>{6, 3, 1, 0x1F, Specials::None};
template <>
inline constexpr NarrowFormat kFormatOf<Float6E3M2>{6, 2, 3, 0x1F, Specials::None};
template <>
inline constexpr NarrowFormat kFormatOf<Float4E2M1>{4, 1, 1, 0x7, Specials::None};
template <>
inline constexpr NarrowFormat kFormatOf<Float4x2> = kFormatOf<Float4E2M1>;

/// The narrow floats that have a sign, and can be written: all but Float8E8M0.
template <class T>
inline constexpr bool kHasFormat = kFormatOf<T>.bits != 0;

/// Requires an exponent in [-126, 127].
constexpr float PowerOfTwo(int exponent) noexcept { return BitCast<float>((exponent + 127) << 23); }

/// Rounds to nearest, with ties to even.
constexpr std::int32_t Encode(float value, NarrowFormat format, Overflow overflow) noexcept {
  const std::int32_t sign = HasSignBit(value) ? format.Sign() : 0;
  if (IsNaN(value)) {
    if (format.specials == Specials::None) return 0;
    return format.specials == Specials::NegativeZero ? format.Sign() : sign | (format.Sign() - 1);
  }
  // Count the steps of the value's binade, or of the lowest. A carry raises the exponent.
  const Decomposed parts = Decompose(value);
  const int binade = Max(parts.exponent + Format<float>::kFractionBits, 1 - format.bias);
  const auto steps = static_cast<std::int32_t>(RoundingShiftRight<Ties::Even>(
      parts.significand, binade - format.fraction_bits - parts.exponent));
  const std::int32_t magnitude =
      Min(((binade + format.bias - 1) << format.fraction_bits) + steps, format.Top(overflow));
  return magnitude == 0 && format.specials == Specials::NegativeZero ? 0 : sign | magnitude;
}

/// Bits above the sign are ignored.
constexpr float Decode(std::int32_t code, NarrowFormat format) noexcept {
  if (format.specials == Specials::NegativeZero && code == format.Sign())
    return FloatFromBits(kQuietNaNBits);
  const std::int32_t magnitude = code & (format.Sign() - 1);
  const std::int32_t exponent = magnitude >> format.fraction_bits;
  const std::int32_t steps =
      magnitude - (Max<std::int32_t>(exponent - 1, 0) << format.fraction_bits);
  auto bits = BitCast<std::uint32_t>(
      static_cast<float>(steps) *
      PowerOfTwo(Max<std::int32_t>(exponent, 1) - format.bias - format.fraction_bits));
  if (magnitude > format.largest) {
    const bool is_infinite =
        format.specials == Specials::InfinityAndNaN && magnitude == format.largest + 1;
    bits = is_infinite ? Format<float>::kInfinity : kQuietNaNBits;
  }
  return FloatFromBits(bits | ((code & format.Sign()) != 0 ? Format<float>::kSign : 0));
}

constexpr float DecodeE8M0(std::int32_t code) noexcept {
  if (code == UINT8_MAX) return FloatFromBits(kQuietNaNBits);
  return FloatFromBits(Max(static_cast<std::uint32_t>(code) << 23, Format<float>::kLeadingOne / 2));
}

/// The integer codes that have the same bits.
template <class T>
using RawOf = std::conditional_t<std::is_same_v<T, Float4x2>, UInt4x2, std::uint8_t>;

template <class T>
auto* RawCodes(T* codes) noexcept {
  using Raw = RawOf<std::remove_const_t<T>>;
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Raw, Raw>*>(codes);
}

template <class T>
struct Element<T, std::enable_if_t<kHasFormat<T> || std::is_same_v<T, Float8E8M0>>> {
  static constexpr Kind kKind = Kind::Narrow;
  static constexpr int kBits = Element<RawOf<T>>::kBits;
  static constexpr std::size_t kPerUnit = Element<RawOf<T>>::kPerUnit;

  static float Read(const T* codes, std::size_t i) noexcept {
    const std::int32_t code = Element<RawOf<T>>::Read(RawCodes(codes), i);
    return kHasFormat<T> ? Decode(code, kFormatOf<T>) : DecodeE8M0(code);
  }
  static void Write(T* codes, std::size_t i, float value,
                    Overflow overflow = Overflow::Saturate) noexcept {
    Element<RawOf<T>>::Write(RawCodes(codes), i, Encode(value, kFormatOf<T>, overflow));
  }
};

/// What Cast does if it is not told: as ONNX does, it saturates only narrow floats.
template <class T>
inline constexpr Overflow kUsualOverflow = kIsNarrow<T> ? Overflow::Saturate : Overflow::NonFinite;

/// The narrow floats that Quantize can write.
template <class T>
inline constexpr bool kIsFloatCode = kHasFormat<T> && !std::is_same_v<T, Float4E2M1>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The same number as a float, which holds every one exactly. NaN keeps its sign, if it has one.
template <class Narrow,
          std::enable_if_t<detail::kIsNarrow<Narrow> && !detail::kIsPacked<Narrow>, int> = 0>
constexpr float ToFloat(Narrow value) noexcept {
  return detail::kHasFormat<Narrow> ? detail::Decode(value.bits, detail::kFormatOf<Narrow>)
                                    : detail::DecodeE8M0(value.bits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
