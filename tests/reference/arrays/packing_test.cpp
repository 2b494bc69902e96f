// ONNX's recorded bytes for codes of under 8 bits.
#include "support/formats.hpp"
#include "support/records.hpp"
#include "support/report.hpp"

using std::int8_t;

namespace {

template <class Code>
void CheckPacking(const Record& test) {
  const qm::QuantizationParams params{test.at("scale").Float(0), test.at("zero_point").Int(0)};
  const auto input = test.at("input").Floats();
  const Bytes expected = test.at("bytes").Bytes();
  Bytes bytes(expected.size(), 0xFF);
  qm::Quantize(input, ViewAs<Code>(bytes), params, qm::kOnnx);
  CHECK(bytes == expected);
  std::vector<float> output(input.size());
  qm::Dequantize(ViewAs<Code>(expected), output, params);
  CHECK(FirstDifference(output, test.at("output").Floats()) == kNone);

  using Loose = std::conditional_t<
      std::is_same_v<Code, qm::Float4x2>, qm::Float4E2M1,
      std::conditional_t<std::is_same_v<Code, qm::Int2x4>, std::int8_t, std::uint8_t>>;
  Bytes loose(input.size());
  qm::Unpack(ViewAs<Code>(expected), ViewAs<Loose>(loose));
  bytes.assign(bytes.size(), 0xFF);
  qm::Pack(ViewAs<Loose>(loose), ViewAs<Code>(bytes));
  CHECK(bytes == expected);
  for (std::uint8_t& code : loose)
    code = static_cast<std::uint8_t>(code % (256 >> (8 - 8 / kPerUnit<Code>)));
  CHECK(loose == test.at("codes").Bytes());
}

}  // namespace

TEST_CASE("Packed bytes are ONNX's") {
  for (const Row& row : ReadRows("packing_onnx", 20)) {
    CountAnswers("ONNX Runtime");
    CAPTURE(row.text);
    const auto numbers = row.Ints(2, row.Size(1));
    const auto bytes = row.Ints(3 + numbers.size(), row.Size(2 + numbers.size()));
    const auto check = [&](const auto& codes, auto packed) {
      qm::Pack(codes, packed);
      REQUIRE(packed.size() == bytes.size());
      for (std::size_t i = 0; i < bytes.size(); ++i) CHECK(packed[i].bits == bytes[i]);
      std::decay_t<decltype(codes)> unpacked(codes.size());
      qm::Unpack(packed, unpacked);
      CHECK(FirstDifference(unpacked, codes) == kNone);
    };
    if (row.words[0] == "int4") {
      check(AsCodes<std::int8_t>(numbers), RoomFor<qm::Int4x2>(numbers.size()));
    } else {
      check(AsCodes<std::uint8_t>(numbers), RoomFor<qm::UInt4x2>(numbers.size()));
    }
  }
}

TEST_CASE("ONNX's packing of FP4 and 2-bit codes") {
  for (const Record& test : ReadRecords("narrow_packing_onnx", 30)) {
    CountAnswers("ONNX Runtime");
    CAPTURE(test.at("type").text, test.at("input").text);
    const std::string& type = test.at("type").words[0];
    type == "e2m1"   ? CheckPacking<qm::Float4x2>(test)
    : type == "int2" ? CheckPacking<qm::Int2x4>(test)
                     : CheckPacking<qm::UInt2x4>(test);
  }
}

TEST_CASE("An odd count of 4-bit codes ends in a zero nibble") {
  qm::Int4x2 packed[] = {{0xFF}, {0xFF}};
  qm::Pack(std::vector<int8_t>{1, -2, 3}, packed);
  CHECK((packed[0].bits == 0xE1 && packed[1].bits == 0x03));
}
