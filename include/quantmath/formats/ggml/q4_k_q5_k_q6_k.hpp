// ggml's Q4_K, Q5_K and Q6_K, in which each sub-block's scale is a small multiple of the block's.
//
// Q4_K and Q5_K have a 6-bit s and m for each 32 values, in 12 bytes. For j from 0 to 3:
//
//   byte j        s[j],  and on top bits 4 and 5 of s[j + 4]
//   byte j + 4    m[j],  and on top bits 4 and 5 of m[j + 4]
//   byte j + 8    the low nibble of s[j + 4], then that of m[j + 4]
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "quantmath/core/square_root.hpp"
#include "quantmath/formats/ggml/codec.hpp"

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

// The searches by which ggml, without an importance matrix, finds the scale and offset of a
// sub-block. Each sum runs from left to right, and nothing is fused.

/// clamp(even(x), limits), as a float. Requires limits of under 2^22.
inline float NearestWithin(float x, Limits limits) noexcept {
  constexpr float kWhole = 0x1.8p23f;  // Floats around it are whole numbers.
  const std::int32_t sign = HasSignBit(x) ? -1 : 0;
  const auto magnitude =
      BitCast<std::int32_t>(
          Sum(FloatFromBits(Min(MagnitudeBits(x), BitCast<std::uint32_t>(0x1p22f))), kWhole)) -
      BitCast<std::int32_t>(kWhole);
  return static_cast<float>(IsNaN(x) ? 0
                                     : Clamp((magnitude ^ sign) - sign, limits.min, limits.max));
}

template <std::size_t kCount>
struct Fit {
  ScaleAndOffset params;
  float q[kCount];
};

/// The codes of Q4_K or Q5_K, and the spans that its search tries: top + start + k / 10, for k up
/// to `last`.
struct OffsetSearch {
  std::int32_t top;
  float start;
  int last;
};

/// Looks for x = scale * q + offset, with offset <= 0, that has the least weighted squared error.
inline Fit<32> FitWithOffset(const float* x, OffsetSearch search) noexcept {
  float squares = 0;
  for (std::size_t i = 0; i < 32; ++i) squares = Sum(squares, Product(x[i], x[i]));
  const float typical = SquareRoot(Quotient(squares, 32.0f));
  float w[32];
  float sum_w = 0;
  float sum_x = 0;
  for (std::size_t i = 0; i < 32; ++i) {
    w[i] = Sum(typical, Absolute(x[i]));
    sum_w = Sum(sum_w, w[i]);
    sum_x = Sum(sum_x, Product(w[i], x[i]));
  }
  const bool is_tiny = IsLess(typical, 0x1p-24f);  // The errors, being cubes, may be subnormal.
  const auto error_of = [&](const Fit<32>& fit) {
    float error = 0;
    for (std::size_t i = 0; i < 32; ++i) {
      const float miss =
          Difference(Sum(Product(fit.params.scale, fit.q[i]), fit.params.offset), x[i]);
      error = is_tiny ? UnflushedSum(error, UnflushedProduct(w[i], UnflushedProduct(miss, miss)))
                      : Sum(error, Product(w[i], Product(miss, miss)));
    }
    return error;
  };

  const Range range = FirstExtremes(x, 32);
  Fit<32> best{{0, IsLess(range.min, 0) ? range.min : 0}, {}};
  // Spreads `span` codes from the best offset so far up to the greatest value.
  const auto spread = [&](float span, Fit<32>& fit) {
    const float factor = StepsPerUnit(span, IsLess(range.max, best.params.offset)
                                                ? Difference(range.max, best.params.offset)
                                                : Width(best.params.offset, range.max));
    const auto code_at = [&](float distance) {
      return NearestWithin(Product(factor, distance), {0, search.top});
    };
    if (IsFinite(factor)) {
      for (std::size_t i = 0; i < 32; ++i) fit.q[i] = code_at(Difference(x[i], best.params.offset));
    } else {  // Infinity times 0 would give the code 0 too, but raise an exception.
      for (std::size_t i = 0; i < 32; ++i) {
        const float distance = Difference(x[i], best.params.offset);
        fit.q[i] = IsZero(distance) ? 0 : code_at(distance);
      }
    }
    return factor;
  };
  const auto top = static_cast<float>(search.top);
  const float first_factor = spread(top, best);
  if (!IsFinite(first_factor)) return {best.params, {}};  // The sub-block is flat, or nearly.
  best.params.scale = Quotient(1.0f, first_factor);
  float least = error_of(best);

  for (int k = 0; k <= search.last; ++k) {
    Fit<32> trial;
    spread(Sum(Sum(search.start, Product(0.1f, static_cast<float>(k))), top), trial);
    float sum_q = 0;
    float sum_qq = 0;
    float sum_qx = 0;
    for (std::size_t i = 0; i < 32; ++i) {
      const float weighted = Product(w[i], trial.q[i]);
      sum_q = Sum(sum_q, weighted);
      sum_qq = Sum(sum_qq, Product(weighted, trial.q[i]));
      sum_qx = Sum(sum_qx, Product(weighted, x[i]));
    }
    // Weighted least squares for these codes; through the origin if the offset would be positive.
    const float determinant = Difference(Product(sum_w, sum_qq), Product(sum_q, sum_q));
    if (!IsLess(0, determinant)) continue;
    trial.params = {
        Quotient(Difference(Product(sum_w, sum_qx), Product(sum_x, sum_q)), determinant),
        Quotient(Difference(Product(sum_qq, sum_x), Product(sum_q, sum_qx)), determinant)};
    if (IsLess(0, trial.params.offset)) trial.params = {Quotient(sum_qx, sum_qq), 0};
    if (const float error = error_of(trial); IsLess(error, least)) {
      least = error;
      best = trial;
    }
  }
  return best;
}

