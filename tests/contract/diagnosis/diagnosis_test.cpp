// Explaining the runtimes' recorded codes, and the inputs that tell candidates apart.
#include <set>

#include "support/common.hpp"
#include "support/layers.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

using Names = std::set<std::string>;

template <class Matches>
Names Exact(const Matches& matches) {
  Names names;
  for (const qm::Match& match : matches) {
    if (match.mismatches == 0) names.insert(match.name);
  }
  return names;
}

/// The candidates that explain every part of a file.
struct Survivors {
  template <class Matches>
  void Keep(const Matches& matches) {
    for (const qm::Match& match : matches)
      (match.mismatches == 0 ? exact : failed).insert(match.name);
  }
  [[nodiscard]] Names All() const {
    Names names = exact;
    for (const std::string& name : failed) names.erase(name);
    return names;
  }

  Names exact, failed;
};

/// The columns are type, scale, zero point, value and code.
Names ExplainQuantizeFile(const std::string& name, std::size_t lines) {
  Survivors survivors;
  for (const auto& rows : GroupRows(ReadRows(name, lines), 3)) {
    if (rows[0].words[0] == "fake" || rows[0].words[0] == "token64") continue;
    std::vector<float> values;
    std::vector<std::int32_t> codes;
    for (const Row& row : rows) {
      values.push_back(row.Float(3));
      codes.push_back(row.Int(4));
    }
    WithCodeType(rows[0].words[0] == "group" ? "int8" : rows[0].words[0], [&](auto code) {
      survivors.Keep(qm::ExplainCodes(values, AsCodes<decltype(code)>(codes),
                                      {rows[0].Float(1), rows[0].Int(2)}));
    });
  }
  return survivors.All();
}

template <class Code, class Accumulator = std::int32_t>
Names ExplainLayerFile(const char* name, std::size_t count) {
  Survivors survivors;
  for (const Record& layer : ReadRecords(name, count)) {
    const std::size_t depth = layer.at("depth").Size(0);
    const std::size_t channels = layer.at("channels").Size(0);
    const std::vector<float> weight_scales = layer.at("weights_scale").Floats();
    const qm::QuantizationParams input = ParamsIn(layer, "input");
    for (std::size_t c = 0; c < channels; ++c) {
      std::vector<Accumulator> sums(layer.at("rows").Size(0),
                                    static_cast<Accumulator>(layer.at("bias").Long(c)));
      std::vector<Code> codes;
      for (std::size_t row = 0; row < sums.size(); ++row) {
        for (std::size_t k = 0; k < depth; ++k) {
          sums[row] +=
              (layer.at("input").Int(row * depth + k) - input.zero_point) *
              (layer.at("weights").Int(c * depth + k) - layer.at("weights_zero_point").Int(0));
        }
        codes.push_back(static_cast<Code>(layer.at("output").Int(row * channels + c)));
      }
      survivors.Keep(
          qm::ExplainRequantized(sums, codes, input.scale, weight_scales[c % weight_scales.size()],
                                 ParamsIn(layer, "output"), ActivationLimitsIn<Code>(layer)));
    }
  }
  return survivors.All();
}

/// The columns are multiplier, shift, value and result. Only a multiplier that is a float has
/// scales.
Names ExplainRescaleFile(const char* name, std::size_t lines) {
  Survivors survivors;
  for (const Row& row : ReadRows(name, lines)) {
    const float real = std::ldexp(static_cast<float>(row.Int(0)), row.Int(1) - 31);
    if (row.Int(0) % 128 == 0 && row.Int(0) >= 1 << 30)
      survivors.Keep(qm::ExplainRequantized(row.Ints(2, 1), row.Ints(3, 1), real, 1, {1, 0}));
  }
  return survivors.All();
}

template <class Code, class Convention>
void CheckTellingValues(qm::QuantizationParams params, qm::Limits limits, Convention convention,
                        Random& random) {
  std::vector<float> values(32);
  qm::FillTellingValues<Code>(values, params, limits);
  const auto explained = [&] {
    auto codes = RoomFor<Code>(values.size());
    qm::Quantize(values, codes, params, convention, limits);
    return Exact(qm::ExplainCodes(values, codes, params, limits));
  };
  const Names told = explained();

  // Whatever the telling values leave open, every float near every tie leaves open too.
  values.clear();
  if (std::int64_t{limits.max} - limits.min > 255)
    values = random.Many(3000, [&] { return random.NearTie(params, limits); });
  for (std::int32_t code = limits.min;
       code < limits.max && std::int64_t{limits.max} - limits.min <= 255; ++code) {
    const float tie = (static_cast<float>(code - params.zero_point) + 0.5f) * params.scale;
    for (const int floats : {-200, -40, -9, -3, -2, -1, 0, 1, 2, 3, 9, 40, 200})
      values.push_back(Nudged(tie, floats));
  }
  const Names near_ties = explained();
  CAPTURE(params.scale, params.zero_point, limits.min, limits.max, told, near_ties);
  CHECK(std::includes(near_ties.begin(), near_ties.end(), told.begin(), told.end()));
}

