// What an Epilogue holds, and how it requantizes accumulators that are in registers.
//
// A Panel has the constants of a few neighbouring channels, for every back end that this kind of
// CPU has. It is plain data, so a file may use a panel that one with other flags made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/detail/requantize_tile.hpp"

namespace quantmath::detail {

#if defined(QUANTMATH_DETAIL_X86_64)
inline constexpr std::size_t kWidestRegister = 64;
#else
inline constexpr std::size_t kWidestRegister = 16;
#endif

/// Whether this kind of CPU has vectors but no rounding multiply, and so rescales in 64-bit lanes.
#if defined(QUANTMATH_DETAIL_X86_64) || defined(__wasm__)
inline constexpr bool kRescalesWide = true;
#else
inline constexpr bool kRescalesWide = false;
#endif

/// A number for each channel, in both orders that a Wide can have.
template <std::size_t kCount>
struct WideNumbers {
  std::int64_t in_order[kCount];
  std::int64_t by_parity[2][kCount / 2];
};

/// What WideRescaler needs.
template <std::size_t kCount, bool kNeeded = kRescalesWide>
struct WideScaling {
  std::int32_t shifts[kCount];
  WideNumbers<kCount> upward, downward;
};
template <std::size_t kCount>
struct WideScaling<kCount, false> {};

template <class Multiplier, std::size_t kCount>
struct PanelScaling {
  Multiplier multipliers[kCount];
};

template <std::size_t kCount>
struct PanelScaling<FixedPointMultiplier, kCount> {
  std::int32_t multipliers[kCount], shifts[kCount];
  // For BelowQuarterChannel.
  std::int32_t scalar_most[kCount], scalar_shifts[kCount];
  WideScaling<kCount> wide;
  bool any_from_quarter, any_from_half;  ///< Whether any multiplier is that great.
};

/// Each array that vectors read fills whole registers of any width.
template <class Code, std::size_t kChannels, class Rule>
struct alignas(kWidestRegister) Panel {
  static constexpr std::size_t kWidestLanes = kWidestRegister / 4;
  static constexpr std::size_t kPadded =
      (kChannels + kWidestLanes - 1) / kWidestLanes * kWidestLanes;

