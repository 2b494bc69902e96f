// The paths that take many equal rows or blocks at once, against one row or block at a time.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;
using Ints = std::vector<std::int32_t>;

namespace {

/// Runs of about 2^exponent. In odd rounds some are unusual: all of one sign, zero, tiny or huge.
Floats Runs(Random& random, std::size_t count, std::size_t run, int exponent, int round) {
  Floats values;
  for (std::size_t i = 0; i < count; ++i) {
    const int kind = round % 2 == 0 ? 9 : random.In({0, 24});
    const int top = kind == 0 ? random.In({-140, 120}) : exponent;
    for (std::size_t j = 0; j < run; ++j) {
      const float size = kind == 1 ? 0 : random.Scale(top - 3, top);
      values.push_back(kind != 2 && (kind == 3 || random.OneIn(2)) ? -size : size);
    }
    values[i * run + random.Pick({std::size_t{0}, run - 1, random.Below(run)})] *= 4;
  }
  return values;
}

Floats RunAt(const Floats& values, std::size_t run, std::size_t i) {
  return {values.data() + i * run, values.data() + (i + 1) * run};
}

/// The exponents go through every convention's floor.
template <class Convention>
void CheckSymmetricChoice() {
  Random random(260);
  for (int round = 0; round < 160; ++round) {
    const auto run = InTurn<std::size_t>({32, 3, 8, 33, 64}, static_cast<std::size_t>(round));
    const std::size_t count = 60 + random.Below(12);
    const qm::Limits limits =
        random.Pick<qm::Limits>({{-127, 127},
                                 {-8, 7},
                                 {-32768, 32767},
                                 {-(1 << 25) - 1, (1 << 25) + 1},
                                 {std::is_same_v<Convention, qm::PyTorch> ? 0 : -1, 255}});
    const Floats values = Runs(random, count, run, round / 4 - 34, round);
    INPUTS(run, limits, values);
    const Guarded scales{Floats(count)};
    const Guarded zero_points{Ints(count, 9)};
    qm::ChooseSymmetricBlocked(Guarded(values), scales, zero_points, {values.size()}, 0, run,
                               limits, Convention{});
    for (std::size_t i = 0; i < count; ++i) {
      REQUIRE_SAME(
          qm::QuantizationParams{scales.data()[i], zero_points.data()[i]},
          qm::ChooseSymmetric(oracle::FindRange(RunAt(values, run, i)), limits, Convention{}));
    }
  }
}

template <class Code, class Convention>
void CheckBlocks() {
  Random random(261);
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  for (int round = 0; round < 120; ++round) {
    const auto block = InTurn<std::size_t>({32, 16, 64, 96, 224}, static_cast<std::size_t>(round));
    const std::size_t width =
        block * (3 + random.Below(20)) + (round % 3 == 0 ? random.Below(block) : 0);
    const std::size_t per_row = (width + block - 1) / block;
    const Floats scales = random.Many(2 * per_row, [&] {
      return random.OneIn(20) ? random.Pick({0.0f, 1e-35f, 1e30f})
                              : random.Scale() * random.Pick({1.0f, -1.0f});
    });
    const Ints zero_points = random.Many(scales.size(), [&] { return random.In(kType); });
    const qm::Limits limits = random.LimitsIn(kType);
    Floats values(2 * width);
    Ints expected(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t index = i / width * per_row + i % width / block;
      const qm::QuantizationParams params{scales[index], zero_points[index]};
      values[i] =
          random.OneIn(150)
              ? random.Value(params, kType)
              : params.scale * (static_cast<float>(random.In(kType) - params.zero_point) + 0.3f);
      expected[i] = oracle::Quantize(values[i], params, Convention{}, limits);
    }
    INPUTS(block, width, scales, zero_points, limits, values);
    const Guarded codes(RoomFor<Code>(values.size()));
    qm::QuantizeBlocked(Guarded(values), codes, {2, width}, 1, block, Guarded(scales),
                        Guarded(zero_points), Convention{}, limits);
    REQUIRE_SAME(codes, AsCodes<Code>(expected));
  }
}

template <class Code, class Convention>
void CheckDynamicRows() {
  Random random(262);
  for (int round = 0; round < 42; ++round) {
    const auto run =
        InTurn<std::size_t>({256, 257, 300, 512, 1031, 2100, 40}, static_cast<std::size_t>(round));
    const std::size_t rows = 3 + 7000 / run + random.Below(4);
    Floats values = Runs(random, rows, run, -2, round);
    // This row's NaN is left out of its range, and puts a chunk in doubt.
    const std::size_t marked = random.Below(values.size());
    values[marked] = 0;
    const Floats finite = values;
    values[marked] = NaN();
    const qm::Limits limits =
        round % 3 == 0 ? qm::Limits{qm::LimitsOf<Code>().min + 1, 100} : qm::LimitsOf<Code>();
    INPUTS(run, limits, values);
    const Guarded codes(RoomFor<Code>(values.size()));
    Floats scales(rows);
    Ints zero_points(rows);
    REQUIRE_SAME(qm::QuantizeDynamicPerRow(Guarded(values), codes, scales, zero_points, {rows, run},
                                           Convention{}, limits),
                 std::size_t{1});
    Ints expected;
    for (std::size_t row = 0; row < rows; ++row) {
      const qm::QuantizationParams params =
          qm::ChooseAsymmetric(oracle::FindRange(RunAt(finite, run, row)), limits, Convention{});
      REQUIRE_SAME(qm::QuantizationParams{scales[row], zero_points[row]}, params);
      for (const float value : RunAt(values, run, row))
        expected.push_back(oracle::Quantize(value, params, Convention{}, limits));
    }
    REQUIRE_SAME(codes, AsCodes<Code>(expected));
  }
}

}  // namespace

