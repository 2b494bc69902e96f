// From codes to codes: converting, adding, multiplying, packing and looking up.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/requantize.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

// Each Combiner gives plain::Combine as a function of two registers.

QUANTMATH_DETAIL_INLINE auto Combiner(Shifted how) noexcept {
  return [how](I32 a, I32 /*b*/) { return ShiftLeft(a - how.zero_point, how.left_shift); };
}

QUANTMATH_DETAIL_INLINE auto Combiner(Multiplied how) noexcept {
  return [how](I32 a, I32 b) { return (a - how.a_zero_point) * (b - how.b_zero_point); };
}

template <class Rule = DoubleRounding>
QUANTMATH_DETAIL_INLINE auto Combiner(Added how) noexcept {
  return [how, rescale = MakeRescaler<Rule, true>(how.b_multiplier)](I32 a, I32 b) {
    return Combiner(how.a)(a, a) + rescale(Combiner(how.b)(b, b));
  };
}

template <class Rule, class How, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Elementwise(How how, const In* a, const In* b, Out* out,
                                         std::size_t begin, std::size_t end,
                                         OutputStage<FixedPointMultiplier> stage) noexcept {
  RequantizeFrom<Rule, In>(
      [a, b, combine = Combiner(how)](std::size_t i, auto count) {
        return Map(combine, Load(count, a, i), Load(count, b, i));
      },
      out, begin, end, stage,
      [=](std::size_t i, std::size_t stop) {
        plain::Elementwise<Rule>(how, a, b, out, i, stop, stage);
      });
}

template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void CopyCodes(const In* in, Out* out, std::size_t begin,
                                       std::size_t end) noexcept {
  Sweep<In, Out>(
      begin, end,
      [=](std::size_t i, auto count) {
        StoreCodes(out, i, Load(count, in, i), Repeat(count, I32{}), WholeType{});
      },
      [=](std::size_t i, std::size_t stop) { plain::CopyCodes(in, out, i, stop); });
}

template <class Code>
QUANTMATH_DETAIL_KERNEL void ApplyTable(const Code* in, Code* out, std::size_t begin,
                                        std::size_t end, const Code* table) noexcept {
  const auto rest = [=](std::size_t i, std::size_t stop) {
    plain::ApplyTable(in, out, i, stop, table);
  };
  if constexpr (kIsa.byte_lookup) {
    std::uint8_t entries[256];  // No store can change this copy, so it may live in registers.
    std::memcpy(entries, table, sizeof(entries));
    Sweep<Code, Code>(
        begin, end,
        [&](std::size_t i, auto count) {
          if constexpr (count == 4) {
            StoreFirst<kGroupSize>(out + i, LookUp(entries, LoadRegister<U8>(in + i)));
          } else {
            rest(i, i + kLanes);
          }
        },
        rest);
  } else {
    rest(begin, end);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
