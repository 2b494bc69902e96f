// Requantizing in the shapes of a matrix multiplication: small tiles, and accumulators in
// registers.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../docs/examples/gemm_kernel.hpp"
#include "harness.hpp"

namespace {

constexpr std::size_t kChannels = 256;

std::vector<qm::FixedPointMultiplier> Multipliers(std::size_t channels) {
  std::vector<qm::FixedPointMultiplier> multipliers(channels, multiplier);
  for (std::size_t c = 0; c < channels; ++c) multipliers[c].shift -= static_cast<int>(c % 3);
  return multipliers;
}

/// A layer of `channels` with a bias. call(requantizer, multipliers, data, rows) is timed.
template <class Call>
void AddLayer(const std::string& name, std::size_t channels, Call call) {
  AddPrepared(name, kMiddleSizes, [=](std::size_t count) {
    const auto multipliers =
        std::make_shared<std::vector<qm::FixedPointMultiplier>>(Multipliers(channels));
    const qm::Requantizer<std::int8_t> requantizer(*multipliers, qm::Span(Buffers().sums, channels),
                                                   params.zero_point);
    return
        [=, data = Buffers()] { call(requantizer, multipliers->data(), data, count / channels); };
  });
}

// A tile's accumulators are together, as a micro-kernel leaves them. Apply does its work in a
// function of its own; so does its peer, lest that be compiled for one shape.
struct Tile {
  const std::int32_t* sums;
  std::int8_t* codes;
  std::size_t rows, columns, channel;
};

void ByApply(const qm::Requantizer<std::int8_t>& requantizer,
             const qm::FixedPointMultiplier* /*multipliers*/, const std::int32_t* /*bias*/,
             const Tile& tile) {
  benchmark::DoNotOptimize(requantizer.Apply(tile.sums, tile.columns, tile.codes, kChannels,
                                             tile.rows, tile.columns, tile.channel));
}

[[gnu::noinline]] void ByRescale(const qm::Requantizer<std::int8_t>& /*requantizer*/,
                                 const qm::FixedPointMultiplier* multipliers,
                                 const std::int32_t* bias, const Tile& given) {
  const Tile tile = given;
  const std::int32_t zero_point = params.zero_point;
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t c = 0; c < tile.columns; ++c) {
      const std::int32_t steps =
          qm::Rescale(tile.sums[row * tile.columns + c] + bias[tile.channel + c],
                      multipliers[tile.channel + c]);
      tile.codes[row * kChannels + c] =
          static_cast<std::int8_t>(std::clamp(steps + zero_point, -128, 127));
    }
  }
}

template <auto kWay>
void AddTiles(const std::string& implementation, std::size_t height, std::size_t width) {
  const std::string name = "tiles_" + std::to_string(height) + "x" + std::to_string(width);
  AddLayer(
      name + "/" + implementation, kChannels,
      [=](const auto& requantizer, const auto* multipliers, const Data& data, std::size_t rows) {
        const std::int32_t* sums = data.sums;
        for (std::size_t top = 0; top < rows; top += height) {
          for (std::size_t left = 0; left < kChannels; left += width, sums += height * width)
            kWay(requantizer, multipliers, data.sums,
                 {sums, data.out_codes + top * kChannels + left, height, width, left});
        }
      });
}

#if defined(__AVX2__)
/// What an engine would write for itself: exact for shifts of -2 or less and a bias that does not
/// overflow.
struct FusedByHand {
  FusedByHand(const qm::FixedPointMultiplier* pairs, const std::int32_t* biases) {
    for (std::size_t c = 0; c < 16; ++c) {
      // Each multiplication takes the even or the odd channels; a float shuffle then leaves 0, 2,
      // 1, 3.
      const std::size_t place = c % 8 / 4 * 4 + c % 2 * 2 + c % 4 / 2;
      Half& half = halves[c / 8];
      const std::int64_t middle = std::int64_t{1} << (30 - pairs[c].shift);
      half.bias[c % 8] = biases[c];
      half.shifts[place] = -pairs[c].shift - 1;
      half.multipliers[c % 2][c % 8 / 2] = pairs[c].multiplier;
      half.up[c % 2][c % 8 / 2] = middle + (1 << 30);
      half.down[c % 2][c % 8 / 2] = middle - (1 << 30);
    }
  }

