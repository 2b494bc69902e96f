// Where a lookup table differs from Quantize, each on a small input.
#include <cmath>

#include "support/common.hpp"

using std::int8_t;

TEST_CASE("TFLite's tables multiply by a reciprocal") {
  const auto gelu = [](float x) { return 0.5f * x * std::erfc(x * -0.70710678f); };
  CHECK(qm::MakeLookupTable<int8_t>(gelu, {0x1.7b6674p-4f, -9}, {0x1.fbe1e2p-5f, -120},
                                    qm::kTfLite)[75] == 5);
  CHECK(qm::MakeLookupTable<int8_t>(gelu, {0x1.7b6674p-4f, -9}, {0x1.fbe1e2p-5f, -120})[75] != 5);
}

TEST_CASE("Outside its function's domain TFLite's table has the lowest code") {
  const auto log = [](float x) { return x < 0 ? NaN() : std::log(x + 1); };
  CHECK(qm::MakeLookupTable<int8_t>(log, {1, 0}, {1, 9}, qm::kTfLite)[-5] == -128);
  CHECK(qm::MakeLookupTable<int8_t>(log, {1, 0}, {1, 9})[-5] == 9);
}
