// The forms that arguments may take, types at run time, messages, and the absence of allocation.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <tuple>

#include "support/random.hpp"
#include "support/report.hpp"

namespace {

std::size_t allocations = 0;

template <class ZeroPoint, class = void>
constexpr bool kTakesZeroPoint = false;
template <class ZeroPoint>
constexpr bool
    kTakesZeroPoint<ZeroPoint, decltype(void(qm::Quantize<std::int8_t>(1, 1, ZeroPoint{})))> = true;
static_assert(kTakesZeroPoint<int> && kTakesZeroPoint<std::uint8_t> && !kTakesZeroPoint<float>);

}  // namespace

// An engine whose own functions have the names of ours. None may be called.
namespace engine {

template <class T>
struct Buffer : std::vector<T> {
  using std::vector<T>::vector;
};
void Input(const Buffer<int>&) = delete;
void Input(const Buffer<qm::FixedPointMultiplier>&) = delete;
void Output(Buffer<float>&) = delete;
void FindRange(const Buffer<float>&) = delete;
void Quantize(const Buffer<float>&, Buffer<std::int8_t>&, qm::QuantizationParams, qm::ArmNN,
              qm::Limits = {}) = delete;

/// Uses a scheme after main has returned; a destroyed one would abort the program.
const struct UsesSchemeAtExit {
  ~UsesSchemeAtExit() {  // NOLINT(bugprone-exception-escape)
    if (qm::SchemeFor(qm::DataType::QAsymmU8).NumBits() != 8) std::abort();
  }
} kUsesSchemeAtExit{};

}  // namespace engine

TEST_CASE("An engine's own functions do not replace the library's") {
  const engine::Buffer<float> values{0, 255};
  engine::Buffer<std::int8_t> codes(2);
  engine::Buffer<float> scales(1);
  CHECK(qm::QuantizeDynamic(values, codes).scale == 1);
  qm::Quantize(values, codes, {5, 0});
  qm::ChooseSymmetricPerAxis(values, scales, {}, engine::Buffer<int>{1, 2}, 0, {-5, 5});
  CHECK(codes[1] == 51);
  CHECK(scales[0] == 51);
  CHECK(qm::ValidateMultipliers(engine::Buffer<qm::FixedPointMultiplier>(2)) == qm::ErrorCode::Ok);
}

// Counts allocations. Catch2 also uses the nothrow form, and a sanitizer wants the pairs to match.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size + 1);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

TEST_CASE("Array functions allocate nothing") {
  const std::size_t at_start = allocations;
  std::vector<float> values(3000, 1);
  std::vector<std::int8_t> codes(3000);
  std::vector<std::int32_t> sums(3000);
  float scales[3];
  qm::FixedPointMultiplier multipliers[3];
  const std::size_t before = allocations;
  qm::Dequantize(codes, values, qm::QuantizeDynamic(values, codes));
  qm::ChooseSymmetricPerAxis(values, scales, {}, {1000, 3}, 1, {-127, 127});
  qm::QuantizePerAxis(values, codes, {1000, 3}, 1, scales, {});
  qm::QuantizeMultipliers(1, scales, 1, multipliers);
  qm::RequantizePerChannel(sums, codes, multipliers, {1, 2, 3}, 0);
  const std::size_t after = allocations;
  CHECK(before > at_start);
  CHECK(after == before);
}

TEST_CASE("Any contiguous range is an array, and any integers a shape") {
  const float c_array[] = {1, -200, 3, 4};
  const std::vector<std::int8_t> expected{1, -127, 3, 4};
  std::vector<std::int8_t> codes(4);
  qm::Quantize(c_array, codes, {1, 0}, {-127, 127});
  CHECK(codes == expected);
  std::array<float, 4> values{};
  qm::Dequantize(qm::Span(codes.data(), 4), qm::Span(values.data(), 4), {2, 0});
  CHECK(values[1] == -254);

  const std::size_t rows = 2;
  const int columns = 2;
  const auto check = [&](const auto& shape) {
    codes.assign(4, 0);
    qm::QuantizePerAxis(values, codes, shape, 0, {2, 2}, {0, 0}, {-127, 127});
    CHECK(codes == expected);
  };
  check(std::vector<std::int64_t>{2, 2});
  check(std::array<std::uint8_t, 3>{2, 1, 2});
  qm::QuantizePerAxis(values, codes, {rows, columns}, -2, {2, 1}, {});
  CHECK(codes[3] == 8);
  CHECK(qm::Quantize<std::int8_t>(-200, {1, 0}, {-127, 127}) == -127);
  CHECK(qm::Validate({1 << 30, 31}) == qm::ErrorCode::BadMultiplier);
}

