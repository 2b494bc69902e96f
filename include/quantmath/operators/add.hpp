// ops::Add, ops::Subtract and ops::SquaredDifference, and the function Add. They have the bits of
// TFLite's reference kernels, unless another runtime is named, as in ops::Add<int8_t, Xnnpack>.
//
//     const ops::Add<int8_t> add(a_params, b_params, out_params, [precision], [limits]);
//     add(a_code, b_code);                      // one pair of codes
//     add.Apply(a, b, out);                     // arrays of one length
//     add.Apply(a, a_shape, b, b_shape, out);   // broadcast as NumPy does
//     ops::Add<int8_t>::Validate(...);          // for the constructor's arguments, or two shapes
//
// int16_t codes have the zero point 0. The output may replace an input of its own size.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/operators/detail/byte_addition.hpp"
#include "quantmath/operators/detail/operator_bases.hpp"

namespace quantmath {
namespace ops {

/// The arguments of CMSIS-NN's arm_elementwise_add_s8. Pass each as it is.
struct AddConstants {
  std::int32_t a_offset;  ///< Minus the zero point.
  FixedPointMultiplier a_multiplier;
  std::int32_t b_offset;
  FixedPointMultiplier b_multiplier;
  std::int32_t left_shift;
  std::int32_t out_offset;  ///< Plus the zero point.
  FixedPointMultiplier out_multiplier;
  Limits limits;
};

}  // namespace ops

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Combination { Sum, Difference, SquaredDifference };

/// TFLite's. Both inputs get fraction bits and are rescaled to a common scale, twice the larger of
/// theirs. They are combined there, and the result is rescaled to the output's.
template <Combination kCombination>
struct Addition {
  static constexpr Precision kPrecision = Precision::Double;
  static constexpr bool kSubtracts = kCombination != Combination::Sum;
  static constexpr bool kSquares = kCombination == Combination::SquaredDifference;

  struct Addend {
    std::int32_t zero_point;
    FixedPointMultiplier multiplier;  ///< To the common scale, so at most 1/2.
  };

  /// As many as let the result fit 32 bits.
  static constexpr int FractionBits(Limits type) noexcept {
    return kSquares ? 7 : type.max > UINT8_MAX ? 15 : 20;
  }

  template <class Check>
  static constexpr Addition Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    const auto ratio = [&](double x, double y) {
      const double real = Quotient(x, y);
      return MakeMultiplier(check,
                            params.precision == Precision::Float ? ToDouble(ToSingle(real)) : real,
                            "the multiplier from the larger input scale to out_params.scale");
    };
    const int bits = FractionBits(params.type);
    const double common = Product(2.0_d, ToDouble(Max(params.a.scale, params.b.scale)));
    const double unit = Quotient(common, static_cast<double>(std::int32_t{1} << bits));
    Addition sum{{params.a.zero_point, ratio(ToDouble(params.a.scale), common)},
                 {params.b.zero_point, ratio(ToDouble(params.b.scale), common)},
                 bits,
                 {ratio(kSquares ? Product(unit, unit) : unit, ToDouble(params.out.scale)),
                  params.out.zero_point, params.limits},
                 {}};
    if (sum.output.multiplier.shift <= kShifts.max)
      sum.for_bytes = ByteAdditionConstants::For(sum, params.type);
    return sum;
  }

  [[nodiscard]] constexpr std::int32_t AtCommonScale(std::int32_t code,
                                                     const Addend& input) const noexcept {
    return Rescaled((code - input.zero_point) * (std::int32_t{1} << fraction_bits),
                    input.multiplier, kDoubleRounding);
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    const std::int32_t x = AtCommonScale(a_code, a);
    const std::int32_t y = AtCommonScale(b_code, b);
    const std::int32_t combined = kSubtracts ? x - y : x + y;
    return Requantized(kSquares ? combined * combined : combined, output, kDoubleRounding);
  }

