// Calls each family of numeric functions, with no help from the standard library.
#pragma once

#include <quantmath/quantmath.hpp>

/// Returns whether the results are right. `one` is 1, which the compiler cannot know.
static bool UseEverything(float one) {
  namespace qm = quantmath;
  constexpr std::size_t kCount = 300;
  float values[kCount];
  qm::Float16 halves[kCount];
  std::int32_t sums[kCount];
  std::int8_t codes[kCount];
  qm::Int4x2 packed[kCount / 2];
  for (std::size_t i = 0; i < kCount; ++i) {
    values[i] = one * static_cast<float>(i % 8);
    sums[i] = 20;
  }
  const qm::QuantizationParams params = qm::ChooseSymmetric(qm::FindRange(values), {-7, 7});
  qm::Quantize(values, codes, params);
  qm::Pack(codes, packed);
  qm::Dequantize(packed, halves, params);
  qm::FakeQuantize(halves, values, {0, 15 * one, 4, false});
  bool right = values[7] == 7 && qm::Quantize(2.5f * one, one, 0, "int8", qm::kOnnx) == 2;

  float scales[3];
  qm::ChooseSymmetricPerAxis(values, scales, {}, {100, 3}, -1, {-7, 7});
  qm::QuantizePerAxis(values, codes, {100, 3}, -1, scales, {});
  qm::Add(codes, codes, codes, params, params, params);
  qm::ApplyLookupTable(
      codes, codes, qm::MakeLookupTable<std::int8_t>([](float x) { return -x; }, params, params));
  right = right && codes[7] == -14;

  float row_scale[1];
  std::int32_t zero_point[1];
  const qm::AnySpan any_halves(halves, kCount, qm::DataType::Float16);
  qm::Cast(any_halves, values);
  static_cast<void>(
      qm::QuantizeDynamicPerRow(values, codes, row_scale, zero_point, {kCount}, qm::kKleidiAI));
  qm::DequantizeBlocked(packed, values, {kCount}, 0, 150, qm::Span(halves + 1, 2),
                        qm::Span(packed, 1));
  right = right && codes[7] == 127 && values[7] == 7 && values[151] == 12;
  qm::DequantizeAccumulators(qm::Span(sums, 1), qm::Span(values, 1), {one}, {2}, {0.5f}, {3}, {},
                             qm::kXnnpack);
  qm::tosa::Rescale(sums, codes, 0, 1, qm::tosa::ReciprocalScale(4), qm::tosa::Mode::DoubleRound);
  right = right && values[0] == 7 && codes[0] == 6;

  qm::ggml::Q4_K block[1];
  qm::Float8E4M3 narrow[kCount];
  qm::Cast(halves, narrow);
  qm::Cast(narrow, values);
  right = qm::ggml::Quantize(qm::Span(values, 256), block) == 0 && right;
  qm::ggml::Dequantize(block, qm::Span(values, 256));
  right = right && values[7] > 6.9f && values[7] < 7.1f;

  static qm::Histogram histogram;
  histogram.Add(halves);
  histogram.Merge(histogram);
  qm::SearchScalesPerAxis(halves, row_scale, {1, kCount}, 0, {-7, 7});
  right = right && histogram.Percentile(100) == 7 &&
          qm::CalibrateSymmetric(histogram, {-7, 7}).scale == 1 && row_scale[0] == 1 &&
          qm::MeasureError(halves, halves).largest == 0;
  qm::FillTellingValues<qm::Int4x2>(values, params);
  qm::Quantize(values, packed, params, qm::kOnnx);
  const auto matches = qm::ExplainCodes(values, packed, params);
  right = right && matches.front().mismatches == 0 && matches.back().mismatches != 0;

  qm::ops::Mean<std::int8_t>(params, params, 4).Apply(sums, codes);
  const std::int8_t row[] = {1, 2, 3};
  qm::ops::Subtract<std::int8_t>(params, params, params).Apply(codes, {100, 3}, row, {3}, codes);
  right = right && codes[299] == 2;
  qm::ops::Softmax<std::int8_t>(20 * one).Apply(codes, codes, 150);
  right = right && codes[0] == -123 && qm::ops::Tanh<std::int16_t>(params)(99) == 32767;
  std::int16_t cell[3] = {};
  std::int8_t hidden[3];
  qm::ops::LstmCell(0x1p-11f * one, 0, params)
      .Apply(qm::Span(sums, 12), qm::Span(sums, 12), cell, hidden);
  qm::ops::ResizeBilinear<std::int8_t, qm::Xnnpack>({1, 3}, {3, 100}, qm::Sampling::AlignCorners)
      .Apply(row, codes, 1);
  qm::ops::Add<std::int8_t, qm::Onnx>(params, params, params).Apply(codes, codes, codes);
  right = right && cell[2] == 10 && codes[299] == 6;
  qm::ops::Softmax<std::int8_t, std::int8_t, qm::Onnx>(20 * one, {0.001f, 0}, 100)
      .Apply(codes, codes);
  right = right && codes[299] == 40;

  std::int32_t bias[3];
  qm::FixedPointMultiplier multipliers[3];
  qm::QuantizeBias({4, 8, 12}, bias, one, scales);
  qm::QuantizeMultipliers(one, scales, 4, multipliers);
  const qm::Requantizer<std::int8_t> requantizer(
      multipliers, bias, 0, qm::ActivationLimits<std::int8_t>(qm::Activation::Relu, params));
  const std::int32_t tile[1][3] = {{20, 20, 20}};
  qm::Epilogue<std::int8_t, 3>(requantizer).Store(tile, codes, 3);
  right = right && codes[2] == 8;
  qm::RequantizePerAxis(sums, codes, {3, 100}, 0, multipliers, bias, 1);
  right = right && codes[299] == 9;
  right = right && requantizer.Apply(sums, 3, codes, 3, 100, 3) == qm::ErrorCode::Ok;
  return right && codes[2] == 8 &&
         qm::Rescale(7, qm::ToFixedPoint(qm::MakeRescaleParams(params, {3, 0}, params))) == 21 &&
         qm::tosa::ApplyScale16(std::int64_t{1} << 40, qm::tosa::ComputeScale16(0x1p-30)) == 1024;
}
