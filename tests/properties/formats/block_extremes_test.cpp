// What the block formats make of values that they cannot hold.
#include <cfloat>

#include "support/ggml.hpp"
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
      QuantizeGgml(format.Type(), values, qm::Span(first.data() + 1, second.size()));
  REQUIRE_SAME(QuantizeGgml(format.Type(), values, second), counted);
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
    if (!format.IsWritten()) continue;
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
    if (!format.IsWritten()) continue;
    INPUTS(format.name);
    REQUIRE_HOLDS(FromGgml(format, Encode(format, tiny).bytes) == Floats(256));
    if (format.Type() != qm::ggml::Type::Q1_0)  // It keeps the signs.
      REQUIRE_SAME(Encode(format, tiny).bytes, Encode(format, Floats(256)).bytes);
    const bool overflows =
        format.Type() != qm::ggml::Type::Q8_K && format.Type() != qm::ggml::Type::MXFP4;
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
    for (int round = 0; format.IsWritten() && round < 200; ++round) {
      const int top = round % 4 == 1 ? random.In({5, 30}) : random.In({-149, 127});
      const Floats values = random.Many(format.count, [&] {
        if (round % 2 == 0 && random.OneIn(format.count / 2)) return random.Special();
        const float size = random.Scale(std::max(top - 8, -149), top);
        return random.OneIn(2) ? size : -size;
      });
      const Encoded encoded = Encode(format, values);
      Floats decoded(values.size());
      DequantizeGgml(format.Type(), encoded.bytes, decoded);
      INPUTS(format.name, values, decoded, encoded.counted);
      // MXFP4 clips by up to a quarter, and NVFP4 takes a block below 0.006 for zeros. If a value
      // is not finite, the error is NaN.
      const qm::Range range = qm::FindRange(values);
      const double share = 8 * format.bytes > 4 * format.count ? 0.25 : 1;  // Or under 4 bits.
      const double allowed = static_cast<double>(std::max(-range.min, range.max)) * share + 0.006;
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
