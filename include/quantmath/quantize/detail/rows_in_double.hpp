// The loops for a row whose runtime computes its codes in double.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/row_formulas.hpp"
#include "quantmath/simd/bracket_kernel.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

template <class Row, class Value>
QUANTMATH_DETAIL_KERNEL void QuantizeInDouble(const Value* values, std::int8_t* codes,
                                              std::size_t begin, std::size_t end, Row row,
                                              Limits limits) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<std::int8_t>::Write(codes, i,
                                Saturate(row.Code(Element<Value>::Read(values, i)), limits));
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Row, class Value>
QUANTMATH_DETAIL_KERNEL void QuantizeInDouble(const Value* values, std::int8_t* codes,
                                              std::size_t begin, std::size_t end, Row row,
                                              Limits limits) noexcept {
  BracketLoop(values, CodeOutput<std::int8_t>{codes, row.params.zero_point, limits}, begin, end,
              Inverse(row.params.scale), [=](std::size_t i, std::size_t stop) {
                plain::QuantizeInDouble(values, codes, i, stop, row, limits);
              });
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
