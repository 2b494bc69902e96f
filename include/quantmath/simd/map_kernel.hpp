// The loops that turn each integer of an array into a code.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// out[i] = definition(in[i]).
template <class Definition, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Map(const In* in, Out* out, std::size_t begin, std::size_t end,
                                 Definition definition) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<Out>::Write(out, i, definition(LoadNumber(in + i)));
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The Out and the Store of every kernel that computes steps: it adds the zero point, and clamps.
template <class Code, class Bounds = Limits>
struct CodeOutput {
  using Out = Code;

  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<I32, N>& steps) const noexcept {
    StoreCodes(out, i, steps, Repeat<N>(Splat(zero_point)), bounds);
  }

  Code* out;
  std::int32_t zero_point;
  Bounds bounds;
};

/// Loads integers, turns each register into steps by lanes(register), and stores codes.
/// definition(integer) gives the same code for one element.
template <class Source, class Output, class Lanes, class Definition>
struct MapKernel : Output {
  using In = Source;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> steps = LoadCodes<N>(in, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) steps.at[r] = lanes(steps.at[r]);
    return steps;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Map(in, this->out, i, stop, definition);
  }

  const Source* in;
  Lanes lanes;
  Definition definition;
};

template <class Source, class Output, class Lanes, class Definition>
QUANTMATH_DETAIL_INLINE MapKernel<Source, Output, Lanes, Definition> MakeMapKernel(
    const Source* in, const Output& output, const Lanes& lanes,
    const Definition& definition) noexcept {
  return {output, in, lanes, definition};
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
