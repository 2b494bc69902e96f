// The primitives on WebAssembly with SIMD128.
#pragma once

#include "quantmath/simd/recipes.hpp"

#if defined(QUANTMATH_DETAIL_WASM)

#include <wasm_simd128.h>

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Its conversions saturate, but cost an x86 host seven instructions, so RoundSmall does without.
inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.saturating_round = isa.widening_load = true;
  return isa;
}();

template <class Register>
QUANTMATH_DETAIL_INLINE v128_t Raw(Register a) noexcept {
  return BitCast<v128_t>(a);
}

/// Clang's assembly takes no vectors here, so this flips bits by a zero that the optimizer cannot
/// see.
inline F32 Barrier(F32 a) noexcept { return BitCast<F32>(BitCast<I32>(a) ^ HideBits(0)); }
inline F32 Sum(F32 a, F32 b) noexcept { return Barrier(a + b); }
inline F32 Difference(F32 a, F32 b) noexcept { return Barrier(a - b); }
inline F32 Product(F32 a, F32 b) noexcept { return Barrier(a * b); }
/// The divisor is new each time, so that no reciprocal of it can be taken out of a loop.
inline F32 Quotient(F32 a, F32 b) noexcept {
  std::int32_t zero = 0;
  __asm__ volatile("" : "+r"(zero));
  return Barrier(a / BitCast<F32>(BitCast<I32>(b) ^ zero));
}
inline F32 ToFloats(I32 a) noexcept { return __builtin_convertvector(a, F32); }

inline F64 Barrier(F64 a) noexcept { return BitCast<F64>(Barrier(BitCast<F32>(a))); }
inline Group<F64, 2> ToDoubles(F32 a) noexcept {
  const auto low = [](F32 x) { return BitCast<F64>(wasm_f64x2_promote_low_f32x4(Raw(x))); };
  return {{low(a), low(__builtin_shufflevector(a, a, 2, 3, 2, 3))}};
}
inline F32 ToSingles(const Group<F64, 2>& a) noexcept {
  const auto low = [](F64 x) { return BitCast<F32>(wasm_f32x4_demote_f64x2_zero(Raw(x))); };
  return Barrier(__builtin_shufflevector(low(a.at[0]), low(a.at[1]), 0, 1, 4, 5));
}
inline F64 Sum(F64 a, F64 b) noexcept { return Barrier(a + b); }
inline F64 Difference(F64 a, F64 b) noexcept { return Barrier(a - b); }
inline F64 Product(F64 a, F64 b) noexcept { return Barrier(a * b); }
inline F64 Quotient(F64 a, F64 b) noexcept {
  std::int32_t zero = 0;
  __asm__ volatile("" : "+r"(zero));
  return Barrier(a / BitCast<F64>(BitCast<I32>(b) ^ zero));
}

inline F32 SquareRoot(F32 a) noexcept { return Barrier(BitCast<F32>(wasm_f32x4_sqrt(Raw(a)))); }
inline I32 LessMask(F32 a, F32 b) noexcept { return Mask(a < b) ^ HideBits(0); }
/// pmax gives its first operand for NaN.
inline F32 NearestWithin(F32 a, F32 low, F32 high) noexcept {
  return Barrier(BitCast<F32>(
      wasm_f32x4_nearest(wasm_f32x4_pmin(wasm_f32x4_pmax(Raw(low), Raw(a)), Raw(high)))));
}

inline I32 Truncate(F32 a) noexcept { return wasm_i32x4_trunc_sat_f32x4(Raw(a)); }
inline I32 RoundEven(F32 a) noexcept {
  return wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest(Raw(a)));
}
inline I32 RoundAway(F32 a) noexcept { return Truncate(AwayByHalf(a)); }

/// Floats around 1.5 * 2^23 are whole, so a sum there rounds to even. Below 2^22 the last bit of a
/// tie is 0; setting it moves a tie away from zero, and no other value past a tie.
template <Ties kTies>
QUANTMATH_DETAIL_INLINE I32 RoundSmall(F32 a) noexcept {
  const auto bits = BitCast<I32>(a);
  const I32 is_number =
      Mask((bits & INT32_MAX) <= static_cast<std::int32_t>(Format<float>::kInfinity));
  const I32 bounded =
      wasm_u32x4_min(wasm_i32x4_min(bits | (kTies == Ties::Away ? 1 : 0), Raw(Splat(0x1p22f))),
                     Raw(Splat(-0x1p22f)));
  return (BitCast<I32>(Sum(BitCast<F32>(bounded), Splat(0x1.8p23f))) -
          BitCast<std::int32_t>(0x1.8p23f)) &
         is_number;
}

using SaturatingAdder = ClampingAdder;
inline I16 AddSaturating(I16 a, I16 b) noexcept {
  return BitCast<I16>(wasm_i16x8_add_sat(Raw(a), Raw(b)));
}
inline I32 ShiftRight(I32 a, std::int32_t count) noexcept {
  return wasm_i32x4_shr(a, static_cast<std::uint32_t>(count));
}

