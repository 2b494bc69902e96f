// The inputs that decide whether a way to divide gives the right 8-bit codes.
#pragma once

#include "support/common.hpp"

/// The floats within `reach` places of (k + 1/2) * scale, for k from 0 to 255.
inline std::vector<float> AroundTies(float scale, int reach) {
  std::vector<float> values;
  values.reserve(256 * static_cast<std::size_t>(2 * reach + 1));
  for (int step = -reach; step <= reach; ++step) {
    for (int k = 0; k < 256; ++k) {
      const auto bits = Reinterpret<std::uint32_t>((static_cast<float>(k) + 0.5f) * scale);
      values.push_back(Reinterpret<float>(bits + static_cast<std::uint32_t>(step)));
    }
  }
  return values;
}

/// The fractions of the scales for which a split reciprocal misses a tie. The sweeps derive them.
inline constexpr std::uint32_t kHardFractions[] = {
    0x11FFFF, 0x38FFFF, 0x3EFFFF, 0x3FFFFF, 0x47FFFE, 0x4AFFFF, 0x4DFFFF, 0x4EFFFF,
    0x53FFFF, 0x59FFFE, 0x61FFFF, 0x65FFFE, 0x66FFFD, 0x67FFFF, 0x68FFFD, 0x69FFFE,
    0x6BFFFF, 0x6FFFFE, 0x71FFFF, 0x74FFFF, 0x75FFFD, 0x7DFFFF};
