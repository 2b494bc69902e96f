// The inner loop of a 4 x 16 integer matrix multiplication, for AVX2, NEON or neither.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

/// Multiplies 4 rows of `depth` inputs, less their zero point, by a panel of 16 channels, and hands
/// the sums to finish(sums). The panel is [depth / 2][16][2]; depth is even.
template <class Finish>
[[gnu::always_inline]] inline void Multiply4x16(const std::int16_t* inputs,
                                                const std::int16_t* panel, std::size_t depth,
                                                Finish finish) {
#if defined(__AVX2__)
  __m256i sums[4][2] = {};
#elif defined(__ARM_NEON)
  int32x4_t sums[4][4] = {};
#else
  std::int32_t sums[4][16] = {};
#endif
  for (std::size_t k = 0; k < depth; k += 2, panel += 32) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < 4; ++row) {
      const std::int16_t* pair = inputs + row * depth + k;
#if defined(__AVX2__)
      std::int32_t both = 0;
      std::memcpy(&both, pair, sizeof(both));
#pragma GCC unroll 2
      for (std::size_t r = 0; r < 2; ++r) {
        const __m256i weights = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(panel) + r);
        sums[row][r] =
            _mm256_add_epi32(sums[row][r], _mm256_madd_epi16(weights, _mm256_set1_epi32(both)));
      }
#elif defined(__ARM_NEON)
#pragma GCC unroll 4
      for (std::size_t r = 0; r < 4; ++r) {
        const int16x4x2_t weights = vld2_s16(panel + 8 * r);
        sums[row][r] = vmlal_n_s16(vmlal_n_s16(sums[row][r], weights.val[0], pair[0]),
                                   weights.val[1], pair[1]);
      }
#else
      for (std::size_t c = 0; c < 16; ++c)
        sums[row][c] += pair[0] * panel[2 * c] + pair[1] * panel[2 * c + 1];
#endif
    }
  }
  finish(sums);
}