template <class Rule>
std::vector<std::int8_t> Requantized(const std::vector<std::int32_t>& sums, double real,
                                     std::int32_t zero_point, Rule rule) {
  std::vector<std::int8_t> codes(sums.size());
  if constexpr (std::is_same_v<Rule, qm::FloatMultiplier>) {
    qm::Requantize(sums, codes, static_cast<float>(real), zero_point, rule);
  } else if constexpr (std::is_same_v<Rule, qm::DoubleMultiplier>) {
    qm::Requantize(sums, codes, real, zero_point, rule);
  } else {
    qm::Requantize(sums, codes, qm::QuantizeMultiplier(real), zero_point, rule);
  }
  return codes;
}

}  // namespace

TEST_CASE(
    "Each runtime's recorded codes are explained by its convention, and by no other formula") {
  const auto check = [](const char* file, std::size_t lines, const char* convention,
                        const char* formula) {
    const Names names = ExplainQuantizeFile(file, lines);
    CAPTURE(file, names);
    CHECK((names.count(convention) == 1 && names.count(formula) == 1));
    CHECK(std::count_if(names.begin(), names.end(),
                        [](const std::string& name) { return name[0] == 'F'; }) == 1);
  };
  check("quantize_armnn", 1920, "kArmNN", "Formula<Divide, Away, AfterRounding>");
  check("quantize_tflite", 1920, "kTfLite", "Formula<Divide, Away, AfterRounding>");
  check("quantize_onnx", 2112, "kOnnx", "Formula<Divide, Even, AfterRounding>");
  check("quantize_pytorch", 1920, "kPyTorch", "Formula<Reciprocal, Even, AfterRounding>");
  check("quantize_xnnpack", 1152, "kXnnpack", "Formula<Reciprocal, Even, AfterRounding>");
  check("quantize_acl", 1920, "kAclQAsymm8", "Formula<Divide, Away, BeforeRounding>");
  check("tool_pytorch_quantize", 840, "kPyTorchDecomposed",
        "Formula<Reciprocal, Even, BeforeRounding>");
}

TEST_CASE("Each runtime's recorded layers are explained by its rule and precision") {
  const auto check = [](const Names& names, const std::string& expected) {
    CAPTURE(names, expected);
    CHECK(names.count(expected) == 1);
    for (const std::string& name : names)
      CHECK(name.substr(0, name.find(',')) == expected.substr(0, expected.find(',')));
  };
  check(ExplainLayerFile<std::int8_t>("layer_conv_int8", 48), "kDoubleRounding, Precision::Double");
  check(ExplainLayerFile<std::int8_t>("layer_fully_connected_int8", 48),
        "kDoubleRounding, Precision::Mixed");
  check(ExplainLayerFile<std::uint8_t>("layer_fully_connected_uint8", 48),
        "kDoubleRounding, Precision::Mixed");
  check(ExplainLayerFile<std::int16_t, std::int64_t>("layer_conv_int16", 48),
        "kWideAccumulator, Precision::Double");
  check(ExplainLayerFile<std::uint8_t>("layer_onnx_conv_uint8", 32),
        "kFloatMultiplier, Precision::Float");
  check(ExplainRescaleFile("rescale_double_rounding", 3168), "kDoubleRounding, Precision::Double");
  check(ExplainRescaleFile("rescale_double_half_up", 2304), "kDoubleRoundingUp, Precision::Double");
  CHECK(ExplainRescaleFile("rescale_single_rounding", 3168)
            .count("kSingleRounding, Precision::Double") == 1);

  Survivors litert;
  for (const Row& row : ReadRows("tool_litert_fully_connected", 400)) {
    const auto keep = [&](auto sum, auto code) {
      litert.Keep(qm::ExplainRequantized(std::vector{sum}, AsCodes<decltype(code)>({row.Int(6)}),
                                         row.Float(1), row.Float(2), {row.Float(3), row.Int(4)}));
    };
    row.words[0] == "int8" ? keep(row.Int(5), std::int8_t{}) : keep(row.Long(5), std::int16_t{});
  }
  check(litert.All(), "kDoubleMultiplier, Precision::Double");

  Survivors floats;
  for (const Row& row : ReadRows("requantize_float", 2304)) {
    WithCodeType(row.words[0], [&](auto code) {
      floats.Keep(qm::ExplainRequantized(row.Ints(3, 1), AsCodes<decltype(code)>({row.Int(4)}),
                                         row.Float(1), 1, {1, row.Int(2)}));
    });
  }
  check(floats.All(), "kFloatMultiplier, Precision::Float");
}

