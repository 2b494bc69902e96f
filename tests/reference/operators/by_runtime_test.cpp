// The recorded answers of the default interpreter and of ONNX Runtime, for the operators that take
// a runtime.
#include <cmath>

#include "support/common.hpp"
#include "support/layers.hpp"
#include "support/operators.hpp"
#include "support/report.hpp"

namespace {

/// Calls check(test, a code of its type, the tag of its runtime) for each case of a file. What the
/// default interpreter does not give to XNNPACK is recorded as "optimized".
template <class Check>
void ForEachRuntimeCase(const char* file, std::size_t count, Check check) {
  for (const Record& test : ReadRecords(file, count)) {
    CAPTURE(file, test.at("output").text);
    WithByteCode(test.at("type").words[0], [&](auto code) {
      const bool is_onnx = test.at("runtime").words[0] == "onnx";
      CountAnswers(is_onnx ? "ONNX Runtime" : "XNNPACK");
      is_onnx ? check(test, code, qm::kOnnx) : check(test, code, qm::kXnnpack);
    });
  }
}

template <class T, class Operator>
void CheckPairs(const Record& test, const Operator& op) {
  const std::string repeated = test.count("repeated") != 0 ? test.at("repeated").words[0] : "none";
  // A repeated input was a column, and the other one held each code twice.
  const auto run = [&](const std::vector<T>& a, const std::vector<T>& b) {
    if (repeated == "none") return Applied(op, a, b);
    std::vector<T> twice;
    for (const T code : repeated == "input1" ? b : a) twice.insert(twice.end(), 2, code);
    std::vector<T> both(twice.size());
    repeated == "input1" ? op.Apply(a, {a.size(), 1}, twice, {a.size(), 2}, both)
                         : op.Apply(twice, {a.size(), 2}, b, {a.size(), 1}, both);
    std::vector<T> output(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) output[i] = both[2 * i + i % 2];
    return output;
  };
  const auto a = test.at("input1").Numbers<T>();
  const auto b = test.at("input2").Numbers<T>();
  REQUIRE_SAME(run(a, b), test.at("output").Numbers<T>());
  if (repeated != "input1") REQUIRE_SAME(Called(op, a, b), test.at("output").Numbers<T>());
  static const EveryPair<T> pairs;
  CHECK(HashOf(run(pairs.first, pairs.second)) == test.at("hash").words[0]);
}

template <class T, class Runtime>
void CheckOfTwoInputs(const Record& test) {
  const qm::QuantizationParams a = ParamsIn(test, "input1");
  const qm::QuantizationParams b = ParamsIn(test, "input2");
  const qm::QuantizationParams out = ParamsIn(test, "output");
  const qm::Limits limits = ActivationLimitsIn<T, qm::Xnnpack>(test);
  const std::string& op = test.at("op").words[0];
  if (op == "add") return CheckPairs<T>(test, qm::ops::Add<T, Runtime>(a, b, out, limits));
  if (op == "mul") return CheckPairs<T>(test, qm::ops::Multiply<T, Runtime>(a, b, out, limits));
  REQUIRE(op == "sub");
  CheckPairs<T>(test, qm::ops::Subtract<T, qm::Xnnpack>(a, b, out, limits));
}

template <class T, class Runtime>
void CheckOfOneInput(const Record& test) {
  const qm::QuantizationParams in = ParamsIn(test, "input");
  const qm::QuantizationParams out = ParamsIn(test, "output");
  const std::string& op = test.at("op").words[0];
  std::vector<T> codes = test.count("input") != 0 ? test.at("input").Numbers<T>() : EveryCode<T>();
  const auto expected = test.at("output").Numbers<T>();
  if (op == "convert" || op == "concatenation") {
    const Row& type = test.at(test.count("output_type") != 0 ? "output_type" : "type");
    WithByteCode(type.words[0], [&](auto code) {
      std::vector<decltype(code)> converted(codes.size());
      qm::ConvertQuantized(codes, converted, in, out, Runtime{});
      REQUIRE_SAME(converted, test.at("output").Numbers<decltype(code)>());
    });
  } else if (op == "leaky_relu") {
    const qm::ops::LeakyRelu<T, Runtime> leaky(in, out, test.at("alpha").Float(0));
    REQUIRE_SAME(Called(leaky, codes), expected);
    REQUIRE_SAME(Applied(leaky, codes), expected);
  } else if (std::is_same_v<Runtime, qm::Onnx>) {
    REQUIRE(op == "logistic");
    REQUIRE_SAME(Applied(qm::ops::Logistic<T, qm::Onnx>(in, out), codes), expected);
  } else {
    const auto curve = [&](float value) {
      const volatile auto x = static_cast<double>(value);
      return op == "tanh" ? std::tanh(x) : 1 / (1 + std::exp(-x));
    };
    using Rounding =
        qm::Formula<qm::Scaling::Reciprocal, qm::Ties::Away, qm::Offset::BeforeRounding>;
    qm::ApplyLookupTable(codes, codes, qm::MakeLookupTable<T>(curve, in, out, Rounding{}));
    REQUIRE_SAME(codes, expected);
  }
}

}  // namespace

