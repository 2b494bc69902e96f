// TFLite's SOFTMAX.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/layer/lookup_table.hpp"
#include "quantmath/operators/softmax.hpp"

namespace quantmath {
namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// e^(beta * x) over the sum of that in x's row, as codes with OutputParams(). The input's zero
/// point makes no difference. It keeps int8_t, uint8_t or int16_t, or takes 8-bit codes to int16_t.
template <class In, class Out = In>
class Softmax {
  static_assert(
      detail::kIsOperatorCode<In> && detail::kIsOneOf<Out, In, std::int16_t>,
      "quantmath: use Softmax from int8_t, uint8_t or int16_t, to the same type or int16_t");
  using Formula =
      std::conditional_t<detail::kIsByteCode<In>, detail::ByteSoftmax<Out>, detail::ShortSoftmax>;

 public:
  /// Both must be finite and positive.
  constexpr explicit Softmax(float input_scale, float beta = 1)
      : formula_(Formula::Make(detail::kEnforce, input_scale, beta)) {}

  [[nodiscard]] static constexpr ErrorCode Validate(float input_scale, float beta = 1) noexcept {
    return detail::VerdictOn<Formula>(input_scale, beta);
  }

  static constexpr QuantizationParams OutputParams() noexcept { return Formula::kOutput; }

  /// The arrays hold whole rows, of any length. The output may replace an input of its own type.
  template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
  void Apply(const CodesIn& in, CodesOut&& out, SizeArg row_length) const {
    if constexpr (detail::AssertUnaryArrays<In, Out, CodesIn, CodesOut>())
      ApplyTo(detail::Input(in), detail::Output(out), row_length);
  }

 private:
  void ApplyTo(Span<const In> in, Span<Out> out, SizeArg row_length) const {
    const std::size_t count = detail::EnforceElementwise("in", in, "out", out);
    const bool divides =
        count == 0 || (row_length.magnitude - 1 < count &&
                       count % static_cast<std::size_t>(row_length.magnitude) == 0);
    detail::kEnforce(!row_length.negative && divides, ErrorCode::SizeMismatch, "row_length",
                     row_length.negative ? " is -" : " is ", row_length.magnitude,
                     "; it must be positive and divide the size of in, ", count);
    const auto length = static_cast<std::size_t>(row_length.magnitude);
    for (std::size_t i = 0; i < count; i += length)
      detail::kernels::SoftmaxRow(in.data() + i, out.data() + i, length, formula_);
  }

  Formula formula_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
