// The parameter types that take an array or a size in any of the forms that callers have it in.
// They view what they are made from, and so live no longer than the call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/checks/integer.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

class Shape {
 public:
  Shape(std::initializer_list<Integer> list) noexcept
      : Shape(list.begin(), list.size(), Read<Integer>) {}

  template <class Array, IfArray<const Array> = 0>
  Shape(const Array& array) noexcept
      : Shape(detail::Input(array).data(), detail::Input(array).size(),
              Read<ElementOf<const Array>>) {}

  template <class T, class Count>
  Shape(T* pointer, Count /*count*/) noexcept : Shape(pointer) {}  // Input refuses it.

  template <class Check>
  bool CheckReadable(Check& check, const char* name = "shape") const {
    return CheckPointer(check, name, Span(static_cast<const char*>(data_), rank_));
  }

  [[nodiscard]] std::size_t Rank() const noexcept { return rank_; }
  Integer operator[](std::size_t axis) const noexcept { return read_(data_, axis); }

  /// Prints the first dimensions of a valid shape.
  void AppendTo(Message& message) const noexcept {
    constexpr std::size_t kMost = 8;
    message.Append("[");
    for (std::size_t axis = 0; axis < Min(rank_, kMost); ++axis)
      message.AppendAll(axis > 0 ? ", " : "", (*this)[axis].magnitude);
    message.Append(rank_ > kMost ? ", ...]" : "]");
  }

 private:
  using Reader = Integer (*)(const void*, std::size_t) noexcept;

  Shape(const void* data, std::size_t rank, Reader read) noexcept
      : data_(data), rank_(rank), read_(read) {}

  template <class T>
  static Integer Read(const void* data, std::size_t axis) noexcept {
    if constexpr (std::is_convertible_v<T, Integer>) {
      return static_cast<const T*>(data)[axis];
    } else {
      static_assert(!AssertArrays<T>(), "quantmath: use integers for a shape");
      return 0;
    }
  }

  const void* data_;
  std::size_t rank_;
  Reader read_;
};

template <class T>
struct List : View<T> {
  constexpr List() noexcept : View<T>{} {}
  constexpr List(std::initializer_list<std::remove_const_t<T>> list) noexcept
      : View<T>{{list.begin(), list.size()}, {}} {}
  template <class Array, IfArray<Array> = 0,
            std::enable_if_t<!std::is_same_v<std::decay_t<Array>, List>, int> = 0>
  constexpr List(Array&& array) noexcept : View<T>{SpanOf(array), detail::StorageOf(array)} {}
  template <class Pointee, class Count>
  constexpr List(Pointee* pointer, Count /*count*/) noexcept
      : List(pointer) {}  // SpanOf refuses it.

 private:
  template <class Array>
  static constexpr Span<T> SpanOf(Array& array) noexcept {
    constexpr bool kIsFileBytes =
        std::is_same_v<const T, const std::uint8_t> && kIsOneOf<ElementOf<Array>, char, std::byte>;
    constexpr bool kSupported =
        kIsFileBytes || std::is_same_v<ElementOf<Array>, std::remove_const_t<T>>;
    static_assert(!AssertArrays<ElementOf<Array>>() || kSupported,
                  "quantmath: use float scales, int32_t zero points, bias in the accumulators' "
                  "type, and char, std::byte or uint8_t for bytes");
    if constexpr (!kSupported) {
      return {};
    } else if constexpr (std::is_const_v<T>) {
      return Retyped(Span<const ElementOf<Array>>(detail::Input(array)));
    } else {
      return Retyped(Span<ElementOf<Array>>(detail::Output(array)));
    }
  }

  static constexpr Span<T> Retyped(Span<T> array) noexcept { return array; }
  template <class Byte>
  static Span<T> Retyped(Span<Byte> bytes) noexcept {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size()};
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an array of any integer type, or a braced list that mixes them.
using ShapeArg = detail::Shape;

/// Takes an array of exactly T, or for uint8_t also of char or std::byte; or {} for none. With a
/// const T it also takes a braced list.
template <class T>
using ArrayArg = detail::List<T>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
