// Quantizing with parameters chosen from the values themselves.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/choose_per_axis.hpp"
#include "quantmath/quantize/detail/bounded_rows.hpp"
#include "quantmath/quantize/detail/rows_in_double.hpp"
#include "quantmath/quantize/per_tensor.hpp"
#include "quantmath/quantize/row_formulas.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Below this magnitude no scheme's scale overflows.
inline constexpr float kSafeMagnitude = 0x1p126f;

/// Two bands of so many floats fit a first-level cache, with room to spare.
inline constexpr std::size_t kValuesInCache = 2048;

inline bool IsSafe(float value) noexcept {
  return MagnitudeBits(value) <= BitCast<std::uint32_t>(kSafeMagnitude);
}

/// Widened to include zero.
template <class Value>
Range RangeOfSafeValues(const Value* values, std::size_t begin, std::size_t end) noexcept {
  Extremes found = ExtremesOf(0);
  for (std::size_t i = begin; i < end; ++i) {
    const float value = Element<Value>::Read(values, i);
    if (IsSafe(value)) found = Merge(found, ExtremesOf(value));
  }
  return ToRange(found);
}

/// A row's QuantizationParams, or what the convention's own row formula gives.
template <Symmetry kSymmetry, class Convention, class Code>
auto ChooseForRow(Range range, [[maybe_unused]] BoundsArg<Code> bounds) {
  if constexpr (kIsNarrow<Code>) {
    return ChooseScale<Code>(range);
  } else if constexpr (!kHasRowFormula<kSymmetry, Convention>) {
    return ChooseFor<kSymmetry, Convention>(range, bounds);
  } else if constexpr (kSymmetry == Symmetry::Asymmetric) {
    return ChooseRow(range, Convention{});
  } else {
    return ChooseRow(FloatFromBits(Max(MagnitudeBits(range.min), BitsOf(range.max))),
                     static_cast<float>(bounds.max), Convention{});
  }
}

/// Whether any zero point can be other than 0.
template <Symmetry kSymmetry, class Convention, class Code>
bool EnforceRowBounds(BoundsArg<Code> bounds) {
  CheckBounds(kEnforce, bounds, ZeroPointsOf<Code>());
  if constexpr (kIsNarrow<Code>) {
    return false;
  } else if constexpr (kHasRowFormula<kSymmetry, Convention>) {
    CheckLimitsToChoose<kSymmetry, Convention>(kEnforce, bounds);
    return kSymmetry == Symmetry::Asymmetric;
  } else {
    return EnforceLimitsToChoose<kSymmetry, Convention>(bounds);
  }
}

template <Symmetry kSymmetry, class Value, class Code, class Convention>
constexpr bool AssertRowTypes() noexcept {
  constexpr bool kSupported = !kHasRowFormula<kSymmetry, Convention> || kIsNarrow<Code> ||
                              std::is_same_v<Code, std::int8_t>;
  static_assert(!AssertArrays<Code>() || kSupported,
                "quantmath: use int8_t codes for rows with this convention");
  if constexpr (kSupported && AssertValue<Value>()) return AssertCodes<Span<Code>, Convention>();
  return false;
}

/// Chooses the parameters of `count` rows from element `begin` on, and writes their codes unless
/// those are floats. Returns how many rows have values that are not safe.
template <Symmetry kSymmetry, class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE std::size_t QuantizeBand(const Value* values, Code* codes,
                                                 std::size_t begin, std::size_t width,
                                                 std::size_t count, BoundsArg<Code> bounds,
                                                 RunParams& params) {
  using Row = decltype(ChooseForRow<kSymmetry, Convention, Code>({}, bounds));
  constexpr bool kByFactor = std::is_same_v<Row, RowByFactor>;
  constexpr bool kInDouble = std::is_same_v<Row, RowInDouble<Convention>>;
  RunRanges ranges;
  kernels::FindRunRanges<kSymmetry == Symmetry::Asymmetric>(values + begin, width, count, ranges);
  std::size_t unusual_rows = 0;
  const auto choose = [&](std::size_t i) {
    const std::size_t start = begin + i * width;
    Range range = ranges.At(i);
    if (!IsSafe(range.min) || !IsSafe(range.max)) {
      range = RangeOfSafeValues(values, start, start + width);
      ++unusual_rows;
    }
    const Row row = ChooseForRow<kSymmetry, Convention, Code>(range, bounds);
    if constexpr (kByFactor || kInDouble) {
      WriteParams(params.scales, params.zero_points, i, row.params);
    } else {
      WriteParams(params.scales, params.zero_points, i, row);
      params.operands[i] = row.scale;
    }
    if constexpr (kByFactor) params.operands[i] = row.factor;
    if constexpr (kInDouble)
      kernels::QuantizeInDouble(values, codes, start, start + width, row, bounds);
  };
  if constexpr (kIsNarrow<Code> || kInDouble) {
    for (std::size_t i = 0; i < count; ++i) choose(i);
  } else {
    ChooseRuns<kSymmetry, Convention>(ranges, count, bounds, params, choose);
    using Tag = std::conditional_t<kByFactor, ByFactor<Convention::kTies>, Convention>;
    const TensorTile tile{begin, 1, count * width, 0, width, {params.operands, params.zero_points}};
    if (unusual_rows == 0) {
      kernels::QuantizeBounded<kSymmetry, Tag>(values, codes, tile, count, bounds);
    } else {
      kernels::QuantizeRuns<Tag>(values, codes, tile, bounds);
    }
  }
  return unusual_rows;
}