  // The zero point and the limits, repeated.
  std::int16_t zero_point[kWidestRegister / 2];
  Code low[kWidestRegister], high[kWidestRegister];
  std::int32_t bias[kPadded];
  /// The accumulators to which the bias can be added without overflow.
  std::int32_t least[kPadded], most[kPadded];
  PanelScaling<MultiplierFor<Rule>, kPadded> scaling;
};

inline namespace QUANTMATH_DETAIL_TARGET {

template <class Rule, std::size_t kCount>
void SetFixedPoint(PanelScaling<FixedPointMultiplier, kCount>& scaling, std::size_t channel,
                   FixedPointMultiplier pair, std::int32_t bias) noexcept {
  // A zero multiplier gives 0 whatever its shift, so it gets one that every back end takes.
  if (pair.multiplier == 0) pair.shift = -2;
  // A 15-bit multiplier with 16 zeros appended makes kWideAccumulator a single rounding.
  if (std::is_same_v<Rule, WideAccumulator>) pair.multiplier = Shorten(pair.multiplier) << 16;
  scaling.multipliers[channel] = pair.multiplier;
  scaling.shifts[channel] = pair.shift;
  if (pair.shift >= -1) scaling.any_from_quarter = true;
  if (!IsBelowHalf(pair)) scaling.any_from_half = true;
  if (scaling.any_from_half) return;  // The panel will go to StoreFromMemory.

  scaling.scalar_most[channel] = BelowQuarterChannel<Rule>::MostFor(bias);
  scaling.scalar_shifts[channel] = BelowQuarterChannel<Rule>::ShiftFor(pair);
  if constexpr (kRescalesWide) {
    const std::int64_t half = std::int64_t{1} << (30 - pair.shift);
    const std::int64_t nudge = kRoundsTwice<Rule> ? kNudge : 0;
    const auto set = [channel](WideNumbers<kCount>& numbers, std::int64_t number) {
      numbers.in_order[channel] = numbers.by_parity[channel % 2][channel / 2] = number;
    };
    scaling.wide.shifts[channel] = -1 - pair.shift;
    set(scaling.wide.upward, half + nudge);
    set(scaling.wide.downward, half - nudge);
  }
}

/// Requires a panel of zeros. Channels beyond the layer's last get a multiplier of 0.
template <class Code, std::size_t kChannels, class Rule>
void FillPanel(Panel<Code, kChannels, Rule>& panel, const LayerFor<Rule>& layer,
               std::size_t first_channel) {
  const std::size_t count = IsUniform(layer) ? SIZE_MAX : layer.channels;
  kEnforce(first_channel < count, ErrorCode::SizeMismatch, "first_channel", " is ", first_channel,
           "; it must be below the ", count, " channels");
  for (std::int16_t& lane : panel.zero_point) lane = static_cast<std::int16_t>(layer.zero_point);
  for (Code& lane : panel.low) lane = static_cast<Code>(layer.limits.min);
  for (Code& lane : panel.high) lane = static_cast<Code>(layer.limits.max);
  for (std::size_t c = 0; c < Panel<Code, kChannels, Rule>::kPadded; ++c) {
    const bool exists = c < Min(kChannels, count - first_channel);
    const auto multiplier = exists ? MultiplierOf(layer, first_channel + c) : MultiplierFor<Rule>{};
    panel.bias[c] = exists ? BiasOf(layer, first_channel + c) : 0;
    panel.least[c] = INT32_MIN - Min<std::int32_t>(panel.bias[c], 0);
    panel.most[c] = INT32_MAX - Max<std::int32_t>(panel.bias[c], 0);
    if constexpr (kHasShift<Rule>) {
      SetFixedPoint<Rule>(panel.scaling, c, multiplier, panel.bias[c]);
    } else {
      panel.scaling.multipliers[c] = multiplier;
    }
  }
}

/// The general path: the accumulators go to memory, and are requantized as any tile.
template <std::size_t kRows, class Code, std::size_t kChannels, class Rule>
QUANTMATH_DETAIL_KERNEL void StoreFromMemory(const Panel<Code, kChannels, Rule>& panel,
                                             const void* sums, Code* codes,
                                             std::size_t stride) noexcept {
  std::int32_t words[kRows * kChannels];
  std::memcpy(words, sums, sizeof(words));
  const Limits limits{panel.low[0], panel.high[0]};
  LayerFor<Rule> layer{kChannels, panel.bias, panel.zero_point[0], limits, kUnknownSizes, {}, {},
                       {},        {}};
  if constexpr (kHasShift<Rule>) {
    layer.multipliers = panel.scaling.multipliers;
    layer.shifts = panel.scaling.shifts;
  } else {
    layer.each = panel.scaling.multipliers;
  }
  const Tile<std::int32_t, Code> tile{words, kChannels, codes, stride, kRows, kChannels, 0};
  kernels::RequantizeTile<Rule>(tile, layer);
}

namespace plain {

/// Fast path: requantizes with constants that are ready. It gives up for multipliers of a quarter
/// or more. On a Cortex-M4, QEMU counts 1.4 times as many instructions without it, for 4 x 64.
template <class Code, std::size_t kChannels, class Rule>
struct PanelRegisters {
  static constexpr bool kSupports = BelowQuarterChannel<Rule>::kSupports;
  static bool Accepts(const Panel<Code, kChannels, Rule>& panel) noexcept {
    return !panel.scaling.any_from_quarter;
  }

  template <class Register, std::size_t kRows, std::size_t kColumns>
  static void Store(const Panel<Code, kChannels, Rule>& panel,
                    const Register (&sums)[kRows][kColumns], Code* codes,
                    std::size_t stride) noexcept {
    std::int32_t words[kRows][kChannels];
    std::memcpy(words, sums, sizeof(words));
    const std::int32_t zero_point = panel.zero_point[0];
    const Limits limits{panel.low[0], panel.high[0]};
    for (std::size_t c = 0; c < kChannels; ++c) {
      const BelowQuarterChannel<Rule> steps(panel.scaling.multipliers[c],
                                            panel.scaling.scalar_shifts[c], panel.bias[c],
                                            panel.scaling.scalar_most[c]);
      for (std::size_t row = 0; row < kRows; ++row)
        codes[row * stride + c] = static_cast<Code>(
            Clamp<std::int32_t>(steps(words[row][c], zero_point), limits.min, limits.max));
    }
  }
};

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// A register's worth of any aligned array. Through memcpy, GCC would lose sight of the alignment.
using StoredLanes = Word __attribute__((vector_size(sizeof(I32)), may_alias));

/// Fast path: requantizes the accumulators in their registers, with the constants ready. It gives
/// up for double multipliers, and for fixed-point ones of a half or more. With it, a matrix product
/// on AVX2 is 2.2 times as fast at a depth of 16, and 1.6 times at 64.
template <class Code, std::size_t kChannels, class Rule>
class PanelRegisters {
  using Constants = Panel<Code, kChannels, Rule>;
  static constexpr std::size_t kRegisters = DivideRoundingUp(kChannels, kLanes);

 public:
  static constexpr bool kSupports = !std::is_same_v<Rule, DoubleMultiplier>;
  QUANTMATH_DETAIL_INLINE static bool Accepts(const Constants& panel) noexcept {
    if constexpr (kHasShift<Rule>) return !panel.scaling.any_from_half;
    return true;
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
        SaturatingAdder add(At<I32>(panel.bias, r), At<I32>(panel.least, r),
                            At<I32>(panel.most, r));
        steps.at[i] = RescalerAt(panel, r)(add(LanesOf(sums[index / kRegisters], r)));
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

  QUANTMATH_DETAIL_INLINE static Wide WideAt(const WideNumbers<Constants::kPadded>& numbers,
                                             std::size_t r) noexcept {
    if (kIsa.wide_by_parity)
      return {At<I64>(numbers.by_parity[0], r), At<I64>(numbers.by_parity[1], r)};
    return {At<I64>(numbers.in_order, 2 * r), At<I64>(numbers.in_order, 2 * r + 1)};
  }

  QUANTMATH_DETAIL_INLINE static auto RescalerAt(const Constants& panel, std::size_t r) noexcept {
    const auto& scaling = panel.scaling;
    if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
      return FloatRescaler<false>{At<F32>(scaling.multipliers, r)};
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
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
