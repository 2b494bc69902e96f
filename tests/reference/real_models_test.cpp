// Trained models, against the hashes that the real runtimes gave.
#include <array>
#include <cmath>
#include <fstream>

#include "support/layers.hpp"

namespace {

template <class T>
void CheckHash(const std::vector<T>& elements, const std::string& expected) {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  const auto* bytes = reinterpret_cast<const unsigned char*>(elements.data());
  for (std::size_t i = 0; i < elements.size() * sizeof(T); ++i) {
    hash = (hash ^ bytes[i]) * 0x100000001B3;
  }
  CHECK(hash == std::stoull(expected, nullptr, 16));
}

template <class Code, class Convention>
void CheckWeights(const std::vector<float>& weights, const Row& row, const char* scheme,
                  qm::QuantizationParams params, Convention convention) {
  CAPTURE(row.text);
  REQUIRE(row.words[1] == scheme);
  CHECK(Bits(qm::FindRange(weights).min) == Bits(row.Float(2)));
  CHECK(Bits(qm::FindRange(weights).max) == Bits(row.Float(3)));
  CHECK(Bits(params.scale) == Bits(row.Float(4)));
  CHECK(params.zero_point == row.Int(5));
  std::vector<Code> codes(weights.size());
  qm::Quantize(weights, codes, params, convention);
  CheckHash(codes, row.words[6]);
  std::vector<float> restored(weights.size());
  qm::Dequantize(codes, restored, params);
  CheckHash(restored, row.words[7]);
}

/// Height, width and channels.
std::array<int, 3> ShapeIn(const Record& layer, const char* key) {
  return {layer.at(key).Int(0), layer.at(key).Int(1), layer.at(key).Int(2)};
}

/// For each output, the sum of term(channel, tap, pixel) over the window's pixels in the input.
template <class Term>
std::vector<std::int32_t> SumWindows(const Record& layer, const std::vector<std::int8_t>& input,
                                     Term term) {
  const auto in = ShapeIn(layer, "input_shape");
  const auto out = ShapeIn(layer, "output_shape");
  const int kernel_width = layer.at("kernel").Int(1);
  const int taps = layer.at("kernel").Int(0) * kernel_width;
  const int stride = layer.at("stride").Int(0);
  const int top = layer.at("pad_top").Int(0);
  const int left = layer.at("pad_left").Int(0);
  std::vector<std::int32_t> sums;
  for (int position = 0; position < out[0] * out[1]; ++position) {
    for (int channel = 0; channel < out[2]; ++channel) {
      std::int32_t sum = 0;
      for (int tap = 0; tap < taps; ++tap) {
        const int y = position / out[1] * stride - top + tap / kernel_width;
        const int x = position % out[1] * stride - left + tap % kernel_width;
        const int offset = (y * in[1] + x) * in[2];
        if (y >= 0 && y < in[0] && x >= 0 && x < in[1]) {
          sum += term(channel, tap, input.data() + offset);
        }
      }
      sums.push_back(sum);
    }
  }
  return sums;
}

std::vector<std::int8_t> RunLayer(const Record& layer, const std::vector<std::int8_t>& input) {
  const std::string& op = layer.at("op").words[0];
  const int taps = layer.at("kernel").Int(0) * layer.at("kernel").Int(1);
  if (op == "average_pool") {
    auto sums = SumWindows(layer, input, [](int channel, int /*tap*/, const std::int8_t* pixel) {
      return pixel[channel];
    });
    for (auto& sum : sums) sum = (sum + (sum < 0 ? -taps : taps) / 2) / taps;
    return AsCodes<std::int8_t>(sums);
  }
  const auto weight_list = layer.at("weights").Numbers<std::int8_t>();
  const std::int8_t* weights = weight_list.data();
  const int zero_point = ParamsIn(layer, "input").zero_point;
  const int depth = ShapeIn(layer, "input_shape")[2];
  const int channels = ShapeIn(layer, "output_shape")[2];
  const bool depthwise = op == "depthwise";
  const auto sums = SumWindows(layer, input, [&](int channel, int tap, const std::int8_t* pixel) {
    if (depthwise) {
      return (pixel[channel / (channels / depth)] - zero_point) * weights[tap * channels + channel];
    }
    int sum = 0;
    for (int k = 0; k < depth; ++k) {
      sum += (pixel[k] - zero_point) * weights[(channel * taps + tap) * depth + k];
    }
    return sum;
  });
  std::vector<std::int8_t> output(sums.size());
  qm::RequantizePerChannel(sums, output, MultipliersIn(layer, qm::Precision::Double),
                           layer.at("bias").Numbers<std::int32_t>(),
                           ParamsIn(layer, "output").zero_point,
                           ActivationLimitsIn<std::int8_t>(layer));
  return output;
}

}  // namespace

TEST_CASE("A ResNet's weights quantize as in Arm NN, ONNX Runtime and PyTorch") {
  std::vector<float> weights(77360);
  std::ifstream file(REAL_MODELS_DIR "/weights.f32", std::ios::binary);
  REQUIRE(file.read(reinterpret_cast<char*>(weights.data()),
                    static_cast<std::streamsize>(weights.size() * sizeof(float))));
  const qm::Range range = qm::FindRange(weights);
  const auto rows = ReadRows("weights", 6, REAL_MODELS_DIR);
  CheckWeights<std::uint8_t>(weights, rows[0], "qasymm_u8", qm::ChooseAsymmetric(range, {0, 255}),
                             qm::kArmNN);
  CheckWeights<std::int8_t>(weights, rows[1], "qasymm_s8", qm::ChooseAsymmetric(range, {-128, 127}),
                            qm::kArmNN);
  CheckWeights<std::int8_t>(weights, rows[2], "qsymm_s8", qm::ChooseSymmetric(range, {-128, 127}),
                            qm::kArmNN);
  CheckWeights<std::int16_t>(weights, rows[3], "qsymm_s16",
                             qm::ChooseSymmetric(range, {-32768, 32767}), qm::kArmNN);
  CheckWeights<std::uint8_t>(weights, rows[4], "dynamic_uint8",
                             qm::ChooseAsymmetric(range, {0, 255}, qm::kOnnx), qm::kOnnx);
  CheckWeights<std::int8_t>(weights, rows[5], "affine_int8",
                            qm::ChooseAsymmetric(range, {-128, 127}, qm::kPyTorch), qm::kPyTorch);
}

TEST_CASE("Every layer of the person detector equals TFLite's") {
  const auto layers = ReadRecords("person_detect", 29, REAL_MODELS_DIR);
  for (const Record& run : ReadRecords("person_detect_runs", 2, REAL_MODELS_DIR)) {
    auto tensor = run.at("input").Numbers<std::int8_t>();
    for (std::size_t i = 0; i < layers.size(); ++i) {
      CAPTURE(i);
      tensor = RunLayer(layers[i], tensor);
      CheckHash(tensor, run.at("hashes").words.at(i));
    }
    CHECK(FirstDifference(tensor, run.at("output").Numbers<std::int8_t>()) == kNone);
  }
}
