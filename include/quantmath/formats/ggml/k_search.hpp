// The searches by which ggml's K types, without an importance matrix, find the line of a group.
// Each sum runs from left to right, and nothing is fused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "quantmath/core/square_root.hpp"
#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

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
  Line line;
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
      const float miss = Difference(Sum(Product(fit.line.scale, fit.q[i]), fit.line.offset), x[i]);
      error = is_tiny ? UnflushedSum(error, UnflushedProduct(w[i], UnflushedProduct(miss, miss)))
                      : Sum(error, Product(w[i], Product(miss, miss)));
    }
    return error;
  };

  const Range range = FirstExtremes(x, 32);
  Fit<32> best{{0, IsLess(range.min, 0) ? range.min : 0}, {}};
  // Spreads `span` codes from the best offset so far up to the greatest value.
  const auto spread = [&](float span, Fit<32>& fit) {
    const float factor = StepsPerUnit(span, IsLess(range.max, best.line.offset)
                                                ? Difference(range.max, best.line.offset)
                                                : Width(best.line.offset, range.max));
    const auto code_at = [&](float distance) {
      return NearestWithin(Product(factor, distance), {0, search.top});
    };
    if (IsFinite(factor)) {
      for (std::size_t i = 0; i < 32; ++i) fit.q[i] = code_at(Difference(x[i], best.line.offset));
    } else {  // Infinity times 0 would give the code 0 too, but raise an exception.
      for (std::size_t i = 0; i < 32; ++i) {
        const float distance = Difference(x[i], best.line.offset);
        fit.q[i] = IsZero(distance) ? 0 : code_at(distance);
      }
    }
    return factor;
  };
  const auto top = static_cast<float>(search.top);
  const float first_factor = spread(top, best);
  if (!IsFinite(first_factor)) return {best.line, {}};  // The group is flat, or nearly.
  best.line.scale = Quotient(1.0f, first_factor);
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
    trial.line = {
        Quotient(Difference(Product(sum_w, sum_qx), Product(sum_x, sum_q)), determinant),
        Quotient(Difference(Product(sum_qq, sum_x), Product(sum_q, sum_qx)), determinant)};
    if (IsLess(0, trial.line.offset)) trial.line = {Quotient(sum_qx, sum_qq), 0};
    if (const float error = error_of(trial); IsLess(error, least)) {
      least = error;
      best = trial;
    }
  }
  return best;
}

inline constexpr Limits kQ6Codes{-32, 31};
/// A group or block of Q6_K that stays below this is all zero bytes.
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
      best.line = {Quotient(sum_qx, sum_qq)};
      merit = Product(best.line.scale, sum_qx);
    }
  }
  // The sums overflow only for values that no half could scale anyway.
  if (!IsFinite(best.line.scale)) best.line = {Quotient(peak, static_cast<float>(kQ6Codes.min))};
  return best;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
