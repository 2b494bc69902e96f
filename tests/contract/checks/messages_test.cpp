// What an error says.
#include <cstdio>
#include <cstdlib>

#include "support/random.hpp"
#include "support/report.hpp"

TEST_CASE("A message names the argument, its value and what is allowed") {
  std::vector<float> values(3000);
  std::vector<std::int8_t> codes(3000);
  std::vector<float> scales(3000, 1);
  std::vector<std::int32_t> sums(3000);
  CHECK_REFUSED("scale is -0.5; it must be finite and positive",
                qm::Quantize(values, codes, {-0.5f, 0}));
  CHECK_REFUSED("zero_point is 128; it must be in [-128, 127]",
                qm::Dequantize(codes, values, {1, 128}));
  CHECK_REFUSED("limits are [5, 4]", qm::Quantize(values, codes, {1, 0}, {5, 4}));
  CHECK_REFUSED("codes has size 7; it must have size 3000",
                qm::Quantize(values, qm::Span(codes.data(), 7), {1, 0}));
  CHECK_REFUSED("overlap",
                qm::Requantize(qm::Span(sums.data(), 9), qm::Span(&sums[1], 9), {1, 0}, 0));
  CHECK_REFUSED("values is a null pointer", qm::FindRange(qm::Span<float>(nullptr, 3)));
  CHECK_REFUSED("axis is -3; for a shape of rank 2",
                qm::QuantizePerAxis(values, codes, {1, 3000}, -3, scales, {}));
  CHECK_REFUSED("shape[0] is -1", qm::QuantizePerAxis(values, codes, {-1, 3000}, 1, scales, {}));
  CHECK_REFUSED("overflow",
                qm::QuantizePerAxis(values, codes, {INT64_MAX / 2, 3000}, 1, scales, {}));
  CHECK_REFUSED("size 6000 to match the shape",
                qm::QuantizePerAxis(values, codes, {2, 3000}, 1, scales, {}));
  CHECK_REFUSED("block_size is 0", qm::QuantizeBlocked(values, codes, {3000}, 0, 0, scales, {}));
  CHECK_REFUSED("block_size is -32", qm::BlockCount({3000}, 0, -32));
  sums[2500] = 300;
  CHECK_REFUSED("zero_points[2500] is 300",
                qm::QuantizePerAxis(values, codes, {3000}, 0, scales, sums));
  scales[2718] = NaN();
  CHECK_REFUSED("scales[2718] is NaN", qm::QuantizePerAxis(values, codes, {3000}, 0, scales, {}));
  CHECK_REFUSED("range of channel 2718 is [NaN, NaN]",
                qm::ChooseSymmetricPerAxis(scales, values, {}, {3000}, 0, {-7, 7}));
  const std::vector<qm::FixedPointMultiplier> multipliers{{1, 0}, {1, 31}};
  CHECK_REFUSED("shift of channel 1 is 31; it must be in [-31, 30]",
                qm::RequantizePerChannel(sums, codes, multipliers, {}, 0));
  std::size_t bad = 0;
  REQUIRE_SAME(qm::ValidateMultipliers(multipliers, 0, &bad), qm::ErrorCode::BadMultiplier);
  CHECK(bad == 1);
  REQUIRE_SAME(qm::ValidatePerAxis<std::int8_t>(3000, {3000}, 0, scales, {}, &bad),
               qm::ErrorCode::BadScale);
  CHECK(bad == 2718);
  CHECK(std::string(qm::ErrorMessage(qm::ErrorCode::BadScale)).find("scale") != std::string::npos);
}

TEST_CASE("Numbers in messages read as printf's") {
  struct Case {
    const char* name;
    int lowest, highest;
  };
  constexpr Case kCases[] = {{"any exponent", -149, 127},
                             {"around the change of notation", -20, 25}};
  Random random(21);
  for (std::size_t round = 0; round < 2000; ++round) {
    const Case& sort = InTurn(kCases, round);
    const float scale = -random.Scale(sort.lowest, sort.highest);
    const std::string message = Refusal([&] { return qm::Quantize<std::int8_t>(0, scale, 0); });
    const double printed = std::strtod(message.c_str() + message.find('-'), nullptr);
    char text[40];
    std::snprintf(text, sizeof(text), " %g;", printed);
    const std::string expected = text;
    INPUTS(sort.name, scale, message, expected);
    REQUIRE_HOLDS(std::fabs(printed / static_cast<double>(scale) - 1) <= 5.1e-6);
    REQUIRE_HOLDS(message.find(expected) != std::string::npos);
  }
  SUCCEED();
}
