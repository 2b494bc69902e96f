// Quantizing with parameters chosen from the values, for a tensor or for each of its rows.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

constexpr qm::Limits kInt4{-8, 7};
constexpr qm::Limits kInt8{-128, 127};

bool IsUsual(float value) { return std::fabs(value) <= 0x1p126f; }

/// What each row of a tensor should give: asymmetric in Int4x2, and symmetric in int8.
struct Expected {
  std::size_t unusual_rows = 0;
  std::vector<qm::QuantizationParams> row_params, symmetric_row_params;
  std::vector<qm::QuantizationParams> params, symmetric_params;  ///< For each element.
  std::vector<std::int32_t> codes, symmetric_codes;
};

Expected RowByRow(const std::vector<float>& values, std::size_t rows, std::size_t width) {
  Expected expected;
  for (std::size_t r = 0; r < rows; ++r) {
    const qm::Span row(values.data() + r * width, width);
    std::vector<float> usual;
    for (const float value : row) {
      if (IsUsual(value)) usual.push_back(value);
    }
    if (usual.size() != width) ++expected.unusual_rows;
    const auto params = qm::ChooseAsymmetric(oracle::FindRange(usual), kInt4, qm::kOnnx);
    const auto symmetric = qm::ChooseSymmetric(oracle::FindRange(usual), kInt8);
    expected.row_params.push_back(params);
    expected.symmetric_row_params.push_back(symmetric);
    for (const float value : row) {
      expected.params.push_back(params);
      expected.symmetric_params.push_back(symmetric);
      expected.codes.push_back(oracle::Quantize(value, params, qm::kOnnx, kInt4));
      expected.symmetric_codes.push_back(oracle::Quantize(value, symmetric, qm::kArmNN, kInt8));
    }
  }
  return expected;
}

/// Checks both per-row functions on `slices` times three rows.
void CheckRows(const std::vector<float>& values, std::size_t slices, std::size_t width) {
  const std::size_t rows = 3 * slices;
  const Expected expected = RowByRow(values, rows, width);
  std::vector<float> scales(rows);
  std::vector<std::int32_t> zero_points(rows);
  auto packed = RoomFor<qm::Int4x2>(values.size());
  std::vector<float> symmetric_scales(rows);
  std::vector<std::int8_t> symmetric(values.size());
  std::size_t unusual_rows = 0;
  std::size_t symmetric_unusual_rows = 0;
  const std::string outcome = Refusal([&] {
    unusual_rows = qm::QuantizeDynamicPerRow(values, packed, scales, zero_points,
                                             {slices, 3, width}, qm::kOnnx);
    symmetric_unusual_rows =
        qm::QuantizeDynamicSymmetricPerRow(values, symmetric, symmetric_scales, {}, {rows, width});
  });
  {
    INPUTS(outcome, values);
    REQUIRE_HOLDS(outcome == "accepted");
  }

  for (std::size_t r = 0; r < rows; ++r) {
    const qm::Span row(values.data() + r * width, width);
    INPUTS(r, row);
    REQUIRE_SAME(qm::QuantizationParams{scales[r], zero_points[r]}, expected.row_params[r]);
    REQUIRE_SAME(symmetric_scales[r], expected.symmetric_row_params[r].scale);
  }
  INPUTS(values);
  REQUIRE_SAME(unusual_rows, expected.unusual_rows);
  REQUIRE_SAME(symmetric_unusual_rows, expected.unusual_rows);
  INPUTS(expected.params, expected.symmetric_params);
  REQUIRE_SAME(packed, AsCodes<qm::Int4x2>(expected.codes));
  REQUIRE_SAME(symmetric, AsCodes<std::int8_t>(expected.symmetric_codes));
}

struct LoneCase {
  const char* name;
  std::uint32_t bits;
};
constexpr LoneCase kLoneCases[] = {{"+infinity", 0x7F800000},
                                   {"-infinity", 0xFF800000},
                                   {"+NaN", 0x7FC00000},
                                   {"-NaN", 0xFFC00000},
                                   {"the NaN next to +infinity", 0x7F800001},
                                   {"the last -NaN", 0xFFFFFFFF},
                                   {"the highest float", 0x7F7FFFFF},
                                   {"the lowest float", 0xFF7FFFFF},
                                   {"just above 2^126", 0x7E800001},
                                   {"just below -2^126", 0xFE800001},
                                   {"2^126, which is usual", 0x7E800000},
                                   {"-2^126, which is usual", 0xFE800000}};

struct SignCase {
  const char* name;
  float one, other;
};
constexpr SignCase kSignCases[] = {{"among both signs", 1, -1},
                                   {"among positive values", 1, 1},
                                   {"among negative values", -1, -1}};

/// Every column of a narrow row; of a wide one, the ends, the middle and the start of the tail.
std::vector<std::size_t> ColumnsToTry(std::size_t width) {
  if (width > 17)
    return {0, width / 2, (width - 1) / 16 * 16 - 1, (width - 1) / 16 * 16, width - 1};
  std::vector<std::size_t> columns(width);
  for (std::size_t i = 0; i < width; ++i) columns[i] = i;
  return columns;
}

}  // namespace

TEST_CASE("Dynamic quantization is range, choice and quantize, for a tensor or each row") {
  Random random(12);
  for (const std::size_t width : {0U, 1U, 3U, 77U, 300U}) {
    CAPTURE(width);
    const auto values = random.Many(6 * width, [&] { return random.Scale() - 3; });
    CheckRows(values, 2, width);
    for (std::size_t r = 0; r < 6; ++r) {
      const std::vector<float> row(values.data() + r * width, values.data() + (r + 1) * width);
      const Expected expected = RowByRow(row, 1, width);
      auto codes = RoomFor<qm::Int4x2>(width);
      const qm::QuantizationParams params = qm::QuantizeDynamic(row, codes, qm::kOnnx);
      INPUTS(params, row);
      REQUIRE_SAME(params, expected.row_params[0]);
      REQUIRE_SAME(codes, AsCodes<qm::Int4x2>(expected.codes));
    }
  }
}

