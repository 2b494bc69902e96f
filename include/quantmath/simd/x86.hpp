// The primitives that are the same for SSE2, AVX2 and AVX-512.
#pragma once

#include "quantmath/simd/recipes.hpp"
#include "quantmath/simd/x86_intrinsics.hpp"

// QUANTMATH_DETAIL_MM(name) is the intrinsic of that name for a whole register.
#if defined(QUANTMATH_DETAIL_SSE2)
#define QUANTMATH_DETAIL_MM(name) _mm_##name
#elif defined(QUANTMATH_DETAIL_AVX2)
#define QUANTMATH_DETAIL_MM(name) _mm256_##name
#elif defined(QUANTMATH_DETAIL_AVX512)
#define QUANTMATH_DETAIL_MM(name) _mm512_##name
#endif

#if defined(QUANTMATH_DETAIL_MM)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// What integer intrinsics take: __m128i, __m256i or __m512i.
using RawRegister = long long __attribute__((vector_size(QUANTMATH_DETAIL_VECTOR_BYTES)));

template <class Register>
QUANTMATH_DETAIL_INLINE RawRegister Raw(Register a) noexcept {
  return BitCast<RawRegister>(a);
}

inline F32 Sum(F32 a, F32 b) noexcept { return Barrier(a + b); }
inline F32 Difference(F32 a, F32 b) noexcept { return Barrier(a - b); }
inline F32 Product(F32 a, F32 b) noexcept { return Barrier(a * b); }
inline F32 ToFloats(I32 a) noexcept { return __builtin_convertvector(a, F32); }

inline F32 Quotient(F32 a, F32 b) noexcept {
  F32 result;
  QUANTMATH_DETAIL_SSE("divps", result, a, b);
  return result;
}

inline F64 Sum(F64 a, F64 b) noexcept { return Barrier(a + b); }
inline F64 Difference(F64 a, F64 b) noexcept { return Barrier(a - b); }
inline F64 Product(F64 a, F64 b) noexcept { return Barrier(a * b); }
inline F64 Quotient(F64 a, F64 b) noexcept {
  F64 result;
  QUANTMATH_DETAIL_SSE("divpd", result, a, b);
  return result;
}

/// In assembly, because -ffast-math would use an estimate.
inline F32 SquareRoot(F32 a) noexcept {
#if defined(__AVX__)
  __asm__("vsqrtps %0, %0" : "+" QUANTMATH_DETAIL_XMM(a));
#else
  __asm__("sqrtps %0, %0" : "+x"(a));
#endif
  return a;
}

/// maxps gives its second operand for NaN. Floats around 1.5 * 2^23 are whole, so a sum there
/// rounds.
inline F32 NearestWithin(F32 a, F32 low, F32 high) noexcept {
  QUANTMATH_DETAIL_SSE("maxps", a, a, low);
  QUANTMATH_DETAIL_SSE("minps", a, a, high);
#if defined(QUANTMATH_DETAIL_AVX2)
  return Barrier(_mm256_round_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC));
#else
  return Difference(Sum(a, Splat(0x1.8p23f)), Splat(0x1.8p23f));
#endif
}

inline I32 RoundUnchecked(F32 a) noexcept {
  return BitCast<I32>(QUANTMATH_DETAIL_MM(cvtps_epi32)(a));
}
inline I32 Truncate(F32 a) noexcept { return BitCast<I32>(QUANTMATH_DETAIL_MM(cvttps_epi32)(a)); }

#if defined(QUANTMATH_DETAIL_AVX512)
I32 MendConversion(I32 converted, F32 a) noexcept;
I32 CappedNumber(F32 a) noexcept;
#else
inline I32 LessMask(F32 a, F32 b) noexcept {
  I32 mask;
  QUANTMATH_DETAIL_SSE("cmpltps", mask, BitCast<I32>(a), b);
  return mask;
}

inline std::uint64_t TopBits(I8 a) noexcept {
  return static_cast<std::uint32_t>(QUANTMATH_DETAIL_MM(movemask_epi8)(Raw(a)));
}

/// Mends a conversion of `a`, which gives INT32_MIN for NaN and for overflow on either side. The
/// comparisons are assembly because -ffast-math would drop the one and reverse the other.
inline I32 MendConversion(I32 converted, F32 a) noexcept {
  I32 is_number;
  I32 too_big;
  QUANTMATH_DETAIL_SSE("cmpordps", is_number, BitCast<I32>(a), a);
  QUANTMATH_DETAIL_SSE("cmpleps", too_big, BitCast<I32>(Splat(0x1p31f)), a);
  return (converted ^ too_big) & is_number;
}

/// The bits of min(a, 2^22), and 0 for NaN. What is too negative rightly converts to INT32_MIN.
inline I32 CappedNumber(F32 a) noexcept {
  I32 is_number;
  I32 capped;
  QUANTMATH_DETAIL_SSE("cmpordps", is_number, BitCast<I32>(a), a);
  QUANTMATH_DETAIL_SSE("minps", capped, BitCast<I32>(a), Splat(0x1p22f));
  return capped & is_number;
}
#endif

