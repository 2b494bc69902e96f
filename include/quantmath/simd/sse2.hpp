// The primitives on any x86-64 CPU.
#pragma once

#include "quantmath/simd/x86.hpp"

#if defined(QUANTMATH_DETAIL_SSE2)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.unsigned_multiply = isa.float_extremes = isa.streaming_store = true;
#if defined(__F16C__)
  isa.half_conversion = true;
#endif
  return isa;
}();

inline I32 ShiftRight(I32 a, I32 counts) noexcept {
  // An instruction shifts all lanes alike, so shift four times and take the diagonal.
  const auto shifted = [a](std::int32_t count) { return BitCast<F32>(a >> count); };
  return BitCast<I32>(_mm_shuffle_ps(_mm_unpacklo_ps(shifted(counts[0]), shifted(counts[1])),
                                     _mm_unpackhi_ps(shifted(counts[2]), shifted(counts[3])),
                                     0xCC));
}

inline Group<F64, 2> ToDoubles(F32 a) noexcept {
  return {{_mm_cvtps_pd(a), _mm_cvtps_pd(_mm_movehl_ps(a, a))}};
}
inline F32 ToSingles(const Group<F64, 2>& a) noexcept {
  return Barrier<F32>(_mm_movelh_ps(_mm_cvtpd_ps(a.at[0]), _mm_cvtpd_ps(a.at[1])));
}

inline std::int32_t ReduceMin(I32 a) noexcept { return Min(Min(a[0], a[1]), Min(a[2], a[3])); }
inline std::int32_t ReduceMax(I32 a) noexcept { return Max(Max(a[0], a[1]), Max(a[2], a[3])); }
inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  return MaxOfFourInEach128(a.at);
}
inline bool Any(I8 mask) noexcept { return _mm_movemask_epi8(Raw(mask)) != 0; }

/// Widens the elements of type T that sit at the top of each lane.
template <class T>
QUANTMATH_DETAIL_INLINE I32 FromTop(__m128i a) noexcept {
  return BitCast<I32>(BitCast<std::conditional_t<std::is_signed_v<T>, I32, U32>>(a) >>
                      (32 - 8 * sizeof(T)));
}

template <class T>
QUANTMATH_DETAIL_INLINE I32 LoadFour(const T* source) noexcept {
  std::int64_t bits = 0;
  std::memcpy(&bits, source, 4 * sizeof(T));
  __m128i words = _mm_cvtsi64_si128(bits);
  if constexpr (sizeof(T) == 1) words = _mm_unpacklo_epi8(words, words);
  return FromTop<T>(_mm_unpacklo_epi16(words, words));
}
inline I32 LoadWidened(const std::int8_t* source) noexcept { return LoadFour(source); }
inline I32 LoadWidened(const std::uint8_t* source) noexcept { return LoadFour(source); }
inline I32 LoadWidened(const std::int16_t* source) noexcept { return LoadFour(source); }
inline I32 LoadWidened(const std::uint16_t* source) noexcept { return LoadFour(source); }

template <class Byte>
Group<I32, 4> LoadWidenedGroup(const Byte* source) noexcept {
  const __m128i bytes = Raw(LoadRegister<U8>(source));
  const __m128i low = _mm_unpacklo_epi8(bytes, bytes);
  const __m128i high = _mm_unpackhi_epi8(bytes, bytes);
  return {{FromTop<Byte>(_mm_unpacklo_epi16(low, low)), FromTop<Byte>(_mm_unpackhi_epi16(low, low)),
           FromTop<Byte>(_mm_unpacklo_epi16(high, high)),
           FromTop<Byte>(_mm_unpackhi_epi16(high, high))}};
}

inline U16 LoadBytesAsShorts(const std::uint8_t* source) noexcept {
  return BitCast<U16>(_mm_unpacklo_epi8(_mm_loadu_si64(source), __m128i{}));
}

inline Group<I16, 2> WideDifference(I8 a, I8 b) noexcept {
  const auto half = [&](std::size_t r) { return (Spread(a).at[r] >> 8) - (Spread(b).at[r] >> 8); };
  return {{half(0), half(1)}};
}
inline Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept {
  const auto half = [&](std::size_t r) {
    return (Spread(a).at[r] >> 8) * (BitCast<I16>(a_weight) >> 8) +
           (Spread(b).at[r] >> 8) * (BitCast<I16>(b_weight) >> 8);
  };
  return {{half(0), half(1)}};
}
inline I16 RoundingDoublingHighMul(I16 a, I16 b) noexcept {
  const auto high = BitCast<U16>(MultiplyHigh(a, b));
  return BitCast<I16>(high + high + Average((BitCast<U16>(a) * BitCast<U16>(b)) >> 14, U16{}));
}

inline Group<I32, 4> SpreadSixteen(I8 repeated) noexcept {
  const auto low = [](I16 a) { return BitCast<I32>(_mm_unpacklo_epi16(__m128i{}, Raw(a))); };
  const auto high = [](I16 a) { return BitCast<I32>(_mm_unpackhi_epi16(__m128i{}, Raw(a))); };
  const Group<I16, 2> shorts = Spread(repeated);
  return {{low(shorts.at[0]), high(shorts.at[0]), low(shorts.at[1]), high(shorts.at[1])}};
}
/// There is no shuffle of bytes, so each entry goes to the lanes that have its index.
inline I8 LookUpNibbles(I8 table, I8 indices) noexcept {
  I8 entries{};
#pragma GCC unroll 16
  for (std::int8_t index = 0; index < 16; ++index) entries |= Mask(indices == index) & table[index];
  return entries;
}

