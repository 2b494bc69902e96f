// Which vector path quantizes a run of values that share a scale. All give the definition's bits.
//
//     AArch64, Helium and WebAssembly; codes of over 8 bits   QuantizeGeneral
//     a scale that is not ordinary                            QuantizeGeneral
//     a run of kChunk or more                                 TryChunks
//     many blocks of at least kShortChunk                     TryBlocks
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
      const auto try_chunks = [&](auto bounds) {
        TryChunks<FirstQuantizer<Convention, Code>, Convention>(values, codes, i, end, params,
                                                                bounds);
      };
      return WithBounds<Code>(limits, try_chunks);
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
    std::size_t run = 0;
    if constexpr (kHasFastPath<Code>) {
      if (Contains({kShortChunk, kChunk - 1}, static_cast<std::int64_t>(tile.run)) &&
          tile.width / kLanes >= tile.run && (begin | tile.run) % Element<Code>::kPerUnit == 0) {
        run = tile.width / tile.run;
        TryBlocks<FirstQuantizer<Convention, Code>, Convention>(
            values + begin, codes + UnitsFor<Code>(begin), tile.run, 0, run, tile.params, limits);
      }
    }
    for (; run * tile.run < tile.width; ++run) {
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
