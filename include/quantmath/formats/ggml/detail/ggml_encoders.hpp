// The loops that write the types whose scale follows from a block's extremes, with no search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/formats/detail/encode_blocks.hpp"
#include "quantmath/formats/ggml/fp4.hpp"
#include "quantmath/formats/ggml/q4_q5.hpp"
#include "quantmath/formats/ggml/q8.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

template <class Value, class Block>
QUANTMATH_DETAIL_KERNEL std::size_t EncodeGgml(const Value* values, Block* blocks,
                                               std::size_t count) noexcept {
  std::size_t counted = 0;
  for (std::size_t i = 0; i < count; ++i)
    counted += EncodeBlock(values + i * Block::kCount, blocks[i]) ? 1U : 0U;
  return counted;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// kCount bytes, in as many registers as they need.
template <std::size_t kCount>
using ByteRegisters = Group<I8, DivideRoundingUp(kCount, kGroupSize)>;

/// kCount values from element i on, each made an integer by `to_integer` and saturated to a byte.
template <std::size_t kCount, class Value, class ToInteger>
QUANTMATH_DETAIL_INLINE ByteRegisters<kCount> ToBytes(const Value* values, std::size_t i,
                                                      ToInteger to_integer) noexcept {
  constexpr std::size_t kRegisters = Min(kCount, kShortChunk) / kLanes;
  ByteRegisters<kCount> all;
  QUANTMATH_DETAIL_UNROLL
  for (I8& bytes : all.at) {
    Group<I32, kRegisters> integers;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r, i += kLanes)
      integers.at[r] = to_integer(LoadValueLanes(values, i));
    const Group<I16, 2> shorts = NarrowGroup(integers);
    bytes = BitCast<I8>(InOrderAfterTwo(BitCast<U8>(Narrow(shorts.at[0], shorts.at[1]))));
  }
  return all;
}

QUANTMATH_DETAIL_INLINE void StoreBytes(std::int8_t* target,
                                        const ByteRegisters<32>& codes) noexcept {
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t i = 0; i < 32; i += kShortChunk)
    StoreFirst<kShortChunk>(target + i, codes.at[i / kShortChunk]);
}

/// Stores 32 codes as S(4, 16).
QUANTMATH_DETAIL_INLINE void StoreNibbles(std::uint8_t* target,
                                          const ByteRegisters<32>& codes) noexcept {
  using Shorts = std::uint16_t __attribute__((vector_size(16)));
  const auto halves = BitCast<Group<Shorts, sizeof(codes) / 16>>(codes);
  StoreFirst<16>(target, halves.at[0] | halves.at[1] << 4);
}

/// What the encoders share. Each type with kEncodes specializes GgmlEncoder.
template <class Block, class Value>
struct GgmlArrays {
  static constexpr std::size_t kSubBlock = Codec<Block>::kSubBlock;
  static constexpr std::size_t kSubBlocks = Block::kCount / kSubBlock;
  static constexpr Extent kExtent = Extent::MaxAbs;

  [[nodiscard]] QUANTMATH_DETAIL_KERNEL bool Scalar(std::size_t block) const noexcept {
    return EncodeBlock(values + block * Block::kCount, blocks[block]);
  }

  const Value* values;
  Block* blocks;
};

template <class Block, class Value>
struct GgmlEncoder;

/// No half overflows for a peak up to this.
inline constexpr float kMaxAbsUnderHalf = 0x1p18f;

QUANTMATH_DETAIL_INLINE ScaleLanes HalfScales(F32 peaks, float steps) noexcept {
  const F32 scales = Quotient(peaks, Splat(steps));
  return {ToHalfBits(scales), QuotientUnlessZero(peaks, 1, scales)};
}

template <class Value>
struct GgmlEncoder<ggml::Q8_0, Value> : GgmlArrays<ggml::Q8_0, Value> {
  static constexpr float MaxAbs() noexcept { return kMaxAbsUnderHalf; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 peaks) const noexcept {
    return HalfScales(peaks, 127);
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t sub, std::int32_t half,
                                     F32 factor) const noexcept {
    const auto round = [factor](F32 x) { return RoundFinite<Ties::Away>(Product(x, factor)); };
    StoreBytes(this->blocks[sub].q, ToBytes<32>(this->values, 32 * sub, round));
    std::memcpy(this->blocks[sub].d, &half, 2);
  }
};

