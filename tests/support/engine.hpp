// An int8 engine for the trained networks. It has only loops, products and sums: every rounding,
// shift and clamp is quantmath's. It does without Catch2, so that it also runs on a Cortex-M4.
// Its Runtime is TfLite for the reference kernels, or Xnnpack for the default interpreter.
#pragma once

#include "support/layers.hpp"

namespace engine {

using Codes = std::vector<std::int8_t>;
using Sums = std::vector<std::int32_t>;

/// A layer's sizes. A fully connected one is a convolution of one tap on one pixel.
struct Geometry {
  explicit Geometry(const Record& layer)
      : height(layer.at("input_shape").Int(0)),
        width(layer.at("input_shape").Int(1)),
        depth(layer.at("input_shape").Int(2)),
        rows(layer.at("output_shape").Int(0)),
        columns(layer.at("output_shape").Int(1)),
        channels(layer.at("output_shape").Int(2)) {
    if (layer.count("kernel") == 0) return;
    kernel_width = layer.at("kernel").Int(1);
    taps = layer.at("kernel").Int(0) * kernel_width;
    const Row& strides = layer.at("stride");
    row_stride = strides.Int(0);
    column_stride = strides.Int(strides.words.size() - 1);
    top = layer.at("pad_top").Int(0);
    left = layer.at("pad_left").Int(0);
  }

  std::int32_t height, width, depth, rows, columns, channels;
  std::int32_t kernel_width = 1, taps = 1, row_stride = 1, column_stride = 1, top = 0, left = 0;
};

/// For each output, the sum of term(channel, tap, offset of the pixel) over the taps inside the
/// input.
template <class Term>
Sums SumWindows(const Geometry& g, Term term) {
  Sums sums;
  for (std::int32_t position = 0; position < g.rows * g.columns; ++position) {
    for (std::int32_t channel = 0; channel < g.channels; ++channel) {
      std::int32_t sum = 0;
      for (std::int32_t tap = 0; tap < g.taps; ++tap) {
        const std::int32_t y = position / g.columns * g.row_stride - g.top + tap / g.kernel_width;
        const std::int32_t x =
            position % g.columns * g.column_stride - g.left + tap % g.kernel_width;
        if (y >= 0 && y < g.height && x >= 0 && x < g.width)
          sum += term(channel, tap, (y * g.width + x) * g.depth);
      }
      sums.push_back(sum);
    }
  }
  return sums;
}

template <class Code>
std::vector<Code> AveragePool(const Record& layer, const std::vector<Code>& input) {
  const Geometry g(layer);
  const Code* codes = input.data();
  Sums sums = SumWindows(g, [&](std::int32_t channel, std::int32_t /*tap*/, std::int32_t pixel) {
    return codes[pixel + channel];
  });
  const Sums counts = SumWindows(g, [](auto... /*where*/) { return 1; });
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = qm::RoundingDivide(sums[i], counts[i]);
  std::vector<Code> output(sums.size());
  qm::Requantize(sums, output, qm::QuantizeMultiplier(1), 0, ActivationLimitsIn<Code>(layer));
  return output;
}

template <class Runtime>
Codes Convolve(const Record& layer, const Codes& input) {
  const Geometry g(layer);
  const std::string& op = layer.at("op").words[0];
  const Codes weight_list = layer.at("weights").Numbers<std::int8_t>();
  const std::int8_t* weights = weight_list.data();
  const std::int8_t* codes = input.data();
  const std::int32_t zero_point = ParamsIn(layer, "input").zero_point;
  const bool depthwise = op == "depthwise";
  const Sums sums = SumWindows(g, [&](std::int32_t channel, std::int32_t tap, std::int32_t pixel) {
    if (depthwise)
      return (codes[pixel + channel / (g.channels / g.depth)] - zero_point) *
             weights[tap * g.channels + channel];
    std::int32_t sum = 0;
    for (std::int32_t k = 0; k < g.depth; ++k)
      sum += (codes[pixel + k] - zero_point) * weights[(channel * g.taps + tap) * g.depth + k];
    return sum;
  });
  Codes output(sums.size());
  const Sums bias = layer.at("bias").Numbers<std::int32_t>();
  const qm::QuantizationParams out = ParamsIn(layer, "output");
  const qm::Limits limits = ActivationLimitsIn<std::int8_t, Runtime>(layer);
  if constexpr (std::is_same_v<Runtime, qm::Xnnpack>) {
    std::vector<float> multipliers(bias.size());
    qm::QuantizeMultipliers(ParamsIn(layer, "input").scale, layer.at("weights_scale").Floats(),
                            out.scale, multipliers);
    qm::RequantizePerChannel(sums, output, multipliers, bias, out.zero_point, qm::kFloatMultiplier,
                             limits);
  } else {
    const auto precision = op == "fully_connected" ? qm::Precision::Mixed : qm::Precision::Double;
    qm::RequantizePerChannel(sums, output, MultipliersIn(layer, precision), bias, out.zero_point,
                             limits);
  }
  return output;
}

/// Tensor 0 is the network's input, and the others are the outputs of the layers so far.
template <class Runtime>
Codes RunLayer(const Record& layer, const std::vector<Codes>& tensors) {
  const std::string& op = layer.at("op").words[0];
  const Codes& input =
      layer.count("inputs") == 0 ? tensors.back() : tensors.at(layer.at("inputs").Size(0));
  if (op == "reshape") return input;
  if (op == "average_pool") return AveragePool(layer, input);
  Codes output(input.size());
  if (op == "add") {
    qm::ops::Add<std::int8_t, Runtime>(ParamsIn(layer, "input1"), ParamsIn(layer, "input2"),
                                       ParamsIn(layer, "output"),
                                       ActivationLimitsIn<std::int8_t, Runtime>(layer))
        .Apply(input, tensors.at(layer.at("inputs").Size(1)), output);
  } else if (op == "softmax") {
    qm::ops::Softmax<std::int8_t, std::int8_t, Runtime>(ParamsIn(layer, "input").scale,
                                                        layer.at("beta").Float(0))
        .Apply(input, output, input.size());
  } else {
    output = Convolve<Runtime>(layer, input);
  }
  return output;
}

struct Network {
  const char* name;
  std::size_t operators;
};

/// The input of person_detect_end is the output of person_detect.
inline constexpr Network kNetworks[] = {
    {"resnet8", 16}, {"ds_cnn", 13}, {"person_detect", 29}, {"person_detect_end", 2}};

/// Runs both recorded inputs. Returns "equal", or where a result first differs from the `answers`.
template <class Runtime>
std::string Compare(const std::vector<Record>& layers, const std::vector<Record>& inputs,
                    const std::vector<Record>& answers) {
  for (std::size_t run = 0; run < inputs.size(); ++run) {
    std::vector<Codes> tensors{inputs[run].at("input").Numbers<std::int8_t>()};
    for (std::size_t i = 0; i < layers.size(); ++i) {
      tensors.push_back(RunLayer<Runtime>(layers[i], tensors));
      if (HashOf(tensors.back()) != answers.at(run).at("hashes").words.at(i))
        return "differs at operator " + std::to_string(i + 1);
    }
    if (tensors.back() != answers.at(run).at("output").Numbers<std::int8_t>())
      return "differs in its output";
  }
  return "equal";
}

/// Compares with TFLite's reference kernels.
inline std::string Compare(const Network& network, const std::string& folder) {
  const auto runs = ReadRecords(network.name + std::string("_runs"), 2, folder);
  return Compare<qm::TfLite>(ReadRecords(network.name, network.operators, folder), runs, runs);
}

}  // namespace engine
