// Integer codes: the built-in types, and those that are packed several to a byte.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/elements/element.hpp"

namespace quantmath {

/// Two codes in [-8, 7], in two's complement. Code 2j of a tensor is the low nibble of byte j and
/// code 2j + 1 the high one; after an odd count the last high nibble is 0.
struct Int4x2 {
  std::uint8_t bits;
};

/// Two codes in [0, 15], laid out as in Int4x2.
struct UInt4x2 {
  std::uint8_t bits;
};

/// Four codes in [-2, 1], in two's complement, the first in the lowest bits. Unused bits are 0.
struct Int2x4 {
  std::uint8_t bits;
};

/// Four codes in [0, 3], laid out as in Int2x4.
struct UInt2x4 {
  std::uint8_t bits;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <int kWidth, bool kHasSign>
struct IntegerElement {
  static constexpr Kind kKind = Kind::Integer;
  static constexpr int kBits = kWidth;
  static constexpr bool kSigned = kHasSign;
  static constexpr std::int64_t kCount = std::int64_t{1} << kBits;
  static constexpr Limits kLimits{kSigned ? -kCount / 2 : 0, (kSigned ? kCount / 2 : kCount) - 1};
};

template <class T>
struct Element<
    T, std::enable_if_t<kIsOneOf<T, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t> ||
                        kIsInt32<T>>> : IntegerElement<int{8 * sizeof(T)}, std::is_signed_v<T>> {
  static constexpr std::size_t kPerUnit = 1;

  static std::int32_t Read(const T* codes, std::size_t i) noexcept { return LoadNumber(codes + i); }
  static void Write(T* codes, std::size_t i, std::int32_t code) noexcept {
    StoreNumber(codes + i, static_cast<T>(code));
  }
};

/// The first code of a byte is in its lowest bits.
template <class T, int kWidth, bool kHasSign>
struct PackedIntegerElement : IntegerElement<kWidth, kHasSign> {
  static constexpr std::size_t kPerUnit = 8 / kWidth;
  static constexpr std::int32_t kMask = (1 << kWidth) - 1;

  static constexpr std::int32_t Read(const T* codes, std::size_t i) noexcept {
    const std::int32_t field = (codes[i / kPerUnit].bits >> (i % kPerUnit * kWidth)) & kMask;
    return kHasSign && field > kMask / 2 ? field - (kMask + 1) : field;
  }

  /// The first code of a byte clears the others, so codes must be written in rising order.
  static constexpr void Write(T* codes, std::size_t i, std::int32_t code) noexcept {
    std::uint8_t& bits = codes[i / kPerUnit].bits;
    if (i % kPerUnit == 0) {
      bits = static_cast<std::uint8_t>(code & kMask);
    } else {
      bits = static_cast<std::uint8_t>(bits | (code & kMask) << (i % kPerUnit * kWidth));
    }
  }
};

template <>
struct Element<Int4x2> : PackedIntegerElement<Int4x2, 4, true> {};
template <>
struct Element<UInt4x2> : PackedIntegerElement<UInt4x2, 4, false> {};
template <>
struct Element<Int2x4> : PackedIntegerElement<Int2x4, 2, true> {};
template <>
struct Element<UInt2x4> : PackedIntegerElement<UInt2x4, 2, false> {};

// Each Assert function states one misuse once, at compile time. Callers branch on its result with
// `if constexpr`, so that the assertion is the only error the compiler prints.

template <class T>
constexpr bool AssertInteger() noexcept {
  static_assert(
      !AssertArrays<T>() || kIsInteger<T>,
      "quantmath: use (u)int8_t, (u)int16_t, int32_t, Int2x4, UInt2x4, Int4x2 or UInt4x2 codes");
  return kIsInteger<T>;
}

template <class T>
constexpr bool AssertCode() noexcept {
  static_assert(!AssertArrays<T>() || kIsCode<T>,
                "quantmath: use uint8_t, int8_t, uint16_t, int16_t or int32_t codes");
  return kIsCode<T>;
}

template <class T>
constexpr bool AssertByteCode() noexcept {
  static_assert(!AssertArrays<T>() || kIsByteCode<T>,
                "quantmath: use int8_t or uint8_t codes here");
  return kIsByteCode<T>;
}

/// LimitsOf as a default argument. It leaves a wrong type for the function itself to report.
template <class T>
constexpr Limits EveryCodeOf() noexcept {
  return Element<std::conditional_t<kIsInteger<T>, T, std::int32_t>>::kLimits;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Every code of an integer code type, packed or not.
template <class T>
constexpr Limits LimitsOf() noexcept {
  detail::AssertInteger<T>();
  return detail::EveryCodeOf<T>();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
