// The loops over ggml's blocks. formats/ggml_*.hpp has the definitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/blocks/ggml_encoders.hpp"
#include "quantmath/formats/ggml_fp4.hpp"
#include "quantmath/formats/ggml_k.hpp"
#include "quantmath/formats/ggml_q4_q5.hpp"
#include "quantmath/formats/ggml_q8.hpp"
#include "quantmath/formats/ggml_read_only.hpp"
#include "quantmath/kernels/kernels.hpp"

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

template <class Block, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeGgml(const Block* blocks, Value* values,
                                        std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) DecodeBlock(blocks[i], values + i * Block::kCount);
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Block, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeGgml(const Block* blocks, Value* values,
                                        std::size_t count) noexcept {
  using Type = Codec<Block>;
  constexpr std::size_t kGroups = Block::kCount / Type::kGroup;
  for (const Block* block = blocks; block != blocks + count; ++block, values += Block::kCount) {
    // With finite scales there is no NaN, and with normal ones nothing to flush.
    if (__builtin_expect(!Type::IsFinite(*block) || Type::IsTiny(*block), 0)) {
      plain::DecodeGgml(block, values, 1);
      continue;
    }
    Line lines[kGroups];
#pragma GCC unroll 16
    for (std::size_t group = 0; group < kGroups; ++group)
      lines[group] = Type::LineOf(*block, group);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Block::kCount; i += 16) {
      const Line line = lines[i / Type::kGroup];
      const Group<I32, kPerSixteen> steps = WidenSixteen(Type::StepsAt(*block, Sixteen{i}));
      Group<F32, kPerSixteen> lanes;
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < kPerSixteen; ++r) {
        lanes.at[r] = WithOffset<Type::kOffsets>(Product(ToFloats(steps.at[r]), Splat(line.scale)),
                                                 Splat(line.offset));
      }
      StoreValues(values, i, lanes);
    }
  }
}

template <class Value, class Block>
QUANTMATH_DETAIL_KERNEL std::size_t EncodeGgml(const Value* values, Block* blocks,
                                               std::size_t count) noexcept {
  if constexpr (GgmlEncoder<Block, Value>::kPart == 0) {
    return plain::EncodeGgml(values, blocks, count);
  } else {
    return EncodeBlocks(GgmlEncoder<Block, Value>{{values, blocks}}, values, count);
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
