// Calls that look right to a newcomer: braces, wider numbers, and what published models hold. Each
// gives the right answer or an error. toolchains/misuse.sh has those that must not compile.
#include <cmath>

#include "support/report.hpp"

using Floats = std::vector<float>;

namespace {

using Int8s = std::vector<std::int8_t>;
using Ints = std::vector<std::int32_t>;
constexpr qm::QuantizationParams kUnit{1, 0};
constexpr std::int64_t kWide = 3'000'000'000;

}  // namespace

TEST_CASE("Empty braces as limits are the whole type, and {0, 0} is one code") {
  const Floats values{-1, 0.2f, 0.7f, 1.5f};
  const Ints sums{-10, 2, 7, 15};
  const Int8s expected{-10, 2, 7, 15};
  const Int8s zeros(4);
  const qm::QuantizationParams params{0.1f, 0};
  const qm::FixedPointMultiplier one{1 << 30, 1};
  Int8s codes(4);
  const qm::AnySpan any(codes.data(), 4, qm::DataType::QAsymmS8);
#define CHECK_WRITES(result, ...)                                  \
  __VA_ARGS__;                                                     \
  CHECK(std::equal(codes.begin(), codes.end(), (result).begin())); \
  std::fill(codes.begin(), codes.end(), 99)
  CHECK_WRITES(expected, qm::QuantizePerAxis(values, codes, {2, 2}, 0, {0.1f, 0.1f}, {}, {}));
  CHECK_WRITES(zeros, qm::QuantizePerAxis(values, codes, {2, 2}, 0, {0.1f, 0.1f}, {}, {0, 0}));
  CHECK_WRITES(expected, qm::QuantizeBlocked(values, any, {4}, 0, 2, 0.1f, {}, qm::kOnnx, {}));
  CHECK_WRITES(zeros, qm::Quantize(values, any, params, {0, 0}));
  CHECK_WRITES(expected, qm::Quantize(values, codes, params, {}));
  CHECK_WRITES(expected, qm::Quantize(values, codes, 0.1f, 0, qm::kTfLite, {}));
  CHECK_WRITES(expected, qm::Requantize(sums, codes, one, 0, {}));
  CHECK_WRITES(expected, qm::RequantizePerChannel(sums, codes, one, {}, 0, {}));
  CHECK_WRITES(expected, qm::RequantizePerAxis(sums, codes, {2, 2}, 0, one, {}, 0, {}));
  CHECK_WRITES(expected, qm::ConvertQuantized(expected, codes, kUnit, kUnit, {}));
  CHECK_WRITES(expected, qm::Add(expected, zeros, codes, kUnit, kUnit, kUnit, {}));
#undef CHECK_WRITES

  const qm::Requantizer<std::int8_t> requantizer(one, {}, 0, {});
  CHECK(requantizer.Apply(sums.data(), 4, codes.data(), 4, 1, 4) == qm::ErrorCode::Ok);
  CHECK(codes == expected);
  CHECK(qm::Quantize<std::int8_t>(-200, 1, 0, {}) == -128);
  CHECK_REFUSED("limits are [100, ", qm::Quantize<std::int8_t>(50, params, {100}));
  CHECK(qm::ops::SquaredDifference<std::int8_t>(kUnit, kUnit, kUnit, {})(5, 2) == 9);
  CHECK(qm::ExplainCodes(values, expected, params, {})[0].mismatches == 0);
  float scale[1];
  CHECK(qm::QuantizeDynamicSymmetricPerRow(values, codes, scale, {}, {4}, qm::kArmNN, {}) == 0);
  CHECK(codes[3] == 127);
}

TEST_CASE("A sum of 64 bits gives the right mean") {
  const std::int64_t sum = kWide;
  CHECK(qm::RoundingDivide(sum, 100000) == 30000);
  CHECK(qm::RoundingDivide(-sum - 50000, 100000) == -30001);
  CHECK(qm::RoundingDivide(-sum - 49999, 100000) == -30000);
  CHECK(qm::RoundingDivide(static_cast<std::uint32_t>(sum), 100000) == 30000);
  CHECK(qm::ops::Mean<std::int16_t>(kUnit, kUnit, 100000)(sum) == 30000);
  CHECK(qm::ops::Mean<std::int16_t>(kUnit, kUnit, 100000)(-sum) == -30000);
  CHECK_REFUSED("sum / count is 3000000000; it must fit int32_t", qm::RoundingDivide(sum, 1));
  CHECK_REFUSED("no codes add up", qm::ops::Mean<std::int8_t>({1, 5}, kUnit, 9)(INT64_MIN));
}

