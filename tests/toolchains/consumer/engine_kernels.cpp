#include <cstdint>
#include <quantmath/scalar.hpp>
#include <vector>

#include "engine.hpp"

// The tiers share the functions of std::vector. Every value is near a tie, so its code changes if
// the multiplication and the subtraction are fused.
template <>
int SumOfCodes<quantmath::kThisTier>(int pixels) {
  constexpr float kScale = 2 / 255.0f;
  std::vector<float> values;
  for (int pixel = 0; pixel < pixels; ++pixel)
    values.push_back(static_cast<float>(pixel) * kScale - 1);  // NOLINT(performance-*)
  int sum = 0;
  for (const float value : values) sum += quantmath::Quantize<std::int8_t>(value, {kScale, 0});
#if defined(SET_FOR_THIS_FILE)
  return sum;
#else
  return 0;
#endif
}
