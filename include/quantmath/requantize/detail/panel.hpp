// What an Epilogue holds: the constants of a few neighbouring channels, for every back end that
// this kind of CPU has. It is plain data, so a file may use a panel that one with other flags made.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/detail/merged_rescale.hpp"

namespace quantmath::detail {

#if defined(QUANTMATH_DETAIL_X86_64)
inline constexpr std::size_t kWidestRegister = 64;
#else
inline constexpr std::size_t kWidestRegister = 16;
#endif

/// Whether this kind of CPU has vectors but no rounding multiply, and so rescales in 64-bit lanes.
#if defined(QUANTMATH_DETAIL_X86_64) || defined(__wasm__)
inline constexpr bool kRescalesWide = true;
#else
inline constexpr bool kRescalesWide = false;
#endif

/// A number for each channel, in both orders that a Wide can have.
template <std::size_t kCount>
struct WideNumbers {
  std::int64_t in_order[kCount];
  std::int64_t by_parity[2][kCount / 2];
};

/// What WideRescaler needs.
template <std::size_t kCount, bool kNeeded = kRescalesWide>
struct WideScaling {
  std::int32_t shifts[kCount];
  WideNumbers<kCount> upward, downward;
};
template <std::size_t kCount>
struct WideScaling<kCount, false> {};

template <class Multiplier, std::size_t kCount>
struct PanelScaling {
  Multiplier multipliers[kCount];
};

template <std::size_t kCount>
struct PanelScaling<FixedPointMultiplier, kCount> {
  std::int32_t multipliers[kCount], shifts[kCount];
  // For BelowQuarterChannel.
  std::int32_t scalar_most[kCount], scalar_shifts[kCount];
  WideScaling<kCount> wide;
  bool reaches_quarter, reaches_half;  ///< Whether any multiplier does.
};

/// Each array that vectors read fills whole registers of any width.
template <class Code, std::size_t kChannels, class Rule>
struct alignas(kWidestRegister) Panel {
  static constexpr std::size_t kWidestLanes = kWidestRegister / 4;
  static constexpr std::size_t kPadded =
      (kChannels + kWidestLanes - 1) / kWidestLanes * kWidestLanes;

  // The zero point and the limits, repeated.
  std::int16_t zero_point[kWidestRegister / 2];
  Code low[kWidestRegister], high[kWidestRegister];
  std::int32_t bias[kPadded];
  /// The accumulators to which the bias can be added without overflow.
  std::int32_t least[kPadded], most[kPadded];
  PanelScaling<MultiplierFor<Rule>, kPadded> scaling;
};

inline namespace QUANTMATH_DETAIL_TARGET {

template <class Rule, std::size_t kCount>
void SetFixedPoint(PanelScaling<FixedPointMultiplier, kCount>& scaling, std::size_t channel,
                   FixedPointMultiplier pair, std::int32_t bias) noexcept {
  // A zero multiplier gives 0 whatever its shift, so it gets one that every back end takes.
  if (pair.multiplier == 0) pair.shift = -2;
  // A 15-bit multiplier with 16 zeros appended makes kWideAccumulator a single rounding.
  if (std::is_same_v<Rule, WideAccumulator>) pair.multiplier = Shorten(pair.multiplier) << 16;
  scaling.multipliers[channel] = pair.multiplier;
  scaling.shifts[channel] = pair.shift;
  if (pair.shift >= -1) scaling.reaches_quarter = true;
  if (pair.shift >= 0) {
    scaling.reaches_half = true;
    return;
  }

  scaling.scalar_most[channel] = BelowQuarterChannel<Rule>::MostFor(bias);
  scaling.scalar_shifts[channel] = BelowQuarterChannel<Rule>::ShiftFor(pair);
  if constexpr (kRescalesWide) {
    const std::int64_t half = std::int64_t{1} << (30 - pair.shift);
    const std::int64_t nudge = kRoundsTwice<Rule> ? kNudge : 0;
    const auto set = [channel](WideNumbers<kCount>& numbers, std::int64_t number) {
      numbers.in_order[channel] = numbers.by_parity[channel % 2][channel / 2] = number;
    };
    scaling.wide.shifts[channel] = -1 - pair.shift;
    set(scaling.wide.upward, half + nudge);
    set(scaling.wide.downward, half - nudge);
  }
}

/// Prepares one channel of a panel that began as zeros.
template <class Code, std::size_t kChannels, class Rule>
void SetChannel(Panel<Code, kChannels, Rule>& panel, std::size_t channel,
                MultiplierFor<Rule> multiplier, std::int32_t bias) noexcept {
  panel.bias[channel] = bias;
  panel.least[channel] = INT32_MIN - Min<std::int32_t>(bias, 0);
  panel.most[channel] = INT32_MAX - Max<std::int32_t>(bias, 0);
  if constexpr (std::is_same_v<MultiplierFor<Rule>, FixedPointMultiplier>) {
    SetFixedPoint<Rule>(panel.scaling, channel, multiplier, bias);
  } else {
    panel.scaling.multipliers[channel] = multiplier;
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
