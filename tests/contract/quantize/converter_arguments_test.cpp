// Extreme arguments to the tools' conventions. Each gives a usable result or is refused, and its
// validator agrees.
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

double Extreme(Random& random) {
  if (random.OneIn(8)) return random.Pick({1.7e308, 5e-324, 0.0});
  return static_cast<double>(random.OneIn(4) ? random.Special() : random.Scale(-149, 127));
}

template <bool kSymmetric, class Convention>
void CheckChoices(Convention convention) {
  Random random(91);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const double min = -Extreme(random);
    const double max = Extreme(random);
    const qm::Limits limits =
        random.Pick<qm::Limits>({{-127, 127},
                                 {-8, 7},
                                 {0, 255},
                                 {INT32_MIN, INT32_MAX},
                                 {random.Accumulator(), random.Accumulator()}});
    qm::QuantizationParams params{};
    qm::ErrorCode verdict{};
    const std::string outcome = Refusal([&] {
      if constexpr (kSymmetric) {
        verdict = qm::ValidateSymmetric(min, max, limits, convention);
        params = qm::ChooseSymmetric(min, max, limits, convention);
      } else {
        verdict = qm::ValidateAsymmetric(min, max, limits, convention);
        params = qm::ChooseAsymmetric(min, max, limits, convention);
      }
    });
    INPUTS(min, max, limits, params, outcome);
    REQUIRE_SAME(outcome == "accepted", verdict == qm::ErrorCode::Ok);
    if (verdict != qm::ErrorCode::Ok) continue;
    ++accepted;
    REQUIRE_HOLDS(std::isnormal(params.scale) && params.scale > 0);
    const bool tiny = params.scale == 1 && params.zero_point == 0;
    REQUIRE_HOLDS(tiny || (params.zero_point >= limits.min && params.zero_point <= limits.max));
  }
  CHECK((accepted > 500 && accepted < 2900));
}

static_assert(qm::ChooseAsymmetric(-1, 5, {0, 255}, qm::kOrtQuantizer).zero_point == 42);
static_assert(qm::ChooseAsymmetric(0, 0.01, {0, 255}, qm::kPyTorchDynamic).scale == 6.1e-5f);
static_assert(qm::ChooseSymmetric(0, 0, {0, 255}, qm::kOrtQuantizer).zero_point == 0);

}  // namespace

TEST_CASE("Bad input: the tools' choices") {
  CheckChoices<false>(qm::kOrtQuantizer);
  CheckChoices<false>(qm::kPyTorchDynamic);
  CheckChoices<true>(qm::kOrtQuantizer);
  CheckChoices<true>(qm::kTfLiteConverter);
  CheckChoices<true>(qm::kPyTorchDecomposed);
}
