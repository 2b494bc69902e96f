// The scalar definitions beyond what the runtimes' files reach.
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

static_assert(qm::Quantize<std::int8_t>(6.5f, 1, 0) == 7);
static_assert(qm::Quantize<std::int8_t>(1.55f, 0.1f, 0, qm::kOnnx) == 15);
static_assert(qm::Quantize<std::int8_t>(1.55f, 0.1f, 0, qm::kPyTorch) == 16);
static_assert(qm::Quantize<std::int8_t>(-3e38f, 1e-30f, 0, {-127, 127}) == -127);
static_assert(qm::Quantize<std::int8_t>(0, 1e-44f, 5, qm::kXnnpack) == 5);  // 0 times infinity.
static_assert(qm::Quantize<std::int32_t>(kInfinity, 1, 0) == INT32_MAX);
static_assert(qm::Quantize<std::uint8_t>(kNaN, 1, 7, qm::kAclQAsymm8) == 7);
static_assert(qm::Quantize<std::uint8_t>(kInfinity, 1, 7, qm::kAclQAsymm8) == 255);
static_assert(qm::Quantize(2.5f, 1, 0, "int4") == 3);
static_assert(qm::Dequantize(std::uint8_t{3}, 0.5f, 10) == -3.5f);
static_assert(qm::Dequantize(std::int8_t{100}, 3e38f, 0) == kInfinity);
static_assert(qm::ChooseAsymmetric(-1, 1, {0, 255}).zero_point == 128);
static_assert(qm::ChooseAsymmetric(-1, 1, {0, 255}, qm::kOnnx).zero_point == 127);
static_assert(qm::ChooseAsymmetric(-1, 1, {0, 255}, qm::kPyTorch).zero_point == 127);
static_assert(qm::ChooseAsymmetric(-1, 1, {-128, 127}, qm::kTfLite).zero_point == -1);
static_assert(qm::ChooseSymmetric(-254, 1, {-127, 127}).scale == 2);
static_assert(qm::ValidateAsymmetric(-1e308, 1e308, {0, 255}) == qm::ErrorCode::BadRange);
static_assert(qm::QuantizeMultiplier(qm::EffectiveScale(0.1f, 0.2f, 0.3f)).multiplier ==
              1145324601);
static_assert(qm::Rescale(7, qm::ToFixedPoint(qm::MakeRescaleParams({3, 0}, {1, 0}, {1, 0}))) ==
              21);
static_assert(qm::Rescale(INT32_MAX, 3e38f, qm::kFloatMultiplier) == INT32_MAX);
static_assert(qm::SaturatingRoundingDoublingHighMul(INT32_MIN, INT32_MIN) == INT32_MAX);
static_assert(qm::RoundingDivideByPOT(-10, 2) == -3);
static_assert(qm::FakeQuantize(0.6f, {0, 3, 2, false}) == 1);
static_assert(qm::ToFloat(qm::ToFloat16(0.5f)) == 0.5f);

}  // namespace

#if defined(__SIZEOF_INT128__)
TEST_CASE("The 64-bit rules are exact for every value, and saturate") {
  __extension__ using Int128 = __int128;
  const auto expected = [](std::int64_t x, int multiplier, int right_shift) {
    const Int128 scaled = Int128{x} * multiplier * (1 << 16);
    const Int128 result = (scaled + (Int128{1} << (right_shift + 15))) >> (right_shift + 16);
    return static_cast<std::int32_t>(std::clamp<Int128>(result, INT32_MIN, INT32_MAX));
  };
  Random random(19);
  for (int round = 0; round < 200000; ++round) {
    const std::int64_t wide = std::int64_t{random.Accumulator()} * 0x100000000 + random.Word();
    const std::int64_t x =
        random.OneIn(20) ? random.Pick({INT64_MIN, INT64_MAX}) : wide >> random.In({0, 40});
    const int multiplier = random.In({0, 32767}) >> random.Pick({0, 0, 14});
    const int shift = random.In({-31, 30});
    const int right_shift = random.In({2, 62});
    INPUTS(x, multiplier, shift, right_shift);
    REQUIRE_SAME(qm::Rescale(x, {multiplier << 16, shift}, qm::kWideAccumulator),
                 expected(x, multiplier, 15 - shift));
    REQUIRE_SAME(qm::tosa::ApplyScale16(x, {multiplier, right_shift}),
                 expected(x, multiplier, right_shift));
  }
  SUCCEED();
}
#endif

