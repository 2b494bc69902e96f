// The operators of one input of 16 or 32 bits, lane by lane. Each gives a code that is yet to be
// saturated to its type. Those of 8 bits are tables instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/activations.hpp"
#include "quantmath/operators/mean.hpp"
#include "quantmath/operators/sigmoid.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// The 32 bits that start at table[index], for each lane. Of 16-bit entries that is two neighbours.
template <class Entry>
QUANTMATH_DETAIL_INLINE I32 Gather(const Entry* table, I32 indices) noexcept {
  return FromLanes([&](std::size_t lane) {
    return LoadRegister<Word>(table + static_cast<std::uint32_t>(indices[lane]));
  });
}

/// The point on the line between two entries, at a position that has kFractionBits, as has the
/// result.
template <int kFractionBits, class Entry>
QUANTMATH_DETAIL_INLINE I32 Interpolate(const Entry* table, I32 position) noexcept {
  using Lanes = std::conditional_t<std::is_signed_v<Entry>, I32, U32>;
  const I32 pairs = Gather(table, position >> kFractionBits);
  const auto left = BitCast<I32>(BitCast<Lanes>(ShiftLeft(pairs, 16)) >> 16);
  const auto right = BitCast<I32>(BitCast<Lanes>(pairs) >> 16);
  return ShiftLeft(left, kFractionBits) + (position & ((1 << kFractionBits) - 1)) * (right - left);
}

template <class Definition>
struct UnaryLanes;

/// Whether UnaryLanes gives this formula's results.
template <class Definition>
constexpr bool LanesAccept(const Definition& /*definition*/) noexcept {
  return true;
}

template <>
struct UnaryLanes<Interpolation> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 codes) const noexcept {
    return Interpolate<7>(definition.entries, codes + 32768);
  }

  Interpolation definition;
};

template <>
struct UnaryLanes<RoundedInterpolation> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 codes) const noexcept {
    return (Interpolate<7>(definition.entries, codes + 32768) + 64) >> 7;
  }

  RoundedInterpolation definition;
};

/// A multiplier beyond 15 bits has no shift, so codes from 2^13 up are beyond the table with it.
/// Clamping them there keeps the product in 32 bits.
template <Curve kCurve>
struct UnaryLanes<ShortSigmoid<kCurve>> {
  using Definition = ShortSigmoid<kCurve>;

  QUANTMATH_DETAIL_INLINE I32 operator()(I32 codes) const noexcept {
    constexpr std::int32_t kEnd = 255 << Definition::kFractionBits;
    const I32 x = ShiftRight(Clamp(codes, -reach, reach) * definition.multiplier + half,
                             definition.right_shift);
    const I32 position = Max(x, -x);
    const I32 upper = position < kEnd ? Interpolate<Definition::kFractionBits>(
                                            definition.Table(), Min(position, Splat(kEnd - 1)))
                                      : Definition::kBeyondTable;
    if constexpr (kCurve == Curve::Logistic) {
      const I32 steps = (upper + 512) >> 10;
      return x < 0 ? 32768 - steps : steps;
    } else {
      const I32 steps = ((upper + 128) >> 8) - 32768;
      return x < 0 ? -steps : steps;
    }
  }

  Definition definition;
  I32 reach = Splat(definition.multiplier > INT16_MAX ? 1 << 13 : 1 << 15);
  std::int32_t half = definition.right_shift == 0 ? 0 : 1 << (definition.right_shift - 1);
};

/// For int16 codes, whose zero points are 0.
template <>
struct UnaryLanes<LeakyReluDefinition> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 x) const noexcept {
    return x < 0 ? negative(definition.negates ? -x : x) : positive(x);
  }

  LeakyReluDefinition definition;
  RescalerFor<DoubleRounding, Magnitude::Any> positive =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.positive.multiplier);
  RescalerFor<DoubleRounding, Magnitude::Any> negative =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.negative.multiplier);
};

/// The lanes saturate a sum once its zero points are off. That does no harm if there are none, or
/// if a saturated sum is beyond every 8-bit code.
constexpr bool LanesAccept(const MeanDefinition& definition) noexcept {
  return definition.zero_points == 0 ||
         (Contains({-INT32_MAX, INT32_MAX}, definition.zero_points) &&
          Rescaled(INT32_MAX, definition.output.multiplier, kDoubleRounding) > 256);
}

template <>
struct UnaryLanes<MeanDefinition> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 sums) const noexcept {
    return add_zero_point(rescale(remove_zero_points(sums)));
  }

  MeanDefinition definition;
  SaturatingAdder remove_zero_points{Splat(static_cast<std::int32_t>(-definition.zero_points))};
  SaturatingAdder add_zero_point{Splat(definition.output.zero_point)};
  RescalerFor<DoubleRounding, Magnitude::Any> rescale =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.output.multiplier);
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