TEST_CASE("No integer argument is narrowed") {
  const std::int64_t wraps_to_one = (std::int64_t{1} << 32) + 1;
  const qm::tosa::Scale half{1 << 30, 31};
  const char* too_wide = "is 4294967297; it must fit";
  CHECK_REFUSED(too_wide, qm::SaturatingRoundingDoublingHighMul(wraps_to_one, 1));
  CHECK_REFUSED(too_wide, qm::RoundingDivideByPOT(wraps_to_one, 1));
  CHECK_REFUSED(too_wide, qm::RoundingDivideByPOT(8, wraps_to_one));
  CHECK_REFUSED(too_wide, qm::tosa::ApplyScale32(wraps_to_one, half, false));
  CHECK_REFUSED(too_wide, qm::tosa::ReciprocalScale(wraps_to_one));
  CHECK_REFUSED(too_wide, qm::fixed::Logistic(wraps_to_one, 3));
  CHECK_REFUSED(too_wide, qm::fixed::Tanh(1, wraps_to_one));
  CHECK_REFUSED(too_wide, qm::fixed::OneOverOnePlus(wraps_to_one));
  CHECK_REFUSED(too_wide, qm::fixed::InverseSqrt(wraps_to_one));
  CHECK_REFUSED("it must fit int32_t", qm::fixed::Exp(-wraps_to_one, 3));
  CHECK_REFUSED("axis is 4294967297", qm::BlockCount({2, 2}, wraps_to_one, 1));
  CHECK_REFUSED("n is -4; it must fit uint32_t", qm::tosa::ReciprocalScale(-4));
  CHECK_REFUSED("it must fit int64_t", qm::tosa::ApplyScale16(UINT64_MAX, {1 << 14, 15}));
  CHECK_REFUSED("it must fit int64_t", qm::Dequantize(UINT64_MAX, 1, 0, "int8"));
  CHECK_REFUSED("b is 200; it must fit int8_t",
                qm::ops::Add<std::int8_t>(kUnit, kUnit, kUnit)(1, 200));
  CHECK_REFUSED("code is -1; it must fit uint8_t",
                qm::ops::HardSwish<std::uint8_t>(kUnit, kUnit)(-1));
  CHECK_REFUSED("code is 256", qm::LookupTable<std::uint8_t>{}[256]);
  CHECK(qm::RoundingDivideByPOT(std::int64_t{-10}, std::size_t{2}) == -3);
  CHECK(qm::RoundingDivideByPOT(10, std::integral_constant<int, 2>()) == 3);

  // A double beyond the floats is still a multiplier, and a tiny negative one is not.
  CHECK(qm::Validate(1e300) == qm::ErrorCode::Ok);
  CHECK(qm::Validate(-1e-300) == qm::ErrorCode::BadMultiplier);
}

TEST_CASE("A count of -1 is refused as such") {
  const float value = 1;
  const int count = -1;
  CHECK_REFUSED("size -1", qm::FindRange(qm::Span(&value, static_cast<std::size_t>(count))));
}

