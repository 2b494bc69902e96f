// Narrow floats as codes, scales and zero points, against a list of each format's values.
#include "support/guarded.hpp"
#include "support/narrow_oracle.hpp"
#include "support/tensors.hpp"

using qm::Overflow;

namespace {

/// Arithmetic on NaN leaves its sign to the CPU; quantmath keeps that of x.
double WithSignOfNaN(double result, double x) {
  return std::isnan(result) ? std::copysign(static_cast<double>(NaN()), x) : result;
}

template <class Code, class Convention>
void CheckTensors(Convention convention) {
  const oracle::Narrow format = oracle::NarrowOf(Code{});
  Random random(102);
  for (int round = 0; round < 250; ++round) {
    const Tensor tensor = RandomTensor(random);
    const Overflow overflow = random.Pick({Overflow::Saturate, Overflow::NonFinite});
    const auto scales = random.Many(tensor.param_count, [&] {
      const float scale = random.OneIn(50)   ? 0
                          : random.OneIn(50) ? random.Scale(-149, 127)
                                             : random.Scale();
      return tensor.block != 0 && random.OneIn(2) ? -scale : scale;
    });
    std::vector<float> inputs;
    std::vector<std::int32_t> expected_codes;
    std::vector<float> expected_values;
    for (const std::size_t p : tensor.param_of) {
      const auto scale = static_cast<double>(scales[p]);
      inputs.push_back(random.OneIn(100) ? random.Special() : NearLevel(random, format, scale));
      const auto x = static_cast<double>(inputs.back());
      double steps = oracle::Single(
          std::is_same_v<Convention, qm::Onnx> ? x / scale : x * oracle::Single(1 / scale));
      if (std::isnan(steps)) steps = x;
      if (scale == 0 || (kIsPacked<Code> && steps == 0)) steps = 0;
      expected_codes.push_back(format.Encode(steps, overflow));
      const double level = format.Decode(expected_codes.back());
      expected_values.push_back(
          static_cast<float>(WithSignOfNaN(oracle::Single(level * scale), level)));
    }
    const Guarded values(inputs);
    const Guarded codes(std::vector(UnitsFor<Code>(inputs.size()), Code{0xFF}));
    if (tensor.block == 0) {
      qm::QuantizePerAxis(values, codes, tensor.shape, tensor.axis, scales, {}, convention,
                          overflow);
      qm::DequantizePerAxis(codes, values, tensor.shape, tensor.axis, scales, {});
    } else {
      qm::QuantizeBlocked(values, codes, tensor.shape, tensor.axis, tensor.block, scales, {},
                          convention, overflow);
      qm::DequantizeBlocked(codes, values, tensor.shape, tensor.axis, tensor.block, scales, {});
    }
    const std::string layout = Show(tensor);
    INPUTS(layout, overflow, scales, inputs);
    REQUIRE_SAME(codes, AsCodes<Code>(expected_codes));
    REQUIRE_SAME(values, expected_values);
  }
}

}  // namespace

TEST_CASE("Tensors of float codes equal a naive loop") {
  CheckTensors<qm::Float8E4M3>(qm::kOnnx);
  CheckTensors<qm::Float8E5M2>(qm::kPyTorch);
  CheckTensors<qm::Float8E4M3Fnuz>(qm::kOnnx);
  CheckTensors<qm::Float4x2>(qm::kOnnx);
  CheckTensors<qm::Float4x2>(qm::kKleidiAI);
}

TEST_CASE("Narrow floats are also values, scales and zero points") {
  const std::vector<qm::Float8E4M3> two_and_minus_four{{0x40}, {0xC8}};
  std::vector<std::int8_t> codes(2);
  qm::QuantizePerAxis(two_and_minus_four, codes, {2}, 0, std::vector<qm::Float8E8M0>{{126}, {128}},
                      {});
  CHECK(codes == std::vector<std::int8_t>{4, -2});
  std::vector<qm::Float8E5M2> narrow(2);
  qm::DequantizeBlocked(codes, narrow, {2}, 0, 1, two_and_minus_four, {});
  CHECK((qm::ToFloat(narrow[0]) == 8 && qm::ToFloat(narrow[1]) == 8));
  CHECK(qm::FindRange(two_and_minus_four).min == -4);

  std::vector<float> values(2, 7);
  const auto with = [&](const auto& zero_points) {
    qm::DequantizePerAxis(two_and_minus_four, values, {2}, 0, {1, 2}, zero_points);
  };
  CHECK_REFUSED("zero_points[1] is 0.5; as a float it must be 0",
                with(std::vector<qm::Float8E4M3>{{0}, {0x30}}));
  CHECK_REFUSED("zero_points[0] is 1; it must be in [0, 0]", with(std::vector{1, 0}));
  CHECK_REFUSED("scales[0] is NaN",
                qm::DequantizePerAxis(codes, values, {2}, 0, qm::Float8E8M0{255}, {}));
  CHECK_REFUSED("zero_point is 1", qm::Quantize<qm::Float8E4M3>(1, 1, 1));
  CHECK_REFUSED("overflow is 2", qm::Quantize(values, narrow, {1, 0}, static_cast<Overflow>(2)));
  CHECK_REFUSED("overflow is 2", qm::Cast(values, narrow, static_cast<Overflow>(2)));
  CHECK_REFUSED("rounding is 3", qm::ToFloat8E8M0(1, static_cast<qm::ExponentRounding>(3)));
  CHECK_REFUSED("range is [1, NaN]", qm::ChooseScale<qm::Float4x2>({1, NaN()}));
  CHECK(qm::ValidateChooseScale({2, 1}) == qm::ErrorCode::BadRange);
  CHECK(qm::Validate<qm::Float4x2>({1, 1}) == qm::ErrorCode::BadZeroPoint);
  CHECK(qm::ValidatePerAxis<qm::Float8E5M2>(2, {2}, 0, {1, 1}, {0, 1}) ==
        qm::ErrorCode::BadZeroPoint);
  CHECK(values == std::vector<float>(2, 7));
  with(std::vector<qm::Float8E4M3>{{0}, {0x80}});
  CHECK(values == std::vector<float>{2, -8});
}

TEST_CASE("Dynamic rows of float codes take ChooseScale") {
  const std::vector<float> values{-896, 3, Infinity(), /**/ 0, 0, 0};
  std::vector<qm::Float8E4M3> codes(6);
  std::vector<float> scales(2);
  std::vector<std::int32_t> zero_points(2, 7);
  CHECK(qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, {2, 3}, qm::kXnnpack,
                                  Overflow::NonFinite) == 1);
  REQUIRE_SAME(scales, std::vector{2.0f, 0x1p-126f});
  REQUIRE_SAME(zero_points, std::vector{0, 0});
  REQUIRE_SAME(codes, AsCodes<qm::Float8E4M3>({0xFE, 0x3C, 0x7F, 0, 0, 0}));
  CHECK(qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, {2, 3}) == 1);
  CHECK(codes[2].bits == 0x7E);
  CHECK_REFUSED("range of values is [-896, inf]", qm::QuantizeDynamic(values, codes));
}
