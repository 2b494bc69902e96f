// What the operators refuse, and that they are small constant objects.
#include <cmath>

#include "support/operators.hpp"

namespace ops = qm::ops;
using qm::ErrorCode;
using Codes = std::vector<std::int8_t>;

namespace {

constexpr qm::QuantizationParams kOne{1, 0};

/// The constructor names the cause, and Validate gives its code.
template <class Operator, class... Arguments>
void CheckRefused(ErrorCode code, const char* text, Arguments... arguments) {
  CHECK_REFUSED(text, Operator(arguments...));
  CHECK(Operator::Validate(arguments...) == code);
  static_assert(std::is_trivially_copyable_v<Operator> && sizeof(Operator) <= 1100);
}

template <class Operator>
void CheckBinaryRefusals() {
  using P = qm::QuantizationParams;
  CHECK(Operator::Validate(kOne, kOne, kOne) == ErrorCode::Ok);
  CheckRefused<Operator>(ErrorCode::BadScale, "a_params.scale is 0", P{0, 0}, kOne, kOne);
  CheckRefused<Operator>(ErrorCode::BadScale, "b_params.scale is NaN", kOne, P{NaN(), 0}, kOne);
  CheckRefused<Operator>(ErrorCode::BadZeroPoint, "out_params.zero_point is 256", kOne, kOne,
                         P{1, 256});
  CheckRefused<Operator>(ErrorCode::BadLimits, "limits are [3, 2]", kOne, kOne, kOne,
                         qm::Limits{3, 2});
  if (std::is_same_v<Operator, ops::Multiply<std::int16_t>>) return;  // It takes any multiplier.
  CheckRefused<Operator>(ErrorCode::BadMultiplier, "out_params.scale", kOne, kOne, P{1e-20f, 0});
  CheckRefused<Operator>(ErrorCode::BadMultiplier, "out_params.scale", P{3e38f, 0}, P{3e38f, 0},
                         P{1e-45f, 0});
}

}  // namespace

static_assert(ops::Add<std::int8_t>(kOne, {2, 1}, {0.5f, -3})(10, 4) == 29);
static_assert(ops::Subtract<std::int16_t>(kOne, kOne, kOne, {-5, 5})(-3, 4) == -5);
static_assert(ops::HardSwish<std::int8_t>(kOne, {0.25f, 0})(4) == 16);
static_assert(ops::Rsqrt<std::int8_t>(kOne, {0.125f, 0})(4) == 4);
static_assert(ops::Logistic<std::int16_t>({0x1p-12f, 0})(0) == 16384);
static_assert(ops::Mean<std::uint8_t>({1, 10}, {1, 0}, 4)(60) == 5);
static_assert(qm::MakeLookupTable<std::int8_t>(ops::LeakyRelu<std::int8_t>(kOne, kOne,
                                                                           0.25f))[-8] == -2);
static_assert(qm::MakeInterpolatedTable([](float x) { return -x; }, kOne, kOne).entries[0] ==
              32767);

TEST_CASE("Operators of two inputs refuse bad parameters") {
  CheckBinaryRefusals<ops::Add<std::int8_t>>();
  CheckBinaryRefusals<ops::Subtract<std::uint8_t>>();
  CheckBinaryRefusals<ops::Multiply<std::int16_t>>();
  CheckBinaryRefusals<ops::PRelu<std::int8_t>>();
  CheckBinaryRefusals<ops::SquaredDifference<std::int8_t>>();
  CheckRefused<ops::Add<std::int16_t>>(ErrorCode::BadZeroPoint, "b_params.zero_point is 1", kOne,
                                       qm::QuantizationParams{1, 1}, kOne);
  CheckRefused<ops::Add<std::int8_t>>(ErrorCode::BadType, "precision is 3", kOne, kOne, kOne,
                                      static_cast<qm::Precision>(3));
}

