// The primitives on a Cortex-M with Helium and its floating point.
//
// Helium has no shuffles. It narrows into, and widens from, the even or the odd lanes, and gathers
// from memory for any other order.
#pragma once

#include "quantmath/simd/recipes.hpp"

#if defined(QUANTMATH_DETAIL_HELIUM)

#include <arm_mve.h>

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.fused_multiply_add = isa.saturating_round = isa.rounding_multiply = true;
  isa.widening_load = isa.byte_lookup = isa.flushes_subnormals = isa.small_stack = true;
  isa.wide_by_parity = true;
  return isa;
}();

inline F32 Barrier(F32 a) noexcept {
  __asm__("" : "+w"(a));
  return a;
}
inline F32 Sum(F32 a, F32 b) noexcept { return Barrier(F32(vaddq_f32(a, b))); }
inline F32 Difference(F32 a, F32 b) noexcept { return Barrier(F32(vsubq_f32(a, b))); }
inline F32 Product(F32 a, F32 b) noexcept { return Barrier(F32(vmulq_f32(a, b))); }
inline F32 MultiplyAdd(F32 a, F32 b, F32 c) noexcept { return Barrier(F32(vfmaq_f32(c, a, b))); }
inline F32 ToFloats(I32 a) noexcept { return vcvtq_f32_s32(a); }

inline I32 Truncate(F32 a) noexcept { return vcvtq_s32_f32(a); }
inline I32 RoundEven(F32 a) noexcept { return vcvtnq_s32_f32(a); }
inline I32 RoundAway(F32 a) noexcept { return vcvtaq_s32_f32(a); }

using SaturatingAdder = InstructionAdder;
inline I32 AddSaturating(I32 a, I32 b) noexcept { return vqaddq_s32(a, b); }
inline I16 AddSaturating(I16 a, I16 b) noexcept { return vqaddq_s16(a, b); }

inline std::int32_t ReduceMin(I32 a) noexcept { return vminvq_s32(INT32_MAX, a); }
inline std::int32_t ReduceMax(I32 a) noexcept { return vmaxvq_s32(INT32_MIN, a); }
inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  return I32{ReduceMax(a.at[0]), ReduceMax(a.at[1]), ReduceMax(a.at[2]), ReduceMax(a.at[3])};
}
inline bool Any(I8 mask) noexcept { return vcmpneq_n_s8(mask, 0) != 0; }

inline I16 Narrow(I32 a, I32 b) noexcept {
  return vqmovntq_s32(vqmovnbq_s32(BitCast<I16>(a), a), b);
}
inline I8 Narrow(I16 a, I16 b) noexcept { return vqmovntq_s16(vqmovnbq_s16(BitCast<I8>(a), a), b); }
inline U8 NarrowUnsigned(I16 a, I16 b) noexcept {
  return vqmovuntq_s16(vqmovunbq_s16(BitCast<U8>(a), a), b);
}

inline U8 LookUp(const std::uint8_t* table, U8 indices) noexcept {
  return vldrbq_gather_offset_u8(table, indices);
}
inline U8 Shuffled(U8 a, U8 indices) noexcept {
  return LookUp(reinterpret_cast<const std::uint8_t*>(&a), indices);
}
inline I8 LookUpNibbles(I8 table, I8 indices) noexcept {
  return BitCast<I8>(Shuffled(BitCast<U8>(table), BitCast<U8>(indices)));
}
inline U8 InOrder(U8 a) noexcept {
  return Shuffled(a, U8{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15});
}
inline U16 InOrder(U16 a) noexcept {
  return BitCast<U16>(
      Shuffled(BitCast<U8>(a), U8{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15}));
}
inline U8 InOrderAfterTwo(U8 a) noexcept {
  return Shuffled(a, U8{0, 4, 8, 12, 2, 6, 10, 14, 1, 5, 9, 13, 3, 7, 11, 15});
}

inline Group<I16, 2> Spread(I8 a) noexcept { return {{vshllbq_n_s8(a, 8), vshlltq_n_s8(a, 8)}}; }
inline Group<I16, 2> WideDifference(I8 a, I8 b) noexcept {
  return {{vmovlbq_s8(a) - vmovlbq_s8(b), vmovltq_s8(a) - vmovltq_s8(b)}};
}
inline Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept {
  return {{vmullbq_int_s8(a, a_weight) + vmullbq_int_s8(b, b_weight),
           vmulltq_int_s8(a, a_weight) + vmulltq_int_s8(b, b_weight)}};
}
inline I16 MultiplyHigh(I16 a, I16 b) noexcept { return vmulhq_s16(a, b); }
inline I16 RoundingDoublingHighMul(I16 a, I16 b) noexcept { return vqrdmulhq_s16(a, b); }
inline Group<I32, 2> MultiplyWidening(I16 a, I16 b) noexcept {
  return {{vmullbq_int_s16(a, b), vmulltq_int_s16(a, b)}};
}

inline I32 LoadWidened(const std::int8_t* source) noexcept { return vldrbq_s32(source); }
inline I32 LoadWidened(const std::uint8_t* source) noexcept {
  return BitCast<I32>(vldrbq_u32(source));
}
inline I32 LoadWidened(const std::int16_t* source) noexcept { return vldrhq_s32(source); }
inline I32 LoadWidened(const std::uint16_t* source) noexcept {
  return BitCast<I32>(vldrhq_u32(source));
}

inline Group<I32, 4> SpreadSixteen(I8 repeated) noexcept {
  Group<I32, 4> lanes = LoadWidenedGroup(reinterpret_cast<const std::uint8_t*>(&repeated));
  QUANTMATH_DETAIL_UNROLL
  for (I32& bytes : lanes.at) bytes = ShiftLeft(bytes, 24);
  return lanes;
}

// A Wide holds the even lanes, then the odd ones.
inline Wide MultiplyWide(I32 a, I32 b) noexcept {
  return {vmullbq_int_s32(a, b), vmulltq_int_s32(a, b)};
}
inline I32 InterleaveEvens(I32 a, I32 b) noexcept {
  return __builtin_shufflevector(a, b, 0, 4, 2, 6);
}
inline I32 InterleaveOdds(I32 a, I32 b) noexcept {
  return __builtin_shufflevector(a, b, 1, 5, 3, 7);
}
inline Wide Join(I32 low, I32 high) noexcept {
  return {BitCast<I64>(InterleaveEvens(low, high)), BitCast<I64>(InterleaveOdds(low, high))};
}
inline I32 LowWords(Wide a) noexcept {
  return InterleaveEvens(BitCast<I32>(a.first), BitCast<I32>(a.second));
}
inline I32 HighWords(Wide a) noexcept {
  return InterleaveOdds(BitCast<I32>(a.first), BitCast<I32>(a.second));
}

inline I32 DoublingHighMul(I32 a, I32 b) noexcept { return vqdmulhq_s32(a, b); }
inline I32 RoundingDoublingHighMul(I32 a, I32 b) noexcept { return vqrdmulhq_s32(a, b); }
inline I32 RoundingShift(I32 a, I32 shifts) noexcept { return vrshlq_s32(a, shifts); }

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
