// Typed arrays of scales and zero points as files store them: what they give, and what is refused.
#include "support/guarded.hpp"
#include "support/oracle.hpp"
#include "support/tensors.hpp"

using qm::ErrorCode;

namespace {

template <class Scale>
Scale AsScale(float scale) {
  if constexpr (std::is_same_v<Scale, qm::Float16>)
    return qm::ToFloat16(scale);
  else
    return qm::ToBFloat16(scale);
}

template <class Code, class Scale, class ZeroPoint>
void CheckStoredAs(qm::Limits zero_points_within) {
  constexpr qm::Limits kType = qm::LimitsOf<Code>();
  Random random(51);
  for (int round = 0; round < 300; ++round) {
    Tensor tensor = RandomTensor(random);
    if (tensor.block == 0) continue;
    CAPTURE(round, Show(tensor));
    const auto scales = random.Many(tensor.param_count, [&] {
      return AsScale<Scale>(random.Scale(-26, 4) * random.Pick({1.0f, -1.0f}));
    });
    const auto zero_points =
        random.Many(tensor.param_count, [&] { return random.In(zero_points_within); });
    std::vector<float> inputs;
    std::vector<std::int32_t> expected_codes;
    std::vector<float> expected_values;
    for (const std::size_t p : tensor.param_of) {
      const qm::QuantizationParams params{qm::ToFloat(scales[p]), zero_points[p]};
      inputs.push_back(random.Value(params, kType));
      expected_codes.push_back(oracle::Quantize(inputs.back(), params, qm::kArmNN, kType));
      expected_values.push_back(oracle::Dequantize(expected_codes.back(), params));
    }
    const Guarded stored_scales(scales);
    const Guarded stored_zero_points(AsCodes<ZeroPoint>(zero_points));
    auto codes = RoomFor<Code>(inputs.size());
    std::vector<float> values(inputs.size());
    INPUTS(scales, zero_points, inputs);
    REQUIRE_SAME(qm::ValidateBlocked<Code>(inputs.size(), tensor.shape, tensor.axis, tensor.block,
                                           stored_scales, stored_zero_points),
                 ErrorCode::Ok);
    qm::QuantizeBlocked(inputs, codes, tensor.shape, tensor.axis, tensor.block, stored_scales,
                        stored_zero_points);
    REQUIRE_SAME(codes, AsCodes<Code>(expected_codes));
    qm::DequantizeBlocked(codes, values, tensor.shape, tensor.axis, tensor.block, stored_scales,
                          stored_zero_points);
    REQUIRE_SAME(values, expected_values);
  }
}

/// Checks that both layouts give these verdicts for int8 codes, as validators and as functions.
void CheckVerdicts(std::size_t count, const qm::ScalesArg& scales,
                   const qm::ZeroPointsArg& zero_points, ErrorCode per_axis, ErrorCode blocked,
                   std::size_t culprit = kNone) {
  std::vector<std::int8_t> codes(count, 1);
  for (const bool is_blocked : {false, true}) {
    const ErrorCode expected = is_blocked ? blocked : per_axis;
    std::size_t index = kNone;
    INPUTS(count, is_blocked);
    REQUIRE_SAME(
        is_blocked
            ? qm::ValidateBlocked<std::int8_t>(count, {count}, 0, 1, scales, zero_points, &index)
            : qm::ValidatePerAxis<std::int8_t>(count, {count}, 0, scales, zero_points, &index),
        expected);
    REQUIRE_SAME(index, expected == ErrorCode::Ok ? kNone : culprit);
    std::vector<float> values(count, 77);
    const std::string outcome = Refusal([&] {
      is_blocked ? qm::QuantizeBlocked(values, codes, {count}, 0, 1, scales, zero_points)
                 : qm::QuantizePerAxis(values, codes, {count}, 0, scales, zero_points);
    });
    INPUTS(outcome);
    REQUIRE_SAME(outcome == "accepted", expected == ErrorCode::Ok);
    // Reading takes the scales that blocks do.
    const std::string reading = Refusal([&] {
      is_blocked ? qm::DequantizeBlocked(codes, values, {count}, 0, 1, scales, zero_points)
                 : qm::DequantizePerAxis(codes, values, {count}, 0, scales, zero_points);
    });
    REQUIRE_SAME(reading == "accepted", blocked == ErrorCode::Ok);
    if (blocked != ErrorCode::Ok) REQUIRE_SAME(values, std::vector<float>(count, 77));
  }
}

}  // namespace

TEST_CASE("Blocks with narrow scales of both signs, and zero points of other types") {
  CheckStoredAs<qm::Int4x2, qm::Float16, qm::Int4x2>({-8, 7});
  CheckStoredAs<qm::Int4x2, qm::BFloat16, std::uint8_t>({0, 7});
  CheckStoredAs<std::int8_t, qm::Float16, std::int64_t>({-128, 127});
  CheckStoredAs<std::int8_t, qm::BFloat16, qm::UInt4x2>({0, 15});
}

