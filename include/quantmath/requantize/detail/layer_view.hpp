// The form in which a layer's multipliers and bias reach a loop, and the scalar function of each of
// its channels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/integers.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"

namespace quantmath::detail {

/// How the accumulators of each channel become codes. A Requantizer holds one, so it is plain data
/// that all targets share.
template <class Multiplier, class Accumulator>
struct LayerView {
  std::size_t channels;
  const Accumulator* bias;  ///< Null for none.
  std::int32_t zero_point;
  Limits limits;
  bool all_below_quarter;  ///< Whether IsBelowQuarter holds for every multiplier.
  // The multipliers are in the first of these three forms that is not null.
  const std::int32_t *multipliers, *shifts;
  const Multiplier* each;
  Multiplier shared;
};

inline namespace QUANTMATH_DETAIL_TARGET {

template <class Rule, class Accumulator = std::int32_t>
using LayerFor = LayerView<MultiplierFor<Rule>, Accumulator>;

template <class Multiplier, class Accumulator>
constexpr Multiplier MultiplierOf(const LayerView<Multiplier, Accumulator>& layer,
                                  std::size_t channel) noexcept {
  if constexpr (std::is_same_v<Multiplier, FixedPointMultiplier>) {
    if (layer.shifts != nullptr) return {layer.multipliers[channel], layer.shifts[channel]};
  }
  return layer.each != nullptr ? layer.each[channel] : layer.shared;
}

template <class Layer>
constexpr auto BiasOf(const Layer& layer, std::size_t channel) noexcept {
  return layer.bias != nullptr ? layer.bias[channel] : 0;
}

/// Whether every channel has the same multiplier and no bias, so that channels do not matter.
template <class Layer>
constexpr bool IsUniform(const Layer& layer) noexcept {
  return layer.channels == 1 && layer.bias == nullptr;
}

/// The function from a channel's accumulators to its codes.
template <class Rule, class Accumulator>
auto ChannelDefinition(const LayerFor<Rule, Accumulator>& layer, std::size_t channel) noexcept {
  OutputStage<MultiplierFor<Rule>> stage{MultiplierOf(layer, channel), layer.zero_point,
                                         layer.limits};
  return [stage, bias = BiasOf(layer, channel)](Accumulator accumulator) {
    return Requantized(SaturatingSum(accumulator, bias), stage, Rule{});
  };
}

/// Fast path for a channel without vectors: it needs no 64-bit work but the product. It gives up
/// for multipliers of a quarter or more, and for codes wider than 16 bits. On a Cortex-M4, QEMU
/// counts 1.8 times as many instructions without it, for a 4 x 64 tile.
///
/// Why it is exact: see BelowQuarterRescaler, whose steps these are. It does not clamp.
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

/// Calls visit(make), where make(channel) is ChannelDefinition or its fast path.
template <class Rule, class Code, class Accumulator, class Visit>
QUANTMATH_DETAIL_INLINE void WithChannels(const LayerFor<Rule, Accumulator>& layer,
                                          Visit visit) noexcept {
  if constexpr (BelowQuarterChannel<Rule>::kSupports && kIsShortCode<Code>) {
    if (layer.all_below_quarter) {
      return visit([&, zero_point = layer.zero_point, low = layer.limits.min,
                    high = layer.limits.max](std::size_t c) {
        return [=, steps = BelowQuarterChannel<Rule>(MultiplierOf(layer, c), BiasOf(layer, c))](
                   std::int32_t x) { return Clamp(steps(x, zero_point), low, high); };
      });
    }
  }
  visit([&](std::size_t channel) { return ChannelDefinition<Rule>(layer, channel); });
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
