// Fast path for choosing the parameters of many runs: it takes a register of ranges at a time. It
// leaves a run to the scalar formula if its values are tiny, huge or not numbers, or if its zero
// point is near a tie. On AVX2, dynamic rows of 64 are 1.9 times as fast with it.
//
// Why it is exact: above its floors, each convention's scale is one quotient, and a quotient of
// floats in double rounds to the same float. Each one's zero point is limits.min - low / scale, to
// within 2^-12 for codes of 8 bits; away from a tie they all round alike.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/run_ranges.hpp"
#include "quantmath/quantize/row_formulas.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// What is chosen for each of a few runs.
struct RunParams {
  float scales[RunRanges::kMost];
  float operands[RunRanges::kMost];  ///< What the loops take: the scale, or a row's factor.
  std::int32_t zero_points[RunRanges::kMost];
};

enum class Chosen {
  None,
  Some,  ///< The others have a scale of 0.
  All,
};

namespace plain {

template <Symmetry kSymmetry, class Convention>
Chosen ChooseInLanes(const RunRanges& /*ranges*/, std::size_t /*count*/, Limits /*limits*/,
                     RunParams& /*params*/) noexcept {
  return Chosen::None;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// (high + depth) / steps, all in double.
template <class Floats>
QUANTMATH_DETAIL_INLINE F32 StepInDouble(Floats high, Floats depth, Floats steps) noexcept {
  const auto half = [&](std::size_t r) {
    return Quotient(Sum(ToDoubles(high).at[r], ToDoubles(depth).at[r]), ToDoubles(steps).at[0]);
  };
  return ToSingles(Group<decltype(half(0)), 2>{{half(0), half(1)}});
}

/// Requires limits that the scheme takes, and no convention whose rows are in double.
template <Symmetry kSymmetry, class Convention>
QUANTMATH_DETAIL_INLINE Chosen ChooseInLanes(const RunRanges& ranges, std::size_t count,
                                             Limits limits, RunParams& params) noexcept {
  constexpr bool kIsSymmetric = kSymmetry == Symmetry::Symmetric;
  constexpr bool kInDouble = !kIsSymmetric && kIsOneOf<Convention, ArmNN, PyTorchDynamic>;
  const Limits widest = kIsSymmetric ? kShortCodes : Limits{INT8_MIN, UINT8_MAX};
  if (!Contains(widest, limits.min) || !Contains(widest, limits.max)) return Chosen::None;
  if constexpr (kInDouble && kIsa.flushes_subnormals) {
    return Chosen::None;
  } else {
    auto steps = static_cast<float>(StepsIn(limits));
    std::int32_t centre = 0;
    if constexpr (kIsSymmetric) {
      steps = kUsesHalfSpan<Convention> ? Product(steps, 0.5f) : static_cast<float>(limits.max);
      if constexpr (kUsesHalfSpan<Convention>)
        centre = Symmetric({0, 1}, limits, Convention{}).zero_point;
    }
    // No floor is above a magnitude of 2^-16 or a scale of 2^-23, but for PyTorchDynamic's.
    const float least_scale = std::is_same_v<Convention, PyTorchDynamic> ? 0x1p-13f : 0x1p-22f;
    const auto least = BitCast<std::int32_t>(Max(0x1p-16f, Product(steps, least_scale)));
    I32 any_left{};
    for (std::size_t i = 0; i < count; i += kLanes) {
      const I32 low_bits = LoadRegister<I32>(ranges.lows + i) & INT32_MAX;
      const auto high_bits = LoadRegister<I32>(ranges.highs + i);
      const I32 max_abs = Max(low_bits, high_bits);
      I32 left = Mask(max_abs < least) | Mask(max_abs > BitCast<std::int32_t>(0x1p60f));
      // The runs that are left count as [0, 1], which raises no exception.
      const auto or_one = [left](I32 bits) {
        return BitCast<F32>(left ? BitCast<I32>(Splat(1.0f)) : bits);
      };
      const auto depth = BitCast<F32>(low_bits & ~left);
      const F32 extent = kIsSymmetric ? or_one(max_abs) : Sum(or_one(high_bits), depth);

      F32 scales = Quotient(extent, Splat(steps));
      if constexpr (kInDouble) scales = StepInDouble(or_one(high_bits), depth, Splat(steps));
      F32 operands = scales;
      if constexpr (kHasRowFormula<kSymmetry, Convention>) {
        constexpr bool kInvertsScale = !kIsSymmetric && std::is_same_v<Convention, TfLiteHybrid>;
        operands = kInvertsScale ? Quotient(Splat(1.0f), scales) : Quotient(Splat(steps), extent);
        if constexpr (!std::is_same_v<Convention, TfLiteHybrid>)
          scales = Quotient(Splat(1.0f), operands);
      }
      I32 zero_points = Splat(centre);
      if constexpr (!kIsSymmetric) {
        // In 1,024ths, with a half and a margin added.
        const I32 fixed =
            Truncate(Product(Quotient(depth, extent), Splat(Product(steps, 1024.0f)))) + 513;
        zero_points = (fixed >> 10) + limits.min;
        left |= Mask((fixed & 1023) < 2);
      }
      StoreFirst<sizeof(I32)>(params.scales + i, BitCast<I32>(scales) & ~left);
      StoreFirst<sizeof(I32)>(params.operands + i, operands);
      StoreFirst<sizeof(I32)>(params.zero_points + i, zero_points);
      const I32 numbers = FromLanes([](std::size_t lane) { return static_cast<Word>(lane); });
      any_left |= left & Mask(numbers < static_cast<Word>(count - i));
    }
    return Any(BitCast<I8>(any_left)) ? Chosen::Some : Chosen::All;
  }
}

}  // namespace vectors
#endif

/// Calls choose(i) for each of `count` runs that the fast path has left.
template <Symmetry kSymmetry, class Convention, class Choose>
QUANTMATH_DETAIL_INLINE void ChooseRuns(const RunRanges& ranges, std::size_t count, Limits limits,
                                        RunParams& params, Choose choose) {
  const Chosen chosen =
      count == 1 ? Chosen::None
                 : kernels::ChooseInLanes<kSymmetry, Convention>(ranges, count, limits, params);
  for (std::size_t i = 0; chosen != Chosen::All && i < count; ++i) {
    if (chosen == Chosen::None || IsZero(params.scales[i])) choose(i);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
