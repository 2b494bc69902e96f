// The forms in which arrays and their parameters reach a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/bits.hpp"
#include "quantmath/core/types.hpp"
#include "quantmath/elements/element.hpp"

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

/// The FloatColumn of each column of a product.
struct FloatColumns {
  const float* scales;
  const std::int32_t* sums;  ///< Null if all are 0.
  const float* bias;         ///< Null if all are 0.
  float greatest_scale;
  bool sums_are_short;  ///< Whether all are within kShortSums.
};

/// Times a zero point of 8 bits, such a sum fits int32_t.
inline constexpr Limits kShortSums{-(1 << 23), 1 << 23};

/// Rows of values that start `stride` apart.
template <class Value>
struct Matrix {
  const Value* values;
  std::size_t rows, columns, stride;
};

/// The least and the greatest OrderKey of each column.
struct ColumnExtremes {
  std::int32_t* lows;
  std::int32_t* highs;
};

/// The ranges of a batch of runs.
struct Reaches {
  static constexpr std::size_t kMost = 32;
  [[nodiscard]] Range At(std::size_t i) const noexcept { return {lows[i], highs[i]}; }

  float lows[kMost], highs[kMost];
};

struct ParamArrays {
  [[nodiscard]] QuantizationParams At(std::size_t index) const noexcept {
    return {LoadNumber(scales + index),
            zero_points != nullptr ? LoadNumber(zero_points + index) : 0};
  }
  [[nodiscard]] constexpr ParamArrays From(std::size_t index) const noexcept {
    return {scales + index, zero_points != nullptr ? zero_points + index : nullptr};
  }

  const float* scales;
  const std::int32_t* zero_points;  ///< Null if all are 0.
};

/// Whether `holds` is true of the first `count` parameters.
template <class Predicate>
QUANTMATH_DETAIL_INLINE bool AllParams(ParamArrays params, std::size_t count,
                                       Predicate holds) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    if (!holds(params.At(i))) return false;
  }
  return true;
}

/// A part of a tensor: `rows` rows of `width` elements, which start `stride` apart from element
/// `begin` on. In every row, column c has the parameters at c / run; the last run may be short.
struct Piece {
  std::size_t begin, rows, width, stride, run;
  ParamArrays params;
};

/// The elements [begin, end), each with its own parameters.
constexpr Piece OneRow(std::size_t begin, std::size_t end, ParamArrays params) noexcept {
  return {begin, 1, end - begin, end - begin, 1, params};
}

/// Narrow rows waste most of a register. Where they have no gaps, they are joined end to end into
/// rows of at most this many elements, and what belongs to each column is repeated to match.
inline constexpr std::size_t kJoinedWidth = 256;

/// How many rows to join. It is a power of two, so that joined rows are soon whole registers, and
/// leaves at least four of them to repay the repeating. Requires width > 0.
constexpr std::size_t RowsToJoin(std::size_t rows, std::size_t width) noexcept {
  std::size_t joined = 1;
  while (2 * joined * width <= kJoinedWidth && 8 * joined <= rows) joined *= 2;
  return joined;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
