// Quantize: picks the fastest exact way for each run of values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/quantize_direct.hpp"
#include "quantmath/kernels/quantize_shortcuts.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// How many estimates are accepted or redone together, and the shortest run worth a shortcut.
inline constexpr std::size_t kChunk = 256;

/// Quantizes to 8 bits or fewer at one speed, whatever the values are.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void QuantizeSteadily(const Value* values, Code* codes, std::size_t begin,
                                              std::size_t end, QuantizationParams params,
                                              Bounds limits) noexcept {
  if constexpr (kIsa.fused_multiply_add && Convention::kScaling == Scaling::Divide &&
                Convention::kOffset != Offset::BeforeRounding) {
    if (IsOrdinaryScale(params.scale) && SplitReciprocal::Covers(params.scale)) {
      return QuantizeBy<Convention>(SplitReciprocal(params.scale), values, codes, begin, end,
                                    params, limits);
    }
  }
  QuantizeDirectly<Convention>(values, codes, begin, end, params, limits);
}

/// Estimates chunk by chunk, and redoes those that are not certain. Ties and infinities come in
/// crowds, so each failure in a row doubles the stretch that is done without an attempt.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void QuantizeByEstimate(const Value* values, Code* codes, std::size_t begin,
                                                std::size_t end, QuantizationParams params,
                                                Bounds limits) noexcept {
  const Estimator<Code> estimator(params);
  std::size_t stretch = kChunk;
  std::size_t i = begin;
  while (i < end) {
    const bool on_whole_byte = !kIsPacked<Code> || i % 2 == 0;
    if (on_whole_byte && end - i >= kChunk &&
        estimator.template Attempt<kChunk>(values, codes, i, limits)) {
      i += kChunk;
      stretch = kChunk;
    } else {
      const std::size_t stop = i + (on_whole_byte ? Min(stretch, end - i) : 1);
      QuantizeSteadily<Convention>(values, codes, i, stop, params, AsLimits<Code>(limits));
      i = stop;
      stretch = Min(2 * stretch, 64 * kChunk);
    }
  }
}

template <class Convention, class Value, class Code, class Params>
QUANTMATH_DETAIL_KERNEL void Quantize(const Value* values, Code* codes, std::size_t begin,
                                      std::size_t end, Params all, Limits limits) noexcept {
  ForEachRun(begin, end, all, [=](std::size_t i, std::size_t stop, auto params) {
    if constexpr (sizeof(Code) == 1 && std::is_same_v<decltype(params), QuantizationParams>) {
      // Where exact rounding is one instruction, an estimate has nothing to save.
      if (stop - i >= (kIsa.saturating_round ? kBlock : kChunk) && IsOrdinaryScale(params.scale)) {
        return WithCheapestLimits<Code>(limits, [=](auto bounds) {
          if constexpr (kIsa.saturating_round) {
            QuantizeSteadily<Convention>(values, codes, i, stop, params, bounds);
          } else {
            QuantizeByEstimate<Convention>(values, codes, i, stop, params, bounds);
          }
        });
      }
    }
    QuantizeDirectly<Convention>(values, codes, i, stop, params, limits);
  });
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
