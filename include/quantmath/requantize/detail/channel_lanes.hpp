// A layer's channels in vector lanes: their bias and their multipliers, ready to be applied.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/requantize/detail/layer_view.hpp"
#include "quantmath/simd/code_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// From a register of accumulators to their steps, with a channel in each lane: for any layer.
template <class Rescaler>
struct ChannelLanes {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 accumulators, SmallSums& /*sums*/) const noexcept {
    return rescale(add_bias(accumulators));
  }

  SaturatingAdder add_bias;
  Rescaler rescale;
};

/// The same for a layer for which IsUsual holds.
template <class Rescaler>
struct UsualChannelLanes {
  QUANTMATH_DETAIL_INLINE I32 operator()(I32 accumulators, SmallSums& sums) const noexcept {
    return rescale(sums.Add(accumulators, bias));
  }

  I32 bias;
  Rescaler rescale;
};

/// Whether the multipliers and the bias are small enough for the fast rescaler of this back end.
template <class Rule>
constexpr bool IsUsual(LayerSizes sizes) noexcept {
  return sizes.exponent <= (kIsa.rounding_multiply && kHasShift<Rule> ? -1 : 0) &&
         (sizes.has_small_bias || SmallSums::kSaturates);
}

template <class Rule, bool kUsual>
QUANTMATH_DETAIL_INLINE auto MakeChannels(I32 bias, I32 multipliers, I32 shifts) noexcept {
  // The locals are not const, because GCC would then keep them in memory.
  auto rescale = [&] {
    if constexpr (!kHasShift<Rule>) {
      return FloatRescaler<kUsual>{BitCast<F32>(multipliers)};
    } else if constexpr (kUsual && kIsa.unsigned_multiply) {
      return UnsignedRescaler<Rule>(FullWidth<Rule>(multipliers), shifts);
    } else if constexpr (kUsual && !kIsa.rounding_multiply) {
      return SmallSumRescaler<Rule>(FullWidth<Rule>(multipliers), shifts);
    } else {
      return MakeRescaler<Rule, kUsual ? Magnitude::BelowHalf : Magnitude::Any>(multipliers,
                                                                                shifts);
    }
  }();
  if constexpr (kUsual) {
    return UsualChannelLanes<decltype(rescale)>{bias, rescale};
  } else {
    return ChannelLanes<decltype(rescale)>{SaturatingAdder(bias), rescale};
  }
}

template <class Rule, bool kUsual>
using ChannelsFor = decltype(MakeChannels<Rule, kUsual>(I32{}, I32{}, I32{}));

/// Calls visit(r, lanes) for N registers of channels from `first` on, as they lie in memory. With a
/// kWidth of 4, those channels are repeated to fill one register.
template <class Rule, bool kUsual, std::size_t N, std::size_t kWidth = kLanes, class Layer,
          class Visit>
QUANTMATH_DETAIL_INLINE void VisitChannels(const Layer& layer, std::size_t first,
                                           Visit visit) noexcept {
  const auto load = [](const auto* numbers, [[maybe_unused]] std::size_t r) {
    if constexpr (kWidth == kLanes) {
      return LoadRegister<I32>(numbers + r * kLanes);
    } else {
      return BitCast<I32>(Repeated(LoadRegister<I8x16>(numbers)));
    }
  };
  const auto* bias = OrZeros(layer.bias).From(first);
  const auto for_each = [&](auto pairs_at) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const Group<I32, 2> pairs = pairs_at(r);
      visit(r, MakeChannels<Rule, kUsual>(load(bias, r), pairs.at[0], pairs.at[1]));
    }
  };
  using Pairs = Group<I32, 2>;
  if constexpr (!kHasShift<Rule>) {
    if (layer.each == nullptr)
      return for_each(
          [&](std::size_t /*r*/) { return Pairs{{BitCast<I32>(Splat(layer.shared))}}; });
    for_each([&](std::size_t r) { return Pairs{{load(layer.each + first, r)}}; });
  } else if (layer.each != nullptr) {
    for_each([&](std::size_t r) {
      if constexpr (kWidth == kLanes) {
        return LoadPairs(layer.each + first + r * kLanes);
      } else {
        return LoadFourPairs(layer.each + first);
      }
    });
  } else if (layer.shifts != nullptr) {
    for_each([&](std::size_t r) {
      return Pairs{{load(layer.multipliers + first, r), load(layer.shifts + first, r)}};
    });
  } else {
    for_each([&](std::size_t /*r*/) {
      return Pairs{{Splat(layer.shared.multiplier), Splat(layer.shared.shift)}};
    });
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