static_assert(ops::Add<std::int8_t, qm::Onnx>({0.5f, 0}, {0.5f, 0}, kOne)(1, 0) == 0);
static_assert(ops::Add<std::int8_t, qm::Xnnpack>({0.5f, 0}, {0.5f, 0}, kOne)(-1, 0) == 0);
static_assert(ops::Multiply<std::uint8_t, qm::Xnnpack>({0.5f, 0}, kOne, kOne)(5, 1) == 2);
static_assert(ops::LeakyRelu<std::int16_t>(kOne, kOne, -1, {0, 9})(-32768) == 9);
static_assert(ops::LeakyRelu<std::int8_t, qm::Onnx>(kOne, kOne, 0.5f)(-5) == -2);
static_assert(ops::Logistic<std::uint8_t, qm::Onnx>(kOne, {0.01f, 7})(0) == 57);
static_assert(ops::Mean<std::int8_t, qm::Xnnpack>(kOne, kOne, 4)(-10) == -3);
static_assert(ops::Concatenate<std::uint8_t>({0.5f, 1}, {1, 9})(0) == 8);
static_assert(
    ops::Multiply<std::int8_t>({3e38f, 0}, {3e38f, 0}, kOne).Constants().out_multiplier.shift ==
    30);
static_assert(ops::Softmax<std::int8_t, std::int8_t, qm::Xnnpack>(0.1f).OutputParams().zero_point ==
              -128);
static_assert(ops::Softmax<std::uint8_t, std::uint8_t, qm::Onnx>::Validate(0.1f, {0.01f, 0}, 3) ==
              ErrorCode::Ok);
static_assert(
    !std::is_constructible_v<ops::Add<std::int8_t, qm::Onnx>, qm::QuantizationParams,
                             qm::QuantizationParams, qm::QuantizationParams, qm::Precision>);

TEST_CASE("The other runtimes refuse what TFLite does, and what they would get wrong") {
  using P = qm::QuantizationParams;
  using T = std::int8_t;
  CheckBinaryRefusals<ops::Add<T, qm::Onnx>>();
  CheckBinaryRefusals<ops::Subtract<T, qm::Xnnpack>>();
  CheckBinaryRefusals<ops::Multiply<T, qm::Xnnpack>>();
  CheckBinaryRefusals<ops::Multiply<std::uint8_t, qm::Onnx>>();
  for (const float scale : {256.0f, Nudged(0x1p-10f, -1), 3e38f})
    CheckRefused<ops::Add<T, qm::Xnnpack>>(ErrorCode::BadMultiplier, "TfLite is the nearest", kOne,
                                           P{scale, 0}, kOne);
  CheckRefused<ops::Multiply<T, qm::Xnnpack>>(ErrorCode::BadMultiplier, "TfLite is the nearest",
                                              kOne, P{256, 0}, kOne);
  CheckRefused<ops::Multiply<T, qm::Onnx>>(ErrorCode::BadMultiplier, "below 2^30", kOne,
                                           P{0x1p30f, 0}, kOne);
  CheckRefused<ops::Concatenate<std::uint8_t>>(ErrorCode::BadMultiplier, "below 2^30",
                                               P{0x1p30f, 0}, kOne);
  CheckRefused<ops::LeakyRelu<T, qm::Onnx>>(ErrorCode::BadMultiplier, "|alpha|", kOne, kOne, 1e10f);
  CheckRefused<ops::LeakyRelu<T, qm::Xnnpack>>(ErrorCode::BadLimits, "limits are [0, 200]", kOne,
                                               kOne, 1.0f, qm::Limits{0, 200});
  CheckRefused<ops::Mean<T, qm::Xnnpack>>(ErrorCode::BadMultiplier, "input.scale / output.scale",
                                          P{3e38f, 0}, P{1e-30f, 0}, 7);
  CheckRefused<ops::Mean<T, qm::Onnx>>(ErrorCode::BadShape, "count is 0", kOne, kOne, 0);
  CheckRefused<ops::Logistic<T, qm::Onnx>>(ErrorCode::BadScale, "output.scale is 0", kOne, P{0, 0});
  CheckRefused<ops::Softmax<T, T, qm::Xnnpack>>(ErrorCode::BadScale, "beta is 0", 1.0f, 0.0f);
  using OnnxSoftmax = ops::Softmax<T, T, qm::Onnx>;
  CheckRefused<OnnxSoftmax>(ErrorCode::BadShape, "row_length is -1", 1.0f, kOne, -1);
  CheckRefused<OnnxSoftmax>(ErrorCode::BadScale, "must be below 149", 1.0f, P{0x1p-8f, 0}, 1);
  CheckRefused<OnnxSoftmax>(ErrorCode::BadScale, "output.scale", 1.0f, P{1e-45f, 0}, INT32_MAX);
  CHECK(OnnxSoftmax::Validate(1.0f, {1 / 148.5f, 0}, 1) == ErrorCode::Ok);
  Codes codes(7);
  CHECK_REFUSED("divide the size of in, 7", OnnxSoftmax(1.0f, kOne, 2).Apply(codes, codes));
  CHECK_REFUSED("from.scale / to.scale",
                qm::ConvertQuantized(codes, codes, {2e9f, 0}, kOne, qm::kOnnx));

  std::vector<float> multipliers{7, 7};
  CHECK_REFUSED("real multiplier of channel 1",
                qm::QuantizeMultipliers(1, {1, 2e9f}, 1, multipliers));
  CHECK(multipliers == std::vector<float>{7, 7});
}

