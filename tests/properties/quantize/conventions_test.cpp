// All eight formulas and the tags made of them, against wider arithmetic, with scales of both
// signs.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/ties.hpp"

using qm::Formula;
using qm::Offset;
using qm::Scaling;
using qm::Ties;

namespace {

/// One block, since only a block's scale may be negative.
template <class Code, class Convention>
void CheckBlock(const std::vector<float>& values, qm::QuantizationParams params,
                Convention convention, qm::Limits limits) {
  std::vector<std::int32_t> expected;
  for (const float value : values)
    expected.push_back(oracle::Quantize(value, params, convention, limits));
  auto codes = RoomFor<Code>(values.size());
  qm::QuantizeBlocked(values, codes, {values.size()}, 0, values.size(), params.scale,
                      params.zero_point, convention, limits);
  INPUTS(convention, params, limits, values);
  REQUIRE_SAME(codes, AsCodes<Code>(expected));
}

template <class Code, class Convention>
void CheckFormula(Convention convention) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  Random random(31);
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    qm::QuantizationParams params = random.Params(kType);
    if (random.OneIn(4)) params.scale = random.Scale(-149, 127);
    params.scale *= random.Pick({1.0f, -1.0f});
    const auto values =
        random.Many(1 + random.Below(kLongest), [&] { return random.Value(params, kType); });
    CheckBlock<Code>(values, params, convention, random.LimitsIn(kType));
  }
  // One value near a tie among calm ones leaves the decision to the attempt alone.
  std::vector<float> values(32);
  for (int round = 0; round < 4000; ++round) {
    const qm::QuantizationParams params{random.Scale(-100, 77) * random.Pick({1.0f, -1.0f}),
                                        random.Pick({kType.min, kType.max})};
    const float off_tie = random.OneIn(2) ? static_cast<float>(random.In({-5, 5})) * 0x1p-16f : 0;
    values[0] = random.OneIn(16) ? random.Special()
                                 : random.NearTie(params, kType) + off_tie * params.scale;
    CheckBlock<Code>(values, params, convention, kType);
  }
}

template <Scaling kScaling, Ties kTies, Offset kOffset>
constexpr Formula<kScaling, kTies, kOffset> kFormula{};

template <class Tag, Scaling kScaling, Ties kTies, Offset kOffset>
constexpr bool kIsMadeOf = std::is_base_of_v<Formula<kScaling, kTies, kOffset>, Tag>;
static_assert(
    kIsMadeOf<qm::TfLiteConverter, Scaling::Reciprocal, Ties::Away, Offset::AfterRounding>);
static_assert(kIsMadeOf<qm::KleidiAI, Scaling::Reciprocal, Ties::Away, Offset::AfterRounding>);
static_assert(qm::Quantize<std::int8_t>(0.5f, 1, 1, qm::kPyTorchDecomposed) == 2);
static_assert(qm::Quantize<std::int32_t>(0x1p24f, 1, 1, qm::kOrtQuantizer) == (1 << 24) + 1);
static_assert(qm::Quantize<std::int32_t>(0x1p24f, 1, 1, qm::kPyTorchDynamic) == 1 << 24);

}  // namespace

TEST_CASE("Every formula gives its definition") {
  CheckFormula<std::int8_t>(kFormula<Scaling::Divide, Ties::Away, Offset::AfterRounding>);
  CheckFormula<qm::Int4x2>(kFormula<Scaling::Divide, Ties::Even, Offset::AfterRounding>);
  CheckFormula<std::int8_t>(kFormula<Scaling::Divide, Ties::Away, Offset::BeforeRounding>);
  CheckFormula<std::uint8_t>(kFormula<Scaling::Divide, Ties::Even, Offset::BeforeRounding>);
  CheckFormula<std::uint8_t>(kFormula<Scaling::Reciprocal, Ties::Away, Offset::AfterRounding>);
  CheckFormula<std::int8_t>(kFormula<Scaling::Reciprocal, Ties::Even, Offset::AfterRounding>);
  CheckFormula<qm::UInt4x2>(kFormula<Scaling::Reciprocal, Ties::Away, Offset::BeforeRounding>);
  CheckFormula<std::int8_t>(kFormula<Scaling::Reciprocal, Ties::Even, Offset::BeforeRounding>);
}

TEST_CASE("The tools' tags serve wider codes too") {
  CheckFormula<std::int16_t>(qm::kTfLiteConverter);
  CheckFormula<std::uint16_t>(qm::kPyTorchDecomposed);
  CheckFormula<std::int16_t>(kFormula<Scaling::Divide, Ties::Away, Offset::BeforeRounding>);
  CheckFormula<std::int32_t>(qm::kPyTorchDynamic);
  CHECK_REFUSED("at most 16 bits", qm::Quantize(1, 1, 0, "int32", qm::kKleidiAI));
}

