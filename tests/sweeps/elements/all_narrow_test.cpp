// Every conversion to a narrow float, for all 2^32 floats, against a list of the format's values.
#include "support/narrow_oracle.hpp"

namespace {

constexpr std::uint32_t kPart = 1 << 14;

}  // namespace

TEMPLATE_TEST_CASE("All floats: to a narrow float", "", EVERY_FLOAT_CODE) {
  using Single = std::conditional_t<kIsPacked<TestType>, qm::Float4E2M1, TestType>;
  const oracle::Narrow format = oracle::NarrowOf(TestType{});
  std::vector<float> values(kPart);
  std::vector<std::int32_t> expected(kPart);
  auto codes = RoomFor<TestType>(kPart);
  for (const qm::Overflow overflow : {qm::Overflow::Saturate, qm::Overflow::NonFinite}) {
    if (overflow == qm::Overflow::NonFinite && format.Largest() < 100) break;  // It cannot differ.
    for (std::uint64_t first = 0; first >> 32 == 0; first += kPart) {
      for (std::uint32_t i = 0; i < kPart; ++i) {
        values[i] = Reinterpret<float>(static_cast<std::uint32_t>(first + i));
        expected[i] = format.Encode(static_cast<double>(values[i]), overflow);
        if (qm::ToNarrow<Single>(values[i], overflow).bits != expected[i])
          FAIL("bits " << first + i);
      }
      qm::Cast(values, codes, overflow);
      if (FirstDifference(codes, AsCodes<TestType>(expected)) != kNone)
        FAIL("Cast, from bits " << first);
    }
  }
  SUCCEED();
}

TEST_CASE("All floats: to a power of two") {
  for (std::uint64_t bits = 0; bits >> 32 == 0; ++bits) {
    const auto value = Reinterpret<float>(static_cast<std::uint32_t>(bits));
    int exponent = 0;
    const double fraction = 2 * std::frexp(std::fabs(static_cast<double>(value)), &exponent);
    const auto code = [&](bool goes_up) {
      return !std::isfinite(value) ? 255
             : value == 0          ? 0
                                   : std::clamp(exponent + 126 + (goes_up ? 1 : 0), 0, 255);
    };
    if (qm::ToFloat8E8M0(value, qm::ExponentRounding::Down).bits != code(false) ||
        qm::ToFloat8E8M0(value, qm::ExponentRounding::Up).bits != code(fraction > 1) ||
        qm::ToFloat8E8M0(value, qm::ExponentRounding::Nearest).bits !=
            code(std::isnormal(value) ? fraction >= 1.5 : fraction > 1)) {
      FAIL("bits " << bits);
    }
  }
  SUCCEED();
}

TEST_CASE("All floats: the root and the logarithm of ggml's quantizers") {
  for (std::uint32_t bits = 1; bits < 0x7F800000; ++bits) {
    const auto value = Reinterpret<float>(bits);
    if (qm::detail::SquareRoot(value) != std::sqrt(value)) FAIL("root of bits " << bits);
    if (std::isnormal(value) &&
        qm::detail::FloorOfRoundedLog2(value) !=
            std::floor(oracle::Single(std::log2(static_cast<double>(value)))))
      FAIL("logarithm of bits " << bits);
  }
  SUCCEED();
}
