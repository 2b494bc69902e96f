// The one policy for writing an output past the caches.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/kernels/sweep.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class T>
inline constexpr bool kCanStream =
    kIsa.streaming_store && (kIsByteCode<T> || std::is_same_v<T, float>);

/// From 8 Mi elements up, input and output together are too big to stay in a cache.
template <class T>
constexpr bool ShouldStream(std::size_t count) noexcept {
  return kCanStream<T> && count >= std::size_t{8} << 20;
}

/// Where streaming can start: the first element from i on that starts a cache line.
template <class T>
QUANTMATH_DETAIL_INLINE std::size_t NextCacheLine(const T* output, std::size_t i) noexcept {
  return i + (0 - reinterpret_cast<std::uintptr_t>(output + i)) % kCacheLine / sizeof(T);
}

/// Sweep for a kernel that has a member `streamed` for its stores. Its input is not packed, or a
/// cache line of output could start in the middle of a byte.
template <class Kernel>
QUANTMATH_DETAIL_INLINE void SweepPastCaches(Kernel kernel, const typename Kernel::Out* output,
                                             std::size_t begin, std::size_t end) noexcept {
  std::size_t i = NextCacheLine(output, begin);
  kernel.Rest(begin, i);
  kernel.streamed = true;
  for (; end - i >= kGroupSize; i += kGroupSize) kernel.Store(i, kernel.template Compute<4>(i));
  FinishStreaming();
  kernel.Rest(i, end);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
