// ConvertQuantized, against TFLite's formula written out step by step.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

struct ConversionCase {
  const char* name;
  bool similar;
};
constexpr ConversionCase kConversionCases[] = {{"similar scales", true},
                                               {"unrelated scales", false}};

template <class In, class Out, class Rule>
void CheckConversions(Rule rule) {
  Random random(15);
  for (std::size_t round = 0; round < 100; ++round) {
    const ConversionCase& sort = InTurn(kConversionCases, round);
    CAPTURE(sort.name, round);
    const auto from = random.Params(qm::LimitsOf<In>());
    auto to = random.Params(qm::LimitsOf<Out>());
    if (sort.similar) to.scale = from.scale * random.Scale(-2, 1);
    const qm::Limits limits = random.LimitsIn(qm::LimitsOf<Out>());
    const auto numbers = random.Many(kLongest, [&] { return random.In(qm::LimitsOf<In>()); });
    std::vector<std::int32_t> expected;
    for (const std::int32_t code : numbers) {
      expected.push_back(oracle::Requantize(
          code - from.zero_point,
          oracle::Multiplier(static_cast<double>(from.scale) / static_cast<double>(to.scale)),
          to.zero_point, rule, limits));
    }
    const auto convert = [&](auto in, auto out) {
      qm::ConvertQuantized(in, out, from, to, rule, limits);
    };
    const auto input = AsCodes<In>(numbers);
    std::vector<Out> codes(kLongest);
    INPUTS(rule, from, to, limits, numbers);
    convert(qm::Span(input), qm::Span(codes));
    REQUIRE_SAME(codes, AsCodes<Out>(expected));
    if (round == 0) CheckEveryLength(input, codes, convert);
  }
}

}  // namespace

TEST_CASE("ConvertQuantized rescales by the ratio of the scales") {
  CheckConversions<std::int8_t, std::uint8_t>(qm::kDoubleRounding);
  CheckConversions<std::uint8_t, std::int16_t>(qm::kSingleRounding);
  CheckConversions<std::uint16_t, std::int8_t>(qm::kDoubleRoundingUp);
  CheckConversions<std::int16_t, std::uint16_t>(qm::kDoubleRounding);
}