  [[gnu::always_inline]] void Store(const __m256i (&sums)[4][2], std::int8_t* codes,
                                    std::size_t stride) const {
    const auto load = [](const void* lanes) {
      return _mm256_load_si256(static_cast<const __m256i*>(lanes));
    };
    const auto rescale = [&](__m256i sum, const Half& half) {
      const auto product = [&](__m256i x, int odd) {
        const __m256i wide = _mm256_mul_epi32(x, load(half.multipliers[odd]));
        __m256i addend;  // In assembly, because GCC puts a comparison before the intrinsic.
        __asm__("vblendvpd %3, %2, %1, %0"
                : "=x"(addend)
                : "x"(load(half.up[odd])), "xm"(load(half.down[odd])), "x"(wide));
        return _mm256_castsi256_ps(_mm256_add_epi64(wide, addend));
      };
      const __m256i x = _mm256_add_epi32(sum, load(half.bias));
      return _mm256_srav_epi32(_mm256_castps_si256(_mm256_shuffle_ps(
                                   product(x, 0), product(_mm256_shuffle_epi32(x, 0xF5), 1), 0xDD)),
                               load(half.shifts));
    };
    const auto shorts = [&](std::size_t row) {
      return _mm256_adds_epi16(
          _mm256_packs_epi32(rescale(sums[row][0], halves[0]), rescale(sums[row][1], halves[1])),
          zero_point);
    };
#pragma GCC unroll 2
    for (std::size_t row = 0; row < 4; row += 2) {
      __m256i bytes = _mm256_min_epi8(
          _mm256_max_epi8(_mm256_packs_epi16(shorts(row), shorts(row + 1)), low), high);
      bytes =
          _mm256_shuffle_epi8(bytes, _mm256_setr_epi64x(0x0705060403010200, 0x0F0D0E0C0B090A08,
                                                        0x0705060403010200, 0x0F0D0E0C0B090A08));
      bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(codes + row * stride),
                       _mm256_castsi256_si128(bytes));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(codes + (row + 1) * stride),
                       _mm256_extracti128_si256(bytes, 1));
    }
  }

  struct alignas(32) Half {
    std::int32_t bias[8], shifts[8];
    std::int64_t multipliers[2][4], up[2][4], down[2][4];
  } halves[2]{};
  __m256i zero_point = _mm256_set1_epi16(static_cast<std::int16_t>(params.zero_point));
  __m256i low = _mm256_set1_epi8(-128), high = _mm256_set1_epi8(127);
};
#endif

template <class Epilogue>
[[gnu::noinline, gnu::flatten]] void GemmTile(const std::int16_t* inputs, const std::int16_t* panel,
                                              std::size_t depth, const Epilogue& epilogue,
                                              std::int8_t* codes, std::size_t stride) {
  Multiply4x16(inputs, panel, depth,
               [&](const auto& sums) { epilogue.Store(sums, codes, stride); });
}

/// make(requantizer, multipliers, first channel) gives a panel's epilogue. Its codes are checked
/// first.
template <class Make>
void AddGemm(const std::string& name, std::size_t depth, Make make) {
  AddPrepared(name, {64 * kKi}, [=](std::size_t count) {
    const Data data = Buffers();
    const auto multipliers = Multipliers(kChannels);
    const qm::Requantizer<std::int8_t> requantizer(multipliers, qm::Span(data.sums, kChannels),
                                                   params.zero_point);
    std::vector<decltype(make(requantizer, multipliers.data(), 0))> epilogues;
    for (std::size_t c = 0; c < kChannels; c += 16)
      epilogues.push_back(make(requantizer, multipliers.data(), c));
    auto* numbers = reinterpret_cast<std::int16_t*>(data.out_values);
    std::copy_n(data.codes, 2 * kChannels * depth, numbers);

    std::int8_t found[64];
    std::int8_t expected[64];
    GemmTile(numbers, numbers, depth, epilogues[0], found, 16);
    GemmTile(numbers, numbers, depth, qm::Epilogue<std::int8_t, 16>(requantizer), expected, 16);
    if (!std::equal(found, found + 64, expected))
      throw std::logic_error(name + " gives other codes");
    return [=] {
      for (std::size_t c = 0; c < kChannels; c += 16) {
        for (std::size_t row = 0; row < count / kChannels; row += 4)
          GemmTile(numbers + (kChannels + row) * depth, numbers + c * depth, depth,
                   epilogues[c / 16], data.out_codes + row * kChannels + c, kChannels);
      }
    };
  });
}

}  // namespace

void AddEpilogues() {
  for (const std::size_t channels : {std::size_t{1}, std::size_t{3}, std::size_t{17}, kChannels}) {
    AddLayer("requantize_" + std::to_string(channels) + "_channels/quantmath", channels,
             [=](const auto& requantizer, const auto* /*multipliers*/, const Data& data,
                 std::size_t rows) {
               benchmark::DoNotOptimize(requantizer.Apply(data.sums, channels, data.out_codes,
                                                          channels, rows, channels));
             });
  }
  for (const auto& [height, width] : {std::pair{4U, 16U}, {4U, 4U}, {16U, 1U}}) {
    AddTiles<ByApply>("quantmath", height, width);
    AddTiles<ByRescale>("scalar", height, width);
  }
  AddPrepared("requantize_runs_of_196/quantmath", kMiddleSizes, [](std::size_t count) {
    const std::size_t channels = (count + 195) / 196;
    return [=, multipliers = Multipliers(channels), data = Buffers()] {
      qm::RequantizePerAxis(qm::Span(data.sums, channels * 196),
                            qm::Span(data.out_codes, channels * 196), {channels, 14, 14}, 0,
                            multipliers, qm::Span(data.sums, channels), params.zero_point);
    };
  });
  for (const std::size_t depth : {16U, 64U}) {
    const std::string name = "gemm_" + std::to_string(depth);
    AddGemm(name + "/quantmath", depth,
            [](const auto& requantizer, const auto* /*multipliers*/, std::size_t c) {
              return qm::Epilogue<std::int8_t, 16>(requantizer, c);
            });
#if defined(__AVX2__)
    AddGemm(name + "/peer", depth,
            [](const auto& /*requantizer*/, const auto* multipliers, std::size_t c) {
              return FusedByHand(multipliers + c, Buffers().sums + c);
            });
#endif
  }
}
