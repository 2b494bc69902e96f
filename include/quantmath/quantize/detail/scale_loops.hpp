// The loops that apply scales on the way to and from float codes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/cast_loops.hpp"
#include "quantmath/quantize/detail/tensor_tile.hpp"
#include "quantmath/quantize/narrow_floats.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// out[c] = ApplyScale(in[c]) for the columns of one row, and with `add_zero` also + 0.
template <Step kStep>
QUANTMATH_DETAIL_KERNEL void ScaleRow(const float* in, float* out, const TensorTile& row,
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

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The scales are one for each element, or else one for all.
template <Step kStep, bool kPerElement>
struct ScaleKernel {
  using In = float;
  using Out = float;

  /// For one scale, or a register of them.
  template <class Scale>
  QUANTMATH_DETAIL_INLINE static F32 OperandFor(Scale scale) noexcept {
    if constexpr (kStep == Step::Divide) {
      return ZeroToNaN(scale);
    } else if constexpr (kStep == Step::Reciprocal) {
      return Quotient(Splat(1.0f), ZeroToNaN(scale));
    } else if constexpr (std::is_same_v<Scale, float>) {
      return Splat(scale);
    } else {
      return scale;
    }
  }

  /// Wherever the definition is more than the operation, as for a scale of 0, the result is not
  /// finite. And a number that became 0 may have been flushed. Both are left to Scalar.
  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Decoded<N> Compute(std::size_t i) const noexcept {
    Group<F32, N> lanes = LoadValues<N>(in, i);
    I32 greatest{};
    I32 vanished{};
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const F32 operand = kPerElement ? OperandFor(LoadValueLanes(scales, i + r * kLanes)) : shared;
      const auto bits = BitCast<I32>(kStep == Step::Divide ? Quotient(lanes.at[r], operand)
                                                           : Product(lanes.at[r], operand));
      greatest = Max(greatest, bits & INT32_MAX);
      vanished |= BitCast<I32>(lanes.at[r]) & Mask((bits & INT32_MAX) == 0);
      lanes.at[r] = BitCast<F32>(kStep == Step::Multiply ? bits : bits & Mask(bits != dropped));
    }
    // Without the barrier Clang would compare floats, which flushes too.
    return {lanes,
            Any(BitCast<I8>((greatest >= static_cast<std::int32_t>(Format<float>::kInfinity)) |
                            (Barrier(vanished & INT32_MAX) > 0)))};
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Decoded<N>& scaled) const noexcept {
    if (scaled.has_specials) return Scalar(i, i + N * kLanes);
    StoreValues(out, i, scaled.units);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    const TensorTile row{0,
                         1,
                         stop - i,
                         0,
                         kPerElement ? 1 : stop - i,
                         {kPerElement ? scales + i : scales, nullptr}};
    plain::ScaleRow<kStep>(in + i, out + i, row, dropped != 0);
  }

  const float* in;
  float* out;
  const float* scales;
  std::int32_t dropped;  ///< The bits that become +0.
  F32 shared = OperandFor(LoadNumber(scales));
};

template <Step kStep>
QUANTMATH_DETAIL_KERNEL void ScaleRow(const float* in, float* out, const TensorTile& row,
                                      bool add_zero) noexcept {
  if constexpr (kIsa.flushes_subnormals) return plain::ScaleRow<kStep>(in, out, row, add_zero);
  const std::int32_t dropped = add_zero ? INT32_MIN : 0;
  if (row.run == 1) {
    const ScaleKernel<kStep, true> kernel{in, out, row.params.scales, dropped};
    return VectorLoop(kernel, 0, row.width);
  }
  for (std::size_t i = 0, run = 0; i < row.width; i += row.run, ++run) {
    const ScaleKernel<kStep, false> kernel{in, out, row.params.scales + run, dropped};
    VectorLoop(kernel, i, Min(i + row.run, row.width));
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
