// Each fast path at the edges of its domain.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"
#include "support/ties.hpp"

namespace {

template <class Code, class Convention>
void CheckAgainstFormula(const std::vector<float>& values, qm::QuantizationParams params,
                         Convention convention) {
  std::vector<std::int32_t> expected(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    expected[i] = oracle::Quantize(values[i], params, convention, qm::LimitsOf<Code>());
  }
  auto codes = RoomFor<Code>(values.size());
  qm::Quantize(values, codes, params, convention);
  INPUTS(convention, params, values);
  REQUIRE_SAME(codes, AsCodes<Code>(expected));
}

/// With the zero point at either end, the ties reach their greatest distance from zero.
template <class Code>
void CheckAllTies(float scale) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  for (const float sign : {1.0f, -1.0f}) {
    std::vector<float> values = AroundTies(sign * scale, 2);
    values.insert(values.end(), {0, Infinity(), MinusInfinity(), NaN(), 0x1.FFFFFCp-127f, 3e38f});
    std::rotate(values.begin(), values.end() - 6, values.end());
    const qm::QuantizationParams params{scale, sign > 0 ? kType.min : kType.max};
    CheckAgainstFormula<Code>(values, params, qm::kArmNN);
    CheckAgainstFormula<Code>(values, params, qm::kOnnx);
    CheckAgainstFormula<Code>(values, params, qm::kXnnpack);
  }
}

/// One value near a tie among calm ones, which leaves the decision to the estimate alone.
template <class Code, class Convention>
void CheckLoneTies(Convention convention) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  Random random(4);
  std::vector<float> values(256);
  auto codes = RoomFor<Code>(values.size());
  constexpr std::size_t kSpecialEvery = 16;
  for (std::size_t round = 0; round < 20000; ++round) {
    const bool special = round % kSpecialEvery == 0;
    const char* const sort = special ? "a special value" : "a near tie";
    const qm::QuantizationParams params{random.Scale(-100, 77),
                                        random.Pick({kType.min, kType.max})};
    const auto units = static_cast<float>(random.In({-5, 5})) * 0x1p-16f;
    values[0] = special
                    ? random.Special()
                    : random.NearTie(params, kType) + (random.OneIn(2) ? units * params.scale : 0);
    qm::Quantize(values, codes, params, convention);
    const auto expected =
        AsCodes<Code>({oracle::Quantize(values[0], params, convention, kType), params.zero_point});
    INPUTS(sort, round, convention, params, values[0]);
    REQUIRE_SAME(qm::Span(codes.data(), 1), qm::Span(expected.data(), 1));
  }
}

}  // namespace

TEMPLATE_TEST_CASE("Scales on both sides of the ordinary domain", "", std::int8_t, std::uint8_t,
                   qm::Int4x2, std::int16_t) {
  for (const float edge : {0x1p-148f, 0x1p-126f, 0x1p-117f, 0x1p-112f, 0x1p-100f, 0x1p78f, 0x1p102f,
                           0x1p119f, 0x1p127f}) {
    for (const int step : {-1, 0, 1, 0x2AAAAB}) CheckAllTies<TestType>(Nudged(edge, step));
  }
}

TEMPLATE_TEST_CASE("Scales whose split reciprocal is wrong, and their neighbours", "", std::int8_t,
                   std::uint8_t, qm::UInt4x2) {
  for (const std::uint32_t fraction : kHardFractions) {
    for (const int step : {-8, 0, 8}) {
      CheckAllTies<TestType>(Nudged(FromBits(0x3D000000 + fraction), step));
    }
  }
}

TEST_CASE("An estimate is accepted only where it is right") {
  CheckLoneTies<std::int8_t>(qm::kArmNN);
  CheckLoneTies<std::uint8_t>(qm::kOnnx);
  CheckLoneTies<std::int8_t>(qm::kXnnpack);
  CheckLoneTies<std::uint8_t>(qm::kAclQAsymm8);
  CheckLoneTies<qm::Int4x2>(qm::kOnnx);
}

TEST_CASE("Crowds of ties and calm stretches alternate in a long array") {
  Random random(5);
  const qm::QuantizationParams params{0.037f, -3};
  std::vector<float> values;
  for (int stretch = 0; stretch < 12; ++stretch) {
    const bool crowded = stretch % 2 == 0;
    for (std::size_t i = random.Below(40000); i > 0; --i) {
      values.push_back(crowded ? random.Value(params, {-128, 127}) : random.Scale(-4, 1));
    }
  }
  CheckAgainstFormula<std::int8_t>(values, params, qm::kArmNN);
}

TEST_CASE("int32 codes with zero points on both sides of 2^24") {
  std::vector<float> values;
  for (const float edge : {0.5f, 0x1p22f, 0x1p23f, 0x1p24f, 0x1p30f, 0x1p31f - 0x1p24f, 0x1p31f,
                           0x1p31f + 0x1p24f, 0x1p32f}) {
    for (int step = -4; step < 4; ++step) {
      values.insert(values.end(), {Nudged(edge, step), -Nudged(edge, step)});
    }
  }
  for (const std::int32_t size : {0, 1, 129, (1 << 24) - 1, 1 << 24, (1 << 24) + 1, INT32_MAX}) {
    for (const std::int32_t zero_point : {size, -size}) {
      CheckAgainstFormula<std::int32_t>(values, {1, zero_point}, qm::kArmNN);
      CheckAgainstFormula<std::int32_t>(values, {1, zero_point}, qm::kTfLite);
      CheckAgainstFormula<std::int32_t>(values, {1, zero_point}, qm::kPyTorch);
      CheckAgainstFormula<std::int32_t>(values, {1, zero_point}, qm::kXnnpack);
    }
  }
}

TEST_CASE("Outputs on both sides of the streaming size") {
  constexpr std::size_t kStreams = std::size_t{8} << 20;
  const qm::QuantizationParams params{0.1f, 3};
  std::vector<std::uint8_t> codes(kStreams + 45);
  std::vector<float> expected(codes.size());
  std::vector<std::int32_t> sums(codes.size());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    codes[i] = static_cast<std::uint8_t>(i % 251);
    expected[i] = i < 251 ? oracle::Dequantize(codes[i], params) : expected[i - 251];
    sums[i] = 4 * codes[i];
  }
  for (const std::size_t count : {kStreams - 1, kStreams, kStreams + 45}) {
    CAPTURE(count);
    const qm::Span some_codes(codes.data(), count);
    const Guarded values{std::vector<float>(count)};
    qm::Dequantize(some_codes, values, params);
    INPUTS(params, some_codes);
    REQUIRE_SAME(values, qm::Span(expected.data(), count));

    const Guarded out{std::vector<std::uint8_t>(count)};
    // Its code is the zero point anyway, but its chunk is redone.
    values.data()[251 * 99 + 3] = NaN();
    qm::Quantize(values, out, params);
    INPUTS(values);
    REQUIRE_SAME(out, some_codes);

    const qm::Span some_sums(sums.data(), count);
    const qm::FixedPointMultiplier quarter{1 << 30, -1};
    std::memset(out.data(), 0, count);
    qm::Requantize(some_sums, out, quarter, 0);
    INPUTS(quarter, some_sums);
    REQUIRE_SAME(out, some_codes);
  }
}
