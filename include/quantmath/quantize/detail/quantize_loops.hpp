// The loops that quantize a run of values, whatever they are: first the plain one, then the general
// vector path. On AArch64, Helium and WebAssembly that is the main path.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/tensor_tile.hpp"
#include "quantmath/quantize/quantize.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/ordinary_scales.hpp"
#include "quantmath/simd/value_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// Round for magnitudes below 2^22. Floats around 1.5 * 2^23 are whole, so a sum there rounds to
/// even. The whole halves of x, less half of them, count an odd one as a step away from zero.
template <Ties kTies>
QUANTMATH_DETAIL_INLINE std::int32_t RoundBounded(float x) noexcept {
  if constexpr (kTies == Ties::Even)
    return BitCast<std::int32_t>(Sum(x, 0x1.8p23f)) - BitCast<std::int32_t>(0x1.8p23f);
  return static_cast<std::int32_t>(x + x) - static_cast<std::int32_t>(x);
}

/// Makes the steps of a dead channel 0 or NaN, either of which gives the zero point. Unlike a
/// division by zero, or converting its NaN, that raises no exception for a finite value.
QUANTMATH_DETAIL_INLINE float ZeroToInfinity(float scale) noexcept {
  if (__builtin_expect(IsZero(scale) ? 1 : 0, 0) != 0)
    return FloatFromBits(Format<float>::kInfinity);
  return scale;
}

/// QuantizeValue for one set of parameters. With a scale of zero, every code is the zero point.
template <class Code, class Convention, bool = kIsIntegerUpTo<16, Code>>
struct Quantizer {
  std::int32_t operator()(float value) const noexcept {
    if (IsZero(params.scale)) return Saturate(params.zero_point, limits);
    return QuantizeValue<Code, Convention>(value, {scale, params.zero_point}, limits);
  }

  QuantizationParams params;
  Limits limits;
  /// The test above is not enough: a compiler may take 1 / scale out of the loop, and past it.
  float scale = ZeroToInfinity(params.scale);
};

/// Fast path for codes of up to 16 bits: it clamps first, so that rounding needs no care for large
/// numbers. It is 2.5 times as fast as the definition on x86.
///
/// Why it is exact: for such codes a convention is no more than its three choices, and the limits
/// are whole floats, which rounding leaves alone.
template <class Code, class Convention>
struct Quantizer<Code, Convention, true> {
  static constexpr bool kDivides = Convention::kScaling == Scaling::Divide;
  static constexpr bool kAddsFirst = Convention::kOffset == Offset::BeforeRounding;

  std::int32_t operator()(float value) const noexcept {
    float steps = kDivides ? Quotient(value, operand) : Product(value, operand);
    if (IsNaN(steps)) steps = 0;
    if (kAddsFirst) steps = Sum(steps, static_cast<float>(params.zero_point));
    steps = steps > low ? steps : low;
    return RoundBounded<Convention::kTies>(steps < high ? steps : high) + added_last;
  }

  QuantizationParams params;
  Limits limits;
  float operand = kIsByFactor<Convention> ? params.scale
                  : kDivides              ? ZeroToInfinity(params.scale)
                                          : Inverse(ZeroToInfinity(params.scale));
  std::int32_t added_last = kAddsFirst ? 0 : params.zero_point;
  float low = static_cast<float>(limits.min - added_last);
  float high = static_cast<float>(limits.max - added_last);
};

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_INLINE void QuantizeEach(const Value* values, Code* codes, std::size_t begin,
                                          std::size_t end, QuantizationParams params,
                                          Limits limits) noexcept {
  const Quantizer<Code, Convention> quantize{params, limits};
  for (std::size_t i = begin; i < end; ++i)
    Element<Code>::Write(codes, i, quantize(Element<Value>::Read(values, i)));
}

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void Quantize(const Value* values, Code* codes, std::size_t begin,
                                      std::size_t end, QuantizationParams params,
                                      Limits limits) noexcept {
  QuantizeEach<Convention>(values, codes, begin, end, params, limits);
}

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeRuns(const Value* values, Code* codes, TensorTile tile,
                                          Limits limits) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    std::size_t i = tile.begin + row * tile.stride;
    for (std::size_t end = i + tile.width, run = 0; i < end; i += tile.run, ++run)
      QuantizeEach<Convention>(values, codes, i, Min(i + tile.run, end), tile.params.At(run),
                               limits);
  }
}

/// Requires tile.run == 1.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeColumns(const Value* values, Code* codes, TensorTile tile,
                                             Limits limits) noexcept {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t column = 0, i = tile.begin + row * tile.stride; column < tile.width;
         ++column, ++i)
      QuantizeEach<Convention>(values, codes, i, i + 1, tile.params.At(column), limits);
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

// A scaler turns values into steps, which are value / scale. It is made from one scale, or from a
// register of them.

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
  [[nodiscard]] Reciprocal OfLane(std::size_t lane) const noexcept {
    Reciprocal one;
    one.factor_ = Splat(factor_[lane]);
    return one;
  }

 private:
  F32 factor_;
};

