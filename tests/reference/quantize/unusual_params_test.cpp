// The unusual scales and zero points that real model files hold, each on a small input.
#include "support/common.hpp"

using std::int32_t;
using std::int8_t;

TEST_CASE("A block's scale may be negative") {
  const auto codes = AsCodes<qm::Int4x2>({-8, 4, -8, 2});
  std::vector<float> values(4);
  qm::DequantizeBlocked(codes, values, {4}, 0, 2, {-0.25f, 0.5f}, {});
  CHECK(values == std::vector<float>{2, -1, -4, 1});
  std::vector<qm::Int4x2> again(2);
  qm::QuantizeBlocked(values, again, {4}, 0, 2, {-0.25f, 0.5f}, {});
  CHECK(FirstDifference(again, codes) == kNone);
  CHECK_REFUSED("scales[0] is -0.25; it must be finite and not negative",
                qm::QuantizePerAxis(values, again, {2, 2}, 0, {-0.25f, 0.5f}, {}));
}

TEST_CASE("A channel may be dead") {
  for (const float dead : {FromBits(0), FromBits(0x80000000)}) {
    qm::FixedPointMultiplier multipliers[2];
    qm::QuantizeMultipliers(0.5f, {0.25f, dead}, 1, multipliers);
    CHECK((multipliers[1].multiplier == 0 && multipliers[1].shift == 0));
    std::vector<int8_t> codes(2);
    qm::RequantizePerChannel(std::vector<int32_t>{40, 0}, codes, multipliers, {}, 3);
    CHECK(codes == std::vector<int8_t>{8, 3});

    std::vector<int32_t> bias(2, 7);
    CHECK_REFUSED("bias of channel 1 is 2", qm::QuantizeBias({1, 2}, bias, 0.5f, {0.25f, dead}));
    CHECK_REFUSED("bias of channel 1 is 2",
                  qm::QuantizeBias({1, 2}, bias, 0.5f, {0.25f, dead}, qm::kTfLiteConverter));
    qm::QuantizeBias({1, 0}, bias, 0.5f, {0.25f, dead});
    CHECK(bias == std::vector<int32_t>{8, 0});

    for (const std::size_t count : {3U, 45U, 300U}) {
      for (const float value : {1.0f, 0.0f, MinusInfinity(), NaN()}) {
        codes.assign(2 * count, 0);
        qm::QuantizePerAxis(std::vector(2 * count, value), codes, {2, count}, 0, {dead, dead},
                            {5, -9}, qm::kPyTorch, {-7, 7});
        CHECK((codes[0] == 5 && codes[count - 1] == 5 && codes[count] == -7 && codes.back() == -7));
      }
    }
    CHECK_REFUSED("it must be finite and positive", qm::Quantize<int8_t>(1, dead, 0));
    CHECK_REFUSED("it must be finite and positive",
                  qm::MakeRescaleParams({dead, 0}, {1, 0}, {1, 0}));
  }
  CHECK_REFUSED("weight_scale is -1; it must be finite and not negative",
                qm::EffectiveScale(1, -1, 1));
}

TEST_CASE("One scale may be given as an array") {
  const std::vector<int8_t> codes{2, 4, 6, 8, 10, 12};
  std::vector<float> values(6);
  for (const int axis : {1, 7}) {
    values.assign(6, 9);
    qm::DequantizePerAxis(codes, values, {2, 3}, axis, {0.5f}, {2});
    CHECK(values == std::vector<float>{0, 1, 2, 3, 4, 5});
  }
  qm::DequantizePerAxis(qm::Span(&codes[3], 1), qm::Span(values.data(), 1), {}, 1, {0.5f}, {});
  CHECK(values[0] == 4);
}

TEST_CASE("A wide zero point is refused, not narrowed") {
  const std::int64_t wide = (std::int64_t{1} << 32) + 1;
  std::vector<float> values(1);
  std::vector<int32_t> sums(1);
  std::vector<int8_t> codes(1);
  const char* const text = "is 4294967297";
  CHECK_REFUSED(text, qm::Quantize<int8_t>(1.0f, 1.0f, wide));
  CHECK_REFUSED(text, qm::Quantize(1.0f, 1.0f, wide, "int32"));
  CHECK_REFUSED(text, qm::Dequantize(1, 1.0f, wide));
  CHECK_REFUSED(text, qm::Quantize(values, codes, 1.0f, wide));
  CHECK_REFUSED(text, qm::Dequantize(codes, values, 1.0f, wide));
  CHECK_REFUSED(text, qm::DequantizePerAxis(sums, values, {1}, 0, {1}, wide));
  CHECK_REFUSED(text, qm::Requantize(sums, codes, {1, 0}, wide));
  CHECK_REFUSED(text, qm::RequantizePerChannel(sums, codes, {1, 0}, {}, wide));
  CHECK_REFUSED(text, qm::FoldInputZeroPoint(codes, sums, wide));
  CHECK(qm::ValidateFold(codes, sums, wide) == qm::ErrorCode::BadZeroPoint);
  CHECK_REFUSED("is 2147483648", qm::Quantize<int32_t>(0, 1, 0x80000000U));
  CHECK_REFUSED("is 18446744073709551615", qm::Quantize<int8_t>(0, 1, UINT64_MAX));
  CHECK(qm::Quantize<int32_t>(0, 1, std::int64_t{INT32_MIN}, qm::kOnnx) == INT32_MIN);
}
