// Extreme and invalid arguments to every public function. Each call gives the defined result, or is
// refused with its output untouched; either way its validator agrees.
#include <functional>

#include "support/oracle.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

using qm::ErrorCode;
using std::int32_t;
using std::int8_t;

#define REQUIRE_OK(...) REQUIRE_SAME(__VA_ARGS__, ErrorCode::Ok)

namespace {

constexpr qm::Limits kInt8{-128, 127};

/// Arguments that are usually fine, so that a call often has just one thing wrong with it.
class Hostile : public Random {
 public:
  using Random::Random;

  float Float() { return OneIn(8) ? Special() : Scale(); }
  float Signed() { return Float() * Pick({1.0f, -1.0f}); }
  double Double() {
    return OneIn(6) ? Pick({1.7e308, -1.7e308, 5e-324, 0x1p30, 0x1p29, 0x1p13})
                    : static_cast<double>(Float());
  }
  int32_t Int(qm::Limits usual) { return OneIn(10) ? Accumulator() : In(usual); }
  qm::QuantizationParams Int8Params() { return {Float(), Int(kInt8)}; }
  qm::Limits Int8Limits() { return {Int({-128, 0}), Int({0, 127})}; }
  qm::FixedPointMultiplier Pair() { return {Int({0, INT32_MAX}), Int({-31, 30})}; }
  std::size_t About(std::size_t size) { return OneIn(10) ? Below(size + 3) : size; }
  std::vector<float> Floats(std::size_t size) {
    return Many(About(size), [&] { return OneIn(size + 1) ? Float() : Scale(); });
  }
  std::vector<int8_t> Codes(std::size_t size) {
    return Many(size, [&] { return static_cast<int8_t>(Word()); });
  }
};

/// Runs many rounds, and checks that at least some calls were accepted and some refused.
void Rounds(const std::function<bool(Hostile&)>& run) {
  Hostile hostile(22);
  int accepted = 0;
  constexpr int kRounds = 1500;
  for (int round = 0; round < kRounds; ++round) {
    CAPTURE(round);
    accepted += run(hostile) ? 1 : 0;
  }
  CHECK(accepted > kRounds / 20);
  CHECK(accepted < kRounds - kRounds / 50);
}

void RequireOutcome(const char* function, bool valid, const std::string& outcome) {
  const char* const expected = valid ? "accepted" : "refused";
  INPUTS(function, expected, outcome);
  REQUIRE_HOLDS(valid == (outcome == "accepted"));
}

/// Checks that a call to `function` is accepted if it is valid, and otherwise refused.
bool Agrees(const char* function, bool valid, const std::function<void()>& call) {
  RequireOutcome(function, valid, Refusal(call));
  return valid;
}

/// Also checks that a refused call leaves its output as it was.
template <class T>
bool Agrees(const char* function, bool valid, std::vector<T>& output,
            const std::function<void()>& call) {
  if (valid) return Agrees(function, valid, call);
  const std::vector<T> before(output.begin(), output.end());
  const std::string outcome = Refusal(call);
  const std::vector<T> after_refusal(output.begin(), output.end());
  // The output may be an input too, which a failure should print as it was passed.
  std::copy(before.begin(), before.end(), output.begin());
  RequireOutcome(function, valid, outcome);
  INPUTS(function, outcome);
  REQUIRE_SAME(after_refusal, before);
  return valid;
}

bool Ok(ErrorCode code) { return code == ErrorCode::Ok; }
bool IsScale(float scale) { return std::isfinite(scale) && scale > 0; }

template <class Convention>
bool ChooseRound(Hostile& h, Convention convention) {
  const double min = -h.Double();
  const double max = h.Double();
  const qm::Limits limits = h.Int8Limits();
  qm::QuantizationParams params{1, limits.min};
  INPUTS(convention, min, max, limits);
  const auto check_usable = [&] {
    INPUTS(params);
    REQUIRE_HOLDS(std::isnormal(params.scale) && params.scale > 0 &&
                  params.zero_point >= limits.min && params.zero_point <= limits.max);
  };
  if constexpr (!std::is_same_v<Convention, qm::Onnx>) {
    if (Agrees("ChooseSymmetric", Ok(qm::ValidateSymmetric(min, max, limits, convention)),
               [&] { params = qm::ChooseSymmetric(min, max, limits, convention); })) {
      check_usable();
    }
  }
  const bool accepted =
      Agrees("ChooseAsymmetric", Ok(qm::ValidateAsymmetric(min, max, limits, convention)),
             [&] { params = qm::ChooseAsymmetric(min, max, limits, convention); });
  if (accepted) check_usable();
  return accepted;
}

}  // namespace

