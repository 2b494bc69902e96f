// The tags that name whose arithmetic to reproduce. scalar/quantize.hpp defines each convention,
// and scalar/rescale.hpp each rule.
//
// In the formulas x is the value, s the scale and z the zero point; away() and even() round to the
// nearest integer with ties away from zero or to even, and float() rounds to float.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantmath/core/types.hpp"

namespace quantmath {
namespace detail {

enum class Scaling { Divide, Reciprocal };
enum class Ties { Away, Even };

enum class Offset { AfterRounding, BeforeRounding };

struct ConventionTag {};
struct RuleTag {};

/// The three choices that a convention makes. The vector paths know a convention only by these.
template <Scaling kScalingStep, Ties kTieRule, Offset kOffsetStep>
struct Formula : ConventionTag {
  static constexpr Scaling kScaling = kScalingStep;
  static constexpr Ties kTies = kTieRule;
  static constexpr Offset kOffset = kOffsetStep;
};

using DivideAway = Formula<Scaling::Divide, Ties::Away, Offset::AfterRounding>;
using DivideEven = Formula<Scaling::Divide, Ties::Even, Offset::AfterRounding>;
using ReciprocalEven = Formula<Scaling::Reciprocal, Ties::Even, Offset::AfterRounding>;
using DivideOffsetAway = Formula<Scaling::Divide, Ties::Away, Offset::BeforeRounding>;

}  // namespace detail

/// float(away(x / s) + z).
struct ArmNN : detail::DivideAway {};
/// away(x / s) + z, as in TFLite's reference kernels.
struct TfLite : detail::DivideAway {};
/// even(x / s) + z.
struct Onnx : detail::DivideEven {};
/// float(even(x * (1 / s)) + float(z)).
struct PyTorch : detail::ReciprocalEven {};
/// even(x * (1 / s)) + z.
struct Xnnpack : detail::ReciprocalEven {};
/// away(x / s + z), as in the Compute Library's QAsymm8Params. For uint8_t only.
struct AclQAsymm8 : detail::DivideOffsetAway {};

inline constexpr ArmNN kArmNN{};
inline constexpr TfLite kTfLite{};
inline constexpr Onnx kOnnx{};
inline constexpr PyTorch kPyTorch{};
inline constexpr Xnnpack kXnnpack{};
inline constexpr AclQAsymm8 kAclQAsymm8{};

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

inline constexpr DoubleRounding kDoubleRounding{};
inline constexpr SingleRounding kSingleRounding{};
inline constexpr DoubleRoundingUp kDoubleRoundingUp{};
inline constexpr WideAccumulator kWideAccumulator{};
inline constexpr FloatMultiplier kFloatMultiplier{};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T>
using IfConvention = std::enable_if_t<std::is_base_of_v<ConventionTag, T>, int>;
template <class T>
using IfRule = std::enable_if_t<std::is_base_of_v<RuleTag, T>, int>;

/// Whether the convention's code is a float before it is clamped, which shows beyond 2^24.
template <class Convention>
inline constexpr bool kSumsInFloat = kIsOneOf<Convention, ArmNN, PyTorch>;

template <class Rule>
using MultiplierFor =
    std::conditional_t<std::is_same_v<Rule, FloatMultiplier>, float, FixedPointMultiplier>;

template <class Convention, class Code>
constexpr bool AssertConventionFor() noexcept {
  constexpr bool kFits =
      !std::is_same_v<Convention, AclQAsymm8> || std::is_same_v<Code, std::uint8_t>;
  static_assert(kFits, "quantmath: use uint8_t codes with kAclQAsymm8");
  return kFits;
}

template <class Rule, class Multiplier>
constexpr bool AssertMultiplierFor() noexcept {
  constexpr bool kFits = std::is_same_v<Multiplier, MultiplierFor<Rule>>;
  static_assert(kFits,
                "quantmath: pass a float with kFloatMultiplier, a FixedPointMultiplier otherwise");
  return kFits;
}

template <class Rule, class Accumulator>
constexpr bool AssertAccumulatorFor() noexcept {
  constexpr bool kFits =
      kIsInt32<Accumulator> || (kIsInt64<Accumulator> && std::is_same_v<Rule, WideAccumulator>);
  static_assert(kFits, "quantmath: use int32_t accumulators, or int64_t with kWideAccumulator");
  return kFits;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