template <Symmetry kSymmetry, class Convention, class Value, class Code>
std::size_t QuantizeRows(const View<const Value>& values, const View<Code>& codes,
                         const View<float>& scales, const View<std::int32_t>& zero_points,
                         const ShapeArg& shape, BoundsArg<Code> bounds) {
  std::size_t unusual_rows = 0;
  if constexpr (AssertRowTypes<kSymmetry, Value, Code, Convention>()) {
    const Layout last_axis = PerAxisLayout(kEnforce, shape, -1);
    const Layout rows{1, last_axis.outer, last_axis.length, 0, last_axis.columns};
    EnforceRoomForParams(values, scales, zero_points, rows,
                         EnforceRowBounds<kSymmetry, Convention, Code>(bounds));
    EnforceElementwise("values", values, "codes", codes);
    CheckRowMajor(kEnforce, "codes", codes, rows.inner);
    EnforceApart("codes", codes, "scales", scales);
    EnforceApart("codes", codes, "zero_points", zero_points);
    // A row's choice is a long chain of steps. Those of a band overlap, and it stays in cache.
    const std::size_t band =
        rows.length == 1 ? 1
                         : Clamp<std::size_t>(kValuesInCache / Max<std::size_t>(rows.inner, 1), 1,
                                              RunRanges::kMost);
    for (std::size_t first = 0; first < rows.length; first += band) {
      const std::size_t count = Min(band, rows.length - first);
      RunParams params;
      unusual_rows += QuantizeBand<kSymmetry, Convention>(
          values.data(), codes.data(), first * rows.inner, rows.inner, count, bounds, params);
      WriteRunParams(params, count, scales, zero_points, first);
    }
    if constexpr (kIsNarrow<Code>)
      QuantizeUntyped<Convention>(SourceOf<float>(values), codes, rows,
                                  {ScalesArg(scales), ZeroPointsArg()}, bounds);
  }
  return unusual_rows;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// FindRange, ChooseAsymmetric for the whole code type, then Quantize. Returns the parameters.
/// Float codes take ChooseScale, and saturate.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Convention = ArmNN, detail::IfConvention<Convention> = 0>
QuantizationParams QuantizeDynamic(const Values& values, Codes&& codes,
                                   Convention convention = {}) {
  using Code = detail::ElementOf<Codes>;
  QuantizationParams params{};
  if constexpr (detail::kIsFloatCode<Code>) {
    params.scale = detail::ScaleForMaxAbs(detail::kEnforce, quantmath::FindRange(values),
                                          detail::LargestOf<Code>(), "range of values");
  } else if constexpr (detail::AssertAnyCode<Code>()) {
    params = detail::Choose<detail::Symmetry::Asymmetric, Convention>(
        detail::kEnforce, quantmath::FindRange(values), detail::EveryCodeOf<Code>(),
        "range of values");
  }
  quantmath::Quantize(values, codes, params, convention);
  return params;
}

/// QuantizeDynamic for each row, that is, each run along the last axis, while it is in cache.
///
/// Earlier rows are written before later ones are read, so no value is an error here. NaN,
/// infinities and magnitudes above 2^126 are left out of their row's range, and then quantized as
/// always. Returns how many rows held such values.
///
/// For int8_t it also takes kXnnpack, kKleidiAI, kTfLiteHybrid and kPyTorchDecomposed, whose rows
/// are in row_formulas.hpp. Quantize with such a row's scale may give other codes.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] std::size_t QuantizeDynamicPerRow(const Values& values, Codes&& codes,
                                                ArrayArg<float> scales,
                                                ArrayArg<std::int32_t> zero_points, ShapeArg shape,
                                                Convention /*convention*/ = {}) {
  return detail::QuantizeRows<detail::Symmetry::Asymmetric, Convention>(
      detail::Input(values), detail::Output(codes), scales, zero_points, shape, {});
}

/// QuantizeDynamicPerRow with limits for both the choice and the clamp, or the Overflow of float
/// codes.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray, class Convention,
          detail::IfConvention<Convention> = 0>
[[nodiscard]] std::size_t QuantizeDynamicPerRow(const Values& values, Codes&& codes,
                                                ArrayArg<float> scales,
                                                ArrayArg<std::int32_t> zero_points, ShapeArg shape,
                                                Convention /*convention*/,
                                                LimitsArg<Codes> limits) {
  static_assert(detail::kIsNarrow<detail::ElementOf<Codes>> ||
                    !detail::kHasRowFormula<detail::Symmetry::Asymmetric, Convention>,
                "quantmath: pass no limits with this convention; its rows use all of int8_t");
  return detail::QuantizeRows<detail::Symmetry::Asymmetric, Convention>(
      detail::Input(values), detail::Output(codes), scales, zero_points, shape, limits);
}

/// As QuantizeDynamicPerRow, with ChooseSymmetric. For signed codes `zero_points` may be {}. For
/// int8_t it also takes kTfLiteHybrid and kTfLiteDynamicRange.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray,
          class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] std::size_t QuantizeDynamicSymmetricPerRow(
    const Values& values, Codes&& codes, ArrayArg<float> scales, ArrayArg<std::int32_t> zero_points,
    ShapeArg shape, Convention /*convention*/ = {}, LimitsArg<Codes> limits = {}) {
  return detail::QuantizeRows<detail::Symmetry::Symmetric, Convention>(
      detail::Input(values), detail::Output(codes), scales, zero_points, shape, limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
