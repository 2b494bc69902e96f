// The loops of FakeQuantize.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/quantize_loops.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

template <class Convention, class In, class Out>
QUANTMATH_DETAIL_KERNEL void FakeQuantize(const In* in, Out* out, std::size_t begin,
                                          std::size_t end, QuantizationParams params,
                                          Limits limits) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    const std::int32_t code =
        QuantizeValue<std::int32_t, Convention>(Element<In>::Read(in, i), params, limits);
    Element<Out>::Write(out, i, DequantizeCode<std::int32_t>(code, params));
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Requires limits and a zero point of up to 16 bits, for which RoundSmall is enough.
template <class Convention, class Source, class Target>
struct FakeQuantizeKernel {
  using In = Source;
  using Out = Target;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    const I32 zero_point = Splat(params.zero_point);
    Group<F32, N> lanes = LoadValues<N>(in, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const F32 steps = scaler(lanes.at[r]);
      const I32 whole = Convention::kOffset == Offset::AfterRounding
                            ? Clamp(RoundSmall<Convention::kTies>(steps), limits.min - zero_point,
                                    limits.max - zero_point)
                            : Clamp(RoundWithZeroPoint<Convention::kTies>(steps, zero_point),
                                    Splat(limits.min), Splat(limits.max)) -
                                  zero_point;
      lanes.at[r] = Product(ToFloats(whole), Splat(params.scale));
    }
    return lanes;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) const noexcept {
    StoreValues(out, i, lanes);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::FakeQuantize<Convention>(in, out, i, stop, params, limits);
  }

  const Source* in;
  Target* out;
  QuantizationParams params;
  Limits limits;
  OwnScaler<Convention> scaler{params.scale};
};

template <class Convention, class In, class Out>
QUANTMATH_DETAIL_KERNEL void FakeQuantize(const In* in, Out* out, std::size_t begin,
                                          std::size_t end, QuantizationParams params,
                                          Limits limits) noexcept {
  const FakeQuantizeKernel<Convention, In, Out> kernel{in, out, params, limits};
  const bool is_short = Contains(kShortCodes, limits.min) && Contains(kShortCodes, limits.max) &&
                        Contains(kShortCodes, params.zero_point);
  if (!is_short || !SurvivesFlushing(params)) return kernel.Scalar(begin, end);
  VectorLoop(kernel, begin, end);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
