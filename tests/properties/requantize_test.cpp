// Requantization under every rule, against step-by-step integer arithmetic.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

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
  Random random(6);
  for (int round = 0; round < 200; ++round) {
    const auto multiplier =
        RandomMultiplier<Rule>(random, round % 2 == 0 ? -1 : random.Pick({0, 2, 30}));
    const std::int32_t zero_point = random.Params(kType).zero_point;
    const qm::Limits limits = random.LimitsIn(kType);
    const auto sums = random.Many(kLongest, [&] { return RandomSum<Accumulator>(random); });
    std::vector<std::int32_t> expected;
    for (const Accumulator sum : sums) {
      expected.push_back(oracle::Requantize(sum, multiplier, zero_point, Rule{}, limits));
    }
    const auto requantize = [&](auto in, auto out) {
      qm::Requantize(in, out, multiplier, zero_point, Rule{}, limits);
    };
    std::vector<Code> codes(kLongest);
    requantize(qm::Span(sums), qm::Span(codes));
    CAPTURE(round);
    REQUIRE(FirstDifference(codes, AsCodes<Code>(expected)) == kNone);
    if (round < 2 && std::is_same_v<Rule, qm::DoubleRounding>) {
      CheckEveryLength(sums, codes, requantize);
    }
  }
}

template <class Code, class Rule, class Accumulator = std::int32_t>
void CheckPerChannel() {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  Random random(7);
  for (int round = 0; round < 300; ++round) {
    const std::size_t channels =
        round % 2 == 0 ? random.Pick({1U, 3U, 8U, 17U}) : 1 + random.Below(75);
    const std::size_t rows = random.Below(80);
    const int highest_shift = random.Pick({-2, -2, -1, 0, 30});
    const bool shared = random.OneIn(5);
    const Guarded multipliers(random.Many(
        shared ? 1 : channels, [&] { return RandomMultiplier<Rule>(random, highest_shift); }));
    const Guarded bias(random.Many(random.OneIn(4) ? 0 : channels,
                                   [&] { return RandomSum<Accumulator>(random); }));
    const Guarded sums(
        random.Many(rows * channels, [&] { return RandomSum<Accumulator>(random); }));
    const std::int32_t zero_point = random.Params(kType).zero_point;
    const qm::Limits limits = random.LimitsIn(kType);
    std::vector<std::int32_t> expected;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      std::int64_t sum =
          std::int64_t{sums.data()[i]} + (bias.size() == 0 ? 0 : bias.data()[i % channels]);
      if (sizeof(Accumulator) == 4) sum = oracle::Clamp(sum);
      expected.push_back(oracle::Requantize(sum, multipliers.data()[shared ? 0 : i % channels],
                                            zero_point, Rule{}, limits));
    }
    const Guarded codes{std::vector<Code>(sums.size())};
    qm::RequantizePerChannel(sums, codes, multipliers, bias, zero_point, Rule{}, limits);
    CAPTURE(round, rows, channels);
    REQUIRE(FirstDifference(codes.Copy(), AsCodes<Code>(expected)) == kNone);
    if constexpr (std::is_same_v<Code, Accumulator>) {
      qm::RequantizePerChannel(sums, sums, multipliers, bias, zero_point, Rule{}, limits);
      REQUIRE(FirstDifference(sums.Copy(), expected) == kNone);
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
  CHECK((codes[0] == 32767 && codes[1] == -32768));
}

TEST_CASE("A Requantizer writes its tile and nothing else") {
  constexpr std::size_t kChannels = 90;
  constexpr std::int8_t kUntouched = 77;
  Random random(8);
  for (int round = 0; round < 500; ++round) {
    const Guarded multipliers(
        random.Many(kChannels, [&] { return random.In({1 << 30, INT32_MAX}); }));
    const Guarded shifts(random.Many(kChannels, [&] { return random.In({-12, round % 3 - 2}); }));
    const Guarded bias(random.Many(kChannels, [&] { return random.In({-9999, 9999}); }));
    const qm::Requantizer<std::int8_t> requantizer(qm::SplitMultipliers{multipliers, shifts}, bias,
                                                   -5, {-100, 70});

    const std::size_t rows = 1 + random.Below(40);
    const std::size_t columns = 1 + random.Below(random.Pick({9U, 70U}));
    const std::size_t first =
        random.OneIn(2) ? kChannels - columns : random.Below(kChannels - columns);
    const std::size_t in_stride = columns + random.Pick({0U, 0U, 5U});
    const std::size_t out_stride = columns + random.Pick({0U, 0U, 3U});
    const Guarded sums(
        random.Many((rows - 1) * in_stride + columns, [&] { return random.In({-9999, 9999}); }));
    std::vector<std::int8_t> expected((rows - 1) * out_stride + columns, kUntouched);
    const Guarded codes(expected);
    for (std::size_t i = 0; i < rows * columns; ++i) {
      const std::size_t c = first + i % columns;
      expected[i / columns * out_stride + i % columns] = static_cast<std::int8_t>(
          oracle::Requantize(sums.data()[i / columns * in_stride + i % columns] + bias.data()[c],
                             qm::FixedPointMultiplier{multipliers.data()[c], shifts.data()[c]}, -5,
                             qm::kDoubleRounding, {-100, 70}));
    }
    CAPTURE(round, rows, columns, first);
    REQUIRE(requantizer.Apply(sums.data(), in_stride, codes.data(), out_stride, rows, columns,
                              first) == qm::ErrorCode::Ok);
    REQUIRE(FirstDifference(codes.Copy(), expected) == kNone);
  }
}
