// A trained model's weights, against the hashes that the runtimes gave.
#include "support/records.hpp"
#include "support/report.hpp"
#include "support/trained.hpp"

namespace {

template <class Code, class Convention>
void CheckWeights(const std::vector<float>& weights, const Row& row, const char* scheme,
                  qm::QuantizationParams params, Convention convention) {
  CAPTURE(row.text);
  REQUIRE(row.words[1] == scheme);
  CountAnswers(RuntimeNamed(row.words[0]));
  CHECK(Bits(qm::FindRange(weights).min) == Bits(row.Float(2)));
  CHECK(Bits(qm::FindRange(weights).max) == Bits(row.Float(3)));
  CHECK(Bits(params.scale) == Bits(row.Float(4)));
  CHECK(params.zero_point == row.Int(5));
  std::vector<Code> codes(weights.size());
  qm::Quantize(weights, codes, params, convention);
  CHECK(HashOf(codes) == row.words[6]);
  std::vector<float> restored(weights.size());
  qm::Dequantize(codes, restored, params);
  CHECK(HashOf(restored) == row.words[7]);
}

}  // namespace

TEST_CASE("A ResNet's weights quantize as in Arm NN, ONNX Runtime and PyTorch") {
  const std::vector<float> weights = ReadFloats("weights.f32", 77360);
  const qm::Range range = qm::FindRange(weights);
  const auto rows = ReadRows("weights", 6, REAL_MODELS_DIR);
  CheckWeights<std::uint8_t>(weights, rows[0], "qasymm_u8", qm::ChooseAsymmetric(range, {0, 255}),
                             qm::kArmNN);
  CheckWeights<std::int8_t>(weights, rows[1], "qasymm_s8", qm::ChooseAsymmetric(range, {-128, 127}),
                            qm::kArmNN);
  CheckWeights<std::int8_t>(weights, rows[2], "qsymm_s8", qm::ChooseSymmetric(range, {-128, 127}),
                            qm::kArmNN);
  CheckWeights<std::int16_t>(weights, rows[3], "qsymm_s16",
                             qm::ChooseSymmetric(range, {-32768, 32767}), qm::kArmNN);
  CheckWeights<std::uint8_t>(weights, rows[4], "dynamic_uint8",
                             qm::ChooseAsymmetric(range, {0, 255}, qm::kOnnx), qm::kOnnx);
  CheckWeights<std::int8_t>(weights, rows[5], "affine_int8",
                            qm::ChooseAsymmetric(range, {-128, 127}, qm::kPyTorch), qm::kPyTorch);
}
