// ggml's Q3_K and Q6_K: the K types without offsets. A block of 256 values is cut into sixteen
// sub-blocks, and each one's scale is a small signed multiple of the block's half d. fields.hpp
// explains the drawings.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::ggml {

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

/// Redoes the codes of a sub-block for its scale as it is stored. Where that is 0, they stay.
template <class Block, class F, class Bytes>
void RedoCentredCodes(const F* x, std::size_t sub, const F& scale, Bytes& out) noexcept {
  constexpr float kMiddle = Codec<Block>::kMiddle;
  for (std::size_t i = 16 * sub; i < 16 * sub + 16; ++i) {
    const F q = (x[i] / scale).Nearest(-kMiddle, kMiddle - 1) + kMiddle;
    Codec<Block>::SetCode(out, i, q.ToInts(), ~scale.IsZero());
  }
}

template <>
struct Codec<ggml::Q3_K> : SixteenMultiples<> {
  using Block = ggml::Q3_K;
  static constexpr BlockId kId{ggml::Type::Q3_K, "Q3_K"};
  template <class At>
  static auto MultipleAt(const Block& b, At sub) noexcept {
    return Field<4, 8>(b.s, sub) + Field<2, 4, 4>(b.s_high, sub) - 32;
  }
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    return Field<2, 32>(b.q, i) + Field<1, 32, 2>(b.high, i) - 4;
  }

  static constexpr bool kEncodesLanes = true;
  static constexpr float kMiddle = 4;

  template <class Bytes, class Ints>
  static void SetCode(Bytes& out, std::size_t i, const Ints& q,
                      const typename Bytes::Ints& where) noexcept {
    out.SetField(Stripes<2, 32>{}, offsetof(Block, q), i, q, where);
    out.SetField(Stripes<1, 32>{}, offsetof(Block, high), i, q >> 2, where);
  }

  /// The search without an importance. Returns the scale, and writes the codes.
  template <class F>
  static F FitPlain(Weighted<F> in, F* q) noexcept {
    const F peak = PeakOf(in.x, 16);
    const F scale = RefineCodes(in, -kMiddle / peak, -kMiddle, kMiddle - 1, false, q);
    const auto is_negligible = peak.Magnitude() < kNegligible;
    for (std::size_t i = 0; i < 16; ++i) q[i] = Select(is_negligible, 0, q[i] + kMiddle);
    return Select(is_negligible, 0, scale);
  }

  /// Without an importance, the peak of the scales gets the lowest multiple. Returns d.
  template <class F>
  static F PlainMultiples(const F* scales, F* s) noexcept {
    const F factor = RatioOrZero(-32, PeakOf(scales, 16));
    for (std::size_t sub = 0; sub < 16; ++sub)
      s[sub] = Select(factor.IsZero(), 0, (factor * scales[sub]).Nearest(-32, 31) + 32);
    return RatioOrZero(1, factor);
  }

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    const F variance = in.HasImportance() ? in.Variance(2, 256) : 0;
    F scales[16];
    F weights[16];
    for (std::size_t sub = 0, first = 0; sub < 16; ++sub, first += 16) {
      F w[16];
      F q[16];
      scales[sub] = in.HasImportance() ? FitCentred(in.Weigh(first, 16, variance, w), kMiddle, q)
                                       : FitPlain(in.WeighBySquares(first, 16, w), q);
      weights[sub] = 0;
      for (std::size_t i = 0; i < 16; ++i) {
        weights[sub] += w[i];
        SetCode(out, first + i, q[i].ToInts(), -1);
      }
    }
    F s[16];
    const F d = out.SetHalf(offsetof(Block, d), in.HasImportance()
                                                    ? FitCentred<F>({scales, weights, 16}, 32, s)
                                                    : PlainMultiples(scales, s));
    for (std::size_t sub = 0; sub < 16; ++sub) {
      out.SetField(Stripes<4, 8>{}, offsetof(Block, s), sub, s[sub].ToInts());
      out.SetField(Stripes<2, 4>{}, offsetof(Block, s_high), sub, s[sub].ToInts() >> 4);
      RedoCentredCodes<Block>(in.x, sub, d * (s[sub] - 32), out);
    }
  }
};

template <>
struct Codec<ggml::Q6_K> : SixteenMultiples<> {
  using Block = ggml::Q6_K;
  static constexpr BlockId kId{ggml::Type::Q6_K, "Q6_K"};
  template <class At>
  static auto MultipleAt(const Block& b, At sub) noexcept {
    return SignedByte(b.s, sub);
  }
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    return Field<4, 64>(b.q, i) + Field<2, 32, 4>(b.high, i) - 32;
  }

  static constexpr bool kEncodesLanes = true;
  static constexpr float kMiddle = 32;

  template <class Bytes, class Ints>
  static void SetCode(Bytes& out, std::size_t i, const Ints& q,
                      const typename Bytes::Ints& where) noexcept {
    out.SetField(Stripes<4, 64>{}, offsetof(Block, q), i, q, where);
    out.SetField(Stripes<2, 32>{}, offsetof(Block, high), i, q >> 4, where);
  }

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    F scales[16];
    for (std::size_t sub = 0, first = 0; sub < 16; ++sub, first += 16) {
      F w[16];
      F q[16];
      if (in.HasImportance()) {
        LoadRows(in.importance, first, 16, w);
      } else {
        in.WeighBySquares(first, 16, w);
      }
      scales[sub] = FitCentred<F>({in.x + first, w, 16}, kMiddle, q);
      for (std::size_t i = 0; i < 16; ++i) SetCode(out, first + i, q[i].ToInts(), -1);
    }
    const F peak = PeakOf(scales, 16);
    const F factor = -128 / peak;
    const F d = out.SetHalf(offsetof(Block, d), 1 / factor);
    for (std::size_t sub = 0; sub < 16; ++sub) {
      const F s = (factor * scales[sub]).Nearest(INT8_MIN, INT8_MAX);
      out.SetBits(offsetof(Block, s) + sub, 0, 8, s.ToInts());
      RedoCentredCodes<Block>(in.x, sub, d * s, out);
    }
    out.Clear(peak.Magnitude() < kNegligible);
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
