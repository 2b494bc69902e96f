// The operators on arrays, as loops over their definitions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/operators/softmax.hpp"
#include "quantmath/simd/map_kernel.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace plain {

/// out[i] = formula(a[i], b[i]).
template <class Definition, class Code>
QUANTMATH_DETAIL_KERNEL void Combine(const Code* a, const Code* b, Code* out, std::size_t begin,
                                     std::size_t end, Definition definition) noexcept {
#if defined(__clang__) && defined(QUANTMATH_DETAIL_VECTOR_BYTES)
// Vectorized, this tail would be 11 KB for nothing.
#pragma clang loop vectorize(disable) interleave(disable)
#endif
  for (std::size_t i = begin; i < end; ++i) Element<Code>::Write(out, i, definition(a[i], b[i]));
}

template <class Definition, class Code>
struct Combiner {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    Combine(a, b, out, 0, count, definition);
  }

  const Definition& definition;
};

/// How many codes RepeatEach may write too many.
inline constexpr std::size_t kRepeatSlack = 0;

/// Writes each of `count` codes `times` times.
template <class Code>
void RepeatEach(const Code* codes, std::size_t count, std::size_t times, Code* out) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t copy = 0; copy < times; ++copy) *out++ = codes[i];
  }
}

/// One row, which must not be empty.
template <class Softmax, class In, class Out>
QUANTMATH_DETAIL_KERNEL void SoftmaxRow(const In* in, Out* out, std::size_t length,
                                        const Softmax& softmax) noexcept {
  In greatest = in[0];
  for (std::size_t i = 1; i < length; ++i) greatest = Max(greatest, in[i]);
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < length; ++i)
    sum += static_cast<std::uint32_t>(TermOfSum<Softmax>(softmax.Exponential(in[i] - greatest)));
  const OutputStage<> divider = softmax.Divider(sum);
  for (std::size_t i = 0; i < length; ++i)
    Element<Out>::Write(
        out, i, Requantized(softmax.Exponential(in[i] - greatest), divider, kDoubleRoundingUp));
}

}  // namespace plain
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
