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

TEST_CASE("MatMulNBits takes braced floats as float zero points, and braced integers as bytes") {
  const Bytes codes(8, 0x99);
  const qm::nbits::Layout layout{16, 1, 4, 16};
  Floats values(16);
  float zero_point = 8.5f;
  qm::nbits::Dequantize(codes, {1.0f}, {zero_point}, values, layout);
  CHECK(values == Floats(16, 0.5f));
  qm::nbits::Dequantize(codes, {1.0f}, {7}, values, layout);
  CHECK(values == Floats(16, 2));
}

TEST_CASE("MX, NVFP4 and MatMulNBits refuse bad arguments") {
  Floats values(33, 1);
  Bytes bytes(33, 7);
  std::vector<qm::Float8E8M0> powers(2);
  std::vector<qm::Float8E4M3> scales(3);
  std::vector<qm::Float4x2> packed(17);
  CHECK_REFUSED("MxScale is Even",
                qm::QuantizeMx(values, ViewAs<std::int8_t>(bytes), powers, qm::MxScale::Even));
  CHECK_REFUSED("MxScale is RoundUp",
                qm::QuantizeMx(values, ViewAs<std::int8_t>(bytes), powers, qm::MxScale::RoundUp));
  CHECK_REFUSED("MxScale is unknown",
                qm::QuantizeMx(values, packed, powers, static_cast<qm::MxScale>(3)));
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
  CHECK_REFUSED("bits is 3", nbits::Quantize(values, codes, floats, {}, {33, 1, 3, 16}));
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
  CHECK_REFUSED("zero_points has size 2; it must have size 3",
                nbits::Dequantize(codes, floats, Floats(2), values, kLayout));
  CHECK_REFUSED("codes and zero_points overlap",
                nbits::Quantize(values, codes, floats, qm::Span(&bytes[23], 2), kLayout));
  CHECK((values == Floats(33, 1) && bytes == Bytes(33, 7) && floats == Floats(3, 7)));

  std::vector<qm::Float16> halves(33);
  nbits::Dequantize(codes, std::vector(3, qm::ToFloat16(0.5f)), {}, halves, kLayout);
  CHECK((qm::ToFloat(halves[32]) == -0.5f && qm::ToFloat(halves[31]) == -4));
  CHECK(nbits::Quantize(Floats(), {}, {}, {}, {0, 5, 4, 16}) == 0);
}
