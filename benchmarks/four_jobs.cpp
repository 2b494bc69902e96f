// Four jobs for the back ends that Google Benchmark does not run on: other_targets.sh times them
// under WebAssembly, and elsewhere counts their instructions from one call of Mark to the next.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <quantmath/quantmath.hpp>

namespace qm = quantmath;

constexpr std::size_t kCount = 4096;
float values[kCount];
std::int32_t sums[kCount];
std::int8_t a[kCount];
std::int8_t b[kCount];
std::int8_t codes[kCount];
qm::QuantizationParams params{0.0371f, -3};
qm::FixedPointMultiplier multiplier{1518500250, -8};

extern "C" [[gnu::noinline]] void Mark() { __asm__ volatile("" ::: "memory"); }

template <class Job>
void Measure(Job job) {
#if defined(__wasm__)
  std::chrono::duration<double, std::nano> least = std::chrono::seconds(1);
  for (int round = 0; round < 500; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 20; ++i, Mark()) job();
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  std::printf("%f\n", least.count() / 20 / kCount);
#else
  job();
  Mark();
#endif
}

int main() {  // NOLINT(bugprone-exception-escape)
  std::uint32_t state = 1;
  for (std::size_t i = 0; i < kCount; ++i) {
    state = state * 1664525 + 1013904223;
    sums[i] = static_cast<std::int32_t>(state) >> 15;
    values[i] = static_cast<float>(sums[i]) * params.scale / 512;
    a[i] = static_cast<std::int8_t>(state >> 24);
    b[i] = static_cast<std::int8_t>(state >> 16);
  }
  const qm::ops::Add<std::int8_t> add(params, {0.1041950f, 4}, {0.0809457f, 1});
  Mark();
  Measure([] { qm::Requantize(sums, codes, multiplier, params.zero_point); });
  Measure([&] { add.Apply(a, b, codes); });
  Measure([] { qm::Quantize(values, codes, params); });
  Measure([] { qm::Dequantize(a, values, params); });
}
