// Calibration and the searches against brute force, and the measure of error.
#include <memory>

#include "support/report.hpp"
#include "support/samples.hpp"

using Floats = std::vector<float>;

namespace {

/// Tries 32 scales an octave downwards, and for each walks from zero point to zero point.
double LeastError(const std::vector<float>& values, qm::QuantizationParams params,
                  qm::Limits limits, bool has_zero_point) {
  double least = SquaredError(values, params, limits);
  const int octaves = limits.max - limits.min > 16 ? 1 : 4;
  for (int i = 0; i < 32 * octaves; ++i, params.scale *= 0.97857f) {
    double error = SquaredError(values, params, limits);
    for (const int step : {1, -1}) {
      for (qm::QuantizationParams next = params; has_zero_point; params = next) {
        next.zero_point = std::clamp(next.zero_point + step, limits.min, limits.max);
        const double next_error = SquaredError(values, next, limits);
        if (next_error >= error) break;
        error = next_error;
      }
    }
    least = std::min(least, error);
  }
  return least;
}

qm::QuantizationParams Calibrated(const std::vector<float>& values, qm::Limits limits,
                                  bool is_asymmetric = true) {
  const auto histogram = std::make_unique<qm::Histogram>();
  histogram->Add(values);
  return is_asymmetric ? qm::CalibrateAsymmetric(*histogram, limits)
                       : qm::CalibrateSymmetric(*histogram, limits);
}

/// How many decibels the true error is below min/max's. It is 0 if neither has any.
double GainOverMinMax(const std::vector<float>& values, qm::Limits limits, bool is_asymmetric) {
  const auto error = [&](qm::QuantizationParams params) {
    return SquaredError(values, params, limits) + 1e-300;
  };
  const qm::Range range = qm::FindRange(values);
  const auto plain =
      is_asymmetric ? qm::ChooseAsymmetric(range, limits) : qm::ChooseSymmetric(range, limits);
  return Decibels(error(plain) / error(Calibrated(values, limits, is_asymmetric)));
}

void CheckNeverLoses(const std::vector<float>& values) {
  for (const qm::Limits limits :
       {qm::Limits{0, 15}, {-8, 7}, {0, 255}, {-127, 127}, {0, 1023}, {-32767, 32767}}) {
    CAPTURE(values.size(), values.front(), values.back(), limits.max);
    CHECK(GainOverMinMax(values, limits, limits.min == 0) > -0.5);
  }
}

/// Checks seeded bell curves of 2,000 values, after change(values, round, random).
template <class Change>
void CheckChangedBellsNeverLose(Change change) {
  Random random(7);
  for (int round = 0; round < 12; ++round) {
    CAPTURE(round);
    std::vector<float> values = MakeSample(Sample::Bell, 2000, random);
    change(values, static_cast<float>(round), random);
    CheckNeverLoses(values);
  }
}

}  // namespace

TEST_CASE("Calibration is as good as brute force, and no worse than min/max") {
  Random random(1);
  for (const Sample sample : kSamples) {
    const std::vector<float> values = MakeSample(sample, 8192, random);
    for (const qm::Limits limits : {qm::Limits{-128, 127}, {-8, 7}, {-2, 1}}) {
      for (const bool is_asymmetric : {true, false}) {
        const qm::Range range = qm::FindRange(values);
        const auto plain = is_asymmetric ? qm::ChooseAsymmetric(range, limits)
                                         : qm::ChooseSymmetric(range, limits);
        const auto params = Calibrated(values, limits, is_asymmetric);
        const double error = SquaredError(values, params, limits);
        const double below_optimum =
            Decibels(error / LeastError(values, plain, limits, is_asymmetric));
        const double above_plain = Decibels(SquaredError(values, plain, limits) / error);
        INPUTS(sample, limits, is_asymmetric, params, below_optimum, above_plain);
        REQUIRE_HOLDS(below_optimum < 0.12 && above_plain > -0.05);
        REQUIRE_HOLDS(is_asymmetric || params.zero_point == 0);
      }
    }
  }
}

