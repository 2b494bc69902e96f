// The functions Add and Multiply, against TFLite's formulas written out step by step.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

double ScaleOf(qm::QuantizationParams params) { return static_cast<double>(params.scale); }

struct OutputCase {
  const char* name;
  float ratio;  ///< To the first operand's scale; 0 for an unrelated one.
};
constexpr OutputCase kOwn{"unrelated output scale", 0};
constexpr OutputCase kNear{"similar output scale", 1.7f};
constexpr OutputCase kOutputCases[] = {
    {"tiny output scale", 0x1p-19f}, kOwn, kNear, kOwn, kNear, kOwn, kNear, kOwn, kNear, kOwn};

struct OperandCase {
  const char* name;
  bool extreme;
};
constexpr OperandCase kApart{"unrelated operand scales", false};
constexpr OperandCase kOperandCases[] = {
    {"an equal or negligible second scale", true}, kApart, kApart, kApart, kApart, kApart, kApart};

}  // namespace

TEMPLATE_TEST_CASE("Add and Multiply, also in place", "", std::int8_t, std::uint8_t) {
  constexpr qm::Limits kType = qm::LimitsOf<TestType>();
  constexpr auto kRule = qm::kDoubleRounding;
  Random random(16);
  for (std::size_t count = 0; count <= kLongest; ++count) {
    const OperandCase& operands = InTurn(kOperandCases, count);
    const OutputCase& output = InTurn(kOutputCases, count);
    CAPTURE(operands.name, output.name, count);
    const auto pa = random.Params(kType);
    auto pb = random.Params(kType);
    auto po = random.Params(kType);
    if (operands.extreme) pb.scale = random.Pick({pa.scale, 1e-20f});
    if (output.ratio != 0) po.scale = pa.scale * output.ratio;
    const qm::Limits limits = random.LimitsIn(kType);
    const auto random_codes = [&] {
      return random.Many(count, [&] { return static_cast<TestType>(random.In(kType)); });
    };
    const Guarded a(random_codes());
    const Guarded b(random_codes());
    const double common = 2 * std::max(ScaleOf(pa), ScaleOf(pb));
    const double product_scale =
        oracle::Single(oracle::Single(ScaleOf(pa) * ScaleOf(pb)) / ScaleOf(po));
    std::vector<std::int32_t> sums;
    std::vector<std::int32_t> products;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t x = a.data()[i] - pa.zero_point;
      const std::int64_t y = b.data()[i] - pb.zero_point;
      const std::int32_t sum =
          oracle::Rescale(x * (1 << 20), oracle::Multiplier(ScaleOf(pa) / common), kRule) +
          oracle::Rescale(y * (1 << 20), oracle::Multiplier(ScaleOf(pb) / common), kRule);
      sums.push_back(oracle::Requantize(sum, oracle::Multiplier(common / (0x1p20 * ScaleOf(po))),
                                        po.zero_point, kRule, limits));
      products.push_back(oracle::Requantize(x * y, oracle::Multiplier(product_scale), po.zero_point,
                                            kRule, limits));
    }
    const std::vector<TestType> b_before = b.Copy();
    INPUTS(pa, pb, po, limits, a, b_before);
    const Guarded out(a.Copy());
    qm::Add(out, b, out, pa, pb, po, limits);
    REQUIRE_SAME(out, AsCodes<TestType>(sums));
    qm::Multiply(a, b, b, pa, pb, po, limits);
    REQUIRE_SAME(b, AsCodes<TestType>(products));
  }
}
