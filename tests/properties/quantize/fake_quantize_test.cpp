// FakeQuantize on parameters, against wider arithmetic.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

template <class Convention>
void CheckFakeQuantize(Convention convention, qm::Limits widest) {
  Random random(61);
  for (int round = 0; round < 300; ++round) {
    const qm::Limits type = random.OneIn(2) ? qm::Limits{0, 255} : widest;
    qm::QuantizationParams params = random.Params(type);
    if (random.OneIn(4)) params.scale = random.Scale(-149, 127);
    const qm::Limits limits = random.LimitsIn(type);
    const auto inputs = random.Many(kLongest, [&] { return random.Value(params, type); });
    std::vector<float> expected;
    for (const float value : inputs)
      expected.push_back(
          oracle::Dequantize(oracle::Quantize(value, params, convention, limits), params));
    const auto fake_quantize = [&](auto in, auto out) {
      qm::FakeQuantize(in, out, params, convention, limits);
    };
    auto values = inputs;
    fake_quantize(qm::Span(values), qm::Span(values));
    INPUTS(convention, params, limits, inputs);
    REQUIRE_SAME(values, expected);
    if (round == 0) CheckEveryLength(inputs, expected, fake_quantize);
  }
}

}  // namespace

TEST_CASE("FakeQuantize is Quantize, then Dequantize") {
  CheckFakeQuantize(qm::kArmNN, qm::LimitsOf<std::int32_t>());
  CheckFakeQuantize(qm::kPyTorch, {-32768, 65535});
  CheckFakeQuantize(qm::kPyTorchDecomposed, {-32768, 65535});
  CheckFakeQuantize(qm::kAclQAsymm8, {0, 255});

  std::vector<qm::Float16> halves(45, qm::ToFloat16(2.6f));
  qm::FakeQuantize(halves, halves, {0.5f, 0}, qm::kOnnx, {-8, 7});
  CHECK(qm::ToFloat(halves[0]) == 2.5f);
}
