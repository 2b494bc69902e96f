// Dequantize, by runs with one scale or by rows with a scale for each column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/quantize/detail/dequantize_lanes.hpp"
#include "quantmath/quantize/detail/piece.hpp"
#include "quantmath/quantize/quantize.hpp"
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
                                            Piece piece) noexcept {
  for (std::size_t row = 0; row < piece.rows; ++row) {
    std::size_t i = piece.begin + row * piece.stride;
    for (std::size_t end = i + piece.width, run = 0; i < end; ++run) {
      const QuantizationParams params = piece.params.At(run);
      for (const std::size_t stop = Min(i + piece.run, end); i < stop; ++i) {
        Element<Value>::Write(values, i,
                              DequantizeCode<Code>(Element<Code>::Read(codes, i), params));
      }
    }
  }
}

/// Requires piece.run == 1.
template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeColumns(const Code* codes, Value* values,
                                               Piece piece) noexcept {
  for (std::size_t row = 0; row < piece.rows; ++row) {
    for (std::size_t column = 0, i = piece.begin + row * piece.stride; column < piece.width;
         ++column, ++i) {
      Element<Value>::Write(
          values, i, DequantizeCode<Code>(Element<Code>::Read(codes, i), piece.params.At(column)));
    }
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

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

/// From here on, writing floats past the caches is faster even if they are read next. For outputs
/// of bytes it never is.
inline constexpr std::size_t kLeastStreamed = std::size_t{16} << 20;

/// It starts at a cache line of the output, which for packed codes could be in the middle of a
/// byte.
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

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRuns(const Code* codes, Value* values,
                                            Piece piece) noexcept {
  for (std::size_t row = 0; row < piece.rows; ++row) {
    std::size_t i = piece.begin + row * piece.stride;
    for (std::size_t end = i + piece.width, run = 0; i < end; i += piece.run, ++run) {
      const DequantizeKernel<Code, Value> kernel{codes, values, piece.params.At(run)};
      const std::size_t stop = Min(i + piece.run, end);
      SurvivesFlushing(kernel.params) ? VectorLoop(kernel, i, stop) : kernel.Scalar(i, stop);
    }
  }
}

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeWideRows(const Code* codes, Value* values,
                                                Piece piece) noexcept {
  for (std::size_t row = 0; row < piece.rows; ++row) {
    const std::size_t begin = piece.begin + row * piece.stride;
    const DequantizeColumnsKernel<Code, Value> kernel{codes, values, begin, piece.params};
    VectorLoop(kernel, begin, begin + piece.width);
  }
}

template <class Code, class Value>
void DequantizeColumns(const Code* codes, Value* values, const Piece& piece) noexcept {
  piece.width >= kLanes&& AllParams(piece.params, piece.width, SurvivesFlushing)
      ? DequantizeWideRows(codes, values, piece)
      : plain::DequantizeColumns(codes, values, piece);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
