// Rescale, lane by lane. A rescaler is made from multipliers, one for all lanes or one for each,
// and does once whatever does not depend on the value.
//
// Without an instruction for each step of double rounding, the two steps are merged into one.
// For a right shift by n, with p = value * multiplier:
//
//   the first step is    h = floor((p + 2^30) / 2^31),
//   the second           floor((h + 2^(n - 1) - a) / 2^n),  where a is 1 for a tie that goes down.
//
// An integer moves into a floor unchanged, and nested floors of quotients are one floor, so this is
//
//   floor((p + half + nudge) / 2^(31 + n)),  with half = 2^(30 + n) and nudge = 2^30 - a * 2^31.
//
// Single rounding is the same with no nudge. kDoubleRoundingUp has a = 0. kDoubleRounding has a = 1
// for h < 0; the sign of p will do, since it differs only for h = 0, which gives 0 either way.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/rescale.hpp"
#include "quantmath/simd/simd.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr std::int32_t kNudge = std::int32_t{1} << 30;

template <class Rule>
inline constexpr bool kRoundsTwice = kIsOneOf<Rule, DoubleRounding, DoubleRoundingUp>;

/// Whether the rule's multipliers have a shift, which can show that they are small.
template <class Rule>
inline constexpr bool kHasShift = std::is_same_v<MultiplierFor<Rule>, FixedPointMultiplier>;

/// Whether the multiplier is below 1/2 by its shift alone, so that no result can overflow.
constexpr bool IsBelowHalf(FixedPointMultiplier multiplier) noexcept {
  return multiplier.shift < 0;
}

/// Whether it is below 1/4 by its shift alone, or is the zero of a pruned channel.
constexpr bool IsBelowQuarter(FixedPointMultiplier multiplier) noexcept {
  return multiplier.shift < -1 || multiplier.multiplier == 0;
}
constexpr bool IsBelowQuarter(float /*multiplier*/) noexcept { return false; }
constexpr bool IsBelowQuarter(double /*multiplier*/) noexcept { return false; }

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// What is known of all the multipliers that a rescaler gets; see IsBelowHalf and IsBelowQuarter.
enum class Magnitude { Any, BelowHalf, BelowQuarter };

/// Adds `up`, or `down` where the rule nudges a negative product away from zero.
template <class Rule>
QUANTMATH_DETAIL_INLINE Wide AddBySign(Wide product, Wide down, Wide up) noexcept {
  if constexpr (std::is_same_v<Rule, DoubleRounding>) {
    up = {SelectBySign(product.first, down.first, up.first),
          SelectBySign(product.second, down.second, up.second)};
  }
  return {product.first + up.first, product.second + up.second};
}

/// The merged steps in 64-bit lanes. Shift is int32_t if all lanes have the same one, else I32.
///
/// kBelowHalf is the fast path for multipliers below a half: it does not saturate, since their
/// results cannot overflow. 2.0 times as fast as the general path on AVX2, for Requantize to int8.
template <class Rule, bool kBelowHalf, class Shift>
class WideRescaler {
 public:
  WideRescaler() = default;
  QUANTMATH_DETAIL_INLINE WideRescaler(I32 multiplier, Shift shift) noexcept
      : multiplier_(multiplier),
        left_(Max<Shift>(shift + 1, Shift{})),
        right_(Max<Shift>(~shift, Shift{})) {
    Wide half;
    Wide nudge;
    if constexpr (std::is_same_v<Shift, I32>) {
      const I32 position = 30 - shift;
      const auto bit = ShiftLeft(Splat(1), position & 31);
      half = Join(bit & Mask(position < 32), bit & Mask(position >= 32));
      nudge = Join(kRoundsTwice<Rule> ? Mask(shift < 0) & kNudge : I32{}, I32{});
    } else {
      half.first = half.second = I64{} + (std::int64_t{1} << (30 - shift));
      nudge.first = nudge.second =
          I64{} + (kRoundsTwice<Rule> && (kBelowHalf || shift < 0) ? kNudge : 0);
    }
    upward_ = {half.first + nudge.first, half.second + nudge.second};
    downward_ = {half.first - nudge.first, half.second - nudge.second};
  }
  /// From the constants that a Panel keeps. Requires kBelowHalf.
  QUANTMATH_DETAIL_INLINE WideRescaler(I32 multiplier, Shift right, const Wide& upward,
                                       const Wide& downward) noexcept
      : multiplier_(multiplier), left_{}, right_(right), upward_(upward), downward_(downward) {}

