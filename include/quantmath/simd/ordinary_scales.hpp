// The scales for which vector float arithmetic can be trusted.
#pragma once

#include <cstdint>

#include "quantmath/simd/simd.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// The scales for which no subnormal or overflow in an intermediate can reach a result. From below:
/// a subnormal value is under 2^-26 steps, and 2^16 / scale is finite. From above: what 1 / scale
/// loses to rounding, at least 2^-48 of it, is still a normal float. The same bounds on the factor
/// of ByFactor leave more room.
///
/// The sign is no matter: it negates every product and quotient, and changes no rounding error.
template <class Bits>
constexpr auto HasOrdinaryBits(Bits bits) noexcept {
  constexpr auto kLowest = BitCast<std::uint32_t>(0x1p-100f);
  constexpr auto kHighest = BitCast<std::uint32_t>(0x1p78f);
  return (bits & INT32_MAX) - kLowest <= kHighest - kLowest;
}
constexpr bool IsOrdinaryScale(float scale) noexcept {
  return HasOrdinaryBits(BitCast<std::uint32_t>(scale));
}
QUANTMATH_DETAIL_INLINE I32 AreOrdinaryScales(F32 scales) noexcept {
  return Mask(HasOrdinaryBits(BitCast<U32>(scales)));
}

/// Whether vector float arithmetic gives the scalar results with this scale.
constexpr bool SurvivesFlushing(QuantizationParams params) noexcept {
  return !kIsa.flushes_subnormals || IsOrdinaryScale(params.scale) || IsZero(params.scale);
}

// Dividing by zero would raise an exception, and so would converting NaN to an integer.

/// For a quotient that stays a float. Dividing by this NaN raises nothing.
QUANTMATH_DETAIL_INLINE F32 ZeroToNaN(F32 scale) noexcept {
  const auto bits = BitCast<I32>(scale);
  return Barrier(BitCast<F32>(bits | Mask((bits & INT32_MAX) == 0)));
}
QUANTMATH_DETAIL_INLINE F32 ZeroToNaN(float scale) noexcept {
  if (__builtin_expect(IsZero(scale) ? 1 : 0, 0) != 0) scale = FloatFromBits(kQuietNaNBits);
  return Splat(scale);
}

/// For steps that are rounded. They are then 0 or NaN, and either gives the zero
/// point.
QUANTMATH_DETAIL_INLINE F32 ZeroToInfinity(F32 scale) noexcept {
  const auto bits = BitCast<I32>(scale);
  return Barrier(BitCast<F32>(bits | ShiftLeft(Mask((bits & INT32_MAX) == 0), 23)));
}
QUANTMATH_DETAIL_INLINE F32 ZeroToInfinity(float scale) noexcept {
  if (__builtin_expect(IsZero(scale) ? 1 : 0, 0) != 0)
    scale = FloatFromBits(Format<float>::kInfinity);
  return Splat(scale);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
