// The fast paths of a layer whose multipliers are below 1, at the edges of what they accept.
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

/// A sum within `size` whose product with the multiplier is next to a tie, or one at that edge.
std::int64_t SmallSum(Random& random, qm::FixedPointMultiplier m, std::int32_t size) {
  const std::int32_t any = random.In({-size, size}) >> random.Below(24);
  const double real = std::ldexp(m.multiplier, m.shift - 31);
  if (real == 0 || random.OneIn(8)) return random.Pick({-size, -1, 0, 1, size - 1, any});
  const double tie = (std::floor(any * real) + 0.5) / real;
  return std::clamp<std::int64_t>(std::llround(tie) + random.In({-1, 1}), -size, size - 1);
}

template <class Code, class Accumulator, class Rule>
void CheckSmallSums(Rule rule) {
  Random random(23);
  for (int round = 0; round < 300; ++round) {
    const std::size_t channels = random.Pick<std::size_t>({4, 16, 37, 300});
    const std::size_t rows = random.Pick<std::size_t>({1, 2, 5});
    const int highest_shift = random.Pick({-1, 0});
    const auto multipliers = random.Many(channels, [&] {
      if (random.OneIn(40)) return qm::FixedPointMultiplier{0, random.In({-31, 30})};  // Pruned.
      return qm::FixedPointMultiplier{
          random.Pick({1 << 30, 3 << 29, INT32_MAX, random.In({1 << 30, INT32_MAX})}),
          random.In({-31, highest_shift})};
    });
    const auto bias = random.Many(channels, [&] { return Accumulator{random.In({-9999, 9999})}; });
    std::vector<Accumulator> accumulators(rows * channels);
    for (std::size_t i = 0; i < accumulators.size(); ++i) {
      accumulators[i] = static_cast<Accumulator>(
          SmallSum(random, multipliers[i % channels], 1 << 29) - bias[i % channels]);
    }
    // One sum is just too large for the fast path, or far too large.
    if (round % 4 == 0) {
      const std::size_t i = random.Below(accumulators.size());
      const std::int64_t large = std::int64_t{1} << (sizeof(Accumulator) == 8 ? 40 : 30);
      accumulators[i] = static_cast<Accumulator>(
          random.Pick<std::int64_t>({1 << 29, -(1 << 29) - 1, large}) - bias[i % channels]);
    }

    std::vector<Code> codes(accumulators.size());
    qm::RequantizePerChannel(accumulators, codes, multipliers, bias, 3, rule);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const std::int64_t sum = accumulators[i] + bias[i % channels];
      const qm::FixedPointMultiplier multiplier = multipliers[i % channels];
      INPUTS(round, sum, multiplier);
      REQUIRE_SAME(std::int32_t{codes[i]},
                   oracle::Requantize(sum, multiplier, 3, rule, qm::LimitsOf<Code>()));
    }
  }
}

}  // namespace

TEST_CASE("A layer of small sums is exact near ties, and at the edges of its fast path") {
  CheckSmallSums<std::int32_t, std::int32_t>(qm::kDoubleRounding);
  CheckSmallSums<std::int8_t, std::int32_t>(qm::kDoubleRounding);
  CheckSmallSums<std::int32_t, std::int32_t>(qm::kSingleRounding);
  CheckSmallSums<std::int32_t, std::int32_t>(qm::kDoubleRoundingUp);
  CheckSmallSums<std::int32_t, std::int64_t>(qm::kWideAccumulator);
}
