// The softmaxes that work in float: the default interpreter's SOFTMAX, and ONNX Runtime's
// QLinearSoftmax. They are ops::Softmax<T, T, Xnnpack> and ops::Softmax<T, T, Onnx> of softmax.hpp.
//
// Both look up an exponential for each code, by how far it is below the greatest of its row, and
// add those in the row's order. Each definition has:
//
//     exponentials       the table, whose last entry is that of the greatest code
//     Share(e, sum)      an exponential's share of the sum, in steps of the output
//     kRounding          how that becomes a whole number
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/core/real.hpp"
#include "quantmath/operators/detail/float_softmax_loops.hpp"
#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/operators/fixed_point.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Check>
constexpr bool CheckSoftmax(Check& check, float input_scale, float beta) {
  return CheckScale(check, "input_scale", input_scale) && CheckScale(check, "beta", beta);
}

/// e^x, rounded to float. Where that would be subnormal it is 0, so that flushing changes no sum.
constexpr float NormalExponential(Real x) noexcept {
  const Real power = NaturalExponential(Max<Real>(x, -100));
  return power < kSmallestNormal ? 0 : ToSingle(power.value);
}

/// It multiplies by the reciprocal of the sum.
template <class T>
struct XnnpackSoftmax {
  static constexpr QuantizationParams kOutput{0x1p-8f, EveryCodeOf<T>().min};
  static constexpr ShareRounding kRounding =
      std::is_signed_v<T> ? ShareRounding::Away : ShareRounding::HalfAdded;

  template <class Check>
  static constexpr XnnpackSoftmax Make(Check& check, float input_scale, float beta) {
    if (!CheckSoftmax(check, input_scale, beta)) return {};
    // From 128 up, only the greatest code counts.
    const float step = ToSingle(Min(Product(ToDouble(input_scale), ToDouble(beta)), 128.0_d));
    XnnpackSoftmax softmax{{}, {kOutput.zero_point, EveryCodeOf<T>()}};
    for (int below = 0; below < 256; ++below)
      softmax.exponentials[255 - below] =
          NormalExponential(Product(static_cast<float>(-below), step));
    return softmax;
  }

  template <class Floats>
  [[nodiscard]] Floats Share(Floats exponential, float sum) const noexcept {
    return exponential * Inverse(Product(sum, kOutput.scale));
  }

  float exponentials[256];
  StepsToCode output;
};

/// It raises all exponents by as much as leaves a row's sum e^5 below the greatest float.
template <class T>
struct OnnxSoftmax {
  static constexpr ShareRounding kRounding = ShareRounding::Even;

  template <class Check>
  static constexpr OnnxSoftmax Make(Check& check, QuantizationParams input,
                                    QuantizationParams output, SizeArg row_length) {
    if (!CheckUnaryParams(check, input, output, EveryCodeOf<T>()) ||
        !CheckCount(check, row_length, "row_length")) {
      return {};
    }
    // Beyond e^5 times the length, ONNX Runtime's product with this would overflow.
    const float inverse = UnflushedQuotient(1, output.scale);
    const auto most = static_cast<std::int64_t>(148 * row_length.magnitude);
    const std::int64_t steps =
        IsLess(inverse, 0x1p60f) ? static_cast<std::int64_t>(inverse) : INT64_MAX;
    if (!check(steps <= most, ErrorCode::BadScale, "output.scale", " is ", output.scale,
               "; for rows of ", row_length, " its reciprocal must be below ", most + 1)) {
      return {};
    }
    const float room = Quotient(0x1.FFFFFEp127f, static_cast<float>(row_length.magnitude));
    const Real headroom = ToSingle((BinaryLogarithm(room) * kLogOfTwo).value);
    const Real scale = UnflushedDouble(input.scale);
    const Real lift = (headroom - 5) / scale;
    OnnxSoftmax softmax{{}, static_cast<float>(steps), {output.zero_point, EveryCodeOf<T>()}};
    for (int below = 0; below < 256; ++below)
      softmax.exponentials[255 - below] = NormalExponential((lift - below) * scale);
    return softmax;
  }

  template <class Floats>
  [[nodiscard]] Floats Share(Floats exponential, float sum) const noexcept {
    return exponential * steps_in_one / sum;
  }

  float exponentials[256];
  float steps_in_one;  ///< Rounded down, so for the scale 1 / 255 it is 254.
  StepsToCode output;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
