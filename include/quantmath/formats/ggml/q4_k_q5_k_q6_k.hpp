// ggml's 4-bit to 6-bit K types, in which each group's scale is a small multiple of the block's.
//
// Q4_K and Q5_K have a 6-bit s and m for each 32 values, in 12 bytes. For j from 0 to 3:
//
//   byte j        s[j],  and on top bits 4 and 5 of s[j + 4]
//   byte j + 4    m[j],  and on top bits 4 and 5 of m[j + 4]
//   byte j + 8    the low nibble of s[j + 4], then that of m[j + 4]
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/k_search.hpp"

namespace quantmath::ggml {

/// value = d * s * q - d_min * m
///
///     0         2             4                 16            144
///     | d: half | d_min: half | scales: s and m | q: S(4, 32) |
struct Q4_K {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t d_min[2];
  std::uint8_t scales[12];
  std::uint8_t q[128];
};

/// value = d * s * (q + 16 * high) - d_min * m
///
///     0         2             4                 16               48            176
///     | d: half | d_min: half | scales: s and m | high: S(1, 32) | q: S(4, 32) |
struct Q5_K {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t d_min[2];
  std::uint8_t scales[12];
  std::uint8_t high[32];
  std::uint8_t q[128];
};

/// value = d * s * (q + 16 * high - 32), with an s for each 16 values
///
///     0             128              192       208       210
///     | q: S(4, 64) | high: S(2, 32) | s: int8 | d: half |
struct Q6_K {
  static constexpr std::size_t kCount = 256;
  std::uint8_t q[128];
  std::uint8_t high[64];
  std::int8_t s[16];
  std::uint8_t d[2];
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// One of the two sets of 6-bit multiples in the 12 bytes: s for kSet 0, and m for kSet 1.
template <std::size_t kSet>
struct SixBits {
  static int Read(const std::uint8_t* bytes, std::size_t group) noexcept {
    const int own = bytes[4 * kSet + group % 4];
    return group < 4 ? own % 64 : (bytes[4 + group] >> (4 * kSet)) % 16 + own / 64 * 16;
  }

  /// Stores the greatest of eight numbers as 63 times a half, and each as a multiple of that.
  static void Write(std::uint8_t* half, std::uint8_t* bytes, const float* numbers) noexcept {
    float greatest = 0;
    for (std::size_t group = 0; group < 8; ++group) {
      if (IsLess(greatest, numbers[group])) greatest = numbers[group];
    }
    WriteHalf(half, Absolute(Quotient(greatest, 63.0f)));
    const float factor = StepsPerUnit(63, greatest);
    for (std::size_t group = 0; group < 8 && IsFinite(factor); ++group) {
      // ggml narrows to a byte first, so a negative number wraps around.
      const auto multiple =
          static_cast<int>(Min<std::int64_t>(Even(Product(factor, numbers[group])) & 255, 63));
      bytes[4 * kSet + group % 4] |=
          static_cast<std::uint8_t>(group < 4 ? multiple : multiple / 16 * 64);
      if (group >= 4) bytes[4 + group] |= static_cast<std::uint8_t>(multiple % 16 << (4 * kSet));
    }
  }
};

template <class Block, int kBits>
struct SixBitScaleCodec : InGroupsOf<32, Offsets::Subtracted> {
  static bool IsFinite(const Block& b) noexcept {
    return IsFiniteHalf(b.d) && IsFiniteHalf(b.d_min);
  }
  static Line LineOf(const Block& b, std::size_t group) noexcept {
    return {HalfTimes(b.d, SixBits<0>::Read(b.scales, group)),
            HalfTimes(b.d_min, SixBits<1>::Read(b.scales, group))};
  }

  static Block Encode(const float* x) noexcept {
    constexpr OffsetSearch kSearch =
        kBits == 4 ? OffsetSearch{15, -1.0f, 20} : OffsetSearch{31, -0.5f, 15};
    Fit<32> fits[8];
    float scales[8];
    float offsets[8];
    for (std::size_t group = 0; group < 8; ++group) {
      fits[group] = FitWithOffset(x + 32 * group, kSearch);
      scales[group] = fits[group].line.scale;
      offsets[group] = Negated(fits[group].line.offset);
    }
    Block b{};
    SixBits<0>::Write(b.d, b.scales, scales);
    SixBits<1>::Write(b.d_min, b.scales, offsets);
    for (std::size_t i = 0; i < 256;
         ++i) {  // The codes are redone for the lines as they are stored.
      const Line line = LineOf(b, i / 32);
      const auto code = static_cast<std::int32_t>(
          IsZero(line.scale)
              ? fits[i / 32].q[i % 32]
              : NearestWithin(Quotient(Sum(x[i], line.offset), line.scale), {0, kSearch.top}));
      SetField<4, 32>(b.q, i, code);
      if constexpr (kBits == 5) SetField<1, 32>(b.high, i, code >> 4);
    }
    return b;
  }
};

template <>
struct Codec<ggml::Q4_K> : SixBitScaleCodec<ggml::Q4_K, 4> {
  template <class At>
  static auto StepsAt(const ggml::Q4_K& b, At i) noexcept {
    return Field<4, 32>(b.q, i);
  }
};

template <>
struct Codec<ggml::Q5_K> : SixBitScaleCodec<ggml::Q5_K, 5> {
  template <class At>
  static auto StepsAt(const ggml::Q5_K& b, At i) noexcept {
    return Joined<4>(Field<4, 32>(b.q, i), Field<1, 32>(b.high, i));
  }
};

template <>
struct Codec<ggml::Q6_K> : InGroupsOf<16> {
  static bool IsFinite(const ggml::Q6_K& b) noexcept { return IsFiniteHalf(b.d); }
  static Line LineOf(const ggml::Q6_K& b, std::size_t group) noexcept {
    return {HalfTimes(b.d, b.s[group])};
  }
  template <class At>
  static auto StepsAt(const ggml::Q6_K& b, At i) noexcept {
    return Joined<4>(Field<4, 64>(b.q, i), Field<2, 32>(b.high, i)) - 32;
  }

  static ggml::Q6_K Encode(const float* x) noexcept {
    Fit<16> fits[16];
    float scales[16];
    for (std::size_t group = 0; group < 16; ++group) {
      fits[group] = FitThroughZero(x + 16 * group);
      scales[group] = fits[group].line.scale;
    }
    ggml::Q6_K b{};
    const float peak = Peak(scales, 16);
    if (IsLess(Absolute(peak), kQ6Negligible)) return b;
    const float factor = Quotient(-128.0f, peak);
    WriteHalf(b.d, Quotient(1.0f, factor));
    for (std::size_t group = 0; group < 16; ++group)
      b.s[group] = static_cast<std::int8_t>(
          NearestWithin(Product(factor, scales[group]), {INT8_MIN, INT8_MAX}));
    for (std::size_t i = 0; i < 256;
         ++i) {  // The codes are redone for the scales as they are stored.
      const float scale = LineOf(b, i / 16).scale;
      const auto code = static_cast<std::int32_t>(
                            IsZero(scale) ? fits[i / 16].q[i % 16]
                                          : NearestWithin(Quotient(x[i], scale), kQ6Codes)) +
                        32;
      SetField<4, 64>(b.q, i, code);
      SetField<2, 32>(b.high, i, code >> 4);
    }
    return b;
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
