// Calibration and the searches on a trained model, against a search by brute force.
#include <memory>

#include "support/common.hpp"
#include "support/records.hpp"
#include "support/samples.hpp"
#include "support/trained.hpp"

namespace {

/// The SNR of equal parts, each with its own scale.
double SnrOfParts(const std::vector<float>& values, const std::vector<float>& scales,
                  qm::Limits limits) {
  const std::size_t length = values.size() / scales.size();
  double error = 0;
  for (std::size_t i = 0; i < scales.size(); ++i)
    error +=
        SquaredError({&values[i * length], &values[i * length] + length}, {scales[i], 0}, limits);
  return Decibels(Energy(values) / error);
}

}  // namespace

TEST_CASE("Activations calibrate to within 0.05 dB of the optimum") {
  for (const auto& rows : GroupRows(ReadRows("activations", 20, REAL_MODELS_DIR), 1)) {
    const std::vector<float> values = ReadFloats(rows[0].words[0], 65536);
    const double energy = Energy(values);
    const auto histogram = std::make_unique<qm::Histogram>();
    histogram->Add(values);
    for (const Row& row : rows) {
      CAPTURE(row.text);
      const bool is_symmetric = row.words[2] == "symmetric";
      const std::int32_t top = (1 << row.Int(1)) - 1;
      const qm::Limits limits = is_symmetric ? qm::Limits{-top / 2, top / 2} : qm::Limits{0, top};
      const auto params = is_symmetric ? qm::CalibrateSymmetric(*histogram, limits)
                                       : qm::CalibrateAsymmetric(*histogram, limits);
      const double snr = Decibels(energy / SquaredError(values, params, limits));
      CHECK((snr > row.Double(12) - 0.05 && snr >= row.Double(3)));
      const auto percentile = [&](double p) {
        return is_symmetric ? histogram->MagnitudePercentile(p) : histogram->Percentile(p);
      };
      CHECK(std::abs(percentile(99.9) / row.Float(15) - 1) < 0.02f);
      CHECK(std::abs(percentile(99.99) / row.Float(16) - 1) < 0.02f);
    }
  }
}

TEST_CASE("The searches on a ResNet's weights come near the optimum, and beat ggml's Q4_0") {
  // By brute force, the best positive scales for these rows give 19.07 dB, and the best signed ones
  // for these blocks 21.68.
  const std::vector<float> rows = ReadFloats("weights.f32", std::size_t{64} * 576);
  std::vector<float> scales(64);
  qm::SearchScalesPerAxis(rows, scales, {64, 576}, 0, {-8, 7});
  CHECK(SnrOfParts(rows, scales, {-8, 7}) > 19.07 - 0.05);

  const std::vector<float> blocks = ReadFloats("weights.f32", std::size_t{2417} * 32);
  scales.resize(2417);
  qm::SearchScalesBlocked(blocks, scales, {blocks.size()}, 0, 32, {-8, 7});
  CHECK(SnrOfParts(blocks, scales, {-8, 7}) > 21.68 - 0.05);
  std::vector<qm::ggml::Q4_0> q4_0(2417);
  std::vector<float> restored(blocks.size());
  CHECK(qm::ggml::Quantize(blocks, q4_0) == 0);
  qm::ggml::Dequantize(q4_0, restored);
  CHECK(SnrOfParts(blocks, scales, {-8, 7}) > qm::MeasureError(blocks, restored).snr_db + 0.5);
}
