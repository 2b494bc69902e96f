// Two fast paths for TFLite's ADD and SUB on bytes, which compute in 16-bit lanes.
//
// Their constants are worked out when the operator is made, so a short call pays little for them.
// An operator has one layout on every back end, so that is done even where there are no vectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "quantmath/operators/detail/add_lanes.hpp"
#include "quantmath/simd/byte_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The constants of WholeAddition.
struct WholeWeights {
  /// In 128ths; or, if a step of this input is rounded before the last shift, too great to fit.
  template <class Definition>
  static constexpr std::int64_t WeightOf(const Definition& sum,
                                         FixedPointMultiplier input) noexcept {
    const int to_common = 31 - sum.fraction_bits - input.shift;
    const int to_output = 31 - sum.output.multiplier.shift - 7;
    const std::int64_t step = std::int64_t{input.multiplier} >> to_common;
    const std::int64_t product = step * sum.output.multiplier.multiplier;
    const bool is_whole = to_output >= 31 && step << to_common == input.multiplier &&
                          product >> to_output << to_output == product;
    return is_whole ? product >> to_output : 255;
  }

  template <class Definition>
  static constexpr WholeWeights For(const Definition& sum) noexcept {
    std::int64_t a = WeightOf(sum, sum.a.multiplier);
    std::int64_t b = WeightOf(sum, sum.b.multiplier);
    // Weights of up to 128 in all keep the sum in 16 bits.
    const auto fit = [&] { return a + b <= 128 && Max(a, b) < 128; };
    int shift = 7;
    for (; !fit() && (a | b) % 2 == 0 && shift > 1; --shift) {
      a /= 2;
      b /= 2;
    }
    if (!fit()) return {};
    return {true,
            static_cast<std::int8_t>(shift),
            static_cast<std::int8_t>(a),
            static_cast<std::int8_t>(b),
            static_cast<std::int16_t>(a * sum.a.zero_point + b * sum.b.zero_point),
            static_cast<std::int16_t>((2 * sum.output.zero_point + 1) * (1 << (shift - 1)))};
  }

  bool accepts;
  std::int8_t shift, a, b;
  std::int16_t zero_points, offset;
};

/// The constants of EstimatedAddition, in base 128.
struct WeightDigits {
  static constexpr int kMargin = 3;
  static constexpr int kLeastShift = 4;  ///< With fewer fraction bits, too many need fallback.

  template <class Definition>
  static constexpr WeightDigits For(const Definition& sum) noexcept {
    const int shift = Min<int>(-sum.output.multiplier.shift - 12, 7);
    if (shift < kLeastShift) return {};
    // These have 16 bits below the last digit.
    const auto weight_of = [&](FixedPointMultiplier input) {
      const int right =
          62 - sum.fraction_bits - input.shift - sum.output.multiplier.shift - (shift + 14 + 16);
      return (std::int64_t{input.multiplier} * sum.output.multiplier.multiplier) >> Min(right, 63);
    };
    const std::int64_t a = weight_of(sum.a.multiplier);
    const std::int64_t b = weight_of(sum.b.multiplier);
    const auto digit = [](std::int64_t weight, int place) {
      return static_cast<std::int8_t>((DivideByPOTTiesUp(weight, 16) >> (7 * place)) & 127);
    };
    const std::int64_t half = std::int64_t{1} << (shift + 14 + 16 - 1);
    const std::int64_t exact =
        (2 * sum.output.zero_point + 1) * half - a * sum.a.zero_point - b * sum.b.zero_point;
    const std::int64_t constant = DivideByPOTTiesUp(exact, 16 + 7) + kMargin;
    return {DivideByPOTTiesUp(Max(a, b), 16) < 1 << 21,
            static_cast<std::int8_t>(shift),
            {digit(a, 0), digit(a, 1), digit(a, 2)},
            {digit(b, 0), digit(b, 1), digit(b, 2)},
            static_cast<std::int16_t>(constant & 127),
            static_cast<std::int16_t>((constant >> 7) & ((1 << shift) - 1)),
            static_cast<std::int16_t>(constant >> (7 + shift))};
  }

  bool accepts;
  std::int8_t shift;  ///< How many bits of the top digit are a fraction.
  std::int8_t a[3], b[3];
  std::int16_t middle, top, whole;  ///< The digits of C.
};

struct ByteAdditionConstants {
  /// Both paths add signed codes. uint8_t codes are taken 128 lower, and -(b - z) is ~b - ~z.
  template <class Definition>
  static constexpr ByteAdditionConstants For(Definition sum, Limits type) noexcept {
    if (Definition::kSquares || type.max > UINT8_MAX) return {};
    const std::int32_t lowering = type.min + 128;
    sum.a.zero_point -= lowering;
    sum.b.zero_point -= lowering;
    sum.output.zero_point -= lowering;
    if (Definition::kSubtracts) sum.b.zero_point = ~sum.b.zero_point;
    return {WholeWeights::For(sum), WeightDigits::For(sum)};
  }

  WholeWeights whole;
  WeightDigits digits;
};

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Fast path for ADD and SUB where each input's step is a small whole number of 128ths of the
/// output's, as with scales that are powers of two: it forms the exact sum in 16-bit lanes. It
/// accepts no other scales. 7 times as fast as the general path on AVX2, for 64 Ki codes.
///
/// It is exact because only the definition's last shift then rounds, with ties away from zero.
template <bool kSubtracts>
class WholeAddition {
 public:
  explicit WholeAddition(const WholeWeights& weights) noexcept
      : a_weight_(Bytes(weights.a)),
        b_weight_(Bytes(weights.b)),
        zero_points_(Shorts(weights.zero_points)),
        offset_(Shorts(weights.offset)),
        shift_(weights.shift & 15) {}

  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 a, I8 b) const noexcept {
    const Group<I16, 2> sums = WeightedSum(a, a_weight_, kSubtracts ? ~b : b, b_weight_);
    const auto finish = [this](I16 x) { return AddSaturating(x + (x >> 15), offset_) >> shift_; };
    return {{{finish(sums.at[0] - zero_points_), finish(sums.at[1] - zero_points_)}}};
  }

 private:
  I8 a_weight_, b_weight_;
  I16 zero_points_, offset_;
  int shift_;
};

