// The range of a whole array, at every length and alignment.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

TEST_CASE("FindRange gives the true extremes, wherever they are") {
  Random random(3);
  for (std::size_t count = 0; count <= kLongest; ++count) {
    for (std::size_t slack = 0; slack < 8; ++slack) {
      const float sign = random.Pick({1.0f, -1.0f});
      const bool mixed = random.OneIn(2);
      auto values = random.Many(
          count, [&] { return random.Scale() * (mixed && random.OneIn(2) ? -sign : sign); });
      if (count > 0) {
        values[random.Pick({std::size_t{0}, count - 1, random.Below(count)})] = random.Special();
      }
      const qm::Range expected = oracle::FindRange(values);
      values.resize(count + slack, NaN());
      const Guarded guarded(values);
      const qm::Span input(guarded.data(), count);
      CAPTURE(count, slack);
      INPUTS(input);
      REQUIRE_SAME(qm::FindRange(input), expected);
    }
  }
  CHECK(Bits(qm::FindRange(std::vector(45, -0.0f)).min) == 0);
  CHECK(Bits(qm::FindRange(std::vector(45, -0.0f)).max) == 0);
}
