// The epilogues in floating point: DequantizeAccumulators, and the double multiplier.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

using std::int32_t;
using Floats = std::vector<float>;
using Ints = std::vector<int32_t>;

namespace {

float Times(float a, float b) {
  return static_cast<float>(oracle::Single(static_cast<double>(a) * static_cast<double>(b)));
}

template <class Convention>
float ExpectedValue(std::int64_t steps, float row_scale, float column_scale, float bias) {
  const auto n = static_cast<float>(oracle::Clamp(steps));
  const float value = std::is_same_v<Convention, qm::Xnnpack>
                          ? std::fma(Times(n, row_scale), column_scale, bias)
                      : std::is_same_v<Convention, qm::TfLiteHybrid>
                          ? std::fma(n, Times(row_scale, column_scale), bias)
                          : Times(n, Times(row_scale, column_scale)) + bias;
  return IsNaN(value) ? NaN() : value;
}

}  // namespace

TEMPLATE_TEST_CASE("DequantizeAccumulators follows each library's order", "", qm::Xnnpack,
                   qm::KleidiAI, qm::TfLiteHybrid) {
  Random random(71);
  for (int round = 0; round < 1500; ++round) {
    const bool extreme = random.OneIn(3);
    const std::size_t rows = random.Below(4);
    const std::size_t columns = random.Below(80);
    const auto scale = [&] {
      return random.OneIn(40) ? 0 : extreme ? random.Scale(-149, 127) : random.Scale();
    };
    const bool symmetric = random.OneIn(4);
    const Guarded row_scales(random.Many(rows, scale));
    const Guarded zero_points(random.Many(symmetric ? 0 : rows, [&] {
      return random.OneIn(8) ? random.Accumulator()
                             : random.Pick({-255, 255, random.In({-128, 127})});
    }));
    const Guarded column_scales(random.Many(columns, scale));
    const Guarded sums(random.Many(symmetric && random.OneIn(2) ? 0 : columns, [&] {
      return random.OneIn(200) ? random.Accumulator()
                               : random.Pick({1 << 23, random.In({-9999, 9999})});
    }));
    const Guarded bias(random.Many(random.OneIn(4) ? 0 : columns,
                                   [&] { return scale() * random.Pick({1.0f, -1.0f}); }));
    const auto accumulators = random.Many(rows * columns, [&] { return random.Accumulator(); });
    std::vector<float> expected;
    for (std::size_t i = 0; i < accumulators.size(); ++i) {
      const std::size_t row = i / columns;
      const std::size_t column = i % columns;
      const std::int64_t offset =
          symmetric ? 0 : std::int64_t{zero_points.data()[row]} * sums.data()[column];
      expected.push_back(ExpectedValue<TestType>(accumulators[i] - offset, row_scales.data()[row],
                                                 column_scales.data()[column],
                                                 bias.size() == 0 ? 0 : bias.data()[column]));
    }
    const Guarded in(accumulators);
    const Guarded apart{std::vector<float>(expected.size())};
    const qm::Span values(random.OneIn(2) ? apart.data() : reinterpret_cast<float*>(in.data()),
                          expected.size());
    qm::DequantizeAccumulators(in, values, row_scales, zero_points, column_scales, sums, bias,
                               TestType{});
    INPUTS(round, row_scales, zero_points, column_scales, sums, bias, accumulators);
    REQUIRE_SAME(values, expected);
  }
}

TEST_CASE("The fused order rounds once where double would round twice") {
  Random random(72);
  for (int round = 0; round < 3000; ++round) {
    // (2^23 + k)(2^23 - k) is just short of 2^46. Scaled to half a step of the bias, it puts the
    // sum nearer to a tie than a double can tell.
    const int32_t k = random.In({0, 200});
    const int32_t accumulator = ((1 << 23) + k) * random.Pick({1, -1});
    const float column_scale = std::ldexp(static_cast<float>((1 << 23) - k), -70);
    const float bias = FromBits(0x3F800001 + random.Word() % 0x7FFFFE) * random.Pick({1.0f, -1.0f});
    const std::size_t count = random.Pick({1U, 16U});
    std::vector<float> values(count);
    qm::DequantizeAccumulators(std::vector(count, accumulator), values, {1}, {},
                               std::vector(count, column_scale), {}, std::vector(count, bias),
                               qm::kXnnpack);
    INPUTS(accumulator, column_scale, bias);
    REQUIRE_SAME(values[0], ExpectedValue<qm::Xnnpack>(accumulator, 1, column_scale, bias));
  }
}

