// Extreme arguments to the tools' conventions. Each gives a usable result or is refused, and its
// validator agrees.
#include "support/oracle.hpp"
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

double BiasCode(double bias, double scale, qm::TfLiteConverter /*tag*/) {
  return scale == 0 ? 0 : std::round(oracle::Single(bias * oracle::Single(1 / scale)));
}
double BiasCode(double bias, double scale, qm::OrtQuantizer /*tag*/) {
  return std::nearbyint(bias / scale);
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

TEMPLATE_TEST_CASE("Bad input: the tools' bias", "", qm::TfLiteConverter, qm::OrtQuantizer) {
  Random random(92);
  for (int round = 0; round < 6000; ++round) {
    const auto scale = [&] { return random.OneIn(4) ? random.Scale(-149, 127) : random.Scale(); };
    const float input_scale = scale();
    const float weight_scale = random.OneIn(20) ? 0 : scale();
    const float steps = random.OneIn(4) ? Nudged(0x1p31f, random.In({-2, 2}))
                                        : static_cast<float>(random.In({0, 999})) + 0.5f;
    const float bias = random.OneIn(10)
                           ? random.Special()
                           : steps * input_scale * weight_scale * random.Pick({1.0f, -1.0f});
    const double product =
        oracle::Single(static_cast<double>(input_scale) * static_cast<double>(weight_scale));
    const double expected =
        bias == 0 ? 0 : BiasCode(static_cast<double>(bias), product, TestType{});
    const bool fits = std::isfinite(bias) && (weight_scale != 0 || bias == 0) &&
                      expected >= INT32_MIN && expected <= INT32_MAX;

    std::int32_t code[] = {77};
    const std::string outcome =
        Refusal([&] { qm::QuantizeBias({bias}, code, input_scale, weight_scale, TestType{}); });
    INPUTS(bias, input_scale, weight_scale, outcome);
    REQUIRE_SAME(qm::ValidateBias<std::int32_t>({bias}, input_scale, weight_scale, TestType{}),
                 fits ? qm::ErrorCode::Ok : qm::ErrorCode::BadBias);
    REQUIRE_SAME(outcome == "accepted", fits);
    REQUIRE_SAME(code[0], fits ? static_cast<std::int32_t>(expected) : 77);
  }
}
