// Exact ways to quantize with less work than the definition. All are for codes of up to 8 bits, and
// scales for which IsOrdinaryScale holds.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/quantize_lanes.hpp"
#include "quantmath/quantize/quantize.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// value / scale as fma(value, high, value * low), where high + low is 1 / scale to 48 bits.
///
/// The result is not always the quotient, but it matters only on which side of a tie k + 1/2 it
/// falls, or whether on it. Powers of two scale every term exactly, so that depends on k and the 23
/// fraction bits of the scale alone, and all those cases have been compared with division for
/// k < 256 (tests/sweeps). It is wrong for wider codes, and if the zero point is added first.
class SplitReciprocal {
 public:
  template <class Convention, class Code>
  static constexpr bool kSupports =
      kIsa.fused_multiply_add && kIsIntegerUpTo<8, Code> &&
      Convention::kScaling == Scaling::Divide && Convention::kOffset != Offset::BeforeRounding;

  /// The comparison finds 22 fractions that fail, all with bits 2 to 15 set.
  static bool Accepts(QuantizationParams params) noexcept {
    return IsOrdinaryScale(params.scale) && (~BitCast<std::uint32_t>(params.scale) & 0xFFFC) != 0;
  }

  SplitReciprocal() = default;
  explicit SplitReciprocal(float scale) noexcept : SplitReciprocal(Splat(scale)) {}
  QUANTMATH_DETAIL_INLINE explicit SplitReciprocal(F32 scale) noexcept {
    // High is strictly nearer to zero than 1 / scale: with a low of its sign, an infinite value
    // stays infinite. The remainder 1 - high * scale is exact.
    const auto negated = BitCast<F32>(BitCast<I32>(scale) ^ INT32_MIN);
    const F32 nearest = Quotient(Splat(1.0f), scale);
    const I32 not_below = Mask(BitCast<I32>(MultiplyAdd(nearest, negated, Splat(1.0f))) <= 0);
    high_ = BitCast<F32>(BitCast<I32>(nearest) + not_below);
    low_ = Quotient(MultiplyAdd(high_, negated, Splat(1.0f)), scale);
  }

  F32 operator()(F32 value) const noexcept {
    return MultiplyAdd(value, high_, Product(value, low_));
  }

 private:
  F32 high_, low_;
};

// The next two are attempts. Each turns values into codes, one to a byte, and notes in `doubt`
// whether any could be wrong. If IsCertain(doubt) is then false, the caller redoes them all.
// One that is made from registers of parameters holds an attempt for each lane, which OfLane gives.

/// FactorOf, lane by lane.
template <class Convention>
QUANTMATH_DETAIL_INLINE F32 FactorsOf(F32 scales, float times) noexcept {
  return kIsByFactor<Convention> ? Product(Splat(times), scales) : Quotient(Splat(times), scales);
}

/// For any convention. Estimates value / scale + zero_point + 1/2 in 16.16 fixed point,
/// whose whole part is the code unless the value is near a tie.
template <class Convention, class Code>
class EstimateAttempt {
 public:
  /// The least fraction seen, in the low byte of each 16-bit lane.
  using Doubt = U8;
  static Doubt NoDoubt() noexcept { return BitCast<U8>(I16{} - 1); }
  static bool IsCertain(Doubt doubt) noexcept {
    return !Any(BitCast<I8>((BitCast<I16>(doubt) & 0xFF) <= std::int16_t{2 * kMargin}));
  }

  explicit EstimateAttempt(QuantizationParams params) noexcept
      : EstimateAttempt(Splat(params.scale), Splat(params.zero_point)) {}
  EstimateAttempt(F32 scales, I32 zero_points) noexcept
      : factor_(FactorsOf<Convention>(scales, 0x1p16f)),
        offset_(ToFloats(ShiftLeft(zero_points - kLowered, 16) + (0x8000 + kMargin))) {}

  [[nodiscard]] EstimateAttempt OfLane(std::size_t lane) const noexcept {
    return {Splat(factor_[lane]), Splat(offset_[lane])};
  }

