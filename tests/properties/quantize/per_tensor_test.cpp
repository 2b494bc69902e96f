// Arrays with one scale, against wider arithmetic, at every length and alignment.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

struct QuantizeCase {
  const char* name;
  bool any_scale;
  bool calm;  ///< But for a few values, so that fast and careful chunks alternate.
};
constexpr QuantizeCase kCalm{"calm values", false, true};
constexpr QuantizeCase kQuantizeCases[] = {kCalm,
                                           {"ties and special values", false, false},
                                           kCalm,
                                           {"ties and special values, any scale", true, false}};

struct DequantizeCase {
  const char* name;
  bool any_scale;
};
constexpr DequantizeCase kDequantizeCases[] = {{"ordinary scale", false}, {"any scale", true}};

template <class Code, class Convention>
void CheckQuantize(Convention convention) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  Random random(1);
  for (std::size_t round = 0; round < 150; ++round) {
    const QuantizeCase& sort = InTurn(kQuantizeCases, round);
    CAPTURE(sort.name, round);
    qm::QuantizationParams params = random.Params(kType);
    if (sort.any_scale) params.scale = random.Scale(-149, 127);
    const qm::Limits limits = round == 0 ? kType : random.LimitsIn(kType);
    const auto values = random.Many(kLongest, [&] {
      if (!sort.calm || random.OneIn(400)) return random.Value(params, kType);
      return random.NearTie(params, kType) + params.scale / 4;
    });
    std::vector<std::int32_t> expected;
    for (const float value : values) {
      expected.push_back(oracle::Quantize(value, params, convention, limits));
    }

    INPUTS(convention, params, limits, values);
    const auto quantize = [&](auto in, auto out) {
      qm::Quantize(in, out, params, convention, limits);
    };
    auto codes = RoomFor<Code>(kLongest);
    quantize(qm::Span(values), qm::Span(codes));
    REQUIRE_SAME(codes, AsCodes<Code>(expected));
    if constexpr (!kIsPacked<Code>) {
      for (std::size_t i = 0; i < kLongest; ++i) {
        codes[i] = qm::Quantize<Code>(values[i], params, convention, limits);
      }
      REQUIRE_SAME(codes, AsCodes<Code>(expected));
    }
    if (round == 1) CheckEveryLength(values, codes, quantize);
  }
}

}  // namespace

#define EVERY_CODE_TYPE \
  std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::int32_t, qm::Int4x2, qm::UInt4x2

TEMPLATE_TEST_CASE("Quantize follows each convention's formula", "", EVERY_CODE_TYPE) {
  CheckQuantize<TestType>(qm::kArmNN);
  CheckQuantize<TestType>(qm::kTfLite);
  CheckQuantize<TestType>(qm::kOnnx);
  CheckQuantize<TestType>(qm::kPyTorch);
  CheckQuantize<TestType>(qm::kXnnpack);
  if constexpr (std::is_same_v<TestType, std::uint8_t>) CheckQuantize<TestType>(qm::kAclQAsymm8);
}

TEMPLATE_TEST_CASE("Dequantize rounds the difference and the product once each", "",
                   EVERY_CODE_TYPE) {
  constexpr qm::Limits kType = qm::LimitsOf<TestType>();
  Random random(2);
  for (std::size_t round = 0; round < 200; ++round) {
    const DequantizeCase& sort = InTurn(kDequantizeCases, round);
    CAPTURE(sort.name, round);
    qm::QuantizationParams params = random.Params(kType);
    if (sort.any_scale) params.scale = random.Scale(-149, 127);
    const auto numbers = random.Many(kLongest, [&] { return random.In(kType); });
    std::vector<float> expected;
    for (const std::int32_t code : numbers) expected.push_back(oracle::Dequantize(code, params));
    INPUTS(params, numbers);
    std::vector<float> values(kLongest);
    qm::Dequantize(AsCodes<TestType>(numbers), values, params);
    REQUIRE_SAME(values, expected);
    if (round == 0) {
      CheckEveryLength(AsCodes<TestType>(numbers), expected,
                       [&](auto in, auto out) { qm::Dequantize(in, out, params); });
    }
  }
}

TEST_CASE("2-bit codes follow the same formulas") {
  CheckQuantize<qm::Int2x4>(qm::kOnnx);
  CheckQuantize<qm::UInt2x4>(qm::kPyTorch);
}

TEST_CASE("An output may replace an input of the same element size") {
  std::vector<float> values(45, 2.5f);
  const qm::Span codes(reinterpret_cast<std::int32_t*>(values.data()), values.size());
  qm::Quantize(values, codes, {1, 0});
  CHECK(Bits(values[0]) == 3);
  CHECK(Bits(values[44]) == 3);
  qm::Dequantize(codes, values, {2, 1});
  CHECK(values == std::vector<float>(45, 4));
}
