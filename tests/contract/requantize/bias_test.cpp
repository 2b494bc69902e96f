// A layer's bias and its activation's limits, up to the ends of their types.
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

double BiasCode(double bias, double scale, qm::TfLiteConverter /*tag*/) {
  return scale == 0 ? 0 : std::round(oracle::Single(bias * oracle::Single(1 / scale)));
}
double BiasCode(double bias, double scale, qm::OrtQuantizer /*tag*/) {
  return std::nearbyint(bias / scale);
}

}  // namespace

TEST_CASE("Activations become limits, with ties away from the zero point") {
  const auto limits = [](qm::Activation activation, float scale) {
    const qm::Limits found = qm::ActivationLimits<std::int8_t>(activation, {scale, 10});
    return std::vector{found.min, found.max};
  };
  CHECK(limits(qm::Activation::Identity, 1) == std::vector{-128, 127});
  CHECK(limits(qm::Activation::Relu, 1) == std::vector{10, 127});
  CHECK(limits(qm::Activation::Relu6, 12) == std::vector{10, 11});
  CHECK(limits(qm::Activation::ReluN1To1, 2) == std::vector{9, 11});
  CHECK(limits(qm::Activation::ReluN1To1, 1e-40f) == std::vector{-128, 127});
}

TEMPLATE_TEST_CASE("A bias is rounded in double, and fits with its MinWeightScale", "",
                   std::int32_t, std::int64_t) {
  const double room = sizeof(TestType) == 4 ? 0x1p30 : 0x1p46;
  Random random(17);
  for (int round = 0; round < 2000; ++round) {
    const float bias = random.Scale() * random.Pick({1.0f, -1.0f});
    const float input_scale = random.Scale();
    const auto steps = [&](float weight_scale) {
      return static_cast<double>(bias) /
             (static_cast<double>(input_scale) * static_cast<double>(weight_scale));
    };
    const float least = qm::MinWeightScale<TestType>(bias, input_scale);
    const double steps_at_least = std::fabs(steps(least));
    const double steps_below = std::fabs(steps(Nudged(least, -1)));
    INPUTS(bias, input_scale, least, room, steps_at_least, steps_below);
    REQUIRE_HOLDS(steps_at_least <= room && steps_below > room);
    const float ordinary = random.Scale();
    TestType codes[2];
    qm::QuantizeBias({bias, bias}, codes, input_scale, {least, ordinary});
    INPUTS(ordinary);
    REQUIRE_SAME(static_cast<long long>(codes[0]), std::llround(steps(least)));
    REQUIRE_SAME(static_cast<long long>(codes[1]), std::llround(steps(ordinary)));
  }
  // The lowest code fits, and its negative does not.
  const float end = sizeof(TestType) == 4 ? 0x1p31f : 0x1p63f;
  TestType code[1];
  qm::QuantizeBias({-end}, code, 1, {1});
  CHECK(code[0] == std::numeric_limits<TestType>::min());
  CHECK_REFUSED("bias of channel 0", qm::QuantizeBias({end}, code, 1, {1}));
  CHECK(qm::MinWeightScale<TestType>(0, 1) == 0x1p-126f);
}

TEMPLATE_TEST_CASE("Folding reaches the end of the bias type, and stops there", "", std::int32_t,
                   std::int64_t) {
  constexpr TestType kMost = std::numeric_limits<TestType>::max();
  const std::vector<std::int8_t> weights{1, 2, -4, -6};
  std::vector<TestType> bias{100, kMost - 50};
  qm::FoldInputZeroPoint(weights, bias, 5);
  CHECK(bias == std::vector<TestType>{85, kMost});
  CHECK_REFUSED("bias of channel 1", qm::FoldInputZeroPoint(weights, bias, 1));
  CHECK(bias == std::vector<TestType>{85, kMost});
}

TEMPLATE_TEST_CASE("Folding reaches either end of the bias type from either sign", "", std::int32_t,
                   std::int64_t) {
  using Bias = std::numeric_limits<TestType>;
  for (const std::int16_t weight : std::vector<std::int16_t>{INT16_MIN, -1, 1, INT16_MAX}) {
    for (const std::int32_t zero_point : {-128, -1, 1, 255}) {
      const std::vector<std::int16_t> weights(3, weight);
      const TestType change = TestType{-3} * weight * zero_point;
      const TestType end = change < 0 ? Bias::min() : Bias::max();
      std::vector<TestType> bias{end - change};
      std::vector<TestType> too_far{end - change + (change < 0 ? -1 : 1)};
      INPUTS(weights, zero_point, bias, too_far);
      REQUIRE_SAME(qm::ValidateFold(weights, bias, zero_point), qm::ErrorCode::Ok);
      REQUIRE_SAME(qm::ValidateFold(weights, too_far, zero_point), qm::ErrorCode::BadBias);
      qm::FoldInputZeroPoint(weights, bias, zero_point);
      REQUIRE_SAME(bias[0], end);
      CHECK_REFUSED("overflows", qm::FoldInputZeroPoint(weights, too_far, zero_point));
    }
  }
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
