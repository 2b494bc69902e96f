// The loop that every vector kernel runs, and the only one that knows about tails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/core/arrays.hpp"
#include "quantmath/simd/simd.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Stretches shorter than this are slow, and worth gathering into longer ones.
inline constexpr std::size_t kShortStretch = 16;

/// How many rows a kernel that works down columns takes at a time.
inline constexpr std::size_t kRowsPerPass = 16;

/// Tells a step how many registers to work on.
template <std::size_t N>
using Registers = std::integral_constant<std::size_t, N>;

/// Calls action(r) for each register r, unrolled so that groups stay in registers.
template <std::size_t N, class Action>
QUANTMATH_DETAIL_INLINE void ForEach(Registers<N> /*count*/, Action action) noexcept {
  action(0);
  if constexpr (N == 4) {
    action(1);
    action(2);
    action(3);
  }
}

/// The group of make(first), make(first + kLanes) and so on.
template <std::size_t N, class Make>
QUANTMATH_DETAIL_INLINE auto Generate(Registers<N> /*count*/, std::size_t first,
                                      Make make) noexcept {
  using Result = Group<decltype(make(first)), N>;
  if constexpr (N == 1) {
    return Result{{make(first)}};
  } else {
    return Result{
        {make(first), make(first + kLanes), make(first + 2 * kLanes), make(first + 3 * kLanes)}};
  }
}

/// Applies a function to the first registers of the groups, then to the second, and so on.
template <std::size_t N, class Function, class... Register>
QUANTMATH_DETAIL_INLINE auto Map(Function function, const Group<Register, N>&... groups) noexcept {
  using Result = Group<decltype(function(groups.at[0]...)), N>;
  if constexpr (N == 1) {
    return Result{{function(groups.at[0]...)}};
  } else {
    return Result{{function(groups.at[0]...), function(groups.at[1]...), function(groups.at[2]...),
                   function(groups.at[3]...)}};
  }
}

template <std::size_t N, class Register>
QUANTMATH_DETAIL_INLINE Group<Register, N> Repeat(Registers<N> count,
                                                  const Register& lanes) noexcept {
  return Generate(count, 0, [lanes](std::size_t /*i*/) { return lanes; });
}

struct ReadOnly {};

/// Covers [begin, end) for a kernel from In to Out (ReadOnly for none), in rising order: with
/// step(i, Registers<4>) for blocks, step(i, Registers<1>) for single registers, and rest(i, stop)
/// for what is too short for either. Nothing outside the range is touched.
template <class In, class Out, class Step, class Rest>
QUANTMATH_DETAIL_INLINE void Sweep(std::size_t begin, std::size_t end, Step step,
                                   Rest rest) noexcept {
  constexpr bool kPacked = kIsPacked<In> || kIsPacked<Out>;
  if (kPacked && begin % 2 != 0 && begin < end) {
    rest(begin, begin + 1);  // A register starts on a whole byte.
    ++begin;
  }
  std::size_t i = begin;
  for (std::size_t blocks = (end - begin) / kBlock; blocks != 0; --blocks, i += kBlock) {
    step(i, Registers<4>{});
  }
  // If the output cannot have replaced the input, the last register can overlap the one before.
  if constexpr (!kPacked && (std::is_same_v<Out, ReadOnly> || !kCanWorkInPlace<In, Out>)) {
    if (end - begin < kLanes) return rest(begin, end);
    for (; i < end; i += kLanes) step(Min(i, end - kLanes), Registers<1>{});
  } else {
    for (; end - i >= kLanes; i += kLanes) step(i, Registers<1>{});
    if (i < end) rest(i, end);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
