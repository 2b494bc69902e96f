// Codes of each integer type into lanes of int32, and back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/elements/integers.hpp"
#include "quantmath/simd/word_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class>
inline U8 PackNibblesAfterTwo(U8 a) noexcept {
  const auto pairs = BitCast<U16>(InOrderAfterTwo(a)) & 0x0F0F;
  const auto joined = BitCast<I16>((pairs | (pairs >> 4)) & 0xFF);
  return InOrder(NarrowUnsigned(joined, joined));
}

namespace vectors {

/// One register, from element i on, which must start a byte.
template <class Code>
QUANTMATH_DETAIL_INLINE I32 LoadCodeLanes(const Code* codes, std::size_t i) noexcept {
  if constexpr (Element<Code>::kBits == 4) {
    using Lanes = std::conditional_t<Element<Code>::kSigned, I32, U32>;
    return BitCast<I32>(
        BitCast<Lanes>(LoadNibbles(reinterpret_cast<const std::uint8_t*>(codes + i / 2))) >> 28);
  } else if constexpr (Element<Code>::kBits == 2) {
    using Lanes = std::conditional_t<Element<Code>::kSigned, I32, U32>;
    constexpr std::int32_t kToTop[] = {30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0};
    std::int32_t word = 0;
    std::memcpy(&word, codes + i / 4, kLanes / 4);
    return BitCast<I32>(BitCast<Lanes>(ShiftLeft(Splat(word), LoadRegister<U32>(kToTop))) >> 30);
  } else if constexpr (Element<Code>::kBits == 32) {
    return LoadRegister<I32>(codes + i);
  } else {
    return LoadWidened(codes + i);
  }
}

template <std::size_t N, class Code>
QUANTMATH_DETAIL_INLINE Group<I32, N> LoadCodes(const Code* codes, std::size_t i) noexcept {
  if constexpr (N == 4 && kIsByteCode<Code>) {
    return LoadWidenedGroup(codes + i);
  } else {
    Group<I32, N> lanes;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      lanes.at[r] = LoadCodeLanes(codes + i / Element<Code>::kPerUnit, r * kLanes);
    return lanes;
  }
}

/// As LoadCodes, with zeros for a null array.
template <std::size_t N>
QUANTMATH_DETAIL_INLINE Group<I32, N> LoadOrZeros(const std::int32_t* numbers,
                                                  std::size_t i) noexcept {
  return numbers != nullptr ? LoadCodes<N>(numbers, i) : Repeat<N>(I32{});
}

/// An array that may be null, for all 0. Its groups are read with no branch.
template <class T>
class OrZeros {
 public:
  explicit OrZeros(const T* numbers) noexcept
      : start_(numbers != nullptr ? numbers : kZeros), mask_(numbers != nullptr ? SIZE_MAX : 0) {}
  [[nodiscard]] const T* From(std::size_t i) const noexcept { return start_ + (i & mask_); }