/// Fast path for ADD and SUB with other scales: it estimates each sum in 16-bit lanes. If one is
/// near a tie, the register needs fallback. It accepts no output whose step is far finer than the
/// inputs'. 3.4 times as fast as the general path on AVX2, for 64 Ki codes with few ties.
///
/// Why it is exact: but for its rounding, the definition is A * a + B * b + C. That plus 1/2 is
/// estimated with weights of three digits in base 128, and rounded down.
///
/// In units of the last digit, the weights' rounding misses by up to 128, C's by 1, and the
/// definition's own steps by 5, since a unit is at least a quarter of what its last shift takes in.
/// In units of the middle digit that is 1.05; C is rounded to those, and the last digit's product
/// cut off. So what the definition rounds is within [-1.55, 2.55) of the estimate. With kMargin
/// added it is below the estimate, by less than kNearTie.
template <bool kSubtracts>
class EstimatedAddition {
 public:
  explicit EstimatedAddition(const WeightDigits& digits) noexcept
      : a_digits_{Bytes(digits.a[0]), Bytes(digits.a[1]), Bytes(digits.a[2])},
        b_digits_{Bytes(digits.b[0]), Bytes(digits.b[1]), Bytes(digits.b[2])},
        middle_(Shorts(digits.middle)),
        top_(Shorts(digits.top)),
        whole_(Shorts(digits.whole)),
        fraction_(Shorts((128 << digits.shift) - 1)),
        shift_(digits.shift & 15) {}

  /// A digit's sum is in [-32512, 32258], which leaves room for a carry and a digit of C.
  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 a, I8 b) const noexcept {
    const auto digit = [&](int i) {
      return WeightedSum(a, a_digits_[i], kSubtracts ? ~b : b, b_digits_[i]);
    };
    const Group<I16, 2> sums[] = {digit(0), digit(1), digit(2)};
    Group<I16, 2> codes;
    Group<I16, 2> fractions;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < 2; ++r) {
      const I16 middle = sums[1].at[r] + middle_ + (sums[0].at[r] >> 7);
      const I16 top = sums[2].at[r] + top_;
      codes.at[r] = ((top + (middle >> 7)) >> shift_) + whole_;
      fractions.at[r] = BitCast<I16>((BitCast<U16>(top) << 7) + BitCast<U16>(middle)) & fraction_;
    }
    return {codes, Any(BitCast<I8>(Min(fractions.at[0], fractions.at[1]) < kNearTie))};
  }

 private:
  static constexpr std::int16_t kNearTie = 5;

  I8 a_digits_[3], b_digits_[3];
  I16 middle_, top_, whole_, fraction_;
  int shift_;
};

template <Combination kCombination, class Code>
struct Combiner<Addition<kCombination>, Code,
                std::enable_if_t<kIsByteCode<Code> && !Addition<kCombination>::kSquares>> {
  using Definition = Addition<kCombination>;
  /// The estimate accepts only small multipliers.
  using General = BinaryLanes<Definition, Magnitude::BelowHalf>;

  explicit Combiner(const Definition& given) noexcept : definition(given) {}

  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) noexcept {
    if (count >= kGroupSize && definition.for_bytes.whole.accepts)
      return ByteLoop(WholeAddition<Definition::kSubtracts>(definition.for_bytes.whole), a, b, out,
                      count, definition.output.limits);
    for (std::size_t i = 0, length = 0; i < count; i += length) {
      length = count - i < 2 * kChunk ? count - i : kChunk;
      if (length < kGroupSize || !definition.for_bytes.digits.accepts || chunks_to_skip > 0) {
        Combine(a, b, out, i, i + length, definition);
        chunks_to_skip = Max(chunks_to_skip - 1, 0);
      } else if (Estimate(a + i, b + i, out + i, length) > length / kGroupSize / 3) {
        chunks_to_skip = 15;
      }
    }
  }

  /// Returns how many groups needed fallback.
  std::size_t Estimate(const Code* a, const Code* b, Code* out, std::size_t count) noexcept {
    std::size_t fallbacks = 0;
    const EstimatedAddition<Definition::kSubtracts> estimated(definition.for_bytes.digits);
    ByteLoop(estimated, a, b, out, count, definition.output.limits, [&](std::size_t i) {
      ++fallbacks;
      return Fallback(a + i, b + i);
    });
    return fallbacks;
  }

  QUANTMATH_DETAIL_KERNEL U8 Fallback(const Code* a, const Code* b) noexcept {
    if (!general) general.emplace(General{definition});
    const CombineKernel<Definition, Magnitude::BelowHalf, Code> kernel{{}, a, b, *general};
    return InOrderAfterTwo(ToByteCodes<Code>(kernel.template Compute<4>(0),
                                             Repeat<4>(Splat(definition.output.zero_point)),
                                             definition.output.limits));
  }

  /// Round decimal scales give many near ties. So if a third of a chunk needed fallback, the next
  /// 15 are not estimated. With such scales that is 1.7 times as fast as estimating all, on AVX2.
  static constexpr std::size_t kChunk = 4096;

  const Definition& definition;
  std::optional<General> general;  ///< Made at the first fallback.
  int chunks_to_skip = 0;
};

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
