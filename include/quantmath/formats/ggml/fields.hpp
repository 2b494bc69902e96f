// The fields of ggml's blocks: halves, and runs of small integers.
//
// Blocks are little-endian and have no padding. In the drawings, `half` is an IEEE binary16, and
// S(w, n) stores w-bit fields in stripes of n, of which 8 / w share n bytes, lowest bits first:
//
//   S(4, 16)    byte     0      1     ...    15     16     17    ...
//               low    field 0  1     ...    15     32     33    ...
//               high     16     17    ...    31     48     49    ...
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "quantmath/simd/value_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline std::uint32_t ReadLittleEndian(const std::uint8_t* bytes, int count) noexcept {
  std::uint32_t number = 0;
  QUANTMATH_DETAIL_UNROLL_TILE
  for (int i = 0; i < count; ++i) number |= std::uint32_t{bytes[i]} << (8 * i);
  return number;
}

inline void WriteLittleEndian(std::uint8_t* bytes, int count, std::uint32_t number) noexcept {
  QUANTMATH_DETAIL_UNROLL_TILE
  for (int i = 0; i < count; ++i) bytes[i] = static_cast<std::uint8_t>(number >> (8 * i));
}

inline Float16 HalfAt(const std::uint8_t* bytes) noexcept {
  return {static_cast<std::uint16_t>(bytes[0] | bytes[1] << 8)};
}
inline bool IsFiniteHalf(const std::uint8_t* bytes) noexcept {
  return (bytes[1] & (kHalfInfinity >> 8)) != kHalfInfinity >> 8;
}
inline void WriteHalf(std::uint8_t* bytes, float value) noexcept {
  WriteLittleEndian(bytes, 2, ToFloat16(value).bits);
}

inline float ReadHalf(const std::uint8_t* bytes) noexcept { return HalfToFloat(HalfAt(bytes)); }

inline float HalfTimes(const std::uint8_t* bytes, int multiple) noexcept {
  return Product(ReadHalf(bytes), static_cast<float>(multiple));
}

/// Where field i of S(kWidth, kStripe) is.
template <int kWidth, std::size_t kStripe>
struct Stripes {
  static constexpr std::size_t kShared = 8 / kWidth;
  static constexpr std::int8_t kMask = (1 << kWidth) - 1;
  static constexpr std::size_t Byte(std::size_t i) noexcept {
    return i / (kStripe * kShared) * kStripe + i % kStripe;
  }
  static constexpr int Bit(std::size_t i) noexcept {
    return static_cast<int>(i / kStripe % kShared) * kWidth;
  }
};

/// Field i, moved kUp bits up. That is for one which holds the upper bits of a number.
template <int kWidth, std::size_t kStripe, int kUp = 0>
int Field(const std::uint8_t* bytes, std::size_t i) noexcept {
  using S = Stripes<kWidth, kStripe>;
  return (bytes[S::Byte(i)] >> S::Bit(i) & S::kMask) << kUp;
}

/// Stores the low bits of `field`. Requires bytes that started as 0.
template <int kWidth, std::size_t kStripe>
void SetField(std::uint8_t* bytes, std::size_t i, std::int32_t field) noexcept {
  using S = Stripes<kWidth, kStripe>;
  bytes[S::Byte(i)] |= static_cast<std::uint8_t>((field & S::kMask) << S::Bit(i));
}

inline int SignedByte(const std::int8_t* bytes, std::size_t i) noexcept { return bytes[i]; }
inline int Level(const std::int8_t (&levels)[16], int index) noexcept { return levels[index]; }

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

/// In place of an index: the 16 values from a multiple of 16 on, a byte each and Repeated. With
/// these overloads, one StepsAt is both the definition and the vector path.
struct Sixteen {
  Sixteen operator+(std::size_t count) const noexcept { return {first + count}; }

  std::size_t first;
};

/// Sixteen fields of S(kWidth, kStripe), which fill `bits`. Each byte of the
/// result takes a copy of its field's byte, and keeps only the field's bits, where they are.
template <int kWidth, std::size_t kStripe, class Bits, std::size_t... kField>
QUANTMATH_DETAIL_INLINE I8 FieldsInPlace(Bits bits,
                                         std::index_sequence<kField...> /*all*/) noexcept {
  using S = Stripes<kWidth, kStripe>;
  const auto copies = BitCast<I8>(std::conditional_t < kWidth == 1, U16, U32 > {} + bits);
  return LookUpNibbles(copies, Repeated(I8x16{static_cast<std::int8_t>(S::Byte(kField))...})) &
         Repeated(I8x16{static_cast<std::int8_t>(S::kMask << S::Bit(kField))...});
}

/// Moves the bits of each byte up by `count`, or down. Bits of the neighbours come in.
QUANTMATH_DETAIL_INLINE I8 ShiftedUp(I8 bytes, int count) noexcept {
  const auto shorts = BitCast<U16>(bytes);
  return BitCast<I8>(count >= 0 ? shorts << count : shorts >> -count);
}

template <int kWidth, std::size_t kStripe, int kUp = 0>
QUANTMATH_DETAIL_INLINE I8 Field(const std::uint8_t* bytes, Sixteen at) noexcept {
  using S = Stripes<kWidth, kStripe>;
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  constexpr std::int8_t kMask = S::kMask << kUp;
  [[maybe_unused]] constexpr std::make_index_sequence<16> kSixteen;
  const std::uint8_t* start = bytes + S::Byte(at.first);
  if constexpr (kStripe >= 16) {
    return ShiftedUp(Repeated(LoadRegister<I8x16>(start)), kUp - S::Bit(at.first)) & kMask;
  } else if constexpr (kStripe == 8 && kWidth == 4) {
    const auto both = LoadRegister<std::uint64_t>(start);
    return ShiftedUp(Repeated(BitCast<I8x16>(Halves{both, both >> 4})), kUp) & kMask;
  } else if constexpr (kWidth == 1) {
    return FieldsInPlace<1, kStripe>(LoadRegister<std::uint16_t>(start), kSixteen) == 0
               ? I8{}
               : I8{} + kMask;
  } else {
    static_assert(kWidth == 2);
    I8 fields = FieldsInPlace<kWidth, kStripe>(LoadRegister<std::uint32_t>(start), kSixteen);
    fields |= ShiftedUp(fields, -4);
    fields |= ShiftedUp(fields, -2);
    return ShiftedUp(fields, kUp) & kMask;
  }
}

QUANTMATH_DETAIL_INLINE I8 SignedByte(const std::int8_t* bytes, Sixteen at) noexcept {
  return Repeated(LoadRegister<I8x16>(bytes + at.first));
}
QUANTMATH_DETAIL_INLINE I8 Level(const std::int8_t (&levels)[16], I8 indices) noexcept {
  return LookUpNibbles(Repeated(LoadRegister<I8x16>(levels)), indices);
}

#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