template <class Value>
struct GgmlEncoder<ggml::Q8_1, Value> : GgmlArrays<ggml::Q8_1, Value> {
  static constexpr float MaxAbs() noexcept { return 2000; }  // The sum of 32 is a finite half.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 peaks) const noexcept {
    const F32 scales = Quotient(peaks, Splat(127.0f));
    return {BitCast<I32>(scales), QuotientUnlessZero(peaks, 1, scales)};
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t sub, std::int32_t scale,
                                     F32 factor) const noexcept {
    U32 sums{};  // They may wrap around in a block that is redone by the fallback.
    StoreBytes(this->blocks[sub].q, ToBytes<32>(this->values, 32 * sub, [factor, &sums](F32 x) {
                 const I32 codes = RoundFinite<Ties::Away>(Product(x, factor));
                 sums += BitCast<U32>(codes);
                 return codes;
               }));
    // The two halves are the scale times 1, and times the sum.
    const I32 multiples{1, static_cast<Word>(ReduceSum(sums))};
    Float16 halves[kLanes];
    StoreValues(halves, 0, Repeat<1>(Product(ToFloats(multiples), BitCast<F32>(Splat(scale)))));
    std::memcpy(&this->blocks[sub], halves, 4);
  }
};

/// SetTruncated for a whole block, with the steps that `to_steps` gives for its values.
template <int kBits, class Block, class Value, class ToSteps>
QUANTMATH_DETAIL_INLINE void StoreTruncated(Block& block, const Value* values,
                                            ToSteps to_steps) noexcept {
  auto codes = ToBytes<32>(values, 0, [to_steps](F32 x) { return Truncate(to_steps(x)); });
  std::uint64_t high = 0;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t i = 0; i < 32; i += kShortChunk) {
    I8& bytes = codes.at[i / kShortChunk];
    bytes = BitCast<I8>(Min(BitCast<U8>(bytes), U8{} + std::uint8_t{(1 << kBits) - 1}));
    if constexpr (kBits == 5) {
      high |= TopBits(BitCast<I8>(BitCast<U16>(bytes) << 3)) << i;
      bytes &= 15;
    }
  }
  StoreNibbles(block.q, codes);
  if constexpr (kBits == 5) std::memcpy(block.high, &high, 4);
}

template <class Block, int kBits, class Value>
struct SignedScaleEncoder : GgmlArrays<Block, Value> {
  static constexpr Extent kExtent = Extent::Peak;
  static constexpr float kMiddle = 1 << (kBits - 1);

  static constexpr float MaxAbs() noexcept { return kMaxAbsUnderHalf; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 peaks) const noexcept {
    return HalfScales(peaks, -kMiddle);
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t sub, std::int32_t half,
                                     F32 factor) const noexcept {
    StoreTruncated<kBits>(this->blocks[sub], this->values + 32 * sub, [factor](F32 x) {
      return Sum(Product(x, factor), Splat(kMiddle + 0.5f));
    });
    std::memcpy(this->blocks[sub].d, &half, 2);
  }
};

template <class Block, int kBits, class Value>
struct OffsetEncoder : GgmlArrays<Block, Value> {
  static constexpr Extent kExtent = Extent::Range;

  static constexpr float MaxAbs() noexcept { return 65504; }
  /// A least value of -0 is stored as the block's first zero, which takes the definition to find.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 low, F32 high) const noexcept {
    const ScaleLanes d = HalfScales(Difference(high, low), (1 << kBits) - 1);
    return {d.stored | ShiftLeft(ToHalfBits(low), 16), d.factor,
            Mask(BitCast<I32>(low) == INT32_MIN)};
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t sub, std::int32_t halves, F32 factor,
                                     F32 low) const noexcept {
    StoreTruncated<kBits>(this->blocks[sub], this->values + 32 * sub, [factor, low](F32 x) {
      return Sum(Product(Difference(x, low), factor), Splat(0.5f));
    });
    std::memcpy(&this->blocks[sub], &halves, 4);
  }
};

template <class Value>
struct GgmlEncoder<ggml::Q4_0, Value> : SignedScaleEncoder<ggml::Q4_0, 4, Value> {};
template <class Value>
struct GgmlEncoder<ggml::Q5_0, Value> : SignedScaleEncoder<ggml::Q5_0, 5, Value> {};
template <class Value>
struct GgmlEncoder<ggml::Q4_1, Value> : OffsetEncoder<ggml::Q4_1, 4, Value> {};
template <class Value>
struct GgmlEncoder<ggml::Q5_1, Value> : OffsetEncoder<ggml::Q5_1, 5, Value> {};

template <class Value>
struct GgmlEncoder<ggml::Q8_K, Value> : GgmlArrays<ggml::Q8_K, Value> {
  static constexpr Extent kExtent = Extent::Peak;

  static constexpr float MaxAbs() noexcept { return 0x1p64f; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 peaks) const noexcept {
    const F32 factors = QuotientUnlessZero(peaks, -127, peaks);
    return {BitCast<I32>(QuotientUnlessZero(peaks, 1, factors)), factors};
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t sub, std::int32_t scale,
                                     F32 factor) const noexcept {
    ggml::Q8_K& block = this->blocks[sub];
    for (std::size_t i = 0; i < 256; i += 32) {
      StoreBytes(block.q + i, ToBytes<32>(this->values, 256 * sub + i, [factor](F32 x) {
                   return RoundFinite<Ties::Even>(Product(x, factor));
                 }));
    }
    std::memcpy(block.d, &scale, 4);
    Codec<ggml::Q8_K>::WriteSums(block);
  }
};

