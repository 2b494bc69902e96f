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
inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an array of any integer type, or a braced list that mixes them.
class ShapeArg {
 public:
  ShapeArg(std::initializer_list<SizeArg> list) noexcept
      : ShapeArg(list.begin(), list.size(), Read<SizeArg>) {}

  template <class Array, detail::IfArray<const Array> = 0>
  ShapeArg(const Array& array) noexcept
      : ShapeArg(detail::Input(array).data(), detail::Input(array).size(),
                 Read<detail::ElementOf<const Array>>) {}

  template <class T, class Count>
  ShapeArg(T* pointer, Count /*count*/) noexcept : ShapeArg(pointer) {}  // Input refuses it.

  template <class Check>
  bool CheckReadable(Check& check, const char* name = "shape") const {
    return detail::CheckPointer(check, name, Span(static_cast<const char*>(data_), rank_));
  }

  [[nodiscard]] std::size_t Rank() const noexcept { return rank_; }
  SizeArg operator[](std::size_t axis) const noexcept { return read_(data_, axis); }

  /// Prints the first dimensions of a valid shape.
  void AppendTo(detail::Message& message) const noexcept {
    constexpr std::size_t kMost = 8;
    message.Append("[");
    for (std::size_t axis = 0; axis < detail::Min(rank_, kMost); ++axis)
      message.AppendAll(axis > 0 ? ", " : "", (*this)[axis].magnitude);
    message.Append(rank_ > kMost ? ", ...]" : "]");
  }

 private:
  using Reader = SizeArg (*)(const void*, std::size_t) noexcept;

  ShapeArg(const void* data, std::size_t rank, Reader read) noexcept
      : data_(data), rank_(rank), read_(read) {}

  template <class T>
  static SizeArg Read(const void* data, std::size_t axis) noexcept {
    if constexpr (std::is_convertible_v<T, SizeArg>) {
      return static_cast<const T*>(data)[axis];
    } else {
      static_assert(!detail::AssertArrays<T>(), "quantmath: use integers for a shape");
      return 0;
    }
  }

  const void* data_;
  std::size_t rank_;
  Reader read_;
};

/// Takes an array of exactly T, or for uint8_t also of char or std::byte; or {} for none. With a
/// const T it also takes a braced list.
template <class T>
struct ArrayArg : detail::View<T> {
  constexpr ArrayArg() noexcept : detail::View<T>{} {}
  constexpr ArrayArg(std::initializer_list<std::remove_const_t<T>> list) noexcept
      : detail::View<T>{{list.begin(), list.size()}, {}} {}
  template <class Array, detail::IfArray<Array> = 0,
            std::enable_if_t<!std::is_same_v<std::decay_t<Array>, ArrayArg>, int> = 0>
  constexpr ArrayArg(Array&& array) noexcept
      : detail::View<T>{SpanOf(array), detail::StorageOf(array)} {}
  template <class Pointee, class Count>
  constexpr ArrayArg(Pointee* pointer, Count /*count*/) noexcept
      : ArrayArg(pointer) {}  // SpanOf refuses it.

 private:
  template <class Array>
  static constexpr Span<T> SpanOf(Array& array) noexcept {
    constexpr bool kIsFileBytes = std::is_same_v<const T, const std::uint8_t> &&
                                  detail::kIsOneOf<detail::ElementOf<Array>, char, std::byte>;
    constexpr bool kSupported =
        kIsFileBytes || std::is_same_v<detail::ElementOf<Array>, std::remove_const_t<T>>;
    static_assert(!detail::AssertArrays<detail::ElementOf<Array>>() || kSupported,
                  "quantmath: use float scales and importances, int32_t zero points, bias in the "
                  "accumulators' type, and char, std::byte or uint8_t for bytes");
    if constexpr (!kSupported) {
      return {};
    } else if constexpr (std::is_const_v<T>) {
      return detail::Retyped<T>(detail::Input(array));
    } else {
      return detail::Retyped<T>(detail::Output(array));
    }
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
