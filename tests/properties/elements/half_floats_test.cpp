// Every value of the 16-bit floats.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

template <class Half>
constexpr int kFractionBits = std::is_same_v<Half, qm::Float16> ? 10 : 7;
template <class Half>
constexpr std::uint16_t kInfinityBits = 0x8000 - (1 << kFractionBits<Half>);

/// The value of positive bits by the format's definition, taking infinity's as one more binade.
template <class Half>
double Magnitude(int bits) {
  constexpr int kOne = 1 << kFractionBits<Half>;
  constexpr int kBias = 0x4000 / kOne - 1;
  return std::ldexp(bits < kOne ? bits : kOne + bits % kOne,
                    std::max(bits / kOne, 1) - kBias - kFractionBits<Half>);
}

template <class Half>
float ValueOf(Half half) {
  const int bits = half.bits & 0x7FFF;
  const float magnitude = bits > kInfinityBits<Half>    ? NaN()
                          : bits == kInfinityBits<Half> ? Infinity()
                                                        : static_cast<float>(Magnitude<Half>(bits));
  return half.bits >= 0x8000 ? -magnitude : magnitude;
}

template <class Half>
Half ToHalf(float value) {
  if constexpr (std::is_same_v<Half, qm::Float16>) {
    return qm::ToFloat16(value);
  } else {
    return qm::ToBFloat16(value);
  }
}

template <class Half>
std::vector<Half> AllHalves() {
  std::vector<Half> halves(65536);
  for (std::size_t i = 0; i < halves.size(); ++i) halves[i].bits = static_cast<std::uint16_t>(i);
  return halves;
}

/// Checks that the positive value and its negative round to `bits`, alone and in a register.
template <class Half>
void CheckRounds(float value, int bits) {
  const std::int8_t codes[8] = {1, -1};
  Half halves[8];
  qm::Dequantize(codes, halves, {value, 0});
  const Half positive{static_cast<std::uint16_t>(bits)};
  const Half negative{static_cast<std::uint16_t>(bits + 0x8000)};
  INPUTS(value);
  REQUIRE_SAME(ToHalf<Half>(value), positive);
  REQUIRE_SAME(ToHalf<Half>(-value), negative);
  REQUIRE_SAME(halves[0], positive);
  REQUIRE_SAME(halves[1], negative);
}

}  // namespace

TEMPLATE_TEST_CASE("Every 16-bit float widens exactly", "", qm::Float16, qm::BFloat16) {
  for (const TestType half : AllHalves<TestType>()) {
    const float expected = ValueOf(half);
    // A range of equal values shows what the vector load made of them.
    const float loaded = qm::FindRange(std::vector(8, half)).max;
    const float widened = qm::ToFloat(half);
    INPUTS(half);
    if (IsNaN(expected)) {
      const auto narrowed = ToHalf<TestType>(widened);
      INPUTS(widened, loaded, narrowed);
      REQUIRE_HOLDS(IsNaN(widened) && IsNaN(loaded) && IsNaN(ValueOf(narrowed)));
    } else {
      REQUIRE_SAME(widened, expected);
      REQUIRE_SAME(loaded, expected == 0 ? 0.0f : expected);  // A range has no negative zero.
      REQUIRE_SAME(ToHalf<TestType>(expected), half);
    }
  }
  CHECK(IsNaN(ValueOf(ToHalf<TestType>(FromBits(0x7F800001)))));  // Truncation would give infinity.
}

TEMPLATE_TEST_CASE("Between any two neighbours, ties go to the even one", "", qm::Float16,
                   qm::BFloat16) {
  for (int below = 0; below < kInfinityBits<TestType>; ++below) {
    const auto tie =
        static_cast<float>((Magnitude<TestType>(below) + Magnitude<TestType>(below + 1)) / 2);
    CheckRounds<TestType>(Nudged(tie, -1), below);
    CheckRounds<TestType>(tie, below + below % 2);
    CheckRounds<TestType>(Nudged(tie, 1), below + 1);
  }
  CheckRounds<TestType>(0x1.FFFFFEp127f, kInfinityBits<TestType>);
  CHECK(ToHalf<TestType>(0x1p-149f).bits == 0);
}

TEMPLATE_TEST_CASE("16-bit floats are values in every array form", "", qm::Float16, qm::BFloat16) {
  const qm::QuantizationParams params{0.25f, 3};
  const auto halves = AllHalves<TestType>();
  std::vector<std::int32_t> expected;
  for (const TestType half : halves) {
    expected.push_back(oracle::Quantize(ValueOf(half), params, qm::kArmNN, {-128, 127}));
  }
  std::vector<std::int8_t> codes(halves.size());
  INPUTS(params);
  {
    INPUTS(halves);
    qm::Quantize(halves, codes, params);
    REQUIRE_SAME(codes, AsCodes<std::int8_t>(expected));
    qm::QuantizePerAxis(halves, codes, {16384, 4}, -1, std::vector(4, params.scale), {3, 3, 3, 3});
    REQUIRE_SAME(codes, AsCodes<std::int8_t>(expected));
  }

  Random random(13);
  const auto numbers = random.Many(kLongest, [&] { return random.In({-128, 127}); });
  std::vector<TestType> values;  // Quarters up to 33 are exact in both types.
  for (const std::int32_t code : numbers) {
    values.push_back(ToHalf<TestType>(oracle::Dequantize(code, params)));
  }
  CheckEveryLength(values, AsCodes<std::int8_t>(numbers),
                   [&](auto in, auto out) { qm::Quantize(in, out, params); });
  CheckEveryLength(AsCodes<std::int8_t>(numbers), values,
                   [&](auto in, auto out) { qm::Dequantize(in, out, params); });

  std::vector<TestType> restored(kLongest);
  qm::DequantizeBlocked(AsCodes<std::int8_t>(numbers), restored, {kLongest}, 0, 300, {0.25f, 0.25f},
                        {3, 3});
  {
    INPUTS(numbers);
    REQUIRE_SAME(restored, values);
  }
  std::vector<qm::Range> ranges(3);
  qm::FindRangePerAxis(qm::Span(halves.data(), 3000), ranges, {1000, 3}, 1);
  REQUIRE_SAME(ranges[1], qm::Range{ValueOf(halves[1]), ValueOf(halves[2998])});
}
