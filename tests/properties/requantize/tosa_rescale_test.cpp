// TOSA's RESCALE, against the specification's arithmetic.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

using qm::tosa::Mode;
using qm::tosa::Scale;

namespace {

template <class Code>
std::int32_t AllowedZeroPoint(Random& random) {
  if (sizeof(Code) == 1) return random.In(qm::LimitsOf<Code>());
  return std::is_signed_v<Code> ? 0 : random.Pick({0, 32768});
}

template <class In, class Out>
void CheckRescale() {
  Random random(81);
  for (int round = 0; round < 200; ++round) {
    const Mode mode = random.Pick({Mode::SingleRound, Mode::DoubleRound, Mode::Scale16});
    const std::size_t channels = random.Pick({1U, 1U, 2U, 15U, 16U, 17U, 127U, 128U, 129U, 300U});
    const std::size_t count = channels * random.Below(2500 / channels + 3);
    const qm::Limits shifts = random.OneIn(2)         ? qm::Limits{2, 62}
                              : mode == Mode::Scale16 ? qm::Limits{12, 20}
                                                      : qm::Limits{33, 36};
    const Guarded scales(random.Many(channels, [&] {
      return Scale{random.Multiplier().multiplier >> (mode == Mode::Scale16 ? 16 : 0),
                   random.In(shifts)};
    }));
    const std::int32_t from = AllowedZeroPoint<In>(random);
    const std::int32_t to = AllowedZeroPoint<Out>(random);
    const Guarded in(random.Many(count, [&] { return static_cast<In>(random.Accumulator()); }));
    std::vector<Out> expected;
    for (std::size_t i = 0; i < count; ++i) {
      const Scale scale = scales.data()[i % channels];
      const std::int64_t x = std::int64_t{in.data()[i]} - from;
      const std::int64_t nudge =
          mode == Mode::DoubleRound && scale.right_shift > 31 ? (x < 0 ? -(1 << 30) : 1 << 30) : 0;
      const std::int64_t scaled = oracle::Divide(x * scale.multiplier + nudge, scale.right_shift);
      expected.push_back(static_cast<Out>(oracle::Clamp(scaled + to, qm::LimitsOf<Out>())));
    }
    const Guarded apart{std::vector<Out>(count)};
    const qm::Span out(sizeof(In) == sizeof(Out) && random.OneIn(2)
                           ? reinterpret_cast<Out*>(in.data())
                           : apart.data(),
                       count);
    const auto inputs = in.Copy();
    qm::tosa::Rescale(in, out, from, to, scales, mode);
    INPUTS(mode, from, to, scales, inputs);
    REQUIRE_SAME(out, expected);
  }
}

}  // namespace

TEST_CASE("RESCALE equals the specification at any number of channels") {
  CheckRescale<std::int32_t, std::int8_t>();
  CheckRescale<std::int32_t, std::int32_t>();
  CheckRescale<std::uint8_t, std::int8_t>();
  CheckRescale<std::uint16_t, std::int8_t>();
  CheckRescale<std::int16_t, std::uint16_t>();
}
