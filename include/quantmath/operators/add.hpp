// ops::Add, ops::Subtract and ops::SquaredDifference as TFLite computes them, and the function Add.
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
#include "quantmath/operators/detail/add_lanes.hpp"
#include "quantmath/operators/detail/operator_bases.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Combination { Sum, Difference, SquaredDifference };

/// Both inputs get fraction bits and are rescaled to a common scale, twice the larger of theirs.
/// They are combined there, and the result is rescaled to the output's.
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
    return {{params.a.zero_point, ratio(ToDouble(params.a.scale), common)},
            {params.b.zero_point, ratio(ToDouble(params.b.scale), common)},
            bits,
            {ratio(kSquares ? Product(unit, unit) : unit, ToDouble(params.out.scale)),
             params.out.zero_point, params.limits}};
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
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// a + b, as ADD.
template <class T>
struct Add : detail::BinaryOperator<T, detail::Addition<detail::Combination::Sum>> {
  static_assert(detail::kIsOperatorCode<T>, "quantmath: use int8_t, uint8_t or int16_t for Add");
  using Add::BinaryOperator::BinaryOperator;
};

/// a - b, as SUB. Precision::Float gives TFLite Micro's.
template <class T>
struct Subtract : detail::BinaryOperator<T, detail::Addition<detail::Combination::Difference>> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for Subtract");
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
