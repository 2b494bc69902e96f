// Double rounding and the fixed-point functions against gemmlowp's own; those on over a million
// inputs each.
#define GEMMLOWP_ALLOW_SLOW_SCALAR_FALLBACK
#include <gemmlowp/fixedpoint/fixedpoint.h>

#include "support/random.hpp"
#include "support/report.hpp"

namespace {

/// Of any magnitude. Many have few bits, so that their products are ties of either sign, and many
/// are next to those.
std::int32_t Input(Random& random) {
  if (random.OneIn(2)) return random.Accumulator();
  const std::uint32_t few_bits = random.Word() & (UINT32_MAX << random.In({4, 30}));
  return static_cast<std::int32_t>(few_bits + random.Pick({0U, 0U, 1U, UINT32_MAX})) >>
         random.In({0, 12});
}

template <int kIntegerBits>
void CheckFunctions(Random& random) {
  using Fixed = gemmlowp::FixedPoint<std::int32_t, kIntegerBits>;
  const int integer_bits = kIntegerBits;
  std::int32_t value = 0;
  INPUTS(integer_bits, value);
  for (int round = 0; round < 125000; ++round) {
    value = std::max(Input(random), -INT32_MAX);  // gemmlowp negates it.
    REQUIRE_SAME(qm::fixed::Tanh(value, integer_bits), gemmlowp::tanh(Fixed::FromRaw(value)).raw());
    REQUIRE_SAME(qm::fixed::Logistic(value, integer_bits),
                 gemmlowp::logistic(Fixed::FromRaw(value)).raw());
    value = std::abs(value);
    REQUIRE_SAME(qm::fixed::OneOverOnePlus(value),
                 gemmlowp::one_over_one_plus_x_for_x_in_0_1(
                     gemmlowp::FixedPoint<std::int32_t, 0>::FromRaw(value))
                     .raw());
    value = round == 0 ? INT32_MIN : -value;
    REQUIRE_SAME(qm::fixed::Exp(value, integer_bits),
                 gemmlowp::exp_on_negative_values(Fixed::FromRaw(value)).raw());
  }
}

template <int... kIntegerBits>
void CheckFormats(Random& random) {
  (CheckFunctions<kIntegerBits>(random), ...);
}

}  // namespace

TEST_CASE("The fixed-point functions equal gemmlowp's") {
  Random random(230);
  CheckFormats<0, 1, 2, 3, 4, 5, 6, 12, 28>(random);
}

TEST_CASE("Double rounding and its two steps equal gemmlowp's") {
  Random random(18);
  for (int round = 0; round < 2000; ++round) {
    const qm::FixedPointMultiplier pair = random.Multiplier({random.Pick({-31, -3}), 0});
    const auto values = random.Many(45, [&] { return random.Accumulator(); });
    std::vector<std::int32_t> codes(values.size());
    qm::Requantize(values, codes, pair, 0);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::int32_t x = values[i];
      const std::int32_t y = random.Accumulator();
      const std::int32_t expected = gemmlowp::RoundingDivideByPOT(
          gemmlowp::SaturatingRoundingDoublingHighMul(x, pair.multiplier), -pair.shift);
      INPUTS(x, y, pair);
      REQUIRE_SAME(codes[i], expected);
      REQUIRE_SAME(qm::Rescale(x, pair), expected);
      REQUIRE_SAME(qm::SaturatingRoundingDoublingHighMul(x, y),
                   gemmlowp::SaturatingRoundingDoublingHighMul(x, y));
      REQUIRE_SAME(qm::RoundingDivideByPOT(x, -pair.shift),
                   gemmlowp::RoundingDivideByPOT(x, -pair.shift));
    }
  }
  SUCCEED();
}
