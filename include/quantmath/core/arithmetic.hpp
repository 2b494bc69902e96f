// Floating-point operations that round exactly once, whatever the includer's flags.
//
// -ffp-contract=fast fuses a product into a sum, and -ffast-math regroups operations and turns
// division into multiplication. Pragmas do not survive inlining, so each operand and result passes
// through a barrier, and division is one instruction that the compiler cannot see into.
#pragma once

#include "quantmath/core/bits.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

#if defined(__CUDA_ARCH__)

// Device code spells out its instructions, since under -ftz=true even __fadd_rn and its kin flush
// subnormals. One that names its rounding is never fused.

template <class Float>
QUANTMATH_DETAIL_ANYWHERE Float Barrier(Float value) noexcept {
  if constexpr (sizeof(Float) == 4) {
    asm("" : "+f"(value));
  } else {
    asm("" : "+d"(value));
  }
  return value;
}

#define QUANTMATH_DETAIL_PTX(name)                      \
  if constexpr (sizeof(Float) == 4) {                   \
    asm(name ".rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); \
  } else {                                              \
    asm(name ".rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b)); \
  }

template <char kOperator, class Float>
QUANTMATH_DETAIL_ANYWHERE Float Calculate(Float a, Float b) noexcept {
  if constexpr (kOperator == '+') {
    QUANTMATH_DETAIL_PTX("add")
  } else if constexpr (kOperator == '-') {
    QUANTMATH_DETAIL_PTX("sub")
  } else if constexpr (kOperator == '*') {
    QUANTMATH_DETAIL_PTX("mul")
  } else {
    QUANTMATH_DETAIL_PTX("div")
  }
  return a;
}

template <class To, class From>
QUANTMATH_DETAIL_ANYWHERE To ConvertFloat(From value) noexcept {
  To result;
  if constexpr (sizeof(To) == 4) {
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(value));
  } else {
    asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(value));
  }
  return result;
}

#elif defined(QUANTMATH_DETAIL_GNU) && defined(QUANTMATH_DETAIL_X86_64)

// The constraint for any vector register.
#if defined(QUANTMATH_DETAIL_AVX512)
#define QUANTMATH_DETAIL_XMM "v"
#else
#define QUANTMATH_DETAIL_XMM "x"
#endif

// One SSE instruction on the operands (result, a, b), in either assembler dialect. Without AVX
// the result overwrites a.
#if defined(__AVX__)
#define QUANTMATH_DETAIL_SSE(name, result, a, b) \
  __asm__("v" name " {%2, %1, %0|%0, %1, %2}"    \
          : "=" QUANTMATH_DETAIL_XMM(result)     \
          : QUANTMATH_DETAIL_XMM(a), QUANTMATH_DETAIL_XMM(b))
#else
#define QUANTMATH_DETAIL_SSE(name, result, a, b) \
  __asm__(name " {%2, %0|%0, %2}" : "=x"(result) : "0"(a), "x"(b))
#endif

/// Returns its argument, a float, a double or a vector, hiding how it was computed.
template <class Float>
QUANTMATH_DETAIL_INLINE Float Barrier(Float value) noexcept {
  __asm__("" : "+" QUANTMATH_DETAIL_XMM(value));
  return value;
}

template <class Float>
Float DivideInstruction(Float a, Float b) noexcept {
  Float result;
  if constexpr (sizeof(Float) == 4) {
    QUANTMATH_DETAIL_SSE("divss", result, a, b);
  } else {
    QUANTMATH_DETAIL_SSE("divsd", result, a, b);
  }
  return result;
}

#elif defined(QUANTMATH_DETAIL_GNU) && defined(__ARM_NEON)

template <class Float>
QUANTMATH_DETAIL_INLINE Float Barrier(Float value) noexcept {
  __asm__("" : "+w"(value));
  return value;
}

template <class Float>
Float DivideInstruction(Float a, Float b) noexcept {
  Float result;
#if defined(QUANTMATH_DETAIL_AARCH64)
  if constexpr (sizeof(Float) == 4) {
    __asm__("fdiv %s0, %s1, %s2" : "=w"(result) : "w"(a), "w"(b));
  } else {
    __asm__("fdiv %d0, %d1, %d2" : "=w"(result) : "w"(a), "w"(b));
  }
#else
  if constexpr (sizeof(Float) == 4) {
    __asm__("vdiv.f32 %0, %1, %2" : "=t"(result) : "t"(a), "t"(b));
  } else {
    __asm__("vdiv.f64 %P0, %P1, %P2" : "=w"(result) : "w"(a), "w"(b));
  }
#endif
  return result;
}

#else

template <class Float>
Float Barrier(Float value) noexcept {
  const volatile Float hidden = value;
  return hidden;
}

/// The divisor is read anew for each division, so no reciprocal of it can be reused.
template <class Float>
Float DivideInstruction(Float a, Float b) noexcept {
  return Barrier(Barrier(a) / Barrier(b));
}

#endif

#if !defined(__CUDA_ARCH__)

