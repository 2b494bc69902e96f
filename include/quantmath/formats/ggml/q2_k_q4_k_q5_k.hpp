// ggml's Q2_K, Q4_K and Q5_K: the K types with offsets. A block of 256 values is cut into
// sub-blocks. Each has its own scale, d * s, and offset, d_min * m, where d and d_min are the
// block's halves and s and m are small integers. fields.hpp explains the drawings.
//
// Q4_K and Q5_K have a 6-bit s and m for each 32 values, in 12 bytes. For j from 0 to 3:
//
//   byte j        s[j],  and on top bits 4 and 5 of s[j + 4]
//   byte j + 4    m[j],  and on top bits 4 and 5 of m[j + 4]
//   byte j + 8    the low nibble of s[j + 4], then that of m[j + 4]
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::ggml {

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

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Writes `count` numbers as multiples of one, up to `top`, and returns that one. This is ggml's
/// way without an importance: the greatest number gets the top multiple.
template <class F>
F SpreadOverMultiples(const F* numbers, std::size_t count, float top, F* multiples) noexcept {
  const F greatest = GreatestOf(numbers, count);
  const F factor = RatioOrZero(top, greatest);
  for (std::size_t i = 0; i < count; ++i) {
    const F multiple = factor * numbers[i];
    // For six bits ggml narrows to a byte first, so a negative number wraps around.
    const F wrapped(multiple.Nearest(-0x1p22f, 0x1p22f).ToInts() & 255);
    multiples[i] = (top == 63 ? wrapped : multiple).Nearest(0, top);
  }
  return greatest / top;
}

/// The definition of writing these three types.
template <class Block, class F, class Bytes>
void EncodeWithOffsets(const ValueLanes<F>& in, Bytes& out) noexcept {
  using Type = Codec<Block>;
  constexpr std::size_t kSize = Type::kSubBlock;
  constexpr std::size_t kSubBlocks = 256 / kSize;
  constexpr float kTop = Type::kPlainSearch.top;

  // Fit each sub-block by itself.
  const F variance = in.HasImportance() ? in.Variance(Type::kVarianceFactor, 256) : 0;
  F scales[kSubBlocks];
  F offsets[kSubBlocks];
  F weights[kSubBlocks];
  for (std::size_t sub = 0, first = 0; sub < kSubBlocks; ++sub, first += kSize) {
    F w[kSize];
    F q[kSize];
    if (in.HasImportance()) {
      in.Weigh(first, kSize, variance, w);
    } else {
      Type::PlainWeights(in.x + first, w);
    }
    const OffsetFit<F> fit =
        FitWithOffset<F>({in.x + first, w, kSize},
                         in.HasImportance() ? WideOffsetSearch(kTop) : Type::kPlainSearch, q);
    scales[sub] = fit.scale;
    offsets[sub] = -fit.offset;
    weights[sub] = 0;
    for (std::size_t i = 0; i < kSize; ++i) {
      weights[sub] += w[i];
      Type::SetCode(out, first + i, q[i].ToInts(), -1);
    }
  }

  // Store the scales as multiples of one half, and the offsets of another.
  const auto to_multiples = [&](const F* numbers, F* multiples) {
    if (in.HasImportance())
      return FitMultiples<F>({numbers, weights, kSubBlocks}, Type::kTopMultiple, multiples);
    return SpreadOverMultiples(numbers, kSubBlocks, Type::kTopMultiple, multiples);
  };
  F s[kSubBlocks];
  F m[kSubBlocks];
  const F d = out.SetHalf(offsetof(Block, d), to_multiples(scales, s));
  const F d_min = out.SetHalf(offsetof(Block, d_min), to_multiples(offsets, m));

  // Redo the codes for the scales as they are stored. Where one is 0, the fit's codes stay.
  for (std::size_t sub = 0; sub < kSubBlocks; ++sub) {
    Type::SetMultiples(out, sub, s[sub].ToInts(), m[sub].ToInts());
    const F scale = d * s[sub];
    const F offset = d_min * m[sub];
    for (std::size_t i = sub * kSize; i < (sub + 1) * kSize; ++i)
      Type::SetCode(out, i, ((in.x[i] + offset) / scale).Nearest(0, kTop).ToInts(),
                    ~scale.IsZero());
  }
}

template <>
struct Codec<ggml::Q2_K> : SixteenMultiples<Offsets::Subtracted> {
  using Block = ggml::Q2_K;
  static constexpr BlockId kId{ggml::Type::Q2_K, "Q2_K"};
  template <class At>
  static auto MultipleAt(const Block& b, At sub) noexcept {
    return Field<4, 16>(b.scales, sub);
  }
  template <class At>
  static auto OffsetMultipleAt(const Block& b, At sub) noexcept {
    return Field<4, 16>(b.scales, sub + 16);
  }
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    return Field<2, 32>(b.q, i);
  }

  static constexpr bool kEncodesLanes = true;
  static constexpr OffsetSearch kPlainSearch{3, -0.5f, 0.1f, 15, true};
  static constexpr float kTopMultiple = 15, kVarianceFactor = 1;

  template <class F>
  static void PlainWeights(const F* x, F* w) noexcept {
    for (std::size_t i = 0; i < 16; ++i) w[i] = x[i].Magnitude();
  }
  template <class Bytes, class Ints = typename Bytes::Ints>
  static void SetMultiples(Bytes& out, std::size_t sub, const Ints& s, const Ints& m) noexcept {
    out.SetBits(offsetof(Block, scales) + sub, 0, 8, s | m << 4);
  }
  template <class Bytes, class Ints>
  static void SetCode(Bytes& out, std::size_t i, const Ints& q,
                      const typename Bytes::Ints& where) noexcept {
    out.SetField(Stripes<2, 32>{}, offsetof(Block, q), i, q, where);
  }
  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    EncodeWithOffsets<Block>(in, out);
  }
};

