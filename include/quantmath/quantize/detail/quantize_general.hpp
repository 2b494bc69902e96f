// Quantizing a run of values at one speed, whatever they are.
#pragma once

#include <cstddef>

#include "quantmath/quantize/detail/quantize_plain.hpp"
#include "quantmath/quantize/detail/quantize_shortcuts.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Convention, class Scaler, class Value, class Code, class Bounds>
struct QuantizeKernel {
  using In = Value;
  using Out = Code;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    Group<F32, N> lanes = LoadValues<N>(values, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) lanes.at[r] = scaler(lanes.at[r]);
    return lanes;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& steps) const noexcept {
    StoreSteps<Convention>(codes, i, steps, Repeat<N>(Splat(params.zero_point)), bounds);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Quantize<Convention>(values, codes, i, stop, params, AsLimits<Code>(bounds));
  }

  const Value* values;
  Code* codes;
  QuantizationParams params;
  Bounds bounds;
  Scaler scaler{params.scale};
};

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeSteadily(const Value* values, Code* codes, std::size_t begin,
                                              std::size_t end, QuantizationParams params,
                                              Limits limits) noexcept {
  if (!LanesAccept<Code>(params))
    return plain::Quantize<Convention>(values, codes, begin, end, params, limits);

  constexpr bool kSplits = SplitReciprocal::kSupports<Convention, Code>;
  if constexpr (kSplits) {
    if (end - begin < kGroupSize || !SplitReciprocal::Accepts(params)) {
      const QuantizeKernel<Convention, Divider, Value, Code, Limits> kernel{values, codes, params,
                                                                            limits};
      return VectorLoop(kernel, begin, end);
    }
  }
  using Scaler = std::conditional_t<kSplits, SplitReciprocal, OwnScaler<Convention>>;
  // A loop without the clamp is worth its size only where this is the main path.
  if constexpr (kIsa.saturating_round && kIsByteCode<Code>) {
    if (IsWholeType<Code>(limits)) {
      const QuantizeKernel<Convention, Scaler, Value, Code, WholeType> kernel{
          values, codes, params, {}};
      return VectorLoop(kernel, begin, end);
    }
  }
  const QuantizeKernel<Convention, Scaler, Value, Code, Limits> kernel{values, codes, params,
                                                                       limits};
  VectorLoop(kernel, begin, end);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
