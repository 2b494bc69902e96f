// ggml's recorded bytes and values. These layouts are stored formats: they must never change.
#include "support/ggml.hpp"

#include "support/records.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;

namespace {

/// Checks each `bytes_TYPE` line of a file, and returns how many there were.
std::size_t CheckWrittenBytes(const char* file, std::size_t records) {
  std::size_t compared = 0;
  for (const Record& test : ReadRecords(file, records)) {
    const Floats values = test.at("input").Floats();
    const Floats importance =
        test.count("importance") != 0 ? test.at("importance").Floats() : Floats();
    for (const auto& line : test) {
      if (line.first.rfind("bytes_", 0) != 0) continue;
      CAPTURE(file, test.at("case").text, line.first);
      // Copies of whole rows have the same bytes, and fill several lanes.
      CHECK(FirstDifference(
                ToGgml(GgmlFormatNamed(line.first.substr(6)), Times(3, values), importance),
                Times(3, line.second.Bytes())) == kNone);
      ++compared;
    }
  }
  CountAnswers("ggml", compared);
  return compared;
}

}  // namespace

TEST_CASE("ggml: the reference functions") {
  const std::pair<const char*, std::size_t> files[] = {
      {"ggml_q4_0", 29},   {"ggml_q4_1", 31},    {"ggml_q5_0", 29},  {"ggml_q5_1", 31},
      {"ggml_q8_0", 31},   {"ggml_q8_1", 31},    {"ggml_q8_k", 9},   {"ggml_q4_k", 13},
      {"ggml_q5_k", 13},   {"ggml_q6_k", 13},    {"ggml_mxfp4", 28}, {"ggml_nvfp4", 13},
      {"ggml_decode", 32}, {"ggml_decode_k", 21}};
  for (const auto& file : files) {
    for (const Record& test : ReadRecords(file.first, file.second)) {
      CountAnswers("ggml");
      CAPTURE(file.first, test.at("bytes").text);
      const GgmlFormat& format = GgmlFormatNamed(test.at("type").words[0]);
      const Bytes bytes = Times(11, test.at("bytes").Bytes());
      if (test.count("input") != 0) {
        CAPTURE(test.at("case").text);
        CHECK(FirstDifference(ToGgml(format, Times(11, test.at("input").Floats())), bytes) ==
              kNone);
      }
      if (test.count("output") != 0)
        CHECK(FirstDifference(BitsWithOneNaN(FromGgml(format, bytes)),
                              BitsWithOneNaN(Times(11, test.at("output").Floats()))) == kNone);
    }
  }
}

TEST_CASE("ggml: tensors as llama-quantize writes them") {
  CHECK(CheckWrittenBytes("ckpt_ggml_plain", 18) == 204);
  CHECK(CheckWrittenBytes("ckpt_ggml_ties", 7) == 7);
}

TEST_CASE("ggml: tensors that are written with an importance") {
  CHECK(CheckWrittenBytes("ckpt_ggml_weighted", 4) == 44);
  CHECK(CheckWrittenBytes("ckpt_ggml_weighted_edges", 11) == 121);
  CHECK(CheckWrittenBytes("ckpt_ggml_weighted_rows", 8) == 82);
}

TEST_CASE("ggml: random bytes of the ternary, binary and codebook types") {
  for (const Record& test : ReadRecords("ckpt_ggml_decode", 11)) {
    CountAnswers("ggml");
    CAPTURE(test.at("type").text);
    const Floats values =
        FromGgml(GgmlFormatNamed(test.at("type").words[0]), test.at("bytes").Bytes());
    CHECK(FirstDifference(Padded(values, 256), test.at("output").Floats()) == kNone);
    CHECK(HashOf(values) == test.at("hash").words[0]);
  }
}

