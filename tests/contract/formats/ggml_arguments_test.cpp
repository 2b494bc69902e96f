// What ggml's functions refuse, and the forms of their arguments.
#include <cctype>
#include <string_view>

#include "support/ggml.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;

TEST_CASE("ggml refuses wrong sizes and unknown types") {
  namespace ggml = qm::ggml;
  Floats values(64, 1);
  Bytes bytes(36, 7);
  std::vector<ggml::Q4_0> blocks(3);
  const auto unknown = static_cast<ggml::Type>(24);
  for (const GgmlFormat& format : kGgmlFormats) {
    CHECK(ggml::ByteCount(format.Type(), 3 * format.count) == 3 * format.bytes);
    CHECK(ggml::Validate(format.Type(), format.count + 16) == qm::ErrorCode::SizeMismatch);
    CHECK(ggml::Validate(format.Type(), format.count) == qm::ErrorCode::Ok);
    CHECK(ggml::IsWritable(format.Type()) == format.IsWritten());
    std::string name = format.name;
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    CHECK(ggml::Name(format.Type()) == name);
    CHECK(ggml::Validate(format.Type(), format.count, {}) ==
          (format.IsWritten() ? qm::ErrorCode::Ok : qm::ErrorCode::BadType));
    const std::string message = name + ", which is read but not written";
    if (!format.IsWritten())
      CHECK_REFUSED(message.c_str(),
                    ggml::Quantize(format.Type(), Floats(format.count), Bytes(format.bytes)));
  }
  static_assert(!ggml::IsWritable(static_cast<ggml::Type>(24)));
  static_assert(ggml::IsWritable(ggml::Type::BF16) &&
                ggml::Name(ggml::Type::BF16) == std::string_view("BF16"));
  CHECK(ggml::Name(unknown) == std::string("unknown"));
  CHECK_REFUSED("ggml type is 24; it must be 0 to 3, 6 to 23, 29, 30, 34, 35 or 39 to 42",
                ggml::ByteCount(unknown, 32));
  CHECK_REFUSED("ggml type is 24", ggml::Quantize(unknown, values, bytes));
  CHECK_REFUSED("ggml type is -1", ggml::Dequantize(static_cast<ggml::Type>(-1), bytes, values));
  CHECK(ggml::Validate(unknown, 0) == qm::ErrorCode::BadType);
  CHECK_REFUSED("overflow", ggml::ByteCount(ggml::Type::Q8_0, SIZE_MAX - 31));
  CHECK_REFUSED("values is 64; it must be a multiple of the block's 256",
                ggml::Quantize(ggml::Type::Q4_K, values, bytes));
  CHECK_REFUSED("bytes has size 36; it must have size 68",
                ggml::Dequantize(ggml::Type::Q8_0, bytes, values));
  CHECK_REFUSED("blocks has size 3; it must have size 2", ggml::Quantize(values, blocks));
  CHECK_REFUSED("values is 33", ggml::Dequantize(blocks, qm::Span(values.data(), 33)));
  CHECK_REFUSED("null", ggml::Quantize(values, qm::Span<ggml::Q4_0>(nullptr, 2)));
  CHECK_REFUSED("overlap",
                ggml::Quantize(ggml::Type::Q4_0, values,
                               qm::Span(reinterpret_cast<std::uint8_t*>(values.data()), 36)));
  CHECK((values == Floats(64, 1) && bytes == Bytes(36, 7)));
  CHECK(ggml::Quantize(ggml::Type::Q6_K, Floats(), {}) == 0);
}

TEST_CASE("A file's bytes may be char or std::byte") {
  const std::vector<float> values(32, -8);
  std::string text(18, ' ');
  CHECK(qm::ggml::Quantize(qm::ggml::Type::Q4_0, values, text) == 0);
  std::vector<std::byte> bytes(text.size());
  std::memcpy(bytes.data(), text.data(), text.size());
  std::vector<float> restored(32);
  qm::ggml::Dequantize(qm::ggml::Type::Q4_0, bytes, restored);
  CHECK(restored == values);
}

TEST_CASE("A bad importance is refused before any write, even by a type that ignores it") {
  namespace ggml = qm::ggml;
  const Floats values(192, 1);
  for (const ggml::Type type : {ggml::Type::Q4_0, ggml::Type::Q8_0, ggml::Type::F16}) {
    Bytes bytes(ggml::ByteCount(type, values.size()), 7);
    for (const float bad : {-1.0f, -1e-45f, NaN(), Infinity()}) {
      Floats importance(96, 1);
      importance[70] = importance[90] = bad;
      CHECK_REFUSED("importance[70] is ", ggml::Quantize(type, values, bytes, importance));
      CHECK(ggml::Validate(type, values.size(), importance) == qm::ErrorCode::BadScale);
    }
    CHECK_REFUSED("values is 192; it must be whole rows of 128",
                  ggml::Quantize(type, values, bytes, Floats(128)));
    CHECK(ggml::Validate(type, values.size(), Floats(128)) == qm::ErrorCode::SizeMismatch);
    CHECK_REFUSED("null", ggml::Quantize(type, values, bytes, qm::Span<const float>(nullptr, 32)));
    CHECK(bytes == Bytes(bytes.size(), 7));
    CHECK(ggml::Validate(type, values.size(), Floats(96, -0.0f)) == qm::ErrorCode::Ok);
    CHECK(ggml::Quantize(type, Floats(), {}, Floats(96)) == 0);
  }
  std::vector<ggml::Q4_0> blocks(6);
  CHECK_REFUSED("importance is 48; it must be a multiple of the block's 32",
                ggml::Quantize(values, blocks, Floats(48)));
  Floats shared(32, 1);
  CHECK_REFUSED(
      "importance and blocks overlap",
      ggml::Quantize(values, qm::Span(reinterpret_cast<ggml::Q4_0*>(shared.data()), 6), shared));
}
