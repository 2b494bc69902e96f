// From floats to floats: Cast, scaling for float codes, and FakeQuantize.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/plain.hpp"
#include "quantmath/kernels/sweep.hpp"
#include "quantmath/lanes/narrow.hpp"
#include "quantmath/lanes/quantize.hpp"
#include "quantmath/lanes/values.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Whether any magnitude is above `most`, compared by their bits.
template <std::size_t N>
QUANTMATH_DETAIL_INLINE bool AnyAbove(const Group<F32, N>& values, std::uint32_t most) noexcept {
  I32 greatest = BitCast<I32>(values.at[0]) & INT32_MAX;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 1; r < N; ++r)
    greatest = Max(greatest, BitCast<I32>(values.at[r]) & INT32_MAX);
  return Any(BitCast<I8>(greatest > static_cast<std::int32_t>(most)));
}

template <class Source, class Target>
struct CastKernel {
  using In = Source;
  using Out = Target;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Decoded<N> Compute(std::size_t i) const noexcept {
    if constexpr (kHasFormat<Source>) {
      Decoded<N> decoded = LoadNarrow<N>(in, i);
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r)
        decoded.units.at[r] = Product(decoded.units.at[r], Splat(kUnitOf<Source>));
      return decoded;
    } else if constexpr (kIsNarrow<Source>) {  // Float8E8M0; its NaN comes out as infinity.
      const Group<I32, N> codes = LoadCodes<N>(RawCodes(in), i);
      Group<F32, N> lanes;
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r)
        lanes.at[r] = BitCast<F32>(Max(codes.at[r] << 23, Splat(1 << 22)));
      return {lanes, AnyAbove(lanes, Min(most, Format<float>::kInfinity - 1))};
    } else {
      Group<F32, N> lanes = LoadValues<N>(in, i);
      return {lanes, AnyAbove(lanes, most)};
    }
  }
  /// Instruction sets differ in what they make of the bits of a NaN, so those take the definition.
  /// So do values that saturate 16 bits.
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Decoded<N>& values) const noexcept {
    values.has_specials ? Rest(i, i + N * kLanes) : StoreNumbers(i, values.units);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void StoreNumbers(std::size_t i,
                                            const Group<F32, N>& values) const noexcept {
    if constexpr (kIsNarrow<Target>) {
      StoreNarrow(out, i, values, overflow);
    } else {
      StoreValues(out, i, values);
    }
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::Cast(in, out, i, stop, overflow);
  }

  const Source* in;
  Target* out;
  Overflow overflow;
  std::uint32_t most = plain::MostUnclamped<Target>(overflow);
};

/// Requires that `begin` starts a byte.
template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void Cast(const In* in, Out* out, std::size_t begin, std::size_t end,
                                  Overflow overflow = kUsualOverflow<Out>) noexcept {
  const CastKernel<In, Out> kernel{in, out, overflow};
  for (std::size_t i = begin, stop = 0; i < end; i = stop) {
    // Sweep would do it all, but a loop that calls nothing keeps its constants in registers.
    for (; end - i >= kGroupSize; i += kGroupSize) {
      Decoded<4> values = kernel.template Compute<4>(i);  // If const, GCC would keep it in memory.
      if (values.has_specials) break;
      kernel.StoreNumbers(i, values.units);
    }
    stop = i + Min(kGroupSize, end - i);
    Sweep<Pairing::Never>(kernel, i, stop);
  }
}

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
  /// finite. And a number that became 0 may have been flushed. Both are left to Rest.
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
    scaled.has_specials ? Rest(i, i + N * kLanes) : StoreValues(out, i, scaled.units);
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    const Piece row{0,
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
QUANTMATH_DETAIL_KERNEL void ScaleRow(const float* in, float* out, const Piece& row,
                                      bool add_zero) noexcept {
  if constexpr (kIsa.flushes_subnormals) return plain::ScaleRow<kStep>(in, out, row, add_zero);
  const std::int32_t dropped = add_zero ? INT32_MIN : 0;
  if (row.run == 1) {
    const ScaleKernel<kStep, true> kernel{in, out, row.params.scales, dropped};
    return Sweep(kernel, 0, row.width);
  }
  for (std::size_t i = 0, run = 0; i < row.width; i += row.run, ++run) {
    const ScaleKernel<kStep, false> kernel{in, out, row.params.scales + run, dropped};
    Sweep(kernel, i, Min(i + row.run, row.width));
  }
}

/// Requires limits and a zero point of up to 16 bits, for which RoundSmall is enough.
template <class Convention, class Source, class Target>
struct FakeQuantizeKernel {
  using In = Source;
  using Out = Target;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    const I32 zero_point = Splat(params.zero_point);
    Group<F32, N> lanes = LoadValues<N>(in, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const F32 steps = scaler(lanes.at[r]);
      const I32 whole = Convention::kOffset == Offset::AfterRounding
                            ? Clamp(RoundSmall<Convention::kTies>(steps), limits.min - zero_point,
                                    limits.max - zero_point)
                            : Clamp(RoundWithZeroPoint<Convention::kTies>(steps, zero_point),
                                    Splat(limits.min), Splat(limits.max)) -
                                  zero_point;
      lanes.at[r] = Product(ToFloats(whole), Splat(params.scale));
    }
    return lanes;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& lanes) const noexcept {
    StoreValues(out, i, lanes);
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::FakeQuantize<Convention>(in, out, i, stop, params, limits);
  }

  const Source* in;
  Target* out;
  QuantizationParams params;
  Limits limits;
  OwnScaler<Convention> scaler{params.scale};
};

template <class Convention, class In, class Out>
QUANTMATH_DETAIL_KERNEL void FakeQuantize(const In* in, Out* out, std::size_t begin,
                                          std::size_t end, QuantizationParams params,
                                          Limits limits) noexcept {
  const FakeQuantizeKernel<Convention, In, Out> kernel{in, out, params, limits};
  const bool is_short = Contains(kShortCodes, limits.min) && Contains(kShortCodes, limits.max) &&
                        Contains(kShortCodes, params.zero_point);
  is_short&& SurvivesFlushing(params) ? Sweep(kernel, begin, end) : kernel.Rest(begin, end);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
