// ggml's types with codebooks, which are read but not written. The 256 values of a block are rows
// of a codebook, end to end, with signs and scales. fields.hpp explains the drawings.
//
// Below, c is the number of a row, and C a value of that row. g7 is seven sign bits, lowest first;
// the eighth sign makes the number of ones even. Fields of words start at the lowest bit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codebook_codec.hpp"
#include "quantmath/formats/ggml/codebooks.hpp"

namespace quantmath::ggml {

/// value = d * (2 * s + 1) / 8 * C, with its sign. Each 32 values have 8 bytes: four of c, then a
/// word of four g7 and a 4-bit s.
///
///     0         2                66
///     | d: half | q: 8 x 8 bytes |
struct IQ2_XXS {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t q[64];
};

/// The same value, with an s for each 16. Each row has 16 bits: a 9-bit c, then a g7.
///
///     0         2                 66           74
///     | d: half | q: 32 x 2 bytes | s: S(4, 1) |
struct IQ2_XS {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t q[64];
  std::uint8_t s[8];
};

/// The same value, with an s for each 16. `high` has bits 8 and 9 of each c.
///
///     0         2          34               66              74           82
///     | d: half | c: bytes | signs: S(1, 1) | high: S(2, 1) | s: S(4, 1) |
struct IQ2_S {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t c[32];
  std::uint8_t signs[32];
  std::uint8_t high[8];
  std::uint8_t s[8];
};

/// value = d * (2 * s + 1) / 4 * C, with its sign. Rows have four values. Each 32 values have a
/// word of four g7 and a 4-bit s.
///
///     0         2          66                   98
///     | d: half | c: bytes | words: 8 x 4 bytes |
struct IQ3_XXS {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t c[64];
  std::uint8_t words[32];
};

/// value = d * (2 * s + 1) * C, with its sign, and an s for each 32. Rows have four values. `high`
/// has bit 8 of each c.
///
///     0         2          66              74               106          110
///     | d: half | c: bytes | high: S(1, 1) | signs: S(1, 1) | s: S(4, 1) |
struct IQ3_S {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t c[64];
  std::uint8_t high[8];
  std::uint8_t signs[32];
  std::uint8_t s[4];
};

/// value = d * (2 * s + 1) * (C + 1/8), or C - 1/8 if g is set. Each 32 values have a word of 16
/// bits: bits 8 to 10 of four c, a 3-bit s, then g.
///
///     0         2          34                   50
///     | d: half | c: bytes | words: 8 x 2 bytes |
struct IQ1_S {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t c[32];
  std::uint8_t words[16];
};

/// The same value, with an s for each 16. Each row has a nibble: bits 8 to 10 of c, then g. Each
/// word of 16 bits has four 3-bit s, then four bits of the half d, whose lowest come first.
///
///     0          32                 48                   56
///     | c: bytes | nibbles: S(4, 1) | words: 4 x 2 bytes |
struct IQ1_M {
  static constexpr std::size_t kCount = 256;
  std::uint8_t c[32];
  std::uint8_t nibbles[16];
  std::uint8_t words[8];
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <>
struct Codec<ggml::IQ2_XXS> : CodebookCodec<ggml::IQ2_XXS, 32, kIq2XxsRows, kIq2Levels> {
  using Block = ggml::IQ2_XXS;
  static constexpr BlockId kId{ggml::Type::IQ2_XXS, "IQ2_XXS"};
  static int ScaleAt(const Block& b, std::size_t sub) noexcept {
    return BitsOfWord<4>(b.q, 2 * sub + 1, 28, 4);
  }
  static int RowAt(const Block& b, std::size_t r) noexcept { return b.q[r / 4 * 8 + r % 4]; }
  static int SignsAt(const Block& b, std::size_t e) noexcept {
    return kEvenSigns.of[BitsOfWord<4>(b.q, e / 4 * 2 + 1, e % 4 * 7, 7)];
  }
};

template <>
struct Codec<ggml::IQ2_XS> : CodebookCodec<ggml::IQ2_XS, 16, kIq2XsRows, kIq2Levels> {
  using Block = ggml::IQ2_XS;
  static constexpr BlockId kId{ggml::Type::IQ2_XS, "IQ2_XS"};
  static int ScaleAt(const Block& b, std::size_t sub) noexcept {
    return BitsOfWord<1>(b.s, sub / 2, sub % 2 * 4, 4);
  }
  static int RowAt(const Block& b, std::size_t r) noexcept { return BitsOfWord<2>(b.q, r, 0, 9); }
  static int SignsAt(const Block& b, std::size_t e) noexcept {
    return kEvenSigns.of[BitsOfWord<2>(b.q, e, 9, 7)];
  }
};

template <>
struct Codec<ggml::IQ2_S> : CodebookCodec<ggml::IQ2_S, 16, kIq2SRows, kIq2Levels> {
  using Block = ggml::IQ2_S;
  static constexpr BlockId kId{ggml::Type::IQ2_S, "IQ2_S"};
  static int ScaleAt(const Block& b, std::size_t sub) noexcept {
    return BitsOfWord<1>(b.s, sub / 2, sub % 2 * 4, 4);
  }
  static int RowAt(const Block& b, std::size_t r) noexcept {
    return b.c[r] + Field<2, 1, 8>(b.high, r);
  }
  static int SignsAt(const Block& b, std::size_t e) noexcept { return b.signs[e]; }
};

template <>
struct Codec<ggml::IQ3_XXS> : CodebookCodec<ggml::IQ3_XXS, 32, kIq3XxsRows, kIq3XxsLevels> {
  using Block = ggml::IQ3_XXS;
  static constexpr BlockId kId{ggml::Type::IQ3_XXS, "IQ3_XXS"};
  static constexpr float kUnit = 0.25f;
  static int ScaleAt(const Block& b, std::size_t sub) noexcept {
    return BitsOfWord<4>(b.words, sub, 28, 4);
  }
  static int RowAt(const Block& b, std::size_t r) noexcept { return b.c[r]; }
  static int SignsAt(const Block& b, std::size_t e) noexcept {
    return kEvenSigns.of[BitsOfWord<4>(b.words, e / 4, e % 4 * 7, 7)];
  }
};

template <>
struct Codec<ggml::IQ3_S> : CodebookCodec<ggml::IQ3_S, 32, kIq3SRows, kIq3SLevels> {
  using Block = ggml::IQ3_S;
  static constexpr BlockId kId{ggml::Type::IQ3_S, "IQ3_S"};
  static constexpr float kUnit = 1;
  static int ScaleAt(const Block& b, std::size_t sub) noexcept {
    return BitsOfWord<1>(b.s, sub / 2, sub % 2 * 4, 4);
  }
  static int RowAt(const Block& b, std::size_t r) noexcept {
    return b.c[r] + Field<1, 1, 8>(b.high, r);
  }
  static int SignsAt(const Block& b, std::size_t e) noexcept { return b.signs[e]; }
};

template <>
struct Codec<ggml::IQ1_S> : CodebookCodec<ggml::IQ1_S, 32, kIq1SRows, kIq1Levels> {
  using Block = ggml::IQ1_S;
  static constexpr BlockId kId{ggml::Type::IQ1_S, "IQ1_S"};
  static int ScaleAt(const Block& b, std::size_t sub) noexcept {
    return BitsOfWord<2>(b.words, sub, 12, 3);
  }
  static int RowAt(const Block& b, std::size_t r) noexcept {
    return b.c[r] + 256 * BitsOfWord<2>(b.words, r / 4, r % 4 * 3, 3);
  }
  static int SignsAt(const Block& b, std::size_t e) noexcept {
    return 255 * BitsOfWord<2>(b.words, e / 4, 15, 1);
  }
};

template <>
struct Codec<ggml::IQ1_M> : CodebookCodec<ggml::IQ1_M, 16, kIq1SRows, kIq1Levels> {
  using Block = ggml::IQ1_M;
  static constexpr BlockId kId{ggml::Type::IQ1_M, "IQ1_M"};

  static Float16 HalfOf(const Block& b) noexcept {
    const auto nibble = [&b](std::size_t word) {
      return BitsOfWord<2>(b.words, word, 12, 4) << 4 * word;
    };
    return {static_cast<std::uint16_t>(nibble(0) | nibble(1) | nibble(2) | nibble(3))};
  }
  static bool IsFinite(const Block& b) noexcept {
    return (HalfOf(b).bits & kHalfInfinity) != kHalfInfinity;
  }
  static int ScaleAt(const Block& b, std::size_t sub) noexcept {
    return BitsOfWord<2>(b.words, sub / 4, sub % 4 * 3, 3);
  }
  static int RowAt(const Block& b, std::size_t r) noexcept {
    return b.c[r] + 256 * BitsOfWord<1>(b.nibbles, r / 2, r % 2 * 4, 3);
  }
  static int SignsAt(const Block& b, std::size_t e) noexcept {
    return 255 * BitsOfWord<1>(b.nibbles, e / 2, e % 2 * 4 + 3, 1);
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
