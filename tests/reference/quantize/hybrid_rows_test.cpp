// The recorded rows of TFLite's dynamic-range layers and converter, and of PyTorch's tokens.
#include "support/common.hpp"
#include "support/records.hpp"
#include "support/report.hpp"

namespace {

struct QuantizedRows {
  QuantizedRows(const Record& test, std::size_t rows) : scales(rows), zero_points(rows) {
    const std::vector<float> values = test.at("input").Floats();
    codes.resize(values.size());
    const std::size_t shape[] = {rows, values.size() / rows};
    const auto asymmetric = [&](auto tag) {
      return qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, shape, tag);
    };
    const auto symmetric = [&](auto tag) {
      return qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, zero_points, shape, tag);
    };
    const std::string& scheme = test.at("scheme").words[0];
    CountAnswers(scheme == "token" ? "PyTorch" : "TFLite");
    const std::size_t unusual = scheme == "token"               ? asymmetric(qm::kPyTorchDecomposed)
                                : scheme == "hybrid_asymmetric" ? asymmetric(qm::kTfLiteHybrid)
                                : scheme == "dynamic_range"     ? symmetric(qm::kTfLiteDynamicRange)
                                                                : symmetric(qm::kTfLiteHybrid);
    REQUIRE(unusual == 0);
  }

  std::vector<std::int8_t> codes;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
};

}  // namespace

TEST_CASE("Hybrid rows, the converter's weights, and PyTorch's asymmetric tokens") {
  for (const Record& test : ReadRecords("rt_rows", 180)) {
    CAPTURE(test.at("scheme").text, test.at("input").text);
    const QuantizedRows row(test, 1);
    REQUIRE_SAME(row.scales[0], test.at("scale").Float(0));
    REQUIRE_SAME(row.zero_points[0], test.at("zero_point").Int(0));
    REQUIRE_SAME(row.codes, test.at("output").Numbers<std::int8_t>());
  }
}

TEST_CASE("TFLite's layers with float input and int8 weights") {
  for (const Record& test : ReadRecords("rt_hybrid", 12)) {
    CAPTURE(test.at("op").text, test.at("scheme").text);
    const auto weights = test.at("weights").Numbers<std::int32_t>();
    const std::vector<float> bias = test.at("bias").Floats();
    const std::size_t depth = weights.size() / bias.size();
    const QuantizedRows input(test, test.at("input").words.size() / depth);
    std::vector<std::int32_t> sums(input.scales.size() * bias.size());
    std::vector<std::int32_t> weight_sums(bias.size());
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weight_sums[i / depth] += weights[i];
      for (std::size_t row = 0; row < input.scales.size(); ++row)
        sums[row * bias.size() + i / depth] += input.codes[row * depth + i % depth] * weights[i];
    }
    std::vector<float> scales = test.at("weights_scale").Floats();
    scales.resize(bias.size(), scales[0]);
    std::vector<float> output(sums.size());
    const auto finish = [&](auto tag) {
      qm::DequantizeAccumulators(sums, output, input.scales, input.zero_points, scales, weight_sums,
                                 bias, tag);
    };
    test.at("op").words[0] == "fully_connected" ? finish(qm::kTfLiteHybrid) : finish(qm::kKleidiAI);
    REQUIRE_SAME(output, test.at("output").Floats());
  }
}
