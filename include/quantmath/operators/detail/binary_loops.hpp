// The loops of the operators of two inputs, over arrays of one length.
#pragma once

#include <cstddef>

#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/map_kernel.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Delegated, class Reference>
struct DelegatedOrReference;

namespace plain {

/// out[i] = definition(a[i], b[i]).
template <class Definition, class Code>
QUANTMATH_DETAIL_KERNEL void Combine(const Code* a, const Code* b, Code* out, std::size_t begin,
                                     std::size_t end, Definition definition) noexcept {
#if defined(__clang__) && defined(QUANTMATH_DETAIL_VECTOR_BYTES)
// Vectorized, this tail would be 11 KB for nothing.
#pragma clang loop vectorize(disable) interleave(disable)
#endif
  for (std::size_t i = begin; i < end; ++i) Element<Code>::Write(out, i, definition(a[i], b[i]));
}

/// Applies a definition to runs of codes.
template <class Definition, class Code>
struct Combiner {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    Combine(a, b, out, 0, count, definition);
  }

  const Definition& definition;
};

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// A definition, lane by lane. Called on a register of each input, b's first if `takes_b_first`, it
/// gives the output's steps before the zero point. kMagnitude is that of the output's multiplier.
/// A specialization names its definition as Key, so that it can stand before that definition.
template <class Definition, Magnitude kMagnitude, class Key = Definition>
struct BinaryLanes;

template <class Definition, Magnitude kMagnitude, class Code>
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
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Combine(a, b, this->out, i, stop, lanes.definition);
  }

  const Code* a;
  const Code* b;
  BinaryLanes<Definition, kMagnitude> lanes;
  const Code* first = lanes.takes_b_first ? b : a;
  const Code* second = lanes.takes_b_first ? a : b;
};

template <class Definition, class Code>
QUANTMATH_DETAIL_KERNEL void Combine(const Code* a, const Code* b, Code* out, std::size_t begin,
                                     std::size_t end, const Definition& definition) noexcept {
  const CodeOutput<Code> output{out, definition.output.zero_point, definition.output.limits};
  // Fast path for a multiplier below a half, whose products need no saturation. On AVX2 it is 1.5
  // times as fast as the general path for ADD on int16 codes, and 1.3 times for PRELU.
  if constexpr (std::is_same_v<decltype(definition.output), OutputStage<>>) {
    if (IsBelowHalf(definition.output.multiplier)) {
      const CombineKernel<Definition, Magnitude::BelowHalf, Code> kernel{
          output, a, b, {definition}};
      return VectorLoop(kernel, begin, end);
    }
  }
  const CombineKernel<Definition, Magnitude::Any, Code> kernel{output, a, b, {definition}};
  VectorLoop(kernel, begin, end);
}

/// A definition that has fast paths specializes this, and prepares them once for all runs.
template <class Definition, class Code, class = void>
struct Combiner {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    Combine(a, b, out, 0, count, definition);
  }

  const Definition& definition;
};

template <class Delegated, class Reference, class Code>
struct Combiner<DelegatedOrReference<Delegated, Reference>, Code> {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    if (definition.is_delegated) return Combine(a, b, out, 0, count, definition.delegated);
    Combine(a, b, out, 0, count, definition.reference);
  }

  const DelegatedOrReference<Delegated, Reference>& definition;
};

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
