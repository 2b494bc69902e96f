// XNNPACK's and ONNX Runtime's operators: Apply against the definition on every code or pair, and
// the definition against the formula in wider arithmetic.
#include "support/guarded.hpp"
#include "support/operators.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

double Wide(float value) { return static_cast<double>(value); }

/// Round decimal scales and powers of two give many ties.
template <class T>
qm::QuantizationParams TieRichParams(Random& random, qm::Limits exponents = {-7, -3}) {
  return {random.OneIn(3) ? static_cast<float>(random.In({1, 12})) / 100
                          : random.Scale(exponents.min, exponents.max),
          random.In(qm::LimitsOf<T>())};
}

/// formula(a, b) is the code before the limits.
template <class T, class Operator, class Formula>
void CheckOnEveryPair(Random& random, const Operator& op, qm::Limits limits, Formula formula) {
  static const EveryPair<T> pairs;
  const auto applied = Applied(op, pairs.first, pairs.second);
  REQUIRE_SAME(applied, Called(op, pairs.first, pairs.second));
  for (std::size_t i = random.Below(23); i < applied.size(); i += 23) {
    const double code = formula(pairs.first[i], pairs.second[i]);
    INPUTS(pairs.first[i], pairs.second[i]);
    REQUIRE_SAME(applied[i], static_cast<T>(std::clamp<double>(code, limits.min, limits.max)));
  }
  const std::size_t count = random.Below(100);
  const Guarded a(random.Many(count, [&] { return static_cast<T>(random.Word()); }));
  const Guarded b(random.Many(count, [&] { return static_cast<T>(random.Word()); }));
  const auto expected = Called(op, a.Copy(), b.Copy());
  op.Apply(a, b, a);
  REQUIRE_SAME(a, expected);
}

template <class T>
std::vector<T> SoftmaxByFormula(const std::vector<T>& codes, std::size_t length, double scale,
                                qm::QuantizationParams output, bool is_onnx) {
  using oracle::Single;
  const double headroom = Single(std::log(Single(0x1.FFFFFEp127 / static_cast<double>(length))));
  std::vector<T> results;
  for (const T* row = codes.data(); row != codes.data() + codes.size(); row += length) {
    const T greatest = *std::max_element(row, row + length);
    std::vector<double> exponentials;
    double sum = 0;
    for (std::size_t i = 0; i < length; ++i) {
      const double d = row[i] - greatest;
      exponentials.push_back(
          Single(std::exp(is_onnx ? (d + (headroom - 5) / scale) * scale : Single(d * scale))));
      sum = Single(sum + exponentials.back());
    }
    for (const double e : exponentials) {
      const double share = Single(e * Single(256 / sum));
      const double steps =
          is_onnx
              ? std::nearbyint(Single(Single(e * std::floor(Single(1 / Wide(output.scale)))) / sum))
          : std::is_signed_v<T> ? std::round(share)
                                : std::floor(Single(share + 0.5));
      results.push_back(
          static_cast<T>(std::min<double>(steps + output.zero_point, qm::LimitsOf<T>().max)));
    }
  }
  return results;
}

}  // namespace