  Addend a, b;
  int fraction_bits;
  OutputStage<> output;
  ByteAdditionConstants for_bytes;
};

/// XNNPACK's. Each input has a whole weight, the larger of 21 bits, and their sum is shifted once,
/// with ties up.
template <Combination kCombination>
struct XnnpackAddition {
  static constexpr Precision kPrecision = Precision::Float;

  static constexpr bool Takes(const BinaryParams& params) noexcept {
    const auto takes = [&](float scale) {
      const float ratio = UnflushedQuotient(scale, params.out.scale);
      return !IsLess(ratio, 0x1p-10f) && IsLess(ratio, 256);
    };
    return takes(params.a.scale) && takes(params.b.scale);
  }

  template <class Check>
  static constexpr XnnpackAddition Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    const float a_ratio = UnflushedQuotient(params.a.scale, params.out.scale);
    const float b_ratio = UnflushedQuotient(params.b.scale, params.out.scale);
    if (!check(Takes(params), ErrorCode::BadMultiplier, "the inputs' scales", " are ", a_ratio,
               " and ", b_ratio,
               " times the output's; with Xnnpack both must be in [2^-10, 256), and outside that "
               "TfLite is the nearest")) {
      return {};
    }
    const int shift = 20 - (Decompose(Max(a_ratio, b_ratio)).exponent + 23);
    const auto weight = [shift](float ratio) {
      return Saturate(Even(Product(ratio, static_cast<float>(std::int32_t{1} << shift))));
    };
    const std::int32_t a = weight(a_ratio);
    const std::int32_t b = kCombination == Combination::Sum ? weight(b_ratio) : -weight(b_ratio);
    const std::int32_t half = std::int32_t{1} << (shift - 1);
    return {a,
            b,
            half - a * params.a.zero_point - b * params.b.zero_point,
            shift,
            {params.out.zero_point, params.limits}};
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    return output((a_code * a_weight + b_code * b_weight + bias) >> shift);
  }

  std::int32_t a_weight, b_weight;
  std::int32_t bias;  ///< Takes off the zero points, and adds half of what is shifted out.
  std::int32_t shift;
  StepsToCode output;
};

/// ONNX Runtime's QLinearAdd: two fused multiply-adds on the raw codes, then ties to even. So the
/// order of the inputs matters, and a broadcast that repeats `a` along its rows swaps them.
struct OnnxAddition {
  static constexpr Precision kPrecision = Precision::Float;

  template <class Check>
  static constexpr OnnxAddition Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    BinaryParams in_double = params;
    in_double.precision = Precision::Double;
    Addition<Combination::Sum>::Make(check, in_double);
    // The bound is beyond what that takes. It keeps a refused ratio finite.
    const auto ratio = [&](float scale) {
      const float quotient = UnflushedQuotient(scale, params.out.scale);
      return IsLess(quotient, 0x1p60f) ? quotient : 0x1p60f;
    };
    const auto offset = [&](QuantizationParams first, QuantizationParams second) {
      return Difference(
          static_cast<float>(params.out.zero_point),
          FusedMultiplyAdd(ratio(first.scale), static_cast<float>(first.zero_point),
                           Product(ratio(second.scale), static_cast<float>(second.zero_point))));
    };
    return {{ratio(params.a.scale), ratio(params.b.scale), offset(params.a, params.b)},
            {ratio(params.b.scale), ratio(params.a.scale), offset(params.b, params.a)},
            false,
            {0, params.limits}};
  }

  struct Order {
    [[nodiscard]] constexpr float Add(std::int32_t first, std::int32_t second) const noexcept {
      return FusedMultiplyAdd(static_cast<float>(first), first_ratio,
                              FusedMultiplyAdd(static_cast<float>(second), second_ratio, offset));
    }

    float first_ratio, second_ratio;
    float offset;  ///< Stands for all three zero points.
  };

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    return output(Even(is_swapped ? b_first.Add(b_code, a_code) : a_first.Add(a_code, b_code)));
  }

  Order a_first, b_first;
  bool is_swapped;
  StepsToCode output;
};

