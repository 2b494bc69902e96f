// Requantizing int32 accumulators with one multiplier.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/detail/requantize_plain.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/map_kernel.hpp"
#include "quantmath/simd/vector_loop.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Whether the rule's multipliers have a shift, which can show that they are small.
template <class Rule>
inline constexpr bool kHasShift = std::is_same_v<MultiplierFor<Rule>, FixedPointMultiplier>;

/// The lanes have 32 bits, so what has 64 takes the plain loops.
template <class Rule, class Accumulator>
inline constexpr bool kLanesSupport =
    kIsInt32<Accumulator> && !std::is_same_v<Rule, DoubleMultiplier>;

template <class Rule, Magnitude kMagnitude, class Accumulator, class Code, class Bounds = Limits>
struct RequantizeKernel : CodeOutput<Code, Bounds> {
  using In = Accumulator;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> lanes = LoadCodes<N>(accumulators, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) lanes.at[r] = rescale(lanes.at[r]);
    return lanes;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Requantize<Rule>(accumulators, this->out, i, stop, multiplier, this->zero_point,
                            AsLimits<Code>(this->bounds));
  }

  const Accumulator* accumulators;
  MultiplierFor<Rule> multiplier;
  RescalerFor<Rule, kMagnitude> rescale = MakeRescaler<Rule, kMagnitude>(multiplier);
};

/// The usual layer has a multiplier below a half and all the codes of a byte, and needs no clamp.
template <class Rule, class Accumulator, class Code>
using UsualKernel = RequantizeKernel<Rule, Magnitude::BelowHalf, Accumulator, Code, WholeType>;

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void Requantize(const Accumulator* accumulators, Code* codes,
                                        std::size_t begin, std::size_t end,
                                        MultiplierFor<Rule> multiplier, std::int32_t zero_point,
                                        Limits limits) noexcept {
  if constexpr (kLanesSupport<Rule, Accumulator>) {
    if constexpr (kHasShift<Rule> && kIsByteCode<Code>) {
      if (IsBelowHalf(multiplier) && IsWholeType<Code>(limits)) {
        const UsualKernel<Rule, Accumulator, Code> kernel{
            {codes, zero_point, {}}, accumulators, multiplier};
        return VectorLoop(kernel, begin, end);
      }
    }
    const CodeOutput<Code> output{codes, zero_point, limits};
    if constexpr (kHasShift<Rule>) {
      if (IsBelowHalf(multiplier)) {
        const RequantizeKernel<Rule, Magnitude::BelowHalf, Accumulator, Code> kernel{
            output, accumulators, multiplier};
        return VectorLoop(kernel, begin, end);
      }
    }
    const RequantizeKernel<Rule, Magnitude::Any, Accumulator, Code> kernel{output, accumulators,
                                                                           multiplier};
    VectorLoop(kernel, begin, end);
  } else {
    plain::Requantize<Rule>(accumulators, codes, begin, end, multiplier, zero_point, limits);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
