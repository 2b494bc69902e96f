// ggml's TQ1_0, TQ2_0, Q2_0 and Q1_0, for models whose weights were trained to be ternary or
// binary. Each block has one scale. fields.hpp explains the drawings.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::ggml {

/// value = (q - 1) * d, where q is a digit in base 3
///
///     0                   32                  48                 52        54
///     | 5 digits of 32 q | 5 digits of 16 q | 4 digits of 4 q | d: half |
///
/// In a run of n bytes, value j * n + k is digit j of byte k. A byte is a fraction of 256, rounded
/// up, whose digits come after the point.
struct TQ1_0 {
  static constexpr std::size_t kCount = 256;
  std::uint8_t q[52];
  std::uint8_t d[2];
};

/// value = (q - 1) * d
///
///     0             64        66
///     | q: S(2, 32) | d: half |
struct TQ2_0 {
  static constexpr std::size_t kCount = 256;
  std::uint8_t q[64];
  std::uint8_t d[2];
};

/// value = (q - 1) * d
///
///     0         2            18
///     | d: half | q: S(2, 1) |
struct Q2_0 {
  static constexpr std::size_t kCount = 64;
  std::uint8_t d[2];
  std::uint8_t q[16];
};

/// value = (2 * q - 1) * d
///
///     0         2            18
///     | d: half | q: S(1, 1) |
struct Q1_0 {
  static constexpr std::size_t kCount = 128;
  std::uint8_t d[2];
  std::uint8_t q[16];
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Stores the greatest magnitude as d, and returns the function from an index to its q, which is
/// away(x / d) + 1.
template <class Block, class F, class Bytes>
auto TernaryCodes(const F* x, Bytes& out) noexcept {
  const F d = PeakOf(x, Block::kCount).Magnitude();
  out.SetHalf(offsetof(Block, d), d);
  return [x, factor = RatioOrZero(1, d)](std::size_t i) {
    const F steps = x[i] * factor;
    return Select(steps < 0.5f, Select(steps > -0.5f, F(1), 0), 2);
  };
}

template <class Block, std::size_t kStripe>
struct TwoBitCodec : OneHalfScale<Block::kCount> {
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    return Field<2, kStripe>(b.q, i) - 1;
  }

  static constexpr bool kEncodesLanes = true;

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    const auto code_at = TernaryCodes<Block>(in.x, out);
    for (std::size_t i = 0; i < Block::kCount; ++i)
      out.SetField(Stripes<2, kStripe>{}, offsetof(Block, q), i, code_at(i).ToInts());
  }
};

template <>
struct Codec<ggml::TQ2_0> : TwoBitCodec<ggml::TQ2_0, 32> {
  static constexpr BlockId kId{ggml::Type::TQ2_0, "TQ2_0"};
};
template <>
struct Codec<ggml::Q2_0> : TwoBitCodec<ggml::Q2_0, 1> {
  static constexpr BlockId kId{ggml::Type::Q2_0, "Q2_0"};
};

template <>
struct Codec<ggml::TQ1_0> : OneHalfScale<256> {
  using Block = ggml::TQ1_0;
  static constexpr BlockId kId{ggml::Type::TQ1_0, "TQ1_0"};

  /// The run that holds a byte: where it starts, and how many bytes and digits it has.
  struct Run {
    std::size_t start, bytes, digits;
  };
  static constexpr Run RunOf(std::size_t byte) noexcept {
    return byte < 32 ? Run{0, 32, 5} : byte < 48 ? Run{32, 16, 5} : Run{48, 4, 4};
  }
  static constexpr std::uint8_t PowerOfThree(std::size_t j) noexcept {
    return j == 0 ? 1 : j == 1 ? 3 : j == 2 ? 9 : j == 3 ? 27 : 81;
  }

  /// Multiplying by 3^j drops the digits before j, and multiplying by 3 then brings that one out.
  static int StepsAt(const Block& b, std::size_t i) noexcept {
    const Run run = RunOf(i / 5);
    const std::size_t within = i - 5 * run.start;
    return b.q[run.start + within % run.bytes] * PowerOfThree(within / run.bytes) % 256 * 3 / 256 -
           1;
  }
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  QUANTMATH_DETAIL_INLINE static I8 StepsAt(const Block& b, Sixteen at) noexcept {
    const Run run = RunOf(at.first / 5);
    const std::size_t within = at.first - 5 * run.start;
    const std::uint8_t* bytes = b.q + run.start + within % run.bytes;
    const U8 fractions =
        run.bytes >= 16
            ? BitCast<U8>(Repeated(LoadRegister<I8x16>(bytes))) * PowerOfThree(within / run.bytes)
            : BitCast<U8>(U32{} + LoadRegister<std::uint32_t>(bytes)) *
                  BitCast<U8>(Repeated(I8x16{1, 1, 1, 1, 3, 3, 3, 3, 9, 9, 9, 9, 27, 27, 27, 27}));
    return Mask(fractions < 86) - Mask(fractions > 170);
  }
#endif

  static constexpr bool kEncodesLanes = true;

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    const auto code_at = TernaryCodes<Block>(in.x, out);
    for (std::size_t byte = 0; byte < sizeof(Block::q); ++byte) {
      const Run run = RunOf(byte);
      F number = 0;
      for (std::size_t j = 0; j < run.digits; ++j)
        number += code_at(4 * run.start + byte + j * run.bytes) * PowerOfThree(4 - j);
      out.SetBits(byte, 0, 8, ((256 * number + 242) / 243).ToInts());
    }
  }
};

template <>
struct Codec<ggml::Q1_0> : OneHalfScale<128> {
  using Block = ggml::Q1_0;
  static constexpr BlockId kId{ggml::Type::Q1_0, "Q1_0"};
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    const auto q = Field<1, 1>(b.q, i);
    return q + q - 1;
  }

  static constexpr bool kEncodesLanes = true;

  /// d is the mean magnitude. Either zero counts as positive.
  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    F sum = 0;
    for (std::size_t i = 0; i < 128; ++i) {
      sum += in.x[i].Magnitude();
      out.SetField(Stripes<1, 1>{}, offsetof(Block, q), i, ~(in.x[i] < 0));
    }
    out.SetHalf(offsetof(Block, d), sum / 128);
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