TEST_CASE("Bad input: quantize and dequantize") {
  Rounds([](Hostile& h) {
    const auto params = h.Int8Params();
    const auto limits = h.Int8Limits();
    const auto values = h.Many(h.Below(50), [&] { return h.Signed(); });
    auto codes = h.Codes(h.About(values.size()));
    const bool sizes = codes.size() == values.size();
    const bool usable =
        IsScale(params.scale) && params.zero_point >= -128 && params.zero_point <= 127;
    INPUTS(params, limits, values, codes);
    REQUIRE_SAME(Ok(qm::Validate<int8_t>(params)), usable);
    auto restored = values;
    Agrees("Dequantize", usable && sizes, restored,
           [&] { qm::Dequantize(codes, restored, params); });
    Agrees("Dequantize", usable, [&] { qm::Dequantize(int8_t{-128}, params); });
    const bool valid = Ok(qm::Validate<int8_t>(params, limits));
    const float value = h.Special();
    INPUTS(value);
    Agrees("Quantize", valid, [&] { qm::Quantize<int8_t>(value, params, limits); });
    if (!Agrees("Quantize", valid && sizes, codes,
                [&] { qm::Quantize(values, codes, params, limits); })) {
      return false;
    }
    for (std::size_t i = 0; i < codes.size(); ++i) {
      INPUTS(i, values[i]);
      REQUIRE_SAME(int32_t{codes[i]}, oracle::Quantize(values[i], params, qm::kArmNN, limits));
    }
    return true;
  });
}

TEST_CASE("Bad input: types at run time") {
  Rounds([](Hostile& h) {
    const auto type = static_cast<qm::DataType>(h.Int({0, 12}));
    const qm::QuantizationParams params{h.Float(), h.Int({0, 7})};
    const std::string name = h.Pick<std::string>(
        {"int8", "", "int88", std::string("int8\0", 5), std::string(999, '\xFF')});
    INPUTS(type, params, name);
    Agrees("ParseDataType", Ok(qm::ValidateTypeName(name)), [&] { qm::ParseDataType(name); });
    Agrees("SchemeFor", Ok(qm::ValidateSchemeFor(type)), [&] { qm::SchemeFor(type); });
    Agrees("ShapeString", type >= qm::DataType::Float32 && type <= qm::DataType::QSymmS4,
           [&] { qm::ShapeString({INT64_MIN, UINT64_MAX}, type); });
    const auto pairing = static_cast<qm::QuantType>(h.Int({0, 7}));
    INPUTS(pairing);
    REQUIRE_SAME(qm::ActivationType(pairing).has_value(), qm::WeightType(pairing).has_value());
    const bool valid = Ok(qm::Validate(params, type));
    const std::int64_t code = h.Pick<std::int64_t>({INT64_MIN, -9, 7, 256, 0x100000000});
    const float value = h.Special();
    INPUTS(code, value);
    Agrees("Dequantize", valid && code >= qm::LimitsOf(type).min && code <= qm::LimitsOf(type).max,
           [&] { qm::Dequantize(code, params.scale, params.zero_point, type); });
    return Agrees("Quantize", valid,
                  [&] { qm::Quantize(value, params.scale, params.zero_point, type); });
  });
}

