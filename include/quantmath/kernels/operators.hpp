// The elementwise operators on arrays.
#pragma once

#include <cstddef>

#include "quantmath/kernels/plain_operators.hpp"
#include "quantmath/kernels/requantize.hpp"
#include "quantmath/lanes/binary.hpp"
#include "quantmath/lanes/unary.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Formula, class Source, class Code>
struct MapKernel : CodeOutput<Code> {
  using In = Source;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> codes = LoadCodes<N>(in, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) codes.at[r] = lanes(codes.at[r]);
    return codes;
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::Map(in, this->out, i, stop, lanes.formula);
  }

  const Source* in;
  UnaryLanes<Formula> lanes;
};

template <class Formula, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Map(const In* in, Out* out, std::size_t begin, std::size_t end,
                                 const Formula& formula) noexcept {
  if (!FitsLanes(formula)) return plain::Map(in, out, begin, end, formula);
  const MapKernel<Formula, In, Out> kernel{{out, 0, LimitsOf<Out>()}, in, {formula}};
  Sweep<Pairing::Never>(kernel, begin, end);
}

template <class Formula, Magnitude kMagnitude, class Code>
struct CombineKernel : CodeOutput<Code> {
  using In = Code;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> steps = LoadCodes<N>(first, i);
    const Group<I32, N> others = LoadCodes<N>(second, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) steps.at[r] = lanes(steps.at[r], others.at[r]);
    return steps;
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::Combine(a, b, this->out, i, stop, lanes.formula);
  }

  const Code* a;
  const Code* b;
  BinaryLanes<Formula, kMagnitude> lanes;
  const Code* first = lanes.takes_b_first ? b : a;
  const Code* second = lanes.takes_b_first ? a : b;
};

template <class Formula, class Code>
QUANTMATH_DETAIL_KERNEL void Combine(const Code* a, const Code* b, Code* out, std::size_t begin,
                                     std::size_t end, const Formula& formula) noexcept {
  const CodeOutput<Code> output{out, formula.output.zero_point, formula.output.limits};
  if (IsBelowHalf(formula.output.multiplier)) {
    const CombineKernel<Formula, Magnitude::BelowHalf, Code> kernel{output, a, b, {formula}};
    Sweep(kernel, begin, end);
  } else {
    const CombineKernel<Formula, Magnitude::Any, Code> kernel{output, a, b, {formula}};
    Sweep(kernel, begin, end);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
