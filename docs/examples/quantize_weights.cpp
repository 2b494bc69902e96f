// Quantizes a tensor in several formats, and reports what each takes and loses.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>
#include <numeric>
#include <quantmath/quantmath.hpp>
#include <random>
#include <string>
#include <vector>

#include "read_raw.hpp"

namespace qm = quantmath;
using Floats = std::vector<float>;

constexpr const char* kUsage =
    "usage: docs/examples/run [FILE [CHANNELS]]\n"
    "Quantizes a tensor in several formats, and reports what each takes and loses.\n"
    "  FILE      a .npy, an .npz of one array, or raw float32 values in a .f32, .bin or .raw;\n"
    "            without it a tensor is made up\n"
    "  CHANNELS  the tensor's first dimension; a .npy or .npz has its own";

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

Floats ReadWeights(const std::string& path) {
  Floats weights = ReadRaw<float>(path);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (const float value = weights[i]; !std::isfinite(value)) {
      throw std::runtime_error(path + " has " + (std::isnan(value) ? "NaN" : "infinity") +
                               " at index " + std::to_string(i));
    }
  }
  return weights;
}

/// `bytes` are those of the codes and all their parameters.
void Report(const char* format, std::size_t bytes, const Floats& values, const Floats& restored,
            const qm::QuantizationParams* params = nullptr) {
  const qm::ErrorStats error = qm::MeasureError(values, restored);
  const double bits = 8 * static_cast<double>(bytes) / static_cast<double>(values.size());
  std::printf("%-22s %11.2f %14.6g %9.2f", format, bits, error.largest, error.snr_db);
  if (params != nullptr)
    std::printf(" %14.6g %11d", static_cast<double>(params->scale), params->zero_point);
  std::printf("\n");
}

template <class T>
std::size_t BytesOf(const std::vector<T>& array) {
  return array.size() * sizeof(T);
}

template <class Code>
void PerTensor(const char* format, const Floats& values, qm::QuantizationParams params) {
  constexpr std::size_t kPerUnit = std::is_same_v<Code, qm::UInt4x2> ? 2 : 1;
  std::vector<Code> codes((values.size() + kPerUnit - 1) / kPerUnit);
  Floats restored(values.size());
  qm::Quantize(values, codes, params);
  qm::Dequantize(codes, restored, params);
  Report(format, BytesOf(codes) + sizeof(params), values, restored, &params);
}

void PerChannelInt8(const Floats& values, const std::vector<std::size_t>& shape) {
  Floats scales(shape[0]);
  std::vector<std::int8_t> codes(values.size());
  qm::ChooseSymmetricPerAxis(values, scales, {}, shape, 0, {-127, 127});
  qm::QuantizePerAxis(values, codes, shape, 0, scales, {});

  Floats restored(values.size());
  qm::DequantizePerAxis(codes, restored, shape, 0, scales, {});
  Report("int8 per channel", BytesOf(codes) + BytesOf(scales), values, restored);
}

void BlockedInt4(const Floats& values, const std::vector<std::size_t>& shape) {
  Floats scales(qm::BlockCount(shape, -1, 32));
  std::vector<qm::Int4x2> codes((values.size() + 1) / 2);
  Floats restored(values.size());
  const auto report = [&](const char* format) {
    qm::QuantizeBlocked(values, codes, shape, -1, 32, scales, {});
    qm::DequantizeBlocked(codes, restored, shape, -1, 32, scales, {});
    Report(format, BytesOf(codes) + BytesOf(scales), values, restored);
  };
  qm::ChooseSymmetricBlocked(values, scales, {}, shape, -1, 32, {-7, 7});
  report("int4 in blocks of 32");
  qm::SearchScalesBlocked(values, scales, shape, -1, 32, {-8, 7});
  report("  with searched scales");
}

/// Takes the count that a block quantizer returns. Says so if it is not 0.
bool LostBlocks(const char* format, std::size_t lost) {
  if (lost != 0) std::printf("%-22s %zu blocks are too large for their scales\n", format, lost);
  return lost != 0;
}

template <class Code>
void Mx(const char* format, const Floats& values, std::size_t per_byte) {
  std::vector<Code> codes((values.size() + per_byte - 1) / per_byte);
  std::vector<qm::Float8E8M0> scales((values.size() + 31) / 32);
  Floats restored(values.size());
  if (LostBlocks(format, qm::QuantizeMx(values, codes, scales))) return;
  qm::DequantizeMx(codes, scales, restored);
  Report(format, BytesOf(codes) + BytesOf(scales), values, restored);
}

void Nvfp4(const Floats& values, float tensor_scale) {
  std::vector<qm::Float4x2> codes((values.size() + 1) / 2);
  std::vector<qm::Float8E4M3> scales((values.size() + 15) / 16);
  Floats restored(values.size());
  if (LostBlocks("NVFP4", qm::QuantizeNvfp4(values, codes, scales, tensor_scale))) return;
  qm::DequantizeNvfp4(codes, scales, restored, tensor_scale);
  Report("NVFP4", BytesOf(codes) + BytesOf(scales) + sizeof(tensor_scale), values, restored);
}

