// What surrounds a layer, against TFLite's formulas written out step by step.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

qm::FixedPointMultiplier PairFor(double real) {
  int shift = 0;
  const double multiplier = std::round(std::ldexp(std::frexp(real, &shift), 31));
  if (multiplier == 0x1p31) ++shift;
  if (shift < -31) return {0, 0};
  return {multiplier == 0x1p31 ? 1 << 30 : static_cast<std::int32_t>(multiplier), shift};
}

double ScaleOf(qm::QuantizationParams params) { return static_cast<double>(params.scale); }

struct ConversionCase {
  const char* name;
  bool similar;
};
constexpr ConversionCase kConversionCases[] = {{"similar scales", true},
                                               {"unrelated scales", false}};

struct OutputCase {
  const char* name;
  float ratio;  ///< To the first operand's scale; 0 for an unrelated one.
};
constexpr OutputCase kOwn{"unrelated output scale", 0};
constexpr OutputCase kNear{"similar output scale", 1.7f};
constexpr OutputCase kOutputCases[] = {
    {"tiny output scale", 0x1p-19f}, kOwn, kNear, kOwn, kNear, kOwn, kNear, kOwn, kNear, kOwn};

struct OperandCase {
  const char* name;
  bool extreme;
};
constexpr OperandCase kApart{"unrelated operand scales", false};
constexpr OperandCase kOperandCases[] = {
    {"an equal or negligible second scale", true}, kApart, kApart, kApart, kApart, kApart, kApart};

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
      expected.push_back(oracle::Requantize(code - from.zero_point,
                                            PairFor(ScaleOf(from) / ScaleOf(to)), to.zero_point,
                                            rule, limits));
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

TEST_CASE("ConvertQuantized rescales by the ratio of the scales") {
  CheckConversions<std::int8_t, std::uint8_t>(qm::kDoubleRounding);
  CheckConversions<std::uint8_t, std::int16_t>(qm::kSingleRounding);
  CheckConversions<std::uint16_t, std::int8_t>(qm::kDoubleRoundingUp);
  CheckConversions<std::int16_t, std::uint16_t>(qm::kDoubleRounding);
}

TEMPLATE_TEST_CASE("Add and Multiply, also in place", "", std::int8_t, std::uint8_t) {
  constexpr qm::Limits kType = qm::LimitsOf<TestType>();
  constexpr auto kRule = qm::kDoubleRounding;
  Random random(16);
  for (std::size_t count = 0; count <= kLongest; ++count) {
    const OperandCase& operands = InTurn(kOperandCases, count);
    const OutputCase& output = InTurn(kOutputCases, count);
    CAPTURE(operands.name, output.name, count);
    const auto pa = random.Params(kType);
    auto pb = random.Params(kType);
    auto po = random.Params(kType);
    if (operands.extreme) pb.scale = random.Pick({pa.scale, 1e-20f});
    if (output.ratio != 0) po.scale = pa.scale * output.ratio;
    const qm::Limits limits = random.LimitsIn(kType);
    const auto random_codes = [&] {
      return random.Many(count, [&] { return static_cast<TestType>(random.In(kType)); });
    };
    const Guarded a(random_codes());
    const Guarded b(random_codes());
    const double common = 2 * std::max(ScaleOf(pa), ScaleOf(pb));
    const double product_scale =
        oracle::Single(oracle::Single(ScaleOf(pa) * ScaleOf(pb)) / ScaleOf(po));
    std::vector<std::int32_t> sums;
    std::vector<std::int32_t> products;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t x = a.data()[i] - pa.zero_point;
      const std::int64_t y = b.data()[i] - pb.zero_point;
      const std::int32_t sum =
          oracle::Rescale(x * (1 << 20), PairFor(ScaleOf(pa) / common), kRule) +
          oracle::Rescale(y * (1 << 20), PairFor(ScaleOf(pb) / common), kRule);
      sums.push_back(oracle::Requantize(sum, PairFor(common / (0x1p20 * ScaleOf(po))),
                                        po.zero_point, kRule, limits));
      products.push_back(
          oracle::Requantize(x * y, PairFor(product_scale), po.zero_point, kRule, limits));
    }
    const std::vector<TestType> b_before = b.Copy();
    INPUTS(pa, pb, po, limits, a, b_before);
    const Guarded out(a.Copy());
    qm::Add(out, b, out, pa, pb, po, limits);
    REQUIRE_SAME(out, AsCodes<TestType>(sums));
    qm::Multiply(a, b, b, pa, pb, po, limits);
    REQUIRE_SAME(b, AsCodes<TestType>(products));
  }
}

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

