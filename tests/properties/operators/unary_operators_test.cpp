// The operators of one input, tables and softmax: against wider arithmetic or the real function,
// and at every length.
#include "support/guarded.hpp"
#include "support/operators.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/records.hpp"

namespace ops = qm::ops;
using Shorts = std::vector<std::int16_t>;

namespace {

template <class Operator, class In>
void CheckApply(const Operator& op, std::vector<In> codes, bool at_every_length) {
  REQUIRE_SAME(Applied(op, codes), Called(op, codes));
  if (!at_every_length) return;
  codes = Random(1).Many(
      kLongest, [&, i = std::size_t{0}]() mutable { return codes[(i += 40503) % codes.size()]; });
  CheckEveryLength(codes, Called(op, codes), [&](auto in, auto out) { op.Apply(in, out); });
}

/// Also checks that no result is further than `tolerance` codes from the real function's.
template <class T, class Operator, class Function>
void CheckNear(const Operator& op, qm::QuantizationParams input, qm::QuantizationParams output,
               double tolerance, int round, Function function) {
  INPUTS(input, output);
  const std::vector<T> codes = EveryCode<T>();
  CheckApply(op, codes, round == 0);
  constexpr qm::Limits kType = qm::LimitsOf<T>();
  for (std::size_t i = 0; i < codes.size(); i += sizeof(T) == 1 ? 1 : 51) {
    const double real = function((codes[i] - input.zero_point) * static_cast<double>(input.scale));
    const auto expected = std::clamp<double>(
        real / static_cast<double>(output.scale) + output.zero_point, kType.min, kType.max);
    const T result = op(codes[i]);
    INPUTS(codes[i], result, expected);
    REQUIRE_HOLDS(std::fabs(result - expected) <= tolerance);
  }
}

template <class T>
qm::QuantizationParams ParamsFor(Random& random, int lowest, int highest) {
  const float scale = random.Scale(lowest, highest);
  return {scale, sizeof(T) == 2 ? 0 : random.In(qm::LimitsOf<T>())};
}

template <class T>
void CheckSigmoids(Random& random, int highest, double tolerance) {
  for (int round = 0; round < 40; ++round) {
    const qm::QuantizationParams input = ParamsFor<T>(random, round % 8 == 7 ? -140 : -16, highest);
    CheckNear<T>(ops::Logistic<T>(input), input, ops::Logistic<T>::OutputParams(), tolerance, round,
                 [](double x) { return 1 / (1 + std::exp(-x)); });
    CheckNear<T>(ops::Tanh<T>(input), input, ops::Tanh<T>::OutputParams(), tolerance, round,
                 [](double x) { return std::tanh(x); });
  }
}

template <class T>
void CheckLeakyRelu(Random& random) {
  for (int round = 0; round < 20; ++round) {
    const qm::QuantizationParams input = ParamsFor<T>(random, -8, -4);
    const qm::QuantizationParams output = ParamsFor<T>(random, round % 5 == 4 ? -28 : -8, -4);
    const float alpha = round == 1 ? 0 : random.Scale(-5, 1) * (round % 2 == 0 ? 1.0f : -1.0f);
    INPUTS(input, output, alpha);
    const auto pair = [&](float slope) {
      return oracle::Multiplier(static_cast<double>(input.scale * slope / output.scale));
    };
    const qm::FixedPointMultiplier pairs[] = {pair(1), pair(alpha)};
    const auto formula = [&](T code) {
      const std::int32_t x = code - input.zero_point;
      return static_cast<T>(oracle::Requantize(x, pairs[x < 0 ? 1 : 0], output.zero_point,
                                               qm::kDoubleRounding, qm::LimitsOf<T>()));
    };
    const ops::LeakyRelu<T> op(input, output, alpha);
    REQUIRE_SAME(Called(op, EveryCode<T>()), Called(formula, EveryCode<T>()));
    CheckApply(op, EveryCode<T>(), round == 0);
  }
}

/// The counts keep the oracle's product in 64 bits, but not the sum without its zero points in 32.
template <class T>
void CheckMean(Random& random) {
  for (int round = 0; round < 200; ++round) {
    const qm::QuantizationParams input = ParamsFor<T>(random, -6, -2);
    const qm::QuantizationParams output =
        round % 3 == 0
            ? input
            : ParamsFor<T>(random, round % 10 == 1 ? -30 : -6, round % 10 == 2 ? 30 : -2);
    const std::int64_t count =
        round % 4 == 0 ? 1 << random.In({0, 23}) : random.In({1, 1 << (round % 24)});
    qm::FixedPointMultiplier pair =
        oracle::Multiplier(static_cast<double>(input.scale) / static_cast<double>(output.scale));
    const int k = std::min(std::ilogb(static_cast<double>(count)), 31 + pair.shift);
    pair = {static_cast<std::int32_t>((std::int64_t{pair.multiplier} << k) / count),
            pair.shift - k};
    const auto sums = random.Many(kLongest, [&] {
      return random.OneIn(4) ? random.Accumulator()
                             : oracle::Clamp(count * random.In(qm::LimitsOf<T>()) + count / 2 +
                                             random.In({-1, 1}));
    });
    INPUTS(input, output, count, sums);
    const auto formula = [&](std::int32_t sum) {
      return static_cast<T>(oracle::Requantize(sum - count * input.zero_point, pair,
                                               output.zero_point, qm::kDoubleRounding,
                                               qm::LimitsOf<T>()));
    };
    const ops::Mean<T> op(input, output, count);
    REQUIRE_SAME(Called(op, sums), Called(formula, sums));
    CheckApply(op, sums, round == 5);
  }
}

std::int64_t Interpolated(const std::int16_t* entries, std::int64_t code) {
  const std::int64_t weight = (code + 32768) % 128;
  return (128 - weight) * entries[(code + 32768) / 128] +
         weight * entries[(code + 32768) / 128 + 1];
}

/// TFLite's softmax of one row, with a sum that cannot overflow. The 16-bit tables are the recorded
/// ones.
template <class In, class Out>
std::vector<Out> SoftmaxOf(const std::vector<In>& row, float scale, float beta) {
  static const auto kRecords = ReadRecords("op_table_int16", 14);
  static const Shorts kTables[] = {kRecords[0].at("output").Numbers<std::int16_t>(),
                                   kRecords[1].at("output").Numbers<std::int16_t>()};
  const auto look = [](int table, std::int64_t code) {
    return oracle::Divide(Interpolated(kTables[table].data(), oracle::Clamp(code, {-32768, 32767})),
                          7);
  };
  const double real = static_cast<double>(scale) * static_cast<double>(beta);
  const qm::FixedPointMultiplier pair =
      oracle::Multiplier(sizeof(In) == 1 ? std::min(real * 0x1p26, 0x1p31 - 1)
                                         : std::min(oracle::Single(real) / (10.0 / 65535), 0x1p29));
  const In greatest = *std::max_element(row.begin(), row.end());
  const auto exponential = [&](In code) -> std::int64_t {
    const int d = code - greatest;
    if (sizeof(In) == 2)
      return look(0, std::int64_t{oracle::Rescale(d, pair, qm::kDoubleRounding)} + 32767);
    return -d > std::ldexp(31, 26 - pair.shift)
               ? 0
               : qm::fixed::Exp(oracle::Rescale(d, pair, qm::kDoubleRounding), 5);
  };
  const std::vector<std::int64_t> exponentials = Called(exponential, row);
  std::int64_t sum = 0;
  for (const std::int64_t e : exponentials) sum += oracle::Divide(e, sizeof(In) == 1 ? 12 : 0);
  const int n = std::ilogb(static_cast<double>(sum)) + 1;
  const auto scaled = [&](int bits) { return std::ldexp(static_cast<double>(sum), bits - n); };
  const std::int64_t reciprocal =
      sizeof(In) == 1 ? qm::fixed::OneOverOnePlus(static_cast<std::int32_t>(scaled(32) - 0x1p31))
                      : look(1, std::llround(scaled(17)) - 98304);
  constexpr qm::Limits kType = qm::LimitsOf<Out>();
  return Called(
      [&](std::int64_t e) {
        const std::int64_t code =
            sizeof(In) == 2 ? oracle::Divide(e * reciprocal, n - 1)
                            : kType.min + oracle::Divide(oracle::Divide(e * reciprocal, 31),
                                                         n + 11 - 8 * int{sizeof(Out)});
        return static_cast<Out>(oracle::Clamp(code, kType));
      },
      exponentials);
}

template <class In, class Out>
void CheckSoftmax(Random& random) {
  constexpr qm::Limits kType = qm::LimitsOf<In>();
  for (std::size_t round = 1; round < 150; ++round) {
    const std::size_t length =
        round < 130 ? round : InTurn<std::size_t>({511, 2047, 2049, 4096, 9000, 70000}, round);
    const float scale = round % 9 == 0 ? random.Scale(-140, 120)
                                       : random.Scale(-8, 0) / (sizeof(In) == 2 ? 256 : 1);
    const float beta = round % 2 == 0 ? 1 : random.Scale(-2, 2);
    // Some rows are nearly flat, and the greatest code is in each place in turn.
    const qm::Limits spread = random.OneIn(3) ? qm::Limits{kType.max - 3, kType.max - 1}
                                              : qm::Limits{kType.min, kType.max - 1};
    std::vector<In> rows;
    std::vector<Out> expected;
    for (const std::size_t peak : {length - 1, random.Below(length)}) {
      auto row = random.Many(length, [&] { return static_cast<In>(random.In(spread)); });
      row[peak] = static_cast<In>(*std::max_element(row.begin(), row.end()) + 1);
      const std::vector<Out> codes = SoftmaxOf<In, Out>(row, scale, beta);
      rows.insert(rows.end(), row.begin(), row.end());
      expected.insert(expected.end(), codes.begin(), codes.end());
    }
    INPUTS(length, scale, beta, rows);
    const ops::Softmax<In, Out> softmax(scale, beta);
    const Guarded in(rows);
    const Guarded out(std::vector<Out>(rows.size()));
    softmax.Apply(in, out, length);
    REQUIRE_SAME(out, expected);
    if constexpr (std::is_same_v<In, Out>) {
      softmax.Apply(in, in, length);
      REQUIRE_SAME(in, expected);
    }
  }
}

}  // namespace

