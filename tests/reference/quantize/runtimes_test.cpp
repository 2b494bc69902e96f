// The runtimes' recorded answers for quantize, dequantize and whole tensors.
#include "support/records.hpp"
#include "support/report.hpp"

namespace {

// Each run of lines with one scale is repeated to this length, which reaches every vector loop.
constexpr std::size_t kArrayLength = 555;

template <class Code, class Convention>
void CheckQuantizeArrays(const std::vector<Row>& rows, Convention convention) {
  const qm::QuantizationParams params{rows[0].Float(1), rows[0].Int(2)};
  std::vector<float> values;
  std::vector<std::int32_t> expected;
  for (const Row& row : rows) {
    values.push_back(row.Float(3));
    expected.push_back(row.Int(4));
  }
  for (std::size_t i = 0; values.size() < kArrayLength; ++i) {
    values.push_back(values[i]);
    expected.push_back(expected[i]);
  }
  auto codes = RoomFor<Code>(values.size());
  qm::Quantize(values, codes, params, convention);
  CHECK(FirstDifference(codes, AsCodes<Code>(expected)) == kNone);

  // Each value once more among zeros, where no neighbour near a tie rules out the fastest path.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<float> alone(256);
    std::vector<std::int32_t> alone_expected(alone.size(), params.zero_point);
    alone[i % 256] = values[i];
    alone_expected[i % 256] = expected[i];
    codes = RoomFor<Code>(alone.size());
    qm::Quantize(alone, codes, params, convention);
    CHECK(FirstDifference(codes, AsCodes<Code>(alone_expected)) == kNone);
  }
}

template <class... Codes, class Convention>
void CheckQuantizeFile(const std::string& peer, std::size_t lines, Convention convention) {
  for (const auto& rows : GroupRows(ReadRows("quantize_" + peer, lines), 3)) {
    CAPTURE(peer, rows[0].text);
    CountAnswers(RuntimeNamed(peer), rows.size());
    for (const Row& row : rows) {
      CAPTURE(row.text);
      CHECK(qm::Quantize(row.Float(3), row.Float(1), row.Int(2), row.words[0], convention) ==
            row.Int(4));
    }
    WithCodeType(rows[0].words[0], [&](auto code) {
      using Code = decltype(code);
      if constexpr ((std::is_same_v<Code, Codes> || ...)) {
        using Scalar = std::conditional_t<kIsPacked<Code>, std::int8_t, Code>;
        for (const Row& row : rows) {
          CHECK(qm::Quantize<Scalar>(row.Float(3), row.Float(1), row.Int(2), convention,
                                     qm::LimitsOf<Code>()) == row.Int(4));
        }
        CheckQuantizeArrays<Code>(rows, convention);
      } else {
        FAIL("a type that this test does not list");
      }
    });
  }
}

}  // namespace

TEST_CASE("Quantize gives each runtime's codes") {
  using std::int16_t, std::int32_t, std::int8_t, std::uint16_t, std::uint8_t;
  CheckQuantizeFile<uint8_t, int8_t, int16_t, int32_t>("armnn", 1920, qm::kArmNN);
  CheckQuantizeFile<uint8_t>("acl", 1920, qm::kAclQAsymm8);
  CheckQuantizeFile<uint8_t, int8_t, int16_t>("tflite", 1920, qm::kTfLite);
  CheckQuantizeFile<uint8_t, int8_t, uint16_t, int16_t, qm::UInt4x2, qm::Int4x2>("onnx", 2112,
                                                                                 qm::kOnnx);
  CheckQuantizeFile<uint8_t, int8_t, int32_t>("pytorch", 1920, qm::kPyTorch);
  CheckQuantizeFile<uint8_t, int8_t>("xnnpack", 1152, qm::kXnnpack);
}

TEST_CASE("Dequantize gives each runtime's values") {
  const std::map<std::string, std::size_t> files{{"armnn", 1152},  {"acl", 576},
                                                 {"tflite", 1008}, {"onnx", 1512},
                                                 {"pytorch", 864}, {"xnnpack", 576}};
  for (const auto& file : files) {
    for (const auto& rows : GroupRows(ReadRows("dequantize_" + file.first, file.second), 3)) {
      CAPTURE(file.first, rows[0].text);
      CountAnswers(RuntimeNamed(file.first), rows.size());
      const qm::QuantizationParams params{rows[0].Float(1), rows[0].Int(2)};
      std::vector<std::int32_t> codes;
      std::vector<float> expected;
      for (std::size_t i = 0; i < rows.size() + 45; ++i) {
        const Row& row = rows[i % rows.size()];
        codes.push_back(row.Int(3));
        expected.push_back(row.Float(4));
        CHECK(Bits(qm::Dequantize(codes[i], params.scale, params.zero_point, row.words[0])) ==
              Bits(expected[i]));
      }
      WithCodeType(rows[0].words[0], [&](auto code) {
        using Code = decltype(code);
        std::vector<float> values(codes.size());
        qm::Dequantize(AsCodes<Code>(codes), values, params);
        CHECK(FirstDifference(values, expected) == kNone);
        if constexpr (!kIsPacked<Code>) {
          for (std::size_t i = 0; i < codes.size(); ++i) {
            values[i] = qm::Dequantize(static_cast<Code>(codes[i]), params);
          }
          CHECK(FirstDifference(values, expected) == kNone);
        }
      });
    }
  }
}

TEST_CASE("FakeQuantize gives TensorFlow's values") {
  for (const Row& row : ReadRows("fake_quant_tensorflow", 1512)) {
    CountAnswers("TensorFlow");
    CAPTURE(row.text);
    const qm::TensorScale scale{row.Float(0), row.Float(1), row.Int(2), row.Int(3) != 0};
    std::vector<float> values(3, row.Float(4));
    CHECK(Bits(qm::FakeQuantize(values[0], scale)) == Bits(row.Float(5)));
    qm::FakeQuantize(values, values, scale);
    CHECK(Bits(values[2]) == Bits(row.Float(5)));
  }
}

TEST_CASE("Per-axis and blocked tensors are ONNX's") {
  for (const Row& row : ReadRows("tensors_onnx", 84)) {
    CountAnswers("ONNX Runtime");
    CAPTURE(row.text);
    const std::size_t rank = row.Size(1);
    const auto shape = row.Ints(2, rank);
    const int axis = row.Int(2 + rank);
    const std::size_t block = row.Size(3 + rank);
    const std::size_t params = row.Size(4 + rank);
    const auto scales = row.Floats(5 + rank, params);
    const auto zero_points = row.Ints(5 + rank + params, params);
    const std::size_t count_at = 5 + rank + 2 * params;
    const auto values = row.Floats(count_at + 1, row.Size(count_at));
    const auto expected = row.Ints(count_at + 1 + values.size(), values.size());
    WithCodeType(row.words[0], [&](auto code) {
      using Code = decltype(code);
      auto codes = RoomFor<Code>(values.size());
      if (block == 0) {
        qm::QuantizePerAxis(values, codes, shape, axis, scales, zero_points, qm::kOnnx);
      } else {
        qm::QuantizeBlocked(values, codes, shape, axis, block, scales, zero_points, qm::kOnnx);
      }
      CHECK(FirstDifference(codes, AsCodes<Code>(expected)) == kNone);
    });
  }
}
