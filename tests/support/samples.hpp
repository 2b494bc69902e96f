// Seeded data shaped like a network's, and the squared error by its definition.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/random.hpp"

enum class Sample { Bell, Relu, Relu6, Outliers, Skewed, Negative };
inline constexpr Sample kSamples[] = {Sample::Bell,     Sample::Relu,   Sample::Relu6,
                                      Sample::Outliers, Sample::Skewed, Sample::Negative};

inline std::vector<float> MakeSample(Sample sample, std::size_t count, Random& random) {
  return random.Many(count, [&] {
    float bell = 0;
    for (int i = 0; i < 12; ++i) bell += static_cast<float>(random.Word() >> 8) * 0x1p-24f - 0.5f;
    switch (sample) {
      case Sample::Bell: return bell;
      case Sample::Relu: return std::max(bell * 0.037f, 0.0f);
      case Sample::Relu6: return std::clamp(bell * 4, 0.0f, 5.93f);
      case Sample::Outliers: return random.OneIn(1000) ? bell * 40 : bell;
      case Sample::Skewed: return std::exp(bell * 0.7f) * 300 - 400;
      case Sample::Negative: break;
    }
    return -1 - bell * bell;
  });
}

inline double SquaredError(const std::vector<float>& values, qm::QuantizationParams params,
                           qm::Limits limits) {
  const auto scale = static_cast<double>(params.scale);
  const double low = limits.min - static_cast<double>(params.zero_point);
  const double high = limits.max - static_cast<double>(params.zero_point);
  double sum = 0;
  for (const float value : values) {
    const double steps = std::clamp(static_cast<double>(value) / scale, low, high);
    const auto code = static_cast<std::int64_t>(steps + (steps < 0 ? -0.5 : 0.5));
    const double error = static_cast<double>(value) - static_cast<double>(code) * scale;
    sum += error * error;
  }
  return sum;
}

inline double Decibels(double ratio) { return 10 * std::log10(ratio); }

inline double Energy(const std::vector<float>& values) {
  return SquaredError(values, {1, 0}, {0, 0});
}
