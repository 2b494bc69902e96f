// ops::Concatenate, which brings one input of TFLite's CONCATENATION to the output's parameters.
// Call it on one code, or Apply it to arrays. Validate takes the constructor's arguments.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/operator_bases.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// One fused multiply-add on the raw code, then ties away from zero.
struct Concatenation {
  template <class Check>
  static constexpr Concatenation Make(Check& check, Limits type, QuantizationParams input,
                                      QuantizationParams output) {
    if (!CheckUnaryParams(check, input, output, type)) return {};
    const bool is_copied =
        BitsOf(input.scale) == BitsOf(output.scale) && input.zero_point == output.zero_point;
    const float ratio =
        is_copied ? 1 : UnflushedProduct(input.scale, UnflushedQuotient(1, output.scale));
    if (!check(IsLess(ratio, 0x1p30f), ErrorCode::BadMultiplier, "input.scale / output.scale",
               " is ", ratio, "; it must be below 2^30")) {
      return {};
    }
    return {
        ratio, Product(static_cast<float>(-input.zero_point), ratio), {output.zero_point, type}};
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    return output(Away(FusedMultiplyAdd(static_cast<float>(code), ratio, offset)));
  }

  float ratio, offset;
  StepsToCode output;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Make one for each input, and Apply it to that input's place in the output. TFLite rescales only
/// uint8_t codes; those of other types must all have the same parameters, and are copied.
template <class T>
struct Concatenate : detail::UnaryOperator<T, T, detail::Concatenation, QuantizationParams> {
  static_assert(std::is_same_v<T, std::uint8_t>,
                "quantmath: use uint8_t for Concatenate; TFLite copies the codes of other types");

  constexpr Concatenate(QuantizationParams input, QuantizationParams output)
      : Concatenate::UnaryOperator(input, output) {}
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
