// ADD, SUB and SQUARED_DIFFERENCE in vector lanes: XNNPACK's and ONNX Runtime's steps as they are,
// then TFLite's general path and its two fast paths for bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/binary_loops.hpp"
#include "quantmath/simd/byte_loop.hpp"
#include "quantmath/simd/value_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Combination;
template <Combination kCombination>
struct Addition;
template <Combination kCombination>
struct XnnpackAddition;
struct OnnxAddition;

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <Combination kCombination>
struct BinaryLanes<XnnpackAddition<kCombination>, Magnitude::Any> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 a, I32 b) const noexcept {
    return ShiftRight(a * definition.a_weight + (b * definition.b_weight + definition.bias),
                      definition.shift);
  }

  XnnpackAddition<kCombination> definition;
  bool takes_b_first = false;
};

/// Requires fused_multiply_add, and sums below 2^31.
template <class Definition>
struct BinaryLanes<Definition, Magnitude::Any, OnnxAddition> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 first, I32 second) const noexcept {
    const F32 rest = MultiplyAdd(ToFloats(second), Splat(order.second_ratio), Splat(order.offset));
    return RoundFinite<Ties::Even>(MultiplyAdd(ToFloats(first), Splat(order.first_ratio), rest));
  }

  Definition definition;
  bool takes_b_first = definition.is_swapped;
  typename Definition::Order order = takes_b_first ? definition.b_first : definition.a_first;
};

template <class Definition, class Code>
struct Combiner<Definition, Code, std::enable_if_t<std::is_same_v<Definition, OnnxAddition>>> {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    if constexpr (kIsa.fused_multiply_add) {
      if (Max(definition.a_first.first_ratio, definition.a_first.second_ratio) < 0x1p21f)
        return Combine(a, b, out, 0, count, definition);
    }
    plain::Combine(a, b, out, 0, count, definition);
  }

  const Definition& definition;
};

/// The input with the larger scale has the multiplier 1/2 exactly, so its rescaling is one shift
/// less. It is taken first.
///
/// The other's multiplier is below a half unless its shift is 0, which means 1/2 or 0. Neither of
/// those rounds, so half the multiplier on twice the value is the same.
template <Combination kCombination, Magnitude kMagnitude>
struct BinaryLanes<Addition<kCombination>, kMagnitude> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 first, I32 second) const noexcept {
    const I32 x = ShiftLeft(first - larger.zero_point, larger_shift);
    const I32 y = rescale_smaller(ShiftLeft(second - smaller.zero_point, smaller_shift));
    if constexpr (Addition<kCombination>::kSquares) {
      return rescale((x - y) * (x - y));
    } else if constexpr (Addition<kCombination>::kSubtracts) {
      const I32 negate = Splat(takes_b_first ? -1 : 0);
      return rescale(((x - y) ^ negate) - negate);
    } else {
      return rescale(x + y);
    }
  }

  Addition<kCombination> definition;
  bool takes_b_first =
      definition.a.multiplier.multiplier != 1 << 30 || definition.a.multiplier.shift != 0;
  decltype(definition.a) larger = takes_b_first ? definition.b : definition.a;
  decltype(definition.a) smaller = takes_b_first ? definition.a : definition.b;
  std::int32_t doubling = smaller.multiplier.shift == 0 ? 1 : 0;
  int larger_shift = definition.fraction_bits - 1;
  std::int32_t smaller_shift = definition.fraction_bits + doubling;
  RescalerFor<DoubleRounding, Magnitude::BelowHalf> rescale_smaller =
      MakeRescaler<DoubleRounding, Magnitude::BelowHalf>(
          {smaller.multiplier.multiplier, smaller.multiplier.shift - doubling});
  RescalerFor<DoubleRounding, kMagnitude> rescale =
      MakeRescaler<DoubleRounding, kMagnitude>(definition.output.multiplier);
};

/// The constants of ADD or SUB as those of a sum: -(b - z) is ~b - ~z.
template <class Code, class Definition>
constexpr Definition AsSumOfSigned(Definition definition) noexcept {
  definition.a.zero_point -= kLowering<Code>;
  definition.b.zero_point -= kLowering<Code>;
  definition.output.zero_point -= kLowering<Code>;
  if (Definition::kSubtracts) definition.b.zero_point = ~definition.b.zero_point;
  return definition;
}

