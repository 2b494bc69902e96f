// The types of ggml that are read, but not written.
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
struct Codec<ggml::IQ4_NL> : InGroupsOf<32> {
  static bool IsFinite(const ggml::IQ4_NL& b) noexcept { return IsFiniteHalf(b.d); }
  static Line LineOf(const ggml::IQ4_NL& b, std::size_t /*group*/) noexcept {
    return {ReadHalf(b.d)};
  }
  template <class At>
  static auto StepsAt(const ggml::IQ4_NL& b, At i) noexcept {
    return Level(kNonLinear, Field<4, 16>(b.q, i));
  }
};

template <>
struct Codec<ggml::IQ4_XS> : InGroupsOf<32> {
  static bool IsFinite(const ggml::IQ4_XS& b) noexcept { return IsFiniteHalf(b.d); }
  static Line LineOf(const ggml::IQ4_XS& b, std::size_t group) noexcept {
    return {HalfTimes(b.d, Joined<4>(Field<4, 1>(b.s, group), Field<2, 1>(b.s_high, group)) - 32)};
  }
  template <class At>
  static auto StepsAt(const ggml::IQ4_XS& b, At i) noexcept {
    return Level(kNonLinear, Field<4, 16>(b.q, i));
  }
};

template <>
struct Codec<ggml::Q2_K> : InGroupsOf<16, Offsets::Subtracted> {
  static bool IsFinite(const ggml::Q2_K& b) noexcept {
    return IsFiniteHalf(b.d) && IsFiniteHalf(b.d_min);
  }
  static Line LineOf(const ggml::Q2_K& b, std::size_t group) noexcept {
    return {HalfTimes(b.d, b.scales[group] % 16), HalfTimes(b.d_min, b.scales[group] / 16)};
  }
  template <class At>
  static auto StepsAt(const ggml::Q2_K& b, At i) noexcept {
    return Field<2, 32>(b.q, i);
  }
};

template <>
struct Codec<ggml::Q3_K> : InGroupsOf<16> {
  static bool IsFinite(const ggml::Q3_K& b) noexcept { return IsFiniteHalf(b.d); }
  static Line LineOf(const ggml::Q3_K& b, std::size_t group) noexcept {
    return {HalfTimes(b.d, Joined<4>(Field<4, 8>(b.s, group), Field<2, 4>(b.s_high, group)) - 32)};
  }
  template <class At>
  static auto StepsAt(const ggml::Q3_K& b, At i) noexcept {
    return Joined<2>(Field<2, 32>(b.q, i), Field<1, 32>(b.high, i)) - 4;
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
