// Requantizing accumulators that are in registers, with the constants of a Panel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/detail/panel.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/value_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// A register's worth of any aligned array. Through memcpy, GCC would lose sight of the alignment.
using StoredLanes = Word __attribute__((vector_size(sizeof(I32)), may_alias));

/// For 8-bit codes, and float multipliers or fixed-point ones below a half.
template <class Code, std::size_t kChannels, class Rule>
class PanelRegisters {
  using Constants = Panel<Code, kChannels, Rule>;
  static constexpr std::size_t kRegisters = DivideRoundingUp(kChannels, kLanes);

 public:
  static constexpr bool kSupports = !std::is_same_v<Rule, DoubleMultiplier>;
  QUANTMATH_DETAIL_INLINE static bool Accepts(const Constants& panel) noexcept {
    if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
      return true;
    } else {
      return !panel.scaling.reaches_half;
    }
  }

  /// The registers are taken in the order of the rows, four at a time, and narrowed together.
  template <class Register, std::size_t kRows, std::size_t kColumns>
  QUANTMATH_DETAIL_FORCED QUANTMATH_DETAIL_INLINE static void Store(
      const Constants& panel, const Register (&sums)[kRows][kColumns], Code* codes,
      std::size_t stride) noexcept {
    constexpr std::size_t kTotal = kRows * kRegisters;
    // How many registers of a group are sure to be neighbours in a row.
    constexpr std::size_t kTogether = kChannels % kLanes != 0 || kRegisters % 2 != 0 ? 1
                                      : kRegisters % 4 != 0                          ? 2
                                                                                     : 4;
    const Output kept = OutputOf(panel);  // Only where there are registers to spare.
    QUANTMATH_DETAIL_UNROLL_TILE
    for (std::size_t first = 0; first < kTotal; first += 4) {
      Group<I32, 4> steps;
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        const std::size_t index = Min(first + i, kTotal - 1);
        const std::size_t r = index % kRegisters;
        steps.at[i] = RescalerAt(panel, r)(AdderAt(panel, r)(LanesOf(sums[index / kRegisters], r)));
      }
      const U8 bytes = ToBytes(steps, kIsa.paired_groups ? kept : OutputOf(panel));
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
  struct Output {
    I16 zero_point;
    Bytes low, high;
  };

  /// Register r of an array of the panel.
  template <class Register, class T>
  QUANTMATH_DETAIL_INLINE static Register At(const T* array, std::size_t r = 0) noexcept {
    return BitCast<Register>(reinterpret_cast<const StoredLanes*>(array)[r]);
  }

  QUANTMATH_DETAIL_INLINE static Output OutputOf(const Constants& panel) noexcept {
    return {At<I16>(panel.zero_point), At<Bytes>(panel.low), At<Bytes>(panel.high)};
  }

  QUANTMATH_DETAIL_INLINE static SaturatingAdder AdderAt(const Constants& panel,
                                                         std::size_t r) noexcept {
    return {At<I32>(panel.bias, r), At<I32>(panel.least, r), At<I32>(panel.most, r)};
  }

  QUANTMATH_DETAIL_INLINE static Wide WideAt(const WideNumbers<Constants::kPadded>& numbers,
                                             std::size_t r) noexcept {
    if (kIsa.wide_by_parity)
      return {At<I64>(numbers.by_parity[0], r), At<I64>(numbers.by_parity[1], r)};
    return {At<I64>(numbers.in_order, 2 * r), At<I64>(numbers.in_order, 2 * r + 1)};
  }

  QUANTMATH_DETAIL_INLINE static auto RescalerAt(const Constants& panel, std::size_t r) noexcept {
    const auto& scaling = panel.scaling;
    if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
      return FloatRescaler{At<F32>(scaling.multipliers, r)};
    } else if constexpr (kRescalesWide) {
      return WideRescaler<Rule, true, I32>(
          At<I32>(scaling.multipliers, r), At<I32>(scaling.wide.shifts, r),
          WideAt(scaling.wide.upward, r), WideAt(scaling.wide.downward, r));
    } else {
      return SteppedRescaler<Rule>(At<I32>(scaling.multipliers, r), At<I32>(scaling.shifts, r));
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

  QUANTMATH_DETAIL_INLINE static U8 ToBytes(const Group<I32, 4>& steps,
                                            const Output& output) noexcept {
    const Group<I16, 2> shorts = NarrowGroup(steps);
    const I16 first = AddSaturating(shorts.at[0], output.zero_point);
    const I16 second = AddSaturating(shorts.at[1], output.zero_point);
    const auto bytes = BitCast<Bytes>(kIsUnsignedByte<Code> ? NarrowUnsigned(first, second)
                                                            : BitCast<U8>(Narrow(first, second)));
    return InOrderAfterTwo(BitCast<U8>(Clamp(bytes, output.low, output.high)));
  }
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
