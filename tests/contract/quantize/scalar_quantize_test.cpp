// The scalar definitions beyond what the runtimes' files reach.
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