  QUANTMATH_DETAIL_INLINE I32 operator()(I32 value) const noexcept {
    const Wide sum = AddBySign<Rule>(MultiplyWide(value, multiplier_), downward_, upward_);
    // Taking the high words shifts right by 32. Of the 31 - shift wanted, that leaves some to do,
    // or some to undo, which brings back low bits and can overflow.
    I32 high = HighWords(sum);
    if constexpr (!kBelowHalf) {
      const I32 joined = ShiftLeft(high, left_) |
                         ShiftRightLogical(ShiftRightLogical(LowWords(sum), 1), 31 - left_);
      high = ShiftRight(joined, left_) == high ? joined : (high >> 31) ^ INT32_MAX;
    }
    return ShiftRight(high, right_);
  }

 private:
  I32 multiplier_;
  Shift left_, right_;
  Wide upward_, downward_;
};

/// Fast path for a multiplier in each lane, if all are below a quarter: it has half as many
/// constants to load for each register of channels. 1.7 times as fast as the general path on AVX2,
/// for a layer of 256 channels.
///
/// Why it is exact: `half` lies wholly in the high word, so it can be added there. A zero
/// multiplier gives 0 whatever its shift is taken to be.
template <class Rule>
class BelowQuarterRescaler {
 public:
  BelowQuarterRescaler() = default;
  QUANTMATH_DETAIL_INLINE BelowQuarterRescaler(I32 multiplier, I32 shift) noexcept
      : multiplier_(multiplier),
        right_(Max(~shift, Splat(1))),
        half_(ShiftLeft(Splat(1), right_ - 1)) {}

  QUANTMATH_DETAIL_INLINE I32 operator()(I32 value) const noexcept {
    const I64 nudge = I64{} + (kRoundsTwice<Rule> ? kNudge : 0);
    const Wide sum =
        AddBySign<Rule>(MultiplyWide(value, multiplier_), {-nudge, -nudge}, {nudge, nudge});
    return ShiftRight(HighWords(sum) + half_, right_);
  }

 private:
  I32 multiplier_, right_, half_;
};

/// The two steps as they are, for multipliers below a half, where the instruction set has both.
template <class Rule, class Register = I32>
class SteppedRescaler {
 public:
  SteppedRescaler() = default;
  template <class Shift>
  QUANTMATH_DETAIL_INLINE SteppedRescaler(Register multiplier, Shift shift) noexcept
      : multiplier_(multiplier), shift_(Splat(shift)) {}

  QUANTMATH_DETAIL_INLINE I32 operator()(Register value) const noexcept {
    if constexpr (kRoundsTwice<Rule>) {
      const I32 high = RoundingDoublingHighMul(value, multiplier_);
      // One less sends a negative tie away from zero and moves nothing else. It cannot wrap: a
      // multiplier below 2^31 keeps `high` above INT32_MIN.
      return RoundingShift(std::is_same_v<Rule, DoubleRounding> ? high + (high >> 31) : high,
                           shift_);
    } else {
      // The bits that the first step drops lie below the one that decides the rounding.
      return RoundingShift(DoublingHighMul(value, multiplier_), shift_);
    }
  }

 private:
  Register multiplier_, shift_;
};

/// A subnormal multiplier gives 0 whether it is flushed or not.
struct FloatRescaler {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 value) const noexcept {
    return RoundEven(Product(ToFloats(value), multiplier));
  }

  F32 multiplier;
};

/// The fastest rescaler for fixed-point multipliers in lanes.
template <class Rule, Magnitude kMagnitude, class Shift>
QUANTMATH_DETAIL_INLINE auto MakeRescaler(I32 multiplier, Shift shift) noexcept {
  // A 15-bit multiplier with 16 zeros appended makes kWideAccumulator a single rounding.
  if constexpr (std::is_same_v<Rule, WideAccumulator>) multiplier = Shorten(multiplier) << 16;
  if constexpr (kMagnitude != Magnitude::Any && kIsa.rounding_multiply) {
    return SteppedRescaler<Rule>(multiplier, shift);
  } else if constexpr (kMagnitude == Magnitude::BelowQuarter) {
    return BelowQuarterRescaler<Rule>(multiplier, shift);
  } else {
    return WideRescaler < Rule, kMagnitude == Magnitude::BelowHalf, Shift > (multiplier, shift);
  }
}

/// The fastest rescaler for one multiplier in all lanes.
template <class Rule, Magnitude kMagnitude>
QUANTMATH_DETAIL_INLINE auto MakeRescaler(MultiplierFor<Rule> multiplier) noexcept {
  if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
    return FloatRescaler{Splat(multiplier)};
  } else {
    return MakeRescaler<Rule, kMagnitude>(Splat(multiplier.multiplier), multiplier.shift);
  }
}

template <class Rule, Magnitude kMagnitude>
using RescalerFor = decltype(MakeRescaler<Rule, kMagnitude>(MultiplierFor<Rule>{}));

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
