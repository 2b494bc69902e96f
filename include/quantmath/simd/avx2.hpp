// The primitives on x86-64 with AVX2 and FMA.
#pragma once

#include "quantmath/simd/x86_avx.hpp"

#if defined(QUANTMATH_DETAIL_AVX2)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.fused_multiply_add = isa.widening_load = isa.byte_lookup = isa.streaming_store = true;
  isa.wide_by_parity = true;
#if defined(__F16C__)
  isa.half_conversion = true;
#endif
  return isa;
}();

inline Group<F64, 2> ToDoubles(F32 a) noexcept {
  return {
      {_mm256_cvtps_pd(_mm256_castps256_ps128(a)), _mm256_cvtps_pd(_mm256_extractf128_ps(a, 1))}};
}
inline F32 ToSingles(const Group<F64, 2>& a) noexcept {
  return Barrier<F32>(_mm256_set_m128(_mm256_cvtpd_ps(a.at[1]), _mm256_cvtpd_ps(a.at[0])));
}

inline __m128i Load8Bytes(const void* source) noexcept { return _mm_loadu_si64(source); }
inline std::int32_t ReduceMax(I32 a) noexcept {
  a = Max(a, BitCast<I32>(_mm256_permute4x64_epi64(Raw(a), 0x4E)));
  a = Max(a, BitCast<I32>(_mm256_shuffle_epi32(Raw(a), 0x4E)));
  return Max(a, BitCast<I32>(_mm256_shuffle_epi32(Raw(a), 0xB1)))[0];
}
inline std::uint32_t ReduceSum(U32 a) noexcept {
  a += BitCast<U32>(_mm256_permute4x64_epi64(Raw(a), 0x4E));
  a += BitCast<U32>(_mm256_shuffle_epi32(Raw(a), 0x4E));
  return (a + BitCast<U32>(_mm256_shuffle_epi32(Raw(a), 0xB1)))[0];
}
inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  const __m256i first = Raw(MaxOfFourInEach128(a.at));
  const __m256i second = Raw(MaxOfFourInEach128(a.at + 4));
  return Max(BitCast<I32>(_mm256_blend_epi32(first, second, 0xF0)),
             BitCast<I32>(_mm256_permute2x128_si256(first, second, 0x21)));
}
inline bool Any(I8 mask) noexcept { return _mm256_movemask_epi8(Raw(mask)) != 0; }

inline U8 InOrder(U8 a) noexcept { return BitCast<U8>(_mm256_permute4x64_epi64(Raw(a), 0xD8)); }
inline U16 InOrder(U16 a) noexcept { return BitCast<U16>(InOrder(BitCast<U8>(a))); }
inline U8 InOrderAfterTwo(U8 a) noexcept {
  return BitCast<U8>(_mm256_permutevar8x32_epi32(Raw(a), Raw(I32{0, 4, 1, 5, 2, 6, 3, 7})));
}
/// The permutations across the whole register would be slower.
inline U8 PackNibblesAfterTwo(U8 a) noexcept {
  const I16 joined = MultiplyPairs(a & 15, I16{} + 0x1001);
  const __m256i bytes = Raw(NarrowUnsigned(joined, joined));
  return BitCast<U8>(_mm256_castsi128_si256(
      _mm_unpacklo_epi16(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1))));
}

inline U16 LoadBytesAsShorts(const std::uint8_t* source) noexcept {
  return BitCast<U16>(_mm256_cvtepu8_epi16(Load16Bytes(source)));
}

inline Group<I32, 2> SpreadSixteen(I8 repeated) noexcept {
  const I32 first = (I32{0, 1, 2, 3, 4, 5, 6, 7} << 24) | 0x808080;  // An index of 80 gives 0.
  return {{BitCast<I32>(_mm256_shuffle_epi8(Raw(repeated), Raw(first))),
           BitCast<I32>(_mm256_shuffle_epi8(Raw(repeated), Raw(first + (8 << 24))))}};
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
inline I32 LoadNibbles(const std::uint8_t* source) noexcept {
  const auto word = LoadRegister<std::uint32_t>(source);
  return BitCast<I32>((U32{} + word) << U32{28, 24, 20, 16, 12, 8, 4, 0});
}

inline I32 LoadFours(const void* const* sources) noexcept {
  return BitCast<I32>(_mm256_inserti128_si256(_mm256_castsi128_si256(Load16Bytes(sources[0])),
                                              Load16Bytes(sources[1]), 1));
}
inline Group<I32, 2> LoadPairs(const FixedPointMultiplier* source) noexcept {
  const void* const sources[] = {source, source + 4, source + 2, source + 6};
  const auto a = BitCast<F32>(LoadFours(sources));
  const auto b = BitCast<F32>(LoadFours(sources + 2));
  return {
      {BitCast<I32>(_mm256_shuffle_ps(a, b, 0x88)), BitCast<I32>(_mm256_shuffle_ps(a, b, 0xDD))}};
}

inline Group<I32, 2> LoadFourPairs(const FixedPointMultiplier* source) noexcept {
  const __m256i pairs = Raw(LoadRegister<I32>(source));
  const I32 even{0, 2, 4, 6, 0, 2, 4, 6};
  return {{BitCast<I32>(_mm256_permutevar8x32_epi32(pairs, Raw(even))),
           BitCast<I32>(_mm256_permutevar8x32_epi32(pairs, Raw(even + 1)))}};
}

inline I32 Interleave(I32 even, I32 odd) noexcept {
  return BitCast<I32>(_mm256_blend_epi32(Raw(even), Raw(odd), 0xAA));
}
inline I32 HighWords(Wide a) noexcept {
  return Interleave(OddToEvenOfData(a.first), BitCast<I32>(a.second));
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

inline U8 SelectByTopBit(U8 selector, U8 if_set, U8 otherwise) noexcept {
  return BitCast<U8>(_mm256_blendv_epi8(Raw(otherwise), Raw(if_set), Raw(selector)));
}

inline void StoreStreaming(void* target, U8 a) noexcept {
  _mm256_stream_si256(static_cast<__m256i*>(target), Raw(a));
}
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