TEST_CASE("Bad input: choosing parameters") {
  Rounds([](Hostile& h) { return ChooseRound(h, qm::kArmNN); });
  Rounds([](Hostile& h) { return ChooseRound(h, qm::kOnnx); });
  Rounds([](Hostile& h) { return ChooseRound(h, qm::kPyTorch); });
  Rounds([](Hostile& h) { return ChooseRound(h, qm::kTfLite); });
  Rounds([](Hostile& h) {
    const qm::TensorScale scale{h.OneIn(2) ? h.Special() : -h.Float(),
                                h.OneIn(2) ? h.Special() : h.Float(), h.Int({2, 16}), h.OneIn(2)};
    auto values = h.Many(9, [&] { return h.Special(); });
    INPUTS(scale, values);
    const bool valid = Ok(qm::Validate(scale));
    Agrees("ParamsOf", valid, [&] {
      REQUIRE_OK(qm::Validate<std::uint16_t>(qm::ParamsOf(scale), qm::LimitsOf(scale)));
    });
    return Agrees("FakeQuantize", valid, values, [&] { qm::FakeQuantize(values, values, scale); });
  });
}

TEST_CASE("Bad input: multipliers") {
  Rounds([](Hostile& h) {
    const double real = h.Double();
    INPUTS(real);
    REQUIRE_SAME(Ok(qm::ValidateQuantizeMultiplier(real)), real >= 0 && real < 0x1p30 - 0.25);
    Agrees("QuantizeMultiplier", Ok(qm::ValidateQuantizeMultiplier(real)),
           [&] { REQUIRE_OK(qm::Validate(qm::QuantizeMultiplier(real))); });
    Agrees("tosa::ComputeScale32", Ok(qm::tosa::ValidateComputeScale32(real)),
           [&] { REQUIRE_OK(qm::tosa::ValidateApplyScale32(qm::tosa::ComputeScale32(real))); });
    Agrees("tosa::ComputeScale16", Ok(qm::tosa::ValidateComputeScale16(real)),
           [&] { REQUIRE_OK(qm::tosa::ValidateApplyScale16(qm::tosa::ComputeScale16(real))); });
    const qm::tosa::Scale scale{h.Int({0, 32767}), h.Int({2, 62})};
    const int32_t sum = h.Accumulator();
    const bool double_round = h.OneIn(2);
    const std::int64_t wide_sum = h.Pick({INT64_MIN, INT64_MAX});
    INPUTS(scale, sum, double_round, wide_sum);
    Agrees("tosa::ApplyScale32", Ok(qm::tosa::ValidateApplyScale32(scale)),
           [&] { qm::tosa::ApplyScale32(sum, scale, double_round); });
    Agrees("tosa::ApplyScale16", Ok(qm::tosa::ValidateApplyScale16(scale)),
           [&] { qm::tosa::ApplyScale16(wide_sum, scale); });
    const int exponent = h.Int({0, 31});
    INPUTS(exponent);
    Agrees("RoundingDivideByPOT", exponent >= 0 && exponent <= 31,
           [&] { qm::RoundingDivideByPOT(sum, exponent); });
    Agrees("ToFixedPoint", exponent >= -30 && exponent <= 31,
           [&] { qm::Rescale(1, qm::ToFixedPoint({1, exponent, 0})); });
    const float multiplier = h.Float();
    INPUTS(multiplier);
    Agrees("Rescale", Ok(qm::Validate(multiplier)),
           [&] { qm::Rescale(sum, multiplier, qm::kFloatMultiplier); });
    const qm::QuantizationParams a = h.Int8Params();
    const qm::QuantizationParams b = h.Int8Params();
    const qm::QuantizationParams c = h.Int8Params();
    INPUTS(a, b, c);
    return Agrees("MakeRescaleParams", Ok(qm::ValidateRescaleParams(a, b, c)), [&] {
      REQUIRE_OK(qm::Validate(qm::ToFixedPoint(qm::MakeRescaleParams(a, b, c))));
    });
  });
}

