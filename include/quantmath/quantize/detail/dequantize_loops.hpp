// Dequantize, by runs with one scale or by rows with a scale for each column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/arrays/detail/past_caches.hpp"
#include "quantmath/quantize/detail/tensor_tile.hpp"
#include "quantmath/quantize/quantize.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/ordinary_scales.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void Dequantize(const Code* codes, Value* values, std::size_t begin,
                                        std::size_t end, QuantizationParams params) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    Element<Value>::Write(values, i, DequantizeCode<Code>(Element<Code>::Read(codes, i), params));
  }
}

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRuns(const Code* codes, Value* values,
                                            TensorTile tile) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    std::size_t i = tile.begin + row * tile.stride;
    for (std::size_t end = i + tile.width, run = 0; i < end; ++run) {
      const QuantizationParams params = tile.params.At(run);
      for (const std::size_t stop = Min(i + tile.run, end); i < stop; ++i) {
        Element<Value>::Write(values, i,
                              DequantizeCode<Code>(Element<Code>::Read(codes, i), params));
      }
    }
  }
}

/// Requires tile.run == 1.
template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeColumns(const Code* codes, Value* values,
                                               TensorTile tile) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t column = 0, i = tile.begin + row * tile.stride; column < tile.width;
         ++column, ++i) {
      Element<Value>::Write(
          values, i, DequantizeCode<Code>(Element<Code>::Read(codes, i), tile.params.At(column)));
    }
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// float(code - zero_point).
template <class Code>
QUANTMATH_DETAIL_INLINE F32 StepsOf(I32 code, I32 zero_point) noexcept {
  if constexpr (Element<Code>::kBits == 32) {
    // The difference has 33 bits. Those of the halves are exact in float, so only their sum rounds.
    const F32 high = ToFloats((code >> 16) - (zero_point >> 16));
    return MultiplyAdd(high, Splat(0x1p16f), ToFloats((code & 0xFFFF) - (zero_point & 0xFFFF)));
  } else {
    return ToFloats(code - zero_point);
  }
}

/// The values of N registers of codes, from element i on.
template <std::size_t N, class Code>
QUANTMATH_DETAIL_INLINE Group<F32, N> LoadDequantized(const Code* codes, std::size_t i,
                                                      const Group<F32, N>& scales,
                                                      const Group<I32, N>& zero_points) noexcept {
  Group<F32, N> values;
  if constexpr (N == 4 && kIsByteCode<Code> && !kIsa.widening_load) {
    // Fast path for bytes: they are placed in the fraction of 2^23, with no conversion, which
    // is 1.4 times as fast on SSE2. From there up floats count in ones, so both terms are exact.
    constexpr std::uint8_t kRaised = Element<Code>::kSigned ? 128 : 0;
    const Group<F32, 4> raised = AddToTwoPow23(LoadRegister<U8>(codes + i) ^ kRaised);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 zero_point = zero_points.at[r] + (BitCast<std::int32_t>(0x1p23f) + kRaised);
      values.at[r] = Product(Difference(raised.at[r], BitCast<F32>(zero_point)), scales.at[r]);
    }
  } else {
    const Group<I32, N> lanes = LoadCodes<N>(codes, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      values.at[r] = Product(StepsOf<Code>(lanes.at[r], zero_points.at[r]), scales.at[r]);
  }
  return values;
}

template <class Code, class Value>
struct DequantizeKernel {
  using In = Code;
  using Out = Value;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    return LoadDequantized(codes, i, Repeat<N>(Splat(params.scale)),
                           Repeat<N>(Splat(params.zero_point)));
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) const noexcept {
    StoreValues(values, i, lanes, streamed);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Dequantize(codes, values, i, stop, params);
  }

  const Code* codes;
  Value* values;
  QuantizationParams params;
  bool streamed = false;
};

/// One row, which starts at element `begin`.
template <class Code, class Value>
struct DequantizeColumnsKernel {
  using In = Code;
  using Out = Value;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    return LoadDequantized(codes, i, LoadValues<N>(params.scales, i - begin),
                           LoadOrZeros<N>(params.zero_points, i - begin));
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) const noexcept {
    StoreValues(values, i, lanes);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::DequantizeColumns(codes, values, OneRow(i, stop, params.From(i - begin)));
  }

  const Code* codes;
  Value* values;
  std::size_t begin;
  ParamArrays params;
};

