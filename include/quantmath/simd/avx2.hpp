// The primitives on x86-64 with AVX2 and FMA.
#pragma once

#include "quantmath/simd/avx2_intrinsics.hpp"
#include "quantmath/simd/x86.hpp"

#if defined(QUANTMATH_DETAIL_AVX2)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.fused_multiply_add = isa.widening_load = isa.byte_lookup = isa.streaming_store = true;
#if defined(__F16C__)
  isa.half_conversion = true;
#endif
  return isa;
}();

template <class Register>
QUANTMATH_DETAIL_INLINE __m256i Raw(Register a) noexcept {
  return BitCast<__m256i>(a);
}

inline __m128i Load8Bytes(const void* source) noexcept { return _mm_loadu_si64(source); }
inline __m128i Load16Bytes(const void* source) noexcept {
  return _mm_loadu_si128(static_cast<const __m128i*>(source));
}

inline F32 MultiplyAdd(F32 a, F32 b, F32 c) noexcept {
  return Barrier<F32>(_mm256_fmadd_ps(a, b, c));
}
inline I32 RoundUnchecked(F32 a) noexcept { return BitCast<I32>(_mm256_cvtps_epi32(a)); }
inline I32 Truncate(F32 a) noexcept { return BitCast<I32>(_mm256_cvttps_epi32(a)); }

inline I16 AddSaturating(I16 a, I16 b) noexcept {
  return BitCast<I16>(_mm256_adds_epi16(Raw(a), Raw(b)));
}
inline I32 ShiftRight(I32 a, I32 counts) noexcept {
  return BitCast<I32>(_mm256_srav_epi32(Raw(a), Raw(counts)));
}
/// A count for each lane is faster than one for all.
inline I32 ShiftRight(I32 a, std::int32_t count) noexcept { return ShiftRight(a, Splat(count)); }

inline std::int32_t ReduceMax(I32 a) noexcept {
  a = Max(a, BitCast<I32>(_mm256_permute4x64_epi64(Raw(a), 0x4E)));
  a = Max(a, BitCast<I32>(_mm256_shuffle_epi32(Raw(a), 0x4E)));
  return Max(a, BitCast<I32>(_mm256_shuffle_epi32(Raw(a), 0xB1)))[0];
}
inline std::int32_t ReduceMin(I32 a) noexcept { return ~ReduceMax(~a); }
inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  // Each step merges two registers, which leaves half as many lanes to each source.
  const auto two = [](I32 x, I32 y) {
    return Max(BitCast<I32>(_mm256_unpacklo_epi32(Raw(x), Raw(y))),
               BitCast<I32>(_mm256_unpackhi_epi32(Raw(x), Raw(y))));
  };
  const auto four = [](I32 x, I32 y) {
    return Max(BitCast<I32>(_mm256_unpacklo_epi64(Raw(x), Raw(y))),
               BitCast<I32>(_mm256_unpackhi_epi64(Raw(x), Raw(y))));
  };
  const __m256i first = Raw(four(two(a.at[0], a.at[1]), two(a.at[2], a.at[3])));
  const __m256i second = Raw(four(two(a.at[4], a.at[5]), two(a.at[6], a.at[7])));
  return Max(BitCast<I32>(_mm256_blend_epi32(first, second, 0xF0)),
             BitCast<I32>(_mm256_permute2x128_si256(first, second, 0x21)));
}
inline bool Any(I8 mask) noexcept { return _mm256_movemask_epi8(Raw(mask)) != 0; }

// These pack each 128-bit half on its own.
inline I16 Narrow(I32 a, I32 b) noexcept {
  return BitCast<I16>(_mm256_packs_epi32(Raw(a), Raw(b)));
}
inline I8 Narrow(I16 a, I16 b) noexcept { return BitCast<I8>(_mm256_packs_epi16(Raw(a), Raw(b))); }
inline U8 NarrowUnsigned(I16 a, I16 b) noexcept {
  return BitCast<U8>(_mm256_packus_epi16(Raw(a), Raw(b)));
}
template <int kShift>
QUANTMATH_DETAIL_INLINE I16 NarrowAddingHalves(I32 a, I32 b) noexcept {
  const auto weights = Raw(Splat(0x10000 + (1 << kShift)));
  return Narrow(BitCast<I32>(_mm256_madd_epi16(Raw(a), weights)),
                BitCast<I32>(_mm256_madd_epi16(Raw(b), weights)));
}
inline U8 InOrder(U8 a) noexcept { return BitCast<U8>(_mm256_permute4x64_epi64(Raw(a), 0xD8)); }
inline U8 InOrderAfterTwo(U8 a) noexcept {
  return BitCast<U8>(_mm256_permutevar8x32_epi32(Raw(a), Raw(I32{0, 4, 1, 5, 2, 6, 3, 7})));
}

