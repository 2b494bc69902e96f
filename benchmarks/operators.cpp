// The integer operators, with and without broadcasting.
#include <algorithm>
#include <cmath>
#include <vector>

#include "harness.hpp"

namespace {

namespace ops = qm::ops;

template <class T>
qm::Span<const T> Input(const Data& data, std::size_t count, std::size_t which = 0) {
  return {reinterpret_cast<const T*>(data.codes) + which * count, count};
}
template <class T>
qm::Span<T> Output(const Data& data, std::size_t count) {
  return {reinterpret_cast<T*>(data.out_codes), count};
}

template <class T, class Operator>
void AddBinary(const std::string& kernel, Operator op) {
  Add(kernel + "/quantmath", kMiddleSizes, [op](const Data& data, std::size_t count) {
    op.Apply(Input<T>(data, count), Input<T>(data, count, 1), Output<T>(data, count));
  });
}

template <class T, class Operator>
void AddUnary(const std::string& kernel, Operator op) {
  Add(kernel + "/quantmath", kMiddleSizes, [op](const Data& data, std::size_t count) {
    op.Apply(Input<T>(data, count), Output<T>(data, count));
  });
}

/// The second input is the same shape, one code, one row or one column. A count that the channels
/// do not divide is rounded up.
void AddBroadcasts(const ops::Add<std::int8_t>& add) {
  AddBinary<std::int8_t>("broadcast_none", add);
  const auto add_case = [add](const std::string& kernel, std::size_t channels, bool has_rows,
                              bool has_columns) {
    Add(kernel + "/quantmath", kMiddleSizes, [=](const Data& data, std::size_t count) {
      const std::size_t rows = (count + channels - 1) / channels;
      const std::size_t b_shape[] = {has_rows ? rows : 1, has_columns ? channels : 1};
      add.Apply(Input<std::int8_t>(data, rows * channels), {rows, channels},
                qm::Span(data.codes + 2 * count, b_shape[0] * b_shape[1]), b_shape,
                Output<std::int8_t>(data, rows * channels));
    });
  };
  add_case("broadcast_scalar", 32, false, false);
  for (const std::size_t channels : {32U, 35U, 100U, 800U, 2048U}) {
    add_case("broadcast_row_" + std::to_string(channels), channels, false, true);
    add_case("broadcast_column_" + std::to_string(channels), channels, true, false);
  }
}

/// TFLite's reference loop for int8 codes, over the public scalar functions.
void SoftmaxByDefinition(const std::int8_t* in, std::int8_t* out, std::size_t length,
                         qm::FixedPointMultiplier pair) {
  const std::int8_t greatest = *std::max_element(in, in + length);
  const auto exponential = [&](std::int8_t code) {
    return greatest - code > (31 << 26) >> pair.shift
               ? 0
               : qm::fixed::Exp(qm::Rescale(code - greatest, pair), 5);
  };
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < length; ++i) sum += qm::RoundingDivideByPOT(exponential(in[i]), 12);
  const int bits = std::ilogb(sum) + 1;
  const std::int32_t reciprocal = qm::fixed::OneOverOnePlus(
      static_cast<std::int32_t>((std::int64_t{sum} << (32 - bits)) & INT32_MAX));
  for (std::size_t i = 0; i < length; ++i) {
    const std::int32_t share =
        qm::SaturatingRoundingDoublingHighMul(reciprocal, exponential(in[i]));
    out[i] =
        static_cast<std::int8_t>(std::min(qm::RoundingDivideByPOT(share, bits + 3) - 128, 127));
  }
}

template <class T>
void AddSoftmax(const std::string& kernel, std::size_t length, float scale) {
  Add(kernel + "/quantmath", kMiddleSizes,
      [length, softmax = ops::Softmax<T>(scale)](const Data& data, std::size_t count) {
        softmax.Apply(Input<T>(data, count / length * length),
                      Output<T>(data, count / length * length), length);
      });
}

}  // namespace

void AddOperators() {
  const qm::QuantizationParams b = kAddend;
  const qm::QuantizationParams out = kSum;
  const qm::QuantizationParams fine{params.scale / 256, 0};
  AddBinary<std::int8_t>("subtract", ops::Subtract<std::int8_t>(params, b, out));
  AddBinary<std::int8_t>("squared_difference", ops::SquaredDifference<std::int8_t>(params, b, out));
  AddBinary<std::int8_t>("prelu", ops::PRelu<std::int8_t>(params, b, out));
  AddBinary<std::int16_t>("add_int16", ops::Add<std::int16_t>(fine, {2e-4f, 0}, {3e-4f, 0}));
  AddUnary<std::int16_t>("tanh_int16", ops::Tanh<std::int16_t>(fine));
  Add("lookup_int16/quantmath", kMiddleSizes,
      [table = qm::MakeInterpolatedTable([](float x) { return x * x; }, fine, {1e-3f, 0})](
          const Data& data, std::size_t count) {
        qm::ApplyLookupTable(Input<std::int16_t>(data, count), Output<std::int16_t>(data, count),
                             table);
      });
  Add("mean/quantmath", kMiddleSizes,
      [mean = ops::Mean<std::int8_t>(params, out, 49)](const Data& data, std::size_t count) {
        mean.Apply(qm::Span(data.sums, count), Output<std::int8_t>(data, count));
      });
  AddBroadcasts({params, b, out});

  AddSoftmax<std::int8_t>("softmax", kSoftmaxRow, params.scale);
  AddSoftmax<std::int8_t>("softmax_rows_of_10", 10, params.scale);
  AddSoftmax<std::int16_t>("softmax_int16", kSoftmaxRow, fine.scale);
  Add("softmax_by_definition/scalar", {64 * kKi}, [](const Data& data, std::size_t count) {
    const qm::FixedPointMultiplier pair =
        qm::QuantizeMultiplier(static_cast<double>(params.scale) * 0x1p26);
    for (std::size_t i = 0; i + kSoftmaxRow <= count; i += kSoftmaxRow)
      SoftmaxByDefinition(data.codes + i, data.out_codes + i, kSoftmaxRow, pair);
  });
}
