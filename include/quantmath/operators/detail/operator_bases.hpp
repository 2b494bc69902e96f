// What the operators share: the checks of their parameters, and a base class for each number of
// inputs, which makes an operator of a definition.
//
// A definition is a struct of constants, and an operator has one for each runtime. Its static
// Make(check, ...) checks the parameters and derives the constants, and calling it gives a code.
// TFLite's do that with no floating point, and apply a multiplier by kDoubleRounding. The others
// refuse whatever TFLite's does, and then work on scales in float, as their runtimes do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/core/unflushed.hpp"
#include "quantmath/operators/detail/broadcast.hpp"
#include "quantmath/operators/lookup_table.hpp"
#include "quantmath/requantize/multiplier.hpp"
#include "quantmath/requantize/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T>
inline constexpr bool kIsOperatorCode = kIsOneOf<T, std::int8_t, std::uint8_t, std::int16_t>;

/// Takes the limits of the code type. Codes of 16 bits are symmetric.
template <class Check>
constexpr bool CheckOperand(Check& check, QuantizationParams params, Limits type,
                            ParamNames names) {
  return CheckParams(check, params, type.max > UINT8_MAX ? kOnlyZero : type, names);
}

template <class Check>
constexpr bool CheckUnaryParams(Check& check, QuantizationParams input, QuantizationParams output,
                                Limits type) {
  return CheckOperand(check, input, type, kInputNames) &&
         CheckOperand(check, output, type, kOutputNames);
}

/// What the caller gives to an operator of two inputs, and the limits of their code type.
struct BinaryParams {
  QuantizationParams a, b, out;
  Precision precision;
  Limits limits, type;
};

template <class Check>
constexpr bool CheckBinaryParams(Check& check, const BinaryParams& params) {
  return CheckOperand(check, params.a, params.type, {"a_params.scale", "a_params.zero_point"}) &&
         CheckOperand(check, params.b, params.type, {"b_params.scale", "b_params.zero_point"}) &&
         CheckOperand(check, params.out, params.type,
                      {"out_params.scale", "out_params.zero_point"}) &&
         CheckPrecision(check, params.precision) && CheckLimits(check, params.limits, params.type);
}

/// The pair of x * y / z. Requires scales and a precision that are valid; y may be 0.
template <class Check>
constexpr FixedPointMultiplier MakeRatio(Check& check, float x, float y, float z,
                                         Precision precision, const char* name) {
  return MakeMultiplier(check, MakeEffectiveScale(check, x, y, z, precision), name);
}

/// The default interpreter gives an operator of two inputs to XNNPACK only if that takes its
/// scales. Otherwise it runs a kernel of its own, which has the reference's bits.
template <class Delegated, class Reference>
struct DelegatedOrReference {
  static constexpr Precision kPrecision = Reference::kPrecision;

  template <class Check>
  static constexpr DelegatedOrReference Make(Check& check, const BinaryParams& params) {
    if (!CheckBinaryParams(check, params)) return {};
    if (Delegated::Takes(params)) return {true, Delegated::Make(check, params), {}};
    return {false, {}, Reference::Make(check, params)};
  }

  constexpr std::int32_t operator()(std::int32_t a_code, std::int32_t b_code) const noexcept {
    return is_delegated ? delegated(a_code, b_code) : reference(a_code, b_code);
  }

  bool is_delegated;
  Delegated delegated;
  Reference reference;
};

/// Whether a definition's result depends on which input is repeated. It then has `is_swapped`.
template <class Definition, class = void>
inline constexpr bool kSwapsInputs = false;
template <class Definition>
inline constexpr bool kSwapsInputs<Definition, decltype(void(Definition::is_swapped))> = true;

/// An operator of one input, made from that input's parameters and further Arguments. With an 8-bit
/// input it keeps its 256 results.
template <class In, class Out, class Definition, class... Arguments>
class UnaryOperator {
 public:
  constexpr Out operator()(IntegerArg<In> code) const {
    return static_cast<Out>(definition_(code.Value("code")));
  }

  /// The arrays have one length. The output may replace an input of its own type.
  template <class CodesIn = NotAnArray, class CodesOut = NotAnArray>
  void Apply(const CodesIn& in, CodesOut&& out) const {
    if constexpr (AssertUnaryArrays<In, Out, CodesIn, CodesOut>())
      ApplyTo(detail::Input(in), detail::Output(out));
  }

