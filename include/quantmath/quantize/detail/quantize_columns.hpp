// Quantizing rows in which each column has its own parameters.
#pragma once

#include <cstddef>

#include "quantmath/quantize/detail/quantize_fast_path.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Convention, class Scaler, class Value, class Code>
struct QuantizeColumnsKernel {
  using In = Value;
  using Out = Code;

  struct State {
    Scaler scaler;
    I32 zero_point;
  };
  [[nodiscard]] QUANTMATH_DETAIL_INLINE State Prepare(std::size_t column) const noexcept {
    return {Scaler(LoadValueLanes(params.scales, column)),
            LoadOrZeros<1>(params.zero_points, column).at[0]};
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE QuantizeColumnsKernel
  At(std::size_t row, std::size_t column, const State* prepared) const noexcept {
    const std::size_t offset = row * stride + column;
    return {values + offset, codes + UnitsFor<Code>(offset), stride, params.From(column), limits,
            prepared};
  }

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    Group<F32, N> lanes = LoadValues<N>(values, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) lanes.at[r] = states[r].scaler(lanes.at[r]);
    return lanes;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& steps) noexcept {
    Group<I32, N> zero_points;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) zero_points.at[r] = states[r].zero_point;
    StoreSteps<Convention>(codes, i, steps, zero_points, limits);
    states += N;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::QuantizeColumns<Convention>(values, codes, OneRow(i, stop, params.From(i)), limits);
  }

  const Value* values;
  Code* codes;
  std::size_t stride;
  ParamArrays params;
  Limits limits;
  const State* states = nullptr;
};

/// Requires rows that start on whole bytes, and parameters for which LanesAccept holds.
template <class Convention, class Scaler, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeRowsWith(const Value* values, Code* codes,
                                              const TensorTile& tile, Limits limits) noexcept {
  const QuantizeColumnsKernel<Convention, Scaler, Value, Code> kernel{
      values + tile.begin, codes + UnitsFor<Code>(tile.begin), tile.stride, tile.params, limits};
  VectorLoopOverRows(kernel, tile.rows, tile.width);
}

/// The kernel of UncheckedQuantizer. What it sees is gathered for the whole tile.
template <class Convention, class Value, class Code, class Bounds>
struct UncheckedColumnsKernel {
  using In = Value;
  using Out = Code;
  using State = UncheckedQuantizer<Convention, Code>;

  [[nodiscard]] QUANTMATH_DETAIL_INLINE State Prepare(std::size_t column) const noexcept {
    const auto zero_points = [this](std::size_t i) {
      return LoadOrZeros<1>(params.zero_points, i).at[0];
    };
    return {LoadValueLanes(params.scales, column),
            Narrow(zero_points(column), zero_points(Min(column + kLanes, width - kLanes)))};
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE UncheckedColumnsKernel
  At(std::size_t row, std::size_t column, const State* prepared) const noexcept {
    const std::size_t offset = row * stride + column;
    return {values + offset,
            codes + UnitsFor<Code>(offset),
            stride,
            width - column,
            params.From(column),
            bounds,
            all_seen,
            prepared};
  }

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    return LoadValues<N>(values, i);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) noexcept {
    typename State::Seen seen = *all_seen;
    const U8 bytes = State::ByEach(states, lanes, bounds, seen);
    *all_seen = seen;
    StoreByteCodes<N>(codes, i, bytes);
    states += N;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::QuantizeColumns<Convention>(values, codes, OneRow(i, stop, params.From(i)),
                                       AsLimits<Code>(bounds));
  }

  const Value* values;
  Code* codes;
  std::size_t stride, width;
  ParamArrays params;
  Bounds bounds;
  typename State::Seen* all_seen;
  const State* states = nullptr;
};

/// Returns false if the tile needs the fallback. Requires rows that start on whole bytes.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL bool TryColumns(const Value* values, Code* codes, const TensorTile& tile,
                                        Bounds bounds) noexcept {
  typename UncheckedQuantizer<Convention, Code>::Seen seen;
  const UncheckedColumnsKernel<Convention, Value, Code, Bounds> kernel{
      values + tile.begin,
      codes + UnitsFor<Code>(tile.begin),
      tile.stride,
      tile.width,
      tile.params,
      bounds,
      &seen};
  VectorLoopOverRows(kernel, tile.rows, tile.width);
  return !seen.NeedsFallback();
}

/// Whether a scaler accepts every scale of a tile that is at least a register wide.
template <class Scaler>
bool AcceptsColumns(const TensorTile& tile) noexcept {
  I32 accepted = ~I32{};
  for (std::size_t i = 0; i < tile.width; i += kLanes)
    accepted &=
        Scaler::AcceptedLanes(LoadValueLanes(tile.params.scales, Min(i, tile.width - kLanes)));
  return !Any(BitCast<I8>(~accepted));
}

/// Packed rows that share a byte must be written one after the other, each from its first whole
/// byte.
template <class Convention, class Value, class Code>
void QuantizeRowByRow(const Value* values, Code* codes, const TensorTile& tile,
                      Limits limits) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    const std::size_t begin = tile.begin + row * tile.stride;
    const std::size_t end = begin + tile.width;
    const std::size_t whole = Min(NextWholeUnit<Code>(begin), end);
    plain::QuantizeColumns<Convention>(values, codes, OneRow(begin, whole, tile.params), limits);
    QuantizeRowsWith<Convention, OwnScaler<Convention>>(
        values, codes, OneRow(whole, end, tile.params.From(whole - begin)), limits);
  }
}

/// Requires tile.run == 1.
template <class Convention, class Value, class Code>
void QuantizeColumns(const Value* values, Code* codes, const TensorTile& tile,
                     Limits limits) noexcept {
  if (tile.width < kLanes || !AllParams(tile.params, tile.width, LanesAccept<Code>)) {
    return plain::QuantizeColumns<Convention>(values, codes, tile, limits);
  }
  if constexpr (kIsPacked<Code>) {
    if ((tile.begin | tile.stride) % Element<Code>::kPerUnit != 0) {
      return QuantizeRowByRow<Convention>(values, codes, tile, limits);
    }
  }
  constexpr std::size_t kRowsToRepaySetUp = 16;
  const bool repays = Convention::kScaling == Scaling::Reciprocal || tile.rows >= kRowsToRepaySetUp;
  using Unchecked = UncheckedQuantizer<Convention, Code>;
  if constexpr (kHasFastPath<Code> && Unchecked::kSupports) {
    const auto try_columns = [&](auto bounds) {
      return TryColumns<Convention>(values, codes, tile, bounds);
    };
    if (repays && AcceptsColumns<Unchecked>(tile) && WithBounds<Code>(limits, try_columns)) return;
  } else if constexpr (SplitReciprocal::kSupports<Convention, Code>) {
    if (repays && AcceptsColumns<SplitReciprocal>(tile))
      return QuantizeRowsWith<Convention, SplitReciprocal>(values, codes, tile, limits);
  }
  QuantizeRowsWith<Convention, OwnScaler<Convention>>(values, codes, tile, limits);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
