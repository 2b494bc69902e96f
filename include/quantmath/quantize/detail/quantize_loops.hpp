// Quantize: which path runs when. All give the definition's bits.
//
//   each column has its own scale                       QuantizeColumns
//   a run with one scale, where
//     attempts do not pay, or the scale is extreme      QuantizeSteadily
//     it is shorter than kShortChunk                    QuantizeSteadily
//     it is shorter than kChunk                         AttemptShortRun, or AttemptBlocks for many
//     it is longer                                      AttemptLongRun
#pragma once

#include <cstddef>

#include "quantmath/quantize/detail/quantize_columns.hpp"
#include "quantmath/quantize/detail/quantize_fast_path.hpp"
#include "quantmath/quantize/detail/quantize_general.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void QuantizeRun(const Value* values, Code* codes, std::size_t begin,
                                         std::size_t end, QuantizationParams params,
                                         Limits limits) noexcept {
  if constexpr (kAttemptsPay<Code>) {
    if (end - begin >= kShortChunk && IsOrdinaryScale(params.scale)) {
      const std::size_t i = NextWholeUnit<Code>(begin);  // Attempts start on a byte.
      if (begin < i) plain::Quantize<Convention>(values, codes, begin, i, params, limits);
      if (end - i < kChunk)
        return AttemptShortRun<Convention>(values, codes, i, end, params, limits);
      return AttemptLongRun<Convention>(values, codes, i, end, params, limits);
    }
  }
  QuantizeSteadily<Convention>(values, codes, begin, end, params, limits);
}

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void Quantize(const Value* values, Code* codes, std::size_t begin,
                                      std::size_t end, QuantizationParams params,
                                      Limits limits) noexcept {
  QuantizeRun<Convention>(values, codes, begin, end, params, limits);
}

/// Each run is taken as a whole register, unless that would pass the end of its row. The next run
/// overwrites what it writes too much. Its values count as 0 here: under this run's scale they
/// could overflow, and raise an exception.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void QuantizeShortRuns(const Value* values, Code* codes, const Piece& piece,
                                               Limits limits) noexcept {
  const I32 in_run = FromLanes([](std::size_t lane) { return static_cast<Word>(lane); }) <
                     static_cast<Word>(piece.run);
  for (std::size_t row = 0; row < piece.rows; ++row) {
    std::size_t i = piece.begin + row * piece.stride;
    for (std::size_t end = i + piece.width, run = 0; i < end; i += piece.run, ++run) {
      const QuantizeKernel<Convention, OwnScaler<Convention>, Value, Code, Limits> kernel{
          values, codes, piece.params.At(run), limits};
      if (end - i < kLanes) {
        kernel.Scalar(i, Min(i + piece.run, end));
      } else {
        const auto lanes = BitCast<F32>(BitCast<I32>(LoadValueLanes(values, i)) & in_run);
        kernel.Store(i, Group<F32, 1>{{kernel.scaler(lanes)}});
      }
    }
  }
}

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeRuns(const Value* values, Code* codes, Piece piece,
                                          Limits limits) noexcept {
  if (piece.run < kLanes) {
    if constexpr (kIsByteCode<Code> && kLanes > 8) {
      if (piece.run >= 8) return QuantizeShortRuns<Convention>(values, codes, piece, limits);
    }
    return plain::QuantizeRuns<Convention>(values, codes, piece, limits);
  }
  for (std::size_t row = 0; row < piece.rows; ++row) {
    const std::size_t begin = piece.begin + row * piece.stride;
    const bool has_blocks = piece.run % kShortChunk == 0 && piece.run < kChunk &&
                            piece.width / kLanes >= piece.run &&
                            begin == NextWholeUnit<Code>(begin);
    const std::size_t blocks = has_blocks ? piece.width / piece.run : 0;
    for (std::size_t run = 0; run * piece.run < piece.width; ++run) {
      if constexpr (kAttemptsPay<Code>) {
        if (run < blocks) {
          run = AttemptBlocks<Convention>(values, codes, begin, piece, run, blocks, limits);
          const std::size_t i = begin + run * piece.run;
          if (i < begin + piece.width)
            QuantizeSteadily<Convention>(values, codes, i, Min(i + piece.run, begin + piece.width),
                                         piece.params.At(run), limits);
          continue;
        }
      }
      const std::size_t i = begin + run * piece.run;
      QuantizeRun<Convention>(values, codes, i, Min(i + piece.run, begin + piece.width),
                              piece.params.At(run), limits);
    }
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