  /// Whether the constructor takes these arguments. int16_t codes need the zero point 0.
  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    Arguments... arguments) noexcept {
    Verdict verdict;
    Definition::Make(verdict, EveryCodeOf<Out>(), input, arguments...);
    return verdict.Code();
  }

 protected:
  constexpr explicit UnaryOperator(QuantizationParams input, Arguments... arguments)
      : definition_(Definition::Make(kEnforce, EveryCodeOf<Out>(), input, arguments...)) {
    if constexpr (kIsByteCode<In>) table_ = quantmath::MakeLookupTable<In>(definition_);
  }

  Definition definition_;

 private:
  struct NoTable {};

  void ApplyTo(View<const In> in, View<Out> out) const {
    const std::size_t count = EnforceElementwise("in", in, "out", out);
    if constexpr (kIsByteCode<In>) {
      kernels::Map(in.data(), out.data(), 0, count, ByteLookUp<In>{table_.entries});
    } else {
      kernels::Map(in.data(), out.data(), 0, count, definition_);
    }
  }

  std::conditional_t<kIsByteCode<In>, LookupTable<In>, NoTable> table_{};
};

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

/// An operator of two inputs. Unless the caller gives a precision, it is Definition::kPrecision.
template <class T, class Definition, bool kTakesPrecision = true>
class BinaryOperator {
  /// The precision's type is deduced, so that {} cannot be taken for Precision::Double.
  template <class Chosen>
  using IfPrecision = std::enable_if_t<kTakesPrecision && std::is_same_v<Chosen, Precision>, int>;

 public:
  constexpr BinaryOperator(QuantizationParams a_params, QuantizationParams b_params,
                           QuantizationParams out_params, BoundsArg<T> limits = {})
      : definition_(Definition::Make(
            kEnforce, {a_params, b_params, out_params, Definition::kPrecision, limits, kType})) {}
  template <class Chosen, IfPrecision<Chosen> = 0>
  constexpr BinaryOperator(QuantizationParams a_params, QuantizationParams b_params,
                           QuantizationParams out_params, Chosen precision,
                           BoundsArg<T> limits = {})
      : definition_(Definition::Make(kEnforce,
                                     {a_params, b_params, out_params, precision, limits, kType})) {}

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

  /// Whether a constructor takes these arguments.
  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params,
                                                    BoundsArg<T> limits = {}) noexcept {
    Verdict verdict;
    Definition::Make(verdict,
                     {a_params, b_params, out_params, Definition::kPrecision, limits, kType});
    return verdict.Code();
  }
  template <class Chosen, IfPrecision<Chosen> = 0>
  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams a_params,
                                                    QuantizationParams b_params,
                                                    QuantizationParams out_params, Chosen precision,
                                                    BoundsArg<T> limits = {}) noexcept {
    Verdict verdict;
    Definition::Make(verdict, {a_params, b_params, out_params, precision, limits, kType});
    return verdict.Code();
  }

  /// Whether Apply takes these shapes.
  [[nodiscard]] static ErrorCode Validate(ShapeArg a_shape, ShapeArg b_shape) noexcept {
    Verdict verdict;
    [[maybe_unused]] const Broadcast shapes(verdict, a_shape, b_shape);
    return verdict.Code();
  }

 protected:
  Definition definition_;

 private:
  static constexpr Limits kType = EveryCodeOf<T>();

  void ApplyTo(const View<const T>& a, const View<const T>& b, const View<T>& out) const {
    CheckSize(kEnforce, "b", b, a.size(), ", like a");
    EnforceSameOrder("a", a, "b", b);
    EnforceElementwise("a", a, "out", out);
    EnforceElementwise("b", b, "out", out);
    kernels::Combiner<Definition, T> combine{definition_};
    combine(a.data(), b.data(), out.data(), out.size());
  }

  void ApplyTo(View<const T> a, const ShapeArg& a_shape, View<const T> b, const ShapeArg& b_shape,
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
    Definition definition = definition_;
    if constexpr (kSwapsInputs<Definition>) definition.is_swapped = shapes.RepeatsFirstAlongRows();
    ForEachRun(shapes, a.data(), b.data(), out.data(),
               kernels::Combiner<Definition, T>{definition});
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
