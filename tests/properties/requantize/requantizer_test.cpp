// A Requantizer writes its tile and nothing else, whatever the form of its multipliers and strides.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

constexpr std::size_t kChannels = 90;
constexpr std::int32_t kZeroPoint = -5;
constexpr qm::Limits kLimits{-100, 70};
constexpr qm::Limits kSums{-9999, 9999};
constexpr std::int8_t kUntouched = 77;

enum class Form { Single, Array, Split };

struct MultiplierCase {
  const char* name;
  Form form;
  std::size_t count;
};
constexpr MultiplierCase kSplit{"split arrays", Form::Split, kChannels};
constexpr MultiplierCase kMultiplierCases[] = {{"one for all", Form::Single, 1},
                                               {"an array of one", Form::Array, 1},
                                               {"split arrays of one", Form::Split, 1},
                                               {"an array", Form::Array, kChannels},
                                               kSplit};

struct LayerShifts {
  const char* name;
  int highest;
};
constexpr LayerShifts kLayerShifts[] = {
    {"shifts up to -2", -2}, {"shifts up to -1", -1}, {"shifts up to 0", 0}};

/// The gaps are the elements between one row and the next.
struct StrideCase {
  const char* name;
  std::size_t in_gap, out_gap;
  bool in_place;
};
constexpr StrideCase kStrideCases[] = {
    {"gapless", 0, 0, false},         {"strided input", 5, 0, false},
    {"strided output", 0, 1, false},  {"different strides", 5, 3, false},
    {"equal strides", 2, 2, false},   {"in place, gapless", 0, 0, true},
    {"in place, strided", 3, 3, true}};

/// The arrays that a Requantizer views, in every form.
struct RandomLayer {
  RandomLayer(Random& random, const MultiplierCase& sort, int highest_shift, bool has_bias)
      : form(sort.form),
        multipliers(random.Many(sort.count, [&] { return random.In({1 << 30, INT32_MAX}); })),
        shifts(random.Many(sort.count, [&] { return random.In({-12, highest_shift}); })),
        bias(random.Many(has_bias ? std::max(sort.count, kChannels) : 0,
                         [&] { return random.In(kSums); })),
        pairs(std::vector<qm::FixedPointMultiplier>(sort.count)) {
    for (std::size_t c = 0; c < sort.count; ++c)
      pairs.data()[c] = {multipliers.data()[c], shifts.data()[c]};
  }

  template <class Code>
  [[nodiscard]] qm::Requantizer<Code> Prepare() const {
    if (form == Form::Single) return {pairs.data()[0], bias, kZeroPoint, kLimits};
    if (form == Form::Array) return {pairs, bias, kZeroPoint, kLimits};
    return {qm::SplitMultipliers{multipliers, shifts}, bias, kZeroPoint, kLimits};
  }

  Form form;
  Guarded<std::int32_t> multipliers, shifts, bias;
  Guarded<qm::FixedPointMultiplier> pairs;
};

struct Tile {
  std::size_t rows, columns, first_channel;
  std::size_t in_stride, out_stride;
  bool in_place;
};

std::string Show(const Tile& tile) {
  return ::Show(tile.rows) + " x " + ::Show(tile.columns) + " from channel " +
         ::Show(tile.first_channel) + ", strides " + ::Show(tile.in_stride) + " and " +
         ::Show(tile.out_stride);
}

/// What an element of the output is made from.
struct Operands {
  bool in_tile;
  std::int32_t sum, bias;
  qm::FixedPointMultiplier multiplier;
};

std::string Show(const Operands& operands) {
  if (!operands.in_tile) return "none: it lies between rows";
  return "sum " + ::Show(operands.sum) + ", bias " + ::Show(operands.bias) + ", " +
         ::Show(operands.multiplier);
}

