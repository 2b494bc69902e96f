// The form in which a layer's multipliers and bias reach a loop, and the scalar function of each of
// its channels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/integers.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {

/// What the fast paths need to know of a layer.
struct LayerSizes {
  std::int32_t exponent;  ///< The greatest ExponentOf its multipliers, or more.
  bool has_small_bias;    ///< Whether all of it is known to be kSmallAddends.
};
inline constexpr LayerSizes kUnknownSizes{INT32_MAX, false};

/// How the accumulators of each channel become codes. A Requantizer holds one, so it is plain data
/// that all targets share.
template <class Multiplier, class Accumulator>
struct LayerView {
  std::size_t channels;
  const Accumulator* bias;  ///< Null for none.
  std::int32_t zero_point;
  Limits limits;
  LayerSizes sizes;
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
/// Why it is exact: these are the merged steps of rescale_lanes.hpp. Their `half` lies wholly in
/// the high word, so it can be added there. It does not clamp.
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
    if (layer.sizes.exponent < -1) {
      return visit([&, zero_point = layer.zero_point, low = layer.limits.min,
                    high = layer.limits.max](std::size_t c) {
        return [=, steps = BelowQuarterChannel<Rule>(MultiplierOf(layer, c), BiasOf(layer, c))](
                   std::int32_t x) { return Clamp(steps(x, zero_point), low, high); };
      });
    }
  }
  visit([&](std::size_t channel) { return ChannelDefinition<Rule>(layer, channel); });
}

namespace plain {

/// The greatest ExponentOf the multipliers, if a quick look shows that all are valid; else
/// INT32_MAX.
template <class Layer>
constexpr std::int32_t ExponentIfValid(const Layer& /*layer*/) noexcept {
  return INT32_MAX;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The least and the greatest of each lane. Requires a register of words.
QUANTMATH_DETAIL_INLINE Group<I32, 2> EndsOfWords(const void* start, std::size_t count) noexcept {
  const auto at = [start](std::size_t i) {
    return LoadRegister<I32>(static_cast<const char*>(start) + 4 * i);
  };
  I32 least = at(count - kLanes);
  I32 greatest = least;
  std::size_t i = 0;
  for (; i + kGroupSize <= count; i += kGroupSize) {
    const I32 words[] = {at(i), at(i + kLanes), at(i + 2 * kLanes), at(i + 3 * kLanes)};
    least = Min(least, Min(Min(words[0], words[1]), Min(words[2], words[3])));
    greatest = Max(greatest, Max(Max(words[0], words[1]), Max(words[2], words[3])));
  }
  for (; i + kLanes < count; i += kLanes) {
    least = Min(least, at(i));
    greatest = Max(greatest, at(i));
  }
  return {{least, greatest}};
}

/// Fast path for checking the multipliers, which reads them as plain words. It gives up for a
/// pruned channel, whose shift must not count. 3.7 times as fast on AVX2, for one row of 256
/// channels.
template <class Multiplier, class Accumulator>
QUANTMATH_DETAIL_INLINE std::int32_t ExponentIfValid(
    const LayerView<Multiplier, Accumulator>& layer) noexcept {
  if (layer.channels < kLanes) return INT32_MAX;
  if constexpr (std::is_same_v<Multiplier, float>) {
    // The bits of positive floats are in order, and those of negative ones are negative.
    const Group<I32, 2> ends = EndsOfWords(layer.each, layer.channels);
    const auto largest = BitCast<float>(ReduceMax(ends.at[1]));
    if (!Any(BitCast<I8>(ends.at[0] < 0)) && IsFinite(largest)) return ExponentOf(largest);
  } else if constexpr (std::is_same_v<Multiplier, FixedPointMultiplier>) {
    I32 too_low;
    I32 shifts;
    if (layer.shifts != nullptr) {
      const Group<I32, 2> ends = EndsOfWords(layer.shifts, layer.channels);
      too_low = Mask(EndsOfWords(layer.multipliers, layer.channels).at[0] < 1) |
                Mask(ends.at[0] < kShifts.min);
      shifts = ends.at[1];
    } else {
      const Group<I32, 2> ends = EndsOfWords(layer.each, 2 * layer.channels);
      const I32 is_shift = FromLanes([](std::size_t lane) { return -static_cast<Word>(lane % 2); });
      too_low = Mask(ends.at[0] < ((is_shift & (kShifts.min - 1)) + 1));
      shifts = (ends.at[1] & is_shift) | (~is_shift & kShifts.min);
    }
    const std::int32_t greatest = ReduceMax(shifts);
    if (!Any(BitCast<I8>(too_low)) && greatest <= kShifts.max) return greatest;
  }
  return INT32_MAX;
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
