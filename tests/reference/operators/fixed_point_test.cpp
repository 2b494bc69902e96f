// gemmlowp's and TFLite Micro's recorded answers for the fixed-point functions.
#include "support/common.hpp"
#include "support/layers.hpp"
#include "support/operators.hpp"
#include "support/report.hpp"

TEST_CASE("The fixed-point functions") {
  for (const Row& row : ReadRows("fixed_exp", 1230)) {
    CountAnswers("gemmlowp");
    REQUIRE(qm::fixed::Exp(row.Int(1), row.Int(0)) == row.Int(2));
  }
  for (const Row& row : ReadRows("fixed_tanh", 1230)) {
    CountAnswers("gemmlowp");
    REQUIRE(qm::fixed::Tanh(row.Int(1), row.Int(0)) == row.Int(2));
  }
  for (const Row& row : ReadRows("fixed_logistic", 1230)) {
    CountAnswers("gemmlowp");
    REQUIRE(qm::fixed::Logistic(row.Int(1), row.Int(0)) == row.Int(2));
  }
  for (const Row& row : ReadRows("fixed_reciprocal", 900)) {
    CountAnswers("gemmlowp");
    REQUIRE(qm::fixed::OneOverOnePlus(row.Int(0)) == row.Int(1));
  }
  for (const Row& row : ReadRows("fixed_inverse_sqrt", 1102)) {
    CountAnswers("TFLite Micro");
    REQUIRE_SAME(qm::fixed::InverseSqrt(row.Int(0)),
                 qm::FixedPointMultiplier{row.Int(1), row.Int(2)});
  }
}