TEST_CASE("One bad parameter is found wherever it is") {
  constexpr std::size_t kCount = 2100;
  for (const std::size_t i : {0U, 63U, 64U, 1023U, 1024U, 2047U, 2099U}) {
    CAPTURE(i);
    const auto with = [i](auto usual, auto odd) {
      std::vector elements(kCount, usual);
      elements[i] = odd;
      return elements;
    };
    const qm::Float16 one{0x3C00};
    CheckVerdicts(kCount, with(one, qm::Float16{0x8000}), {}, ErrorCode::Ok, ErrorCode::Ok);
    CheckVerdicts(kCount, with(one, qm::Float16{0x8001}), {}, ErrorCode::BadScale, ErrorCode::Ok,
                  i);
    CheckVerdicts(kCount, with(one, qm::Float16{0xFC00}), {}, ErrorCode::BadScale,
                  ErrorCode::BadScale, i);
    CheckVerdicts(kCount, with(qm::BFloat16{0}, qm::BFloat16{0x7FC1}), {}, ErrorCode::BadScale,
                  ErrorCode::BadScale, i);
    CheckVerdicts(kCount, with(1.0f, Infinity()), {}, ErrorCode::BadScale, ErrorCode::BadScale, i);
    CheckVerdicts(kCount, 1.0f, with(std::uint8_t{127}, std::uint8_t{128}), ErrorCode::BadZeroPoint,
                  ErrorCode::BadZeroPoint, i);
    CheckVerdicts(kCount, 1.0f, with(std::int16_t{-128}, std::int16_t{-129}),
                  ErrorCode::BadZeroPoint, ErrorCode::BadZeroPoint, i);
    CheckVerdicts(kCount, 1.0f, with(std::int64_t{1}, std::int64_t{1} << 32),
                  ErrorCode::BadZeroPoint, ErrorCode::BadZeroPoint, i);
  }
}

TEST_CASE("One parameter serves all, but not a packed one") {
  const std::vector<qm::Int4x2> byte{{0x21}};
  CheckVerdicts(5, {1}, {3}, ErrorCode::Ok, ErrorCode::Ok);
  CheckVerdicts(0, {1}, {3}, ErrorCode::Ok, ErrorCode::Ok);
  CheckVerdicts(0, {}, {}, ErrorCode::Ok, ErrorCode::Ok);
  CheckVerdicts(5, {}, {}, ErrorCode::SizeMismatch, ErrorCode::SizeMismatch);
  CheckVerdicts(5, {1, 1}, {3}, ErrorCode::SizeMismatch, ErrorCode::SizeMismatch);
  CheckVerdicts(5, {1}, {3, 3}, ErrorCode::SizeMismatch, ErrorCode::SizeMismatch);
  CheckVerdicts(5, {-1}, {3}, ErrorCode::BadScale, ErrorCode::Ok, 0);
  CheckVerdicts(5, {1}, {128}, ErrorCode::BadZeroPoint, ErrorCode::BadZeroPoint, 0);
  CheckVerdicts(2, {1}, byte, ErrorCode::Ok, ErrorCode::Ok);
  CheckVerdicts(3, {1}, byte, ErrorCode::SizeMismatch, ErrorCode::SizeMismatch);
  CheckVerdicts(2, qm::Span<qm::Float16>(nullptr, 1), {}, ErrorCode::NullArray,
                ErrorCode::NullArray);
  CheckVerdicts(2, qm::AnySpan(byte.data(), 1, qm::DataType::QAsymmU8), {}, ErrorCode::BadType,
                ErrorCode::BadType);

  std::vector<float> values(3);
  CHECK_REFUSED("a packed zero point never serves all",
                qm::DequantizePerAxis(std::vector<std::int8_t>(3), values, {3}, 0, {1}, byte));
  // The axis is ignored only where nothing depends on it.
  REQUIRE_SAME(qm::ValidatePerAxis<std::int8_t>(2, {2}, 5, {1}, {3}), ErrorCode::Ok);
  REQUIRE_SAME(qm::ValidatePerAxis<std::int8_t>(2, {2}, 5, {1}, {3, 3}), ErrorCode::BadAxis);
  REQUIRE_SAME(qm::ValidateBlocked<std::int8_t>(2, {2}, 5, 1, {1}, {3}), ErrorCode::BadAxis);
  REQUIRE_SAME(qm::ValidatePerAxis<std::int8_t>(2, {-2}, 5, {1}, {3}), ErrorCode::BadShape);
}
