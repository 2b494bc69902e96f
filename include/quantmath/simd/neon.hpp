// The primitives that are the same for AArch64 and ARMv7 NEON.
#pragma once

#include "quantmath/simd/recipes.hpp"

#if defined(QUANTMATH_DETAIL_NEON)

#include <arm_neon.h>

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline F32 Sum(F32 a, F32 b) noexcept { return Barrier<F32>(vaddq_f32(a, b)); }
inline F32 Difference(F32 a, F32 b) noexcept { return Barrier<F32>(vsubq_f32(a, b)); }
inline F32 Product(F32 a, F32 b) noexcept { return Barrier<F32>(vmulq_f32(a, b)); }
inline F32 ToFloats(I32 a) noexcept { return vcvtq_f32_s32(a); }
inline I32 Truncate(F32 a) noexcept { return vcvtq_s32_f32(a); }

using SaturatingAdder = InstructionAdder;
inline I32 AddSaturating(I32 a, I32 b) noexcept { return vqaddq_s32(a, b); }
inline I16 AddSaturating(I16 a, I16 b) noexcept { return vqaddq_s16(a, b); }
inline bool Any(I8 mask) noexcept { return (BitCast<I64>(mask)[0] | BitCast<I64>(mask)[1]) != 0; }

inline I16 Narrow(I32 a, I32 b) noexcept { return vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)); }
inline I8 Narrow(I16 a, I16 b) noexcept { return vcombine_s8(vqmovn_s16(a), vqmovn_s16(b)); }
inline U8 NarrowUnsigned(I16 a, I16 b) noexcept {
  return vcombine_u8(vqmovun_s16(a), vqmovun_s16(b));
}
template <int kShift>
QUANTMATH_DETAIL_INLINE I16 NarrowAddingHalves(I32 a, I32 b) noexcept {
  const uint16x8x2_t halves = vuzpq_u16(BitCast<U16>(a), BitCast<U16>(b));
  return BitCast<I16>(vmlaq_n_u16(halves.val[1], halves.val[0], 1 << kShift));
}
inline I8 NarrowToSigns(I32 a, I32 b, I32 c, I32 d) noexcept {
  const auto high_halves = [](I32 x, I32 y) {
    return BitCast<I8>(vuzpq_s16(BitCast<I16>(x), BitCast<I16>(y)).val[1]);
  };
  return vuzpq_s8(high_halves(a, b), high_halves(c, d)).val[1];
}

template <class Byte>
QUANTMATH_DETAIL_INLINE int16x8_t WidenBytes(uint8x8_t bytes) noexcept {
  return std::is_signed_v<Byte> ? vmovl_s8(vreinterpret_s8_u8(bytes))
                                : vreinterpretq_s16_u16(vmovl_u8(bytes));
}

template <class Byte>
QUANTMATH_DETAIL_INLINE I32 LoadFourBytes(const Byte* source) noexcept {
  const uint8x8_t bytes = vreinterpret_u8_u32(vdup_n_u32(LoadRegister<std::uint32_t>(source)));
  return vmovl_s16(vget_low_s16(WidenBytes<Byte>(bytes)));
}
inline I32 LoadWidened(const std::int8_t* source) noexcept { return LoadFourBytes(source); }
inline I32 LoadWidened(const std::uint8_t* source) noexcept { return LoadFourBytes(source); }
inline I32 LoadWidened(const std::int16_t* source) noexcept {
  return vmovl_s16(LoadRegister<int16x4_t>(source));
}
inline I32 LoadWidened(const std::uint16_t* source) noexcept {
  return BitCast<I32>(vmovl_u16(LoadRegister<uint16x4_t>(source)));
}

template <class Byte>
Group<I32, 4> LoadWidenedGroup(const Byte* source) noexcept {
  const auto bytes = LoadRegister<U8>(source);
  const int16x8_t low = WidenBytes<Byte>(vget_low_u8(bytes));
  const int16x8_t high = WidenBytes<Byte>(vget_high_u8(bytes));
  return {{vmovl_s16(vget_low_s16(low)), vmovl_s16(vget_high_s16(low)),
           vmovl_s16(vget_low_s16(high)), vmovl_s16(vget_high_s16(high))}};
}

inline Group<I16, 2> Spread(I8 a) noexcept {
  return {{vshll_n_s8(vget_low_s8(a), 8), vshll_n_s8(vget_high_s8(a), 8)}};
}
inline U16 LoadBytesAsShorts(const std::uint8_t* source) noexcept {
  return vmovl_u8(LoadRegister<uint8x8_t>(source));
}

