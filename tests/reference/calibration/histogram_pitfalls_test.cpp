// Data that breaks a naive histogram.
#include "support/common.hpp"

TEST_CASE("A histogram of constant data, and of data that is not finite") {
  static qm::Histogram constant;
  constant.Add(std::vector(1000, 3.0f));
  for (const double p : {0.0, 0.05, 50.0, 99.99, 100.0})
    CHECK((constant.Percentile(p) == 3 && constant.MagnitudePercentile(p) == 3));
  const qm::QuantizationParams params = qm::CalibrateAsymmetric(constant, {0, 255});
  CHECK(qm::Dequantize(qm::Quantize<std::uint8_t>(3, params), params) == 3);

  static qm::Histogram spoilt;
  spoilt.Add(std::vector{MinusInfinity(), 1.0f, 2.0f, Infinity(), NaN()});
  CHECK((spoilt.Count() == 2 && spoilt.NonFiniteCount() == 3));
  CHECK((spoilt.FiniteRange().min == 1 && spoilt.FiniteRange().max == 2));
}
