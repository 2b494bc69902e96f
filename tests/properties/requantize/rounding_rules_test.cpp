// Requantization under every rule, against step-by-step integer arithmetic.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

struct ShiftCase {
  const char* name;
  bool only_right;
};
constexpr ShiftCase kShiftCases[] = {{"right shifts", true}, {"any shift", false}};

struct WidthCase {
  const char* name;
  bool chosen;
};
constexpr WidthCase kWidthCases[] = {{"1, 3, 8 or 17 channels", true}, {"1 to 75 channels", false}};

template <class Rule>
auto RandomMultiplier(Random& random, int highest_shift) {
  if constexpr (std::is_same_v<Rule, qm::FloatMultiplier>) {
    return random.OneIn(9) ? random.Pick({0.0f, 0x1p-149f, 3e38f}) : random.Scale(-24, 2);
  } else {
    if (random.OneIn(20)) return qm::FixedPointMultiplier{0, random.In({-31, 30})};
    return random.Multiplier({random.Pick({-31, -3}), highest_shift});
  }
}

template <class Accumulator>
Accumulator RandomSum(Random& random) {
  const Accumulator sum = random.Accumulator();
  return sizeof(Accumulator) == 8 && random.OneIn(2) ? sum * random.In({1, 30000}) : sum;
}

template <class Code, class Rule, class Accumulator = std::int32_t>
void CheckPerTensor() {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  constexpr Rule kRule{};
  Random random(6);
  for (std::size_t round = 0; round < 200; ++round) {
    const ShiftCase& sort = InTurn(kShiftCases, round);
    CAPTURE(sort.name, round);
    const auto multiplier =
        RandomMultiplier<Rule>(random, sort.only_right ? -1 : random.Pick({0, 2, 30}));
    const std::int32_t zero_point = random.Params(kType).zero_point;
    const qm::Limits limits = random.LimitsIn(kType);
    const auto sums = random.Many(kLongest, [&] { return RandomSum<Accumulator>(random); });
    std::vector<std::int32_t> expected;
    for (const Accumulator sum : sums) {
      expected.push_back(oracle::Requantize(sum, multiplier, zero_point, kRule, limits));
    }
    const auto requantize = [&](auto in, auto out) {
      qm::Requantize(in, out, multiplier, zero_point, kRule, limits);
    };
    std::vector<Code> codes(kLongest);
    requantize(qm::Span(sums), qm::Span(codes));
    INPUTS(kRule, kType, multiplier, zero_point, limits, sums);
    REQUIRE_SAME(codes, AsCodes<Code>(expected));
    if (round < std::size(kShiftCases) && std::is_same_v<Rule, qm::DoubleRounding>) {
      CheckEveryLength(sums, codes, requantize);
    }
  }
}

template <class Code, class Rule, class Accumulator = std::int32_t>
void CheckPerChannel() {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  constexpr Rule kRule{};
  Random random(7);
  for (std::size_t round = 0; round < 300; ++round) {
    const WidthCase& sort = InTurn(kWidthCases, round);
    const std::size_t channels =
        sort.chosen ? random.Pick({1U, 3U, 8U, 17U}) : 1 + random.Below(75);
    const std::size_t rows = random.Below(80);
    const int highest_shift = random.Pick({-2, -2, -1, 0, 30});
    const bool shared = random.OneIn(5);
    const Guarded multipliers(random.Many(
        shared ? 1 : channels, [&] { return RandomMultiplier<Rule>(random, highest_shift); }));
    const bool has_bias = !random.OneIn(4);
    const Guarded bias(
        random.Many(has_bias ? channels : 0, [&] { return RandomSum<Accumulator>(random); }));
    const Guarded sums(
        random.Many(rows * channels, [&] { return RandomSum<Accumulator>(random); }));
    const std::int32_t zero_point = random.Params(kType).zero_point;
    const qm::Limits limits = random.LimitsIn(kType);
    // Each element's operands, as a failure prints them.
    const std::vector<Accumulator> sum_of = sums.Copy();
    std::vector<Accumulator> bias_of(sums.size());
    auto multiplier_of = std::vector(sums.size(), multipliers.data()[0]);
    std::vector<std::int32_t> expected;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (has_bias) bias_of[i] = bias.data()[i % channels];
      if (!shared) multiplier_of[i] = multipliers.data()[i % channels];
      std::int64_t sum = std::int64_t{sum_of[i]} + bias_of[i];
      if (sizeof(Accumulator) == 4) sum = oracle::Clamp(sum);
      expected.push_back(oracle::Requantize(sum, multiplier_of[i], zero_point, kRule, limits));
    }
    CAPTURE(sort.name, round, rows, channels);
    INPUTS(kRule, kType, shared, has_bias, zero_point, limits, sum_of, bias_of, multiplier_of);
    const Guarded codes{std::vector<Code>(sums.size())};
    qm::RequantizePerChannel(sums, codes, multipliers, bias, zero_point, kRule, limits);
    REQUIRE_SAME(codes, AsCodes<Code>(expected));
    if constexpr (std::is_same_v<Code, Accumulator>) {
      qm::RequantizePerChannel(sums, sums, multipliers, bias, zero_point, kRule, limits);
      REQUIRE_SAME(sums, expected);
    }
  }
}

template <class Code, class Rule, class Accumulator = std::int32_t>
void CheckBoth() {
  CheckPerTensor<Code, Rule, Accumulator>();
  CheckPerChannel<Code, Rule, Accumulator>();
}

}  // namespace

// The rule and the code type belong to separate stages, so each is varied with the other fixed.
TEMPLATE_TEST_CASE("Requantize to every code type", "", std::uint8_t, std::int8_t, std::uint16_t,
                   std::int16_t, std::int32_t) {
  CheckBoth<TestType, qm::DoubleRounding>();
}

TEMPLATE_TEST_CASE("Requantize under every other rule", "", qm::SingleRounding,
                   qm::DoubleRoundingUp, qm::WideAccumulator, qm::FloatMultiplier) {
  CheckBoth<std::int32_t, TestType>();
  CheckPerTensor<std::int8_t, TestType>();
}

TEST_CASE("Requantize 64-bit accumulators") {
  CheckBoth<std::int16_t, qm::WideAccumulator, std::int64_t>();
  // The bias saturates the sum; wrapping would flip the sign.
  std::int16_t codes[2];
  qm::RequantizePerChannel(std::vector<std::int64_t>{INT64_MAX, INT64_MIN}, codes, {1 << 30, -20},
                           {5, -5}, 0, qm::kWideAccumulator);
  CHECK(codes[0] == 32767);
  CHECK(codes[1] == -32768);
}
