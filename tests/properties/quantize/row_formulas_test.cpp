// The rows of TFLite's hybrid layers and converter, and PyTorch's tokens, against their formulas.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

enum class RowScheme { HybridSymmetric, HybridAsymmetric, DynamicRange, Token };

struct RowOracle {
  RowOracle(RowScheme row_scheme, double low, double high, std::int32_t highest)
      : scheme(row_scheme) {
    using oracle::Single;
    const double max_abs = std::max(-low, high);
    double zero_point = 0;
    if (scheme == RowScheme::DynamicRange) {
      step = std::max(max_abs, 5e-7) / highest;
    } else if (scheme == RowScheme::Token) {
      step = std::max(Single(Single(high - low) / 255), 0x1p-23);
      const double below = Single(low / step);
      const double above = Single(high / step);
      const bool from_lowest = Single(Single(below - 128) + Single(127 + above)) > 0;
      zero_point = std::nearbyint(Single(from_lowest ? -128 - below : 127 - above));
    } else if (max_abs != 0 && scheme == RowScheme::HybridSymmetric) {
      step = std::max(Single(max_abs / highest), 0x1p-126);
      factor = Single(max_abs / highest) < 0x1p-126 ? 0x1p126 : Single(highest / max_abs);
    } else if (max_abs != 0) {
      step = std::max(Single(high - low) / 255, 0x1p-126);
      factor = Single(1 / Single(step));
      const bool from_lowest = 128 - low / step < 127 + high / step;
      zero_point = std::round(from_lowest ? -128 - low / step : 127 - high / step);
    }
    params = {static_cast<float>(step), oracle::Clamp(std::llrint(zero_point), {-128, 127})};
  }

  [[nodiscard]] double Code(double x) const {
    if (std::isnan(x)) return params.zero_point;
    if (scheme == RowScheme::DynamicRange) return std::round(x / step);
    if (scheme != RowScheme::Token)
      return std::round(oracle::Single(x * factor)) + params.zero_point;
    const volatile double steps = x * (1 / step);
    return std::nearbyint(steps + params.zero_point);
  }

  RowScheme scheme;
  double step = 1, factor = 1;
  qm::QuantizationParams params{};
};

}  // namespace

TEST_CASE("Hybrid, dynamic-range and token rows follow their formulas near ties") {
  Random random(221);
  for (int round = 0; round < 1600; ++round) {
    const auto scheme = static_cast<RowScheme>(round % 4);
    const bool is_symmetric = round % 2 == 0;
    const std::int32_t highest = is_symmetric && random.OneIn(4) ? random.In({1, 126}) : 127;
    const qm::Limits limits{highest == 127 ? -128 : -highest, highest};
    const std::size_t rows = random.Pick({1U, 2U, 11U});
    const std::size_t width = 3 + random.Below(random.OneIn(4) ? kLongest : 70);
    std::vector<float> values;
    std::vector<float> expected_scales;
    std::vector<std::int32_t> expected_zero_points;
    std::vector<std::int8_t> expected;
    std::size_t unusual = 0;
    for (std::size_t r = 0; r < rows; ++r) {
      const float size = random.OneIn(30)  ? 0
                         : random.OneIn(4) ? random.Scale(-140, 125)
                                           : random.Scale();
      const float low = -size * random.Pick({0.0f, 1.0f, random.Scale(-4, -1)});
      const float high = size * random.Pick({0.0f, 1.0f, 1.0f});
      const RowOracle row(scheme, static_cast<double>(low), static_cast<double>(high), highest);
      const std::size_t rarity = random.Pick({1U, 60U});
      auto part = random.Many(width, [&] {
        const float off_tie = random.OneIn(rarity) ? 0 : row.params.scale / 4;
        return std::clamp(random.NearTie(row.params, limits) + off_tie, low, high);
      });
      part[0] = low;
      part[1] = high;
      if (random.OneIn(12)) {
        part.back() = random.Pick({NaN(), Infinity(), -3e38f});
        ++unusual;
      }
      for (const float value : part) {
        values.push_back(value);
        expected.push_back(static_cast<std::int8_t>(
            std::clamp<double>(row.Code(static_cast<double>(value)), limits.min, limits.max)));
      }
      expected_scales.push_back(row.params.scale);
      expected_zero_points.push_back(row.params.zero_point);
    }

    const Guarded in(values);
    const Guarded codes{std::vector<std::int8_t>(values.size())};
    std::vector<float> scales(rows);
    std::vector<std::int32_t> zero_points(rows);
    const auto asymmetric = [&](auto tag) {
      return qm::QuantizeDynamicPerRow(in, codes, scales, zero_points, {rows, width}, tag);
    };
    const auto symmetric = [&](auto tag) {
      return qm::QuantizeDynamicSymmetricPerRow(in, codes, scales, zero_points, {rows, width}, tag,
                                                limits);
    };
    INPUTS(round, width, limits, values);
    REQUIRE_SAME(scheme == RowScheme::Token              ? asymmetric(qm::kPyTorchDecomposed)
                 : scheme == RowScheme::HybridAsymmetric ? asymmetric(qm::kTfLiteHybrid)
                 : scheme == RowScheme::DynamicRange     ? symmetric(qm::kTfLiteDynamicRange)
                                                         : symmetric(qm::kTfLiteHybrid),
                 unusual);
    REQUIRE_SAME(scales, expected_scales);
    REQUIRE_SAME(zero_points, expected_zero_points);
    REQUIRE_SAME(codes, expected);
  }
}
