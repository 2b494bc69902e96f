// Whole layers recorded from TFLite's reference kernels and from ONNX Runtime.
#include "support/layers.hpp"

#include "support/report.hpp"

namespace {

/// The dot products of a dense layer, with the input's zero point folded into the bias.
template <class Code, class Accumulator, class Multipliers, class Rule>
void CheckDenseLayer(const Record& layer, const Multipliers& multipliers, Rule rule) {
  const std::size_t depth = layer.at("depth").Size(0);
  const std::size_t channels = layer.at("channels").Size(0);
  const auto input = layer.at("input").Numbers<Accumulator>();
  auto weights = layer.at("weights").Numbers<std::int16_t>();
  const std::int32_t weight_zero_point = ParamsIn(layer, "weights").zero_point;
  for (auto& weight : weights) weight = static_cast<std::int16_t>(weight - weight_zero_point);
  auto bias = layer.at("bias").Numbers<Accumulator>();
  qm::FoldInputZeroPoint(weights, bias, ParamsIn(layer, "input").zero_point);

  std::vector<Accumulator> sums(layer.at("rows").Size(0) * channels);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (std::size_t k = 0; k < depth; ++k) {
      sums[i] += input[i / channels * depth + k] * weights[i % channels * depth + k];
    }
  }
  std::vector<Code> output(sums.size());
  qm::RequantizePerChannel(sums, output, multipliers, bias, ParamsIn(layer, "output").zero_point,
                           rule, ActivationLimitsIn<Code>(layer));
  CAPTURE(layer.at("output").text);
  CHECK(FirstDifference(output, layer.at("output").Numbers<Code>()) == kNone);
}

template <class In, class Out>
void CheckConversion(const Record& layer) {
  const auto expected = layer.at("output").Numbers<Out>();
  std::vector<Out> output(expected.size());
  qm::ConvertQuantized(layer.at("input").Numbers<In>(), output, ParamsIn(layer, "input"),
                       ParamsIn(layer, "output"));
  CAPTURE(layer.at("output").text);
  CHECK(FirstDifference(output, expected) == kNone);
}

}  // namespace

TEST_CASE("FULLY_CONNECTED is mixed precision with double rounding") {
  for (const Record& layer : ReadRecords("layer_fully_connected_int8", 48)) {
    CountAnswers("TFLite");
    CheckDenseLayer<std::int8_t, std::int32_t>(layer, MultipliersIn(layer, qm::Precision::Mixed),
                                               qm::kDoubleRounding);
  }
  for (const Record& layer : ReadRecords("layer_fully_connected_uint8", 48)) {
    CountAnswers("TFLite");
    CheckDenseLayer<std::uint8_t, std::int32_t>(
        layer, MultipliersIn(layer, qm::Precision::Mixed)[0], qm::kDoubleRounding);
  }
}

TEST_CASE("CONV_2D is double precision, with wide accumulators for int16") {
  for (const Record& layer : ReadRecords("layer_conv_int8", 48)) {
    CountAnswers("TFLite");
    CheckDenseLayer<std::int8_t, std::int32_t>(layer, MultipliersIn(layer, qm::Precision::Double),
                                               qm::kDoubleRounding);
  }
  for (const Record& layer : ReadRecords("layer_conv_int16", 48)) {
    CountAnswers("TFLite");
    CheckDenseLayer<std::int16_t, std::int64_t>(layer, MultipliersIn(layer, qm::Precision::Double),
                                                qm::kWideAccumulator);
  }
}

TEST_CASE("QLinearConv is float precision with a float multiplier") {
  for (const Record& layer : ReadRecords("layer_onnx_conv_uint8", 32)) {
    CountAnswers("ONNX Runtime");
    std::vector<float> multipliers = layer.at("weights_scale").Floats();
    for (float& scale : multipliers) {
      scale = static_cast<float>(qm::EffectiveScale(ParamsIn(layer, "input").scale, scale,
                                                    ParamsIn(layer, "output").scale,
                                                    qm::Precision::Float));
    }
    CheckDenseLayer<std::uint8_t, std::int32_t>(layer, multipliers, qm::kFloatMultiplier);
  }
}

TEST_CASE("ConvertQuantized is TFLite's QUANTIZE between integer types") {
  const std::map<std::string, void (*)(const Record&)> checks{
      {"int8 int8", CheckConversion<std::int8_t, std::int8_t>},
      {"int8 uint8", CheckConversion<std::int8_t, std::uint8_t>},
      {"uint8 int8", CheckConversion<std::uint8_t, std::int8_t>},
      {"int16 int8", CheckConversion<std::int16_t, std::int8_t>},
      {"int16 int16", CheckConversion<std::int16_t, std::int16_t>}};
  for (const Record& layer : ReadRecords("layer_requantize", 80)) {
    CountAnswers("TFLite");
    checks.at(layer.at("input_type").words[0] + " " + layer.at("output_type").words[0])(layer);
  }
}
