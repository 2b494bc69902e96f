// What converters and quantization tools wrote: parameters and codes. Lines of the variants that
// quantmath does not provide are counted out.
#include "support/records.hpp"
#include "support/report.hpp"

using std::int32_t;
using std::int8_t;

namespace {

/// Enough copies of a short row to reach every vector loop.
template <class T>
std::vector<T> Repeated(const std::vector<T>& row) {
  std::vector<T> copies;
  while (copies.size() < 555) copies.insert(copies.end(), row.begin(), row.end());
  return copies;
}

/// With one scale, per row so that it may be negative; and with a scale for each element.
template <class Code, class Convention>
void CheckCodes(const std::vector<float>& row, const std::vector<int32_t>& expected,
                qm::QuantizationParams params, Convention convention,
                qm::Limits limits = qm::LimitsOf<Code>()) {
  const std::vector<float> values = Repeated(row);
  for (const std::size_t block : {values.size(), std::size_t{32}, std::size_t{1}}) {
    const std::vector scales(qm::BlockCount({values.size()}, 0, block), params.scale);
    auto codes = RoomFor<Code>(values.size());
    qm::QuantizeBlocked(values, codes, {values.size()}, 0, block, scales, params.zero_point,
                        convention, limits);
    CHECK(FirstDifference(codes, AsCodes<Code>(Repeated(expected))) == kNone);
  }
}

void CheckParams(qm::QuantizationParams params, float scale, int32_t zero_point) {
  CHECK(Bits(params.scale) == Bits(scale));
  CHECK(params.zero_point == zero_point);
}

/// From the columns: dtype symmetric reduce_range low high.
qm::QuantizationParams ChooseAsOrt(const Row& row, qm::Range range) {
  const qm::Limits limits{row.Int(3), row.Int(4)};
  return row.Int(1) == 1 ? qm::ChooseSymmetric(range, limits, qm::kOrtQuantizer)
                         : qm::ChooseAsymmetric(range, limits, qm::kOrtQuantizer);
}

template <class Convention>
void CheckDynamicRow(const Row& row, std::size_t first_code, Convention convention) {
  const std::size_t n = row.Size(0);
  const std::vector<float> values = Repeated(row.Floats(1, n));
  for (const std::size_t length : {n, values.size()}) {
    const std::size_t rows = values.size() / length;
    std::vector<int8_t> codes(values.size());
    std::vector<float> scales(rows);
    std::vector<int32_t> zero_points(rows);
    CHECK(qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, {rows, length},
                                    convention) == 0);
    CheckParams({scales.back(), zero_points.back()}, row.Float(1 + n), row.Int(2 + n));
    CHECK(FirstDifference(codes, AsCodes<int8_t>(Repeated(row.Ints(first_code, n)))) == kNone);
  }
}

}  // namespace

TEST_CASE("TFLite's converter: per-channel int8 weights") {
  std::size_t covered = 0;
  for (const Row& row : ReadRows("tool_tflite_weights", 290)) {
    if (row.words[0] != "int8" || row.words[1] != "channel") continue;
    CAPTURE(row.text);
    ++covered;
    const std::size_t n = row.Size(2);
    const auto weights = row.Floats(3, n);
    const auto params =
        qm::ChooseSymmetric(qm::FindRange(weights), {-127, 127}, qm::kTfLiteConverter);
    CheckParams(params, row.Float(3 + n), 0);
    CheckCodes<int8_t>(weights, row.Ints(4 + n, n), params, qm::kTfLiteConverter, {-127, 127});
  }
  CHECK(covered == 140);
  CountAnswers("TFLite", covered);
}

