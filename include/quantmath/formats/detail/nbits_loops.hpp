// The loops of MatMulNBits, over the NbitsMatrix and NbitsEncoder of formats/matmul_nbits.hpp.
//
// The codes go down the columns and the values along the rows. So each lane takes one column, and
// each field of its 32-bit word belongs to another row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/formats/detail/encode_blocks.hpp"
#include "quantmath/simd/ordinary_scales.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// Decodes one block of the columns [left, right).
template <class Weights, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeNbitsBlock(const Weights& matrix, Value* values,
                                              std::size_t block, std::size_t left,
                                              std::size_t right) noexcept {
  const auto& shape = matrix.shape;
  const std::size_t top = block * shape.block_size;
  for (std::size_t column = left; column < right; ++column) {
    const auto rule = matrix.RuleAt(block, column);
    for (std::size_t row = top; row < Min(top + shape.block_size, shape.k); ++row) {
      const auto code = static_cast<float>(shape.Read(matrix.codes, shape.CodeAt(row, column)));
      Element<Value>::Write(values, row * shape.n + column,
                            WithOneNaN(matrix.ValueOf(code, rule.scale, rule.shift)));
    }
  }
}

template <class Weights, class Value>
void DecodeNbits(const Weights& matrix, Value* values) noexcept {
  for (std::size_t block = 0; block < matrix.shape.blocks; ++block)
    DecodeNbitsBlock(matrix, values, block, 0, matrix.shape.n);
}

/// Returns how many blocks Encode counted.
template <class Encoder>
std::size_t EncodeNbits(const Encoder& encoder) noexcept {
  std::size_t counted = 0;
  for (std::size_t block = 0; block < encoder.shape.blocks; ++block) {
    for (std::size_t column = 0; column < encoder.shape.n; ++column)
      counted += encoder.Encode(block, column) ? 1U : 0U;
  }
  return counted;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// So many columns are decoded together. Their codes stay in cache from one block to the next, and
/// each row of values is written from left to right.
inline constexpr std::size_t kNbitsStrip = kIsa.small_stack ? 32 : 256;

/// A register of values that are `stride` apart.
template <class Value>
QUANTMATH_DETAIL_INLINE F32 LoadStrided(const Value* values, std::size_t stride) noexcept {
  Value gathered[kLanes];
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    std::memcpy(gathered + lane, values + lane * stride, sizeof(Value));
  return LoadValueLanes(gathered, 0);
}

/// Decodes one block of `width` columns from `left` on, which are whole registers. Returns false,
/// having written nothing, if its scales could give NaN or be flushed.
template <class Weights, class Value>
QUANTMATH_DETAIL_KERNEL bool TryNbitsStrip(const Weights matrix, Value* __restrict values,
                                           std::size_t block, std::size_t left,
                                           std::size_t width) noexcept {
  const auto& shape = matrix.shape;
  const I32 mask = Splat((1 << shape.bits) - 1);
  F32 scales[kNbitsStrip / kLanes];
  F32 shifts[kNbitsStrip / kLanes];
  I32 greatest{};
  for (std::size_t r = 0; r < width / kLanes; ++r) {
    const std::size_t column = left + r * kLanes;
    scales[r] = LoadStrided(matrix.scales + column * shape.blocks + block, shape.blocks);
    if constexpr (Weights::kHasOffsets) {
      const F32 zero_points =
          LoadStrided(matrix.zero_points + column * shape.blocks + block, shape.blocks);
      shifts[r] = Product(BitCast<F32>(BitCast<I32>(scales[r]) ^ INT32_MIN), zero_points);
    } else if (matrix.zero_points != nullptr) {
      const std::uint8_t* first =
          matrix.zero_points + shape.ByteOf(shape.ZeroPointAt(block, column));
      const std::size_t step = shape.ByteOf(shape.padded_blocks);
      const I32 bytes = FromLanes([=](std::size_t lane) { return Word{first[lane * step]}; });
      shifts[r] = ToFloats(ShiftRight(bytes, shape.BitOf(block)) & mask);
    } else {
      shifts[r] = ToFloats(Splat(shape.Middle()));
    }
    greatest = Max(greatest,
                   Max(BitCast<I32>(scales[r]) & INT32_MAX, BitCast<I32>(shifts[r]) & INT32_MAX));
    for (std::size_t lane = 0; kIsa.flushes_subnormals && lane < kLanes; ++lane) {
      if (Weights::kHasOffsets || !SurvivesFlushing({scales[r][lane], 0})) return false;
    }
  }
  if (ReduceMax(greatest) >= static_cast<std::int32_t>(Format<float>::kInfinity)) return false;

  const std::size_t stride = shape.ByteOf(shape.CodeAt(0, 1));
  const std::size_t per_word = 4 * shape.PerByte();
  const std::size_t bottom = Min((block + 1) * shape.block_size, shape.k);
  for (std::size_t top = block * shape.block_size; top < bottom; top += 4 * per_word) {
    // The last words of a column are loaded with the ones before them.
    const std::size_t byte = Min(shape.ByteOf(top), stride - 16);
    I32 words[4][kNbitsStrip / kLanes];
    for (std::size_t i = 0; i < width; i += kLanes) {
      const std::uint8_t* start = matrix.codes + (left + i) * stride + byte;
      const Group<I32, 4> four =
          LoadTransposed([=](std::size_t lane) { return start + lane * stride; });
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < 4; ++r) words[r][i / kLanes] = four.at[r];
    }
    for (std::size_t row = top; row < Min(top + 4 * per_word, bottom); ++row) {
      const std::size_t at = shape.ByteOf(row) - byte;
      const std::int32_t count = static_cast<std::int32_t>(at % 4 * 8) + shape.BitOf(row);
      const I32* word = words[at / 4];
      Value* target = values + row * shape.n + left;
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < width / kLanes; ++r) {
        const F32 codes = ToFloats(ShiftRight(word[r], count) & mask);
        StoreValues(target, r * kLanes, Repeat<1>(matrix.ValueOf(codes, scales[r], shifts[r])));
      }
    }
  }
  return true;
}

