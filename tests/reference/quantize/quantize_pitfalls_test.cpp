// Faults known from other quantization code, each on a small input. They hold under -ffast-math.
#include "support/guarded.hpp"

using std::int32_t;
using std::int8_t;
using std::uint8_t;

namespace {

/// Checks one value alone, and repeated in arrays that reach each loop.
template <class Code, class Convention = qm::ArmNN>
void CheckCode(int32_t expected, float value, qm::QuantizationParams params,
               Convention convention = {}, qm::Limits limits = qm::LimitsOf<Code>()) {
  CAPTURE(Bits(value), expected);
  CHECK(qm::Quantize<Code>(value, params, convention, limits) == expected);
  for (const std::size_t count : {3U, 11U, 45U, 300U}) {
    std::vector<Code> codes(count);
    qm::Quantize(std::vector(count, value), codes, params, convention, limits);
    CHECK(FirstDifference(codes, std::vector(count, static_cast<Code>(expected))) == kNone);
  }
}

/// Clang takes a NaN that it can see being returned for unreachable, and returns nothing.
[[gnu::noinline]] float ConstantNaN() { return qm::ToFloat(qm::BFloat16{0x7FC1}); }

}  // namespace

TEST_CASE("Each convention has its own ties") {
  CheckCode<int8_t>(7, 6.5f, {1, 0});
  CheckCode<int8_t>(6, 6.5f, {1, 0}, qm::kOnnx);
  CheckCode<uint8_t>(7, -2.5f, {1, 10});
  CheckCode<uint8_t>(8, -2.5f, {1, 10}, qm::kAclQAsymm8);  // 7.5: the zero point comes first.
  CheckCode<int8_t>(0, 0x1.FFFFFEp-2f, {1, 0});            // Adding 1/2 would round up to 1.
}

TEST_CASE("A reciprocal is not a division") {
  CheckCode<int8_t>(15, 1.55f, {0.1f, 0}, qm::kOnnx);
  CheckCode<int8_t>(16, 1.55f, {0.1f, 0}, qm::kPyTorch);
  CheckCode<std::int16_t>(15, 1.55f, {0.1f, 0}, qm::kOnnx);
}

TEST_CASE("The body of an array agrees with its tail") {
  CheckEveryLength(std::vector(kLongest, 2.5f), std::vector<int8_t>(kLongest, 3),
                   [](auto in, auto out) { qm::Quantize(in, out, {1, 0}); });
}

TEST_CASE("Huge values saturate") {
  CheckCode<uint8_t>(255, 1e10f, {1, 3});
  CheckCode<int8_t>(127, Infinity(), {1, 0});
  CheckCode<int8_t>(-128, MinusInfinity(), {1, 0});
  CheckCode<int32_t>(INT32_MAX, 3e9f, {1, 0});
  CheckCode<int32_t>(INT32_MAX, 0x1p31f, {1, 0});
  CheckCode<int8_t>(-128, -200, {1, 0});
  CheckCode<int8_t>(-127, -200, {1, 0}, qm::kArmNN, {-127, 127});
}

TEST_CASE("NaN gives the zero point, and shows in a range") {
  for (const std::uint32_t bits : {0x7FC00000U, 0xFFC00000U, 0x7F800001U, 0xFFFFFFFFU}) {
    CheckCode<int8_t>(7, FromBits(bits), {1, 7});
    CheckCode<int8_t>(7, FromBits(bits), {1, 7}, qm::kPyTorch);
    CheckCode<uint8_t>(7, FromBits(bits), {1, 7}, qm::kAclQAsymm8);
    CheckCode<int32_t>(7, FromBits(bits), {1, 7});
    CheckCode<int8_t>(9, FromBits(bits), {1, 7}, qm::kArmNN, {9, 20});
    for (std::size_t i = 0; i < 45; ++i) {
      std::vector<float> values(45, 1);
      values[i] = FromBits(bits);
      CHECK((IsNaN(qm::FindRange(values).min) && IsNaN(qm::FindRange(values).max)));
    }
    CHECK(IsNaN(qm::FakeQuantize(FromBits(bits), {-1, 1, 8, false})));
    CHECK(qm::Validate<int8_t>({FromBits(bits), 0}) == qm::ErrorCode::BadScale);
  }
}

TEST_CASE("NaN and infinity are seen even where the compiler assumes that there are none") {
  const float infinity = Hidden(3e38f) * Hidden(3e38f);
  const float nan = infinity * Hidden(0);
  CHECK(qm::Validate(infinity) == qm::ErrorCode::BadMultiplier);
  CHECK(qm::ToFloat16(nan).bits % 0x8000 == 0x7E00);
  CHECK(qm::ValidateBias<int32_t>({nan}, 1, 1.0f) == qm::ErrorCode::BadBias);
  CHECK(qm::ValidateAsymmetric(0, static_cast<double>(nan), {0, 255}) == qm::ErrorCode::BadRange);
  CHECK(Bits(qm::ToFloat(qm::Float16{0x7C00})) == 0x7F800000);
  CHECK(Bits(ConstantNaN()) == 0x7FC10000);
}

TEST_CASE("Subtracting the zero point does not overflow") {
  CHECK(qm::Dequantize(int8_t{100}, 1.0f, -100) == 200);
  CHECK(qm::Dequantize(uint8_t{3}, 0.5f, 10) == -3.5f);
  CHECK(qm::Dequantize(INT32_MIN, 1.0f, 1) == -2147483648.0f);
}

TEST_CASE("The product in Dequantize is not fused into the caller's sum") {
  // 3 * 0.1f rounds up to 0.3f; a fused sum would keep the difference, -2^-27.
  CHECK(Bits(qm::Dequantize(int8_t{3}, Hidden(0.1f), 0) + Hidden(-0.3f)) == 0);
}

TEST_CASE("Degenerate ranges have usable parameters, or are refused") {
  const qm::QuantizationParams constant = qm::ChooseAsymmetric(300, 300, {-128, 127});
  CHECK(constant.scale == static_cast<float>(300.0 / 255));
  CHECK(constant.zero_point == -128);
  CHECK(qm::ChooseAsymmetric(0, 0, {0, 255}).scale == static_cast<float>(1.0 / 255));
  CHECK(qm::ChooseAsymmetric(0, 1e-44, {0, 255}).scale == 0x1p-126f);
  CHECK_REFUSED("[-inf, 4]", qm::ChooseAsymmetric({MinusInfinity(), 4}, {0, 255}));
  CHECK_REFUSED("[NaN, 1]", qm::ChooseAsymmetric({NaN(), 1}, {0, 255}));
  CHECK_REFUSED("[-1, NaN]", qm::ChooseSymmetric({-1, NaN()}, {-127, 127}));
  CHECK_REFUSED("overflow", qm::ChooseAsymmetric(-3e38, 3e38, {0, 255}, qm::kOnnx));
}

TEST_CASE("A negative axis counts from the end, and blocks are contiguous") {
  const std::vector<int8_t> ones(4, 1);
  std::vector<float> values(4);
  qm::DequantizePerAxis(ones, values, {2, 2}, -1, {1, 3}, {});
  CHECK(values == std::vector<float>{1, 3, 1, 3});
  qm::DequantizeBlocked(ones, values, {1, 4}, 1, 2, {1, 5}, {});
  CHECK(values == std::vector<float>{1, 1, 5, 5});
}
