// What the block formats make of values that they cannot hold, and what they refuse.
#include <cfloat>

#include "support/formats.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;

namespace {

struct Encoded {
  Bytes bytes;
  std::size_t counted;
};

/// Writes at an odd address, twice over different bytes: each one must be written.
Encoded Encode(const GgmlFormat& format, const Floats& values) {
  Bytes first(1 + qm::ggml::ByteCount(format.Type(), values.size()), 0);
  Bytes second(first.size() - 1, 0xFF);
  const std::size_t counted =
      qm::ggml::Quantize(format.Type(), values, qm::Span(first.data() + 1, second.size()));
  REQUIRE_SAME(qm::ggml::Quantize(format.Type(), values, second), counted);
  REQUIRE_SAME(qm::Span(first.data() + 1, second.size()), second);
  return {second, counted};
}

Encoded EncodeNbits(const Floats& column, bool symmetric) {
  const qm::nbits::Layout layout{column.size(), 1, 4, 32};
  Bytes codes(layout.CodeBytes());
  Bytes zero_points(symmetric ? 0 : layout.ZeroPointBytes());
  Floats scales(layout.ScaleCount());
  const std::size_t counted = qm::nbits::Quantize(column, codes, scales, zero_points, layout);
  REQUIRE(
      std::all_of(scales.begin(), scales.end(), [](float scale) { return std::isfinite(scale); }));
  codes.insert(codes.end(), zero_points.begin(), zero_points.end());
  return {codes, counted};
}

}  // namespace

TEST_CASE("NaN is quantized as 0, and an infinity as the block's greatest magnitude") {
  Random random(121);
  Floats values = random.Many(768, [&] { return random.Scale(-4, 0) - 1; });
  values[256] = -3;
  Floats mended = values;
  values[259] = NaN();
  mended[259] = 0;
  values[280] = Infinity();
  mended[280] = 3;
  values[287] = MinusInfinity();
  mended[287] = -3;
  for (const GgmlFormat& format : kGgmlFormats) {
    if (!format.is_written) continue;
    INPUTS(format.name);
    REQUIRE_SAME(Encode(format, values).bytes, Encode(format, mended).bytes);
    REQUIRE_SAME(Encode(format, values).counted, std::size_t{1});
    REQUIRE_SAME(Encode(format, mended).counted, std::size_t{0});
  }
  for (const bool symmetric : {false, true}) {
    REQUIRE_SAME(EncodeNbits(values, symmetric).bytes, EncodeNbits(mended, symmetric).bytes);
    CHECK(EncodeNbits(values, symmetric).counted == 1);
    CHECK(EncodeNbits(mended, symmetric).counted == 0);
  }
}

TEST_CASE(
    "A block too small for a reciprocal is zeros, and one too large for its type is counted") {
  Random random(122);
  const Floats tiny =
      random.Many(256, [&] { return random.Scale(-136, -130) * random.Pick({1.0f, -1.0f}); });
  for (const GgmlFormat& format : kGgmlFormats) {
    if (!format.is_written) continue;
    INPUTS(format.name);
    REQUIRE_SAME(Encode(format, tiny).bytes, Encode(format, Floats(256)).bytes);
    const bool overflows = format.number < 15 || format.Type() == qm::ggml::Type::NVFP4;
    for (const float huge : {1e10f, 1e15f, 1e25f, 3e38f}) {
      const Floats values =
          random.Many(256, [&] { return huge * random.Pick({1.0f, -1.0f, 0.3f}); });
      INPUTS(huge);
      REQUIRE_SAME(Encode(format, values).counted, overflows ? 256 / format.count : 0);
    }
  }
  for (const bool symmetric : {false, true})
    REQUIRE_SAME(EncodeNbits(tiny, symmetric).bytes, EncodeNbits(Floats(256), symmetric).bytes);
  // The width is taken as FLT_MAX, so the zero point is 13 and not 8.
  CHECK(EncodeNbits({-3e38f, 3e38f}, false).bytes.back() == 0x8D);
  CHECK(EncodeNbits({-3e38f, 3e38f}, false).counted == 1);
  CHECK(EncodeNbits({-3e38f, 3e38f}, true).counted == 0);
}