TEST_CASE("ggml: every row of every codebook") {
  for (const Record& book : ReadRecords("ckpt_ggml_codebooks", 6)) {
    const std::string& name = book.at("type").words[0];
    const GgmlFormat& format = GgmlFormatNamed(name);
    const std::size_t width = book.at("shape").Size(1);
    // Where bits 8 and up of the first row's number are, and what a level is worth if d is 1.
    const std::size_t high = name == "iq2_xs" ? 3 : name == "iq1_s" ? 34 : 66;
    const float unit = name.rfind("iq2", 0) == 0 ? 0.125f : name == "iq3_xxs" ? 0.25f : 1;
    const std::size_t rows = book.at("shape").Size(0);
    Bytes bytes(rows * format.bytes);
    for (std::size_t row = 0; row < rows; ++row) {
      bytes[row * format.bytes + 1] = 0x3C;
      bytes[row * format.bytes + 2] = static_cast<std::uint8_t>(row);
      if (row >= 256) bytes[row * format.bytes + high] = static_cast<std::uint8_t>(row / 256);
    }
    const Floats values = FromGgml(format, bytes);
    for (std::size_t row = 0; row < rows; ++row) {
      const unsigned long word = std::stoul(book.at("rows").words[row], nullptr, 16);
      for (std::size_t i = 0; i < width; ++i) {
        const float level =
            book.at("levels").Float(word >> (16 / width * i) & ((1U << 16 / width) - 1));
        INPUTS(name, row, i);
        REQUIRE_SAME(values[256 * row + i], level * unit + (name == "iq1_s" ? 0.125f : 0));
      }
    }
    CountAnswers("ggml");
  }
}

TEST_CASE("ggml: the sign of a scale, fusing, and the order of nibbles") {
  const GgmlFormat& q4 = GgmlFormatNamed("q4_0");
  const Bytes bytes = ToGgml(q4, Padded({4, -4, 1}, 32));
  CHECK((bytes[0] == 0x00 && bytes[1] == 0xB8));  // -0.5
  CHECK(Padded(FromGgml(q4, bytes), 3) == Floats{4, -3.5f, 1});
  CHECK(ToGgml(q4, Padded({-3, -2.4375f}, 32))[3] % 16 == 2);

  Bytes mxfp4{127, 0x72};
  mxfp4.resize(17);
  const Floats values = FromGgml(GgmlFormatNamed("mxfp4"), mxfp4);
  CHECK((values[0] == 1 && values[16] == 6));
}

TEST_CASE("ggml: the binary and ternary types of popular files") {
  Bytes bytes{0x00, 0x38, 0x05};
  bytes.resize(18);
  Floats expected(128, -0.5f);
  expected[0] = expected[2] = 0.5f;
  CHECK(FromGgml(GgmlFormatNamed("q1_0"), bytes) == expected);
  bytes[2] = 0xE4;
  expected = {-0.5f, 0, 0.5f, 1};
  expected.resize(64, -0.5f);
  CHECK(FromGgml(GgmlFormatNamed("q2_0"), bytes) == expected);
}

TEST_CASE("ggml: zeros in an importance, and ones, which are not the same as none") {
  Floats values{1, -0.5f, 0.3f, 0.2f};
  values.resize(32, 0.1f);
  const auto d_with = [&](const Floats& importance) {
    const Bytes bytes = ToGgml(GgmlFormatNamed("q4_0"), values, importance);
    return bytes[0] + 256 * bytes[1];
  };
  Floats importance(32, 1);
  CHECK(d_with({}) == 0xB000);
  CHECK(d_with(importance) == 0xAFE0);
  importance[0] = 0;
  CHECK(d_with(importance) == 0xAF17);
  CHECK(d_with(Floats(32)) == 0);
}

#if defined(REAL_MODELS_DIR)
#include "support/trained.hpp"

TEST_CASE("ggml: trained weights, with and without an importance") {
  const Floats weights = ReadFloats("weights.f32", 77360);
  std::size_t compared = 0;
  for (const Record& test : ReadRecords("ckpt_ggml_real", 7)) {
    const auto first = weights.begin() + test.at("first").Int(0);
    const Floats values(first, first + test.at("count").Int(0));
    const Floats importance =
        test.count("importance") != 0 ? test.at("importance").Floats() : Floats();
    for (const auto& line : test) {
      if (line.first.rfind("hash_", 0) != 0) continue;
      CAPTURE(test.at("first").text, line.first);
      CHECK(HashOf(ToGgml(GgmlFormatNamed(line.first.substr(5)), values, importance)) ==
            line.second.words[0]);
      ++compared;
    }
  }
  CHECK(compared == 68);
  CountAnswers("ggml", compared);
}
#endif
