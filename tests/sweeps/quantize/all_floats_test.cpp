// The vector and plain loops against the scalar definition, for all 2^32 floats.
#include "support/common.hpp"

namespace {

template <class Code, class Convention>
void SweepFloats(qm::QuantizationParams params, Convention convention) {
  constexpr std::uint32_t kFloatsAtOnce = 1 << 14;
  std::vector<float> values(kFloatsAtOnce);
  std::vector<Code> expected(kFloatsAtOnce);
  std::vector<Code> codes(kFloatsAtOnce);
  const auto compare = [&] {
    qm::Quantize(values, codes, params, convention);
    const std::size_t i = FirstDifference(codes, expected);
    if (i != kNone) FAIL("scale " << params.scale << ", bits " << Bits(values[i]));
  };
  for (std::uint64_t first = 0; first >> 32 == 0; first += kFloatsAtOnce) {
    // Scattered within a binade, so that the neighbours of a tie are attempted without it.
    for (std::uint32_t i = 0; i < kFloatsAtOnce; ++i) {
      const auto index = static_cast<std::uint32_t>(first + i);
      values[i] = Reinterpret<float>((index & 0xFF800000) | (index * 2654435761U & 0x7FFFFF));
      expected[i] = qm::Quantize<Code>(values[i], params, convention);
    }
    compare();
    qm::detail::plain::Quantize<Convention>(values.data(), codes.data(), 0, kFloatsAtOnce, params,
                                            qm::LimitsOf<Code>());
    if (codes != expected)
      FAIL("the scalar back end, scale " << params.scale << ", from " << first);
    // A tie in every chunk sends all the other values down the second fast path, and a NaN sends
    // them down the general one. Each takes two places, so that no value is left out.
    for (const std::size_t place : {0U, 1U, 2U, 3U}) {
      const float spoiler = place < 2 ? params.scale / 2 : NaN();
      const Code its_code = qm::Quantize<Code>(spoiler, params, convention);
      const std::vector<float> saved_values = values;
      const std::vector<Code> saved_codes = expected;
      for (std::size_t i = place; i < kFloatsAtOnce; i += 128) {
        values[i] = spoiler;
        expected[i] = its_code;
      }
      compare();
      values = saved_values;
      expected = saved_codes;
    }
  }
  SUCCEED();
}

}  // namespace

TEST_CASE("All floats: kArmNN") {
  SweepFloats<std::int8_t>({0.0371f, -3}, qm::kArmNN);
  SweepFloats<std::uint8_t>({0x1.000002p-100f, 255}, qm::kArmNN);
  SweepFloats<std::int16_t>({0.1f, 1000}, qm::kArmNN);
  SweepFloats<std::int32_t>({0.3f, -77}, qm::kArmNN);
}

TEST_CASE("All floats: kOnnx") {
  SweepFloats<std::uint8_t>({1.0f / 255, 0}, qm::kOnnx);
  SweepFloats<std::int8_t>({0x1.FFFFFCp77f, -128}, qm::kOnnx);
  SweepFloats<std::int32_t>({1, -1000}, qm::kOnnx);
}

TEST_CASE("All floats: reciprocal and Compute Library conventions") {
  SweepFloats<std::int8_t>({0.1f, 127}, qm::kXnnpack);
  SweepFloats<std::uint8_t>({0.7f, 200}, qm::kAclQAsymm8);
}

TEST_CASE("All floats: the other formulas") {
  using qm::Offset;
  using qm::Scaling;
  using qm::Ties;
  SweepFloats<std::int8_t>({0.0371f, -128}, qm::kTfLiteConverter);
  SweepFloats<std::int8_t>({0.1f, 127}, qm::kPyTorchDecomposed);
  SweepFloats<std::uint16_t>({0.3f, 40001}, qm::kPyTorchDecomposed);
  SweepFloats<std::uint8_t>({0x1.000002p-100f, 255},
                            qm::Formula<Scaling::Reciprocal, Ties::Away, Offset::BeforeRounding>{});
  SweepFloats<std::int8_t>({0.7f, -77},
                           qm::Formula<Scaling::Divide, Ties::Even, Offset::BeforeRounding>{});
}
