// The loops that read ggml's blocks. The Codec of each type has its definition.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/q2_k_q4_k_q5_k.hpp"
#include "quantmath/formats/ggml/q4_q5.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

template <class Block, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeGgml(const Block* blocks, Value* values,
                                        std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) DecodeBlock(blocks[i], values + i * Block::kCount);
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// SpreadSixteen leaves the steps 2^24 times too large, so scales are made that much smaller.
/// Unless IsTiny, that is exact.
inline constexpr float kPerSpreadStep = 0x1p-24f;

/// What ParamsOf gives for each sub-block, with such scales, and with offsets that are to be added.
template <std::size_t kSubBlocks>
struct SubBlockParams {
  float scales[kSubBlocks], offsets[kSubBlocks];
};

template <class Block, std::size_t kSubBlocks>
QUANTMATH_DETAIL_INLINE void ReadParams(const Block& block,
                                        SubBlockParams<kSubBlocks>& all) noexcept {
#pragma GCC unroll 16
  for (std::size_t sub = 0; sub < kSubBlocks; ++sub) {
    all.scales[sub] = Product(Codec<Block>::ParamsOf(block, sub).scale, kPerSpreadStep);
  }
  static_assert(Codec<Block>::kOffsets == Offsets::None);
}

/// A half times a unit, made smaller to suit SpreadSixteen.
QUANTMATH_DETAIL_INLINE F32 FactorFrom(const std::uint8_t* half, float unit) noexcept {
  return Product(SplatHalf(HalfAt(half)), Splat(unit * kPerSpreadStep));
}

/// Stores sixteen multiples, the first eight of one factor and the others of the second.
QUANTMATH_DETAIL_INLINE void StoreMultiples(void* target, I8 bytes, F32 first,
                                            F32 second) noexcept {
  constexpr std::int32_t kIsFirst[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
  const Group<I32, kPerSixteen> multiples = SpreadSixteen(bytes);
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < kPerSixteen; ++r) {
    const F32 factor = LoadRegister<I32>(kIsFirst + r * kLanes) != 0 ? first : second;
    StoreFirst<sizeof(F32)>(static_cast<char*>(target) + r * sizeof(F32),
                            Product(ToFloats(multiples.at[r]), factor));
  }
}

/// Fast path for SixteenMultiples, which never gives up: works out all the scales in registers.
/// Reading Q6_K is 1.3 times as fast with it on AVX2.
template <class Block, std::enable_if_t<Codec<Block>::kHasMultiples, int> = 0>
QUANTMATH_DETAIL_INLINE void ReadParams(const Block& block, SubBlockParams<16>& all) noexcept {
  const F32 factor = FactorFrom(block.d, kPerSpreadStep);
  StoreMultiples(all.scales, Codec<Block>::MultipleAt(block, Sixteen{0}), factor, factor);
  if constexpr (Codec<Block>::kOffsets == Offsets::Subtracted) {
    const F32 negated = FactorFrom(block.d_min, -1);
    StoreMultiples(all.offsets, Codec<Block>::OffsetMultipleAt(block, Sixteen{0}), negated,
                   negated);
  }
}

/// The same for Q4_K and Q5_K, with SixBitsAt for four bytes at a time: 1.3 times as fast.
template <class Block, std::enable_if_t<kIsOneOf<Block, ggml::Q4_K, ggml::Q5_K>, int> = 0>
QUANTMATH_DETAIL_INLINE void ReadParams(const Block& block, SubBlockParams<8>& all) noexcept {
  using Words = std::uint32_t __attribute__((vector_size(16)));
  const auto s = LoadRegister<std::uint32_t>(block.scales);
  const auto m = LoadRegister<std::uint32_t>(block.scales + 4);
  const auto nibbles = LoadRegister<std::uint32_t>(block.scales + 8);
  const auto last_four = [](std::uint32_t low, std::uint32_t own) {
    return (low & 0x0F0F0F0F) | (own >> 2 & 0x30303030);
  };
  const Words bytes{s & 0x3F3F3F3F, last_four(nibbles, s), m & 0x3F3F3F3F,
                    last_four(nibbles >> 4, m)};
  StoreMultiples(&all, Repeated(BitCast<I8x16>(bytes)), FactorFrom(block.d, kPerSpreadStep),
                 FactorFrom(block.d_min, -1));
}

