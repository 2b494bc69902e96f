// Dequantize.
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

/// float(code - zero_point).
template <class Code>
QUANTMATH_DETAIL_INLINE F32 StepsOf(I32 code, I32 zero_point) noexcept {
  if constexpr (kIsInt32<Code>) {
    // The difference has 33 bits. Those of the halves are exact in float, so only their sum rounds.
    const F32 high = ToFloats((code >> 16) - (zero_point >> 16));
    return MultiplyAdd(high, Splat(0x1p16f), ToFloats((code & 0xFFFF) - (zero_point & 0xFFFF)));
  } else {
    return ToFloats(code - zero_point);
  }
}

template <std::size_t N, class Code, class Params>
QUANTMATH_DETAIL_INLINE Group<F32, N> Dequantized(Registers<N> count, const Code* codes,
                                                  std::size_t i, Params params) noexcept {
  const ParamLanes<N> lanes = LoadParams(count, params, i);
  if constexpr (N == 4 && kIsByteCode<Code> && !kIsa.widening_load) {
    // From 2^23 up floats count in ones, so both terms are exact, and no conversion is needed.
    constexpr std::uint8_t kRaised = std::is_signed_v<Code> ? 128 : 0;
    const auto value = [](F32 code, I32 zero_point, F32 scale) {
      return Product(
          Difference(code, BitCast<F32>(zero_point + (BitCast<std::int32_t>(0x1p23f) + kRaised))),
          scale);
    };
    return Map(value, AddToTwoPow23(LoadRegister<U8>(codes + i) ^ kRaised), lanes.zero_points,
               lanes.scales);
  } else {
    const auto value = [](I32 code, I32 zero_point, F32 scale) {
      return Product(StepsOf<Code>(code, zero_point), scale);
    };
    return Map(value, Load(count, codes, i), lanes.zero_points, lanes.scales);
  }
}

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeStreaming(const Code* codes, Value* values,
                                                 std::size_t begin, std::size_t end,
                                                 QuantizationParams params) noexcept {
  std::size_t i = NextAligned(values, begin);
  plain::Dequantize(codes, values, begin, i, params);
  for (; end - i >= kGroupSize; i += kGroupSize) {
    const Group<F32, 4> lanes = Dequantized(Registers<4>{}, codes, i, params);
    ForEach(Registers<4>{}, [&](std::size_t r) {
      StoreStreaming(values + i + r * kLanes, BitCast<U8>(lanes.at[r]));
    });
  }
  FinishStreaming();
  plain::Dequantize(codes, values, i, end, params);
}

template <class Code, class Value, class Params>
QUANTMATH_DETAIL_KERNEL void Dequantize(const Code* codes, Value* values, std::size_t begin,
                                        std::size_t end, Params all) noexcept {
  // An aligned store could start in the middle of a packed byte, so those codes are left out.
  if constexpr (kIsa.streaming_store && std::is_same_v<Value, float> && !kIsPacked<Code> &&
                std::is_same_v<Params, QuantizationParams>) {
    if (end - begin >= kStreamingCount) return DequantizeStreaming(codes, values, begin, end, all);
  }
  ForEachRun(begin, end, all, [=](std::size_t first, std::size_t last, auto params) {
    const auto rest = [=](std::size_t i, std::size_t stop) {
      plain::Dequantize(codes, values, i, stop, params);
    };
    if (!SurvivesFlushing(params, first, last)) return rest(first, last);
    Transform<Code, Value>(
        first, last,
        [=](std::size_t i, auto count) { return Dequantized(count, codes, i, params); },
        [=](std::size_t i, const auto& lanes) { StoreValues(values, i, lanes); }, rest);
  });
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
