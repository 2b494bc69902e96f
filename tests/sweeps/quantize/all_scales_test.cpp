// Around every tie of an 8-bit code, for all 2^23 fractions of a scale. This is the proof of
// SplitReciprocal.
#include "support/ties.hpp"

namespace {

constexpr std::uint32_t kFractions = 1 << 23;

/// -1, 0 or 1 for a quotient below, on or above the tie that element i of AroundTies is near.
int SideOfTie(float quotient, std::size_t i) {
  const float tie = static_cast<float>(i % 256) + 0.5f;
  return (quotient > tie ? 1 : 0) - (quotient < tie ? 1 : 0);
}

}  // namespace

TEST_CASE("All scales: the vector path rounds as division does") {
  std::vector<std::uint8_t> away(1280);
  std::vector<std::uint8_t> even(1280);
  for (std::uint32_t fraction = 0; fraction < kFractions; ++fraction) {
    const auto scale = Reinterpret<float>(0x3C000000 + fraction);
    const std::vector<float> values = AroundTies(scale, 2);
    qm::Quantize(values, away, {scale, 0}, qm::kArmNN);
    qm::Quantize(values, even, {scale, 0}, qm::kOnnx);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const int side = SideOfTie(values[i] / scale, i);
      const auto k = static_cast<int>(i % 256);
      if (away[i] != std::min(k + (side >= 0 ? 1 : 0), 255) ||
          even[i] != std::min(k + (side + k % 2 > 0 ? 1 : 0), 255)) {
        FAIL("fraction " << fraction << ", element " << i);
      }
    }
  }
  SUCCEED();
}

TEST_CASE("All scales: negative ones, and the formulas that multiply") {
  const auto check = [](const std::vector<float>& values, float scale, auto convention) {
    std::vector<std::int8_t> codes(values.size());
    qm::QuantizeBlocked(values, codes, {values.size()}, 0, values.size(), -scale, 127, convention);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (codes[i] != qm::Quantize<std::int8_t>(-values[i], scale, 127, convention))
        FAIL("scale " << Bits(scale) << ", element " << i);
    }
  };
  for (std::uint32_t fraction = 0; fraction < kFractions; ++fraction) {
    const auto scale = Reinterpret<float>(0x3C000000 + fraction);
    const std::vector<float> values = AroundTies(scale, 1);
    check(values, scale, qm::kOnnx);
    check(values, scale, qm::kTfLiteConverter);
    check(values, scale, qm::kPyTorchDecomposed);
  }
  SUCCEED();
}

#if defined(QUANTMATH_DETAIL_AVX2) || (defined(QUANTMATH_DETAIL_NEON) && defined(__aarch64__))
TEST_CASE("All scales: the hard fractions are those that the quick tests use") {
  namespace detail = qm::detail;
  std::vector<std::uint32_t> hard;
  for (std::uint32_t fraction = 0; fraction < kFractions; ++fraction) {
    const auto scale = Reinterpret<float>(0x3F800000 + fraction);
    const detail::vectors::SplitReciprocal divide(detail::Splat(scale));
    const std::vector<float> values = AroundTies(scale, 2);
    bool misses = false;
    for (std::size_t i = 0; i < values.size(); i += detail::kLanes) {
      const detail::F32 quotients = divide(detail::LoadRegister<detail::F32>(&values[i]));
      for (std::size_t lane = 0; lane < detail::kLanes; ++lane) {
        misses |=
            SideOfTie(quotients[lane], i + lane) != SideOfTie(values[i + lane] / scale, i + lane);
      }
    }
    if (misses) hard.push_back(fraction);
  }
  CHECK(hard == std::vector(std::begin(kHardFractions), std::end(kHardFractions)));
}
#endif