/// Multiplying by this gives the next float toward zero.
inline constexpr float kJustBelowOne = 0x1.FFFFFEp-1f;

/// NearestFp4, from how many whole half steps lie strictly between the value and zero.
///
/// In half steps, the midpoints of kDoubledFp4 are the whole numbers 1, 3, 5, 7, 10, 14 and 20, and
/// a value on one goes down. The definition's distances order as the exact ones do: near a midpoint
/// both are exact, but for that from the first step, which stays above half a step if it is.
template <std::size_t N>
QUANTMATH_DETAIL_INLINE Group<I8, N> Fp4Codes(Group<I8, N> half_steps) noexcept {
  const I8 table = Repeated(I8x16{0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6});
  QUANTMATH_DETAIL_UNROLL
  for (I8& bytes : half_steps.at) {
    const U8 size = Min(BitCast<U8>(bytes), -BitCast<U8>(bytes));
    const I8 magnitude =
        LookUpNibbles(table, BitCast<I8>(Min(size, U8{} + 15))) - Mask(BitCast<I8>(size) > 19);
    bytes = magnitude | (Mask(bytes < 0) & 8);
  }
  return half_steps;
}

template <class Value>
struct GgmlEncoder<ggml::MXFP4, Value> : GgmlArrays<ggml::MXFP4, Value> {
  static constexpr float MaxAbs() noexcept { return 0x1p64f; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 peaks) const noexcept {
    const I32 exponents = BitCast<I32>(peaks) >> 23;
    const I32 near_power =
        Mask((BitCast<I32>(peaks) + std::int32_t{kMostRoundedUp}) >> 23 != exponents);
    // A half step is 2^(exponent - 131); the factor is the float just below its reciprocal.
    const auto factors = BitCast<F32>(((258 - Max(exponents, Splat(4))) << 23) - 1);
    return {Max(exponents - 2, I32{}), UnlessZero(peaks, factors), near_power};
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t sub, std::int32_t exponent,
                                     F32 factor) const noexcept {
    const auto truncate = [factor](F32 x) { return Truncate(Product(x, factor)); };
    StoreNibbles(this->blocks[sub].q, Fp4Codes(ToBytes<32>(this->values, 32 * sub, truncate)));
    this->blocks[sub].e = static_cast<std::uint8_t>(exponent);
  }
};

template <class Value>
struct GgmlEncoder<ggml::NVFP4, Value> : GgmlArrays<ggml::NVFP4, Value> {
  static constexpr float MaxAbs() noexcept { return 6 * 247; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 peaks) const noexcept {
    const F32 wanted = Quotient(peaks, Splat(6.0f));
    const I32 is_subnormal = Mask(BitCast<I32>(wanted) < BitCast<std::int32_t>(0x1p-6f));
    const I32 subnormal = Min(Truncate(Sum(Product(wanted, Splat(512.0f)), Splat(0.5f))), Splat(7));
    const I32 normal = (BitCast<I32>(wanted) + (1 << 19)) >> 20;
    // With a scale of 0 any value is far below a half step of 1.
    const I32 small_half_step = subnormal == 0
                                    ? BitCast<I32>(Splat(1.0f))
                                    : BitCast<I32>(Product(ToFloats(subnormal), Splat(0x1p-11f)));
    return {is_subnormal ? subnormal : normal - (120 << 3),
            BitCast<F32>(is_subnormal ? small_half_step : (normal - (2 << 3)) << 20)};
  }
  /// A midpoint is a float, so the quotient is on it only if the value is.
  QUANTMATH_DETAIL_INLINE void Store(std::size_t sub, std::int32_t scale,
                                     F32 half_step) const noexcept {
    const auto codes = Fp4Codes(ToBytes<16>(this->values, 16 * sub, [half_step](F32 x) {
      return Truncate(Product(Quotient(x, half_step), Splat(kJustBelowOne)));
    }));
    const auto words = BitCast<I64>(codes.at[0]);
    const std::uint64_t nibbles =
        static_cast<std::uint64_t>(words[0]) | static_cast<std::uint64_t>(words[1]) << 4;
    ggml::NVFP4& block = this->blocks[sub / 4];
    std::memcpy(block.q + sub % 4 * 8, &nibbles, 8);
    block.u[sub % 4] = static_cast<std::uint8_t>(scale);
  }
};

template <class Value, class Block>
QUANTMATH_DETAIL_KERNEL std::size_t EncodeGgml(const Value* values, Block* blocks,
                                               std::size_t count) noexcept {
  GgmlEncoder<Block, Value> encoder{};
  encoder.values = values;
  encoder.blocks = blocks;
  return EncodeBlocks(encoder, values, count);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
