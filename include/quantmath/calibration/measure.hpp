// How far restored values are from the originals.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/array_types.hpp"
#include "quantmath/core/real.hpp"

namespace quantmath {

struct ErrorStats {
  double largest;       ///< The greatest |value - restored|.
  double mean_squared;  ///< The mean of (value - restored)^2.
  double snr_db;        ///< 10 log10(sum of value^2 / sum of (value - restored)^2).
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline double Decibels(Real signal, Real noise) noexcept {
  constexpr std::uint64_t kInfinity = Format<double>::kInfinity;
  if (IsZero(noise.value)) return BitCast<double>(HideBits(kInfinity));
  if (IsZero(signal.value)) return BitCast<double>(HideBits(kInfinity | Format<double>::kSign));
  constexpr double kDecibelsPerDoubling = 3.010299956639812_d;
  return (BinaryLogarithm(signal / noise) * kDecibelsPerDoubling).value;
}

template <class = void>
ErrorStats MeasureError(const Source<float>& values, const Source<float>& restored) {
  const std::size_t total = values.array.size();
  CheckPointer(kEnforce, "values", values.array);
  CheckSize(kEnforce, "restored", restored.array, total, ", like values");
  EnforceSameOrder("values", values.array, "restored", restored.array);
  Real largest = 0;
  Real signal = 0;
  Real noise = 0;
  constexpr std::size_t kStep = Min<std::size_t>(kStripLength, 256);
  for (std::size_t first = 0; first < total; first += kStep) {
    const std::size_t count = Min(kStep, total - first);
    float room[2][kStep];
    const float* originals = values.Read(first, count, room[0]);
    const float* others = restored.Read(first, count, room[1]);
    for (std::size_t i = 0; i < count; ++i) {
      const float value = LoadNumber(originals + i);
      const float other = LoadNumber(others + i);
      if (!IsFinite(value) || !IsFinite(other)) {
        const double nan = ToDouble(FloatFromBits(kQuietNaNBits));
        return {nan, nan, nan};
      }
      const Real error = Real(value) - other;
      largest = Max(largest, Absolute(error));
      signal += Square(value);
      noise += Square(error);
    }
  }
  return {largest.value, (noise / RealOf(Max<std::size_t>(total, 1))).value,
          Decibels(signal, noise)};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Compares two arrays of one size, each of any type that FindRange takes; the sums are in double.
/// With no error, as for no values, snr_db is infinite. A value that is not finite makes all three
/// NaN.
template <class Values = detail::NotAnArray, class Restored = detail::NotAnArray>
ErrorStats MeasureError(const Values& values, const Restored& restored) {
  if constexpr (detail::AssertFloats<const Values>()) {
    if constexpr (detail::AssertFloats<const Restored>())
      return detail::MeasureError(detail::EnforceSource(values),
                                  detail::EnforceSource(restored, "restored"));
  }
  return {};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
