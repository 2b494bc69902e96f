// The fast path that estimates ADD and SUB on 8-bit codes, where its error is greatest.
#include "support/operators.hpp"
#include "support/report.hpp"

namespace {

struct HardSum {
  std::int32_t a;
  qm::QuantizationParams a_params;
  std::int32_t b;
  qm::QuantizationParams b_params, out;
};

/// Fills whole registers with the one pair, so that no neighbour sends it to the general path.
/// Codes of uint8 are those of int8, 128 higher.
template <template <class...> class Operator, class T>
void CheckHardSumAs(const HardSum& hard) {
  constexpr std::int32_t kRaised = std::is_signed_v<T> ? 0 : 128;
  const auto raised = [](qm::QuantizationParams params) {
    return qm::QuantizationParams{params.scale, params.zero_point + kRaised};
  };
  const Operator<T> op(raised(hard.a_params), raised(hard.b_params), raised(hard.out));
  const std::vector a(1024, static_cast<T>(hard.a + kRaised));
  const std::vector b(1024, static_cast<T>(hard.b + kRaised));
  INPUTS(hard.a_params, hard.b_params, hard.out, a, b);
  REQUIRE_SAME(Applied(op, a, b), Called(op, a, b));
}

template <template <class...> class Operator>
void CheckHardSum(const HardSum& hard) {
  CheckHardSumAs<Operator, std::int8_t>(hard);
  CheckHardSumAs<Operator, std::uint8_t>(hard);
}

}  // namespace

// About one set of parameters in some thousands has such a pair, so random tests miss them. These
// were found by narrowing the range of estimates that need the fallback, at one end or the other,
// until a search over all pairs of codes gave a wrong one.
TEST_CASE("A sum whose estimate is furthest above it goes to the general path") {
  using qm::ops::Add, qm::ops::Subtract;
  CheckHardSum<Add>(
      {112, {0x1.334aaap-4f, 112}, 114, {0x1.b312f8p-5f, 16}, {0x1.c1ff62p-6f, -107}});
  CheckHardSum<Add>(
      {117, {0x1.77d748p-4f, 59}, -122, {0x1.36ceaep-5f, -58}, {0x1.53de8ep-6f, -63}});
  CheckHardSum<Subtract>(
      {-103, {0x1.aeaaeep-4f, 19}, -122, {0x1.d20828p-4f, -34}, {0x1.3ad486p-6f, 95}});
  CheckHardSum<Subtract>(
      {91, {0x1.dccb1ap-4f, 31}, 118, {0x1.41a18p-5f, -61}, {0x1.64b864p-4f, 16}});
}

TEST_CASE("A sum whose estimate is furthest below it goes to the general path") {
  using qm::ops::Add, qm::ops::Subtract;
  CheckHardSum<Add>(
      {115, {0x1.eaf3b2p-5f, -101}, 125, {0x1.50af68p-5f, 70}, {0x1.c69c5p-3f, -109}});
  CheckHardSum<Add>(
      {121, {0x1.e1656ep-4f, 40}, 105, {0x1.c1711cp-4f, 107}, {0x1.b9ac08p-5f, -126}});
  CheckHardSum<Subtract>(
      {-94, {0x1.3201cp-5f, -97}, 120, {0x1.2a3a9p-4f, -33}, {0x1.bd0648p-4f, 81}});
  CheckHardSum<Subtract>(
      {127, {0x1.8c5f7cp-4f, 79}, -125, {0x1.d5c528p-4f, -109}, {0x1.af94bp-4f, 47}});
}