inline Group<I16, 2> Spread(I8 a) noexcept {
  return {{BitCast<I16>(_mm256_unpacklo_epi8(__m256i{}, Raw(a))),
           BitCast<I16>(_mm256_unpackhi_epi8(__m256i{}, Raw(a)))}};
}
inline U16 LoadBytesAsShorts(const std::uint8_t* source) noexcept {
  return BitCast<U16>(_mm256_cvtepu8_epi16(Load16Bytes(source)));
}

/// Sums the products of each two neighbouring bytes.
template <class Unsigned, class Signed>
QUANTMATH_DETAIL_INLINE I16 MultiplyPairs(Unsigned a, Signed b) noexcept {
  return BitCast<I16>(_mm256_maddubs_epi16(Raw(a), Raw(b)));
}
inline Group<I16, 2> WideDifference(I8 a, I8 b) noexcept {
  const I16 plus_minus = I16{} - 255;
  const __m256i x = Raw(a ^ INT8_MIN);
  const __m256i y = Raw(b ^ INT8_MIN);
  return {{MultiplyPairs(_mm256_unpacklo_epi8(x, y), plus_minus),
           MultiplyPairs(_mm256_unpackhi_epi8(x, y), plus_minus)}};
}
inline Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept {
  const __m256i weights = _mm256_unpacklo_epi8(Raw(a_weight), Raw(b_weight));
  return {{MultiplyPairs(weights, _mm256_unpacklo_epi8(Raw(a), Raw(b))),
           MultiplyPairs(weights, _mm256_unpackhi_epi8(Raw(a), Raw(b)))}};
}
inline I16 MultiplyHigh(I16 a, I16 b) noexcept {
  return BitCast<I16>(_mm256_mulhi_epi16(Raw(a), Raw(b)));
}
inline U16 MultiplyHigh(U16 a, U16 b) noexcept {
  return BitCast<U16>(_mm256_mulhi_epu16(Raw(a), Raw(b)));
}

inline I16 RoundingDoublingHighMul(I16 a, I16 b) noexcept {
  return BitCast<I16>(_mm256_mulhrs_epi16(Raw(a), Raw(b)));
}
inline U16 Average(U16 a, U16 b) noexcept { return BitCast<U16>(_mm256_avg_epu16(Raw(a), Raw(b))); }

inline I8 Repeated(I8x16 a) noexcept {
  return BitCast<I8>(_mm256_broadcastsi128_si256(BitCast<__m128i>(a)));
}
inline Group<I32, 2> SpreadSixteen(I8 repeated) noexcept {
  const I32 first = (I32{0, 1, 2, 3, 4, 5, 6, 7} << 24) | 0x808080;  // An index of 80 gives 0.
  return {{BitCast<I32>(_mm256_shuffle_epi8(Raw(repeated), Raw(first))),
           BitCast<I32>(_mm256_shuffle_epi8(Raw(repeated), Raw(first + (8 << 24))))}};
}
inline I8 LookUpNibbles(I8 table, I8 indices) noexcept {
  return BitCast<I8>(_mm256_shuffle_epi8(Raw(table), Raw(indices)));
}

inline I32 LoadWidened(const std::int8_t* source) noexcept {
  return BitCast<I32>(_mm256_cvtepi8_epi32(Load8Bytes(source)));
}
inline I32 LoadWidened(const std::uint8_t* source) noexcept {
  return BitCast<I32>(_mm256_cvtepu8_epi32(Load8Bytes(source)));
}
inline I32 LoadWidened(const std::int16_t* source) noexcept {
  return BitCast<I32>(_mm256_cvtepi16_epi32(Load16Bytes(source)));
}
inline I32 LoadWidened(const std::uint16_t* source) noexcept {
  return BitCast<I32>(_mm256_cvtepu16_epi32(Load16Bytes(source)));
}
template <class Byte>
Group<I32, 4> LoadWidenedGroup(const Byte* source) noexcept {
  return {{LoadWidened(source), LoadWidened(source + 8), LoadWidened(source + 16),
           LoadWidened(source + 24)}};
}

inline I32 LoadNibbles(const std::uint8_t* source) noexcept {
  const auto word = LoadRegister<std::uint32_t>(source);
  return BitCast<I32>((U32{} + word) << U32{28, 24, 20, 16, 12, 8, 4, 0});
}

inline Group<I32, 2> LoadPairs(const FixedPointMultiplier* source) noexcept {
  const auto a = LoadRegister<F32>(source);
  const auto b = LoadRegister<F32>(source + 4);
  return {{BitCast<I32>(InOrder(BitCast<U8>(_mm256_shuffle_ps(a, b, 0x88)))),
           BitCast<I32>(InOrder(BitCast<U8>(_mm256_shuffle_ps(a, b, 0xDD))))}};
}

