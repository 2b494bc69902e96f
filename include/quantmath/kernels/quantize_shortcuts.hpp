// Two exact ways to quantize without dividing. Both are for codes of up to 8 bits, and one scale
// for which IsOrdinaryScale holds.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/quantize_direct.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// value / scale as fma(value, high, value * low), where high + low is 1 / scale to 48 bits.
///
/// The result is not always the quotient, but it matters only on which side of a tie k + 1/2 it
/// falls, or whether on it. Powers of two scale every term exactly, so that depends on k and the 23
/// fraction bits of the scale alone, and all those cases have been compared with division for
/// k < 256 (tests/sweeps). It is wrong for wider codes, and if the zero point is added first.
class SplitReciprocal {
 public:
  /// The comparison finds 18 fractions that fail, all with bits 3 to 11 set.
  static bool Covers(float scale) noexcept { return (~BitsOf(scale) & 0xFF8) != 0; }

  explicit SplitReciprocal(float scale) noexcept {
    // High is strictly below 1 / scale: with a positive low, an infinite value stays infinite.
    constexpr std::uint64_t kBeyondFloat = (std::uint64_t{1} << 29) - 1;
    const double reciprocal = Quotient(1.0, ToDouble(scale));
    const auto high = BitCast<double>((BitsOf(reciprocal) - 1) & ~kBeyondFloat);
    high_ = Splat(static_cast<float>(high));
    low_ = Splat(static_cast<float>(Difference(reciprocal, high)));
  }

  QUANTMATH_DETAIL_INLINE F32 operator()(F32 value, F32 /*scale*/) const noexcept {
    return MultiplyAdd(value, high_, Product(value, low_));
  }

 private:
  F32 high_{}, low_{};
};

/// Estimates value / scale + zero_point + 1/2 in 16.16 fixed point, whose whole part is the code
/// unless the value is near a tie. Away from ties all conventions agree.
///
/// In units of 2^-16, and for the at most 256 steps that do not saturate, the estimate differs from
/// what any convention rounds by less than: 1 for rounding 1 / scale, 1/2 and 1/4 for the product
/// and the sum, 1 for the conversion, and 1/2 each for the convention's own quotient and sum. That
/// is under 4, so an estimate more than kMargin from a tie is on the right side of it.
template <class Code>
class Estimator {
 public:
  explicit Estimator(QuantizationParams params) noexcept
      : factor_(Splat(Quotient(0x1p16f, params.scale))),
        offset_(Splat(
            static_cast<float>((params.zero_point - kLowered) * 0x10000 + 0x8000 + kMargin))) {}

  /// Writes kCount codes from element i on, and returns whether they are all certain. NaN and
  /// overflow never are, unless they saturate as they should: see RoundRoughly.
  template <std::size_t kCount, class Value, class Bounds>
  QUANTMATH_DETAIL_INLINE bool Attempt(const Value* values, Code* codes, std::size_t i,
                                       Bounds limits) const noexcept {
    constexpr Registers<4> kFour;
    const auto estimate = [this](F32 value) {
      return BitCast<I16>(RoundRoughly(MultiplyAdd(value, factor_, offset_)));
    };
    auto nearest = BitCast<U8>(I16{} - 1);
#pragma GCC unroll 2
    for (std::size_t done = 0; done < kCount; done += kBlock) {
      const Group<I16, 4> fixed = Map(estimate, Load(kFour, values, i + done));
      // Narrowing both halves of a lane leaves the saturated code in the high byte, and in the low
      // byte the fraction, which stays small only if it was.
      const I8 first = Narrow(fixed.at[0], fixed.at[1]);
      const I8 second = Narrow(fixed.at[2], fixed.at[3]);
      nearest = Min(nearest, Min(BitCast<U8>(first), BitCast<U8>(second)));
      const I8 bytes = Narrow(BitCast<I16>(first) >> 8, BitCast<I16>(second) >> 8);
      if constexpr (kIsUnsignedByte<Code>) {
        StoreBytes(kFour, codes, i + done, BitCast<U8>(bytes) ^ kLowered, limits);
      } else {
        StoreBytes(kFour, codes, i + done, bytes, limits);
      }
    }
    return !Any(BitCast<I8>((BitCast<I16>(nearest) & 0xFF) <= std::int16_t{2 * kMargin}));
  }

 private:
  static constexpr std::int16_t kMargin = 3;
  static constexpr std::uint8_t kLowered = kIsUnsignedByte<Code> ? 128 : 0;

  F32 factor_, offset_;
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
