// The runtimes' recorded choices of a scale and a zero point.
#include "support/records.hpp"
#include "support/report.hpp"

namespace {

void CheckParamsFile(const std::string& peer, std::size_t lines,
                     qm::QuantizationParams (*choose)(const std::string&, qm::Range)) {
  for (const Row& row : ReadRows("params_" + peer, lines)) {
    CountAnswers(RuntimeNamed(peer));
    CAPTURE(row.text);
    const qm::QuantizationParams params = choose(row.words[0], {row.Float(1), row.Float(2)});
    CHECK(Bits(params.scale) == Bits(row.Float(3)));
    CHECK(params.zero_point == row.Int(4));
  }
}

bool Has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("Chosen parameters are each runtime's") {
  CheckParamsFile("armnn", 1040, [](const std::string& scheme, qm::Range range) {
    std::string name = scheme;
    name.erase(name.find('_'), 1);
    return qm::SchemeFor(qm::ParseDataType(name))
        .ComputeScheme(static_cast<double>(range.min), static_cast<double>(range.max));
  });
  CheckParamsFile("onnx", 699, [](const std::string& /*scheme*/, qm::Range range) {
    return qm::ChooseAsymmetric(range, {0, 255}, qm::kOnnx);
  });
  CheckParamsFile("pytorch", 1180, [](const std::string& scheme, qm::Range range) {
    qm::Limits limits = Has(scheme, "uint8") ? qm::Limits{0, 255} : qm::Limits{-128, 127};
    if (Has(scheme, "reduced")) limits = {limits.min / 2, limits.max / 2};
    return Has(scheme, "affine") ? qm::ChooseAsymmetric(range, limits, qm::kPyTorch)
                                 : qm::ChooseSymmetric(range, limits, qm::kPyTorch);
  });
  CheckParamsFile("tflite", 649, [](const std::string& scheme, qm::Range range) {
    return Has(scheme, "int8") ? qm::ChooseAsymmetric(range, {-128, 127}, qm::kTfLite)
                               : qm::ChooseSymmetric(range, {-32768, 32767}, qm::kTfLite);
  });
}
