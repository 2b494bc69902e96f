// A tensor's shape and type as text.
#pragma once

#include <cstddef>

#include "quantmath/arrays/data_type.hpp"
#include "quantmath/checks/arguments.hpp"

#if defined(QUANTMATH_DETAIL_STRINGS)

#include <string>

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The dimensions as they are and the type's suffix: "1x224x224x3_qu8", or "scalar_f32" for rank 0.
inline std::string ShapeString(ShapeArg shape, DataType type) {
  const char* suffix = detail::InfoOf(detail::kEnforce, type).suffix;
  shape.CheckReadable(detail::kEnforce);
  std::string text;
  for (std::size_t axis = 0; axis < shape.Rank(); ++axis) {
    detail::Message part;
    part.AppendAll(axis > 0 ? "x" : "", shape[axis]);
    text.append(part.Text());
  }
  text.append(shape.Rank() == 0 ? "scalar_" : "_").append(suffix);
  return text;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath

#endif
