// Quantizing without vectors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/integers.hpp"
#include "quantmath/quantize/detail/piece.hpp"
#include "quantmath/quantize/quantize.hpp"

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

/// For codes of up to 16 bits, a convention is no more than its three choices, and it is the same
/// to clamp before rounding, since the limits are whole floats.
template <class Code, class Convention>
struct Quantizer<Code, Convention, true> {
  static constexpr bool kDivides = Convention::kScaling == Scaling::Divide;
  static constexpr bool kIsEarly = Convention::kOffset == Offset::BeforeRounding;

  std::int32_t operator()(float value) const noexcept {
    float steps = kDivides ? Quotient(value, operand) : Product(value, operand);
    if (IsNaN(steps)) steps = 0;
    if (kIsEarly) steps = Sum(steps, static_cast<float>(params.zero_point));
    steps = steps > low ? steps : low;
    return RoundBounded<Convention::kTies>(steps < high ? steps : high) + late;
  }

  QuantizationParams params;
  Limits limits;
  float operand = kIsByFactor<Convention> ? params.scale
                  : kDivides              ? ZeroToInfinity(params.scale)
                                          : Inverse(ZeroToInfinity(params.scale));
  std::int32_t late = kIsEarly ? 0 : params.zero_point;
  float low = static_cast<float>(limits.min - late);
  float high = static_cast<float>(limits.max - late);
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
QUANTMATH_DETAIL_KERNEL void QuantizeRuns(const Value* values, Code* codes, Piece piece,
                                          Limits limits) noexcept {
  for (std::size_t row = 0; row < piece.rows; ++row) {
    std::size_t i = piece.begin + row * piece.stride;
    for (std::size_t end = i + piece.width, run = 0; i < end; i += piece.run, ++run)
      QuantizeEach<Convention>(values, codes, i, Min(i + piece.run, end), piece.params.At(run),
                               limits);
  }
}

/// Requires piece.run == 1.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void QuantizeColumns(const Value* values, Code* codes, Piece piece,
                                             Limits limits) noexcept {
  for (std::size_t row = 0; row < piece.rows; ++row) {
    for (std::size_t column = 0, i = piece.begin + row * piece.stride; column < piece.width;
         ++column, ++i)
      QuantizeEach<Convention>(values, codes, i, i + 1, piece.params.At(column), limits);
  }
}

}  // namespace plain
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
