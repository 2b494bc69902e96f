// Converting codes to the codes of the same real numbers with other parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/core/unflushed.hpp"
#include "quantmath/requantize/detail/requantize_loops.hpp"
#include "quantmath/simd/byte_loop.hpp"
#include "quantmath/simd/ordinary_scales.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// Each of these is a function from a code to its converted code.

/// TFLite's.
template <class Rule>
struct Conversion {
  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    return Requantized(code - zero_point, output, Rule{});
  }

  std::int32_t zero_point;  ///< Of the input.
  OutputStage<> output;
};

/// XNNPACK's, for 8-bit codes. The ratio of the scales is rounded to 256ths, and the product with
/// ties up.
struct XnnpackConversion {
  /// Whether XNNPACK takes this ratio.
  static constexpr bool Takes(float ratio) noexcept {
    return !IsLess(ratio, 0x1p-8f) && !IsLess(128, ratio);
  }
  static constexpr std::int32_t MultiplierFor(float ratio) noexcept {
    return Saturate(Even(Product(256.0f, ratio)));
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    return output(((code - zero_point) * multiplier + 128) >> 8);
  }

  std::int32_t zero_point, multiplier;
  StepsToCode output;
};

/// ONNX Runtime's, for 8-bit codes: it dequantizes, and quantizes again.
struct OnnxConversion {
  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const float value = Product(static_cast<float>(code - from.zero_point), from.scale);
    return output(Even(Quotient(value, to_scale)));
  }

  QuantizationParams from;
  float to_scale;
  StepsToCode output;
};

namespace plain {

template <class Definition, class In, class Out>
void Convert(const In* in, Out* out, std::size_t count, const Definition& conversion) noexcept {
  Map(in, out, 0, count, conversion);
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Rule, class In, class Out>
QUANTMATH_DETAIL_KERNEL void ConvertGeneral(const In* in, Out* out, std::size_t count,
                                            Conversion<Rule> conversion) noexcept {
  const auto loop = [&](const auto& rescale, std::int32_t left) {
    CodeOutput<Out> output{out, conversion.output.zero_point, conversion.output.limits};
    const auto lanes = [&](I32 x) { return rescale(ShiftLeft(x - conversion.zero_point, left)); };
    auto kernel = MakeMapKernel(in, output, lanes, conversion);
    VectorLoop(kernel, 0, count);
  };
  const FixedPointMultiplier pair = conversion.output.multiplier;
  if (IsBelowHalf(pair)) return loop(MakeRescaler<Rule, Magnitude::BelowHalf>(pair), 0);
  // Fast path for a left shift: it is done to the input, which leaves a multiplier below a half. It
  // gives up beyond the 15 bits that a code has to spare. 2.1 times as fast on AVX2, for int16. It
  // is exact because every rule rounds only once where there is no right shift.
  if (pair.shift < 15)
    return loop(MakeRescaler<SingleRounding, Magnitude::BelowHalf>({pair.multiplier, -1}),
                pair.shift + 1);
  loop(MakeRescaler<SingleRounding, Magnitude::Any>(pair), 0);
}

/// Fast path for 8-bit codes: the rule's steps in 16-bit lanes, with the multiplier cut to 15 bits.
/// It gives up if that changes any of the 256 codes, as it does for about one ratio of scales in
/// twenty. 3.0 times as fast as the general path on AVX2.
///
/// The second step, where there is one, is a product too: a factor a little too great sends its
/// ties away from zero.
template <class Rule, bool kRoundsAgain, class In, class Out>
class CoarseConversion {
 public:
  explicit CoarseConversion(const Conversion<Rule>& conversion) noexcept
      : zero_point_(Bytes(conversion.zero_point - kLowering<In>)),
        out_zero_point_(Shorts(conversion.output.zero_point - kLowering<Out>)) {
    const FixedPointMultiplier pair = conversion.output.multiplier;
    const int right = Max<int>(-pair.shift, 0);
    left_ = Max<int>(pair.shift, 0);
    first_ = Shorts(Min<std::int64_t>(
        DivideByPOTTiesUp(pair.multiplier, kRoundsAgain ? 16 : 16 + right), INT16_MAX));
    second_ = Shorts((32768 >> right) + (std::is_same_v<Rule, DoubleRounding> ? 1 : 0));
  }

  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 codes, I8 /*same*/) const noexcept {
    const auto convert = [this](I16 x) {
      if constexpr (!kRoundsAgain) x = BitCast<I16>(BitCast<U16>(x) << left_);
      x = RoundingDoublingHighMul(x, first_);
      return (kRoundsAgain ? RoundingDoublingHighMul(x, second_) : x) + out_zero_point_;
    };
    const Group<I16, 2> steps = WideDifference(codes, zero_point_);
    return {{{convert(steps.at[0]), convert(steps.at[1])}}};
  }

 private:
  I8 zero_point_;
  I16 out_zero_point_, first_, second_;
  int left_;
};

/// Fast path for where CoarseConversion gives up: the merged steps of rescale_lanes.hpp, with the
/// multiplier cut to 23 bits. It gives up in the same way, but rarely. 2.0 times as fast as the
/// general path on AVX2.
template <class Rule, class In, class Out>
class FineConversion {
 public:
  explicit FineConversion(const Conversion<Rule>& conversion) noexcept
      : zero_point_(Bytes(conversion.zero_point - kLowering<In>)),
        shift_(7 - Max<int>(conversion.output.multiplier.shift, 0)) {
    const int right = Max<int>(-conversion.output.multiplier.shift, 0);
    const std::int64_t factor =
        DivideByPOTTiesUp(conversion.output.multiplier.multiplier, 8 + right);
    const std::int64_t whole = DivideByPOTTiesUp(factor, 16);
    whole_ = Shorts(whole);
    fraction_ = Shorts(Max<std::int64_t>(factor - whole * 65536, -INT16_MAX));
    const int nudge = kRoundsTwice<Rule> && right > 0 ? 64 >> right : 0;
    const std::int32_t out_zero_point = conversion.output.zero_point - kLowering<Out>;
    offset_ = Shorts((2 * out_zero_point + 1) * (1 << (shift_ - 1)) + nudge);
    two_nudges_ = Shorts(nudge + nudge);
  }