TEST_CASE("A double, a long double or an integer is rounded once") {
  CHECK(qm::ToFloat16(1 + 0x1p-11 + 0x1p-40).bits == 0x3C01);
  CHECK(qm::ToBFloat16(1 + 0x1p-8 + 0x1p-40).bits == 0x3F81);
  CHECK(qm::ToNarrow<qm::Float8E4M3>(1.0625 + 0x1p-40).bits == 0x39);
  CHECK(qm::ToFloat8E8M0(1 + 0x1p-40, qm::ExponentRounding::Up).bits == 128);
  CHECK(qm::ToFloat8E8M0(1 - 0x1p-40, qm::ExponentRounding::Down).bits == 126);
  CHECK(qm::ToFloat8E8M0(1e300, qm::ExponentRounding::Down).bits == 255);
  CHECK(qm::ToBFloat16((1 << 30) + (1 << 22) + 1).bits == 0x4E81);
  CHECK(qm::ToBFloat16(INT64_MIN).bits == 0xDF00);
  CHECK(qm::ToBFloat16(UINT64_MAX).bits == 0x5F80);
  CHECK(qm::ToFloat16(std::nextafter(1 + 0x1p-11L, 2.0L)).bits == 0x3C01);
  CHECK(qm::ToFloat16(std::nextafter(-1 - 0x3p-11L, 0.0L)).bits == 0xBC01);
  CHECK(qm::ToFloat16(-1e-320).bits == 0x8000);
  CHECK(qm::ToFloat16(0).bits == 0);
  CHECK(qm::ToFloat16(-1e300).bits == 0xFC00);
  CHECK(IsNaN(qm::ToFloat(qm::ToBFloat16(static_cast<double>(NaN())))));

  // The doubles on both sides of every tie, and the tie itself, which goes to the even code.
  const auto around_ties = [](auto half, std::uint16_t largest, auto convert) {
    for (std::uint16_t low = 0; low < largest; ++low) {
      const auto high = static_cast<std::uint16_t>(low + 1);
      using Half = decltype(half);
      const double tie = static_cast<double>(qm::ToFloat(Half{low})) / 2 +
                         static_cast<double>(qm::ToFloat(Half{high})) / 2;
      INPUTS(tie);
      REQUIRE_SAME(convert(std::nextafter(tie, 0.0)).bits, low);
      REQUIRE_SAME(convert(std::nextafter(tie, 1e99)).bits, high);
      REQUIRE_SAME(convert(tie).bits, low % 2 == 0 ? low : high);
    }
  };
  around_ties(qm::Float16{}, 0x7BFF, [](double x) { return qm::ToFloat16(x); });
  around_ties(qm::BFloat16{}, 0x7F7F, [](double x) { return qm::ToBFloat16(x); });
}

TEST_CASE("TFLite's tables give NaN the lowest code") {
  const auto log = [](float x) { return x < 0 ? NaN() : std::log(x); };
  CHECK(qm::MakeLookupTable<std::int8_t>(log, {0.1f, 0}, {0.02f, 10}, qm::kTfLite)[-1] == -128);
  CHECK(qm::MakeLookupTable<std::int8_t>(log, {0.1f, 0}, {0.02f, 10}, qm::kTfLite)[10] == 10);
  CHECK(qm::MakeLookupTable<std::int8_t>(log, {0.1f, 0}, {0.02f, 10})[-1] == 10);
}

TEST_CASE("The scale of a channel may have a sign when it is read") {
  Int8s codes{-8, 4, -8, 2};
  Floats values(4);
  qm::DequantizePerAxis(codes, values, {2, 2}, 0, {-0.25f, 0.5f}, {});
  CHECK(values == Floats{2, -1, -4, 1});
  qm::DequantizePerAxis(codes, values, {2, 2}, 0, -0.5f, 2);
  CHECK(values == Floats{5, -1, 5, 0});
  CHECK_REFUSED("scales[0] is -0.25",
                qm::QuantizePerAxis(values, codes, {2, 2}, 0, {-0.25f, 1}, {}));
  CHECK_REFUSED("scales[1] is NaN",
                qm::DequantizePerAxis(codes, values, {2, 2}, 0, {1, NaN()}, {}));
}

TEST_CASE("A type's name takes any zero point, as in PyArmNN") {
  const float scale = 0.026200045f;
  CHECK(qm::Quantize(3.3274057f, scale, 128, "int8") == 127);
  CHECK(qm::Quantize(-1, scale, 128, "int8") == 90);
  CHECK(qm::Quantize(NaN(), scale, INT32_MIN, "uint8", qm::kAclQAsymm8) == 0);
  CHECK(qm::Dequantize(3, scale, 128, "int8") == -125 * scale);
  CHECK_REFUSED("zero_point is 128", qm::Quantize<std::int8_t>(1, scale, 128));
  CHECK_REFUSED("zero_point is 128", qm::Dequantize(3, scale, 128, qm::DataType::QAsymmS8));
  CHECK_REFUSED("scale is 0", qm::Quantize(1, 0, 128, "int8"));
}

TEST_CASE("Softmax takes the input's parameters, and no integer for beta") {
  using Softmax = qm::ops::Softmax<std::uint8_t>;
  static_assert(!std::is_constructible_v<Softmax, float, int> &&
                std::is_constructible_v<Softmax, float, double>);
  for (const Softmax& softmax :
       {Softmax({0.1f, 128}), Softmax({0.05f, 3}, 2.0f), Softmax(0.1f, 1.0f)}) {
    std::vector<std::uint8_t> codes{128, 130, 135, 140};
    softmax.Apply(codes, codes, 4);
    CHECK(codes == std::vector<std::uint8_t>{34, 41, 68, 112});
  }
  CHECK_REFUSED("input.zero_point is -1", Softmax({0.1f, -1}));
  CHECK(Softmax::Validate({0.1f, 256}) == qm::ErrorCode::BadZeroPoint);
  CHECK(Softmax::Validate({0.1f, 3}, -1.0f) == qm::ErrorCode::BadScale);
}

