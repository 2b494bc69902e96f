// Chooses AVX2 or SSE2 at run time. Only dispatch_avx2.cpp is compiled with -mavx2 -mfma; each file
// gets its own copy of the library's functions, and both give the same codes.
#include <cstdint>
#include <cstdio>
#include <quantmath/tensor.hpp>

namespace qm = quantmath;

/// These return the name of their back end.
const char* QuantizeWithAvx2(qm::Span<const float> values, qm::Span<std::int8_t> codes,
                             qm::QuantizationParams params);

const char* QuantizeWithSse2(qm::Span<const float> values, qm::Span<std::int8_t> codes,
                             qm::QuantizationParams params) {
  qm::Quantize(values, codes, params, qm::kOnnx);
  return qm::BackendName();
}

int main() {  // NOLINT(bugprone-exception-escape)
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const auto quantize = has_avx2 ? QuantizeWithAvx2 : QuantizeWithSse2;

  const float values[] = {0.25f, 0.75f, 1.25f, 1.75f};
  std::int8_t codes[4];
  const char* back_end = quantize(qm::Span(values), qm::Span(codes), {0.5f, 0});
  std::printf("%s: %d %d %d %d\n", back_end, codes[0], codes[1], codes[2], codes[3]);
}
