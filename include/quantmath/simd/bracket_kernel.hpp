// Fast path for codes that a runtime computes in double, as a product rounded to a whole number. It
// works in float: it rounds the product with a factor that is a little too small, and with one that
// is a little too great. If those differ anywhere, the group takes the definition. On AVX2 it is 12
// times as fast as the plain loop for dynamic rows, and 28 times for Requantize.
//
// Why it is exact: the factor misses by at most 2^-23 of itself. The input as a float, the factor's
// change by 2^-21, and the product each miss by at most 2^-24. So the product in double lies
// between the two in float.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/map_kernel.hpp"
#include "quantmath/simd/value_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// For values or integer sums, and codes of up to 16 bits. by_definition(i, stop) is the plain
/// loop.
template <class Source, class Code, class Plain>
struct BracketKernel : CodeOutput<Code> {
  using In = Source;
  static constexpr bool kTakesSums = std::is_integral_v<Source>;

  /// Whether the factor is far from subnormal and from overflow. No sum's product may leave 32
  /// bits.
  static constexpr bool Accepts(float factor) noexcept {
    return IsLess(0x1p-100f, factor) && IsLess(factor, kTakesSums ? 0.99f : 0x1p64f);
  }

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE TriedSteps<N> Compute(std::size_t i) const noexcept {
    TriedSteps<N> tried;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r, i += kLanes) {
      I32 other;
      if constexpr (kTakesSums) {
        const F32 sums = ToFloats(LoadSums(in, i, tried.doubts));
        tried.steps.at[r] = RoundFinite<Ties::Even>(Product(sums, smaller));
        other = RoundFinite<Ties::Even>(Product(sums, greater));
      } else {
        tried.steps.at[r] = RoundSmall<Ties::Even>(Product(LoadValueLanes(in, i), smaller));
        other = RoundSmall<Ties::Even>(Product(LoadValueLanes(in, i), greater));
      }
      tried.doubts |= tried.steps.at[r] ^ other;
    }
    return tried;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const TriedSteps<N>& tried) const noexcept {
    if (tried.NeedsFallback()) return Scalar(i, i + N * kLanes);
    CodeOutput<Code>::Store(i, tried.steps);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    by_definition(i, stop);
  }

  const Source* in;
  float factor;
  Plain by_definition;
  F32 smaller = Splat(Product(factor, 1 - 0x1p-21f));
  F32 greater = Splat(Product(factor, 1 + 0x1p-21f));
};

/// Requires a factor that misses the definition's by at most 2^-23 of it.
template <class Source, class Code, class Plain>
QUANTMATH_DETAIL_INLINE void BracketLoop(const Source* in, const CodeOutput<Code>& output,
                                         std::size_t begin, std::size_t end, float factor,
                                         Plain by_definition) noexcept {
  if (!BracketKernel<Source, Code, Plain>::Accepts(factor)) return by_definition(begin, end);
  const BracketKernel<Source, Code, Plain> kernel{output, in, factor, by_definition};
  VectorLoop<Pairing::Never>(kernel, begin, end);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
