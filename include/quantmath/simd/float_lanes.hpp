// Numbers that are one float, or several registers of them, with the same operators. A formula that
// is written with these is both its scalar definition and its vector path, since each lane takes
// the same IEEE operations in the same order.
//
// A comparison gives a mask, with all bits set in the lanes where it holds, and Select takes the
// place of `if`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/core/square_root.hpp"
#include "quantmath/simd/value_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
#define QUANTMATH_DETAIL_EACH_REGISTER \
  QUANTMATH_DETAIL_UNROLL for (std::size_t r = 0; r < kRegisters; ++r)
#else
#define QUANTMATH_DETAIL_EACH_REGISTER for (std::size_t r = 0; r < kRegisters; ++r)
#endif

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// The primitives that are needed below, for a single float.

inline std::int32_t LessMask(float a, float b) noexcept { return IsLess(a, b) ? -1 : 0; }

inline float NearestWithin(float a, float low, float high) noexcept {
  constexpr float kWhole = 0x1.8p23f;  // Floats around it are whole numbers.
  return Difference(Sum(IsLess(low, a) ? (IsLess(a, high) ? a : high) : low, kWhole), kWhole);
}

/// What differs between a single float and a register.
struct OneLane {
  using Floats = float;
  using Ints = std::int32_t;
  static Floats Fill(float a) noexcept { return a; }
  static Ints Bits(Floats a) noexcept { return BitCast<Ints>(BitsOf(a)); }
  static Floats FromBits(Ints a) noexcept { return FloatFromBits(BitCast<std::uint32_t>(a)); }
  static Ints Left(Ints a, int count) noexcept {
    return BitCast<Ints>(BitCast<std::uint32_t>(a) << count);
  }
  static bool AnySet(Ints a) noexcept { return a != 0; }
  static Ints ToInts(Floats a) noexcept { return static_cast<Ints>(a); }
  static Floats FromInts(Ints a) noexcept { return static_cast<float>(a); }
  static Ints ToHalf(Floats a) noexcept { return ToFloat16(a).bits; }
  static Floats FromHalf(Ints a) noexcept {
    return ToFloat(Float16{static_cast<std::uint16_t>(a)});
  }
};

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
struct WholeRegister {
  using Floats = F32;
  using Ints = I32;
  static Floats Fill(float a) noexcept { return Splat(a); }
  static Ints Bits(Floats a) noexcept { return BitCast<Ints>(a); }
  static Floats FromBits(Ints a) noexcept { return BitCast<Floats>(a); }
  static Ints Left(Ints a, int count) noexcept { return ShiftLeft(a, count); }
  static bool AnySet(Ints a) noexcept { return Any(BitCast<I8>(a)); }
  static Ints ToInts(Floats a) noexcept { return Truncate(a); }
  static Floats FromInts(Ints a) noexcept { return ToFloats(a); }
  static Ints ToHalf(Floats a) noexcept { return vectors::ToHalfBits(a) & 0xFFFF; }
  static Floats FromHalf(Ints a) noexcept { return vectors::FromHalfBits(a); }
};
#endif

/// An int32_t in each lane, or a mask.
template <class Kind, std::size_t kRegisters>
struct IntLanes {
  IntLanes() = default;
  IntLanes(const IntLanes&) = default;
  /// GCC's own would go through the stack, in pieces of 16 bytes.
  QUANTMATH_DETAIL_INLINE IntLanes& operator=(const IntLanes& other) noexcept {  // NOLINT
    QUANTMATH_DETAIL_EACH_REGISTER at[r] = other.at[r];
    return *this;
  }
  QUANTMATH_DETAIL_INLINE IntLanes(std::int32_t number) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER at[r] = typename Kind::Ints{} + static_cast<int>(number);
  }

  friend QUANTMATH_DETAIL_INLINE IntLanes operator&(IntLanes a, const IntLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] &= b.at[r];
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE IntLanes operator|(IntLanes a, const IntLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] |= b.at[r];
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE IntLanes operator^(IntLanes a, const IntLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] ^= b.at[r];
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE IntLanes operator-(IntLanes a, const IntLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] -= b.at[r];
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE IntLanes operator<<(IntLanes a, int count) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = Kind::Left(a.at[r], count);
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE IntLanes operator>>(IntLanes a, int count) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] >>= count;
    return a;
  }
  QUANTMATH_DETAIL_INLINE IntLanes operator~() const noexcept { return *this ^ -1; }

  [[nodiscard]] std::uint32_t Lane(std::size_t lane) const noexcept {
    std::uint32_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(at) + 4 * lane, 4);
    return word;
  }
  /// Whether the mask holds in any lane.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE bool Anywhere() const noexcept {
    typename Kind::Ints any{};
    QUANTMATH_DETAIL_EACH_REGISTER any |= at[r];
    return Kind::AnySet(any);
  }

  typename Kind::Ints at[kRegisters];
};

/// A float in each lane. No compiler flag fuses or reorders its operations.
template <class Kind, std::size_t kRegisters>
struct FloatLanes {
  using Ints = IntLanes<Kind, kRegisters>;
  static constexpr std::size_t kCount = kRegisters * sizeof(typename Kind::Floats) / sizeof(float);

