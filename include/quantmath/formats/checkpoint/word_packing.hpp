// Small codes packed into words, as most checkpoints store them.
//
// A matrix of codes is packed along one axis. Each line along that axis is a stream of bits, lowest
// first, which is cut into little-endian words and padded with zeros. A code may cross two words.
// The words then take that axis's place in the row-major tensor:
//
//     the last axis    a line's words are neighbours
//     the first axis   the first words of all lines come first, then their second words
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/bits.hpp"

namespace quantmath::detail {

/// Which 4-bit codes the slots of a word hold, from its lowest bits up.
enum class SlotOrder {
  LowFirst,   ///< 0, 1, 2 and so on. Codes of other widths are always so.
  HighFirst,  ///< 1, 0, in a word of one byte.
  EvenOdd,    ///< 0, 2, 4, 6, 1, 3, 5, 7.
};

/// How a matrix with a row for each output of a layer is packed.
struct Packing {
  bool along_rows;     ///< Whether a word holds neighbours in a row, or else in a column.
  bool is_first_axis;  ///< Of the tensor in the file, which may be the transpose.
  std::size_t word_bytes = 4;
  SlotOrder order = SlotOrder::LowFirst;
  unsigned less = 0;  ///< What is stored is the code less this, wrapping around.
};

inline namespace QUANTMATH_DETAIL_TARGET {

/// The bytes of a line of `count` codes. Requires count <= PTRDIFF_MAX.
constexpr std::size_t LineBytes(Packing packing, std::size_t count, unsigned bits) noexcept {
  const std::size_t bytes = count / 8 * bits + DivideRoundingUp(count % 8 * bits, 8);
  return DivideRoundingUp(bytes, packing.word_bytes) * packing.word_bytes;
}

/// The definition of the packing, for bytes that are const or not.
template <class Byte>
class PackedMatrix {
 public:
  PackedMatrix() = default;
  PackedMatrix(Byte* bytes, Packing packing, std::size_t rows, std::size_t columns,
               unsigned bits) noexcept
      : bytes_(bytes),
        packing_(packing),
        bits_(bits),
        line_stride_(packing.is_first_axis
                         ? 4
                         : LineBytes(packing, packing.along_rows ? columns : rows, bits)),
        word_stride_(packing.is_first_axis ? 4 * (packing.along_rows ? rows : columns) : 4) {}

  [[nodiscard]] unsigned Read(std::size_t row, std::size_t column) const noexcept {
    const Place place = PlaceOf(row, column);
    unsigned field = *ByteAt(place.line, place.byte);
    if (place.bit + bits_ > 8) field += 256U * *ByteAt(place.line, place.byte + 1);
    return ((field >> place.bit) + packing_.less) & ((1U << bits_) - 1);
  }

  /// Requires bytes that started as 0.
  void Write(std::size_t row, std::size_t column, unsigned code) const noexcept {
    const Place place = PlaceOf(row, column);
    const unsigned field = ((code - packing_.less) & ((1U << bits_) - 1)) << place.bit;
    *ByteAt(place.line, place.byte) |= static_cast<Byte>(field);
    if (field > 255) *ByteAt(place.line, place.byte + 1) |= static_cast<Byte>(field >> 8);
  }

  /// Where a byte of a line's stream is.
  [[nodiscard]] Byte* ByteAt(std::size_t line, std::size_t byte) const noexcept {
    return bytes_ + (line * line_stride_ + byte / 4 * word_stride_ + byte % 4);
  }
  [[nodiscard]] std::size_t LineStride() const noexcept { return line_stride_; }

 private:
  struct Place {
    std::size_t line, byte;
    unsigned bit;
  };

  [[nodiscard]] Place PlaceOf(std::size_t row, std::size_t column) const noexcept {
    const std::size_t i = packing_.along_rows ? column : row;
    auto slot = static_cast<unsigned>(i % 8);
    if (packing_.order == SlotOrder::EvenOdd) slot = slot / 2 + slot % 2 * 4;
    if (packing_.order == SlotOrder::HighFirst && bits_ == 4) slot ^= 1;
    return {packing_.along_rows ? row : column, i / 8 * bits_ + slot * bits_ / 8, slot * bits_ % 8};
  }

  Byte* bytes_ = nullptr;
  Packing packing_{};
  unsigned bits_ = 0;
  std::size_t line_stride_ = 0, word_stride_ = 0;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
