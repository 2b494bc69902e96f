// One binary that uses AVX2 where the CPU has it, and gives the same codes everywhere.
#include <cstdio>
#include <vector>

#include "kernels.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  std::vector<float> values{0.25f, 0.75f, 1.25f, 1.75f};
  values.resize(1000);
  std::vector<std::int8_t> codes(values.size());

  const char* back_end =
      qm::CallBestTier([&](auto tier) { return QuantizeInput<tier>(values, codes); });
  std::printf("%s: %d %d %d %d\n", back_end, codes[0], codes[1], codes[2], codes[3]);
}
