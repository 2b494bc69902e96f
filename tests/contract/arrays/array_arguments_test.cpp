// The forms that arrays may take, those that are refused, and the absence of allocation.
#include <array>
#include <cstdlib>
#include <new>

#include "support/report.hpp"

using qm::AnySpan;
using qm::DataType;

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

TEST_CASE("Cast and FakeQuantize refuse bad arguments") {
  std::vector<float> values(4, 1.5f);
  std::vector<qm::Float16> halves(3);
  CHECK_REFUSED("out has size 3", qm::Cast(values, halves));
  CHECK_REFUSED("overlap", qm::Cast(qm::Span(values.data(), 3), qm::Span(&values[1], 3)));
  CHECK_REFUSED("scale is 0", qm::FakeQuantize(values, values, {0, 0}, qm::kOnnx, {0, 7}));
  CHECK_REFUSED("limits are [7, 0]", qm::FakeQuantize(values, values, {1, 0}, qm::kOnnx, {7, 0}));
  CHECK_REFUSED("limits are [0, 65536]",
                qm::FakeQuantize(values, values, {1, 0}, qm::kKleidiAI, {0, 65536}));
  CHECK_REFUSED("zero_point is -1",
                qm::FakeQuantize(values, values, {1, -1}, qm::kAclQAsymm8, {0, 7}));
  CHECK(values == std::vector<float>(4, 1.5f));
}

TEST_CASE("An AnySpan that does not fit is refused, and nothing is written") {
  std::vector<float> memory(8, 1);
  std::vector<std::int8_t> bytes(8, 7);
  const auto floats = [&](DataType type, std::size_t count = 4) {
    return AnySpan(memory.data(), count, type);
  };
  const auto codes = [&](DataType type, std::size_t count = 4) {
    return AnySpan(bytes.data(), count, type);
  };
  const AnySpan values = floats(DataType::Float32);
  const AnySpan int8 = codes(DataType::QAsymmS8);
  const AnySpan constant(static_cast<const void*>(bytes.data()), 4, DataType::QAsymmS8);
  const AnySpan constant_values(static_cast<const void*>(memory.data()), 4, DataType::Float32);
  const auto unknown = static_cast<DataType>(99);

  CHECK_REFUSED("values has type Int32",
                qm::Quantize(floats(DataType::Int32), int8, {1, 0}, qm::kOnnx));
  CHECK_REFUSED("values has type QAsymmS8", qm::FindRange(int8));
  CHECK_REFUSED("values has type unknown", qm::Dequantize(int8, floats(unknown), {1, 0}));
  CHECK_REFUSED("out has type Boolean", qm::Cast(values, codes(DataType::Boolean)));
  CHECK_REFUSED("type of codes is Float16",
                qm::Quantize(values, codes(DataType::Float16), {1, 0}, qm::kOnnx));
  CHECK_REFUSED("type of codes is Float8E8M0",
                qm::Dequantize(codes(DataType::Float8E8M0), values, {1, 0}));
  CHECK_REFUSED("out has type Float8E8M0", qm::Cast(values, codes(DataType::Float8E8M0)));
  CHECK_REFUSED("scales has type Float8E5M2",
                qm::DequantizePerAxis(int8, values, {4}, 0, codes(DataType::Float8E5M2), {}));
  CHECK_REFUSED("float codes take an Overflow",
                qm::Quantize(values, codes(DataType::Float8E4M3), {1, 0}, qm::kOnnx, {0, 0}));
  CHECK_REFUSED("in place of an Overflow",
                qm::Quantize(values, int8, {1, 0}, qm::kOnnx, qm::Overflow::Saturate));
  CHECK_REFUSED("DataType is 99", qm::Dequantize(codes(unknown), values, {1, 0}));
  CHECK_REFUSED("values has type UInt32",
                qm::QuantizePerAxis(floats(DataType::UInt32), int8, {4}, 0, {1}, {}, qm::kOnnx));
  CHECK_REFUSED("values has type UInt32",
                qm::DequantizePerAxis(int8, floats(DataType::UInt32), {4}, 0, {1}, {}));
  CHECK_REFUSED("codes is an AnySpan of const", qm::Quantize(values, constant, {1, 0}, qm::kOnnx));
  CHECK_REFUSED("codes is an AnySpan of const",
                qm::QuantizeBlocked(values, constant, {4}, 0, 2, {1}, {}, qm::kOnnx));
  CHECK_REFUSED("values is an AnySpan of const", qm::Dequantize(int8, constant_values, {1, 0}));
  CHECK_REFUSED("out is an AnySpan of const", qm::Cast(values, constant_values));
  CHECK_REFUSED("it must be uint8", qm::Quantize(values, int8, {1, 0}, qm::kAclQAsymm8));
  CHECK_REFUSED("zero_point is 8; it must be in [-8, 7]",
                qm::Quantize(values, codes(DataType::QSymmS4), {1, 8}, qm::kOnnx));
  CHECK_REFUSED("limits are [0, 255]", qm::Quantize(values, int8, {1, 0}, qm::kOnnx, {0, 255}));
  CHECK_REFUSED("limits are",
                qm::Quantize(values, int8, {1, 0}, qm::kOnnx, qm::LimitsOf<std::int32_t>()));
  CHECK_REFUSED("codes has size 2; it must have size 4",
                qm::Quantize(values, codes(DataType::QSymmS4, 2), {1, 0}, qm::kOnnx));
  CHECK_REFUSED("null pointer", qm::FindRange(AnySpan(nullptr, 4, DataType::Float16)));
  CHECK_REFUSED("overlap", qm::Quantize(values, floats(DataType::QAsymmS8), {1, 0}, qm::kOnnx));
  CHECK_REFUSED(
      "scales and codes overlap",
      qm::QuantizePerAxis(values, int8, {4}, 0, codes(DataType::Float16, 1), {}, qm::kOnnx));
  CHECK_REFUSED("scales has type Int32",
                qm::DequantizePerAxis(int8, values, {4}, 0, codes(DataType::Int32, 1), {}));
  CHECK_REFUSED("zero_points has type Float16",
                qm::DequantizePerAxis(int8, values, {4}, 0, {1}, codes(DataType::Float16, 1)));
  CHECK(memory == std::vector<float>(8, 1));
  CHECK(bytes == std::vector<std::int8_t>(8, 7));

  qm::DequantizePerAxis(int8, values, {4}, 0, {2}, AnySpan());
  CHECK(memory[3] == 14);
  qm::Quantize(AnySpan(), AnySpan(nullptr, 0, DataType::QSymmS4), {1, 0}, qm::kOnnx);
}
