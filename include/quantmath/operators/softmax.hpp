// ops::Softmax: e^(beta * x), over the sum of that along x's row. The arithmetic here is that of
// TFLite's reference kernels; float_softmax.hpp has the other runtimes'.
//
// It takes three steps in integers: an exponential of each code, their sum, and a division by the
// sum. The loops of detail/softmax_loops.hpp take those steps. The arithmetic is here, in one
// struct for 8-bit codes and one for int16, each of which has:
//
//     Exponential(d)   e^(beta * scale * d) with 31 fraction bits, where d is a code less the
//                      greatest of its row
//     kSumShift        how many of those bits are rounded off before a row's are summed
//     Divider(sum)     the output stage that makes a code of an exponential, by kDoubleRoundingUp
//
// The sum has 64 bits, so unlike in the runtimes no row is too long.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/operators/detail/softmax_loops.hpp"
#include "quantmath/operators/fixed_point.hpp"
#include "quantmath/operators/float_softmax.hpp"

namespace quantmath {
namespace ops {

/// The arguments of CMSIS-NN's arm_softmax_s8. Pass each as it is.
struct SoftmaxConstants {
  FixedPointMultiplier multiplier;
  std::int32_t min_difference;  ///< A code further than this below the greatest counts for nothing.
};

}  // namespace ops

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// reciprocal / 2^(31 + right_shift). With a shift beyond 31 every product rounds to 0.
constexpr FixedPointMultiplier ShiftedReciprocal(std::int32_t reciprocal,
                                                 int right_shift) noexcept {
  return {right_shift > 31 ? 0 : reciprocal, -Min(right_shift, 31)};
}

/// A byte has only 256 differences, so their exponentials are a table.
template <class Out>
struct ByteSoftmax {
  static constexpr int kSumShift = 12;
  static constexpr int kBits = Element<Out>::kBits;
  static constexpr QuantizationParams kOutput{kBits == 8 ? 0x1p-8f : 0x1p-16f, LimitsOf<Out>().min};

  template <class Check>
  static constexpr ByteSoftmax Make(Check& check, float input_scale, float beta) {
    if (!CheckSoftmax(check, input_scale, beta)) return {};
    // The argument of exp has five integer bits. Where it might not fit, the exponential is 0.
    const double real = Product(Product(ToDouble(beta), ToDouble(input_scale)), 0x1p26_d);
    const FixedPointMultiplier pair = Normalize(Clamp<double>(real, 0x1p-31_d, INT32_MAX), 31);
    const std::int32_t radius = (std::int32_t{31} << 26) >> Max<std::int32_t>(pair.shift, 0);
    ByteSoftmax softmax{{INT32_MAX}, {pair, -radius}};
    for (std::int32_t below = 1; below <= Min<std::int32_t>(radius, 255); ++below)
      softmax.exponentials[below] = FixedExp(Rescaled(-below, pair, kDoubleRounding), 5);
    return softmax;
  }

  [[nodiscard]] constexpr std::int32_t Exponential(std::int32_t difference) const noexcept {
    return exponentials[-difference];
  }

  /// The sum is 2^(length - 1) * (1 + fraction).
  static constexpr OutputStage<> Divider(std::uint64_t sum) noexcept {
    const int length = BitLength(sum);
    const auto fraction = static_cast<std::int32_t>(sum << (65 - length) >> 33);
    return {ShiftedReciprocal(FixedOneOverOnePlus(fraction), length + 11 - kBits),
            kOutput.zero_point, LimitsOf<Out>()};
  }

  std::int32_t exponentials[256];
  ops::SoftmaxConstants constants;
};

/// e^x for x from -10 to 0, and 1 / (1 + x) for x from 0 to 1. TFLite makes them in double.
template <class Float>
inline constexpr InterpolatedTable kExpTable =
    Tabulate<Float>(ConstantExp, 10.0_d / 65535, INT16_MAX, 2.0_d / 65535);
template <class Float>
inline constexpr InterpolatedTable kReciprocalTable =
    Tabulate<Float>([](Float x) { return Quotient(1.0_d, Sum(1.0_d, x)); }, 1.0_d / 65535,
                    INT16_MIN, 2.0_d / 65535);

/// Both functions are interpolated, with 15 fraction bits. Sixteen zeros after each make their
/// product exact, so that it is rounded once.
struct ShortSoftmax {
  static constexpr int kSumShift = 16;
  static constexpr QuantizationParams kOutput{0x1p-15f, 0};

  template <class Check>
  static constexpr ShortSoftmax Make(Check& check, float input_scale, float beta) {
    if (!CheckSoftmax(check, input_scale, beta)) return {};
    // From 16 up, any difference but 0 is beyond the table.
    const float step = ToSingle(Min(Product(ToDouble(beta), ToDouble(input_scale)), 16.0_d));
    return {MakeMultiplier(check, Quotient(ToDouble(step), 10.0_d / 65535)),
            {kExpTable<Lazy<Check>>.entries},
            {kReciprocalTable<Lazy<Check>>.entries}};
  }

  [[nodiscard]] constexpr std::int32_t Exponential(std::int32_t difference) const noexcept {
    return exp(Max<std::int32_t>(Rescaled(difference, multiplier, kDoubleRounding) + INT16_MAX,
                                 INT16_MIN))
           << 16;
  }

