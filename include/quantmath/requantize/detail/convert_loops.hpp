// Converting codes to other parameters. requantize/convert.hpp has the definition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/convert.hpp"
#include "quantmath/requantize/detail/byte_conversion.hpp"
#include "quantmath/requantize/detail/requantize_loops.hpp"
#include "quantmath/simd/byte_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

template <class Rule, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Convert(const In* in, Out* out, std::size_t begin, std::size_t end,
                                     Conversion conversion) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<Out>::Write(out, i, ConvertCode(in[i], conversion, Rule{}));
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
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
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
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
QUANTMATH_DETAIL_KERNEL void ConvertSteadily(const In* in, Out* out, std::size_t begin,
                                             std::size_t end,
                                             const Conversion& conversion) noexcept {
  constexpr std::int32_t kSpareBits = 15;
  const CodeOutput<Out> output{out, conversion.output.zero_point, conversion.output.limits};
  const std::int32_t shift = conversion.output.multiplier.shift;
  if (shift < 0) {
    const ConvertKernel<Rule, Magnitude::BelowHalf, In, Out> kernel{output, in, conversion, 0};
    VectorLoop(kernel, begin, end);
  } else if (shift < kSpareBits) {
    const ConvertKernel<SingleRounding, Magnitude::BelowHalf, In, Out> kernel{
        output, in, conversion, shift + 1};
    VectorLoop(kernel, begin, end);
  } else {
    const ConvertKernel<SingleRounding, Magnitude::Any, In, Out> kernel{output, in, conversion, 0};
    VectorLoop(kernel, begin, end);
  }
}

/// Converts by the first shortcut that gives the definition's result for all 256 codes, if any.
template <class Rule, class In, class Out>
bool TryByteConversions(const In* in, Out* out, std::size_t count,
                        const Conversion& conversion) noexcept {
  In every_code[256];
  for (int byte = 0; byte < 256; ++byte) every_code[byte] = static_cast<In>(byte);
  Out expected[256];
  ConvertSteadily<Rule>(every_code, expected, 0, 256, conversion);
  const auto converts = [&](const auto& shortcut, auto bounds) {
    Out found[256];
    ByteLoop(shortcut, every_code, every_code, found, 256, bounds);
    if (std::memcmp(expected, found, 256) != 0) return false;
    ByteLoop(shortcut, in, in, out, count, bounds);
    return true;
  };
  const Limits limits = conversion.output.limits;
  const CoarseConversion<Rule, In, Out> coarse(conversion);
  return (IsWholeType<Out>(limits) ? converts(coarse, WholeType{}) : converts(coarse, limits)) ||
         converts(FineConversion<Rule, In, Out>(conversion), limits);
}

template <class Rule, class In, class Out>
void Convert(const In* in, Out* out, std::size_t begin, std::size_t end,
             const Conversion& conversion) noexcept {
  if constexpr (kIsByteCode<In> && kIsByteCode<Out>) {
    constexpr std::size_t kCodesToRepayTrial = 1024;
    if (end - begin >= kCodesToRepayTrial &&
        Contains(kByteConversionShifts, conversion.output.multiplier.shift) &&
        TryByteConversions<Rule>(in + begin, out + begin, end - begin, conversion)) {
      return;
    }
  }
  ConvertSteadily<Rule>(in, out, begin, end, conversion);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
