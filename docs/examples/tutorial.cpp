// The program of docs/tutorial.md. It takes a float layer to int8, runs it in integers, and checks
// its codes against TFLite's.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <quantmath/quantmath.hpp>
#include <vector>

namespace qm = quantmath;
using Floats = std::vector<float>;
using Codes = std::vector<std::int8_t>;
using Sums = std::vector<std::int32_t>;

constexpr std::size_t kChannels = 3;
constexpr std::size_t kDepth = 4;

/// Multiplies each row of the input by each channel's weights.
template <class Sum, class T>
std::vector<Sum> DotProducts(const std::vector<T>& input, const std::vector<T>& weights) {
  std::vector<Sum> sums(input.size() / kDepth * kChannels);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (std::size_t k = 0; k < kDepth; ++k)
      sums[i] += input[i / kChannels * kDepth + k] * weights[i % kChannels * kDepth + k];
  }
  return sums;
}

int main() try {
  // 1. The float layer.
  const Floats weights{0.42f,  -0.17f, 0.83f,  0.05f,   // Channel 0
                       -0.06f, 0.11f,  0.02f,  -0.09f,  // Channel 1
                       1.5f,   0.64f,  -0.38f, 0.71f};  // Channel 2
  const Floats bias{0.1f, 0.25f, -0.3f};
  const auto run_in_float = [&](const Floats& rows) {
    Floats sums = DotProducts<float>(rows, weights);
    for (std::size_t i = 0; i < sums.size(); ++i)
      sums[i] = std::max(sums[i] + bias[i % kChannels], 0.0f);
    return sums;
  };

  // 2. The parameters of the input and the output.
  const Floats samples{0.5f, -1, 2, 0.25f, /**/ 1.75f, 0.3f, -0.6f, 1.1f};
  const qm::Limits int8{-128, 127};
  const auto input = qm::ChooseAsymmetric(qm::FindRange(samples), int8, qm::kTfLite);
  const auto output = qm::ChooseAsymmetric(qm::FindRange(run_in_float(samples)), int8, qm::kTfLite);

  // 3. The weights and the bias.
  const std::size_t shape[] = {kChannels, kDepth};
  Floats weight_scales(kChannels);
  qm::ChooseSymmetricPerAxis(weights, weight_scales, /*zero_points=*/{}, shape, /*axis=*/0,
                             /*limits=*/{-127, 127}, qm::kTfLiteConverter);
  Codes weight_codes(weights.size());
  qm::QuantizePerAxis(weights, weight_codes, shape, /*axis=*/0, weight_scales, /*zero_points=*/{},
                      qm::kTfLiteConverter);
  Sums bias_codes(kChannels);
  qm::QuantizeBias(bias, bias_codes, input.scale, weight_scales, qm::kTfLiteConverter);
  qm::FoldInputZeroPoint(weight_codes, bias_codes, input.zero_point);

  // 4. The multipliers and the activation.
  std::vector<qm::FixedPointMultiplier> multipliers(kChannels);
  qm::QuantizeMultipliers(input.scale, weight_scales, output.scale, multipliers);
  const qm::Limits relu = qm::ActivationLimits<std::int8_t>(qm::Activation::Relu, output);

  // 5. The integer layer.
  const Floats values{-0.5f, 1.4f, 0.9f, 1.7f};
  Codes input_codes(values.size());
  qm::Quantize(values, input_codes, input, qm::kTfLite);
  Codes codes(kChannels);
  qm::RequantizePerChannel(DotProducts<std::int32_t>(input_codes, weight_codes), codes, multipliers,
                           bias_codes, output.zero_point, qm::kDoubleRounding, relu);
  Floats restored(kChannels);
  qm::Dequantize(codes, restored, output);

  // 6. The same model as the default interpreter runs it.
  Floats float_multipliers(kChannels);
  qm::QuantizeMultipliers(input.scale, weight_scales, output.scale, float_multipliers);
  const qm::Limits default_relu =
      qm::ActivationLimits<std::int8_t>(qm::Activation::Relu, output, qm::kXnnpack);
  qm::Quantize(values, input_codes, input, qm::kXnnpack);
  Codes default_codes(kChannels);
  qm::RequantizePerChannel(DotProducts<std::int32_t>(input_codes, weight_codes), default_codes,
                           float_multipliers, bias_codes, output.zero_point, qm::kFloatMultiplier,
                           default_relu);

  const Floats expected = run_in_float(values);
  std::puts("float   int8  reference  default");
  for (std::size_t c = 0; c < kChannels; ++c) {
    std::printf("%.3f  %.3f  %9d  %7d\n", static_cast<double>(expected[c]),
                static_cast<double>(restored[c]), codes[c], default_codes[c]);
  }

  // Recorded from TensorFlow 2.19.1, whose converter was given the same layer and samples.
  const bool agrees = codes == Codes{-92, -106, -77} && default_codes == Codes{-93, -106, -76};
  std::puts(agrees ? "Both match TFLite." : "They do not match TFLite.");
  return agrees ? 0 : 1;
} catch (const qm::InvalidArgument& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
