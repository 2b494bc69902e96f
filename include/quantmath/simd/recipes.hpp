// Primitives in terms of others, for the instruction sets that have no better way.
#pragma once

#include "quantmath/simd/primitives.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace recipes {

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

QUANTMATH_DETAIL_INLINE I8 NarrowToSigns(I32 a, I32 b, I32 c, I32 d) noexcept {
  return Narrow(Narrow(a, b), Narrow(c, d));
}

template <int kShift>
QUANTMATH_DETAIL_INLINE I16 NarrowAddingHalves(I32 a, I32 b) noexcept {
  const auto sums = [](I32 x) { return (x >> 16) + ((x & 0xFFFF) << kShift); };
  return Narrow(sums(a), sums(b));
}

template <class Byte>
QUANTMATH_DETAIL_INLINE Group<I32, 4> LoadWidenedGroup(const Byte* source) noexcept {
  return {{LoadWidened(source), LoadWidened(source + kLanes), LoadWidened(source + 2 * kLanes),
           LoadWidened(source + 3 * kLanes)}};
}

#if QUANTMATH_DETAIL_VECTOR_BYTES == 16
QUANTMATH_DETAIL_INLINE F32 Quotient(F32 a, F32 b) noexcept {
  const auto lane = [=](int i) { return detail::Quotient(a[i], b[i]); };
  return F32{lane(0), lane(1), lane(2), lane(3)};
}

QUANTMATH_DETAIL_INLINE I32 LoadNibbles(const std::uint8_t* source) noexcept {
  const std::uint32_t word = LoadRegister<std::uint16_t>(source);
  return BitCast<I32>((U32{} + word) << U32{28, 24, 20, 16});
}

/// Requires a LookUpNibbles that gives 0 for an index beyond the table.
QUANTMATH_DETAIL_INLINE Group<I32, 4> SpreadSixteen(I8 repeated) noexcept {
  const auto from = [repeated](std::int32_t first) {
    return BitCast<I32>(
        LookUpNibbles(repeated, BitCast<I8>(((I32{0, 1, 2, 3} + first) << 24) | 0x808080)));
  };
  return {{from(0), from(4), from(8), from(12)}};
}
#endif

}  // namespace recipes

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
