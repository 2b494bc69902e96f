// MUL and PRELU in vector lanes: the general paths, then a fast path for MUL on bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/binary_loops.hpp"
#include "quantmath/simd/byte_loop.hpp"
#include "quantmath/simd/value_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct Multiplication;
template <class Runtime>
struct FloatMultiplication;
struct PReluDefinition;

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Definition, Magnitude kMagnitude>
struct BinaryLanes<Definition, kMagnitude, Multiplication> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 a, I32 b) const noexcept {
    return rescale((a - definition.a_zero_point) * (b - definition.b_zero_point));
  }

  Definition definition;
  bool takes_b_first = false;
  RescalerFor<DoubleRounding, kMagnitude> rescale =
      MakeRescaler<DoubleRounding, kMagnitude>(definition.output.multiplier);
};

template <class Runtime>
struct BinaryLanes<FloatMultiplication<Runtime>, Magnitude::Any> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 a, I32 b) const noexcept {
    const I32 product = (a - definition.a_zero_point) * (b - definition.b_zero_point);
    const F32 steps = Product(ToFloats(product), Splat(definition.multiplier));
    return RoundFinite<Ties::Even>(FloatMultiplication<Runtime>::kAddsFirst
                                       ? Sum(steps, Splat(definition.zero_point))
                                       : steps);
  }

  FloatMultiplication<Runtime> definition;
  bool takes_b_first = false;
};

template <class Definition, Magnitude kMagnitude>
struct BinaryLanes<Definition, kMagnitude, PReluDefinition> {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 a, I32 b) const noexcept {
    const I32 x = a - definition.a_zero_point;
    return x < 0 ? multiply(a, b) : identity(x);
  }

  Definition definition;
  bool takes_b_first = false;
  BinaryLanes<Definition, kMagnitude, Multiplication> multiply{definition};
  RescalerFor<DoubleRounding, Magnitude::Any> identity =
      MakeRescaler<DoubleRounding, Magnitude::Any>(definition.identity);
};

/// Fast path for MUL: it multiplies in 16-bit lanes, and rounds as the definition does. It accepts
/// right shifts from 1 to 16. 1.3 times as fast as the general path on AVX2, for 64 Ki codes.
template <class Definition, class Code, class Short = I16>
class ByteMultiplication {
 public:
  static constexpr bool Accepts(const Definition& definition) noexcept {
    return Contains({-16, -1}, definition.output.multiplier.shift);
  }

  explicit ByteMultiplication(const Definition& definition) noexcept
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
    const U16 partial = (magnitude * high_digit) ^ 0x8000;
    const auto middle = BitCast<I16>(partial + MultiplyHigh(magnitude, low_digit));
    const I16 carries = middle < BitCast<I16>(partial);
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

template <class Definition, class Code>
struct Combiner<Definition, Code,
                std::enable_if_t<std::is_same_v<Definition, Multiplication> && kIsByteCode<Code>>> {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    using FastPath = ByteMultiplication<Definition, Code>;
    if (count < kGroupSize || !FastPath::Accepts(definition))
      return Combine(a, b, out, 0, count, definition);
    ByteLoop(FastPath(definition), a, b, out, count, definition.output.limits);
  }

  const Definition& definition;
};

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