inline I32 RoundEven(F32 a) noexcept { return MendConversion(RoundUnchecked(a), a); }
inline I32 RoundAway(F32 a) noexcept { return MendConversion(Truncate(AwayByHalf(a)), a); }

template <Ties kTies>
QUANTMATH_DETAIL_INLINE I32 RoundSmall(F32 a) noexcept {
  // Below 2^22 the last bit of a tie is 0. Setting it moves a tie away from zero, and moves no
  // other value past a tie.
  return RoundUnchecked(BitCast<F32>(CappedNumber(a) | (kTies == Ties::Away ? 1 : 0)));
}

using SaturatingAdder = ClampingAdder;
inline I16 AddSaturating(I16 a, I16 b) noexcept {
  return BitCast<I16>(QUANTMATH_DETAIL_MM(adds_epi16)(Raw(a), Raw(b)));
}
inline I16 MultiplyHigh(I16 a, I16 b) noexcept {
  return BitCast<I16>(QUANTMATH_DETAIL_MM(mulhi_epi16)(Raw(a), Raw(b)));
}
inline U16 MultiplyHigh(U16 a, U16 b) noexcept {
  return BitCast<U16>(QUANTMATH_DETAIL_MM(mulhi_epu16)(Raw(a), Raw(b)));
}
inline U16 Average(U16 a, U16 b) noexcept {
  return BitCast<U16>(QUANTMATH_DETAIL_MM(avg_epu16)(Raw(a), Raw(b)));
}

// The rest work on each 128 bits of a register apart.
inline I16 Narrow(I32 a, I32 b) noexcept {
  return BitCast<I16>(QUANTMATH_DETAIL_MM(packs_epi32)(Raw(a), Raw(b)));
}
inline I16 RoundToShorts(F32 a, F32 b) noexcept {
  return Narrow(RoundUnchecked(a), RoundUnchecked(b));
}
inline I8 Narrow(I16 a, I16 b) noexcept {
  return BitCast<I8>(QUANTMATH_DETAIL_MM(packs_epi16)(Raw(a), Raw(b)));
}
inline U8 NarrowUnsigned(I16 a, I16 b) noexcept {
  return BitCast<U8>(QUANTMATH_DETAIL_MM(packus_epi16)(Raw(a), Raw(b)));
}
template <int kShift>
QUANTMATH_DETAIL_INLINE I16 NarrowAddingHalves(I32 a, I32 b) noexcept {
  const auto weights = Raw(Splat(0x10000 + (1 << kShift)));
  return Narrow(BitCast<I32>(QUANTMATH_DETAIL_MM(madd_epi16)(Raw(a), weights)),
                BitCast<I32>(QUANTMATH_DETAIL_MM(madd_epi16)(Raw(b), weights)));
}

inline Group<I16, 2> Spread(I8 a) noexcept {
  return {{BitCast<I16>(QUANTMATH_DETAIL_MM(unpacklo_epi8)(RawRegister{}, Raw(a))),
           BitCast<I16>(QUANTMATH_DETAIL_MM(unpackhi_epi8)(RawRegister{}, Raw(a)))}};
}

inline Group<I32, 4> TransposeFours(const Group<I32, 4>& a) noexcept {
  const RawRegister low01 = QUANTMATH_DETAIL_MM(unpacklo_epi32)(Raw(a.at[0]), Raw(a.at[1]));
  const RawRegister high01 = QUANTMATH_DETAIL_MM(unpackhi_epi32)(Raw(a.at[0]), Raw(a.at[1]));
  const RawRegister low23 = QUANTMATH_DETAIL_MM(unpacklo_epi32)(Raw(a.at[2]), Raw(a.at[3]));
  const RawRegister high23 = QUANTMATH_DETAIL_MM(unpackhi_epi32)(Raw(a.at[2]), Raw(a.at[3]));
  return {{BitCast<I32>(QUANTMATH_DETAIL_MM(unpacklo_epi64)(low01, low23)),
           BitCast<I32>(QUANTMATH_DETAIL_MM(unpackhi_epi64)(low01, low23)),
           BitCast<I32>(QUANTMATH_DETAIL_MM(unpacklo_epi64)(high01, high23)),
           BitCast<I32>(QUANTMATH_DETAIL_MM(unpackhi_epi64)(high01, high23))}};
}

/// ReduceMaxOfEach for four registers. Each step merges two, and halves the lanes of each.
inline I32 MaxOfFourInEach128(const I32* a) noexcept {
  const auto two = [](I32 x, I32 y) {
    return Raw(Max(BitCast<I32>(QUANTMATH_DETAIL_MM(unpacklo_epi32)(Raw(x), Raw(y))),
                   BitCast<I32>(QUANTMATH_DETAIL_MM(unpackhi_epi32)(Raw(x), Raw(y)))));
  };
  const RawRegister first = two(a[0], a[1]);
  const RawRegister second = two(a[2], a[3]);
  return Max(BitCast<I32>(QUANTMATH_DETAIL_MM(unpacklo_epi64)(first, second)),
             BitCast<I32>(QUANTMATH_DETAIL_MM(unpackhi_epi64)(first, second)));
}

inline void FinishStreaming() noexcept { _mm_sfence(); }

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
