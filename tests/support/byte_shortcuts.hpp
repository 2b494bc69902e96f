// Compares the shortcuts for 8-bit codes with their definitions on every input, for parameters
// chosen to reach each one and its edges.
#pragma once

#include "support/operators.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

/// By turns: any scale, a power of two, a small multiple of one, and a round decimal.
inline float ScaleInTurn(Random& random, int round, int lowest, int highest) {
  const float power = std::ldexp(1.0f, random.In({lowest, highest}));
  switch (round % 5) {
    case 1: return power;
    case 2: return power * static_cast<float>(random.In({4, 7})) / 4;
    case 3: return std::ceil(power * 100 * random.Scale(0, 0)) / 100;
    default: return power * FromBits(0x3F800000 + (random.Word() >> 9));
  }
}

template <class T>
std::int32_t AnyZeroPoint(Random& random) {
  constexpr qm::Limits kType = qm::LimitsOf<T>();
  return random.OneIn(3) ? random.Pick({kType.min, kType.max}) : random.In(kType);
}

template <template <class...> class Operator, class T>
void CheckAllPairs(int rounds) {
  constexpr bool kMultiplies = std::is_same_v<Operator<T>, qm::ops::Multiply<T>>;
  Random random(250);
  std::vector<T> a(65536 + 7);
  std::vector<T> b(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = static_cast<T>(i);
    b[i] = static_cast<T>(i / 256 + i * 37);
  }
  for (int round = 0; round < rounds; ++round) {
    const auto params = [&](int lowest, int highest) {
      const float scale = ScaleInTurn(random, round, lowest, highest);
      return qm::QuantizationParams{scale, AnyZeroPoint<T>(random)};
    };
    const int spread = round % 3 == 0 ? 8 : 1;
    const qm::QuantizationParams a_params = params(-4 - spread, -4);
    const qm::QuantizationParams b_params = params(-4 - spread, -4);
    const qm::QuantizationParams out =
        kMultiplies ? params(-3 - spread, spread - 3) : params(-4 - spread, spread - 4);
    const qm::Precision precision = random.Pick({qm::Precision::Double, qm::Precision::Float});
    const qm::Limits limits =
        round % 4 == 0 ? random.LimitsIn(qm::LimitsOf<T>()) : qm::LimitsOf<T>();
    INPUTS(a_params, b_params, out, precision, limits, a, b);
    const Operator<T> op(a_params, b_params, out, precision, limits);
    std::vector<T> in_place = a;
    op.Apply(in_place, b, in_place);
    REQUIRE_SAME(in_place, Called(op, a, b));
  }
}

template <class In, class Out, class Rule>
void CheckAllConversions(int rounds) {
  Random random(251);
  std::vector<In> codes(1024 + 7);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = static_cast<In>(i);
  for (int round = 0; round < rounds; ++round) {
    const qm::QuantizationParams from{ScaleInTurn(random, round, -5, -3), AnyZeroPoint<In>(random)};
    const int spread = round % 3 == 0 ? 10 : 1;
    const qm::QuantizationParams to{ScaleInTurn(random, round, -4 - spread, spread - 4),
                                    AnyZeroPoint<Out>(random)};
    const qm::Limits limits = random.LimitsIn(qm::LimitsOf<Out>());
    INPUTS(from, to, limits, codes);
    const qm::FixedPointMultiplier pair =
        oracle::Multiplier(static_cast<double>(from.scale) / static_cast<double>(to.scale));
    std::vector<Out> converted(codes.size());
    qm::ConvertQuantized(codes, converted, from, to, Rule{}, limits);
    REQUIRE_SAME(converted, Called(
                                [&](In code) {
                                  return static_cast<Out>(oracle::Requantize(
                                      code - from.zero_point, pair, to.zero_point, Rule{}, limits));
                                },
                                codes));
  }
}

/// Each operator and type gets `rounds` sets of parameters, and each conversion five times as many.
inline void CheckByteShortcuts(int rounds) {
  CheckAllPairs<qm::ops::Add, std::int8_t>(rounds);
  CheckAllPairs<qm::ops::Add, std::uint8_t>(rounds);
  CheckAllPairs<qm::ops::Subtract, std::int8_t>(rounds);
  CheckAllPairs<qm::ops::Subtract, std::uint8_t>(rounds);
  CheckAllPairs<qm::ops::Multiply, std::int8_t>(rounds);
  CheckAllPairs<qm::ops::Multiply, std::uint8_t>(rounds);
  CheckAllConversions<std::int8_t, std::int8_t, qm::DoubleRounding>(5 * rounds);
  CheckAllConversions<std::uint8_t, std::int8_t, qm::SingleRounding>(5 * rounds);
  CheckAllConversions<std::int8_t, std::uint8_t, qm::DoubleRoundingUp>(5 * rounds);
}
