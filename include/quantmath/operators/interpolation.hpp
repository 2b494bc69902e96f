// The definitions of making a table for 16-bit codes, and of reading between its entries.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/operator_params.hpp"

namespace quantmath {

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
constexpr void CheckTableParams(Check& check, QuantizationParams input, QuantizationParams output) {
  CheckParams(check, input, LimitsOf<std::int16_t>(), kInputNames);
  CheckParams(check, output, kOnlyZero, kOutputNames);
  // Beyond these the width of the input, or the reciprocal of the output's step, is no float.
  check(input.scale <= 0x1p110f, ErrorCode::BadScale, "input.scale", " is ", input.scale,
        "; it must be at most 2^110");
  check(0x1p-126f <= output.scale && output.scale <= 0x1p110f, ErrorCode::BadScale, "output.scale",
        " is ", output.scale, "; it must be in [2^-126, 2^110]");
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

/// A function of int16_t codes, by its values at -32768, -32640, and so on to 32768.
struct InterpolatedTable {
  /// Whether MakeInterpolatedTable takes these parameters.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER static constexpr ErrorCode Validate(
      QuantizationParams input, QuantizationParams output) noexcept {
    detail::Verdict verdict;
    detail::CheckTableParams(verdict, input, output);
    return verdict.Code();
  }

  std::int16_t entries[513];
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// TOSA's TABLE: the point on the line between two entries, with 7 fraction bits.
struct Interpolation {
  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const std::int16_t* pair = entries + ((code + 32768) >> 7);
    return 128 * pair[0] + (code & 127) * (pair[1] - pair[0]);
  }

  const std::int16_t* entries;
};

/// TFLite's: that point as a code, with ties up.
struct RoundedInterpolation {
  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    return (Interpolation{entries}(code) + 64) >> 7;
  }

  const std::int16_t* entries;
};

/// away(x), as a float or double.
template <class Float>
constexpr Float Whole(Float x) noexcept {
  return MagnitudeBits(x) < BitsOf(static_cast<Float>(0x1p60f)) ? static_cast<Float>(Away(x)) : x;
}

/// TFLite's LUTPopulate, with every step rounded to Float. An entry is the function's value, less
/// half of what the line to the next one would miss by at its middle. Where that is not a number,
/// it is the value alone.
template <class Float, class Function>
constexpr InterpolatedTable Tabulate(Function&& function, Float input_scale,
                                     std::int32_t zero_point, Float output_scale) {
  const Float low = Product(input_scale, static_cast<Float>(INT16_MIN - zero_point));
  const Float high = Product(input_scale, static_cast<Float>(INT16_MAX - zero_point));
  const Float step = Quotient(Difference(high, low), Float{512});
  const Float gain = Quotient(
      Float{65536}, Sum(Product(output_scale, Float{32767}), Product(output_scale, Float{32768})));
  const auto steps_at = [&](Float x) { return Product(function(x), gain); };
  const auto half = [](Float x) { return Product(x, static_cast<Float>(0.5f)); };
  const auto entry = [](Float steps) {
    return static_cast<std::int16_t>(Saturate(Away(steps), {INT16_MIN, INT16_MAX}));
  };

  InterpolatedTable table{};
  Float x = low;
  Float at_x = steps_at(x);
  for (int i = 0; i < 512; ++i) {
    const Float value = Whole(at_x);
    const Float middle = Whole(steps_at(Sum(x, half(step))));
    x = Sum(low, Product(static_cast<Float>(i + 1), step));
    at_x = steps_at(x);
    const Float miss = Difference(Whole(half(Sum(at_x, value))), middle);
    table.entries[i] = entry(IsFinite(miss) ? Difference(value, Whole(half(miss))) : value);
  }
  table.entries[512] = entry(steps_at(high));
  return table;
}

/// double, as a type that depends on T. A table that is a template over it is computed only for the
/// programs that use it.
template <class T>
using Lazy = std::conditional_t<std::is_void_v<T>, T, double>;

/// e^x to 13 digits for |x| <= 11, for the tables that the compiler makes.
constexpr double ConstantExp(double x) noexcept {
  double power = 1;  // e^(x / 64), by Horner's rule.
  for (int n = 11; n > 0; --n) power = 1 + power * x / (64 * n);
  for (int n = 0; n < 6; ++n) power *= power;
  return power;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
