// The operators of two inputs against wider arithmetic, and broadcasting against expanded arrays.
#include <cmath>
#include <numeric>

#include "support/byte_shortcuts.hpp"
#include "support/guarded.hpp"
#include "support/operators.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace ops = qm::ops;
using Shape = std::vector<std::size_t>;

namespace {

enum class Kind { Add, Subtract, SquaredDifference, Multiply, PRelu };

struct Case {
  qm::QuantizationParams a, b, out;
  qm::Precision precision;
  qm::Limits limits;
};

/// TFLite's formula for each kind, from the C library and 64-bit integers.
class Oracle {
 public:
  Oracle(Kind kind, const Case& given, bool is_short) : kind_(kind), given_(given) {
    const auto pair = [&](double real) {
      return oracle::Multiplier(given.precision == qm::Precision::Float ? oracle::Single(real)
                                                                        : real);
    };
    const auto a = static_cast<double>(given.a.scale);
    const auto b = static_cast<double>(given.b.scale);
    const auto out = static_cast<double>(given.out.scale);
    const double twice = 2 * std::max(a, b);
    lift_ = kind == Kind::SquaredDifference ? 1 << 7 : is_short ? 1 << 15 : 1 << 20;
    if (kind == Kind::Multiply || kind == Kind::PRelu) {
      a_ = pair(a / out);
      out_ = pair((given.precision == qm::Precision::Double ? a * b : oracle::Single(a * b)) / out);
    } else {
      a_ = pair(a / twice);
      b_ = pair(b / twice);
      out_ = pair(kind == Kind::SquaredDifference ? twice * twice / (0x1p14 * out)
                                                  : twice / (lift_ * out));
    }
  }

  std::int32_t operator()(std::int64_t a, std::int64_t b) const {
    a -= given_.a.zero_point;
    b -= given_.b.zero_point;
    if (kind_ == Kind::PRelu && a >= 0) return Finish(a, a_);
    if (kind_ == Kind::PRelu || kind_ == Kind::Multiply) return Finish(a * b, out_);
    a = oracle::Rescale(a * lift_, a_, qm::kDoubleRounding);
    b = oracle::Rescale(b * lift_, b_, qm::kDoubleRounding);
    return Finish(kind_ == Kind::Add        ? a + b
                  : kind_ == Kind::Subtract ? a - b
                                            : (a - b) * (a - b),
                  out_);
  }

 private:
  [[nodiscard]] std::int32_t Finish(std::int64_t x, qm::FixedPointMultiplier pair) const {
    return oracle::Requantize(x, pair, given_.out.zero_point, qm::kDoubleRounding, given_.limits);
  }

