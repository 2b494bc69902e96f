// The view through which every array is passed.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "quantmath/core/contiguity.hpp"
#include "quantmath/core/native_halves.hpp"
#include "quantmath/core/types.hpp"

namespace quantmath {
namespace detail {

template <class T>
inline constexpr bool kIsArray = kHas<StoredIn, T>;

/// Stands for what was passed by mistake for an array, and for its elements, so that the call gets
/// as far as AssertArrays. As a default template argument it catches {pointer, count}.
struct NotAnArray {
  template <class T, class Count>
  NotAnArray(T* /*pointer*/, Count /*count*/);
  NotAnArray() = default;
};

template <class Array, class = void>
struct ElementType {
  using Type = NotAnArray;
};
template <class Array>
struct ElementType<Array, std::enable_if_t<!std::is_void_v<StoredIn<Array>>>> {
  using Type = typename OwnType<std::remove_const_t<StoredIn<Array>>>::Type;
};
template <class Array>
using ElementOf = typename ElementType<Array>::Type;

/// Keeps an overload to arguments that are arrays, or are meant to be.
template <class Array>
using IfArray =
    std::enable_if_t<kIsArray<Array> || std::is_pointer_v<std::remove_reference_t<Array>> ||
                         std::is_same_v<std::decay_t<Array>, NotAnArray>,
                     int>;

template <class T>
using EigenMapPointer = typename T::PointerType;

/// Whether an argument of type T&& is a temporary that owns its elements. A view gives the same
/// pointer type whether or not it is const itself. Eigen's do not, but own nothing unless they have
/// something to destroy.
template <class T, class = void>
inline constexpr bool kIsTemporary = false;
template <class T>
inline constexpr bool kIsTemporary<T, std::enable_if_t<!std::is_reference_v<T> && kIsArray<T>>> =
    kHas<EigenMapPointer, T> ? !std::is_trivially_destructible_v<T>
                             : !std::is_same_v<StoredIn<std::remove_const_t<T>>, StoredIn<const T>>;

inline namespace QUANTMATH_DETAIL_TARGET {

/// One instantiation for all mistakes, so that a call with several gets one error.
template <bool kAreArrays>
constexpr bool AssertAreArrays() noexcept {
  static_assert(kAreArrays,
                "quantmath: pass Span(pointer, count) with a typed pointer; for void*, Quantize, "
                "Dequantize, FindRange and Cast take AnySpan(pointer, count, type), but those of "
                "ggml, nbits and checkpoint do not");
  return kAreArrays;
}

/// Whether these element types come from arrays. Other assertions keep quiet if they do not.
template <class... Elements>
constexpr bool AssertArrays() noexcept {
  return AssertAreArrays<!kIsOneOf<NotAnArray, Elements...>>();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

/// `count` elements that somebody else owns.
template <class T, bool kViewsTemporary = false>
class Span {
 public:
  QUANTMATH_DETAIL_MEMBER constexpr Span() noexcept : data_(nullptr), size_(0) {}
  QUANTMATH_DETAIL_MEMBER constexpr Span(T* pointer, std::size_t count) noexcept
      : data_(pointer), size_(count) {
    if constexpr (std::is_void_v<T>) detail::AssertAreArrays<!std::is_void_v<T>>();
  }

  /// Views any contiguous range of T. Of a view with gaps, such as a row of a column-major matrix,
  /// it keeps only the size: data() is null, and every function refuses it.
  template <class Array, std::enable_if_t<!std::is_same_v<std::decay_t<Array>, Span> &&
                                              std::is_same_v<const volatile detail::StoredIn<Array>,
                                                             const volatile T> &&
                                              std::is_convertible_v<detail::StoredIn<Array>*, T*>,
                                          int> = 0>
  QUANTMATH_DETAIL_MEMBER constexpr Span(Array&& array) noexcept
      : data_(detail::ContiguousData(array)), size_(static_cast<std::size_t>(std::size(array))) {}

  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr T* data() const noexcept { return data_; }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t size() const noexcept {
    return size_;
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr T* begin() const noexcept { return data_; }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr T* end() const noexcept { return data_ + size_; }
  QUANTMATH_DETAIL_MEMBER constexpr std::add_lvalue_reference_t<T> operator[](
      std::size_t index) const noexcept {
    return data_[index];
  }

 private:
  T* data_;
  std::size_t size_;
};

/// What Span(temporary) gives. It serves a call, but is refused by whatever would keep it.
template <class T>
class Span<T, true> : public Span<T> {
 public:
  template <class Array, std::enable_if_t<detail::kIsTemporary<Array>, int> = 0>
  QUANTMATH_DETAIL_MEMBER constexpr Span(Array&& array) noexcept : Span<T>(array) {}
};

template <class Array>
Span(Array&&) -> Span<detail::StoredIn<Array>, detail::kIsTemporary<Array>>;

}  // namespace quantmath
