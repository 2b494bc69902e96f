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
std::int16_t shorts[kCount];
std::uint8_t bytes[kCount];
qm::Int4x2 nibbles[kCount / 2];
qm::Float8E4M3 fp8[kCount];
qm::Float4x2 fp4[kCount / 2];
qm::Float8E8M0 powers[kCount / 32];
qm::Range ranges[64];
float scales[kCount];
float ones[64];
qm::Float16 half_scales[64];
qm::FixedPointMultiplier multipliers[64];
qm::tosa::Scale tosa_scales[64];
qm::ggml::Q4_0 q4_0[kCount / 32];
const float kImportance[256] = {1, 2, 3};
qm::ggml::Q2_K q2_k[kCount / 256];
qm::ggml::Q3_K q3_k[kCount / 256];
qm::ggml::Q4_K q4_k[kCount / 256];
qm::ggml::Q5_K q5_k[kCount / 256];
qm::ggml::Q6_K q6_k[kCount / 256];
qm::ggml::Q8_0 q8_0[kCount / 32];
qm::ggml::Q8_K q8_k[kCount / 256];
qm::ggml::NVFP4 nvfp4[kCount / 64];
volatile std::size_t counted;  // So that no call is optimized away.
qm::Histogram histogram;
constexpr qm::QuantizationParams kParams{0.5f, 0};
constexpr qm::nbits::Layout kMatrix{64, 64, 8, 64};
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
  {"To Q4_0", 4, 4, [] { counted = qm::ggml::Quantize(values, q4_0); }},
  {"From Q4_K", 4, 4, [] { qm::ggml::Dequantize(q4_k, values); }},
  {"Calibrate", 4, 4, [] { scales[0] = qm::CalibrateAsymmetric(histogram, {0, 15}).scale; }},
  {"MeasureError", 4, 4, [] { qm::MeasureError(values, values); }},
  {"Dequantize", 4, 4, [] { qm::Dequantize(codes, halves, kParams); }},
  {"To FP8", 4, 4, [] { qm::Quantize(values, fp8, kParams); }},
  {"From FP8", 4, 4, [] { qm::Dequantize(fp8, values, kParams); }},
  {"To FP4", 4, 4, [] { qm::Quantize(values, fp4, kParams, qm::kPyTorch); }},
  {"From FP4", 4, 4, [] { qm::Dequantize(fp4, values, kParams); }},
  {"FP8 values to int8", 4, 4, [] { qm::Quantize(fp8, codes, kParams); }},
  {"Int8 to FP8 values", 4, 4, [] { qm::Dequantize(codes, fp8, kParams); }},
  {"FindRange", 4, 4, [] { scales[0] = qm::FindRange(halves).max; }},
  {"Cast", 4, 4, [] { qm::Cast(fp8, halves); qm::Cast(values, fp4); }},
  {"FakeQuantize", 4, 4, [] { qm::FakeQuantize(values, halves, {-4, 4, 8, false}); }},
  {"Pack and Unpack", 4, 4, [] { qm::Unpack(nibbles, codes); qm::Pack(codes, nibbles); }},
  {"QuantizeDynamic", 4, 4, [] { scales[0] = qm::QuantizeDynamic(values, codes).scale; }},
  {"QuantizeDynamic to FP8", 4, 4, [] { scales[0] = qm::QuantizeDynamic(values, fp8).scale; }},
  {"Long symmetric rows", 4, 4, [] { counted = qm::QuantizeDynamicSymmetricPerRow(values, codes, qm::Span(scales, 4), {}, {4, 1024}); }},
  {"ConvertQuantized", 4, 4, [] { qm::ConvertQuantized(codes, bytes, kParams, {0.7f, 3}); }},
  {"tosa::Rescale of int32, one scale", 4, 4, [] { qm::tosa::Rescale(sums, codes, 0, 0, tosa_scales[0], qm::tosa::Mode::SingleRound); }},
  {"tosa::Rescale of int8, one scale", 4, 4, [] { qm::tosa::Rescale(codes, bytes, 1, 2, qm::tosa::ReciprocalScale(3), qm::tosa::Mode::DoubleRound); }},
  {"DequantizeAccumulators", 4, 4, [] { qm::DequantizeAccumulators(sums, halves, ones, {}, ones, {}, {}, qm::kXnnpack); }},
  {"QuantizeBias", 4, 4, [] { qm::QuantizeBias(ones, qm::Span(sums, 64), 0.5f, ones); }},
  {"QuantizeMultipliers", 4, 4, [] { qm::QuantizeMultipliers(0.5f, ones, 50, multipliers); }},
  {"FoldInputZeroPoint", 4, 4, [] { qm::FoldInputZeroPoint(codes, qm::Span(sums, 64), 1); }},
  {"Multiply", 4, 4, [] { qm::Multiply(codes, codes, codes, kParams, kParams, kParams); }},
  {"A table", 4, 4, [] { qm::ApplyLookupTable(codes, codes, qm::MakeLookupTable<std::int8_t>([](float x) { return -x; }, kParams, kParams)); }},
  {"An interpolated table", 4, 4, [] { qm::ApplyLookupTable(shorts, shorts, qm::MakeInterpolatedTable([](auto x) { return -x; }, kParams, kParams)); }},
  {"Logistic", 4, 4, [] { qm::ops::Logistic<std::int8_t>(kParams).Apply(codes, codes); }},
  {"Tanh of int16", 4, 4, [] { qm::ops::Tanh<std::int16_t>({0.001f, 0}).Apply(shorts, shorts); }},
  {"Softmax of int16", 4, 4, [] { qm::ops::Softmax<std::int16_t>(0.001f).Apply(shorts, shorts, 1024); }},
  {"Softmax in float", 4, 4, [] { qm::ops::Softmax<std::int8_t, std::int8_t, qm::Xnnpack>(0.1f).Apply(codes, codes, 1024); }},
  {"ResizeBilinear", 4, 4, [] { qm::ops::ResizeBilinear<std::int8_t>({4, 4}, {8, 16}, qm::Sampling::Plain).Apply(qm::Span(reinterpret_cast<std::int8_t*>(bytes), 512), codes, 32); }},
  {"LstmCell", 4, 4, [] { qm::ops::LstmCell(0x1p-11f, 0, kParams).Apply(sums, sums, qm::Span(shorts, 1024), qm::Span(codes, 1024)); }},
  {"Mean", 4, 4, [] { qm::ops::Mean<std::int8_t>(kParams, kParams, 4).Apply(sums, codes); }},
  {"To MX", 4, 4, [] { counted = qm::QuantizeMx(values, fp8, powers); }},
  {"From MX", 4, 4, [] { qm::DequantizeMx(fp8, powers, values); }},
  {"To NVFP4", 4, 4, [] { counted = qm::QuantizeNvfp4(values, fp4, qm::Span(fp8, kCount / 16), 0.001f); }},
  {"From NVFP4", 4, 4, [] { qm::DequantizeNvfp4(fp4, qm::Span(fp8, kCount / 16), values, 1); }},
  {"To Q8_0", 4, 4, [] { counted = qm::ggml::Quantize(values, q8_0); }},
  {"To Q8_K", 4, 4, [] { counted = qm::ggml::Quantize(values, q8_k); }},
  {"To ggml's NVFP4", 4, 4, [] { counted = qm::ggml::Quantize(values, nvfp4); }},
  {"To MatMulNBits", 4, 4, [] { counted = qm::nbits::Quantize(values, bytes, qm::Span(scales, 64), {}, kMatrix); }},
  {"From AWQ", 4, 24, [] { qm::checkpoint::Dequantize({{bytes, 2048, qm::DataType::QAsymmU8}, {bytes + 1, 64, qm::DataType::Float16}, {bytes, 32, qm::DataType::QAsymmU8}}, values, {qm::checkpoint::Format::Awq, 64, 64, 4, 64}); }},
  {"From NF4", 4, 24, [] { qm::checkpoint::Dequantize({{bytes, 2048, qm::DataType::QAsymmU8}, {bytes + 1, 64, qm::DataType::Float32}, {}, {}, {}, {ones, 16, qm::DataType::Float32}}, values, {qm::checkpoint::Format::Bitsandbytes, 64, 64, 4, 64}); }},
  {"From MatMulNBits", 4, 24, [] { qm::nbits::Dequantize(bytes, half_scales, {}, values, kMatrix); }},
  {"ExplainCodes", 4, 4, [] { counted = qm::ExplainCodes(qm::Span(values, 64), qm::Span(codes, 64), kParams)[0].mismatches; }},
  {"ExplainRequantized", 4, 4, [] { counted = qm::ExplainRequantized(qm::Span(sums, 64), qm::Span(codes, 64), 0.5f, 0.01f, kParams)[0].mismatches; }},
  {"FillTellingValues", 4, 4, [] { qm::FillTellingValues<std::int8_t>(qm::Span(values, 256), kParams); }},
  {"FillTellingAccumulators", 4, 4, [] { qm::FillTellingAccumulators<std::int8_t>(qm::Span(sums, 256), 0.5f, 0.01f, kParams); }},
  {"Halves to FP8", 4, 4, [] { qm::Quantize(halves, fp8, kParams); }},
  {"FP8 to halves", 4, 4, [] { qm::Dequantize(fp8, halves, kParams); }},
  {"FindRange of FP8", 4, 4, [] { scales[0] = qm::FindRange(fp8).max; }},
  {"QuantizeDynamic from FP8", 4, 4, [] { scales[0] = qm::QuantizeDynamic(fp8, codes).scale; }},
  {"MeasureError of halves", 4, 4, [] { scales[0] = static_cast<float>(qm::MeasureError(halves, fp8).largest); }},
  {"To Q4_K", 6, 32, [] { counted = qm::ggml::Quantize(values, q4_k); }},
  {"To Q2_K with an importance", 6, 32, [] { counted = qm::ggml::Quantize(values, q2_k, kImportance); }},
  {"To Q3_K with an importance", 6, 32, [] { counted = qm::ggml::Quantize(values, q3_k, kImportance); }},
  {"To Q5_K", 6, 32, [] { counted = qm::ggml::Quantize(values, q5_k); }},
  {"To Q6_K", 6, 32, [] { counted = qm::ggml::Quantize(values, q6_k); }},
  {"Broadcast", 4, 8, [] { qm::ops::Add<std::int8_t>(kParams, kParams, kParams).Apply(codes, {64, 64}, kRow, {1}, codes); }},
  {"Histogram", 4, 12, [] { histogram.Add(halves); }},
  {"RequantizePerChannel", 4, 24, [] { qm::RequantizePerChannel(sums, codes, multipliers, {}, 0); }},
  {"tosa::Rescale", 4, 24, [] { qm::tosa::Rescale(sums, codes, 0, 0, tosa_scales, qm::tosa::Mode::SingleRound); }},
  {"QuantizePerAxis", 4, 24, [] { qm::QuantizePerAxis(values, codes, {64, 64}, 1, half_scales, {}); }},
  {"DequantizeBlocked", 4, 24, [] { qm::DequantizeBlocked(codes, values, {64, 64}, 0, 64, half_scales, {}); }},
  {"ChooseSymmetricPerAxis", 4, 24, [] { qm::ChooseSymmetricPerAxis(values, qm::Span(scales, 64), {}, {64, 64}, 1, {-7, 7}); }},
  {"Rows to FP8", 4, 24, [] { counted = qm::QuantizeDynamicSymmetricPerRow(halves, fp8, qm::Span(scales, 64), {}, {64, 64}); }},
  {"FP8 per axis", 4, 24, [] { qm::QuantizePerAxis(halves, fp8, {64, 64}, 1, half_scales, {}); }},
  {"FP8 values per axis", 4, 40, [] { qm::QuantizePerAxis(fp8, codes, {64, 64}, 1, half_scales, {}); }},
  {"To FP8 values per axis", 4, 24, [] { qm::DequantizePerAxis(codes, fp8, {64, 64}, 1, half_scales, {}); }},
  {"RequantizePerAxis", 4, 24, [] { qm::RequantizePerAxis(sums, codes, {512, 2, 4}, 1, qm::Span(multipliers, 2), {}, 0); }},
  {"Narrow RequantizePerChannel", 4, 24, [] { qm::RequantizePerChannel(sums, codes, qm::Span(multipliers, 2), {}, 0); }},
  {"Narrow tosa::Rescale", 4, 24, [] { qm::tosa::Rescale(sums, codes, 0, 0, qm::Span(tosa_scales, 2), qm::tosa::Mode::SingleRound); }},
  {"FindRangePerAxis", 4, 24, [] { qm::FindRangePerAxis(values, ranges, {64, 64}, 1); }},
  {"SearchScalesPerAxis", 4, 24, [] { qm::SearchScalesPerAxis(values, qm::Span(scales, 64), {64, 64}, 1, {-7, 7}); }},
  {"SearchScalesBlocked", 4, 24, [] { qm::SearchScalesBlocked(values, qm::Span(scales, 64), {64, 64}, 0, 64, {-8, 7}); }},
  {"AnySpan", 4, 40, [] { qm::QuantizePerAxis(qm::AnySpan(halves, kCount, qm::DataType::Float16), qm::AnySpan(codes, kCount, qm::DataType::QAsymmS8), {64, 64}, 1, half_scales, {}); }},
};
// clang-format on

/// Undoes what the last call did to the arrays that others read.
void FillInputs() {
  for (std::size_t i = 0; i < kCount; ++i) values[i] = static_cast<float>(i % 37) - 9;
  qm::Cast(values, halves);
  qm::Cast(values, fp8);
}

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
  std::fill_n(ones, 64, 1.0f);
  std::fill_n(half_scales, 64, qm::ToFloat16(0.5f));
  FillInputs();
  histogram.Add(values);
  std::fill_n(multipliers, 64, qm::QuantizeMultiplier(0.01));
  std::fill_n(tosa_scales, 64, qm::tosa::ComputeScale32(0.01));
  const bool is_scalar = std::strcmp(qm::BackendName(), "scalar") == 0;
  int failures = 0;
  for (const Call& call : kCalls) {
    FillInputs();
    const std::size_t used = StackOf(call.run);
    const std::size_t limit = 1024 * (is_scalar ? call.scalar_kb : call.vector_kb);
    std::printf("%s, %s: %zu of %zu bytes\n", qm::BackendName(), call.name, used, limit);
    if (used > limit) ++failures;
  }
  return failures;
}
