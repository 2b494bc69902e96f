// What ggml's block types are made of, and what each must say about itself.
//
// Blocks are little-endian and have no padding. In the drawings, `half` is an IEEE binary16, and
// S(w, n) stores w-bit fields in runs of n, of which 8 / w share the same n bytes, lowest bits
// first:
//
//   S(4, 16)    byte     0      1     ...    15     16     17    ...
//               low    field 0  1     ...    15     32     33    ...
//               high     16     17    ...    31     48     49    ...
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/formats/block_values.hpp"
#include "quantmath/simd/value_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A specialization defines a block type. Its values come in groups, each on a line of its own:
///
///     LineOf(block, group)    that line
///     StepsAt(block, i)       the int8 steps of value i along it; i is an index, or Sixteen
///     IsFinite(block)         whether the block's own floats are
///     Encode(x)               the canonical block for finite values, if the type is written
template <class Block>
struct Codec {
  static constexpr std::size_t kGroup = 0;
};

/// value = steps * scale, with the offset added or subtracted if the type has one.
struct Line {
  float scale;
  float offset = 0;
};

enum class Offsets { None, Added, Subtracted };

template <std::size_t kValues, Offsets kSort = Offsets::None>
struct InGroupsOf {
  static constexpr std::size_t kGroup = kValues;
  static constexpr Offsets kOffsets = kSort;

  /// Whether the scale is below 2^-102 and matters. No half is.
  template <class Block>
  static bool IsTiny(const Block& /*b*/) noexcept {
    return false;
  }

  /// Whether a block that IsFinite holds its greatest magnitude, apart from rounding.
  template <class Block>
  static bool Holds(const Block& /*b*/, float /*greatest*/) noexcept {
    return true;
  }
};

/// For floats, or registers of them.
template <Offsets kOffsets, class Floats>
QUANTMATH_DETAIL_INLINE Floats WithOffset(Floats product, Floats offset) noexcept {
  if constexpr (kOffsets == Offsets::Added) return Sum(product, offset);
  return kOffsets == Offsets::Subtracted ? Difference(product, offset) : product;
}

inline std::uint32_t ReadLittleEndian(const std::uint8_t* bytes, int count) noexcept {
  std::uint32_t number = 0;
  for (int i = 0; i < count; ++i) number |= std::uint32_t{bytes[i]} << (8 * i);
  return number;
}

inline void WriteLittleEndian(std::uint8_t* bytes, int count, std::uint32_t number) noexcept {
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

inline float ReadHalf(const std::uint8_t* bytes) noexcept {
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  if constexpr (kIsa.half_conversion) return vectors::SplatHalf(HalfAt(bytes))[0];
#endif
  return ToFloat(HalfAt(bytes));
}

inline float HalfTimes(const std::uint8_t* bytes, int multiple) noexcept {
  return Product(ReadHalf(bytes), static_cast<float>(multiple));
}

/// Where field i of S(kWidth, kRun) is.
template <int kWidth, std::size_t kRun>
struct Stripes {
  static constexpr std::size_t kShared = 8 / kWidth;
  static constexpr std::int8_t kMask = (1 << kWidth) - 1;
  static constexpr std::size_t Byte(std::size_t i) noexcept {
    return i / (kRun * kShared) * kRun + i % kRun;
  }
  static constexpr int Bit(std::size_t i) noexcept {
    return static_cast<int>(i / kRun % kShared) * kWidth;
  }
};

template <int kWidth, std::size_t kRun>
int Field(const std::uint8_t* bytes, std::size_t i) noexcept {
  using S = Stripes<kWidth, kRun>;
  return (bytes[S::Byte(i)] >> S::Bit(i)) & S::kMask;
}

/// Stores the low bits of `field`. Requires bytes that started as 0.
template <int kWidth, std::size_t kRun>
void SetField(std::uint8_t* bytes, std::size_t i, std::int32_t field) noexcept {
  using S = Stripes<kWidth, kRun>;
  bytes[S::Byte(i)] |= static_cast<std::uint8_t>((field & S::kMask) << S::Bit(i));
}

/// The number whose low kBits bits are `low`, and whose others are `high`.
template <int kBits>
int Joined(int low, int high) noexcept {
  return low + (high << kBits);
}

inline int SignedByte(const std::int8_t* bytes, std::size_t i) noexcept { return bytes[i]; }
inline int Level(const std::int8_t (&levels)[16], int index) noexcept { return levels[index]; }

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

/// In place of an index: the 16 values from a multiple of 16 on, a byte each and Repeated. With
/// these overloads, one StepsAt is both the definition and the vector path.
struct Sixteen {
  std::size_t first;
};

template <int kWidth, std::size_t kRun>
QUANTMATH_DETAIL_INLINE I8 Field(const std::uint8_t* bytes, Sixteen at) noexcept {
  using S = Stripes<kWidth, kRun>;
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  const std::uint8_t* start = bytes + S::Byte(at.first);
  if constexpr (kRun >= 16) {
    return BitCast<I8>(BitCast<U16>(Repeated(LoadRegister<I8x16>(start))) >> S::Bit(at.first)) &
           S::kMask;
  } else if constexpr (kRun == 8 && kWidth == 4) {
    const auto both = LoadRegister<std::uint64_t>(start);
    return Repeated(BitCast<I8x16>(Halves{both, both >> 4})) & S::kMask;
  } else {
    static_assert(kRun == 1 && kWidth == 1);
    const I8 two_bytes = BitCast<I8>(U16{} + LoadRegister<std::uint16_t>(start));
    const I8 own_byte =
        LookUpNibbles(two_bytes, Repeated(BitCast<I8x16>(Halves{0, 0x0101010101010101})));
    return Mask((own_byte & BitCast<I8>(I64{} + BitCast<std::int64_t>(0x8040201008040201))) != 0) &
           1;
  }
}

template <int kBits>
QUANTMATH_DETAIL_INLINE I8 Joined(I8 low, I8 high) noexcept {
  return low | BitCast<I8>(BitCast<U16>(high) << kBits);
}

QUANTMATH_DETAIL_INLINE I8 SignedByte(const std::int8_t* bytes, Sixteen at) noexcept {
  return Repeated(LoadRegister<I8x16>(bytes + at.first));
}
QUANTMATH_DETAIL_INLINE I8 Level(const std::int8_t (&levels)[16], I8 indices) noexcept {
  return LookUpNibbles(Repeated(LoadRegister<I8x16>(levels)), indices);
}

#endif

/// The definition of decoding.
template <class Block, class Value>
void DecodeBlock(const Block& block, Value* values) noexcept {
  using Type = Codec<Block>;
  for (std::size_t first = 0; first < Block::kCount; first += Type::kGroup) {
    const Line line = Type::LineOf(block, first / Type::kGroup);
    for (std::size_t i = first; i < first + Type::kGroup; ++i) {
      const float product =
          UnflushedProduct(static_cast<float>(Type::StepsAt(block, i)), line.scale);
      Element<Value>::Write(values, i,
                            WithOneNaN(WithOffset<Type::kOffsets>(product, line.offset)));
    }
  }
}

/// The definition of encoding. Returns whether a value was not finite, or was too large for the
/// type.
template <class Value, class Block>
bool EncodeBlock(const Value* values, Block& block) noexcept {
  const FiniteValues finite(values, Block::kCount);
  float x[Block::kCount];
  for (std::size_t i = 0; i < Block::kCount; ++i) x[i] = finite[i];
  block = Codec<Block>::Encode(x);
  return !finite.WereAllFinite() || !Codec<Block>::IsFinite(block) ||
         !Codec<Block>::Holds(block, finite.Greatest());
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
