// The peers' recorded answers for narrow floats.
#include "support/formats.hpp"
#include "support/records.hpp"
#include "support/report.hpp"

namespace {

constexpr std::size_t kRepeats = 45;  ///< A group, a register and a tail.

}  // namespace

TEST_CASE("Narrow floats: every code") {
  for (const Row& row : ReadRows("narrow_decode", 1424)) {
    CountAnswers("ml_dtypes");
    CAPTURE(row.text);
    const auto check = [&](auto code) {
      code.bits = row.Bytes(1)[0];
      std::vector<float> values(kRepeats);
      qm::Cast(std::vector(kRepeats, code), values);
      values.push_back(qm::ToFloat(code));
      CHECK(BitsWithOneNaN(values) == BitsWithOneNaN(std::vector(kRepeats + 1, row.Float(2))));
    };
    row.words[0] == "e8m0" ? check(qm::Float8E8M0{})
                           : WithNarrowType<qm::Float4E2M1>(row.words[0], check);
  }
}

TEST_CASE("Narrow floats: rounding and overflow") {
  for (const Row& row : ReadRows("narrow_encode", 2282)) {
    CountAnswers("ml_dtypes");
    CAPTURE(row.text);
    WithNarrowType<qm::Float4E2M1>(row.words[0], [&](auto code) {
      for (const qm::Overflow overflow : {qm::Overflow::Saturate, qm::Overflow::NonFinite}) {
        Bytes codes(kRepeats);
        qm::Cast(std::vector(kRepeats, row.Float(1)), ViewAs<decltype(code)>(codes), overflow);
        codes.push_back(qm::ToNarrow<decltype(code)>(row.Float(1), overflow).bits);
        CHECK(codes == Times(kRepeats + 1, row.Bytes(overflow == qm::Overflow::Saturate ? 2 : 3)));
      }
    });
  }
  for (const Row& row : ReadRows("narrow_e8m0", 218)) {
    CountAnswers("ml_dtypes");
    CAPTURE(row.text);
    CHECK(qm::ToFloat8E8M0(row.Float(0), qm::ExponentRounding::Down).bits == row.Bytes(1)[0]);
    CHECK(qm::ToFloat8E8M0(row.Float(0), qm::ExponentRounding::Up).bits == row.Bytes(2)[0]);
    CHECK(qm::ToFloat8E8M0(row.Float(0), qm::ExponentRounding::Nearest).bits == row.Bytes(3)[0]);
  }
}

TEST_CASE("Narrow floats: QuantizeLinear and DequantizeLinear") {
  for (const Row& row : ReadRows("narrow_quantize_onnx", 937)) {
    CountAnswers("ONNX Runtime");
    CAPTURE(row.text);
    const auto overflow = row.Int(1) == 1 ? qm::Overflow::Saturate : qm::Overflow::NonFinite;
    WithNarrowType<qm::Float8E4M3>(row.words[0], [&](auto code) {
      using Code = decltype(code);
      std::vector values(kRepeats, row.Float(3));
      Bytes codes(kRepeats);
      qm::Quantize(values, ViewAs<Code>(codes), row.Float(2), 0, qm::kOnnx, overflow);
      qm::Dequantize(ViewAs<Code>(codes), values, row.Float(2), 0);
      code = qm::Quantize<Code>(row.Float(3), row.Float(2), 0, overflow);
      codes.push_back(code.bits);
      values.push_back(qm::Dequantize(code, row.Float(2), 0));
      CHECK(codes == Times(kRepeats + 1, row.Bytes(4)));
      CHECK(BitsWithOneNaN(values) == BitsWithOneNaN(std::vector(kRepeats + 1, row.Float(5))));
    });
  }
}

TEST_CASE("Narrow floats: torchao's scale, with a floor") {
  for (const Row& row : ReadRows("narrow_scale", 120)) {
    CountAnswers("torchao");
    CAPTURE(row.text);
    WithNarrowType<qm::Float4x2>(row.words[0], [&](auto code) {
      const qm::QuantizationParams params = qm::ChooseScale<decltype(code)>({0, row.Float(1)});
      CHECK(Bits(params.scale) == std::max(Bits(row.Float(2)), Bits(0x1p-126f)));
      CHECK(params.zero_point == 0);
    });
  }
}

TEST_CASE("Each narrow float has its own overflow and NaN") {
  const auto e4m3 = [](float value, qm::Overflow overflow = qm::Overflow::Saturate) {
    return qm::ToNarrow<qm::Float8E4M3>(value, overflow).bits;
  };
  CHECK((e4m3(464) == 0x7E && e4m3(465) == 0x7E && e4m3(Infinity()) == 0x7E));
  const auto non_finite = qm::Overflow::NonFinite;
  CHECK((e4m3(464, non_finite) == 0x7E && e4m3(465, non_finite) == 0x7F &&
         e4m3(Infinity(), non_finite) == 0x7F));
  for (const float tiny : {FromBits(0x80000000), -1e-7f}) {
    CHECK((e4m3(tiny) == 0x80 && qm::ToNarrow<qm::Float8E4M3Fnuz>(tiny).bits == 0 &&
           qm::ToNarrow<qm::Float8E5M2Fnuz>(tiny).bits == 0));
  }
  CHECK(e4m3(1.0625f + 0x1p-20f) == 0x39);  // Through a half it would be a tie.
  CHECK(qm::ToNarrow<qm::Float8E5M2>(FromBits(0xFFC00000)).bits == 0xFF);
  CHECK(qm::ToNarrow<qm::Float6E2M3>(FromBits(0xFFC00000)).bits == 0);

  const Bytes bytes{0x7F, 0xFF, 0x80};
  std::vector<float> values(3);
  qm::Cast(ViewAs<qm::Float8E4M3>(bytes), values);
  CHECK((IsNaN(values[0]) && IsNaN(values[1]) && Bits(values[2]) == 0x80000000));
  qm::Cast(ViewAs<qm::Float8E4M3Fnuz>(bytes), values);
  CHECK((values[0] == 240 && values[1] == -240 && IsNaN(values[2])));

  values = Times(6, std::vector<float>{0.25f, 0.75f, 1.25f, 1.75f, 2.5f, 3.5f, 5});
  std::vector<qm::Float4x2> packed(21);
  qm::Cast(values, packed);
  qm::Cast(packed, values);
  CHECK(values == Times(6, std::vector<float>{0, 1, 1, 2, 2, 4, 4}));
}
