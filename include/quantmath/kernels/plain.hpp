// The array loops, element by element. These are the scalar back end, and what the vector loops use
// for their last few elements.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/integers.hpp"
#include "quantmath/kernels/operands.hpp"
#include "quantmath/kernels/plain_quantize.hpp"
#include "quantmath/scalar/convert.hpp"
#include "quantmath/scalar/epilogue.hpp"
#include "quantmath/scalar/quantize.hpp"
#include "quantmath/scalar/range.hpp"
#include "quantmath/scalar/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace plain {

/// Runs shorter than this are slow, and worth gathering into longer ones.
inline constexpr std::size_t kLeastRun = 0;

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

/// The bits of the greatest magnitude that Cast leaves for the type's own rounding.
template <class Out>
constexpr std::uint32_t MostUnclamped([[maybe_unused]] Overflow overflow) noexcept {
  if constexpr (kIsOneOf<Out, Float16, BFloat16>) {
    if (overflow == Overflow::Saturate) return BitCast<std::uint32_t>(Element<Out>::kLargest);
  }
  return Format<float>::kInfinity;
}

template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void Cast(const In* in, Out* out, std::size_t begin, std::size_t end,
                                  Overflow overflow = kUsualOverflow<Out>) noexcept {
  const std::uint32_t most = MostUnclamped<Out>(overflow);
  for (std::size_t i = begin; i < end; ++i) {
    float value = Element<In>::Read(in, i);
    if constexpr (kIsNarrow<Out>) {
      Element<Out>::Write(out, i, value, overflow);
    } else {
      if (most != Format<float>::kInfinity && MagnitudeBits(value) > most && !IsNaN(value))
        value = FloatFromBits(most | (BitsOf(value) & Format<float>::kSign));
      Element<Out>::Write(out, i, value);
    }
  }
}

/// out[c] = ApplyScale(in[c]) for the columns of one row, and with `add_zero` also + 0.
template <Step kStep>
QUANTMATH_DETAIL_KERNEL void ScaleRow(const float* in, float* out, const Piece& row,
                                      bool add_zero) noexcept {
  const auto write = [=](std::size_t i, float scale) {
    const float value = ApplyScale<kStep>(LoadNumber(in + i), scale);
    StoreNumber(out + i, FloatFromBits(add_zero && IsZero(value) ? 0 : BitsOf(value)));
  };
  if (row.run == 1) {
    for (std::size_t i = 0; i < row.width; ++i) write(i, row.params.At(i).scale);
    return;
  }
  for (std::size_t i = 0, run = 0; i < row.width; ++run) {
    const float scale = row.params.At(run).scale;
    const std::size_t stop = Min(i + row.run, row.width);
    // A compiler may take 1 / scale out of the loop below, so a dead channel must not reach it.
    if (kStep != Step::Multiply && IsZero(scale)) {
      for (; i < stop; ++i) StoreNumber(out + i, FloatFromBits(0));
    }
    for (; i < stop; ++i) write(i, scale);
  }
}

template <class Convention, class In, class Out>
QUANTMATH_DETAIL_KERNEL void FakeQuantize(const In* in, Out* out, std::size_t begin,
                                          std::size_t end, QuantizationParams params,
                                          Limits limits) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    const std::int32_t code =
        QuantizeValue<std::int32_t, Convention>(Element<In>::Read(in, i), params, limits);
    Element<Out>::Write(out, i, DequantizeCode<std::int32_t>(code, params));
  }
}

/// Requires codes that fit Out.
template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void CopyCodes(const In* in, Out* out, std::size_t begin,
                                       std::size_t end) noexcept {
  for (std::size_t i = begin; i < end; ++i) Element<Out>::Write(out, i, Element<In>::Read(in, i));
}

template <class Code>
QUANTMATH_DETAIL_KERNEL bool AllWithin(const Code* codes, std::size_t begin, std::size_t end,
                                       Limits limits) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    if (!Contains(limits, Element<Code>::Read(codes, i))) return false;
  }
  return true;
}

template <class Value>
QUANTMATH_DETAIL_KERNEL Extremes FindExtremes(const Value* values, std::size_t begin,
                                              std::size_t end) noexcept {
  Extremes extremes = kNoExtremes;
  for (std::size_t i = begin; i < end; ++i) {
    extremes = Merge(extremes, ExtremesOf(Element<Value>::Read(values, i)));
  }
  return extremes;
}

/// The range of each of `count` runs, widened to include +0. NaN shows in at least one end.
template <class Value>
QUANTMATH_DETAIL_KERNEL void FindReaches(const Value* values, std::size_t run, std::size_t count,
                                         Reaches& reaches) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    const Range range = ToRange(Merge(FindExtremes(values, i * run, (i + 1) * run), ExtremesOf(0)));
    reaches.lows[i] = range.min;
    reaches.highs[i] = range.max;
  }
}

/// scales[i] = the greater magnitude of range i over the divisor. Returns whether the bits of all
/// those magnitudes are above `least`.
inline bool DivideReaches(const Reaches& reaches, float divisor, std::int32_t least,
                          float* scales) noexcept {
  bool all_above = true;
  for (std::size_t i = 0; i < Reaches::kMost; ++i) {
    const float reach =
        FloatFromBits(Max(MagnitudeBits(reaches.lows[i]), BitsOf(reaches.highs[i])));
    all_above = all_above && BitCast<std::int32_t>(reach) > least;
    scales[i] = Quotient(reach, divisor);
  }
  return all_above;
}

/// QuantizeRuns for one row of whole runs, and FindReaches for the `ahead` runs after it.
template <class Convention, class Value, class Code>
void QuantizeAndLookAhead(const Value* values, Code* codes, const Piece& piece, Limits limits,
                          std::size_t ahead, Reaches& reaches) noexcept {
  QuantizeRuns<Convention>(values, codes, piece, limits);
  FindReaches(values + piece.begin + piece.width, piece.run, ahead, reaches);
}

/// Merges the extremes of each column into those found so far.
template <class Value>
QUANTMATH_DETAIL_KERNEL void MergeColumns(Matrix<Value> matrix, ColumnExtremes found) noexcept {
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t i = 0; i < matrix.columns; ++i) {
      const float value = Element<Value>::Read(matrix.values, row * matrix.stride + i);
      const Extremes merged = Merge({found.lows[i], found.highs[i]}, ExtremesOf(value));
      found.lows[i] = merged.low;
      found.highs[i] = merged.high;
    }
  }
}

template <class Convention, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeRow(const std::int32_t* accumulators, Value* values,
                                           std::size_t begin, std::size_t end,
                                           QuantizationParams row,
                                           const FloatColumns& columns) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    const FloatColumn column{columns.scales[i], columns.sums != nullptr ? columns.sums[i] : 0,
                             columns.bias != nullptr ? columns.bias[i] : 0};
    Element<Value>::Write(
        values, i, DequantizeAccumulator<Convention>(LoadNumber(accumulators + i), row, column));
  }
}

template <class Rule, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Convert(const In* in, Out* out, std::size_t begin, std::size_t end,
                                     Conversion conversion) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<Out>::Write(out, i, ConvertCode(in[i], conversion, Rule{}));
}

template <class Code>
QUANTMATH_DETAIL_KERNEL void ApplyTable(const Code* in, Code* out, std::size_t begin,
                                        std::size_t end, const Code* table) noexcept {
  for (std::size_t i = begin; i < end; ++i) out[i] = table[static_cast<std::uint8_t>(in[i])];
}

}  // namespace plain
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
