// Quantize: picks the fastest exact way for each run of values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/lanes/quantize.hpp"
#include "quantmath/lanes/quantize_shortcuts.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// How many codes are accepted or redone together.
inline constexpr std::size_t kChunk = 256;

/// Quantizes a run with the convention's own operation.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void QuantizeDirectly(const Value* values, Code* codes, std::size_t begin,
                                              std::size_t end, QuantizationParams params,
                                              Bounds limits) noexcept {
  if (!SuitsLanes<Code>(params, begin, end)) {
    return plain::Quantize<Convention>(values, codes, begin, end, params, AsLimits<Code>(limits));
  }
  QuantizeRunBy<Convention, ScalerOf<Convention>>(values, codes, begin, end, params, limits);
}

/// Quantizes a run at one speed, whatever its values are.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void QuantizeSteadily(const Value* values, Code* codes, std::size_t begin,
                                              std::size_t end, QuantizationParams params,
                                              Bounds limits) noexcept {
  if constexpr (SplitReciprocal::kServes<Convention, Code>) {
    if (end - begin >= kGroupSize && SplitReciprocal::Covers(params)) {
      return QuantizeRunBy<Convention, SplitReciprocal>(values, codes, begin, end, params, limits);
    }
    QuantizeDirectly<Convention>(values, codes, begin, end, params, AsLimits<Code>(limits));
  } else {
    QuantizeDirectly<Convention>(values, codes, begin, end, params, limits);
  }
}

/// Attempts chunk by chunk, and redoes those that are not certain. Ties and infinities come in
/// crowds, so each failure in a row doubles the stretch that is done without an attempt.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void QuantizeChunks(const Value* values, Code* codes, std::size_t begin,
                                            std::size_t end, QuantizationParams params,
                                            Bounds limits) noexcept {
  const Attempt<Convention, Code> attempt(params);
  std::size_t stretch = kChunk;
  for (std::size_t i = begin; i < end;) {
    for (; end - i >= kChunk && attempt(values, codes, i, kChunk / kGroupSize, limits);
         i += kChunk) {
      stretch = kChunk;
    }
    const std::size_t stop = i + Min(stretch, end - i);
    if (i < stop) {
      QuantizeSteadily<Convention>(values, codes, i, stop, params, AsLimits<Code>(limits));
    }
    i = stop;
    stretch = Min(2 * stretch, 64 * kChunk);
  }
}

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void QuantizeRun(const Value* values, Code* codes, std::size_t begin,
                                         std::size_t end, QuantizationParams params,
                                         Limits limits) noexcept {
  const auto rest = [=](std::size_t i, std::size_t stop) {
    plain::Quantize<Convention>(values, codes, i, stop, params, limits);
  };
  if constexpr (kIsa.saturating_round) {
    // Exact rounding is cheap here, so an attempt would save nothing.
    const auto run = [=](std::size_t i, auto bounds) {
      QuantizeSteadily<Convention>(values, codes, i, end, params, bounds);
    };
    WithCheapestStores(codes, begin, end, limits, run, rest);
  } else {
    if constexpr (sizeof(Code) == 1) {
      if (kIsPacked<Code> && begin % 2 != 0) {
        rest(begin, begin + 1);
        ++begin;
      }
      if (end - begin >= kGroupSize && IsOrdinaryScale(params.scale)) {
        if (end - begin >= kChunk) {
          const auto run = [=](std::size_t i, auto bounds) {
            QuantizeChunks<Convention>(values, codes, i, end, params, bounds);
          };
          return WithCheapestStores(codes, begin, end, limits, run, rest);
        }
        const Attempt<Convention, Code> attempt(params);
        while (end - begin >= kGroupSize && attempt(values, codes, begin, 1, limits))
          begin += kGroupSize;
      }
    }
    if (begin < end) QuantizeSteadily<Convention>(values, codes, begin, end, params, limits);
  }
}

/// For QuantizationParams or RunParams.
template <class Convention, class Value, class Code, class Params>
QUANTMATH_DETAIL_KERNEL void Quantize(const Value* values, Code* codes, std::size_t begin,
                                      std::size_t end, Params all, Limits limits) noexcept {
  ForEachRun(begin, end, all, [=](std::size_t i, std::size_t stop, QuantizationParams params) {
    QuantizeRun<Convention>(values, codes, i, stop, params, limits);
  });
}

template <class Scaler>
struct ColumnState {
  Scaler scaler;
  I32 zero_point;
};

/// Quantizes the first `columns` columns of `rows` rows, for which SuitsLanes holds.
template <class Convention, class Scaler, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeRowsBy(const Value* values, Code* codes, std::size_t begin,
                                            std::size_t columns, std::size_t rows, ColumnParams all,
                                            Limits limits) noexcept {
  SweepRows<Value, Code>(
      rows, begin, begin + columns,
      [=](std::size_t i) {
        const auto lanes =
            LoadParams(Registers<1>{}, LaneParams{all.scales, all.zero_points, begin}, i);
        return ColumnState<Scaler>{Scaler(lanes.scales.at[0]), lanes.zero_points.at[0]};
      },
      [=](std::size_t row, std::size_t i, auto count, const ColumnState<Scaler>* states) {
        const std::size_t at = i + row * all.width;
        const auto lanes = Load(count, values, at);
        StoreSteps<Convention>(
            codes, at,
            Generate(count, [&](std::size_t r) { return states[r].scaler(lanes.at[r]); }),
            Generate(count, [&](std::size_t r) { return states[r].zero_point; }), limits);
      },
      [=](std::size_t row, std::size_t i, std::size_t stop) {
        const std::size_t offset = row * all.width;
        plain::Quantize<Convention>(values, codes, i + offset, stop + offset,
                                    LaneParams{all.scales, all.zero_points, begin + offset},
                                    limits);
      });
}

template <class Convention, class Value, class Code>
void Quantize(const Value* values, Code* codes, std::size_t begin, std::size_t end,
              ColumnParams all, Limits limits) noexcept {
  const LaneParams top{all.scales, all.zero_points, 0};
  if (!SuitsLanes<Code>(top, 0, all.width)) {
    return plain::Quantize<Convention>(values, codes, begin, end, all, limits);
  }
  // Packed rows that share a byte must be written one after the other.
  const std::size_t most_rows = kIsPacked<Code> && (begin | all.width) % 2 != 0 ? 1 : SIZE_MAX;
  while (begin < end) {
    const std::size_t columns = Min(all.width, end - begin);
    const std::size_t rows = Min(most_rows, (end - begin) / columns);
    auto* quantize = QuantizeRowsBy<Convention, ScalerOf<Convention>, Value, Code>;
    if constexpr (SplitReciprocal::kServes<Convention, Code>) {
      constexpr std::size_t kRowsToRepaySetUp = 16;
      if (rows >= kRowsToRepaySetUp && AllParams(top, 0, columns, SplitReciprocal::Covers)) {
        quantize = QuantizeRowsBy<Convention, SplitReciprocal, Value, Code>;
      }
    }
    quantize(values, codes, begin, columns, rows, all, limits);
    begin += rows * columns;
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