inline Group<F32, 4> AddToTwoPow23(U8 bytes) noexcept {
  const __m128i top = _mm_set1_epi16(0x4B00);
  const __m128i low = _mm_unpacklo_epi8(Raw(bytes), __m128i{});
  const __m128i high = _mm_unpackhi_epi8(Raw(bytes), __m128i{});
  return {{BitCast<F32>(_mm_unpacklo_epi16(low, top)), BitCast<F32>(_mm_unpackhi_epi16(low, top)),
           BitCast<F32>(_mm_unpacklo_epi16(high, top)),
           BitCast<F32>(_mm_unpackhi_epi16(high, top))}};
}

inline I32 LoadNibbles(const std::uint8_t* source) noexcept {
  return BitCast<I32>((U16{} + LoadRegister<std::uint16_t>(source)) *
                      U16{0, 4096, 0, 256, 0, 16, 0, 1});
}

// The even and the odd lanes of two registers.
template <class Register>
QUANTMATH_DETAIL_INLINE I32 EvenLanes(Register a, Register b) noexcept {
  return BitCast<I32>(_mm_shuffle_ps(BitCast<F32>(a), BitCast<F32>(b), 0x88));
}
template <class Register>
QUANTMATH_DETAIL_INLINE I32 OddLanes(Register a, Register b) noexcept {
  return BitCast<I32>(_mm_shuffle_ps(BitCast<F32>(a), BitCast<F32>(b), 0xDD));
}

inline Group<I32, 2> LoadPairs(const FixedPointMultiplier* source) noexcept {
  const auto a = LoadRegister<I32>(source);
  const auto b = LoadRegister<I32>(source + 2);
  return {{EvenLanes(a, b), OddLanes(a, b)}};
}

inline Wide Join(I32 low, I32 high) noexcept {
  return {BitCast<I64>(_mm_unpacklo_epi32(Raw(low), Raw(high))),
          BitCast<I64>(_mm_unpackhi_epi32(Raw(low), Raw(high)))};
}
inline Wide MultiplyWide(I32 a, I32 b) noexcept {
  // The instruction is unsigned: a * b = (a + 2^31) * b - 2^31 * b.
  const Wide raised = Join(a ^ INT32_MIN, a ^ INT32_MIN);
  const Wide factor = Join(b, I32{});
  const auto multiply = [](I64 x, I64 y) {
    return BitCast<I64>(_mm_mul_epu32(Raw(x), Raw(y))) - (y << 31);
  };
  return {multiply(raised.first, factor.first), multiply(raised.second, factor.second)};
}
inline U32 MultiplyHighUnsigned(I32 a, I32 b) noexcept {
  return BitCast<U32>(
      OddLanes(_mm_mul_epu32(_mm_shuffle_epi32(Raw(a), 0x50), _mm_shuffle_epi32(Raw(b), 0x50)),
               _mm_mul_epu32(_mm_shuffle_epi32(Raw(a), 0xFA), _mm_shuffle_epi32(Raw(b), 0xFA))));
}
inline I32 LowWords(Wide a) noexcept { return EvenLanes(a.first, a.second); }
inline I32 HighWords(Wide a) noexcept { return OddLanes(a.first, a.second); }
inline I64 SelectBySign(I64 sign, I64 if_negative, I64 otherwise) noexcept {
  const auto mask = BitCast<I64>(BitCast<I32>(_mm_shuffle_epi32(Raw(sign), 0xF5)) >> 31);
  return otherwise ^ (mask & (otherwise ^ if_negative));
}

inline F32 MinOrNaN(F32 a, F32 b) noexcept {
  F32 least;  // It is a if either is NaN.
  F32 b_is_nan;
  QUANTMATH_DETAIL_SSE("minps", least, b, a);
  QUANTMATH_DETAIL_SSE("cmpunordps", b_is_nan, b, b);
  return BitCast<F32>(BitCast<I32>(least) | BitCast<I32>(b_is_nan));
}
inline F32 MaxOfNumbers(F32 a, F32 b) noexcept {
  F32 greatest;
  QUANTMATH_DETAIL_SSE("maxps", greatest, a, b);
  return greatest;
}

#if defined(__F16C__)
inline F32 LoadHalves(const Float16* source) noexcept {
  return _mm_cvtph_ps(_mm_loadu_si64(source));
}
inline void StoreHalves(Float16* target, F32 a) noexcept {
  StoreFirst<8>(target, BitCast<I16>(_mm_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)));
}
inline Group<F32, 4> FromHalves(const Group<I16, 2>& spread) noexcept {
  const auto high = [](I16 a) { return _mm_cvtph_ps(_mm_unpackhi_epi64(Raw(a), Raw(a))); };
  return {{_mm_cvtph_ps(Raw(spread.at[0])), high(spread.at[0]), _mm_cvtph_ps(Raw(spread.at[1])),
           high(spread.at[1])}};
}
#endif

inline void StoreStreaming(void* target, U8 a) noexcept {
  _mm_stream_si128(static_cast<__m128i*>(target), Raw(a));
}
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
