// Packing of 4-bit codes.
#include "support/guarded.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

TEMPLATE_TEST_CASE("Pack and Unpack follow the documented layout at every length", "", qm::Int4x2,
                   qm::UInt4x2) {
  using Byte = std::conditional_t<std::is_same_v<TestType, qm::Int4x2>, std::int8_t, std::uint8_t>;
  Random random(14);
  const auto numbers = random.Many(kLongest, [&] { return random.In(qm::LimitsOf<TestType>()); });
  CheckEveryLength(AsCodes<Byte>(numbers), AsCodes<TestType>(numbers),
                   [](auto in, auto out) { qm::Pack(in, out); });
  CheckEveryLength(AsCodes<TestType>(numbers), AsCodes<Byte>(numbers),
                   [](auto in, auto out) { qm::Unpack(in, out); });
}
