// Requantization in its other forms, and the operations on codes.
#include <benchmark/benchmark.h>

#include <vector>

#include "harness.hpp"

namespace {

template <class Accumulator = std::int32_t, class Multiplier, class Rule>
void AddRule(const std::string& kernel, Multiplier factor, Rule rule) {
  Add(kernel + "/quantmath", kMiddleSizes, [=](const Data& data, std::size_t count) {
    qm::Requantize(qm::Span(reinterpret_cast<const Accumulator*>(data.sums), count),
                   qm::Span(data.out_codes, count), factor, params.zero_point, rule);
  });
}

/// A matrix with a bias and a multiplier per channel, whole or in tiles of 4 x 16.
void AddPerChannel(const std::string& kernel, std::size_t channels, bool in_tiles = false) {
  AddPrepared(kernel + "/quantmath", kMiddleSizes, [=](std::size_t count) {
    std::vector<qm::FixedPointMultiplier> multipliers(channels, multiplier);
    for (std::size_t c = 0; c < channels; ++c) multipliers[c].shift -= static_cast<int>(c % 3);
    return [=, data = Buffers(), rows = count / channels] {
      const qm::Requantizer<std::int8_t> requantizer(multipliers, qm::Span(data.sums, channels),
                                                     params.zero_point);
      const std::size_t height = in_tiles ? 4 : rows;
      const std::size_t width = in_tiles ? 16 : channels;
      for (std::size_t top = 0; top < rows * channels; top += height * channels) {
        for (std::size_t left = 0; left < channels; left += width) {
          benchmark::DoNotOptimize(requantizer.Apply(data.sums + top + left, channels,
                                                     data.out_codes + top + left, channels, height,
                                                     width, left));
        }
      }
    };
  });
}

}  // namespace

void AddLayers() {
  AddRule("requantize_single", multiplier, qm::kSingleRounding);
  AddRule("requantize_double_up", multiplier, qm::kDoubleRoundingUp);
  AddRule("requantize_float", 0.0027f, qm::kFloatMultiplier);
  AddRule("requantize_left_shift", qm::QuantizeMultiplier(1.3), qm::kDoubleRounding);
  AddRule<std::int64_t>("requantize_int64", multiplier, qm::kWideAccumulator);
  for (const std::size_t channels : {1U, 3U, 8U, 17U, 256U}) {
    AddPerChannel("requantize_" + std::to_string(channels) + "_channels", channels);
  }
  AddPerChannel("requantize_tiles", 256, true);

  const auto on_codes = [](const std::string& kernel, auto run) {
    Add(kernel + "/quantmath", kMiddleSizes, [run](const Data& data, std::size_t count) {
      run(qm::Span(data.codes, count), qm::Span(data.codes + count, count),
          qm::Span(data.out_codes, count));
    });
  };
  on_codes("convert",
           [](auto a, auto /*b*/, auto out) { qm::ConvertQuantized(a, out, params, {0.05f, 7}); });
  on_codes("add",
           [](auto a, auto b, auto out) { qm::Add(a, b, out, params, {0.05f, 7}, {0.08f, 1}); });
  on_codes("multiply", [](auto a, auto b, auto out) {
    qm::Multiply(a, b, out, params, {0.05f, 7}, {0.2f, 1});
  });
  const auto table =
      qm::MakeLookupTable<std::int8_t>([](float x) { return x * x; }, params, {0.2f, -128});
  on_codes("lookup",
           [table](auto a, auto /*b*/, auto out) { qm::ApplyLookupTable(a, out, table); });
}
