// The view through which every array is passed.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>  // The lightest header that declares std::data and std::size.
#include <type_traits>
#include <utility>

#include "quantmath/core/target.hpp"

namespace quantmath {
namespace detail {

/// The element type of a contiguous range, with its const.
template <class Array>
using StoredIn = std::remove_pointer_t<decltype((void)std::size(std::declval<Array&>()),
                                                std::data(std::declval<Array&>()))>;
template <class Array>
using ElementOf = std::remove_const_t<StoredIn<Array>>;

/// Keeps an overload to arguments that are arrays.
template <class Array>
using IfArray = std::enable_if_t<sizeof(StoredIn<Array>) != 0, int>;

}  // namespace detail

/// `count` elements that somebody else owns.
template <class T>
class Span {
 public:
  QUANTMATH_DETAIL_MEMBER constexpr Span() noexcept : data_(nullptr), size_(0) {}
  QUANTMATH_DETAIL_MEMBER constexpr Span(T* pointer, std::size_t count) noexcept
      : data_(pointer), size_(count) {}

  /// Views any contiguous range of T.
  template <class Array,
            std::enable_if_t<!std::is_same_v<std::decay_t<Array>, Span> &&
                                 std::is_convertible_v<detail::StoredIn<Array> (*)[], T (*)[]>,
                             int> = 0>
  QUANTMATH_DETAIL_MEMBER constexpr Span(Array&& array) noexcept
      : data_(std::data(array)), size_(static_cast<std::size_t>(std::size(array))) {}

  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr T* data() const noexcept { return data_; }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t size() const noexcept {
    return size_;
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr T* begin() const noexcept { return data_; }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr T* end() const noexcept { return data_ + size_; }
  QUANTMATH_DETAIL_MEMBER constexpr T& operator[](std::size_t index) const noexcept {
    return data_[index];
  }

 private:
  T* data_;
  std::size_t size_;
};

template <class Array>
Span(Array&&) -> Span<detail::StoredIn<Array>>;

}  // namespace quantmath
