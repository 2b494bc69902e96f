// Firmware for a Cortex-M4: all numeric functions, or with SMALL only quantize and requantize.
#if defined(WITH_HOOK)
const char* volatile last_error;
#define QUANTMATH_ON_ERROR(message) (last_error = (message))
#endif

#if defined(SMALL)
#include <quantmath/quantmath.hpp>

namespace qm = quantmath;

void Layer(qm::Span<float> values, qm::Span<std::int32_t> sums, qm::Span<std::int8_t> codes,
           qm::QuantizationParams params, qm::FixedPointMultiplier multiplier) {
  qm::Quantize(values, codes, params);
  qm::Requantize(sums, codes, multiplier, params.zero_point);
}
#else
#include "use_everything.hpp"

volatile float input = 1;

int main() { return UseEverything(input) ? 0 : 1; }  // NOLINT(bugprone-exception-escape)
#endif
