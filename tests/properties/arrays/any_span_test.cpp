// Values, codes, scales and zero points of types known at run time, against a naive loop.
#include "support/narrow_oracle.hpp"
#include "support/stored.hpp"
#include "support/tensors.hpp"

using qm::AnySpan;
using qm::DataType;

namespace {

template <std::size_t kCount>
DataType OneOf(Random& random, const DataType (&types)[kCount]) {
  return types[random.Below(kCount)];
}

struct Params {
  DataType scale_type, zero_point_type;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;

  [[nodiscard]] qm::QuantizationParams At(std::size_t i) const {
    return {scales[scales.size() == 1 ? 0 : i],
            zero_points.empty() ? 0 : zero_points[zero_points.size() == 1 ? 0 : i]};
  }
};

Params RandomParams(Random& random, const Tensor& tensor, qm::Limits type) {
  Params params{OneOf(random, kValueTypes), OneOf(random, kCodeTypes), {}, {}};
  params.scales = random.Many(random.OneIn(6) ? 1 : tensor.param_count, [&] {
    const float sign = tensor.block != 0 && random.OneIn(2) ? -1 : 1;
    return random.OneIn(30) ? random.Pick({0.0f, -0.0f})
                            : RoundedTo(params.scale_type, sign * random.Scale(-8, 2));
  });
  const qm::Limits stored = qm::LimitsOf(params.zero_point_type);
  const bool one = stored.max > 15 && random.OneIn(5);
  params.zero_points = random.Many(
      random.OneIn(4) ? 0
      : one           ? 1
                      : tensor.param_count,
      [&] { return random.In({std::max(stored.min, type.min), std::min(stored.max, type.max)}); });
  return params;
}

void CheckRoundTrip(Random& random, const Tensor& tensor) {
  const DataType value_type = OneOf(random, kValueTypes);
  const DataType code_type = OneOf(random, kCodeTypes);
  const qm::Limits type = qm::LimitsOf(code_type);
  const Params params = RandomParams(random, tensor, type);
  const std::size_t count = tensor.param_of.size();
  std::vector<float> inputs(count);
  std::vector<std::int32_t> expected_codes(count);
  std::vector<float> expected_values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const qm::QuantizationParams own = params.At(tensor.param_of[i]);
    inputs[i] =
        RoundedTo(value_type, random.Value({own.scale == 0 ? 1 : own.scale, own.zero_point}, type));
    expected_codes[i] = oracle::Quantize(inputs[i], own, qm::kOnnx, type);
    expected_values[i] = oracle::Dequantize(expected_codes[i], own);
  }
  const Stored values = StoreValues(inputs, value_type, random.OneIn(3));
  const Stored codes = StoreCodes(std::vector<std::int32_t>(count, -1), code_type, random.OneIn(3));
  const Stored scales = StoreValues(params.scales, params.scale_type, random.OneIn(3));
  const Stored zero_points =
      StoreCodes(params.zero_points, params.zero_point_type, random.OneIn(3));
  if (tensor.block == 0) {
    qm::QuantizePerAxis(values.Const(), codes.Any(), tensor.shape, tensor.axis, scales.Const(),
                        zero_points.Const(), qm::kOnnx);
    qm::DequantizePerAxis(codes.Const(), values.Any(), tensor.shape, tensor.axis, scales.Const(),
                          zero_points.Const());
  } else {
    qm::QuantizeBlocked(values.Const(), codes.Any(), tensor.shape, tensor.axis, tensor.block,
                        scales.Const(), zero_points.Const(), qm::kOnnx);
    qm::DequantizeBlocked(codes.Const(), values.Any(), tensor.shape, tensor.axis, tensor.block,
                          scales.Const(), zero_points.Const());
  }
  const std::string layout = Show(tensor);
  INPUTS(layout, value_type, code_type, params.scale_type, params.zero_point_type, params.scales,
         params.zero_points, inputs);
  REQUIRE_SAME(codes.Bytes(), StoreCodes(expected_codes, code_type).Bytes());
  REQUIRE_SAME(values.Bytes(), StoreValues(expected_values, value_type).Bytes());
}

}  // namespace

TEST_CASE("Tensors of any types and alignments equal a naive loop") {
  Random random(41);
  for (int round = 0; round < 1500; ++round) CheckRoundTrip(random, RandomTensor(random));
}

TEST_CASE("So do tensors with more parameters, or longer runs, than a strip holds") {
  Random random(42);
  for (int round = 0; round < 4; ++round) {
    for (const std::size_t wide : {63U, 65U, 72U, 257U, 1023U, 1024U, 1025U, 1032U, 2051U}) {
      CheckRoundTrip(random, MakeTensor({3, wide}, 1, 0));
      CheckRoundTrip(random, MakeTensor({3, wide}, 0, 0));
      CheckRoundTrip(random, MakeTensor({5, wide}, 0, 3));
      CheckRoundTrip(random, MakeTensor({2, wide, random.Pick({3U, 16U, 17U})}, 1, 0));
      CheckRoundTrip(random, MakeTensor({2, 18 * wide}, 1, random.Pick({16U, 17U, 1025U, 2048U})));
    }
  }
}

