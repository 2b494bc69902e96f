// Arrays with one scale, beside a loop over the scalar function.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>

#include "harness.hpp"

namespace {

template <class Convention>
void AddQuantize(const std::string& kernel, Convention convention) {
  for (const auto sizes : {kSizes, kShortSizes}) {
    Add(kernel + "/quantmath", sizes, [convention](const Data& data, std::size_t count) {
      qm::Quantize(qm::Span(data.values, count), qm::Span(data.out_codes, count), params,
                   convention);
    });
    Add(kernel + "/scalar", sizes, [convention](Data data, std::size_t count) {
      const qm::QuantizationParams local = params;
      for (std::size_t i = 0; i < count; ++i) {
        data.out_codes[i] = qm::Quantize<std::int8_t>(data.values[i], local, convention);
      }
    });
  }
}

/// Quantizes the usual values, with one in `period` replaced by change(value).
template <class Change>
void AddHardInput(const std::string& kernel, std::size_t period, Change change) {
  AddPrepared(kernel + "/quantmath", kMiddleSizes, [=](std::size_t count) {
    const Data& data = Buffers();
    for (std::size_t i = 0; i < count; ++i) {
      data.out_values[i] = i % period == 0 ? change(data.values[i]) : data.values[i];
    }
    return [data, count] {
      qm::Quantize(qm::Span(data.out_values, count), qm::Span(data.out_codes, count), params);
    };
  });
}

}  // namespace

void AddArrays() {
  AddQuantize("quantize_armnn", qm::kArmNN);
  AddQuantize("quantize_onnx", qm::kOnnx);
  AddQuantize("quantize_reciprocal", qm::kXnnpack);
  const auto to_tie = [](float value) {
    return (std::floor(value / params.scale) + 0.5f) * params.scale;
  };
  AddHardInput("quantize_all_ties", 1, to_tie);
  AddHardInput("quantize_scattered_ties", 601, to_tie);
  AddHardInput("quantize_masked", 9, [](float /*value*/) { return -INFINITY; });

  for (const auto sizes : {kSizes, kShortSizes}) {
    Add("dequantize/quantmath", sizes, [](const Data& data, std::size_t count) {
      qm::Dequantize(qm::Span(data.codes, count), qm::Span(data.out_values, count), params);
    });
    Add("dequantize/scalar", sizes, [](Data data, std::size_t count) {
      const qm::QuantizationParams local = params;
      for (std::size_t i = 0; i < count; ++i) {
        data.out_values[i] = qm::Dequantize(data.codes[i], local);
      }
    });
    Add("range/quantmath", sizes, [](const Data& data, std::size_t count) {
      benchmark::DoNotOptimize(qm::FindRange(qm::Span(data.values, count)));
    });
    Add("range/scalar", sizes, [](Data data, std::size_t count) {
      qm::Range range{data.values[0], data.values[0]};
      for (std::size_t i = 0; i < count; ++i) {
        range = {std::min(range.min, data.values[i]), std::max(range.max, data.values[i])};
      }
      benchmark::DoNotOptimize(range);
    });
    Add("requantize/quantmath", sizes, [](const Data& data, std::size_t count) {
      qm::Requantize(qm::Span(data.sums, count), qm::Span(data.out_codes, count), multiplier,
                     params.zero_point);
    });
    Add("requantize/scalar", sizes, [](Data data, std::size_t count) {
      const qm::FixedPointMultiplier local = multiplier;
      const std::int64_t zero_point = params.zero_point;
      for (std::size_t i = 0; i < count; ++i) {
        data.out_codes[i] = static_cast<std::int8_t>(
            std::clamp<std::int64_t>(qm::Rescale(data.sums[i], local) + zero_point, -128, 127));
      }
    });
  }
}
