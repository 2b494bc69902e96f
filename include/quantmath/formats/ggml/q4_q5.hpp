// ggml's 4-bit and 5-bit types with one scale for 32 values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::ggml {

/// value = (q - 8) * d
///
///     0         2             18
///     | d: half | q: S(4, 16) |
struct Q4_0 {
  static constexpr std::size_t kCount = 32;
  std::uint8_t d[2];
  std::uint8_t q[16];
};

/// value = q * d + m
///
///     0         2         4             20
///     | d: half | m: half | q: S(4, 16) |
struct Q4_1 {
  static constexpr std::size_t kCount = 32;
  std::uint8_t d[2];
  std::uint8_t m[2];
  std::uint8_t q[16];
};

/// value = (q + 16 * high - 16) * d
///
///     0         2               6             22
///     | d: half | high: S(1, 1) | q: S(4, 16) |
struct Q5_0 {
  static constexpr std::size_t kCount = 32;
  std::uint8_t d[2];
  std::uint8_t high[4];
  std::uint8_t q[16];
};

/// value = (q + 16 * high) * d + m
///
///     0         2         4               8             24
///     | d: half | m: half | high: S(1, 1) | q: S(4, 16) |
struct Q5_1 {
  static constexpr std::size_t kCount = 32;
  std::uint8_t d[2];
  std::uint8_t m[2];
  std::uint8_t high[4];
  std::uint8_t q[16];
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Stores min(trunc(steps), 2^kBits - 1), for steps that are not negative.
template <int kBits, class Block>
void SetTruncated(Block& block, std::size_t i, float steps) noexcept {
  constexpr std::int32_t kTop = (1 << kBits) - 1;
  const std::int32_t code = IsLess(steps, kTop) ? static_cast<std::int32_t>(steps) : kTop;
  SetField<4, 16>(block.q, i, code);
  if constexpr (kBits == 5) SetField<1, 1>(block.high, i, code >> 4);
}

/// Stores the codes that a search has found.
template <class Block, int kBits, class F, class Bytes>
void SetSearchedCodes(Bytes& out, const F* q) noexcept {
  for (std::size_t i = 0; i < 32; ++i) {
    const auto code = q[i].ToInts();
    out.SetField(Stripes<4, 16>{}, offsetof(Block, q), i, code);
    if constexpr (kBits == 5) out.SetField(Stripes<1, 1>{}, offsetof(Block, high), i, code >> 4);
  }
}

/// The peak gets the lowest code, so a positive peak gives a negative scale.
template <class Block, int kBits>
struct SignedScaleCodec : OneHalfScale<> {
  static constexpr bool kEncodes = true, kEncodesLanes = true, kUsesRow = true;

  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    if constexpr (kBits == 5) return Field<4, 16>(b.q, i) | (Field<1, 1, 4>(b.high, i) - 16);
    if constexpr (kBits == 4) return Field<4, 16>(b.q, i) - 8;
  }

  static Block Encode(const float* x) noexcept {
    constexpr float kMiddle = 1 << (kBits - 1);
    const BlockScale d = ScaleFor(Peak(x, 32), -kMiddle);
    Block b{};
    WriteHalf(b.d, d.scale);
    for (std::size_t i = 0; i < 32; ++i)
      SetTruncated<kBits>(b, i, Sum(Product(x[i], d.reciprocal), kMiddle + 0.5f));
    return b;
  }

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    F w[32];
    F q[32];
    out.SetHalf(offsetof(Block, d),
                FitCentred(in.Weigh(0, 32, in.row_variance, w), 1 << (kBits - 1), q));
    SetSearchedCodes<Block, kBits>(out, q);
  }
};

/// The least value is the offset.
template <class Block, int kBits>
struct OffsetCodec : InSubBlocksOf<32, Offsets::Added> {
  static constexpr bool kEncodes = true, kEncodesLanes = true, kUsesRow = true;

  static ScaleAndOffset ParamsOf(const Block& b, std::size_t /*sub*/) noexcept {
    return {ReadHalf(b.d), ReadHalf(b.m)};
  }
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    if constexpr (kBits == 5) return Field<4, 16>(b.q, i) | Field<1, 1, 4>(b.high, i);
    if constexpr (kBits == 4) return Field<4, 16>(b.q, i);
  }

  static Block Encode(const float* x) noexcept {
    const Range range = FirstExtremes(x, 32);
    const BlockScale d = ScaleFor(Width(range.min, range.max), (1 << kBits) - 1);
    Block b{};
    if (d.is_too_small) return b;
    WriteHalf(b.d, d.scale);
    WriteHalf(b.m, range.min);
    for (std::size_t i = 0; i < 32; ++i)
      SetTruncated<kBits>(b, i, Sum(Product(Width(range.min, x[i]), d.reciprocal), 0.5f));
    return b;
  }

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    F w[32];
    F q[32];
    const OffsetFit<F> fit =
        FitWithOffset(in.Weigh(0, 32, in.row_variance, w), WideOffsetSearch((1 << kBits) - 1), q);
    out.SetHalf(offsetof(Block, d), fit.scale);
    out.SetHalf(offsetof(Block, m), fit.offset);
    SetSearchedCodes<Block, kBits>(out, q);
  }
};

template <>
struct Codec<ggml::Q4_0> : SignedScaleCodec<ggml::Q4_0, 4> {
  static constexpr BlockId kId{ggml::Type::Q4_0, "Q4_0"};
};
template <>
struct Codec<ggml::Q4_1> : OffsetCodec<ggml::Q4_1, 4> {
  static constexpr BlockId kId{ggml::Type::Q4_1, "Q4_1"};
};
template <>
struct Codec<ggml::Q5_0> : SignedScaleCodec<ggml::Q5_0, 5> {
  static constexpr BlockId kId{ggml::Type::Q5_0, "Q5_0"};
};
template <>
struct Codec<ggml::Q5_1> : OffsetCodec<ggml::Q5_1, 5> {
  static constexpr BlockId kId{ggml::Type::Q5_1, "Q5_1"};
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
