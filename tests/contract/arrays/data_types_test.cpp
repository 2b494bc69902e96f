// Types that are known at run time: their names, schemes and pairings.
#include <tuple>

#include "support/report.hpp"

using qm::DataType;

TEST_CASE("Types have names in any letter case") {
  const std::pair<const char*, DataType> names[] = {
      {"uint8", DataType::QAsymmU8}, {"INT8", DataType::QAsymmS8},
      {"qi8", DataType::QAsymmS8},   {"qsymms8", DataType::QSymmS8},
      {"Int16", DataType::QSymmS16}, {"uint16", DataType::QAsymmU16},
      {"int32", DataType::Int32},    {"int4", DataType::QSymmS4},
      {"QU4", DataType::QAsymmU4},   {"float32", DataType::Float32},
      {"BF16", DataType::BFloat16},  {"bool", DataType::Boolean}};
  for (const auto& name : names) {
    INPUTS(name.first);
    REQUIRE_SAME(qm::ParseDataType(name.first), name.second);
  }
  std::string suffixes;
  for (int type = 0; type < 13; ++type) {
    suffixes += qm::ShapeString({7}, static_cast<DataType>(type));
  }
  CHECK(suffixes == "7_f327_f167_bf167_bool7_i327_u327_qu87_qi87_qi87_qi167_qu167_qu47_qi4");
  CHECK(qm::ShapeString({1, 224, 224, 3}, DataType::QAsymmU8) == "1x224x224x3_qu8");
  CHECK(qm::ShapeString({}, DataType::Float32) == "scalar_f32");
  CHECK(qm::ShapeString({-1, 0}, DataType::Float32) == "-1x0_f32");
  CHECK(qm::Quantize(-200, 1, 0, DataType::QSymmS8) == -128);
  CHECK_REFUSED("\"int\"; it must be uint8, int8", qm::ParseDataType("int"));
  CHECK_REFUSED("Float32, which holds no codes; it must be uint8", qm::Quantize(1, 1, 0, "f32"));
  CHECK_REFUSED("code is 256; it must be in [0, 255]", qm::Dequantize(256, 1, 0, "uint8"));
  CHECK_REFUSED("kAclQAsymm8", qm::Quantize(1, 1, 0, "int8", qm::kAclQAsymm8));
}

TEST_CASE("Types have the names of safetensors and of PyTorch, where a count means the same") {
  const std::pair<const char*, DataType> names[] = {{"U8", DataType::QAsymmU8},
                                                    {"I8", DataType::QAsymmS8},
                                                    {"U16", DataType::QAsymmU16},
                                                    {"I16", DataType::QSymmS16},
                                                    {"I32", DataType::Int32},
                                                    {"U32", DataType::UInt32},
                                                    {"F4", DataType::Float4E2M1},
                                                    {"F8_E4M3", DataType::Float8E4M3},
                                                    {"F8_E4M3FNUZ", DataType::Float8E4M3Fnuz},
                                                    {"f8_e5m2", DataType::Float8E5M2},
                                                    {"F8_E5M2FNUZ", DataType::Float8E5M2Fnuz},
                                                    {"F8_E8M0", DataType::Float8E8M0},
                                                    {"float8_e4m3fn", DataType::Float8E4M3},
                                                    {"float8_e4m3fnuz", DataType::Float8E4M3Fnuz},
                                                    {"float8_e5m2", DataType::Float8E5M2},
                                                    {"float8_e5m2fnuz", DataType::Float8E5M2Fnuz},
                                                    {"float8_e8m0fnu", DataType::Float8E8M0}};
  for (const auto& name : names) {
    INPUTS(name.first);
    REQUIRE_SAME(qm::ParseDataType(name.first), name.second);
  }
  CHECK_REFUSED("four codes into three bytes", qm::ParseDataType("F6_E2M3"));
  CHECK_REFUSED("four codes into three bytes", qm::ParseDataType("F6_E3M2"));
  CHECK_REFUSED("counts pairs", qm::ParseDataType("float4_e2m1fn_x2"));
}

TEST_CASE("Every quantized type has its scheme") {
  const std::tuple<DataType, int, double, int> schemes[] = {{DataType::QAsymmU8, 8, 255, 255},
                                                            {DataType::QAsymmS8, 8, 255, 127},
                                                            {DataType::QSymmS8, 8, 127, 0},
                                                            {DataType::QSymmS16, 16, 32767, 0},
                                                            {DataType::QAsymmU16, 16, 65535, 65535},
                                                            {DataType::QAsymmU4, 4, 15, 15},
                                                            {DataType::QSymmS4, 4, 7, 0}};
  for (const auto& [type, bits, steps, zero_point] : schemes) {
    const qm::IQuantizationScheme& scheme = qm::SchemeFor(type);
    const qm::QuantizationParams params = scheme.ComputeScheme(-steps, 0);
    INPUTS(type, steps);
    REQUIRE_SAME(scheme.GetDataType(), type);
    REQUIRE_SAME(scheme.NumBits(), bits);
    REQUIRE_SAME(params, qm::QuantizationParams{1, zero_point});
  }
  CHECK(qm::QSymm16QuantizationScheme().NumBits() == 16);
  CHECK_REFUSED("Int32, which has no scheme", qm::SchemeFor(DataType::Int32).NumBits());
}

TEST_CASE("A QuantType pairs activations with weights") {
  const char* const activations[] = {"QAsymmS8", "QAsymmU8", "QSymmS16", "QAsymmU8",
                                     "QAsymmS8", "QAsymmS8", "QSymmS16"};
  const char* const weights[] = {"QSymmS8", "QAsymmU8", "QSymmS16", "QAsymmU8",
                                 "QSymmS8", "QSymmS4",  "QSymmS8"};
  for (int i = 0; i < 7; ++i) {
    const auto pairing = static_cast<qm::QuantType>(i + 1);
    INPUTS(pairing, activations[i], weights[i]);
    // No pairing has Boolean, so it stands for none.
    REQUIRE_SAME(qm::ActivationType(pairing).value_or(qm::DataType::Boolean),
                 qm::ParseDataType(activations[i]));
    REQUIRE_SAME(qm::WeightType(pairing).value_or(qm::DataType::Boolean),
                 qm::ParseDataType(weights[i]));
  }
  CHECK_FALSE(qm::ActivationType(qm::QuantType::Unknown).has_value());
  CHECK_FALSE(qm::WeightType(qm::QuantType::Unknown).has_value());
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
