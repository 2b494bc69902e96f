// What the rest of the library may know about the type of an array's elements. Each type says it
// once, in a specialization of Element beside its own definition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/core/bits.hpp"
#include "quantmath/core/span.hpp"
#include "quantmath/core/types.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Kind {
  Other,    ///< Neither codes nor values, such as multipliers or ranges.
  Integer,  ///< Codes, read and written as int32_t.
  Float,    ///< Values, read and written as float.
  Narrow,   ///< Floats of up to 8 bits: read as float, and written by a rule for overflow.
};

/// A specialization gives the constants below, an Integer's `kLimits` too, and two functions that
/// count elements singly, however they are packed:
///
///     Read(const T* array, size_t i)
///     Write(T* array, size_t i, number)
template <class T, class = void>
struct Element {
  static constexpr Kind kKind = Kind::Other;
  static constexpr int kBits = int{8 * sizeof(T)};  ///< Of one element.
  static constexpr std::size_t kPerUnit = 1;        ///< How many elements one T holds.
};

// Elements are read and written as bytes would be, since the memory behind an AnySpan can have any
// type. Unlike memcpy, this keeps their alignment.
#if defined(QUANTMATH_DETAIL_GNU)
template <class Number>
using Aliasing [[gnu::may_alias]] = Number;
#else
template <class Number>
using Aliasing = Number;
#endif

template <class Number>
Number LoadNumber(const Number* address) noexcept {
  const Aliasing<Number>* source = address;
  return *source;
}

template <class Number>
void StoreNumber(Number* address, Number number) noexcept {
  Aliasing<Number>* target = address;
  *target = number;
}

template <class T>
inline constexpr bool kIsValue = Element<T>::kKind == Kind::Float;
template <class T>
inline constexpr bool kIsNarrow = Element<T>::kKind == Kind::Narrow;
template <class T>
inline constexpr bool kIsInteger = Element<T>::kKind == Kind::Integer;
template <class T>
inline constexpr bool kIsPacked = Element<T>::kPerUnit > 1;

/// Integers of up to kBits bits, packed or not.
template <int kBits, class T>
inline constexpr bool kIsIntegerUpTo = kIsInteger<T> && Element<T>::kBits <= kBits;

// Integers that are not packed: of any size, of 8 or 16 bits, and of 8.
template <class T>
inline constexpr bool kIsCode = kIsInteger<T> && !kIsPacked<T>;
template <class T>
inline constexpr bool kIsShortCode = kIsCode<T> && kIsIntegerUpTo<16, T>;
template <class T>
inline constexpr bool kIsByteCode = kIsCode<T> && kIsIntegerUpTo<8, T>;

/// How many T hold `count` elements.
template <class T>
constexpr std::size_t UnitsFor(std::size_t count) noexcept {
  return DivideRoundingUp(count, Element<T>::kPerUnit);
}

/// Whether an output of type Out may replace an input of type In, element by element.
template <class In, class Out>
inline constexpr bool kCanWorkInPlace =
    sizeof(In) == sizeof(Out) && Element<In>::kPerUnit * Element<Out>::kPerUnit == 1;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
