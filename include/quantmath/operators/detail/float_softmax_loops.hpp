// The loops of the softmaxes that work in float, whose definitions are in float_softmax.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/operators/detail/unary_loops.hpp"
#include "quantmath/simd/float_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class ShareRounding {
  Even,
  Away,
  HalfAdded,  ///< Adds 1/2 in float, and truncates.
};

namespace plain {

/// The definition, for whole rows.
template <class Softmax, class Code>
QUANTMATH_DETAIL_KERNEL void FloatSoftmaxRows(const Code* in, Code* out, std::size_t rows,
                                              std::size_t length, const Softmax& softmax) noexcept {
  for (; rows != 0; --rows, in += length, out += length) {
    Code greatest = in[0];
    for (std::size_t i = 1; i < length; ++i) greatest = Max(greatest, in[i]);
    const auto exponential = [&](std::size_t i) {
      return softmax.exponentials[255 - (greatest - in[i])];
    };
    float sum = 0;
    for (std::size_t i = 0; i < length; ++i) sum = Sum(sum, exponential(i));
    for (std::size_t i = 0; i < length; ++i) {
      const float share = softmax.Share(FloatLanes<OneLane, 1>(exponential(i)), sum).at[0];
      const std::int64_t steps = Softmax::kRounding == ShareRounding::Even ? Even(share)
                                 : Softmax::kRounding == ShareRounding::Away
                                     ? Away(share)
                                     : static_cast<std::int32_t>(Sum(share, 0.5f));
      out[i] = static_cast<Code>(softmax.output(steps));
    }
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Requires a register of codes.
template <class Code>
QUANTMATH_DETAIL_INLINE std::int32_t GreatestByte(const Code* codes, std::size_t count) noexcept {
  using Lanes = std::conditional_t<std::is_signed_v<Code>, I8, U8>;
  auto greatest = LoadRegister<Lanes>(codes + count - sizeof(Lanes));
  for (std::size_t i = 0; count - i > sizeof(Lanes); i += sizeof(Lanes))
    greatest = Max(greatest, LoadRegister<Lanes>(codes + i));
  const Group<I32, 4> words = LoadCodes<4>(reinterpret_cast<const Code*>(&greatest), 0);
  return ReduceMax(Max(Max(words.at[0], words.at[1]), Max(words.at[2], words.at[3])));
}

/// The output's code for each of the 256 exponentials.
template <class Softmax, class Code>
QUANTMATH_DETAIL_INLINE void TabulateShares(const Softmax& softmax, float sum,
                                            Code* codes) noexcept {
  for (std::size_t i = 0; i < 256; i += kGroupSize) {
    FloatLanes<WholeRegister, 4> shares;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < 4; ++r)
      shares.at[r] = LoadValueLanes(softmax.exponentials, i + r * kLanes);
    shares = softmax.Share(shares, sum);
    Group<I32, 4> steps;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < 4; ++r) {
      const F32 share = shares.at[r];
      steps.at[r] = Softmax::kRounding == ShareRounding::Even   ? RoundSmall<Ties::Even>(share)
                    : Softmax::kRounding == ShareRounding::Away ? RoundFinite<Ties::Away>(share)
                                                                : Truncate(Sum(share, Splat(0.5f)));
    }
    StoreCodes(codes, i, steps, Repeat<4>(Splat(softmax.output.zero_point)), WholeType{});
  }
}

/// A row's sum must keep its order, so each addition waits for the one before. Those of kRows rows
/// overlap. Then a row has only 256 different results, which are tabulated and looked up.
template <std::size_t kRows, class Softmax, class Code>
QUANTMATH_DETAIL_KERNEL void FloatSoftmaxTogether(const Code* in, Code* out, std::size_t length,
                                                  const Softmax& softmax) noexcept {
  std::ptrdiff_t entry_of_zero[kRows];  // A code's entry is this plus the code.
  float sums[kRows]{};
  for (std::size_t row = 0; row < kRows; ++row)
    entry_of_zero[row] = 255 - GreatestByte(in + row * length, length);
  for (std::size_t i = 0; i < length; ++i) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t row = 0; row < kRows; ++row)
      sums[row] = Sum(sums[row], softmax.exponentials[entry_of_zero[row] + in[row * length + i]]);
  }
  for (std::size_t row = 0; row < kRows; ++row) {
    // With two copies end to end, a table that is indexed by a code's byte may start anywhere.
    Code codes[512];
    TabulateShares(softmax, sums[row], codes);
    std::memcpy(codes + 256, codes, 256);
    Map(in, out, row * length, (row + 1) * length,
        ByteLookUp<Code>{codes + entry_of_zero[row] % 256});
  }
}

template <class Softmax, class Code>
void FloatSoftmaxRows(const Code* in, Code* out, std::size_t rows, std::size_t length,
                      const Softmax& softmax) noexcept {
  if (length < Max<std::size_t>(sizeof(I8), 32))
    return plain::FloatSoftmaxRows(in, out, rows, length, softmax);
  std::size_t row = 0;
  for (; rows - row >= 4; row += 4)
    FloatSoftmaxTogether<4>(in + row * length, out + row * length, length, softmax);
  for (; row < rows; ++row)
    FloatSoftmaxTogether<1>(in + row * length, out + row * length, length, softmax);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
