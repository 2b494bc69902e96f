// How the types with codebooks make values of their rows, signs and scales.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// `width` bits of little-endian word number `word`, from bit `first` up.
template <int kWordBytes>
int BitsOfWord(const std::uint8_t* bytes, std::size_t word, std::size_t first, int width) noexcept {
  return static_cast<int>(ReadLittleEndian(bytes + kWordBytes * word, kWordBytes) >> first &
                          ((1U << width) - 1));
}

/// The eight signs of each g7.
struct EvenSigns {
  constexpr EvenSigns() noexcept {
    for (int seven = 1; seven < 128; ++seven)
      of[seven] = static_cast<std::uint8_t>(seven | ((of[seven / 2] >> 7) ^ seven % 2) << 7);
  }

  std::uint8_t of[128]{};
};
inline constexpr EvenSigns kEvenSigns;

/// Which level value i of a row has.
template <std::size_t kPerRow>
constexpr std::size_t LevelNumber(char16_t row, std::size_t i) noexcept {
  return std::size_t{row} >> (16 / kPerRow * i) & ((1U << 16 / kPerRow) - 1);
}

/// A codebook with a byte for each value, whose rows the vector path loads as they are. On AVX2
/// that is 1.3 times as fast as unpacking them.
template <const auto& kRows, const auto& kLevels, std::size_t kPerRow>
struct ExpandedRows {
  constexpr ExpandedRows() noexcept {
    for (std::size_t row = 0; row < sizeof(at) / kPerRow; ++row) {
      for (std::size_t i = 0; i < kPerRow; ++i)
        at[row][i] = kLevels[LevelNumber<kPerRow>(kRows[row], i)];
    }
  }

  std::int8_t at[sizeof(kRows) / 2 - 1][kPerRow]{};
};
template <const auto& kRows, const auto& kLevels, std::size_t kPerRow>
inline constexpr ExpandedRows<kRows, kLevels, kPerRow> kExpandedRows;

/// Each bit of a byte as a byte of 0 or -1.
struct SignMasks {
  constexpr SignMasks() noexcept {
    for (int byte = 1; byte < 256; ++byte) of[byte] = of[byte / 2] << 8 | (byte % 2 == 0 ? 0 : 255);
  }

  std::uint64_t of[256]{};
};
inline constexpr SignMasks kSignMasks;

/// What a codebook type makes of its rows. Its Codec derives from this, and has:
///
///     kUnit, ScaleAt(block, sub)   the part of d that a scale is an odd multiple of, and its s
///     RowAt(block, r)              the number of row r
///     SignsAt(block, e)            the eight sign bits of values 8 * e and up
///
/// In IQ1 a sign bit does not negate, but takes 1 off the level in place of adding 1.
template <class Block, std::size_t kValues, const auto& kRows, const auto& kLevels>
struct CodebookCodec : InSubBlocksOf<kValues> {
  static constexpr std::size_t kPerRow = sizeof(kLevels) == 8 ? 4 : 8;
  static constexpr bool kIsIq1 = kLevels[0] < 0;
  static constexpr float kUnit = 0.125f;

  /// d * kUnit * (2 * s + 1), which is exact.
  static ScaleAndOffset ParamsOf(const Block& b, std::size_t sub) noexcept {
    using Type = Codec<Block>;
    return {Product(Product(HalfToFloat(Type::HalfOf(b)), Type::kUnit),
                    static_cast<float>(2 * Type::ScaleAt(b, sub) + 1))};
  }
  static Float16 HalfOf(const Block& b) noexcept { return HalfAt(b.d); }

  static int StepsAt(const Block& b, std::size_t i) noexcept {
    using Type = Codec<Block>;
    const int level =
        kLevels[LevelNumber<kPerRow>(kRows[Type::RowAt(b, i / kPerRow)], i % kPerRow)];
    const int sign = (Type::SignsAt(b, i / 8) >> i % 8 & 1) != 0 ? -1 : 1;
    return kIsIq1 ? level + sign : level * sign;
  }

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  QUANTMATH_DETAIL_INLINE static I8 StepsAt(const Block& b, Sixteen at) noexcept {
    using Type = Codec<Block>;
    using Words = std::uint32_t __attribute__((vector_size(16)));
    using Halves = std::uint64_t __attribute__((vector_size(16)));
    const auto row = [&](std::size_t r) {
      return LoadRegister<std::conditional_t<kPerRow == 4, std::uint32_t, std::uint64_t>>(
          kExpandedRows<kRows, kLevels, kPerRow>.at[Type::RowAt(b, at.first / kPerRow + r)]);
    };
    I8x16 levels;
    if constexpr (kPerRow == 4) {
      levels = BitCast<I8x16>(Words{row(0), row(1), row(2), row(3)});
    } else {
      levels = BitCast<I8x16>(Halves{row(0), row(1)});
    }
    const auto is_set = BitCast<I8x16>(Halves{kSignMasks.of[Type::SignsAt(b, at.first / 8)],
                                              kSignMasks.of[Type::SignsAt(b, at.first / 8 + 1)]});
    return Repeated(kIsIq1 ? levels + (is_set | 1) : (levels ^ is_set) - is_set);
  }
#endif
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