TEST_CASE("Empty braces after an operator's parameters are limits, not a precision") {
  using Multiply = qm::ops::Multiply<std::int16_t>;
  const qm::QuantizationParams a{0.37f, 0};
  const qm::QuantizationParams b{0.11f, 0};
  const qm::QuantizationParams out{5.3f, 0};
  int told_apart = 0;
  for (int code = 0; code < 32768; ++code) {
    const std::int16_t in_float = Multiply(a, b, out, qm::Precision::Float)(code, 127);
    REQUIRE_SAME(Multiply(a, b, out, {})(code, 127), in_float);
    told_apart += Multiply(a, b, out, qm::Precision::Double)(code, 127) != in_float ? 1 : 0;
  }
  CHECK(told_apart > 0);
}

TEST_CASE("A view of a temporary serves a call") {
  const auto bias = [] { return Ints{4, 8}; };
  Int8s codes(2);
  qm::RequantizePerChannel(Ints{0, 0}, codes, qm::Span(std::vector(2, qm::QuantizeMultiplier(0.5))),
                           qm::Span(bias()), 0);
  CHECK(codes == Int8s{2, 4});
}

TEST_CASE("Validators answer for shapes, tables and types that are known only at run time") {
  using qm::ErrorCode;
  using Add = qm::ops::Add<std::int8_t>;
  CHECK(Add::Validate({2, 1, 3}, {4, 1}) == ErrorCode::Ok);
  CHECK(Add::Validate({2, 3}, {2}) == ErrorCode::BadShape);
  CHECK(qm::ops::SquaredDifference<std::int8_t>::Validate({-1}, {1}) == ErrorCode::BadShape);
  CHECK(Add::Validate({PTRDIFF_MAX, 1}, {PTRDIFF_MAX}) == ErrorCode::BadShape);
  CHECK(qm::InterpolatedTable::Validate(kUnit, kUnit) == ErrorCode::Ok);
  CHECK(qm::InterpolatedTable::Validate({0x1p111f, 0}, kUnit) == ErrorCode::BadScale);
  CHECK(qm::Validate(kUnit, qm::DataType::Int32, qm::kKleidiAI) == ErrorCode::BadType);
  CHECK(qm::ValidatePerAxis<const std::int8_t>(2, {2}, 0, {1, -1}, {}) == ErrorCode::Ok);
  CHECK(qm::ValidatePerAxis<std::int8_t>(2, {2}, 0, {1, -1}, {}) == ErrorCode::BadScale);

  // For every type, and one that is none, a validator says what the call then does.
  float memory[2] = {};
  float values[2] = {};
  const auto agree = [](ErrorCode code, const auto& call) {
    return (code == ErrorCode::Ok) == (Refusal(call) == "accepted");
  };
  for (int number = 0; number <= static_cast<int>(qm::DataType::QAsymmU2) + 1; ++number) {
    const qm::AnySpan out(memory, 2, static_cast<qm::DataType>(number));
    const qm::AnySpan in(out.data(), 2, out.Type());
    CAPTURE(number);
    CHECK(agree(qm::Validate(in), [&] { qm::Cast(in, values); }));
    CHECK(agree(qm::Validate(out), [&] { qm::Cast(values, out); }));
    CHECK(agree(qm::Validate({1, 1}, in), [&] { qm::Dequantize(in, values, {1, 1}); }));
    CHECK(agree(qm::Validate(kUnit, out, qm::kKleidiAI, {0, 7}),
                [&] { qm::Quantize(values, out, kUnit, qm::kKleidiAI, {0, 7}); }));
    CHECK(agree(qm::ValidatePerAxis(in, {2}, 0, {1, -1}, {}),
                [&] { qm::DequantizePerAxis(in, values, {2}, 0, {1, -1}, {}); }));
    CHECK(qm::ValidatePerAxis(out, {2}, 0, {1, -1}, {}) != ErrorCode::Ok);
    CHECK(agree(qm::ValidateBlocked(in, {2}, 0, 2, -1.0f, 9),
                [&] { qm::DequantizeBlocked(in, values, {2}, 0, 2, -1.0f, 9); }));
  }
}
