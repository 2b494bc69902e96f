// TFLite's SOFTMAX.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/softmax_loops.hpp"
#include "quantmath/operators/lookup_table.hpp"
#include "quantmath/operators/softmax.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// An integer in its place would be a misplaced zero point.
struct Beta {
  template <class Float, std::enable_if_t<std::is_convertible_v<Float, float> &&
                                              !std::is_integral_v<Float> && !std::is_enum_v<Float>,
                                          int> = 0>
  constexpr Beta(Float beta) noexcept : value(static_cast<float>(beta)) {}

  float value;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes a float or a double, but no integer.
using BetaArg = detail::Beta;

/// e^(beta * x) over the sum of that in x's row, as codes with OutputParams(). It keeps int8_t,
/// uint8_t or int16_t, or takes 8-bit codes to int16_t.
template <class In, class Out = In>
class Softmax {
  static_assert(
      detail::kIsOperatorCode<In> && detail::kIsOneOf<Out, In, std::int16_t>,
      "quantmath: use Softmax from int8_t, uint8_t or int16_t, to the same type or int16_t");
  using Definition =
      std::conditional_t<detail::kIsByteCode<In>, detail::ByteSoftmax<Out>, detail::ShortSoftmax>;

 public:
  /// The scale and beta must be finite and positive. The zero point is checked, and not used.
  constexpr explicit Softmax(QuantizationParams input, BetaArg beta = 1.0f)
      : definition_(Make(detail::kEnforce, input, beta)) {}
  constexpr explicit Softmax(float input_scale,  // Write {scale, zero_point}, or 1.0f for beta.
                             BetaArg beta = 1.0f)
      : definition_(Definition::Make(detail::kEnforce, input_scale, beta.value)) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    BetaArg beta = 1.0f) noexcept {
    detail::Verdict verdict;
    Make(verdict, input, beta);
    return verdict.Code();
  }
  [[nodiscard]] static constexpr ErrorCode Validate(float input_scale,
                                                    BetaArg beta = 1.0f) noexcept {
    return Validate({input_scale, 0}, beta);
  }

  static constexpr QuantizationParams OutputParams() noexcept { return Definition::kOutput; }

  /// The arrays hold whole rows, of any length. The output may replace an input of its own type.
  template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
  void Apply(const CodesIn& in, CodesOut&& out, SizeArg row_length) const {
    if constexpr (detail::AssertUnaryArrays<In, Out, CodesIn, CodesOut>())
      ApplyTo(detail::Input(in), detail::Output(out), row_length);
  }

 private:
  template <class Check>
  static constexpr Definition Make(Check& check, QuantizationParams input, BetaArg beta) {
    detail::CheckOperand(check, input, detail::EveryCodeOf<In>(), detail::kInputNames);
    return Definition::Make(check, input.scale, beta.value);
  }

  void ApplyTo(detail::View<const In> in, detail::View<Out> out, SizeArg row_length) const {
    const std::size_t count = detail::EnforceElementwise("in", in, "out", out);
    const bool divides =
        count == 0 || (row_length.magnitude - 1 < count &&
                       count % static_cast<std::size_t>(row_length.magnitude) == 0);
    detail::kEnforce(!row_length.negative && divides, ErrorCode::SizeMismatch, "row_length", " is ",
                     row_length, "; it must be positive and divide the size of in, ", count);
    const auto length = static_cast<std::size_t>(row_length.magnitude);
    detail::CheckRowMajor(detail::kEnforce, "in", in, length);
    detail::CheckRowMajor(detail::kEnforce, "out", out, length);
    for (std::size_t i = 0; i < count; i += length)
      detail::kernels::SoftmaxRow(in.data() + i, out.data() + i, length, definition_);
  }

  Definition definition_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
