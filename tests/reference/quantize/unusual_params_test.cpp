// What real model files hold and real converters write, each on a small input.
#include <cmath>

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
  CHECK_REFUSED("scales[0] is -0.25; it must be finite and positive",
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
  CHECK_REFUSED("weight_scale is -1; it must be finite and positive", qm::EffectiveScale(1, -1, 1));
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

TEST_CASE("Tools have formulas of their own") {
  CHECK(qm::ChooseSymmetric(-1, 1, {0, 15}, qm::kPyTorch).zero_point == 7);
  CHECK(qm::ChooseAsymmetric(-1, 1, {0, 255}, qm::kOrtQuantizer).zero_point == 128);

  std::vector<std::uint8_t> codes(3);
  qm::QuantizeDynamic(std::vector{0.0f, 0.001f, 0.004f}, codes, qm::kPyTorchDynamic);
  CHECK(codes == std::vector<std::uint8_t>{0, 16, 66});

  const auto params = qm::ChooseSymmetric(0, 0.416015625, {-127, 127}, qm::kTfLiteConverter);
  CHECK(qm::Quantize<int8_t>(0.2080078125f, params, qm::kTfLiteConverter) == 63);
}

TEST_CASE("TFLite's tables multiply by a reciprocal") {
  const auto gelu = [](float x) { return 0.5f * x * std::erfc(x * -0.70710678f); };
  CHECK(qm::MakeLookupTable<int8_t>(gelu, {0x1.7b6674p-4f, -9}, {0x1.fbe1e2p-5f, -120},
                                    qm::kTfLite)[75] == 5);
  CHECK(qm::MakeLookupTable<int8_t>(gelu, {0x1.7b6674p-4f, -9}, {0x1.fbe1e2p-5f, -120})[75] != 5);
}

TEST_CASE("Outside its function's domain TFLite's table has the lowest code") {
  const auto log = [](float x) { return x < 0 ? NaN() : std::log(x + 1); };
  CHECK(qm::MakeLookupTable<int8_t>(log, {1, 0}, {1, 9}, qm::kTfLite)[-5] == -128);
  CHECK(qm::MakeLookupTable<int8_t>(log, {1, 0}, {1, 9})[-5] == 9);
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

TEST_CASE("A histogram of constant data, and of data that is not finite") {
  static qm::Histogram constant;
  constant.Add(std::vector(1000, 3.0f));
  for (const double p : {0.0, 0.05, 50.0, 99.99, 100.0})
    CHECK((constant.Percentile(p) == 3 && constant.MagnitudePercentile(p) == 3));
  const qm::QuantizationParams params = qm::CalibrateAsymmetric(constant, {0, 255});
  CHECK(qm::Dequantize(qm::Quantize<std::uint8_t>(3, params), params) == 3);

  static qm::Histogram spoilt;
  spoilt.Add(std::vector{MinusInfinity(), 1.0f, 2.0f, Infinity(), NaN()});
  CHECK((spoilt.Count() == 2 && spoilt.NonFiniteCount() == 3));
  CHECK((spoilt.FiniteRange().min == 1 && spoilt.FiniteRange().max == 2));
}
