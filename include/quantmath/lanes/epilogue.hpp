// A few channels of a layer, prepared for accumulators that are in registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/lanes/codes.hpp"
#include "quantmath/lanes/rescale.hpp"
#include "quantmath/lanes/values.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// For 8-bit codes, and float multipliers or fixed-point ones below a half.
template <class Rule, class Code, std::size_t kChannels>
class ChannelRegisters {
 public:
  static constexpr std::size_t kRegisters = DivideRoundingUp(kChannels, kLanes);
  static constexpr std::size_t kPadded = kRegisters * kLanes;

  static constexpr bool kServes = !std::is_same_v<Rule, DoubleMultiplier>;
  static constexpr bool Covers(FixedPointMultiplier multiplier) noexcept {
    return multiplier.shift < 0 || multiplier.multiplier == 0;
  }
  static constexpr bool Covers(float /*multiplier*/) noexcept { return true; }

  ChannelRegisters() = default;
  /// Takes kPadded multipliers and biases.
  ChannelRegisters(const MultiplierFor<Rule>* multipliers, const std::int32_t* bias,
                   std::int32_t zero_point, Limits limits) noexcept
      : zero_point_(Narrow(Splat(zero_point), Splat(zero_point))),
        low_(Bytes{} + static_cast<Code>(limits.min)),
        high_(Bytes{} + static_cast<Code>(limits.max)) {
    for (std::size_t r = 0; r < kRegisters; ++r) {
      add_bias_[r] = SaturatingAdder(LoadCodeLanes(bias, r * kLanes));
      rescale_[r] = RescalerOf(multipliers + r * kLanes);
    }
  }

  /// The registers are taken in the order of the rows, four at a time, and narrowed together.
  template <class Register, std::size_t kRows, std::size_t kColumns>
  QUANTMATH_DETAIL_INLINE void Store(const Register (&sums)[kRows][kColumns], Code* codes,
                                     std::size_t stride) const noexcept {
    constexpr std::size_t kTotal = kRows * kRegisters;
    // How many registers of a group are sure to be neighbours in a row.
    constexpr std::size_t kTogether = kChannels != kPadded || kRegisters % 2 != 0 ? 1
                                      : kRegisters % 4 != 0                       ? 2
                                                                                  : 4;
    QUANTMATH_DETAIL_UNROLL_TILE
    for (std::size_t first = 0; first < kTotal; first += 4) {
      Group<I32, 4> steps;
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        const std::size_t index = Min(first + i, kTotal - 1);
        const std::size_t r = index % kRegisters;
        steps.at[i] = rescale_[r](add_bias_[r](LanesOf(sums[index / kRegisters], r)));
      }
      const U8 bytes = ToBytes(steps);
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t i = 0; i < 4; i += kTogether) {
        const std::size_t column = (first + i) % kRegisters * kLanes;
        if (first + i >= kTotal) break;
        std::memcpy(codes + (first + i) / kRegisters * stride + column,
                    reinterpret_cast<const unsigned char*>(&bytes) + i * kLanes,
                    Min(kTogether * kLanes, kChannels - column));
      }
    }
  }

 private:
  using Bytes = std::conditional_t<kIsUnsignedByte<Code>, U8, I8>;

  static auto RescalerOf(const MultiplierFor<Rule>* multipliers) noexcept {
    if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
      return FloatRescaler{LoadValueLanes(multipliers, 0)};
    } else {
      // A zero multiplier gives 0 whatever its shift is taken to be.
      const Group<I32, 2> pairs = LoadPairs(multipliers);
      return MakeRescaler<Rule, Magnitude::BelowHalf>(pairs.at[0], Min(pairs.at[1], Splat(-1)));
    }
  }

  template <class Register, std::size_t kColumns>
  QUANTMATH_DETAIL_INLINE static I32 LanesOf(const Register (&row)[kColumns],
                                             std::size_t r) noexcept {
    if constexpr (sizeof(Register) == sizeof(I32)) {
      return BitCast<I32>(row[r]);
    } else {
      I32 lanes{};
      std::memcpy(&lanes, reinterpret_cast<const unsigned char*>(row) + r * sizeof(I32),
                  Min(sizeof(I32), sizeof(row) - r * sizeof(I32)));
      return lanes;
    }
  }

  [[nodiscard]] QUANTMATH_DETAIL_INLINE U8 ToBytes(const Group<I32, 4>& steps) const noexcept {
    const Group<I16, 2> shorts = NarrowGroup(steps);
    const I16 first = AddSaturating(shorts.at[0], zero_point_);
    const I16 second = AddSaturating(shorts.at[1], zero_point_);
    const auto bytes = BitCast<Bytes>(kIsUnsignedByte<Code> ? NarrowUnsigned(first, second)
                                                            : BitCast<U8>(Narrow(first, second)));
    return InOrderAfterTwo(BitCast<U8>(Clamp(bytes, low_, high_)));
  }

  SaturatingAdder add_bias_[kRegisters];
  std::conditional_t<std::is_same_v<Rule, FloatMultiplier>, FloatRescaler,
                     decltype(MakeRescaler<Rule, Magnitude::BelowHalf>(I32{}, I32{}))>
      rescale_[kRegisters];
  I16 zero_point_;
  Bytes low_, high_;
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
