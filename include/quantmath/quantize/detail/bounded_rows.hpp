// Fast path for dynamic rows: their values are known to be numbers within their own range, so
// nothing can overflow. While it writes one band of rows, it asks for the next. It takes rows of at
// least a short chunk, with codes of up to 8 bits. On AVX2 it is 1.2 times as fast as the
// usual loops, for symmetric rows of bfloat16 weights.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/quantize_paths.hpp"
#include "quantmath/quantize/detail/run_ranges.hpp"
#include "quantmath/quantize/schemes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// QuantizeRuns for one row of `count` whole runs, of which each was chosen its parameters. Their
/// arrays must be readable up to a whole register, if there are several.
template <Symmetry kSymmetry, class Convention, class Value, class Code>
void QuantizeBounded(const Value* values, Code* codes, const TensorTile& tile,
                     std::size_t /*count*/, Limits limits) noexcept {
  QuantizeRuns<Convention>(values, codes, tile, limits);
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// This is no lambda, because GCC deletes a call that only prefetches unless it must inline it.
template <class Value>
struct Prefetcher {
  QUANTMATH_DETAIL_INLINE void operator()(std::size_t i) const noexcept {
    PrefetchGroup<kFirstLevel>(values + i, ahead);
  }

  const Value* values;
  std::size_t ahead;
};

/// Returns false, with nothing written, if it does not accept a scale.
template <class Quantizer, class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL bool TryBounded(const Value* values, Code* codes, std::size_t width,
                                        std::size_t count, ParamArrays params,
                                        Bounds bounds) noexcept {
  constexpr bool kEstimates = std::is_same_v<Quantizer, CodeEstimator<Convention, Code>>;
  typename Quantizer::Seen seen;
  const auto prefetch_from = [ahead = count * width](const Value* start) {
    return Prefetcher<Value>{start, ahead};
  };
  const auto write = [&](const Quantizer& quantize, std::size_t i, std::size_t length) {
    WriteRun(quantize, values + i, codes + i / Element<Code>::kPerUnit, length, bounds, seen,
             prefetch_from(values + i));
  };
  // Redoes the estimates of [begin, end) if one of them is in doubt.
  const auto settle = [&](std::size_t begin, std::size_t end) {
    if (!kEstimates || __builtin_expect(!seen.NeedsFallback(), 1)) return;
    seen = {};
    for (std::size_t row = begin / width; row * width < end; ++row)
      QuantizeGeneral<Convention>(values, codes, Max(begin, row * width),
                                  Min(end, (row + 1) * width), params.At(row),
                                  AsLimits<Code>(bounds));
  };
  const auto write_by_chunks = [&](const Quantizer quantize, std::size_t row) {
    const std::size_t end = (row + 1) * width;
    std::size_t i = row * width;
    for (; end - i >= kChunk; i += kChunk) {
      WriteChunk<kChunk>(quantize, values, codes, i, bounds, seen, prefetch_from(values));
      settle(i, i + kChunk);
    }
    if (i == end) return;
    i = Min(i, end - kShortChunk);
    write(quantize, i, end - i);
    settle(i, end);
  };
  if (count == 1) {
    if (!Quantizer::Accepts(params.At(0))) return false;
    write_by_chunks(Quantizer(params.At(0)), 0);
    return true;
  }
  Quantizer quantizers[RunRanges::kMost / kLanes];
  for (std::size_t i = 0; i < count; i += kLanes) {
    const I32 exists = Mask(FromLanes([](std::size_t lane) { return static_cast<Word>(lane); }) <
                            static_cast<Word>(count - i));
    const auto scales =
        BitCast<F32>(exists ? LoadRegister<I32>(params.scales + i) : BitCast<I32>(Splat(1.0f)));
    if (Any(BitCast<I8>(~Quantizer::AcceptedLanes(scales)))) return false;
    quantizers[i / kLanes] = Quantizer(scales, LoadCodeLanes(params.zero_points, i) & exists);
  }
  for (std::size_t first = 0; first < count; first += kLanes) {
    const Quantizer& these = quantizers[first / kLanes];
    const std::size_t rows = Min(kLanes, count - first);
    if (width >= kChunk / 2) {
      for (std::size_t row = 0; row < rows; ++row) write_by_chunks(these.OfLane(row), first + row);
    } else {
      for (std::size_t row = 0; row < rows; ++row)
        write(these.OfLane(row), (first + row) * width, width);
      settle(first * width, (first + rows) * width);
    }
  }
  return true;
}

/// Symmetric rows are mostly weights, whose few bits make many ties. So those are not estimated.
template <Symmetry kSymmetry, class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void QuantizeBounded(const Value* values, Code* codes,
                                             const TensorTile& tile, std::size_t count,
                                             Limits limits) noexcept {
  using Unchecked = UncheckedQuantizer<Convention, Code>;
  constexpr bool kIsUnchecked =
      Unchecked::kSupports && (kSymmetry == Symmetry::Symmetric || !kHasFastPath<Code>);
  if constexpr (kIsUnchecked || kHasFastPath<Code>) {
    const auto try_bounded = [&](auto bounds) {
      using Quantizer =
          std::conditional_t<kIsUnchecked, Unchecked, FirstQuantizer<Convention, Code>>;
      return TryBounded<Quantizer, Convention>(values + tile.begin,
                                               codes + UnitsFor<Code>(tile.begin), tile.run, count,
                                               tile.params, bounds);
    };
    if (tile.run >= kShortChunk && tile.run % Element<Code>::kPerUnit == 0 &&
        WithBounds<Code>(limits, try_bounded))
      return;
  }
  QuantizeRuns<Convention>(values, codes, tile, limits);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
