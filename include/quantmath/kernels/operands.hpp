// The forms in which parameters reach a kernel.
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
constexpr bool IsBelowHalf(float /*multiplier*/) noexcept { return false; }

/// Whether it is below 1/4 by its shift alone, or is the zero of a pruned channel.
constexpr bool IsBelowQuarter(FixedPointMultiplier multiplier) noexcept {
  return multiplier.shift < -1 || multiplier.multiplier == 0;
}
constexpr bool IsBelowQuarter(float /*multiplier*/) noexcept { return false; }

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

/// Rows of accumulators, and where their codes go. Column 0 is channel `first_channel`.
template <class Accumulator, class Code>
struct Tile {
  const Accumulator* accumulators;
  std::size_t accumulator_stride;
  Code* codes;
  std::size_t code_stride;
  std::size_t rows, columns, first_channel;
};

/// A scale and zero point for each element, from element `first` on. Null zero points are all 0.
struct LaneParams {
  const float* scales;
  const std::int32_t* zero_points;
  std::size_t first;
};

/// A scale and zero point for each column of rows that are `width` long; the last may be shorter.
struct ColumnParams {
  const float* scales;
  const std::int32_t* zero_points;
  std::size_t width;
};

/// A scale and zero point for each `length` elements; the last run may be shorter.
struct RunParams {
  const float* scales;
  const std::int32_t* zero_points;
  std::size_t length;
};

constexpr QuantizationParams ParamsAt(const float* scales, const std::int32_t* zero_points,
                                      std::size_t index) noexcept {
  return {scales[index], zero_points != nullptr ? zero_points[index] : 0};
}
constexpr QuantizationParams ParamsAt(LaneParams params, std::size_t element) noexcept {
  return ParamsAt(params.scales, params.zero_points, element - params.first);
}
constexpr QuantizationParams ParamsAt(QuantizationParams params, std::size_t /*element*/) noexcept {
  return params;
}

/// Calls visit(begin, end, params) for each stretch in which ParamsAt(params, element) applies.
template <class Params, class Visit>
QUANTMATH_DETAIL_INLINE void ForEachRun(std::size_t begin, std::size_t end, Params params,
                                        Visit visit) noexcept {
  if constexpr (std::is_same_v<Params, RunParams>) {
    for (std::size_t run = 0; begin < end; ++run) {
      const std::size_t stop = begin + Min(params.length, end - begin);
      visit(begin, stop, ParamsAt(params.scales, params.zero_points, run));
      begin = stop;
    }
  } else if constexpr (std::is_same_v<Params, ColumnParams>) {
    for (; begin < end; begin += params.width) {
      visit(begin, Min(begin + params.width, end),
            LaneParams{params.scales, params.zero_points, begin});
    }
  } else {
    visit(begin, end, params);
  }
}

// An elementwise operation is: combine the inputs' codes, less their zero points, into an int32,
// then requantize that. These are the ways to combine.

/// One input, with room for a fraction.
struct Shifted {
  std::int32_t zero_point, left_shift;
};

/// The product of the two inputs.
struct Multiplied {
  std::int32_t a_zero_point, b_zero_point;
};

/// The sum of the two inputs, once b has been brought to the scale of a.
struct Added {
  Shifted a, b;
  FixedPointMultiplier b_multiplier;  ///< It shrinks.
};

/// How an int32 becomes a code.
template <class Multiplier>
struct OutputStage {
  Multiplier multiplier;
  std::int32_t zero_point;
  Limits limits;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