TEST_CASE("A resize and an LSTM's cell refuse bad parameters and arrays") {
  using Resize = ops::ResizeBilinear<std::int8_t>;
  using Size = std::vector<int>;
  constexpr qm::Sampling kPlain = qm::Sampling::Plain;
  CheckRefused<Resize>(ErrorCode::BadShape, "input_size has 3 numbers", Size{1, 2, 3}, Size{1, 2},
                       kPlain);
  CheckRefused<Resize>(ErrorCode::BadShape, "input_size[0] is 0", Size{0, 2}, Size{1, 2}, kPlain);
  CheckRefused<Resize>(ErrorCode::BadShape, "output_size[1] is 65537", Size{1, 2}, Size{1, 65537},
                       kPlain);
  CheckRefused<Resize>(ErrorCode::BadType, "sampling is 3", Size{1, 2}, Size{1, 2},
                       static_cast<qm::Sampling>(3));
  using UnsignedResize = ops::ResizeBilinear<std::uint8_t>;
  CheckRefused<UnsignedResize>(ErrorCode::BadShape, "works in float", Size{2, 2}, Size{4, 6},
                               kPlain);
  CHECK(UnsignedResize::Validate({1, 1}, {33, 33}, kPlain) == ErrorCode::Ok);
  CHECK(UnsignedResize::Validate({33, 1}, {513, 7}, qm::Sampling::AlignCorners) == ErrorCode::Ok);
  const Resize resize({1, 2}, {2, 2}, kPlain);
  Codes out(12, 7);
  CHECK_REFUSED("channels is 0", resize.Apply(Codes(6), out, 0));
  CHECK_REFUSED("whole images of 1 x 2 x 3", resize.Apply(Codes(9), out, 3));
  CHECK_REFUSED("it must have room for 2", resize.Apply(Codes(12), out, 3));
  CHECK_REFUSED("in has size 6", resize.Apply(Codes(6), out, UINT64_MAX));
  CHECK_REFUSED("overlap", resize.Apply(qm::Span(out.data(), 6), out, 3));

  for (const float scale : {0x1p-8f, 0x1p-16f, 0.001f, -0x1p-11f, NaN()})
    CheckRefused<ops::LstmCell>(ErrorCode::BadScale, "cell_scale is", scale, 0.0f, kOne);
  CheckRefused<ops::LstmCell>(ErrorCode::BadLimits, "cell_clip is -1", 0x1p-11f, -1.0f, kOne);
  CheckRefused<ops::LstmCell>(ErrorCode::BadMultiplier, "2^-30 / output.scale", 0x1p-11f, 0.0f,
                              qm::QuantizationParams{0x1p-60f, 0});
  constexpr ops::LstmCell kCell(0x1p-11f, 0, kOne);
  std::vector<std::int16_t> cell(12);
  const std::vector<std::int32_t> sums(48);
  CHECK_REFUSED("from_hidden has size 12", kCell.Apply(sums, qm::Span(sums.data(), 12), cell, out));
  CHECK_REFUSED("hidden has size 3", kCell.Apply(sums, sums, cell, qm::Span(out.data(), 3)));
  CHECK_REFUSED(
      "cell and hidden overlap",
      kCell.Apply(sums, sums, cell, qm::Span(reinterpret_cast<std::int8_t*>(cell.data()), 12)));
  CHECK(out == Codes(12, 7));
  CHECK_REFUSED("integer_bits is 7", qm::fixed::Tanh<std::int16_t>(1, 7));
  CHECK_REFUSED("value is 40000", qm::fixed::Logistic<std::int16_t>(40000, 3));
}