TEST_CASE("MakeRescaleParams holds its rescale exactly, from the smallest to the largest") {
  Random random(20);
  for (int round = 0; round < 5000; ++round) {
    const float rescale = random.Scale(-32, 28);
    const qm::RescaleParams params = qm::MakeRescaleParams({rescale, 0}, {1, 0}, {1, 0});
    INPUTS(rescale, params.multiplier, params.right_shift);
    REQUIRE_SAME(std::ldexp(params.multiplier, -31 - params.right_shift),
                 static_cast<double>(rescale));
    REQUIRE_HOLDS(params.multiplier >= 759250112 && params.multiplier <= 1518501120);
  }
  for (const float tiny : {0x1.6a09f4p-33f, 1e-30f}) {
    const qm::RescaleParams params = qm::MakeRescaleParams({tiny, 0}, {1, 0}, {1, 0});
    INPUTS(tiny, params.multiplier, params.right_shift);
    REQUIRE_HOLDS(params.multiplier == 0 && params.right_shift == 0);
    REQUIRE_SAME(params.rescale, tiny);
  }
  CHECK(qm::MakeRescaleParams({0x1.6p29f, 0}, {1, 0}, {1, 0}).right_shift == -30);
  CHECK_REFUSED("-30", qm::MakeRescaleParams({0x1.7p29f, 0}, {1, 0}, {1, 0}));
  CHECK_REFUSED("inf", qm::MakeRescaleParams({1e30f, 0}, {1e30f, 0}, {1, 0}));
}

TEST_CASE("Ranges that are zero or tiny, and unusual limits") {
  CHECK(qm::ChooseAsymmetric(0, 0, {0, 255}, qm::kOnnx).scale == 1);
  CHECK(qm::ChooseSymmetric(0, 0, {-127, 127}, qm::kTfLite).scale == static_cast<float>(1.0 / 127));
  CHECK(qm::ChooseSymmetric(0, 1e-60, {-127, 127}, qm::kTfLite).scale == 0x1p-126f);
  // The zero point follows from the raised scale: three steps of FLT_MIN.
  CHECK(qm::ChooseAsymmetric(-0x3p-126, 0, {0, 255}).zero_point == 3);
  CHECK(qm::ChooseAsymmetric(-0x3p-126, 0, {-8, 7}, qm::kOnnx).zero_point == -5);
  CHECK(qm::ChooseSymmetric(-1, 1, {0, 15}, qm::kPyTorch).zero_point == 7);
  CHECK(qm::ChooseAsymmetric(-1, 0, qm::LimitsOf<std::int32_t>()).zero_point == INT32_MAX);
  CHECK(qm::ChooseAsymmetric(-3e38, 3e38, {0, 255}).scale == static_cast<float>(6e38 / 255));
}

TEST_CASE("A TensorScale is a nudged grid of unsigned codes") {
  const qm::TensorScale scale{-0.9f, 5.1f, 2, false};  // Steps of 2; zero moves onto code 0.
  INPUTS(scale);
  REQUIRE_SAME(qm::ParamsOf(scale), qm::QuantizationParams{2, 0});
  REQUIRE_SAME(qm::LimitsOf(scale), qm::Limits{0, 3});
  CHECK(qm::LimitsOf(qm::TensorScale{-1, 1, 16, true}).min == 1);
  CHECK(qm::FakeQuantize(9, {1, 2, 8, false}) == 1);  // [1, 2] acts as [0, 1].
  CHECK(qm::FakeQuantize(NaN(), {0, 0, 8, false}) == 0);
  CHECK(qm::Validate<std::uint8_t>(qm::ParamsOf({0, 0, 8, false})) == qm::ErrorCode::Ok);
}
