// Writing a long array of floats past the caches, from a loop that knows nothing of that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/simd/vector_loop.hpp"
#include "quantmath/simd/word_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// From here on, writing floats past the caches is faster even if they are read next. For outputs
/// of bytes it never is.
inline constexpr std::size_t kLeastStreamed = std::size_t{16} << 20;

/// Has fill(first, count, target) write all of `values`. Each `first` is a multiple of 256.
///
/// Fast path for outputs too large for the caches: a buffer is filled a strip at a time, and whole
/// cache lines are streamed from it. Reading Q4_K is 1.4 times as fast on AVX2 for 32 Mi floats.
template <class Value, class Fill>
void FillValues(Value* values, std::size_t total, Fill fill) noexcept {
  std::size_t done = 0;
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  if constexpr (kIsa.streaming_store && std::is_same_v<Value, float>) {
    if (total >= kLeastStreamed) {
      constexpr std::size_t kStrip = 256;
      constexpr std::size_t kLine = vectors::kCacheLine / sizeof(float);
      // The end of each strip that is short of a line waits at the front of the buffer.
      const std::size_t waiting = reinterpret_cast<std::uintptr_t>(values) / sizeof(float) % kLine;
      alignas(vectors::kCacheLine) float buffer[kLine + kStrip];
      fill(0, kStrip, buffer + kLine);
      std::memcpy(values, buffer + kLine, (kStrip - waiting) * sizeof(float));
      for (done = kStrip; total - done >= kStrip; done += kStrip) {
        std::memcpy(buffer, buffer + kStrip, kLine * sizeof(float));
        fill(done, kStrip, buffer + kLine);
        for (std::size_t i = 0; i < kStrip; i += kLanes)
          StoreStreaming(values + done - waiting + i,
                         LoadRegister<U8>(buffer + kLine - waiting + i));
      }
      FinishStreaming();
      std::memcpy(values + done - waiting, buffer + kLine + kStrip - waiting,
                  waiting * sizeof(float));
    }
  }
#endif
  fill(done, total - done, values + done);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
