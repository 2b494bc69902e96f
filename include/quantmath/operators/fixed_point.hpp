// gemmlowp's and TFLite's functions on fixed-point numbers, step by step as they round, and
// RoundingDivide, the division of average pooling.
//
// An int32_t with I integer bits means raw / 2^(31 - I). Results have none, so 1 is INT32_MAX.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/operators/fixed_point_int16.hpp"
#include "quantmath/requantize/rescale.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The product of two fixed-point numbers, whose integer bits add up.
constexpr std::int32_t Times(std::int32_t a, std::int32_t b) noexcept {
  return Saturate(RoundingDoublingHighMul(a, b));
}

/// The same number with fewer integer bits, saturated.
constexpr std::int32_t Narrowed(std::int32_t value, int bits) noexcept {
  return Saturate(value * (std::int64_t{1} << bits));
}

/// The number of bits up to the highest one that is set.
constexpr int BitLength(std::uint64_t value) noexcept {
  int length = 0;
  for (int step = 32; step > 0; step /= 2) {
    if (value >> (length + step) != 0) length += step;
  }
  return value == 0 ? 0 : length + 1;
}

/// e^(x - 1/8) for x in [-1/8, 1/8), by Taylor's series up to x^4.
constexpr std::int32_t ExpOfLastQuarter(std::int32_t x) noexcept {
  constexpr std::int32_t kThird = 715827883;
  constexpr std::int32_t kExpOfMinusEighth = 1895147668;
  const std::int32_t square = Times(x, x);
  const std::int32_t high_powers = DivideByPOTTiesAway(Times(square, square), 2) + Times(square, x);
  const std::int32_t beyond_x = DivideByPOTTiesAway(Times(high_powers, kThird) + square, 1);
  return kExpOfMinusEighth + Times(kExpOfMinusEighth, x + beyond_x);
}

/// Splits the value into a rest in [-1/4, 0) and whole quarters, each bit of which is a factor.
/// Requires value <= 0 and at most 29 integer bits.
constexpr std::int32_t FixedExp(std::int32_t value, int integer_bits) noexcept {
  // e^(-1/4), e^(-1/2), and so on to e^-16.
  constexpr std::int32_t kFactors[] = {1672461947, 1302514674, 790015084, 290630308,
                                       39332535,   720401,     242};
  if (value == 0) return INT32_MAX;
  const int quarter_bits = 29 - integer_bits;
  std::int32_t quarters = -((value >> quarter_bits) + 1);
  if (quarters >= 128) return 0;
  const std::int32_t remainder = value & ((std::int32_t{1} << quarter_bits) - 1);
  std::int32_t result = ExpOfLastQuarter((remainder << integer_bits) - (std::int32_t{1} << 28));
  for (const std::int32_t factor : kFactors) {
    if (quarters % 2 == 1) result = Times(result, factor);
    quarters /= 2;
  }
  return result;
}

inline constexpr std::int32_t kOneWithTwoIntegerBits = std::int32_t{1} << 29;

/// 2 / (1 + value) with two integer bits, by three of Newton's steps. Requires value >= 0.
constexpr std::int32_t TwoOverOnePlus(std::int32_t value) noexcept {
  const std::int32_t divisor = value / 2 + (std::int32_t{1} << 30);
  std::int32_t x = 1515870810 + Times(divisor, -1010580540);  // 48/17 - 32/17 * divisor
  for (int step = 0; step < 3; ++step)
    x += Narrowed(Times(x, kOneWithTwoIntegerBits - Times(divisor, x)), 2);
  return x;
}

constexpr std::int32_t FixedOneOverOnePlus(std::int32_t value) noexcept {
  return Narrowed(TwoOverOnePlus(value), 1);
}

constexpr std::int32_t FixedLogistic(std::int32_t value, int integer_bits) noexcept {
  if (value == 0) return std::int32_t{1} << 30;
  const std::int32_t upper =
      FixedOneOverOnePlus(FixedExp(value > 0 ? -value : value, integer_bits));
  return value > 0 ? upper : INT32_MAX - upper;
}

/// tanh |x| = 2 / (1 + e^(-2 |x|)) - 1. One more integer bit doubles x.
constexpr std::int32_t FixedTanh(std::int32_t value, int integer_bits) noexcept {
  if (value == 0) return 0;
  const std::int32_t power = FixedExp(value > 0 ? -value : value, integer_bits + 1);
  const std::int32_t magnitude = Narrowed(TwoOverOnePlus(power) - kOneWithTwoIntegerBits, 2);
  return value > 0 ? magnitude : -magnitude;
}

/// Brings the value into [2^27, 2^29) by factors of four, and takes five of Newton's steps with
/// three integer bits. Requires value >= 0.
constexpr FixedPointMultiplier FixedInverseSqrt(std::int32_t value) noexcept {
  if (value <= 1) return {INT32_MAX, 0};
  int shift = -11;
  for (; value >= std::int32_t{1} << 29; value /= 4) --shift;
  for (; value < std::int32_t{1} << 27; value *= 4) ++shift;
  const std::int32_t half = DivideByPOTTiesAway(value / 2, 1);
  std::int32_t x = std::int32_t{1} << 28;
  for (int step = 0; step < 5; ++step) {
    const std::int32_t cube = Narrowed(Times(Times(x, x), x), 6);
    x = Narrowed(Times(std::int32_t{3} << 27, x) - Times(half, cube), 3);
  }
  constexpr std::int32_t kRootOfHalf = 1518500250;
  return {Narrowed(Times(x, kRootOfHalf), Max(shift, 0)), Min(shift, 0)};
}

