// The primitives that are the same for AVX2 and AVX-512.
#pragma once

#include "quantmath/simd/x86.hpp"

#if defined(QUANTMATH_DETAIL_AVX2) || defined(QUANTMATH_DETAIL_AVX512)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The even lanes of one register, and the odd ones of another.
I32 Interleave(I32 even, I32 odd) noexcept;
U8 SelectByTopBit(U8 selector, U8 if_set, U8 otherwise) noexcept;

inline __m128i Load16Bytes(const void* source) noexcept {
  return _mm_loadu_si128(static_cast<const __m128i*>(source));
}

inline F32 MultiplyAdd(F32 a, F32 b, F32 c) noexcept {
  return Barrier<F32>(QUANTMATH_DETAIL_MM(fmadd_ps)(a, b, c));
}

inline I32 ShiftRight(I32 a, I32 counts) noexcept {
  return BitCast<I32>(QUANTMATH_DETAIL_MM(srav_epi32)(Raw(a), Raw(counts)));
}
/// A count for each lane is faster than one for all.
inline I32 ShiftRight(I32 a, std::int32_t count) noexcept { return ShiftRight(a, Splat(count)); }

/// Sums the products of each two neighbouring bytes.
template <class Unsigned, class Signed>
QUANTMATH_DETAIL_INLINE I16 MultiplyPairs(Unsigned a, Signed b) noexcept {
  return BitCast<I16>(QUANTMATH_DETAIL_MM(maddubs_epi16)(Raw(a), Raw(b)));
}
inline Group<I16, 2> WideDifference(I8 a, I8 b) noexcept {
  const I16 plus_minus = I16{} - 255;
  const RawRegister x = Raw(a ^ INT8_MIN);
  const RawRegister y = Raw(b ^ INT8_MIN);
  return {{MultiplyPairs(QUANTMATH_DETAIL_MM(unpacklo_epi8)(x, y), plus_minus),
           MultiplyPairs(QUANTMATH_DETAIL_MM(unpackhi_epi8)(x, y), plus_minus)}};
}
inline Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept {
  const RawRegister weights = QUANTMATH_DETAIL_MM(unpacklo_epi8)(Raw(a_weight), Raw(b_weight));
  return {{MultiplyPairs(weights, QUANTMATH_DETAIL_MM(unpacklo_epi8)(Raw(a), Raw(b))),
           MultiplyPairs(weights, QUANTMATH_DETAIL_MM(unpackhi_epi8)(Raw(a), Raw(b)))}};
}
inline I16 RoundingDoublingHighMul(I16 a, I16 b) noexcept {
  return BitCast<I16>(QUANTMATH_DETAIL_MM(mulhrs_epi16)(Raw(a), Raw(b)));
}

// A Wide holds the even lanes, then the odd ones.
#if defined(QUANTMATH_DETAIL_AVX512)
using ShuffleOrder = _MM_PERM_ENUM;
#else
using ShuffleOrder = int;
#endif
template <class Register>
QUANTMATH_DETAIL_INLINE I32 OddToEven(Register a) noexcept {
  return BitCast<I32>(QUANTMATH_DETAIL_MM(shuffle_epi32)(Raw(a), ShuffleOrder(0xF5)));
}
template <class Register>
QUANTMATH_DETAIL_INLINE I32 EvenToOdd(Register a) noexcept {
  return BitCast<I32>(QUANTMATH_DETAIL_MM(shuffle_epi32)(Raw(a), ShuffleOrder(0xA0)));
}
/// The shuffle of floats is faster, but not for constants: under -ffast-math GCC takes INT32_MIN in
/// it for -0, and so for 0.
template <class Register>
QUANTMATH_DETAIL_INLINE I32 OddToEvenOfData(Register a) noexcept {
  return BitCast<I32>(QUANTMATH_DETAIL_MM(movehdup_ps)(BitCast<F32>(a)));
}

inline Wide MultiplyWide(I32 a, I32 b) noexcept {
  return {BitCast<I64>(QUANTMATH_DETAIL_MM(mul_epi32)(Raw(a), Raw(b))),
          BitCast<I64>(
              QUANTMATH_DETAIL_MM(mul_epi32)(Raw(OddToEvenOfData(a)), Raw(OddToEvenOfData(b))))};
}
inline Wide Join(I32 low, I32 high) noexcept {
  return {BitCast<I64>(Interleave(low, EvenToOdd(high))),
          BitCast<I64>(Interleave(OddToEven(low), high))};
}
inline I32 LowWords(Wide a) noexcept {
  return Interleave(BitCast<I32>(a.first), EvenToOdd(a.second));
}

inline I8 LookUpNibbles(I8 table, I8 indices) noexcept {
  return BitCast<I8>(QUANTMATH_DETAIL_MM(shuffle_epi8)(Raw(table), Raw(indices)));
}

inline I8 Repeated(I8x16 a) noexcept {
#if defined(QUANTMATH_DETAIL_AVX512)
  return BitCast<I8>(_mm512_broadcast_i32x4(BitCast<__m128i>(a)));
#else
  return BitCast<I8>(_mm256_broadcastsi128_si256(BitCast<__m128i>(a)));
#endif
}

inline Group<I32, 4> JoinBytes(const Group<I8, 4>& bytes) noexcept {
  const RawRegister low01 = QUANTMATH_DETAIL_MM(unpacklo_epi8)(Raw(bytes.at[0]), Raw(bytes.at[1]));
  const RawRegister high01 = QUANTMATH_DETAIL_MM(unpackhi_epi8)(Raw(bytes.at[0]), Raw(bytes.at[1]));
  const RawRegister low23 = QUANTMATH_DETAIL_MM(unpacklo_epi8)(Raw(bytes.at[2]), Raw(bytes.at[3]));
  const RawRegister high23 = QUANTMATH_DETAIL_MM(unpackhi_epi8)(Raw(bytes.at[2]), Raw(bytes.at[3]));
  return {{BitCast<I32>(QUANTMATH_DETAIL_MM(unpacklo_epi16)(low01, low23)),
           BitCast<I32>(QUANTMATH_DETAIL_MM(unpackhi_epi16)(low01, low23)),
           BitCast<I32>(QUANTMATH_DETAIL_MM(unpacklo_epi16)(high01, high23)),
           BitCast<I32>(QUANTMATH_DETAIL_MM(unpackhi_epi16)(high01, high23))}};
}

/// A shuffle takes 16 entries; each higher bit of the index then picks one of two results.
template <int kBits>
QUANTMATH_DETAIL_INLINE U8 LookUpLowBits(const std::uint8_t* table, U8 indices) noexcept {
  if constexpr (kBits == 4) {
    return BitCast<U8>(
        LookUpNibbles(Repeated(LoadRegister<I8x16>(table)), BitCast<I8>(indices & 15)));
  } else {
    return SelectByTopBit(BitCast<U8>(BitCast<U16>(indices) << (8 - kBits)),
                          LookUpLowBits<kBits - 1>(table + (1 << (kBits - 1)), indices),
                          LookUpLowBits<kBits - 1>(table, indices));
  }
}
inline U8 LookUp(const std::uint8_t* table, U8 indices) noexcept {
  return LookUpLowBits<8>(table, indices);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
