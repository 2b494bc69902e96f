// One call, given as -DCALL=..., for measuring its compiled loops and its compile time.
#include <quantmath/quantmath.hpp>

namespace qm = quantmath;

template <class T>
qm::Span<T> As(qm::Span<std::int8_t> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

qm::Span<std::int8_t> Other(qm::Span<std::int8_t> codes);
qm::Span<std::int32_t> Other(qm::Span<std::int32_t> sums);

void Call([[maybe_unused]] qm::Span<float> values, [[maybe_unused]] qm::Span<std::int32_t> sums,
          [[maybe_unused]] qm::Span<std::int8_t> codes, [[maybe_unused]] qm::Span<float> scales,
          [[maybe_unused]] qm::Span<qm::FixedPointMultiplier> pairs,
          [[maybe_unused]] qm::QuantizationParams params,
          [[maybe_unused]] qm::FixedPointMultiplier multiplier) {
#if defined(CALL)
  CALL;
#endif
}