TEST_CASE("ONNX Runtime's quantizer: parameters and weights") {
  for (const Row& row : ReadRows("tool_ort_params", 768)) {
    CountAnswers("ONNX Runtime");
    CAPTURE(row.text);
    CheckParams(ChooseAsOrt(row, {row.Float(5), row.Float(6)}), row.Float(7), row.Int(8));
  }
  for (const Row& row : ReadRows("tool_ort_weights", 144)) {
    CountAnswers("ONNX Runtime");
    CAPTURE(row.text);
    const std::size_t n = row.Size(5);
    const auto weights = row.Floats(6, n);
    const qm::QuantizationParams params = ChooseAsOrt(row, qm::FindRange(weights));
    CheckParams(params, row.Float(6 + n), row.Int(7 + n));
    WithCodeType(row.words[0], [&](auto code) {
      auto codes = RoomFor<decltype(code)>(Repeated(weights).size());
      qm::Quantize(Repeated(weights), codes, params, qm::kOrtQuantizer);
      CHECK(FirstDifference(codes, AsCodes<decltype(code)>(Repeated(row.Ints(8 + n, n)))) == kNone);
    });
  }
}

TEST_CASE("PyTorch: symmetric observers") {
  std::size_t covered = 0;
  for (const Row& row : ReadRows("tool_pytorch_symmetric", 129)) {
    CAPTURE(row.text);
    const qm::Limits limits{row.Int(3), row.Int(4)};
    const auto params =
        qm::ChooseSymmetric(qm::Range{row.Float(5), row.Float(6)}, limits, qm::kPyTorch);
    CHECK(Bits(params.scale) == Bits(row.Float(7)));
    // PyTorch's zero point also depends on the type and on whether limits were passed. Limits alone
    // stand for a whole type if they are one, and otherwise for uint8 with those limits passed.
    const bool whole_type = limits.max == 255 || limits.max == 65535;
    const bool passed = row.Int(1) == 1;
    if (limits.min < 0 || (row.words[0] == "uint16" ? whole_type : passed != whole_type)) {
      CHECK(params.zero_point == row.Int(8));
      ++covered;
    }
  }
  CHECK(covered == 111);
  CountAnswers("PyTorch", covered);
}

TEST_CASE("PyTorch: dynamic parameters") {
  for (const Row& row : ReadRows("tool_pytorch_dynamic", 640)) {
    CountAnswers("PyTorch");
    CAPTURE(row.text);
    CheckParams(qm::ChooseAsymmetric(qm::Range{row.Float(2), row.Float(3)},
                                     {row.Int(0), row.Int(1)}, qm::kPyTorchDynamic),
                row.Float(4), row.Int(5));
  }
}

TEST_CASE("PyTorch: decomposed operators and fake quantization") {
  std::size_t covered = 0;
  for (const Row& row : ReadRows("tool_pytorch_quantize", 840)) {
    CAPTURE(row.text);
    const qm::QuantizationParams params{row.Float(1), row.Int(2)};
    if (row.words[0] == "group") {
      CHECK(qm::Quantize<int8_t>(row.Float(3), params, qm::kPyTorchDecomposed) == row.Int(4));
      CheckCodes<int8_t>({row.Float(3)}, {row.Int(4)}, params, qm::kPyTorchDecomposed);
      ++covered;
    } else if (row.words[0] == "fake") {
      for (const std::size_t count : {1U, 45U}) {
        std::vector values(count, row.Float(3));
        qm::FakeQuantize(values, values, params, qm::kPyTorch, {-128, 127});
        CHECK(FirstDifference(values, std::vector(count, row.Float(4))) == kNone);
      }
      ++covered;
    }
  }
  for (const Row& row : ReadRows("tool_pytorch_tokens", 140)) {
    if (row.words[0] != "symmetric") continue;
    CAPTURE(row.text);
    ++covered;
    const std::size_t n = row.Size(1);
    const auto values = Repeated(row.Floats(2, n));
    std::vector<int8_t> codes(values.size());
    float scale[1];
    CHECK(qm::QuantizeDynamicSymmetricPerRow(values, codes, scale, {}, {values.size()},
                                             qm::kPyTorchDecomposed) == 0);
    CheckParams({scale[0], 0}, row.Float(2 + n), row.Int(3 + n));
    CHECK(FirstDifference(codes, AsCodes<int8_t>(Repeated(row.Ints(4 + n, n)))) == kNone);
  }
  CHECK(covered == 690);
  CountAnswers("PyTorch", covered);
}

