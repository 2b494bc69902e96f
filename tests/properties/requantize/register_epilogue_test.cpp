// Epilogue and RequantizePerAxis against wider arithmetic.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

using Sums = std::vector<std::int32_t>;

namespace {

/// A layer whose multipliers are usual, small, or in every fourth round anything.
template <class Code, class Rule>
struct Layer {
  using Multiplier =
      std::conditional_t<std::is_same_v<Rule, qm::FloatMultiplier>, float,
                         std::conditional_t<std::is_same_v<Rule, qm::DoubleMultiplier>, double,
                                            qm::FixedPointMultiplier>>;

  Layer(Random& random, std::size_t channels, int round)
      : zero_point(random.In(qm::LimitsOf<Code>())), limits(random.LimitsIn(qm::LimitsOf<Code>())) {
    multipliers = random.Many(channels, [&] {
      if constexpr (std::is_floating_point_v<Multiplier>) {
        return static_cast<Multiplier>(random.Scale(-12, 0));
      } else {
        return random.Multiplier(InTurn<qm::Limits>({{-8, -2}, {-31, -2}, {-3, -1}, {-31, 30}},
                                                    static_cast<std::size_t>(round)));
      }
    });
    if (round % 5 != 4)
      bias = random.Many(
          channels, [&] { return round % 3 == 0 ? random.Accumulator() : random.In({-99, 99}); });
  }

  [[nodiscard]] Code CodeOf(std::int32_t sum, std::size_t channel) const {
    return static_cast<Code>(
        oracle::Requantize(oracle::Clamp(std::int64_t{sum} + (bias.empty() ? 0 : bias[channel])),
                           multipliers[channel], zero_point, Rule{}, limits));
  }

  std::int32_t zero_point;
  qm::Limits limits;
  std::vector<Multiplier> multipliers;
  Sums bias;
};

std::int32_t AnySum(Random& random) {
  return random.OneIn(2) ? random.Accumulator() : random.In({-2000, 2000});
}

/// Whole tiles, and those at the edge of a layer, end at a guard page.
template <class Code, class Rule, class Register, std::size_t kRows, std::size_t kChannels>
void CheckEpilogue() {
  using Epilogue = qm::Epilogue<Code, kChannels, Rule>;
  static_assert(std::is_trivially_copyable_v<Epilogue>);
  Random random(240);
  for (int round = 0; round < 200; ++round) {
    const std::size_t first = random.Below(5);
    const std::size_t rows = round % 2 == 0 ? kRows : 1 + random.Below(kRows);
    const std::size_t columns = round % 7 < 4 ? kChannels : 1 + random.Below(kChannels);
    const std::size_t stride = columns + random.Below(3);
    const Layer<Code, Rule> layer(random, first + columns, round);
    Epilogue epilogue;
    epilogue = Epilogue(
        qm::Requantizer<Code, Rule>(layer.multipliers, layer.bias, layer.zero_point, layer.limits),
        first);

    const Sums sums = random.Many(kRows * kChannels, [&] { return AnySum(random); });
    Register registers[kRows][kChannels * 4 / sizeof(Register)];
    std::memcpy(registers, sums.data(), sizeof(registers));
    std::vector<Code> expected((rows - 1) * stride + columns, 77);
    const Guarded codes(expected);
    for (std::size_t i = 0; i < rows * columns; ++i)
      expected[i / columns * stride + i % columns] =
          layer.CodeOf(sums[i / columns * kChannels + i % columns], first + i % columns);
    INPUTS(first, rows, columns, stride, sums, layer.multipliers, layer.bias, layer.zero_point,
           layer.limits);
    rows == kRows&& columns == kChannels
        ? epilogue.Store(registers, codes.data(), stride)
        : epilogue.Store(registers, codes.data(), stride, rows, columns);
    REQUIRE_SAME(codes, expected);
  }
}

template <class Code, class Rule>
void CheckPerAxis() {
  Random random(241);
  for (int round = 0; round < 300; ++round) {
    const std::size_t shape[] = {random.Below(3), 1 + random.Below(9),
                                 round < 280 ? static_cast<std::size_t>(round) / 4 : 196};
    const Layer<Code, Rule> layer(random, shape[1], round);
    const Guarded sums(random.Many(shape[0] * shape[1] * shape[2], [&] { return AnySum(random); }));
    std::vector<Code> expected(sums.size());
    const Guarded codes(expected);
    for (std::size_t i = 0; i < expected.size(); ++i)
      expected[i] = layer.CodeOf(sums.data()[i], i / shape[2] % shape[1]);
    INPUTS(shape[0], shape[1], shape[2], sums, layer.multipliers, layer.bias, layer.zero_point,
           layer.limits);
    qm::RequantizePerAxis(sums, codes, shape, round % 2 == 0 ? 1 : -2, layer.multipliers,
                          layer.bias, layer.zero_point, Rule{}, layer.limits);
    REQUIRE_SAME(codes, expected);
    if constexpr (sizeof(Code) == 4) {
      qm::RequantizePerAxis(sums, sums, shape, 1, layer.multipliers, layer.bias, layer.zero_point,
                            Rule{}, layer.limits);
      REQUIRE_SAME(sums, expected);
    }
  }
}

using FourLanes = std::int32_t __attribute__((vector_size(16)));
#if defined(__AVX2__)
using WidestLanes = std::int32_t __attribute__((vector_size(32)));
#else
using WidestLanes = FourLanes;
#endif

}  // namespace

