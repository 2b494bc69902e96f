// How far each of several runs of values goes above zero and below it, with a run to each lane.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Compared with their sign, the bits put the greatest positive value on top; without, the greatest
/// negative one. For a range that includes zero, those two maxima are all that it takes.
template <class Value>
struct RunRangeKernel {
  using In = Value;
  using Out = Reduction;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    return LoadValues<N>(values, i);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t /*i*/, const Group<F32, N>& lanes) noexcept {
    const auto greatest = [&lanes](auto so_far) {
      const auto at = [&lanes](std::size_t r) {
        return BitCast<decltype(so_far)>(LoadedOnce(lanes.at[r % N]));
      };
      return Max(so_far, N == 1 ? at(0) : Max(Max(at(0), at(1)), Max(at(2), at(3))));
    };
    with_sign = greatest(with_sign);
    without = greatest(without);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) noexcept {
    for (; i < stop; ++i) Store(i, Repeat<1>(Splat(Element<Value>::Read(values, i))));
  }

  const Value* values;
  I32 with_sign{};
  U32 without{};
};

/// For each run, the bits of the greatest magnitude among its positive values, and among its
/// negative ones. A lane is at most 0 if there are none. NaN is greater than any number.
struct RunMaxima {
  I32 above, below;
};

/// The maxima of the first kLanes of `count` neighbouring runs; lanes without a run mean nothing.
/// The length of a run is kRun, which must be whole registers and takes no loop. If kRun is 0 it is
/// `run`. Unless kBySign, `above` is for both signs.
template <std::size_t kRun, bool kBySign = true, class Value>
QUANTMATH_DETAIL_INLINE RunMaxima FindRunMaxima(const Value* values, std::size_t count,
                                                std::size_t run = kRun) noexcept {
  Group<I32, kLanes> above;
  Group<I32, kLanes> below;
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    RunRangeKernel<Value> kernel{values};
    if constexpr (kRun != 0) {
      kernel.values += Min(lane, count - 1) * kRun;
      kernel.with_sign = BitCast<I32>(LoadedOnce(LoadValueLanes(kernel.values, 0)));
      kernel.without = BitCast<U32>(kernel.with_sign);
#pragma GCC unroll 8
      for (std::size_t i = kLanes; i < kRun; i += kLanes)
        kernel.Store(i, kernel.template Compute<1>(i));
    } else if (lane < count) {
      kernel.values += lane * run;
      VectorLoopOverRun(kernel, 0, run, (count - lane) * run);
    }
    below.at[lane] = BitCast<I32>(kernel.without) ^ INT32_MIN;
    above.at[lane] = kBySign ? kernel.with_sign : Max(kernel.with_sign, below.at[lane]);
  }
  return {ReduceMaxOfEach(above), kBySign ? ReduceMaxOfEach(below) : I32{}};
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