  template <std::size_t N, class Bounds>
  QUANTMATH_DETAIL_INLINE U8 operator()(const Group<F32, N>& values, Bounds bounds,
                                        Doubt& doubt) const noexcept {
    // NaN and overflow saturate, or else have the fraction 0, as a tie does.
    Group<I16, N> fixed;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      fixed.at[r] = BitCast<I16>(RoundUnchecked(MultiplyAdd(values.at[r], factor_, offset_)));
    }
    // Narrowing both halves of a lane leaves the saturated code in the high byte, and in the low
    // byte the fraction, which stays small only if it was.
    const I8 first = Narrow(fixed.at[0], fixed.at[1 % N]);
    const I8 second = Narrow(fixed.at[2 % N], fixed.at[3 % N]);
    doubt = Min(doubt, Min(BitCast<U8>(first), BitCast<U8>(second)));
    const I8 lowered = Narrow(BitCast<I16>(first) >> 8, BitCast<I16>(second) >> 8);
    return FinishBytes<Code>(BitCast<U8>(lowered) ^ kLowered, bounds);
  }

 private:
  EstimateAttempt(F32 factor, F32 offset) noexcept : factor_(factor), offset_(offset) {}

  // How far the estimate can be from what the convention rounds, in quarters of 2^-16, for the
  // under 256 steps that do not saturate: 4 for our 1 / scale, 2 for our product unless it is
  // fused, 1 for our sum, 2 for its conversion, 2 for their quotient or product, and 2 for their
  // sum if they have one. If they multiply, their 1 / scale is ours, and the 4 are to spare. An
  // estimate further than that from a tie is on the right side of it, whichever way ties go.
  static constexpr int kError = 4 + (kIsa.fused_multiply_add ? 0 : 2) + 1 + 2 + 2 +
                                (Convention::kOffset == Offset::BeforeRounding ? 2 : 0);
  static constexpr int kMargin = kError / 4;
  static constexpr std::uint8_t kLowered = kIsUnsignedByte<Code> ? 128 : 0;

  F32 factor_, offset_;
};

/// For even(x * (1 / s)) + z alone. It is that formula without the care for NaN and overflow, which
/// would show as the lowest int16.
template <class Convention, class Code>
class UncheckedAttempt {
 public:
  /// The least number of steps seen.
  using Doubt = I16;
  static Doubt NoDoubt() noexcept { return I16{}; }
  static bool IsCertain(Doubt doubt) noexcept {
    return !Any(BitCast<I8>(doubt == std::int16_t{INT16_MIN}));
  }

  explicit UncheckedAttempt(QuantizationParams params) noexcept
      : UncheckedAttempt(Splat(params.scale), Splat(params.zero_point)) {}
  UncheckedAttempt(F32 scales, I32 zero_points) noexcept
      : factor_(FactorsOf<Convention>(scales, 1)), zero_point_(zero_points) {}

  [[nodiscard]] UncheckedAttempt OfLane(std::size_t lane) const noexcept {
    return {Splat(zero_point_[lane]), Splat(factor_[lane])};
  }

  template <std::size_t N, class Bounds>
  QUANTMATH_DETAIL_INLINE U8 operator()(const Group<F32, N>& values, Bounds bounds,
                                        Doubt& doubt) const noexcept {
    Group<I32, N> steps;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      steps.at[r] = RoundUnchecked(Product(values.at[r], factor_));
    const Group<I16, 2> shorts = NarrowGroup(steps);
    doubt = Min(doubt, Min(shorts.at[0], shorts.at[1]));
    return ToByteCodes<Code>(steps, Repeat<N>(zero_point_), bounds);
  }

 private:
  UncheckedAttempt(I32 zero_point, F32 factor) noexcept
      : factor_(factor), zero_point_(zero_point) {}

  F32 factor_;
  I32 zero_point_;
};

template <class Convention, class Code>
using AttemptFor = std::conditional_t<
    kFollows<Convention, Formula<Scaling::Reciprocal, Ties::Even, Offset::AfterRounding>>,
    UncheckedAttempt<Convention, Code>, EstimateAttempt<Convention, Code>>;

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
