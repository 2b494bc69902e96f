// The runtimes' recorded answers for applying a multiplier.
#include <algorithm>

#include "support/records.hpp"
#include "support/report.hpp"

namespace {

template <class Accumulator, class Rule>
void CheckRescaleFile(const char* runtime, const std::string& name, std::size_t lines, Rule rule) {
  const std::vector<Row> all_rows = ReadRows("rescale_" + name, lines);
  std::vector<qm::FixedPointMultiplier> multipliers;
  std::vector<Accumulator> all_values;
  std::vector<std::int32_t> all_expected;
  for (const auto& rows : GroupRows(all_rows, 2)) {
    CAPTURE(name, rows[0].text);
    CountAnswers(runtime, rows.size());
    const qm::FixedPointMultiplier multiplier{rows[0].Int(0), rows[0].Int(1)};
    std::vector<Accumulator> values;
    std::vector<std::int32_t> expected;
    for (const Row& row : rows) {
      values.push_back(static_cast<Accumulator>(row.Long(2)));
      expected.push_back(row.Int(3));
      CHECK(qm::Rescale(values.back(), multiplier, rule) == expected.back());
    }
    std::vector<std::int32_t> codes(values.size());
    qm::Requantize(values, codes, multiplier, 0, rule);
    CHECK(FirstDifference(codes, expected) == kNone);
    qm::RequantizePerChannel(values, codes, std::vector(values.size(), multiplier), {}, 0, rule);
    CHECK(FirstDifference(codes, expected) == kNone);

    multipliers.insert(multipliers.end(), values.size(), multiplier);
    all_values.insert(all_values.end(), values.begin(), values.end());
    all_expected.insert(all_expected.end(), expected.begin(), expected.end());
  }
  std::vector<std::int32_t> codes(lines);
  qm::RequantizePerChannel(all_values, codes, multipliers, {}, 0, rule);
  CHECK(FirstDifference(codes, all_expected) == kNone);
}

}  // namespace

TEST_CASE("Rescale and Requantize give each rule's results") {
  CheckRescaleFile<std::int32_t>("TFLite", "double_rounding", 3168, qm::kDoubleRounding);
  CheckRescaleFile<std::int32_t>("TOSA", "single_rounding", 3168, qm::kSingleRounding);
  CheckRescaleFile<std::int32_t>("NEON instructions", "double_half_up", 2304,
                                 qm::kDoubleRoundingUp);
  CheckRescaleFile<std::int64_t>("TFLite", "int64", 2448, qm::kWideAccumulator);
}

TEST_CASE("TOSA's apply_scale is reproduced") {
  for (const bool twice : {false, true}) {
    for (const Row& row :
         ReadRows(twice ? "rescale_double_rounding" : "rescale_single_rounding", 3168)) {
      CAPTURE(row.text);
      const qm::tosa::Scale scale{row.Int(0), 31 - row.Int(1)};
      if (scale.right_shift < 2) {
        CHECK_REFUSED("right_shift is 1", qm::tosa::ApplyScale32(row.Int(2), scale, twice));
      } else {
        CHECK(qm::tosa::ApplyScale32(row.Int(2), scale, twice) == row.Int(3));
      }
    }
  }
  for (const Row& row : ReadRows("rescale_tosa16", 2736)) {
    CountAnswers("TOSA");
    CAPTURE(row.text);
    CHECK(qm::tosa::ApplyScale16(row.Long(2), {row.Int(0), 31 - row.Int(1)}) == row.Int(3));
  }
}

TEST_CASE("A float multiplier gives ONNX Runtime's and XNNPACK's codes") {
  for (const auto& rows : GroupRows(ReadRows("requantize_float", 2304), 3)) {
    CAPTURE(rows[0].text);
    CountAnswers("ONNX Runtime", rows.size());
    const float multiplier = rows[0].Float(1);
    const std::int32_t zero_point = rows[0].Int(2);
    const auto check = [&](auto code) {
      using Code = decltype(code);
      constexpr qm::Limits kType = qm::LimitsOf<Code>();
      std::vector<std::int32_t> accumulators;
      std::vector<std::int32_t> expected;
      for (const Row& row : rows) {
        accumulators.push_back(row.Int(3));
        expected.push_back(row.Int(4));
        const std::int64_t steps = qm::Rescale(row.Int(3), multiplier, qm::kFloatMultiplier);
        CHECK(std::clamp<std::int64_t>(steps + zero_point, kType.min, kType.max) == row.Int(4));
      }
      std::vector<Code> codes(rows.size());
      qm::Requantize(accumulators, codes, multiplier, zero_point, qm::kFloatMultiplier);
      CHECK(FirstDifference(codes, AsCodes<Code>(expected)) == kNone);
    };
    rows[0].words[0] == "int8" ? check(std::int8_t{}) : check(std::uint8_t{});
  }
}
