// Double rounding in one step, for the loops that have no instruction for each of its two.
//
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

#include <cstdint>

#include "quantmath/requantize/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr std::int32_t kNudge = std::int32_t{1} << 30;

template <class Rule>
inline constexpr bool kRoundsTwice = kIsOneOf<Rule, DoubleRounding, DoubleRoundingUp>;

/// Adds a bias with saturation, rescales, and adds a zero point of up to 16 bits, with no 64-bit
/// work but the product. It is for multipliers below a quarter, whose half lies wholly in the
/// product's high word. A zero multiplier gives 0 whatever its shift is taken to be.
template <class Rule>
class BelowQuarterChannel {
 public:
  static constexpr bool kSupports = kRoundsTwice<Rule> || std::is_same_v<Rule, SingleRounding>;

  // The two constants that take work, for those who keep them.
  static constexpr std::int32_t MostFor(std::int32_t bias) noexcept {
    return INT32_MAX - (bias ^ (bias >> 31)) + (bias >> 31);
  }
  static constexpr std::int32_t ShiftFor(FixedPointMultiplier pair) noexcept {
    return Max<std::int32_t>(-2 - pair.shift, 0);
  }

  constexpr BelowQuarterChannel(std::int32_t multiplier, std::int32_t shift, std::int32_t bias,
                                std::int32_t most) noexcept
      : sign_(bias >> 31), most_(most), bias_(bias), multiplier_(multiplier), shift_(shift) {}
  constexpr BelowQuarterChannel(FixedPointMultiplier pair, std::int32_t bias) noexcept
      : BelowQuarterChannel(pair.multiplier, ShiftFor(pair), bias, MostFor(bias)) {}

  constexpr std::int32_t operator()(std::int32_t accumulator,
                                    std::int32_t zero_point) const noexcept {
    const std::int32_t x = (Min(accumulator ^ sign_, most_) ^ sign_) + bias_;
    const std::int32_t down = std::is_same_v<Rule, DoubleRounding> ? x & INT32_MIN : 0;
    const std::int32_t nudge = kRoundsTwice<Rule> ? kNudge | down : 0;
    const auto high = static_cast<std::int32_t>((std::int64_t{x} * multiplier_ + nudge) >> 32);
    return ((high >> shift_) + (2 * zero_point + 1)) >> 1;
  }

 private:
  std::int32_t sign_;  ///< Of the bias. Flipped by it, an accumulator can only be too great.
  std::int32_t most_, bias_, multiplier_, shift_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
