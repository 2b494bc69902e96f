// The shortcuts for converting 8-bit codes, in the form that
// operators/detail/byte_multiplication.hpp describes. They cut the multiplier short, so the caller
// must try all 256 codes. They require a shift from -15 to 6.
#pragma once

#include <cstdint>

#include "quantmath/requantize/convert.hpp"
#include "quantmath/requantize/detail/merged_rescale.hpp"
#include "quantmath/simd/byte_loop.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

inline constexpr Limits kByteConversionShifts{-15, 6};

/// The rule's steps with a multiplier of 15 bits, which is right for most parameters. The second
/// step is a product too: a factor a little too great sends its ties away from zero, and the
/// greatest one changes nothing that is not clamped.
template <class Rule, class In, class Out>
class CoarseConversion {
 public:
  explicit CoarseConversion(const Conversion& conversion) noexcept
      : zero_point_(Bytes(conversion.zero_point - kLowering<In>)),
        out_zero_point_(Shorts(conversion.output.zero_point - kLowering<Out>)) {
    const FixedPointMultiplier pair = conversion.output.multiplier;
    const int right = Max<int>(-pair.shift, 0);
    const bool rounds_again = kRoundsTwice<Rule> && right > 0;
    left_ = Max<int>(pair.shift, 0);
    first_ = Shorts(Min<std::int64_t>(
        DivideByPOTTiesUp(pair.multiplier, rounds_again ? 16 : 16 + right), INT16_MAX));
    second_ =
        Shorts(rounds_again ? (32768 >> right) + (std::is_same_v<Rule, DoubleRounding> ? 1 : 0)
                            : INT16_MAX);
  }

  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 codes, I8 /*same*/) const noexcept {
    const auto convert = [this](I16 x) {
      return RoundingDoublingHighMul(
                 RoundingDoublingHighMul(BitCast<I16>(BitCast<U16>(x) << left_), first_), second_) +
             out_zero_point_;
    };
    const Group<I16, 2> steps = WideDifference(codes, zero_point_);
    return {{{convert(steps.at[0]), convert(steps.at[1])}}};
  }

 private:
  I8 zero_point_;
  I16 out_zero_point_, first_, second_;
  int left_;
};

/// The merged steps with a multiplier of 23 bits, which is right for nearly all.
template <class Rule, class In, class Out>
class FineConversion {
 public:
  explicit FineConversion(const Conversion& conversion) noexcept
      : zero_point_(Bytes(conversion.zero_point - kLowering<In>)),
        shift_(7 - Max<int>(conversion.output.multiplier.shift, 0)) {
    const int right = Max<int>(-conversion.output.multiplier.shift, 0);
    const std::int64_t factor =
        DivideByPOTTiesUp(conversion.output.multiplier.multiplier, 8 + right);
    const std::int64_t whole = DivideByPOTTiesUp(factor, 16);
    whole_ = Shorts(whole);
    fraction_ = Shorts(Max<std::int64_t>(factor - whole * 65536, -INT16_MAX));
    const int nudge = kRoundsTwice<Rule> && right > 0 ? 64 >> right : 0;
    offset_ = Shorts((2 * (conversion.output.zero_point - kLowering<Out>)+1) * (1 << (shift_ - 1)) +
                     nudge);
    two_nudges_ = Shorts(nudge + nudge);
  }

  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 codes, I8 /*same*/) const noexcept {
    const auto convert = [this](I16 x) {
      const I16 offset =
          std::is_same_v<Rule, DoubleRounding> ? offset_ - ((x >> 15) & two_nudges_) : offset_;
      return AddSaturating(x * whole_ + MultiplyHigh(x, fraction_), offset) >> shift_;
    };
    const Group<I16, 2> steps = WideDifference(codes, zero_point_);
    return {{{convert(steps.at[0]), convert(steps.at[1])}}};
  }

 private:
  I8 zero_point_;
  I16 whole_, fraction_, offset_, two_nudges_;
  int shift_;
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
