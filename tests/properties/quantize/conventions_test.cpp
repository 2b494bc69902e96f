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
