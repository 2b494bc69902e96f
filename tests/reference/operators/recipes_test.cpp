// The operators that have no class of their own, each by the calls that the manual gives for it.
#include <algorithm>

#include "support/common.hpp"
#include "support/layers.hpp"
#include "support/operators.hpp"
#include "support/report.hpp"

namespace {

/// A tensor's codes, less their zero point.
std::vector<std::int32_t> StepsOf(const Record& test, const std::string& tensor) {
  auto steps = test.at(tensor).Numbers<std::int32_t>();
  for (std::int32_t& step : steps) step -= ParamsIn(test, tensor).zero_point;
  return steps;
}

}  // namespace

TEST_CASE("RELU, RELU6, RELU_N1_TO_1, ABS, QUANTIZE to int32, and CONCATENATION") {
  for (const Record& test : ReadRecords("rt_unary_tflite", 32)) {
    CountAnswers("TFLite");
    const qm::QuantizationParams in = ParamsIn(test, "input");
    const qm::QuantizationParams out = ParamsIn(test, "output");
    const std::string& op = test.at("op").words[0];
    CAPTURE(op, test.at("output").text);
    WithOperatorCode(test.at("type").words[0], [&](auto code) {
      using T = decltype(code);
      const auto codes = test.count("input") != 0 ? test.at("input").Numbers<T>() : EveryCode<T>();
      if (op == "convert") {
        std::vector<std::int32_t> wide(codes.size());
        qm::ConvertQuantized(codes, wide, in, out, qm::kTfLite);
        REQUIRE_SAME(wide, test.at("output").Numbers<std::int32_t>());
      } else if (op == "concatenation") {
        REQUIRE_SAME(
            Applied(qm::ops::Concatenate<std::uint8_t>(in, out), EveryCode<std::uint8_t>()),
            test.at("output").Numbers<std::uint8_t>());
      } else {
        const qm::ops::LeakyRelu<T> rectify(in, out, op == "abs" ? -1 : 1,
                                            ActivationLimitsIn<T>(test));
        REQUIRE_SAME(Called(rectify, codes), test.at("output").Numbers<T>());
        REQUIRE_SAME(Applied(rectify, codes), test.at("output").Numbers<T>());
      }
    });
  }
}

TEST_CASE("BATCH_MATMUL and TRANSPOSE_CONV") {
  for (const Record& test : ReadRecords("rt_products", 12)) {
    CountAnswers("TFLite");
    auto sums = StepsOf(test, "input1");
    const auto others = StepsOf(test, "input2");
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] *= others[i];
    const qm::QuantizationParams out = ParamsIn(test, "output");
    const double real = qm::EffectiveScale(
        ParamsIn(test, "input1").scale, ParamsIn(test, "input2").scale, out.scale,
        test.at("op").words[0] == "batch_matmul" ? qm::Precision::Mixed : qm::Precision::Double);
    std::vector<std::int8_t> output(sums.size());
    qm::Requantize(sums, output, qm::QuantizeMultiplier(real), out.zero_point);
    REQUIRE_SAME(output, test.at("output").Numbers<std::int8_t>());
  }
}

TEST_CASE("L2_NORMALIZATION") {
  for (const Record& test : ReadRecords("rt_l2_normalization", 10)) {
    CountAnswers("TFLite");
    WithByteCode(test.at("type").words[0], [&](auto code) {
      using T = decltype(code);
      auto steps = StepsOf(test, "input");
      const std::size_t depth = test.at("depth").Size(0);
      std::vector<T> output(steps.size());
      for (std::size_t i = 0; i < steps.size(); i += depth) {
        const qm::Span row(&steps[i], depth);
        std::int32_t squares = 0;
        for (std::int32_t& step : row) {
          squares += step * step;
          if (std::is_unsigned_v<T>) step *= 128;
        }
        qm::FixedPointMultiplier pair = qm::fixed::InverseSqrt(squares);
        if (std::is_signed_v<T>) pair.shift += 7;
        qm::Requantize(row, qm::Span(&output[i], depth), pair, ParamsIn(test, "output").zero_point);
      }
      REQUIRE_SAME(output, test.at("output").Numbers<T>());
    });
  }
}