template <class Block, int kBits>
struct SixBitScaleCodec : InSubBlocksOf<32, Offsets::Subtracted> {
  /// One of the 6-bit multiples: s for set 0, and m for set 1.
  static int SixBitsAt(const Block& b, std::size_t set, std::size_t sub) noexcept {
    const int own = b.scales[4 * set + sub % 4];
    return sub < 4 ? own % 64 : (b.scales[4 + sub] >> (4 * set)) % 16 + own / 64 * 16;
  }
  static ScaleAndOffset ParamsOf(const Block& b, std::size_t sub) noexcept {
    return {HalfTimes(b.d, SixBitsAt(b, 0, sub)), HalfTimes(b.d_min, SixBitsAt(b, 1, sub))};
  }
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    if constexpr (kBits == 5) return Field<4, 32>(b.q, i) + Field<1, 32, 4>(b.high, i);
    if constexpr (kBits == 4) return Field<4, 32>(b.q, i);
  }

  static constexpr bool kEncodesLanes = true;
  static constexpr OffsetSearch kPlainSearch =
      kBits == 4 ? OffsetSearch{15, -1.0f, 0.1f, 20} : OffsetSearch{31, -0.5f, 0.1f, 15};
  static constexpr float kTopMultiple = 63, kVarianceFactor = 2;

  template <class F>
  static void PlainWeights(const F* x, F* w) noexcept {
    const F typical = (SumOfSquares(x, 32) / 32).Root();
    for (std::size_t i = 0; i < 32; ++i) w[i] = typical + x[i].Magnitude();
  }
  template <class Bytes, class Ints = typename Bytes::Ints>
  static void SetMultiples(Bytes& out, std::size_t sub, const Ints& s, const Ints& m) noexcept {
    const std::size_t own = offsetof(Block, scales) + sub % 4;
    if (sub < 4) {
      out.SetBits(own, 0, 6, s);
      out.SetBits(own + 4, 0, 6, m);
    } else {
      out.SetBits(own, 6, 2, s >> 4);
      out.SetBits(own + 4, 6, 2, m >> 4);
      out.SetBits(own + 8, 0, 8, (s & 15) | m << 4);
    }
  }
  template <class Bytes, class Ints>
  static void SetCode(Bytes& out, std::size_t i, const Ints& q,
                      const typename Bytes::Ints& where) noexcept {
    out.SetField(Stripes<4, 32>{}, offsetof(Block, q), i, q, where);
    if constexpr (kBits == 5)
      out.SetField(Stripes<1, 32>{}, offsetof(Block, high), i, q >> 4, where);
  }
  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    EncodeWithOffsets<Block>(in, out);
  }
};

template <>
struct Codec<ggml::Q4_K> : SixBitScaleCodec<ggml::Q4_K, 4> {
  static constexpr BlockId kId{ggml::Type::Q4_K, "Q4_K"};
};
template <>
struct Codec<ggml::Q5_K> : SixBitScaleCodec<ggml::Q5_K, 5> {
  static constexpr BlockId kId{ggml::Type::Q5_K, "Q5_K"};
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