template <class Weights, class Value>
void DecodeNbits(const Weights& matrix, Value* values) noexcept {
  const auto& shape = matrix.shape;
  if (shape.ByteOf(shape.CodeAt(0, 1)) < 16) return plain::DecodeNbits(matrix, values);
  for (std::size_t left = 0; left < shape.n; left += kNbitsStrip) {
    const std::size_t right = Min(left + kNbitsStrip, shape.n);
    const std::size_t width = (right - left) / kLanes * kLanes;
    for (std::size_t block = 0; block < shape.blocks; ++block) {
      const bool is_done = TryNbitsStrip(matrix, values, block, left, width);
      plain::DecodeNbitsBlock(matrix, values, block, is_done ? left + width : left, right);
    }
  }
}

/// Encodes one block of N registers of columns, from `left` on, by the definition's own steps. As
/// in EncodeBlocks, a column whose magnitudes are extreme is then redone. Returns how many counted.
template <std::size_t N, class Encoder>
QUANTMATH_DETAIL_KERNEL std::size_t EncodeNbitsColumns(const Encoder encoder, std::size_t block,
                                                       std::size_t left) noexcept {
  const auto& shape = encoder.shape;
  const std::size_t top = block * shape.block_size;
  const std::size_t rows = Min(shape.block_size, shape.k - top);
  const auto* values = encoder.values + top * shape.n + left;
  Group<I32, N> with_sign = Repeat<N>(I32{});
  Group<U32, N> without = Repeat<N>(U32{});
  for (std::size_t row = 0; row < rows; ++row) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const F32 lanes = LoadValueLanes(values, row * shape.n + r * kLanes);
      with_sign.at[r] = Max(with_sign.at[r], BitCast<I32>(lanes));
      without.at[r] = Max(without.at[r], BitCast<U32>(lanes));
    }
  }

  const I32 top_code = Splat(2 * shape.Middle() - 1);
  Group<F32, N> factors;
  Group<F32, N> zero_points;
  Group<I32, N> is_extreme;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) {
    I32 above = with_sign.at[r];
    I32 below = Max(BitCast<I32>(without.at[r]) ^ INT32_MIN, I32{});
    const I32 max_abs = Max(above, below);
    is_extreme.at[r] = (Mask(max_abs < BitCast<std::int32_t>(kLeastPeak)) & Mask(max_abs != 0)) |
                       Mask(max_abs > BitCast<std::int32_t>(0x1p64f));
    above &= ~is_extreme.at[r];
    below &= ~is_extreme.at[r];
    const auto peak = BitCast<F32>(Max(above, below));
    F32 scale;
    I32 zero_point = Splat(shape.Middle());
    if (encoder.zero_points == nullptr) {
      // Among zeros alone, the peak is the first.
      const I32 first_sign = BitCast<I32>(LoadValueLanes(values, r * kLanes)) & INT32_MIN;
      const I32 signed_peak = above > below ? above : below != 0 ? below | INT32_MIN : first_sign;
      scale = Quotient(BitCast<F32>(signed_peak), ToFloats(-zero_point));
    } else {
      scale = Quotient(Sum(BitCast<F32>(above), BitCast<F32>(below)), ToFloats(top_code));
      const auto divisor =
          BitCast<F32>(BitCast<I32>(peak) == 0 ? BitCast<I32>(Splat(1.0f)) : BitCast<I32>(scale));
      zero_point = Min(RoundFinite<Ties::Away>(Quotient(BitCast<F32>(below), divisor)), top_code);
    }
    factors.at[r] = QuotientUnlessZero(peak, 1, scale);
    zero_points.at[r] = ToFloats(zero_point);
    for (std::size_t lane = 0, column = left + r * kLanes; lane < kLanes; ++lane, ++column) {
      encoder.scales[column * shape.blocks + block] = scale[lane];
      if (encoder.zero_points != nullptr)
        shape.WriteZeroPoint(encoder.zero_points, block, column, zero_point[lane]);
    }
  }

  const std::size_t stride = shape.ByteOf(shape.CodeAt(0, 1));
  const std::size_t per_word = 4 * shape.PerByte();
  for (std::size_t first = 0; first < shape.block_size; first += per_word) {
    Group<I32, N> words = Repeat<N>(I32{});
    for (std::size_t row = Min(first + per_word, rows); row-- > first;) {
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r) {
        const F32 steps =
            Sum(Product(LoadValueLanes(values, row * shape.n + r * kLanes), factors.at[r]),
                zero_points.at[r]);
        words.at[r] = ShiftLeft(words.at[r], shape.bits) |
                      Clamp(RoundFinite<Ties::Away>(steps), I32{}, top_code);
      }
    }
    std::int32_t each[N * kLanes];
    StoreWords(each, words);
    std::uint8_t* target = encoder.codes + left * stride + shape.ByteOf(top + first);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < N * kLanes; ++i) std::memcpy(target + i * stride, each + i, 4);
  }

  std::size_t counted = 0;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) {
    for (std::size_t lane = 0; Any(BitCast<I8>(is_extreme.at[r])) && lane < kLanes; ++lane)
      counted +=
          is_extreme.at[r][lane] != 0 && encoder.Encode(block, left + r * kLanes + lane) ? 1U : 0U;
  }
  return counted;
}

template <class Encoder>
std::size_t EncodeNbits(const Encoder& encoder) noexcept {
  const auto& shape = encoder.shape;
  std::size_t counted = 0;
  for (std::size_t left = 0; left < shape.n; left += kNbitsStrip) {
    const std::size_t right = Min(left + kNbitsStrip, shape.n);
    for (std::size_t block = 0; block < shape.blocks; ++block) {
      std::size_t column = left;
      for (; right - column >= kGroupSize; column += kGroupSize)
        counted += EncodeNbitsColumns<4>(encoder, block, column);
      for (; right - column >= kLanes; column += kLanes)
        counted += EncodeNbitsColumns<1>(encoder, block, column);
      for (; column < right; ++column) counted += encoder.Encode(block, column) ? 1U : 0U;
    }
  }
  return counted;
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
