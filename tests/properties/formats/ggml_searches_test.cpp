// The types that are written with a block in each lane, and what an importance does.
#include <cfenv>

#include "support/ggml.hpp"
#include "support/guarded.hpp"
#include "support/random.hpp"

using Floats = std::vector<float>;

namespace {

/// Sub-blocks of any size of float, from those whose sums underflow to those whose sums overflow.
Floats OddSubBlocks(Random& random, std::size_t count) {
  Floats values;
  int top = 0;
  while (values.size() < count) {
    if (values.size() % 256 == 0)
      top = random.OneIn(3) ? random.In({-140, 126}) : random.In({-25, 3});
    const float size = random.Scale(top - 3, top);
    const qm::Limits steps = random.Pick<qm::Limits>(
        {{-64, 64}, {-64, 64}, {-3, 3}, {0, 64}, {-64, 0}, {60, 64}, {-64, -64}, {0, 0}});
    for (int i = 0; i < 16; ++i)
      values.push_back(size * (static_cast<float>(random.In(steps)) / 64));
    if (random.OneIn(40)) values[values.size() - 1 - random.Below(16)] = random.Special();
  }
  return values;
}

Floats OddImportance(Random& random, std::size_t count) {
  const int top = random.OneIn(3) ? random.In({-140, 126}) : 0;
  const std::size_t kept = random.Pick({1U, 1U, 2U, 10U});
  return random.Many(count, [&] { return random.OneIn(kept) ? random.Scale(top - 8, top) : 0.0f; });
}

/// Every lane and tail gives the bytes of one lane, which the recorded bytes pin down.
template <class Block>
void CheckLanes(const char* name) {
  const GgmlFormat& format = GgmlFormatNamed(name);
  Random random(141);
  for (std::size_t round = 0; round < 12; ++round) {
    const std::size_t per_row = 1 + round % 3;
    const std::size_t count = per_row * (round < 3 ? 17 / per_row + 2 : round % 5);
    const Floats values = OddSubBlocks(random, count * Block::kCount);
    const bool has_importance = round % 2 == 1 || qm::detail::Codec<Block>::kEncodes;
    const Floats importance = OddImportance(random, has_importance ? per_row * Block::kCount : 0);
    Bytes expected(count * sizeof(Block));
    const std::size_t counted = qm::detail::EncodeInLanes<qm::detail::plain::AllLanes>(
        qm::detail::SourceOf<float>(values), ViewAs<Block>(expected).data(), count, importance);
    const Guarded bytes(Bytes(expected.size(), 0xFF));
    const Guarded guarded_values(values);
    const Guarded guarded_importance(importance);
    INPUTS(name, round, values, importance);
    REQUIRE_SAME(QuantizeGgml(format.Type(), guarded_values, bytes, guarded_importance), counted);
    REQUIRE_SAME(bytes, expected);
  }
}

Floats Weights(Random& random, std::size_t count) {
  return random.Many(count, [&] { return static_cast<float>(random.In({-1000, 1000})) / 1024; });
}

}  // namespace

TEST_CASE("ggml's searches give the same bytes in every lane, for any floats") {
  namespace ggml = qm::ggml;
  CheckLanes<ggml::Q4_0>("q4_0");
  CheckLanes<ggml::Q4_1>("q4_1");
  CheckLanes<ggml::Q5_0>("q5_0");
  CheckLanes<ggml::Q5_1>("q5_1");
  CheckLanes<ggml::Q2_K>("q2_K");
  CheckLanes<ggml::Q3_K>("q3_K");
  CheckLanes<ggml::Q4_K>("q4_K");
  CheckLanes<ggml::Q5_K>("q5_K");
  CheckLanes<ggml::Q6_K>("q6_K");
  CheckLanes<ggml::IQ4_NL>("iq4_nl");
  CheckLanes<ggml::IQ4_XS>("iq4_xs");
  CheckLanes<ggml::TQ1_0>("tq1_0");
  CheckLanes<ggml::TQ2_0>("tq2_0");
  CheckLanes<ggml::Q1_0>("q1_0");
  CheckLanes<ggml::Q2_0>("q2_0");
}

TEST_CASE(
    "An importance lessens the error of its columns, even one whose sums overflow does no harm") {
  Random random(142);
  const Floats values = Weights(random, 1024);
  Floats importance(512, 0.001f);
  for (std::size_t i = 0; i < 512; i += 8) importance[i] = 1;
  const auto error_in = [&](const GgmlFormat& format, const Bytes& bytes, std::size_t step) {
    const Floats restored = FromGgml(format, bytes);
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); i += step)
      sum += std::pow(restored[i] - values[i], 2);
    return sum;
  };
  for (const GgmlFormat& format : kGgmlFormats) {
    if (!format.IsWritten()) continue;
    CAPTURE(format.name);
    const Bytes plain = ToGgml(format, values);
    if (format.writing == GgmlFormat::Plain) {
      CHECK(ToGgml(format, values, importance) == plain);
    } else {
      CHECK(error_in(format, ToGgml(format, values, importance), 8) < error_in(format, plain, 8));
      CHECK(error_in(format, ToGgml(format, values, Floats(512, 3e38f)), 1) <
            2 * error_in(format, plain, 1));
    }
  }
}

TEST_CASE("A value that is not finite is replaced before the sum over its row") {
  Random random(143);
  Floats values = Weights(random, 192);
  values[40] = 3;
  Floats mended = values;
  values[3] = NaN();
  mended[3] = 0;
  values[50] = MinusInfinity();
  mended[50] = -3;
  const Floats importance(96, 1);
  for (const char* name : {"q4_0", "q5_1"}) {
    const GgmlFormat& format = GgmlFormatNamed(name);
    Bytes bytes(6 * format.bytes);
    CHECK(QuantizeGgml(format.Type(), values, bytes, importance) == 2);
    CHECK(bytes == ToGgml(format, mended, importance));
  }
}

TEST_CASE("Searches take 16-bit values as the floats that they are") {
  Random random(144);
  std::vector<qm::BFloat16> halves(768);
  qm::Cast(OddSubBlocks(random, halves.size()), halves);
  Floats values(halves.size());
  qm::Cast(halves, values);
  const Floats importance = OddImportance(random, 256);
  Bytes bytes(3 * sizeof(qm::ggml::Q6_K));
  const qm::Span blocks(ViewAs<qm::ggml::Q6_K>(bytes).data(), 3);
  static_cast<void>(qm::ggml::Quantize(halves, blocks, importance));
  CHECK(bytes == ToGgml(GgmlFormatNamed("q6_K"), values, importance));
  static_cast<void>(qm::ggml::Quantize(halves, blocks, {}));
  CHECK(bytes == ToGgml(GgmlFormatNamed("q6_K"), values));
}

TEST_CASE("A search neither follows nor changes the thread's rounding mode and exception flags") {
  Random random(145);
  const GgmlFormat& format = GgmlFormatNamed("q5_K");
  const Floats values = Padded(Weights(random, 480), 512);  // Zeros make it divide by zero.
  const Bytes expected = ToGgml(format, values);
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  const Bytes bytes = ToGgml(format, values);
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  const volatile float tiny = 0x1p-30f;
  const volatile float sum = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  CHECK(bytes == expected);
  CHECK(raised == 0);
  CHECK(sum > 1);
}
