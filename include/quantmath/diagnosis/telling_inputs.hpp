// Inputs on which the candidates differ, to be run on a device whose arithmetic is unknown.
//
// Each candidate is a staircase. Two staircases differ exactly if, for some code, they reach it at
// different inputs; the earlier of those then tells them apart. So a look at every step finds a
// telling input for each pair that has one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/extremes.hpp"
#include "quantmath/checks/arguments.hpp"
#include "quantmath/diagnosis/detail/candidates.hpp"
#include "quantmath/quantize/choose_formulas.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Each telling input splits a group of candidates, so there are fewer of them than candidates.
inline constexpr std::size_t kLeastTellingInputs = 32;

/// The inputs are numbered in rising order, from -bound to bound. code_of(k, number) is candidate
/// k's code.
template <std::size_t kCount, class CodeOf>
class Staircases {
 public:
  Staircases(CodeOf code_of, std::int64_t bound) noexcept : code_of_(code_of), bound_(bound) {}

  /// The first input for which candidate k gives this code or more; bound + 1 if there is none.
  [[nodiscard]] std::int64_t StepTo(std::int64_t code, std::size_t k,
                                    std::int64_t guess) const noexcept {
    if (-bound_ < guess && guess <= bound_ && code_of_(k, guess) >= code &&
        code_of_(k, guess - 1) < code)
      return guess;
    std::int64_t low = -bound_;
    std::int64_t high = bound_ + 1;
    while (low < high) {
      const std::int64_t middle = low + (high - low) / 2;
      if (code_of_(k, middle) >= code) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /// Returns whether the input tells candidates apart that no earlier one did, and notes that.
  bool Splits(std::int64_t input) noexcept {
    std::int32_t codes[kCount];
    for (std::size_t k = 0; k < kCount; ++k) codes[k] = code_of_(k, input);
    bool splits = false;
    for (std::size_t k = 0; k < kCount; ++k) {
      for (std::size_t j = 0; j < k; ++j) {
        if (codes[j] != codes[k] && !are_told_apart_[k][j]) splits = are_told_apart_[k][j] = true;
      }
    }
    return splits;
  }

 private:
  CodeOf code_of_;
  std::int64_t bound_;
  bool are_told_apart_[kCount][kCount] = {};
};

/// Calls write(i, number) for each of `count` inputs.
template <std::size_t kCount, class CodeOf, class Write>
void FillTelling(CodeOf code_of, std::int64_t bound, std::int64_t zero_point, Limits limits,
                 std::size_t count, Write write) noexcept {
  static_assert(kCount <= kLeastTellingInputs);
  Staircases<kCount, CodeOf> stairs(code_of, bound);
  std::size_t i = 0;
  const std::int64_t steps = StepsIn(limits);
  for (std::int64_t code = std::int64_t{limits.min} + 1; code <= limits.max;) {
    std::int64_t previous = stairs.StepTo(code, 0, 0);
    for (std::size_t k = 1; k < kCount; ++k) {
      const std::int64_t input = stairs.StepTo(code, k, previous);
      if (input == previous) continue;
      if (previous <= bound && stairs.Splits(previous)) write(i++, previous);
      if (input <= bound && stairs.Splits(input)) write(i++, input);
      previous = input;
    }
    // Codes of over 16 bits are too many, and are sampled: a thousand to each doubling.
    code +=
        steps <= UINT16_MAX ? 1 : 1 + Min(Max(code - zero_point, zero_point - code), steps) / 1024;
  }

  // The rest lie on both sides of steps all over the range, to catch arithmetic that is no
  // candidate.
  const std::size_t first = i;
  const auto pairs =
      static_cast<std::int64_t>(Min<std::size_t>(DivideRoundingUp(count - first, 2), 1 << 16));
  for (; i < count; ++i) {
    const auto pair = static_cast<std::int64_t>((i - first) / 2 % static_cast<std::size_t>(pairs));
    const std::int64_t step =
        stairs.StepTo(std::int64_t{limits.min} + 1 + (2 * pair + 1) * steps / (2 * pairs), 0, 0);
    write(i, Clamp((i - first) % 2 == 0 ? step - 1 : step, -bound, bound));
  }
}

template <class T>
void EnforceRoomToTell(const char* name, Span<T> inputs) {
  kEnforce(inputs.size() >= kLeastTellingInputs, ErrorCode::SizeMismatch, name, " has size ",
           inputs.size(), "; it must have at least ", kLeastTellingInputs);
  CheckPointer(kEnforce, name, inputs);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Fills at least 32 floats with finite values for which the candidates of ExplainCodes give
/// different codes of type Code. For up to 16 bits, two that agree on these agree on every finite
/// value.
template <class Code>
void FillTellingValues(ArrayArg<float> values, QuantizationParams params,
                       BoundsArg<Code> limits = {}) {
  if constexpr (detail::AssertInteger<Code>()) {
    const detail::Conventions<Code> conventions(params, limits);
    detail::EnforceRoomToTell("values", values);
    const auto value_of = [](std::int64_t key) {
      return detail::FloatFromBits(
          detail::BitCast<std::uint32_t>(detail::OrderKey(static_cast<std::int32_t>(key))));
    };
    detail::FillTelling<detail::Conventions<Code>::kCount>(
        [&](std::size_t k, std::int64_t key) { return conventions.CodeOf(k, value_of(key)); },
        detail::Format<float>::kInfinity - 1, params.zero_point, limits, values.size(),
        [&](std::size_t i, std::int64_t key) { values[i] = value_of(key); });
  }
}

/// The same for ExplainRequantized: at least 32 int32_t accumulators, or int64_t ones of 48 bits.
template <class Code, class Accumulators = detail::NotAnArray>
void FillTellingAccumulators(Accumulators&& accumulators, float input_scale, float weight_scale,
                             QuantizationParams output, BoundsArg<Code> limits = {}) {
  using Accumulator = detail::ElementOf<Accumulators>;
  if constexpr (detail::AssertAnyAccumulator<Accumulator>() && detail::AssertInteger<Code>()) {
    const detail::Rules<Accumulator> rules(input_scale, weight_scale, output, limits,
                                           LimitsOf<Code>());
    const auto out = detail::Output(accumulators);
    detail::EnforceRoomToTell("accumulators", out);
    detail::FillTelling<detail::Rules<Accumulator>::kCount>(
        [&](std::size_t k, std::int64_t accumulator) { return rules.CodeOf(k, accumulator); },
        detail::kIsInt64<Accumulator> ? (std::int64_t{1} << 47) - 1 : INT32_MAX, output.zero_point,
        limits, out.size(),
        [&](std::size_t i, std::int64_t accumulator) {
          out[i] = static_cast<Accumulator>(accumulator);
        });
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
