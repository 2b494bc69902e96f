// TFLite's operators of two inputs. All are used alike:
//
//     const ops::Add<int8_t> add(a_params, b_params, out_params, [precision], [limits]);
//     add(a_code, b_code);                      // the definition
//     add.Apply(a, b, out);                     // arrays of one length
//     add.Apply(a, a_shape, b, b_shape, out);   // broadcast as NumPy does
//     ops::Add<int8_t>::Validate(...);          // whether the constructor takes its arguments
//
// int16_t codes have the zero point 0. The output may replace an input of its own size.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/kernels/kernels.hpp"
#include "quantmath/layer/broadcast.hpp"
#include "quantmath/operators/binary.hpp"

namespace quantmath {

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T, class A, class B, class Out>
constexpr bool AssertBinaryArrays() noexcept {
  constexpr bool kFits = kIsOperatorCode<T> && std::is_same_v<ElementOf<const A>, T> &&
                         std::is_same_v<ElementOf<const B>, T> && std::is_same_v<ElementOf<Out>, T>;
  static_assert(
      !AssertArrays<ElementOf<const A>, ElementOf<const B>, ElementOf<Out>>() || kFits,
      "quantmath: use three arrays of int8_t, uint8_t or int16_t, whichever the operator has");
  return kFits;
}

/// Calling and applying, which is the same for all.
template <class T, class Formula>
class BinaryOperator {
 public:
  constexpr T operator()(T a, T b) const noexcept { return static_cast<T>(formula_(a, b)); }

  template <class A = NotAnArray, class B = NotAnArray, class Out = NotAnArray>
  void Apply(const A& a, const B& b, Out&& out) const {
    if constexpr (AssertBinaryArrays<T, A, B, Out>())
      ApplyTo(detail::Input(a), detail::Input(b), detail::Output(out));
  }

  template <class A = NotAnArray, class B = NotAnArray, class Out = NotAnArray>
  void Apply(const A& a, ShapeArg a_shape, const B& b, ShapeArg b_shape, Out&& out) const {
    if constexpr (AssertBinaryArrays<T, A, B, Out>())
      ApplyTo(detail::Input(a), a_shape, detail::Input(b), b_shape, detail::Output(out));
  }

 protected:
  constexpr explicit BinaryOperator(const BinaryParams& params)
      : formula_(Formula::Make(kEnforce, params)) {}

  static constexpr ErrorCode Judge(const BinaryParams& params) noexcept {
    return VerdictOn<Formula>(params);
  }

 private:
  void ApplyTo(Span<const T> a, Span<const T> b, Span<T> out) const {
    CheckSize(kEnforce, "b", b, a.size(), ", like a");
    EnforceElementwise("a", a, "out", out);
    EnforceElementwise("b", b, "out", out);
    kernels::Combiner<Formula, T> combine{formula_};
    combine(a.data(), b.data(), out.data(), out.size());
  }

  void ApplyTo(Span<const T> a, const Shape& a_shape, Span<const T> b, const Shape& b_shape,
               Span<T> out) const {
    const std::size_t a_count = LayoutAround(kEnforce, a_shape, 0, "a_shape").Count();
    const std::size_t b_count = LayoutAround(kEnforce, b_shape, 0, "b_shape").Count();
    const Broadcast shapes(a_shape, b_shape);
    CheckSize(kEnforce, "a", a, a_count, " to match a_shape");
    CheckSize(kEnforce, "b", b, b_count, " to match b_shape");
    CheckSize(kEnforce, "out", out, shapes.Count(), " to match the broadcast shape");
    EnforceReplacedOrApart("a", a, out);
    EnforceReplacedOrApart("b", b, out);
    ForEachRun(shapes, a.data(), b.data(), out.data(), kernels::Combiner<Formula, T>{formula_});
  }

  Formula formula_;
};

/// The constructors and validators of those that take a precision.
template <class T, class Formula>
class OperatorWithPrecision : public BinaryOperator<T, Formula> {
  static constexpr Limits kType = EveryCodeOf<T>();

 public:
  constexpr OperatorWithPrecision(QuantizationParams a_params, QuantizationParams b_params,
                                  QuantizationParams out_params, Precision precision,
                                  Limits limits = kType)
      : BinaryOperator<T, Formula>({a_params, b_params, out_params, precision, limits, kType}) {}
  constexpr OperatorWithPrecision(QuantizationParams a_params, QuantizationParams b_params,
                                  QuantizationParams out_params, Limits limits = kType)
      : OperatorWithPrecision(a_params, b_params, out_params, Formula::kPrecision, limits) {}

  /// These make a last argument of {} ambiguous, where it would mean Precision::Double.
  OperatorWithPrecision(QuantizationParams, QuantizationParams, QuantizationParams,
                        std::nullptr_t) = delete;
  static ErrorCode Validate(QuantizationParams, QuantizationParams, QuantizationParams,
                            std::nullptr_t) = delete;

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params,
                                                    Precision precision,
                                                    Limits limits = kType) noexcept {
    return OperatorWithPrecision::Judge({a_params, b_params, out_params, precision, limits, kType});
  }
  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params,
                                                    Limits limits = kType) noexcept {
    return Validate(a_params, b_params, out_params, Formula::kPrecision, limits);
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// a + b, as ADD.
template <class T>
struct Add : detail::OperatorWithPrecision<T, detail::Addition<detail::Combination::Sum>> {
  static_assert(detail::kIsOperatorCode<T>, "quantmath: use int8_t, uint8_t or int16_t for Add");
  using Add::OperatorWithPrecision::OperatorWithPrecision;
};

/// a - b, as SUB. Precision::Float gives TFLite Micro's.
template <class T>
struct Subtract
    : detail::OperatorWithPrecision<T, detail::Addition<detail::Combination::Difference>> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for Subtract");
  using Subtract::OperatorWithPrecision::OperatorWithPrecision;
};

/// a * b, as MUL. Precision::Double gives TFLite Micro's.
template <class T>
struct Multiply : detail::OperatorWithPrecision<T, detail::Multiplication> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for Multiply");
  using Multiply::OperatorWithPrecision::OperatorWithPrecision;
};

/// a < 0 ? a * b : a, as PRELU, for 8-bit codes. Precision::Double gives TFLite Micro's.
template <class T>
struct PRelu : detail::OperatorWithPrecision<T, detail::SlopedRectifier> {
  static_assert(detail::kIsByteCode<T>, "quantmath: use int8_t or uint8_t for PRelu");
  using PRelu::OperatorWithPrecision::OperatorWithPrecision;
};

/// (a - b)^2, as SQUARED_DIFFERENCE, for int8_t codes. It has no precision to choose.
template <class T>
class SquaredDifference
    : public detail::BinaryOperator<T, detail::Addition<detail::Combination::SquaredDifference>> {
  static_assert(std::is_same_v<T, std::int8_t>, "quantmath: use int8_t for SquaredDifference");
  static constexpr Limits kType = LimitsOf<std::int8_t>();

 public:
  constexpr SquaredDifference(QuantizationParams a_params, QuantizationParams b_params,
                              QuantizationParams out_params, Limits limits = kType)
      : SquaredDifference::BinaryOperator(
            {a_params, b_params, out_params, Precision::Double, limits, kType}) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params,
                                                    Limits limits = kType) noexcept {
    return SquaredDifference::Judge(
        {a_params, b_params, out_params, Precision::Double, limits, kType});
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
