// The calls whose inner loops neon_model.py measures; it compiles one at a time.
#include <quantmath/quantmath.hpp>

namespace qm = quantmath;

void Call([[maybe_unused]] qm::Span<float> values, [[maybe_unused]] qm::Span<std::int32_t> sums,
          [[maybe_unused]] qm::Span<std::int8_t> codes,
          [[maybe_unused]] qm::QuantizationParams params,
          [[maybe_unused]] qm::FixedPointMultiplier multiplier) {
#if defined(CALL)
  CALL;
#endif
}