TEST_CASE(
    "Matches come best first, and the verdict says whether one, several, all or none are exact") {
  const std::vector<float> values{1, 0.5f, 1.5f, 2.5f, 7};
  const auto explain = [&](const std::vector<std::int8_t>& codes) {
    return qm::ExplainCodes(values, codes, {1, 0});
  };
  const auto matches = explain({1, 0, 2, 2, 7});
  STATIC_REQUIRE(std::is_same_v<decltype(matches), const std::array<qm::Match, 18>>);
  CHECK((matches[0].name == std::string("kOnnx") && matches[0].mismatches == 0 &&
         matches[0].first_mismatch == 5));
  CHECK((matches[10].name == std::string("kArmNN") && matches[10].mismatches == 2 &&
         matches[10].first_mismatch == 1));
  CheckContains(qm::DescribeMatches(matches),
                "10 of 18 candidates give these codes:\n  kOnnx\n  kPyTorch\n", __LINE__);
  CheckContains(
      qm::DescribeMatches(explain({1, 1, 2, 3, 6})),
      "No candidate gives these codes. The nearest get 1 wrong:\n  kArmNN, first at index 4\n",
      __LINE__);
  CheckContains(qm::DescribeMatches(
                    qm::ExplainCodes(std::vector<float>(), std::vector<qm::Int4x2>(), {1, 0})),
                "Every candidate", __LINE__);
  CHECK(qm::ExplainCodes(values, std::vector<std::uint8_t>(5), {1, 0}).size() == 19);
  CHECK(qm::ExplainCodes(values, std::vector<std::int32_t>(5), {1, 0}).size() == 7);

  std::vector<std::int32_t> sums(32);
  qm::FillTellingAccumulators<std::int8_t>(sums, 0.02f, 0.00013f, {0.0371f, -3});
  const auto codes =
      Requantized(sums, qm::EffectiveScale(0.02f, 0.00013f, 0.0371f), -3, qm::kDoubleRounding);
  CHECK(qm::DescribeMatches(qm::ExplainRequantized(sums, codes, 0.02f, 0.00013f, {0.0371f, -3})) ==
        "1 of 18 candidates gives these codes:\n  kDoubleRounding, Precision::Double\n");
}

TEST_CASE("Conventions that can differ do so on the telling values") {
  Random random(1);
  for (int round = 0; round < 12; ++round) {
    const auto params = random.Params({0, 255});
    const qm::Limits limits = random.LimitsIn({0, 255});
    CheckTellingValues<std::uint8_t>(params, limits, qm::kArmNN, random);
    CheckTellingValues<std::uint8_t>(params, limits, qm::kOnnx, random);
    CheckTellingValues<std::uint8_t>(params, limits, qm::kXnnpack, random);
    CheckTellingValues<std::uint8_t>(params, limits, qm::kKleidiAI, random);
    CheckTellingValues<std::uint8_t>(params, limits, qm::kAclQAsymm8, random);
    CheckTellingValues<std::uint8_t>(params, limits, qm::kPyTorchDecomposed, random);
    CheckTellingValues<qm::Int4x2>(random.Params({-8, 7}), {-8, 7}, qm::kOnnx, random);
  }
  CheckTellingValues<std::int16_t>({0.0371f, -3}, {-3000, 3000}, qm::kPyTorch, random);

  // Only int32 codes show whether the zero point is added in float.
  std::vector<float> values(32);
  std::vector<std::int32_t> codes(32);
  qm::FillTellingValues<std::int32_t>(values, {0.0371f, 77});
  qm::Quantize(values, codes, {0.0371f, 77}, qm::kArmNN);
  CHECK(Exact(qm::ExplainCodes(values, codes, {0.0371f, 77})) == Names{"kArmNN"});
}

