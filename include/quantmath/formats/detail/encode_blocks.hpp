// The loop that drives every vector encoder of blocks.
//
// A sub-block is the values that share a scale, and may be a whole block. The loop finds the peaks
// of kLanes of them at once, so that their scales are worked out in one register, and then writes
// the codes of a few dozen while they are in cache. An encoder has:
//
//     kSubBlock, kSubBlocks        the values of a sub-block, and the sub-blocks of a block
//     kExtent                      what it needs to know of a sub-block's values
//     MaxAbs()                     the greatest magnitude for which it is exact and counts nothing
//     Prepare(peaks)               the ScaleLanes of kLanes sub-blocks
//     Store(sub, stored, factor)   writes one sub-block
//     Scalar(block)                writes a block by the definition; returns whether to count it
//
// With Extent::Range, Prepare takes the least and the greatest values, and Store also the least.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/run_maxima.hpp"
#include "quantmath/formats/block_values.hpp"
#include "quantmath/simd/code_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

enum class Extent { MaxAbs, Peak, Range };

struct ScaleLanes {
  I32 stored;            ///< The bits of the scale, as the format has them.
  F32 factor;            ///< What the codes are worked out with.
  I32 needs_fallback{};  ///< Set for a sub-block that must take the definition.
};

/// From this peak up, scales and their reciprocals are normal, and a subnormal value is too small
/// for any code but zero. So it is no matter if subnormals are flushed.
inline constexpr float kLeastPeak = 0x1p-64f;

/// The bits of Peak, or of its magnitude, for each of `count` sub-blocks.
template <std::size_t kSubBlock, bool kSigned, class Value>
QUANTMATH_DETAIL_INLINE I32 FindPeaks(const Value* values, std::size_t count) noexcept {
  const auto [above, below] = FindRunMaxima<kSubBlock, kSigned>(values, count);
  if constexpr (!kSigned) return above;
  I32 peaks = below > Max(above, I32{}) ? below | INT32_MIN : Max(above, I32{});
  if (const I32 tied = Mask(above == below) & Mask(above != 0);
      __builtin_expect(Any(BitCast<I8>(tied)), 0)) {
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (tied[lane] != 0)
        peaks[lane] = BitCast<std::int32_t>(Peak(values + lane * kSubBlock, kSubBlock));
    }
  }
  return peaks;
}

/// The bits of the least and of the greatest value of each of `count` sub-blocks. As integers, the
/// bits of positive floats are in order, and those of negative ones in reverse order.
template <std::size_t kSubBlock, class Value>
QUANTMATH_DETAIL_INLINE Group<I32, 2> FindEnds(const Value* values, std::size_t count) noexcept {
  const auto [above, below] = FindRunMaxima<kSubBlock>(values, count);
  I32 nearest_zero{};
  if (Any(BitCast<I8>((above | below) < 0))) {  // Some sub-block has only one sign.
    Group<I32, kLanes> inverted = Repeat<kLanes>(Splat(INT32_MIN));
    for (std::size_t lane = 0; lane < count; ++lane) {
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t i = 0; i < kSubBlock; i += kLanes)
        inverted.at[lane] =
            Max(inverted.at[lane], ~BitCast<I32>(LoadValueLanes(values, lane * kSubBlock + i)));
    }
    nearest_zero = ~ReduceMaxOfEach(inverted);
  }
  return {{below < 0 ? nearest_zero : below | INT32_MIN, above < 0 ? nearest_zero : above}};
}

/// Returns how many blocks Scalar counted.
template <class Encoder, class Value>
QUANTMATH_DETAIL_INLINE std::size_t EncodeBlocks(const Encoder& encoder, const Value* values,
                                                 std::size_t blocks) noexcept {
  constexpr std::size_t kSubBlock = Encoder::kSubBlock;
  constexpr std::size_t kSubBlocks = Encoder::kSubBlocks;
  constexpr std::size_t kStrip = Max<std::size_t>(1024 / kSubBlock, kLanes);
  constexpr bool kHasRange = Encoder::kExtent == Extent::Range;
  std::size_t counted = 0;
  for (std::size_t first = 0; first < blocks * kSubBlocks; first += kStrip) {
    const std::size_t count = Min(kStrip, blocks * kSubBlocks - first);
    std::int32_t stored[kStrip];
    float factors[kStrip];
    [[maybe_unused]] float lows[kStrip];
    std::int32_t needs_fallback[kStrip];
    I32 any_fallback{};
    for (std::size_t i = 0; i < count; i += kLanes) {
      const Value* start = values + (first + i) * kSubBlock;
      Group<I32, 2> ends;
      if constexpr (kHasRange) {
        ends = FindEnds<kSubBlock>(start, Min(kLanes, count - i));
      } else {
        ends = Repeat<2>(FindPeaks < kSubBlock,
                         Encoder::kExtent == Extent::Peak > (start, Min(kLanes, count - i)));
      }
      const I32 magnitudes = Max(ends.at[0] & INT32_MAX, ends.at[1] & INT32_MAX);
      const I32 outside =
          (Mask(magnitudes < BitCast<std::int32_t>(kLeastPeak)) & Mask(magnitudes != 0)) |
          Mask(magnitudes > BitCast<std::int32_t>(encoder.MaxAbs()));
      const auto low = BitCast<F32>(ends.at[0] & ~outside);
      ScaleLanes scales;
      if constexpr (kHasRange) {
        scales = encoder.Prepare(low, BitCast<F32>(ends.at[1] & ~outside));
        StoreFirst<sizeof(I32)>(lows + i, low);
      } else {
        scales = encoder.Prepare(low);
      }
      StoreFirst<sizeof(I32)>(stored + i, scales.stored);
      StoreFirst<sizeof(I32)>(factors + i, scales.factor);
      StoreFirst<sizeof(I32)>(needs_fallback + i, scales.needs_fallback | outside);
      any_fallback |= scales.needs_fallback | outside;
    }
    // What needs the fallback is written too, and then redone, so that this loop has no branch.
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (kHasRange) {
        encoder.Store(first + i, stored[i], Splat(factors[i]), Splat(lows[i]));
      } else {
        encoder.Store(first + i, stored[i], Splat(factors[i]));
      }
    }
    if (!Any(BitCast<I8>(any_fallback))) continue;
    for (std::size_t i = 0; i < count; i += kSubBlocks) {
      if (!AreAllZero(needs_fallback + i, kSubBlocks * sizeof(needs_fallback[0])) &&
          encoder.Scalar((first + i) / kSubBlocks))
        ++counted;
    }
  }
  return counted;
}

/// `lanes`, but +0 for a sub-block whose peak is 0.
QUANTMATH_DETAIL_INLINE F32 UnlessZero(F32 peaks, F32 lanes) noexcept {
  return BitCast<F32>(BitCast<I32>(lanes) & Mask(BitCast<I32>(peaks) != 0));
}

/// a / b, but +0 and no exception for a sub-block whose peak is 0.
QUANTMATH_DETAIL_INLINE F32 QuotientUnlessZero(F32 peaks, float a, F32 b) noexcept {
  const auto b_or_nan = BitCast<F32>(BitCast<I32>(b) | Mask(BitCast<I32>(peaks) == 0));
  return UnlessZero(peaks, Quotient(Splat(a), b_or_nan));
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
