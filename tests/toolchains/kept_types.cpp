// Compiled with several sets of flags for one program, once WITH_MAIN. An engine that any of the
// files makes must work in each of them.
#include <algorithm>
#include <cstdio>
#include <new>
#include <quantmath/calibration.hpp>
#include <quantmath/layer.hpp>

namespace qm = quantmath;

struct Part {
  const char* back_end;
  std::size_t size, alignment;
  void (*make)(void* engine);
  bool (*use)(const void* engine);
};

// That an Epilogue is in this signature makes the linker check that it is one type.
bool Register(const Part& part, const qm::Epilogue<std::int8_t, 8>* none);

namespace {

using Code = std::int8_t;
constexpr qm::QuantizationParams kUnit{1, 0};
constexpr qm::QuantizationParams kFine{0x1p-12f, 0};
constexpr std::size_t kCount = 64;
constexpr std::int32_t kBias[] = {0,  10,  20,  30,  40,  50,  60,  70,  80,
                                  90, 100, 110, 120, 130, 140, 150, 160, 170};

struct Engine {
  qm::Requantizer<Code> requantizer{qm::QuantizeMultiplier(0.1), kBias, 1};
  qm::Epilogue<Code, 8> tenth{requantizer};
  // Vectors keep 0.3 in registers, and the scalar back end does not. None keeps 0.7 there.
  qm::Epilogue<Code, 18> larger{qm::Requantizer<Code>(qm::QuantizeMultiplier(0.3), kBias, 1)};
  qm::Epilogue<Code, 3> largest{qm::Requantizer<Code>(qm::QuantizeMultiplier(0.7), kBias, 1)};
  qm::Epilogue<Code, 5, qm::FloatMultiplier> by_float{
      qm::Requantizer<Code, qm::FloatMultiplier>(0.1f, kBias, 1)};

  qm::ops::Add<Code> add{kUnit, kUnit, kUnit};
  qm::ops::Subtract<Code> subtract{kUnit, {2, 0}, kUnit};
  qm::ops::Multiply<Code> multiply{kUnit, kUnit, {2, 0}};
  qm::ops::PRelu<Code> prelu{kUnit, kUnit, kUnit};
  qm::ops::SquaredDifference<Code> squared{kUnit, {2, 0}, kUnit};
  qm::ops::LeakyRelu<Code> leaky{kUnit, kUnit, 0.5f};
  qm::ops::HardSwish<Code> swish{kUnit, kUnit};
  qm::ops::Rsqrt<Code> rsqrt{kUnit, {0.125f, 0}};
  qm::ops::Logistic<std::int16_t> logistic{kFine};
  qm::ops::Tanh<std::int16_t> tanh{kFine};
  qm::ops::Mean<Code> mean{kUnit, kUnit, 4};
  qm::ops::Softmax<Code> softmax{0.1f};
  qm::LookupTable<Code> negate =
      qm::MakeLookupTable<Code>([](float x) { return -x; }, kUnit, kUnit);
  qm::InterpolatedTable one = qm::MakeInterpolatedTable([](float) { return 1.0f; }, kFine, kFine);
  qm::QSymmS8QuantizationScheme scheme;
  qm::Histogram histogram;
};

/// With the bias, channel c has the sum 10 * (c + 1), and so the code tenths * (c + 1) + 1.
template <std::size_t kChannels, class Rule>
bool Stores(const qm::Epilogue<Code, kChannels, Rule>& epilogue, int tenths) {
  std::int32_t sums[1][kChannels];
  std::fill_n(sums[0], kChannels, 10);
  Code codes[kChannels];
  epilogue.Store(sums, codes, kChannels);
  for (std::size_t c = 0; c < kChannels; ++c) {
    if (codes[c] != tenths * static_cast<int>(c + 1) + 1) return false;
  }
  return true;
}

/// Whether apply(in, out) turns an array of `code` into one of `expected`.
template <class In, class Out = In, class Apply>
bool Maps(int code, int expected, Apply apply) {
  In in[kCount];
  Out out[kCount];
  std::fill_n(in, kCount, static_cast<In>(code));
  apply(in, out);
  return out[0] == expected && out[kCount - 1] == expected;
}

template <class In = Code, class Out = In, class Operator>
bool Unary(const Operator& op, int code, int expected) {
  return Maps<In, Out>(code, expected, [&](auto& in, auto& out) { op.Apply(in, out); });
}

template <class Operator>
bool Binary(const Operator& op, int code, int expected) {
  return Maps<Code>(code, expected, [&](auto& in, auto& out) { op.Apply(in, in, out); });
}

void Make(void* memory) {
  float values[kCount] = {-3, 7};
  (new (memory) Engine)->histogram.Add(values);
}

bool Use(const void* memory) {
  const Engine& e = *static_cast<const Engine*>(memory);
  const std::int32_t sum = 100;
  Code code = 0;
  return e.requantizer.Apply(&sum, 1, &code, 1, 1, 1, 2) == qm::ErrorCode::Ok && code == 13 &&
         Stores(e.tenth, 1) && Stores(e.larger, 3) && Stores(e.largest, 7) &&
         Stores(e.by_float, 1) && Binary(e.add, 6, 12) && Binary(e.subtract, 6, -6) &&
         Binary(e.multiply, 6, 18) && Binary(e.prelu, -6, 36) && Binary(e.squared, 6, 36) &&
         Unary(e.leaky, -6, -3) && Unary(e.swish, 6, 6) && Unary(e.rsqrt, 4, 4) &&
         Unary<std::int16_t>(e.logistic, 0, 16384) && Unary<std::int16_t>(e.tanh, 32767, 32767) &&
         Unary<std::int32_t, Code>(e.mean, 24, 6) &&
         Maps<Code>(6, 256 / 64 - 128,
                    [&](auto& in, auto& out) { e.softmax.Apply(in, out, kCount); }) &&
         Maps<Code>(6, -6, [&](auto& in, auto& out) { qm::ApplyLookupTable(in, out, e.negate); }) &&
         Maps<std::int16_t>(6, 4096,
                            [&](auto& in, auto& out) { qm::ApplyLookupTable(in, out, e.one); }) &&
         e.scheme.ComputeScheme(0, 254).scale == 2 && e.histogram.Percentile(100) == 7;
}

const bool kIsRegistered =
    Register({qm::BackendName(), sizeof(Engine), alignof(Engine), Make, Use}, nullptr);

}  // namespace

#if defined(WITH_MAIN)
static Part parts[4];
static std::size_t part_count;

bool Register(const Part& part, const qm::Epilogue<std::int8_t, 8>* /*none*/) {
  parts[part_count++] = part;
  return true;
}

int main() {
  alignas(Engine) static unsigned char memory[sizeof(Engine)];
  for (const Part& maker : qm::Span(parts, part_count)) {
    if (maker.size != sizeof(Engine) || maker.alignment != alignof(Engine)) {
      std::printf("%s has another layout\n", maker.back_end);
      return 1;
    }
    maker.make(memory);
    for (const Part& user : qm::Span(parts, part_count)) {
      if (user.use(memory)) continue;
      std::printf("made in %s, it is wrong in %s\n", maker.back_end, user.back_end);
      return 1;
    }
  }
  return kIsRegistered && part_count > 1 ? 0 : 1;
}
#endif
