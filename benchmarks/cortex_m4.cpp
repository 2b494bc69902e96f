// Firmware whose instructions other_targets.sh counts, from one call of Mark to the next.
#include <algorithm>
#include <quantmath/layer.hpp>

namespace qm = quantmath;

std::int32_t sums[4][64];
std::int32_t bias[64];
qm::FixedPointMultiplier multipliers[64];
std::int8_t codes[4 * 64];

extern "C" [[gnu::noinline]] void Mark() { __asm__ volatile("" ::: "memory"); }

int main() {  // NOLINT(bugprone-exception-escape)
  for (std::int32_t c = 0; c < 64; ++c) {
    multipliers[c] = {1518500250 + c, -7 - c % 3};
    bias[c] = 311 * c - 9000;
    for (std::int32_t row = 0; row < 4; ++row)
      sums[row][c] = (c * 977 + row * 7919) % 40000 - 20000;
  }
  const qm::Requantizer<std::int8_t> requantizer(multipliers, bias, -3);
  static const qm::Epilogue<std::int8_t, 64> kEpilogue(requantizer);
  Mark();
  const qm::ErrorCode result = requantizer.Apply(sums[0], 64, codes, 64, 4, 64);
  Mark();
  kEpilogue.Store(sums, codes, 64);
  Mark();
  for (std::size_t i = 0; i < sizeof(codes); ++i) {
    const std::int32_t steps =
        qm::Rescale(sums[i / 64][i % 64] + bias[i % 64], multipliers[i % 64]);
    codes[i] = static_cast<std::int8_t>(std::clamp<std::int32_t>(steps - 3, -128, 127));
  }
  Mark();
  return result == qm::ErrorCode::Ok ? 0 : 1;
}
