// The runtimes' recorded answers for making a multiplier.
#include "support/records.hpp"
#include "support/report.hpp"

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
    CountAnswers(RuntimeNamed(peer));
    const bool flushed = row.Int(2) < -31;
    const qm::FixedPointMultiplier pair = qm::QuantizeMultiplier(real);
    CHECK(pair.multiplier == (flushed ? 0 : row.Int(1)));
    CHECK(pair.shift == (flushed ? 0 : row.Int(2)));
  }
}

}  // namespace

TEST_CASE("QuantizeMultiplier gives TFLite's and gemmlowp's pairs") {
  CheckMultiplierFile("tflite", 2111);
  CheckMultiplierFile("tflite_single", 476);
  CheckMultiplierFile("gemmlowp", 1005);
}

TEST_CASE("MakeRescaleParams gives the Compute Library's") {
  for (const Row& row : ReadRows("multiplier_acl", 1156)) {
    CountAnswers("Arm Compute Library");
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
      CountAnswers("TOSA");
      CAPTURE(row.text);
      CHECK(compute(row.Double(0)).multiplier == row.Int(1));
      CHECK(compute(row.Double(0)).right_shift == 31 - row.Int(2));
    }
  };
  check("multiplier_tosa", 2059, qm::tosa::ComputeScale32);
  check("multiplier_tosa16", 1866, qm::tosa::ComputeScale16);
}
