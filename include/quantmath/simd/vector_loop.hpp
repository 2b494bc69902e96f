// The loop that drives the vector kernels, so that they need not know about tails.
//
// A kernel is a struct that holds its arrays and constants, and has:
//
//     In, Out              its element types
//     Compute<N>(i)        loads N registers from element i on, and returns what they become
//     Store(i, result)     writes that, or adds it to a reduction
//     Scalar(i, stop)      does both for a few elements, with the scalar definition
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "quantmath/elements/element.hpp"
#include "quantmath/simd/simd.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Narrow rows waste most of a register. Where they have no gaps, they are joined end to end into
/// rows of at most this many elements, and what belongs to each column is repeated to match.
inline constexpr std::size_t kJoinedWidth = 256;

/// How many rows to join. It is a power of two, so that joined rows are soon whole registers, and
/// leaves at least four of them to repay the repeating. Requires width > 0.
constexpr std::size_t RowsToJoin(std::size_t rows, std::size_t width) noexcept {
  std::size_t joined = 1;
  while (2 * joined * width <= kJoinedWidth && 8 * joined <= rows) joined *= 2;
  return joined;
}

namespace plain {

/// Runs shorter than this are slow, and worth gathering into longer ones.
inline constexpr std::size_t kLeastRun = 0;

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Runs shorter than this are slow, and worth gathering into longer ones.
inline constexpr std::size_t kLeastRun = 16;

inline constexpr std::size_t kCacheLine = 64;

/// A group, but never more than a model's usual block of 32.
inline constexpr std::size_t kShortChunk = Min<std::size_t>(kGroupSize, 32);

/// The Out of a kernel to which it is no matter if it sees an element twice.
struct Reduction {};

/// No compiler moves a load above a store of bytes. So on in-order cores, two groups are computed
/// before either is stored, and the work on one fills the stalls of the other.
enum class Pairing { IfItHelps, Never };

/// The first element from i on that starts a byte of T.
template <class T>
constexpr std::size_t NextWholeUnit(std::size_t i) noexcept {
  return i + (0 - i) % Element<T>::kPerUnit;
}

/// Takes [begin, end) in rising order: by full groups, then by single registers, and with Scalar
/// for what is too short for either. Nothing outside the range is touched.
template <Pairing kPairing = Pairing::IfItHelps, class Kernel>
QUANTMATH_DETAIL_INLINE void VectorLoop(Kernel& kernel, std::size_t begin,
                                        std::size_t end) noexcept {
  using In = typename Kernel::In;
  using Out = typename Kernel::Out;
  constexpr bool kPacked = kIsPacked<In> || kIsPacked<Out>;
  constexpr bool kReduces = std::is_same_v<Out, Reduction>;

  std::size_t i = begin;
  if constexpr (kPacked) {  // A register starts on a whole byte.
    if (const std::size_t whole = NextWholeUnit<Out>(NextWholeUnit<In>(begin)); whole != begin) {
      i = Min(whole, end);
      kernel.Scalar(begin, i);
    }
  } else if constexpr (kIsa.paired_groups && kPairing == Pairing::IfItHelps && !kReduces) {
    for (std::size_t pairs = (end - i) / (2 * kGroupSize); pairs != 0;
         --pairs, i += 2 * kGroupSize) {
      const auto first = kernel.template Compute<4>(i);
      const auto second = kernel.template Compute<4>(i + kGroupSize);
      kernel.Store(i, first);
      kernel.Store(i + kGroupSize, second);
    }
  }
  for (std::size_t groups = (end - i) / kGroupSize; groups != 0; --groups, i += kGroupSize) {
    kernel.Store(i, kernel.template Compute<4>(i));
  }

  // If the output cannot have replaced the input, the last register can overlap the one before.
  if constexpr (!kPacked && (kReduces || !kCanWorkInPlace<In, Out>)) {
    if (end - begin < kLanes) return kernel.Scalar(begin, end);
    for (; i < end; i += kLanes) {
      const std::size_t start = Min(i, end - kLanes);
      kernel.Store(start, kernel.template Compute<1>(start));
    }
  } else {
    for (; end - i >= kLanes; i += kLanes) kernel.Store(i, kernel.template Compute<1>(i));
    if (i < end) kernel.Scalar(i, end);
  }
}

/// VectorLoop for a run that may be short of a register, with `readable` elements from its start to
/// the end of the arrays. A short one is taken as a whole register, whose other lanes count as 0.
/// Requires an output that is apart from the input, and whose next run is written afterwards.
template <Pairing kPairing = Pairing::IfItHelps, class Kernel>
QUANTMATH_DETAIL_INLINE void VectorLoopOverRun(Kernel& kernel, std::size_t begin, std::size_t run,
                                               std::size_t readable) noexcept {
  if (run >= kLanes || readable < kLanes) return VectorLoop<kPairing>(kernel, begin, begin + run);
  auto lanes = kernel.template Compute<1>(begin);
  const I32 numbers = FromLanes([](std::size_t lane) { return static_cast<Word>(lane); });
  lanes.at[0] = BitCast<std::decay_t<decltype(lanes.at[0])>>(
      BitCast<I32>(lanes.at[0]) & Mask(numbers < static_cast<Word>(run)));
  kernel.Store(begin, lanes);
}

/// VectorLoop for rows whose columns each have their own set-up. That is done once for a strip of
/// columns, which is then read row by row. The kernel is that of the first row, and also has:
///
///     State                     the set-up of one register of columns
///     Prepare(column)           makes one
///     At(row, column, states)   the kernel whose element 0 is there; it uses up a state for each
///                               register that it stores
template <class Kernel>
QUANTMATH_DETAIL_INLINE void VectorLoopOverRows(const Kernel& kernel, std::size_t rows,
                                                std::size_t columns) noexcept {
  using State = typename Kernel::State;
  // It shares the first-level cache.
  constexpr std::size_t kTableBytes = kIsa.small_stack ? 1024 : 12 * 1024;
  constexpr std::size_t kStrip = kTableBytes / sizeof(State) / 4 * kGroupSize;
  State states[kStrip / kLanes];
  for (std::size_t first = 0; first < columns; first += kStrip) {
    const std::size_t width = Min(kStrip, columns - first);
    // As in VectorLoop, the last register may overlap the one before.
    for (std::size_t i = 0; width >= kLanes && i < width; i += kLanes) {
      ::new (&states[i / kLanes]) State(kernel.Prepare(first + Min(i, width - kLanes)));
    }
    for (std::size_t row = 0; row < rows; ++row) {
      Kernel strip = kernel.At(row, first, states);
      VectorLoop<Pairing::Never>(strip, 0, width);
    }
  }
}

}  // namespace vectors

/// The array loops of this target. The vector loops and the plain ones have the same signatures and
/// results. All take valid arguments.
namespace kernels = vectors;
#else
namespace kernels = plain;
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
