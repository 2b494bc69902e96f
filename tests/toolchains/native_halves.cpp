// An array of the compiler's type NATIVE gives the bytes that one of OURS gives, in every kind of
// call that takes halves.
#include <array>
#include <cstdio>
#include <cstring>
#include <quantmath/quantmath.hpp>
#include <string>
#if __has_include(<stdfloat>)
#include <stdfloat>
#endif

#if !defined(NATIVE)
#define NATIVE _Float16
#define OURS Float16
#endif

namespace qm = quantmath;

namespace {

constexpr std::size_t kCount = 512;

template <class Half>
std::string Results() {
  std::string results;
  const auto note = [&results](const auto& object) {
    results.append(reinterpret_cast<const char*>(&object), sizeof(object));
  };
  float floats[kCount];
  for (std::size_t i = 0; i < kCount; ++i) floats[i] = static_cast<float>(i * 37 % 201) / 7 - 9;
  Half halves[kCount];
  Half out[kCount];
  qm::Cast(floats, halves);
  note(halves);
  qm::Cast(halves, floats);
  note(floats);
  const qm::Span<const Half> values(halves);
  note(qm::FindRange(values));

  std::int8_t codes[kCount];
  const auto restored = [&] {
    note(codes);
    note(out);
  };
  qm::Quantize(values, codes, {0.25f, 3}, qm::kOnnx);
  qm::Dequantize(codes, out, {0.25f, 3});
  restored();
  qm::FakeQuantize(values, out, {0.5f, 0}, qm::kOnnx, {-8, 7});
  restored();

  // As scales: an array of them, and a single one.
  Half scales[2];
  qm::Cast(std::array{0.125f, 0.75f}, scales);
  qm::QuantizePerAxis(values, codes, {2, 256}, 0, scales, {});
  qm::DequantizeBlocked(codes, out, {2, 256}, 1, 256, scales, {});
  restored();
  qm::DequantizePerAxis(codes, out, {2, 256}, 0, scales[1], {});
  restored();

  float chosen[2];
  qm::SearchScalesPerAxis(values, chosen, {2, 256}, 0, {-7, 7});
  note(chosen);
  note(qm::QuantizeDynamicSymmetricPerRow(values, codes, chosen, {}, {2, 256}));
  note(chosen);
  restored();

  qm::ggml::Q4_K blocks[2];
  note(qm::ggml::Quantize(values, blocks));
  qm::ggml::Dequantize(blocks, out);
  restored();
  qm::Float8E8M0 exponents[kCount / 32];
  note(qm::QuantizeMx(values, codes, exponents));
  qm::DequantizeMx(codes, exponents, out);
  restored();

  const qm::nbits::Layout layout{256, 2, 4, 256};
  std::uint8_t packed[kCount / 2];
  note(qm::nbits::Quantize(values, packed, chosen, {}, layout));
  qm::nbits::Dequantize(packed, scales, {}, out, layout);
  restored();

  static qm::Histogram histogram;
  histogram.Add(values);
  note(histogram.FiniteRange());
  note(qm::MeasureError(values, out).snr_db);
  return results;
}

/// A store of the native type is seen by the call, and the call's store by a native load.
[[gnu::noinline]] bool KeepsOrder(NATIVE* halves, const NATIVE* one) {
  float value[1];
  halves[0] = *one;
  qm::Cast(qm::Span(halves, 1), value);
  qm::Cast(std::array{value[0] * 2}, qm::Span(halves, 1));
  const NATIVE doubled[] = {halves[0]};
  qm::Cast(doubled, value);
  return value[0] == 2;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  NATIVE halves[2];
  qm::Cast(std::array{0.0f, 1.0f}, halves);
  const bool agrees = Results<NATIVE>() == Results<qm::OURS>() && KeepsOrder(halves, halves + 1);
  std::puts(agrees ? "same" : "different");
  return agrees ? 0 : 1;
}
