// The GroupRules of many groups at once, as plain arrays. Reading each by itself would take longer
// than decoding its group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/arrays/detail/strips.hpp"
#include "quantmath/formats/checkpoint/detail/code_tiles.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// The rules of the groups [first, last) in the rows [top, bottom), in the order of the file.
class RuleTile {
 public:
  template <class = void>
  explicit RuleTile(const StoredWeight& weight) noexcept
      : weight_(weight),
        stored_scales_(SourceOf<float>(weight.tensors.scales)),
        stored_offsets_(SourceOf<float>(weight.tensors.offsets)) {}

  /// Calls visit() with each part of those rules that fits.
  template <class Visit>
  void ForEachPart(WeightTile tile, std::size_t first_group, std::size_t last_group,
                   Visit visit) noexcept {
    const CheckpointShape& shape = weight_.shape;
    for (top = tile.top; top < tile.bottom; top = bottom) {
      // What is read must be neighbours in the file: whole rows of it, or a part of one.
      const std::size_t rows = shape.format.is_transposed ? kTileRows
                               : shape.group_rows != 1 ? shape.group_rows - top % shape.group_rows
                               : last_group - first_group == shape.groups
                                   ? Max<std::size_t>(kMost / shape.groups, 1)
                                   : 1;
      bottom = top + Min(rows, tile.bottom - top);
      const std::size_t step = shape.format.is_transposed ? kMost / kTileRows : kMost;
      for (first = first_group; first < last_group; first = last) {
        last = Min(first + step, last_group);
        Read();
        visit();
      }
    }
  }

  /// Where the rule of a row's first group is. Each next one is `group_stride` further.
  [[nodiscard]] std::size_t IndexOf(std::size_t row) const noexcept {
    return (row - top) * row_stride_;
  }

  static constexpr std::size_t kMost = 512;

  std::size_t top = 0, bottom = 0, first = 0, last = 0, group_stride = 0;
  bool are_finite = false;  ///< If so, the rules make no NaN of a finite level.
  float scales[kMost];
  float shifts[kMost];  ///< Each group's zero point or offset. No format has both.

 private:
  static void Widen(const Source<float>& source, std::size_t first, std::size_t count,
                    float* target) noexcept {
    const float* floats = source.Read(first, count, target);
    if (floats != target) std::memcpy(target, floats, count * sizeof(float));
  }

  QUANTMATH_DETAIL_KERNEL void Read() noexcept {
    const CheckpointShape& shape = weight_.shape;
    const checkpoint::Tensors& tensors = weight_.tensors;
    const std::size_t rows = shape.group_rows != 1 ? 1 : bottom - top;
    const std::size_t count = rows * (last - first);
    const std::size_t start = top / shape.group_rows * shape.groups + first;
    row_stride_ = shape.format.is_transposed ? 1 : shape.group_rows != 1 ? 0 : last - first;
    group_stride = shape.format.is_transposed ? rows : 1;
    if (shape.format.is_transposed) {
      for (std::size_t group = first; group < last; ++group)
        Widen(stored_scales_, group * shape.rows + top, rows, scales + (group - first) * rows);
    } else {
      Widen(stored_scales_, start, count, scales);
    }
    if (tensors.tensor_scale.size() != 0) {
      const float divisor = FloatAt(tensors.tensor_scale, 0);
      std::size_t i = 0;
      for (; count - i >= kLanes; i += kLanes)
        StoreFirst<sizeof(F32)>(scales + i,
                                Quotient(LoadRegister<F32>(scales + i), Splat(divisor)));
      for (; i < count; ++i) scales[i] = Quotient(scales[i], divisor);
    }

    Extremes extremes = FindExtremes(scales, 0, count);
    if (shape.format.extra == Extra::Offsets) {
      Widen(stored_offsets_, start, count, shifts);
      extremes = Merge(extremes, FindExtremes(shifts, 0, count));
    } else if (tensors.zero_points.size() != 0) {
      for (std::size_t group = first; group < last; ++group) ReadZeroPoints(group);
    } else if (shape.HasZeroPoints()) {
      const F32 middle = Splat(static_cast<float>(weight_.ZeroPointAt(0, 0)));
      for (std::size_t i = 0; i < count; i += kLanes) StoreFirst<sizeof(F32)>(shifts + i, middle);
    }
    const Range range = ToRange(extremes);
    are_finite = IsFinite(range.min) && IsFinite(range.max);
  }

  /// In every format, a word of 4-bit zero points has those of eight rows.
  void ReadZeroPoints(std::size_t group) noexcept {
    static constexpr std::int32_t kSlotBits[2][16] = {{0, 4, 8, 12, 16, 20, 24, 28},
                                                      {0, 16, 4, 20, 8, 24, 12, 28}};
    const Packing packing = weight_.shape.format.zero_points;
    const std::int32_t* slot_bits = kSlotBits[packing.order == SlotOrder::EvenOdd ? 1 : 0];
    const bool has_nibbles = weight_.shape.bits == 4;
    const std::size_t stride = row_stride_;
    float* target = shifts + (group - first) * group_stride;
    for (std::size_t row = top, i = 0, end = bottom; row < end;) {
      for (; has_nibbles && row % 8 == 0 && end - row >= 8; row += 8, i += 8 * stride) {
        const I32 word =
            Splat(LoadRegister<std::int32_t>(weight_.zero_points.ByteAt(group, row / 2)));
        float eight[16];
        for (std::size_t j = 0; j < 8; j += kLanes) {
          const I32 fields = ShiftRight(word, LoadRegister<I32>(slot_bits + j)) & 15;
          StoreFirst<sizeof(F32)>(eight + j,
                                  ToFloats((fields + static_cast<int>(packing.less)) & 15));
        }
        if (stride == 1) {
          StoreFirst<Min<std::size_t>(32, sizeof(F32))>(target + i, LoadRegister<F32>(eight));
          if constexpr (kLanes == 4) StoreFirst<16>(target + i + 4, LoadRegister<F32>(eight + 4));
        } else {
#pragma GCC unroll 8
          for (std::size_t j = 0; j < 8; ++j) target[i + j * stride] = eight[j];
        }
      }
      if (row == end) break;
      target[i] = static_cast<float>(static_cast<int>(weight_.zero_points.Read(row++, group)));
      i += stride;
    }
  }

  const StoredWeight& weight_;
  Source<float> stored_scales_, stored_offsets_;
  std::size_t row_stride_ = 0;
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