TEST_CASE("Whole arrays of any types equal the formula") {
  Random random(43);
  for (int round = 0; round < 400; ++round) {
    const DataType value_type = OneOf(random, kValueTypes);
    const DataType code_type = OneOf(random, kCodeTypes);
    const qm::Limits limits = random.LimitsIn(qm::LimitsOf(code_type));
    const qm::QuantizationParams params = random.Params(qm::LimitsOf(code_type));
    const auto inputs = random.Many(random.Below(random.Pick({40U, 3000U})), [&] {
      const float value = RoundedTo(value_type, random.Value(params, limits));
      return IsNaN(value) && round % 2 == 0 ? 0 : value;
    });
    std::vector<std::int32_t> expected_codes;
    std::vector<float> expected_values;
    for (const float value : inputs) {
      expected_codes.push_back(oracle::Quantize(value, params, qm::kOnnx, limits));
      expected_values.push_back(oracle::Dequantize(expected_codes.back(), params));
    }
    const Stored values = StoreValues(inputs, value_type, random.OneIn(2));
    const Stored codes =
        StoreCodes(std::vector<std::int32_t>(inputs.size(), -1), code_type, random.OneIn(2));
    INPUTS(value_type, code_type, params, limits, inputs);
    REQUIRE_SAME(qm::FindRange(values.Const()), oracle::FindRange(inputs));

    const DataType cast_type = OneOf(random, kValueTypes);
    const Stored cast = StoreValues(std::vector<float>(inputs.size()), cast_type, random.OneIn(2));
    qm::Cast(values.Const(), cast.Any());
    REQUIRE_SAME(cast.Bytes(), StoreValues(inputs, cast_type).Bytes());

    qm::Quantize(values.Const(), codes.Any(), params.scale, params.zero_point, qm::kOnnx, limits);
    REQUIRE_SAME(codes.Bytes(), StoreCodes(expected_codes, code_type).Bytes());
    qm::Dequantize(codes.Const(), values.Any(), params.scale, params.zero_point);
    REQUIRE_SAME(values.Bytes(), StoreValues(expected_values, value_type).Bytes());
  }
}

TEST_CASE("An AnySpan mixes with typed arrays, and may be replaced in place") {
  std::vector<qm::Float16> halves(2500, qm::ToFloat16(-2.5f));
  std::vector<qm::Int4x2> packed(1250);
  qm::Quantize(AnySpan(halves.data(), 2499, DataType::Float16), packed, {1, 0}, qm::kOnnx);
  CHECK((packed[0].bits == 0xEE && packed[1249].bits == 0x0E));
  qm::Dequantize(AnySpan(packed.data(), 2500, DataType::QSymmS4), halves, {3, 0});
  CHECK((qm::ToFloat(halves[2498]) == -6 && qm::ToFloat(halves[2499]) == 0));

  const AnySpan shorts(halves.data(), 2500, DataType::QSymmS16);
  qm::Quantize(halves, shorts, {1, 0}, qm::kOnnx, {-5, 5});
  CHECK((halves[0].bits == 0xFFFB && halves[2498].bits == 0xFFFB));
  qm::Dequantize(shorts, halves, {2, 0});
  qm::Cast(halves, AnySpan(halves.data(), 2500, DataType::BFloat16));
  CHECK((halves[0].bits == 0xC120 && halves[2498].bits == 0xC120));
}

TEST_CASE("An AnySpan of each narrow float is that type") {
  Random random(44);
  const auto check = [&](DataType type, auto code) {
    const oracle::Narrow format = oracle::NarrowOf(code);
    const auto inputs = random.Many(2501, [&] { return NearLevel(random, format, 4); });
    std::vector<std::int32_t> expected;
    std::vector<float> levels;
    for (const float value : inputs) {
      expected.push_back(format.Encode(
          value == 0 && kIsPacked<decltype(code)> ? 0 : static_cast<double>(value) / 4,
          qm::Overflow::NonFinite));
      levels.push_back(static_cast<float>(format.Decode(expected.back())));
    }
    auto codes = RoomFor<decltype(code)>(inputs.size());
    const AnySpan any(codes.data(), inputs.size(), type);
    std::vector<float> values(inputs.size());
    qm::Quantize(AnySpan(inputs.data(), inputs.size(), DataType::Float32), any, {4, 0}, qm::kOnnx,
                 qm::Overflow::NonFinite);
    INPUTS(type, inputs);
    REQUIRE_SAME(codes, AsCodes<decltype(code)>(expected));
    qm::Dequantize(any, AnySpan(values.data(), values.size(), DataType::Float32), {1, 0});
    REQUIRE_SAME(values, levels);
    qm::Cast(any, values);
    REQUIRE_SAME(values, levels);
    REQUIRE_SAME(qm::FindRange(any), oracle::FindRange(levels));
  };
  check(DataType::Float8E4M3, qm::Float8E4M3{});
  check(DataType::Float8E5M2, qm::Float8E5M2{});
  check(DataType::Float8E4M3Fnuz, qm::Float8E4M3Fnuz{});
  check(DataType::Float8E5M2Fnuz, qm::Float8E5M2Fnuz{});
  check(DataType::Float6E2M3, qm::Float6E2M3{});
  check(DataType::Float6E3M2, qm::Float6E3M2{});
  check(DataType::Float4E2M1, qm::Float4x2{});
}
