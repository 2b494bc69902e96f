// The arithmetic that a device might use: every convention, and every rule with every precision.
//
// A set of candidates has kCount of them, each with NameOf(k) and CodeOf(k, input). Every
// candidate's code rises with its input.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/quantize.hpp"
#include "quantmath/requantize/multiplier.hpp"
#include "quantmath/requantize/rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

constexpr std::size_t CountNamedConventions() noexcept {
  std::size_t count = 0;
  ForEachNamedConvention([&count](auto /*tag*/, const char* /*name*/) { ++count; });
  return count;
}

/// The named conventions and the eight formulas, where they serve codes of type Code.
template <class Code>
class Conventions {
  struct Candidate {
    const char* name;
    std::int32_t (*quantize)(float, QuantizationParams, Limits) noexcept;
  };
  struct Table {
    Candidate at[CountNamedConventions() + 8];
    std::size_t count;
  };

  static constexpr Table kTable = [] {
    Table table{};
    const auto add = [&table](auto tag, const char* name) {
      if (Supports<decltype(tag)>(EveryCodeOf<Code>()))
        table.at[table.count++] = {name, QuantizeValue<Code, decltype(tag)>};
    };
    ForEachNamedConvention(add);
    add(Formula<Scaling::Divide, Ties::Away, Offset::AfterRounding>{},
        "Formula<Divide, Away, AfterRounding>");
    add(Formula<Scaling::Divide, Ties::Away, Offset::BeforeRounding>{},
        "Formula<Divide, Away, BeforeRounding>");
    add(Formula<Scaling::Divide, Ties::Even, Offset::AfterRounding>{},
        "Formula<Divide, Even, AfterRounding>");
    add(Formula<Scaling::Divide, Ties::Even, Offset::BeforeRounding>{},
        "Formula<Divide, Even, BeforeRounding>");
    add(Formula<Scaling::Reciprocal, Ties::Away, Offset::AfterRounding>{},
        "Formula<Reciprocal, Away, AfterRounding>");
    add(Formula<Scaling::Reciprocal, Ties::Away, Offset::BeforeRounding>{},
        "Formula<Reciprocal, Away, BeforeRounding>");
    add(Formula<Scaling::Reciprocal, Ties::Even, Offset::AfterRounding>{},
        "Formula<Reciprocal, Even, AfterRounding>");
    add(Formula<Scaling::Reciprocal, Ties::Even, Offset::BeforeRounding>{},
        "Formula<Reciprocal, Even, BeforeRounding>");
    return table;
  }();

 public:
  static constexpr std::size_t kCount = kTable.count;

  Conventions(QuantizationParams params, Limits limits) : params_(params), limits_(limits) {
    CheckParams(kEnforce, params, EveryCodeOf<Code>());
    CheckLimits(kEnforce, limits, EveryCodeOf<Code>());
  }

  static const char* NameOf(std::size_t k) noexcept { return kTable.at[k].name; }
  [[nodiscard]] std::int32_t CodeOf(std::size_t k, float value) const noexcept {
    return kTable.at[k].quantize(value, params_, limits_);
  }

 private:
  QuantizationParams params_;
  Limits limits_;
};

/// A layer's multiplier, in each form that a rule takes.
struct MultiplierForms {
  template <class Rule>
  [[nodiscard]] MultiplierFor<Rule> For() const noexcept {
    if constexpr (std::is_same_v<Rule, FloatMultiplier>) {
      return ToSingle(real);
    } else if constexpr (std::is_same_v<Rule, DoubleMultiplier>) {
      return real;
    } else {
      return pair;
    }
  }

  double real;
  FixedPointMultiplier pair;
};

/// The rules that serve accumulators of this type, each with the three precisions.
template <class Accumulator>
class Rules {
  static constexpr std::size_t kPrecisions = 3;
  struct Candidate {
    const char* names[kPrecisions];
    std::int32_t (*rescale)(std::int64_t, const MultiplierForms&) noexcept;
  };

  template <class Rule>
  static std::int32_t RescaleBy(std::int64_t accumulator,
                                const MultiplierForms& multiplier) noexcept {
    constexpr bool kIsWide = kIsOneOf<Rule, WideAccumulator, DoubleMultiplier>;
    return Rescaled(
        static_cast<std::conditional_t<kIsWide, std::int64_t, std::int32_t>>(accumulator),
        multiplier.For<Rule>(), Rule{});
  }

  /// The last two take int64_t.
  static constexpr Candidate kTable[] = {
      {{"kDoubleRounding, Precision::Double", "kDoubleRounding, Precision::Mixed",
        "kDoubleRounding, Precision::Float"},
       RescaleBy<DoubleRounding>},
      {{"kSingleRounding, Precision::Double", "kSingleRounding, Precision::Mixed",
        "kSingleRounding, Precision::Float"},
       RescaleBy<SingleRounding>},
      {{"kDoubleRoundingUp, Precision::Double", "kDoubleRoundingUp, Precision::Mixed",
        "kDoubleRoundingUp, Precision::Float"},
       RescaleBy<DoubleRoundingUp>},
      {{"kFloatMultiplier, Precision::Double", "kFloatMultiplier, Precision::Mixed",
        "kFloatMultiplier, Precision::Float"},
       RescaleBy<FloatMultiplier>},
      {{"kWideAccumulator, Precision::Double", "kWideAccumulator, Precision::Mixed",
        "kWideAccumulator, Precision::Float"},
       RescaleBy<WideAccumulator>},
      {{"kDoubleMultiplier, Precision::Double", "kDoubleMultiplier, Precision::Mixed",
        "kDoubleMultiplier, Precision::Float"},
       RescaleBy<DoubleMultiplier>},
  };
  static constexpr std::size_t kRules = sizeof(kTable) / sizeof(Candidate);
  static constexpr std::size_t kFirst = kIsInt64<Accumulator> ? kRules - 2 : 0;

 public:
  static constexpr std::size_t kCount = (kRules - kFirst) * kPrecisions;

  Rules(float input_scale, float weight_scale, QuantizationParams output, Limits limits,
        Limits type)
      : zero_point_(output.zero_point), limits_(limits) {
    CheckParams(kEnforce, output, type, kOutputNames);
    CheckLimits(kEnforce, limits, type);
    for (std::size_t p = 0; p < kPrecisions; ++p) {
      const double real = MakeEffectiveScale(kEnforce, input_scale, weight_scale, output.scale,
                                             static_cast<Precision>(p));
      multipliers_[p] = {real, MakeMultiplier(kEnforce, real)};
    }
  }

  static const char* NameOf(std::size_t k) noexcept {
    return kTable[kFirst + k / kPrecisions].names[k % kPrecisions];
  }
  [[nodiscard]] std::int32_t CodeOf(std::size_t k, std::int64_t accumulator) const noexcept {
    const std::int64_t steps =
        kTable[kFirst + k / kPrecisions].rescale(accumulator, multipliers_[k % kPrecisions]);
    return Saturate(steps + zero_point_, limits_);
  }

 private:
  MultiplierForms multipliers_[kPrecisions];
  std::int32_t zero_point_;
  Limits limits_;
};

template <class Accumulator>
constexpr bool AssertAnyAccumulator() noexcept {
  constexpr bool kSupported = kIsInt32<Accumulator> || kIsInt64<Accumulator>;
  static_assert(!AssertArrays<Accumulator>() || kSupported,
                "quantmath: use int32_t or int64_t accumulators");
  return kSupported;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
