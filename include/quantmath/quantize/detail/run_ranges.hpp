// The ranges of many equal runs, widened to include zero, and the symmetric scales that follow.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The ranges of a batch of runs.
struct RunRanges {
  static constexpr std::size_t kMost = 32;
  [[nodiscard]] Range At(std::size_t i) const noexcept { return {lows[i], highs[i]}; }

  float lows[kMost], highs[kMost];
};

namespace plain {

/// The range of each of `count` runs, widened to include +0. NaN shows in at least one end.
template <class Value>
QUANTMATH_DETAIL_KERNEL void FindRunRanges(const Value* values, std::size_t run, std::size_t count,
                                           RunRanges& reaches) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    const Range range = ToRange(Merge(FindExtremes(values, i * run, (i + 1) * run), ExtremesOf(0)));
    reaches.lows[i] = range.min;
    reaches.highs[i] = range.max;
  }
}

/// scales[i] = the greater magnitude of range i over the divisor. Returns whether the bits of all
/// those magnitudes are above `least`.
inline bool DivideMaxAbs(const RunRanges& reaches, float divisor, std::int32_t least,
                         float* scales) noexcept {
  bool all_above = true;
  for (std::size_t i = 0; i < RunRanges::kMost; ++i) {
    const float reach =
        FloatFromBits(Max(MagnitudeBits(reaches.lows[i]), BitsOf(reaches.highs[i])));
    all_above = all_above && BitCast<std::int32_t>(reach) > least;
    scales[i] = Quotient(reach, divisor);
  }
  return all_above;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Compared with their sign, the bits put the greatest positive value on top; without, the greatest
/// negative one. With zero in the range, those two maxima are all that it takes.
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
      return Max(so_far, Max(Max(at(0), at(1)), Max(at(2), at(3))));
    };
    with_sign = greatest(with_sign);
    without = greatest(without);
  }
  void Scalar(std::size_t /*i*/, std::size_t /*stop*/) const noexcept {}
  /// Takes the first `count` values, which are short of a register, of `readable` ones. Zeros
  /// change no reach.
  QUANTMATH_DETAIL_INLINE void StoreFew(std::size_t count, std::size_t readable) noexcept {
    const I32 is_wanted = Mask(FromLanes([](std::size_t lane) { return static_cast<Word>(lane); }) <
                               static_cast<Word>(count));
    const auto value_at = [&](std::size_t lane) {
      return BitCast<Word>(Element<Value>::Read(values, Min(lane, count - 1)));
    };
    const I32 bits =
        readable >= kLanes ? BitCast<I32>(LoadValueLanes(values, 0)) : FromLanes(value_at);
    Store(0, Group<F32, 1>{{BitCast<F32>(bits & is_wanted)}});
  }

  const Value* values;
  I32 with_sign{};
  U32 without{};
};

/// The runs are reduced kLanes at a time, each into its own lane.
template <class Value>
QUANTMATH_DETAIL_INLINE void FindRunRangesOf(const Value* values, std::size_t run,
                                             std::size_t count, RunRanges& reaches) noexcept {
  for (std::size_t first = 0; first < count; first += kLanes) {
    Group<I32, kLanes> above;
    Group<I32, kLanes> below;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      RunRangeKernel<Value> kernel{values};
      if (first + lane < count) {
        kernel.values += (first + lane) * run;
        kLanes > 8 && run < kLanes ? kernel.StoreFew(run, (count - first - lane) * run)
                                   : VectorLoop(kernel, 0, run);
      }
      above.at[lane] = kernel.with_sign;
      below.at[lane] = BitCast<I32>(kernel.without) ^ INT32_MIN;
    }
    const I32 depths = ReduceMaxOfEach(below);
    StoreFirst<sizeof(I32)>(reaches.lows + first, (depths | INT32_MIN) & Mask(depths > 0));
    StoreFirst<sizeof(I32)>(reaches.highs + first, ReduceMaxOfEach(above));
  }
}

template <class Value>
QUANTMATH_DETAIL_KERNEL void FindRunRanges(const Value* values, std::size_t run, std::size_t count,
                                           RunRanges& reaches) noexcept {
  if (run < Min<std::size_t>(kLanes, 8)) return plain::FindRunRanges(values, run, count, reaches);
  // The usual block is worth a copy with no loops in it.
  run == 32 ? FindRunRangesOf(values, 32, count, reaches)
            : FindRunRangesOf(values, run, count, reaches);
}

/// As in plain.hpp, for a whole batch. Magnitudes are in the order of their bits.
inline bool DivideMaxAbs(const RunRanges& reaches, float divisor, std::int32_t least,
                         float* scales) noexcept {
  I32 too_small{};
  for (std::size_t i = 0; i < RunRanges::kMost; i += kLanes) {
    const I32 reach =
        Max(LoadRegister<I32>(reaches.lows + i) & INT32_MAX, LoadRegister<I32>(reaches.highs + i));
    too_small |= Mask(reach <= least);
    StoreFirst<sizeof(F32)>(scales + i, Quotient(BitCast<F32>(reach), Splat(divisor)));
  }
  return !Any(BitCast<I8>(too_small));
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