TEST_CASE("Bad input: requantization") {
  Rounds([](Hostile& h) {
    const std::size_t channels = h.Below(5);
    const auto multipliers = h.Many(channels, [&] { return h.Pair(); });
    const auto bias = h.Many(h.About(channels), [&] { return h.Accumulator(); });
    const auto sums = h.Many(h.About(12 * channels), [&] { return h.Accumulator(); });
    auto codes = h.Codes(h.About(sums.size()));
    const int32_t zero_point = h.Int(kInt8);
    const qm::Limits limits = h.Int8Limits();
    const bool output =
        Ok(qm::Validate<int8_t>({1, zero_point}, limits)) && codes.size() == sums.size();
    const auto pair = h.Pair();
    INPUTS(pair, multipliers, bias, zero_point, limits, sums, codes);
    Agrees("Requantize", output && Ok(qm::Validate(pair)), codes,
           [&] { qm::Requantize(sums, codes, pair, zero_point, limits); });
    const std::size_t width = channels == 1 && !bias.empty() ? bias.size() : channels;
    const bool whole_rows = sums.empty() || (width != 0 && sums.size() % width == 0);
    return Agrees(
        "RequantizePerChannel",
        output && whole_rows && Ok(qm::ValidateMultipliers(multipliers, bias.size())), codes,
        [&] { qm::RequantizePerChannel(sums, codes, multipliers, bias, zero_point, limits); });
  });
}

TEST_CASE("Bad input: tiles") {
  std::vector<int32_t> bias(8, 1);
  const std::vector<int32_t> sums(16);
  std::vector<int32_t> codes(16, 7);
  const qm::Requantizer<int32_t> requantizer({1 << 30, 1}, bias, 0);
  REQUIRE_SAME(requantizer.Apply(sums.data(), 8, codes.data(), 8, 2, 8, 1),
               ErrorCode::SizeMismatch);
  REQUIRE_SAME(requantizer.Apply(sums.data(), 8, codes.data(), 8, 2, 2, SIZE_MAX),
               ErrorCode::SizeMismatch);
  REQUIRE_SAME(requantizer.Apply(sums.data(), 8, codes.data(), 7, 2, 8), ErrorCode::BadShape);
  REQUIRE_SAME(requantizer.Apply(sums.data(), SIZE_MAX / 2, codes.data(), 8, 3, 8),
               ErrorCode::BadShape);
  REQUIRE_SAME(requantizer.Apply(nullptr, 8, codes.data(), 8, 2, 8), ErrorCode::NullArray);
  REQUIRE_SAME(requantizer.Apply(&codes[1], 8, codes.data(), 8, 1, 8), ErrorCode::Overlap);
  REQUIRE_SAME(requantizer.Apply(sums.data(), 8, bias.data(), 8, 1, 8), ErrorCode::Overlap);
  REQUIRE_SAME(requantizer.Apply(nullptr, 0, nullptr, 0, 0, 8), ErrorCode::Ok);
  CHECK(codes == std::vector<int32_t>(16, 7));
}