inline constexpr Limits kQ6Codes{-32, 31};
/// A sub-block or block of Q6_K that stays below this is all zero bytes.
inline constexpr float kQ6Negligible = 1e-15f;

/// Looks for x = scale * q that has the least squared error, weighted by x squared.
inline Fit<16> FitThroughZero(const float* x) noexcept {
  const float peak = Peak(x, 16);
  Fit<16> best{};
  if (IsLess(Absolute(peak), kQ6Negligible)) {
    for (float& q : best.q) q = kQ6Codes.min;
    return best;
  }
  float merit = 0;
  for (const int k : {0, -9, -8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
    const float factor = Quotient(Negated(Sum(32.0f, Product(0.1f, static_cast<float>(k)))), peak);
    Fit<16> trial;
    float sum_qx = 0;
    float sum_qq = 0;
    for (std::size_t i = 0; i < 16; ++i) {
      const float w = Product(x[i], x[i]);
      trial.q[i] = NearestWithin(Product(factor, x[i]), kQ6Codes);
      sum_qx = Sum(sum_qx, Product(Product(w, x[i]), trial.q[i]));
      sum_qq = Sum(sum_qq, Product(Product(w, trial.q[i]), trial.q[i]));
    }
    if (k == 0 || (IsLess(0, sum_qq) && IsLess(Product(merit, sum_qq), Product(sum_qx, sum_qx)))) {
      best = trial;
      best.params = {Quotient(sum_qx, sum_qq)};
      merit = Product(best.params.scale, sum_qx);
    }
  }
  // The sums overflow only for values that no half could scale anyway.
  if (!IsFinite(best.params.scale))
    best.params = {Quotient(peak, static_cast<float>(kQ6Codes.min))};
  return best;
}

/// One of the two sets of 6-bit multiples in the 12 bytes: s for kSet 0, and m for kSet 1.
template <std::size_t kSet>
struct SixBits {
  static int Read(const std::uint8_t* bytes, std::size_t sub) noexcept {
    const int own = bytes[4 * kSet + sub % 4];
    return sub < 4 ? own % 64 : (bytes[4 + sub] >> (4 * kSet)) % 16 + own / 64 * 16;
  }

  /// Stores the greatest of eight numbers as 63 times a half, and each as a multiple of that.
  static void Write(std::uint8_t* half, std::uint8_t* bytes, const float* numbers) noexcept {
    float greatest = 0;
    for (std::size_t sub = 0; sub < 8; ++sub) {
      if (IsLess(greatest, numbers[sub])) greatest = numbers[sub];
    }
    WriteHalf(half, Absolute(Quotient(greatest, 63.0f)));
    const float factor = StepsPerUnit(63, greatest);
    for (std::size_t sub = 0; sub < 8 && IsFinite(factor); ++sub) {
      // ggml narrows to a byte first, so a negative number wraps around.
      const auto multiple =
          static_cast<int>(Min<std::int64_t>(Even(Product(factor, numbers[sub])) & 255, 63));
      bytes[4 * kSet + sub % 4] |=
          static_cast<std::uint8_t>(sub < 4 ? multiple : multiple / 16 * 64);
      if (sub >= 4) bytes[4 + sub] |= static_cast<std::uint8_t>(multiple % 16 << (4 * kSet));
    }
  }
};

template <class Block, int kBits>
struct SixBitScaleCodec : InSubBlocksOf<32, Offsets::Subtracted> {
  static ScaleAndOffset ParamsOf(const Block& b, std::size_t sub) noexcept {
    return {HalfTimes(b.d, SixBits<0>::Read(b.scales, sub)),
            HalfTimes(b.d_min, SixBits<1>::Read(b.scales, sub))};
  }

  static Block Encode(const float* x) noexcept {
    constexpr OffsetSearch kSearch =
        kBits == 4 ? OffsetSearch{15, -1.0f, 20} : OffsetSearch{31, -0.5f, 15};
    Fit<32> fits[8];
    float scales[8];
    float offsets[8];
    for (std::size_t sub = 0; sub < 8; ++sub) {
      fits[sub] = FitWithOffset(x + 32 * sub, kSearch);
      scales[sub] = fits[sub].params.scale;
      offsets[sub] = Negated(fits[sub].params.offset);
    }
    Block b{};
    SixBits<0>::Write(b.d, b.scales, scales);
    SixBits<1>::Write(b.d_min, b.scales, offsets);
    // The codes are redone for the scales as they are stored.
    for (std::size_t i = 0; i < 256; ++i) {
      const ScaleAndOffset params = ParamsOf(b, i / 32);
      const auto code = static_cast<std::int32_t>(
          IsZero(params.scale)
              ? fits[i / 32].q[i % 32]
              : NearestWithin(Quotient(Sum(x[i], params.offset), params.scale), {0, kSearch.top}));
      SetField<4, 32>(b.q, i, code);
      if constexpr (kBits == 5) SetField<1, 32>(b.high, i, code >> 4);
    }
    return b;
  }
};

template <>
struct Codec<ggml::Q4_K> : SixBitScaleCodec<ggml::Q4_K, 4> {
  static constexpr BlockId kId{ggml::Type::Q4_K, "Q4_K"};
  template <class At>
  static auto StepsAt(const ggml::Q4_K& b, At i) noexcept {
    return Field<4, 32>(b.q, i);
  }
};

template <>
struct Codec<ggml::Q5_K> : SixBitScaleCodec<ggml::Q5_K, 5> {
  static constexpr BlockId kId{ggml::Type::Q5_K, "Q5_K"};
  template <class At>
  static auto StepsAt(const ggml::Q5_K& b, At i) noexcept {
    return Joined<4>(Field<4, 32>(b.q, i), Field<1, 32>(b.high, i));
  }
};

template <>
struct Codec<ggml::Q6_K> : InSubBlocksOf<16> {
  static constexpr BlockId kId{ggml::Type::Q6_K, "Q6_K"};
  static ScaleAndOffset ParamsOf(const ggml::Q6_K& b, std::size_t sub) noexcept {
    return {HalfTimes(b.d, b.s[sub])};
  }
  template <class At>
  static auto StepsAt(const ggml::Q6_K& b, At i) noexcept {
    return Joined<4>(Field<4, 64>(b.q, i), Field<2, 32>(b.high, i)) - 32;
  }

  static ggml::Q6_K Encode(const float* x) noexcept {
    Fit<16> fits[16];
    float scales[16];
    for (std::size_t sub = 0; sub < 16; ++sub) {
      fits[sub] = FitThroughZero(x + 16 * sub);
      scales[sub] = fits[sub].params.scale;
    }
    ggml::Q6_K b{};
    const float peak = Peak(scales, 16);
    if (IsLess(Absolute(peak), kQ6Negligible)) return b;
    const float factor = Quotient(-128.0f, peak);
    WriteHalf(b.d, Quotient(1.0f, factor));
    for (std::size_t sub = 0; sub < 16; ++sub)
      b.s[sub] = static_cast<std::int8_t>(
          NearestWithin(Product(factor, scales[sub]), {INT8_MIN, INT8_MAX}));
    // The codes are redone for the scales as they are stored.
    for (std::size_t i = 0; i < 256; ++i) {
      const float scale = ParamsOf(b, i / 16).scale;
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
