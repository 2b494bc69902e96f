// The loops of Cast.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/narrow.hpp"
#include "quantmath/simd/narrow_lanes.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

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

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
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
    if (values.has_specials) return Scalar(i, i + N * kLanes);
    StoreNumbers(i, values.units);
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
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Cast(in, out, i, stop, overflow);
  }

  const Source* in;
  Target* out;
  Overflow overflow;
  std::uint32_t most = plain::MostUnclamped<Target>(overflow);
};

/// Fast path between floats and halves: it converts a chunk with no test, while a running minimum
/// notes any NaN. Then the chunk must be redone. By llvm-mca it is 1.35 times as fast on a
/// Neoverse N1, with GCC.
template <class In, class Out>
QUANTMATH_DETAIL_INLINE bool TryHalves(const In* in, Out* out, std::size_t begin,
                                       std::size_t end) noexcept {
  F32 least{};
  for (std::size_t i = begin; i < end; i += kGroupSize) {
    const Group<F32, 4> lanes = LoadValues<4>(in, i);
    least = MinOrNaN(
        least, MinOrNaN(MinOrNaN(lanes.at[0], lanes.at[1]), MinOrNaN(lanes.at[2], lanes.at[3])));
    StoreValues(out, i, lanes);
  }
  return !Any(BitCast<I8>(NaNLanes(least)));
}

/// Requires that `begin` starts a byte.
template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void Cast(const In* in, Out* out, std::size_t begin, std::size_t end,
                                  Overflow overflow = kUsualOverflow<Out>) noexcept {
  const CastKernel<In, Out> kernel{in, out, overflow};
  if constexpr (kIsa.float_extremes && kIsa.half_conversion && !std::is_same_v<In, Out> &&
                kIsOneOf<In, float, Float16> && kIsOneOf<Out, float, Float16>) {
    constexpr std::size_t kLength = 256;
    while (kernel.most == Format<float>::kInfinity && end - begin >= kLength &&
           TryHalves(in, out, begin, begin + kLength))
      begin += kLength;
  }
  for (std::size_t i = begin, stop = 0; i < end; i = stop) {
    // Fast path for groups with no NaN: a loop that calls nothing keeps its constants in registers.
    // To E4M3 it gains 1.17 times on AVX2, and stays because that is behind XNNPACK even with it.
    for (; end - i >= kGroupSize; i += kGroupSize) {
      Decoded<4> values = kernel.template Compute<4>(i);  // If const, GCC would keep it in memory.
      if (values.has_specials) break;
      kernel.StoreNumbers(i, values.units);
    }
    stop = i + Min(kGroupSize, end - i);
    VectorLoop<Pairing::Never>(kernel, i, stop);
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