TEST_CASE("SVDF") {
  for (const Record& test : ReadRecords("rt_svdf", 12)) {
    CountAnswers("TFLite");
    const auto multiplier = [&](const char* a, const char* b, const char* out) {
      return qm::QuantizeMultiplier(qm::EffectiveScale(
          test.at(a).Float(0), test.at(b).Float(0), test.at(out).Float(0), qm::Precision::Float));
    };
    const auto input = StepsOf(test, "input");
    const auto weights = test.at("weights").Numbers<std::int32_t>();
    const auto time_weights = test.at("time_weights").Numbers<std::int32_t>();
    const auto bias = test.at("bias").Numbers<std::int32_t>();
    const std::size_t rank = test.at("rank").Size(0);
    const std::size_t filters = bias.size() * rank;
    const std::size_t width = weights.size() / filters;
    const std::size_t memory = time_weights.size() / filters;
    std::vector<std::int16_t> state(time_weights.size());
    std::vector<std::int8_t> output(input.size() / width * bias.size());
    for (std::size_t step = 0; step < input.size() / width; ++step) {
      std::vector<std::int32_t> sums(filters);
      for (std::size_t i = 0; i < weights.size(); ++i)
        sums[i / width] += weights[i] * input[step * width + i % width];
      std::vector<std::int16_t> newest(filters);
      qm::Requantize(sums, newest, multiplier("input_scale", "weights_scale", "state_scale"), 0);
      std::rotate(state.begin(), state.begin() + 1, state.end());
      for (std::size_t f = 0; f < filters; ++f) state[(f + 1) * memory - 1] = newest[f];

      sums = bias;
      for (std::size_t i = 0; i < state.size(); ++i)
        sums[i / memory / rank] += state[i] * time_weights[i];
      qm::Requantize(sums, qm::Span(&output[step * bias.size()], bias.size()),
                     multiplier("state_scale", "time_weights_scale", "output_scale"),
                     ParamsIn(test, "output").zero_point);
    }
    REQUIRE_SAME(output, test.at("output").Numbers<std::int8_t>());
  }
}

TEST_CASE("QLinearAveragePool") {
  for (const Record& test : ReadRecords("rt_average_pool_onnx", 18)) {
    CountAnswers("ONNX Runtime");
    WithByteCode(test.at("type").words[0], [&](auto code) {
      using T = decltype(code);
      const auto codes = test.at("input").Numbers<T>();
      std::vector<float> taps(codes.size());
      qm::Dequantize(codes, taps, ParamsIn(test, "input"));
      const std::size_t depth = test.at("depth").Size(0);
      std::vector<float> means(taps.size() / depth);
      for (std::size_t i = 0; i < taps.size(); ++i)
        means[i / depth] = Hidden(means[i / depth] + taps[i]);
      for (float& mean : means) mean = Hidden(mean / Hidden(static_cast<float>(depth)));
      std::vector<T> output(means.size());
      qm::Quantize(means, output, ParamsIn(test, "output"),
                   qm::Formula<qm::Scaling::Divide, qm::Ties::Even, qm::Offset::BeforeRounding>{});
      REQUIRE_SAME(output, test.at("output").Numbers<T>());
    });
  }
}

TEST_CASE("MatMulIntegerToFloat") {
  for (const Record& test : ReadRecords("rt_epilogue_onnx", 8)) {
    CountAnswers("ONNX Runtime");
    const auto weights = test.at("weights").Numbers<std::int32_t>();
    const auto column = test.at("input").Numbers<std::int32_t>();
    std::vector<std::int32_t> sums;
    for (const std::int32_t code : column) {
      for (const std::int32_t weight : weights) sums.push_back(code * weight);
    }
    const qm::QuantizationParams in = ParamsIn(test, "input");
    std::vector<float> output(sums.size());
    qm::DequantizeAccumulators(sums, output, std::vector<float>(column.size(), in.scale),
                               std::vector<std::int32_t>(column.size(), in.zero_point),
                               test.at("weights_scale").Floats(), weights, test.at("bias").Floats(),
                               qm::kOnnx);
    REQUIRE_SAME(output, test.at("output").Floats());
  }
}
