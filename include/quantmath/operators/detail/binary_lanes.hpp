// The operators of two inputs, lane by lane. Each gives the output's steps, before its zero point.
#pragma once

#include <cstdint>

#include "quantmath/operators/binary.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// kMagnitude is that of the output's multiplier.
template <class Definition, Magnitude kMagnitude>
struct BinaryLanes;

/// The input with the larger scale has the multiplier 1/2 exactly, so its rescaling is one shift
/// less. It is taken first.
///
/// The other's multiplier is below a half unless its shift is 0, which means 1/2 or 0. Neither of
/// those rounds, so half the multiplier on twice the value is the same.
template <Combination kCombination, Magnitude kMagnitude>
struct BinaryLanes<Addition<kCombination>, kMagnitude> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 first, I32 second) const noexcept {
    const I32 x = ShiftLeft(first - larger.zero_point, larger_shift);
    const I32 y = rescale_smaller(ShiftLeft(second - smaller.zero_point, smaller_shift));
    if constexpr (kCombination == Combination::Sum) {
      return rescale(x + y);
    } else if constexpr (kCombination == Combination::Difference) {
      const I32 negate = Splat(takes_b_first ? -1 : 0);
      return rescale(((x - y) ^ negate) - negate);
    } else {
      return rescale((x - y) * (x - y));
    }
  }

  Addition<kCombination> definition;
  bool takes_b_first =
      definition.a.multiplier.multiplier != 1 << 30 || definition.a.multiplier.shift != 0;
  Addend larger = takes_b_first ? definition.b : definition.a;
  Addend smaller = takes_b_first ? definition.a : definition.b;
  std::int32_t doubling = smaller.multiplier.shift == 0 ? 1 : 0;
  int larger_shift = definition.fraction_bits - 1;
  std::int32_t smaller_shift = definition.fraction_bits + doubling;
  RescalerFor<DoubleRounding, Magnitude::BelowHalf> rescale_smaller =
      MakeRescaler<DoubleRounding, Magnitude::BelowHalf>(
          {smaller.multiplier.multiplier, smaller.multiplier.shift - doubling});
  RescalerFor<DoubleRounding, kMagnitude> rescale =
      MakeRescaler<DoubleRounding, kMagnitude>(definition.output.multiplier);
};

template <Magnitude kMagnitude>
struct BinaryLanes<Multiplication, kMagnitude> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 a, I32 b) const noexcept {
    return rescale((a - definition.a_zero_point) * (b - definition.b_zero_point));
  }

  Multiplication definition;
  bool takes_b_first = false;
  RescalerFor<DoubleRounding, kMagnitude> rescale =
      MakeRescaler<DoubleRounding, kMagnitude>(definition.output.multiplier);
};

template <Magnitude kMagnitude>
struct BinaryLanes<PReluDefinition, kMagnitude> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 a, I32 b) const noexcept {
    const I32 x = a - definition.a_zero_point;
    return x < 0 ? multiply(a, b) : identity(x);
  }

  PReluDefinition definition;
  bool takes_b_first = false;
  BinaryLanes<Multiplication, kMagnitude> multiply{definition};
  RescalerFor<DoubleRounding, Magnitude::Any> identity =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.identity);
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