TEST_CASE("Rows with NaN or infinity are counted, and keep the range of their other values") {
  const std::vector<float> values{0, 127, 5, MinusInfinity(), 254, NaN()};
  std::vector<std::int8_t> codes(6);
  std::vector<float> scales(2);
  INPUTS(values);
  CHECK(qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, {2, 3}) == 1);
  REQUIRE_SAME(scales, std::vector<float>{1, 2});
  REQUIRE_SAME(codes, std::vector<std::int8_t>{0, 127, 5, -128, 127, 0});
}

TEST_CASE("Each sort of unusual value is noticed when it is the only one in its row") {
  Random random(28);
  for (const LoneCase& lone : kLoneCases) {
    for (const SignCase& signs : kSignCases) {
      for (const std::size_t width : {1U, 2U, 3U, 8U, 17U, 32U, 77U, 300U}) {
        for (const std::size_t column : ColumnsToTry(width)) {
          const std::size_t lone_row = random.Below(3);
          CAPTURE(lone.name, signs.name, width, lone_row, column);
          auto values = random.Many(3 * width, [&] {
            const float sign = random.Pick({signs.one, signs.other});
            return sign * random.Scale();
          });
          values[lone_row * width + column] = FromBits(lone.bits);
          CheckRows(values, 1, width);
        }
      }
    }
  }
}

TEMPLATE_TEST_CASE("Rows are multiplied by their own factor", "", qm::Xnnpack, qm::KleidiAI) {
  using oracle::Single;
  Random random(32);
  for (int round = 0; round < 1500; ++round) {
    const float reach = random.OneIn(4) ? random.Scale(-140, 124) : random.Scale();
    const float low = -reach * random.Pick({0.0f, 1.0f, random.Scale(-4, 0)});
    const double width = Single(static_cast<double>(reach) - static_cast<double>(low));
    const double factor = std::isinf(Single(255 / width)) ? 0x1p126 : Single(255 / width);
    const double below = Single(static_cast<double>(low) * factor);
    const double above = Single(static_cast<double>(reach) * factor);
    const double from_end =
        Single(Single(below - 128) + Single(127 + above)) > 0 ? -128 - below : 127 - above;
    const qm::QuantizationParams expected{
        static_cast<float>(1 / factor), oracle::Clamp(std::llrint(Single(from_end)), {-128, 127})};

    const bool calm = random.OneIn(2);
    auto values = random.Many(3 + random.Below(kLongest), [&] {
      const float off_tie = calm && !random.OneIn(300) ? expected.scale / 4 : 0;
      return std::clamp(random.NearTie(expected, {-128, 127}) + off_tie, low, reach);
    });
    values[0] = low;
    values[1] = reach;
    const bool unusual = random.OneIn(8);
    if (unusual) values.back() = random.Pick({NaN(), Infinity(), -3e38f});
    std::vector<std::int8_t> expected_codes;
    for (const float value : values) {
      const double steps = IsNaN(value) ? 0 : Single(static_cast<double>(value) * factor);
      const double whole =
          std::is_same_v<TestType, qm::Xnnpack> ? std::nearbyint(steps) : std::round(steps);
      expected_codes.push_back(
          static_cast<std::int8_t>(std::clamp(whole + expected.zero_point, -128.0, 127.0)));
    }

    std::vector<std::int8_t> codes(values.size());
    qm::QuantizationParams params{};
    INPUTS(round, low, reach, values);
    REQUIRE_SAME(
        qm::QuantizeDynamicPerRow(values, codes, qm::Span(&params.scale, 1),
                                  qm::Span(&params.zero_point, 1), {values.size()}, TestType{}),
        std::size_t{unusual ? 1U : 0U});
    REQUIRE_SAME(params, expected);
    REQUIRE_SAME(codes, expected_codes);
  }
}

TEST_CASE("The limits of dynamic rows govern the choice and the clamp") {
  const std::vector<float> values{-8, 7, Infinity(), /**/ 0, 30, MinusInfinity()};
  std::vector<std::int8_t> codes(6);
  std::vector<float> scales(2);
  std::vector<std::int32_t> zero_points(2);
  CHECK(qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, {2, 3}, qm::kOnnx, {-8, 7}) ==
        2);
  REQUIRE_SAME(scales, std::vector<float>{1, 2});
  REQUIRE_SAME(zero_points, std::vector<std::int32_t>{0, -8});
  REQUIRE_SAME(codes, std::vector<std::int8_t>{-8, 7, 7, -8, 7, -8});
  CHECK(qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, {2, 3}, qm::kArmNN,
                                           {-2, 2}) == 2);
  REQUIRE_SAME(scales, std::vector<float>{4, 15});
  REQUIRE_SAME(codes, std::vector<std::int8_t>{-2, 2, 2, 0, 2, -2});
  CHECK_REFUSED("limits are [0, 255]", qm::QuantizeDynamicPerRow(values, codes, scales, zero_points,
                                                                 {2, 3}, qm::kOnnx, {0, 255}));
  CHECK_REFUSED("min < max", qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, {2, 3},
                                                       qm::kOnnx, {0, 0}));
  // The middle of these limits is not 0.
  CHECK_REFUSED("zero_points has size 0",
                qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, {2, 3},
                                                   qm::kOrtQuantizer, {-100, 20}));
}
