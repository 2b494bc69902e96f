// What the block formats refuse.
#include <cfloat>

#include "support/formats.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;

TEST_CASE("Counts and layouts are integers of any type, and never wrap") {
  namespace ggml = qm::ggml;
  CHECK(ggml::ByteCount(ggml::Type::Q4_0, std::int64_t{64}) == 36);
  CHECK(ggml::Validate(ggml::Type::Q4_0, -32) == qm::ErrorCode::BadShape);
  CHECK_REFUSED("count is -32", ggml::ByteCount(ggml::Type::Q4_0, std::int64_t{-32}));
  CHECK(ggml::Validate(ggml::Type::Q4_0, std::int64_t{1} << 32) ==
        (sizeof(std::size_t) == 8 ? qm::ErrorCode::Ok : qm::ErrorCode::BadShape));

  const auto layout = [](std::ptrdiff_t k, std::ptrdiff_t n, int bits, std::ptrdiff_t block) {
    return qm::nbits::Layout{static_cast<std::size_t>(k), static_cast<std::size_t>(n), bits,
                             static_cast<std::size_t>(block)};
  };
  CHECK(layout(33, 2, 4, 16).CodeBytes() == 48);
  CHECK_REFUSED("k is -33 and n is 2", layout(-33, 2, 4, 16).CodeBytes());
  CHECK_REFUSED("k is 0 and n is -1", layout(0, -1, 4, 16).CodeBytes());
  CHECK_REFUSED("bits is -4", layout(33, 2, -4, 16).CodeBytes());
  CHECK_REFUSED("block_size is -16", layout(33, 2, 4, -16).CodeBytes());
  CHECK(qm::nbits::Validate(layout(0, 2, 4, PTRDIFF_MIN)) == qm::ErrorCode::BadBlockSize);
}