template <class Code>
void CheckTile(Random& random, const RandomLayer& layer, const Tile& tile) {
  CAPTURE(Show(tile));
  const Guarded sums(random.Many((tile.rows - 1) * tile.in_stride + tile.columns,
                                 [&] { return random.In(kSums); }));
  std::vector<Code> expected((tile.rows - 1) * tile.out_stride + tile.columns, kUntouched);
  const Guarded apart(expected);
  qm::Span<Code> codes(apart);
  if constexpr (std::is_same_v<Code, std::int32_t>) {
    if (tile.in_place) {
      codes = sums;
      expected = sums.Copy();
    }
  }

  std::vector<Operands> operands(expected.size());
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t column = 0; column < tile.columns; ++column) {
      const std::size_t c = tile.first_channel + column;
      const std::size_t i = row * tile.out_stride + column;
      operands[i] = {true, sums.data()[row * tile.in_stride + column],
                     layer.bias.size() == 0 ? 0 : layer.bias.data()[c],
                     layer.pairs.data()[layer.pairs.size() == 1 ? 0 : c]};
      expected[i] = static_cast<Code>(oracle::Requantize(operands[i].sum + operands[i].bias,
                                                         operands[i].multiplier, kZeroPoint,
                                                         qm::kDoubleRounding, kLimits));
    }
  }
  const qm::ErrorCode outcome =
      layer.Prepare<Code>().Apply(sums.data(), tile.in_stride, codes.data(), tile.out_stride,
                                  tile.rows, tile.columns, tile.first_channel);
  REQUIRE_SAME(outcome, qm::ErrorCode::Ok);
  INPUTS(kZeroPoint, kLimits, operands);
  REQUIRE_SAME(codes, expected);
}

std::size_t RandomFirstChannel(Random& random, std::size_t columns) {
  return random.OneIn(2) ? kChannels - columns : random.Below(kChannels - columns);
}

void CheckEveryStride(Random& random, const RandomLayer& layer) {
  for (const StrideCase& strides : kStrideCases) {
    CAPTURE(strides.name);
    for (const std::size_t rows : {1U, 2U, 19U}) {
      for (const std::size_t columns : {1U, 2U, 8U, 17U, 67U}) {
        const Tile tile{rows,
                        columns,
                        RandomFirstChannel(random, columns),
                        columns + strides.in_gap,
                        columns + strides.out_gap,
                        strides.in_place};
        CheckTile<std::int32_t>(random, layer, tile);
        if (!tile.in_place) CheckTile<std::int8_t>(random, layer, tile);
      }
    }
  }
}

}  // namespace

TEST_CASE("A Requantizer writes its tile and nothing else") {
  Random random(8);
  for (std::size_t round = 0; round < 500; ++round) {
    const LayerShifts& shifts = InTurn(kLayerShifts, round);
    CAPTURE(shifts.name, round);
    const RandomLayer layer(random, kSplit, shifts.highest, true);
    const std::size_t rows = 1 + random.Below(40);
    const std::size_t columns = 1 + random.Below(random.Pick({9U, 70U}));
    CheckTile<std::int8_t>(
        random, layer,
        {rows, columns, RandomFirstChannel(random, columns), columns + random.Pick({0U, 0U, 5U}),
         columns + random.Pick({0U, 0U, 3U}), false});
  }
}

TEST_CASE("Every form of multipliers works with every sort of stride, and in place") {
  Random random(27);
  for (const MultiplierCase& multipliers : kMultiplierCases) {
    for (const LayerShifts& shifts : kLayerShifts) {
      for (const bool has_bias : {false, true}) {
        CAPTURE(multipliers.name, shifts.name, has_bias);
        CheckEveryStride(random, RandomLayer(random, multipliers, shifts.highest, has_bias));
      }
    }
  }
}

// A kernel prepares a strip of columns at a time. Its width is a multiple of 16, so one of these
// tiles ends less than a register into the second strip.
TEST_CASE("Tiles of many channels keep each column's multiplier and bias") {
  constexpr std::size_t kMany = 1700;
  Random random(31);
  for (const Form form : {Form::Array, Form::Split}) {
    for (const int highest_shift : {-2, 0}) {
      const RandomLayer layer(random, {"many channels", form, kMany}, highest_shift, true);
      for (std::size_t whole = 96; whole <= 1600; whole += 16) {
        CAPTURE(form, highest_shift);
        const std::size_t columns = whole + 1 + random.Below(3);
        const Tile tile{2, columns, random.Below(kMany - columns), columns + 5, columns + 3, false};
        CheckTile<std::int8_t>(random, layer, tile);
        if (whole % 256 == 0) CheckTile<std::int32_t>(random, layer, tile);
      }
    }
  }
}
