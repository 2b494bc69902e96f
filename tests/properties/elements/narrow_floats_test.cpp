// Cast to and from the narrow floats, against a list of each format's values.
#include "support/guarded.hpp"
#include "support/narrow_oracle.hpp"

using qm::Overflow;

namespace {

static_assert(qm::ToFloat(qm::ToNarrow<qm::Float8E4M3>(17)) == 16);
static_assert(qm::ToFloat(qm::ToFloat8E8M0(-3, qm::ExponentRounding::Nearest)) == 4);
static_assert(
    qm::Dequantize(qm::Quantize<qm::Float6E3M2>(100, qm::ChooseScale<qm::Float6E3M2>({-56, 1})), 2,
                   0) == 56);

}  // namespace

TEMPLATE_TEST_CASE("Cast to a narrow float and back, near every tie", "", EVERY_FLOAT_CODE) {
  const oracle::Narrow format = oracle::NarrowOf(TestType{});
  Random random(101);
  for (int round = 0; round < 60; ++round) {
    const Overflow overflow = round % 2 == 0 ? Overflow::Saturate : Overflow::NonFinite;
    const auto inputs = random.Many(kLongest, [&] {
      return random.OneIn(60) ? random.Special() : NearLevel(random, format, 1);
    });
    std::vector<std::int32_t> expected;
    for (const float value : inputs)
      expected.push_back(format.Encode(static_cast<double>(value), overflow));
    auto codes = RoomFor<TestType>(kLongest);
    qm::Cast(inputs, codes, overflow);
    INPUTS(overflow, inputs);
    REQUIRE_SAME(codes, AsCodes<TestType>(expected));

    const auto any_bits =
        random.Many(kLongest, [&] { return random.In({0, kIsPacked<TestType> ? 15 : 255}); });
    std::vector<float> expected_values;
    for (const std::int32_t bits : any_bits)
      expected_values.push_back(static_cast<float>(format.Decode(bits)));
    std::vector<float> values(kLongest);
    qm::Cast(AsCodes<TestType>(any_bits), values);
    INPUTS(any_bits);
    REQUIRE_SAME(values, expected_values);
    if (round == 0) {
      CheckEveryLength(inputs, codes, [](auto in, auto out) { qm::Cast(in, out); });
      CheckEveryLength(AsCodes<TestType>(any_bits), values,
                       [](auto in, auto out) { qm::Cast(in, out); });
    }
  }
}

TEST_CASE("Cast rounds once between narrow floats, halves and powers of two") {
  std::vector<qm::Float8E5M2> wide(256);
  std::vector<qm::Float8E8M0> powers(256);
  std::vector<std::int32_t> expected;
  std::vector<qm::BFloat16> expected_halves;
  for (std::size_t i = 0; i < 256; ++i) {
    wide[i].bits = powers[i].bits = static_cast<std::uint8_t>(i);
    expected.push_back(
        oracle::NarrowOf(qm::Float8E4M3{})
            .Encode(oracle::NarrowOf(wide[i]).Decode(wide[i].bits), Overflow::NonFinite));
    expected_halves.push_back({static_cast<std::uint16_t>(i == 0     ? 0x40
                                                          : i == 255 ? 0x7FC0
                                                                     : i << 7)});
  }
  const qm::Span in_place(reinterpret_cast<qm::Float8E4M3*>(wide.data()), 256);
  qm::Cast(wide, in_place, Overflow::NonFinite);
  REQUIRE_SAME(in_place, AsCodes<qm::Float8E4M3>(expected));
  std::vector<qm::BFloat16> halves(256);
  qm::Cast(powers, halves);
  REQUIRE_SAME(halves, expected_halves);
}
