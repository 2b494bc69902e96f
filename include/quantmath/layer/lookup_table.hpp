// Any function of one 8-bit code, as a table.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/kernels/kernels.hpp"

namespace quantmath {

/// The result for each code, at the index of the code's byte: int8_t -1 is at 255.
template <class T>
struct LookupTable {
  T entries[256];

  /// Takes a code, or its byte.
  template <class Int>
  QUANTMATH_DETAIL_MEMBER constexpr T operator[](Int code) const noexcept {
    return entries[static_cast<std::uint8_t>(code)];
  }
};

inline namespace QUANTMATH_DETAIL_TARGET {

/// The table of Quantize(function(Dequantize(code, input)), output, convention). With kTfLite it
/// multiplies by the reciprocal of the scale, as TFLite's tables do.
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
      table.entries[code & 0xFF] = Quantize<T>(detail::ToSingle(result), output, ForTables{});
    }
  }
  return table;
}

/// codes_out[i] = table[codes_in[i]]. Both arrays have the table's type, and may be the same.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray, class T>
void ApplyLookupTable(const CodesIn& codes_in, CodesOut&& codes_out, const LookupTable<T>& table) {
  constexpr bool kFits = detail::kIsByteCode<T> &&
                         std::is_same_v<detail::ElementOf<const CodesIn>, T> &&
                         std::is_same_v<detail::ElementOf<CodesOut>, T>;
  static_assert(
      !detail::AssertArrays<detail::ElementOf<const CodesIn>, detail::ElementOf<CodesOut>>() ||
          kFits,
      "quantmath: use int8_t for the table and both arrays, or uint8_t for all");
  if constexpr (kFits) {
    const auto in = detail::Input(codes_in);
    const auto out = detail::Output(codes_out);
    const std::size_t count = detail::EnforceElementwise("codes_in", in, "codes_out", out);
    detail::EnforceApart("table", detail::Input(table.entries), "codes_out", out);
    detail::kernels::ApplyTable(in.data(), out.data(), 0, count, table.entries);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
