// The narrow floats, MX and NVFP4. Quantizing includes finding the scales.
#include <benchmark/benchmark.h>

#include "harness.hpp"

namespace {

/// `make(count)` returns storage, which `encode(values, storage)` fills and `decode(storage,
/// values)` reads.
template <class Make, class Encode, class Decode>
void AddFormat(const std::string& name, Make make, Encode encode, Decode decode) {
  AddPrepared("quantize_" + name + "/quantmath", kMiddleSizes, [=](std::size_t count) {
    return [=, stored = make(count), values = qm::Span(Buffers().values, count)] {
      encode(values, stored);
    };
  });
  AddPrepared("dequantize_" + name + "/quantmath", kMiddleSizes, [=](std::size_t count) {
    const auto stored = make(count);
    encode(qm::Span(Buffers().values, count), stored);
    return [=, values = qm::Span(Buffers().out_values, count)] { decode(stored, values); };
  });
}

/// The shared output buffer, from one of its parts on.
template <class T>
qm::Span<T> Room(std::size_t count, std::size_t part = 0) {
  return {reinterpret_cast<T*>(Buffers().out_codes + part * (2 * kMi + 1024)), count};
}

template <class Code>
qm::Span<Code> CodesFor(std::size_t count) {
  return Room<Code>(std::is_same_v<Code, qm::Float4x2> ? count / 2 : count);
}

template <class Code>
void AddCast(const std::string& name) {
  const auto cast = [](auto in, auto out) { qm::Cast(in, out); };
  AddFormat(name + "_cast", CodesFor<Code>, cast, cast);
}

template <class Code>
void AddMx(const std::string& name) {
  const auto scales = [](auto values) { return Room<qm::Float8E8M0>(values.size() / 32, 1); };
  AddFormat(
      "mx_" + name, CodesFor<Code>,
      [=](auto values, auto codes) {
        benchmark::DoNotOptimize(qm::QuantizeMx(values, codes, scales(values)));
      },
      [=](auto codes, auto values) { qm::DequantizeMx(codes, scales(values), values); });
}

}  // namespace

void AddFormats() {
  AddCast<qm::Float8E4M3>("e4m3");
  AddCast<qm::Float8E5M2Fnuz>("e5m2fnuz");
  AddCast<qm::Float4x2>("e2m1");
  AddFormat(
      "e4m3_scaled", CodesFor<qm::Float8E4M3>,
      [](auto values, auto codes) { qm::Quantize(values, codes, params.scale, 0); },
      [](auto codes, auto values) { qm::Dequantize(codes, values, params.scale, 0); });
  AddMx<qm::Float8E4M3>("e4m3");
  AddMx<qm::Float4x2>("e2m1");
  AddMx<std::int8_t>("int8");

  const auto scales = [](auto values) { return Room<qm::Float8E4M3>(values.size() / 16, 1); };
  AddFormat(
      "nvfp4", CodesFor<qm::Float4x2>,
      [=](auto values, auto codes) {
        benchmark::DoNotOptimize(qm::QuantizeNvfp4(values, codes, scales(values), params.scale));
      },
      [=](auto codes, auto values) {
        qm::DequantizeNvfp4(codes, scales(values), values, params.scale);
      });
}
