// ggml's MXFP4 and NVFP4. They are not those of QuantizeMx and QuantizeNvfp4: ties go toward zero,
// there is no -0 and no tensor scale, and the nibbles are in another order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::ggml {

/// value = E2M1(q) * 2^(e - 127), also for e = 255
///
///     0         1             17
///     | e: byte | q: S(4, 16) |
struct MXFP4 {
  static constexpr std::size_t kCount = 32;
  std::uint8_t e;
  std::uint8_t q[16];
};

/// value = E2M1(q) * u, with a u for each 16 values. Its top bit is ignored, but 7f is 0 and ff is
/// 480.
///
///     0               4            36
///     | u: Float8E4M3 | q: S(4, 8) |
struct NVFP4 {
  static constexpr std::size_t kCount = 64;
  std::uint8_t u[4];
  std::uint8_t q[32];
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Twice the values of E2M1, which makes them whole. The scales below are halved to match.
inline constexpr std::int8_t kDoubledFp4[16] = {0, 1,  2,  3,  4,  6,  8,  12,
                                                0, -1, -2, -3, -4, -6, -8, -12};

/// The first code whose value is nearest to x, with the distances taken in float.
inline std::int32_t NearestFp4(float x, float scale) noexcept {
  const bool is_tiny = !IsZero(scale) && IsLess(scale, 0x1p-100f);  // Distances may be subnormal.
  std::int32_t nearest = 0;
  std::uint32_t least = MagnitudeBits(x);
  for (std::int32_t code = 1; code < 16; ++code) {
    const auto level = static_cast<float>(kDoubledFp4[code]);
    const std::uint32_t distance =
        MagnitudeBits(is_tiny ? UnflushedSum(UnflushedProduct(level, scale), Negated(x))
                              : Difference(Product(level, scale), x));
    if (distance < least) {
      least = distance;
      nearest = code;
    }
  }
  return nearest;
}

/// How many floats below a power of two can have that power's logarithm, once it is rounded to
/// float.
inline constexpr std::uint32_t kMostRoundedUp = 44;

/// floor(log2f(x)) for a normal x > 0, without calling log2f. Just below 2^k the logarithm rounds
/// up to k, for more floats the coarser floats are there: 44 from 64 up, and half as many each
/// binade down.
constexpr int FloorOfRoundedLog2(float x) noexcept {
  const int k = static_cast<int>(BitsOf(x) >> 23) - 126;
  std::uint32_t rounded_up = kMostRoundedUp;
  for (int binade = 64; binade > (k > 0 ? k - 1 : -k); binade /= 2) rounded_up /= 2;
  return static_cast<int>((BitsOf(x) + rounded_up) >> 23) - 127;
}

template <>
struct Codec<ggml::MXFP4> : InSubBlocksOf<32> {
  static constexpr BlockId kId{ggml::Type::MXFP4, "MXFP4"};
  static constexpr bool kEncodes = true;
  static bool IsFinite(const ggml::MXFP4& /*b*/) noexcept { return true; }
  static bool IsTiny(const ggml::MXFP4& b) noexcept {
    return b.e < 26 && !AreAllZero(b.q, sizeof(b.q));
  }
  static ScaleAndOffset ParamsOf(const ggml::MXFP4& b, std::size_t /*sub*/) noexcept {
    return {
        BitCast<float>(b.e < 2 ? std::uint32_t{0x200000} << b.e : (b.e - std::uint32_t{1}) << 23)};
  }
  template <class At>
  static auto StepsAt(const ggml::MXFP4& b, At i) noexcept {
    return Level(kDoubledFp4, Field<4, 16>(b.q, i));
  }

  static ggml::MXFP4 Encode(const float* x) noexcept {
    ggml::MXFP4 b{};
    const float max_abs = Absolute(Peak(x, 32));
    if (IsLess(max_abs, 0x1p-125f)) return b;
    b.e = static_cast<std::uint8_t>(FloorOfRoundedLog2(max_abs) + 125);
    for (std::size_t i = 0; i < 32; ++i)
      SetField<4, 16>(b.q, i, NearestFp4(x[i], ParamsOf(b, 0).scale));
    return b;
  }
};

template <>
struct Codec<ggml::NVFP4> : InSubBlocksOf<16> {
  static constexpr BlockId kId{ggml::Type::NVFP4, "NVFP4"};
  static constexpr bool kEncodes = true;
  static bool IsFinite(const ggml::NVFP4& /*b*/) noexcept { return true; }
  static bool Holds(const ggml::NVFP4& /*b*/, float max_abs) noexcept {
    return !IsLess(6 * 448, max_abs);
  }
  static ScaleAndOffset ParamsOf(const ggml::NVFP4& b, std::size_t sub) noexcept {
    const int magnitude = b.u[sub] == 0x7F ? 0 : b.u[sub] & 0x7F;
    return {magnitude < 8 ? static_cast<float>(magnitude) * 0x1p-10f
                          : BitCast<float>((magnitude + (119 << 3)) << 20)};
  }
  template <class At>
  static auto StepsAt(const ggml::NVFP4& b, At i) noexcept {
    return Level(kDoubledFp4, Field<4, 8>(b.q, i));
  }

  /// ggml's own E4M3: ties go up, subnormals stay so, and the top binade is all 448.
  static std::uint8_t ScaleByte(float scale) noexcept {
    if (!IsLess(scale, 248)) return 0x7E;
    if (IsLess(scale, 0x1p-6f))
      return static_cast<std::uint8_t>(Min(static_cast<int>(Sum(Product(scale, 512.0f), 0.5f)), 7));
    return static_cast<std::uint8_t>(RoundingShiftRight<Ties::Away>(BitsOf(scale), 20) -
                                     (120 << 3));
  }

  static ggml::NVFP4 Encode(const float* x) noexcept {
    ggml::NVFP4 b{};
    for (std::size_t sub = 0; sub < 4; ++sub)
      b.u[sub] = ScaleByte(Quotient(Absolute(Peak(x + 16 * sub, 16)), 6.0f));
    for (std::size_t i = 0; i < 64; ++i)
      SetField<4, 8>(b.q, i, NearestFp4(x[i], ParamsOf(b, i / 16).scale));
    return b;
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