#if defined(QUANTMATH_DETAIL_GNU) && defined(__i386__) && !defined(__SSE2_MATH__)
/// The x87 would round to 64 bits and then again to 53, so it is set to 53 for the operation. The
/// barriers are volatile, and so keep the operation between the two settings.
template <class Operation>
double RoundedOnce(Operation operation) noexcept {
  std::uint16_t usual = 0;
  __asm__ volatile("fnstcw %0" : "=m"(usual));
  const auto narrow = static_cast<std::uint16_t>((usual & ~0x300) | 0x200);
  __asm__ volatile("fldcw %0" : : "m"(narrow) : "memory");
  const double result = Barrier(operation());
  __asm__ volatile("fldcw %0" : : "m"(usual) : "memory");
  return result;
}
#else
template <class Operation>
QUANTMATH_DETAIL_INLINE double RoundedOnce(Operation operation) noexcept {
  return Barrier(operation());
}
#endif

/// a + b, a - b, a * b or a / b.
template <char kOperator, class Float>
QUANTMATH_DETAIL_INLINE Float Calculate(Float a, Float b) noexcept {
  const auto operation = [=] {
    if constexpr (kOperator == '+') return Barrier(a) + Barrier(b);
    if constexpr (kOperator == '-') return Barrier(a) - Barrier(b);
    if constexpr (kOperator == '*') return Barrier(a) * Barrier(b);
    if constexpr (kOperator == '/') return DivideInstruction(a, b);
  };
  if constexpr (sizeof(Float) == 8) {
    return RoundedOnce(operation);
  } else {
    return kOperator == '/' ? operation() : Barrier(operation());
  }
}

template <class To, class From>
QUANTMATH_DETAIL_INLINE To ConvertFloat(From value) noexcept {
  return static_cast<To>(Barrier(value));
}

#endif

template <class Float>
constexpr Float Pinned(Float value) noexcept {
  return __builtin_is_constant_evaluated() ? value : Barrier(value);
}

constexpr double ToDouble(float value) noexcept {
  return __builtin_is_constant_evaluated() ? static_cast<double>(value)
                                           : ConvertFloat<double>(value);
}

/// Rounds to float. Overflow gives infinity, where a cast would be undefined.
constexpr float ToSingle(double value) noexcept {
  if (MagnitudeBits(value) >= BitCast<std::uint64_t>(0x1.FFFFFFp127_d) && !IsNaN(value)) {
    return FloatFromBits(Format<float>::kInfinity | (HasSignBit(value) ? Format<float>::kSign : 0));
  }
  return __builtin_is_constant_evaluated() ? static_cast<float>(value)
                                           : Barrier(ConvertFloat<float>(value));
}

// In double, callers keep clear of overflow.
constexpr double Sum(double a, double b) noexcept {
  if (__builtin_is_constant_evaluated()) return a + b;
  return Calculate<'+'>(a, b);
}
constexpr double Difference(double a, double b) noexcept {
  if (__builtin_is_constant_evaluated()) return a - b;
  return Calculate<'-'>(a, b);
}
constexpr double Product(double a, double b) noexcept {
  if (__builtin_is_constant_evaluated()) return a * b;
  return Calculate<'*'>(a, b);
}
constexpr double Quotient(double a, double b) noexcept {
  if (__builtin_is_constant_evaluated()) return a / b;
  return Calculate<'/'>(a, b);
}

// A constant expression may neither overflow nor produce NaN, so there a float operation is done in
// double and then rounded. Double has over twice the digits, which makes that the same result.
constexpr float Sum(float a, float b) noexcept {
  if (__builtin_is_constant_evaluated()) return ToSingle(ToDouble(a) + ToDouble(b));
  return Calculate<'+'>(a, b);
}

constexpr float Difference(float a, float b) noexcept {
  if (__builtin_is_constant_evaluated()) return ToSingle(ToDouble(a) - ToDouble(b));
  return Calculate<'-'>(a, b);
}

constexpr float Product(float a, float b) noexcept {
  if (__builtin_is_constant_evaluated()) {
    const bool undefined = IsNaN(a) || (IsZero(a) && !IsFinite(b)) || (!IsFinite(a) && IsZero(b));
    return undefined ? FloatFromBits(kQuietNaNBits) : ToSingle(ToDouble(a) * ToDouble(b));
  }
  return Calculate<'*'>(a, b);
}

/// Requires a finite divisor other than zero.
constexpr float Quotient(float a, float b) noexcept {
  if (__builtin_is_constant_evaluated()) return IsNaN(a) ? a : ToSingle(ToDouble(a) / ToDouble(b));
  return Calculate<'/'>(a, b);
}

/// a * b + c, rounded once, with neither the instruction nor the C library. Requires a finite c.
///
/// The product is exact in double. If the sum is not, it is moved to the neighbour with an odd last
/// bit on the side of the exact sum, where it cannot pass for a tie of two floats.
constexpr float FusedMultiplyAdd(float a, float b, float c) noexcept {
  const double product = Product(ToDouble(a), ToDouble(b));
  const double sum = Sum(product, ToDouble(c));
  if (!IsFinite(sum)) return ToSingle(sum);
  const double part_of_c = Difference(sum, product);
  const double lost =
      Sum(Difference(product, Difference(sum, part_of_c)), Difference(ToDouble(c), part_of_c));
  std::uint64_t bits = BitsOf(sum);
  if (!IsZero(lost) && bits % 2 == 0)
    bits = HasSignBit(lost) == HasSignBit(sum) ? bits + 1 : bits - 1;
  return ToSingle(BitCast<double>(bits));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