QUANTMATH_DETAIL_FORCED constexpr std::int32_t EnforceDomain(IntegerArg<std::int32_t> given,
                                                             Limits domain) {
  const std::int32_t value = given.Value("value");
  CheckWithin(kEnforce, ErrorCode::BadCode, "value", value, domain);
  return value;
}

QUANTMATH_DETAIL_FORCED constexpr int EnforceIntegerBits(IntegerArg<int> given, std::int32_t most) {
  const int integer_bits = given.Value("integer_bits");
  CheckWithin(kEnforce, ErrorCode::BadLimits, "integer_bits", integer_bits, {0, most});
  return integer_bits;
}

template <class Check>
constexpr bool CheckCount(Check& check, SizeArg count, const char* name = "count") {
  return check(!count.negative && count.magnitude - 1 < INT32_MAX, ErrorCode::BadShape, name,
               " is ", count, "; it must be in ", Limits{1, INT32_MAX});
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace fixed {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an int32_t, or a wider integer that fits one. A narrower type, which has fewer fraction
/// bits, does not compile.
struct FixedPointArg : IntegerArg<std::int32_t> {
  template <class T>
  static constexpr bool kIsWrong =
      std::is_floating_point_v<T> || (std::is_integral_v<T> && sizeof(T) < 4);

  template <class T, detail::IfInteger<T> = 0, std::enable_if_t<!kIsWrong<T>, int> = 0>
  constexpr FixedPointArg(T number) noexcept : IntegerArg(number) {}
  template <class T, std::enable_if_t<kIsWrong<T>, int> = 0>
  FixedPointArg(T) = delete;  // Pass a 32-bit fixed-point number, or name a type: Tanh<int16_t>.
};

/// e^x, as gemmlowp's exp_on_negative_values. Takes value <= 0, with 0 to 29 integer bits.
constexpr std::int32_t Exp(FixedPointArg value, IntegerArg<int> integer_bits) {
  const std::int32_t x = detail::EnforceDomain(value, {INT32_MIN, 0});
  return detail::FixedExp(x, detail::EnforceIntegerBits(integer_bits, 29));
}

/// tanh x, as gemmlowp's tanh. Takes 0 to 28 integer bits.
constexpr std::int32_t Tanh(FixedPointArg value, IntegerArg<int> integer_bits) {
  return detail::FixedTanh(value.Value("value"), detail::EnforceIntegerBits(integer_bits, 28));
}

/// 1 / (1 + e^-x), as gemmlowp's logistic. Takes 0 to 29 integer bits.
constexpr std::int32_t Logistic(FixedPointArg value, IntegerArg<int> integer_bits) {
  return detail::FixedLogistic(value.Value("value"), detail::EnforceIntegerBits(integer_bits, 29));
}

/// Tanh<int16_t> is gemmlowp's tanh of a 16-bit number, with 0 to 6 integer bits.
template <class Short, std::enable_if_t<std::is_same_v<Short, std::int16_t>, int> = 0>
constexpr Short Tanh(IntegerArg<std::int16_t> value, IntegerArg<int> integer_bits) {
  return static_cast<Short>(detail::ShortFunctions<detail::OneShort>::Tanh(
      value.Value("value"), detail::EnforceIntegerBits(integer_bits, 6)));
}

/// Logistic<int16_t> is gemmlowp's logistic of a 16-bit number, with 0 to 6 integer bits.
template <class Short, std::enable_if_t<std::is_same_v<Short, std::int16_t>, int> = 0>
constexpr Short Logistic(IntegerArg<std::int16_t> value, IntegerArg<int> integer_bits) {
  return static_cast<Short>(detail::ShortFunctions<detail::OneShort>::Logistic(
      value.Value("value"), detail::EnforceIntegerBits(integer_bits, 6)));
}

/// 1 / (1 + x), as gemmlowp's one_over_one_plus_x_for_x_in_0_1. Takes value >= 0, no integer bits.
constexpr std::int32_t OneOverOnePlus(FixedPointArg value) {
  return detail::FixedOneOverOnePlus(detail::EnforceDomain(value, {0, INT32_MAX}));
}

/// A pair near 1 / sqrt(value), as TFLite's GetInvSqrtQuantizedMultiplierExp. Takes a whole number
/// from 0 up; 0 gives what 1 does. The multiplier may be below 2^30.
constexpr FixedPointMultiplier InverseSqrt(IntegerArg<std::int32_t> value) {
  return detail::FixedInverseSqrt(detail::EnforceDomain(value, {0, INT32_MAX}));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace fixed

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns sum / count with ties away from zero, as AVERAGE_POOL_2D does with the sum of the raw
/// codes under its window. The sum may have 64 bits. A count below 1 is an error, as is a count or
/// a result beyond int32_t.
constexpr std::int32_t RoundingDivide(IntegerArg<std::int64_t> sum, SizeArg count) {
  detail::CheckCount(detail::kEnforce, count);
  const SizeArg dividend = sum.Value("sum");
  const auto divisor = static_cast<std::uint32_t>(count.magnitude);
  const std::uint64_t raised = dividend.magnitude + divisor / 2;
  // Fast path for a sum that fits 32 bits, which is divided by one instruction and not by a call.
  // On a Cortex-M4 this function then takes 19 instructions in place of 74, as counted by qemu.
  const std::uint64_t quotient =
      raised <= UINT32_MAX ? static_cast<std::uint32_t>(raised) / divisor : raised / divisor;
  const auto mean = static_cast<std::int64_t>(dividend.negative ? 0 - quotient : quotient);
  return IntegerArg<std::int32_t>(mean).Value("sum / count");
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