/// Fast path for ADD and SUB where each input's step is a small whole number of 128ths of the
/// output's, as with scales that are powers of two: it forms the exact sum in 16-bit lanes. It
/// accepts no other scales. 7 times as fast as the general path on AVX2, for 64 Ki codes.
///
/// It is exact because only the definition's last shift then rounds, with ties away from zero.
template <class Definition>
class WholeAddition {
 public:
  /// Takes the result of AsSumOfSigned.
  explicit WholeAddition(const Definition& sum) noexcept {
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
        WeightedSum(a, a_weight_, Definition::kSubtracts ? ~b : b, b_weight_);
    const auto finish = [this](I16 x) { return AddSaturating(x + (x >> 15), offset_) >> shift_; };
    return {{{finish(sums.at[0] - zero_points_), finish(sums.at[1] - zero_points_)}}};
  }

 private:
  /// In 128ths; or, if a step of this input is rounded before the last shift, too great to fit.
  static std::int64_t WeightOf(const Definition& sum, FixedPointMultiplier input) noexcept {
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
template <class Definition>
class EstimatedAddition {
 public:
  /// Takes the result of AsSumOfSigned.
  explicit EstimatedAddition(const Definition& sum) noexcept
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
      return WeightedSum(a, a_digits_[i], Definition::kSubtracts ? ~b : b, b_digits_[i]);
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
  static constexpr int kMargin = 3;
  static constexpr std::int16_t kNearTie = 5;
  static constexpr int kLeastShift = 4;  ///< With fewer fraction bits, too many need fallback.

  I8 a_digits_[3]{}, b_digits_[3]{};
  I16 middle_{}, top_{}, whole_{};  ///< The digits of C.
  I16 fraction_{};
  int shift_;  ///< How many bits of the top digit are a fraction.
  bool accepts_;
};

template <Combination kCombination, class Code>
struct Combiner<Addition<kCombination>, Code,
                std::enable_if_t<kIsByteCode<Code> && !Addition<kCombination>::kSquares>> {
  using Definition = Addition<kCombination>;

  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) noexcept {
    if (count >= kGroupSize && whole.Accepts())
      return ByteLoop(whole, a, b, out, count, definition.output.limits);
    for (std::size_t i = 0, length = 0; i < count; i += length) {
      length = count - i < 2 * kChunk ? count - i : kChunk;
      if (length < kGroupSize || !estimated.Accepts() || chunks_to_skip > 0) {
        Combine(a, b, out, i, i + length, definition);
        chunks_to_skip = Max(chunks_to_skip - 1, 0);
      } else if (Estimate(a + i, b + i, out + i, length) > length / kGroupSize / 3) {
        chunks_to_skip = 15;
      }
    }
  }

  /// Returns how many groups needed fallback.
  std::size_t Estimate(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    std::size_t fallbacks = 0;
    ByteLoop(estimated, a, b, out, count, definition.output.limits, [&](std::size_t i) {
      ++fallbacks;
      const CombineKernel<Definition, Magnitude::BelowHalf, Code> kernel{{}, a, b, general};
      return ToByteCodes<Code>(kernel.template Compute<4>(i),
                               Repeat<4>(Splat(definition.output.zero_point)),
                               definition.output.limits);
    });
    return fallbacks;
  }

  /// Round decimal scales give many near ties. So if a third of a chunk needed fallback, the next
  /// 15 are not estimated. With such scales that is 1.7 times as fast as estimating all, on AVX2.
  static constexpr std::size_t kChunk = 4096;

  const Definition& definition;
  WholeAddition<Definition> whole{AsSumOfSigned<Code>(definition)};
  EstimatedAddition<Definition> estimated{AsSumOfSigned<Code>(definition)};
  /// The estimate accepts only small multipliers.
  BinaryLanes<Definition, Magnitude::BelowHalf> general{definition};
  int chunks_to_skip = 0;
};

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