TEMPLATE_TEST_CASE("XNNPACK's and ONNX Runtime's sums and products", "", std::int8_t,
                   std::uint8_t) {
  using oracle::Single;
  using T = TestType;
  Random random(222);
  for (int round = 0; round < 8; ++round) {
    // The first rounds are at the ends of XNNPACK's domain.
    const auto a = TieRichParams<T>(random);
    auto b = TieRichParams<T>(random);
    auto out = TieRichParams<T>(random);
    if (round < 2) b.scale = a.scale;
    if (round < 2) out.scale = round == 0 ? Nudged(a.scale / 256, 1) : a.scale * 1024;
    const qm::Limits limits = random.LimitsIn(qm::LimitsOf<T>());
    INPUTS(a, b, out, limits);
    const double r1 = Single(Wide(a.scale) / Wide(out.scale));
    const double r2 = Single(Wide(b.scale) / Wide(out.scale));
    const double unit = std::exp2(20 - std::logb(std::max(r1, r2)));
    const auto weighted = [&](double sign) {
      return [&, sign](double x, double y) {
        const double sum = (x - a.zero_point) * std::nearbyint(r1 * unit) +
                           sign * (y - b.zero_point) * std::nearbyint(r2 * unit);
        return std::floor(sum / unit + 0.5) + out.zero_point;
      };
    };
    CheckOnEveryPair<T>(random, qm::ops::Add<T, qm::Xnnpack>(a, b, out, limits), limits,
                        weighted(1));
    CheckOnEveryPair<T>(random, qm::ops::Subtract<T, qm::Xnnpack>(a, b, out, limits), limits,
                        weighted(-1));

    if (round == 2) out.scale *= 0x1p-30f;  // Sums beyond int32_t.
    const auto fused = [](double x, double y, double z) {
      return Wide(std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)));
    };
    const double f1 = Single(Wide(a.scale) / Wide(out.scale));
    const double f2 = Single(Wide(b.scale) / Wide(out.scale));
    const double offset =
        Single(out.zero_point - fused(f1, a.zero_point, Single(f2 * b.zero_point)));
    CheckOnEveryPair<T>(
        random, qm::ops::Add<T, qm::Onnx>(a, b, out, limits), limits,
        [&](double x, double y) { return std::nearbyint(fused(x, f1, fused(y, f2, offset))); });

    out.scale = a.scale * b.scale * (round == 0 ? 1.0f / 255 : random.Pick({2.0f, 12.0f, 77.7f}));
    const auto steps = [&](double x, double y) {
      const double real = Single(Single(Wide(a.scale) * Wide(b.scale)) / Wide(out.scale));
      return Single((x - a.zero_point) * (y - b.zero_point) * real);
    };
    CheckOnEveryPair<T>(
        random, qm::ops::Multiply<T, qm::Xnnpack>(a, b, out, limits), limits,
        [&](double x, double y) { return std::nearbyint(steps(x, y)) + out.zero_point; });
    if (round == 0) out.scale *= 0x1p-20f;
    CheckOnEveryPair<T>(
        random, qm::ops::Multiply<T, qm::Onnx>(a, b, out, limits), limits,
        [&](double x, double y) { return std::nearbyint(Single(steps(x, y) + out.zero_point)); });
  }
}

TEST_CASE("QLinearAdd swaps its inputs exactly when the first is repeated along the rows") {
  using Codes = std::vector<std::int8_t>;
  using Lengths = std::vector<int>;
  static const EveryPair<std::int8_t> pairs;
  const qm::QuantizationParams a{0.03f, 5};
  const qm::QuantizationParams b{0.07f, -9};
  const qm::ops::Add<std::int8_t, qm::Onnx> add(a, b, {0.1f, 3});
  const Codes plain = Applied(add, pairs.first, pairs.second);
  const Codes swapped =
      Applied(qm::ops::Add<std::int8_t, qm::Onnx>(b, a, {0.1f, 3}), pairs.second, pairs.first);
  const std::size_t i = FirstDifference(plain, swapped);
  REQUIRE(i != kNone);
  const auto check = [&](const Lengths& a_shape, const Lengths& b_shape, std::size_t count,
                         bool swaps) {
    const auto filled = [](const Lengths& shape, std::int8_t code) {
      std::size_t size = 1;
      for (const int length : shape) size *= static_cast<std::size_t>(length);
      return Codes(size, code);
    };
    Codes out(count);
    add.Apply(filled(a_shape, pairs.first[i]), a_shape, filled(b_shape, pairs.second[i]), b_shape,
              out);
    INPUTS(a_shape, b_shape);
    REQUIRE_SAME(out, Codes(count, swaps ? swapped[i] : plain[i]));
  };
  check({40}, {40}, 40, false);
  check({40}, {}, 40, false);
  check({1, 40, 1}, {2, 40, 1}, 80, false);
  check({}, {40}, 40, true);
  check({2, 1, 1}, {2, 40, 1}, 80, true);
  check({1}, {1}, 1, true);
}