  /// The sum's first 17 bits are 1 + x, and the table takes x from the lowest code up.
  [[nodiscard]] constexpr OutputStage<> Divider(std::uint64_t sum) const noexcept {
    const int length = BitLength(sum);
    const auto leading = static_cast<std::int32_t>(((sum << (64 - length) >> 46) + 1) / 2);
    return {
        ShiftedReciprocal(
            reciprocal(Min<std::int32_t>(leading - 65536 + INT16_MIN, INT16_MAX)) << 16, length),
        0,
        {0, INT16_MAX}};
  }

  FixedPointMultiplier multiplier;
  RoundedInterpolation exp, reciprocal;
};

template <class Runtime, class In, class Out, class Definition>
void ApplySoftmax(View<const In> in, View<Out> out, SizeArg row_length,
                  const Definition& definition) {
  const std::size_t count = EnforceElementwise("in", in, "out", out);
  const bool divides = count == 0 || (row_length.magnitude - 1 < count &&
                                      count % static_cast<std::size_t>(row_length.magnitude) == 0);
  kEnforce(!row_length.negative && divides, ErrorCode::SizeMismatch, "row_length", " is ",
           row_length, "; it must be positive and divide the size of in, ", count);
  const auto length = static_cast<std::size_t>(row_length.magnitude);
  CheckRowMajor(kEnforce, "in", in, length);
  CheckRowMajor(kEnforce, "out", out, length);
  if constexpr (std::is_same_v<Runtime, TfLite>) {
    for (std::size_t i = 0; i < count; i += length)
      kernels::SoftmaxRow(in.data() + i, out.data() + i, length, definition);
  } else if (count != 0) {
    kernels::FloatSoftmaxRows(in.data(), out.data(), count / length, length, definition);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes a float or a double, but no integer, which would be a misplaced zero point.
struct BetaArg {
  template <class Float, std::enable_if_t<std::is_convertible_v<Float, float> &&
                                              !std::is_integral_v<Float> && !std::is_enum_v<Float>,
                                          int> = 0>
  constexpr BetaArg(Float beta) noexcept : value(static_cast<float>(beta)) {}

  float value;
};

/// e^(beta * x) over the sum of that in x's row, as codes with OutputParams(). It keeps int8_t,
/// uint8_t or int16_t, or takes 8-bit codes to int16_t. With Xnnpack it keeps 8-bit codes.
template <class In, class Out = In, class Runtime = TfLite>
class Softmax {
  static constexpr bool kIsReference = std::is_same_v<Runtime, TfLite>;
  static_assert(
      detail::kIsOperatorCode<In> && detail::kIsOneOf<Out, In, std::int16_t>,
      "quantmath: use Softmax from int8_t, uint8_t or int16_t, to the same type or int16_t; name "
      "a runtime after both types");
  static_assert((detail::AssertRuntimeFor<Runtime, In, Out>(), true));
  using Definition = std::conditional_t<
      kIsReference,
      std::conditional_t<detail::kIsByteCode<In>, detail::ByteSoftmax<Out>, detail::ShortSoftmax>,
      detail::XnnpackSoftmax<In>>;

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

  template <bool kHasThem = kIsReference && detail::kIsByteCode<In>,
            std::enable_if_t<kHasThem, int> = 0>
  [[nodiscard]] constexpr SoftmaxConstants Constants() const noexcept {
    return definition_.constants;
  }

  /// The arrays hold whole rows, of any length. The output may replace an input of its own type.
  template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
  void Apply(const CodesIn& in, CodesOut&& out, SizeArg row_length) const {
    if constexpr (detail::AssertUnaryArrays<In, Out, CodesIn, CodesOut>())
      detail::ApplySoftmax<Runtime>(detail::Input(in), detail::Output(out), row_length,
                                    definition_);
  }

 private:
  template <class Check>
  static constexpr Definition Make(Check& check, QuantizationParams input, BetaArg beta) {
    detail::CheckOperand(check, input, detail::EveryCodeOf<In>(), detail::kInputNames);
    return Definition::Make(check, input.scale, beta.value);
  }

  Definition definition_;
};

/// QLinearSoftmax, for 8-bit codes. Its table depends on the length of a row, and it has no beta.
template <class T>
class Softmax<T, T, Onnx> {
  static_assert((detail::AssertRuntimeFor<Onnx, T>(), true));
  using Definition = detail::OnnxSoftmax<T>;

 public:
  constexpr Softmax(QuantizationParams input, QuantizationParams output, SizeArg row_length)
      : definition_(Definition::Make(detail::kEnforce, input, output, row_length)),
        row_length_(row_length) {}
  constexpr Softmax(float input_scale, QuantizationParams output, SizeArg row_length)
      : Softmax({input_scale, 0}, output, row_length) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    QuantizationParams output,
                                                    SizeArg row_length) noexcept {
    detail::Verdict verdict;
    Definition::Make(verdict, input, output, row_length);
    return verdict.Code();
  }
  [[nodiscard]] static constexpr ErrorCode Validate(float input_scale, QuantizationParams output,
                                                    SizeArg row_length) noexcept {
    return Validate({input_scale, 0}, output, row_length);
  }

  /// The arrays hold whole rows. The output may replace the input.
  template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
  void Apply(const CodesIn& in, CodesOut&& out) const {
    if constexpr (detail::AssertUnaryArrays<T, T, CodesIn, CodesOut>())
      detail::ApplySoftmax<Onnx>(detail::Input(in), detail::Output(out), row_length_, definition_);
  }

 private:
  Definition definition_;
  SizeArg row_length_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