TEST_CASE("Activations become limits, with ties away from the zero point") {
  const auto limits = [](qm::Activation activation, float scale) {
    const qm::Limits found = qm::ActivationLimits<std::int8_t>(activation, {scale, 10});
    return std::vector{found.min, found.max};
  };
  CHECK(limits(qm::Activation::Identity, 1) == std::vector{-128, 127});
  CHECK(limits(qm::Activation::Relu, 1) == std::vector{10, 127});
  CHECK(limits(qm::Activation::Relu6, 12) == std::vector{10, 11});
  CHECK(limits(qm::Activation::ReluN1To1, 2) == std::vector{9, 11});
  CHECK(limits(qm::Activation::ReluN1To1, 1e-40f) == std::vector{-128, 127});
}

TEMPLATE_TEST_CASE("A bias is rounded in double, and fits with its MinWeightScale", "",
                   std::int32_t, std::int64_t) {
  const double room = sizeof(TestType) == 4 ? 0x1p30 : 0x1p46;
  Random random(17);
  for (int round = 0; round < 2000; ++round) {
    const float bias = random.Scale() * random.Pick({1.0f, -1.0f});
    const float input_scale = random.Scale();
    const auto steps = [&](float weight_scale) {
      return static_cast<double>(bias) /
             (static_cast<double>(input_scale) * static_cast<double>(weight_scale));
    };
    const float least = qm::MinWeightScale<TestType>(bias, input_scale);
    const double steps_at_least = std::fabs(steps(least));
    const double steps_below = std::fabs(steps(Nudged(least, -1)));
    INPUTS(bias, input_scale, least, room, steps_at_least, steps_below);
    REQUIRE_HOLDS(steps_at_least <= room && steps_below > room);
    const float ordinary = random.Scale();
    TestType codes[2];
    qm::QuantizeBias({bias, bias}, codes, input_scale, {least, ordinary});
    INPUTS(ordinary);
    REQUIRE_SAME(static_cast<long long>(codes[0]), std::llround(steps(least)));
    REQUIRE_SAME(static_cast<long long>(codes[1]), std::llround(steps(ordinary)));
  }
  // The lowest code fits, and its negative does not.
  const float end = sizeof(TestType) == 4 ? 0x1p31f : 0x1p63f;
  TestType code[1];
  qm::QuantizeBias({-end}, code, 1, {1});
  CHECK(code[0] == std::numeric_limits<TestType>::min());
  CHECK_REFUSED("bias of channel 0", qm::QuantizeBias({end}, code, 1, {1}));
  CHECK(qm::MinWeightScale<TestType>(0, 1) == 0x1p-126f);
}

TEMPLATE_TEST_CASE("Folding reaches the end of the bias type, and stops there", "", std::int32_t,
                   std::int64_t) {
  constexpr TestType kMost = std::numeric_limits<TestType>::max();
  const std::vector<std::int8_t> weights{1, 2, -4, -6};
  std::vector<TestType> bias{100, kMost - 50};
  qm::FoldInputZeroPoint(weights, bias, 5);
  CHECK(bias == std::vector<TestType>{85, kMost});
  CHECK_REFUSED("bias of channel 1", qm::FoldInputZeroPoint(weights, bias, 1));
  CHECK(bias == std::vector<TestType>{85, kMost});
}

TEMPLATE_TEST_CASE("Folding reaches either end of the bias type from either sign", "", std::int32_t,
                   std::int64_t) {
  using Bias = std::numeric_limits<TestType>;
  for (const std::int16_t weight : std::vector<std::int16_t>{INT16_MIN, -1, 1, INT16_MAX}) {
    for (const std::int32_t zero_point : {-128, -1, 1, 255}) {
      const std::vector<std::int16_t> weights(3, weight);
      const TestType change = TestType{-3} * weight * zero_point;
      const TestType end = change < 0 ? Bias::min() : Bias::max();
      std::vector<TestType> bias{end - change};
      std::vector<TestType> too_far{end - change + (change < 0 ? -1 : 1)};
      INPUTS(weights, zero_point, bias, too_far);
      REQUIRE_SAME(qm::ValidateFold(weights, bias, zero_point), qm::ErrorCode::Ok);
      REQUIRE_SAME(qm::ValidateFold(weights, too_far, zero_point), qm::ErrorCode::BadBias);
      qm::FoldInputZeroPoint(weights, bias, zero_point);
      REQUIRE_SAME(bias[0], end);
      CHECK_REFUSED("overflows", qm::FoldInputZeroPoint(weights, too_far, zero_point));
    }
  }
}
