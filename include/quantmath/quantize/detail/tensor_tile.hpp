// The form in which a tile of a tensor and its parameters reach a loop.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/element.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct ParamArrays {
  [[nodiscard]] QuantizationParams At(std::size_t index) const noexcept {
    return {LoadNumber(scales + index),
            zero_points != nullptr ? LoadNumber(zero_points + index) : 0};
  }
  [[nodiscard]] constexpr ParamArrays From(std::size_t index) const noexcept {
    return {scales + index, zero_points != nullptr ? zero_points + index : nullptr};
  }

  const float* scales;
  const std::int32_t* zero_points;  ///< Null if all are 0.
};

/// Whether `holds` is true of the first `count` parameters.
template <class Predicate>
QUANTMATH_DETAIL_INLINE bool AllParams(ParamArrays params, std::size_t count,
                                       Predicate holds) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    if (!holds(params.At(i))) return false;
  }
  return true;
}

/// `rows` rows of `width` elements, which start `stride` apart from element
/// `begin` on. In every row, column c has the parameters at c / run; the last run may be short.
struct TensorTile {
  std::size_t begin, rows, width, stride, run;
  ParamArrays params;
};

/// The elements [begin, end), each with its own parameters.
constexpr TensorTile OneRow(std::size_t begin, std::size_t end, ParamArrays params) noexcept {
  return {begin, 1, end - begin, end - begin, 1, params};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
