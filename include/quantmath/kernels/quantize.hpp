// Quantize: which path runs when. All give the definition's bits.
//
//   each column has its own scale                       QuantizeColumns
//   a run with one scale, where
//     attempts do not pay, or the scale is extreme      QuantizeSteadily
//     it is shorter than kShortChunk                    QuantizeSteadily
//     it is shorter than kChunk                         AttemptShortRun
//     it is longer                                      AttemptLongRun
#pragma once

#include <cstddef>

#include "quantmath/kernels/quantize_attempts.hpp"
#include "quantmath/kernels/quantize_columns.hpp"
#include "quantmath/kernels/quantize_steady.hpp"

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

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeRuns(const Value* values, Code* codes, Piece piece,
                                          Limits limits) noexcept {
  for (std::size_t row = 0; row < piece.rows; ++row) {
    std::size_t i = piece.begin + row * piece.stride;
    for (std::size_t end = i + piece.width, run = 0; i < end; i += piece.run, ++run) {
      QuantizeRun<Convention>(values, codes, i, Min(i + piece.run, end), piece.params.At(run),
                              limits);
    }
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
