// Every array loop as the scalar definition, element by element. These are the scalar back end, and
// what the vector loops use for their last few elements.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/kernels/operands.hpp"
#include "quantmath/scalar/quantize.hpp"
#include "quantmath/scalar/range.hpp"
#include "quantmath/scalar/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace plain {

/// Stretches shorter than this are slow, and worth gathering into longer ones.
inline constexpr std::size_t kShortStretch = 0;

template <class Convention, class Value, class Code, class Params>
QUANTMATH_DETAIL_KERNEL void Quantize(const Value* values, Code* codes, std::size_t begin,
                                      std::size_t end, Params all, Limits limits) noexcept {
  ForEachRun(begin, end, all, [=](std::size_t i, std::size_t stop, auto params) {
    for (; i < stop; ++i) {
      Element<Code>::Write(codes, i,
                           QuantizeValue<Code, Convention>(Element<Value>::Read(values, i),
                                                           ParamsAt(params, i), limits));
    }
  });
}

template <class Code, class Value, class Params>
QUANTMATH_DETAIL_KERNEL void Dequantize(const Code* codes, Value* values, std::size_t begin,
                                        std::size_t end, Params all) noexcept {
  ForEachRun(begin, end, all, [=](std::size_t i, std::size_t stop, auto params) {
    for (; i < stop; ++i) {
      Element<Value>::Write(
          values, i, DequantizeCode<Code>(Element<Code>::Read(codes, i), ParamsAt(params, i)));
    }
  });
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
    if (!Contains(limits, codes[i])) return false;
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

/// Merges the extremes of each column in [begin, end) of a matrix into lows and highs.
template <class Value>
QUANTMATH_DETAIL_KERNEL void MergeColumns(const Value* values, std::size_t rows, std::size_t stride,
                                          std::size_t begin, std::size_t end, std::int32_t* lows,
                                          std::int32_t* highs) noexcept {
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = begin; i < end; ++i) {
      const Extremes merged =
          Merge({lows[i], highs[i]}, ExtremesOf(Element<Value>::Read(values, row * stride + i)));
      lows[i] = merged.low;
      highs[i] = merged.high;
    }
  }
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void Requantize(const Accumulator* accumulators, Code* codes,
                                        std::size_t begin, std::size_t end,
                                        MultiplierFor<Rule> multiplier, std::int32_t zero_point,
                                        Limits limits) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    Element<Code>::Write(codes, i,
                         RequantizeValue<Rule>(accumulators[i], multiplier, zero_point, limits));
  }
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL void RequantizeTile(Tile<Accumulator, Code> tile,
                                            Channels<MultiplierFor<Rule>, Accumulator> channels,
                                            std::int32_t zero_point, Limits limits) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t column = 0; column < tile.columns; ++column) {
      const std::size_t channel = tile.first_channel + column;
      const Accumulator sum =
          SaturatingSum(tile.accumulators[row * tile.accumulator_stride + column],
                        channels.bias != nullptr ? channels.bias[channel] : 0);
      Element<Code>::Write(
          tile.codes, row * tile.code_stride + column,
          RequantizeValue<Rule>(sum, MultiplierOf(channels, channel), zero_point, limits));
    }
  }
}

constexpr std::int32_t Combine(Shifted how, std::int32_t a, std::int32_t /*b*/ = 0) noexcept {
  return (a - how.zero_point) * (1 << how.left_shift);
}
constexpr std::int32_t Combine(Multiplied how, std::int32_t a, std::int32_t b) noexcept {
  return (a - how.a_zero_point) * (b - how.b_zero_point);
}
constexpr std::int32_t Combine(Added how, std::int32_t a, std::int32_t b) noexcept {
  return Combine(how.a, a) + RescaleInt32<DoubleRounding>(Combine(how.b, b), how.b_multiplier);
}

template <class Rule, class How, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Elementwise(How how, const In* a, const In* b, Out* out,
                                         std::size_t begin, std::size_t end,
                                         OutputStage<FixedPointMultiplier> stage) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    Element<Out>::Write(out, i,
                        RequantizeValue<Rule>(Combine(how, a[i], b[i]), stage.multiplier,
                                              stage.zero_point, stage.limits));
  }
}

template <class Code>
QUANTMATH_DETAIL_KERNEL void ApplyTable(const Code* in, Code* out, std::size_t begin,
                                        std::size_t end, const Code* table) noexcept {
  for (std::size_t i = begin; i < end; ++i) out[i] = table[static_cast<std::uint8_t>(in[i])];
}

}  // namespace plain
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
