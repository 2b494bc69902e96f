// The forms in which the multipliers of a layer are passed, and their checks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/checks/params.hpp"
#include "quantmath/requantize/detail/tile.hpp"

namespace quantmath {

/// Fixed-point multipliers in two arrays, as TFLite keeps them. Positive shifts go left.
struct SplitMultipliers {
  /// Views two arrays of int32_t, which must outlive it.
  template <class Multipliers = detail::LastingSpan<std::int32_t>,
            class Shifts = detail::LastingSpan<std::int32_t>>
  QUANTMATH_DETAIL_MEMBER SplitMultipliers(Multipliers&& multiplier_array,
                                           Shifts&& shift_array) noexcept
      : multipliers(multiplier_array), shifts(shift_array) {
    detail::AssertLasting<Multipliers, Shifts>();
  }

  Span<const std::int32_t> multipliers, shifts;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The type of one multiplier of a `multipliers` argument.
template <class Multipliers>
constexpr auto MultiplierIn() noexcept {
  if constexpr (kIsArray<const Multipliers> || std::is_pointer_v<Multipliers>) {
    return ElementOf<const Multipliers>{};
  } else {
    return std::conditional_t<std::is_same_v<Multipliers, SplitMultipliers>, FixedPointMultiplier,
                              Multipliers>{};
  }
}

/// Views and checks an array of multipliers, SplitMultipliers or a single multiplier, with a bias.
template <class Check, class Multipliers, class Accumulator>
auto MakeChannels(Check& check, const Multipliers& multipliers, Span<const Accumulator> bias) {
  Channels<decltype(MultiplierIn<Multipliers>()), Accumulator> channels{};
  channels.count = 1;
  if constexpr (std::is_same_v<Multipliers, SplitMultipliers>) {
    if (!CheckPointer(check, "multipliers", multipliers.multipliers) ||
        !CheckSize(check, "shifts", multipliers.shifts, multipliers.multipliers.size(),
                   ", like multipliers")) {
      return channels;
    }
    channels.count = multipliers.shifts.size();
    channels.multipliers = multipliers.multipliers.data();
    channels.shifts = multipliers.shifts.data();
  } else if constexpr (kIsArray<const Multipliers>) {
    if (!CheckPointer(check, "multipliers", detail::Input(multipliers))) return channels;
    channels.count = detail::Input(multipliers).size();
    channels.each = detail::Input(multipliers).data();
  } else {
    channels.shared = multipliers;
  }

  bool all_below_quarter = true;
  for (std::size_t channel = 0; channel < channels.count; ++channel) {
    CheckMultiplier(check, MultiplierOf(channels, channel), channel);
    all_below_quarter = all_below_quarter && IsBelowQuarter(MultiplierOf(channels, channel));
  }
  if (channels.count == 1) {  // It serves all the channels that the bias has.
    channels = {Max<std::size_t>(bias.size(), 1), nullptr, nullptr, nullptr,
                MultiplierOf(channels, 0),        nullptr, false};
  }
  channels.all_below_quarter = all_below_quarter;
  if (!bias.empty() &&
      CheckSize(check, "bias", bias, channels.count, ", one for each multiplier, or be empty")) {
    channels.bias = bias.data();
  }
  return channels;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Whether a Requantizer takes these multipliers, in any of their forms, for a bias of `bias_size`
/// elements. If one of them is at fault, `bad_channel` receives its index.
template <class Multipliers = FixedPointMultiplier>
[[nodiscard]] ErrorCode ValidateMultipliers(const Multipliers& multipliers,
                                            std::size_t bias_size = 0,
                                            std::size_t* bad_channel = nullptr) noexcept {
  using Multiplier = decltype(detail::MultiplierIn<Multipliers>());
  constexpr bool kSupported = detail::kIsOneOf<Multiplier, FixedPointMultiplier, float, double>;
  static_assert(!detail::AssertArrays<Multiplier>() || kSupported,
                "quantmath: use FixedPointMultiplier, float or double multipliers");
  detail::Verdict verdict;
  if constexpr (kSupported) {
    const std::size_t count =
        detail::MakeChannels(verdict, multipliers, Span<const std::int32_t>()).count;
    verdict(count == 1 || bias_size == 0 || bias_size == count, ErrorCode::SizeMismatch, "bias");
  }
  return verdict.Code(bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