template <class Runtime>
using SumBy =
    ByRuntime<Runtime, Addition<Combination::Sum>, XnnpackAddition<Combination::Sum>, OnnxAddition>;
template <class Runtime>
using DifferenceBy =
    std::conditional_t<std::is_same_v<Runtime, Xnnpack>,
                       DelegatedOrReference<XnnpackAddition<Combination::Difference>,
                                            Addition<Combination::Difference>>,
                       Addition<Combination::Difference>>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// a + b, as ADD, or with Onnx as QLinearAdd. Only TfLite takes a precision.
template <class T, class Runtime = TfLite>
struct Add : detail::BinaryOperator<T, detail::SumBy<Runtime>, std::is_same_v<Runtime, TfLite>> {
  static_assert(detail::kIsOperatorCode<T>, "quantmath: use int8_t, uint8_t or int16_t for Add");
  static_assert((detail::AssertRuntimeFor<Runtime, T>(), true));
  using Add::BinaryOperator::BinaryOperator;

  template <class Named = Runtime, std::enable_if_t<std::is_same_v<Named, TfLite>, int> = 0>
  [[nodiscard]] constexpr AddConstants Constants() const noexcept {
    const auto& add = this->definition_;
    return {-add.a.zero_point, add.a.multiplier,      -add.b.zero_point,     add.b.multiplier,
            add.fraction_bits, add.output.zero_point, add.output.multiplier, add.output.limits};
  }
};

/// a - b, as SUB, for TfLite or Xnnpack. With TfLite, Precision::Float gives TFLite Micro's.
template <class T, class Runtime = TfLite>
struct Subtract
    : detail::BinaryOperator<T, detail::DifferenceBy<Runtime>, std::is_same_v<Runtime, TfLite>> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for Subtract");
  static_assert(!detail::AssertRuntimeFor<Runtime, T>() || !std::is_same_v<Runtime, Onnx>,
                "quantmath: ONNX Runtime has no quantized subtraction; name TfLite or Xnnpack");
  using Subtract::BinaryOperator::BinaryOperator;
};

/// (a - b)^2, as SQUARED_DIFFERENCE, for int8_t codes. It has no precision to choose.
template <class T>
struct SquaredDifference
    : detail::BinaryOperator<T, detail::Addition<detail::Combination::SquaredDifference>,
                             /*kTakesPrecision=*/false> {
  static_assert(std::is_same_v<T, std::int8_t>, "quantmath: use int8_t for SquaredDifference");
  using SquaredDifference::BinaryOperator::BinaryOperator;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops

inline namespace QUANTMATH_DETAIL_TARGET {

/// out[i] = a[i] + b[i] in real terms, rounded as TFLite's reference ADD does and clamped to the
/// limits. The arrays have one length and one type. The output may be either input.
template <class A = detail::NotAnArray, class B = detail::NotAnArray,
          class Out = detail::NotAnArray>
void Add(const A& a, const B& b, Out&& out, QuantizationParams a_params,
         QuantizationParams b_params, QuantizationParams out_params, LimitsArg<Out> limits = {}) {
  using T = detail::ElementOf<Out>;
  if constexpr (detail::AssertBinaryArrays<T, A, B, Out>())
    ops::Add<T>(a_params, b_params, out_params, limits).Apply(a, b, out);
}

/// Whether Add on codes of type T takes these parameters.
template <class T>
[[nodiscard]] constexpr ErrorCode ValidateAdd(QuantizationParams a_params,
                                              QuantizationParams b_params,
                                              QuantizationParams out_params,
                                              BoundsArg<T> limits = {}) noexcept {
  return ops::Add<T>::Validate(a_params, b_params, out_params, limits);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
