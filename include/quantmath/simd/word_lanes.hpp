// Moving 32-bit lanes to and from words of 32 or 16 bits, whatever they mean.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/simd.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Stores a whole register; if `streamed`, which needs an aligned target, past the caches.
template <class T, class Register>
QUANTMATH_DETAIL_INLINE void StoreRegister(T* target, Register lanes, bool streamed) noexcept {
  if constexpr (kIsa.streaming_store) {
    if (streamed) return StoreStreaming(target, BitCast<U8>(lanes));
  }
  StoreFirst<sizeof(Register)>(target, lanes);
}

/// Only a full group is ever streamed.
template <std::size_t N, class T, class Register>
QUANTMATH_DETAIL_INLINE void StoreWords(T* target, const Group<Register, N>& lanes,
                                        bool streamed = false) noexcept {
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r)
    StoreRegister(target + r * kLanes, lanes.at[r], N == 4 && streamed);
}

/// Four words from each of kLanes rows, with a row in each lane: register j has word j of all.
/// `row_at(lane)` gives the address of a row's first word.
template <class RowAt>
QUANTMATH_DETAIL_INLINE Group<I32, 4> LoadTransposed(RowAt row_at) noexcept {
  Group<I32, 4> fours;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < 4; ++r) {
    const void* sources[kLanes / 4];
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t part = 0; part < kLanes / 4; ++part) sources[part] = row_at(4 * part + r);
    fours.at[r] = LoadFours(sources);
  }
  return TransposeFours(fours);
}

/// Saturates to 16 bits. A group of less than four registers is repeated to fill the result.
template <std::size_t N>
QUANTMATH_DETAIL_INLINE Group<I16, 2> NarrowGroup(const Group<I32, N>& lanes) noexcept {
  return {{Narrow(lanes.at[0], lanes.at[1 % N]), Narrow(lanes.at[2 % N], lanes.at[3 % N])}};
}

/// Stores lanes that are in the range of int16, after flipping the bits of `flip`.
template <std::size_t N, class T>
QUANTMATH_DETAIL_INLINE void StoreShorts(T* target, const Group<I32, N>& lanes,
                                         std::uint16_t flip = 0) noexcept {
  const Group<I16, 2> shorts = NarrowGroup(lanes);
  constexpr std::size_t kBytes = N == 1 ? sizeof(I16) / 2 : sizeof(I16);
  StoreFirst<kBytes>(target, InOrder(BitCast<U16>(shorts.at[0]) ^ flip));
  if constexpr (N == 4) {
    StoreFirst<kBytes>(target + 2 * kLanes, InOrder(BitCast<U16>(shorts.at[1]) ^ flip));
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
