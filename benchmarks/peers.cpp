// What quantmath is compared with: XNNPACK, gemmlowp, and bare loops that only move the same bytes.
#include <benchmark/benchmark.h>

#include <cstring>
#include <memory>
#include <stdexcept>

#include "harness.hpp"

#if defined(HAVE_XNNPACK)
#include <cpuinfo.h>
#include <xnnpack.h>
#endif

#if __has_include(<gemmlowp/fixedpoint/fixedpoint.h>) && (defined(__AVX2__) || defined(__ARM_NEON))
#define HAVE_GEMMLOWP
#if defined(__AVX2__)
#include <immintrin.h>
#define GEMMLOWP_ENABLE_AVX2
#endif
#include <gemmlowp/fixedpoint/fixedpoint.h>
#endif

namespace {

#if defined(__AVX2__)
using Bytes = unsigned char __attribute__((vector_size(32)));
#else
using Bytes = unsigned char __attribute__((vector_size(16)));
#endif

Bytes Read(const void* source, std::size_t index) {
  return static_cast<const Bytes*>(source)[index];
}
Bytes ReadFour(const void* source, std::size_t i) {
  return (Read(source, 4 * i) | Read(source, 4 * i + 1)) |
         (Read(source, 4 * i + 2) | Read(source, 4 * i + 3));
}

void AddBareLoops() {
  const auto narrow = [](const void* in, void* out, std::size_t count) {
    for (std::size_t i = 0; i < count / sizeof(Bytes); ++i) {
      static_cast<Bytes*>(out)[i] = ReadFour(in, i);
    }
  };
  const auto sizes = {4 * kKi, 64 * kKi, kMi, 10 * kMi, 16 * kMi, kMost};
  Add("quantize/bare", sizes,
      [=](Data data, std::size_t count) { narrow(data.values, data.out_codes, count); });
  Add("requantize/bare", kSizes,
      [=](Data data, std::size_t count) { narrow(data.sums, data.out_codes, count); });
  Add("dequantize/bare", sizes, [](Data data, std::size_t count) {
    auto* out = reinterpret_cast<Bytes*>(data.out_values);
    for (std::size_t i = 0; i < count / sizeof(Bytes); ++i) {
      const Bytes bytes = Read(data.codes, i);
      out[4 * i] = bytes;
      out[4 * i + 1] = bytes;
      out[4 * i + 2] = bytes;
      out[4 * i + 3] = bytes;
    }
  });
  Add("range/bare", sizes, [](Data data, std::size_t count) {
    Bytes all{};
    for (std::size_t i = 0; i < count / sizeof(Bytes); ++i) all |= ReadFour(data.values, i);
    std::memcpy(data.out_codes, &all, sizeof(all));
  });
  Add("copy_floats/bare", kMatrixSizes, [](Data data, std::size_t count) {
    std::memcpy(data.out_values, data.values, count * sizeof(float));
  });
  Add("copy_bytes/bare", {64 * kKi, kMi, 10 * kMi},
      [](Data data, std::size_t count) { std::memcpy(data.out_codes, data.codes, count); });
}

#if defined(HAVE_XNNPACK)
void Require(xnn_status status) {
  if (status != xnn_status_success) throw std::runtime_error("XNNPACK refused a call");
}

std::function<void()> Runner(xnn_operator_t op) {
  return [owned = std::shared_ptr<xnn_operator>(op, xnn_delete_operator)] {
    Require(xnn_run_operator(owned.get(), nullptr));
  };
}

void AddXnnpack() {
  cpuinfo_initialize();
#if defined(__x86_64__)
  // XNNPACK picks its kernels at run time. Hold it to AVX2, unless quantmath has more.
  if (std::strcmp(qm::BackendName(), "avx512") != 0) cpuinfo_isa.avx512f = false;
#endif
  Require(xnn_initialize(nullptr));
  const auto zero_point = static_cast<std::int8_t>(params.zero_point);
  const auto sizes = {4 * kKi, 64 * kKi, kMi, 10 * kMi, 16 * kMi, kMost};
  AddPrepared("quantize/peer", sizes, [=](std::size_t count) {
    xnn_operator_t op = nullptr;
    Require(xnn_create_convert_nc_f32_qs8(1, 1, 1, params.scale, zero_point, -128, 127, 0, &op));
    Require(
        xnn_setup_convert_nc_f32_qs8(op, count, Buffers().values, Buffers().out_codes, nullptr));
    return Runner(op);
  });
  AddPrepared("dequantize/peer", sizes, [=](std::size_t count) {
    xnn_operator_t op = nullptr;
    Require(xnn_create_convert_nc_qs8_f32(1, 1, 1, params.scale, zero_point, 0, &op));
    Require(
        xnn_setup_convert_nc_qs8_f32(op, count, Buffers().codes, Buffers().out_values, nullptr));
    return Runner(op);
  });
  const auto add_binary = [=](const char* name, auto create, auto set_up,
                              qm::QuantizationParams out) {
    AddPrepared(name, kMiddleSizes, [=](std::size_t count) {
      xnn_operator_t op = nullptr;
      Require(create(zero_point, params.scale, static_cast<std::int8_t>(kAddend.zero_point),
                     kAddend.scale, static_cast<std::int8_t>(out.zero_point), out.scale, -128, 127,
                     0, &op));
      Require(set_up(op, 1, &count, 1, &count, Buffers().codes, Buffers().codes + count,
                     Buffers().out_codes, nullptr));
      return Runner(op);
    });
  };
  add_binary("add/peer", xnn_create_add_nd_qs8, xnn_setup_add_nd_qs8, kSum);
  add_binary("multiply/peer", xnn_create_multiply_nd_qs8, xnn_setup_multiply_nd_qs8, kProduct);
  // It has softmax only for uint8, which is the same work.
  AddPrepared("softmax/peer", kMiddleSizes, [](std::size_t count) {
    xnn_operator_t op = nullptr;
    Require(xnn_create_softmax_nc_qu8(kSoftmaxRow, kSoftmaxRow, kSoftmaxRow, params.scale, 0,
                                      0x1p-8f, 0, &op));
    Require(xnn_setup_softmax_nc_qu8(
        op, count / kSoftmaxRow, reinterpret_cast<const std::uint8_t*>(Buffers().codes),
        reinterpret_cast<std::uint8_t*>(Buffers().out_codes), nullptr));
    return Runner(op);
  });
}
#endif

#if defined(HAVE_GEMMLOWP)
[[gnu::flatten]] void RequantizeWithGemmlowp(Data data, std::size_t count) {
  const qm::FixedPointMultiplier pair = multiplier;
  const auto zero_point = static_cast<std::int16_t>(params.zero_point);
  const auto rescale = [&](auto sums) {
    const auto factor = gemmlowp::Dup<decltype(sums)>(pair.multiplier);
    return gemmlowp::RoundingDivideByPOT(gemmlowp::SaturatingRoundingDoublingHighMul(sums, factor),
                                         -pair.shift);
  };
#if defined(__AVX2__)
  const auto pack = [&](const std::int32_t* sums) {
    const auto* in = reinterpret_cast<const __m256i*>(sums);
    return _mm256_adds_epi16(_mm256_packs_epi32(rescale(in[0]), rescale(in[1])),
                             _mm256_set1_epi16(zero_point));
  };
  for (std::size_t i = 0; i < count; i += 32) {
    const __m256i bytes = _mm256_packs_epi16(pack(data.sums + i), pack(data.sums + i + 16));
    *reinterpret_cast<__m256i*>(data.out_codes + i) =
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }
#else
  const auto pack = [&](const std::int32_t* sums) {
    const int16x8_t shorts = vcombine_s16(vqmovn_s32(rescale(vld1q_s32(sums))),
                                          vqmovn_s32(rescale(vld1q_s32(sums + 4))));
    return vqmovn_s16(vqaddq_s16(shorts, vdupq_n_s16(zero_point)));
  };
  for (std::size_t i = 0; i < count; i += 16) {
    vst1q_s8(data.out_codes + i, vcombine_s8(pack(data.sums + i), pack(data.sums + i + 8)));
  }
#endif
}
#endif

}  // namespace

void AddPeers() {
  AddBareLoops();
#if defined(HAVE_XNNPACK)
  AddXnnpack();
#endif
#if defined(HAVE_GEMMLOWP)
  Add("requantize/peer", kSizes, RequantizeWithGemmlowp);
#endif
}
