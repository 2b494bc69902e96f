// What TOSA's RESCALE refuses, and its reciprocal_scale.
#include "support/common.hpp"

using qm::tosa::Mode;
using qm::tosa::Scale;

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
