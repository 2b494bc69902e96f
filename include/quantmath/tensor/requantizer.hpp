// Requantizing per channel, prepared once for the epilogue of a matrix multiplication.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/arrays.hpp"
#include "quantmath/kernels/kernels.hpp"

namespace quantmath {

/// Fixed-point multipliers in two arrays, as TFLite keeps them. Positive shifts go left.
struct SplitMultipliers {
  Span<const std::int32_t> multipliers, shifts;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T, class = void>
inline constexpr bool kIsArray = false;
template <class T>
inline constexpr bool kIsArray<T, std::void_t<StoredIn<T>>> = true;

/// The type of one multiplier of a `multipliers` argument.
template <class Multipliers>
constexpr auto MultiplierIn() noexcept {
  if constexpr (kIsArray<const Multipliers>) {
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
    if (!CheckPointer(check, "multipliers", Input(multipliers))) return channels;
    channels.count = Input(multipliers).size();
    channels.each = Input(multipliers).data();
  } else {
    channels.shared = multipliers;
  }

  bool all_shrink = true;
  for (std::size_t channel = 0; channel < channels.count; ++channel) {
    CheckMultiplier(check, MultiplierOf(channels, channel), channel);
    all_shrink = all_shrink && ShrinksWell(MultiplierOf(channels, channel));
  }
  if (channels.count == 1) {  // It serves all the channels that the bias has.
    channels = {Max<std::size_t>(bias.size(), 1), nullptr, nullptr, nullptr,
                MultiplierOf(channels, 0),        nullptr, false};
  }
  channels.all_shrink = all_shrink;
  if (!bias.empty() &&
      CheckSize(check, "bias", bias, channels.count, ", one for each multiplier, or be empty")) {
    channels.bias = bias.data();
  }
  return channels;
}

/// Whether every column has the same multiplier and no bias, so that channels do not matter.
template <class Multiplier, class Accumulator>
constexpr bool IsUniform(const Channels<Multiplier, Accumulator>& channels) noexcept {
  return channels.count == 1 && channels.bias == nullptr;
}

/// The elements from the first to the last of a tile; none if they could not be in memory.
template <class T>
Span<T> Extent(T* first, std::size_t stride, std::size_t rows, std::size_t columns) noexcept {
  constexpr std::size_t kMost = PTRDIFF_MAX / sizeof(T);
  constexpr std::size_t kSmall = std::size_t{1} << (4 * sizeof(std::size_t) - 3);
  // Tiles are small, and their check must not cost a division.
  const bool fits = (rows | stride | columns) < kSmall ||
                    (columns <= kMost && (rows == 1 || stride <= (kMost - columns) / (rows - 1)));
  return {first, fits ? (rows - 1) * stride + columns : 0};
}

template <class Multiplier, class Accumulator, class Code>
bool OverlapsChannels(Span<Code> codes,
                      const Channels<Multiplier, Accumulator>& channels) noexcept {
  const auto overlaps = [&](const auto* first) {
    return first != nullptr && Overlap(codes, Span(first, channels.count));
  };
  return overlaps(channels.each) || overlaps(channels.multipliers) || overlaps(channels.shifts) ||
         overlaps(channels.bias);
}

template <class Rule, class Accumulator, class Code>
ErrorCode ApplyToTile(const Tile<Accumulator, Code>& tile,
                      const Channels<MultiplierFor<Rule>, Accumulator>& channels,
                      std::int32_t zero_point, Limits limits) noexcept {
  if (!IsUniform(channels) &&
      (tile.first_channel > channels.count || tile.columns > channels.count - tile.first_channel)) {
    return ErrorCode::SizeMismatch;
  }
  if (tile.rows == 0 || tile.columns == 0) return ErrorCode::Ok;
  if (tile.accumulators == nullptr || tile.codes == nullptr) return ErrorCode::NullArray;
  const auto in = Extent(tile.accumulators, tile.accumulator_stride, tile.rows, tile.columns);
  const auto out = Extent(tile.codes, tile.code_stride, tile.rows, tile.columns);
  if (in.empty() || out.empty() ||
      (tile.rows > 1 && Min(tile.accumulator_stride, tile.code_stride) < tile.columns)) {
    return ErrorCode::BadShape;
  }
  const bool in_place = kCanWorkInPlace<Accumulator, Code> &&
                        static_cast<const void*>(in.data()) == out.data() &&
                        in.size() == out.size();
  if ((!in_place && Overlap(in, out)) || OverlapsChannels(out, channels)) return ErrorCode::Overlap;

  if (IsUniform(channels) && in.size() == tile.rows * tile.columns && in.size() == out.size()) {
    kernels::Requantize<Rule>(in.data(), out.data(), 0, in.size(), channels.shared, zero_point,
                              limits);
  } else {
    kernels::RequantizeTile<Rule>(tile, channels, zero_point, limits);
  }
  return ErrorCode::Ok;
}

template <class Code, class Rule, class Accumulator, class Multipliers>
constexpr bool RequireRequantizerTypes() noexcept {
  return RequireCode<Code>() && RequireAccumulatorFor<Rule, Accumulator>() &&
         RequireMultiplierFor<Rule, decltype(MultiplierIn<Multipliers>())>();
}

template <class Code, class Rule, class Multipliers, class Accumulator>
Channels<MultiplierFor<Rule>, Accumulator> Prepare(const Multipliers& multipliers,
                                                   Span<const Accumulator> bias,
                                                   std::int32_t zero_point, Limits limits) {
  if constexpr (RequireRequantizerTypes<Code, Rule, Accumulator, Multipliers>()) {
    CheckWithin(kEnforce, ErrorCode::BadZeroPoint, "zero_point", zero_point, LimitsOf<Code>());
    CheckLimits(kEnforce, limits, LimitsOf<Code>());
    return MakeChannels(kEnforce, multipliers, bias);
  } else {
    return {};
  }
}

/// Whether an argument of type T&& is a temporary that owns its elements. A view gives the same
/// pointer type whether or not it is const itself.
template <class T>
constexpr bool IsOwningTemporary() noexcept {
  if constexpr (!std::is_reference_v<T> && kIsArray<T>) {
    return !std::is_same_v<StoredIn<std::remove_const_t<T>>, StoredIn<const T>>;
  } else {
    return false;
  }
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
  detail::Verdict verdict;
  const std::size_t count =
      detail::MakeChannels(verdict, multipliers, Span<const std::int32_t>()).count;
  verdict(count == 1 || bias_size == 0 || bias_size == count, ErrorCode::SizeMismatch, "bias");
  return verdict.Code(bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET

/// code = clamp(Rescale(accumulator + bias[c], multiplier[c]) + zero_point) for each channel c,
/// with the bias added with saturation.
///
/// It views the multipliers and the bias, which must outlive it and stay unchanged. It is the same
/// type in every file: Apply runs on the back end of the file that calls it, from any thread.
template <class Code, class Rule = DoubleRounding, class Accumulator = std::int32_t>
class Requantizer {
 public:
  /// `multipliers` is an array with one per channel, SplitMultipliers, or one for all channels.
  /// `bias` has one element per channel, or is {}. All checks on them are made here.
  template <class Multipliers = FixedPointMultiplier, class Bias = Span<const Accumulator>>
  QUANTMATH_DETAIL_MEMBER Requantizer(Multipliers&& multipliers, Bias&& bias,
                                      detail::ZeroPoint zero_point,
                                      Limits limits = LimitsOf<Code>())
      : channels_(detail::Prepare<Code, Rule>(
            multipliers, Span<const Accumulator>(detail::List<const Accumulator>(bias)),
            zero_point.value, limits)),
        zero_point_(zero_point.value),
        limits_(limits) {
    static_assert(
        !detail::IsOwningTemporary<Multipliers>() && !detail::IsOwningTemporary<Bias>(),
        "quantmath: keep a Requantizer's multipliers and bias in variables; it views them");
  }

  /// Requantizes `rows` rows of `columns` accumulators, whose first column is `first_channel`.
  /// Strides are in elements. With one multiplier and no bias any columns will do; otherwise they
  /// must be among the channels. A tile that is refused is not written.
  QUANTMATH_DETAIL_MEMBER ErrorCode Apply(const Accumulator* accumulators,
                                          std::size_t accumulator_stride, Code* codes,
                                          std::size_t code_stride, std::size_t rows,
                                          std::size_t columns,
                                          std::size_t first_channel = 0) const noexcept {
    return detail::ApplyToTile<Rule, Accumulator, Code>(
        {accumulators, accumulator_stride, codes, code_stride, rows, columns, first_channel},
        channels_, zero_point_, limits_);
  }

  [[nodiscard]] QUANTMATH_DETAIL_MEMBER std::size_t ChannelCount() const noexcept {
    return channels_.count;
  }

 private:
  detail::Channels<detail::MultiplierFor<Rule>, Accumulator> channels_;
  std::int32_t zero_point_;
  Limits limits_;
};

}  // namespace quantmath
