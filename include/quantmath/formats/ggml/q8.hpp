// ggml's 8-bit types.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::ggml {

/// value = q * d
///
///     0         2         34
///     | d: half | q: int8 |
struct Q8_0 {
  static constexpr std::size_t kCount = 32;
  std::uint8_t d[2];
  std::int8_t q[32];
};

/// value = q * d. The sum is that of all q, times d before it is rounded.
///
///     0         2           4         36
///     | d: half | sum: half | q: int8 |
struct Q8_1 {
  static constexpr std::size_t kCount = 32;
  std::uint8_t d[2];
  std::uint8_t sum[2];
  std::int8_t q[32];
};

/// value = q * d. Each sum is that of 16 q.
///
///     0          4         260           292
///     | d: float | q: int8 | sums: int16 |
struct Q8_K {
  static constexpr std::size_t kCount = 256;
  std::uint8_t d[4];
  std::int8_t q[256];
  std::uint8_t sums[32];
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline std::int32_t SumOf(const std::int8_t* codes, std::size_t count) noexcept {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += codes[i];
  return sum;
}

template <class Base>
struct ByteCodec : Base {
  static constexpr bool kEncodes = true;

  template <class Block, class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    return SignedByte(b.q, i);
  }
};

/// Writes d and q, and returns d as it was before it became a half.
template <class Block>
float EncodeQ8(const float* x, Block& b) noexcept {
  const BlockScale d = ScaleFor(Absolute(Peak(x, 32)), 127);
  WriteHalf(b.d, d.scale);
  for (std::size_t i = 0; i < 32; ++i)
    b.q[i] = static_cast<std::int8_t>(Away(Product(x[i], d.reciprocal)));
  return d.scale;
}

template <>
struct Codec<ggml::Q8_0> : ByteCodec<OneHalfScale<>> {
  static constexpr BlockId kId{ggml::Type::Q8_0, "Q8_0"};

  static ggml::Q8_0 Encode(const float* x) noexcept {
    ggml::Q8_0 b{};
    EncodeQ8(x, b);
    return b;
  }
};

template <>
struct Codec<ggml::Q8_1> : ByteCodec<OneHalfScale<>> {
  static constexpr BlockId kId{ggml::Type::Q8_1, "Q8_1"};
  static bool IsFinite(const ggml::Q8_1& b) noexcept {
    return IsFiniteHalf(b.d) && IsFiniteHalf(b.sum);
  }

  static ggml::Q8_1 Encode(const float* x) noexcept {
    ggml::Q8_1 b{};
    const float d = EncodeQ8(x, b);
    WriteHalf(b.sum, Product(static_cast<float>(SumOf(b.q, 32)), d));
    return b;
  }
};

template <>
struct Codec<ggml::Q8_K> : ByteCodec<InSubBlocksOf<256>> {
  static constexpr BlockId kId{ggml::Type::Q8_K, "Q8_K"};
  static bool IsFinite(const ggml::Q8_K& b) noexcept {
    return detail::IsFinite(ParamsOf(b, 0).scale);
  }
  static ScaleAndOffset ParamsOf(const ggml::Q8_K& b, std::size_t /*sub*/) noexcept {
    return {FloatFromBits(ReadLittleEndian(b.d, 4))};
  }

  static bool IsTiny(const ggml::Q8_K& b) noexcept {
    return MagnitudeBits(ParamsOf(b, 0).scale) - 1 < BitCast<std::uint32_t>(0x1p-102f) - 1;
  }

  /// Near FLT_MAX, d can be rounded up so far that the peak comes back infinite.
  static bool Holds(const ggml::Q8_K& b, float /*max_abs*/) noexcept {
    return detail::IsFinite(Product(127.0f, ParamsOf(b, 0).scale));
  }

  static void WriteSums(ggml::Q8_K& b) noexcept {
    for (std::size_t i = 0; i < 16; ++i)
      WriteLittleEndian(b.sums + 2 * i, 2, static_cast<std::uint32_t>(SumOf(b.q + 16 * i, 16)));
  }

  static ggml::Q8_K Encode(const float* x) noexcept {
    ggml::Q8_K b{};
    const float factor = StepsPerUnit(-127, Peak(x, 256));
    if (!detail::IsFinite(factor)) return b;
    WriteLittleEndian(b.d, 4, BitsOf(UnflushedQuotient(1.0f, factor)));
    for (std::size_t i = 0; i < 256; ++i)
      b.q[i] = static_cast<std::int8_t>(Even(Product(factor, x[i])));
    WriteSums(b);
    return b;
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
