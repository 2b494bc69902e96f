// The part of dispatch.cpp that is compiled with -mavx2 -mfma.
#include <cstdint>
#include <quantmath/tensor.hpp>

namespace qm = quantmath;

const char* QuantizeWithAvx2(qm::Span<const float> values, qm::Span<std::int8_t> codes,
                             qm::QuantizationParams params) {
  qm::Quantize(values, codes, params, qm::kOnnx);
  return qm::BackendName();
}