TEST_CASE("Calibration keeps min/max where that may be lossless, or there is nothing to go by") {
  std::vector<float> pixels;
  for (int i = 0; i < 5000; ++i) pixels.push_back(static_cast<float>(i < 256 ? i : i % 200) / 255);
  REQUIRE_SAME(Calibrated(pixels, {0, 255}), qm::ChooseAsymmetric(0, 1, {0, 255}));
  for (const std::vector<float>& values :
       {std::vector<float>{}, {0, -0.0f}, {NaN()}, {-3, -3}, {0x1p-149f}}) {
    const qm::Range range =
        values.size() == 1 && IsNaN(values[0]) ? qm::Range{0, 0} : qm::FindRange(values);
    INPUTS(values);
    REQUIRE_SAME(Calibrated(values, {0, 255}), qm::ChooseAsymmetric(range, {0, 255}));
    REQUIRE_SAME(Calibrated(values, {-7, 7}, false), qm::ChooseSymmetric(range, {-7, 7}));
  }
}

TEST_CASE("Calibration is not misled by piles of values, or by a few that are off a grid") {
  const auto check = [](const std::vector<float>& values, qm::Limits limits, bool is_asymmetric) {
    CAPTURE(values.front(), values.back(), limits.max);
    CHECK(GainOverMinMax(values, limits, is_asymmetric) > -0.08);
  };
  std::vector<float> values(1000, 0.999f);
  values.push_back(1e-4f);
  check(values, {0, 15}, true);

  Random random(6);
  values = MakeSample(Sample::Bell, 2000, random);
  for (float& value : values) value = (value < 0 ? -1.0f : 1.0f) + value * 1e-4f;
  check(values, {-8, 7}, false);

  values = MakeSample(Sample::Bell, 2000, random);
  values.resize(4000, -1e4f);  // A mask.
  check(values, {-127, 127}, false);

  values.assign(1, 0.5f);
  for (int i = 0; i < 25600; ++i) values.push_back(static_cast<float>(i % 256));
  check(values, {0, 255}, true);
  for (std::size_t i = 1; i < values.size(); ++i) values[i] = static_cast<float>(i % 16);
  check(values, {0, 15}, true);
}

TEST_CASE("Calibration does not lose to min/max wherever a padding value lies") {
  Random random(8);
  const std::vector<float> bell = MakeSample(Sample::Bell, 2000, random);
  for (int step = -100; step <= 100; ++step) {
    std::vector<float> values = bell;
    values.resize(20000, static_cast<float>(step) * 0.02f);
    CAPTURE(values.back());
    CHECK(GainOverMinMax(values, {0, 255}, true) > -0.5);
  }
}

TEST_CASE("Calibration does not lose to min/max on piles, discrete values or small samples") {
  using Values = std::vector<float>;
  SECTION("Several padding values") {
    CheckChangedBellsNeverLose([](Values& values, float /*round*/, Random& random) {
      for (std::size_t i = 0, pads = 2 + random.Below(4); i < pads; ++i)
        values.resize(values.size() + 2000, float{values[i]});
    });
  }
  SECTION("A mask") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      for (float& value : values) value *= 1 + 3 * round;
      values.resize(4000, -10000);
    });
  }
  SECTION("Few distinct values") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      const std::size_t distinct = 3 + 2 * static_cast<std::size_t>(round);
      for (std::size_t i = distinct; i < values.size(); ++i) values[i] = values[i % distinct];
    });
  }
  SECTION("Pixels that never reach 255") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      for (float& value : values) value = std::round(std::abs(value * 8 + 15 * round)) / 255;
    });
  }
  SECTION("Bright pixels, in bins that are wider than a step") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      for (float& value : values) value = std::round(value * (1 + round) + 180);
      values[0] = 255;
    });
  }
  SECTION("Values that were quantized before, all or most of them") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      const auto params = qm::ChooseAsymmetric(qm::FindRange(values), {0, 255});
      const qm::Span part(values.data(), values.size() - 50 * static_cast<std::size_t>(round));
      qm::FakeQuantize(part, part, params, qm::kArmNN, {0, 255});
    });
  }
  SECTION("bfloat16") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      for (float& value : values) value = qm::ToFloat(qm::ToBFloat16(value + 4 * round));
    });
  }
  SECTION("ReLU6, scaled") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      for (float& value : values) value = std::clamp(value * (2 + round), 0.0f, 6.0f) * 0.37f;
    });
  }
  SECTION("Narrow clusters, far from zero") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& random) {
      for (float& value : values) value += random.OneIn(2) ? 1000 + 77 * round : -700;
    });
  }
  SECTION("Small samples") {
    CheckChangedBellsNeverLose([](Values& values, float round, Random& /*random*/) {
      values.resize(3 + 4 * static_cast<std::size_t>(round));
    });
  }
}

