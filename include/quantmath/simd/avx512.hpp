// The primitives on x86-64 with AVX-512 F, BW, DQ and VL.
#pragma once

#include "quantmath/simd/x86_avx.hpp"

#if defined(QUANTMATH_DETAIL_AVX512)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.fused_multiply_add = isa.widening_load = isa.byte_lookup = isa.streaming_store = true;
  isa.half_conversion = isa.wide_by_parity = true;
  return isa;
}();

inline __m256i Load32Bytes(const void* source) noexcept {
  return _mm256_loadu_si256(static_cast<const __m256i*>(source));
}

inline Group<F64, 2> ToDoubles(F32 a) noexcept {
  return {
      {_mm512_cvtps_pd(_mm512_castps512_ps256(a)), _mm512_cvtps_pd(_mm512_extractf32x8_ps(a, 1))}};
}
inline F32 ToSingles(const Group<F64, 2>& a) noexcept {
  return Barrier<F32>(_mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(a.at[0])),
                                         _mm512_cvtpd_ps(a.at[1]), 1));
}

/// Lane i is lane indices[i] of a.
template <class Register>
QUANTMATH_DETAIL_INLINE Register Permuted(Register a, I32 indices) noexcept {
  return BitCast<Register>(_mm512_permutexvar_epi32(Raw(indices), Raw(a)));
}
inline I32 LaneNumbers() noexcept {
  return I32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}

/// `lanes`, with 0 where a is NaN. In assembly, because -ffast-math would drop the comparison.
inline I32 ZeroWhereNaN(I32 lanes, F32 a) noexcept {
  __mmask16 is_number;
  __asm__("vcmpordps {%1, %1, %0|%0, %1, %1}" : "=Yk"(is_number) : "v"(a));
  return BitCast<I32>(_mm512_maskz_mov_epi32(is_number, Raw(lanes)));
}
inline I32 LessMask(F32 a, F32 b) noexcept {
  __mmask16 is_less;
  __asm__("vcmpltps {%2, %1, %0|%0, %1, %2}" : "=Yk"(is_less) : "v"(a), "v"(b));
  return BitCast<I32>(_mm512_movm_epi32(is_less));
}
// Against a positive number, floats compare as their bits do.
inline I32 MendConversion(I32 converted, F32 a) noexcept {
  return ZeroWhereNaN(
      BitCast<I32>(a) < BitCast<std::int32_t>(0x1p31f) ? converted : Splat(INT32_MAX), a);
}
inline I32 CappedNumber(F32 a) noexcept {
  return ZeroWhereNaN(Min(BitCast<I32>(a), BitCast<I32>(Splat(0x1p22f))), a);
}

inline std::int32_t ReduceMax(I32 a) noexcept { return _mm512_reduce_max_epi32(Raw(a)); }
inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  // Merges the even and the odd 128 bits of two registers.
  const auto merged = [](I32 x, I32 y) {
    return Max(BitCast<I32>(_mm512_shuffle_i32x4(Raw(x), Raw(y), 0x88)),
               BitCast<I32>(_mm512_shuffle_i32x4(Raw(x), Raw(y), 0xDD)));
  };
  return merged(merged(MaxOfFourInEach128(a.at), MaxOfFourInEach128(a.at + 4)),
                merged(MaxOfFourInEach128(a.at + 8), MaxOfFourInEach128(a.at + 12)));
}
inline std::uint64_t TopBits(I8 a) noexcept { return _mm512_movepi8_mask(Raw(a)); }
inline bool Any(I8 mask) noexcept { return _mm512_movepi8_mask(Raw(mask)) != 0; }

inline U8 InOrder(U8 a) noexcept {
  return Permuted(a, I32{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15});
}
inline U16 InOrder(U16 a) noexcept { return BitCast<U16>(InOrder(BitCast<U8>(a))); }
inline U8 InOrderAfterTwo(U8 a) noexcept {
  return Permuted(a, I32{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15});
}

inline U16 LoadBytesAsShorts(const std::uint8_t* source) noexcept {
  return BitCast<U16>(_mm512_cvtepu8_epi16(Load32Bytes(source)));
}

inline U16 LoadFewerBytesAsShorts(const std::uint8_t* source) noexcept {
  return BitCast<U16>(_mm512_zextsi256_si512(_mm256_cvtepu8_epi16(Load16Bytes(source))));
}
inline U8 LoadHalfRegister(const void* source) noexcept {
  return BitCast<U8>(_mm512_zextsi256_si512(Load32Bytes(source)));
}

