// The loop that every vector kernel runs, and the only one that knows about tails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/simd/simd.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Stretches shorter than this are slow, and worth gathering into longer ones.
inline constexpr std::size_t kShortStretch = 16;

inline constexpr std::size_t kCacheLine = 64;

/// Tells a step how many registers to work on.
template <std::size_t N>
using Registers = std::integral_constant<std::size_t, N>;

/// For one lambda to call another: Clang flattens only the calls made by a named function.
template <class Lambda, class... Arguments>
QUANTMATH_DETAIL_INLINE auto Inline(const Lambda& lambda, const Arguments&... arguments) noexcept {
  return lambda(arguments...);
}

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

/// The group of make(r) for each register r.
template <std::size_t N, class Make>
QUANTMATH_DETAIL_INLINE auto Generate(Registers<N> /*count*/, Make make) noexcept {
  using Result = Group<decltype(make(0)), N>;
  if constexpr (N == 1) {
    return Result{{make(0)}};
  } else {
    return Result{{make(0), make(1), make(2), make(3)}};
  }
}

/// Applies a function to the first registers of the groups, then to the second, and so on.
template <std::size_t N, class Function, class... Register>
QUANTMATH_DETAIL_INLINE auto Map(const Function& function,
                                 const Group<Register, N>&... groups) noexcept {
  return Generate(Registers<N>{}, [&](std::size_t r) { return Inline(function, groups.at[r]...); });
}

template <std::size_t N, class Register>
QUANTMATH_DETAIL_INLINE Group<Register, N> Repeat(Registers<N> count,
                                                  const Register& lanes) noexcept {
  return Generate(count, [&](std::size_t /*r*/) { return lanes; });
}

template <std::size_t N, class Register>
constexpr Registers<N> CountOf(const Group<Register, N>& /*group*/) noexcept {
  return {};
}

struct ReadOnly {};
template <class... T>
inline constexpr bool kAnyPacked = (kIsPacked<T> || ...);

/// Covers [begin, end) for a kernel from In to Out (ReadOnly for none), in rising order: with
/// step(i, Registers<4>) for blocks, step(i, Registers<1>) for single registers, and rest(i, stop)
/// for what is too short for either. Nothing outside the range is touched.
template <class In, class Out, class Step, class Rest>
QUANTMATH_DETAIL_INLINE void Sweep(std::size_t begin, std::size_t end, const Step& step,
                                   const Rest& rest) noexcept {
  constexpr bool kPacked = kAnyPacked<In, Out>;
  if (kPacked && begin % 2 != 0 && begin < end) {
    rest(begin, begin + 1);  // A register starts on a whole byte.
    ++begin;
  }
  std::size_t i = begin;
  for (std::size_t blocks = (end - begin) / kGroupSize; blocks != 0; --blocks, i += kGroupSize) {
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

/// Sweep with the step in two stages, store(i, compute(i, count)). No compiler moves a load above a
/// store of bytes, so only this lets the work on one block fill the stalls of another.
template <class In, class Out, class Compute, class Store, class Rest>
QUANTMATH_DETAIL_INLINE void Transform(std::size_t begin, std::size_t end, const Compute& compute,
                                       const Store& store, const Rest& rest) noexcept {
  if constexpr (kIsa.paired_groups && !kAnyPacked<In, Out>) {
    for (std::size_t pairs = (end - begin) / (2 * kGroupSize); pairs != 0;
         --pairs, begin += 2 * kGroupSize) {
      const auto first = compute(begin, Registers<4>{});
      const auto second = compute(begin + kGroupSize, Registers<4>{});
      store(begin, first);
      store(begin + kGroupSize, second);
    }
  }
  Sweep<In, Out>(
      begin, end, [&](std::size_t i, auto count) { Inline(store, i, Inline(compute, i, count)); },
      rest);
}

/// Sweep for `rows` rows whose columns each have their own set-up. Columns are numbered by the
/// elements [begin, end) of the first row.
///
/// For a strip of columns, prepare(i) makes the state of each register once. Then every row is read
/// in order, with step(row, i, count, states) and rest(row, i, stop).
template <class In, class Out, class Prepare, class Step, class Rest>
QUANTMATH_DETAIL_INLINE void SweepRows(std::size_t rows, std::size_t begin, std::size_t end,
                                       Prepare prepare, Step step, Rest rest) noexcept {
  using State = decltype(prepare(begin));
  constexpr std::size_t kTableBytes = std::size_t{12} << 10;  // It shares the first-level cache.
  constexpr std::size_t kStrip = kTableBytes / sizeof(State) / 4 * kGroupSize;
  State states[kStrip / kLanes];
  for (; begin < end; begin += kStrip) {
    const std::size_t stop = Min(begin + kStrip, end);
    // Every sweep of the strip takes the same steps, so it meets the states in the same order.
    State* next = states;
    Sweep<In, Out>(
        begin, stop,
        [&](std::size_t i, auto count) {
          for (std::size_t r = 0; r < count; ++r) {
            ::new (next++) State(Inline(prepare, i + r * kLanes));
          }
        },
        [](std::size_t /*i*/, std::size_t /*stop*/) {});
    for (std::size_t row = 0; row < rows; ++row) {
      next = states;
      Sweep<In, Out>(
          begin, stop,
          [&](std::size_t i, auto count) {
            Inline(step, row, i, count, next);
            next += count;
          },
          [&](std::size_t i, std::size_t last) { rest(row, i, last); });
    }
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
