// The elementwise operators on arrays.
#pragma once

#include <cstddef>

#include "quantmath/operators/detail/binary_lanes.hpp"
#include "quantmath/operators/detail/byte_addition.hpp"
#include "quantmath/operators/detail/byte_multiplication.hpp"
#include "quantmath/operators/detail/operator_plain.hpp"
#include "quantmath/operators/detail/unary_lanes.hpp"
#include "quantmath/requantize/detail/requantize_loops.hpp"
#include "quantmath/simd/byte_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

template <class Code>
QUANTMATH_DETAIL_KERNEL void ApplyTable(const Code* in, Code* out, std::size_t begin,
                                        std::size_t end, const Code* table) noexcept {
  for (std::size_t i = begin; i < end; ++i) out[i] = table[static_cast<std::uint8_t>(in[i])];
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Definition, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Map(const In* in, Out* out, std::size_t begin, std::size_t end,
                                 const Definition& definition) noexcept {
  if (!LanesAccept(definition)) return plain::Map(in, out, begin, end, definition);
  const auto kernel = MakeMapKernel(in, CodeOutput<Out>{out, 0, LimitsOf<Out>()},
                                    UnaryLanes<Definition>{definition}, definition);
  VectorLoop<Pairing::Never>(kernel, begin, end);
}

template <std::size_t N, class Lanes, class Code>
QUANTMATH_DETAIL_INLINE Group<I32, N> CombineGroup(const Lanes& lanes, const Code* first,
                                                   const Code* second, std::size_t i) noexcept {
  Group<I32, N> steps = LoadCodes<N>(first, i);
  const Group<I32, N> others = LoadCodes<N>(second, i);
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) steps.at[r] = lanes(steps.at[r], others.at[r]);
  return steps;
}

template <class Definition, Magnitude kMagnitude, class Code>
struct CombineKernel : CodeOutput<Code> {
  using In = Code;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    return CombineGroup<N>(lanes, first, second, i);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Combine(a, b, this->out, i, stop, lanes.definition);
  }

  const Code* a;
  const Code* b;
  BinaryLanes<Definition, kMagnitude> lanes;
  const Code* first = lanes.takes_b_first ? b : a;
  const Code* second = lanes.takes_b_first ? a : b;
};

template <class Definition, class Code>
QUANTMATH_DETAIL_KERNEL void CombineSteadily(const Code* a, const Code* b, Code* out,
                                             std::size_t begin, std::size_t end,
                                             const Definition& definition) noexcept {
  const CodeOutput<Code> output{out, definition.output.zero_point, definition.output.limits};
  if (IsBelowHalf(definition.output.multiplier)) {
    const CombineKernel<Definition, Magnitude::BelowHalf, Code> kernel{output, a, b, {definition}};
    VectorLoop(kernel, begin, end);
  } else {
    const CombineKernel<Definition, Magnitude::Any, Code> kernel{output, a, b, {definition}};
    VectorLoop(kernel, begin, end);
  }
}

/// Applies an operator of two inputs to runs of codes, after preparing any shortcut once.
template <class Definition, class Code, class = void>
struct Combiner {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    CombineSteadily(a, b, out, 0, count, definition);
  }

  const Definition& definition;
};

template <class Code>
struct Combiner<Multiplication, Code, std::enable_if_t<kIsByteCode<Code>>> {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    using Shortcut = ByteMultiplication<Code>;
    if (count < kGroupSize || !Shortcut::Accepts(definition))
      return CombineSteadily(a, b, out, 0, count, definition);
    ByteLoop(Shortcut(definition), a, b, out, count, definition.output.limits);
  }

  const Multiplication& definition;
};

template <Combination kCombination, class Code>
struct Combiner<Addition<kCombination>, Code,
                std::enable_if_t<kIsByteCode<Code> && !Addition<kCombination>::kSquares>> {
  void operator()(const Code* a, const Code* b, Code* out, std::size_t count) noexcept {
    if (count >= kGroupSize && whole.Accepts())
      return ByteLoop(whole, a, b, out, count, definition.output.limits);
    for (std::size_t i = 0, length = 0; i < count; i += length) {
      length = count - i < 2 * kStretch ? count - i : kStretch;
      if (length < kGroupSize || !estimated.Accepts() || stretches_to_skip > 0) {
        CombineSteadily(a, b, out, i, i + length, definition);
        stretches_to_skip = Max(stretches_to_skip - 1, 0);
      } else if (Attempt(a + i, b + i, out + i, length) > length / kGroupSize / 3) {
        stretches_to_skip = 15;
      }
    }
  }

  /// Returns how many groups were in doubt.
  std::size_t Attempt(const Code* a, const Code* b, Code* out, std::size_t count) const noexcept {
    std::size_t doubts = 0;
    ByteLoop(estimated, a, b, out, count, definition.output.limits, [&](std::size_t i) {
      ++doubts;
      return ToByteCodes<Code>(
          CombineGroup<4>(exact, exact.takes_b_first ? b : a, exact.takes_b_first ? a : b, i),
          Repeat<4>(Splat(definition.output.zero_point)), definition.output.limits);
    });
    return doubts;
  }

  /// Round decimal scales give many near ties. After a stretch full of those, some are not
  /// attempted.
  static constexpr std::size_t kStretch = 4096;

  const Addition<kCombination>& definition;
  WholeAddition<kCombination> whole{AsSumOfSigned<Code>(definition)};
  EstimatedAddition<kCombination> estimated{AsSumOfSigned<Code>(definition)};
  /// For what that leaves in doubt; its multiplier is small.
  BinaryLanes<Addition<kCombination>, Magnitude::BelowHalf> exact{definition};
  int stretches_to_skip = 0;
};

inline constexpr std::size_t kRepeatSlack = sizeof(U8);

/// A code's last register overlaps the one before. If it is the only one, the next code overwrites
/// what it writes too much.
template <class Code>
QUANTMATH_DETAIL_KERNEL void RepeatEach(const Code* codes, std::size_t count, std::size_t times,
                                        Code* out) noexcept {
  using Lanes = std::conditional_t<sizeof(Code) == 1, U8, U16>;
  constexpr std::size_t kCodes = sizeof(Lanes) / sizeof(Code);
  const std::size_t last = Max(times, kCodes) - kCodes;
  const auto fill = [=](std::size_t first, std::size_t second) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      const Lanes lanes = Lanes{} + static_cast<std::make_unsigned_t<Code>>(codes[i]);
      StoreFirst<sizeof(Lanes)>(out + i * times + first, lanes);
      if (second != first) StoreFirst<sizeof(Lanes)>(out + i * times + second, lanes);
    }
  };
  if (last == 0) return fill(0, 0);
  for (std::size_t copy = 0; copy < times; copy += 2 * kCodes)
    fill(Min(copy, last), Min(copy + kCodes, last));
}

/// Its lanes are bytes, so it has no use for VectorLoop's groups.
template <class Code>
QUANTMATH_DETAIL_KERNEL void ApplyTable(const Code* in, Code* out, std::size_t begin,
                                        std::size_t end, const Code* table) noexcept {
  std::size_t i = begin;
  if constexpr (kIsa.byte_lookup) {
    std::uint8_t entries[256];  // No store can change this copy, so it may live in registers.
    std::memcpy(entries, table, sizeof(entries));
    for (; end - i >= sizeof(U8); i += sizeof(U8)) {
      StoreFirst<sizeof(U8)>(out + i, LookUp(entries, LoadRegister<U8>(in + i)));
    }
  }
  plain::ApplyTable(in, out, i, end, table);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