inline Group<I32, 1> SpreadSixteen(I8 repeated) noexcept {
  // An index of 80 gives 0.
  return {{BitCast<I32>(LookUpNibbles(repeated, BitCast<I8>((LaneNumbers() << 24) | 0x808080)))}};
}

inline I32 LoadWidened(const std::int8_t* source) noexcept {
  return BitCast<I32>(_mm512_cvtepi8_epi32(Load16Bytes(source)));
}
inline I32 LoadWidened(const std::uint8_t* source) noexcept {
  return BitCast<I32>(_mm512_cvtepu8_epi32(Load16Bytes(source)));
}
inline I32 LoadWidened(const std::int16_t* source) noexcept {
  return BitCast<I32>(_mm512_cvtepi16_epi32(Load32Bytes(source)));
}
inline I32 LoadWidened(const std::uint16_t* source) noexcept {
  return BitCast<I32>(_mm512_cvtepu16_epi32(Load32Bytes(source)));
}

inline I32 LoadNibbles(const std::uint8_t* source) noexcept {
  const I8 bytes = BitCast<I8>(I64{} + LoadRegister<std::int64_t>(source));
  const I8 own_byte = LookUpNibbles(bytes, BitCast<I8>((LaneNumbers() >> 1) << 24));
  return ShiftLeft(BitCast<I32>(own_byte), BitCast<U32>((~LaneNumbers() & 1) << 2));
}

inline Group<I32, 2> LoadPairs(const FixedPointMultiplier* source) noexcept {
  const auto from_both = [source](I32 indices) {
    return BitCast<I32>(_mm512_permutex2var_epi32(Raw(LoadRegister<I32>(source)), Raw(indices),
                                                  Raw(LoadRegister<I32>(source + 8))));
  };
  return {{from_both(2 * LaneNumbers()), from_both(2 * LaneNumbers() + 1)}};
}

inline I32 LoadFours(const void* const* sources) noexcept {
  const auto two = [](const void* low, const void* high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(Load16Bytes(low)), Load16Bytes(high), 1);
  };
  return BitCast<I32>(_mm512_inserti64x4(_mm512_castsi256_si512(two(sources[0], sources[1])),
                                         two(sources[2], sources[3]), 1));
}
inline Group<I32, 2> LoadFourPairs(const FixedPointMultiplier* source) noexcept {
  const auto pairs = BitCast<I32>(_mm512_broadcast_i64x4(Load32Bytes(source)));
  const I32 even = 2 * (LaneNumbers() & 3);
  return {{Permuted(pairs, even), Permuted(pairs, even + 1)}};
}

inline I32 Interleave(I32 even, I32 odd) noexcept {
  return BitCast<I32>(_mm512_mask_blend_epi32(0xAAAA, Raw(even), Raw(odd)));
}
inline I32 HighWords(Wide a) noexcept {
  return BitCast<I32>(
      _mm512_mask_shuffle_epi32(Raw(a.second), 0x5555, Raw(a.first), _MM_PERM_DDBB));
}
inline I64 SelectBySign(I64 sign, I64 if_negative, I64 otherwise) noexcept {
  return BitCast<I64>(
      _mm512_mask_blend_epi64(_mm512_movepi64_mask(Raw(sign)), Raw(otherwise), Raw(if_negative)));
}
inline U8 SelectByTopBit(U8 selector, U8 if_set, U8 otherwise) noexcept {
  return BitCast<I8>(selector) < 0 ? if_set : otherwise;
}

inline F32 LoadHalves(const Float16* source) noexcept {
  return _mm512_cvtph_ps(Load32Bytes(source));
}
inline void StoreHalves(Float16* target, F32 a) noexcept {
  const __m256i halves = _mm512_maskz_cvtps_ph(0xFFFF, a, _MM_FROUND_TO_NEAREST_INT);
  std::memcpy(target, &halves, sizeof(halves));
}
inline Group<F32, 4> FromHalves(const Group<I16, 2>& spread) noexcept {
  const auto in_order = [&spread](I64 indices) {
    return _mm512_permutex2var_epi64(Raw(spread.at[0]), Raw(indices), Raw(spread.at[1]));
  };
  const auto low = [](__m512i a) { return _mm512_cvtph_ps(_mm512_castsi512_si256(a)); };
  const auto high = [](__m512i a) { return _mm512_cvtph_ps(_mm512_extracti64x4_epi64(a, 1)); };
  const I64 first{0, 1, 8, 9, 2, 3, 10, 11};
  return {{low(in_order(first)), high(in_order(first)), low(in_order(first + 4)),
           high(in_order(first + 4))}};
}

inline void StoreStreaming(void* target, U8 a) noexcept {
  _mm512_stream_si512(static_cast<__m512i*>(target), Raw(a));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
