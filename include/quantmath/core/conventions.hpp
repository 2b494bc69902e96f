// The tags that name whose arithmetic to reproduce. quantize/quantize.hpp defines each convention,
// and requantize/rescale.hpp each rule.
//
// In the formulas x is the value, s the scale and z the zero point; away() and even() round to the
// nearest integer with ties away from zero or to even, and float() rounds to float.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/core/span.hpp"
#include "quantmath/core/types.hpp"

namespace quantmath {

/// x / s, or x * (1 / s) with the reciprocal rounded to float.
enum class Scaling { Divide, Reciprocal };
/// Where a number half way between two integers goes: away from zero, or to the even one.
enum class Ties { Away, Even };
/// When the zero point is added. Before rounding, the sum is in float.
enum class Offset { AfterRounding, BeforeRounding };

namespace detail {

struct ConventionTag {};
struct RuleTag {};

}  // namespace detail

/// The three choices that a convention makes. Each of the eight is a convention itself, for codes
/// of up to 16 bits.
template <Scaling kScalingStep, Ties kTieRule, Offset kOffsetStep>
struct Formula : detail::ConventionTag {
  static constexpr Scaling kScaling = kScalingStep;
  static constexpr Ties kTies = kTieRule;
  static constexpr Offset kOffset = kOffsetStep;
};

/// float(away(x / s) + z).
struct ArmNN : Formula<Scaling::Divide, Ties::Away, Offset::AfterRounding> {};
/// away(x / s) + z, as in TFLite's reference kernels.
struct TfLite : Formula<Scaling::Divide, Ties::Away, Offset::AfterRounding> {};
/// even(x / s) + z.
struct Onnx : Formula<Scaling::Divide, Ties::Even, Offset::AfterRounding> {};
/// float(even(x * (1 / s)) + float(z)).
struct PyTorch : Formula<Scaling::Reciprocal, Ties::Even, Offset::AfterRounding> {};
/// even(x * (1 / s)) + z.
struct Xnnpack : Formula<Scaling::Reciprocal, Ties::Even, Offset::AfterRounding> {};
/// away(x / s + z), as in the Compute Library's QAsymm8Params. For uint8_t only.
struct AclQAsymm8 : Formula<Scaling::Divide, Ties::Away, Offset::BeforeRounding> {};

/// away(x * (1 / s)) + z, as TFLite's converter writes per-channel weights. For up to 16 bits.
struct TfLiteConverter : Formula<Scaling::Reciprocal, Ties::Away, Offset::AfterRounding> {};
/// The codes of kOnnx, with the parameters and bias of ONNX Runtime's quantization tool.
struct OrtQuantizer : Onnx {};
/// The codes of kPyTorch, with the parameters of quantize_per_tensor_dynamic.
struct PyTorchDynamic : PyTorch {};
/// even(x * (1 / s) + z), as PyTorch's decomposed operators per token and group. For up to 16 bits.
struct PyTorchDecomposed : Formula<Scaling::Reciprocal, Ties::Even, Offset::BeforeRounding> {};
/// away(x * (1 / s)) + z. For up to 16 bits.
struct KleidiAI : Formula<Scaling::Reciprocal, Ties::Away, Offset::AfterRounding> {};
/// away(x * (1 / s)) + z, with the rows of TFLite's layers that have float input and int8 weights.
struct TfLiteHybrid : Formula<Scaling::Reciprocal, Ties::Away, Offset::AfterRounding> {};
/// away(x / s) + z, with the rows of the dynamic-range weights that TFLite's converter writes.
struct TfLiteDynamicRange : Formula<Scaling::Divide, Ties::Away, Offset::AfterRounding> {};

inline constexpr ArmNN kArmNN{};
inline constexpr TfLite kTfLite{};
inline constexpr Onnx kOnnx{};
inline constexpr PyTorch kPyTorch{};
inline constexpr Xnnpack kXnnpack{};
inline constexpr AclQAsymm8 kAclQAsymm8{};
inline constexpr TfLiteConverter kTfLiteConverter{};
inline constexpr OrtQuantizer kOrtQuantizer{};
inline constexpr PyTorchDynamic kPyTorchDynamic{};
inline constexpr PyTorchDecomposed kPyTorchDecomposed{};
inline constexpr KleidiAI kKleidiAI{};
inline constexpr TfLiteHybrid kTfLiteHybrid{};
inline constexpr TfLiteDynamicRange kTfLiteDynamicRange{};

/// Rounds x * multiplier / 2^31 with ties up, then the right shift with ties away (gemmlowp).
struct DoubleRounding : detail::RuleTag {};
/// Rounds once, with ties up.
struct SingleRounding : detail::RuleTag {};
/// As DoubleRounding, with ties up in both steps (NEON's SQRDMULH and SRSHL).
struct DoubleRoundingUp : detail::RuleTag {};
/// As SingleRounding, with the multiplier shortened to 15 bits. Also takes int64_t values.
struct WideAccumulator : detail::RuleTag {};
/// even(float(x) * multiplier), with a float multiplier.
struct FloatMultiplier : detail::RuleTag {};
/// away(double(x) * multiplier), with a double multiplier (LiteRT). Also takes int64_t values.
struct DoubleMultiplier : detail::RuleTag {};

inline constexpr DoubleRounding kDoubleRounding{};
inline constexpr SingleRounding kSingleRounding{};
inline constexpr DoubleRoundingUp kDoubleRoundingUp{};
inline constexpr WideAccumulator kWideAccumulator{};
inline constexpr FloatMultiplier kFloatMultiplier{};
inline constexpr DoubleMultiplier kDoubleMultiplier{};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Calls visit(tag, name) for each convention that ExplainCodes names. Their number is part of its
/// result's type, so it stays; those that only differ in their rows are left out.
template <class Visit>
constexpr void ForEachNamedConvention(Visit visit) {
  visit(ArmNN{}, "kArmNN");
  visit(TfLite{}, "kTfLite");
  visit(Onnx{}, "kOnnx");
  visit(PyTorch{}, "kPyTorch");
  visit(Xnnpack{}, "kXnnpack");
  visit(AclQAsymm8{}, "kAclQAsymm8");
  visit(TfLiteConverter{}, "kTfLiteConverter");
  visit(OrtQuantizer{}, "kOrtQuantizer");
  visit(PyTorchDynamic{}, "kPyTorchDynamic");
  visit(PyTorchDecomposed{}, "kPyTorchDecomposed");
  visit(KleidiAI{}, "kKleidiAI");
}

template <class T>
using IfConvention = std::enable_if_t<std::is_base_of_v<ConventionTag, T>, int>;
template <class T>
using IfRule = std::enable_if_t<std::is_base_of_v<RuleTag, T>, int>;

/// Whether the convention has the codes of one of these tags.
template <class Convention, class... Tags>
inline constexpr bool kFollows = (std::is_base_of_v<Tags, Convention> || ...);

/// Whether the convention's code is a float before it is clamped, which shows beyond 2^24.
template <class Convention>
inline constexpr bool kSumsInFloat = kFollows<Convention, ArmNN, PyTorch>;

/// Only the conventions whose runtimes have int32 codes say what happens beyond 2^24.
template <class Convention>
inline constexpr bool kSupportsInt32 = kFollows<Convention, ArmNN, TfLite, Onnx, PyTorch, Xnnpack>;

/// Whether the convention is defined for the code type that has these limits.
template <class Convention>
constexpr bool Supports(Limits type) noexcept {
  if (std::is_same_v<Convention, AclQAsymm8>) return type.min == 0 && type.max == UINT8_MAX;
  return kSupportsInt32<Convention> || type.max <= UINT16_MAX;
}

/// round(x * r) + z, where the parameters hold r itself in place of a scale.
template <Ties kTieRule>
struct ByFactor : Formula<Scaling::Reciprocal, kTieRule, Offset::AfterRounding> {};

template <class Convention>
inline constexpr bool kIsByFactor = std::is_same_v<Convention, ByFactor<Convention::kTies>>;

template <class Rule>
using MultiplierFor = std::conditional_t<
    std::is_same_v<Rule, FloatMultiplier>, float,
    std::conditional_t<std::is_same_v<Rule, DoubleMultiplier>, double, FixedPointMultiplier>>;

template <class Convention, class Code>
constexpr bool AssertConventionFor() noexcept {
  constexpr bool kIsAcl = std::is_same_v<Convention, AclQAsymm8>;
  constexpr bool kSupported =
      kIsAcl ? std::is_same_v<Code, std::uint8_t> : kSupportsInt32<Convention> || !kIsInt32<Code>;
  static_assert(!AssertArrays<Code>() || kSupported || !kIsAcl,
                "quantmath: use uint8_t codes with kAclQAsymm8");
  static_assert(kSupported || kIsAcl, "quantmath: use codes of up to 16 bits with this convention");
  return kSupported;
}

/// For the runtime of an operator whose codes have the types Code.
template <class Runtime, class... Code>
constexpr bool AssertRuntimeFor() noexcept {
  constexpr bool kHasBytes = (kIsOneOf<Code, std::int8_t, std::uint8_t> && ...);
  constexpr bool kSupported =
      std::is_same_v<Runtime, TfLite> || (kIsOneOf<Runtime, Xnnpack, Onnx> && kHasBytes);
  static_assert(kSupported,
                "quantmath: name TfLite as the runtime, or for 8-bit codes Xnnpack or Onnx");
  return kSupported;
}

/// Of three definitions, the one that is the runtime's.
template <class Runtime, class ForTfLite, class ForXnnpack, class ForOnnx>
using ByRuntime =
    std::conditional_t<std::is_same_v<Runtime, Xnnpack>, ForXnnpack,
                       std::conditional_t<std::is_same_v<Runtime, Onnx>, ForOnnx, ForTfLite>>;

template <class Rule, class Multiplier>
constexpr bool AssertMultiplierFor() noexcept {
  constexpr bool kSupported = std::is_same_v<Multiplier, MultiplierFor<Rule>>;
  static_assert(!AssertArrays<Multiplier>() || kSupported,
                "quantmath: pass a float with kFloatMultiplier, a double with kDoubleMultiplier, "
                "a FixedPointMultiplier otherwise");
  return kSupported;
}

template <class Rule, class Accumulator>
constexpr bool AssertAccumulatorFor() noexcept {
  constexpr bool kSupported =
      kIsInt32<Accumulator> ||
      (kIsInt64<Accumulator> && kIsOneOf<Rule, WideAccumulator, DoubleMultiplier>);
  static_assert(
      !AssertArrays<Accumulator>() || kSupported,
      "quantmath: use int32_t accumulators, or int64_t with kWideAccumulator or kDoubleMultiplier");
  return kSupported;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
