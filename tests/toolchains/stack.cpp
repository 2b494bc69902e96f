// Measures the stack that calls use, against the limits that the manual states.
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <quantmath/quantmath.hpp>

namespace qm = quantmath;

namespace {

constexpr std::size_t kCount = 4096;
float values[kCount];
qm::Float16 halves[kCount];
std::int32_t sums[kCount];
std::int8_t codes[kCount];
float scales[kCount];
qm::Float16 half_scales[64];
qm::FixedPointMultiplier multipliers[64];
qm::tosa::Scale tosa_scales[64];
qm::ggml::Q4_0 q4_0[kCount / 32];
qm::ggml::Q4_K q4_k[kCount / 256];
qm::ggml::Q5_K q5_k[kCount / 256];
qm::ggml::Q6_K q6_k[kCount / 256];
qm::Histogram histogram;
constexpr qm::QuantizationParams kParams{0.5f, 0};
constexpr std::int8_t kRow[] = {1};

struct Call {
  const char* name;
  std::size_t scalar_kb;
  std::size_t vector_kb;
  void (*run)();
};

// clang-format off
const Call kCalls[] = {
  {"Quantize", 4, 4, [] { qm::Quantize(values, codes, kParams); }},
  {"QuantizeDynamicPerRow", 4, 4, [] { static_cast<void>(qm::QuantizeDynamicPerRow(values, codes, qm::Span(scales, 64), qm::Span(sums, 64), {64, 64}, qm::kXnnpack)); }},
  {"Requantize", 4, 4, [] { qm::Requantize(sums, codes, multipliers[0], 0); }},
  {"Add", 4, 4, [] { qm::Add(codes, codes, codes, kParams, kParams, kParams); }},
  {"Softmax", 4, 4, [] { qm::ops::Softmax<std::int8_t>(0.1f).Apply(codes, codes, 1024); }},
  {"To Q4_0", 4, 4, [] { qm::ggml::Quantize(values, q4_0); }},
  {"From Q4_K", 4, 4, [] { qm::ggml::Dequantize(q4_k, values); }},
  {"Calibrate", 4, 4, [] { scales[0] = qm::CalibrateAsymmetric(histogram, {0, 15}).scale; }},
  {"MeasureError", 4, 4, [] { qm::MeasureError(values, values); }},
  {"To Q4_K", 6, 6, [] { qm::ggml::Quantize(values, q4_k); }},
  {"To Q5_K", 6, 6, [] { qm::ggml::Quantize(values, q5_k); }},
  {"To Q6_K", 6, 6, [] { qm::ggml::Quantize(values, q6_k); }},
  {"Broadcast", 4, 8, [] { qm::ops::Add<std::int8_t>(kParams, kParams, kParams).Apply(codes, {64, 64}, kRow, {1}, codes); }},
  {"Histogram", 4, 12, [] { histogram.Add(halves); }},
  {"RequantizePerChannel", 4, 24, [] { qm::RequantizePerChannel(sums, codes, multipliers, {}, 0); }},
  {"tosa::Rescale", 4, 24, [] { qm::tosa::Rescale(sums, codes, 0, 0, tosa_scales, qm::tosa::Mode::SingleRound); }},
  {"QuantizePerAxis", 4, 24, [] { qm::QuantizePerAxis(values, codes, {64, 64}, 1, half_scales, {}); }},
  {"DequantizeBlocked", 4, 24, [] { qm::DequantizeBlocked(codes, values, {64, 64}, 0, 64, half_scales, {}); }},
  {"ChooseSymmetricPerAxis", 4, 24, [] { qm::ChooseSymmetricPerAxis(values, qm::Span(scales, 64), {}, {64, 64}, 1, {-7, 7}); }},
  {"AnySpan", 4, 40, [] { qm::QuantizePerAxis(qm::AnySpan(halves, kCount, qm::DataType::Float16), qm::AnySpan(codes, kCount, qm::DataType::QAsymmS8), {64, 64}, 1, half_scales, {}); }},
};
// clang-format on

/// Runs the call on a painted stack, and returns how much of the paint is gone.
std::size_t StackOf(void (*run)()) {
  static unsigned char stack[1 << 17];
  std::fill(std::begin(stack), std::end(stack), 0xA5);
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack;
  callee.uc_stack.ss_size = sizeof(stack);
  callee.uc_link = &caller;
  makecontext(&callee, run, 0);
  swapcontext(&caller, &callee);
  const auto is_used = [](unsigned char byte) { return byte != 0xA5; };
  return static_cast<std::size_t>(std::end(stack) - std::find_if(stack, std::end(stack), is_used));
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  for (std::size_t i = 0; i < kCount; ++i) values[i] = static_cast<float>(i % 37) - 9;
  std::fill_n(half_scales, 64, qm::ToFloat16(0.5f));
  histogram.Add(values);
  std::fill_n(multipliers, 64, qm::QuantizeMultiplier(0.01));
  std::fill_n(tosa_scales, 64, qm::tosa::ComputeScale32(0.01));
  const bool is_scalar = std::strcmp(qm::BackendName(), "scalar") == 0;
  int failures = 0;
  for (const Call& call : kCalls) {
    const std::size_t used = StackOf(call.run);
    const std::size_t limit = 1024 * (is_scalar ? call.scalar_kb : call.vector_kb);
    std::printf("%s, %s: %zu of %zu bytes\n", qm::BackendName(), call.name, used, limit);
    if (used > limit) ++failures;
  }
  return failures;
}
