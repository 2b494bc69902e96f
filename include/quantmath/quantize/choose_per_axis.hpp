// Scales and zero points for every channel or block of a tensor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/arrays/find_range.hpp"
#include "quantmath/quantize/choose.hpp"
#include "quantmath/quantize/detail/choose_lanes.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Enforces that the scheme takes the limits. Returns whether a zero point can be other than 0.
template <Symmetry kSymmetry, class Convention>
bool EnforceLimitsToChoose(Limits limits) {
  CheckLimitsToChoose<kSymmetry, Convention>(kEnforce, limits);
  if constexpr (kSymmetry == Symmetry::Symmetric && kChoosesSymmetric<Convention>) {
    return limits.min >= 0 || Symmetric({0, 1}, limits, Convention{}).zero_point != 0;
  } else {
    return true;
  }
}

/// Enforces that there is room for the parameters that a scheme chooses.
template <class Value>
inline void EnforceRoomForParams(const View<const Value>& values, const View<float>& scales,
                                 const View<std::int32_t>& zero_points, const Layout& layout,
                                 bool needs_zero_points) {
  EnforceShaped("values", values, layout);
  CheckSize(kEnforce, "scales", scales, layout.ParamCount(), layout.ParamReason());
  if (!zero_points.empty() || needs_zero_points) {
    CheckSize(kEnforce, "zero_points", zero_points, scales.size(), ", like scales");
  }
  CheckRowMajor(kEnforce, "scales", scales, layout.ParamColumns());
  CheckRowMajor(kEnforce, "zero_points", zero_points, layout.ParamColumns());
  EnforceApart("values", values, "scales", scales);
  EnforceApart("values", values, "zero_points", zero_points);
  EnforceApart("scales", scales, "zero_points", zero_points);
}

inline void WriteParams(Span<float> scales, Span<std::int32_t> zero_points, std::size_t i,
                        QuantizationParams params) noexcept {
  scales[i] = params.scale;
  if (!zero_points.empty()) zero_points[i] = params.zero_point;
}

/// How many neighbouring values share each scale; 0 if they are not neighbours, or not equally
/// many.
constexpr std::size_t RunOf(Layout layout) noexcept {
  if (layout.block == 0) return layout.outer == 1 ? layout.inner : 0;
  return layout.inner == 1 && layout.length % layout.block == 0 ? layout.block : 0;
}

/// Copies what was chosen for `count` runs to those from `first` on.
inline void WriteRunParams(const RunParams& params, std::size_t count, Span<float> scales,
                           Span<std::int32_t> zero_points, std::size_t first) noexcept {
  const auto copy = [&](std::size_t length) {
    std::memcpy(&scales[first], params.scales, length * sizeof(float));
    if (!zero_points.empty())
      std::memcpy(&zero_points[first], params.zero_points, length * sizeof(std::int32_t));
  };
  // A copy of a known length is no call. Without the test of the size, GCC warns of an overflow.
  if (count == 1) return copy(1);
  if (count == RunRanges::kMost && scales.size() >= count) return copy(RunRanges::kMost);
  copy(count);
}

/// Fast path for equal runs that are all known to have parameters: it checks none, and finds their
/// ranges many at a time. For blocks of 32 it is 5.8 times as fast on AVX2.
template <Symmetry kSymmetry, class Convention, class Value>
void ChooseForRuns(const Value* values, Span<float> scales, Span<std::int32_t> zero_points,
                   std::size_t run, Limits limits) {
  for (std::size_t first = 0; first < scales.size(); first += RunRanges::kMost) {
    const std::size_t count = Min(RunRanges::kMost, scales.size() - first);
    RunRanges ranges;
    kernels::FindRunRanges<kSymmetry == Symmetry::Asymmetric>(values + first * run, run, count,
                                                              ranges);
    RunParams params;
    ChooseRuns<kSymmetry, Convention>(ranges, count, limits, params, [&](std::size_t i) {
      WriteParams(params.scales, params.zero_points, i,
                  ChooseFor<kSymmetry, Convention>(ranges.At(i), limits));
    });
    WriteRunParams(params, count, scales, zero_points, first);
  }
}

