// TFLite's, TFLite Micro's and TOSA's recorded answers for the operators.
#include "support/operators.hpp"

#include <algorithm>
#include <cmath>

#include "support/common.hpp"
#include "support/engine.hpp"
#include "support/layers.hpp"
#include "support/report.hpp"

namespace ops = qm::ops;
using Shorts = std::vector<std::int16_t>;

namespace {

template <class Operator, class... Inputs>
void CheckOutput(const Operator& op, const Row& row, const Inputs&... inputs) {
  CAPTURE(row.text);
  const auto expected = row.Numbers<decltype(op(inputs[0]...))>();
  REQUIRE_SAME(Called(op, inputs...), expected);
  REQUIRE_SAME(Applied(op, inputs...), expected);
}

/// Micro has no uint8.
const Row& MicroOutput(const Record& test) {
  return test.at(test.count("micro_output") != 0 ? "micro_output" : "output");
}

template <template <class...> class Operator, class T, class... Precision>
void CheckBinary(const Record& test, const Row& expected, Precision... precision) {
  const Operator<T> op(ParamsIn(test, "input1"), ParamsIn(test, "input2"), ParamsIn(test, "output"),
                       precision..., ActivationLimitsIn<T>(test));
  CheckOutput(op, expected, test.at("input1").Numbers<T>(), test.at("input2").Numbers<T>());
}

template <class T>
void CheckSubtract(const Record& test) {
  CheckBinary<ops::Subtract, T>(test, test.at("output"));
  if (std::is_signed_v<T>)
    CheckBinary<ops::Subtract, T>(test, MicroOutput(test), qm::Precision::Float);
}

/// Calls check(test, a code of its type) for each case of a file.
template <class Check>
void ForEachCase(const char* file, std::size_t count, Check check) {
  for (const Record& test : ReadRecords(file, count)) {
    CountAnswers("TFLite");
    WithOperatorCode(test.at("type").words[0], [&](auto code) { check(test, code); });
  }
}

template <class T, class Check>
void WithSigmoid(const Record& test, Check check) {
  const auto checked = [&](const auto& op) {
    REQUIRE_SAME(op.OutputParams(), ParamsIn(test, "output"));
    check(op);
  };
  const qm::QuantizationParams input = ParamsIn(test, "input");
  test.at("function").words[0] == "tanh" ? checked(ops::Tanh<T>(input))
                                         : checked(ops::Logistic<T>(input));
}

/// In double, so that the float is the correctly rounded one with any C library. The barrier keeps
/// -ffast-math from calling expf instead.
float Exp(float x) {
  const volatile auto wide = static_cast<double>(x);
  return static_cast<float>(std::exp(wide));
}

Shorts EntriesOf(const qm::InterpolatedTable& table) {
  return {std::begin(table.entries), std::end(table.entries)};
}

template <class Operation>
void CheckBinaryLayers(const char* name, Operation operation) {
  for (const Record& layer : ReadRecords(name, 80)) {
    CountAnswers("TFLite");
    const auto expected = layer.at("output").Numbers<std::int8_t>();
    std::vector<std::int8_t> output(expected.size());
    operation(layer.at("input1").Numbers<std::int8_t>(), layer.at("input2").Numbers<std::int8_t>(),
              output, ParamsIn(layer, "input1"), ParamsIn(layer, "input2"),
              ParamsIn(layer, "output"), ActivationLimitsIn<std::int8_t>(layer));
    CAPTURE(layer.at("output").text);
    CHECK(FirstDifference(output, expected) == kNone);
  }
}

}  // namespace

TEST_CASE("ADD, SUB, MUL and SQUARED_DIFFERENCE, in the interpreter and in Micro") {
  for (const Record& test : ReadRecords("op_add_int16", 32)) {
    CountAnswers("TFLite");
    CheckBinary<ops::Add, std::int16_t>(test, test.at("output"));
  }
  for (const Record& test : ReadRecords("op_sub_int16", 28)) {
    CountAnswers("TFLite");
    CheckSubtract<std::int16_t>(test);
  }
  ForEachCase("op_sub_8bit", 40,
              [](const Record& test, auto code) { CheckSubtract<decltype(code)>(test); });
  for (const Record& test : ReadRecords("op_mul_int16", 32)) {
    CountAnswers("TFLite");
    CheckBinary<ops::Multiply, std::int16_t>(test, test.at("output"));
    CheckBinary<ops::Multiply, std::int16_t>(test, MicroOutput(test), qm::Precision::Double);
  }
  for (const Record& test : ReadRecords("op_squared_difference_int8", 32)) {
    CountAnswers("TFLite");
    CheckBinary<ops::SquaredDifference, std::int8_t>(test, test.at("output"));
  }
  // The interpreter's special case is not provided, and Micro does not have it.
  for (const Record& test : ReadRecords("op_add_sub_power_of_two", 24)) {
    CountAnswers("TFLite Micro");
    test.at("op").words[0] == "add"
        ? CheckBinary<ops::Add, std::int16_t>(test, MicroOutput(test))
        : CheckBinary<ops::Subtract, std::int16_t>(test, MicroOutput(test), qm::Precision::Float);
  }
}

