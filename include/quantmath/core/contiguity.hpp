// Where the elements of somebody else's array lie in memory.
//
// data() and size() do not tell. A row of an Eigen matrix has both, and gaps between its elements;
// the data() of an xtensor view is that of the whole tensor. So an array's own strides and
// iterators are asked, by the names that those libraries and pybind11 give them.
#pragma once

#include <cstddef>
#include <string_view>  // The lightest header that declares std::data and std::size.
#include <type_traits>
#include <utility>

#include "quantmath/core/target.hpp"

namespace quantmath::detail {

/// The element type of an array, with its const.
template <class Array>
using StoredIn = std::remove_pointer_t<decltype((void)std::size(std::declval<Array&>()),
                                                std::data(std::declval<Array&>()))>;

/// Whether Member<T> is a valid type.
template <template <class> class Member, class T, class = void>
inline constexpr bool kHas = false;
template <template <class> class Member, class T>
inline constexpr bool kHas<Member, T, std::void_t<Member<T>>> = true;

template <class T>
using EigenStrides = decltype(std::declval<T&>().innerStride() * std::declval<T&>().outerSize());
template <class T>
using EigenTensorOrder = decltype(T::Layout + T::NumIndices);
template <class T>
using XtensorStrides = decltype(std::declval<T&>().strides()[std::declval<T&>().dimension()],
                                std::declval<T&>().layout());
template <class T>
using XtensorViewed = decltype(std::declval<T&>().expression().layout());
template <class T>
using NumPyStrides = decltype(std::declval<T&>().strides()[std::declval<T&>().ndim()] /
                              std::declval<T&>().itemsize());
template <class T>
using Iterators = std::enable_if_t<std::is_same_v<
    const volatile std::remove_pointer_t<decltype(&*(
        std::declval<T&>().begin() + (std::declval<T&>().end() - std::declval<T&>().begin())))>,
    const volatile StoredIn<T>>>;

inline namespace QUANTMATH_DETAIL_TARGET {

/// How an array that knows its own shape is stored.
struct Storage {
  bool has_gaps;
  bool is_column_major;
  std::size_t rows, columns;  ///< Of the first and the last axis; 0 unless two are longer than 1.
};

template <class Sizes, class Strides>
constexpr Storage StorageOf(std::size_t rank, const Sizes& sizes, const Strides& strides,
                            std::ptrdiff_t unit = 1) noexcept {
  const auto is_dense = [&](bool from_first) {
    std::ptrdiff_t expected = unit;
    for (std::size_t i = 0; i < rank; ++i) {
      const std::size_t axis = from_first ? i : rank - 1 - i;
      if (sizes[axis] > 1 && static_cast<std::ptrdiff_t>(strides[axis]) != expected) return false;
      expected *= static_cast<std::ptrdiff_t>(sizes[axis]);
    }
    return true;
  };
  const bool by_rows = is_dense(false);
  const bool by_columns = is_dense(true);
  if (by_rows == by_columns) return {!by_rows, false, 0, 0};
  return {false, by_columns, static_cast<std::size_t>(sizes[0]),
          static_cast<std::size_t>(sizes[rank - 1])};
}

/// The layout of the xtensor array that a view, or a view of a view, is of.
template <class Array>
constexpr auto LayoutOfViewed(const Array& array) noexcept {
  if constexpr (kHas<XtensorViewed, const Array>) {
    return detail::LayoutOfViewed(array.expression());
  } else {
    return array.layout();
  }
}

template <class Array>
constexpr Storage StorageOf([[maybe_unused]] const Array& array) noexcept {
  if constexpr (kHas<EigenStrides, const Array>) {
    const std::ptrdiff_t sizes[] = {array.rows(), array.cols()};
    const std::ptrdiff_t strides[] = {array.rowStride(), array.colStride()};
    return detail::StorageOf(2, sizes, strides);
  } else if constexpr (kHas<EigenTensorOrder, const Array>) {
    constexpr std::size_t kRank = Array::NumIndices;
    std::ptrdiff_t strides[kRank + 1] = {};
    for (std::size_t i = 0, stride = 1; i < kRank; ++i) {
      const std::size_t axis = Array::Layout == 0 ? i : kRank - 1 - i;
      strides[axis] = static_cast<std::ptrdiff_t>(stride);
      stride *= static_cast<std::size_t>(array.dimensions()[axis]);
    }
    return detail::StorageOf(kRank, array.dimensions(), strides);
  } else if constexpr (kHas<XtensorStrides, const Array>) {
    Storage storage = detail::StorageOf(array.dimension(), array.shape(), array.strides());
    // xtensor reads a transposed view row by row, which is not the order of its memory.
    storage.has_gaps |= storage.is_column_major &&
                        detail::LayoutOfViewed(array) != decltype(array.layout())::column_major;
    return storage;
  } else if constexpr (kHas<NumPyStrides, const Array>) {
    return detail::StorageOf(static_cast<std::size_t>(array.ndim()), array.shape(), array.strides(),
                             array.itemsize());
  } else {
    return {};
  }
}

/// The first element of an array, or null if the others do not follow it without gaps. Every
/// function refuses a null array that is not empty.
template <class Array>
constexpr StoredIn<Array>* ContiguousData(Array& array) noexcept {
  StoredIn<Array>* data = std::data(array);
  if (detail::StorageOf(array).has_gaps) return nullptr;
  if constexpr (!kHas<EigenStrides, Array> && kHas<Iterators, Array>) {
    const auto count = static_cast<std::ptrdiff_t>(std::size(array));
    if (data == nullptr || count <= 0 || array.end() - array.begin() != count) return data;
    const auto* first = &*array.begin();
    return &*(array.begin() + (count - 1)) - first == count - 1 ? data + (first - data) : nullptr;
  }
  return data;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
