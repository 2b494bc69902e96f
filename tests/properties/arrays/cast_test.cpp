// From values to values: Cast, and FakeQuantize on parameters.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

template <class T>
T Narrowed(float value) {
  if constexpr (std::is_same_v<T, qm::Float16>)
    return qm::ToFloat16(value);
  else if constexpr (std::is_same_v<T, qm::BFloat16>)
    return qm::ToBFloat16(value);
  else
    return value;
}

/// narrow_types_test.cpp checks the conversions of single values.
template <class Out, class In>
void CheckCast(const std::vector<In>& inputs) {
  std::vector<Out> expected;
  for (const In input : inputs) {
    if constexpr (std::is_same_v<In, float>)
      expected.push_back(Narrowed<Out>(input));
    else
      expected.push_back(Narrowed<Out>(qm::ToFloat(input)));
  }
  std::vector<Out> out(inputs.size());
  qm::Cast(inputs, out);
  INPUTS(inputs);
  REQUIRE_SAME(out, expected);
  CheckEveryLength(std::vector(inputs.end() - kLongest, inputs.end()),
                   std::vector(expected.end() - kLongest, expected.end()),
                   [](auto in, auto target) { qm::Cast(in, target); });
}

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

TEMPLATE_TEST_CASE("Cast takes every 16-bit value, and what lies between them", "", qm::Float16,
                   qm::BFloat16) {
  std::vector<TestType> halves;
  std::vector<float> floats;
  for (std::uint32_t i = 0; i < 65536; ++i) {
    halves.push_back(
        {static_cast<std::uint16_t>(i * 40503)});  // Scattered, so that NaN is among numbers.
    const float value = qm::ToFloat(halves.back());
    const float next = qm::ToFloat(TestType{static_cast<std::uint16_t>(halves.back().bits + 1)});
    for (const int step : {-1, 0, 1}) floats.push_back(Nudged(value / 2 + next / 2, step));
  }
  floats.insert(floats.end(), {65520.0f, Nudged(65520.0f, -1), 0x1.FFp127f, -0x1.FFFFFEp127f,
                               FromBits(0x7F800001)});
  CheckCast<float>(halves);
  CheckCast<qm::Float16>(halves);
  CheckCast<qm::BFloat16>(halves);
  CheckCast<TestType>(floats);
}

TEST_CASE("FakeQuantize is Quantize, then Dequantize") {
  CheckFakeQuantize(qm::kArmNN, qm::LimitsOf<std::int32_t>());
  CheckFakeQuantize(qm::kPyTorch, {-32768, 65535});
  CheckFakeQuantize(qm::kPyTorchDecomposed, {-32768, 65535});
  CheckFakeQuantize(qm::kAclQAsymm8, {0, 255});

  std::vector<qm::Float16> halves(45, qm::ToFloat16(2.6f));
  qm::FakeQuantize(halves, halves, {0.5f, 0}, qm::kOnnx, {-8, 7});
  CHECK(qm::ToFloat(halves[0]) == 2.5f);
}

TEST_CASE("Cast and FakeQuantize refuse bad arguments") {
  std::vector<float> values(4, 1.5f);
  std::vector<qm::Float16> halves(3);
  CHECK_REFUSED("out has size 3", qm::Cast(values, halves));
  CHECK_REFUSED("overlap", qm::Cast(qm::Span(values.data(), 3), qm::Span(&values[1], 3)));
  CHECK_REFUSED("scale is 0", qm::FakeQuantize(values, values, {0, 0}, qm::kOnnx, {0, 7}));
  CHECK_REFUSED("limits are [7, 0]", qm::FakeQuantize(values, values, {1, 0}, qm::kOnnx, {7, 0}));
  CHECK_REFUSED("limits are [0, 65536]",
                qm::FakeQuantize(values, values, {1, 0}, qm::kKleidiAI, {0, 65536}));
  CHECK_REFUSED("zero_point is -1",
                qm::FakeQuantize(values, values, {1, -1}, qm::kAclQAsymm8, {0, 7}));
  CHECK(values == std::vector<float>(4, 1.5f));
}
