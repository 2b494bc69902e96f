// The default of each primitive that can be written with others, or with operators. A recipe calls
// only primitives that have no recipe, since it cannot see the overloads that come after it.
#pragma once

#include "quantmath/simd/primitives.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A SaturatingAdder, where AddSaturating takes 32-bit lanes.
class InstructionAdder {
 public:
  InstructionAdder() = default;
  explicit InstructionAdder(I32 b) noexcept : b_(b) {}
  InstructionAdder(I32 b, I32 /*low*/, I32 /*high*/) noexcept : b_(b) {}
  I32 operator()(I32 a) const noexcept { return AddSaturating(a, b_); }

 private:
  I32 b_;
};

/// A SaturatingAdder anywhere else.
class ClampingAdder {
 public:
  ClampingAdder() = default;
  explicit ClampingAdder(I32 b) noexcept
      : low_(INT32_MIN - Min(b, I32{})), high_(INT32_MAX - Max(b, I32{})), b_(b) {}
  ClampingAdder(I32 b, I32 low, I32 high) noexcept : low_(low), high_(high), b_(b) {}
  I32 operator()(I32 a) const noexcept { return Clamp(a, low_, high_) + b_; }

 private:
  I32 low_, high_, b_;
};

template <class>
inline I32 ShiftRight(I32 a, std::int32_t count) noexcept {
  return a >> count;
}
template <class>
inline I32 ShiftRight(I32 a, I32 counts) noexcept {
  return a >> counts;
}

template <class>
inline F32 MultiplyAdd(F32 a, F32 b, F32 c) noexcept {
  return Sum(Product(a, b), c);
}

template <Ties kTies, class Floats>
QUANTMATH_DETAIL_INLINE I32 RoundSmall(Floats a) noexcept {
  return kTies == Ties::Even ? RoundEven(a) : RoundAway(a);
}

template <class>
inline I16 RoundToShorts(F32 a, F32 b) noexcept {
  return Narrow(RoundEven(a), RoundEven(b));
}

template <class>
inline std::int32_t ReduceMin(I32 a) noexcept {
  return ~ReduceMax(~a);
}

template <class>
inline std::uint64_t TopBits(I8 a) noexcept {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < sizeof(a) / 8; ++i) {
    // The product has a copy of each of the eight bits in its top byte.
    const std::uint64_t tops = static_cast<std::uint64_t>(BitCast<I64>(a)[i]) & 0x8080808080808080;
    bits |= tops * 0x0002040810204081 >> 56 << (8 * i);
  }
  return bits;
}

template <class>
inline std::uint32_t ReduceSum(U32 a) noexcept {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < kLanes; ++i) sum += a[i];
  return sum;
}

template <class>
inline I8 NarrowToSigns(I32 a, I32 b, I32 c, I32 d) noexcept {
  return Narrow(Narrow(a, b), Narrow(c, d));
}

template <int kShift, class Words>
QUANTMATH_DETAIL_INLINE I16 NarrowAddingHalves(Words a, Words b) noexcept {
  const auto sums = [](I32 x) { return (x >> 16) + ((x & 0xFFFF) << kShift); };
  return Narrow(sums(a), sums(b));
}

template <class BytePointer>
Group<I32, 4> LoadWidenedGroup(BytePointer source) noexcept {
  return {{LoadWidened(source), LoadWidened(source + kLanes), LoadWidened(source + 2 * kLanes),
           LoadWidened(source + 3 * kLanes)}};
}

template <class>
inline I64 SelectBySign(I64 sign, I64 if_negative, I64 otherwise) noexcept {
  return sign < 0 ? if_negative : otherwise;
}

#if QUANTMATH_DETAIL_VECTOR_BYTES == 16
template <class>
inline F32 Quotient(F32 a, F32 b) noexcept {
  const auto lane = [=](int i) { return Quotient(a[i], b[i]); };
  return F32{lane(0), lane(1), lane(2), lane(3)};
}

// These three are for a Narrow that keeps the order.
template <class>
inline U8 InOrder(U8 a) noexcept {
  return a;
}
template <class>
inline U16 InOrder(U16 a) noexcept {
  return a;
}
template <class>
inline U8 InOrderAfterTwo(U8 a) noexcept {
  return a;
}

template <class>
inline I8 Repeated(I8x16 a) noexcept {
  return a;
}

/// Requires a LookUpNibbles that gives 0 for an index beyond the table.
template <class>
inline Group<I32, 4> SpreadSixteen(I8 repeated) noexcept {
  const auto from = [repeated](std::int32_t first) {
    return BitCast<I32>(
        LookUpNibbles(repeated, BitCast<I8>(((I32{0, 1, 2, 3} + first) << 24) | 0x808080)));
  };
  return {{from(0), from(4), from(8), from(12)}};
}

template <class>
inline I32 LoadNibbles(const std::uint8_t* source) noexcept {
  const std::uint32_t word = LoadRegister<std::uint16_t>(source);
  return BitCast<I32>((U32{} + word) << U32{28, 24, 20, 16});
}

template <class>
inline I32 LoadFours(const void* const* sources) noexcept {
  return LoadRegister<I32>(static_cast<const char*>(sources[0]));
}

template <class>
inline Group<I32, 4> TransposeFours(const Group<I32, 4>& a) noexcept {
  const auto lane = [&a](int i) { return I32{a.at[0][i], a.at[1][i], a.at[2][i], a.at[3][i]}; };
  return {{lane(0), lane(1), lane(2), lane(3)}};
}

template <class>
inline Group<I32, 2> LoadPairs(const FixedPointMultiplier* source) noexcept {
  const auto a = LoadRegister<I32>(source);
  const auto b = LoadRegister<I32>(source + 2);
  return {{I32{a[0], a[2], b[0], b[2]}, I32{a[1], a[3], b[1], b[3]}}};
}
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
