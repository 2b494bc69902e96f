// Quantize as the definition does, lane by lane: for every code type, convention and value.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/ordinary_scales.hpp"
#include "quantmath/simd/value_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

// A scaler is made from one scale or a register of them, and turns values into steps, value /
// scale.

class Divider {
 public:
  Divider() = default;
  explicit Divider(F32 scale) noexcept : scale_(ZeroToInfinity(scale)) {}
  explicit Divider(float scale) noexcept : scale_(ZeroToInfinity(scale)) {}
  F32 operator()(F32 value) const noexcept { return Quotient(value, scale_); }

 private:
  F32 scale_;
};

template <bool kIsFactor>
class Reciprocal {
 public:
  Reciprocal() = default;
  explicit Reciprocal(F32 scale) noexcept
      : factor_(kIsFactor ? scale : Quotient(Splat(1.0f), ZeroToInfinity(scale))) {}
  explicit Reciprocal(float scale) noexcept
      : factor_(kIsFactor ? Splat(scale) : Quotient(Splat(1.0f), ZeroToInfinity(scale))) {}
  F32 operator()(F32 value) const noexcept { return Product(value, factor_); }

 private:
  F32 factor_;
};

/// The scaler that does the convention's own operation.
template <class Convention>
using OwnScaler = std::conditional_t<Convention::kScaling == Scaling::Divide, Divider,
                                     Reciprocal<kIsByFactor<Convention>>>;

/// Whether the lanes give the scalar results with these parameters.
template <class Code>
constexpr bool LanesAccept(QuantizationParams params) noexcept {
  constexpr std::int32_t kExactInFloat = 1 << 24;
  return SurvivesFlushing(params) &&
         (Element<Code>::kBits < 32 ||
          (-kExactInFloat <= params.zero_point && params.zero_point <= kExactInFloat));
}

/// The int32 code for a number of steps, before the limits. Requires |zero_point| <= 2^24.
///
/// The steps are split exactly into a part within 2^30, whose sum with the zero point cannot
/// overflow, and a whole-numbered excess of the same sign.
template <class Convention>
QUANTMATH_DETAIL_INLINE I32 Int32Code(F32 steps, I32 zero_point) noexcept {
  const I32 rounded = Convention::kTies == Ties::Even ? RoundEven(steps) : RoundAway(steps);
  const I32 inner = Clamp(rounded, Splat(-(1 << 30)), Splat(1 << 30));
  const I32 magnitude = BitCast<I32>(steps) & INT32_MAX;
  const I32 is_far = Mask(magnitude > BitCast<std::int32_t>(0x1p30f)) &
                     Mask(magnitude <= static_cast<std::int32_t>(Format<float>::kInfinity));
  if constexpr (kSumsInFloat<Convention>) {
    // Both terms are floats, so their sum in float is the exact sum, rounded.
    const auto whole = BitCast<F32>(is_far ? BitCast<I32>(steps) : BitCast<I32>(ToFloats(inner)));
    return RoundEven(Sum(whole, ToFloats(zero_point)));
  } else {
    return SaturatingAdder(inner + zero_point)(RoundEven(Difference(steps, ToFloats(inner))) &
                                               is_far);
  }
}

/// The code for a number of steps, before the limits, where the zero point is added first.
template <Ties kTies>
QUANTMATH_DETAIL_INLINE I32 RoundWithZeroPoint(F32 steps, I32 zero_point) noexcept {
  return RoundSmall<kTies>(Sum(steps, ToFloats(zero_point))) | (NaNLanes(steps) & zero_point);
}

/// Rounds steps into codes, and stores them.
template <class Convention, std::size_t N, class Code, class Bounds>
QUANTMATH_DETAIL_INLINE void StoreSteps(Code* codes, std::size_t i, const Group<F32, N>& steps,
                                        const Group<I32, N>& zero_points, Bounds bounds) noexcept {
  Group<I32, N> rounded;
  Group<I32, N> still_to_add = Repeat<N>(I32{});
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) {
    if constexpr (Element<Code>::kBits == 32) {
      rounded.at[r] = Int32Code<Convention>(steps.at[r], zero_points.at[r]);
    } else if constexpr (Convention::kOffset == Offset::BeforeRounding) {
      rounded.at[r] = RoundWithZeroPoint<Convention::kTies>(steps.at[r], zero_points.at[r]);
    } else {
      rounded.at[r] = RoundSmall<Convention::kTies>(steps.at[r]);
      still_to_add.at[r] = zero_points.at[r];
    }
  }
  StoreCodes(codes, i, rounded, still_to_add, bounds);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
