// Which vector path quantizes a run of values that share a scale. All give the definition's bits.
//
//     AArch64, Helium and WebAssembly; codes of over 8 bits   QuantizeGeneral
//     a scale that is not ordinary                            QuantizeGeneral
//     a run of kChunk or more                                 EstimateChunks
//     many blocks that are multiples of kShortChunk           EstimateBlocks
//     any other run                                           QuantizeGeneral
#pragma once

#include <cstddef>

#include "quantmath/quantize/detail/quantize_fast_path.hpp"
#include "quantmath/quantize/detail/quantize_loops.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void Quantize(const Value* values, Code* codes, std::size_t begin,
                                      std::size_t end, QuantizationParams params,
                                      Limits limits) noexcept {
  if constexpr (kHasFastPath<Code>) {
    if (end - begin >= kChunk && IsOrdinaryScale(params.scale)) {
      const std::size_t i = NextWholeUnit<Code>(begin);  // A chunk starts on a byte.
      if (begin < i) plain::Quantize<Convention>(values, codes, begin, i, params, limits);
      // Leaving out the clamp gains only 1.08 times, but that is our lead over XNNPACK.
      if constexpr (kIsByteCode<Code>) {
        if (IsWholeType<Code>(limits))
          return EstimateChunks<Convention>(values, codes, i, end, params, WholeType{});
      }
      return EstimateChunks<Convention>(values, codes, i, end, params, limits);
    }
  }
  QuantizeGeneral<Convention>(values, codes, begin, end, params, limits);
}

/// For runs that fill half of a 64-byte register or more, which would otherwise be scalar.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void QuantizeShortRuns(const Value* values, Code* codes,
                                               const TensorTile& tile, Limits limits) noexcept {
  // Values of the next run count as 0: under this run's scale they could raise an exception.
  const I32 in_run = Mask(FromLanes([](std::size_t lane) { return static_cast<Word>(lane); }) <
                          static_cast<Word>(tile.run));
  for (std::size_t row = 0; row < tile.rows; ++row) {
    std::size_t i = tile.begin + row * tile.stride;
    for (std::size_t end = i + tile.width, run = 0; i < end; i += tile.run, ++run) {
      const QuantizeKernel<Convention, OwnScaler<Convention>, Value, Code, Limits> kernel{
          values, codes, tile.params.At(run), limits};
      if (end - i < kLanes) {
        kernel.Scalar(i, Min(i + tile.run, end));
      } else {
        const auto lanes = BitCast<F32>(BitCast<I32>(LoadValueLanes(values, i)) & in_run);
        kernel.Store(i, Group<F32, 1>{{kernel.scaler(lanes)}});
      }
    }
  }
}

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeRuns(const Value* values, Code* codes, TensorTile tile,
                                          Limits limits) noexcept {
  if (tile.run < kLanes) {
    if constexpr (kIsByteCode<Code> && kLanes > 8) {
      if (tile.run >= 8) return QuantizeShortRuns<Convention>(values, codes, tile, limits);
    }
    return plain::QuantizeRuns<Convention>(values, codes, tile, limits);
  }
  for (std::size_t row = 0; row < tile.rows; ++row) {
    const std::size_t begin = tile.begin + row * tile.stride;
    const bool has_blocks = tile.run % kShortChunk == 0 && tile.run < kChunk &&
                            tile.width / kLanes >= tile.run && begin == NextWholeUnit<Code>(begin);
    const std::size_t blocks = has_blocks ? tile.width / tile.run : 0;
    for (std::size_t run = 0; run * tile.run < tile.width; ++run) {
      if constexpr (kHasFastPath<Code>) {
        if (run < blocks) {
          run = EstimateBlocks<Convention>(values, codes, begin, tile, run, blocks, limits);
          const std::size_t i = begin + run * tile.run;
          if (i < begin + tile.width)
            QuantizeGeneral<Convention>(values, codes, i, Min(i + tile.run, begin + tile.width),
                                        tile.params.At(run), limits);
          continue;
        }
      }
      const std::size_t i = begin + run * tile.run;
      Quantize<Convention>(values, codes, i, Min(i + tile.run, begin + tile.width),
                           tile.params.At(run), limits);
    }
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
