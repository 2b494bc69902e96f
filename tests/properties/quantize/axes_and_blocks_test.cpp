// Axes and blocks, against a loop that works out each element's parameters from its index.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"
#include "support/tensors.hpp"

namespace {

struct ZeroPointCase {
  const char* name;
  std::int32_t divisor;
};
constexpr ZeroPointCase kZeroPointCases[] = {{"any zero points", 1}, {"small zero points", 200}};

struct ValueCase {
  const char* name;
  bool calm;
};
constexpr ValueCase kTies{"ties and special values", false};
constexpr ValueCase kValueCases[] = {{"calm values", true}, kTies, kTies};

enum class Clamping { ToType, AtRandom };

template <class Code, class Convention>
void CheckRoundTrip(Random& random, std::size_t round, const Tensor& tensor, Convention convention,
                    Clamping clamping) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  const ZeroPointCase& zero_point_sort = InTurn(kZeroPointCases, round);
  const ValueCase& value_sort = InTurn(kValueCases, round);
  CAPTURE(zero_point_sort.name, value_sort.name, round, Show(tensor));
  const std::size_t count = tensor.param_of.size();
  const Guarded scales(random.Many(tensor.param_count, [&] {
    return random.OneIn(300) ? random.Scale(-149, 127) : random.Scale();
  }));
  const bool has_zero_points = !random.OneIn(3);
  const Guarded zero_points(random.Many(has_zero_points ? tensor.param_count : 0, [&] {
    return random.Params(kType).zero_point / zero_point_sort.divisor;
  }));
  const qm::Limits limits = clamping == Clamping::ToType ? kType : random.LimitsIn(kType);
  std::vector<qm::QuantizationParams> params(count);
  std::vector<float> inputs(count);
  std::vector<std::int32_t> expected_codes(count);
  std::vector<float> expected_values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t p = tensor.param_of[i];
    params[i] = {scales.data()[p], has_zero_points ? zero_points.data()[p] : 0};
    inputs[i] = value_sort.calm ? params[i].scale * random.Scale(-2, 5) * 0.99f
                                : random.Value(params[i], kType);
    expected_codes[i] = oracle::Quantize(inputs[i], params[i], convention, limits);
    expected_values[i] = oracle::Dequantize(expected_codes[i], params[i]);
  }
  const Guarded values(inputs);
  const Guarded codes(
      AsCodes<Code>(std::vector<std::int32_t>(count + (kIsPacked<Code> ? count % 2 : 0), -1)));
  if (tensor.block == 0) {
    qm::QuantizePerAxis(values, codes, tensor.shape, tensor.axis, scales, zero_points, convention,
                        limits);
    qm::DequantizePerAxis(codes, values, tensor.shape, tensor.axis, scales, zero_points);
  } else {
    qm::QuantizeBlocked(values, codes, tensor.shape, tensor.axis, tensor.block, scales, zero_points,
                        convention, limits);
    qm::DequantizeBlocked(codes, values, tensor.shape, tensor.axis, tensor.block, scales,
                          zero_points);
  }
  INPUTS(convention, kType, limits, has_zero_points, tensor.param_of, params, inputs);
  REQUIRE_SAME(codes, AsCodes<Code>(expected_codes));
  INPUTS(codes);
  REQUIRE_SAME(values, expected_values);
}

template <class Code, class Convention>
void CheckRoundTrips(Convention convention) {
  Random random(9);
  for (std::size_t round = 0; round < 400; ++round) {
    CheckRoundTrip<Code>(random, round, RandomTensor(random), convention, Clamping::AtRandom);
  }
}

/// Narrow limits would hide a wrong parameter, and each shape comes only once. The cases of a shape
/// differ from seed to seed.
template <class Code, class Convention>
void CheckGridRoundTrips(Convention convention, std::size_t seed) {
  Random random(seed);
  std::size_t round = seed;
  for (const Tensor& tensor : TensorGrid()) {
    CheckRoundTrip<Code>(random, round++, tensor, convention, Clamping::ToType);
  }
}

void CheckRanges(Random& random, const Tensor& tensor) {
  CAPTURE(Show(tensor));
  const auto values = random.Many(tensor.param_of.size(), [&] {
    return random.OneIn(200) ? random.Special() : random.Scale() - 0.01f;
  });
  const Guarded ranges{std::vector<qm::Range>(tensor.param_count, {7, 7})};
  if (tensor.block == 0) {
    qm::FindRangePerAxis(Guarded(values), ranges, tensor.shape, tensor.axis);
  } else {
    REQUIRE(qm::BlockCount(tensor.shape, tensor.axis, tensor.block) == tensor.param_count);
    qm::FindRangeBlocked(Guarded(values), ranges, tensor.shape, tensor.axis, tensor.block);
  }
  const auto groups = GroupByParam(tensor, values);
  for (std::size_t param = 0; param < groups.size(); ++param) {
    const std::vector<float>& group = groups[param];
    INPUTS(param, group);
    REQUIRE_SAME(ranges.data()[param], oracle::FindRange(group));
  }
}

}  // namespace

