// ops::Logistic and ops::Tanh, as TFLite Micro computes them for int8 codes, and TFLite for int16.
// ops::Logistic<T, Onnx> is ONNX Runtime's.
// Call either on one code, or Apply it to arrays. Validate takes the constructor's arguments.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/operators/fixed_point.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

enum class Curve { Logistic, Tanh };

/// The fixed-point function, of an argument with four integer bits.
template <Curve kCurve>
struct ByteSigmoid {
  static constexpr QuantizationParams kOutput = kCurve == Curve::Logistic
                                                    ? QuantizationParams{0x1p-8f, -128}
                                                    : QuantizationParams{0x1p-7f, 0};

  template <class Check>
  static constexpr ByteSigmoid Make(Check& check, Limits type, QuantizationParams input) {
    if (!CheckOperand(check, input, type, kInputNames) ||
        !check(input.scale < 8, ErrorCode::BadScale, "input.scale", " is ", input.scale,
               "; it must be below 8")) {
      return {};
    }
    const FixedPointMultiplier pair =
        MakeMultiplier(check, Product(ToDouble(input.scale), 0x1p27_d));
    return {input.zero_point, (std::int32_t{15} << 27) >> Max<std::int32_t>(pair.shift, 0), pair};
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const std::int32_t x = code - zero_point;
    if (Max(x, -x) >= radius) return x > 0 ? INT8_MAX : INT8_MIN;
    const std::int32_t argument = Rescaled(x, multiplier, kDoubleRounding);
    const std::int64_t steps =
        kCurve == Curve::Logistic
            ? DivideByPOTTiesAway<std::int64_t>(FixedLogistic(argument, 4), 23)
            : DivideByPOTTiesAway<std::int64_t>(FixedTanh(argument, 4), 24);
    return Saturate(steps + kOutput.zero_point, {INT8_MIN, INT8_MAX});
  }

  std::int32_t zero_point;
  std::int32_t radius;  ///< From here on the argument might not fit.
  FixedPointMultiplier multiplier;
};

struct SigmoidTable {
  std::uint16_t entries[256];
};

/// 2^16 times the logistic function at steps of 1/24, corrected as in Tabulate. No entry is within
/// 0.004 of a tie.
template <class Float>
QUANTMATH_DETAIL_CONSTANT SigmoidTable kSigmoidTable = [] {
  const auto at = [](Float i) { return 65536 / (1 + ConstantExp(-i / 24)); };
  SigmoidTable table{};
  for (int i = 0; i < 255; ++i)
    table.entries[i] =
        static_cast<std::uint16_t>(Away((3 * at(i) + 2 * at(i + 0.5_d) - at(i + 1)) / 4));
  table.entries[255] = UINT16_MAX;
  return table;
}();

/// Interpolates that table at |x|, in units of 1 / 12288. Since tanh x = 2 * logistic(2 x) - 1,
/// TANH only has a fraction bit less.
template <Curve kCurve>
struct ShortSigmoid {
  static constexpr QuantizationParams kOutput{0x1p-15f, 0};
  static constexpr bool kIsLogistic = kCurve == Curve::Logistic;
  static constexpr int kFractionBits = kIsLogistic ? 9 : 8;
  static constexpr std::int32_t kBeyondTable = std::int32_t{kIsLogistic ? 65534 : 65535}
                                               << kFractionBits;
  /// A greater multiplier would send no more codes beyond the table.
  static constexpr std::int32_t kGreatestMultiplier = std::int32_t{1} << 17;

  template <class Check>
  static constexpr ShortSigmoid Make(Check& check, Limits type, QuantizationParams input) {
    if (!CheckOperand(check, input, type, kInputNames)) return {};
    // TFLite takes a scale within a factor of 2^0.001 of these powers of two for that power.
    double scale = ToDouble(input.scale);
    const auto is_near = [scale](double power) {
      return power * 0.999307092990_d < scale && scale < power * 1.000693387463_d;
    };
    if (is_near(0x1p-12_d)) scale = 0x1p-12_d;
    if (!kIsLogistic && is_near(0x1p-11_d)) scale = 0x1p-11_d;

    double real = Product(scale, 12288.0_d);
    int right_shift = 0;
    for (; real <= 16383.5_d && right_shift < 31; ++right_shift) real = Product(real, 2.0_d);
    return {static_cast<std::int32_t>(Min<double>(real, kGreatestMultiplier)), right_shift};
  }