TEST_CASE("A split reciprocal is as right for negative scales") {
  for (const std::uint32_t fraction : kHardFractions) {
    for (const int step : {-8, 0, 8}) {
      const float scale = -Nudged(FromBits(0x3D000000 + fraction), step);
      std::vector<float> values = AroundTies(scale, 2);
      values.insert(values.begin(), {Infinity(), MinusInfinity()});
      CheckBlock<std::int8_t>(values, {scale, -128},
                              kFormula<Scaling::Divide, Ties::Away, Offset::AfterRounding>,
                              {-128, 127});
    }
  }
}

TEMPLATE_TEST_CASE("Rows are multiplied by their own factor", "", qm::Xnnpack, qm::KleidiAI) {
  using oracle::Single;
  Random random(32);
  for (int round = 0; round < 1500; ++round) {
    const float reach = random.OneIn(4) ? random.Scale(-140, 124) : random.Scale();
    const float low = -reach * random.Pick({0.0f, 1.0f, random.Scale(-4, 0)});
    const double width = Single(static_cast<double>(reach) - static_cast<double>(low));
    const double factor = std::isinf(Single(255 / width)) ? 0x1p126 : Single(255 / width);
    const double below = Single(static_cast<double>(low) * factor);
    const double above = Single(static_cast<double>(reach) * factor);
    const double from_end =
        Single(Single(below - 128) + Single(127 + above)) > 0 ? -128 - below : 127 - above;
    const qm::QuantizationParams expected{
        static_cast<float>(1 / factor), oracle::Clamp(std::llrint(Single(from_end)), {-128, 127})};

    const bool calm = random.OneIn(2);
    auto values = random.Many(3 + random.Below(kLongest), [&] {
      const float off_tie = calm && !random.OneIn(300) ? expected.scale / 4 : 0;
      return std::clamp(random.NearTie(expected, {-128, 127}) + off_tie, low, reach);
    });
    values[0] = low;
    values[1] = reach;
    const bool unusual = random.OneIn(8);
    if (unusual) values.back() = random.Pick({NaN(), Infinity(), -3e38f});
    std::vector<std::int8_t> expected_codes;
    for (const float value : values) {
      const double steps = IsNaN(value) ? 0 : Single(static_cast<double>(value) * factor);
      const double whole =
          std::is_same_v<TestType, qm::Xnnpack> ? std::nearbyint(steps) : std::round(steps);
      expected_codes.push_back(
          static_cast<std::int8_t>(std::clamp(whole + expected.zero_point, -128.0, 127.0)));
    }

    std::vector<std::int8_t> codes(values.size());
    qm::QuantizationParams params{};
    INPUTS(round, low, reach, values);
    REQUIRE_SAME(
        qm::QuantizeDynamicPerRow(values, codes, qm::Span(&params.scale, 1),
                                  qm::Span(&params.zero_point, 1), {values.size()}, TestType{}),
        std::size_t{unusual ? 1U : 0U});
    REQUIRE_SAME(params, expected);
    REQUIRE_SAME(codes, expected_codes);
  }
}

TEST_CASE("The limits of dynamic rows govern the choice and the clamp") {
  const std::vector<float> values{-8, 7, Infinity(), /**/ 0, 30, MinusInfinity()};
  std::vector<std::int8_t> codes(6);
  std::vector<float> scales(2);
  std::vector<std::int32_t> zero_points(2);
  CHECK(qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, {2, 3}, qm::kOnnx, {-8, 7}) ==
        2);
  REQUIRE_SAME(scales, std::vector<float>{1, 2});
  REQUIRE_SAME(zero_points, std::vector<std::int32_t>{0, -8});
  REQUIRE_SAME(codes, std::vector<std::int8_t>{-8, 7, 7, -8, 7, -8});
  CHECK(qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, {2, 3}, qm::kArmNN,
                                           {-2, 2}) == 2);
  REQUIRE_SAME(scales, std::vector<float>{4, 15});
  REQUIRE_SAME(codes, std::vector<std::int8_t>{-2, 2, 2, 0, 2, -2});
  CHECK_REFUSED("limits are [0, 255]", qm::QuantizeDynamicPerRow(values, codes, scales, zero_points,
                                                                 {2, 3}, qm::kOnnx, {0, 255}));
  CHECK_REFUSED("min < max", qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, {2, 3},
                                                       qm::kOnnx, {0, 0}));
  // The middle of these limits is not 0.
  CHECK_REFUSED("zero_points has size 0",
                qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, {2, 3},
                                                   qm::kOrtQuantizer, {-100, 20}));
}
