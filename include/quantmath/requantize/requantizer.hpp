// Requantizing per channel, prepared once for the epilogue of a matrix multiplication.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/code_loops.hpp"
#include "quantmath/requantize/detail/requantize_tile.hpp"
#include "quantmath/requantize/layer_multipliers.hpp"

namespace quantmath {
namespace detail {

/// Lets an Epilogue read a Requantizer's layer.
struct LayerAccess {
  template <class Requantizer>
  QUANTMATH_DETAIL_MEMBER static const auto& Of(const Requantizer& requantizer) noexcept {
    return requantizer.layer_;
  }
};

inline namespace QUANTMATH_DETAIL_TARGET {

template <class Code, class Rule, class Accumulator, class Multipliers>
constexpr bool AssertRequantizerTypes() noexcept {
  return AssertCode<Code>() && AssertAccumulatorFor<Rule, Accumulator>() &&
         AssertMultiplierFor<Rule, decltype(MultiplierIn<Multipliers>())>();
}

/// Checks a layer's arguments, and views them.
template <class Code, class Rule, class Multipliers, class Accumulator>
LayerFor<Rule, Accumulator> MakeLayer(const Multipliers& multipliers, Span<const Accumulator> bias,
                                      std::int32_t zero_point, Limits limits) {
  LayerFor<Rule, Accumulator> layer{};
  if constexpr (AssertRequantizerTypes<Code, Rule, Accumulator, Multipliers>()) {
    CheckWithin(kEnforce, ErrorCode::BadZeroPoint, "zero_point", zero_point, LimitsOf<Code>());
    CheckLimits(kEnforce, limits, LimitsOf<Code>());
    layer = detail::ViewMultipliers<Accumulator>(kEnforce, multipliers);
  }
  if (layer.channels == 1) {  // One multiplier is shared by all the channels that the bias has.
    layer.shared = MultiplierOf(layer, 0);
    layer.multipliers = layer.shifts = nullptr;
    layer.each = nullptr;
    layer.channels = Max<std::size_t>(bias.size(), 1);
  }
  if (!bias.empty() &&
      CheckSize(kEnforce, "bias", bias, layer.channels, ", one for each multiplier, or be empty"))
    layer.bias = bias.data();
  if constexpr (kIsInt32<Accumulator>)
    layer.sizes.has_small_bias = kernels::AllWithin(bias.data(), 0, bias.size(), kSmallAddends);
  layer.zero_point = zero_point;
  layer.limits = limits;
  return layer;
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

template <class Code, class Layer>
bool OverlapsChannels(Span<Code> codes, const Layer& layer) noexcept {
  const auto overlaps = [&](const auto* first) {
    return first != nullptr && Overlap(codes, Span(first, layer.channels));
  };
  return overlaps(layer.each) || overlaps(layer.multipliers) || overlaps(layer.shifts) ||
         overlaps(layer.bias);
}

template <class Rule, class Accumulator, class Code>
QUANTMATH_DETAIL_KERNEL ErrorCode ApplyToTile(const Tile<Accumulator, Code>& tile,
                                              const LayerFor<Rule, Accumulator>& layer) noexcept {
  if (!IsUniform(layer) &&
      (tile.first_channel > layer.channels || tile.columns > layer.channels - tile.first_channel)) {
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
  if ((!in_place && Overlap(in, out)) || OverlapsChannels(out, layer)) return ErrorCode::Overlap;

  // Fast path for one multiplier and no bias: the tile is one run, unless its rows have gaps. 1.7
  // times as fast as the general path on AVX2, for 256 x 256.
  if (IsUniform(layer) && in.size() == tile.rows * tile.columns && in.size() == out.size()) {
    kernels::Requantize<Rule>(in.data(), out.data(), in.size(),
                              {layer.shared, layer.zero_point, layer.limits});
  } else {
    kernels::RequantizeTile<Rule>(tile, layer);
  }
  return ErrorCode::Ok;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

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
  template <class Multipliers = FixedPointMultiplier, class Bias = detail::LastingSpan<Accumulator>>
  QUANTMATH_DETAIL_MEMBER Requantizer(Multipliers&& multipliers, Bias&& bias,
                                      ZeroPointArg zero_point, BoundsArg<Code> limits = {})
      : layer_(detail::MakeLayer<Code, Rule>(
            multipliers, Span<const Accumulator>(ArrayArg<const Accumulator>(bias)),
            zero_point.Value(), limits)) {
    detail::AssertLasting<Multipliers, Bias>();
  }

  /// Refuses a braced bias, of which {0, n} would otherwise read as a null pointer and a count.
  template <class Multipliers = FixedPointMultiplier, std::size_t kCount>
  Requantizer(Multipliers&& /*multipliers*/, const Accumulator (&& /*bias*/)[kCount],
              ZeroPointArg /*zero_point*/, BoundsArg<Code> /*limits*/ = {}) {
    static_assert(kCount == 0, "quantmath: keep the bias in a variable; it is viewed, not copied");
  }

  /// Requantizes `rows` rows of `columns` accumulators, whose first column is `first_channel`.
  /// Strides are in elements. With one multiplier and no bias any columns will do; otherwise they
  /// must be among the channels. A tile that is refused is not written.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER ErrorCode
  Apply(const Accumulator* accumulators, std::size_t accumulator_stride, Code* codes,
        std::size_t code_stride, std::size_t rows, std::size_t columns,
        std::size_t first_channel = 0) const noexcept {
    return detail::ApplyToTile<Rule, Accumulator, Code>(
        {accumulators, accumulator_stride, codes, code_stride, rows, columns, first_channel},
        layer_);
  }

  /// How many multipliers there are; with a single one, how many biases, or 1.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER std::size_t ChannelCount() const noexcept {
    return layer_.channels;
  }

 private:
  friend struct detail::LayerAccess;

  detail::LayerView<detail::MultiplierFor<Rule>, Accumulator> layer_;
};

}  // namespace quantmath