  /// Not a member, since the host's address would be wrong in a copy that a CUDA kernel gets.
  static constexpr const std::uint16_t* Table() noexcept {
    return kSigmoidTable<Lazy<ShortSigmoid>>.entries;
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    const std::uint16_t* table = Table();
    const std::int64_t product = std::int64_t{code} * multiplier;
    const std::int64_t x = right_shift == 0 ? product : DivideByPOTTiesUp(product, right_shift);
    const std::int64_t index = Max(x, -x) >> kFractionBits;
    const auto fraction = static_cast<std::int32_t>(Max(x, -x) % (1 << kFractionBits));
    const std::int32_t upper = index >= 255 ? kBeyondTable
                                            : (table[index] << kFractionBits) +
                                                  fraction * (table[index + 1] - table[index]);
    if constexpr (kIsLogistic) {
      const std::int32_t steps = (upper + 512) >> 10;
      return x >= 0 ? steps : 32768 - steps;
    } else {
      const std::int32_t steps = ((upper + 128) >> 8) - 32768;
      return x >= 0 ? steps : -steps;
    }
  }

  std::int32_t multiplier;
  int right_shift;
};

/// ONNX Runtime's QLinearSigmoid, which is a quotient of two polynomials in float. The true
/// function would give another code about 3 times in a million.
struct OnnxLogistic {
  template <class Check>
  static constexpr OnnxLogistic Make(Check& check, Limits type, QuantizationParams input,
                                     QuantizationParams output) {
    CheckUnaryParams(check, input, output, type);
    return {input, output.scale, {output.zero_point, type}};
  }

  constexpr std::int32_t operator()(std::int32_t code) const noexcept {
    // From the highest power down.
    constexpr float kNumerator[] = {4.37031012579801e-11f, 1.15627324459942e-07f,
                                    6.08574864600143e-05f, 8.51377133304701e-03f,
                                    2.48287947061529e-01f};
    constexpr float kDenominator[] = {6.10247389755681e-13f, 5.76102136993427e-09f,
                                      6.29106785017040e-06f, 1.70198817374094e-03f,
                                      1.16817656904453e-01f, 9.93151921023180e-01f};
    const float value = Product(static_cast<float>(code - input.zero_point), input.scale);
    const float x = IsLess(value, -18) ? -18 : IsLess(18, value) ? 18 : value;
    const float square = Product(x, x);
    float above = 0;
    float below = 0;
    for (const float term : kNumerator) above = FusedMultiplyAdd(above, square, term);
    for (const float term : kDenominator) below = FusedMultiplyAdd(below, square, term);
    const float y = Max(Sum(Quotient(Product(above, x), below), 0.5f), 0.0f);
    return output(Even(UnflushedQuotient(y, output_scale)));
  }

  QuantizationParams input;
  float output_scale;
  StepsToCode output;
};

template <class T, Curve kCurve>
using Sigmoid = std::conditional_t<kIsByteCode<T>, ByteSigmoid<kCurve>, ShortSigmoid<kCurve>>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// 1 / (1 + e^-x), as LOGISTIC, to codes with OutputParams(). For int8_t it is TFLite Micro's, and
/// the input's scale must be below 8.
template <class T, class Runtime = TfLite>
struct Logistic : detail::UnaryOperator<T, T, detail::Sigmoid<T, detail::Curve::Logistic>> {
  static_assert(detail::kIsOneOf<T, std::int8_t, std::int16_t> && std::is_same_v<Runtime, TfLite>,
                "quantmath: use Logistic of int8_t or int16_t with TfLite, of 8-bit codes with "
                "Onnx, or MakeLookupTable");

  constexpr explicit Logistic(QuantizationParams input) : Logistic::UnaryOperator(input) {}

  static constexpr QuantizationParams OutputParams() noexcept {
    return detail::Sigmoid<T, detail::Curve::Logistic>::kOutput;
  }
};

/// 1 / (1 + e^-x), as QLinearSigmoid, to codes with any parameters.
template <class T>
struct Logistic<T, Onnx> : detail::UnaryOperator<T, T, detail::OnnxLogistic, QuantizationParams> {
  static_assert((detail::AssertRuntimeFor<Onnx, T>(), true));

  constexpr Logistic(QuantizationParams input, QuantizationParams output)
      : Logistic::UnaryOperator(input, output) {}
};

/// tanh x, as TANH; otherwise like TFLite's Logistic.
template <class T>
struct Tanh : detail::UnaryOperator<T, T, detail::Sigmoid<T, detail::Curve::Tanh>> {
  static_assert(detail::kIsOneOf<T, std::int8_t, std::int16_t>,
                "quantmath: use int8_t or int16_t for Tanh, or MakeLookupTable");

  constexpr explicit Tanh(QuantizationParams input) : Tanh::UnaryOperator(input) {}

  static constexpr QuantizationParams OutputParams() noexcept {
    return detail::Sigmoid<T, detail::Curve::Tanh>::kOutput;
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
