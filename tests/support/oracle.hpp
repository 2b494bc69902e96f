// The runtimes' formulas in wider arithmetic and the C library. They share no code with quantmath.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/common.hpp"

namespace oracle {

/// Rounds to float. A double sum, product or quotient of floats, so rounded, is the float one.
inline double Single(double value) {
  if (std::fabs(value) >= 0x1.FFFFFFp127) return std::copysign(HUGE_VAL, value);
  const volatile auto rounded = static_cast<float>(value);
  return static_cast<double>(rounded);
}

inline double Code(double x, double s, double z, qm::ArmNN /*tag*/) {
  return Single(std::round(Single(x / s)) + z);
}
inline double Code(double x, double s, double z, qm::TfLite /*tag*/) {
  return std::round(Single(x / s)) + z;
}
inline double Code(double x, double s, double z, qm::Onnx /*tag*/) {
  return std::nearbyint(Single(x / s)) + z;
}
inline double Code(double x, double s, double z, qm::Xnnpack /*tag*/) {
  return std::nearbyint(Single(x * Single(1 / s))) + z;
}
inline double Code(double x, double s, double z, qm::PyTorch /*tag*/) {
  return Single(std::nearbyint(Single(x * Single(1 / s))) + Single(z));
}
inline double Code(double x, double s, double z, qm::AclQAsymm8 /*tag*/) {
  return std::round(Single(Single(x / s) + z));
}

template <qm::Scaling kScaling, qm::Ties kTies, qm::Offset kOffset>
double Code(double x, double s, double z, qm::Formula<kScaling, kTies, kOffset> /*tag*/) {
  const double steps = Single(kScaling == qm::Scaling::Divide ? x / s : x * Single(1 / s));
  const double early = kOffset == qm::Offset::BeforeRounding ? z : 0;
  const double sum = Single(steps + early);
  return (kTies == qm::Ties::Away ? std::round(sum) : std::nearbyint(sum)) + (z - early);
}

template <class Convention>
std::int32_t Quantize(float value, qm::QuantizationParams params, Convention convention,
                      qm::Limits limits) {
  if (params.scale == 0) return std::clamp(params.zero_point, limits.min, limits.max);
  const double code = Code(static_cast<double>(value), static_cast<double>(params.scale),
                           params.zero_point, convention);
  return static_cast<std::int32_t>(
      std::clamp<double>(std::isnan(code) ? params.zero_point : code, limits.min, limits.max));
}

inline float Dequantize(std::int32_t code, qm::QuantizationParams params) {
  const double steps = Single(static_cast<double>(code) - params.zero_point);
  return static_cast<float>(Single(steps * static_cast<double>(params.scale)));
}

inline qm::Range FindRange(const std::vector<float>& values) {
  if (values.empty()) return {0, 0};
  if (std::any_of(values.begin(), values.end(), IsNaN)) return {NaN(), NaN()};
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  return {*least + 0.0f, *greatest + 0.0f};
}

/// TFLite's QuantizeMultiplier.
inline qm::FixedPointMultiplier Multiplier(double real) {
  int shift = 0;
  const std::int64_t rounded = std::llround(std::ldexp(std::frexp(real, &shift), 31));
  if (rounded > INT32_MAX) return {1 << 30, shift + 1};
  return shift < -31 ? qm::FixedPointMultiplier{0, 0}
                     : qm::FixedPointMultiplier{static_cast<std::int32_t>(rounded), shift};
}

inline std::int32_t Clamp(std::int64_t value, qm::Limits limits = {INT32_MIN, INT32_MAX}) {
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, limits.min, limits.max));
}

/// value / 2^bits, by quotient and remainder; ties go up, or else away from zero.
inline std::int64_t Divide(std::int64_t value, int bits, bool ties_up = true) {
  const std::int64_t divisor = std::int64_t{1} << bits;
  const std::int64_t twice_rest = 2 * (value % divisor);
  if (twice_rest >= divisor) return value / divisor + 1;
  return value / divisor - (twice_rest < -divisor || (twice_rest == -divisor && !ties_up) ? 1 : 0);
}

inline std::int32_t Rescale(std::int64_t x, qm::FixedPointMultiplier m,
                            qm::SingleRounding /*tag*/) {
  return Clamp(Divide(x * m.multiplier, 31 - m.shift));
}
inline std::int32_t RescaleTwice(std::int64_t x, qm::FixedPointMultiplier m, bool ties_up) {
  if (m.shift >= 0) return Rescale(x, m, qm::kSingleRounding);
  return Clamp(Divide(Divide(x * m.multiplier, 31), -m.shift, ties_up));
}
inline std::int32_t Rescale(std::int64_t x, qm::FixedPointMultiplier m,
                            qm::DoubleRounding /*tag*/) {
  return RescaleTwice(x, m, false);
}
inline std::int32_t Rescale(std::int64_t x, qm::FixedPointMultiplier m,
                            qm::DoubleRoundingUp /*tag*/) {
  return RescaleTwice(x, m, true);
}
/// For values of up to 48 bits.
inline std::int32_t Rescale(std::int64_t x, qm::FixedPointMultiplier m,
                            qm::WideAccumulator /*tag*/) {
  const std::int64_t product = x * std::min<std::int64_t>(Divide(m.multiplier, 16), 32767);
  return Clamp(m.shift < 15 ? Divide(product, 15 - m.shift)
                            : Clamp(product) * (std::int64_t{1} << (m.shift - 15)));
}
inline std::int32_t Rescale(std::int64_t x, float m, qm::FloatMultiplier /*tag*/) {
  const double product = Single(Single(static_cast<double>(x)) * static_cast<double>(m));
  return static_cast<std::int32_t>(
      std::clamp<double>(std::nearbyint(product), INT32_MIN, INT32_MAX));
}

inline std::int32_t Rescale(std::int64_t x, double m, qm::DoubleMultiplier /*tag*/) {
  return static_cast<std::int32_t>(
      std::clamp<double>(std::round(static_cast<double>(x) * m), INT32_MIN, INT32_MAX));
}

template <class Multiplier, class Rule>
std::int32_t Requantize(std::int64_t x, Multiplier m, std::int32_t zero_point, Rule rule,
                        qm::Limits limits) {
  return Clamp(std::int64_t{Rescale(x, m, rule)} + zero_point, limits);
}

}  // namespace oracle
