// ggml's IQ4_NL and IQ4_XS, whose sixteen levels are not evenly spaced. fields.hpp explains the
// drawings.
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

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The levels lie closer together around zero.
inline constexpr std::int8_t kNonLinear[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                               1,    13,   25,  38,  53,  69,  89,  113};
inline constexpr std::int8_t kLevelNumbers[16] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};

/// The entry of `table` for the level that is nearest to y. A tie goes up.
///
/// ggml compares the distances to two levels. Near their midpoint both distances are exact, so
/// comparing with the midpoint gives the same.
template <class F>
QUANTMATH_DETAIL_INLINE F AtNearestLevel(const std::int8_t (&table)[16], const F& y) noexcept {
  typename F::Ints entry = table[15];
  QUANTMATH_DETAIL_UNROLL_TILE
  for (std::size_t j = 0; j < 15; ++j) {
    const float midpoint = static_cast<float>(kNonLinear[j] + kNonLinear[j + 1]) * 0.5f;
    entry = entry - ((y < midpoint) & (table[j + 1] - table[j]));
  }
  return F(entry);
}

/// Fits x = scale * level, and returns the scale. The peak is tried at 127, and then at -134 to
/// -120.
template <class F>
QUANTMATH_DETAIL_KERNEL F FitLevels(Weighted<F> in) noexcept {
  const auto [x, w, count] = in;
  const F peak = PeakOf(x, count);
  BestFit<F> best;
  for (int trial = 0; trial < 16; ++trial) {
    const F factor = trial == 0 ? 1 / (peak / 127) : static_cast<float>(trial - 135) / peak;
    F u = 0;
    F v = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const F p = AtNearestLevel(kNonLinear, factor * x[i]);
      u += w[i] * p * x[i];
      v += w[i] * p * p;
    }
    best.Offer(trial == 0, factor, u, v);
  }
  return Select(peak.Magnitude() < kNegligible, 0, best.Scale());
}

/// What the two types share. Each 32 values have a scale.
template <class Block, class Base>
struct LevelCodec : Base {
  template <class At>
  static auto StepsAt(const Block& b, At i) noexcept {
    return Level(kNonLinear, Field<4, 16>(b.q, i));
  }

  static constexpr bool kEncodesLanes = true;

  template <class F>
  static void FitScales(const ValueLanes<F>& in, F* scales) noexcept {
    const F variance = in.HasImportance() ? in.Variance(2, Block::kCount) : 0;
    for (std::size_t first = 0; first < Block::kCount; first += 32) {
      F w[32];
      scales[first / 32] = FitLevels(in.HasImportance() ? in.Weigh(first, 32, variance, w)
                                                        : in.WeighBySquares(first, 32, w));
    }
  }

  /// Unlike in the K types, `scale` is as it was before d became a half.
  template <class F, class Bytes>
  static void SetCodes(const F* x, std::size_t sub, const F& scale, Bytes& out) noexcept {
    const F factor = RatioOrZero(1, scale);
    for (std::size_t i = 32 * sub; i < 32 * sub + 32; ++i)
      out.SetField(Stripes<4, 16>{}, offsetof(Block, q), i,
                   AtNearestLevel(kLevelNumbers, factor * x[i]).ToInts());
  }
};

template <>
struct Codec<ggml::IQ4_NL> : LevelCodec<ggml::IQ4_NL, OneHalfScale<>> {
  static constexpr BlockId kId{ggml::Type::IQ4_NL, "IQ4_NL"};

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    F scale;
    FitScales(in, &scale);
    out.SetHalf(offsetof(ggml::IQ4_NL, d), scale);
    SetCodes(in.x, 0, scale, out);
  }
};

template <>
struct Codec<ggml::IQ4_XS> : LevelCodec<ggml::IQ4_XS, InSubBlocksOf<32>> {
  using Block = ggml::IQ4_XS;
  static constexpr BlockId kId{ggml::Type::IQ4_XS, "IQ4_XS"};
  static ScaleAndOffset ParamsOf(const Block& b, std::size_t sub) noexcept {
    return {HalfTimes(b.d, Field<4, 1>(b.s, sub) + Field<2, 1, 4>(b.s_high, sub) - 32)};
  }

  template <class F, class Bytes>
  static void EncodeLanes(const ValueLanes<F>& in, Bytes& out) noexcept {
    F scales[8];
    FitScales(in, scales);
    const F d = -PeakOf(scales, 8) / 32;
    out.SetHalf(offsetof(Block, d), d);
    for (std::size_t sub = 0; sub < 8; ++sub) {
      const F multiple = (RatioOrZero(1, d) * scales[sub]).Nearest(-32, 31);
      const auto s = (multiple + 32).ToInts();
      out.SetField(Stripes<4, 1>{}, offsetof(Block, s), sub, s);
      out.SetField(Stripes<2, 1>{}, offsetof(Block, s_high), sub, s >> 4);
      SetCodes(in.x, sub, d * multiple, out);
    }
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