/// ggml takes whole blocks, so the last is filled with zeros.
template <class Block>
void Ggml(const char* format, const Floats& values) {
  std::vector<Block> blocks((values.size() + Block::kCount - 1) / Block::kCount);
  Floats padded = values;
  padded.resize(blocks.size() * Block::kCount);
  if (LostBlocks(format, qm::ggml::Quantize(padded, blocks))) return;
  qm::ggml::Dequantize(blocks, padded);
  padded.resize(values.size());
  Report(format, BytesOf(blocks), values, padded);
}

/// The channels are MatMulNBits' columns, so the tensor is transposed.
void MatMulNBits(const Floats& values, const std::vector<std::size_t>& shape) {
  const qm::nbits::Layout layout{shape[1], shape[0], 4, 32};
  Floats matrix(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    matrix[i % layout.k * layout.n + i / layout.k] = values[i];
  std::vector<std::uint8_t> codes(layout.CodeBytes());
  std::vector<std::uint8_t> zero_points(layout.ZeroPointBytes());
  Floats scales(layout.ScaleCount());
  Floats restored(values.size());
  const char* format = "MatMulNBits 4 by 32";
  if (LostBlocks(format, qm::nbits::Quantize(matrix, codes, scales, zero_points, layout))) return;
  qm::nbits::Dequantize(codes, scales, zero_points, restored, layout);
  Report(format, BytesOf(codes) + BytesOf(scales) + BytesOf(zero_points), matrix, restored);
}

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::any_of(arguments.begin(), arguments.end(),
                  [](const std::string& word) { return word == "--help" || word == "-h"; })) {
    std::puts(kUsage);
    return 0;
  }
  if (argc > 3) throw std::runtime_error(kUsage);
  const Floats values = argc > 1 ? ReadWeights(argv[1]) : MakeFloats();
  char* rest = nullptr;
  const std::size_t channels =
      argc > 2 ? std::strtoul(argv[2], &rest, 10) : std::gcd(values.size(), std::size_t{16});
  if (channels == 0 || values.size() % channels != 0 || (rest != nullptr && *rest != '\0')) {
    throw std::runtime_error("CHANNELS must be a number that divides the count of values, " +
                             std::to_string(values.size()));
  }
  const std::vector<std::size_t> shape{channels, values.size() / channels};

  const auto histogram = std::make_unique<qm::Histogram>();
  histogram->Add(values);
  const qm::Range range = histogram->FiniteRange();
  std::printf("back end %s; %zu x %zu values in [%g, %g]\n\n", qm::BackendName(), shape[0],
              shape[1], static_cast<double>(range.min), static_cast<double>(range.max));
  std::printf(
      "format                 bits/weight  largest error  SNR (dB)          scale  zero point\n");
  PerTensor<std::uint8_t>("uint8 asymmetric", values, qm::ChooseAsymmetric(range, {0, 255}));
  PerTensor<std::uint8_t>("  calibrated", values, qm::CalibrateAsymmetric(*histogram, {0, 255}));
  PerTensor<qm::UInt4x2>("uint4 asymmetric", values, qm::ChooseAsymmetric(range, {0, 15}));
  PerTensor<qm::UInt4x2>("  calibrated", values, qm::CalibrateAsymmetric(*histogram, {0, 15}));
  PerTensor<std::int8_t>("int8 asymmetric", values, qm::ChooseAsymmetric(range, {-128, 127}));
  PerTensor<std::int8_t>("int8 symmetric", values, qm::ChooseSymmetric(range, {-127, 127}));
  PerTensor<std::int16_t>("int16 symmetric", values, qm::ChooseSymmetric(range, {-32767, 32767}));
  PerChannelInt8(values, shape);
  BlockedInt4(values, shape);
  PerTensor<qm::Float8E4M3>("FP8 E4M3", values, qm::ChooseScale<qm::Float8E4M3>(range));
  PerTensor<qm::Float8E5M2>("FP8 E5M2", values, qm::ChooseScale<qm::Float8E5M2>(range));
  Mx<qm::Float8E4M3>("MXFP8", values, 1);
  Mx<qm::Float4x2>("MXFP4", values, 2);
  Nvfp4(values, qm::Nvfp4TensorScale(range));
  Ggml<qm::ggml::Q8_0>("ggml Q8_0", values);
  Ggml<qm::ggml::Q6_K>("ggml Q6_K", values);
  Ggml<qm::ggml::Q5_K>("ggml Q5_K", values);
  Ggml<qm::ggml::Q4_K>("ggml Q4_K", values);
  Ggml<qm::ggml::Q4_0>("ggml Q4_0", values);
  MatMulNBits(values, shape);
} catch (const std::bad_alloc&) {
  std::fprintf(stderr,
               "quantize_weights: the file is too large: a few copies of it must fit in memory\n");
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "quantize_weights: %s\n", error.what());
  return 1;
}
