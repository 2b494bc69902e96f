// What a Codec's EncodeLanes reads and writes: the values and the bytes of a block in each lane.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/ggml/fields.hpp"
#include "quantmath/formats/ggml/searches.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class F>
struct ValueLanes {
  [[nodiscard]] bool HasImportance() const noexcept { return importance[0] != nullptr; }

  /// The weights that most types make of it: importance * sqrt(variance + x * x).
  QUANTMATH_DETAIL_KERNEL Weighted<F> Weigh(std::size_t first, std::size_t count, const F& variance,
                                            F* w) const noexcept {
    LoadRows(importance, first, count, w);
    for (std::size_t i = 0; i < count; ++i)
      w[i] = w[i] * (variance + x[first + i] * x[first + i]).Root();
    return {x + first, w, count};
  }

  /// The weights of the fits through zero, without an importance: x * x.
  Weighted<F> WeighBySquares(std::size_t first, std::size_t count, F* w) const noexcept {
    for (std::size_t i = 0; i < count; ++i) w[i] = x[first + i] * x[first + i];
    return {x + first, w, count};
  }

  /// `factor` times the mean square of the first `count` values.
  [[nodiscard]] F Variance(float factor, std::size_t count) const noexcept {
    return factor * SumOfSquares(x, count) / static_cast<float>(count);
  }

  const F* x;                          ///< They are finite.
  const float* importance[F::kCount];  ///< Each block's own part of it, or null.
  F row_variance;                      ///< The mean square of the block's row, if kUsesRow.
};

/// The bytes of the blocks, as little-endian words that start as 0. Offsets are in bytes.
template <class F, std::size_t kBytes>
struct ByteLanes {
  using Ints = typename F::Ints;

  /// Replaces `width` bits, which lie in one word, with the low ones of `number`.
  QUANTMATH_DETAIL_INLINE void SetBits(std::size_t offset, int bit, int width, const Ints& number,
                                       const Ints& where = -1) noexcept {
    const int shift = static_cast<int>(offset % 4) * 8 + bit;
    Ints& word = words[offset / 4];
    word = word ^ ((word ^ (number << shift)) & ((where & ((1 << width) - 1)) << shift));
  }

  /// Replaces field i of the S(kWidth, kStripe) that starts at `offset`.
  template <int kWidth, std::size_t kStripe>
  QUANTMATH_DETAIL_INLINE void SetField(Stripes<kWidth, kStripe> stripes, std::size_t offset,
                                        std::size_t i, const Ints& number,
                                        const Ints& where = -1) noexcept {
    SetBits(offset + stripes.Byte(i), stripes.Bit(i), kWidth, number, where);
  }

  /// Returns the value as it is stored.
  F SetHalf(std::size_t offset, const F& value) noexcept {
    const Ints bits = value.ToHalf();
    SetBits(offset, 0, 16, bits);
    return F::FromHalf(bits);
  }

  void Clear(const Ints& where) noexcept {
    for (Ints& word : words) word = word & ~where;
  }

  Ints words[DivideRoundingUp(kBytes, 4)];
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