TEST_CASE("PRELU, LEAKY_RELU, HARD_SWISH and RSQRT") {
  ForEachCase("op_prelu", 33, [](const Record& test, auto code) {
    using T = std::conditional_t<std::is_signed_v<decltype(code)>, std::int8_t, std::uint8_t>;
    const auto check = [&](const Row& expected, auto... precision) {
      CheckOutput(ops::PRelu<T>(ParamsIn(test, "input"), ParamsIn(test, "alpha"),
                                ParamsIn(test, "output"), precision...),
                  expected, test.at("input").Numbers<T>(), test.at("alpha").Numbers<T>());
    };
    check(test.at("output"));
    if (std::is_signed_v<T>) check(MicroOutput(test), qm::Precision::Double);
  });
  ForEachCase("op_leaky_relu", 42, [](const Record& test, auto code) {
    using T = decltype(code);
    CheckOutput(ops::LeakyRelu<T>(ParamsIn(test, "input"), ParamsIn(test, "output"),
                                  test.at("alpha").Float(0)),
                test.at("output"), test.at("input").Numbers<T>());
  });
  ForEachCase("op_hard_swish", 48, [](const Record& test, auto code) {
    using T = std::conditional_t<std::is_signed_v<decltype(code)>, std::int8_t, std::uint8_t>;
    CheckOutput(ops::HardSwish<T>(ParamsIn(test, "input"), ParamsIn(test, "output")),
                test.at("output"), EveryCode<T>());
  });
  for (const Record& test : ReadRecords("op_rsqrt_int8", 28)) {
    CountAnswers("TFLite");
    const qm::QuantizationParams input = ParamsIn(test, "input");
    CheckOutput(ops::Rsqrt<std::int8_t>(input, ParamsIn(test, "output")), test.at("output"),
                EveryCode<std::int8_t>(input.zero_point));
  }
}

TEST_CASE("LOGISTIC and TANH") {
  for (const Record& test : ReadRecords("op_logistic_tanh_int8_micro", 24))
    WithSigmoid<std::int8_t>(test, [&](const auto& op) {
      CountAnswers("TFLite Micro");
      CheckOutput(op, test.at("output"), EveryCode<std::int8_t>());
    });
  const Shorts codes = EveryCode<std::int16_t>();
  for (const Record& test : ReadRecords("op_logistic_tanh_int16", 32)) {
    CountAnswers("TFLite");
    WithSigmoid<std::int16_t>(test, [&](const auto& op) {
      CheckOutput(op, test.at("output"), test.at("input").Numbers<std::int16_t>());
      CHECK(HashOf(Applied(op, codes)) == test.at("hash").words[0]);
    });
  }
  const ops::Tanh<std::int16_t> on_knots({1.0f / 6144, 0});
  const Row table = ReadRecords("op_sigmoid_table", 1)[0].at("output");
  for (std::size_t i = 0; i < 256; ++i)
    REQUIRE(on_knots(static_cast<std::int16_t>(128 * i)) + 32768 == table.Int(i));
  CountAnswers("TFLite");

  ForEachCase("op_logistic_tanh_8bit", 24, [](const Record& test, auto code) {
    using T = std::conditional_t<std::is_signed_v<decltype(code)>, std::int8_t, std::uint8_t>;
    const bool is_tanh = test.at("function").words[0] == "tanh";
    const auto function = [=](float x) { return is_tanh ? std::tanh(x) : 1 / (1 + Exp(-x)); };
    std::vector<T> output = EveryCode<T>();
    qm::ApplyLookupTable(output, output,
                         qm::MakeLookupTable<T>(function, ParamsIn(test, "input"),
                                                ParamsIn(test, "output"), qm::kTfLite));
    REQUIRE_SAME(output, test.at("output").Numbers<T>());
  });
}

TEST_CASE("MEAN and AVERAGE_POOL_2D") {
  ForEachCase("op_mean", 80, [](const Record& test, auto code) {
    CheckOutput(ops::Mean<decltype(code)>(ParamsIn(test, "input"), ParamsIn(test, "output"),
                                          test.at("count").Int(0)),
                test.at("output"), test.at("sum").Numbers<std::int32_t>());
  });
  ForEachCase("op_average_pool", 28, [](const Record& test, auto code) {
    using T = decltype(code);
    REQUIRE_SAME(engine::AveragePool(test, test.at("input").Numbers<T>()),
                 test.at("output").Numbers<T>());
  });
}