TEST_CASE("An output may replace an input of the same element size") {
  std::vector<float> values(45, 2.5f);
  const qm::Span codes(reinterpret_cast<std::int32_t*>(values.data()), values.size());
  qm::Quantize(values, codes, {1, 0});
  CHECK(Bits(values[0]) == 3);
  CHECK(Bits(values[44]) == 3);
  qm::Dequantize(codes, values, {2, 1});
  CHECK(values == std::vector<float>(45, 4));
}

TEST_CASE("Types have names in any letter case") {
  using qm::DataType;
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

TEST_CASE("Every quantized type has its scheme") {
  using qm::DataType;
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

TEST_CASE("A message names the argument, its value and what is allowed") {
  std::vector<float> values(3000);
  std::vector<std::int8_t> codes(3000);
  std::vector<float> scales(3000, 1);
  std::vector<std::int32_t> sums(3000);
  CHECK_REFUSED("scale is -0.5; it must be finite and positive",
                qm::Quantize(values, codes, {-0.5f, 0}));
  CHECK_REFUSED("zero_point is 128; it must be in [-128, 127]",
                qm::Dequantize(codes, values, {1, 128}));
  CHECK_REFUSED("limits are [5, 4]", qm::Quantize(values, codes, {1, 0}, {5, 4}));
  CHECK_REFUSED("codes has size 7; it must have size 3000",
                qm::Quantize(values, qm::Span(codes.data(), 7), {1, 0}));
  CHECK_REFUSED("overlap",
                qm::Requantize(qm::Span(sums.data(), 9), qm::Span(&sums[1], 9), {1, 0}, 0));
  CHECK_REFUSED("values is a null pointer", qm::FindRange(qm::Span<float>(nullptr, 3)));
  CHECK_REFUSED("axis is -3; for a shape of rank 2",
                qm::QuantizePerAxis(values, codes, {1, 3000}, -3, scales, {}));
  CHECK_REFUSED("shape[0] is -1", qm::QuantizePerAxis(values, codes, {-1, 3000}, 1, scales, {}));
  CHECK_REFUSED("overflow",
                qm::QuantizePerAxis(values, codes, {INT64_MAX / 2, 3000}, 1, scales, {}));
  CHECK_REFUSED("size 6000 to match the shape",
                qm::QuantizePerAxis(values, codes, {2, 3000}, 1, scales, {}));
  CHECK_REFUSED("block_size is 0", qm::QuantizeBlocked(values, codes, {3000}, 0, 0, scales, {}));
  CHECK_REFUSED("block_size is -32", qm::BlockCount({3000}, 0, -32));
  sums[2500] = 300;
  CHECK_REFUSED("zero_points[2500] is 300",
                qm::QuantizePerAxis(values, codes, {3000}, 0, scales, sums));
  scales[2718] = NaN();
  CHECK_REFUSED("scales[2718] is NaN", qm::QuantizePerAxis(values, codes, {3000}, 0, scales, {}));
  CHECK_REFUSED("range of channel 2718 is [NaN, NaN]",
                qm::ChooseSymmetricPerAxis(scales, values, {}, {3000}, 0, {-7, 7}));
  const std::vector<qm::FixedPointMultiplier> multipliers{{1, 0}, {1, 31}};
  CHECK_REFUSED("shift of channel 1 is 31; it must be in [-31, 30]",
                qm::RequantizePerChannel(sums, codes, multipliers, {}, 0));
  std::size_t bad = 0;
  REQUIRE_SAME(qm::ValidateMultipliers(multipliers, 0, &bad), qm::ErrorCode::BadMultiplier);
  CHECK(bad == 1);
  REQUIRE_SAME(qm::ValidatePerAxis<std::int8_t>(3000, {3000}, 0, scales, {}, &bad),
               qm::ErrorCode::BadScale);
  CHECK(bad == 2718);
  CHECK(std::string(qm::ErrorMessage(qm::ErrorCode::BadScale)).find("scale") != std::string::npos);
}

TEST_CASE("Numbers in messages read as printf's") {
  struct Case {
    const char* name;
    int lowest, highest;
  };
  constexpr Case kCases[] = {{"any exponent", -149, 127},
                             {"around the change of notation", -20, 25}};
  Random random(21);
  for (std::size_t round = 0; round < 2000; ++round) {
    const Case& sort = InTurn(kCases, round);
    const float scale = -random.Scale(sort.lowest, sort.highest);
    const std::string message = Refusal([&] { return qm::Quantize<std::int8_t>(0, scale, 0); });
    const double printed = std::strtod(message.c_str() + message.find('-'), nullptr);
    char text[40];
    std::snprintf(text, sizeof(text), " %g;", printed);
    const std::string expected = text;
    INPUTS(sort.name, scale, message, expected);
    REQUIRE_HOLDS(std::fabs(printed / static_cast<double>(scale) - 1) <= 5.1e-6);
    REQUIRE_HOLDS(message.find(expected) != std::string::npos);
  }
  SUCCEED();
}