 private:
  static constexpr T kZeros[kGroupSize] = {};
  const T* start_;
  std::size_t mask_;
};

/// `Bounds` is Limits, or this where no clamp is needed: narrowing to a byte saturates anyway.
struct WholeType {};

template <class Code>
constexpr bool IsWholeType(Limits limits) noexcept {
  return limits.min == LimitsOf<Code>().min && limits.max == LimitsOf<Code>().max;
}

template <class Code>
constexpr Limits AsLimits(WholeType /*bounds*/) noexcept {
  return LimitsOf<Code>();
}
template <class Code>
constexpr Limits AsLimits(Limits bounds) noexcept {
  return bounds;
}

/// Returns visit(bounds), with WholeType where bytes need no clamp. That gains only about 1.1
/// times, and is for the loops that would be behind a peer without it.
template <class Code, class Visit>
QUANTMATH_DETAIL_INLINE auto WithBounds(Limits limits, Visit visit) noexcept {
  if constexpr (kIsByteCode<Code>) {
    if (IsWholeType<Code>(limits)) return visit(WholeType{});
  }
  return visit(limits);
}

/// Whether codes narrow to unsigned bytes. Packed ones all fit signed bytes.
template <class Code>
inline constexpr bool kIsUnsignedByte = kIsByteCode<Code> && !Element<Code>::kSigned;

/// Clamps the bytes that two narrowings have made.
template <class Code, class Bounds>
QUANTMATH_DETAIL_INLINE U8 ClampBytes(U8 narrowed, [[maybe_unused]] Bounds bounds) noexcept {
  auto bytes = BitCast<std::conditional_t<kIsUnsignedByte<Code>, U8, I8>>(narrowed);
  if constexpr (std::is_same_v<Bounds, Limits>) {
    using Byte = std::conditional_t<kIsUnsignedByte<Code>, std::uint8_t, std::int8_t>;
    using Bytes = decltype(bytes);
    bytes = Clamp(bytes, Bytes{} + static_cast<Byte>(bounds.min),
                  Bytes{} + static_cast<Byte>(bounds.max));
  }
  return BitCast<U8>(bytes);
}

/// clamp(steps + zero_points) for codes of up to 8 bits, one to a byte, as two narrowings leave
/// them. Both terms have been narrowed once.
template <class Code, class Bounds>
QUANTMATH_DETAIL_INLINE U8 ShortsToByteCodes(const Group<I16, 2>& steps,
                                             const Group<I16, 2>& zero_points,
                                             Bounds bounds) noexcept {
  const I16 first = AddSaturating(steps.at[0], zero_points.at[0]);
  const I16 second = AddSaturating(steps.at[1], zero_points.at[1]);
  return ClampBytes<Code>(
      kIsUnsignedByte<Code> ? NarrowUnsigned(first, second) : BitCast<U8>(Narrow(first, second)),
      bounds);
}

/// Steps that saturate to 16 bits are still far outside 8 bits once the zero point is added.
template <class Code, std::size_t N, class Bounds>
QUANTMATH_DETAIL_INLINE U8 ToByteCodes(const Group<I32, N>& steps, const Group<I32, N>& zero_points,
                                       Bounds bounds) noexcept {
  return ShortsToByteCodes<Code>(NarrowGroup(steps), NarrowGroup(zero_points), bounds);
}

/// Stores N registers' worth of codes of up to 8 bits, as two narrowings leave them. It packs them
/// if their type is packed.
template <std::size_t N, class Code>
QUANTMATH_DETAIL_INLINE void StoreByteCodes(Code* codes, std::size_t i, U8 bytes) noexcept {
  if constexpr (Element<Code>::kBits == 4) {
    StoreFirst<N * kLanes / 2>(codes + i / 2, PackNibblesAfterTwo(bytes));
  } else if constexpr (Element<Code>::kBits == 2) {
    const auto fours = BitCast<I32>(InOrderAfterTwo(bytes)) & 0x03030303;
    const I32 pairs = fours | (fours >> 6);
    const I32 joined = (pairs | (pairs >> 12)) & 0xFF;
    const I16 shorts = Narrow(joined, joined);
    StoreFirst<N * kLanes / 4>(codes + i / 4, InOrderAfterTwo(NarrowUnsigned(shorts, shorts)));
  } else {
    StoreFirst<N * kLanes>(codes + i, InOrderAfterTwo(bytes));
  }
}

/// Stores clamp(steps + zero_points), for any steps.
template <std::size_t N, class Code, class Bounds>
QUANTMATH_DETAIL_INLINE void StoreCodes(Code* codes, std::size_t i, Group<I32, N> steps,
                                        const Group<I32, N>& zero_points, Bounds bounds) noexcept {
  if constexpr (Element<Code>::kBits <= 8) {
    StoreByteCodes<N>(codes, i, ToByteCodes<Code>(steps, zero_points, bounds));
  } else if constexpr (Element<Code>::kBits == 16) {
    // Unsigned codes are narrowed as signed ones, 2^15 lower.
    constexpr std::uint16_t kLowered = Element<Code>::kSigned ? 0 : 0x8000;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 zero_point = zero_points.at[r];
      steps.at[r] = Clamp(steps.at[r], bounds.min - zero_point, bounds.max - zero_point) +
                    (zero_point - kLowered);
    }
    StoreShorts(codes + i, steps, kLowered);
  } else {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 sum = SaturatingAdder(zero_points.at[r])(steps.at[r]);
      steps.at[r] = Clamp(sum, Splat(bounds.min), Splat(bounds.max));
    }
    StoreWords(codes + i, steps);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
