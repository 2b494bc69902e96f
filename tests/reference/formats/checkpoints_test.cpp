// What the tools wrote into safetensors files, and read from them. These layouts are stored
// formats: they must never change.
#include "support/formats.hpp"
#include "support/records.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;

namespace {

namespace checkpoint = qm::checkpoint;

template <class T>
qm::AnySpan Tensor(const std::vector<T>& elements, qm::DataType type) {
  return {elements.data(), elements.size(), type};
}
qm::AnySpan Tensor(const Floats& floats) { return Tensor(floats, qm::DataType::Float32); }
qm::AnySpan Tensor(const Bytes& bytes) { return Tensor(bytes, qm::DataType::QAsymmU8); }

Bytes BytesOr(const Record& test, const char* key) {
  return test.count(key) != 0 ? test.at(key).Bytes() : Bytes();
}

template <class Value = float>
std::vector<Value> Loaded(const checkpoint::Tensors& tensors, const checkpoint::Layout& layout) {
  std::vector<Value> values(layout.rows * layout.columns);
  checkpoint::Dequantize(tensors, values, layout);
  return values;
}

/// `load(Value{})` gives the values in the file's order.
template <class Load>
void CheckOutputs(const char* tool, const Record& test, Load load) {
  CountAnswers(tool);
  CAPTURE(tool, test.at("hash").text);
  const Floats values = load(0.0f);
  CHECK(FirstDifference(Padded(values, 16), test.at("output").Floats()) == kNone);
  CHECK(HashOf(values) == test.at("hash").words[0]);
  if (test.count("hash_narrow") == 0) return;
  const std::string& type = test.at("dtype").words[0];
  CHECK((type == "float16"    ? HashOf(load(qm::Float16{}))
         : type == "bfloat16" ? HashOf(load(qm::BFloat16{}))
                              : HashOf(values)) == test.at("hash_narrow").words[0]);
}

void CheckWeight(const char* tool, const Record& test, const checkpoint::Tensors& tensors,
                 const checkpoint::Layout& layout, bool is_transposed = false) {
  CheckOutputs(tool, test, [&](auto value) {
    const auto values = Loaded<decltype(value)>(tensors, layout);
    return is_transposed ? Transposed(values, layout.rows) : values;
  });
}

void CheckIntegers(const char* tool, checkpoint::Format format, const Record& test) {
  const bool is_transposed =
      format == checkpoint::Format::Gptq || format == checkpoint::Format::Awq;
  const checkpoint::Layout layout{format, test.at("shape").Size(is_transposed ? 1 : 0),
                                  test.at("shape").Size(is_transposed ? 0 : 1),
                                  test.at("bits").Int(0), test.at("group_size").Size(0)};
  const Bytes words = test.at("bytes").Bytes();
  const Bytes zero_words = BytesOr(test, "zero_bytes");
  const Floats scales = test.at("scales").Floats();
  const Floats offsets = test.count("offsets") != 0 ? test.at("offsets").Floats() : Floats();
  const auto groups = test.count("groups") != 0 ? test.at("groups").Numbers<std::int32_t>()
                                                : std::vector<std::int32_t>();
  const checkpoint::Tensors tensors{Tensor(words), Tensor(scales), Tensor(zero_words),
                                    Tensor(groups, qm::DataType::Int32), Tensor(offsets)};
  CheckWeight(tool, test, tensors, layout, is_transposed);

  const auto loose = [&](const char* key) {
    Bytes bytes = BytesOr(test, key);
    for (std::uint8_t& byte : bytes) {
      if (format == checkpoint::Format::CompressedTensors)
        byte = static_cast<std::uint8_t>(byte + (1 << (layout.bits - 1)));
    }
    return is_transposed ? Transposed(bytes, bytes.size() / layout.rows) : bytes;
  };
  Bytes codes(layout.rows * layout.columns);
  Bytes zero_points(zero_words.empty() ? 0 : scales.size());
  checkpoint::Unpack(tensors, codes, zero_points, layout);
  CHECK((codes == loose("codes") && zero_points == loose("zero_points")));
  Bytes packed(words.size(), 0xFF);
  Bytes packed_zero_points(zero_words.size(), 0xFF);
  checkpoint::Pack(codes, zero_points, packed, packed_zero_points, layout);
  CHECK((packed == words && packed_zero_points == zero_words));
}

}  // namespace

