// ggml's Q2_K, Q3_K, IQ4_NL and IQ4_XS, which are read but not written.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::ggml {

/// value = d * level(q)
///
///     0         2             18
///     | d: half | q: S(4, 16) |
struct IQ4_NL {
  static constexpr std::size_t kCount = 32;
  std::uint8_t d[2];
  std::uint8_t q[16];
};

/// value = d * (s + 16 * s_high - 32) * level(q), with an s for each 32 values
///
///     0         2                 4            8             136
///     | d: half | s_high: S(2, 1) | s: S(4, 1) | q: S(4, 16) |
struct IQ4_XS {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[2];
  std::uint8_t s_high[2];
  std::uint8_t s[4];
  std::uint8_t q[128];
};

/// value = d * s * q - d_min * m, with a byte s + 16 * m for each 16 values
///
///     0               16            80        82            84
///     | scales: bytes | q: S(2, 32) | d: half | d_min: half |
struct Q2_K {
  static constexpr std::size_t kCount = 256;
  std::uint8_t scales[16];
  std::uint8_t q[64];
  std::uint8_t d[2];
  std::uint8_t d_min[2];
};

/// value = d * (s + 16 * s_high - 32) * (q + 4 * high - 4), with an s for each 16 values
///
///     0                32            96           104               108       110
///     | high: S(1, 32) | q: S(2, 32) | s: S(4, 8) | s_high: S(2, 4) | d: half |
struct Q3_K {
  static constexpr std::size_t kCount = 256;
  std::uint8_t high[32];
  std::uint8_t q[64];
  std::uint8_t s[8];
  std::uint8_t s_high[4];
  std::uint8_t d[2];
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The levels of the IQ4 types lie closer together around zero.
inline constexpr std::int8_t kNonLinear[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                               1,    13,   25,  38,  53,  69,  89,  113};

template <>
struct Codec<ggml::IQ4_NL> : OneHalfScale {
  static constexpr BlockId kId{ggml::Type::IQ4_NL, "IQ4_NL"};
  template <class At>
  static auto StepsAt(const ggml::IQ4_NL& b, At i) noexcept {
    return Level(kNonLinear, Field<4, 16>(b.q, i));
  }
};

template <>
struct Codec<ggml::IQ4_XS> : InSubBlocksOf<32> {
  static constexpr BlockId kId{ggml::Type::IQ4_XS, "IQ4_XS"};
  static ScaleAndOffset ParamsOf(const ggml::IQ4_XS& b, std::size_t sub) noexcept {
    return {HalfTimes(b.d, Joined<4>(Field<4, 1>(b.s, sub), Field<2, 1>(b.s_high, sub)) - 32)};
  }
  template <class At>
  static auto StepsAt(const ggml::IQ4_XS& b, At i) noexcept {
    return Level(kNonLinear, Field<4, 16>(b.q, i));
  }
};

template <>
struct Codec<ggml::Q2_K> : InSubBlocksOf<16, Offsets::Subtracted> {
  static constexpr BlockId kId{ggml::Type::Q2_K, "Q2_K"};
  static ScaleAndOffset ParamsOf(const ggml::Q2_K& b, std::size_t sub) noexcept {
    return {HalfTimes(b.d, b.scales[sub] % 16), HalfTimes(b.d_min, b.scales[sub] / 16)};
  }
  template <class At>
  static auto StepsAt(const ggml::Q2_K& b, At i) noexcept {
    return Field<2, 32>(b.q, i);
  }
};

template <>
struct Codec<ggml::Q3_K> : InSubBlocksOf<16> {
  static constexpr BlockId kId{ggml::Type::Q3_K, "Q3_K"};
  static ScaleAndOffset ParamsOf(const ggml::Q3_K& b, std::size_t sub) noexcept {
    return {HalfTimes(b.d, Joined<4>(Field<4, 8>(b.s, sub), Field<2, 4>(b.s_high, sub)) - 32)};
  }
  template <class At>
  static auto StepsAt(const ggml::Q3_K& b, At i) noexcept {
    return Joined<2>(Field<2, 32>(b.q, i), Field<1, 32>(b.high, i)) - 4;
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
