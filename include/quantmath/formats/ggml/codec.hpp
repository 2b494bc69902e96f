// The numbers of ggml's types, and what the Codec of each block type must say about it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/block_values.hpp"
#include "quantmath/formats/ggml/block_lanes.hpp"

namespace quantmath::ggml {

/// GGUF's numbers for the types.
enum class Type {
  F32 = 0,
  F16 = 1,
  Q4_0 = 2,
  Q4_1 = 3,
  Q5_0 = 6,
  Q5_1 = 7,
  Q8_0 = 8,
  Q8_1 = 9,
  Q2_K = 10,
  Q3_K = 11,
  Q4_K = 12,
  Q5_K = 13,
  Q6_K = 14,
  Q8_K = 15,
  IQ2_XXS = 16,
  IQ2_XS = 17,
  IQ3_XXS = 18,
  IQ1_S = 19,
  IQ4_NL = 20,
  IQ3_S = 21,
  IQ2_S = 22,
  IQ4_XS = 23,
  IQ1_M = 29,
  BF16 = 30,
  TQ1_0 = 34,
  TQ2_0 = 35,
  MXFP4 = 39,
  NVFP4 = 40,
  Q1_0 = 41,
  Q2_0 = 42,
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A specialization defines a block type, and GgmlBlocks in detail/ggml_calls.hpp lists it. The
/// values of a block come in sub-blocks, each with its own scale and offset. It derives from
/// InSubBlocksOf, and has:
///
///     kId                    its number and name
///     ParamsOf(block, sub)   the ScaleAndOffset of a sub-block
///     StepsAt(block, i)      the steps of value i, which fit int8; i is an index, or Sixteen
///     Encode(x)              if kEncodes: the block for these finite values
///     EncodeLanes(in, out)   if kEncodesLanes: the same, for a block in each lane
///
/// A type that has both takes the second where there is an importance.
template <class Block>
struct Codec {
  static constexpr std::size_t kSubBlock = 0;
  static constexpr bool kEncodes = false, kEncodesLanes = false;
};

struct BlockId {
  ggml::Type number;
  const char* name;
};

/// value = steps * scale, with the offset added or subtracted if the type has one.
struct ScaleAndOffset {
  float scale;
  float offset = 0;
};

enum class Offsets { None, Added, Subtracted };

/// The size of a sub-block, and what a Codec says unless it says otherwise.
template <std::size_t kValues, Offsets kSort = Offsets::None>
struct InSubBlocksOf {
  static constexpr std::size_t kSubBlock = kValues;
  static constexpr Offsets kOffsets = kSort;
  static constexpr bool kEncodes = false, kEncodesLanes = false;
  static constexpr bool kHasOneHalf = false, kHasMultiples = false;
  static constexpr bool kUsesRow = false;  ///< Whether EncodeLanes reads the row's variance.

  /// Whether the block's own floats are.
  template <class Block>
  static bool IsFinite(const Block& b) noexcept {
    if constexpr (kSort == Offsets::Added) return IsFiniteHalf(b.d) && IsFiniteHalf(b.m);
    if constexpr (kSort == Offsets::Subtracted) return IsFiniteHalf(b.d) && IsFiniteHalf(b.d_min);
    return IsFiniteHalf(b.d);
  }

  /// Whether the scale is below 2^-102 and matters. No half is.
  template <class Block>
  static bool IsTiny(const Block& /*b*/) noexcept {
    return false;
  }

  /// Whether a block that IsFinite holds its greatest magnitude, apart from rounding.
  template <class Block>
  static bool Holds(const Block& /*b*/, float /*max_abs*/) noexcept {
    return true;
  }
};

/// The base of a Codec whose values are their steps times the half `d`.
template <std::size_t kValues = 32>
struct OneHalfScale : InSubBlocksOf<kValues> {
  static constexpr bool kHasOneHalf = true;

  template <class Block>
  static ScaleAndOffset ParamsOf(const Block& b, std::size_t /*sub*/) noexcept {
    return {ReadHalf(b.d)};
  }
};

/// The base of a Codec with sixteen sub-blocks, whose scales are `d` times MultipleAt(block, sub).
/// Any offsets are `d_min` times OffsetMultipleAt. Like StepsAt, these also take Sixteen.
template <Offsets kSort = Offsets::None>
struct SixteenMultiples : InSubBlocksOf<16, kSort> {
  static constexpr bool kHasMultiples = true;

  template <class Block>
  static ScaleAndOffset ParamsOf(const Block& b, std::size_t sub) noexcept {
    ScaleAndOffset params{HalfTimes(b.d, Codec<Block>::MultipleAt(b, sub))};
    if constexpr (kSort != Offsets::None)
      params.offset = HalfTimes(b.d_min, Codec<Block>::OffsetMultipleAt(b, sub));
    return params;
  }
};

/// The definition of decoding.
template <class Block, class Value>
void DecodeBlock(const Block& block, Value* values) noexcept {
  using Type = Codec<Block>;
  for (std::size_t first = 0; first < Block::kCount; first += Type::kSubBlock) {
    const ScaleAndOffset params = Type::ParamsOf(block, first / Type::kSubBlock);
    for (std::size_t i = first; i < first + Type::kSubBlock; ++i) {
      const float product =
          UnflushedProduct(static_cast<float>(Type::StepsAt(block, i)), params.scale);
      const float value = Type::kOffsets == Offsets::Added ? Sum(product, params.offset)
                          : Type::kOffsets == Offsets::Subtracted
                              ? Difference(product, params.offset)
                              : product;
      Element<Value>::Write(values, i, WithOneNaN(value));
    }
  }
}

/// The definition of encoding. Returns whether a value was not finite, or too large for the type.
template <class Value, class Block>
bool EncodeBlock(const Value* values, Block& block) noexcept {
  const FiniteValues finite(values, Block::kCount);
  float x[Block::kCount];
  for (std::size_t i = 0; i < Block::kCount; ++i) x[i] = finite[i];
  block = Codec<Block>::Encode(x);
  return !finite.WereAllFinite() || !Codec<Block>::IsFinite(block) ||
         !Codec<Block>::Holds(block, finite.MaxAbs());
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
