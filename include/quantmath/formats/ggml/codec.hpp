// What ggml's block types are made of, and what each must say about itself.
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

#include "quantmath/formats/block_values.hpp"
#include "quantmath/simd/value_lanes.hpp"

namespace quantmath::ggml {

/// GGUF's numbers for the types.
enum class Type {
  Q4_0 = 2,
  Q4_1 = 3,
  Q5_0 = 6,
  Q5_1 = 7,
  Q8_0 = 8,
  Q8_1 = 9,
  Q2_K = 10,
  Q3_K = 11,
  Q4_K = 12,
  Q5_K = 13,
  Q6_K = 14,
  Q8_K = 15,
  IQ4_NL = 20,
  IQ4_XS = 23,
  MXFP4 = 39,
  NVFP4 = 40,
};

}  // namespace quantmath::ggml

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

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

/// Fast path for one half: the vector instruction, where there is one. With it, reading Q4_1 is 1.3
/// times as fast on AVX2.
inline float ReadHalf(const std::uint8_t* bytes) noexcept {
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
  if constexpr (kIsa.half_conversion) return vectors::SplatHalf(HalfAt(bytes))[0];
#endif
  return ToFloat(HalfAt(bytes));
}

inline float HalfTimes(const std::uint8_t* bytes, int multiple) noexcept {
  return Product(ReadHalf(bytes), static_cast<float>(multiple));
}

/// A specialization defines a block type, and GgmlBlocks in ggml.hpp lists it. The values of a
/// block come in sub-blocks, each with its own scale and offset. It derives from InSubBlocksOf, and
/// has:
///
///     kId                    its number and name
///     ParamsOf(block, sub)   the ScaleAndOffset of a sub-block
///     StepsAt(block, i)      the steps of value i, which fit int8; i is an index, or Sixteen
///     Encode(x)              the canonical block for finite values, if the type is written
template <class Block>
struct Codec {
  static constexpr std::size_t kSubBlock = 0;
};

struct BlockId {
  ggml::Type number;
  const char* name;
};

/// value = steps * scale, with the offset added or subtracted if the type has one.
struct ScaleAndOffset {
  float scale;
  float offset = 0;
};

enum class Offsets { None, Added, Subtracted };

/// The size of a sub-block, and what a Codec says unless it says otherwise.
template <std::size_t kValues, Offsets kSort = Offsets::None>
struct InSubBlocksOf {
  static constexpr std::size_t kSubBlock = kValues;
  static constexpr Offsets kOffsets = kSort;
  static constexpr bool kHasOneHalf = false;

  /// Whether the block's own floats are.
  template <class Block>
  static bool IsFinite(const Block& b) noexcept {
    if constexpr (kSort == Offsets::Added) return IsFiniteHalf(b.d) && IsFiniteHalf(b.m);
    if constexpr (kSort == Offsets::Subtracted) return IsFiniteHalf(b.d) && IsFiniteHalf(b.d_min);
    return IsFiniteHalf(b.d);
  }

  /// Whether the scale is below 2^-102 and matters. No half is.
  template <class Block>
  static bool IsTiny(const Block& /*b*/) noexcept {
    return false;
  }

  /// Whether a block that IsFinite holds its greatest magnitude, apart from rounding.
  template <class Block>
  static bool Holds(const Block& /*b*/, float /*max_abs*/) noexcept {
    return true;
  }
};

/// The base of a Codec whose 32 values are their steps times the half `d`.
struct OneHalfScale : InSubBlocksOf<32> {
  static constexpr bool kHasOneHalf = true;

  template <class Block>
  static ScaleAndOffset ParamsOf(const Block& b, std::size_t /*sub*/) noexcept {
    return {ReadHalf(b.d)};
  }
};

/// For floats, or registers of them.
template <Offsets kOffsets, class Floats>
QUANTMATH_DETAIL_INLINE Floats WithOffset(Floats product, Floats offset) noexcept {
  if constexpr (kOffsets == Offsets::Added) return Sum(product, offset);
  return kOffsets == Offsets::Subtracted ? Difference(product, offset) : product;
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

template <int kWidth, std::size_t kStripe>
int Field(const std::uint8_t* bytes, std::size_t i) noexcept {
  using S = Stripes<kWidth, kStripe>;
  return (bytes[S::Byte(i)] >> S::Bit(i)) & S::kMask;
}

/// Stores the low bits of `field`. Requires bytes that started as 0.
template <int kWidth, std::size_t kStripe>
void SetField(std::uint8_t* bytes, std::size_t i, std::int32_t field) noexcept {
  using S = Stripes<kWidth, kStripe>;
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

template <int kWidth, std::size_t kStripe>
QUANTMATH_DETAIL_INLINE I8 Field(const std::uint8_t* bytes, Sixteen at) noexcept {
  using S = Stripes<kWidth, kStripe>;
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  const std::uint8_t* start = bytes + S::Byte(at.first);
  if constexpr (kStripe >= 16) {
    return BitCast<I8>(BitCast<U16>(Repeated(LoadRegister<I8x16>(start))) >> S::Bit(at.first)) &
           S::kMask;
  } else if constexpr (kStripe == 8 && kWidth == 4) {
    const auto both = LoadRegister<std::uint64_t>(start);
    return Repeated(BitCast<I8x16>(Halves{both, both >> 4})) & S::kMask;
  } else {
    static_assert(kStripe == 1 && kWidth == 1);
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
  for (std::size_t first = 0; first < Block::kCount; first += Type::kSubBlock) {
    const ScaleAndOffset params = Type::ParamsOf(block, first / Type::kSubBlock);
    for (std::size_t i = first; i < first + Type::kSubBlock; ++i) {
      const float product =
          UnflushedProduct(static_cast<float>(Type::StepsAt(block, i)), params.scale);
      Element<Value>::Write(values, i,
                            WithOneNaN(WithOffset<Type::kOffsets>(product, params.offset)));
    }
  }
}

/// The definition of encoding. Returns whether a value was not finite, or too large for the type.
template <class Value, class Block>
bool EncodeBlock(const Value* values, Block& block) noexcept {
  const FiniteValues finite(values, Block::kCount);
  float x[Block::kCount];
  for (std::size_t i = 0; i < Block::kCount; ++i) x[i] = finite[i];
  block = Codec<Block>::Encode(x);
  return !finite.WereAllFinite() || !Codec<Block>::IsFinite(block) ||
         !Codec<Block>::Holds(block, finite.MaxAbs());
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
