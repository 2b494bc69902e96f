// The operators of the default interpreter and of ONNX Runtime, the resize and the LSTM's cell. A
// case named "definition" is the library's own plain loop.
#include "harness.hpp"

namespace {

using Code = std::int8_t;

template <class Operator>
void AddOfTwo(const std::string& kernel, Operator op) {
  Add(kernel + "/quantmath", kMiddleSizes, [op](const Data& data, std::size_t count) {
    op.Apply(qm::Span(data.codes, count), qm::Span(data.codes + count, count),
             qm::Span(data.out_codes, count));
  });
}

template <class Runtime>
void AddElementwise(const std::string& name, Runtime runtime) {
  AddOfTwo("add_" + name, qm::ops::Add<Code, Runtime>(params, kAddend, kSum));
  AddOfTwo("add_decimal_" + name, qm::ops::Add<Code, Runtime>({0.03f, 1}, {0.07f, 2}, {0.1f, 3}));
  AddOfTwo("multiply_" + name, qm::ops::Multiply<Code, Runtime>(params, kAddend, kProduct));
  Add("convert_" + name + "/quantmath", kMiddleSizes, [=](const Data& data, std::size_t count) {
    qm::ConvertQuantized(qm::Span(data.codes, count), qm::Span(data.out_codes, count), params, kSum,
                         runtime);
  });
}

template <class Definition, class Apply>
void AddFloatSoftmax(const std::string& kernel, Definition definition, Apply apply) {
  Add(kernel + "/quantmath", kMiddleSizes, [=](const Data& data, std::size_t count) {
    count -= count % kSoftmaxRow;
    apply(qm::Span(data.codes, count), qm::Span(data.out_codes, count));
  });
  Add(kernel + "/definition", {64 * kKi}, [=](const Data& data, std::size_t count) {
    qm::detail::plain::FloatSoftmaxRows(data.codes, data.out_codes, count / kSoftmaxRow,
                                        kSoftmaxRow, definition);
  });
}

/// Doubles images of 16 x 16 x 32. The count is that of the output.
template <class Runtime, class Axis>
void AddResize(const std::string& kernel) {
  static constexpr qm::Sampling kSampling = qm::Sampling::HalfPixel;
  Add(kernel + "/quantmath", kMiddleSizes,
      [resize = qm::ops::ResizeBilinear<Code, Runtime>({16, 16}, {32, 32}, kSampling)](
          const Data& data, std::size_t count) {
        resize.Apply(qm::Span(data.codes, count / 4), qm::Span(data.out_codes, count), 32);
      });
  Add(kernel + "/definition", {64 * kKi}, [](const Data& data, std::size_t count) {
    const Axis axis{{16, 32, kSampling}};
    qm::detail::Tap taps[32];
    for (std::int32_t i = 0; i < 32; ++i) taps[i] = axis.At(i);
    for (std::size_t row = 0; row < count / kKi; ++row) {
      const qm::detail::Tap tap = taps[row % 32];
      const auto input = [&](std::int32_t y) {
        return data.codes + (row / 32 * 16 + static_cast<std::size_t>(y)) * 512;
      };
      qm::detail::plain::ResizePixels<qm::detail::Resize<Axis>, Code>(
          {input(tap.lower), input(tap.upper), tap.weight, taps, 32, 32,
           data.out_codes + row * kKi});
    }
  });
}

/// The count is that of the units, in steps of 256.
void AddLstm() {
  static constexpr std::size_t kUnits = 256;
  constexpr qm::QuantizationParams kHidden{0x1p-7f, 0};
  static std::int16_t cell[kUnits];
  Add("lstm/quantmath", {64 * kKi},
      [lstm = qm::ops::LstmCell(0x1p-11f, 10, kHidden)](const Data& data, std::size_t count) {
        for (std::size_t i = 0; i < count; i += kUnits)
          lstm.Apply(qm::Span(data.sums + i, 4 * kUnits),
                     qm::Span(data.sums + count + i, 4 * kUnits), cell,
                     qm::Span(data.out_codes, kUnits));
      });
  Add("lstm/definition", {64 * kKi},
      [lstm = qm::detail::LstmDefinition::Make(qm::detail::kEnforce, 0x1p-11f, 10, kHidden)](
          const Data& data, std::size_t count) {
        for (std::size_t i = 0; i < count; i += kUnits)
          qm::detail::plain::StepLstm(
              {data.sums + i, data.sums + count + i, cell, data.out_codes, kUnits}, lstm);
      });
}

}  // namespace

void AddRuntimes() {
  AddElementwise("xnnpack", qm::kXnnpack);
  AddElementwise("onnx", qm::kOnnx);
  AddFloatSoftmax("softmax_xnnpack",
                  qm::detail::XnnpackSoftmax<Code>::Make(qm::detail::kEnforce, params.scale, 1),
                  [op = qm::ops::Softmax<Code, Code, qm::Xnnpack>(params)](auto in, auto out) {
                    op.Apply(in, out, kSoftmaxRow);
                  });
  constexpr qm::QuantizationParams kShares{0x1p-8f, -128};
  AddFloatSoftmax(
      "softmax_onnx",
      qm::detail::OnnxSoftmax<Code>::Make(qm::detail::kEnforce, params, kShares, kSoftmaxRow),
      [op = qm::ops::Softmax<Code, Code, qm::Onnx>(params, kShares, kSoftmaxRow)](
          auto in, auto out) { op.Apply(in, out); });
  AddResize<qm::TfLite, qm::detail::TfLiteAxis>("resize");
  AddResize<qm::Xnnpack, qm::detail::XnnpackAxis>("resize_xnnpack");
  AddLstm();

  static float scales[kMi / 256];
  static std::int32_t zero_points[kMi / 256];
  Add("token_rows/quantmath", kMiddleSizes, [](const Data& data, std::size_t count) {
    static_cast<void>(
        qm::QuantizeDynamicPerRow(qm::Span(data.values, count), qm::Span(data.out_codes, count),
                                  qm::Span(scales, count / 256), qm::Span(zero_points, count / 256),
                                  {count / 256, 256}, qm::kPyTorchDecomposed));
  });
  Add("token_rows/definition", {64 * kKi}, [](const Data& data, std::size_t count) {
    for (std::size_t i = 0; i < count; i += 256) {
      const auto row = qm::detail::ChooseRow(qm::FindRange(qm::Span(data.values + i, 256)),
                                             qm::kPyTorchDecomposed);
      qm::detail::plain::QuantizeInDouble(data.values, data.out_codes, i, i + 256, row,
                                          {-128, 127});
    }
  });
}