TEST_CASE("Bad input: tensors") {
  Rounds([](Hostile& h) {
    auto shape = h.Many(1 + h.Below(3), [&] { return static_cast<std::int64_t>(h.Below(5)); });
    std::size_t count = 1;
    for (const std::int64_t size : shape) count *= static_cast<std::size_t>(size);
    const int axis = h.Int({-1, 0});
    const bool blocked = h.OneIn(2);
    const std::size_t block = h.Pick<std::size_t>({0, 1, 2, 2, 3, 3, 7, SIZE_MAX});
    std::size_t params = 0;
    const bool axis_fits = Refusal([&] {
                             params = qm::BlockCount(shape, axis, std::max<std::size_t>(block, 1));
                           }) == "accepted";
    if (axis_fits && !blocked) {
      params = static_cast<std::size_t>(
          shape[static_cast<std::size_t>(axis) + (axis < 0 ? shape.size() : 0)]);
    }
    if (h.OneIn(10)) shape[0] = h.Pick<std::int64_t>({-1, INT64_MIN, INT64_MAX, 0x100000000});

    INPUTS(shape, axis, blocked, block);
    Agrees("BlockCount", Ok(qm::ValidateShape(shape, axis, block)),
           [&] { qm::BlockCount(shape, axis, block); });
    auto values = h.Floats(count);
    auto codes = h.Codes(values.size());
    auto scales = h.Floats(params);
    const auto zero_points =
        h.Many(h.About(params), [&] { return h.OneIn(params + 1) ? h.Int(kInt8) : 0; });
    INPUTS(values, codes, scales, zero_points);
    const auto validate = [&](const std::vector<float>& s, const std::vector<int32_t>& z) {
      return Ok(blocked ? qm::ValidateBlocked<int8_t>(values.size(), shape, axis, block, s, z)
                        : qm::ValidatePerAxis<int8_t>(values.size(), shape, axis, s, z));
    };
    const bool valid = validate(scales, zero_points);
    Agrees(blocked ? "QuantizeBlocked" : "QuantizePerAxis", valid, codes, [&] {
      blocked ? qm::QuantizeBlocked(values, codes, shape, axis, block, scales, zero_points)
              : qm::QuantizePerAxis(values, codes, shape, axis, scales, zero_points);
    });
    auto restored = values;
    Agrees(blocked ? "DequantizeBlocked" : "DequantizePerAxis", valid, restored, [&] {
      blocked ? qm::DequantizeBlocked(codes, restored, shape, axis, block, scales, zero_points)
              : qm::DequantizePerAxis(codes, restored, shape, axis, scales, zero_points);
    });

    // Where parameters are written, one does not serve all.
    const bool laid_out =
        axis_fits && scales.size() == params && validate(std::vector<float>(params, 1), {});
    std::vector<qm::Range> ranges(scales.size(), {7, 7});
    Agrees(blocked ? "FindRangeBlocked" : "FindRangePerAxis", laid_out, ranges, [&] {
      blocked ? qm::FindRangeBlocked(values, ranges, shape, axis, block)
              : qm::FindRangePerAxis(values, ranges, shape, axis);
    });
    const qm::Range all = oracle::FindRange(values);
    const bool finite = Ok(qm::ValidateAsymmetric(all, kInt8));
    Agrees(blocked ? "ChooseSymmetricBlocked" : "ChooseSymmetricPerAxis", laid_out && finite,
           scales, [&] {
             blocked ? qm::ChooseSymmetricBlocked(values, scales, {}, shape, axis, block, kInt8)
                     : qm::ChooseSymmetricPerAxis(values, scales, {}, shape, axis, kInt8);
           });
    Agrees("QuantizeDynamic", finite, codes, [&] { qm::QuantizeDynamic(values, codes); });
    std::vector<int32_t> row_zero_points(values.size());
    Agrees("QuantizeDynamicPerRow", scales.size() == values.size(), codes, [&] {
      qm::QuantizeDynamicPerRow(values, codes, scales, row_zero_points, {values.size(), 1},
                                qm::kOnnx);
    });
    return valid;
  });
}

TEST_CASE("Bad input: packing") {
  Rounds([](Hostile& h) {
    auto codes = h.Many(h.Below(70), [&] {
      return static_cast<int8_t>(h.OneIn(60) ? h.Pick({-9, 8, -128}) : h.In({-8, 7}));
    });
    const bool fits = std::all_of(codes.begin(), codes.end(),
                                  [](int8_t code) { return code >= -8 && code <= 7; });
    INPUTS(codes);
    REQUIRE_SAME(Ok(qm::ValidatePack(codes)), fits);
    std::vector<qm::Int4x2> packed(h.About((codes.size() + 1) / 2), {0x5A});
    INPUTS(packed);
    const bool sizes = packed.size() == (codes.size() + 1) / 2;
    const bool accepted = Agrees("Pack", fits && sizes, packed, [&] { qm::Pack(codes, packed); });
    Agrees("Unpack", sizes, codes, [&] { qm::Unpack(packed, codes); });
    return accepted;
  });
}