TEST_CASE("ggml refuses wrong sizes and unknown types") {
  namespace ggml = qm::ggml;
  Floats values(64, 1);
  Bytes bytes(36, 7);
  std::vector<ggml::Q4_0> blocks(3);
  const auto unknown = static_cast<ggml::Type>(16);
  for (const GgmlFormat& format : kGgmlFormats) {
    CHECK(ggml::ByteCount(format.Type(), 3 * format.count) == 3 * format.bytes);
    CHECK(ggml::Validate(format.Type(), format.count + 16) == qm::ErrorCode::SizeMismatch);
    CHECK(ggml::Validate(format.Type(), format.count) == qm::ErrorCode::Ok);
    CHECK(ggml::IsWritable(format.Type()) == format.is_written);
    if (!format.is_written)
      CHECK_REFUSED("read but not written",
                    ggml::Quantize(format.Type(), Floats(format.count), Bytes(format.bytes)));
  }
  static_assert(!ggml::IsWritable(static_cast<ggml::Type>(16)));
  CHECK_REFUSED("ggml type is 16", ggml::ByteCount(unknown, 32));
  CHECK_REFUSED("ggml type is 16", ggml::Quantize(unknown, values, bytes));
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

TEST_CASE("MX, NVFP4 and MatMulNBits refuse bad arguments") {
  Floats values(33, 1);
  Bytes bytes(33, 7);
  std::vector<qm::Float8E8M0> powers(2);
  std::vector<qm::Float8E4M3> scales(3);
  std::vector<qm::Float4x2> packed(17);
  CHECK_REFUSED("MxScale is RoundUp",
                qm::QuantizeMx(values, ViewAs<std::int8_t>(bytes), powers, qm::MxScale::RoundUp));
  CHECK_REFUSED("MxScale is unknown",
                qm::QuantizeMx(values, packed, powers, static_cast<qm::MxScale>(2)));
  CHECK_REFUSED("codes has size 33; it must have size 17",
                qm::QuantizeMx(values, ViewAs<qm::Float4x2>(bytes), powers));
  CHECK_REFUSED("scales has size 33; it must have size 2",
                qm::DequantizeMx(packed, ViewAs<qm::Float8E8M0>(bytes), values));
  CHECK_REFUSED("codes and scales overlap",
                qm::QuantizeMx(values, ViewAs<std::int8_t>(bytes),
                               qm::Span(ViewAs<qm::Float8E8M0>(bytes).data(), 2)));
  CHECK_REFUSED("tensor_scale is 0", qm::QuantizeNvfp4(values, packed, scales, 0));
  CHECK_REFUSED("tensor_scale is inf", qm::DequantizeNvfp4(packed, scales, values, Infinity()));
  CHECK_REFUSED("scales has size 33; it must have size 3",
                qm::QuantizeNvfp4(values, packed, ViewAs<qm::Float8E4M3>(bytes), 1));
  CHECK_REFUSED("range is [NaN, NaN]", qm::Nvfp4TensorScale({NaN(), NaN()}));
  static_assert(qm::Nvfp4TensorScale({0, 0}) == 1 &&
                qm::Nvfp4TensorScale({-1e-40f, 0}) == 0x1p-126f);

  namespace nbits = qm::nbits;
  constexpr nbits::Layout kLayout{33, 1, 4, 16};
  static_assert(kLayout.CodeBytes() == 24 && kLayout.ScaleCount() == 3 &&
                kLayout.ZeroPointBytes() == 2);
  const qm::Span codes(bytes.data(), 24);
  Floats floats(3, 7);
  CHECK_REFUSED("bits is 2", nbits::Quantize(values, codes, floats, {}, {33, 1, 2, 16}));
  CHECK_REFUSED("block_size is 48", nbits::Dequantize(codes, floats, {}, values, {33, 1, 4, 48}));
  CHECK_REFUSED("block_size is 0", nbits::Layout{33, 1, 4, 0}.CodeBytes());
  CHECK_REFUSED("overflow", nbits::Layout{SIZE_MAX, 1, 4, 16}.ScaleCount());
  CHECK(nbits::Validate({33, 1, 8, 8}) == qm::ErrorCode::BadBlockSize);
  CHECK_REFUSED("values has size 33; it must have size 66",
                nbits::Quantize(values, codes, floats, {}, {33, 2, 4, 16}));
  CHECK_REFUSED("codes has size 33; it must have size 24",
                nbits::Quantize(values, bytes, floats, {}, kLayout));
  CHECK_REFUSED("scales has size 2", nbits::Dequantize(codes, {1, 1}, {}, values, kLayout));
  CHECK_REFUSED("zero_points has size 3; it must have size 2",
                nbits::Dequantize(codes, floats, {1, 1, 1}, values, kLayout));
  CHECK_REFUSED("codes and zero_points overlap",
                nbits::Quantize(values, codes, floats, qm::Span(&bytes[23], 2), kLayout));
  CHECK((values == Floats(33, 1) && bytes == Bytes(33, 7) && floats == Floats(3, 7)));

  std::vector<qm::Float16> halves(33);
  nbits::Dequantize(codes, std::vector(3, qm::ToFloat16(0.5f)), {}, halves, kLayout);
  CHECK((qm::ToFloat(halves[32]) == -0.5f && qm::ToFloat(halves[31]) == -4));
  CHECK(nbits::Quantize(Floats(), {}, {}, {}, {0, 5, 4, 16}) == 0);
}

TEST_CASE("A file's bytes may be char or std::byte, and its plain floats are sent to Cast") {
  const std::vector<float> values(32, -8);
  std::string text(18, ' ');
  CHECK(qm::ggml::Quantize(qm::ggml::Type::Q4_0, values, text) == 0);
  std::vector<std::byte> bytes(text.size());
  std::memcpy(bytes.data(), text.data(), text.size());
  std::vector<float> restored(32);
  qm::ggml::Dequantize(qm::ggml::Type::Q4_0, bytes, restored);
  CHECK(restored == values);
  for (const int type : {0, 1, 30})
    CHECK_REFUSED("Cast them", qm::ggml::ByteCount(static_cast<qm::ggml::Type>(type), 32));
}