/// Fast path for outputs too large for the caches: it writes past them, which is 1.5 times as fast
/// on AVX2 for 32 Mi floats. It starts at a cache line, which for packed codes could be in the
/// middle of a byte, so it does not take those.
template <class Code>
QUANTMATH_DETAIL_KERNEL void DequantizePastCaches(const Code* codes, float* values,
                                                  std::size_t begin, std::size_t end,
                                                  QuantizationParams params) noexcept {
  const DequantizeKernel<Code, float> kernel{codes, values, params, true};
  std::size_t i =
      begin + (0 - reinterpret_cast<std::uintptr_t>(values + begin)) % kCacheLine / sizeof(float);
  kernel.Scalar(begin, i);
  for (; end - i >= kGroupSize; i += kGroupSize) kernel.Store(i, kernel.template Compute<4>(i));
  FinishStreaming();
  kernel.Scalar(i, end);
}

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void Dequantize(const Code* codes, Value* values, std::size_t begin,
                                        std::size_t end, QuantizationParams params) noexcept {
  const DequantizeKernel<Code, Value> kernel{codes, values, params};
  if (!SurvivesFlushing(params)) return kernel.Scalar(begin, end);
  if constexpr (kIsa.streaming_store && std::is_same_v<Value, float> && !kIsPacked<Code>) {
    if (end - begin >= kLeastStreamed)
      return DequantizePastCaches(codes, values, begin, end, params);
  }
  VectorLoop(kernel, begin, end);
}

/// Fast path for blocks that are whole short chunks and start on a byte: it has no tails to look
/// after. 1.5 times as fast as the general path on AVX2, for int4 blocks of 32.
template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeWholeBlocks(const Code* codes, Value* values,
                                                   std::size_t run, std::size_t blocks,
                                                   ParamArrays params) noexcept {
  constexpr std::size_t kRegisters = kShortChunk / kLanes;
  for (std::size_t block = 0; block < blocks; ++block) {
    const DequantizeKernel<Code, Value> kernel{codes, values, params.At(block)};
    kernel.Store(0, kernel.template Compute<kRegisters>(0));
    for (std::size_t i = kShortChunk; __builtin_expect(i < run, 0); i += kShortChunk)
      kernel.Store(i, kernel.template Compute<kRegisters>(i));
    codes += run / Element<Code>::kPerUnit;
    values += run;
  }
}

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRuns(const Code* codes, Value* values,
                                            TensorTile tile) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    std::size_t i = tile.begin + row * tile.stride;
    const std::size_t end = i + tile.width;
    std::size_t run = 0;
    if (!kIsa.flushes_subnormals && tile.run % kShortChunk == 0 && tile.run <= 4 * kShortChunk &&
        i == NextWholeUnit<Code>(i)) {
      run = tile.width / tile.run;
      DequantizeWholeBlocks(codes + UnitsFor<Code>(i), values + i, tile.run, run, tile.params);
      i += run * tile.run;
    }
    for (; i < end; i += tile.run, ++run) {
      const DequantizeKernel<Code, Value> kernel{codes, values, tile.params.At(run)};
      const std::size_t stop = Min(i + tile.run, end);
      if (SurvivesFlushing(kernel.params)) {
        VectorLoop(kernel, i, stop);
      } else {
        kernel.Scalar(i, stop);
      }
    }
  }
}

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeWideRows(const Code* codes, Value* values,
                                                TensorTile tile) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    const std::size_t begin = tile.begin + row * tile.stride;
    const DequantizeColumnsKernel<Code, Value> kernel{codes, values, begin, tile.params};
    VectorLoop(kernel, begin, begin + tile.width);
  }
}

template <class Code, class Value>
void DequantizeColumns(const Code* codes, Value* values, const TensorTile& tile) noexcept {
  if (tile.width < kLanes || !AllParams(tile.params, tile.width, SurvivesFlushing))
    return plain::DequantizeColumns(codes, values, tile);
  DequantizeWideRows(codes, values, tile);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
