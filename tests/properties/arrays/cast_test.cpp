// Cast between floats and the 16-bit floats.
#include "support/guarded.hpp"
#include "support/report.hpp"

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

/// half_floats_test.cpp checks the conversions of single values.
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

TEST_CASE("Cast to 16 bits saturates when it is told to") {
  for (const std::size_t count : {3U, 100U}) {
    std::vector<float> values(count, 1);
    values[0] = 70000;
    values[count / 2] = MinusInfinity();
    values.back() = NaN();
    std::vector<qm::Float16> halves(count);
    qm::Cast(values, halves, qm::Overflow::Saturate);
    CHECK((halves[0].bits == 0x7BFF && halves[count / 2].bits == 0xFBFF));
    CHECK(IsNaN(qm::ToFloat(halves.back())));
    qm::Cast(values, halves);
    CHECK((halves[0].bits == 0x7C00 && halves[count / 2].bits == 0xFC00));

    values[0] = 0x1.FFp127f;
    std::vector<unsigned char> bytes(2 * count + 1);
    qm::Cast(values, qm::AnySpan(&bytes[1], count, qm::DataType::BFloat16), qm::Overflow::Saturate);
    qm::Cast(qm::AnySpan(&bytes[1], count, qm::DataType::BFloat16), values);
    CHECK((values[0] == 0x1.FEp127f && values[count / 2] == -0x1.FEp127f));

    qm::Cast(std::vector<qm::Float8E8M0>(count, {127 + 16}), halves, qm::Overflow::Saturate);
    CHECK(halves[0].bits == 0x7BFF);
    qm::Dequantize(std::vector<std::int8_t>(count, 100),
                   qm::AnySpan(halves.data(), count, qm::DataType::Float16), {700, 0});
    CHECK(halves[0].bits == 0x7C00);
  }
}
