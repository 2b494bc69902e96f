// The loop for the types that have EncodeLanes: it gives each lane a block.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/strips.hpp"
#include "quantmath/core/float_mode.hpp"
#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The mean square of some blocks' FiniteValues, summed from left to right.
template <std::size_t kCount>
float VarianceOfBlocks(const Source<float>& values, std::size_t first, std::size_t count) noexcept {
  float sum = 0;
  for (std::size_t block = first; block < first + count; ++block) {
    float room[kCount];
    const float* x = values.Read(block * kCount, kCount, room);
    const auto with_squares_of = [before = sum](const auto& numbers) {
      float total = before;
      for (std::size_t i = 0; i < kCount; ++i) total = Sum(total, Product(numbers[i], numbers[i]));
      return total;
    };
    sum = with_squares_of(x);
    if (!IsFinite(sum)) sum = with_squares_of(FiniteValues(x, kCount));
  }
  return Quotient(sum, static_cast<float>(count * kCount));
}

/// FiniteValues, in place. Returns the mask of the lanes that were finite as they were.
template <class F>
typename F::Ints MakeFinite(F* x, std::size_t count) noexcept {
  typename F::Ints were_finite = -1;
  for (std::size_t i = 0; i < count; ++i) were_finite = were_finite & x[i].IsFinite();
  if (!(~were_finite).Anywhere()) return were_finite;
  F max_abs = 0;
  for (std::size_t i = 0; i < count; ++i)
    max_abs = Select(x[i].IsFinite() & (x[i].Magnitude() > max_abs), x[i].Magnitude(), max_abs);
  for (std::size_t i = 0; i < count; ++i)
    x[i] = Select(x[i].IsFinite(), x[i], Select(x[i] > 0, max_abs, Select(x[i] < 0, -max_abs, 0)));
  return were_finite;
}

/// Loads `count` values of each lane's block, given the index of its first.
template <class F>
QUANTMATH_DETAIL_KERNEL void LoadBlocks(const Source<float>& values, const std::size_t* starts,
                                        std::size_t count, F* x) noexcept {
  for (std::size_t i = 0; i < count; i += 32) {
    float room[F::kCount][32];
    const float* rows[F::kCount];
    for (std::size_t lane = 0; lane < F::kCount; ++lane)
      rows[lane] = values.Read(starts[lane] + i, 32, room[lane]);
    LoadRows(rows, 0, 32, x + i);
  }
}

template <class F, class Block>
QUANTMATH_DETAIL_KERNEL std::size_t EncodeBatches(const Source<float>& values, Block* blocks,
                                                  std::size_t count,
                                                  Span<const float> importance) noexcept {
  const std::size_t per_row = importance.size() / Block::kCount;
  std::size_t in_row = 0;
  float row_variance = 0;
  std::size_t counted = 0;
  for (std::size_t first = 0; first < count; first += F::kCount) {
    const std::size_t lanes = Min(F::kCount, count - first);
    F x[Block::kCount];
    ValueLanes<F> in{x, {}, 0};
    std::size_t starts[F::kCount];
    for (std::size_t lane = 0; lane < F::kCount; ++lane) {
      starts[lane] = (first + Min(lane, lanes - 1)) * Block::kCount;  // Spare lanes repeat a block.
      if (per_row == 0) continue;
      in.importance[lane] = importance.data() + in_row * Block::kCount;
      if constexpr (Codec<Block>::kUsesRow) {
        if (in_row == 0 && lane < lanes)
          row_variance = VarianceOfBlocks<Block::kCount>(values, first + lane, per_row);
        in.row_variance.SetLane(lane, row_variance);
      }
      if (++in_row == per_row) in_row = 0;
    }
    LoadBlocks(values, starts, Block::kCount, x);
    const auto were_finite = MakeFinite(x, Block::kCount);

    ByteLanes<F, sizeof(Block)> out{};
    Codec<Block>::EncodeLanes(in, out);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      auto* bytes = reinterpret_cast<std::uint8_t*>(blocks + first + lane);
      for (std::size_t i = 0; i < sizeof(Block) / 4; ++i)
        WriteLittleEndian(bytes + 4 * i, 4, out.words[i].Lane(lane));
      if constexpr (sizeof(Block) % 4 != 0)
        WriteLittleEndian(bytes + sizeof(Block) - 2, 2, out.words[sizeof(Block) / 4].Lane(lane));
      if (were_finite.Lane(lane) == 0 || !Codec<Block>::IsFinite(blocks[first + lane])) ++counted;
    }
  }
  return counted;
}

/// Returns how many blocks had a value that was not finite, or too large for the type. The
/// importance has whole blocks, or is empty.
///
/// The searches multiply up to six small values, so ordinary weights reach subnormals. They also
/// divide by zero in lanes whose results are then dropped. Hence the mode.
template <class F, class Block>
std::size_t EncodeInLanes(const Source<float>& values, Block* blocks, std::size_t count,
                          Span<const float> importance) noexcept {
  const IeeeMode mode;
  return EncodeBatches<F>(values, blocks, count, importance);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
