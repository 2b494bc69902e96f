// Quantizes a tensor under several schemes, and reports what each loses.
//
//   quantize_weights [FILE [CHANNELS]]
//
// FILE holds raw float32 values; without it a tensor is made up. CHANNELS is its first dimension.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <quantmath/quantmath.hpp>
#include <random>
#include <string>
#include <vector>

namespace qm = quantmath;
using Floats = std::vector<float>;

Floats ReadFloats(const std::string& path) {
  std::error_code error;
  const auto bytes = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error("cannot read " + path + ": " + error.message());
  if (bytes == 0) throw std::runtime_error(path + " is empty");
  if (bytes % sizeof(float) != 0) {
    throw std::runtime_error(path + " is truncated: its size is not a multiple of 4 bytes");
  }
  Floats values(static_cast<std::size_t>(bytes / sizeof(float)));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(bytes))) {
    throw std::runtime_error("cannot read " + path);
  }
  const auto bad =
      std::find_if(values.begin(), values.end(), [](float x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    throw std::runtime_error(path + " has " + (std::isnan(*bad) ? "NaN" : "infinity") +
                             " at index " + std::to_string(bad - values.begin()));
  }
  return values;
}

/// 16 channels of unequal spread, as trained weights have.
Floats MakeFloats() {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  Floats values;
  for (int channel = 1; channel <= 16; ++channel) {
    for (int i = 0; i < 1024; ++i) values.push_back(normal(random) / static_cast<float>(channel));
  }
  return values;
}

void Report(const char* scheme, const Floats& scales, std::int32_t zero_point, const Floats& values,
            const Floats& restored) {
  double largest = 0;
  double signal = 0;
  double noise = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<double>(values[i]);
    const double error = static_cast<double>(restored[i]) - value;
    largest = std::max(largest, std::abs(error));
    signal += value * value;
    noise += error * error;
  }
  const double decibels = noise == 0 ? HUGE_VAL : 10 * std::log10(signal / noise);
  std::printf("%-20s %7zu %14.6g %11d %14.6g %9.2f\n", scheme, scales.size(),
              static_cast<double>(qm::FindRange(scales).max), zero_point, largest, decibels);
}

template <class Code>
void PerTensor(const char* scheme, const Floats& values, qm::QuantizationParams params) {
  std::vector<Code> codes(values.size());
  Floats restored(values.size());
  qm::Quantize(values, codes, params);
  qm::Dequantize(codes, restored, params);
  Report(scheme, {params.scale}, params.zero_point, values, restored);
}

void PerChannelInt8(const Floats& values, const std::vector<std::size_t>& shape) {
  Floats scales(shape[0]);
  std::vector<std::int8_t> codes(values.size());
  qm::ChooseSymmetricPerAxis(values, scales, {}, shape, 0, {-127, 127});
  qm::QuantizePerAxis(values, codes, shape, 0, scales, {});

  Floats restored(values.size());
  qm::DequantizePerAxis(codes, restored, shape, 0, scales, {});
  Report("int8 per channel", scales, 0, values, restored);
}

void BlockedInt4(const Floats& values, const std::vector<std::size_t>& shape) {
  Floats scales(qm::BlockCount(shape, -1, 32));
  std::vector<qm::Int4x2> codes((values.size() + 1) / 2);
  qm::ChooseSymmetricBlocked(values, scales, {}, shape, -1, 32, {-7, 7});
  qm::QuantizeBlocked(values, codes, shape, -1, 32, scales, {});

  Floats restored(values.size());
  qm::DequantizeBlocked(codes, restored, shape, -1, 32, scales, {});
  Report("int4 in blocks of 32", scales, 0, values, restored);
}

int main(int argc, char** argv) try {
  if (argc > 3) throw std::runtime_error("usage: quantize_weights [FILE [CHANNELS]]");
  const Floats values = argc > 1 ? ReadFloats(argv[1]) : MakeFloats();
  char* rest = nullptr;
  const std::size_t channels =
      argc > 2 ? std::strtoul(argv[2], &rest, 10) : std::gcd(values.size(), std::size_t{16});
  if (channels == 0 || values.size() % channels != 0 || (rest != nullptr && *rest != '\0')) {
    throw std::runtime_error("CHANNELS must be a number that divides the count of values, " +
                             std::to_string(values.size()));
  }
  const std::vector<std::size_t> shape{channels, values.size() / channels};

  const qm::Range range = qm::FindRange(values);
  std::printf("back end %s; %zu x %zu values in [%g, %g]\n\n", qm::BackendName(), shape[0],
              shape[1], static_cast<double>(range.min), static_cast<double>(range.max));
  std::printf("scheme                scales  largest scale  zero point  largest error  SNR (dB)\n");
  PerTensor<std::uint8_t>("uint8 asymmetric", values, qm::ChooseAsymmetric(range, {0, 255}));
  PerTensor<std::int8_t>("int8 asymmetric", values, qm::ChooseAsymmetric(range, {-128, 127}));
  PerTensor<std::int8_t>("int8 symmetric", values, qm::ChooseSymmetric(range, {-127, 127}));
  PerTensor<std::int16_t>("int16 symmetric", values, qm::ChooseSymmetric(range, {-32767, 32767}));
  PerChannelInt8(values, shape);
  BlockedInt4(values, shape);
} catch (const std::exception& error) {
  std::fprintf(stderr, "quantize_weights: %s\n", error.what());
  return 1;
}