inline I16 MultiplyHigh(I16 a, I16 b) noexcept { return vshrq_n_s16(vqdmulhq_s16(a, b), 1); }
inline I16 RoundingDoublingHighMul(I16 a, I16 b) noexcept { return vqrdmulhq_s16(a, b); }
inline Group<I32, 2> MultiplyWidening(I16 a, I16 b) noexcept {
  return {
      {vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_s16(vget_high_s16(a), vget_high_s16(b))}};
}

inline Group<F32, 4> AddToTwoPow23(U8 bytes) noexcept {
  const uint8x16x2_t shorts = vzipq_u8(bytes, vdupq_n_u8(0));
  const uint16x8x2_t low = vzipq_u16(vreinterpretq_u16_u8(shorts.val[0]), vdupq_n_u16(0x4B00));
  const uint16x8x2_t high = vzipq_u16(vreinterpretq_u16_u8(shorts.val[1]), vdupq_n_u16(0x4B00));
  return {{BitCast<F32>(low.val[0]), BitCast<F32>(low.val[1]), BitCast<F32>(high.val[0]),
           BitCast<F32>(high.val[1])}};
}

inline Group<I32, 4> TransposeFours(const Group<I32, 4>& a) noexcept {
  const int32x4x2_t evens = vzipq_s32(a.at[0], a.at[2]);
  const int32x4x2_t odds = vzipq_s32(a.at[1], a.at[3]);
  const int32x4x2_t low = vzipq_s32(evens.val[0], odds.val[0]);
  const int32x4x2_t high = vzipq_s32(evens.val[1], odds.val[1]);
  return {{low.val[0], low.val[1], high.val[0], high.val[1]}};
}

inline Group<I32, 2> LoadPairs(const FixedPointMultiplier* source) noexcept {
  const int32x4x2_t parts = vuzpq_s32(LoadRegister<I32>(source), LoadRegister<I32>(source + 2));
  return {{parts.val[0], parts.val[1]}};
}

inline Wide MultiplyWide(I32 a, I32 b) noexcept {
  return {vmull_s32(vget_low_s32(a), vget_low_s32(b)),
          vmull_s32(vget_high_s32(a), vget_high_s32(b))};
}
inline Wide Join(I32 low, I32 high) noexcept {
  const int32x4x2_t words = vzipq_s32(low, high);
  return {BitCast<I64>(words.val[0]), BitCast<I64>(words.val[1])};
}
inline I32 LowWords(Wide a) noexcept {
  return vuzpq_s32(BitCast<I32>(a.first), BitCast<I32>(a.second)).val[0];
}
inline I32 HighWords(Wide a) noexcept {
  return vuzpq_s32(BitCast<I32>(a.first), BitCast<I32>(a.second)).val[1];
}
inline I64 SelectBySign(I64 sign, I64 if_negative, I64 otherwise) noexcept {
  return vbslq_s64(vreinterpretq_u64_s64(vshrq_n_s64(sign, 63)), if_negative, otherwise);
}

inline I32 DoublingHighMul(I32 a, I32 b) noexcept { return vqdmulhq_s32(a, b); }
inline I32 RoundingDoublingHighMul(I32 a, I32 b) noexcept { return vqrdmulhq_s32(a, b); }
inline I32 RoundingShift(I32 a, I32 shifts) noexcept { return vrshlq_s32(a, shifts); }

#if defined(QUANTMATH_DETAIL_AARCH64) || ((__ARM_FP & 2) && defined(__ARM_FP16_FORMAT_IEEE))
inline constexpr bool kNeonConvertsHalves = true;
inline F32 LoadHalves(const Float16* source) noexcept {
  return vcvt_f32_f16(vreinterpret_f16_u16(LoadRegister<uint16x4_t>(source)));
}
inline void StoreHalves(Float16* target, F32 a) noexcept {
  const uint16x4_t halves = vreinterpret_u16_f16(vcvt_f16_f32(a));
  std::memcpy(target, &halves, sizeof(halves));
}
inline Group<F32, 4> FromHalves(const Group<I16, 2>& spread) noexcept {
  const auto low = [](I16 a) { return vcvt_f32_f16(vreinterpret_f16_s16(vget_low_s16(a))); };
  const auto high = [](I16 a) { return vcvt_f32_f16(vreinterpret_f16_s16(vget_high_s16(a))); };
  return {{low(spread.at[0]), high(spread.at[0]), low(spread.at[1]), high(spread.at[1])}};
}
#else
inline constexpr bool kNeonConvertsHalves = false;
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
