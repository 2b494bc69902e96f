// Any function of one code, as a table: whole for 8 bits, and interpolated for 16.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/operators/detail/operator_loops.hpp"
#include "quantmath/operators/interpolation.hpp"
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

template <class In, class Out, class CodesIn, class CodesOut>
constexpr bool AssertUnaryArrays() noexcept {
  constexpr bool kSupported =
      std::is_same_v<ElementOf<const CodesIn>, In> && std::is_same_v<ElementOf<CodesOut>, Out>;
  static_assert(!AssertArrays<ElementOf<const CodesIn>, ElementOf<CodesOut>>() || kSupported,
                "quantmath: use arrays of the types that the operator or table takes and gives");
  return kSupported;
}

template <class Definition, class Out, class CodesIn, class CodesOut>
void ApplyInterpolated(const CodesIn& codes_in, CodesOut& codes_out,
                       const InterpolatedTable& table) {
  if constexpr (AssertUnaryArrays<std::int16_t, Out, CodesIn, CodesOut>()) {
    const auto in = detail::Input(codes_in);
    const auto out = detail::Output(codes_out);
    const std::size_t count = EnforceElementwise("codes_in", in, "codes_out", out);
    EnforceApart("table", detail::Input(table.entries), "codes_out", out);
    kernels::Map(in.data(), out.data(), 0, count, Definition{table.entries});
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// The table of a function from code to code, such as an 8-bit operator. A result outside T is an
/// error.
template <class T, class Function>
constexpr LookupTable<T> MakeLookupTable(Function&& function) {
  LookupTable<T> table{};
  if constexpr (detail::AssertByteCode<T>()) {
    constexpr Limits kType = LimitsOf<T>();
    for (std::int32_t code = kType.min; code <= kType.max; ++code) {
      const auto result = function(static_cast<T>(code));
      static_assert(std::is_integral_v<decltype(result)>,
                    "quantmath: return a code, or pass the input's and the output's parameters");
      const detail::Integer whole(
          static_cast<std::conditional_t<std::is_unsigned_v<decltype(result)>, std::uint64_t,
                                         std::int64_t>>(result));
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
  if constexpr (kSupported) {
    const auto in = detail::Input(codes_in);
    const auto out = detail::Output(codes_out);
    const std::size_t count = detail::EnforceElementwise("codes_in", in, "codes_out", out);
    detail::EnforceApart("table", detail::Input(table.entries), "codes_out", out);
    detail::kernels::ApplyTable(in.data(), out.data(), 0, count, table.entries);
  }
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
  detail::ApplyInterpolated<detail::RoundedInterpolation, std::int16_t>(codes_in, codes_out, table);
}

}  // namespace QUANTMATH_DETAIL_TARGET

namespace tosa {
inline namespace QUANTMATH_DETAIL_TARGET {

/// TOSA's TABLE: interpolates int16_t codes into int32_t ones, which keep 7 fraction bits.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
void Table(const CodesIn& codes_in, CodesOut&& codes_out, const InterpolatedTable& table) {
  detail::ApplyInterpolated<detail::Interpolation, std::int32_t>(codes_in, codes_out, table);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace tosa
}  // namespace quantmath
