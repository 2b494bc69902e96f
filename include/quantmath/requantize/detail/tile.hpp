// The forms in which a layer's accumulators, multipliers and bias reach a loop.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/bits.hpp"
#include "quantmath/core/types.hpp"

namespace quantmath::detail {

/// The multiplier and bias of each channel of a layer. A Requantizer holds one, so it is plain data
/// that all targets share.
template <class Multiplier, class Accumulator>
struct Channels {
  std::size_t count;
  const Multiplier* each;           ///< One per channel; or else
  const std::int32_t* multipliers;  ///< these two, one per channel; or else
  const std::int32_t* shifts;
  Multiplier shared;        ///< this for all.
  const Accumulator* bias;  ///< Null for none.
  bool all_below_quarter;   ///< Whether IsBelowQuarter holds for every multiplier.
};

inline namespace QUANTMATH_DETAIL_TARGET {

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

template <class Multiplier, class Accumulator>
constexpr Multiplier MultiplierOf(const Channels<Multiplier, Accumulator>& channels,
                                  std::size_t channel) noexcept {
  if constexpr (std::is_same_v<Multiplier, FixedPointMultiplier>) {
    if (channels.shifts != nullptr) {
      return {channels.multipliers[channel], channels.shifts[channel]};
    }
  }
  return channels.each != nullptr ? channels.each[channel] : channels.shared;
}

template <class Multiplier, class Accumulator>
constexpr Accumulator BiasOf(const Channels<Multiplier, Accumulator>& channels,
                             std::size_t channel) noexcept {
  return channels.bias != nullptr ? channels.bias[channel] : 0;
}

/// Rows of accumulators, and where their codes go. Column 0 is channel `first_channel`.
template <class Accumulator, class Code>
struct Tile {
  const Accumulator* accumulators;
  std::size_t accumulator_stride;
  Code* codes;
  std::size_t code_stride;
  std::size_t rows, columns, first_channel;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
