// Observing values, solving for their parameters, and searching for the scales of weights.
#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "harness.hpp"

namespace {

/// A bell curve, of which all below `threshold` becomes `filler`.
std::vector<float> Activations(std::size_t count, float threshold, float filler = 0) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values) value = normal(random);
  std::replace_if(values.begin(), values.end(), [=](float x) { return x < threshold; }, filler);
  return values;
}

void AddObserving(const std::string& name, float threshold, float filler = 0) {
  const auto values = std::make_shared<std::vector<float>>(Activations(kMi, threshold, filler));
  AddPrepared(name + "/quantmath", kMiddleSizes, [values](std::size_t count) {
    return [values, count, histogram = std::make_shared<qm::Histogram>()] {
      histogram->Add(qm::Span(values->data(), count));
    };
  });
}

}  // namespace

void AddCalibration() {
  AddObserving("observe", -100);
  AddObserving("observe_zeros", 1.3f);            // Nine in ten.
  AddObserving("observe_masked", -1.3f, -10000);  // One in ten, so each strip adds to a pile.

  const auto values = std::make_shared<std::vector<float>>(Activations(64 * kKi, -100));
  const auto histogram = std::make_shared<qm::Histogram>();
  histogram->Add(*values);
  for (const int bits : {4, 8, 12}) {
    Add("solve_" + std::to_string(bits) + "/quantmath", {64 * kKi},
        [=](Data data, std::size_t /*count*/) {
          data.out_values[0] = qm::CalibrateAsymmetric(*histogram, {0, (1 << bits) - 1}).scale;
        });
  }
  Add("search_blocks/quantmath", {64 * kKi}, [values](Data data, std::size_t count) {
    qm::SearchScalesBlocked(*values, qm::Span(data.out_values, count / 32), {count}, 0, 32,
                            {-8, 7});
  });
}
