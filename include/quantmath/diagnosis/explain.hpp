// Which arithmetic turns these inputs into these codes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/checks/arrays.hpp"
#include "quantmath/diagnosis/detail/candidates.hpp"

namespace quantmath {

/// How well one candidate accounts for the codes.
struct Match {
  const char* name;  ///< "kOnnx", "Formula<Divide, Away, AfterRounding>" or "kDoubleRounding,
                     ///< Precision::Mixed".
  std::size_t mismatches;
  std::size_t first_mismatch;  ///< Its index; with none, the number of codes.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// input_at(i) is input i. Among equally good candidates the order is theirs.
template <class Candidates, class InputAt, class Code>
auto Explain(const Candidates& candidates, InputAt input_at, std::size_t count,
             Span<const Code> codes) {
  CheckSize(kEnforce, "codes", codes, count, " to match the input");
  Match matches[Candidates::kCount];
  for (std::size_t k = 0; k < Candidates::kCount; ++k) {
    Match match{Candidates::NameOf(k), 0, count};
    for (std::size_t i = 0; i < count; ++i) {
      if (candidates.CodeOf(k, input_at(i)) == Element<Code>::Read(codes.data(), i)) continue;
      ++match.mismatches;
      match.first_mismatch = Min(match.first_mismatch, i);
    }
    std::size_t place = k;
    for (; place > 0 && matches[place - 1].mismatches > match.mismatches; --place)
      matches[place] = matches[place - 1];
    matches[place] = match;
  }
  return __builtin_bit_cast(std::array<Match, Candidates::kCount>, matches);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Compares integer codes with those that each convention and Formula for their type makes of the
/// values. Returns a std::array of Match with the fewest mismatches first; among equals, named
/// conventions come before formulas.
template <class Values = detail::NotAnArray, class Codes = detail::NotAnArray>
auto ExplainCodes(const Values& values, const Codes& codes, QuantizationParams params,
                  LimitsArg<const Codes> limits = {}) {
  using Value = detail::ElementOf<const Values>;
  using Code = detail::ElementOf<const Codes>;
  if constexpr (detail::AssertValue<Value>() && detail::AssertInteger<Code>()) {
    const auto in = detail::Input(values);
    detail::CheckPointer(detail::kEnforce, "values", in);
    detail::EnforceSameOrder("values", in, "codes", detail::Input(codes));
    const auto value_at = [in](std::size_t i) {
      return detail::Element<Value>::Read(in.data(), i);
    };
    return detail::Explain(detail::Conventions<Code>(params, limits), value_at, in.size(),
                           detail::Input(codes));
  } else {
    return std::array<Match, 1>{};
  }
}

/// The same for one channel of a layer, with each rule and Precision. The accumulators include the
/// bias; int64_t ones leave only kWideAccumulator and kDoubleMultiplier.
template <class Accumulators = detail::NotAnArray, class Codes = detail::NotAnArray>
auto ExplainRequantized(const Accumulators& accumulators, const Codes& codes, float input_scale,
                        float weight_scale, QuantizationParams output,
                        LimitsArg<const Codes> limits = {}) {
  using Accumulator = detail::ElementOf<const Accumulators>;
  using Code = detail::ElementOf<const Codes>;
  if constexpr (detail::AssertAnyAccumulator<Accumulator>() && detail::AssertInteger<Code>()) {
    const auto in = detail::Input(accumulators);
    detail::CheckPointer(detail::kEnforce, "accumulators", in);
    detail::EnforceSameOrder("accumulators", in, "codes", detail::Input(codes));
    const detail::Rules<Accumulator> rules(input_scale, weight_scale, output, limits,
                                           LimitsOf<Code>());
    return detail::Explain(
        rules, [in](std::size_t i) { return in[i]; }, in.size(), detail::Input(codes));
  } else {
    return std::array<Match, 1>{};
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
