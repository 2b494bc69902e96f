// Quantize as the definition does, lane by lane: for every code type, convention and input.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/plain.hpp"
#include "quantmath/lanes/load.hpp"
#include "quantmath/lanes/store.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// The int32 code for a number of steps, before the limits. Requires |zero_point| <= 2^24.
///
/// The steps are split exactly into a part within 2^30, whose sum with the zero point cannot
/// overflow, and a whole-numbered excess of the same sign.
template <class Convention>
QUANTMATH_DETAIL_INLINE I32 Int32Code(F32 steps, I32 zero_point) noexcept {
  const I32 rounded = Convention::kTies == Ties::Even ? RoundEven(steps) : RoundAway(steps);
  const I32 inner = Clamp(rounded, Splat(-(1 << 30)), Splat(1 << 30));
  const I32 magnitude = BitCast<I32>(steps) & INT32_MAX;
  const I32 is_far = (magnitude > BitCast<std::int32_t>(0x1p30f)) &
                     (magnitude <= static_cast<std::int32_t>(Format<float>::kInfinity));
  if constexpr (Convention::kOffset == Offset::Exact) {
    return SaturatingAdder(inner + zero_point)(RoundEven(Difference(steps, ToFloats(inner))) &
                                               is_far);
  } else {
    // Both terms are floats, so their sum in float is the exact sum, rounded.
    const auto whole = BitCast<F32>(is_far ? BitCast<I32>(steps) : BitCast<I32>(ToFloats(inner)));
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
      return RoundSmall<Convention::kTies>(Sum(a, ToFloats(zero_point))) | (is_nan & zero_point);
    };
    StoreCodes(codes, i, Map(code, steps, zero_points), Repeat(Registers<N>{}, I32{}), limits);
  } else {
    const auto round = [](F32 a) { return RoundSmall<Convention::kTies>(a); };
    StoreCodes(codes, i, Map(round, steps), zero_points, limits);
  }
}

// A scaler is made from a register of scales, and turns values into steps.

class Divider {
 public:
  Divider() = default;
  explicit Divider(F32 scale) noexcept : scale_(scale) {}
  F32 operator()(F32 value) const noexcept { return Quotient(value, scale_); }

 private:
  F32 scale_;
};

class Reciprocal {
 public:
  Reciprocal() = default;
  explicit Reciprocal(F32 scale) noexcept : factor_(Quotient(Splat(1.0f), scale)) {}
  F32 operator()(F32 value) const noexcept { return Product(value, factor_); }

 private:
  F32 factor_;
};

template <class Convention>
using ScalerOf = std::conditional_t<Convention::kScaling == Scaling::Divide, Divider, Reciprocal>;

/// Whether the lanes give the scalar results with these parameters.
template <class Code, class Params>
QUANTMATH_DETAIL_INLINE bool SuitsLanes(Params params, std::size_t begin,
                                        std::size_t end) noexcept {
  const auto fits_float = [](QuantizationParams each) {
    return Contains({-(1 << 24), 1 << 24}, each.zero_point);
  };
  return SurvivesFlushing(params, begin, end) &&
         (!kIsInt32<Code> || AllParams(params, begin, end, fits_float));
}

/// Quantizes a run with one scale, for which SuitsLanes holds.
template <class Convention, class Scaler, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_INLINE void QuantizeRunBy(const Value* values, Code* codes, std::size_t begin,
                                           std::size_t end, QuantizationParams params,
                                           Bounds limits) noexcept {
  const Scaler scaler(Splat(params.scale));
  Transform<Value, Code>(
      begin, end, [=](std::size_t i, auto count) { return Map(scaler, Load(count, values, i)); },
      [=](std::size_t i, const auto& steps) {
        StoreSteps<Convention>(codes, i, steps, Repeat(CountOf(steps), Splat(params.zero_point)),
                               limits);
      },
      [=](std::size_t i, std::size_t stop) {
        plain::Quantize<Convention>(values, codes, i, stop, params, AsLimits<Code>(limits));
      });
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