TEST_CASE("An Epilogue gives the definition's codes for any tile, register type and multiplier") {
  CheckEpilogue<std::int8_t, qm::DoubleRounding, WidestLanes, 4, 16>();
  CheckEpilogue<std::uint8_t, qm::DoubleRounding, FourLanes, 3, 12>();
  CheckEpilogue<std::int8_t, qm::SingleRounding, WidestLanes, 3, 32>();
  CheckEpilogue<std::uint8_t, qm::DoubleRoundingUp, std::int32_t, 5, 3>();
  CheckEpilogue<std::int8_t, qm::FloatMultiplier, WidestLanes, 6, 8>();
  CheckEpilogue<std::int8_t, qm::WideAccumulator, FourLanes, 1, 4>();
  CheckEpilogue<std::int8_t, qm::DoubleMultiplier, std::int32_t, 2, 9>();
}

TEST_CASE("RequantizePerAxis gives the definition's codes for runs of any length") {
  CheckPerAxis<std::int8_t, qm::DoubleRounding>();
  CheckPerAxis<std::uint8_t, qm::FloatMultiplier>();
  CheckPerAxis<std::int16_t, qm::SingleRounding>();
  CheckPerAxis<std::int32_t, qm::DoubleRoundingUp>();
  CheckPerAxis<std::int8_t, qm::DoubleMultiplier>();
}

TEST_CASE("One multiplier serves any axis, and any channel of an Epilogue") {
  const Sums sums{8, 16, 24, 32, 40, 48};
  const qm::FixedPointMultiplier eighth = qm::QuantizeMultiplier(0.125);
  std::vector<std::int8_t> codes(6);
  qm::RequantizePerAxis(sums, codes, {2, 3}, 0, eighth, {8, -8}, 0);
  CHECK(codes == std::vector<std::int8_t>{2, 3, 4, 3, 4, 5});
  qm::RequantizePerAxis(sums, codes, {2, 3}, 0, eighth, {}, 1);
  CHECK(codes == std::vector<std::int8_t>{2, 3, 4, 5, 6, 7});
  const std::int32_t tile[1][2] = {{80, -80}};
  qm::Epilogue<std::int8_t, 2>(qm::Requantizer<std::int8_t>(eighth, {}, 0), 1000)
      .Store(tile, codes.data(), 2);
  CHECK((codes[0] == 10 && codes[1] == -10));
}

TEST_CASE("RequantizePerAxis, Epilogue and split multipliers refuse bad arguments") {
  Sums sums(6, 1);
  std::vector<std::int8_t> codes(6, 7);
  const std::vector pairs(2, qm::QuantizeMultiplier(0.1));
  CHECK_REFUSED("for 2 channels; they must be for the 3",
                qm::RequantizePerAxis(sums, codes, {2, 3}, 1, pairs, {}, 0));
  CHECK_REFUSED("axis is 2", qm::RequantizePerAxis(sums, codes, {2, 3}, 2, pairs, {}, 0));
  CHECK_REFUSED("accumulators has size 6",
                qm::RequantizePerAxis(sums, codes, {2, 4}, 0, pairs, {}, 0));
  CHECK_REFUSED("bias has size 3",
                qm::RequantizePerAxis(sums, codes, {2, 3}, 0, pairs, {1, 2, 3}, 0));
  CHECK_REFUSED("zero_point is 200", qm::RequantizePerAxis(sums, codes, {2, 3}, 0, pairs, {}, 200));
  CHECK_REFUSED("overlap", qm::RequantizePerAxis(Sums(6), sums, {2, 3}, 0, pairs,
                                                 qm::Span(sums.data(), 2), 0));
  CHECK_REFUSED("first_channel is 2",
                qm::Epilogue<std::int8_t, 4>(qm::Requantizer<std::int8_t>(pairs, {}, 0), 2));

  const qm::Span multipliers(sums.data(), 2);
  CHECK_REFUSED("shifts has size 3",
                qm::QuantizeMultipliers(1, {1, 2}, 1, multipliers, qm::Span(&sums[2], 3)));
  CHECK_REFUSED("multipliers and shifts overlap",
                qm::QuantizeMultipliers(1, {1, 2}, 1, multipliers, qm::Span(&sums[1], 2)));
  CHECK_REFUSED("weight_scale of channel 1",
                qm::QuantizeMultipliers(1, {1, -2}, 1, multipliers, qm::Span(&sums[2], 2)));
  CHECK((sums == Sums(6, 1) && codes == std::vector<std::int8_t>(6, 7)));
  qm::QuantizeMultipliers(1, {3, 0.125f}, 2, multipliers, qm::Span(&sums[2], 2),
                          qm::Precision::Float);
  CHECK(sums == Sums{3 << 29, 1 << 30, 1, -3, 1, 1});
}
