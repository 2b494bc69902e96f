// A shape, an axis and a block size, reduced to the few numbers that say who shares parameters.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arguments.hpp"
#include "quantmath/checks/params.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A row-major tensor seen as [outer, length, inner], with the axis in the middle.
struct Layout {
  std::size_t outer, length, inner;
  std::size_t block;        ///< 0 for parameters per axis.
  std::size_t columns = 0;  ///< The length of the shape's last axis, if the axes matter.

  [[nodiscard]] constexpr std::size_t Count() const noexcept { return outer * length * inner; }
  [[nodiscard]] constexpr std::size_t ParamCount() const noexcept {
    return block == 0 ? length : outer * DivideRoundingUp(length, block) * inner;
  }
  /// The length of the last axis of blocked parameters.
  [[nodiscard]] constexpr std::size_t ParamColumns() const noexcept {
    return block == 0 ? 0 : inner == 1 ? DivideRoundingUp(length, block) : columns;
  }
  [[nodiscard]] constexpr const char* ParamReason() const noexcept {
    return block == 0 ? ", one for each index along the axis" : ", one for each block";
  }
};

/// The layout with this dimension in the middle; for `middle` beyond them, with a middle of 1.
/// Dimensions of 0 do not excuse the others from overflow, so any partial product is safe.
template <class Check>
Layout LayoutAround(Check& check, const ShapeArg& shape, std::size_t middle,
                    const char* name = "shape") {
  if (!shape.CheckReadable(check, name)) return {};
  Layout layout{1, 1, 1, 0};
  std::uint64_t product = 1;
  for (std::size_t i = 0; i < shape.Rank(); ++i) {
    const SizeArg size = shape[i];
    // The usual sizes are too small to overflow, and need no division.
    constexpr std::uint64_t kSmall = std::uint64_t{1} << (4 * sizeof(std::size_t) - 1);
    const std::uint64_t room = (product | size.magnitude) < kSmall ? kSmall : PTRDIFF_MAX / product;
    if (!check(!size.negative, ErrorCode::BadShape, Name(name, i), " is ", size,
               "; it must not be negative") ||
        !check(size.magnitude <= room, ErrorCode::BadShape, Name(name, i), " is ", size.magnitude,
               ", which makes the product of the shape overflow; it must be at most ", room)) {
      return {};
    }
    product *= Max<std::uint64_t>(size.magnitude, 1);
    if (middle < shape.Rank()) layout.columns = static_cast<std::size_t>(size.magnitude);
    (i < middle    ? layout.outer
     : i == middle ? layout.length
                   : layout.inner) *= static_cast<std::size_t>(size.magnitude);
  }
  return layout;
}

template <class Check>
inline Layout PerAxisLayout(Check& check, const ShapeArg& shape, const AxisArg& given) {
  const std::int64_t axis = given.Value(check, ErrorCode::BadAxis, "axis");
  const auto rank = static_cast<std::int64_t>(shape.Rank());
  if (!shape.CheckReadable(check) ||
      !check(-rank <= axis && axis < rank, ErrorCode::BadAxis, "axis", " is ", axis,
             "; for a shape of rank ", rank, " it must be in [", -rank, ", ", rank, ")")) {
    return {};
  }
  return LayoutAround(check, shape, static_cast<std::size_t>(axis < 0 ? axis + rank : axis));
}

template <class Check>
Layout BlockedLayout(Check& check, const ShapeArg& shape, AxisArg axis, SizeArg block_size) {
  Layout layout = PerAxisLayout(check, shape, axis);
  check(!block_size.negative && block_size.magnitude != 0, ErrorCode::BadBlockSize, "block_size",
        " is ", block_size, "; it must be at least 1");
  layout.block = static_cast<std::size_t>(Min<std::uint64_t>(block_size.magnitude, SIZE_MAX));
  return layout;
}

template <class Array>
inline void EnforceShaped(const char* name, const Array& array, const Layout& layout) {
  CheckSize(kEnforce, name, array, layout.Count(), " to match the shape");
  CheckRowMajor(kEnforce, name, array, layout.columns);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// How many scales a blocked tensor has: the product of its shape, with the axis shortened to its
/// number of blocks.
inline std::size_t BlockCount(ShapeArg shape, AxisArg axis, SizeArg block_size) {
  return detail::BlockedLayout(detail::kEnforce, shape, axis, block_size).ParamCount();
}

/// Whether a tensor can have this shape, axis and block size.
[[nodiscard]] inline ErrorCode ValidateShape(ShapeArg shape, AxisArg axis,
                                             SizeArg block_size = 1) noexcept {
  detail::Verdict verdict;
  detail::BlockedLayout(verdict, shape, axis, block_size);
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
