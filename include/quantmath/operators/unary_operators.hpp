// TFLite's operators of one input. All are used alike:
//
//     const ops::HardSwish<int8_t> swish(input, output);
//     swish(code);                               // the definition
//     swish.Apply(in, out);                      // arrays of one length
//     ops::HardSwish<int8_t>::Validate(...);     // whether the constructor takes its arguments
//
// int16_t codes have the zero point 0. The output may replace an input of its own type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/activations.hpp"
#include "quantmath/operators/lookup_table.hpp"
#include "quantmath/operators/mean.hpp"
#include "quantmath/operators/sigmoid.hpp"

namespace quantmath {

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Calling and applying, which is the same for all. With an 8-bit input it keeps its 256 results.
template <class In, class Out, class Definition>
class UnaryOperator {
 public:
  constexpr Out operator()(IntegerArg<In> code) const {
    return static_cast<Out>(definition_(code.Value("code")));
  }

  template <class CodesIn = NotAnArray, class CodesOut = NotAnArray>
  void Apply(const CodesIn& in, CodesOut&& out) const {
    if constexpr (AssertUnaryArrays<In, Out, CodesIn, CodesOut>())
      ApplyTo(detail::Input(in), detail::Output(out));
  }

 protected:
  template <class... Arguments>
  constexpr explicit UnaryOperator(QuantizationParams input, Arguments... arguments)
      : definition_(Definition::Make(kEnforce, EveryCodeOf<Out>(), input, arguments...)) {
    if constexpr (kIsByteCode<In>) table_ = quantmath::MakeLookupTable<In>(definition_);
  }

  template <class... Arguments>
  static constexpr ErrorCode Judge(Arguments... arguments) noexcept {
    return VerdictOn<Definition>(EveryCodeOf<Out>(), arguments...);
  }

  Definition definition_;

 private:
  struct NoTable {};

  void ApplyTo(View<const In> in, View<Out> out) const {
    const std::size_t count = EnforceElementwise("in", in, "out", out);
    if constexpr (kIsByteCode<In>) {
      kernels::ApplyTable(in.data(), out.data(), 0, count, table_.entries);
    } else {
      kernels::Map(in.data(), out.data(), 0, count, definition_);
    }
  }

  std::conditional_t<kIsByteCode<In>, LookupTable<In>, NoTable> table_{};
};

template <class T, Curve kCurve>
using Sigmoid = std::conditional_t<kIsByteCode<T>, ByteSigmoid<kCurve>, ShortSigmoid<kCurve>>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// x < 0 ? alpha * x : x, as LEAKY_RELU.
template <class T>
struct LeakyRelu : detail::UnaryOperator<T, T, detail::LeakyReluDefinition> {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for LeakyRelu");

  constexpr LeakyRelu(QuantizationParams input, QuantizationParams output, float alpha)
      : LeakyRelu::UnaryOperator(input, output, alpha) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    QuantizationParams output,
                                                    float alpha) noexcept {
    return LeakyRelu::Judge(input, output, alpha);
  }
};

/// x * relu6(x + 3) / 6, as HARD_SWISH, for 8-bit codes. The output's scale must be above 1/128 of
/// the input's.
template <class T>
struct HardSwish : detail::UnaryOperator<T, T, detail::HardSwishDefinition> {
  static_assert(detail::kIsByteCode<T>, "quantmath: use int8_t or uint8_t for HardSwish");

  constexpr HardSwish(QuantizationParams input, QuantizationParams output)
      : HardSwish::UnaryOperator(input, output) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    QuantizationParams output) noexcept {
    return HardSwish::Judge(input, output);
  }
};

/// 1 / sqrt(x), as RSQRT, for int8_t codes. Zero gives the highest code, and a negative value the
/// lowest. sqrt(input.scale) * output.scale must be in (2^-30, 2^12].
template <class T>
struct Rsqrt : detail::UnaryOperator<T, T, detail::RsqrtDefinition> {
  static_assert(std::is_same_v<T, std::int8_t>, "quantmath: use int8_t for Rsqrt");

  constexpr Rsqrt(QuantizationParams input, QuantizationParams output)
      : Rsqrt::UnaryOperator(input, output) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    QuantizationParams output) noexcept {
    return Rsqrt::Judge(input, output);
  }
};

/// 1 / (1 + e^-x), as LOGISTIC, to codes with OutputParams(). For int8_t it is TFLite Micro's, and
/// the input's scale must be below 8.
template <class T>
struct Logistic : detail::UnaryOperator<T, T, detail::Sigmoid<T, detail::Curve::Logistic>> {
  static_assert(detail::kIsOneOf<T, std::int8_t, std::int16_t>,
                "quantmath: use int8_t or int16_t for Logistic, or MakeLookupTable");

  constexpr explicit Logistic(QuantizationParams input) : Logistic::UnaryOperator(input) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input) noexcept {
    return Logistic::Judge(input);
  }

  static constexpr QuantizationParams OutputParams() noexcept {
    return detail::Sigmoid<T, detail::Curve::Logistic>::kOutput;
  }
};

/// tanh x, as TANH; otherwise like Logistic.
template <class T>
struct Tanh : detail::UnaryOperator<T, T, detail::Sigmoid<T, detail::Curve::Tanh>> {
  static_assert(detail::kIsOneOf<T, std::int8_t, std::int16_t>,
                "quantmath: use int8_t or int16_t for Tanh, or MakeLookupTable");

  constexpr explicit Tanh(QuantizationParams input) : Tanh::UnaryOperator(input) {}

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input) noexcept {
    return Tanh::Judge(input);
  }

  static constexpr QuantizationParams OutputParams() noexcept {
    return detail::Sigmoid<T, detail::Curve::Tanh>::kOutput;
  }
};

/// The mean of `count` codes, as MEAN. Its input is the sum of those codes as they are: an int32_t
/// in an array, and alone also an int64_t.
template <class T>
struct Mean : detail::UnaryOperator<std::int32_t, T, detail::MeanDefinition> {
  static_assert(detail::kIsOperatorCode<T>, "quantmath: use int8_t, uint8_t or int16_t for Mean");

  constexpr Mean(QuantizationParams input, QuantizationParams output, SizeArg count)
      : Mean::UnaryOperator(input, output, count) {}

  constexpr T operator()(IntegerArg<std::int64_t> sum) const {
    const std::int64_t total = sum.Value("sum");
    detail::kEnforce(detail::Integer(total).magnitude <= std::uint64_t{1} << 62, ErrorCode::BadCode,
                     "sum", " is ", total, "; no codes add up to that");
    return static_cast<T>(this->definition_(total));
  }

  [[nodiscard]] static constexpr ErrorCode Validate(QuantizationParams input,
                                                    QuantizationParams output,
                                                    SizeArg count) noexcept {
    return Mean::Judge(input, output, count);
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