inline I32 JoinHalves(const void* low, const void* high) noexcept {
  return BitCast<I32>(
      _mm256_inserti128_si256(_mm256_castsi128_si256(Load16Bytes(low)), Load16Bytes(high), 1));
}
inline Group<I32, 2> LoadPairsTwice(const FixedPointMultiplier* source) noexcept {
  const __m256i pairs = Raw(LoadRegister<I32>(source));
  const I32 even{0, 2, 4, 6, 0, 2, 4, 6};
  return {{BitCast<I32>(_mm256_permutevar8x32_epi32(pairs, Raw(even))),
           BitCast<I32>(_mm256_permutevar8x32_epi32(pairs, Raw(even + 1)))}};
}

// A Wide holds the even lanes, then the odd ones.
template <class Register>
QUANTMATH_DETAIL_INLINE __m256i OddToEven(Register a) noexcept {
  return _mm256_shuffle_epi32(Raw(a), 0xF5);
}
template <class Register>
QUANTMATH_DETAIL_INLINE __m256i EvenToOdd(Register a) noexcept {
  return _mm256_shuffle_epi32(Raw(a), 0xA0);
}
/// The shuffle of floats is faster, but not for constants: under -ffast-math GCC takes INT32_MIN in
/// it for -0, and so for 0.
template <class Register>
QUANTMATH_DETAIL_INLINE __m256i OddToEvenOfData(Register a) noexcept {
  return Raw(_mm256_movehdup_ps(BitCast<F32>(a)));
}
inline __m256i Interleave(__m256i even, __m256i odd) noexcept {
  return _mm256_blend_epi32(even, odd, 0xAA);
}

inline Wide MultiplyWide(I32 a, I32 b) noexcept {
  return {BitCast<I64>(_mm256_mul_epi32(Raw(a), Raw(b))),
          BitCast<I64>(_mm256_mul_epi32(OddToEvenOfData(a), OddToEvenOfData(b)))};
}
inline Wide Join(I32 low, I32 high) noexcept {
  return {BitCast<I64>(Interleave(Raw(low), EvenToOdd(high))),
          BitCast<I64>(Interleave(OddToEven(low), Raw(high)))};
}
inline I32 LowWords(Wide a) noexcept {
  return BitCast<I32>(Interleave(Raw(a.first), EvenToOdd(a.second)));
}
inline I32 HighWords(Wide a) noexcept {
  return BitCast<I32>(Interleave(OddToEvenOfData(a.first), Raw(a.second)));
}
inline I64 SelectBySign(I64 sign, I64 if_negative, I64 otherwise) noexcept {
  // In assembly, because GCC puts a comparison before the intrinsic.
  I64 result;
  __asm__("vblendvpd {%3, %2, %1, %0|%0, %1, %2, %3}"
          : "=x"(result)
          : "x"(otherwise), "x"(if_negative), "x"(sign));
  return result;
}

#if defined(__F16C__)
inline F32 LoadHalves(const Float16* source) noexcept {
  return _mm256_cvtph_ps(Load16Bytes(source));
}
inline void StoreHalves(Float16* target, F32 a) noexcept {
  const __m128i halves = _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT);
  std::memcpy(target, &halves, sizeof(halves));
}
inline Group<F32, 4> FromHalves(const Group<I16, 2>& spread) noexcept {
  const auto low = [](I16 a) { return _mm256_cvtph_ps(_mm256_castsi256_si128(Raw(a))); };
  const auto high = [](I16 a) { return _mm256_cvtph_ps(_mm256_extracti128_si256(Raw(a), 1)); };
  return {{low(spread.at[0]), low(spread.at[1]), high(spread.at[0]), high(spread.at[1])}};
}
#endif

/// A shuffle reaches 16 entries; each higher bit of the index then picks one of two results.
template <int kBits>
QUANTMATH_DETAIL_INLINE __m256i LookUpLowBits(const std::uint8_t* table, U8 indices) noexcept {
  if constexpr (kBits == 4) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(Load16Bytes(table)), Raw(indices & 15));
  } else {
    return _mm256_blendv_epi8(LookUpLowBits<kBits - 1>(table, indices),
                              LookUpLowBits<kBits - 1>(table + (1 << (kBits - 1)), indices),
                              _mm256_slli_epi16(Raw(indices), 8 - kBits));
  }
}
inline U8 LookUp(const std::uint8_t* table, U8 indices) noexcept {
  return BitCast<U8>(LookUpLowBits<8>(table, indices));
}

inline void StoreStreaming(void* target, U8 a) noexcept {
  _mm256_stream_si256(static_cast<__m256i*>(target), Raw(a));
}
inline void FinishStreaming() noexcept { _mm_sfence(); }

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