TEST_CASE("Rules that differ on any accumulator do so on the telling ones") {
  Random random(2);
  for (int round = 0; round < 8; ++round) {
    const float input_scale = random.Scale(-4, -2);
    const float weight_scale = random.Scale(-4, -2);
    const qm::QuantizationParams output{random.Scale(-3, -2), random.In({-128, 127})};
    std::vector<std::int32_t> telling(32);
    qm::FillTellingAccumulators<std::int8_t>(telling, input_scale, weight_scale, output);
    const double real =
        qm::EffectiveScale(input_scale, weight_scale, output.scale,
                           random.Pick({qm::Precision::Double, qm::Precision::Float}));
    std::vector<std::int32_t> all;  // That do not saturate.
    for (auto steps = static_cast<std::int32_t>((-130 - output.zero_point) / real);
         steps * real < 130 - output.zero_point; ++steps)
      all.push_back(steps);
    const auto check = [&](auto rule) {
      const auto explained = [&](const std::vector<std::int32_t>& sums) {
        return Exact(qm::ExplainRequantized(sums, Requantized(sums, real, output.zero_point, rule),
                                            input_scale, weight_scale, output));
      };
      CAPTURE(round, Show(rule));
      CHECK(explained(telling) == explained(all));
    };
    check(qm::kDoubleRounding);
    check(qm::kSingleRounding);
    check(qm::kDoubleRoundingUp);
    check(qm::kWideAccumulator);
    check(qm::kFloatMultiplier);
    check(qm::kDoubleMultiplier);
  }

  std::vector<std::int64_t> wide(32);
  std::vector<std::int8_t> codes(32);
  qm::FillTellingAccumulators<std::int8_t>(wide, 0.0003f, 0.00007f, {7.1f, 0});
  qm::Requantize(wide, codes, qm::EffectiveScale(0.0003f, 0.00007f, 7.1f), 0,
                 qm::kDoubleMultiplier);
  CHECK(Exact(qm::ExplainRequantized(wide, codes, 0.0003f, 0.00007f, {7.1f, 0})) ==
        Names{"kDoubleMultiplier, Precision::Double"});
}

TEST_CASE("Telling values also show arithmetic that is no candidate") {
  std::vector<float> values(40);
  qm::FillTellingValues<std::int8_t>(values, {0.25f, 0});
  std::vector<std::int8_t> codes;
  for (const float value : values)
    codes.push_back(static_cast<std::int8_t>(std::floor(static_cast<double>(value) * 4 + 0.5)));
  CHECK(Exact(qm::ExplainCodes(values, codes, {0.25f, 0})).empty());
}

TEST_CASE("Telling values are finite for any parameters") {
  std::vector<float> at_the_top(32);
  qm::FillTellingValues<std::int32_t>(at_the_top, {1, 0}, {INT32_MAX, INT32_MAX});
  CHECK(std::isfinite(at_the_top.back()));
  for (const float scale : {0x1p-149f, 0x1p-126f, 3e38f}) {
    for (const qm::Limits limits : {qm::Limits{-128, 127}, {127, 127}, {-128, -127}}) {
      std::vector<float> values(33, NaN());
      qm::FillTellingValues<std::int8_t>(values, {scale, 5}, limits);
      CHECK(std::all_of(values.begin(), values.end(), [](float x) { return std::isfinite(x); }));
    }
  }
}

TEST_CASE("Diagnosis names a bad argument") {
  std::vector<float> values(31, 7);
  std::vector<std::int32_t> sums(31);
  const std::vector<std::int8_t> codes(31);
  CHECK_REFUSED("codes has size 2", qm::ExplainCodes(values, std::vector<std::int8_t>(2), {1, 0}));
  CHECK_REFUSED("values is a null pointer",
                qm::ExplainCodes(qm::Span<float>(nullptr, 31), codes, {1, 0}));
  CHECK_REFUSED("zero_point is 128", qm::ExplainCodes(values, codes, {1, 128}));
  CHECK_REFUSED("limits are [0, 255]", qm::ExplainCodes(values, codes, {1, 0}, {0, 255}));
  CHECK_REFUSED("input_scale is 0", qm::ExplainRequantized(sums, codes, 0, 1, {1, 0}));
  CHECK_REFUSED("output.zero_point", qm::ExplainRequantized(sums, codes, 1, 1, {1, 128}));
  CHECK_REFUSED("real multiplier", qm::ExplainRequantized(sums, codes, 1e30f, 1e30f, {1, 0}));
  CHECK_REFUSED("limits are [1, 0]", qm::ExplainRequantized(sums, codes, 1, 1, {1, 0}, {1, 0}));
  CHECK_REFUSED("values has size 31; it must have at least 32",
                qm::FillTellingValues<std::int8_t>(values, {1, 0}));
  CHECK_REFUSED("accumulators has size 31",
                qm::FillTellingAccumulators<std::int8_t>(sums, 1, 1, {1, 0}));
  CHECK(values == std::vector<float>(31, 7));
}
