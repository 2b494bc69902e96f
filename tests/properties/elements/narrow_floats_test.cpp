// Narrow floats as values, codes and scales, and 2-bit codes, against a list of each format's
// values.
#include "support/guarded.hpp"
#include "support/narrow_oracle.hpp"
#include "support/tensors.hpp"

using qm::DataType;
using qm::Overflow;

namespace {

static_assert(qm::ToFloat(qm::ToNarrow<qm::Float8E4M3>(17)) == 16);
static_assert(qm::ToFloat(qm::ToFloat8E8M0(-3, qm::ExponentRounding::Nearest)) == 4);
static_assert(
    qm::Dequantize(qm::Quantize<qm::Float6E3M2>(100, qm::ChooseScale<qm::Float6E3M2>({-56, 1})), 2,
                   0) == 56);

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

TEST_CASE("Tensors of float codes equal a naive loop") {
  CheckTensors<qm::Float8E4M3>(qm::kOnnx);
  CheckTensors<qm::Float8E5M2>(qm::kPyTorch);
  CheckTensors<qm::Float8E4M3Fnuz>(qm::kOnnx);
  CheckTensors<qm::Float4x2>(qm::kOnnx);
  CheckTensors<qm::Float4x2>(qm::kKleidiAI);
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

TEST_CASE("The new types have names, and the 2-bit ones schemes") {
  const std::pair<const char*, DataType> names[] = {{"float", DataType::Float32},
                                                    {"FLOAT8E4M3FN", DataType::Float8E4M3},
                                                    {"float8e4m3fnuz", DataType::Float8E4M3Fnuz},
                                                    {"f8e5m2", DataType::Float8E5M2},
                                                    {"float8e5m2fnuz", DataType::Float8E5M2Fnuz},
                                                    {"float8e8m0", DataType::Float8E8M0},
                                                    {"f6e2m3", DataType::Float6E2M3},
                                                    {"f6e3m2", DataType::Float6E3M2},
                                                    {"float4e2m1", DataType::Float4E2M1},
                                                    {"int2", DataType::QSymmS2},
                                                    {"UINT2", DataType::QAsymmU2}};
  for (const auto& name : names) {
    INPUTS(name.first);
    REQUIRE_SAME(qm::ParseDataType(name.first), name.second);
  }
  CHECK(qm::ShapeString({2}, DataType::Float8E4M3) + qm::ShapeString({2}, DataType::QSymmS2) ==
        "2_f8e4m32_qi2");
  REQUIRE_SAME(qm::SchemeFor(DataType::QAsymmU2).ComputeScheme(-1, 2),
               qm::QuantizationParams{1, 1});
  REQUIRE_SAME(qm::SchemeFor(DataType::QSymmS2).ComputeScheme(-3, 2), qm::QuantizationParams{3, 0});
  CHECK_REFUSED("holds no integer codes", qm::LimitsOf(DataType::Float8E4M3));
  CHECK_REFUSED("no scheme", qm::SchemeFor(DataType::Float4E2M1).NumBits());

  std::vector<qm::Int2x4> packed(1);
  CHECK_REFUSED("codes[1] is 2; it must be in [-2, 1]",
                qm::Pack(std::vector<std::int8_t>{1, 2}, packed));
  CHECK(qm::ValidatePack<qm::Int2x4>(std::vector<std::int8_t>{1, 2}) == qm::ErrorCode::BadCode);
  CHECK(qm::ValidatePack(std::vector<qm::Float4E2M1>{{15}, {16}}) == qm::ErrorCode::BadCode);
}