TEST_CASE("DequantizeAccumulators refuses what its validator does") {
  const std::vector<int32_t> accumulators(6, 1);
  std::vector<float> values(6, 7);
  const auto check = [&](const char* text, qm::ErrorCode code, const Floats& row_scales,
                         const Ints& zero_points, const Floats& column_scales, const Ints& sums,
                         const Floats& bias) {
    CHECK_REFUSED(text, qm::DequantizeAccumulators(accumulators, values, row_scales, zero_points,
                                                   column_scales, sums, bias, qm::kXnnpack));
    CHECK(qm::ValidateDequantizeAccumulators(6, row_scales, zero_points, column_scales, sums,
                                             bias) == code);
  };
  check("it must have 2 rows of 2", qm::ErrorCode::SizeMismatch, {1, 1}, {}, {1, 1}, {}, {});
  check("it must have 2 rows of 0", qm::ErrorCode::SizeMismatch, {1, 1}, {}, {}, {}, {});
  check("row_zero_points has size 1", qm::ErrorCode::SizeMismatch, {1, 1}, {0}, {1, 1, 1},
        {0, 0, 0}, {});
  check("column_sums has size 0", qm::ErrorCode::SizeMismatch, {1, 1}, {0, 0}, {1, 1, 1}, {}, {});
  check("bias has size 2", qm::ErrorCode::SizeMismatch, {1, 1}, {}, {1, 1, 1}, {}, {0, 0});
  check("row_scales[1] is NaN", qm::ErrorCode::BadScale, {1, NaN()}, {}, {1, 1, 1}, {}, {});
  check("column_scales[2] is -1", qm::ErrorCode::BadScale, {1, 1}, {}, {1, 1, -1}, {}, {});
  check("bias[1] is -inf", qm::ErrorCode::BadBias, {1, 1}, {}, {1, 1, 1}, {},
        {0, MinusInfinity(), 0});
  CHECK_REFUSED("bias and values overlap",
                qm::DequantizeAccumulators(accumulators, values, {1}, {}, Floats(6, 1), {}, values,
                                           qm::kKleidiAI));
  CHECK(values == Floats(6, 7));
}

TEMPLATE_TEST_CASE("A double multiplier rounds away from zero, once", "", int32_t, std::int64_t) {
  static_assert(qm::Rescale(-2, 0.25, qm::kDoubleMultiplier) == -1 &&
                qm::Rescale(INT32_MIN, 1e308, qm::kDoubleMultiplier) == INT32_MIN);
  Random random(73);
  for (int round = 0; round < 500; ++round) {
    const std::size_t channels = 1 + random.Below(20);
    const auto sums = random.Many(3 * channels, [&] {
      return static_cast<TestType>(random.Accumulator() *
                                   (sizeof(TestType) == 8 ? TestType{65537} : 1));
    });
    std::vector<double> multipliers;
    for (std::size_t c = 0; c < channels; ++c) {  // The first row is on or next to ties.
      const double tie =
          (random.In({0, 30000}) + 0.5) / std::max(std::fabs(static_cast<double>(sums[c])), 1.0);
      multipliers.push_back(
          random.Pick({tie, std::nextafter(tie, 0.0), std::nextafter(tie, 1e9), 0.0, 1e300}));
    }
    const int32_t zero_point = random.In({-9, 9});
    std::vector<std::int16_t> expected;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      expected.push_back(static_cast<std::int16_t>(oracle::Requantize(
          sums[i], multipliers[i % channels], zero_point, qm::kDoubleMultiplier, {-32768, 32767})));
    }
    std::vector<std::int16_t> codes(sums.size());
    qm::RequantizePerChannel(sums, codes, multipliers, {}, zero_point, qm::kDoubleMultiplier);
    INPUTS(multipliers, zero_point, sums);
    REQUIRE_SAME(codes, expected);
  }
  for (const double bad : {-1e-300, HUGE_VAL, static_cast<double>(NaN())}) {
    std::size_t channel = 0;
    CHECK(qm::ValidateMultipliers(std::vector{1e300, bad}, 0, &channel) ==
          qm::ErrorCode::BadMultiplier);
    CHECK(channel == 1);
    CHECK_REFUSED("finite and not negative", qm::Rescale(TestType{1}, bad, qm::kDoubleMultiplier));
  }
}
