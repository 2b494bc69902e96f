// The peers' recorded bytes for the block formats. These layouts are stored formats: they must
// never change.
#include "support/ggml.hpp"
#include "support/records.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;

namespace {

/// More blocks than a register has lanes.
constexpr std::size_t kCopies = 11;

struct Microscaled {
  Bytes codes, scales;
  Floats decoded;
};

Microscaled ThroughMx(const std::string& name, const Floats& values, qm::MxScale rule) {
  const MxFormat format = MxFormatNamed(name);
  Microscaled result{Bytes(values.size() / format.per_byte, 0xFF), Bytes(values.size() / 32),
                     Floats(values.size())};
  format.quantize(values, result.codes, result.scales, rule);
  format.dequantize(result.codes, result.scales, result.decoded);
  return result;
}

Microscaled ThroughNvfp4(const Floats& values, float tensor_scale) {
  Microscaled result{Bytes(values.size() / 2, 0xFF), Bytes(values.size() / 16),
                     Floats(values.size())};
  static_cast<void>(qm::QuantizeNvfp4(values, ViewAs<qm::Float4x2>(result.codes),
                                      ViewAs<qm::Float8E4M3>(result.scales), tensor_scale));
  qm::DequantizeNvfp4(ViewAs<qm::Float4x2>(result.codes), ViewAs<qm::Float8E4M3>(result.scales),
                      result.decoded, tensor_scale);
  return result;
}

struct Nbits {
  Bytes codes, zero_points;
  Floats scales, decoded;
};

Nbits ThroughNbits(const Floats& values, qm::nbits::Layout layout, bool symmetric) {
  Nbits result{Bytes(layout.CodeBytes(), 0xFF),
               Bytes(symmetric ? 0 : layout.ZeroPointBytes(), 0xFF), Floats(layout.ScaleCount()),
               Floats(values.size())};
  CHECK(qm::nbits::Quantize(values, result.codes, result.scales, result.zero_points, layout) == 0);
  qm::nbits::Dequantize(result.codes, result.scales, result.zero_points, result.decoded, layout);
  return result;
}

void CheckMxFile(const char* runtime, const char* name, std::size_t count, qm::MxScale rule) {
  for (const Record& test : ReadRecords(name, count)) {
    CountAnswers(runtime);
    CAPTURE(test.at("format").text, test.at("input").text);
    const Microscaled result =
        ThroughMx(test.at("format").words[0], Times(kCopies, test.at("input").Floats()), rule);
    CHECK(result.scales == Times(kCopies, test.at("scale").Bytes()));
    CHECK(result.codes == (test.at("bytes").words[0] == "any"
                               ? Bytes(result.codes.size())
                               : Times(kCopies, test.at("bytes").Bytes())));
    CHECK(BitsWithOneNaN(result.decoded) ==
          BitsWithOneNaN(Times(kCopies, test.at("output").Floats())));
  }
}

void CheckNbits(const Record& test) {
  CountAnswers("ONNX Runtime");
  const qm::nbits::Layout layout{test.at("k").Size(0), test.at("n").Size(0), test.at("bits").Int(0),
                                 test.at("block_size").Size(0)};
  const bool symmetric = test.at("symmetric").Int(0) == 1;
  CAPTURE(layout.k, layout.n, layout.bits, layout.block_size, symmetric);
  const Nbits result = ThroughNbits(test.at("input").Floats(), layout, symmetric);
  CHECK(FirstDifference(result.scales, test.at("scales").Floats()) == kNone);
  if (!symmetric) CHECK(result.zero_points == test.at("zero_points").Bytes());
  CHECK(FirstDifference(result.decoded, test.at("output").Floats()) == kNone);

  // ONNX Runtime may repeat a code in the nibble after an odd k, where quantmath writes 0.
  Bytes expected = test.at("bytes").Bytes();
  Floats decoded(result.decoded.size());
  qm::nbits::Dequantize(expected, result.scales, result.zero_points, decoded, layout);
  CHECK(FirstDifference(decoded, result.decoded) == kNone);
  for (std::size_t column = 0; layout.bits == 4 && layout.k % 2 == 1 && column < layout.n; ++column)
    expected[column * (expected.size() / layout.n) + layout.k / 2] &= 15;
  CHECK(result.codes == expected);
}

}  // namespace

TEST_CASE("MX: torchao and microxcaling") {
  CheckMxFile("torchao", "mx_floor", 110, qm::MxScale::Floor);
  CheckMxFile("torchao", "mx_rceil", 110, qm::MxScale::RoundUp);
  for (const Record& test : ReadRecords("rt_mx_even", 112)) {
    CountAnswers("torchao");
    CAPTURE(test.at("format").text, test.at("input").text);
    const Microscaled even =
        ThroughMx(test.at("format").words[0], Times(kCopies, Padded(test.at("input").Floats(), 32)),
                  qm::MxScale::Even);
    CHECK(even.scales == Times(kCopies, test.at("scale").Numbers<std::uint8_t>()));
    const Floats expected = test.at("output").Floats();
    const float* last = &even.decoded[32 * (kCopies - 1)];
    CHECK(BitsWithOneNaN(Floats(last, last + expected.size())) == BitsWithOneNaN(expected));
  }
  CheckMxFile("microxcaling", "mx_int8", 21, qm::MxScale::Floor);
  for (const Row& row : ReadRows("mx_scale", 355)) {
    CountAnswers("torchao");
    CAPTURE(row.text);
    CHECK(ThroughMx(row.words[0], Padded({row.Float(1)}, 32), qm::MxScale::Floor).scales ==
          row.Bytes(2));
    CHECK(ThroughMx(row.words[0], Padded({row.Float(1)}, 32), qm::MxScale::RoundUp).scales ==
          row.Bytes(3));
  }
  for (const Record& test : ReadRecords("mx_decode", 25)) {
    CountAnswers("torchao");
    CAPTURE(test.at("format").text, test.at("bytes").text);
    Floats values(32);
    MxFormatNamed(test.at("format").words[0])
        .dequantize(test.at("bytes").Bytes(), test.at("scale").Bytes(), values);
    CHECK(BitsWithOneNaN(values) == BitsWithOneNaN(test.at("output").Floats()));
  }
}