template <class Block, class Value>
QUANTMATH_DETAIL_INLINE void DecodeLanes(const Block& block, Value* values) noexcept {
  using Type = Codec<Block>;
  SubBlockParams<Block::kCount / Type::kSubBlock> all;
  constexpr bool kIsLone = Type::kHasOneHalf || Type::kOffsets == Offsets::Added;
  F32 scale{};
  F32 offset{};
  if constexpr (kIsLone) {
    // Fast path for a lone scale, which stays in a register: Q8_0 is 1.1 times as fast on AVX2.
    scale = Product(SplatHalf(HalfAt(block.d)), Splat(kPerSpreadStep));
    if constexpr (Type::kOffsets == Offsets::Added) offset = SplatHalf(HalfAt(block.m));
  } else {
    ReadParams(block, all);
    __asm__("" : "+m"(all));  // From memory, a splat costs only a load.
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Block::kCount; i += 16) {
    if constexpr (!kIsLone) scale = Splat(all.scales[i / Type::kSubBlock]);
    if constexpr (Type::kOffsets == Offsets::Subtracted)
      offset = Splat(all.offsets[i / Type::kSubBlock]);
    const Group<I32, kPerSixteen> steps = SpreadSixteen(Type::StepsAt(block, Sixteen{i}));
    Group<F32, kPerSixteen> lanes;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < kPerSixteen; ++r) {
      // In the types with offsets the product has at most 22 bits, so fusing changes nothing.
      lanes.at[r] = Type::kOffsets == Offsets::None
                        ? Product(ToFloats(steps.at[r]), scale)
                        : MultiplyAdd(ToFloats(steps.at[r]), scale, offset);
    }
    StoreValues(values, i, lanes);
  }
}

/// Fast path for Q4_0, which never gives up: spreads each byte once for both its nibbles. 1.05
/// times as fast as the general path on AVX2, and by llvm-mca 1.1 to 1.3 times on a Cortex-A55.
/// Flipping the top bit of a nibble makes it q - 8, so at the top of a lane it is 2^28 times the
/// steps.
template <class Value>
QUANTMATH_DETAIL_INLINE void DecodeLanes(const ggml::Q4_0& block, Value* values) noexcept {
  const F32 scale = Product(SplatHalf(HalfAt(block.d)), Splat(0x1p-28f));
  Group<I32, kPerSixteen> pairs = SpreadSixteen(Repeated(LoadRegister<I8x16>(block.q)) ^
                                                BitCast<std::int8_t>(std::uint8_t{0x88}));
  Group<F32, kPerSixteen> low;
  Group<F32, kPerSixteen> high;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < kPerSixteen; ++r) {
    low.at[r] = Product(ToFloats(ShiftLeft(pairs.at[r], 4)), scale);
    high.at[r] = Product(ToFloats(pairs.at[r] & -0x10000000), scale);
  }
  StoreValues(values, 0, low);
  StoreValues(values, 16, high);
}

template <class Block, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeGgml(const Block* __restrict blocks, Value* __restrict values,
                                        std::size_t count) noexcept {
  // With finite scales there is no NaN, and with ones that are not tiny nothing to flush.
  const auto is_usual = [](const Block& block) {
    return Codec<Block>::IsFinite(block) && !Codec<Block>::IsTiny(block);
  };
  for (std::size_t i = 0; i < count; ++i) {
    // With the test at the end of the inner loop, GCC sets up its constants before it.
    if (is_usual(blocks[i])) {
      do {
        DecodeLanes(blocks[i], values + i * Block::kCount);
        ++i;
      } while (i < count && is_usual(blocks[i]));
    }
    if (i < count) plain::DecodeGgml(blocks + i, values + i * Block::kCount, 1);
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
