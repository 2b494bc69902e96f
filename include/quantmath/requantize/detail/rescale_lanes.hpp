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

/// Whether the multiplier is below 1/2, by its shift alone if it has one. Then no result overflows.
constexpr bool IsBelowHalf(FixedPointMultiplier multiplier) noexcept {
  return multiplier.shift < 0;
}
constexpr bool IsBelowHalf(float multiplier) noexcept { return multiplier < 0.5f; }

/// A valid multiplier is below 2 to this power. The zero of a pruned channel gets the least.
constexpr std::int32_t ExponentOf(FixedPointMultiplier multiplier) noexcept {
  return multiplier.multiplier == 0 && multiplier.shift <= 0 ? kShifts.min : multiplier.shift;
}
template <class Float>
constexpr std::int32_t ExponentOf(Float multiplier) noexcept {
  return Decompose(multiplier).exponent + Format<Float>::kFractionBits + 1;
}

/// Added to a sum below 2^29, one of these cannot wrap around.
inline constexpr Limits kSmallAddends{-(1 << 30), 1 << 30};

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// What is known of all the multipliers that a rescaler gets.
enum class Magnitude { Any, BelowHalf };

/// Adds to accumulators, as a fast path may. Where saturating takes more than one instruction, it
/// wraps around instead, and notes whether each sum was in [-2^29, 2^29). For kSmallAddends, such a
/// sum is exact.
class SmallSums {
 public:
  static constexpr bool kSaturates = std::is_same_v<SaturatingAdder, InstructionAdder>;

  QUANTMATH_DETAIL_INLINE I32 Add(I32 accumulators, I32 addends) noexcept {
    if constexpr (kSaturates) return SaturatingAdder(addends)(accumulators);
    const U32 sums = BitCast<U32>(accumulators) + BitCast<U32>(addends);
    seen_ |= sums + (1U << 29);
    return BitCast<I32>(sums);
  }
  QUANTMATH_DETAIL_INLINE void Include(const SmallSums& other) noexcept {
    if constexpr (!kSaturates) seen_ |= other.seen_;
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE bool NeedsFallback() const noexcept {
    return !kSaturates && Any(BitCast<I8>(BitCast<I32>(seen_ >> 30) > 0));
  }

 private:
  U32 seen_{};
};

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

/// Fast path for a multiplier in each lane, if all are below 1 and the values are SmallSums. It
/// needs no 64-bit constants, so it takes little to set up. 1.9 times as fast as the general
/// path on AVX2, for a layer of 1,024 channels.
///
/// Why it is exact: the high word of 4 * p is floor(p / 2^30). The nudge is 1 or -1 of those, so it
/// can be added there. Adding the half is the same as stopping the shift one bit early, and
/// adding 1.
template <class Rule>
class SmallSumRescaler {
 public:
  SmallSumRescaler() = default;
  QUANTMATH_DETAIL_INLINE SmallSumRescaler(I32 multiplier, I32 shift) noexcept
      : multiplier_(multiplier), right_(-shift), down_(shift >> 31), up_(-down_) {}

  QUANTMATH_DETAIL_INLINE I32 operator()(I32 value) const noexcept {
    I32 high = HighWords(MultiplyWide(ShiftLeft(value, 2), multiplier_));
    if constexpr (std::is_same_v<Rule, DoubleRounding>) {
      high += Clamp(value, down_, up_);
    } else if constexpr (kRoundsTwice<Rule>) {
      high += up_;
    }
    return (ShiftRight(high, right_) + 1) >> 1;
  }

 private:
  I32 multiplier_, right_;
  I32 down_, up_;  ///< The nudges: -1 and 1, or 0 where there is no right shift.
};

/// SmallSumRescaler for an instruction set with `unsigned_multiply`. There the shift is a second
/// multiplication, by a power of two. 1.6 times as fast on SSE2, for a layer of 1,024 channels.
///
/// Why it is exact: taken as unsigned, a negative value is 2^32 too great, and so its high word is
/// one multiplier too great. The word to be shifted is raised by 2^31, to make it positive.
template <class Rule, class Register = I32>
class UnsignedRescaler {
 public:
  UnsignedRescaler() = default;
  /// With a right shift of 31 every small sum gives 0, as it does with the multiplier 0.
  QUANTMATH_DETAIL_INLINE UnsignedRescaler(Register multiplier, Register shift) noexcept
      : multiplier_(multiplier & Mask(shift > -31)) {
    const auto power = [](I32 exponent) { return Truncate(BitCast<F32>((exponent + 127) << 23)); };
    const I32 right = Clamp(-shift, I32{}, Splat(30));  // A pruned channel may have any shift.
    const I32 nudge = kRoundsTwice<Rule> ? -(shift >> 31) : I32{};
    if_negative_ = BitCast<U32>(multiplier_) +
                   BitCast<U32>(std::is_same_v<Rule, DoubleRounding> ? 2 * nudge : I32{});
    raise_ = BitCast<U32>((power(right) + nudge) ^ INT32_MIN);
    raised_by_ = power(30 - right);
  }

  QUANTMATH_DETAIL_INLINE I32 operator()(Register value) const noexcept {
    const U32 high = MultiplyHighUnsigned(ShiftLeft(value, 2), multiplier_) + raise_ -
                     (BitCast<U32>(value >> 31) & if_negative_);
    return BitCast<I32>(MultiplyHighUnsigned(BitCast<Register>(high), ShiftLeft(raised_by_, 1))) -
           raised_by_;
  }

 private:
  Register multiplier_;
  U32 if_negative_, raise_;
  Register raised_by_;  ///< 2^31 after the shift.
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
///
/// kBelowOne is the fast path for multipliers whose products cannot overflow, and so need no
/// mending. 1.9 times as fast as the general path on AVX2, for Requantize to int8.
template <bool kBelowOne>
struct FloatRescaler {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 value) const noexcept {
    const F32 product = Product(ToFloats(value), multiplier);
    if constexpr (kBelowOne && !kIsa.saturating_round) return RoundUnchecked(product);
    return RoundEven(product);
  }

  F32 multiplier;
};

/// A 15-bit multiplier with 16 zeros appended makes kWideAccumulator a single rounding.
template <class Rule>
QUANTMATH_DETAIL_INLINE I32 FullWidth(I32 multiplier) noexcept {
  return std::is_same_v<Rule, WideAccumulator> ? Shorten(multiplier) << 16 : multiplier;
}

/// The fastest rescaler for fixed-point multipliers in lanes.
template <class Rule, Magnitude kMagnitude, class Shift>
QUANTMATH_DETAIL_INLINE auto MakeRescaler(I32 multiplier, Shift shift) noexcept {
  multiplier = FullWidth<Rule>(multiplier);
  if constexpr (kMagnitude != Magnitude::Any && kIsa.rounding_multiply) {
    return SteppedRescaler<Rule>(multiplier, shift);
  } else {
    return WideRescaler < Rule, kMagnitude == Magnitude::BelowHalf, Shift > (multiplier, shift);
  }
}

/// The fastest rescaler for one multiplier in all lanes.
template <class Rule, Magnitude kMagnitude>
QUANTMATH_DETAIL_INLINE auto MakeRescaler(MultiplierFor<Rule> multiplier) noexcept {
  if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
    return FloatRescaler<kMagnitude == Magnitude::BelowHalf>{Splat(multiplier)};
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
