// Values: float, and the two 16-bit floats with their conversions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/bits.hpp"
#include "quantmath/core/round_to_odd.hpp"
#include "quantmath/core/rounding.hpp"
#include "quantmath/elements/element.hpp"

namespace quantmath {

// These two may alias, because they also stand for the elements of a native array of halves.

/// IEEE binary16: 1 sign, 5 exponent and 10 fraction bits.
struct QUANTMATH_DETAIL_MAY_ALIAS Float16 {
  std::uint16_t bits;
};

/// The upper half of a float: 1 sign, 8 exponent and 7 fraction bits.
struct QUANTMATH_DETAIL_MAY_ALIAS BFloat16 {
  std::uint16_t bits;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// Float16 beside float:  s eeeee ffffffffff  (bias 15)
//                     s eeeeeeee ffffffffff fffffffffffff  (bias 127)
inline constexpr int kHalfShift = 13;
inline constexpr std::int32_t kHalfRebias = (127 - 15) << 23;
inline constexpr std::int32_t kHalfSign = 0x8000;
inline constexpr std::int32_t kHalfInfinity = 0x7C00;
inline constexpr std::int32_t kHalfSmallestNormal = 0x0400;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes a number of any type, which is then rounded only once: a double or a long integer does not
/// pass through the nearest float.
struct NumberArg {
  template <class Number, std::enable_if_t<std::is_convertible_v<const Number&, float>, int> = 0>
  constexpr NumberArg(const Number& number) noexcept : value(detail::RoundToOdd<Number>(number)) {}

  float value;
};

/// The same number as a float, which holds every one exactly.
constexpr float ToFloat(Float16 value) noexcept {
  const std::int32_t magnitude = value.bits & ~detail::kHalfSign;
  std::int32_t bits = (magnitude << detail::kHalfShift) + detail::kHalfRebias;
  if (magnitude >= detail::kHalfInfinity) bits += detail::kHalfRebias;
  if (magnitude < detail::kHalfSmallestNormal) {
    bits = detail::BitCast<std::int32_t>(static_cast<float>(magnitude) * 0x1p-24f);
  }
  return detail::FloatFromBits(
      static_cast<std::uint32_t>(value.bits >= detail::kHalfSign ? bits | INT32_MIN : bits));
}

/// The same number as a float, which holds every one exactly.
constexpr float ToFloat(BFloat16 value) noexcept {
  return detail::FloatFromBits(std::uint32_t{value.bits} << 16);
}

/// Rounds to nearest, ties to even. Overflow gives infinity, and NaN a quiet NaN.
constexpr Float16 ToFloat16(NumberArg number) noexcept {
  const float value = number.value;
  const std::uint32_t magnitude = detail::MagnitudeBits(value);
  std::uint64_t bits = 0;
  if (detail::IsNaN(value)) {
    bits = 0x7E00 | ((magnitude >> detail::kHalfShift) & 0x1FF);
  } else if (magnitude < detail::BitCast<std::uint32_t>(0x1p-14f)) {
    // Subnormals count steps of 2^-24.
    const detail::Decomposed parts = detail::Decompose(value);
    bits = detail::RoundingShiftRight<Ties::Even>(parts.significand, -parts.exponent - 24);
  } else {
    // A carry out of the fraction raises the exponent, as it should.
    bits = detail::Min<std::uint64_t>(
        detail::RoundingShiftRight<Ties::Even>(magnitude - detail::kHalfRebias, detail::kHalfShift),
        detail::kHalfInfinity);
  }
  return {static_cast<std::uint16_t>(bits | (detail::HasSignBit(value) ? detail::kHalfSign : 0))};
}

/// Rounds to nearest, ties to even. Overflow gives infinity, and NaN a quiet NaN.
constexpr BFloat16 ToBFloat16(NumberArg number) noexcept {
  const float value = number.value;
  const std::uint32_t bits = detail::BitsOf(value);
  if (detail::IsNaN(value)) {
    return {static_cast<std::uint16_t>((bits | detail::kQuietNaNBits) >> 16)};
  }
  return {static_cast<std::uint16_t>(detail::RoundingShiftRight<Ties::Even>(bits, 16))};
}

}  // namespace QUANTMATH_DETAIL_TARGET

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <int kWidth>
struct FloatElement {
  static constexpr Kind kKind = Kind::Float;
  static constexpr int kBits = kWidth;
  static constexpr std::size_t kPerUnit = 1;
};

template <>
struct Element<float> : FloatElement<32> {
  static float Read(const float* values, std::size_t i) noexcept { return LoadNumber(values + i); }
  static void Write(float* values, std::size_t i, float value) noexcept {
    StoreNumber(values + i, value);
  }
};

template <>
struct Element<Float16> : FloatElement<16> {
  static constexpr float kLargest = 65504;
  static float Read(const Float16* values, std::size_t i) noexcept {
    return ToFloat(Float16{LoadNumber(&values[i].bits)});
  }
  static void Write(Float16* values, std::size_t i, float value) noexcept {
    StoreNumber(&values[i].bits, ToFloat16(value).bits);
  }
};

template <>
struct Element<BFloat16> : FloatElement<16> {
  static constexpr float kLargest = 0x1.FEp127f;
  static float Read(const BFloat16* values, std::size_t i) noexcept {
    return ToFloat(BFloat16{LoadNumber(&values[i].bits)});
  }
  static void Write(BFloat16* values, std::size_t i, float value) noexcept {
    StoreNumber(&values[i].bits, ToBFloat16(value).bits);
  }
};

template <class T>
constexpr bool AssertValue() noexcept {
  static_assert(!AssertArrays<T>() || kIsValue<T>,
                "quantmath: use float, Float16 or BFloat16 values");
  return kIsValue<T>;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