TEMPLATE_TEST_CASE("Conversions by runtime, at every length", "", std::int8_t, std::uint8_t) {
  using T = TestType;
  Random random(223);
  for (int round = 0; round < 300; ++round) {
    const auto to = TieRichParams<T>(random);
    auto from = TieRichParams<T>(random);
    if (round % 4 == 0) from.scale = to.scale * random.Pick({128.0f, 0x1p-8f, 127.999f, 2.5f});
    const qm::Limits limits = random.LimitsIn(qm::LimitsOf<T>());
    std::vector<T> codes = EveryCode<T>();
    while (codes.size() < kLongest) codes.push_back(static_cast<T>(random.Word()));
    const double multiplier =
        std::nearbyint(256 * oracle::Single(Wide(from.scale) / Wide(to.scale)));
    std::vector<T> by_xnnpack;
    std::vector<T> by_onnx;
    for (const T code : codes) {
      const double steps = std::floor((code - from.zero_point) * multiplier / 256 + 0.5);
      by_xnnpack.push_back(
          static_cast<T>(oracle::Clamp(std::llrint(steps) + to.zero_point, limits)));
      by_onnx.push_back(
          static_cast<T>(oracle::Quantize(oracle::Dequantize(code, from), to, qm::kOnnx, limits)));
    }
    INPUTS(from, to, limits);
    const auto check = [&](const std::vector<T>& expected, auto runtime) {
      const auto call = [&](auto in, auto out) {
        qm::ConvertQuantized(in, out, from, to, runtime, limits);
      };
      if (round < 3) CheckEveryLength(codes, expected, call);
      std::vector<T> in_place = codes;
      call(qm::Span(in_place), qm::Span(in_place));
      REQUIRE_SAME(in_place, expected);
    };
    check(by_xnnpack, qm::kXnnpack);
    check(by_onnx, qm::kOnnx);
  }
}

TEST_CASE("A conversion to int32_t keeps every bit, and saturates") {
  Random random(224);
  for (int round = 0; round < 300; ++round) {
    const qm::QuantizationParams from{random.Scale(-12, 16), random.In({0, 65535})};
    const qm::QuantizationParams to{random.Scale(), random.Accumulator()};
    const auto codes =
        random.Many(random.Below(90), [&] { return static_cast<std::uint16_t>(random.Word()); });
    std::vector<std::int32_t> expected;
    for (const std::uint16_t code : codes)
      expected.push_back(oracle::Requantize(
          code - from.zero_point, oracle::Multiplier(Wide(from.scale) / Wide(to.scale)),
          to.zero_point, qm::kDoubleRounding, {INT32_MIN, INT32_MAX}));
    std::vector<std::int32_t> wide(codes.size());
    qm::ConvertQuantized(codes, wide, from, to, qm::kTfLite);
    INPUTS(from, to, codes);
    REQUIRE_SAME(wide, expected);
  }
}

TEMPLATE_TEST_CASE("The softmaxes in float keep each row's order", "", std::int8_t, std::uint8_t) {
  using T = TestType;
  Random random(225);
  for (int round = 0; round < 200; ++round) {
    const std::size_t length = 2 + random.Below(random.OneIn(5) ? 1100 : 100);
    const float scale = random.OneIn(10) ? random.Scale(-40, 40) : random.Scale(-8, 0);
    // A few great codes, so that the shares are not all near 0.
    const qm::Limits some = random.LimitsIn(qm::LimitsOf<T>());
    const auto codes = random.Many(length * random.Below(10), [&] {
      return static_cast<T>(random.OneIn(length / 2) ? some.max : random.In(some));
    });
    const qm::QuantizationParams output{random.Pick({0x1p-8f, 1.0f / 255, 0.011f, 3.0f}),
                                        random.Pick({qm::LimitsOf<T>().min, 5})};
    INPUTS(length, scale, output, codes);
    const qm::ops::Softmax<T, T, qm::Xnnpack> softmax(scale);
    const Guarded in_place(codes);
    softmax.Apply(in_place, in_place, length);
    REQUIRE_SAME(in_place,
                 SoftmaxByFormula(codes, length, Wide(scale), softmax.OutputParams(), false));
    const Guarded apart(codes);
    qm::ops::Softmax<T, T, qm::Onnx>(scale, output, length).Apply(Guarded(codes), apart);
    REQUIRE_SAME(apart, SoftmaxByFormula(codes, length, Wide(scale), output, true));
  }
}
