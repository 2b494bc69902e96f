// Awkward shapes. They are compiled twice, so that a vector back end runs beside the scalar one.
#pragma once

#include <benchmark/benchmark.h>

#include <vector>

#include "harness.hpp"

/// Adds the cases "shape_.../implementation" for the back end of the file that includes this.
static void AddShapesAs(const std::string& implementation) {
  static const std::vector<float> kScales(64 * kKi, params.scale);
  static const std::vector<std::int32_t> kZeroPoints(64 * kKi, 1);
  static const std::vector<qm::FixedPointMultiplier> kMultipliers(64 * kKi, multiplier);
  static std::vector<float> scales(64 * kKi);
  static std::vector<std::int32_t> zero_points(64 * kKi);
  Add("scalar_quantize/" + implementation, {64 * kKi}, [](const Data& data, std::size_t count) {
    qm::Quantize(qm::Span(data.values, count), qm::Span(data.out_codes, count), params);
  });
  for (const std::size_t run : {2U, 3U, 5U, 9U, 15U, 17U}) {
    const std::string suffix = "_" + std::to_string(run) + "/" + implementation;
    // call(data, rows, count) works on a matrix of `run` columns.
    const auto add = [&](const std::string& job, auto call) {
      Add(std::string("shape_").append(job).append(suffix), {64 * kKi},
          [=](const Data& data, std::size_t count) { call(data, count / run, count / run * run); });
    };
    const auto first = [](auto& array, std::size_t count) { return qm::Span(array.data(), count); };
    add("quantize_runs", [=](const Data& data, std::size_t rows, std::size_t count) {
      qm::QuantizePerAxis(qm::Span(data.values, count), qm::Span(data.out_codes, count),
                          {rows, run}, 0, first(kScales, rows), first(kZeroPoints, rows));
    });
    add("dequantize_runs", [=](const Data& data, std::size_t rows, std::size_t count) {
      qm::DequantizePerAxis(qm::Span(data.codes, count), qm::Span(data.out_values, count),
                            {rows, run}, 0, first(kScales, rows), first(kZeroPoints, rows));
    });
    add("dequantize_ragged_blocks", [=](const Data& data, std::size_t rows, std::size_t count) {
      qm::DequantizeBlocked(qm::Span(data.codes, count), qm::Span(data.out_values, count),
                            {rows, run}, 1, 4, first(kScales, rows * ((run + 3) / 4)), {});
    });
    add("dequantize_column_blocks", [=](const Data& data, std::size_t rows, std::size_t count) {
      qm::DequantizeBlocked(qm::Span(data.codes, count), qm::Span(data.out_values, count),
                            {rows, run}, 0, 16, first(kScales, (rows + 15) / 16 * run), {});
    });
    add("dynamic_rows", [=](const Data& data, std::size_t rows, std::size_t count) {
      static_cast<void>(
          qm::QuantizeDynamicPerRow(qm::Span(data.values, count), qm::Span(data.out_codes, count),
                                    first(scales, rows), first(zero_points, rows), {rows, run}));
    });
    add("requantize_runs", [=](const Data& data, std::size_t rows, std::size_t count) {
      qm::RequantizePerAxis(qm::Span(data.sums, count), qm::Span(data.out_codes, count),
                            {rows, run}, 0, first(kMultipliers, rows), {}, 0);
    });
    add("softmax_rows", [=, softmax = qm::ops::Softmax<std::int8_t>(params.scale)](
                            const Data& data, std::size_t /*rows*/, std::size_t count) {
      softmax.Apply(qm::Span(data.codes, count), qm::Span(data.out_codes, count), run);
    });
  }
}