/// The scaler that does the convention's own operation.
template <class Convention>
using OwnScaler = std::conditional_t<Convention::kScaling == Scaling::Divide, Divider,
                                     Reciprocal<kIsByFactor<Convention>>>;

/// Fast path for a convention that divides: two multiplications take the place of the division.
/// A scale that it does not accept is divided by. By llvm-mca it is 1.6 times as fast on a
/// Cortex-A55, 2.8 times on a Neoverse N1 and 3.6 times on a V2. On AVX2 it gains 1.15 times.
///
/// Why it is exact: it computes fma(value, high, value * low), where high + low is 1 / scale to 48
/// bits. That is not always the quotient, but it matters only on which side of a tie k + 1/2 it
/// falls, or whether on it. Powers of two scale every term exactly, so that depends on k and the 23
/// fraction bits of the scale alone, and all those cases have been compared with division for
/// k < 256 (tests/sweeps). It is wrong for wider codes, and if the zero point is added first.
class SplitReciprocal {
 public:
  template <class Convention, class Code>
  static constexpr bool kSupports =
      kIsa.fused_multiply_add && kIsIntegerUpTo<8, Code> &&
      Convention::kScaling == Scaling::Divide && Convention::kOffset != Offset::BeforeRounding;

  /// The comparison finds 22 fractions that fail, all with bits 2 to 15 set.
  static bool Accepts(QuantizationParams params) noexcept {
    return IsOrdinaryScale(params.scale) && (~BitCast<std::uint32_t>(params.scale) & 0xFFFC) != 0;
  }

  static I32 AcceptedLanes(F32 scales) noexcept {
    return AreOrdinaryScales(scales) & Mask((~BitCast<I32>(scales) & 0xFFFC) != 0);
  }

  SplitReciprocal() = default;
  explicit SplitReciprocal(float scale) noexcept : SplitReciprocal(Splat(scale)) {}
  QUANTMATH_DETAIL_INLINE explicit SplitReciprocal(F32 scale) noexcept {
    // High is strictly nearer to zero than 1 / scale: with a low of its sign, an infinite value
    // stays infinite. The remainder 1 - high * scale is exact.
    const auto negated = BitCast<F32>(BitCast<I32>(scale) ^ INT32_MIN);
    const F32 nearest = Quotient(Splat(1.0f), scale);
    const I32 not_below = Mask(BitCast<I32>(MultiplyAdd(nearest, negated, Splat(1.0f))) <= 0);
    high_ = BitCast<F32>(BitCast<I32>(nearest) + not_below);
    low_ = Quotient(MultiplyAdd(high_, negated, Splat(1.0f)), scale);
  }

  F32 operator()(F32 value) const noexcept {
    return MultiplyAdd(value, high_, Product(value, low_));
  }
  [[nodiscard]] SplitReciprocal OfLane(std::size_t lane) const noexcept {
    SplitReciprocal one;
    one.high_ = Splat(high_[lane]);
    one.low_ = Splat(low_[lane]);
    return one;
  }

 private:
  F32 high_, low_;
};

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
/// The steps are split exactly into a term within 2^30, whose sum with the zero point cannot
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

template <class Convention, class Scaler, class Value, class Code, class Bounds>
struct QuantizeKernel {
  using In = Value;
  using Out = Code;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<F32, N> Compute(std::size_t i) const noexcept {
    Group<F32, N> lanes = LoadValues<N>(values, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) lanes.at[r] = scaler(lanes.at[r]);
    return lanes;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<F32, N>& steps) const noexcept {
    StoreSteps<Convention>(codes, i, steps, Repeat<N>(Splat(params.zero_point)), bounds);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Quantize<Convention>(values, codes, i, stop, params, AsLimits<Code>(bounds));
  }

  const Value* values;
  Code* codes;
  QuantizationParams params;
  Bounds bounds;
  Scaler scaler{params.scale};
};

template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeGeneral(const Value* values, Code* codes, std::size_t begin,
                                             std::size_t end, QuantizationParams params,
                                             Limits limits) noexcept {
  if (!LanesAccept<Code>(params))
    return plain::Quantize<Convention>(values, codes, begin, end, params, limits);

  constexpr bool kSplits = SplitReciprocal::kSupports<Convention, Code>;
  if constexpr (kSplits) {
    if (end - begin < kGroupSize || !SplitReciprocal::Accepts(params)) {
      const QuantizeKernel<Convention, Divider, Value, Code, Limits> kernel{values, codes, params,
                                                                            limits};
      return VectorLoop(kernel, begin, end);
    }
  }
  using Scaler = std::conditional_t<kSplits, SplitReciprocal, OwnScaler<Convention>>;
  const auto loop = [&](auto bounds) {
    const QuantizeKernel<Convention, Scaler, Value, Code, decltype(bounds)> kernel{values, codes,
                                                                                   params, bounds};
    VectorLoop(kernel, begin, end);
  };
  if constexpr (kIsa.saturating_round) {
    WithBounds<Code>(limits, loop);
  } else {
    loop(limits);
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
