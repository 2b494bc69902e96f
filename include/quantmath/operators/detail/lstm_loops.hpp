// The loops over the units of an LSTM's cell.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/operators/fixed_point_int16.hpp"
#include "quantmath/requantize/detail/rescale_lanes.hpp"
#include "quantmath/simd/byte_loop.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The arguments of LstmCell::Apply.
struct LstmArrays {
  const std::int32_t* from_input;
  const std::int32_t* from_hidden;
  std::int16_t* cell;
  std::int8_t* hidden;
  std::size_t units;
};

namespace plain {

template <class Lstm>
QUANTMATH_DETAIL_KERNEL void StepLstm(LstmArrays arrays, Lstm lstm,
                                      std::size_t first = 0) noexcept {
  for (std::size_t unit = first; unit < arrays.units; ++unit) lstm.Step(arrays, unit);
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// OneShort, lane by lane.
struct ShortLanes {
  using Number = I16;
  static I16 Fill(std::int32_t a) noexcept { return Shorts(a); }
  static I16 Times(I16 a, I16 b) noexcept { return RoundingDoublingHighMul(a, b); }
  static I16 SaturatedSum(I16 a, I16 b) noexcept { return AddSaturating(a, b); }
};

/// Calls a function of 32-bit lanes on the even 16-bit lanes and on the odd ones. Requires results
/// that fit 16 bits.
template <class Function, class... Registers>
QUANTMATH_DETAIL_INLINE I16 InWideLanes(Function function, Registers... shorts) noexcept {
  const I32 even = function((ShiftLeft(BitCast<I32>(shorts), 16) >> 16)...);
  const I32 odd = function((BitCast<I32>(shorts) >> 16)...);
  return BitCast<I16>((even & 0xFFFF) | ShiftLeft(odd, 16));
}

/// The definition's steps, with the gates in 16-bit lanes and their products in 32-bit ones.
template <class Lstm>
QUANTMATH_DETAIL_KERNEL void StepLstm(LstmArrays arrays, Lstm lstm) noexcept {
  using Functions = ShortFunctions<ShortLanes>;
  const auto rescale = MakeRescaler<DoubleRounding, Magnitude::Any>(lstm.output.multiplier);
  const auto next_cell = [&](I32 cell, I32 input_gate, I32 forget_gate, I32 cell_gate) {
    return Clamp(lstm.NextCell(cell, input_gate, forget_gate, cell_gate),
                 Splat(lstm.cell_limits.min), Splat(lstm.cell_limits.max));
  };
  const auto next_hidden = [&](I32 output_gate, I32 squashed) {
    return Clamp(rescale(output_gate * squashed), Splat(-256), Splat(256)) + lstm.output.zero_point;
  };
  std::size_t unit = 0;
  for (; arrays.units - unit >= 2 * kLanes; unit += 2 * kLanes) {
    const auto sum = [&](std::size_t gate) {
      // Beyond 17 bits, the second term saturates the sum whatever the first is.
      const auto half = [&](std::size_t i) {
        return Clamp(LoadCodeLanes(arrays.from_input, i), Splat(INT16_MIN), Splat(INT16_MAX)) +
               Clamp(LoadCodeLanes(arrays.from_hidden, i), Splat(-65536), Splat(65536));
      };
      const std::size_t i = gate * arrays.units + unit;
      return BitCast<I16>(InOrder(BitCast<U16>(Narrow(half(i), half(i + kLanes)))));
    };
    constexpr int kBits = Lstm::kGateIntegerBits;
    const I16 cell = InWideLanes(
        next_cell, LoadRegister<I16>(arrays.cell + unit), Functions::Logistic(sum(0), kBits),
        Functions::Logistic(sum(1), kBits), Functions::Tanh(sum(2), kBits));
    const I16 hidden = InWideLanes(next_hidden, Functions::Logistic(sum(3), kBits),
                                   Functions::Tanh(cell, 15 - lstm.fraction_bits));
    StoreFirst<sizeof(I16)>(arrays.cell + unit, cell);
    StoreFirst<sizeof(I16) / 2>(arrays.hidden + unit, InOrder(BitCast<U8>(Narrow(hidden, hidden))));
  }
  plain::StepLstm(arrays, lstm, unit);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
