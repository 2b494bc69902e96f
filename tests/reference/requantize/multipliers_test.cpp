// The runtimes' recorded answers for making and applying multipliers.
#include <algorithm>

#include "support/common.hpp"
#include "support/records.hpp"

namespace {

void CheckMultiplierFile(const std::string& peer, std::size_t lines) {
  for (const Row& row : ReadRows("multiplier_" + peer, lines)) {
    CAPTURE(row.text);
    const double real = row.Double(0);
    // TFLite's single-rounding build clamps where the shift would pass 30.
    if (row.Int(2) > 30 || real >= 0x1p30 - 0.25) {
      CHECK_REFUSED("at most 30", qm::QuantizeMultiplier(real));
      continue;
    }
    const bool flushed = row.Int(2) < -31;
    const qm::FixedPointMultiplier pair = qm::QuantizeMultiplier(real);
    CHECK(pair.multiplier == (flushed ? 0 : row.Int(1)));
    CHECK(pair.shift == (flushed ? 0 : row.Int(2)));
  }
}

template <class Accumulator, class Rule>
void CheckRescaleFile(const std::string& name, std::size_t lines, Rule rule) {
  const std::vector<Row> all_rows = ReadRows("rescale_" + name, lines);
  std::vector<qm::FixedPointMultiplier> multipliers;
  std::vector<Accumulator> all_values;
  std::vector<std::int32_t> all_expected;
  for (const auto& rows : GroupRows(all_rows, 2)) {
    CAPTURE(name, rows[0].text);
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

TEST_CASE("QuantizeMultiplier gives TFLite's and gemmlowp's pairs") {
  CheckMultiplierFile("tflite", 2111);
  CheckMultiplierFile("tflite_single", 476);
  CheckMultiplierFile("gemmlowp", 1005);
}

TEST_CASE("MakeRescaleParams gives the Compute Library's") {
  for (const Row& row : ReadRows("multiplier_acl", 1156)) {
    CAPTURE(row.text);
    const qm::RescaleParams params =
        qm::MakeRescaleParams({row.Float(0), 0}, {row.Float(1), 0}, {row.Float(2), 0});
    CHECK(params.multiplier == row.Int(3));
    CHECK(params.right_shift == -row.Int(4));
    CHECK(Bits(params.rescale) == Bits(row.Float(5)));
    CHECK(qm::ToFixedPoint(params).shift == row.Int(4));
  }
}

TEST_CASE("TOSA's scales are MLIR's") {
  const auto check = [](const char* name, std::size_t lines, qm::tosa::Scale (*compute)(double)) {
    for (const Row& row : ReadRows(name, lines)) {
      CAPTURE(row.text);
      CHECK(compute(row.Double(0)).multiplier == row.Int(1));
      CHECK(compute(row.Double(0)).right_shift == 31 - row.Int(2));
    }
  };
  check("multiplier_tosa", 2059, qm::tosa::ComputeScale32);
  check("multiplier_tosa16", 1866, qm::tosa::ComputeScale16);
}

TEST_CASE("Rescale and Requantize give each rule's results") {
  CheckRescaleFile<std::int32_t>("double_rounding", 3168, qm::kDoubleRounding);
  CheckRescaleFile<std::int32_t>("single_rounding", 3168, qm::kSingleRounding);
  CheckRescaleFile<std::int32_t>("double_half_up", 2304, qm::kDoubleRoundingUp);
  CheckRescaleFile<std::int64_t>("int64", 2448, qm::kWideAccumulator);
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
    CAPTURE(row.text);
    CHECK(qm::tosa::ApplyScale16(row.Long(2), {row.Int(0), 31 - row.Int(1)}) == row.Int(3));
  }
}

TEST_CASE("A float multiplier gives ONNX Runtime's and XNNPACK's codes") {
  for (const auto& rows : GroupRows(ReadRows("requantize_float", 2304), 3)) {
    CAPTURE(rows[0].text);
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
