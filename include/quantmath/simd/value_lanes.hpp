// Values of each float type into lanes of float, and back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/simd/word_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Half>
QUANTMATH_DETAIL_INLINE I32 LoadHalfBits(const Half* source) noexcept {
  return LoadWidened(reinterpret_cast<const std::uint16_t*>(source));
}

/// ToFloat(Float16), lane by lane.
QUANTMATH_DETAIL_INLINE F32 FromHalfBits(I32 bits) noexcept {
  const I32 magnitude = bits & ~kHalfSign;
  const I32 normal =
      (magnitude << kHalfShift) + kHalfRebias + (Mask(magnitude >= kHalfInfinity) & kHalfRebias);
  const auto subnormal = BitCast<I32>(Product(ToFloats(magnitude), Splat(0x1p-24f)));
  return BitCast<F32>((magnitude < kHalfSmallestNormal ? subnormal : normal) |
                      (Mask(bits >= kHalfSign) & INT32_MIN));
}

/// ToFloat in every lane.
QUANTMATH_DETAIL_INLINE F32 SplatHalf(Float16 half) noexcept {
  if constexpr (kIsa.half_conversion) {
    const U16 copies = U16{} + half.bits;
    return LoadHalves(reinterpret_cast<const Float16*>(&copies));
  }
  return FromHalfBits(Splat(std::int32_t{half.bits}));
}

/// Returns a / 2^kShift with ties to even. Requires a sum that does not overflow.
template <int kShift>
QUANTMATH_DETAIL_INLINE I32 ShiftRightToEven(I32 a) noexcept {
  return (a + ((1 << (kShift - 1)) - 1) + ((a >> kShift) & 1)) >> kShift;
}

/// ToFloat16 lane by lane, sign-extended. Requires values that are not NaN.
QUANTMATH_DETAIL_INLINE I32 ToHalfBits(F32 value) noexcept {
  const I32 magnitude = Min(BitCast<I32>(value) & INT32_MAX, BitCast<I32>(Splat(0x1p16f)));
  const I32 normal = ShiftRightToEven<kHalfShift>(magnitude - kHalfRebias);
  // The floats from 1/2 up are 2^-24 apart, as subnormal halves are, so this sum rounds to one.
  const I32 subnormal =
      BitCast<I32>(Sum(BitCast<F32>(magnitude), Splat(0.5f))) - BitCast<I32>(Splat(0.5f));
  return (magnitude < BitCast<std::int32_t>(0x1p-14f) ? subnormal : normal) |
         ((BitCast<I32>(value) >> 31) & -kHalfSign);
}

/// All bits of each lane that is NaN.
QUANTMATH_DETAIL_INLINE I32 NaNLanes(F32 values) noexcept {
  return Mask((BitCast<I32>(values) & INT32_MAX) >
              static_cast<std::int32_t>(Format<float>::kInfinity));
}

/// To the nearest integer. Requires magnitudes below 2^31, and is exact below 2^22, as RoundSmall
/// is.
template <Ties kTies>
QUANTMATH_DETAIL_INLINE I32 RoundFinite(F32 a) noexcept {
  if constexpr (kIsa.saturating_round) {
    return RoundSmall<kTies>(a);
  } else {  // Setting the last bit moves a tie away from zero, and no other value past one.
    return RoundUnchecked(BitCast<F32>(BitCast<I32>(a) | (kTies == Ties::Away ? 1 : 0)));
  }
}

inline constexpr bool kCanFuse = kIsa.fused_multiply_add || !kIsa.flushes_subnormals;

/// a * b + c, rounded once. Requires kCanFuse, and finite numbers.
///
/// Without the instruction it works in double, where the product is exact. Rounding the sum again
/// to float is right unless it has become a tie or is subnormal there; then the scalar function
/// decides.
template <class Floats>
QUANTMATH_DETAIL_INLINE F32 FusedLanes(Floats a, Floats b, Floats c) noexcept {
  if constexpr (kIsa.fused_multiply_add) {
    return MultiplyAdd(a, b, c);
  } else {
    const Group<F64, 2> x = ToDoubles(a);
    const Group<F64, 2> y = ToDoubles(b);
    const Group<F64, 2> z = ToDoubles(c);
    const Group<F64, 2> sums{
        {Sum(Product(x.at[0], y.at[0]), z.at[0]), Sum(Product(x.at[1], y.at[1]), z.at[1])}};
    const Wide bits{BitCast<I64>(sums.at[0]), BitCast<I64>(sums.at[1])};
    const I32 high = HighWords(bits) & INT32_MAX;
    constexpr std::int32_t kLeastNormal = (1023 - 126) << 20;
    const I32 is_unsure = Mask(ShiftLeft(LowWords(bits), 3) == INT32_MIN) |
                          (Mask(high > 0) & Mask(high < kLeastNormal));
    if (__builtin_expect(!Any(BitCast<I8>(is_unsure)), 1)) return ToSingles(sums);
    return BitCast<F32>(FromLanes([&](std::size_t lane) {
      return BitCast<Word>(FusedMultiplyAdd(a[lane], b[lane], c[lane]));
    }));
  }
}

/// One register, from element i on.
template <class Value>
QUANTMATH_DETAIL_INLINE F32 LoadValueLanes(const Value* values, std::size_t i) noexcept {
  if constexpr (std::is_same_v<Value, float>) {
    return LoadRegister<F32>(values + i);
  } else if constexpr (std::is_same_v<Value, BFloat16>) {
    return BitCast<F32>(ShiftLeft(LoadHalfBits(values + i), 16));
  } else if constexpr (kIsa.half_conversion) {
    return LoadHalves(values + i);
  } else {
    return FromHalfBits(LoadHalfBits(values + i));
  }
}

template <std::size_t N, class Value>
QUANTMATH_DETAIL_INLINE Group<F32, N> LoadValues(const Value* values, std::size_t i) noexcept {
  Group<F32, N> lanes;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) lanes.at[r] = LoadValueLanes(values, i + r * kLanes);
  return lanes;
}

/// Requires values that are not NaN. Only floats are ever streamed.
template <std::size_t N, class Value>
QUANTMATH_DETAIL_INLINE void StoreValues(Value* values, std::size_t i, const Group<F32, N>& lanes,
                                         bool streamed = false) noexcept {
  if constexpr (std::is_same_v<Value, float>) {
    StoreWords(values + i, lanes, streamed);
  } else if constexpr (std::is_same_v<Value, Float16> && kIsa.half_conversion) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) StoreHalves(values + i + r * kLanes, lanes.at[r]);
  } else {
    Group<I32, N> bits;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      bits.at[r] = std::is_same_v<Value, BFloat16> ? ShiftRightToEven<16>(BitCast<I32>(lanes.at[r]))
                                                   : ToHalfBits(lanes.at[r]);
    }
    StoreShorts(values + i, bits);
  }
}

}  // namespace vectors
#endif

/// ToFloat, by the CPU's own instruction where it has one. The bits of a NaN may differ.
inline float HalfToFloat(Float16 half) noexcept {
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  if constexpr (kIsa.half_conversion) return vectors::SplatHalf(half)[0];
#endif
  return ToFloat(half);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
