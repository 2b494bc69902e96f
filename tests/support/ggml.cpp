#include "support/ggml.hpp"

std::size_t QuantizeGgml(qm::ggml::Type type, qm::Span<const float> values,
                         qm::Span<std::uint8_t> bytes, qm::Span<const float> importance) {
  return qm::ggml::Quantize(type, values, bytes, importance);
}

void DequantizeGgml(qm::ggml::Type type, qm::Span<const std::uint8_t> bytes,
                    qm::Span<float> values) {
  qm::ggml::Dequantize(type, bytes, values);
}