  FloatLanes() = default;
  FloatLanes(const FloatLanes&) = default;
  /// GCC's own would go through the stack, in pieces of 16 bytes.
  QUANTMATH_DETAIL_INLINE FloatLanes& operator=(const FloatLanes& other) noexcept {  // NOLINT
    QUANTMATH_DETAIL_EACH_REGISTER at[r] = other.at[r];
    return *this;
  }
  QUANTMATH_DETAIL_INLINE FloatLanes(float number) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER at[r] = Kind::Fill(number);
  }
  QUANTMATH_DETAIL_INLINE explicit FloatLanes(const Ints& whole) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER at[r] = Kind::FromInts(whole.at[r]);
  }
  QUANTMATH_DETAIL_INLINE static FloatLanes FromBits(const Ints& bits) noexcept {
    FloatLanes a;
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = Kind::FromBits(bits.at[r]);
    return a;
  }
  QUANTMATH_DETAIL_INLINE static FloatLanes FromHalf(const Ints& bits) noexcept {
    FloatLanes a;
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = Kind::FromHalf(bits.at[r]);
    return a;
  }

  void SetLane(std::size_t lane, float number) noexcept {
    std::memcpy(reinterpret_cast<char*>(at) + 4 * lane, &number, 4);
  }

  [[nodiscard]] QUANTMATH_DETAIL_INLINE Ints Bits() const noexcept {
    Ints bits;
    QUANTMATH_DETAIL_EACH_REGISTER bits.at[r] = Kind::Bits(at[r]);
    return bits;
  }
  /// The bits of the nearest Float16. Requires no NaN.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Ints ToHalf() const noexcept {
    Ints bits;
    QUANTMATH_DETAIL_EACH_REGISTER bits.at[r] = Kind::ToHalf(at[r]);
    return bits;
  }
  /// Toward zero. Requires magnitudes below 2^31.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Ints ToInts() const noexcept {
    Ints whole;
    QUANTMATH_DETAIL_EACH_REGISTER whole.at[r] = Kind::ToInts(at[r]);
    return whole;
  }
  /// The nearest whole number in [low, high], with ties to even; `low` for NaN.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE FloatLanes Nearest(float low, float high) const noexcept {
    FloatLanes a;
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] =
        NearestWithin(at[r], Kind::Fill(low), Kind::Fill(high));
    return a;
  }
  /// Requires numbers that are not negative.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE FloatLanes Root() const noexcept {
    FloatLanes a;
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = SquareRoot(at[r]);
    return a;
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE FloatLanes Magnitude() const noexcept {
    return FromBits(Bits() & INT32_MAX);
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Ints IsZero() const noexcept {
    return ((Bits() & INT32_MAX) - 1) >> 31;
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Ints IsFinite() const noexcept {
    return ((Bits() & INT32_MAX) - static_cast<std::int32_t>(Format<float>::kInfinity)) >> 31;
  }

  friend QUANTMATH_DETAIL_INLINE FloatLanes operator+(FloatLanes a, const FloatLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = Sum(a.at[r], b.at[r]);
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE FloatLanes operator-(FloatLanes a, const FloatLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = Difference(a.at[r], b.at[r]);
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE FloatLanes operator*(FloatLanes a, const FloatLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = Product(a.at[r], b.at[r]);
    return a;
  }
  friend QUANTMATH_DETAIL_INLINE FloatLanes operator/(FloatLanes a, const FloatLanes& b) noexcept {
    QUANTMATH_DETAIL_EACH_REGISTER a.at[r] = Quotient(a.at[r], b.at[r]);
    return a;
  }
  QUANTMATH_DETAIL_INLINE void operator+=(const FloatLanes& b) noexcept { *this = *this + b; }
  QUANTMATH_DETAIL_INLINE FloatLanes operator-() const noexcept {
    return FromBits(Bits() ^ INT32_MIN);
  }

  /// It does not hold for NaN.
  friend QUANTMATH_DETAIL_INLINE Ints operator<(const FloatLanes& a, const FloatLanes& b) noexcept {
    Ints mask;
    QUANTMATH_DETAIL_EACH_REGISTER mask.at[r] = LessMask(a.at[r], b.at[r]);
    return mask;
  }
  friend QUANTMATH_DETAIL_INLINE Ints operator>(const FloatLanes& a, const FloatLanes& b) noexcept {
    return b < a;
  }
  /// mask ? a : b
  friend QUANTMATH_DETAIL_INLINE FloatLanes Select(const Ints& mask, const FloatLanes& a,
                                                   const FloatLanes& b) noexcept {
    return FromBits(b.Bits() ^ ((a.Bits() ^ b.Bits()) & mask));
  }

  typename Kind::Floats at[kRegisters];
};

/// Sets x[i] to rows[lane][first + i] in each lane. Requires a count that is a multiple of 4.
template <class Kind, std::size_t kRegisters>
QUANTMATH_DETAIL_INLINE void LoadRows(const float* const* rows, std::size_t first,
                                      std::size_t count, FloatLanes<Kind, kRegisters>* x) noexcept {
  if constexpr (std::is_same_v<Kind, OneLane>) {
    for (std::size_t i = 0; i < count; ++i) x[i] = Element<float>::Read(rows[0], first + i);
  } else {
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
    for (std::size_t r = 0; r < kRegisters; ++r, rows += kLanes) {
      for (std::size_t i = 0; i < count; i += 4) {
        const Group<I32, 4> four =
            vectors::LoadTransposed([=](std::size_t lane) { return rows[lane] + first + i; });
        QUANTMATH_DETAIL_UNROLL
        for (std::size_t j = 0; j < 4; ++j) x[i + j].at[r] = BitCast<F32>(four.at[j]);
      }
    }
#endif
  }
}

namespace plain {
using AllLanes = FloatLanes<OneLane, 1>;
}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Two registers hide the latency of a running sum. Vectors that flush subnormals would give other
/// results, and are not used.
using AllLanes = std::conditional_t<kIsa.flushes_subnormals, plain::AllLanes,
                                    FloatLanes<WholeRegister, kLanes == 16 ? 1 : 2>>;

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#undef QUANTMATH_DETAIL_EACH_REGISTER
