// quantmath_add_tiers compiles this file once for each tier.
#include "kernels.hpp"

template <>
const char* QuantizeInput<qm::kThisTier>(qm::Span<const float> values,
                                         qm::Span<std::int8_t> codes) {
  qm::Quantize(values, codes, {0.5f, 0}, qm::kOnnx);
  return qm::BackendName();
}
