// TFLite's operators of two inputs. All are used alike:
//
//     const ops::Add<int8_t> add(a_params, b_params, out_params, [precision], [limits]);
//     add(a_code, b_code);                      // the definition
//     add.Apply(a, b, out);                     // arrays of one length
//     add.Apply(a, a_shape, b, b_shape, out);   // broadcast as NumPy does
//     ops::Add<int8_t>::Validate(...);          // for the constructor's arguments, or two shapes
//
// int16_t codes have the zero point 0. The output may replace an input of its own size.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/operators/binary.hpp"
#include "quantmath/operators/detail/broadcast.hpp"
#include "quantmath/operators/detail/operator_loops.hpp"

namespace quantmath {

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T, class A, class B, class Out>
constexpr bool AssertBinaryArrays() noexcept {
  constexpr bool kSupported = kIsOperatorCode<T> && std::is_same_v<ElementOf<const A>, T> &&
                              std::is_same_v<ElementOf<const B>, T> &&
                              std::is_same_v<ElementOf<Out>, T>;
  static_assert(
      !AssertArrays<ElementOf<const A>, ElementOf<const B>, ElementOf<Out>>() || kSupported,
      "quantmath: use three arrays of int8_t, uint8_t or int16_t, whichever the operator has");
  return kSupported;
}

/// Calling and applying, which is the same for all.
template <class T, class Definition>
class BinaryOperator {
 public:
  constexpr T operator()(IntegerArg<T> a, IntegerArg<T> b) const {
    return static_cast<T>(definition_(a.Value("a"), b.Value("b")));
  }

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

  /// Whether Apply takes these shapes.
  [[nodiscard]] static ErrorCode Validate(ShapeArg a_shape, ShapeArg b_shape) noexcept {
    Verdict verdict;
    [[maybe_unused]] const Broadcast shapes(verdict, a_shape, b_shape);
    return verdict.Code();
  }

 protected:
  constexpr explicit BinaryOperator(const BinaryParams& params)
      : definition_(Definition::Make(kEnforce, params)) {}

  static constexpr ErrorCode Judge(const BinaryParams& params) noexcept {
    return VerdictOn<Definition>(params);
  }

 private:
  void ApplyTo(View<const T> a, View<const T> b, View<T> out) const {
    CheckSize(kEnforce, "b", b, a.size(), ", like a");
    EnforceSameOrder("a", a, "b", b);
    EnforceElementwise("a", a, "out", out);
    EnforceElementwise("b", b, "out", out);
    kernels::Combiner<Definition, T> combine{definition_};
    combine(a.data(), b.data(), out.data(), out.size());
  }

  void ApplyTo(View<const T> a, const Shape& a_shape, View<const T> b, const Shape& b_shape,
               View<T> out) const {
    const Broadcast shapes(kEnforce, a_shape, b_shape);
    CheckSize(kEnforce, "a", a, shapes.Counts().a, " to match a_shape");
    CheckSize(kEnforce, "b", b, shapes.Counts().b, " to match b_shape");
    CheckSize(kEnforce, "out", out, shapes.Count(), " to match the broadcast shape");
    CheckRowMajor(kEnforce, "a", a, shapes.At(0).a);
    CheckRowMajor(kEnforce, "b", b, shapes.At(0).b);
    CheckRowMajor(kEnforce, "out", out, shapes.At(0).Out());
    EnforceReplacedOrApart("a", a, out);
    EnforceReplacedOrApart("b", b, out);
    ForEachRun(shapes, a.data(), b.data(), out.data(),
               kernels::Combiner<Definition, T>{definition_});
  }

  Definition definition_;
};

/// The constructors and validators of those that take a precision.
template <class T, class Definition>
class OperatorWithPrecision : public BinaryOperator<T, Definition> {
  static constexpr Limits kType = EveryCodeOf<T>();

 public:
  // The precision's type is deduced, so that {} cannot be taken for Precision::Double.
  template <class Chosen, std::enable_if_t<std::is_same_v<Chosen, Precision>, int> = 0>
  constexpr OperatorWithPrecision(QuantizationParams a_params, QuantizationParams b_params,
                                  QuantizationParams out_params, Chosen precision,
                                  BoundsArg<T> limits = {})
      : BinaryOperator<T, Definition>({a_params, b_params, out_params, precision, limits, kType}) {}
  constexpr OperatorWithPrecision(QuantizationParams a_params, QuantizationParams b_params,
                                  QuantizationParams out_params, BoundsArg<T> limits = {})
      : OperatorWithPrecision(a_params, b_params, out_params, Definition::kPrecision, limits) {}

  using BinaryOperator<T, Definition>::Validate;
  template <class Chosen, std::enable_if_t<std::is_same_v<Chosen, Precision>, int> = 0>
  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params, Chosen precision,
                                                    BoundsArg<T> limits = {}) noexcept {
    return OperatorWithPrecision::Judge({a_params, b_params, out_params, precision, limits, kType});
  }
  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params,
                                                    BoundsArg<T> limits = {}) noexcept {
    return Validate(a_params, b_params, out_params, Definition::kPrecision, limits);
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
struct PRelu : detail::OperatorWithPrecision<T, detail::PReluDefinition> {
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
                              QuantizationParams out_params, BoundsArg<T> limits = {})
      : SquaredDifference::BinaryOperator(
            {a_params, b_params, out_params, Precision::Double, limits, kType}) {}

  using SquaredDifference::BinaryOperator::Validate;
  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params,
                                                    BoundsArg<T> limits = {}) noexcept {
    return SquaredDifference::Judge(
        {a_params, b_params, out_params, Precision::Double, limits, kType});
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
