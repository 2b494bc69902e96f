// Dequantize, lane by lane.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/code_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// float(code - zero_point).
template <class Code>
QUANTMATH_DETAIL_INLINE F32 StepsOf(I32 code, I32 zero_point) noexcept {
  if constexpr (Element<Code>::kBits == 32) {
    // The difference has 33 bits. Those of the halves are exact in float, so only their sum rounds.
    const F32 high = ToFloats((code >> 16) - (zero_point >> 16));
    return MultiplyAdd(high, Splat(0x1p16f), ToFloats((code & 0xFFFF) - (zero_point & 0xFFFF)));
  } else {
    return ToFloats(code - zero_point);
  }
}

/// The values of N registers of codes, from element i on.
template <std::size_t N, class Code>
QUANTMATH_DETAIL_INLINE Group<F32, N> LoadDequantized(const Code* codes, std::size_t i,
                                                      const Group<F32, N>& scales,
                                                      const Group<I32, N>& zero_points) noexcept {
  Group<F32, N> values;
  if constexpr (N == 4 && kIsByteCode<Code> && !kIsa.widening_load) {
    // From 2^23 up floats count in ones, so both terms are exact, and no conversion is needed.
    constexpr std::uint8_t kRaised = Element<Code>::kSigned ? 128 : 0;
    const Group<F32, 4> raised = AddToTwoPow23(LoadRegister<U8>(codes + i) ^ kRaised);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 zero_point = zero_points.at[r] + (BitCast<std::int32_t>(0x1p23f) + kRaised);
      values.at[r] = Product(Difference(raised.at[r], BitCast<F32>(zero_point)), scales.at[r]);
    }
  } else {
    const Group<I32, N> lanes = LoadCodes<N>(codes, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      values.at[r] = Product(StepsOf<Code>(lanes.at[r], zero_points.at[r]), scales.at[r]);
  }
  return values;
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
