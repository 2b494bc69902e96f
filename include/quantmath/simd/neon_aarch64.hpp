// The primitives particular to 64-bit NEON, such as division and rounding to integers. Those that
// 32-bit Arm shares are in neon.hpp.
#pragma once

#include "quantmath/simd/neon.hpp"

#if defined(QUANTMATH_DETAIL_NEON) && defined(QUANTMATH_DETAIL_AARCH64)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.fused_multiply_add = isa.saturating_round = isa.rounding_multiply = true;
  isa.float_extremes = isa.paired_groups = isa.byte_lookup = true;
  isa.half_conversion = kNeonConvertsHalves;
  return isa;
}();

inline F32 Quotient(F32 a, F32 b) noexcept {
  F32 result;
  __asm__("fdiv %0.4s, %1.4s, %2.4s" : "=w"(result) : "w"(a), "w"(b));
  return result;
}
inline F32 MultiplyAdd(F32 a, F32 b, F32 c) noexcept { return Barrier<F32>(vfmaq_f32(c, a, b)); }

inline Group<F64, 2> ToDoubles(F32 a) noexcept {
  return {{vcvt_f64_f32(vget_low_f32(a)), vcvt_high_f64_f32(a)}};
}
inline F32 ToSingles(const Group<F64, 2>& a) noexcept {
  return Barrier<F32>(vcvt_high_f32_f64(vcvt_f32_f64(a.at[0]), a.at[1]));
}
inline F64 Sum(F64 a, F64 b) noexcept { return Barrier(a + b); }
inline F64 Difference(F64 a, F64 b) noexcept { return Barrier(a - b); }
inline F64 Product(F64 a, F64 b) noexcept { return Barrier(a * b); }
inline F64 Quotient(F64 a, F64 b) noexcept {
  F64 result;
  __asm__("fdiv %0.2d, %1.2d, %2.2d" : "=w"(result) : "w"(a), "w"(b));
  return result;
}

// In assembly, because -ffast-math would use an estimate, and change what NaN gives.
inline F32 SquareRoot(F32 a) noexcept {
  __asm__("fsqrt %0.4s, %0.4s" : "+w"(a));
  return a;
}
inline I32 LessMask(F32 a, F32 b) noexcept {
  I32 mask;
  __asm__("fcmgt %0.4s, %2.4s, %1.4s" : "=w"(mask) : "w"(a), "w"(b));
  return mask;
}
inline F32 NearestWithin(F32 a, F32 low, F32 high) noexcept {
  F32 raised;
  __asm__("fmaxnm %0.4s, %1.4s, %2.4s" : "=w"(raised) : "w"(a), "w"(low));
  return Barrier<F32>(vrndnq_f32(vminq_f32(raised, high)));
}

inline I32 RoundEven(F32 a) noexcept { return vcvtnq_s32_f32(a); }
inline I32 RoundAway(F32 a) noexcept { return vcvtaq_s32_f32(a); }
/// Floats around 1.5 * 2^23 are whole, so a sum there rounds to even, and leaves the result in its
/// low half. Conversions and saturating narrowings would be slower.
inline I16 RoundToShorts(F32 a, F32 b) noexcept {
  const F32 whole = Splat(0x1.8p23f);
  return vuzp1q_s16(BitCast<I16>(Sum(a, whole)), BitCast<I16>(Sum(b, whole)));
}

inline std::int32_t ReduceMin(I32 a) noexcept { return vminvq_s32(a); }
inline std::int32_t ReduceMax(I32 a) noexcept { return vmaxvq_s32(a); }
inline std::uint32_t ReduceSum(U32 a) noexcept { return vaddvq_u32(a); }
inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  return vpmaxq_s32(vpmaxq_s32(a.at[0], a.at[1]), vpmaxq_s32(a.at[2], a.at[3]));
}

inline F32 MinOrNaN(F32 a, F32 b) noexcept {
  F32 result;  // In assembly, because -ffast-math may pick the instruction that ignores NaN.
  __asm__("fmin %0.4s, %1.4s, %2.4s" : "=w"(result) : "w"(a), "w"(b));
  return result;
}
inline F32 MaxOfNumbers(F32 a, F32 b) noexcept { return vmaxq_f32(a, b); }

inline Group<I16, 2> WideDifference(I8 a, I8 b) noexcept {
  return {{vsubl_s8(vget_low_s8(a), vget_low_s8(b)), vsubl_high_s8(a, b)}};
}
inline Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept {
  return {{vmlal_s8(vmull_s8(vget_low_s8(a), vget_low_s8(a_weight)), vget_low_s8(b),
                    vget_low_s8(b_weight)),
           vmlal_high_s8(vmull_high_s8(a, a_weight), b, b_weight)}};
}

inline I8 LookUpNibbles(I8 table, I8 indices) noexcept {
  return vqtbl1q_s8(table, BitCast<U8>(indices));
}

inline Group<I32, 4> JoinBytes(const Group<I8, 4>& bytes) noexcept {
  const int8x16x2_t evens = vzipq_s8(bytes.at[0], bytes.at[2]);
  const int8x16x2_t odds = vzipq_s8(bytes.at[1], bytes.at[3]);
  const int8x16x2_t low = vzipq_s8(evens.val[0], odds.val[0]);
  const int8x16x2_t high = vzipq_s8(evens.val[1], odds.val[1]);
  return {{BitCast<I32>(low.val[0]), BitCast<I32>(low.val[1]), BitCast<I32>(high.val[0]),
           BitCast<I32>(high.val[1])}};
}

struct TableInRegisters {
  uint8x16x4_t first, second, third, fourth;
};
/// The barrier keeps GCC from loading it again for each use.
inline TableInRegisters LoadTable(const std::uint8_t* table) noexcept {
  const auto quarter = [table](std::size_t first) {
    uint8x16x4_t entries = vld1q_u8_x4(table + first);
#if !defined(__clang__)
    __asm__("" : "+w"(entries));
#endif
    return entries;
  };
  return {quarter(0), quarter(64), quarter(128), quarter(192)};
}
inline U8 LookUp(const TableInRegisters& table, U8 indices) noexcept {
  // An instruction takes 64 entries, and leaves alone the lanes whose index is beyond them.
  uint8x16_t result = vqtbl4q_u8(table.first, indices);
  result = vqtbx4q_u8(result, table.second, indices ^ 64);
  result = vqtbx4q_u8(result, table.third, indices ^ 128);
  return vqtbx4q_u8(result, table.fourth, indices ^ 192);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