TEST_CASE("Operators of one input refuse bad parameters") {
  using P = qm::QuantizationParams;
  CheckRefused<ops::LeakyRelu<std::int8_t>>(ErrorCode::BadMultiplier, "alpha is inf", kOne, kOne,
                                            Infinity());
  CheckRefused<ops::LeakyRelu<std::int8_t>>(ErrorCode::BadMultiplier, "|alpha|", kOne, kOne,
                                            -1e10f);
  CheckRefused<ops::LeakyRelu<std::int16_t>>(ErrorCode::BadZeroPoint, "output.zero_point is -1",
                                             kOne, P{1, -1}, 0.5f);
  CheckRefused<ops::HardSwish<std::uint8_t>>(ErrorCode::BadZeroPoint, "input.zero_point is -1",
                                             P{1, -1}, kOne);
  CheckRefused<ops::HardSwish<std::int8_t>>(ErrorCode::BadMultiplier, "(128 * output.scale) is 1;",
                                            kOne, P{0x1p-7f, 0});
  CHECK(ops::HardSwish<std::int8_t>::Validate(kOne, {Nudged(0x1p-7f, 1), 0}) == ErrorCode::Ok);
  CheckRefused<ops::Rsqrt<std::int8_t>>(
      ErrorCode::BadMultiplier, "sqrt(input.scale) * output.scale", kOne, P{Nudged(4096, 1), 0});
  CheckRefused<ops::Rsqrt<std::int8_t>>(ErrorCode::BadMultiplier,
                                        "sqrt(input.scale) * output.scale", kOne, P{0x1p-30f, 0});
  CHECK((ops::Rsqrt<std::int8_t>(kOne, {4096, 3})(1) == 3 &&
         ops::Rsqrt<std::int8_t>(kOne, {Nudged(0x1p-30f, 1), 0})(99) == 127));
  CheckRefused<ops::Logistic<std::int8_t>>(ErrorCode::BadScale, "input.scale is 8", P{8, 0});
  CHECK(ops::Tanh<std::int8_t>({Nudged(8, -1), 0})(0) == 0);
  CheckRefused<ops::Tanh<std::int16_t>>(ErrorCode::BadZeroPoint, "input.zero_point is 2", P{1, 2});
  CheckRefused<ops::Mean<std::int8_t>>(ErrorCode::BadShape, "count is 0", kOne, kOne, 0);
  CheckRefused<ops::Mean<std::int8_t>>(ErrorCode::BadShape, "count is -2", kOne, kOne, -2);
  CheckRefused<ops::Mean<std::int8_t>>(ErrorCode::BadShape, "count is 2147483648", kOne, kOne,
                                       1U << 31);
  CheckRefused<ops::Mean<std::int16_t>>(ErrorCode::BadMultiplier, "input.scale / output.scale",
                                        P{3e38f, 0}, kOne, 7);
  CheckRefused<ops::Softmax<std::int8_t>>(ErrorCode::BadScale, "input_scale is -1", -1.0f);
  CheckRefused<ops::Softmax<std::int16_t>>(ErrorCode::BadScale, "beta is 0", 1.0f, 0.0f);
}