TEST_CASE("Interpolated tables") {
  // The first two, made in double, are those of the interpreter's SOFTMAX.
  const auto tables = ReadRecords("op_table_int16", 14);
  REQUIRE_SAME(EntriesOf(qm::detail::kExpTable<double>),
               tables[0].at("output").Numbers<std::int16_t>());
  REQUIRE_SAME(EntriesOf(qm::detail::kReciprocalTable<double>),
               tables[1].at("output").Numbers<std::int16_t>());
  CountAnswers("TFLite Micro", 2);
  std::size_t in_float = 0;
  for (const Record& test : tables) {
    if (test.at("precision").words[0] != "float") continue;
    ++in_float;
    const bool is_exp = test.at("function").words[0] == "exp";
    const auto function = [=](float x) {
      return is_exp ? static_cast<double>(Exp(x)) : 1 / static_cast<double>(FromBits(Bits(1 + x)));
    };
    REQUIRE_SAME(EntriesOf(qm::MakeInterpolatedTable(function, ParamsIn(test, "input"),
                                                     {test.at("output_scale").Float(0), 0})),
                 test.at("output").Numbers<std::int16_t>());
  }
  CHECK(in_float == 11);
  CountAnswers("TFLite Micro", in_float);

  std::size_t unfused = 0;
  for (const Record& test : ReadRecords("op_exp_int16", 16)) {
    if (test.at("needs_fused").Int(0) == 1) continue;
    ++unfused;
    Shorts codes = EveryCode<std::int16_t>();
    qm::ApplyLookupTable(
        codes, codes,
        qm::MakeInterpolatedTable(Exp, ParamsIn(test, "input"), ParamsIn(test, "output")));
    CHECK(HashOf(codes) == test.at("hash").words[0]);
  }
  CHECK(unfused == 12);
  CountAnswers("TFLite", unfused);
}

TEST_CASE("TOSA's TABLE") {
  for (const Record& test : ReadRecords("op_tosa_table", 4)) {
    CountAnswers("TOSA");
    const Shorts entries = test.at("table").Numbers<std::int16_t>();
    if (test.at("type").words[0] == "int8") {
      auto codes = test.at("input").Numbers<std::int8_t>();
      const std::int16_t* middle = &entries[128];
      qm::ApplyLookupTable(codes, codes, qm::MakeLookupTable<std::int8_t>([=](std::int8_t code) {
                             return middle[code];
                           }));
      REQUIRE_SAME(codes, test.at("output").Numbers<std::int8_t>());
    } else {
      qm::InterpolatedTable table{};
      std::copy(entries.begin(), entries.end(), table.entries);
      std::vector<std::int32_t> output(test.at("input").words.size());
      qm::tosa::Table(test.at("input").Numbers<std::int16_t>(), output, table);
      REQUIRE_SAME(output, test.at("output").Numbers<std::int32_t>());
    }
  }
}

TEST_CASE("The operators' pitfalls") {
  using Codes = std::vector<std::int8_t>;
  for (const std::size_t length : {511U, 512U, 1000U}) {
    Codes row(length, 5);
    ops::Softmax<std::int8_t>(0.1f).Apply(row, row, length);
    CHECK(row == Codes(length, length == 511 ? -127 : -128));
  }
  Shorts ends(40, INT16_MIN);
  ends[7] = INT16_MAX;
  Shorts expected(40, -INT16_MAX);
  expected[7] = INT16_MAX;
  CHECK(Applied(ops::Tanh<std::int16_t>({8, 0}), ends) == expected);

  const Codes a{10, 20, 30, 40};
  const Codes b{4};
  Codes out(4);
  ops::Subtract<std::int8_t>({0.5f, 0}, {2, 1}, {1, 0}).Apply(a, {4}, b, {1}, out);
  CHECK(out == Codes{-1, 4, 9, 14});
  ops::Subtract<std::int8_t>({2, 1}, {0.5f, 0}, {1, 0}).Apply(b, {}, a, {4}, out);
  CHECK(out == Codes{1, -4, -9, -14});
}

TEST_CASE("Add and Multiply are TFLite's ADD and MUL") {
  CheckBinaryLayers("layer_add_int8", [](auto&&... arguments) { qm::Add(arguments...); });
  CheckBinaryLayers("layer_mul_int8", [](auto&&... arguments) { qm::Multiply(arguments...); });
}