TEST_CASE("Calibration minds that integers lie at the start of their bins") {
  // Spread over their bins they would be half a unit higher, and so further from min/max's 85.
  std::vector<float> values{255};
  for (int value = 85; value <= 93; ++value) {
    const std::size_t copies = 57 * (5 - static_cast<std::size_t>(std::abs(value - 89)));
    values.insert(values.end(), copies, static_cast<float>(value));
  }
  CHECK(GainOverMinMax(values, {0, 3}, true) > -0.5);
}

TEST_CASE("Calibration still gains where there are piles") {
  Random random(9);
  std::vector<float> values = MakeSample(Sample::Bell, 2000, random);
  // Min/max rounds its zero point, and so misses the mask by more than the scores are large.
  values.resize(4000, -10000);
  CHECK(GainOverMinMax(values, {0, 255}, true) > 6);

  values = MakeSample(Sample::Outliers, 8000, random);
  values.resize(16000, 0.7f);
  CHECK(GainOverMinMax(values, {0, 15}, true) > 1);
}

TEST_CASE("Symmetric calibration minds both limits, and the largest float") {
  std::vector<float> values;
  for (int i = -1000; i <= 1000; ++i) values.push_back(static_cast<float>(i) * 3.4e35f);
  const qm::QuantizationParams huge = Calibrated(values, {-8, 7}, false);
  CHECK(std::isfinite(qm::Dequantize(qm::Quantize<std::int8_t>(values[0], huge, {-8, 7}), huge)));

  for (float& value : values) value /= 3.4e38f;
  const double error = SquaredError(values, Calibrated(values, {-2, 13}, false), {-2, 13});
  CHECK(Decibels(error / LeastError(values, {0.5f, 0}, {-2, 13}, false)) < 0.05);
}

TEST_CASE("Calibration and the searches give valid parameters for any finite values and limits") {
  Random random(2);
  for (int round = 0; round < 60; ++round) {
    const std::vector<float> values = random.Many(1 + random.Below(6), [&] {
      const float value = random.Special();
      return std::isfinite(value) ? value : 1.0f;
    });
    const qm::Limits limits =
        random.Pick({qm::Limits{-2, 2}, {-1, 1000}, {-32768, 32767}, {INT32_MIN, INT32_MAX}});
    const auto params = Calibrated(values, limits, round % 2 == 0);
    float scale[1];
    qm::SearchScalesBlocked(values, scale, {values.size()}, 0, 8, limits);
    INPUTS(values, limits, params, scale[0]);
    REQUIRE_HOLDS(std::isnormal(params.scale) && params.scale > 0 && std::isnormal(scale[0]));
    REQUIRE_HOLDS(limits.min <= params.zero_point && params.zero_point <= limits.max);
  }
}

