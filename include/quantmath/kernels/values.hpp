// From values to values: Cast, and FakeQuantize.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/plain.hpp"
#include "quantmath/kernels/sweep.hpp"
#include "quantmath/lanes/quantize.hpp"
#include "quantmath/lanes/values.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Source, class Target>
struct CastKernel {
  using In = Source;
  using Out = Target;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    return LoadValues<N>(in, i);
  }
  /// Instruction sets differ in what they make of the bits of a NaN, so those take the definition.
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) const noexcept {
    I32 is_nan{};
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) is_nan |= NaNLanes(lanes.at[r]);
    Any(BitCast<I8>(is_nan)) ? Rest(i, i + N * kLanes) : StoreValues(out, i, lanes);
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::Cast(in, out, i, stop);
  }

  const Source* in;
  Target* out;
};

template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void Cast(const In* in, Out* out, std::size_t begin,
                                  std::size_t end) noexcept {
  const CastKernel<In, Out> kernel{in, out};
  Sweep(kernel, begin, end);
}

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
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::FakeQuantize<Convention>(in, out, i, stop, params, limits);
  }

  const Source* in;
  Target* out;
  QuantizationParams params;
  Limits limits;
  OwnScaler<Convention> scaler{Splat(params.scale)};
};

template <class Convention, class In, class Out>
QUANTMATH_DETAIL_KERNEL void FakeQuantize(const In* in, Out* out, std::size_t begin,
                                          std::size_t end, QuantizationParams params,
                                          Limits limits) noexcept {
  const FakeQuantizeKernel<Convention, In, Out> kernel{in, out, params, limits};
  const bool is_short = Contains(kShortCodes, limits.min) && Contains(kShortCodes, limits.max) &&
                        Contains(kShortCodes, params.zero_point);
  is_short&& SurvivesFlushing(params) ? Sweep(kernel, begin, end) : kernel.Rest(begin, end);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