TEST_CASE("Checkpoints: AutoGPTQ, AutoAWQ, compressed-tensors and MLX") {
  for (const Record& test : ReadRecords("ckpt_gptq_awq", 8)) {
    const bool is_awq = test.at("tool").words[0] == "awq";
    CheckIntegers(is_awq ? "AutoAWQ" : "AutoGPTQ",
                  is_awq ? checkpoint::Format::Awq : checkpoint::Format::Gptq, test);
  }
  for (const Record& test : ReadRecords("ckpt_compressed_tensors", 6))
    CheckIntegers("compressed-tensors", checkpoint::Format::CompressedTensors, test);
  for (const Record& test : ReadRecords("ckpt_mlx", 10))
    CheckIntegers("MLX", checkpoint::Format::Mlx, test);
}

TEST_CASE("Checkpoints: bitsandbytes, also with nested scales") {
  for (const Record& test : ReadRecords("ckpt_bitsandbytes", 5)) {
    const checkpoint::Layout layout{checkpoint::Format::Bitsandbytes, 2,
                                    test.at("shape").Size(0) / 2, 4, test.at("group_size").Size(0)};
    const Floats scales = test.count("scales") != 0
                              ? test.at("scales").Floats()
                              : Loaded({Tensor(test.at("nested_bytes").Bytes()),
                                        Tensor(test.at("nested_scales").Floats()),
                                        {},
                                        {},
                                        Tensor(test.at("nested_offset").Floats()),
                                        Tensor(test.at("nested_levels").Floats())},
                                       {layout.format, 1, layout.ScaleCount(), 8, 256});
    CheckWeight("bitsandbytes", test,
                {Tensor(test.at("bytes").Bytes()),
                 Tensor(scales),
                 {},
                 {},
                 {},
                 Tensor(test.at("levels").Floats())},
                layout);
  }
}

TEST_CASE("Checkpoints: FP8 tiles, compressed-tensors' NVFP4 and gpt-oss") {
  for (const Record& test : ReadRecords("ckpt_floats", 9)) {
    const Bytes codes = test.at("bytes").Bytes();
    const Bytes scales = BytesOr(test, "scale_bytes");
    if (test.at("tool").words[0] == "fp8") {
      CheckWeight("compressed-tensors", test,
                  {Tensor(codes, qm::DataType::Float8E4M3), Tensor(test.at("scales").Floats())},
                  {checkpoint::Format::Float8, test.at("shape").Size(0), test.at("shape").Size(1),
                   8, test.at("tile").Size(1), test.at("tile").Size(0)});
    } else if (test.at("tool").words[0] == "nvfp4") {
      CheckWeight("compressed-tensors", test,
                  {Tensor(codes),
                   Tensor(scales, qm::DataType::Float8E4M3),
                   {},
                   {},
                   {},
                   {},
                   Tensor(test.at("global_scale").Floats())},
                  {checkpoint::Format::CompressedNvfp4, 4, 64, 4, 16});
    } else {
      CheckOutputs("transformers", test, [&](auto value) {
        std::vector<decltype(value)> values(2 * codes.size());
        qm::DequantizeMx(ViewAs<qm::Float4x2>(codes), ViewAs<qm::Float8E8M0>(scales), values);
        return values;
      });
    }
  }
}

TEST_CASE("MatMulNBits: 2 bits, and zero points that are floats") {
  std::size_t left_out = 0;
  for (const Record& test : ReadRecords("ckpt_nbits", 9)) {
    if (test.count("groups") != 0) {
      ++left_out;
      continue;
    }
    const qm::nbits::Layout layout{test.at("k").Size(0), test.at("n").Size(0),
                                   test.at("bits").Int(0), test.at("block_size").Size(0)};
    const Bytes codes = test.at("bytes").Bytes();
    const Floats scales = test.at("scales").Floats();
    const Bytes zero_points = BytesOr(test, "zero_points");
    CheckOutputs("ONNX Runtime", test, [&](auto value) {
      Floats values(layout.k * layout.n);
      if (test.count("input") != 0) {
        qm::nbits::Dequantize(codes, scales, zero_points, values, layout);
      } else {
        qm::nbits::Dequantize(codes, scales, test.at("float_zero_points").Floats(), values, layout);
      }
      for (float& x : values)
        x = FromBits(Bits(x) == 0x80000000 ? 0 : Bits(x));  // As a product does.
      std::vector<decltype(value)> narrowed(values.size());
      qm::Cast(values, narrowed);
      return narrowed;
    });
    if (test.count("input") == 0) continue;
    Bytes found(codes.size(), 0xFF);
    Bytes found_zero_points(zero_points.size(), 0xFF);
    Floats found_scales(scales.size());
    CHECK(qm::nbits::Quantize(test.at("input").Floats(), found, found_scales, found_zero_points,
                              layout) == 0);
    CHECK((found == codes && found_zero_points == zero_points));
    CHECK(FirstDifference(found_scales, scales) == kNone);
  }
  CHECK(left_out == 2);
}

