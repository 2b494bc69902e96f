// The shortcuts for ADD and SUB on 8-bit codes, in the form that
// operators/detail/byte_multiplication.hpp describes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/operators/binary.hpp"
#include "quantmath/simd/byte_loop.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// The constants of ADD or SUB as those of a sum: -(b - z) is ~b - ~z.
template <class Code, Combination kCombination>
constexpr Addition<kCombination> AsSumOfSigned(Addition<kCombination> definition) noexcept {
  definition.a.zero_point -= kLowering<Code>;
  definition.b.zero_point -= kLowering<Code>;
  definition.output.zero_point -= kLowering<Code>;
  if (kCombination == Combination::Difference) definition.b.zero_point = ~definition.b.zero_point;
  return definition;
}

/// ADD or SUB where each input's step is a small number of 128ths of the output's, as with scales
/// that are powers of two. Then only the definition's last shift rounds, with ties away from zero.
template <Combination kCombination>
class WholeAddition {
 public:
  /// Takes the result of AsSumOfSigned.
  explicit WholeAddition(const Addition<kCombination>& sum) noexcept {
    std::int64_t a = WeightOf(sum, sum.a.multiplier);
    std::int64_t b = WeightOf(sum, sum.b.multiplier);
    // Weights of up to 128 in all keep the sum in 16 bits.
    const auto fit = [&] { return a + b <= 128 && Max(a, b) < 128; };
    for (; !fit() && (a | b) % 2 == 0 && shift_ > 1; --shift_) {
      a /= 2;
      b /= 2;
    }
    accepts_ = fit();
    if (!accepts_) return;
    a_weight_ = Bytes(a);
    b_weight_ = Bytes(b);
    zero_points_ = Shorts(a * sum.a.zero_point + b * sum.b.zero_point);
    offset_ = Shorts((2 * sum.output.zero_point + 1) * (1 << (shift_ - 1)));
  }

  [[nodiscard]] bool Accepts() const noexcept { return accepts_; }

  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 a, I8 b) const noexcept {
    const Group<I16, 2> sums =
        WeightedSum(a, a_weight_, kCombination == Combination::Sum ? b : ~b, b_weight_);
    const auto finish = [this](I16 x) { return AddSaturating(x + (x >> 15), offset_) >> shift_; };
    return {{{finish(sums.at[0] - zero_points_), finish(sums.at[1] - zero_points_)}}};
  }

 private:
  /// In 128ths; or, if a step of this input is rounded before the last shift, too great to fit.
  static std::int64_t WeightOf(const Addition<kCombination>& sum,
                               FixedPointMultiplier input) noexcept {
    const int to_common = 31 - sum.fraction_bits - input.shift;
    const int to_output = 31 - sum.output.multiplier.shift - 7;
    const std::int64_t step = std::int64_t{input.multiplier} >> to_common;
    const std::int64_t product = step * sum.output.multiplier.multiplier;
    const bool is_whole = to_output >= 31 && step << to_common == input.multiplier &&
                          product % (std::int64_t{1} << to_output) == 0;
    return is_whole ? product >> to_output : 255;
  }

  I8 a_weight_{}, b_weight_{};
  I16 zero_points_{}, offset_{};
  int shift_ = 7;
  bool accepts_;
};

/// ADD or SUB as an attempt. But for its rounding, the definition is A * a + B * b + C. That plus
/// 1/2 is estimated with weights of three digits in base 128, and its whole part is the code
/// unless it is near a tie.
///
/// In units of the last digit, the weights' rounding misses by up to 128, C's by 1, and the
/// definition's own steps by 5, since a unit is at least a quarter of what its last shift takes in.
/// In units of the middle digit that is 1.05; C is rounded to those, and the last digit's product
/// cut off. So what the definition rounds is within [-1.55, 2.55) of the estimate. With kMargin
/// added it is below the estimate, by less than kDoubtful.
template <Combination kCombination>
class EstimatedAddition {
 public:
  /// Takes the result of AsSumOfSigned.
  explicit EstimatedAddition(const Addition<kCombination>& sum) noexcept
      : shift_(Clamp<int>(-sum.output.multiplier.shift - 12, kLeastShift, 7)) {
    accepts_ = -sum.output.multiplier.shift - 12 >= kLeastShift;
    if (!accepts_) return;
    // These have 16 bits below the last digit.
    const auto weight_of = [&](FixedPointMultiplier input) {
      const int right =
          62 - sum.fraction_bits - input.shift - sum.output.multiplier.shift - (shift_ + 14 + 16);
      return (std::int64_t{input.multiplier} * sum.output.multiplier.multiplier) >> Min(right, 63);
    };
    const std::int64_t a = weight_of(sum.a.multiplier);
    const std::int64_t b = weight_of(sum.b.multiplier);
    accepts_ = DivideByPOTTiesUp(Max(a, b), 16) < 1 << 21;
    for (int digit = 0; digit < 3; ++digit) {
      a_digits_[digit] = Bytes((DivideByPOTTiesUp(a, 16) >> (7 * digit)) & 127);
      b_digits_[digit] = Bytes((DivideByPOTTiesUp(b, 16) >> (7 * digit)) & 127);
    }
    const std::int64_t half = std::int64_t{1} << (shift_ + 14 + 16 - 1);
    const std::int64_t exact =
        (2 * sum.output.zero_point + 1) * half - a * sum.a.zero_point - b * sum.b.zero_point;
    const std::int64_t constant = DivideByPOTTiesUp(exact, 16 + 7) + kMargin;
    middle_ = Shorts(constant & 127);
    top_ = Shorts((constant >> 7) & ((1 << shift_) - 1));
    whole_ = Shorts(constant >> (7 + shift_));
    fraction_ = Shorts((128 << shift_) - 1);
  }

  [[nodiscard]] bool Accepts() const noexcept { return accepts_; }

  /// A digit's sum is in [-32512, 32258], which leaves room for a carry and a digit of C.
  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 a, I8 b) const noexcept {
    const auto digit = [&](int i) {
      return WeightedSum(a, a_digits_[i], kCombination == Combination::Sum ? b : ~b, b_digits_[i]);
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
    return {codes, !Any(BitCast<I8>(Min(fractions.at[0], fractions.at[1]) < kDoubtful))};
  }

 private:
  static constexpr int kMargin = 3;
  static constexpr std::int16_t kDoubtful = 5;
  static constexpr int kLeastShift = 4;  ///< With fewer fraction bits, too many would be in doubt.

  I8 a_digits_[3]{}, b_digits_[3]{};
  I16 middle_{}, top_{}, whole_{};  ///< The parts of C.
  I16 fraction_{};
  int shift_;  ///< How many bits of the top digit are a fraction.
  bool accepts_;
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
