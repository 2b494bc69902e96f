// Axes and blocks, against a loop that works out each element's parameters from its index.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

struct Tensor {
  std::vector<std::size_t> shape;
  int axis = 0;
  std::size_t block = 0;  // 0 for per axis.
  std::size_t param_count = 0;
  std::vector<std::size_t> param_of;  // For each element.
};

Tensor RandomTensor(Random& random) {
  Tensor tensor;
  std::size_t count = 1;
  for (std::size_t rank = 1 + random.Below(4); rank > 0; --rank) {
    std::size_t size = random.OneIn(40)
                           ? 0
                           : random.Pick({1U, 2U, 3U, 3U, 7U, 8U, 17U, 33U, 64U, 70U, 301U, 531U});
    if (count * size > 6000) size = 1;
    count *= size;
    tensor.shape.insert(
        tensor.shape.begin() + static_cast<std::ptrdiff_t>(random.Below(tensor.shape.size() + 1)),
        size);
  }
  if (random.OneIn(40)) {  // Rows longer than the table in which a kernel keeps its columns.
    tensor.shape = {17, random.Pick({1600U, 1601U})};
    count = tensor.shape[0] * tensor.shape[1];
  }
  const std::size_t rank = tensor.shape.size();
  const std::size_t axis = random.Below(rank);
  tensor.axis = static_cast<int>(axis) - (random.OneIn(2) ? static_cast<int>(rank) : 0);
  tensor.block = random.OneIn(2) ? 0 : random.Pick({1U, 2U, 5U, 16U, 17U, 32U, 257U, 1000U});

  std::vector<std::size_t> param_shape =
      tensor.block == 0 ? std::vector<std::size_t>(rank, 1) : tensor.shape;
  const std::size_t block = std::max<std::size_t>(tensor.block, 1);
  param_shape[axis] = (tensor.shape[axis] + block - 1) / block;
  tensor.param_count = 1;
  for (const std::size_t size : param_shape) tensor.param_count *= size;
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t param = 0;
    std::size_t stride = count;
    for (std::size_t d = 0; d < rank; ++d) {
      stride /= tensor.shape[d];
      const std::size_t index = i / stride % tensor.shape[d];
      param = param * param_shape[d] + (d == axis ? index / block : index % param_shape[d]);
    }
    tensor.param_of.push_back(param);
  }
  return tensor;
}

std::string Describe(const Tensor& tensor) {
  return qm::ShapeString(tensor.shape, qm::DataType::Float32) + ", axis " +
         std::to_string(tensor.axis) + ", block " + std::to_string(tensor.block);
}

std::vector<qm::Range> NaiveRanges(const Tensor& tensor, const std::vector<float>& values) {
  std::vector<std::vector<float>> members(tensor.param_count);
  for (std::size_t i = 0; i < values.size(); ++i) members[tensor.param_of[i]].push_back(values[i]);
  std::vector<qm::Range> ranges(members.size());
  std::transform(members.begin(), members.end(), ranges.begin(), oracle::FindRange);
  return ranges;
}

template <class Code, class Convention>
void CheckRoundTrips(Convention convention) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  Random random(9);
  for (int round = 0; round < 400; ++round) {
    const Tensor tensor = RandomTensor(random);
    const std::size_t count = tensor.param_of.size();
    const Guarded scales(random.Many(tensor.param_count, [&] {
      return random.OneIn(300) ? random.Scale(-149, 127) : random.Scale();
    }));
    const Guarded zero_points(random.Many(random.OneIn(3) ? 0 : tensor.param_count, [&] {
      return random.Params(kType).zero_point / (round % 2 == 0 ? 1 : 200);
    }));
    const qm::Limits limits = random.LimitsIn(kType);
    const Guarded values{std::vector<float>(count)};
    std::vector<std::int32_t> expected_codes;
    std::vector<float> expected_values;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t p = tensor.param_of[i];
      const qm::QuantizationParams params{scales.data()[p],
                                          zero_points.size() == 0 ? 0 : zero_points.data()[p]};
      values.data()[i] =
          round % 3 == 0 ? params.scale * random.Scale(-2, 5) * 0.99f : random.Value(params, kType);
      expected_codes.push_back(oracle::Quantize(values.data()[i], params, convention, limits));
      expected_values.push_back(oracle::Dequantize(expected_codes[i], params));
    }
    const Guarded codes(
        AsCodes<Code>(std::vector<std::int32_t>(count + (kIsPacked<Code> ? count % 2 : 0), -1)));
    if (tensor.block == 0) {
      qm::QuantizePerAxis(values, codes, tensor.shape, tensor.axis, scales, zero_points, convention,
                          limits);
      qm::DequantizePerAxis(codes, values, tensor.shape, tensor.axis, scales, zero_points);
    } else {
      qm::QuantizeBlocked(values, codes, tensor.shape, tensor.axis, tensor.block, scales,
                          zero_points, convention, limits);
      qm::DequantizeBlocked(codes, values, tensor.shape, tensor.axis, tensor.block, scales,
                            zero_points);
    }
    CAPTURE(round, Describe(tensor));
    REQUIRE(FirstDifference(codes.Copy(), AsCodes<Code>(expected_codes)) == kNone);
    REQUIRE(FirstDifference(values.Copy(), expected_values) == kNone);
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

