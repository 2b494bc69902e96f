// PanelRegisters without vectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/detail/panel.hpp"
#include "quantmath/requantize/detail/tile.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace plain {

/// For 8-bit codes, and multipliers below a quarter.
template <class Code, std::size_t kChannels, class Rule>
struct PanelRegisters {
  static constexpr bool kSupports = BelowQuarterChannel<Rule>::kSupports;
  static bool Accepts(const Panel<Code, kChannels, Rule>& panel) noexcept {
    return !panel.scaling.reaches_quarter;
  }

  template <class Register, std::size_t kRows, std::size_t kColumns>
  static void Store(const Panel<Code, kChannels, Rule>& panel,
                    const Register (&sums)[kRows][kColumns], Code* codes,
                    std::size_t stride) noexcept {
    std::int32_t words[kRows][kChannels];
    std::memcpy(words, sums, sizeof(words));
    const std::int32_t zero_point = panel.zero_point[0];
    const Limits limits{panel.low[0], panel.high[0]};
    for (std::size_t c = 0; c < kChannels; ++c) {
      const BelowQuarterChannel<Rule> steps(panel.scaling.multipliers[c],
                                            panel.scaling.scalar_shifts[c], panel.bias[c],
                                            panel.scaling.scalar_most[c]);
      for (std::size_t row = 0; row < kRows; ++row)
        codes[row * stride + c] = static_cast<Code>(
            Clamp<std::int32_t>(steps(words[row][c], zero_point), limits.min, limits.max));
    }
  }
};

}  // namespace plain
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
