// TOSA's RESCALE and reciprocal_scale, against the specification's arithmetic.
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

TEST_CASE("RESCALE refuses what the specification forbids") {
  const std::vector<std::int16_t> in(4, 8);
  std::vector<std::uint16_t> out(4, 7);
  const auto check = [&](const char* text, qm::ErrorCode code, std::int64_t from, std::int64_t to,
                         const std::vector<Scale>& scales, Mode mode) {
    CHECK_REFUSED(text, qm::tosa::Rescale(in, out, from, to, scales, mode));
    CHECK(qm::tosa::ValidateRescale<std::int16_t, std::uint16_t>(from, to, scales, mode) == code);
  };
  check("input_zero_point is 1; for int16", qm::ErrorCode::BadZeroPoint, 1, 0, {{1, 2}},
        Mode::SingleRound);
  check("input_zero_point is 32768", qm::ErrorCode::BadZeroPoint, 32768, 0, {{1, 2}},
        Mode::SingleRound);
  check("0 or 32768", qm::ErrorCode::BadZeroPoint, 0, 128, {{1, 2}}, Mode::SingleRound);
  check("output_zero_point is 4294967296", qm::ErrorCode::BadZeroPoint, 0, std::int64_t{1} << 32,
        {{1, 2}}, Mode::SingleRound);
  check("multiplier of channel 1 is 32768", qm::ErrorCode::BadMultiplier, 0, 0,
        {{1, 2}, {32768, 2}}, Mode::Scale16);
  check("right_shift of channel 0 is 63", qm::ErrorCode::BadMultiplier, 0, 0, {{1, 63}},
        Mode::DoubleRound);
  check("mode is 3", qm::ErrorCode::BadType, 0, 0, {{1, 2}}, static_cast<Mode>(3));
  check("multiple of the 3 scales", qm::ErrorCode::Ok, 0, 0, {{1, 2}, {1, 2}, {1, 2}},
        Mode::Scale16);
  check("multiple of the 0 scales", qm::ErrorCode::Ok, 0, 0, {}, Mode::Scale16);
  CHECK(qm::tosa::ValidateRescale<std::int8_t, std::uint8_t>(0, 256, {1, 2}, Mode::Scale16) ==
        qm::ErrorCode::BadZeroPoint);
  CHECK(out == std::vector<std::uint16_t>(4, 7));
  qm::tosa::Rescale(in, out, 0, 32768, {1, 2}, Mode::Scale16);
  CHECK(out == std::vector<std::uint16_t>(4, 32770));
}

TEST_CASE("ReciprocalScale is just above 1 / n") {
  static_assert(qm::tosa::ReciprocalScale(3).multiplier == 1431655766 &&
                qm::tosa::ReciprocalScale(3).right_shift == 32);
  for (int bits = 0; bits <= 32; ++bits) {
    for (int step = -3; step <= 3; ++step) {
      const auto n = static_cast<std::uint32_t>((std::int64_t{1} << bits) + step);
      INPUTS(n);
      const bool refused = n == 0 || n == 0x40000001 || n == 0x80000001 || n == 0x80000002;
      REQUIRE_SAME(qm::tosa::ValidateReciprocalScale(n),
                   refused ? qm::ErrorCode::BadMultiplier : qm::ErrorCode::Ok);
      if (refused) {
        CHECK_REFUSED("n is ", qm::tosa::ReciprocalScale(n));
        continue;
      }
      const Scale scale = qm::tosa::ReciprocalScale(n);
      const int k = static_cast<int>(std::ceil(std::log2(static_cast<double>(n))));
      const std::int64_t rest =
          (((std::int64_t{1} << 30) + 1) << k) - std::int64_t{scale.multiplier} * n;
      INPUTS(scale);
      REQUIRE_HOLDS(scale.right_shift == 30 + k && rest >= 0 && rest < n);
    }
  }
}
