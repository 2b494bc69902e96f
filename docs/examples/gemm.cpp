// A matrix multiplication whose accumulators become int8 codes without leaving their registers.
#include <algorithm>
#include <cstdio>
#include <quantmath/layer.hpp>
#include <vector>

#include "gemm_kernel.hpp"

namespace qm = quantmath;
using Epilogue = qm::Epilogue<std::int8_t, 16>;

/// The micro-kernel: one tile, from inputs to codes.
[[gnu::noinline]] void Tile(const std::int16_t* inputs, const std::int16_t* panel,
                            std::size_t depth, const Epilogue& epilogue, std::int8_t* codes,
                            std::size_t stride) {
  Multiply4x16(inputs, panel, depth, [&](const auto& sums) __attribute__((always_inline)) {
    epilogue.Store(sums, codes, stride);
  });
}

int main() {  // NOLINT(bugprone-exception-escape)
  constexpr std::size_t kRows = 8;
  constexpr std::size_t kChannels = 48;
  constexpr std::size_t kDepth = 24;
  const auto made_up = [](std::size_t i) {
    return static_cast<std::int16_t>(static_cast<int>(i * i % 251) - 125);
  };
  const auto weight = [&](std::size_t channel, std::size_t k) {
    return made_up(channel * kDepth + k + 7);
  };
  std::vector<std::int16_t> inputs(kRows * kDepth);
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = made_up(i);

  // Once for the layer: pack the weights, and prepare an epilogue for each panel.
  std::vector<std::int16_t> panels(kChannels * kDepth);
  std::vector<float> weight_scales(kChannels);
  std::vector<std::int32_t> bias(kChannels);
  for (std::size_t c = 0; c < kChannels; ++c) {
    for (std::size_t k = 0; k < kDepth; ++k)
      panels[(c / 16 * kDepth + k / 2 * 2) * 16 + c % 16 * 2 + k % 2] = weight(c, k);
    weight_scales[c] = 0.001f * static_cast<float>(c + 1);
    bias[c] = 100 * made_up(c);
  }
  std::vector<qm::FixedPointMultiplier> multipliers(kChannels);
  qm::QuantizeMultipliers(0.02f, weight_scales, 0.3f, multipliers);
  const qm::Requantizer<std::int8_t> requantizer(multipliers, bias, /*zero_point=*/-3);
  std::vector<Epilogue> epilogues;
  for (std::size_t c = 0; c < kChannels; c += 16) epilogues.emplace_back(requantizer, c);

  // For each input.
  std::vector<std::int8_t> codes(kRows * kChannels);
  for (std::size_t row = 0; row < kRows; row += 4) {
    for (std::size_t c = 0; c < kChannels; c += 16)
      Tile(&inputs[row * kDepth], &panels[c * kDepth], kDepth, epilogues[c / 16],
           &codes[row * kChannels + c], kChannels);
  }

  // The same by the definition.
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    std::int32_t sum = bias[i % kChannels];
    for (std::size_t k = 0; k < kDepth; ++k)
      sum += inputs[i / kChannels * kDepth + k] * weight(i % kChannels, k);
    if (codes[i] != std::clamp(qm::Rescale(sum, multipliers[i % kChannels]) - 3, -128, 127))
      ++wrong;
  }
  std::printf("%s: %zu of %zu codes differ from the definition\n", qm::BackendName(), wrong,
              codes.size());
  return wrong == 0 ? 0 : 1;
}
