// The vector loops of the operators of one input. An 8-bit input is looked up in a table. For a
// wider one, UnaryLanes gives the definition's codes, not yet saturated to their type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/map_kernel.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <bool kRounds>
struct Interpolation;
struct LeakyReluDefinition;
struct MeanDefinition;
enum class Curve;
template <Curve kCurve>
struct ShortSigmoid;

/// Reads a table of 256 entries at a code's byte.
template <class Code>
struct ByteLookUp {
  constexpr Code operator()(Code code) const noexcept {
    return entries[static_cast<std::uint8_t>(code)];
  }

  const Code* entries;
};

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The 32 bits that start at table[index], for each lane. Of 16-bit entries that is two neighbours.
template <class Entry>
QUANTMATH_DETAIL_INLINE I32 Gather(const Entry* table, I32 indices) noexcept {
  return FromLanes([&](std::size_t lane) {
    return LoadRegister<Word>(table + static_cast<std::uint32_t>(indices[lane]));
  });
}

/// The point on the line between two entries. The position and the result have kFractionBits.
template <int kFractionBits, class Entry>
QUANTMATH_DETAIL_INLINE I32 Interpolate(const Entry* table, I32 position) noexcept {
  using Lanes = std::conditional_t<std::is_signed_v<Entry>, I32, U32>;
  const I32 pairs = Gather(table, position >> kFractionBits);
  const auto left = BitCast<I32>(BitCast<Lanes>(ShiftLeft(pairs, 16)) >> 16);
  const auto right = BitCast<I32>(BitCast<Lanes>(pairs) >> 16);
  return ShiftLeft(left, kFractionBits) + (position & ((1 << kFractionBits) - 1)) * (right - left);
}

struct NoLanes {};

/// A specialization names its definition as Key, so that it can stand before that definition. A
/// definition that has none takes the plain loop.
template <class Definition, class Key = Definition>
struct UnaryLanes : NoLanes {};

template <bool kRounds>
struct UnaryLanes<Interpolation<kRounds>> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 codes) const noexcept {
    const I32 points = Interpolate<7>(definition.entries, codes + 32768);
    return kRounds ? (points + 64) >> 7 : points;
  }

  Interpolation<kRounds> definition;
};

/// A multiplier beyond 15 bits has no shift, so codes from 2^13 up are beyond the table with it.
/// Clamping them there keeps the product in 32 bits.
template <Curve kCurve>
struct UnaryLanes<ShortSigmoid<kCurve>> {
  using Definition = ShortSigmoid<kCurve>;

  QUANTMATH_DETAIL_INLINE I32 operator()(I32 codes) const noexcept {
    constexpr std::int32_t kEnd = 255 << Definition::kFractionBits;
    const I32 x = ShiftRight(Clamp(codes, -bound, bound) * definition.multiplier + half,
                             definition.right_shift);
    const I32 position = Max(x, -x);
    const I32 upper = position < kEnd ? Interpolate<Definition::kFractionBits>(
                                            definition.Table(), Min(position, Splat(kEnd - 1)))
                                      : Definition::kBeyondTable;
    if constexpr (Definition::kIsLogistic) {
      const I32 steps = (upper + 512) >> 10;
      return x < 0 ? 32768 - steps : steps;
    } else {
      const I32 steps = ((upper + 128) >> 8) - 32768;
      return x < 0 ? -steps : steps;
    }
  }

  Definition definition;
  I32 bound = Splat(definition.multiplier > INT16_MAX ? 1 << 13 : 1 << 15);
  std::int32_t half = definition.right_shift == 0 ? 0 : 1 << (definition.right_shift - 1);
};

/// For int16 codes, whose zero points are 0.
template <class Definition>
struct UnaryLanes<Definition, LeakyReluDefinition> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 x) const noexcept {
    return x < 0 ? negative(definition.negates ? -x : x) : positive(x);
  }

  Definition definition;
  RescalerFor<DoubleRounding, Magnitude::Any> positive =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.positive.multiplier);
  RescalerFor<DoubleRounding, Magnitude::Any> negative =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.negative.multiplier);
};

/// It saturates a sum once its zero points are off. That does no harm if there are none, or if a
/// saturated sum is beyond every 8-bit code.
template <class Definition>
struct UnaryLanes<Definition, MeanDefinition> {
  static constexpr bool Accepts(const Definition& mean) noexcept {
    return mean.zero_points == 0 ||
           (Contains({-INT32_MAX, INT32_MAX}, mean.zero_points) &&
            Rescaled(INT32_MAX, mean.output.multiplier, kDoubleRounding) > 256);
  }

  QUANTMATH_DETAIL_INLINE I32 operator()(I32 sums) const noexcept {
    return add_zero_point(rescale(remove_zero_points(sums)));
  }

  Definition definition;
  SaturatingAdder remove_zero_points{Splat(static_cast<std::int32_t>(-definition.zero_points))};
  SaturatingAdder add_zero_point{Splat(definition.output.zero_point)};
  RescalerFor<DoubleRounding, Magnitude::Any> rescale =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.output.multiplier);
};

template <class Definition, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Map(const In* in, Out* out, std::size_t begin, std::size_t end,
                                 const Definition& definition) noexcept {
  if constexpr (std::is_base_of_v<NoLanes, UnaryLanes<Definition>>) {
    plain::Map(in, out, begin, end, definition);
  } else {
    if constexpr (std::is_same_v<Definition, MeanDefinition>) {
      if (!UnaryLanes<Definition>::Accepts(definition))
        return plain::Map(in, out, begin, end, definition);
    }
    CodeOutput<Out> output{out, 0, LimitsOf<Out>()};
    if constexpr (std::is_same_v<Definition, LeakyReluDefinition>)
      output.bounds = definition.positive.limits;
    const auto kernel = MakeMapKernel(in, output, UnaryLanes<Definition>{definition}, definition);
    VectorLoop<Pairing::Never>(kernel, begin, end);
  }
}

/// Fast path for a table: it looks up a whole register of bytes at once, where the instruction set
/// can. 2.7 times as fast as the plain loop on AVX2, for 64 Ki codes.
template <class Code>
QUANTMATH_DETAIL_KERNEL void Map(const Code* in, Code* out, std::size_t begin, std::size_t end,
                                 ByteLookUp<Code> table) noexcept {
  std::size_t i = begin;
  if constexpr (kIsa.byte_lookup) {
    std::uint8_t entries[256];  // No store can change this copy, so it may live in registers.
    std::memcpy(entries, table.entries, sizeof(entries));
    const auto loaded = LoadTable(static_cast<const std::uint8_t*>(entries));
    const auto at = [&](std::size_t first) { return LookUp(loaded, LoadRegister<U8>(in + first)); };
    if constexpr (kIsa.paired_groups) {
      for (; end - i >= 2 * sizeof(U8); i += 2 * sizeof(U8)) {
        const U8 both[] = {at(i), at(i + sizeof(U8))};
        StoreFirst<sizeof(U8)>(out + i, both[0]);
        StoreFirst<sizeof(U8)>(out + i + sizeof(U8), both[1]);
      }
    }
    for (; end - i >= sizeof(U8); i += sizeof(U8)) StoreFirst<sizeof(U8)>(out + i, at(i));
  }
  plain::Map(in, out, i, end, table);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
