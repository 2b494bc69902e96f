// The scale of ggml's MXFP4, which comes from a logarithm that is rounded to float.
#include <cmath>

#include "support/oracle.hpp"
#include "support/report.hpp"

TEST_CASE("MXFP4's scale steps up where the rounded logarithm does, in every binade") {
  const auto logarithm = [](float x) {
    return static_cast<int>(std::floor(oracle::Single(std::log2(static_cast<double>(x)))));
  };
  // More blocks than a register has lanes, all alike, so that none decides another's path.
  constexpr std::size_t kBlocks = 17;
  for (int exponent = -124; exponent <= 128; ++exponent) {
    const float top = std::ldexp(0x1.FFFFFEp-1f, exponent);
    float below = top;
    while (logarithm(below) == exponent) below = Nudged(below, -1);
    for (const float peak : {below, std::min(Nudged(below, 1), top), top}) {
      std::vector<qm::ggml::MXFP4> blocks(kBlocks);
      static_cast<void>(qm::ggml::Quantize(std::vector(32 * kBlocks, peak), blocks));
      std::vector<int> scales;
      for (const qm::ggml::MXFP4& block : blocks) scales.push_back(block.e);
      INPUTS(peak);
      REQUIRE_SAME(scales, std::vector(kBlocks, logarithm(peak) - 2 + 127));
    }
  }
}
