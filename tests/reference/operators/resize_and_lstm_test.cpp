// The recorded answers for RESIZE_BILINEAR, and for the integer LSTM and its 16-bit gates.
#include "support/common.hpp"
#include "support/layers.hpp"
#include "support/operators.hpp"
#include "support/report.hpp"

TEST_CASE("RESIZE_BILINEAR, in the reference kernel and in XNNPACK") {
  const std::map<std::string, qm::Sampling> modes{{"plain", qm::Sampling::Plain},
                                                  {"align_corners", qm::Sampling::AlignCorners},
                                                  {"half_pixel", qm::Sampling::HalfPixel}};
  for (const Record& test : ReadRecords("rt_resize_bilinear", 75)) {
    CAPTURE(test.at("output").text);
    const auto check = [&](auto code, auto runtime) {
      using T = decltype(code);
      const Row& from = test.at("input_shape");
      const qm::ops::ResizeBilinear<T, decltype(runtime)> resize(
          from.Ints(0, 2), test.at("output_shape").Ints(0, 2), modes.at(test.at("mode").words[0]));
      std::vector<T> output(test.at("output").words.size());
      resize.Apply(test.at("input").Numbers<T>(), output, from.Int(2));
      REQUIRE_SAME(output, test.at("output").Numbers<T>());
    };
    const std::string& type = test.at("type").words[0];
    CountAnswers(RuntimeNamed(test.at("runtime").words[0]));
    if (test.at("runtime").words[0] == "tflite") {
      WithOperatorCode(type, [&](auto code) { check(code, qm::kTfLite); });
    } else {
      WithByteCode(type, [&](auto code) { check(code, qm::kXnnpack); });
    }
  }
}

TEST_CASE("A resize sends negative ties away from zero") {
  using Codes = std::vector<std::int8_t>;
  const auto resized = [](qm::Sampling sampling) {
    Codes output(8);
    qm::ops::ResizeBilinear<std::int8_t>({1, 4}, {1, 8}, sampling)
        .Apply(Codes{-3, -4, -2, 5}, output, 1);
    return output;
  };
  CHECK(resized(qm::Sampling::Plain) == Codes{-3, -4, -4, -3, -2, 2, 5, 5});
  CHECK(resized(qm::Sampling::HalfPixel) == Codes{-3, -3, -4, -4, -3, 0, 3, 5});
}

TEST_CASE("gemmlowp's 16-bit logistic and tanh") {
  for (const Record& test : ReadRecords("rt_fixed_int16", 14)) {
    CountAnswers("gemmlowp");
    const bool is_tanh = test.at("function").words[0] == "tanh";
    const int bits = test.at("integer_bits").Int(0);
    const auto function = [=](std::int16_t x) {
      return is_tanh ? qm::fixed::Tanh<std::int16_t>(x, bits)
                     : qm::fixed::Logistic<std::int16_t>(x, bits);
    };
    INPUTS(is_tanh, bits);
    REQUIRE_SAME(Called(function, test.at("input").Numbers<std::int16_t>()),
                 test.at("output").Numbers<std::int16_t>());
    CHECK(HashOf(Called(function, EveryCode<std::int16_t>())) == test.at("hash").words[0]);
  }
  static_assert(qm::fixed::Logistic<std::int16_t>(-8192, 3) == 3901);
  static_assert(qm::fixed::Logistic<std::int16_t>(-4096, 3) == 8815);
  static_assert(qm::fixed::Logistic<std::int16_t>(1000, 3) == 18376);
  static_assert(qm::fixed::Logistic<std::int16_t>(4096, 3) == 23952);
}

TEST_CASE("UNIDIRECTIONAL_SEQUENCE_LSTM") {
  for (const Record& test : ReadRecords("rt_lstm", 31)) {
    CountAnswers("TFLite");
    const std::size_t units = test.at("units").Size(0);
    const auto bias = test.at("bias").Numbers<std::int32_t>();
    // Each gate's dot products with a row of codes, at the scale 2^-12.
    const auto project = [&](const std::string& name, const std::int8_t* codes,
                             qm::QuantizationParams params, bool has_bias) {
      const auto weights = test.at(name).Numbers<std::int32_t>();
      const std::size_t width = weights.size() / (4 * units);
      std::vector<std::int32_t> sums = has_bias ? bias : std::vector<std::int32_t>(4 * units);
      for (std::size_t i = 0; i < weights.size(); ++i)
        sums[i / width] += weights[i] * (codes[i % width] - params.zero_point);
      qm::FixedPointMultiplier multipliers[4];
      qm::QuantizeMultipliers(params.scale, test.at(name + "_scale").Floats(), 0x1p-12f,
                              multipliers, qm::Precision::Float);
      for (std::size_t gate = 0; gate < 4; ++gate) {
        const qm::Span gate_sums(&sums[gate * units], units);
        qm::Requantize(gate_sums, gate_sums, multipliers[gate], 0);
      }
      return sums;
    };
    const qm::QuantizationParams out = ParamsIn(test, "output");
    const qm::ops::LstmCell lstm(test.at("cell_scale").Float(0), test.at("cell_clip").Float(0),
                                 out);
    const auto input = test.at("input").Numbers<std::int8_t>();
    const std::size_t width = test.at("weights").words.size() / (4 * units);
    std::vector<std::int16_t> cell(units);
    std::vector<std::int8_t> hidden(units, static_cast<std::int8_t>(out.zero_point));
    std::vector<std::int8_t> output;
    for (std::size_t i = 0; i < input.size(); i += width) {
      lstm.Apply(project("weights", &input[i], ParamsIn(test, "input"), true),
                 project("recurrent_weights", hidden.data(), out, false), cell, hidden);
      output.insert(output.end(), hidden.begin(), hidden.end());
    }
    REQUIRE_SAME(output, test.at("output").Numbers<std::int8_t>());
    REQUIRE_SAME(cell, test.at("cell").Numbers<std::int16_t>());
  }
}