TEST_CASE("Per-axis and blocked ranges equal a naive loop") {
  Random random(10);
  for (int round = 0; round < 1500; ++round) {
    const Tensor tensor = RandomTensor(random);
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
    CAPTURE(round, Describe(tensor));
    REQUIRE(FirstDifference(ranges.Copy(), NaiveRanges(tensor, values)) == kNone);
  }
}

TEST_CASE("Parameters chosen for a tensor are those of each of its ranges") {
  Random random(11);
  for (int round = 0; round < 300; ++round) {
    const Tensor tensor = RandomTensor(random);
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
    const auto ranges = NaiveRanges(tensor, values);
    for (std::size_t p = 0; p < ranges.size(); ++p) {
      const qm::QuantizationParams expected = qm::ChooseAsymmetric(ranges[p], {0, 15}, qm::kOnnx);
      if (scales[p] != expected.scale || zero_points[p] != expected.zero_point ||
          symmetric_scales[p] != qm::ChooseSymmetric(ranges[p], {-127, 127}).scale) {
        FAIL(Describe(tensor) << ", parameter " << p);
      }
    }
  }
  // Each channel has a scale, though the whole tensor's would overflow.
  float scales[2];
  std::int32_t zero_points[2];
  qm::ChooseAsymmetricPerAxis(std::vector{-3e38f, 3e38f}, scales, zero_points, {2}, 0, {0, 255},
                              qm::kOnnx);
  CHECK((zero_points[0] == 255 && zero_points[1] == 0));
}

TEST_CASE("Dynamic quantization is range, choice and quantize, for a tensor or each row") {
  Random random(12);
  for (const std::size_t width : {0U, 1U, 3U, 77U, 300U}) {
    const auto values = random.Many(6 * width, [&] { return random.Scale() - 3; });
    std::vector<float> scales(6);
    std::vector<std::int32_t> zero_points(6);
    auto packed = RoomFor<qm::Int4x2>(values.size());
    CHECK(qm::QuantizeDynamicPerRow(values, packed, scales, zero_points, {2, 3, width},
                                    qm::kOnnx) == 0);
    std::vector<float> symmetric_scales(6);
    std::vector<std::int8_t> symmetric(values.size());
    CHECK(qm::QuantizeDynamicSymmetricPerRow(values, symmetric, symmetric_scales, {}, {6, width}) ==
          0);

    std::vector<std::int32_t> expected;
    std::vector<std::int32_t> expected_symmetric;
    for (std::size_t r = 0; r < 6; ++r) {
      const std::vector<float> row(values.data() + r * width, values.data() + (r + 1) * width);
      const auto params = qm::ChooseAsymmetric(oracle::FindRange(row), {-8, 7}, qm::kOnnx);
      CHECK((scales[r] == params.scale && zero_points[r] == params.zero_point));
      CHECK(symmetric_scales[r] == qm::ChooseSymmetric(oracle::FindRange(row), {-128, 127}).scale);
      for (const float value : row) {
        expected.push_back(oracle::Quantize(value, params, qm::kOnnx, {-8, 7}));
        expected_symmetric.push_back(
            oracle::Quantize(value, {symmetric_scales[r], 0}, qm::kArmNN, {-128, 127}));
      }
      auto row_codes = RoomFor<qm::Int4x2>(width);
      const auto chosen = qm::QuantizeDynamic(row, row_codes, qm::kOnnx);
      CHECK(FirstDifference(&chosen, &params, 1) == kNone);
      CHECK(FirstDifference(row_codes, AsCodes<qm::Int4x2>({expected.data() + r * width,
                                                            expected.data() + (r + 1) * width})) ==
            kNone);
    }
    CHECK(FirstDifference(packed, AsCodes<qm::Int4x2>(expected)) == kNone);
    CHECK(FirstDifference(symmetric, AsCodes<std::int8_t>(expected_symmetric)) == kNone);
  }
}

TEST_CASE("Rows with NaN or infinity are counted, and keep the range of their other values") {
  const std::vector<float> values{0, 127, 5, MinusInfinity(), 254, NaN()};
  std::vector<std::int8_t> codes(6);
  std::vector<float> scales(2);
  CHECK(qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, {2, 3}) == 1);
  CHECK(scales == std::vector<float>{1, 2});
  CHECK(codes == std::vector<std::int8_t>{0, 127, 5, -128, 127, 0});
}
