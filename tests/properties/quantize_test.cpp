// Arrays with one scale, against wider arithmetic, at every length and alignment.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

template <class Code, class Convention>
void CheckQuantize(Convention convention) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    qm::QuantizationParams params = random.Params(kType);
    if (round % 4 == 3) params.scale = random.Scale(-149, 127);
    const qm::Limits limits = round == 0 ? kType : random.LimitsIn(kType);
    CAPTURE(round, Bits(params.scale), params.zero_point, limits.min, limits.max);
    // Some arrays are calm but for a few values, so that fast and careful chunks alternate.
    const auto values = random.Many(kLongest, [&] {
      if (round % 2 == 1 || random.OneIn(400)) return random.Value(params, kType);
      return random.NearTie(params, kType) + params.scale / 4;
    });
    std::vector<std::int32_t> expected;
    for (const float value : values) {
      expected.push_back(oracle::Quantize(value, params, convention, limits));
    }

    const auto quantize = [&](auto in, auto out) {
      qm::Quantize(in, out, params, convention, limits);
    };
    auto codes = RoomFor<Code>(kLongest);
    quantize(qm::Span(values), qm::Span(codes));
    REQUIRE(FirstDifference(codes, AsCodes<Code>(expected)) == kNone);
    if constexpr (!kIsPacked<Code>) {
      for (std::size_t i = 0; i < kLongest; ++i) {
        codes[i] = qm::Quantize<Code>(values[i], params, convention, limits);
      }
      REQUIRE(FirstDifference(codes, AsCodes<Code>(expected)) == kNone);
    }
    if (round == 1) CheckEveryLength(values, codes, quantize);
  }
}

}  // namespace

#define EVERY_CODE_TYPE \
  std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::int32_t, qm::Int4x2, qm::UInt4x2

TEMPLATE_TEST_CASE("Quantize follows each convention's formula", "", EVERY_CODE_TYPE) {
  CheckQuantize<TestType>(qm::kArmNN);
  CheckQuantize<TestType>(qm::kTfLite);
  CheckQuantize<TestType>(qm::kOnnx);
  CheckQuantize<TestType>(qm::kPyTorch);
  CheckQuantize<TestType>(qm::kXnnpack);
  if constexpr (std::is_same_v<TestType, std::uint8_t>) CheckQuantize<TestType>(qm::kAclQAsymm8);
}

TEMPLATE_TEST_CASE("Dequantize rounds the difference and the product once each", "",
                   EVERY_CODE_TYPE) {
  constexpr qm::Limits kType = qm::LimitsOf<TestType>();
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    qm::QuantizationParams params = random.Params(kType);
    if (round % 2 == 1) params.scale = random.Scale(-149, 127);
    CAPTURE(round, Bits(params.scale), params.zero_point);
    const auto numbers = random.Many(kLongest, [&] { return random.In(kType); });
    std::vector<float> expected;
    for (const std::int32_t code : numbers) expected.push_back(oracle::Dequantize(code, params));
    std::vector<float> values(kLongest);
    qm::Dequantize(AsCodes<TestType>(numbers), values, params);
    REQUIRE(FirstDifference(values, expected) == kNone);
    if (round == 0) {
      CheckEveryLength(AsCodes<TestType>(numbers), expected,
                       [&](auto in, auto out) { qm::Dequantize(in, out, params); });
    }
  }
}

TEST_CASE("FindRange gives the true extremes, wherever they are") {
  Random random(3);
  for (std::size_t count = 0; count <= kLongest; ++count) {
    for (std::size_t slack = 0; slack < 8; ++slack) {
      const float sign = random.Pick({1.0f, -1.0f});
      const bool mixed = random.OneIn(2);
      auto values = random.Many(
          count, [&] { return random.Scale() * (mixed && random.OneIn(2) ? -sign : sign); });
      if (count > 0) {
        values[random.Pick({std::size_t{0}, count - 1, random.Below(count)})] = random.Special();
      }
      const qm::Range expected = oracle::FindRange(values);
      values.resize(count + slack, NaN());
      const Guarded guarded(values);
      const qm::Range range = qm::FindRange(qm::Span(guarded.data(), count));
      CAPTURE(count, slack);
      REQUIRE(FirstDifference(&range, &expected, 1) == kNone);
    }
  }
  CHECK(Bits(qm::FindRange(std::vector(45, -0.0f)).min) == 0);
  CHECK(Bits(qm::FindRange(std::vector(45, -0.0f)).max) == 0);
}
