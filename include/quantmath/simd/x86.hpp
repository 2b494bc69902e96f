// The primitives that are the same for SSE2 and AVX2.
#pragma once

#include "quantmath/simd/primitives.hpp"

#if defined(QUANTMATH_DETAIL_SSE2) || defined(QUANTMATH_DETAIL_AVX2)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline F32 Sum(F32 a, F32 b) noexcept { return Barrier(a + b); }
inline F32 Difference(F32 a, F32 b) noexcept { return Barrier(a - b); }
inline F32 Product(F32 a, F32 b) noexcept { return Barrier(a * b); }
inline F32 ToFloats(I32 a) noexcept { return __builtin_convertvector(a, F32); }

inline F32 Quotient(F32 a, F32 b) noexcept {
  F32 result;
  QUANTMATH_DETAIL_SSE("divps", result, a, b);
  return result;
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

inline I32 RoundEven(F32 a) noexcept { return MendConversion(RoundUnchecked(a), a); }
inline I32 RoundAway(F32 a) noexcept { return MendConversion(Truncate(AwayByHalf(a)), a); }

template <Ties kTies>
QUANTMATH_DETAIL_INLINE I32 RoundSmall(F32 a) noexcept {
  I32 is_number;
  I32 capped;  // What is too negative converts to INT32_MIN as it should.
  QUANTMATH_DETAIL_SSE("cmpordps", is_number, BitCast<I32>(a), a);
  QUANTMATH_DETAIL_SSE("minps", capped, BitCast<I32>(a), Splat(0x1p22f));
  // Below 2^22 the last bit of a tie is 0. Setting it moves a tie away from zero, and moves no
  // other value past a tie.
  return RoundUnchecked(BitCast<F32>((capped & is_number) | (kTies == Ties::Away ? 1 : 0)));
}

inline I8 NarrowToSigns(I32 a, I32 b, I32 c, I32 d) noexcept {
  return Narrow(Narrow(a, b), Narrow(c, d));
}

class SaturatingAdder {
 public:
  SaturatingAdder() = default;
  explicit SaturatingAdder(I32 b) noexcept
      : low_(INT32_MIN - Min(b, I32{})), high_(INT32_MAX - Max(b, I32{})), b_(b) {}
  I32 operator()(I32 a) const noexcept { return Clamp(a, low_, high_) + b_; }

 private:
  I32 low_, high_, b_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
