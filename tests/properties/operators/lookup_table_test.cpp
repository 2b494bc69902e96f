// Lookup tables of 8-bit codes, against wider arithmetic.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

/// The table of a function whose results are ties and their neighbours. Without a convention it is
/// kArmNN's.
template <class Expected, class... Convention>
void CheckTableAtTies(Expected rounding, Convention... convention) {
  constexpr qm::Limits kType = qm::LimitsOf<std::uint8_t>();
  Random random(30);
  for (int round = 0; round < 20; ++round) {
    const qm::QuantizationParams output = random.Params(kType);
    const auto results = random.Many(256, [&] { return random.NearTie(output, kType); });
    const auto function = [&](float x) { return results[static_cast<std::size_t>(x)]; };
    const auto table = qm::MakeLookupTable<std::uint8_t>(function, {1, 0}, output, convention...);
    std::vector<std::int32_t> expected;
    for (const float result : results) {
      expected.push_back(oracle::Quantize(result, output, rounding, kType));
    }
    INPUTS(rounding, output, results);
    REQUIRE_SAME(qm::Span(table.entries, 256), AsCodes<std::uint8_t>(expected));
  }
}

}  // namespace

TEMPLATE_TEST_CASE("A lookup table holds the quantized function of every code", "", std::int8_t,
                   std::uint8_t) {
  const qm::QuantizationParams input{0.05f, 20};
  const qm::QuantizationParams output{0.021f, 100};
  const auto function = [](float x) { return x * std::sin(3 * x); };
  const auto table = qm::MakeLookupTable<TestType>(function, input, output, qm::kOnnx);
  static_assert(sizeof(table) == 256 && std::is_trivial_v<decltype(table)>);
  std::vector<TestType> codes;
  std::vector<TestType> expected;
  for (std::size_t i = 0; i < kLongest; ++i) {
    codes.push_back(static_cast<TestType>(i * 37));
    expected.push_back(
        static_cast<TestType>(oracle::Quantize(function(oracle::Dequantize(codes[i], input)),
                                               output, qm::kOnnx, qm::LimitsOf<TestType>())));
    INPUTS(input, output, codes[i]);
    REQUIRE_SAME(table.entries[i * 37 % 256], expected[i]);
    REQUIRE_SAME(table[codes[i]], expected[i]);
  }
  INPUTS(input, output, codes);
  CheckEveryLength(codes, expected,
                   [&](auto in, auto out) { qm::ApplyLookupTable(in, out, table); });
  std::vector<TestType> in_place = codes;
  qm::ApplyLookupTable(in_place, in_place, table);
  REQUIRE_SAME(in_place, expected);
}

TEST_CASE("A lookup table rounds by its convention") {
  CheckTableAtTies(qm::kArmNN);
  CheckTableAtTies(
      qm::Formula<qm::Scaling::Reciprocal, qm::Ties::Away, qm::Offset::AfterRounding>{},
      qm::kTfLite);
  CheckTableAtTies(qm::kOnnx, qm::kOnnx);
  CheckTableAtTies(qm::kPyTorch, qm::kPyTorch);
  CheckTableAtTies(qm::kXnnpack, qm::kXnnpack);
  CheckTableAtTies(qm::kAclQAsymm8, qm::kAclQAsymm8);
}