template <Symmetry kSymmetry, class Convention, class Value>
void ChooseEach(View<const Value> values, View<float> scales, View<std::int32_t> zero_points,
                Layout layout, Limits limits) {
  if constexpr (AssertValue<Value>()) {
    EnforceRoomForParams(values, scales, zero_points, layout,
                         EnforceLimitsToChoose<kSymmetry, Convention>(limits));
    // If the whole tensor has a scale, so has every channel. If not, a first pass names the one.
    Verdict whole;
    RunRanges all;
    kernels::FindRunRanges<true>(values.data(), values.size(), 1, all);
    Choose<kSymmetry, Convention>(whole, all.At(0), limits);
    if (whole.Code() == ErrorCode::Ok && RunOf(layout) != 0)
      return ChooseForRuns<kSymmetry, Convention>(values.data(), scales, zero_points, RunOf(layout),
                                                  limits);
    for (int pass = whole.Code() == ErrorCode::Ok ? 1 : 0; pass < 2; ++pass) {
      ForEachRange(values.data(), layout, [&](std::size_t i, Range range) {
        const Name name = layout.block == 0 ? OfChannel("range", i) : Name("range of blocks", i);
        const QuantizationParams params =
            Choose<kSymmetry, Convention>(kEnforce, range, limits, name);
        if (pass == 1) WriteParams(scales, zero_points, i, params);
      });
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Fills `scales` and `zero_points` with ChooseAsymmetric of the range at each index along the
/// axis. A range that has no parameters, such as one with NaN, is an error that names it.
template <class Values = detail::NotAnArray, class Convention = ArmNN,
          detail::IfConvention<Convention> = 0>
void ChooseAsymmetricPerAxis(const Values& values, ArrayArg<float> scales,
                             ArrayArg<std::int32_t> zero_points, ShapeArg shape, AxisArg axis,
                             ExplicitLimitsArg limits, Convention /*convention*/ = {}) {
  detail::ChooseEach<detail::Symmetry::Asymmetric, Convention>(
      detail::Input(values), scales, zero_points,
      detail::PerAxisLayout(detail::kEnforce, shape, axis), limits);
}

/// As ChooseAsymmetricPerAxis, with ChooseSymmetric. Where all zero points are 0, as with the usual
/// signed limits, `zero_points` may be {}.
template <class Values = detail::NotAnArray, class Convention = ArmNN,
          detail::IfConvention<Convention> = 0>
void ChooseSymmetricPerAxis(const Values& values, ArrayArg<float> scales,
                            ArrayArg<std::int32_t> zero_points, ShapeArg shape, AxisArg axis,
                            ExplicitLimitsArg limits, Convention /*convention*/ = {}) {
  detail::ChooseEach<detail::Symmetry::Symmetric, Convention>(
      detail::Input(values), scales, zero_points,
      detail::PerAxisLayout(detail::kEnforce, shape, axis), limits);
}

/// As ChooseAsymmetricPerAxis, for each of the BlockCount blocks.
template <class Values = detail::NotAnArray, class Convention = ArmNN,
          detail::IfConvention<Convention> = 0>
void ChooseAsymmetricBlocked(const Values& values, ArrayArg<float> scales,
                             ArrayArg<std::int32_t> zero_points, ShapeArg shape, AxisArg axis,
                             SizeArg block_size, ExplicitLimitsArg limits,
                             Convention /*convention*/ = {}) {
  detail::ChooseEach<detail::Symmetry::Asymmetric, Convention>(
      detail::Input(values), scales, zero_points,
      detail::BlockedLayout(detail::kEnforce, shape, axis, block_size), limits);
}

/// As ChooseSymmetricPerAxis, for each of the BlockCount blocks.
template <class Values = detail::NotAnArray, class Convention = ArmNN,
          detail::IfConvention<Convention> = 0>
void ChooseSymmetricBlocked(const Values& values, ArrayArg<float> scales,
                            ArrayArg<std::int32_t> zero_points, ShapeArg shape, AxisArg axis,
                            SizeArg block_size, ExplicitLimitsArg limits,
                            Convention /*convention*/ = {}) {
  detail::ChooseEach<detail::Symmetry::Symmetric, Convention>(
      detail::Input(values), scales, zero_points,
      detail::BlockedLayout(detail::kEnforce, shape, axis, block_size), limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
