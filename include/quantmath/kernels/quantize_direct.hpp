// Quantize as the definition does, lane by lane: for every code type, convention and input.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/load.hpp"
#include "quantmath/kernels/plain.hpp"
#include "quantmath/kernels/store.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <Ties kTies>
QUANTMATH_DETAIL_INLINE I32 RoundLanes(F32 a) noexcept {
  return kTies == Ties::Even ? RoundEven(a) : RoundAway(a);
}

/// The int32 code for a number of steps, before the limits. Requires |zero_point| <= 2^24.
///
/// The steps are split exactly into a part within 2^30, whose sum with the zero point cannot
/// overflow, and a whole-numbered excess of the same sign.
template <class Convention>
QUANTMATH_DETAIL_INLINE I32 Int32Code(F32 steps, I32 zero_point) noexcept {
  const I32 near = Clamp(RoundLanes<Convention::kTies>(steps), Splat(-(1 << 30)), Splat(1 << 30));
  const I32 magnitude = BitCast<I32>(steps) & INT32_MAX;
  const I32 is_far = (magnitude > BitCast<std::int32_t>(0x1p30f)) &
                     (magnitude <= static_cast<std::int32_t>(Format<float>::kInfinity));
  if constexpr (Convention::kOffset == Offset::Exact) {
    return AddSaturating(near + zero_point, RoundEven(Difference(steps, ToFloats(near))) & is_far);
  } else {
    // Both terms are floats, so their sum in float is the exact sum, rounded.
    const auto whole = BitCast<F32>(is_far ? BitCast<I32>(steps) : BitCast<I32>(ToFloats(near)));
    return RoundEven(Sum(whole, ToFloats(zero_point)));
  }
}

/// Rounds steps, value / scale, into codes.
template <class Convention, std::size_t N, class Code, class Bounds>
QUANTMATH_DETAIL_INLINE void StoreSteps(Code* codes, std::size_t i, const Group<F32, N>& steps,
                                        const Group<I32, N>& zero_points, Bounds limits) noexcept {
  if constexpr (kIsInt32<Code>) {
    const auto code = [](F32 a, I32 zero_point) { return Int32Code<Convention>(a, zero_point); };
    StoreCodes(codes, i, Map(code, steps, zero_points), Repeat(Registers<N>{}, I32{}), limits);
  } else if constexpr (Convention::kOffset == Offset::BeforeRounding) {
    const auto code = [](F32 a, I32 zero_point) {
      const I32 is_nan =
          (BitCast<I32>(a) & INT32_MAX) > static_cast<std::int32_t>(Format<float>::kInfinity);
      return RoundLanes<Convention::kTies>(Sum(a, ToFloats(zero_point))) | (is_nan & zero_point);
    };
    StoreCodes(codes, i, Map(code, steps, zero_points), Repeat(Registers<N>{}, I32{}), limits);
  } else {
    const auto round = [](F32 a) { return RoundLanes<Convention::kTies>(a); };
    StoreCodes(codes, i, Map(round, steps), zero_points, limits);
  }
}

/// Quantizes with to_steps(value, scale) standing for the convention's first operation.
template <class Convention, class Value, class Code, class Params, class Bounds, class ToSteps>
QUANTMATH_DETAIL_INLINE void QuantizeBy(ToSteps to_steps, const Value* values, Code* codes,
                                        std::size_t begin, std::size_t end, Params params,
                                        Bounds limits) noexcept {
  Sweep<Value, Code>(
      begin, end,
      [=](std::size_t i, auto count) {
        const auto lanes = LoadParams(count, params, i);
        StoreSteps<Convention>(codes, i, Map(to_steps, Load(count, values, i), lanes.scales),
                               lanes.zero_points, limits);
      },
      [=](std::size_t i, std::size_t stop) {
        plain::Quantize<Convention>(values, codes, i, stop, params, AsLimits<Code>(limits));
      });
}

template <class Convention, class Value, class Code, class Params, class Bounds>
QUANTMATH_DETAIL_INLINE void QuantizeDirectly(const Value* values, Code* codes, std::size_t begin,
                                              std::size_t end, Params params,
                                              Bounds limits) noexcept {
  const auto fits_float = [](QuantizationParams each) {
    return Contains({-(1 << 24), 1 << 24}, each.zero_point);
  };
  if (!SurvivesFlushing(params, begin, end) ||
      (kIsInt32<Code> && !AllParams(params, begin, end, fits_float))) {
    plain::Quantize<Convention>(values, codes, begin, end, params, AsLimits<Code>(limits));
  } else if constexpr (Convention::kScaling == Scaling::Divide) {
    const auto divide = [](F32 value, F32 scale) { return Quotient(value, scale); };
    QuantizeBy<Convention>(divide, values, codes, begin, end, params, limits);
  } else if constexpr (std::is_same_v<Params, LaneParams>) {
    const auto multiply = [](F32 value, F32 scale) {
      return Product(value, Quotient(Splat(1.0f), scale));
    };
    QuantizeBy<Convention>(multiply, values, codes, begin, end, params, limits);
  } else {
    const F32 reciprocal = Splat(Quotient(1.0f, params.scale));
    const auto multiply = [reciprocal](F32 value, F32 /*scale*/) {
      return Product(value, reciprocal);
    };
    QuantizeBy<Convention>(multiply, values, codes, begin, end, params, limits);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