TEST_CASE("Tables and the fixed-point functions refuse what is outside their domains") {
  CHECK_REFUSED("count is 0", qm::RoundingDivide(1, 0));
  CHECK_REFUSED("count is 4294967300", qm::RoundingDivide(100, (std::int64_t{1} << 32) + 4));
  CHECK_REFUSED("function is 18446744073709551615",
                qm::MakeLookupTable<std::int8_t>([](int /*code*/) { return UINT64_MAX; }));
  CHECK_REFUSED("value is 1", qm::fixed::Exp(1, 5));
  CHECK_REFUSED("integer_bits is 30", qm::fixed::Exp(0, 30));
  CHECK_REFUSED("integer_bits is 29", qm::fixed::Tanh(0, 29));
  CHECK_REFUSED("integer_bits is -1", qm::fixed::Logistic(0, -1));
  CHECK_REFUSED("value is -1", qm::fixed::OneOverOnePlus(-1));
  CHECK_REFUSED("value is -1", qm::fixed::InverseSqrt(-1));
  CHECK_REFUSED("function is 128",
                qm::MakeLookupTable<std::int8_t>([](int code) { return -code; }));

  const auto exp = [](float x) { return std::exp(x); };
  CHECK_REFUSED("output.zero_point is 1", qm::MakeInterpolatedTable(exp, kOne, {1, 1}));
  CHECK_REFUSED("input.scale is inf", qm::MakeInterpolatedTable(exp, {Infinity(), 0}, kOne));
  CHECK_REFUSED("input.scale is 6e+33", qm::MakeInterpolatedTable(exp, {6e33f, 0}, kOne));
  CHECK_REFUSED("output.scale is 1e-39", qm::MakeInterpolatedTable(exp, kOne, {1e-39f, 0}));
  qm::InterpolatedTable table = qm::MakeInterpolatedTable(exp, kOne, kOne);
  CHECK((table.entries[0] == 0 && table.entries[257] == 32767 && table.entries[512] == 32767));
  CHECK(qm::MakeInterpolatedTable([](float x) { return std::sqrt(x); }, kOne, kOne).entries[9] ==
        0);
  CHECK_REFUSED("table and codes_out overlap",
                qm::ApplyLookupTable(table.entries, table.entries, table));
  CHECK_REFUSED("codes_out has size 2",
                qm::tosa::Table(table.entries, std::vector<std::int32_t>(2), table));
}

TEST_CASE("Operators refuse bad arrays and shapes, and write nothing") {
  const ops::Add<std::int8_t> add(kOne, kOne, kOne);
  const Codes six(6, 1);
  const Codes three(3, 1);
  Codes out(6, 7);
  const qm::Span half(out.data(), 3);
  CHECK_REFUSED("b has size 3", add.Apply(six, three, out));
  CHECK_REFUSED("a_shape [3, 2] and b_shape [3] do not broadcast",
                add.Apply(six, {3, 2}, three, {3}, out));
  CHECK_REFUSED("a_shape [0] and b_shape [3] do not broadcast",
                add.Apply(Codes(), {0}, three, {3}, out));
  CHECK_REFUSED("b_shape[0] is -3", add.Apply(six, {2, 3}, three, {-3}, out));
  CHECK_REFUSED("overflows", add.Apply(six, {PTRDIFF_MAX, 1}, three, {3}, out));
  CHECK_REFUSED("a has size 3; it must have size 6", add.Apply(three, {2, 3}, three, {3}, out));
  CHECK_REFUSED("b has size 6; it must have size 3", add.Apply(six, {2, 3}, six, {3}, out));
  CHECK_REFUSED("out has size 6; it must have size 9", add.Apply(three, {3, 1}, three, {3}, out));
  CHECK_REFUSED("b and out overlap", add.Apply(six, {2, 3}, half, {3}, out));
  CHECK_REFUSED("a and out overlap", add.Apply(qm::Span(&out[1], 3), {3}, three, {3}, half));
  CHECK_REFUSED("a is a null pointer",
                add.Apply(qm::Span<const std::int8_t>(nullptr, 3), {3}, six, {2, 3}, out));
  CHECK_REFUSED("out has size 6", ops::Tanh<std::int8_t>(kOne).Apply(three, out));
  CHECK_REFUSED("in and out overlap",
                ops::Tanh<std::int8_t>(kOne).Apply(qm::Span(&out[1], 3), half));

  const ops::Softmax<std::int8_t> softmax(1);
  CHECK_REFUSED("row_length is 4", softmax.Apply(six, out, 4));
  CHECK_REFUSED("row_length is 0", softmax.Apply(six, out, 0));
  CHECK_REFUSED("row_length is -3", softmax.Apply(six, out, -3));
  CHECK_REFUSED("out has size 6", softmax.Apply(three, out, 3));
  softmax.Apply(Codes(), Codes(), 0);
  CHECK(out == Codes(6, 7));
}