TEST_CASE("The searches are near brute force, and never worse than min/max") {
  Random random(3);
  for (const Sample sample : {Sample::Bell, Sample::Outliers, Sample::Skewed}) {
    for (const std::size_t length : {32U, 512U}) {
      for (const qm::Limits limits : {qm::Limits{-8, 7}, {-127, 127}}) {
        const std::vector<float> values = MakeSample(sample, 4096, random);
        const std::size_t rows = values.size() / length;
        std::vector<float> positive(rows);
        std::vector<float> any_sign(rows);
        qm::SearchScalesPerAxis(values, positive, {rows, length}, 0, limits);
        qm::SearchScalesBlocked(values, any_sign, {values.size()}, 0, length, limits);
        double errors[2] = {};
        double least[2] = {};
        for (std::size_t row = 0; row < rows; ++row) {
          const std::vector<float> part(&values[row * length], &values[row * length] + length);
          const float plain = qm::ChooseSymmetric(qm::FindRange(part), limits).scale;
          const double error = SquaredError(part, {positive[row], 0}, limits);
          const double signed_error = SquaredError(part, {any_sign[row], 0}, limits);
          INPUTS(part, limits, plain, positive[row], any_sign[row]);
          // The margin is for rounding the restored values to float.
          REQUIRE_HOLDS(positive[row] > 0 &&
                        error <= SquaredError(part, {plain, 0}, limits) * 1.0001 &&
                        signed_error <= error * 1.0001);
          errors[0] += error;
          errors[1] += signed_error;
          const double best = LeastError(part, {plain, 0}, limits, false);
          least[0] += best;
          least[1] += std::min(best, LeastError(part, {-plain, 0}, limits, false));
        }
        CAPTURE(sample, length, limits.max);
        CHECK(Decibels(errors[0] / least[0]) < 0.05);
        CHECK(Decibels(errors[1] / least[1]) < 0.05);
      }
    }
  }
}

TEST_CASE("A search takes each channel or block of any shape, and 16-bit values") {
  Random random(4);
  std::vector<float> values = MakeSample(Sample::Bell, std::size_t{3} * 7 * 5, random);
  std::vector<qm::BFloat16> halves(values.size());
  qm::Cast(values, halves);
  qm::Cast(halves, values);
  std::vector<float> channels(7);
  std::vector<float> blocks(qm::BlockCount({3, 7, 5}, 1, 4));
  qm::SearchScalesPerAxis(halves, channels, {3, 7, 5}, -2, {-8, 7});
  qm::SearchScalesBlocked(values, blocks, {3, 7, 5}, 1, 4, {-8, 7});

  std::vector<std::vector<float>> of_channel(channels.size());
  std::vector<std::vector<float>> of_block(blocks.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    of_channel[i / 5 % 7].push_back(values[i]);
    of_block[(i / 35 * 2 + i / 5 % 7 / 4) * 5 + i % 5].push_back(values[i]);
  }
  float alone[1];
  for (std::size_t i = 0; i < channels.size(); ++i) {
    qm::SearchScalesPerAxis(of_channel[i], alone, {1, 15}, 0, {-8, 7});
    REQUIRE_SAME(channels[i], alone[0]);
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    qm::SearchScalesBlocked(of_block[i], alone, {of_block[i].size()}, 0, 4, {-8, 7});
    REQUIRE_SAME(blocks[i], alone[0]);
  }

  const float unit = qm::ChooseSymmetric(0, 0, {-8, 7}).scale;
  qm::SearchScalesPerAxis(std::vector<float>(), alone, {1, 0}, 0, {-8, 7});
  CHECK(alone[0] == unit);
  qm::SearchScalesBlocked(std::vector<float>(4), alone, {4}, 0, 4, {-8, 7});
  CHECK(alone[0] == unit);
}

TEST_CASE("Many searches in one call give the scales of one search at a time") {
  Random random(6);
  for (int round = 0; round < 40; ++round) {
    const std::size_t block = random.Pick<std::size_t>({1, 3, 32, 129, 300});
    const auto limits = random.Pick({qm::Limits{-8, 7}, {-1, 1}, {-127, 127}, {-32768, 32767}});
    const Sample sample = random.Pick({Sample::Bell, Sample::Outliers, Sample::Skewed});
    std::vector<float> values = MakeSample(sample, block * 18 + block / 2, random);
    // Each block has its own size: zero, subnormal, ordinary, near overflow, or full of ties.
    for (std::size_t start = 0; start < values.size(); start += block) {
      const int exponent = random.Pick({-400, -140, -125, 0, 0, 0, 1, 127});
      for (std::size_t i = start; i < std::min(start + block, values.size()); ++i) {
        values[i] = exponent == 1 ? std::round(values[i] * 8) / 2
                                  : std::ldexp(std::clamp(values[i], -1.99f, 1.99f), exponent);
      }
    }
    std::vector<float> scales(qm::BlockCount({values.size()}, 0, block));
    qm::SearchScalesBlocked(values, scales, {values.size()}, 0, block, limits);
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const qm::Span part(&values[i * block], std::min(block, values.size() - i * block));
      float alone[1];
      qm::SearchScalesBlocked(part, alone, {part.size()}, 0, block, limits);
      INPUTS(round, i, limits);
      REQUIRE_SAME(scales[i], alone[0]);
    }
  }
}