TEST_CASE("Logistic and Tanh stay near the real functions at every scale") {
  Random random(220);
  CheckSigmoids<std::int8_t>(random, 1, 1);  // From scale 4 up, Micro saturates every code but one.
  CheckSigmoids<std::int16_t>(random, 6, 12);
  CheckSigmoids<std::int16_t>(random, 127, 12);
}

TEST_CASE("HardSwish and Rsqrt stay near the real functions") {
  Random random(221);
  for (int round = 0; round < 200; ++round) {
    const qm::QuantizationParams input =
        ParamsFor<std::int8_t>(random, round % 4 == 3 ? -40 : -8, round % 4 == 3 ? 20 : -2);
    const qm::QuantizationParams output{input.scale * random.Scale(-2, round % 5 == 4 ? 30 : 1),
                                        random.In({-128, 127})};
    const auto swish = [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; };
    CheckNear<std::int8_t>(ops::HardSwish<std::int8_t>(input, output), input, output, 0.7, round,
                           swish);
    const qm::QuantizationParams raised[] = {{input.scale, input.zero_point + 128},
                                             {output.scale, output.zero_point + 128}};
    CheckNear<std::uint8_t>(ops::HardSwish<std::uint8_t>(raised[0], raised[1]), raised[0],
                            raised[1], 0.7, round, swish);

    const qm::QuantizationParams roots{
        random.Scale(round % 5 == 4 ? -29 : -9, round % 5 == 4 ? 10 : -6) / std::sqrt(input.scale),
        output.zero_point};
    CheckNear<std::int8_t>(ops::Rsqrt<std::int8_t>(input, roots), input, roots, 0.8, round,
                           [](double x) { return x < 0 ? -HUGE_VAL : 1 / std::sqrt(x); });
  }
}

