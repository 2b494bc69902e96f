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

/// Rows of ties, in which one column has the given scale and the others an easy one.
void CheckLoneColumn(float scale, std::size_t width, std::size_t column) {
  constexpr qm::Limits kType = qm::LimitsOf<std::uint8_t>();
  const std::vector<float> ties = AroundTies(scale, 1);
  std::vector<float> scales(width, 1);
  scales[column] = scale;
  std::vector<float> values(ties.size() * width);
  std::vector<std::int32_t> expected(values.size());
  for (std::size_t row = 0; row < ties.size(); ++row) {
    values[row * width + column] = ties[row];
  }
  const auto check = [&](auto convention) {
    for (std::size_t row = 0; row < ties.size(); ++row) {
      expected[row * width + column] = oracle::Quantize(ties[row], {scale, 0}, convention, kType);
    }
    std::vector<std::uint8_t> codes(values.size());
    qm::QuantizePerAxis(values, codes, {ties.size(), width}, 1, scales, {}, convention);
    INPUTS(convention, scale, width, column, values);
    REQUIRE_SAME(codes, AsCodes<std::uint8_t>(expected));
  };
  check(qm::kArmNN);
  check(qm::kOnnx);
}

constexpr std::size_t kStreamingSize = std::size_t{16} << 20;

/// The pattern over and over, for `count` elements.
template <class T>
std::vector<T> Repeated(const std::vector<T>& pattern, std::size_t count) {
  std::vector<T> elements(count);
  for (std::size_t i = 0; i < count; i += pattern.size()) {
    std::copy_n(pattern.begin(), std::min(pattern.size(), count - i), &elements[i]);
  }
  return elements;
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

TEST_CASE("One column whose scale has no split reciprocal is noticed wherever it is") {
  std::vector<float> scales{0x1p-140f, 0x1.555556p119f};
  for (const std::uint32_t fraction : kHardFractions)
    scales.push_back(FromBits(0x3D000000 + fraction));
  for (const float scale : scales) {
    for (const std::size_t column : {0U, 37U, 71U}) CheckLoneColumn(scale, 72, column);
  }
}

// The sum moves each tie by half of its last place. These values were found by comparing a split
// reciprocal with division around the moved ties; their scales are not among the hard ones.
TEST_CASE("Values whose split reciprocal is wrong only if the zero point is added first") {
  struct Case {
    float value;
    qm::QuantizationParams params;
  };
  constexpr Case kCases[] = {
      {0x1.35E554p6f, {0x1.4D5556p0f, 64}},   {0x1.41BFFCp5f, {0x1.766666p0f, 64}},
      {0x1.178996p6f, {0x1.4E6666p0f, 128}},  {0x1.6A31Cp5f, {0x1.88E38Ep0f, 128}},
      {-0x1.4D3158p7f, {0x1.595556p0f, 255}}, {-0x1.84B9Ap5f, {0x1.5E6666p0f, 255}}};
  constexpr std::size_t kSide = 64;
  for (const Case& hard : kCases) {
    const std::vector values(kSide * kSide, hard.value);
    CheckAgainstFormula<std::uint8_t>(values, hard.params, qm::kAclQAsymm8);

    const std::int32_t code = oracle::Quantize(hard.value, hard.params, qm::kAclQAsymm8, {0, 255});
    std::vector<std::uint8_t> codes(values.size());
    qm::QuantizePerAxis(values, codes, {kSide, kSide}, 1, std::vector(kSide, hard.params.scale),
                        std::vector(kSide, hard.params.zero_point), qm::kAclQAsymm8);
    INPUTS(hard.value, hard.params);
    REQUIRE_SAME(codes, std::vector(codes.size(), static_cast<std::uint8_t>(code)));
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

// The output ends at a page, so an odd count makes it start an odd way into a cache line.
TEMPLATE_TEST_CASE("Codes dequantize to an output of the streaming size", "", qm::Int4x2,
                   std::int8_t) {
  // Only x86 streams.
  const std::size_t count =
      (std::string("sse2 avx2").find(qm::BackendName()) == std::string::npos ? 0 : kStreamingSize) +
      45;
  const qm::QuantizationParams params{0.1f, -3};
  Random random(33);
  const auto numbers = random.Many(502, [&] { return random.In(qm::LimitsOf<TestType>()); });
  std::vector<float> expected;
  for (const std::int32_t code : numbers) expected.push_back(oracle::Dequantize(code, params));
  const Guarded codes(
      Repeated(AsCodes<TestType>(numbers), kIsPacked<TestType> ? (count + 1) / 2 : count));
  const Guarded values{std::vector<float>(count)};
  qm::Dequantize(codes, values, params);
  INPUTS(params, numbers);
  REQUIRE_SAME(values, Repeated(expected, count));
}

TEMPLATE_TEST_CASE("Limits that cut off only one end of the type are applied", "", std::int8_t,
                   std::uint8_t) {
  constexpr qm::Limits kType = qm::LimitsOf<TestType>();
  const qm::QuantizationParams params{0.25f, 5};
  const qm::FixedPointMultiplier multiplier{1 << 30, -1};
  std::vector<std::int32_t> sums;
  std::vector<float> values;
  for (std::int32_t steps = -300; steps < 300; ++steps) {
    sums.push_back(4 * steps);
    values.push_back(static_cast<float>(steps) * params.scale);
  }
  for (const std::int32_t raised : {0, 1, 100}) {
    for (const std::int32_t lowered : {0, 1, 100}) {
      const qm::Limits limits{kType.min + raised, kType.max - lowered};
      std::vector<std::int32_t> expected;
      for (const std::int32_t sum : sums)
        expected.push_back(oracle::Clamp(sum / 4 + params.zero_point, limits));
      std::vector<TestType> codes(sums.size());
      INPUTS(params, multiplier, limits, sums, values);
      qm::Requantize(sums, codes, multiplier, params.zero_point, limits);
      REQUIRE_SAME(codes, AsCodes<TestType>(expected));
      qm::Quantize(values, codes, params, limits);
      REQUIRE_SAME(codes, AsCodes<TestType>(expected));
      qm::Quantize(values, codes, params, qm::kXnnpack, limits);
      REQUIRE_SAME(codes, AsCodes<TestType>(expected));
    }
  }
}