TEST_CASE("Elementwise operators, inside XNNPACK's domain and outside it, and in ONNX Runtime") {
  const auto check = [](const Record& test, auto code, auto runtime) {
    test.count("input1") != 0 ? CheckOfTwoInputs<decltype(code), decltype(runtime)>(test)
                              : CheckOfOneInput<decltype(code), decltype(runtime)>(test);
  };
  ForEachRuntimeCase("rt_binary_xnnpack", 60, check);
  ForEachRuntimeCase("rt_binary_onnx", 54, check);
  ForEachRuntimeCase("rt_unary_xnnpack", 36, check);
  ForEachRuntimeCase("rt_unary_onnx", 26, check);
  ForEachRuntimeCase("rt_fallback", 30, check);
}

TEST_CASE("XNNPACK's MEAN, and QLinearGlobalAveragePool") {
  ForEachRuntimeCase("rt_mean", 48, [](const Record& test, auto code, auto runtime) {
    using T = decltype(code);
    const qm::ops::Mean<T, decltype(runtime)> mean(
        ParamsIn(test, "input"), ParamsIn(test, "output"), test.at("count").Int(0));
    const auto sums = test.at("sum").Numbers<std::int32_t>();
    REQUIRE_SAME(Called(mean, sums), test.at("output").Numbers<T>());
    REQUIRE_SAME(Applied(mean, sums), test.at("output").Numbers<T>());
  });
}

TEST_CASE("The default interpreter's SOFTMAX, and QLinearSoftmax") {
  ForEachRuntimeCase("rt_softmax", 32, [](const Record& test, auto code, auto runtime) {
    using T = decltype(code);
    using Softmax = qm::ops::Softmax<T, T, decltype(runtime)>;
    const std::size_t length = test.at("depth").Size(0);
    auto codes = test.at("input").Numbers<T>();
    if constexpr (std::is_same_v<decltype(runtime), qm::Onnx>) {
      Softmax(ParamsIn(test, "input"), ParamsIn(test, "output"), length).Apply(codes, codes);
    } else {
      REQUIRE_SAME(Softmax::OutputParams(), ParamsIn(test, "output"));
      Softmax(ParamsIn(test, "input"), test.at("beta").Float(0)).Apply(codes, codes, length);
    }
    REQUIRE_SAME(codes, test.at("output").Numbers<T>());
  });
}

TEST_CASE("ONNX Runtime's operators are not TFLite's") {
  using Codes = std::vector<std::int8_t>;
  using Add = qm::ops::Add<std::int8_t, qm::Onnx>;
  constexpr qm::QuantizationParams kHalf{0.5f, 0};
  const Codes odd{1, 3, 5, -1, -5};
  CHECK(Applied(Add(kHalf, kHalf, {1, 0}), odd, Codes(5)) == Codes{0, 2, 2, 0, -2});
  CHECK(Applied(qm::ops::Add<std::int8_t>(kHalf, kHalf, {1, 0}), odd, Codes(5)) ==
        Codes{1, 2, 3, -1, -3});
  CHECK(Applied(Add(kHalf, kHalf, {1, 1}), Codes{1, 2, 4, -1, -2}, Codes{0, 1, 1, 0, -3}) ==
        Codes{2, 2, 4, 0, -2});
}

TEST_CASE("Constants are the arguments with which CMSIS-NN gave TFLite's codes") {
  using Numbers = std::vector<std::int32_t>;
  for (const Record& test : ReadRecords("rt_constants", 42)) {
    CountAnswers("CMSIS-NN");
    const auto expected = test.at("output").Numbers<std::int32_t>();
    if (test.at("op").words[0] == "softmax") {
      const qm::ops::SoftmaxConstants c =
          qm::ops::Softmax<std::int8_t>(test.at("input_scale").Float(0), test.at("beta").Float(0))
              .Constants();
      REQUIRE_SAME(Numbers{c.multiplier.multiplier, c.multiplier.shift, c.min_difference},
                   expected);
      continue;
    }
    const qm::QuantizationParams a = ParamsIn(test, "input1");
    const qm::QuantizationParams b = ParamsIn(test, "input2");
    const qm::QuantizationParams out = ParamsIn(test, "output");
    const qm::Limits limits = ActivationLimitsIn<std::int8_t>(test);
    if (test.at("op").words[0] == "add") {
      const qm::ops::AddConstants c = qm::ops::Add<std::int8_t>(a, b, out, limits).Constants();
      REQUIRE_SAME(
          Numbers{c.a_offset, c.a_multiplier.multiplier, c.a_multiplier.shift, c.b_offset,
                  c.b_multiplier.multiplier, c.b_multiplier.shift, c.left_shift, c.out_offset,
                  c.out_multiplier.multiplier, c.out_multiplier.shift, c.limits.min, c.limits.max},
          expected);
    } else {
      const qm::ops::MultiplyConstants c =
          qm::ops::Multiply<std::int8_t>(a, b, out, limits).Constants();
      REQUIRE_SAME(Numbers{c.a_offset, c.b_offset, c.out_offset, c.out_multiplier.multiplier,
                           c.out_multiplier.shift, c.limits.min, c.limits.max},
                   expected);
    }
  }
}