TEST_CASE("Many symmetric blocks get the parameters that each would alone") {
  CheckSymmetricChoice<qm::ArmNN>();
  CheckSymmetricChoice<qm::TfLite>();
  CheckSymmetricChoice<qm::PyTorch>();
  CheckSymmetricChoice<qm::TfLiteConverter>();
  CheckSymmetricChoice<qm::OrtQuantizer>();
  CheckSymmetricChoice<qm::PyTorchDecomposed>();
}

TEST_CASE("Rows of many blocks, with ties and extreme scales among them") {
  CheckBlocks<std::int8_t, qm::ArmNN>();
  CheckBlocks<std::uint8_t, qm::Xnnpack>();
  CheckBlocks<qm::Int4x2, qm::Onnx>();
}

TEST_CASE("Dynamic rows in several batches") {
  CheckDynamicRows<std::int8_t, qm::ArmNN>();
  CheckDynamicRows<std::uint8_t, qm::PyTorch>();
}

TEMPLATE_TEST_CASE("Rows in one call equal rows alone, also where a zero point is near a tie", "",
                   qm::ArmNN, qm::Onnx, qm::PyTorch, qm::TfLite, qm::OrtQuantizer,
                   qm::PyTorchDynamic, qm::Xnnpack, qm::KleidiAI, qm::TfLiteHybrid) {
  constexpr std::size_t kRows = 43;
  Random random(61);
  for (int round = 0; round < 60; ++round) {
    const std::size_t width = random.Pick<std::size_t>({2, 32, 70});
    Floats values;
    for (std::size_t row = 0; row < kRows; ++row) {
      // The range is 255 steps wide, and zero lies a few floats from halfway between two codes.
      const float step = random.Scale(-26, 8);
      const float below = static_cast<float>(random.In({0, 254})) + 0.5f +
                          std::ldexp(static_cast<float>(random.In({-3, 3})), -random.In({7, 17}));
      for (std::size_t i = 0; i < width; ++i) {
        const std::int32_t code = i < 2 ? 255 * static_cast<int>(i) : random.In({0, 255});
        values.push_back((static_cast<float>(code) - below) * step);
      }
    }
    std::vector<std::int8_t> codes(values.size());
    Floats scales(kRows);
    Ints zero_points(kRows);
    REQUIRE(qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, {kRows, width},
                                      TestType{}) == 0);
    for (std::size_t row = 0; row < kRows; ++row) {
      const qm::Span part(&values[row * width], width);
      std::vector<std::int8_t> alone(width);
      float scale[1];
      std::int32_t zero_point[1];
      (void)qm::QuantizeDynamicPerRow(part, alone, scale, zero_point, {width}, TestType{});
      INPUTS(part[0], part[1], width);
      REQUIRE_SAME(scales[row], scale[0]);
      REQUIRE_SAME(zero_points[row], zero_point[0]);
      REQUIRE_HOLDS(std::equal(alone.begin(), alone.end(), &codes[row * width]));
    }
  }
}