TEST_CASE("NVFP4: torchao") {
  for (const Record& test : ReadRecords("nvfp4", 36)) {
    CountAnswers("torchao");
    CAPTURE(test.at("input").text);
    const Floats values = Times(3, test.at("input").Floats());
    const float tensor_scale = test.at("tensor_scale").Float(0);
    if (test.at("source").words[0] == "amax")
      CHECK(Bits(qm::Nvfp4TensorScale(qm::FindRange(values))) == Bits(tensor_scale));
    const Microscaled result = ThroughNvfp4(values, tensor_scale);
    CHECK(result.scales == Times(3, test.at("scales").Bytes()));
    CHECK(result.codes == Times(3, test.at("bytes").Bytes()));
    CHECK(FirstDifference(result.decoded, Times(3, test.at("output").Floats())) == kNone);
  }
  for (const Row& row : ReadRows("nvfp4_scale", 256)) {
    CountAnswers("torchao");
    CAPTURE(row.text);
    CHECK(ThroughNvfp4(Padded({row.Float(1)}, 16), row.Float(0)).scales == row.Bytes(2));
  }
}

TEST_CASE("MatMulNBits: ONNX Runtime's default quantizer") {
  for (const Record& test : ReadRecords("nbits_4", 16)) CheckNbits(test);
  for (const Record& test : ReadRecords("nbits_8", 16)) CheckNbits(test);
}

TEST_CASE("An MX scale has a direction, and sees a NaN") {
  const Microscaled down = ThroughMx("e2m1", Padded({7}, 32), qm::MxScale::Floor);
  CHECK((down.scales[0] == 127 && down.decoded[0] == 6));
  const Microscaled up = ThroughMx("e2m1", Padded({7}, 32), qm::MxScale::RoundUp);
  CHECK((up.scales[0] == 128 && up.decoded[0] == 8));
  CHECK(ThroughMx("e4m3fn", Padded({1, NaN()}, 32), qm::MxScale::Floor).scales[0] == 255);
}

TEST_CASE("NVFP4 gives zeros back, alone and beside other blocks") {
  for (const Floats& values : {Floats(32), Padded({3}, 32)}) {
    const Microscaled result = ThroughNvfp4(values, qm::Nvfp4TensorScale(qm::FindRange(values)));
    CHECK(result.scales[1] == 0x08);
    CHECK(FirstDifference(Floats(result.decoded.begin() + 1, result.decoded.end()), Floats(31)) ==
          kNone);
  }
}

#if defined(REAL_MODELS_DIR)
#include "support/trained.hpp"

TEST_CASE("Trained weights in every format") {
  const Floats weights = ReadFloats("weights.f32", 77312);
  for (const Row& row : ReadRows("weights_formats", 44, REAL_MODELS_DIR)) {
    CAPTURE(row.text);
    const std::string& peer = row.words[0];
    const std::string& name = row.words[1];
    CountAnswers(RuntimeNamed(peer));
    if (peer == "ggml") {
      const Bytes bytes = ToGgml(GgmlFormatNamed(name), weights);
      CHECK(HashOf(bytes) == row.words[4]);
      if (row.words[7] != "-")
        CHECK(HashOf(FromGgml(GgmlFormatNamed(name), bytes)) == row.words[7]);
    } else if (peer == "onnxruntime") {
      const qm::nbits::Layout layout{256, 302, name[5] - '0', std::stoul(name.substr(12))};
      const Nbits result =
          ThroughNbits(Transposed(weights, 302), layout, row.words[2] == "symmetric");
      CHECK(HashOf(result.codes) == row.words[4]);
      CHECK(HashOf(result.scales) == row.words[5]);
      if (row.words[6] != "-") CHECK(HashOf(result.zero_points) == row.words[6]);
      CHECK(HashOf(Transposed(result.decoded, 256)) == row.words[7]);
    } else if (peer == "torchao" || peer == "microxcaling") {
      if (row.words[2] == "amax")
        CHECK(Bits(qm::Nvfp4TensorScale(qm::FindRange(weights))) == Bits(row.Float(3)));
      const Microscaled result =
          name == "nvfp4"
              ? ThroughNvfp4(weights, row.Float(3))
              : ThroughMx(name.substr(3), weights,
                          row.words[2] == "floor" ? qm::MxScale::Floor : qm::MxScale::RoundUp);
      CHECK(HashOf(result.codes) == row.words[4]);
      CHECK(HashOf(result.scales) == row.words[5]);
      CHECK(HashOf(result.decoded) == row.words[7]);
    } else {
      WithNarrowType<qm::Float4x2>(name, [&](auto code) {
        auto codes = RoomFor<decltype(code)>(weights.size());
        const qm::QuantizationParams params = qm::QuantizeDynamic(weights, codes, qm::kOnnx);
        CHECK(Bits(params.scale) == Bits(row.Float(3)));
        CHECK(HashOf(codes) == row.words[4]);
        Floats decoded(weights.size());
        qm::Dequantize(codes, decoded, params);
        CHECK(HashOf(decoded) == row.words[7]);
      });
    }
  }
}
#endif
