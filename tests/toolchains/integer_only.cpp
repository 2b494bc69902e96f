// Applies every operator. They are made by the compiler, so no floating point should be linked.
#include <quantmath/layer.hpp>

namespace qm = quantmath;
namespace ops = qm::ops;

std::int8_t codes[8];
std::int16_t shorts[8];
std::int32_t sums[8];

int main() {  // NOLINT(bugprone-exception-escape)
  constexpr qm::QuantizationParams kParams{0.1f, 0};
  static constexpr ops::Add<std::int16_t> kAdd(kParams, kParams, kParams);
  static constexpr ops::Subtract<std::int8_t> kSubtract(kParams, kParams, kParams);
  static constexpr ops::Multiply<std::int8_t> kMultiply(kParams, kParams, kParams);
  static constexpr ops::PRelu<std::int8_t> kPRelu(kParams, kParams, kParams);
  static constexpr ops::SquaredDifference<std::int8_t> kSquare(kParams, kParams, kParams);
  static constexpr ops::LeakyRelu<std::int16_t> kLeaky(kParams, kParams, 0.2f);
  static constexpr ops::HardSwish<std::int8_t> kSwish(kParams, kParams);
  static constexpr ops::Rsqrt<std::int8_t> kRsqrt(kParams, kParams);
  static constexpr ops::Logistic<std::int8_t> kLogistic(kParams);
  static constexpr ops::Tanh<std::int16_t> kTanh(kParams);
  static constexpr ops::Mean<std::int8_t> kMean(kParams, kParams, 49);
  static constexpr ops::Softmax<std::int8_t> kSoftmax(0.1f);
  static constexpr ops::Softmax<std::int16_t> kShortSoftmax(0.1f);
  static constexpr ops::Add<std::int8_t, qm::Xnnpack> kXnnpackAdd(kParams, kParams, kParams);
  static constexpr ops::Logistic<std::int8_t, qm::Onnx> kOnnxLogistic(kParams, kParams);
  static constexpr ops::LstmCell kLstm(0x1p-11f, 0, kParams);
  static constexpr auto kTable =
      qm::MakeInterpolatedTable([](float x) { return -x; }, kParams, kParams);
  kAdd.Apply(shorts, shorts, shorts);
  kSubtract.Apply(codes, {2, 4}, qm::Span(reinterpret_cast<std::int8_t*>(sums), 4), {4}, codes);
  kXnnpackAdd.Apply(codes, codes, codes);
  kOnnxLogistic.Apply(codes, codes);
  kLstm.Apply(sums, sums, qm::Span(shorts, 2), qm::Span(codes, 2));
  kMultiply.Apply(codes, codes, codes);
  kPRelu.Apply(codes, codes, codes);
  kSquare.Apply(codes, codes, codes);
  kLeaky.Apply(shorts, shorts);
  kSwish.Apply(codes, codes);
  kTanh.Apply(shorts, shorts);
  kMean.Apply(sums, codes);
  kSoftmax.Apply(codes, codes, 4);
  kShortSoftmax.Apply(shorts, shorts, 4);
  qm::ApplyLookupTable(shorts, shorts, kTable);
  return kSwish(codes[0]) + kRsqrt(codes[1]) + kLogistic(codes[2]) +
         qm::RoundingDivide(sums[0], sums[1]);
}
