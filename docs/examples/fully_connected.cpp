// Takes a float fully-connected layer with ReLU to per-channel int8, runs it in integers, and
// compares the two. The engine's own part is the loop of dot products.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <quantmath/quantmath.hpp>
#include <random>
#include <vector>

namespace qm = quantmath;

constexpr std::size_t kRows = 10;
constexpr std::size_t kDepth = 64;
constexpr std::size_t kChannels = 40;

struct FloatLayer {
  std::vector<float> weights;  // kChannels x kDepth
  std::vector<float> bias;
};

struct Int8Layer {
  std::vector<std::int8_t> weights = std::vector<std::int8_t>(kChannels * kDepth);
  std::vector<std::int32_t> bias = std::vector<std::int32_t>(kChannels);
  std::vector<qm::FixedPointMultiplier> multipliers =
      std::vector<qm::FixedPointMultiplier>(kChannels);
  qm::QuantizationParams output{};
};

std::vector<float> Run(const FloatLayer& layer, const std::vector<float>& input) {
  std::vector<float> output;
  for (std::size_t row = 0; row < kRows; ++row) {
    for (std::size_t c = 0; c < kChannels; ++c) {
      float sum = layer.bias[c];
      for (std::size_t k = 0; k < kDepth; ++k) {
        sum += input[row * kDepth + k] * layer.weights[c * kDepth + k];
      }
      output.push_back(std::max(sum, 0.0f));
    }
  }
  return output;
}

Int8Layer Convert(const FloatLayer& source, qm::QuantizationParams input,
                  qm::QuantizationParams output) {
  // A scale for each channel, raised where its weights are so small that its bias would overflow.
  std::vector<float> scales(kChannels);
  qm::ChooseSymmetricPerAxis(source.weights, scales, {}, {kChannels, kDepth}, 0, {-127, 127});
  for (std::size_t c = 0; c < kChannels; ++c) {
    scales[c] = std::max(scales[c], qm::MinWeightScale<std::int32_t>(source.bias[c], input.scale));
  }

  Int8Layer layer;
  layer.output = output;
  qm::QuantizePerAxis(source.weights, layer.weights, {kChannels, kDepth}, 0, scales, {});
  qm::QuantizeBias(source.bias, layer.bias, input.scale, scales);
  qm::FoldInputZeroPoint(layer.weights, layer.bias, input.zero_point);
  qm::QuantizeMultipliers(input.scale, scales, output.scale, layer.multipliers);
  return layer;
}

std::vector<std::int8_t> Run(const Int8Layer& layer, const std::vector<std::int8_t>& input) {
  const qm::Requantizer<std::int8_t> requantizer(
      layer.multipliers, layer.bias, layer.output.zero_point,
      qm::ActivationLimits<std::int8_t>(qm::Activation::Relu, layer.output));

  constexpr std::size_t kTileRows = 4;
  constexpr std::size_t kTileColumns = 32;
  std::vector<std::int8_t> output(kRows * kChannels);
  for (std::size_t top = 0; top < kRows; top += kTileRows) {
    for (std::size_t left = 0; left < kChannels; left += kTileColumns) {
      const std::size_t rows = std::min(kTileRows, kRows - top);
      const std::size_t columns = std::min(kTileColumns, kChannels - left);
      std::int32_t tile[kTileRows * kTileColumns] = {};
      for (std::size_t r = 0; r < rows; ++r) {
        for (std::size_t c = 0; c < columns; ++c) {
          for (std::size_t k = 0; k < kDepth; ++k) {
            tile[r * kTileColumns + c] +=
                input[(top + r) * kDepth + k] * layer.weights[(left + c) * kDepth + k];
          }
        }
      }
      const qm::ErrorCode result = requantizer.Apply(
          tile, kTileColumns, &output[top * kChannels + left], kChannels, rows, columns, left);
      if (result != qm::ErrorCode::Ok) throw qm::InvalidArgument(qm::ErrorMessage(result));
    }
  }
  return output;
}

int main() try {
  std::mt19937 random(1);
  const auto made_up = [&](std::size_t count, float mean) {
    std::vector<float> values(count);
    for (float& value : values) value = std::normal_distribution<float>(mean)(random);
    return values;
  };
  const FloatLayer layer{made_up(kChannels * kDepth, 0), made_up(kChannels, 0)};
  const std::vector<float> input = made_up(kRows * kDepth, 1);
  const std::vector<float> expected = Run(layer, input);

  // The float run is the calibration: it gives the ranges of the input and the output.
  std::vector<std::int8_t> input_codes(input.size());
  const qm::QuantizationParams input_params = qm::QuantizeDynamic(input, input_codes);
  const qm::QuantizationParams output_params =
      qm::ChooseAsymmetric(qm::FindRange(expected), qm::LimitsOf<std::int8_t>());

  std::vector<float> actual(expected.size());
  qm::Dequantize(Run(Convert(layer, input_params, output_params), input_codes), actual,
                 output_params);

  float worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    worst = std::max(worst, std::abs(actual[i] - expected[i]) / output_params.scale);
  }
  std::printf("int8 is within %.2f output steps of float\n", static_cast<double>(worst));
  return worst < 4 ? 0 : 1;
} catch (const qm::InvalidArgument& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
