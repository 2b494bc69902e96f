// The vector paths of the resize and of the LSTM's cell, against their formulas.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

/// An output's position among the inputs, with the fraction that the runtime rounds it to.
double PositionOf(int i, int inputs, int outputs, qm::Sampling sampling, bool is_xnnpack) {
  using oracle::Single;
  const int aligned = sampling == qm::Sampling::AlignCorners && outputs > 1 ? 1 : 0;
  const double span = inputs - aligned;
  const double steps = outputs - aligned;
  const bool is_half = sampling == qm::Sampling::HalfPixel;
  double position = 0;
  if (is_xnnpack) {
    const double step = Single(span / steps);
    position = Single(Single(i * step) + (is_half ? Single(step / 2 - 0.5) : 0));
    position = std::nearbyint(position * 2048) / 2048;
  } else {
    const double step = std::floor((1024 * span + std::floor(steps / 2)) / steps);
    position = (i * step + (is_half ? std::floor(step / 2) - 512 : 0)) / 1024;
  }
  return std::clamp<double>(position, 0, inputs - 1);
}

template <class T, class Runtime>
void CheckResize(std::uint64_t seed) {
  constexpr bool kIsXnnpack = std::is_same_v<Runtime, qm::Xnnpack>;
  Random random(seed);
  for (int round = 0; round < 120; ++round) {
    const int height = random.In({1, 4});
    const int width = round % 20 == 0 ? random.In({60, 300}) : random.In({1, 7});
    // Doubling puts a quarter of the outputs on ties.
    const bool doubles = random.OneIn(2) || (!kIsXnnpack && std::is_unsigned_v<T>);
    const int rows = doubles ? 2 * height : random.In({1, 7});
    const int columns = doubles ? 2 * width : round % 20 == 0 ? 150 : random.In({1, 12});
    const auto sampling = doubles ? random.Pick({qm::Sampling::Plain, qm::Sampling::HalfPixel})
                                  : static_cast<qm::Sampling>(round % 3);
    const int channels = random.Pick({1, 3, 8, 21, 32, random.In({1, 90})});
    const int images = random.In({0, 2});
    const auto codes = random.Many(qm::BlockCount({images, height, width, channels}, 0, 1), [&] {
      constexpr qm::Limits kType = qm::LimitsOf<T>();
      return static_cast<T>(random.OneIn(8) ? random.Pick({kType.min, kType.max})
                                            : random.In(kType));
    });
    std::vector<T> expected;
    for (int i = 0; i < images * rows * columns * channels; ++i) {
      const int pixel = i / channels;
      const double y = PositionOf(pixel / columns % rows, height, rows, sampling, kIsXnnpack);
      const double x = PositionOf(pixel % columns, width, columns, sampling, kIsXnnpack);
      const auto at = [&](double row, double column) {
        const int index = ((pixel / columns / rows * height + static_cast<int>(row)) * width +
                           static_cast<int>(column)) *
                              channels +
                          i % channels;
        return static_cast<double>(codes[static_cast<std::size_t>(index)]);
      };
      const auto along = [&](double row) {
        return at(row, x) + (at(row, std::ceil(x)) - at(row, x)) * (x - std::floor(x));
      };
      const double value = along(y) + (along(std::ceil(y)) - along(y)) * (y - std::floor(y));
      expected.push_back(static_cast<T>(kIsXnnpack ? std::floor(value + 0.5) : std::round(value)));
    }
    const Guarded out{std::vector<T>(expected.size())};
    qm::ops::ResizeBilinear<T, Runtime>({height, width}, {rows, columns}, sampling)
        .Apply(Guarded(codes), out, channels);
    INPUTS(height, width, rows, columns, sampling, channels);
    REQUIRE_SAME(out, expected);
  }
}

}  // namespace

TEST_CASE("A resize is the exact blend of four codes, rounded once") {
  CheckResize<std::int8_t, qm::TfLite>(231);
  CheckResize<std::uint8_t, qm::TfLite>(232);
  CheckResize<std::int16_t, qm::TfLite>(233);
  CheckResize<std::int8_t, qm::Xnnpack>(234);
  CheckResize<std::uint8_t, qm::Xnnpack>(235);
}

TEST_CASE("An LSTM's cell follows its formula for any sums, in every lane") {
  constexpr qm::Limits kShort{INT16_MIN, INT16_MAX};
  Random random(236);
  for (int round = 0; round < 210; ++round) {
    const int bits = 9 + round % 7;
    // The first rounds give each gate and the cell a dense sample of the 16-bit numbers.
    const std::size_t units = round < 7 ? 4096 : random.Below(70);
    const float clip = round < 7 ? 0 : random.Pick({0.0f, 1e-9f, 0.7f, 10.0f, 3e38f});
    const qm::QuantizationParams output{
        random.OneIn(8) ? random.Scale(-50, 20) : random.Scale(-9, -6), random.In({-128, 127})};
    const auto sum = [&] { return random.OneIn(20) ? random.Accumulator() : random.In(kShort); };
    const Guarded from_input(random.Many(4 * units, sum));
    const Guarded from_hidden(random.Many(4 * units, [&] { return random.OneIn(4) ? sum() : 0; }));
    const auto before = random.Many(units, [&] { return static_cast<std::int16_t>(sum()); });
    const auto limit =
        static_cast<std::int32_t>(std::min(std::ldexp(static_cast<double>(clip), bits), 32767.0));
    std::vector<std::int16_t> expected_cell;
    std::vector<std::int8_t> expected_hidden;
    for (std::size_t unit = 0; unit < units; ++unit) {
      const auto gate = [&](std::size_t which) -> std::int32_t {
        const std::size_t i = which * units + unit;
        const std::int32_t x = oracle::Clamp(
            std::int64_t{oracle::Clamp(from_input.data()[i], kShort)} + from_hidden.data()[i],
            kShort);
        return which == 2 ? qm::fixed::Tanh<std::int16_t>(x, 3)
                          : qm::fixed::Logistic<std::int16_t>(x, 3);
      };
      const std::int32_t cell =
          oracle::Clamp(std::llround(std::ldexp(gate(1) * before[unit], -15)) +
                            std::llround(std::ldexp(gate(0) * gate(2), bits - 30)),
                        limit > 0 ? qm::Limits{-limit, limit} : kShort);
      expected_cell.push_back(static_cast<std::int16_t>(cell));
      expected_hidden.push_back(static_cast<std::int8_t>(oracle::Requantize(
          std::int64_t{gate(3)} * qm::fixed::Tanh<std::int16_t>(cell, 15 - bits),
          oracle::Multiplier(oracle::Single(0x1p-30 / static_cast<double>(output.scale))),
          output.zero_point, qm::kDoubleRounding, {-128, 127})));
    }
    const Guarded cell(before);
    const Guarded hidden{std::vector<std::int8_t>(units)};
    qm::ops::LstmCell(std::ldexp(1.0f, -bits), clip, output)
        .Apply(from_input, from_hidden, cell, hidden);
    INPUTS(round, bits, clip, output, before);
    REQUIRE_SAME(cell, expected_cell);
    REQUIRE_SAME(hidden, expected_hidden);
  }
}