  QUANTMATH_DETAIL_INLINE ShortCodes operator()(I8 codes, I8 /*same*/) const noexcept {
    const auto convert = [this](I16 x) {
      const I16 offset =
          std::is_same_v<Rule, DoubleRounding> ? offset_ - ((x >> 15) & two_nudges_) : offset_;
      return AddSaturating(x * whole_ + MultiplyHigh(x, fraction_), offset) >> shift_;
    };
    const Group<I16, 2> steps = WideDifference(codes, zero_point_);
    return {{{convert(steps.at[0]), convert(steps.at[1])}}};
  }

 private:
  I8 zero_point_;
  I16 whole_, fraction_, offset_, two_nudges_;
  int shift_;
};

/// Converts by the first of those two that gives the general path's result for all 256 codes, which
/// is why they are exact. Returns whether one did.
template <class Rule, class In, class Out>
bool TryByteConversions(const In* in, Out* out, std::size_t count,
                        const Conversion<Rule>& conversion) noexcept {
  constexpr std::size_t kCodesToRepayTrial = 1024;
  constexpr Limits kShiftsThatFit{-15, 6};
  if (count < kCodesToRepayTrial || !Contains(kShiftsThatFit, conversion.output.multiplier.shift))
    return false;
  In every_code[256];
  for (int byte = 0; byte < 256; ++byte) every_code[byte] = static_cast<In>(byte);
  Out expected[256];
  ConvertGeneral(every_code, expected, 256, conversion);
  const auto converts = [&](const auto& fast_path) {
    Out found[256];
    ByteLoop(fast_path, every_code, every_code, found, 256, conversion.output.limits);
    if (std::memcmp(expected, found, 256) != 0) return false;
    ByteLoop(fast_path, in, in, out, count, conversion.output.limits);
    return true;
  };
  const bool rounds_again = kRoundsTwice<Rule> && IsBelowHalf(conversion.output.multiplier);
  return (rounds_again ? converts(CoarseConversion<Rule, kRoundsTwice<Rule>, In, Out>(conversion))
                       : converts(CoarseConversion<Rule, false, In, Out>(conversion))) ||
         converts(FineConversion<Rule, In, Out>(conversion));
}

template <class Rule, class In, class Out>
void Convert(const In* in, Out* out, std::size_t count,
             const Conversion<Rule>& conversion) noexcept {
  if constexpr (kIsByteCode<In> && kIsByteCode<Out>) {
    if (TryByteConversions(in, out, count, conversion)) return;
  }
  ConvertGeneral(in, out, count, conversion);
}

/// In 16-bit lanes, 128 times the steps fit, and the instruction divides by 2^15. The multiplier
/// 2^15 does not fit, but one less gives the same code to all steps that do not saturate.
template <class Code>
void Convert(const Code* in, Code* out, std::size_t count,
             const XnnpackConversion& conversion) noexcept {
  if (count < sizeof(I8)) return plain::Convert(in, out, count, conversion);
  const auto lanes = [from = Bytes(conversion.zero_point - kLowering<Code>),
                      multiplier = Shorts(Min<std::int32_t>(conversion.multiplier, INT16_MAX)),
                      to = Shorts(conversion.output.zero_point - kLowering<Code>)](
                         I8 codes, I8 /*same*/) -> ShortCodes {
    const Group<I16, 2> steps = WideDifference(codes, from);
    return {{{RoundingDoublingHighMul(steps.at[0] * 128, multiplier) + to,
              RoundingDoublingHighMul(steps.at[1] * 128, multiplier) + to}}};
  };
  ByteLoop(lanes, in, in, out, count, conversion.output.limits);
}

template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void Convert(const In* in, Out* out, std::size_t count,
                                     const OnnxConversion& conversion) noexcept {
  if (!SurvivesFlushing(conversion.from) || !SurvivesFlushing({conversion.to_scale, 0}))
    return plain::Convert(in, out, count, conversion);
  const auto lanes = [conversion](I32 codes) {
    const F32 values =
        Product(ToFloats(codes - conversion.from.zero_point), Splat(conversion.from.scale));
    return RoundSmall<Ties::Even>(Quotient(values, Splat(conversion.to_scale)));
  };
  const CodeOutput<Out> output{out, conversion.output.zero_point, conversion.output.limits};
  const auto kernel = MakeMapKernel(in, output, lanes, conversion);
  VectorLoop(kernel, 0, count);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
