// The first stage of a kernel: elements of any type into 32-bit lanes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/kernels/operands.hpp"
#include "quantmath/kernels/sweep.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// The bits of 16-bit floats.
template <class Half>
QUANTMATH_DETAIL_INLINE I32 LoadHalfBits(const Half* source) noexcept {
  return LoadWidened(reinterpret_cast<const std::uint16_t*>(source));
}

QUANTMATH_DETAIL_INLINE F32 LoadOne(const float* values, std::size_t i) noexcept {
  return LoadRegister<F32>(values + i);
}

QUANTMATH_DETAIL_INLINE F32 LoadOne(const BFloat16* values, std::size_t i) noexcept {
  return BitCast<F32>(BitCast<U32>(LoadHalfBits(values + i)) << 16);
}

template <class Half, std::enable_if_t<std::is_same_v<Half, Float16>, int> = 0>
QUANTMATH_DETAIL_INLINE F32 LoadOne(const Half* values, std::size_t i) noexcept {
  if constexpr (kIsa.half_conversion) {
    return LoadHalves(values + i);
  } else {  // ToFloat, lane by lane.
    const I32 bits = LoadHalfBits(values + i);
    const I32 magnitude = bits & ~kHalfSign;
    const I32 normal =
        (magnitude << kHalfShift) + kHalfRebias + ((magnitude >= kHalfInfinity) & kHalfRebias);
    const auto subnormal = BitCast<I32>(Product(ToFloats(magnitude), Splat(0x1p-24f)));
    return BitCast<F32>((magnitude < kHalfSmallestNormal ? subnormal : normal) |
                        ((bits >= kHalfSign) & INT32_MIN));
  }
}

template <class Code, std::enable_if_t<kIsCode<Code> || kIsPacked<Code>, int> = 0>
QUANTMATH_DETAIL_INLINE I32 LoadOne(const Code* codes, std::size_t i) noexcept {
  if constexpr (kIsPacked<Code>) {
    std::uint32_t word = 0;
    std::memcpy(&word, codes + i / 2, kLanes / 2);
    using Lanes = std::conditional_t<std::is_same_v<Code, Int4x2>, I32, U32>;
    return BitCast<I32>(BitCast<Lanes>(SpreadNibbles(word)) >> 28);
  } else if constexpr (kIsInt32<Code>) {
    return LoadRegister<I32>(codes + i);
  } else {
    return LoadWidened(codes + i);
  }
}

/// N registers from element i on: F32 for values, I32 for codes.
template <std::size_t N, class T>
QUANTMATH_DETAIL_INLINE auto Load(Registers<N> count, const T* source, std::size_t i) noexcept {
  if constexpr (N == 4 && kIsByteCode<T>) {
    return LoadWidenedGroup(source + i);
  } else {
    return Generate(count, [=](std::size_t r) { return LoadOne(source, i + r * kLanes); });
  }
}

/// As Load, with zeros for a null array.
template <std::size_t N>
QUANTMATH_DETAIL_INLINE Group<I32, N> LoadOrZeros(Registers<N> count, const std::int32_t* source,
                                                  std::size_t i) noexcept {
  return source != nullptr ? Load(count, source, i) : Repeat(count, I32{});
}

template <std::size_t N>
struct ParamLanes {
  Group<F32, N> scales;
  Group<I32, N> zero_points;
};

template <std::size_t N>
QUANTMATH_DETAIL_INLINE ParamLanes<N> LoadParams(Registers<N> count, QuantizationParams params,
                                                 std::size_t /*i*/) noexcept {
  return {Repeat(count, Splat(params.scale)), Repeat(count, Splat(params.zero_point))};
}

template <std::size_t N>
QUANTMATH_DETAIL_INLINE ParamLanes<N> LoadParams(Registers<N> count, LaneParams params,
                                                 std::size_t i) noexcept {
  return {Load(count, params.scales, i - params.first),
          LoadOrZeros(count, params.zero_points, i - params.first)};
}

/// Whether `holds` is true of the parameters of every element in [begin, end).
template <class Params, class Predicate>
QUANTMATH_DETAIL_INLINE bool AllParams(Params params, std::size_t begin, std::size_t end,
                                       Predicate holds) noexcept {
  if constexpr (std::is_same_v<Params, LaneParams>) {
    for (std::size_t i = begin; i < end; ++i) {
      if (!holds(ParamsAt(params, i))) return false;
    }
    return true;
  } else {
    return holds(params);
  }
}

/// The scales for which no subnormal or overflow in an intermediate can reach a result. From below:
/// a subnormal value is under 2^-26 steps, and 2^16 / scale is finite. From above: what 1 / scale
/// loses to rounding, at least 2^-48 of it, is still a normal float.
constexpr bool IsOrdinaryScale(float scale) noexcept {
  constexpr auto kLowest = BitCast<std::uint32_t>(0x1p-100f);
  constexpr auto kHighest = BitCast<std::uint32_t>(0x1p78f);
  return BitCast<std::uint32_t>(scale) - kLowest <= kHighest - kLowest;
}

/// Whether vector float arithmetic gives the scalar results with these scales.
template <class Params>
QUANTMATH_DETAIL_INLINE bool SurvivesFlushing(Params params, std::size_t begin,
                                              std::size_t end) noexcept {
  return !kIsa.flushes_subnormals || AllParams(params, begin, end, [](QuantizationParams each) {
    return IsOrdinaryScale(each.scale);
  });
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