TEST_CASE("Any floats whatever come back near, unless their block is counted") {
  Random random(123);
  for (const GgmlFormat& format : kGgmlFormats) {
    for (int round = 0; format.is_written && round < 200; ++round) {
      const int top = round % 4 == 1 ? random.In({5, 30}) : random.In({-149, 127});
      const Floats values = random.Many(format.count, [&] {
        if (round % 2 == 0 && random.OneIn(format.count / 2)) return random.Special();
        const float size = random.Scale(std::max(top - 8, -149), top);
        return random.OneIn(2) ? size : -size;
      });
      const Encoded encoded = Encode(format, values);
      Floats decoded(values.size());
      qm::ggml::Dequantize(format.Type(), encoded.bytes, decoded);
      INPUTS(format.name, values, decoded, encoded.counted);
      // MXFP4 clips by up to a quarter, and NVFP4 takes a block below 0.006 for zeros. If a value
      // is not finite, the error is NaN.
      const qm::Range range = qm::FindRange(values);
      const double allowed = static_cast<double>(std::max(-range.min, range.max)) / 4 + 0.006;
      REQUIRE_HOLDS(encoded.counted == 1 || qm::MeasureError(values, decoded).largest <= allowed);
    }
  }
}

TEST_CASE("A block is counted from the first magnitude that its format cannot hold") {
  const auto two_peaks = [](float peak) {
    Floats values(768, 1);
    values[3] = peak;
    values[700] = -peak;
    return values;
  };
  const GgmlFormat& ggml_nvfp4 = GgmlFormatNamed("nvfp4");
  CHECK(Encode(ggml_nvfp4, two_peaks(2688)).counted == 0);
  CHECK(Encode(ggml_nvfp4, two_peaks(Nudged(2688, 1))).counted == 2);
  CHECK(Encode(ggml_nvfp4, two_peaks(10000)).counted == 2);
  CHECK(Encode(GgmlFormatNamed("q8_K"), two_peaks(3.4e38f)).counted == 0);
  CHECK(Encode(GgmlFormatNamed("q8_K"), two_peaks(FLT_MAX)).counted == 2);

  std::vector<qm::Float4x2> codes(384);
  std::vector<qm::Float8E4M3> scales(48);
  CHECK(qm::QuantizeNvfp4(two_peaks(NaN()), codes, scales, 1) == 2);
  CHECK(qm::QuantizeNvfp4(two_peaks(Nudged(1344, 2)), codes, scales, 0.5f) == 0);
  CHECK(qm::QuantizeNvfp4(two_peaks(1344.01f), codes, scales, 0.5f) == 2);
  CHECK(qm::QuantizeNvfp4(two_peaks(1), codes, scales, 1e-40f) == 48);  // All become zeros.
  // The scale 3.4e38 / 6 / 2^126 = 0.666 rounds to 0.6875, and 6 times that is above 4.
  CHECK(qm::QuantizeNvfp4(two_peaks(3.4e38f), codes, scales, 0x1p126f) == 2);
  Random random(124);
  for (int round = 0; round < 100; ++round) {
    const Floats values = two_peaks(random.Scale(0, 126));
    CHECK(qm::QuantizeNvfp4(values, codes, scales, qm::Nvfp4TensorScale(qm::FindRange(values))) ==
          0);
  }

  std::vector<qm::Float8E8M0> powers(24);
  CHECK(qm::QuantizeMx(two_peaks(Infinity()), codes, powers) == 2);
  CHECK(qm::QuantizeMx(two_peaks(FLT_MAX), codes, powers) == 0);  // Clipped, as Floor does.
  // Under the scale 2^126, 3.4 rounds to 3, and 3.5 to 4.
  CHECK(qm::QuantizeMx(two_peaks(3.4f * 0x1p126f), codes, powers, qm::MxScale::RoundUp) == 0);
  CHECK(qm::QuantizeMx(two_peaks(3.5f * 0x1p126f), codes, powers, qm::MxScale::RoundUp) == 2);
}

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
