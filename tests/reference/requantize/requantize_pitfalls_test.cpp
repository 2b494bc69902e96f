// Faults known from other requantization code, each on a small input. They hold under -ffast-math.
#include "support/guarded.hpp"

using std::int32_t;
using std::int8_t;

namespace {

template <class Rule = qm::DoubleRounding>
void CheckRescaled(int32_t expected, int32_t value, qm::FixedPointMultiplier multiplier,
                   Rule rule = {}) {
  CHECK(qm::Rescale(value, multiplier, rule) == expected);
  std::vector<int32_t> codes(45);
  qm::Requantize(std::vector(45, value), codes, multiplier, 0, rule);
  CHECK(FirstDifference(codes, std::vector(45, expected)) == kNone);
}

}  // namespace

TEST_CASE("Multipliers of every size") {
  CheckRescaled(2, 5, qm::QuantizeMultiplier(0.25));  // 2.5 rounds to 3, and then 1.5 to 2.
  CheckRescaled(1, 5, qm::QuantizeMultiplier(0.25), qm::kSingleRounding);
  CheckRescaled(21, 7, qm::QuantizeMultiplier(3));
  CheckRescaled(21, 7, qm::ToFixedPoint(qm::MakeRescaleParams({3, 0}, {1, 0}, {1, 0})));
  CheckRescaled(0, INT32_MAX, qm::QuantizeMultiplier(0));
  CheckRescaled(0, INT32_MAX, qm::QuantizeMultiplier(1e-30));
  CHECK_REFUSED("1.07374e+09", qm::QuantizeMultiplier(0x1p30));
  CHECK_REFUSED("is -1", qm::QuantizeMultiplier(-1));
  CheckRescaled(1125000000, 1500000000, qm::QuantizeMultiplier(0.75));
  CheckRescaled(1 << 30, 1 << 30, qm::QuantizeMultiplier(1));
  CheckRescaled(INT32_MAX, 1 << 30, qm::QuantizeMultiplier(4));
  // Shortened to 15 bits, this multiplier would round up to 2^15.
  CheckRescaled(250, 1000, qm::QuantizeMultiplier(0.999995 / 4), qm::kWideAccumulator);
  CHECK(qm::Rescale(std::int64_t{1000}, qm::QuantizeMultiplier(0.999995 / 4),
                    qm::kWideAccumulator) == 250);
}

TEST_CASE("The precision of the scale product changes the multiplier") {
  const auto multiplier = [](qm::Precision precision) {
    return qm::QuantizeMultiplier(
               qm::EffectiveScale(Hidden(0.1f), Hidden(0.2f), Hidden(0.3f), precision))
        .multiplier;
  };
  CHECK(multiplier(qm::Precision::Double) == 1145324601);
  CHECK(multiplier(qm::Precision::Mixed) == 1145324648);
}

TEST_CASE("A bias that overflows names its channel and the cure") {
  std::vector<int32_t> codes{5, 5};
  CHECK_REFUSED("channel 1", qm::QuantizeBias({0, 2}, codes, 0.02f, {1e-8f}));
  CHECK_REFUSED("9.31323e-08", qm::QuantizeBias({0, 2}, codes, 0.02f, 1e-8f));
  CHECK(codes == std::vector<int32_t>{5, 5});
}

TEST_CASE("An activation's bound may be outside the type") {
  const qm::Limits limits = qm::ActivationLimits<int8_t>(qm::Activation::Relu6, {0.01f, -128});
  CHECK((limits.min == -128 && limits.max == 127));
}

TEST_CASE("Nothing is read past 17 channels") {
  const Guarded sums(std::vector<int32_t>(51, 10));
  const Guarded bias(std::vector<int32_t>(17, 2));
  const Guarded multipliers(std::vector(17, qm::QuantizeMultiplier(0.25)));
  const Guarded codes{std::vector<int8_t>(51)};
  qm::RequantizePerChannel(sums, codes, multipliers, bias, 0);
  CHECK(codes.Copy() == std::vector<int8_t>(51, 3));
}