TEST_CASE("MeasureError gives the largest error, its mean square and the SNR") {
  const qm::ErrorStats stats = qm::MeasureError(Floats{6, -8, 0, 0}, Floats{6, -7, 0, 0});
  CHECK((stats.largest == 1 && stats.mean_squared == 0.25 && std::abs(stats.snr_db - 20) < 1e-13));

  Random random(5);
  const Floats values = MakeSample(Sample::Skewed, 3000, random);
  std::vector<qm::Float16> halves(values.size());
  qm::Cast(values, halves);
  Floats errors = values;
  for (std::size_t i = 0; i < values.size(); ++i) errors[i] -= qm::ToFloat(halves[i]);
  CHECK(std::abs(qm::MeasureError(values, halves).snr_db -
                 Decibels(Energy(values) / Energy(errors))) < 1e-11);

  CHECK(qm::MeasureError(Floats{3e38f}, Floats{-3e38f}).largest == 2 * static_cast<double>(3e38f));
  CHECK(qm::MeasureError(values, values).snr_db == HUGE_VAL);
  CHECK(qm::MeasureError(Floats{}, Floats{}).mean_squared == 0);
  CHECK(qm::MeasureError(Floats{0}, Floats{1}).snr_db == -HUGE_VAL);
  CHECK(std::isnan(qm::MeasureError(Floats{1, 2}, Floats{1, Infinity()}).largest));
  CHECK(std::isnan(qm::MeasureError(Floats{NaN()}, Floats{1}).snr_db));
}

TEST_CASE("Calibration names a bad argument, and writes nothing") {
  const auto histogram = std::make_unique<qm::Histogram>();
  CHECK_REFUSED("percentile is 100.5", histogram->Percentile(100.5));
  CHECK_REFUSED("percentile is -", histogram->MagnitudePercentile(-1));
  CHECK_REFUSED("percentile is NaN", histogram->Percentile(static_cast<double>(NaN())));
  CHECK_REFUSED("values is a null pointer", histogram->Add(qm::Span<float>(nullptr, 3)));
  std::vector<float> values{1, 2, 3, NaN()};
  const qm::AnySpan integers(values.data(), 4, qm::DataType::Int32);
  CHECK_REFUSED("values has type Int32", histogram->Add(integers));
  CHECK((histogram->Count() == 0 && histogram->Percentile(50) == 0));
  CHECK_REFUSED("limits are [3, 3]", qm::CalibrateAsymmetric(*histogram, {3, 3}));
  CHECK_REFUSED("min < 0 < max", qm::CalibrateSymmetric(*histogram, {0, 255}));
  CHECK_REFUSED("does not overflow", Calibrated({-3e38f, 3e38f}, {0, 1}));
  CHECK_REFUSED("restored has size 0", qm::MeasureError(values, std::vector<float>()));
  CHECK_REFUSED("restored has type Int32", qm::MeasureError(values, integers));

  std::vector<float> scales{7, 7};
  CHECK_REFUSED("range of channel 1", qm::SearchScalesPerAxis(values, scales, {2, 2}, 0, {-8, 7}));
  CHECK_REFUSED("range of blocks[1]", qm::SearchScalesBlocked(values, scales, {4}, 0, 2, {-8, 7}));
  CHECK_REFUSED("scales has size 2", qm::SearchScalesBlocked(values, scales, {4}, 0, 1, {-8, 7}));
  CHECK_REFUSED("min < 0 < max", qm::SearchScalesPerAxis(values, scales, {2, 2}, 0, {0, 15}));
  CHECK(scales == std::vector<float>{7, 7});
}