TEST_CASE("Checkpoints: a zero point that is stored less 1, and nibbles out of order") {
  const Bytes word{0x10, 0x32, 0x54, 0x76};
  const Bytes seven{7, 0, 0, 0};
  const Floats halves(8, 0.5f);
  const checkpoint::Tensors gptq{
      Tensor(word), {halves.data(), 1, qm::DataType::Float32}, Tensor(seven)};
  CHECK(Loaded(gptq, {checkpoint::Format::Gptq, 1, 8, 4, 8}) ==
        Floats{-4, -3.5f, -3, -2.5f, -2, -1.5f, -1, -0.5f});
  CHECK(Loaded(gptq, {checkpoint::Format::GptqV2, 1, 8, 4, 8}) ==
        Floats{-3.5f, -3, -2.5f, -2, -1.5f, -1, -0.5f, 0});

  const Bytes zero_word{0x10, 0, 0, 0};
  const checkpoint::Tensors awq{Tensor(word), Tensor(halves), Tensor(zero_word)};
  const checkpoint::Layout layout{checkpoint::Format::Awq, 8, 1, 4, 1};
  Bytes codes(8);
  checkpoint::Unpack(awq, codes, {}, layout);
  CHECK(codes == Bytes{0, 4, 1, 5, 2, 6, 3, 7});
  CHECK(Loaded(awq, layout) == Floats{0, 2, 0, 2.5f, 1, 3, 1.5f, 3.5f});
}

TEST_CASE("Checkpoints: the high nibble first, a scale that is quantized, and short tiles") {
  Floats table(256);
  table[9] = 0.5f;
  const Floats maximum =
      Loaded({Tensor(Bytes{9}), Tensor(Floats{3}), {}, {}, Tensor(Floats{0.5f}), Tensor(table)},
             {checkpoint::Format::Bitsandbytes, 1, 1, 8, 256});
  CHECK(maximum == Floats{2});
  const Floats nf4 = ReadRecords("ckpt_bitsandbytes", 5)[0].at("levels").Floats();
  CHECK(Loaded({Tensor(Bytes{0xF0, 0x8C}), Tensor(maximum), {}, {}, {}, Tensor(nf4)},
               {checkpoint::Format::Bitsandbytes, 1, 4, 4, 64}) ==
        Floats{2, -2, 0x1.45f5fep-3f, 0x1.c3497p-1f});

  CHECK(Loaded({Tensor(Bytes(16, 0x38), qm::DataType::Float8E4M3), Tensor(Floats{1, 2, 3, 4})},
               {checkpoint::Format::Float8, 4, 4, 8, 3, 3}) ==
        Floats{1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 1, 2, 3, 3, 3, 4});
}

TEST_CASE("MatMulNBits: four codes and four zero points to a byte") {
  const auto expected = [](const Floats& first, const Floats& second) {
    Floats all = Times(4, first);
    for (const float value : Times(4, second)) all.push_back(value);
    return all;
  };
  Floats values(32);
  qm::nbits::Dequantize(Bytes(8, 0xE4), {1, 0.5f}, {}, values, {32, 1, 2, 16});
  CHECK(values == expected({-2, -1, 0, 1}, {-1, -0.5f, 0, 0.5f}));
  qm::nbits::Dequantize(Bytes(8, 0xE4), {1, 0.5f}, {0x0D}, values, {32, 1, 2, 16});
  CHECK(values == expected({-1, 0, 1, 2}, {-1.5f, -1, -0.5f, 0}));
}
