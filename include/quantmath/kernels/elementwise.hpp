// Converting, adding and multiplying codes. scalar/elementwise.hpp has the definitions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/requantize.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Rule, Magnitude kMagnitude, class Source, class Code>
struct ConvertKernel : CodeOutput<Code> {
  using In = Source;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> lanes = LoadCodes<N>(in, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      lanes.at[r] = rescale(ShiftLeft(lanes.at[r] - conversion.zero_point, left_shift));
    return lanes;
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::Convert<Rule>(in, this->out, i, stop, conversion);
  }

  const Source* in;
  Conversion conversion;
  std::int32_t left_shift;  ///< Done to the input, and taken off the multiplier's shift.
  RescalerFor<Rule, kMagnitude> rescale = MakeRescaler<Rule, kMagnitude>(
      {conversion.output.multiplier.multiplier, conversion.output.multiplier.shift - left_shift});
};

/// Without a right shift every rule rounds once, so it is the same to shift the input, which has
/// 15 bits to spare, and round once. That leaves a multiplier below a half, which is faster.
template <class Rule, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Convert(const In* in, Out* out, std::size_t begin, std::size_t end,
                                     const Conversion& conversion) noexcept {
  constexpr std::int32_t kSpareBits = 15;
  const CodeOutput<Out> output{out, conversion.output.zero_point, conversion.output.limits};
  const std::int32_t shift = conversion.output.multiplier.shift;
  if (shift < 0) {
    const ConvertKernel<Rule, Magnitude::BelowHalf, In, Out> kernel{output, in, conversion, 0};
    Sweep(kernel, begin, end);
  } else if (shift < kSpareBits) {
    const ConvertKernel<SingleRounding, Magnitude::BelowHalf, In, Out> kernel{
        output, in, conversion, shift + 1};
    Sweep(kernel, begin, end);
  } else {
    const ConvertKernel<SingleRounding, Magnitude::Any, In, Out> kernel{output, in, conversion, 0};
    Sweep(kernel, begin, end);
  }
}

/// The input with the larger scale has the multiplier 1/2 exactly.
constexpr bool HasLargerScale(FixedPointMultiplier multiplier) noexcept {
  return multiplier.multiplier == 1 << 30 && multiplier.shift == 0;
}

/// Requires that `a` is the input with the larger scale, whose rescaling is one shift less.
///
/// The multiplier of `b` is below a half unless its shift is 0, which means 1/2 or 0. Neither of
/// those rounds, so half the multiplier on twice the value is the same.
template <Magnitude kMagnitude, class Code>
struct AddKernel : CodeOutput<Code> {
  using In = Code;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    const Group<I32, N> a_codes = LoadCodes<N>(a, i);
    const Group<I32, N> b_codes = LoadCodes<N>(b, i);
    Group<I32, N> steps;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 a_term = ShiftLeft(a_codes.at[r] - addition.a.zero_point, kAddFractionBits - 1);
      const I32 b_term = rescale_b(
          ShiftLeft(b_codes.at[r] - addition.b.zero_point, kAddFractionBits + b_extra_shift));
      steps.at[r] = a_term + b_term;
    }
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) steps.at[r] = rescale_sum(steps.at[r]);
    return steps;
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::Add(a, b, this->out, i, stop, addition);
  }

  const Code* a;
  const Code* b;
  Addition addition;
  std::int32_t b_extra_shift = IsBelowHalf(addition.b.multiplier) ? 0 : 1;
  RescalerFor<DoubleRounding, Magnitude::BelowHalf> rescale_b =
      MakeRescaler<DoubleRounding, Magnitude::BelowHalf>(
          {addition.b.multiplier.multiplier, addition.b.multiplier.shift - b_extra_shift});
  RescalerFor<DoubleRounding, kMagnitude> rescale_sum =
      MakeRescaler<DoubleRounding, kMagnitude>(addition.output.multiplier);
};

template <class Code>
QUANTMATH_DETAIL_KERNEL void Add(const Code* a, const Code* b, Code* out, std::size_t begin,
                                 std::size_t end, const Addition& given) noexcept {
  const bool in_order = HasLargerScale(given.a.multiplier);
  const Code* larger = in_order ? a : b;
  const Code* smaller = in_order ? b : a;
  const Addition addition{in_order ? given.a : given.b, in_order ? given.b : given.a, given.output};

  const CodeOutput<Code> output{out, addition.output.zero_point, addition.output.limits};
  if (IsBelowHalf(addition.output.multiplier)) {
    const AddKernel<Magnitude::BelowHalf, Code> kernel{output, larger, smaller, addition};
    Sweep(kernel, begin, end);
  } else {
    const AddKernel<Magnitude::Any, Code> kernel{output, larger, smaller, addition};
    Sweep(kernel, begin, end);
  }
}

template <Magnitude kMagnitude, class Code>
struct MultiplyKernel : CodeOutput<Code> {
  using In = Code;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    const Group<I32, N> a_codes = LoadCodes<N>(a, i);
    const Group<I32, N> b_codes = LoadCodes<N>(b, i);
    Group<I32, N> steps;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      steps.at[r] = (a_codes.at[r] - multiplication.a_zero_point) *
                    (b_codes.at[r] - multiplication.b_zero_point);
    }
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) steps.at[r] = rescale(steps.at[r]);
    return steps;
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::Multiply(a, b, this->out, i, stop, multiplication);
  }

  const Code* a;
  const Code* b;
  Multiplication multiplication;
  RescalerFor<DoubleRounding, kMagnitude> rescale =
      MakeRescaler<DoubleRounding, kMagnitude>(multiplication.output.multiplier);
};

template <class Code>
QUANTMATH_DETAIL_KERNEL void Multiply(const Code* a, const Code* b, Code* out, std::size_t begin,
                                      std::size_t end,
                                      const Multiplication& multiplication) noexcept {
  const CodeOutput<Code> output{out, multiplication.output.zero_point,
                                multiplication.output.limits};
  if (IsBelowHalf(multiplication.output.multiplier)) {
    const MultiplyKernel<Magnitude::BelowHalf, Code> kernel{output, a, b, multiplication};
    Sweep(kernel, begin, end);
  } else {
    const MultiplyKernel<Magnitude::Any, Code> kernel{output, a, b, multiplication};
    Sweep(kernel, begin, end);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
