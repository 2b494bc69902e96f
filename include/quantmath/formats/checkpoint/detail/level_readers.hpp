// The readers, which turn the codes of a stream into registers of levels.
//
// A reader has the type of its stream's elements, `Code`; how many of them it best takes at once,
// `kStep`; which step of the rule comes beside the product, `kExtra`; and Load<N>(stream, i).
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/formats/checkpoint/checkpoint_formats.hpp"
#include "quantmath/simd/narrow_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

template <class Integer, Extra kItsExtra>
struct IntegerReader {
  using Code = Integer;
  static constexpr Extra kExtra = kItsExtra;
  static constexpr std::size_t kStep = kShortChunk;

  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE Decoded<N> Load(const Code* stream, std::size_t i) const noexcept {
    const Group<I32, N> codes = LoadCodes<N>(stream, i);
    Decoded<N> levels{{}, false};
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) levels.units.at[r] = ToFloats(codes.at[r]);
    return levels;
  }
};

template <class Fp8>
struct Fp8Reader {
  using Code = Fp8;
  static constexpr Extra kExtra = Extra::None;
  static constexpr std::size_t kStep = kShortChunk;

  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE Decoded<N> Load(const Code* stream, std::size_t i) const noexcept {
    Decoded<N> levels = LoadNarrow<N>(stream, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      levels.units.at[r] = Product(levels.units.at[r], Splat(kUnitOf<Fp8>));
    return levels;
  }
};

/// 4-bit codes that stand for finite levels.
template <std::size_t kItsStep>
class TableReader {
 public:
  using Code = UInt4x2;
  static constexpr Extra kExtra = Extra::None;
  static constexpr std::size_t kStep = kItsStep;

  TableReader(const std::uint32_t (&levels)[16], SlotOrder order) noexcept {
    const bool is_high_first = order == SlotOrder::HighFirst;
    for (std::size_t byte = 0; byte < 256; ++byte) {
      const std::uint32_t both[] = {levels[is_high_first ? byte / 16 : byte % 16],
                                    levels[is_high_first ? byte % 16 : byte / 16]};
      std::memcpy(pairs_ + byte, both, sizeof(both));
    }
    for (std::size_t i = 0; i < sizeof(I8); ++i) {
      for (std::size_t plane = 0; plane < 4; ++plane)
        planes_[plane][i] = static_cast<std::int8_t>(levels[i % 16] >> (8 * plane));
      const std::size_t code = i % 16 / 4 * kLanes + i / 16 * 4 + i % 4;  // As JoinBytes places it.
      own_byte_[i] = static_cast<std::int8_t>(code / 2 % 16);
      own_nibble_[i] = static_cast<std::int8_t>((code % 2 == 0) == is_high_first ? 0xF0 : 0x0F);
    }
  }

  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE Decoded<N> Load(const Code* stream, std::size_t i) const noexcept {
    Decoded<N> levels{{}, false};
    if constexpr (kIsa.byte_lookup && N * kLanes == kShortChunk) {
      // Fast path, which never gives up: each byte of the floats is looked up in a table of its
      // own, within a register. 1.6 times as fast on AVX2.
      I8x16 bytes{};
      std::memcpy(&bytes, stream + i / 2, kShortChunk / 2);
      const auto in_place = BitCast<U16>(LookUpNibbles(Repeated(bytes), own_byte_) & own_nibble_);
      const I8 codes = BitCast<I8>(in_place | in_place >> 4) & 15;
      const Group<I32, 4> words =
          JoinBytes({{LookUpNibbles(planes_[0], codes), LookUpNibbles(planes_[1], codes),
                      LookUpNibbles(planes_[2], codes), LookUpNibbles(planes_[3], codes)}});
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r) levels.units.at[r] = BitCast<F32>(words.at[r]);
    } else {
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r)
        levels.units.at[r] =
            PairsOf(stream + i / 2 + r * kLanes / 2, std::make_index_sequence<kLanes / 2>{});
    }
    return levels;
  }

 private:
  template <std::size_t... kByte>
  QUANTMATH_DETAIL_INLINE F32 PairsOf(const Code* bytes,
                                      std::index_sequence<kByte...> /*all*/) const noexcept {
    return BitCast<F32>(I64{pairs_[bytes[kByte].bits]...});
  }

  I8 planes_[4], own_byte_, own_nibble_;
  std::int64_t pairs_[256];  ///< The two levels of each byte.
};

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
