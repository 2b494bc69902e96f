// ChannelRegisters without vectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/kernels/operands.hpp"
#include "quantmath/scalar/merged_rescale.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace plain {

/// For 8-bit codes, and multipliers below a quarter.
template <class Rule, class Code, std::size_t kChannels>
class ChannelRegisters {
 public:
  static constexpr std::size_t kPadded = kChannels;
  static constexpr bool kServes = LeanChannel<Rule>::kServes;
  static constexpr bool Covers(FixedPointMultiplier multiplier) noexcept {
    return IsBelowQuarter(multiplier);
  }

  ChannelRegisters() = default;
  ChannelRegisters(const FixedPointMultiplier* multipliers, const std::int32_t* bias,
                   std::int32_t zero_point, Limits limits) noexcept
      : zero_point_(zero_point), limits_(limits) {
    for (std::size_t c = 0; c < kChannels; ++c) steps_[c] = {multipliers[c], bias[c]};
  }

  template <class Register, std::size_t kRows, std::size_t kColumns>
  void Store(const Register (&sums)[kRows][kColumns], Code* codes,
             std::size_t stride) const noexcept {
    std::int32_t words[kRows][kChannels];
    std::memcpy(words, sums, sizeof(words));
    for (std::size_t c = 0; c < kChannels; ++c) {
      const LeanChannel<Rule> steps = steps_[c];
      for (std::size_t row = 0; row < kRows; ++row)
        codes[row * stride + c] = static_cast<Code>(
            Clamp<std::int32_t>(steps(words[row][c], zero_point_), limits_.min, limits_.max));
    }
  }

 private:
  LeanChannel<Rule> steps_[kChannels];
  std::int32_t zero_point_;
  Limits limits_;
};

}  // namespace plain
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
