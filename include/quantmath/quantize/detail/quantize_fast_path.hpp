// Quantizing a run of values by a cheaper formula, and redoing the parts where it could be wrong.
#pragma once

#include <cstddef>

#include "quantmath/quantize/detail/quantize_general.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Where exact rounding is one instruction, an attempt would save nothing.
template <class Code>
inline constexpr bool kAttemptsPay = !kIsa.saturating_round && kIsIntegerUpTo<8, Code>;

/// How many codes of a long run are accepted or redone together.
inline constexpr std::size_t kChunk = 256;

struct NothingMore {
  void operator()(std::size_t /*i*/) const noexcept {}
};

/// Writes kCount codes from element i on, and returns whether they are all certain. It calls
/// also(i) for each group.
template <std::size_t kCount, class Attempt, class Value, class Code, class Bounds,
          class Also = NothingMore>
QUANTMATH_DETAIL_INLINE bool TryChunk(const Attempt& attempt, const Value* values, Code* codes,
                                      std::size_t i, Bounds bounds, Also also = {}) noexcept {
  constexpr std::size_t kRegisters = Min(kCount, kGroupSize) / kLanes;
  typename Attempt::Doubt doubt = Attempt::NoDoubt();
#pragma GCC unroll 2
  for (std::size_t left = kCount; left != 0;
       left -= kRegisters * kLanes, i += kRegisters * kLanes) {
    also(i);
    const U8 bytes = attempt(LoadValues<kRegisters>(values, i), bounds, doubt);
    StoreByteCodes<kRegisters>(codes, i, bytes);
  }
  return Attempt::IsCertain(doubt);
}

/// Attempts until the first doubt, and leaves the rest to the steady path.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void AttemptShortRun(const Value* values, Code* codes, std::size_t begin,
                                             std::size_t end, QuantizationParams params,
                                             Limits limits) noexcept {
  const AttemptFor<Convention, Code> attempt(params);
  std::size_t i = begin;
  while (end - i >= kShortChunk && TryChunk<kShortChunk>(attempt, values, codes, i, limits))
    i += kShortChunk;
  if (i < end) QuantizeSteadily<Convention>(values, codes, i, end, params, limits);
}

/// Attempts the whole blocks of a row from `block` on, and returns the first that is in doubt or
/// has a scale that is not ordinary. It calls nothing, so its constants stay in registers.
/// Requires a row that starts on a byte, with a register of blocks that are whole short chunks.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL std::size_t AttemptBlocks(const Value* values, Code* codes,
                                                  std::size_t begin, const Piece& piece,
                                                  std::size_t block, std::size_t blocks,
                                                  Limits limits) noexcept {
  const ParamArrays params = piece.params;
  const std::size_t run = piece.run;
  for (std::size_t i = begin + block * run; block < blocks;) {
    // A register of blocks is prepared at once. The last may overlap the one before.
    const std::size_t first = Min(block, blocks - kLanes);
    F32 scales = LoadValueLanes(params.scales, first);
    const I32 are_ordinary = AreOrdinaryScales(scales);
    // The other scales are not used. As NaN they raise no exception, where 0 would.
    if (__builtin_expect(Any(BitCast<I8>(~are_ordinary)), 0))
      scales = BitCast<F32>(BitCast<I32>(scales) | ~are_ordinary);
    const AttemptFor<Convention, Code> attempts(scales,
                                                LoadOrZeros<1>(params.zero_points, first).at[0]);
    for (; block < first + kLanes; ++block) {
      if (are_ordinary[block - first] == 0) return block;
      const auto attempt = attempts.OfLane(block - first);
      if (!TryChunk<kShortChunk>(attempt, values, codes, i, limits)) return block;
      for (std::size_t done = kShortChunk; __builtin_expect(done < run ? 1 : 0, 0) != 0;
           done += kShortChunk) {
        if (!TryChunk<kShortChunk>(attempt, values, codes, i + done, limits)) return block;
      }
      i += run;
    }
  }
  return block;
}

/// Attempts chunk by chunk. Ties and infinities come in crowds, so each failure in a row doubles
/// the stretch that the steady path takes before the next attempt.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void AttemptChunks(const Value* values, Code* codes, std::size_t begin,
                                           std::size_t end, QuantizationParams params,
                                           Bounds bounds) noexcept {
  const Limits limits = AsLimits<Code>(bounds);
  const AttemptFor<Convention, Code> attempt(params);
  std::size_t stretch = kChunk;
  for (std::size_t i = begin; i < end;) {
    while (end - i >= kChunk && TryChunk<kChunk>(attempt, values, codes, i, bounds)) {
      i += kChunk;
      stretch = kChunk;
    }
    const std::size_t stop = i + Min(stretch, end - i);
    if (i < stop) QuantizeSteadily<Convention>(values, codes, i, stop, params, limits);
    i = stop;
    stretch = Min(2 * stretch, 64 * kChunk);
  }
}

/// AttemptChunks without a clamp where none is needed.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void AttemptLongRun(const Value* values, Code* codes, std::size_t begin,
                                            std::size_t end, QuantizationParams params,
                                            Limits limits) noexcept {
  if constexpr (kIsByteCode<Code>) {
    if (IsWholeType<Code>(limits))
      return AttemptChunks<Convention>(values, codes, begin, end, params, WholeType{});
  }
  AttemptChunks<Convention>(values, codes, begin, end, params, limits);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