inline I32 EvenLanes(I32 a, I32 b) noexcept { return __builtin_shufflevector(a, b, 0, 2, 4, 6); }
inline I32 OddLanes(I32 a, I32 b) noexcept { return __builtin_shufflevector(a, b, 1, 3, 5, 7); }

inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  const auto two = [](I32 x, I32 y) { return Max(EvenLanes(x, y), OddLanes(x, y)); };
  return two(two(a.at[0], a.at[1]), two(a.at[2], a.at[3]));
}
inline std::int32_t ReduceMax(I32 a) noexcept { return ReduceMaxOfEach(Repeat<kLanes>(a))[0]; }
inline bool Any(I8 mask) noexcept { return wasm_v128_any_true(Raw(mask)); }

inline I16 Narrow(I32 a, I32 b) noexcept { return BitCast<I16>(wasm_i16x8_narrow_i32x4(a, b)); }
inline I8 Narrow(I16 a, I16 b) noexcept {
  return BitCast<I8>(wasm_i8x16_narrow_i16x8(Raw(a), Raw(b)));
}
inline U8 NarrowUnsigned(I16 a, I16 b) noexcept {
  return BitCast<U8>(wasm_u8x16_narrow_i16x8(Raw(a), Raw(b)));
}

inline Group<I16, 2> Widened(I8 a) noexcept {
  return {{BitCast<I16>(wasm_i16x8_extend_low_i8x16(Raw(a))),
           BitCast<I16>(wasm_i16x8_extend_high_i8x16(Raw(a)))}};
}
inline Group<I16, 2> Spread(I8 a) noexcept {
  return {{Widened(a).at[0] * 256, Widened(a).at[1] * 256}};
}
inline Group<I16, 2> WideDifference(I8 a, I8 b) noexcept {
  return {{Widened(a).at[0] - Widened(b).at[0], Widened(a).at[1] - Widened(b).at[1]}};
}
inline Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept {
  const auto half = [&](std::size_t r) {
    return Widened(a).at[r] * (BitCast<I16>(a_weight) >> 8) +
           Widened(b).at[r] * (BitCast<I16>(b_weight) >> 8);
  };
  return {{half(0), half(1)}};
}

template <class Shorts>
QUANTMATH_DETAIL_INLINE Shorts HighHalves(I32 a, I32 b) noexcept {
  return __builtin_shufflevector(BitCast<Shorts>(a), BitCast<Shorts>(b), 1, 3, 5, 7, 9, 11, 13, 15);
}
inline I16 MultiplyHigh(I16 a, I16 b) noexcept {
  return HighHalves<I16>(wasm_i32x4_extmul_low_i16x8(Raw(a), Raw(b)),
                         wasm_i32x4_extmul_high_i16x8(Raw(a), Raw(b)));
}
inline U16 MultiplyHigh(U16 a, U16 b) noexcept {
  return HighHalves<U16>(wasm_u32x4_extmul_low_u16x8(Raw(a), Raw(b)),
                         wasm_u32x4_extmul_high_u16x8(Raw(a), Raw(b)));
}
inline I16 RoundingDoublingHighMul(I16 a, I16 b) noexcept {
  return BitCast<I16>(wasm_i16x8_q15mulr_sat(Raw(a), Raw(b)));
}
inline U16 Average(U16 a, U16 b) noexcept { return BitCast<U16>(wasm_u16x8_avgr(Raw(a), Raw(b))); }

/// An index beyond the table gives 0.
inline I8 LookUpNibbles(I8 table, I8 indices) noexcept {
  return BitCast<I8>(wasm_i8x16_swizzle(Raw(table), Raw(indices)));
}

inline I32 LoadWidened(const std::int8_t* source) noexcept {
  return wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(source)));
}
inline I32 LoadWidened(const std::uint8_t* source) noexcept {
  return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(source)));
}
inline I32 LoadWidened(const std::int16_t* source) noexcept { return wasm_i32x4_load16x4(source); }
inline I32 LoadWidened(const std::uint16_t* source) noexcept { return wasm_u32x4_load16x4(source); }

inline Wide MultiplyWide(I32 a, I32 b) noexcept {
  return {BitCast<I64>(wasm_i64x2_extmul_low_i32x4(a, b)),
          BitCast<I64>(wasm_i64x2_extmul_high_i32x4(a, b))};
}
inline Wide Join(I32 low, I32 high) noexcept {
  return {BitCast<I64>(__builtin_shufflevector(low, high, 0, 4, 1, 5)),
          BitCast<I64>(__builtin_shufflevector(low, high, 2, 6, 3, 7))};
}
inline I32 LowWords(Wide a) noexcept {
  return EvenLanes(BitCast<I32>(a.first), BitCast<I32>(a.second));
}
inline I32 HighWords(Wide a) noexcept {
  return OddLanes(BitCast<I32>(a.first), BitCast<I32>(a.second));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