TEST_CASE("Per-axis and blocked quantize and dequantize equal a naive loop") {
  CheckRoundTrips<std::int8_t>(qm::kArmNN);
  CheckRoundTrips<std::uint8_t>(qm::kAclQAsymm8);
  CheckRoundTrips<qm::Int4x2>(qm::kOnnx);
  CheckRoundTrips<qm::UInt4x2>(qm::kXnnpack);
  CheckRoundTrips<std::uint16_t>(qm::kTfLite);
  CheckRoundTrips<std::int32_t>(qm::kPyTorch);
}

TEST_CASE("Quantize and dequantize equal a naive loop on a grid of small shapes") {
  CheckGridRoundTrips<std::int8_t>(qm::kArmNN, 23);
  CheckGridRoundTrips<qm::Int4x2>(qm::kOnnx, 24);
  CheckGridRoundTrips<std::uint16_t>(qm::kTfLite, 25);
}

TEST_CASE("Per-axis and blocked ranges equal a naive loop") {
  Random random(10);
  for (int round = 0; round < 1500; ++round) {
    CAPTURE(round);
    CheckRanges(random, RandomTensor(random));
  }
}

TEST_CASE("Ranges equal a naive loop on a grid of small shapes") {
  Random random(26);
  for (const Tensor& tensor : TensorGrid()) CheckRanges(random, tensor);
}

TEST_CASE("Parameters chosen for a tensor are those of each of its ranges") {
  Random random(11);
  for (int round = 0; round < 300; ++round) {
    const Tensor tensor = RandomTensor(random);
    CAPTURE(round, Show(tensor));
    const auto values = random.Many(tensor.param_of.size(), [&] { return random.Scale() - 1; });
    std::vector<float> scales(tensor.param_count);
    std::vector<float> symmetric_scales(tensor.param_count);
    std::vector<std::int32_t> zero_points(tensor.param_count);
    if (tensor.block == 0) {
      qm::ChooseAsymmetricPerAxis(values, scales, zero_points, tensor.shape, tensor.axis, {0, 15},
                                  qm::kOnnx);
      qm::ChooseSymmetricPerAxis(values, symmetric_scales, {}, tensor.shape, tensor.axis,
                                 {-127, 127});
    } else {
      qm::ChooseAsymmetricBlocked(values, scales, zero_points, tensor.shape, tensor.axis,
                                  tensor.block, {0, 15}, qm::kOnnx);
      qm::ChooseSymmetricBlocked(values, symmetric_scales, {}, tensor.shape, tensor.axis,
                                 tensor.block, {-127, 127});
    }
    const auto groups = GroupByParam(tensor, values);
    for (std::size_t param = 0; param < groups.size(); ++param) {
      const qm::Range range = oracle::FindRange(groups[param]);
      INPUTS(param, range);
      REQUIRE_SAME(qm::QuantizationParams{scales[param], zero_points[param]},
                   qm::ChooseAsymmetric(range, {0, 15}, qm::kOnnx));
      REQUIRE_SAME(symmetric_scales[param], qm::ChooseSymmetric(range, {-127, 127}).scale);
    }
  }
  // Each channel has a scale, though the whole tensor's would overflow.
  float scales[2];
  std::int32_t zero_points[2];
  qm::ChooseAsymmetricPerAxis(std::vector{-3e38f, 3e38f}, scales, zero_points, {2}, 0, {0, 255},
                              qm::kOnnx);
  CHECK(zero_points[0] == 255);
  CHECK(zero_points[1] == 0);
}

// int32 codes with large zero points tell kArmNN from kTfLite, which agree on narrow ones.
TEMPLATE_TEST_CASE("Without a convention, a tensor is quantized with kArmNN", "", std::int8_t,
                   std::int32_t) {
  constexpr qm::Limits kType = qm::LimitsOf<TestType>();
  constexpr std::size_t kRows = 3;
  constexpr std::size_t kWidth = 40;
  Random random(29);
  for (int round = 0; round < 50; ++round) {
    const qm::QuantizationParams params = random.Params(kType);
    const qm::Limits limits = random.LimitsIn(kType);
    const auto values = random.Many(kRows * kWidth, [&] { return random.Value(params, kType); });
    std::vector<std::int32_t> expected;
    for (const float value : values) {
      expected.push_back(oracle::Quantize(value, params, qm::kArmNN, limits));
    }
    const std::vector scales(kRows, params.scale);
    const std::vector zero_points(kRows, params.zero_point);
    std::vector<TestType> per_axis(values.size());
    std::vector<TestType> blocked(values.size());
    qm::QuantizePerAxis(values, per_axis, {kRows, kWidth}, 0, scales, zero_points, limits);
    qm::QuantizeBlocked(values, blocked, {values.size()}, 0, kWidth, scales, zero_points, limits);
    INPUTS(round, params, limits, values);
    REQUIRE_SAME(per_axis, AsCodes<TestType>(expected));
    REQUIRE_SAME(blocked, AsCodes<TestType>(expected));
  }
}
