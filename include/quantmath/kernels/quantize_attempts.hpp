// Quantizing a run of values by a cheaper formula, and redoing the parts where it could be wrong.
#pragma once

#include <cstddef>

#include "quantmath/kernels/quantize_steady.hpp"
#include "quantmath/kernels/streaming.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Where exact rounding is one instruction, an attempt would save nothing.
template <class Code>
inline constexpr bool kAttemptsPay = !kIsa.saturating_round && kIsIntegerUpTo<8, Code>;

/// How many codes of a long run are accepted or redone together.
inline constexpr std::size_t kChunk = 256;

/// The same for a short run: a group, but never more than a model's usual block of 32.
inline constexpr std::size_t kShortChunk = Min<std::size_t>(kGroupSize, 32);

/// Writes kCount codes from element i on, and returns whether they are all certain.
template <std::size_t kCount, class Attempt, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_INLINE bool TryChunk(const Attempt& attempt, const Value* values, Code* codes,
                                      std::size_t i, Bounds bounds,
                                      bool streamed = false) noexcept {
  constexpr std::size_t kRegisters = Min(kCount, kGroupSize) / kLanes;
  typename Attempt::Doubt doubt = Attempt::NoDoubt();
#pragma GCC unroll 2
  for (std::size_t left = kCount; left != 0;
       left -= kRegisters * kLanes, i += kRegisters * kLanes) {
    const U8 bytes = attempt(LoadValues<kRegisters>(values, i), bounds, doubt);
    StoreByteCodes<kRegisters>(codes, i, bytes, streamed);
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

/// Attempts chunk by chunk. Ties and infinities come in crowds, so each failure in a row doubles
/// the stretch that the steady path takes before the next attempt.
template <class Convention, bool kStreamed = false, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void AttemptChunks(const Value* values, Code* codes, std::size_t begin,
                                           std::size_t end, QuantizationParams params,
                                           Bounds bounds) noexcept {
  const Limits limits = AsLimits<Code>(bounds);
  const std::size_t start = kStreamed ? NextCacheLine(codes, begin) : begin;
  if (begin < start) QuantizeSteadily<Convention>(values, codes, begin, start, params, limits);

  const AttemptFor<Convention, Code> attempt(params);
  std::size_t stretch = kChunk;
  for (std::size_t i = start; i < end;) {
    while (end - i >= kChunk && TryChunk<kChunk>(attempt, values, codes, i, bounds, kStreamed)) {
      i += kChunk;
      stretch = kChunk;
    }
    const std::size_t stop = i + Min(stretch, end - i);
    if (i < stop) QuantizeSteadily<Convention>(values, codes, i, stop, params, limits);
    i = stop;
    stretch = Min(2 * stretch, 64 * kChunk);
  }
  if constexpr (kStreamed) FinishStreaming();
}

/// AttemptChunks with the cheapest stores that serve.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void AttemptLongRun(const Value* values, Code* codes, std::size_t begin,
                                            std::size_t end, QuantizationParams params,
                                            Limits limits) noexcept {
  if constexpr (kIsByteCode<Code>) {
    if (IsWholeType<Code>(limits)) {
      return ShouldStream<Code>(end - begin)
                 ? AttemptChunks<Convention, kCanStream<Code>>(values, codes, begin, end, params,
                                                               WholeType{})
                 : AttemptChunks<Convention>(values, codes, begin, end, params, WholeType{});
    }
  }
  AttemptChunks<Convention>(values, codes, begin, end, params, limits);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
