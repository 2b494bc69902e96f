// Doubles for longer formulas, which give the same bits on every CPU and under any flags.
#pragma once

#include <cstdint>

#include "quantmath/core/arithmetic.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A double whose operators are Sum, Difference, Product and Quotient.
struct Real {
  constexpr Real(double number = 0) noexcept : value(number) {}
  constexpr Real(float number) noexcept : value(ToDouble(number)) {}
  template <class Int, std::enable_if_t<std::is_integral_v<Int> && sizeof(Int) <= 4, int> = 0>
  constexpr Real(Int number) noexcept : value(number) {}

  friend constexpr Real operator+(Real a, Real b) noexcept { return Sum(a.value, b.value); }
  friend constexpr Real operator-(Real a, Real b) noexcept { return Difference(a.value, b.value); }
  friend constexpr Real operator*(Real a, Real b) noexcept { return Product(a.value, b.value); }
  friend constexpr Real operator/(Real a, Real b) noexcept { return Quotient(a.value, b.value); }
  friend constexpr bool operator<(Real a, Real b) noexcept { return a.value < b.value; }
  constexpr Real operator-() const noexcept { return -value; }
  constexpr Real& operator+=(Real other) noexcept { return *this = *this + other; }

  double value;
};

/// Exact up to 2^53.
template <class Int>
constexpr Real RealOf(Int whole) noexcept {
  return static_cast<double>(whole);
}

constexpr Real Square(Real x) noexcept { return x * x; }
constexpr Real Absolute(Real x) noexcept { return Max(x, -x); }

/// The doubles around this one are whole, so a sum with it rounds.
inline constexpr double kWholeDoubles = 0x1.8p52_d;

/// The whole number in [low, high] that is nearest to x.
constexpr Real NearestWithin(Real x, Real low, Real high) noexcept {
  return Clamp(x, low, high) + kWholeDoubles - kWholeDoubles;
}

/// log2 of a normal positive number. Squaring doubles a logarithm, and so brings out its next bit.
constexpr Real BinaryLogarithm(Real x) noexcept {
  const Decomposed parts = Decompose(x.value);
  Real logarithm = parts.exponent + Format<double>::kFractionBits;
  Real rest = RealOf(parts.significand) * 0x1p-52_d;
  Real bit = 1;
  for (int i = 0; i < Format<double>::kFractionBits; ++i) {
    rest = Square(rest);
    bit = bit * 0.5_d;
    if (rest < 2) continue;
    rest = rest * 0.5_d;
    logarithm += bit;
  }
  return logarithm;
}

inline constexpr double kLogOfTwo = 0.693147180559945309417_d;

/// e^x to within two units of its last place, for |x| <= 700. It is 2^k * e^rest, where the rest is
/// small enough for 14 terms of Taylor's series. The first part of log 2 times k is exact.
constexpr Real NaturalExponential(Real x) noexcept {
  const Real k = NearestWithin(x / kLogOfTwo, -1022, 1023);
  const Real rest = x - k * 0x1.62E42FEp-1_d - k * 0x1.F473DE6AF278Fp-30_d;
  Real power = 1;
  for (int n = 13; n > 0; --n) power = 1 + power * rest / n;
  return power * BitCast<double>(static_cast<std::uint64_t>(k.value + 1023) << 52);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