TEST_CASE("ONNX Runtime: blocks of 16-bit values with 16-bit scales") {
  std::size_t covered = 0;
  for (const Row& row : ReadRows("tool_onnx_half", 544)) {
    if (row.words[0] != "ort_blocked") continue;
    CAPTURE(row.text);
    ++covered;
    const std::vector values(96, qm::ToFloat16(row.Float(5)));
    const std::vector scales(3, qm::ToFloat16(row.Float(3)));
    WithCodeType(row.words[2], [&](auto code) {
      using Code = decltype(code);
      if constexpr (std::is_integral_v<Code> && sizeof(Code) < 4) {
        std::vector<Code> codes(96);
        qm::QuantizeBlocked(values, codes, {96}, 0, 32, scales,
                            std::vector(3, static_cast<Code>(row.Int(4))), qm::kOnnx);
        CHECK(FirstDifference(codes, AsCodes<Code>(std::vector(96, row.Int(6)))) == kNone);
      } else {
        FAIL("a type that this test does not list");
      }
    });
  }
  CHECK(covered == 48);
  CountAnswers("ONNX Runtime", covered);
}

TEST_CASE("Negative and zero scales") {
  for (const Row& row : ReadRows("tool_signed_scales", 256)) {
    CountAnswers(RuntimeNamed(row.words[1] == "all" ? "onnx" : row.words[1]));
    CAPTURE(row.text);
    const qm::QuantizationParams params{row.Float(3), row.Int(4)};
    const auto check = [&](auto code) {
      using Code = decltype(code);
      if (row.words[0] == "dequantize") {
        for (const std::size_t block : {1U, 45U}) {
          std::vector<float> values(90);
          qm::DequantizeBlocked(AsCodes<Code>(std::vector(90, row.Int(5))), values, {90}, 0, block,
                                std::vector(90 / block, params.scale), params.zero_point);
          CHECK(FirstDifference(values, std::vector(90, row.Float(6))) == kNone);
        }
      } else if (row.words[1] == "onnx") {
        CheckCodes<Code>({row.Float(5)}, {row.Int(6)}, params, qm::kOnnx);
      } else if (row.words[1] == "pytorch") {
        CheckCodes<Code>({row.Float(5)}, {row.Int(6)}, params, qm::kPyTorch);
      } else {
        CheckCodes<Code>({row.Float(5)}, {row.Int(6)}, params, qm::kTfLite);
      }
    };
    row.words[2] == "int8" ? check(int8_t{}) : check(std::uint8_t{});
  }
}

TEST_CASE("XNNPACK and KleidiAI: dynamic rows") {
  for (const Row& row : ReadRows("tool_dynamic_rows", 270)) {
    CountAnswers("KleidiAI");
    CountAnswers("XNNPACK");
    CAPTURE(row.text);
    CheckDynamicRow(row, 3 + row.Size(0), qm::kXnnpack);
    CheckDynamicRow(row, 3 + 2 * row.Size(0), qm::kKleidiAI);
  }
}

TEST_CASE("Tools have formulas of their own") {
  CHECK(qm::ChooseSymmetric(-1, 1, {0, 15}, qm::kPyTorch).zero_point == 7);
  CHECK(qm::ChooseAsymmetric(-1, 1, {0, 255}, qm::kOrtQuantizer).zero_point == 128);

  std::vector<std::uint8_t> codes(3);
  qm::QuantizeDynamic(std::vector{0.0f, 0.001f, 0.004f}, codes, qm::kPyTorchDynamic);
  CHECK(codes == std::vector<std::uint8_t>{0, 16, 66});

  const auto params = qm::ChooseSymmetric(0, 0.416015625, {-127, 127}, qm::kTfLiteConverter);
  CHECK(qm::Quantize<int8_t>(0.2080078125f, params, qm::kTfLiteConverter) == 63);
}
