// ADD, SUB and SQUARED_DIFFERENCE in vector lanes: each runtime's own steps. The fast paths for
// TFLite's bytes are in byte_addition.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/binary_loops.hpp"
#include "quantmath/simd/value_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Combination;
template <Combination kCombination>
struct Addition;
template <Combination kCombination>
struct XnnpackAddition;
struct OnnxAddition;

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <Combination kCombination>
struct BinaryLanes<XnnpackAddition<kCombination>, Magnitude::Any> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 a, I32 b) const noexcept {
    return ShiftRight(a * definition.a_weight + (b * definition.b_weight + definition.bias),
                      definition.shift);
  }

  XnnpackAddition<kCombination> definition;
  bool takes_b_first = false;
};

/// Requires kCanFuse, and sums below 2^31.
template <class Definition>
struct BinaryLanes<Definition, Magnitude::Any, OnnxAddition> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 first, I32 second) const noexcept {
    const F32 rest = FusedLanes(ToFloats(second), Splat(order.second_ratio), Splat(order.offset));
    return RoundFinite<Ties::Even>(FusedLanes(ToFloats(first), Splat(order.first_ratio), rest));
  }

  Definition definition;
  bool takes_b_first = definition.is_swapped;
  typename Definition::Order order = takes_b_first ? definition.b_first : definition.a_first;
};

template <class Definition, class Code>
struct Combiner<Definition, Code, std::enable_if_t<std::is_same_v<Definition, OnnxAddition>>> {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    if constexpr (kCanFuse) {
      if (Max(definition.a_first.first_ratio, definition.a_first.second_ratio) < 0x1p21f)
        return Combine(a, b, out, 0, count, definition);
    }
    plain::Combine(a, b, out, 0, count, definition);
  }

  const Definition& definition;
};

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
    if constexpr (Addition<kCombination>::kSquares) {
      return rescale((x - y) * (x - y));
    } else if constexpr (Addition<kCombination>::kSubtracts) {
      const I32 negate = Splat(takes_b_first ? -1 : 0);
      return rescale(((x - y) ^ negate) - negate);
    } else {
      return rescale(x + y);
    }
  }

  Addition<kCombination> definition;
  bool takes_b_first =
      definition.a.multiplier.multiplier != 1 << 30 || definition.a.multiplier.shift != 0;
  decltype(definition.a) larger = takes_b_first ? definition.b : definition.a;
  decltype(definition.a) smaller = takes_b_first ? definition.a : definition.b;
  std::int32_t doubling = smaller.multiplier.shift == 0 ? 1 : 0;
  int larger_shift = definition.fraction_bits - 1;
  std::int32_t smaller_shift = definition.fraction_bits + doubling;
  RescalerFor<DoubleRounding, Magnitude::BelowHalf> rescale_smaller =
      MakeRescaler<DoubleRounding, Magnitude::BelowHalf>(
          {smaller.multiplier.multiplier, smaller.multiplier.shift - doubling});
  RescalerFor<DoubleRounding, kMagnitude> rescale =
      MakeRescaler<DoubleRounding, kMagnitude>(definition.output.multiplier);
};

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
