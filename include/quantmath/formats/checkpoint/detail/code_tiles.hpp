// The one unpacker: it gives the codes of any format as rows that are streams of bits. Most files
// have them so. GPTQ's and AWQ's are transposed, a tile at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/code_loops.hpp"
#include "quantmath/formats/checkpoint/stored_weight.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The rows [top, bottom) of the columns [left, right).
struct WeightTile {
  std::size_t top, bottom, left, right;
};

namespace plain {

template <class = void>
void UnpackCodes(const StoredWeight& weight, std::uint8_t* codes) noexcept {
  for (std::size_t row = 0; row < weight.shape.rows; ++row) {
    for (std::size_t column = 0; column < weight.shape.columns; ++column)
      *codes++ = static_cast<std::uint8_t>(weight.codes.Read(row, column));
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The streams of a tile's rows. Their first code is that of column `origin`.
struct Streams {
  const std::uint8_t* bytes;
  std::size_t stride, origin;
};

/// A transposed tile has this many rows, of this many bytes. It reads two cache lines of each of
/// GPTQ's rows of words, and writes at least 1 KB of each row of floats.
inline constexpr std::size_t kTileRows = 32;
inline constexpr std::size_t kTileBytes = 256;

/// GPTQ's words need only be transposed. Writes the rows from `first` on that the tile has.
template <class = void>
QUANTMATH_DETAIL_KERNEL void TransposeWords(const StoredWeight& weight, std::size_t first,
                                            WeightTile tile, std::uint8_t* streams) noexcept {
  const std::size_t stride = 4 * weight.shape.rows;
  const std::size_t words = DivideRoundingUp((tile.right - tile.left) * weight.shape.bits, 32);
  const std::uint8_t* start = weight.codes.ByteAt(first, tile.left / 8 * weight.shape.bits);
  for (std::size_t word = 0; word < words; word += kLanes) {
    const std::uint8_t* sources[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      sources[lane] = start + Min(word + lane, words - 1) * stride;
    for (std::size_t row = (tile.top - first) / 4 * 4; row < tile.bottom - first; row += 4) {
      const Group<I32, 4> four =
          LoadTransposed([&](std::size_t lane) { return sources[lane] + 4 * row; });
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < 4; ++r)
        StoreFirst<sizeof(I32)>(streams + (row + r) * kTileBytes + 4 * word, four.at[r]);
    }
  }
}

/// Swaps the high kBits of each field of 2 * kBits in a with the low ones in b.
template <int kBits, std::int32_t kLowMask>
QUANTMATH_DETAIL_INLINE void SwapFields(I32 (&words)[8]) noexcept {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 8; ++i) {
    if ((i & kBits / 4) != 0) continue;
    const I32 changes = (words[i] >> kBits ^ words[i + kBits / 4]) & kLowMask;
    words[i] ^= ShiftLeft(changes, kBits);
    words[i + kBits / 4] ^= changes;
  }
}

/// A word of AWQ has eight rows of one column. Each lane takes the words of eight columns, and
/// transposes their 8 x 8 nibbles in three steps.
template <class = void>
QUANTMATH_DETAIL_KERNEL void TransposeNibbles(const StoredWeight& weight, std::size_t first,
                                              WeightTile tile, std::uint8_t* streams) noexcept {
  const std::uint8_t* start = weight.codes.ByteAt(0, first / 2);
  const std::size_t stride = weight.codes.LineStride();
  for (std::size_t left = tile.left; left < tile.right; left += 8 * kLanes) {
    Group<I32, 4> columns[8];
    const auto load = [&](auto column_at) {
      for (std::size_t j = 0; j < 8; ++j)
        columns[j] = LoadTransposed(
            [&](std::size_t lane) { return start + column_at(left + 8 * lane + j) * stride; });
    };
    if (left + 8 * kLanes <= tile.right) {
      load([](std::size_t column) { return column; });
    } else {
      load([tile](std::size_t column) { return Min(column, tile.right - 1); });
    }
    for (std::size_t word = 0; word < 4; ++word) {
      I32 slots[8];
#pragma GCC unroll 8
      for (std::size_t j = 0; j < 8; ++j) slots[j] = columns[j].at[word];
      SwapFields<16, 0x0000FFFF>(slots);
      SwapFields<8, 0x00FF00FF>(slots);
      SwapFields<4, 0x0F0F0F0F>(slots);
#pragma GCC unroll 8
      for (std::size_t slot = 0; slot < 8; ++slot) {
        const std::size_t row = 8 * word + slot % 4 * 2 + slot / 4;
        StoreFirst<sizeof(I32)>(streams + row * kTileBytes + (left - tile.left) / 2, slots[slot]);
      }
    }
  }
}

/// Whether ForEachTile takes this weight.
inline bool HasStreams(const StoredWeight& weight) noexcept {
  return !weight.shape.format.is_transposed || weight.shape.rows >= kTileRows;
}

/// Calls visit(tile, streams) for tiles that cover `all`. A transposed weight's must start at
/// column 0.
template <class Visit>
void ForEachTile(const StoredWeight& weight, WeightTile all, Visit visit) noexcept {
  if (!weight.shape.format.is_transposed)
    return visit(all, Streams{weight.codes.ByteAt(all.top, 0), weight.codes.LineStride(), 0});
  const bool is_awq = !weight.shape.format.codes.along_rows;
  const std::size_t width = weight.shape.bits == 8 ? kTileBytes : 2 * kTileBytes;
  const std::size_t unit = is_awq ? 8 : 1;  // The rows of one word.
  const std::size_t last = DivideRoundingUp(weight.shape.rows, unit) * unit - kTileRows;
  alignas(kCacheLine) std::uint8_t streams[kTileRows * kTileBytes];
  for (std::size_t top = all.top, bottom = 0; top < all.bottom; top = bottom) {
    const std::size_t first = Min(top - top % unit, last);
    bottom = Min(first + kTileRows, all.bottom);
    for (std::size_t left = 0; left < all.right; left += width) {
      const WeightTile tile{top, bottom, left, Min(left + width, all.right)};
      (is_awq ? TransposeNibbles<> : TransposeWords<>)(weight, first, tile, streams);
      visit(tile, Streams{streams + (top - first) * kTileBytes, kTileBytes, left});
    }
  }
}

/// Writes the first `count` codes of a stream, one to a byte.
template <class = void>
QUANTMATH_DETAIL_OWN_FRAME void UnpackStream(const std::uint8_t* stream, unsigned bits,
                                             std::size_t count, std::uint8_t* codes) noexcept {
  if (bits == 2) return CopyCodes(reinterpret_cast<const UInt2x4*>(stream), codes, 0, count);
  if (bits == 4) return CopyCodes(reinterpret_cast<const UInt4x2*>(stream), codes, 0, count);
  if (bits == 8) return CopyCodes(stream, codes, 0, count);
  std::size_t i = 0;
  // Eight codes are `bits` bytes. With 24 or more to go, eight bytes can be read.
  for (; count - i >= 24; i += 8, stream += bits) {
    auto word = LoadRegister<std::uint64_t>(stream);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < 8; ++j, word >>= bits)
      codes[i + j] = static_cast<std::uint8_t>(word & ((1U << bits) - 1));
  }
  const PackedMatrix rest(stream, kBytesInRows, 1, count - i, bits);
  for (std::size_t j = 0; i + j < count; ++j)
    codes[i + j] = static_cast<std::uint8_t>(rest.Read(0, j));
}

template <class = void>
void UnpackCodes(const StoredWeight& weight, std::uint8_t* codes) noexcept {
  if (!HasStreams(weight)) return plain::UnpackCodes(weight, codes);
  const CheckpointShape& shape = weight.shape;
  ForEachTile(weight, {0, shape.rows, 0, shape.columns}, [&](WeightTile tile, Streams streams) {
    for (std::size_t row = tile.top; row < tile.bottom; ++row)
      UnpackStream(streams.bytes + (row - tile.top) * streams.stride, shape.bits,
                   tile.right - tile.left, codes + row * shape.columns + tile.left);
  });
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
