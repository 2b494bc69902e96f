// Weights that came from bfloat16. They have only 8 bits, so many of them are exact ties.
#include <random>
#include <vector>

#include "harness.hpp"

namespace {

constexpr std::size_t kTiedRowLength = 1024;

/// Times run(values, codes, scales), where there is a scale of 1/2 for each 32 values.
template <class Run>
void AddOnBFloat16(const std::string& kernel, Run run) {
  AddPrepared(kernel + "/quantmath", {64 * kKi}, [=](std::size_t count) {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    const qm::Span values(Buffers().out_values, count);
    for (float& value : values) value = qm::ToFloat(qm::ToBFloat16(normal(random)));
    return [=, scales = std::vector<float>(count / 32, 0.5f)]() mutable {
      run(values, qm::Span(Buffers().out_codes, count), scales);
    };
  });
}

}  // namespace

void AddTies() {
  AddOnBFloat16("bfloat16_values", [](auto values, auto codes, auto& /*scales*/) {
    qm::Quantize(values, codes, {1.0f / 32, 0});
  });
  AddOnBFloat16("bfloat16_values_onnx", [](auto values, auto codes, auto& /*scales*/) {
    qm::Quantize(values, codes, {1.0f / 32, 0}, qm::kOnnx);
  });
  AddOnBFloat16("bfloat16_rows", [](auto values, auto codes, auto& scales) {
    const std::size_t rows = values.size() / kTiedRowLength;
    static_cast<void>(qm::QuantizeDynamicSymmetricPerRow(
        values, codes, qm::Span(scales.data(), rows), {}, {rows, kTiedRowLength}));
  });
  AddOnBFloat16("bfloat16_blocks", [](auto values, auto codes, auto& scales) {
    const qm::Span packed(reinterpret_cast<qm::Int4x2*>(codes.data()), codes.size() / 2);
    qm::QuantizeBlocked(values, packed, {values.size() / kTiedRowLength, kTiedRowLength}, -1, 32,
                        scales, {});
  });
}
