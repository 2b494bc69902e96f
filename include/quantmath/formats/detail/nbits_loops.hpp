// The loops that decode MatMulNBits. `Weights` is the NbitsMatrix of formats/matmul_nbits.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/simd/ordinary_scales.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The rows [top, bottom), which lie in one block, of the columns [left, right).
struct NbitsTile {
  std::size_t top, bottom, left, right;
};

namespace plain {

template <class Weights, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeNbitsTile(const Weights& matrix, Value* values,
                                             NbitsTile tile) noexcept {
  for (std::size_t column = tile.left; column < tile.right; ++column) {
    const QuantizationParams params = matrix.ParamsAt(tile.top / matrix.shape.block_size, column);
    for (std::size_t row = tile.top; row < tile.bottom; ++row)
      Element<Value>::Write(values, row * matrix.shape.n + column,
                            matrix.Decode(row, column, params));
  }
}

template <class Weights, class Value>
void DecodeNbits(const Weights& matrix, Value* values) noexcept {
  const auto& shape = matrix.shape;
  for (std::size_t top = 0; top < shape.k; top += shape.block_size)
    DecodeNbitsTile(matrix, values, {top, Min(top + shape.block_size, shape.k), 0, shape.n});
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The codes go down the columns and the values along the rows. So each lane takes a 32-bit word of
/// one column, and each of its fields makes a register of a row. A row of VectorLoopOverRows is one
/// such word.
template <int kBits, class Weights, class Value>
struct NbitsKernel {
  using In = std::uint8_t;
  using Out = Value;
  static constexpr std::size_t kPerWord = 32 / kBits;

  struct State {
    F32 scale;
    I32 zero_point;
  };
  [[nodiscard]] QUANTMATH_DETAIL_INLINE State Prepare(std::size_t column) const noexcept {
    State state{};
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const QuantizationParams params = matrix->ParamsAt(block, column + lane);
      state.scale[lane] = params.scale;
      state.zero_point[lane] = params.zero_point;
    }
    return state;
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE NbitsKernel At(std::size_t word, std::size_t column,
                                                       const State* prepared) const noexcept {
    return {matrix, values, block, top + word * kPerWord, column, prepared};
  }

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    const std::size_t stride = matrix->shape.CodeAt(0, 1) / (8 / kBits);
    const std::uint8_t* word = matrix->codes + (left + i) * stride + top / (8 / kBits);
    Group<I32, N> words{};
#pragma GCC unroll 64
    for (std::size_t lane = 0; lane < N * kLanes; ++lane, word += stride)
      words.at[lane / kLanes][lane % kLanes] = LoadRegister<std::int32_t>(word);
    return words;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, Group<I32, N> words) noexcept {
    const std::size_t width = matrix->shape.n;
    const std::size_t bottom = Bottom();
    for (std::size_t row = top; row < bottom; ++row) {
      Group<F32, N> lanes;
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r) {
        lanes.at[r] = Product(ToFloats((words.at[r] & ((1 << kBits) - 1)) - states[r].zero_point),
                              states[r].scale);
        words.at[r] >>= kBits;
      }
      StoreValues(values, row * width + left + i, lanes);
    }
    states += N;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::DecodeNbitsTile(*matrix, values, {top, Bottom(), left + i, left + stop});
  }
  [[nodiscard]] std::size_t Bottom() const noexcept { return Min(top + kPerWord, matrix->shape.k); }

  const Weights* matrix;
  Value* values;
  std::size_t block, top, left = 0;
  const State* states = nullptr;
};

template <int kBits, class Weights, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeNbitsOf(const Weights& matrix, Value* values) noexcept {
  const auto& shape = matrix.shape;
  for (std::size_t block = 0; block < shape.blocks; ++block) {
    const NbitsKernel<kBits, Weights, Value> kernel{&matrix, values, block,
                                                    block * shape.block_size};
    VectorLoopOverRows(
        kernel, DivideRoundingUp(Min(shape.block_size, shape.k - kernel.top), kernel.kPerWord),
        shape.n);
  }
}

template <class Weights, class Value>
void DecodeNbits(const Weights& matrix, Value* values) noexcept {
  // With finite scales there is no NaN.
  const std::size_t count = matrix.shape.n * matrix.shape.blocks;
  const Range range = ToRange(FindExtremes(matrix.scales, 0, count));
  bool usual = IsFinite(range.min) && IsFinite(range.max);
  for (std::size_t i = 0; kIsa.flushes_subnormals && i < count; ++i)
    usual = usual && SurvivesFlushing({matrix.ScaleAt(i), 0});
  if (!usual) return plain::DecodeNbits(matrix, values);
  if (matrix.shape.bits == 4) return DecodeNbitsOf<4>(matrix, values);
  DecodeNbitsOf<8>(matrix, values);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