  Kind kind_;
  Case given_;
  std::int32_t lift_;
  qm::FixedPointMultiplier a_{}, b_{}, out_{};
};

/// A quarter have only powers of two, which make ties; some have output multipliers above 1.
Case RandomCase(Random& random, Kind kind, qm::Limits type, int round) {
  const bool is_short = type.max > 255;
  const auto params = [&](float scale) {
    return qm::QuantizationParams{round % 4 == 0 ? std::exp2(std::floor(std::log2(scale))) : scale,
                                  is_short          ? 0
                                  : random.OneIn(4) ? random.Pick({type.min, type.max})
                                                    : random.In(type)};
  };
  const qm::QuantizationParams a = params(random.Scale(-7, -3));
  const qm::QuantizationParams b = params(round % 7 == 1   ? a.scale
                                          : round % 7 == 2 ? random.Scale(-45, 0)
                                                           : random.Scale(-7, -3));
  const float larger = std::max(a.scale, b.scale);
  const float reach = is_short ? 8192 : 32;
  const float natural = kind == Kind::Multiply            ? a.scale * b.scale * reach
                        : kind == Kind::SquaredDifference ? larger * larger * reach
                        : kind == Kind::PRelu             ? a.scale
                                                          : larger;
  const qm::QuantizationParams out =
      params(natural * (round % 6 == 5 ? random.Scale(-22, -6) : random.Scale(-1, 1)));
  const auto precision =
      kind == Kind::SquaredDifference
          ? qm::Precision::Double
          : random.Pick({qm::Precision::Double, qm::Precision::Mixed, qm::Precision::Float});
  return {a, b, out, precision, round % 3 == 0 ? random.LimitsIn(type) : type};
}

template <class Operator>
Operator Make(const Case& given) {
  if constexpr (std::is_same_v<Operator, ops::SquaredDifference<std::int8_t>>) {
    return {given.a, given.b, given.out, given.limits};
  } else {
    return {given.a, given.b, given.out, given.precision, given.limits};
  }
}

template <class T>
std::vector<T> RandomCodes(Random& random, std::size_t count) {
  constexpr qm::Limits kType = qm::LimitsOf<T>();
  return random.Many(count, [&] {
    return static_cast<T>(random.OneIn(16) ? random.Pick({kType.min, kType.max})
                                           : random.In(kType));
  });
}

/// All pairs of 8-bit codes, and as many of 16-bit ones.
template <template <class...> class Operator, class T>
void CheckOperator(Kind kind) {
  Random random(200 + static_cast<unsigned>(kind));
  std::vector<T> a = RandomCodes<T>(random, 65536);
  std::vector<T> b = RandomCodes<T>(random, 65536);
  for (std::size_t i = 0; sizeof(T) == 1 && i < a.size(); ++i) {
    a[i] = static_cast<T>(i);
    b[i] = static_cast<T>(i / 256 + i * 37);
  }
  for (int round = 0; round < 24; ++round) {
    const Case given = RandomCase(random, kind, qm::LimitsOf<T>(), round);
    INPUTS(kind, given.a, given.b, given.out, given.precision, given.limits, a, b);
    const auto op = Make<Operator<T>>(given);
    auto expected = AsCodes<T>(Called(Oracle(kind, given, sizeof(T) == 2), a, b));
    REQUIRE_SAME(Called(op, a, b), expected);
    REQUIRE_SAME(Applied(op, a, b), expected);
    if (round != 3 && round != 4) continue;  // One for each shortcut of the additions.
    std::vector<T> in_place = b;
    op.Apply(a, in_place, in_place);
    REQUIRE_SAME(in_place, expected);
    expected.resize(kLongest);
    CheckEveryLength(std::vector<T>(a.begin(), a.begin() + kLongest), expected,
                     [&](auto in, auto out) { op.Apply(in, qm::Span(b.data(), in.size()), out); });
  }
}

std::size_t CountOf(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

template <class T>
std::vector<T> Expanded(const std::vector<T>& codes, const Shape& shape, const Shape& whole) {
  std::vector<T> expanded(CountOf(whole));
  for (std::size_t i = 0; i < expanded.size(); ++i) {
    std::size_t rest = i;
    std::size_t source = 0;
    std::size_t stride = 1;
    for (std::size_t back = 1; back <= shape.size(); ++back) {
      source += rest % whole[whole.size() - back] % shape[shape.size() - back] * stride;
      rest /= whole[whole.size() - back];
      stride *= shape[shape.size() - back];
    }
    expanded[i] = codes[source];
  }
  return expanded;
}

/// Each axis belongs to both inputs or to one, in every combination; leading ones are dropped at
/// random.
template <class T>
void CheckBroadcasts(Random& random, const Shape& whole) {
  const ops::Subtract<T> op({0.5f, 0}, {0.3f, 0}, {0.7f, 0});
  const auto combinations = static_cast<int>(std::lround(std::pow(3, whole.size())));
  for (int combination = 0; combination < combinations; ++combination) {
    Shape shapes[] = {whole, whole};
    int choices = combination;
    for (std::size_t axis = 0; axis < whole.size(); ++axis, choices /= 3) {
      if (choices % 3 < 2) shapes[choices % 3][axis] = 1;
    }
    for (Shape& shape : shapes) {
      while (!shape.empty() && shape[0] == 1 && random.OneIn(2)) shape.erase(shape.begin());
    }
    INPUTS(shapes[0], shapes[1]);
    const Guarded a(RandomCodes<T>(random, CountOf(shapes[0])));
    const Guarded b(RandomCodes<T>(random, CountOf(shapes[1])));
    const std::vector<T> expected =
        Called(op, Expanded(a.Copy(), shapes[0], whole), Expanded(b.Copy(), shapes[1], whole));
    const Guarded out(std::vector<T>(expected.size()));
    op.Apply(a, shapes[0], b, shapes[1], out);
    REQUIRE_SAME(out, expected);
    if (a.size() != out.size()) continue;
    op.Apply(a, shapes[0], b, shapes[1], a);
    REQUIRE_SAME(a, expected);
  }
}

}  // namespace

TEST_CASE("Add and Subtract follow TFLite's formula") {
  CheckOperator<ops::Add, std::int8_t>(Kind::Add);
  CheckOperator<ops::Add, std::uint8_t>(Kind::Add);
  CheckOperator<ops::Add, std::int16_t>(Kind::Add);
  CheckOperator<ops::Subtract, std::int8_t>(Kind::Subtract);
  CheckOperator<ops::Subtract, std::uint8_t>(Kind::Subtract);
  CheckOperator<ops::Subtract, std::int16_t>(Kind::Subtract);
  CheckOperator<ops::SquaredDifference, std::int8_t>(Kind::SquaredDifference);
}

TEST_CASE("Multiply and PRelu follow TFLite's formula") {
  CheckOperator<ops::Multiply, std::int8_t>(Kind::Multiply);
  CheckOperator<ops::Multiply, std::uint8_t>(Kind::Multiply);
  CheckOperator<ops::Multiply, std::int16_t>(Kind::Multiply);
  CheckOperator<ops::PRelu, std::int8_t>(Kind::PRelu);
  CheckOperator<ops::PRelu, std::uint8_t>(Kind::PRelu);
}

TEST_CASE("The shortcuts for 8-bit codes equal the definitions") { CheckByteShortcuts(45); }

TEST_CASE("Broadcasting gives what expanded arrays do") {
  Random random(210);
  for (const Shape& whole : {Shape{}, Shape{1}, Shape{3300}, Shape{3, 1537}, Shape{5, 768},
                             Shape{2, 100, 33}, Shape{2, 900, 2}, Shape{3, 1, 4, 1},
                             Shape{2, 3, 2, 4, 5}, Shape{2, 0, 3}, Shape{2, 3, 1600}}) {
    CheckBroadcasts<std::int8_t>(random, whole);
    CheckBroadcasts<std::int16_t>(random, whole);
  }
}

TEST_CASE("An absurd multiplier saturates every product but 0") {
  // The first is from a published model. With the second, the quotient overflows a float.
  for (const float scale : {2.972124e-35f, 0x1p-149f}) {
    const qm::ops::Multiply<std::uint8_t> multiply({0.023529412f, 0}, {0.00390625f, 7}, {scale, 3});
    CHECK((multiply(1, 8) == 255 && multiply(0, 9) == 3 && multiply(1, 6) == 0));
    std::vector<std::uint8_t> codes(100, 8);
    codes[50] = 7;
    multiply.Apply(codes, codes, codes);
    CHECK((codes[0] == 255 && codes[50] == 3));
  }
  const qm::ops::Multiply<std::int16_t> wide({1e30f, 0}, {1e30f, 0}, {1, 0});
  CHECK((wide(-32768, -32768) == 32767 && wide(-1, 1) == -32768));
}
