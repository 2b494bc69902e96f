// ggml's types. Where ggml itself is installed, it is the peer of the writers that search.
#include <benchmark/benchmark.h>

#include <cctype>
#include <cmath>
#include <random>
#include <vector>

#include "harness.hpp"

#if defined(HAVE_GGML)
#include <ggml.h>
#endif

namespace {

using qm::ggml::Type;

constexpr std::size_t kRow = 4096;

/// How long a search takes depends on its data, so these are like a model's: normal weights, and
/// an importance that spans a few orders of magnitude.
struct Layer {
  Layer() {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    for (float& weight : weights) weight = 0.02f * normal(random);
    for (float& column : importance) column = std::exp(2 * normal(random));
  }

  std::vector<float> weights = std::vector<float>(64 * kKi);
  std::vector<float> importance = std::vector<float>(kRow);
};

qm::Span<std::uint8_t> BytesFor(Type type, std::size_t count) {
  return {reinterpret_cast<std::uint8_t*>(Buffers().out_codes), qm::ggml::ByteCount(type, count)};
}

void Write(Type type, qm::Span<const float> values, qm::Span<const float> importance = {}) {
  benchmark::DoNotOptimize(
      qm::ggml::Quantize(type, values, BytesFor(type, values.size()), importance));
}

void AddSearch(const std::string& name, Type type, bool has_importance) {
  static const Layer kLayer;
  const qm::Span importance(kLayer.importance.data(), has_importance ? kRow : 0);
  Add(name + "/quantmath", {kLayer.weights.size()},
      [=](Data /*data*/, std::size_t /*count*/) { Write(type, kLayer.weights, importance); });
#if defined(HAVE_GGML)
  Add(name + "/peer", {kLayer.weights.size()}, [=](Data data, std::size_t count) {
    ggml_quantize_chunk(static_cast<ggml_type>(type), kLayer.weights.data(), data.out_codes, 0,
                        static_cast<std::int64_t>(count / kRow), kRow,
                        has_importance ? importance.data() : nullptr);
  });
#endif
}

void AddReading(const std::string& name, Type type) {
  const auto prepare = [type](std::size_t count) {
    const auto bytes = BytesFor(type, count);
    const std::size_t period = qm::ggml::ByteCount(type, 4 * kKi);
    if (qm::ggml::IsWritable(type)) {
      Write(type, {Buffers().values, 4 * kKi});
    } else {  // Random bytes. A half with any of them on top is finite.
      std::mt19937 random(1);
      for (std::size_t i = 0; i < period; ++i)
        bytes[i] = static_cast<std::uint8_t>(random() & 0xBF);
    }
    for (std::size_t i = period; i < bytes.size(); ++i) bytes[i] = bytes[i - period];
    return [=] { qm::ggml::Dequantize(type, bytes, qm::Span(Buffers().out_values, count)); };
  };
  AddPrepared(name, kMiddleSizes, prepare);
  if (type == Type::Q4_0 || type == Type::Q4_K) AddPrepared(name, {kMost}, prepare);
}

}  // namespace

void AddGgmlTypes() {
  for (int number = 0; number < 64; ++number) {
    const auto type = static_cast<Type>(number);
    if (type == Type::F32 || qm::ggml::Validate(type, 0) != qm::ErrorCode::Ok) continue;
    std::string name = std::string("ggml_") + qm::ggml::Name(type);
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    AddReading("dequantize_" + name + "/quantmath", type);

    const bool searches =
        (type >= Type::Q2_K && type <= Type::Q6_K) || type == Type::IQ4_NL || type == Type::IQ4_XS;
    if (searches || (type >= Type::Q4_0 && type <= Type::Q5_1))
      AddSearch("importance_" + name, type, true);
    if (searches) {
      AddSearch("quantize_" + name, type, false);
    } else if (qm::ggml::IsWritable(type)) {
      Add("quantize_" + name + "/quantmath", kMiddleSizes,
          [type](Data data, std::size_t count) { Write(type, {data.values, count}); });
    }
  }
}
