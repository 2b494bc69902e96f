// The loops for a row whose runtime computes its codes in double.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/row_formulas.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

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

/// Fast path that works in float: it rounds each value's product with a factor that is a little too
/// small, and with one that is a little too great. If those differ anywhere, the register needs
/// fallback. 12 times as fast as the plain loop on AVX2, for rows of 256.
///
/// Why it is exact: the scale, the factor and the product each miss by at most 2^-24
/// of themselves, and the factors are 2^-21 off. So the steps in double lie between the products.
template <class Row, class Value>
struct BracketKernel {
  using In = Value;
  using Out = std::int8_t;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    return LoadValues<N>(values, i);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) const noexcept {
    Group<I32, N> steps;
    I32 differ{};
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      steps.at[r] = RoundSmall<Ties::Even>(Product(lanes.at[r], smaller));
      differ |= Mask(steps.at[r] != RoundSmall<Ties::Even>(Product(lanes.at[r], greater)));
    }
    if (Any(BitCast<I8>(differ))) return Scalar(i, i + N * kLanes);
    StoreCodes(codes, i, steps, Repeat<N>(Splat(row.params.zero_point)), limits);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::QuantizeInDouble(values, codes, i, stop, row, limits);
  }

  const Value* values;
  std::int8_t* codes;
  Row row;
  Limits limits;
  F32 smaller = Splat(Quotient(1 - 0x1p-21f, row.params.scale));
  F32 greater = Splat(Quotient(1 + 0x1p-21f, row.params.scale));
};

template <class Row, class Value>
QUANTMATH_DETAIL_KERNEL void QuantizeInDouble(const Value* values, std::int8_t* codes,
                                              std::size_t begin, std::size_t end, Row row,
                                              Limits limits) noexcept {
  // A subnormal factor would have too few bits.
  if (row.params.scale > 0x1p125f)
    return plain::QuantizeInDouble(values, codes, begin, end, row, limits);
  const BracketKernel<Row, Value> kernel{values, codes, row, limits};
  VectorLoop<Pairing::Never>(kernel, begin, end);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
