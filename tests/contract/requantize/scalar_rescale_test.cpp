// The scalar rescaling functions, beyond what the runtimes' files reach.
#include "support/random.hpp"
#include "support/report.hpp"

#if defined(__SIZEOF_INT128__)
TEST_CASE("The 64-bit rules are exact for every value, and saturate") {
  __extension__ using Int128 = __int128;
  const auto expected = [](std::int64_t x, int multiplier, int right_shift) {
    const Int128 scaled = Int128{x} * multiplier * (1 << 16);
    const Int128 result = (scaled + (Int128{1} << (right_shift + 15))) >> (right_shift + 16);
    return static_cast<std::int32_t>(std::clamp<Int128>(result, INT32_MIN, INT32_MAX));
  };
  Random random(19);
  for (int round = 0; round < 200000; ++round) {
    const std::int64_t wide = std::int64_t{random.Accumulator()} * 0x100000000 + random.Word();
    const std::int64_t x =
        random.OneIn(20) ? random.Pick({INT64_MIN, INT64_MAX}) : wide >> random.In({0, 40});
    const int multiplier = random.In({0, 32767}) >> random.Pick({0, 0, 14});
    const int shift = random.In({-31, 30});
    const int right_shift = random.In({2, 62});
    INPUTS(x, multiplier, shift, right_shift);
    REQUIRE_SAME(qm::Rescale(x, {multiplier << 16, shift}, qm::kWideAccumulator),
                 expected(x, multiplier, 15 - shift));
    REQUIRE_SAME(qm::tosa::ApplyScale16(x, {multiplier, right_shift}),
                 expected(x, multiplier, right_shift));
  }
  SUCCEED();
}
#endif

TEST_CASE("MakeRescaleParams holds its rescale exactly, from the smallest to the largest") {
  Random random(20);
  for (int round = 0; round < 5000; ++round) {
    const float rescale = random.Scale(-32, 28);
    const qm::RescaleParams params = qm::MakeRescaleParams({rescale, 0}, {1, 0}, {1, 0});
    INPUTS(rescale, params.multiplier, params.right_shift);
    REQUIRE_SAME(std::ldexp(params.multiplier, -31 - params.right_shift),
                 static_cast<double>(rescale));
    REQUIRE_HOLDS(params.multiplier >= 759250112 && params.multiplier <= 1518501120);
  }
  for (const float tiny : {0x1.6a09f4p-33f, 1e-30f}) {
    const qm::RescaleParams params = qm::MakeRescaleParams({tiny, 0}, {1, 0}, {1, 0});
    INPUTS(tiny, params.multiplier, params.right_shift);
    REQUIRE_HOLDS(params.multiplier == 0 && params.right_shift == 0);
    REQUIRE_SAME(params.rescale, tiny);
  }
  CHECK(qm::MakeRescaleParams({0x1.6p29f, 0}, {1, 0}, {1, 0}).right_shift == -30);
  CHECK_REFUSED("-30", qm::MakeRescaleParams({0x1.7p29f, 0}, {1, 0}, {1, 0}));
  CHECK_REFUSED("inf", qm::MakeRescaleParams({1e30f, 0}, {1e30f, 0}, {1, 0}));
}
