// Shortcuts from 8-bit codes to 8-bit codes, in lanes of 16 bits.
//
// Each takes a register of bytes for each input, as int8_t: uint8_t codes and their zero points are
// taken 128 lower. It gives codes that are yet to be clamped.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/integers.hpp"
#include "quantmath/operators/binary.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/byte_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// MUL by a multiplier whose right shift is from 1 to 16.
template <class Code, class Short = I16>
class ByteMultiplication {
 public:
  static constexpr bool Accepts(const Multiplication& definition) noexcept {
    return Contains({-16, -1}, definition.output.multiplier.shift);
  }

  explicit ByteMultiplication(const Multiplication& definition) noexcept
      : a_zero_point_(Bytes(definition.a_zero_point - kLowering<Code>)),
        b_zero_point_(Bytes(definition.b_zero_point - kLowering<Code>)),
        zero_point_(Shorts(definition.output.zero_point - kLowering<Code>)),
        pair_(definition.output.multiplier) {}

  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 a, I8 b) const noexcept {
    Group<I16, 2> steps;
    if constexpr (kIsa.rounding_multiply) {
      const Group<Short, 2> x = WideDifference(a, a_zero_point_);
      const Group<Short, 2> y = WideDifference(b, b_zero_point_);
      steps = {{Rescaled(x.at[0], y.at[0]), Rescaled(x.at[1], y.at[1])}};
    } else {
      const auto distance = [](I8 p, I8 q) {
        return Spread(BitCast<I8>(BitCast<U8>(Max(p, q)) - BitCast<U8>(Min(p, q))));
      };
      const Group<Short, 2> x = distance(a, a_zero_point_);
      const Group<Short, 2> y = distance(b, b_zero_point_);
      const Group<Short, 2> signs = Spread(Mask(a > a_zero_point_) ^ Mask(b > b_zero_point_));
      steps = {{RescaledByMagnitude(x.at[0], y.at[0], signs.at[0]),
                RescaledByMagnitude(x.at[1], y.at[1], signs.at[1])}};
    }
    return {{{AddSaturating(steps.at[0], zero_point_), AddSaturating(steps.at[1], zero_point_)}}};
  }

 private:
  [[nodiscard]] QUANTMATH_DETAIL_INLINE I16 Rescaled(Short x, Short y) const noexcept {
    const auto rescale = MakeRescaler<DoubleRounding, Magnitude::BelowHalf>(pair_);
    const Group<I32, 2> products = MultiplyWidening(x, y);
    return Narrow(rescale(products.at[0]), rescale(products.at[1]));
  }

  /// Takes the factors' magnitudes as high bytes, and a `sign` that is 0 for a positive product.
  ///
  /// The product's magnitude fits 16 bits. With twice the multiplier as two digits of 16 bits, the
  /// definition's first step is the top digit of their product, rounded. Only a tie rounds another
  /// way for a negative product, and there can be one only if the multiplier's low digit is 0.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE I16 RescaledByMagnitude(Short x, Short y,
                                                                Short sign) const noexcept {
    const auto wrapping = [](auto lanes) { return BitCast<U16>(lanes); };
    const U16 high_digit = wrapping(Shorts(pair_.multiplier >> 15));
    const U16 low_digit = wrapping(Shorts(std::int64_t{pair_.multiplier} * 2));
    const U16 magnitude = MultiplyHigh(wrapping(x), wrapping(y));
    const I16 positive = sign == 0;
    // The middle digit is kept 2^15 lower, so that signed comparisons serve. They give -1.
    const U16 part = (magnitude * high_digit) ^ 0x8000;
    const auto middle = BitCast<I16>(part + MultiplyHigh(magnitude, low_digit));
    const I16 carries = middle < BitCast<I16>(part);
    const I16 rounds_up = middle > (positive | Shorts(pair_.multiplier % 32768 == 0 ? 0 : -1));
    const U16 high = MultiplyHigh(magnitude, high_digit) - wrapping(carries) - wrapping(rounds_up);
    const int shift = ~pair_.shift;
    const U16 steps = Average(high, wrapping(Shorts((1 << shift) - 1))) >> shift;
    return positive - (BitCast<I16>(steps) ^ positive);  // The steps, or else their negative.
  }

  I8 a_zero_point_, b_zero_point_;
  I16 zero_point_;
  FixedPointMultiplier pair_;
};

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
