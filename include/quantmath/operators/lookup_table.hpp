// Any function of one code, as a table: LookupTable has every result for 8-bit codes, and
// InterpolatedTable every 128th for 16-bit codes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/operators/detail/unary_loops.hpp"
#include "quantmath/quantize/quantize.hpp"

namespace quantmath {

/// The result for each code, at the index of the code's byte: int8_t -1 is at 255.
template <class T>
struct LookupTable {
  T entries[256];

  /// Takes a code, or its byte.
  QUANTMATH_DETAIL_MEMBER constexpr T operator[](IntegerArg<std::int32_t> code) const {
    const std::int32_t index = code.Value("code");
    detail::CheckWithin(detail::kEnforce, ErrorCode::BadCode, "code", index, {INT8_MIN, UINT8_MAX});
    return entries[index & 0xFF];
  }
  QUANTMATH_DETAIL_MEMBER constexpr T operator[](std::byte byte) const noexcept {
    return entries[static_cast<std::size_t>(byte)];
  }
};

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

/// The point on the line between two entries. TOSA keeps its 7 fraction bits, and TFLite rounds
/// them off with ties up.
template <bool kRounds>
struct Interpolation {
  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const std::int16_t* pair = entries + ((code + 32768) >> 7);
    const std::int32_t point = 128 * pair[0] + (code & 127) * (pair[1] - pair[0]);
    return kRounds ? (point + 64) >> 7 : point;
  }

  const std::int16_t* entries;
};
using RoundedInterpolation = Interpolation<true>;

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

template <class In, class Out, class CodesIn, class CodesOut>
constexpr bool AssertUnaryArrays() noexcept {
  constexpr bool kSupported =
      std::is_same_v<ElementOf<const CodesIn>, In> && std::is_same_v<ElementOf<CodesOut>, Out>;
  static_assert(!AssertArrays<ElementOf<const CodesIn>, ElementOf<CodesOut>>() || kSupported,
                "quantmath: use arrays of the types that the operator or table takes and gives");
  return kSupported;
}

/// Applies a definition that reads a table's entries.
template <class Definition, class In, class Out, class Table>
void ApplyTable(View<const In> in, View<Out> out, const Table& table) {
  const std::size_t count = EnforceElementwise("codes_in", in, "codes_out", out);
  EnforceApart("table", detail::Input(table.entries), "codes_out", out);
  kernels::Map(in.data(), out.data(), 0, count, Definition{table.entries});
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The table of a function from code to code, such as an 8-bit operator.
/// A result outside T is an error.
template <class T, class Function>
constexpr LookupTable<T> MakeLookupTable(Function&& function) {
  LookupTable<T> table{};
  if constexpr (detail::AssertByteCode<T>()) {
    constexpr Limits kType = LimitsOf<T>();
    for (std::int32_t code = kType.min; code <= kType.max; ++code) {
      const auto result = function(static_cast<T>(code));
      static_assert(std::is_integral_v<decltype(result)>,
                    "quantmath: return a code, or pass the input's and the output's parameters");
      const SizeArg whole(static_cast<std::conditional_t<std::is_unsigned_v<decltype(result)>,
                                                         std::uint64_t, std::int64_t>>(result));
      detail::kEnforce(
          whole.magnitude <= static_cast<std::uint32_t>(whole.negative ? -kType.min : kType.max),
          ErrorCode::BadCode, "a result of the function", " is ", +result, "; it must be in ",
          kType);
      table.entries[code & 0xFF] = static_cast<T>(result);
    }
  }
  return table;
}

/// The table of Quantize(function(Dequantize(code, input)), output, convention). With kTfLite it
/// multiplies by the reciprocal of the scale and gives NaN the lowest code, as TFLite's tables do.
template <class T, class Function, class Convention = ArmNN, detail::IfConvention<Convention> = 0>
constexpr LookupTable<T> MakeLookupTable(Function&& function, QuantizationParams input,
                                         QuantizationParams output,
                                         Convention /*convention*/ = {}) {
  using ForTables =
      std::conditional_t<std::is_same_v<Convention, TfLite>,
                         Formula<Scaling::Reciprocal, Ties::Away, Offset::AfterRounding>,
                         Convention>;
  LookupTable<T> table{};
  if constexpr (detail::AssertByteCode<T>()) {
    constexpr Limits kType = LimitsOf<T>();
    detail::CheckParams(detail::kEnforce, input, kType, detail::kInputNames);
    detail::CheckParams(detail::kEnforce, output, kType, detail::kOutputNames);
    for (std::int32_t code = kType.min; code <= kType.max; ++code) {
      const auto result = static_cast<double>(function(detail::DequantizeCode<T>(code, input)));
      table.entries[code & 0xFF] = std::is_same_v<Convention, TfLite> && detail::IsNaN(result)
                                       ? static_cast<T>(kType.min)
                                       : Quantize<T>(detail::ToSingle(result), output, ForTables{});
    }
  }
  return table;
}

/// codes_out[i] = table[codes_in[i]]. Both arrays have the table's type, and may be the same.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray, class T>
void ApplyLookupTable(const CodesIn& codes_in, CodesOut&& codes_out, const LookupTable<T>& table) {
  constexpr bool kSupported = detail::kIsByteCode<T> &&
                              std::is_same_v<detail::ElementOf<const CodesIn>, T> &&
                              std::is_same_v<detail::ElementOf<CodesOut>, T>;
  static_assert(
      !detail::AssertArrays<detail::ElementOf<const CodesIn>, detail::ElementOf<CodesOut>>() ||
          kSupported,
      "quantmath: use int8_t for the table and both arrays, or uint8_t for all");
  if constexpr (kSupported)
    detail::ApplyTable<detail::ByteLookUp<T>>(detail::Input(codes_in), detail::Output(codes_out),
                                              table);
}

/// TFLite's table of a function from float to float, for int16_t codes. Each step is rounded to
/// float, and none is fused. The output's zero point must be 0. NaN gives 0.
template <class Function>
constexpr InterpolatedTable MakeInterpolatedTable(Function&& function, QuantizationParams input,
                                                  QuantizationParams output) {
  detail::CheckTableParams(detail::kEnforce, input, output);
  const auto in_float = [&function](float x) {
    return detail::ToSingle(static_cast<double>(function(x)));
  };
  return detail::Tabulate(in_float, input.scale, input.zero_point, output.scale);
}

/// Interpolates each code and rounds with ties up, as TFLite does. Both arrays are int16_t, and may
/// be the same.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
void ApplyLookupTable(const CodesIn& codes_in, CodesOut&& codes_out,
                      const InterpolatedTable& table) {
  if constexpr (detail::AssertUnaryArrays<std::int16_t, std::int16_t, CodesIn, CodesOut>())
    detail::ApplyTable<detail::RoundedInterpolation>(detail::Input(codes_in),
                                                     detail::Output(codes_out), table);
}

}  // namespace QUANTMATH_DETAIL_TARGET

namespace tosa {
inline namespace QUANTMATH_DETAIL_TARGET {

/// TOSA's TABLE: interpolates int16_t codes into int32_t ones, which keep 7 fraction bits.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
void Table(const CodesIn& codes_in, CodesOut&& codes_out, const InterpolatedTable& table) {
  if constexpr (detail::AssertUnaryArrays<std::int16_t, std::int32_t, CodesIn, CodesOut>())
    detail::ApplyTable<detail::Interpolation</*kRounds=*/false>>(detail::Input(codes_in),
                                                                 detail::Output(codes_out), table);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace tosa
}  // namespace quantmath
