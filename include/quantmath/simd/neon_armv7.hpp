// The primitives particular to 32-bit Arm, whose NEON has no division and converts only by
// truncation (saturating, with 0 for NaN).
#pragma once

#include "quantmath/simd/neon.hpp"

#if defined(QUANTMATH_DETAIL_NEON) && !defined(QUANTMATH_DETAIL_AARCH64)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr Capabilities kIsa = [] {
  Capabilities isa{};
  isa.rounding_multiply = isa.flushes_subnormals = true;
  isa.half_conversion = kNeonConvertsHalves;
  return isa;
}();

inline I32 RoundUnchecked(F32 a) noexcept { return RoundEven(a); }
inline I32 RoundAway(F32 a) noexcept { return vcvtq_s32_f32(AwayByHalf(a)); }
inline I32 RoundEven(F32 a) noexcept {
  // From 2^23 up floats are whole, so adding 2^23 to a smaller one rounds its fraction off.
  constexpr auto kWhole = BitCast<std::int32_t>(0x1p23f);
  const auto bits = BitCast<I32>(a);
  const auto shift =
      BitCast<F32>(((bits & INT32_MIN) | kWhole) & Mask((bits & INT32_MAX) < kWhole));
  return vcvtq_s32_f32(Difference(Sum(a, shift), shift));
}

inline std::int32_t ReduceMin(I32 a) noexcept {
  const int32x2_t pair = vmin_s32(vget_low_s32(a), vget_high_s32(a));
  return vget_lane_s32(vpmin_s32(pair, pair), 0);
}
inline std::int32_t ReduceMax(I32 a) noexcept { return ~ReduceMin(~a); }
inline I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept {
  const auto folded = [](I32 x) { return vmax_s32(vget_low_s32(x), vget_high_s32(x)); };
  return vcombine_s32(vpmax_s32(folded(a.at[0]), folded(a.at[1])),
                      vpmax_s32(folded(a.at[2]), folded(a.at[3])));
}

inline Group<I16, 2> WideDifference(I8 a, I8 b) noexcept {
  return {{vsubl_s8(vget_low_s8(a), vget_low_s8(b)), vsubl_s8(vget_high_s8(a), vget_high_s8(b))}};
}
inline Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept {
  return {{vmlal_s8(vmull_s8(vget_low_s8(a), vget_low_s8(a_weight)), vget_low_s8(b),
                    vget_low_s8(b_weight)),
           vmlal_s8(vmull_s8(vget_high_s8(a), vget_high_s8(a_weight)), vget_high_s8(b),
                    vget_high_s8(b_weight))}};
}

inline I8 LookUpNibbles(I8 table, I8 indices) noexcept {
  const int8x8x2_t halves{{vget_low_s8(table), vget_high_s8(table)}};
  return vcombine_s8(vtbl2_s8(halves, vget_low_s8(indices)),
                     vtbl2_s8(halves, vget_high_s8(indices)));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
