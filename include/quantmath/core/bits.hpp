// Floats as bit patterns, and the integer helpers that the standard library would provide only as
// symbols shared between targets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/core/target.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A double, also under -fsingle-precision-constant, which makes a plain 0.1 a float.
constexpr double operator""_d(long double number) noexcept { return static_cast<double>(number); }

// These three also work lane by lane on vectors.
template <class T>
constexpr T Min(T a, T b) noexcept {
  return b < a ? b : a;
}
template <class T>
constexpr T Max(T a, T b) noexcept {
  return a < b ? b : a;
}
template <class T>
constexpr T Clamp(T value, T low, T high) noexcept {
  return Min(Max(value, low), high);
}

constexpr std::size_t DivideRoundingUp(std::size_t count, std::size_t divisor) noexcept {
  return count / divisor + (count % divisor != 0 ? 1 : 0);
}

template <class To, class From>
constexpr To BitCast(From from) noexcept {
  return __builtin_bit_cast(To, from);
}

/// The layout of float and of double.
template <class Float>
struct Format {
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int kFractionBits = sizeof(Float) == 4 ? 23 : 52;
  static constexpr int kBias = sizeof(Float) == 4 ? 127 : 1023;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Float) - 1);
  static constexpr Bits kLeadingOne = Bits{1} << kFractionBits;
  static constexpr Bits kInfinity = kSign - kLeadingOne;
};

/// Returns its argument, of which the optimizer then knows nothing. Under -ffast-math a compiler
/// assumes that no float is NaN or infinite, and carries that over to tests on its bits.
template <class Bits>
QUANTMATH_DETAIL_ANYWHERE Bits HideBits(Bits bits) noexcept {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Bits) == 4) {
    asm("" : "+r"(bits));
  } else {
    asm("" : "+l"(bits));
  }
  return bits;
#elif defined(QUANTMATH_DETAIL_GNU)
  __asm__("" : "+r"(bits));
  return bits;
#else
  const volatile Bits hidden = bits;
  return hidden;
#endif
}

template <class Float>
constexpr typename Format<Float>::Bits BitsOf(Float value) noexcept {
  const auto bits = BitCast<typename Format<Float>::Bits>(value);
  return __builtin_is_constant_evaluated() ? bits : HideBits(bits);
}

constexpr float FloatFromBits(std::uint32_t bits) noexcept {
  return BitCast<float>(__builtin_is_constant_evaluated() ? bits : HideBits(bits));
}

inline constexpr std::uint32_t kQuietNaNBits = 0x7FC00000;
inline constexpr float kSmallestNormal = 0x1p-126f;

template <class Float>
constexpr typename Format<Float>::Bits MagnitudeBits(Float value) noexcept {
  return BitsOf(value) & ~Format<Float>::kSign;
}
template <class Float>
constexpr bool IsNaN(Float value) noexcept {
  return MagnitudeBits(value) > Format<Float>::kInfinity;
}
template <class Float>
constexpr bool IsFinite(Float value) noexcept {
  return MagnitudeBits(value) < Format<Float>::kInfinity;
}
template <class Float>
constexpr bool IsZero(Float value) noexcept {
  return MagnitudeBits(value) == 0;
}
template <class Float>
constexpr bool HasSignBit(Float value) noexcept {
  return BitsOf(value) >= Format<Float>::kSign;
}
template <class Float>
constexpr bool IsFiniteAndPositive(Float value) noexcept {
  return BitsOf(value) - 1 < Format<Float>::kInfinity - 1;
}
template <class Float>
constexpr bool IsFiniteAndNotNegative(Float value) noexcept {
  return IsFiniteAndPositive(value) || IsZero(value);
}

/// a < b; false if either is NaN.
constexpr bool IsLess(float a, float b) noexcept {
  const auto rank = [](float x) {
    return static_cast<std::int32_t>(MagnitudeBits(x)) * (HasSignBit(x) ? -1 : 1);
  };
  return rank(a) < rank(b) && !IsNaN(a) && !IsNaN(b);
}

#if defined(__CUDA_ARCH__)
// Under -ftz=true the operator would take a subnormal for zero.
template <>
constexpr float Min(float a, float b) noexcept {
  return IsLess(b, a) ? b : a;
}
template <>
constexpr float Max(float a, float b) noexcept {
  return IsLess(a, b) ? b : a;
}
#endif

/// CPUs differ in the sign and payload of a NaN that they make, so a result is given this one.
constexpr float WithOneNaN(float value) noexcept {
  return IsNaN(value) ? FloatFromBits(kQuietNaNBits) : value;
}

/// |value| = significand * 2^exponent.
struct Decomposed {
  std::uint64_t significand;
  int exponent;
};

template <class Float>
constexpr Decomposed Decompose(Float value) noexcept {
  using F = Format<Float>;
  const auto bits = MagnitudeBits(value);
  const auto field = static_cast<int>(bits >> F::kFractionBits);
  return {(bits & (F::kLeadingOne - 1)) | (field == 0 ? 0 : F::kLeadingOne),
          Max(field, 1) - F::kBias - F::kFractionBits};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