TEST_CASE("LeakyRelu and Mean follow TFLite's formulas") {
  Random random(222);
  CheckLeakyRelu<std::int8_t>(random);
  CheckLeakyRelu<std::uint8_t>(random);
  CheckLeakyRelu<std::int16_t>(random);
  CheckMean<std::int8_t>(random);
  CheckMean<std::uint8_t>(random);
  CheckMean<std::int16_t>(random);
  // 2^31 - 1 codes, all 0, are 128 steps above their zero point.
  CHECK(Applied(ops::Mean<std::int8_t>({1, -128}, {2, 0}, INT32_MAX),
                std::vector<std::int32_t>(40)) == std::vector<std::int8_t>(40, 64));
}

TEST_CASE("RoundingDivide rounds ties away from zero") {
  Random random(223);
  for (int round = 0; round < 20000; ++round) {
    const std::int32_t count = std::max(random.Accumulator(), 1);
    const std::int32_t sum = round % 2 == 0
                                 ? random.Accumulator()
                                 : oracle::Clamp(std::int64_t{count} * random.In({-200, 200}) +
                                                 count / 2 + random.In({-1, 1}));
    INPUTS(sum, count);
    REQUIRE_SAME(qm::RoundingDivide(sum, count),
                 static_cast<std::int32_t>(std::round(static_cast<double>(sum) / count)));
  }
}

TEST_CASE("Any table is interpolated exactly, with no read past its last entry") {
  Random random(224);
  const Guarded tables(std::vector<qm::InterpolatedTable>(1));
  qm::InterpolatedTable& table = *tables.data();
  for (std::int16_t& entry : table.entries)
    entry = static_cast<std::int16_t>(random.OneIn(2) ? random.Pick({-32768, 32767})
                                                      : random.In({-32768, 32767}));
  const auto exact = [&](std::int16_t code) {
    return static_cast<std::int32_t>(Interpolated(table.entries, code));
  };
  const auto rounded = [&](std::int16_t code) {
    return static_cast<std::int16_t>(oracle::Divide(exact(code), 7));
  };
  Shorts codes = EveryCode<std::int16_t>();
  std::vector<std::int32_t> wide(codes.size());
  qm::tosa::Table(codes, wide, table);
  REQUIRE_SAME(wide, Called(exact, codes));
  qm::ApplyLookupTable(codes, codes, table);
  REQUIRE_SAME(codes, Called(rounded, EveryCode<std::int16_t>()));
  codes.resize(kLongest);
  CheckEveryLength(codes, Called(exact, codes),
                   [&](auto in, auto out) { qm::tosa::Table(in, out, table); });
  CheckEveryLength(codes, Called(rounded, codes),
                   [&](auto in, auto out) { qm::ApplyLookupTable(in, out, table); });
}

TEST_CASE("Softmax follows TFLite's formula on rows of any length") {
  Random random(225);
  CheckSoftmax<std::int8_t, std::int8_t>(random);
  CheckSoftmax<std::uint8_t, std::uint8_t>(random);
  CheckSoftmax<std::int8_t, std::int16_t>(random);
  CheckSoftmax<std::uint8_t, std::int16_t>(random);
  CheckSoftmax<std::int16_t, std::int16_t>(random);
}