TEST_CASE("Bad input: operations on codes") {
  Rounds([](Hostile& h) {
    const auto pa = h.Int8Params();
    const auto pb = h.Int8Params();
    const auto po = h.Int8Params();
    const auto limits = h.Int8Limits();
    const auto a = h.Codes(45);
    const auto b = h.Codes(h.About(45));
    auto out = h.Codes(h.About(45));
    const bool sizes = b.size() == 45 && out.size() == 45;
    const auto activation = static_cast<qm::Activation>(h.Int({0, 3}));
    INPUTS(activation, pa, pb, po, limits, a, b, out);
    Agrees("ActivationLimits",
           Ok(qm::Validate<int8_t>(po)) && Ok(qm::ValidateActivation(activation)), [&] {
             REQUIRE_OK(qm::Validate<int8_t>(po, qm::ActivationLimits<int8_t>(activation, po)));
           });
    Agrees(
        "ApplyLookupTable",
        Ok(qm::Validate<int8_t>(pa)) && Ok(qm::Validate<int8_t>(po)) && out.size() == 45, out, [&] {
          qm::ApplyLookupTable(
              a, out, qm::MakeLookupTable<int8_t>([&](float /*x*/) { return h.Double(); }, pa, po));
        });
    Agrees("ConvertQuantized",
           out.size() == 45 && Ok(qm::ValidateConversion<int8_t, int8_t>(pa, po, limits)), out,
           [&] { qm::ConvertQuantized(a, out, pa, po, limits); });
    Agrees("Multiply", sizes && Ok(qm::ValidateMultiply<int8_t>(pa, pb, po, limits)), out,
           [&] { qm::Multiply(a, b, out, pa, pb, po, limits); });
    return Agrees("Add", sizes && Ok(qm::ValidateAdd<int8_t>(pa, pb, po, limits)), out,
                  [&] { qm::Add(a, b, out, pa, pb, po, limits); });
  });
}

TEST_CASE("Bad input: a layer's scales and bias") {
  Rounds([](Hostile& h) {
    const float input = h.Float();
    const float output = h.Float();
    const auto weight_scales = h.Floats(3);
    const auto precision = static_cast<qm::Precision>(h.Int({0, 2}));
    std::vector<qm::FixedPointMultiplier> multipliers(3, {7, 7});
    INPUTS(input, weight_scales, output, precision);
    Agrees("QuantizeMultipliers",
           Ok(qm::ValidateQuantizeMultipliers(input, weight_scales, output, precision)) &&
               (weight_scales.size() == 3 || weight_scales.size() == 1),
           multipliers,
           [&] { qm::QuantizeMultipliers(input, weight_scales, output, multipliers, precision); });
    const auto weights = h.Codes(h.About(12));
    auto codes = h.Many(h.About(3), [&] { return h.Accumulator(); });
    const int32_t zero_point = h.Int(kInt8);
    INPUTS(weights, codes, zero_point);
    Agrees("FoldInputZeroPoint", Ok(qm::ValidateFold(weights, codes, zero_point)), codes,
           [&] { qm::FoldInputZeroPoint(weights, codes, zero_point); });
    const std::vector<float> bias{h.Signed(), h.Signed(), h.Signed()};
    INPUTS(bias);
    Agrees("MinWeightScale", Ok(qm::ValidateMinWeightScale<int32_t>(bias[0], input)), [&] {
      REQUIRE_OK(
          qm::ValidateBias<int32_t>({bias[0]}, input, qm::MinWeightScale<int32_t>(bias[0], input)));
    });
    return Agrees("QuantizeBias",
                  codes.size() == 3 && Ok(qm::ValidateBias<int32_t>(bias, input, weight_scales)),
                  codes, [&] { qm::QuantizeBias(bias, codes, input, weight_scales); });
  });
}
