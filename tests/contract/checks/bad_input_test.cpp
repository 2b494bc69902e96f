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

/// An output may start where a replaceable input does.
enum class Role { Input, Replaceable, Output };

/// An array argument, with elements that the function takes.
struct Operand {
  template <class T>
  Operand(const char* its_name, Role its_role, std::size_t its_count, const T& value)
      : name(its_name),
        role(its_role),
        count(its_count),
        alignment(alignof(T)),
        element(sizeof(T)) {
    std::memcpy(element.data(), &value, sizeof(T));
  }
  [[nodiscard]] std::size_t Bytes() const { return count * element.size(); }

  const char* name;
  Role role;
  std::size_t count, alignment;
  std::vector<unsigned char> element;
};

/// Where in one block of memory each array of a call is. At first they are far apart.
struct Placement {
  static constexpr std::size_t kSpacing = 1024;

  explicit Placement(const std::vector<Operand>& arrays)
      : operands(arrays), memory((arrays.size() + 1) * kSpacing) {
    for (std::size_t i = 1; i <= arrays.size(); ++i) starts.push_back(i * kSpacing);
  }

  template <class T>
  qm::Span<T> At(std::size_t i) {
    return {starts[i] == kNone ? nullptr : reinterpret_cast<T*>(&memory[starts[i]]),
            operands[i].count};
  }
  /// The inputs come first among the operands and are written last, so they keep their elements.
  void Fill() {
    for (std::size_t i = operands.size(); i-- > 0;) {
      const std::vector<unsigned char>& element = operands[i].element;
      for (std::size_t byte = 0; starts[i] != kNone && byte < operands[i].Bytes(); ++byte) {
        memory[starts[i] + byte] = element[byte % element.size()];
      }
    }
  }

  std::vector<Operand> operands;
  std::vector<std::size_t> starts;  ///< kNone for a null pointer.
  std::vector<unsigned char> memory;
};

struct ArrayCall {
  const char* function;
  std::vector<Operand> operands;
  void (*run)(Placement&);
};

/// A valid call to each function that writes an array, or to one of those that share their checks.
std::vector<ArrayCall> ArrayCalls() {
  using Pair = qm::FixedPointMultiplier;
  using Table = qm::LookupTable<int8_t>;
  const Operand values{"values", Role::Input, 16, 1.0f};
  const Operand codes{"codes", Role::Input, 16, int8_t{1}};
  const Operand sums{"accumulators", Role::Input, 16, 1};
  const Operand scales{"scales", Role::Input, 4, 1.0f};
  const Operand zero_points{"zero_points", Role::Input, 4, 1};
  const Operand bias{"bias", Role::Input, 4, 1};
  const Operand a{"a", Role::Replaceable, 16, int8_t{1}};
  const Operand b{"b", Role::Replaceable, 16, int8_t{1}};
  const Operand new_values{"values", Role::Output, 16, 7.0f};
  const Operand new_codes{"codes", Role::Output, 16, int8_t{7}};
  const Operand new_scales{"scales", Role::Output, 4, 7.0f};
  const Operand new_zero_points{"zero_points", Role::Output, 4, 7};
  return {
      {"Quantize",
       {values, new_codes},
       [](Placement& p) { qm::Quantize(p.At<float>(0), p.At<int8_t>(1), {1, 0}); }},
      {"Dequantize",
       {codes, new_values},
       [](Placement& p) { qm::Dequantize(p.At<int8_t>(0), p.At<float>(1), {1, 0}); }},
      {"FakeQuantize",
       {{"values", Role::Replaceable, 16, 1.0f}, new_values},
       [](Placement& p) { qm::FakeQuantize(p.At<float>(0), p.At<float>(1), {-1, 1, 8, false}); }},
      {"QuantizePerAxis",
       {values, scales, zero_points, new_codes},
       [](Placement& p) {
         qm::QuantizePerAxis(p.At<float>(0), p.At<int8_t>(3), {4, 4}, 0, p.At<float>(1),
                             p.At<int32_t>(2));
       }},
      {"DequantizeBlocked",
       {codes, scales, zero_points, new_values},
       [](Placement& p) {
         qm::DequantizeBlocked(p.At<int8_t>(0), p.At<float>(3), {16}, 0, 4, p.At<float>(1),
                               p.At<int32_t>(2));
       }},
      {"FindRangePerAxis",
       {values, {"ranges", Role::Output, 4, qm::Range{7, 7}}},
       [](Placement& p) { qm::FindRangePerAxis(p.At<float>(0), p.At<qm::Range>(1), {4, 4}, 0); }},
      {"ChooseAsymmetricPerAxis",
       {values, new_scales, new_zero_points},
       [](Placement& p) {
         qm::ChooseAsymmetricPerAxis(p.At<float>(0), p.At<float>(1), p.At<int32_t>(2), {4, 4}, 0,
                                     kInt8);
       }},
      {"QuantizeDynamic",
       {values, new_codes},
       [](Placement& p) { qm::QuantizeDynamic(p.At<float>(0), p.At<int8_t>(1)); }},
      {"QuantizeDynamicPerRow",
       {values, new_codes, new_scales, new_zero_points},
       [](Placement& p) {
         static_cast<void>(qm::QuantizeDynamicPerRow(p.At<float>(0), p.At<int8_t>(1),
                                                     p.At<float>(2), p.At<int32_t>(3), {4, 4}));
       }},
      {"Pack",
       {codes, {"packed", Role::Output, 8, qm::Int4x2{7}}},
       [](Placement& p) { qm::Pack(p.At<int8_t>(0), p.At<qm::Int4x2>(1)); }},
      {"Unpack",
       {{"packed", Role::Input, 8, qm::Int4x2{1}}, new_codes},
       [](Placement& p) { qm::Unpack(p.At<qm::Int4x2>(0), p.At<int8_t>(1)); }},
      {"Add",
       {a, b, new_codes},
       [](Placement& p) {
         qm::Add(p.At<int8_t>(0), p.At<int8_t>(1), p.At<int8_t>(2), {1, 0}, {1, 0}, {1, 0});
       }},
      {"Multiply",
       {a, b, new_codes},
       [](Placement& p) {
         qm::Multiply(p.At<int8_t>(0), p.At<int8_t>(1), p.At<int8_t>(2), {1, 0}, {1, 0}, {1, 0});
       }},
      {"ConvertQuantized",
       {a, new_codes},
       [](Placement& p) {
         qm::ConvertQuantized(p.At<int8_t>(0), p.At<int8_t>(1), {1, 0}, {1, 0});
       }},
      {"ApplyLookupTable",
       {a, {"table", Role::Input, 1, Table{}}, new_codes},
       [](Placement& p) {
         qm::ApplyLookupTable(p.At<int8_t>(0), p.At<int8_t>(2), p.At<Table>(1)[0]);
       }},
      {"Requantize",
       {sums, new_codes},
       [](Placement& p) { qm::Requantize(p.At<int32_t>(0), p.At<int8_t>(1), {1 << 30, 0}, 0); }},
      {"RequantizePerChannel",
       {sums, {"multipliers", Role::Input, 4, Pair{1 << 30, 0}}, bias, new_codes},
       [](Placement& p) {
         qm::RequantizePerChannel(p.At<int32_t>(0), p.At<int8_t>(3), p.At<Pair>(1),
                                  p.At<int32_t>(2), 0);
       }},
      {"RequantizePerChannel with split multipliers",
       {sums,
        {"multipliers", Role::Input, 4, 1 << 30},
        {"shifts", Role::Input, 4, -1},
        bias,
        new_codes},
       [](Placement& p) {
         const qm::SplitMultipliers split{p.At<int32_t>(1), p.At<int32_t>(2)};
         qm::RequantizePerChannel(p.At<int32_t>(0), p.At<int8_t>(4), split, p.At<int32_t>(3), 0);
       }},
      {"QuantizeMultipliers",
       {scales, {"multipliers", Role::Output, 4, Pair{7, 7}}},
       [](Placement& p) { qm::QuantizeMultipliers(1, p.At<float>(0), 1, p.At<Pair>(1)); }},
      {"QuantizeBias",
       {{"bias", Role::Replaceable, 4, 1.0f}, scales, {"codes", Role::Output, 4, 7}},
       [](Placement& p) { qm::QuantizeBias(p.At<float>(0), p.At<int32_t>(2), 1, p.At<float>(1)); }},
      {"FoldInputZeroPoint",
       {{"weights", Role::Input, 28, int8_t{1}}, {"bias", Role::Output, 7, 7}},
       [](Placement& p) { qm::FoldInputZeroPoint(p.At<int8_t>(0), p.At<int32_t>(1), 1); }}};
}

/// Checks that the call is accepted if it is valid. If not, it must write nothing, and its message
/// must contain the reason.
void CheckPlaced(const ArrayCall& call, Placement& placement, bool valid, const char* reason) {
  placement.Fill();
  Agrees(call.function, valid, placement.memory, [&] { call.run(placement); });
  if (!valid) CHECK_REFUSED(reason, call.run(placement));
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
    const auto type = static_cast<qm::DataType>(h.Int({0, 22}));
    const qm::QuantizationParams params{h.Float(), h.Int({0, 7})};
    const std::string name = h.Pick<std::string>(
        {"int8", "", "int88", std::string("int8\0", 5), std::string(999, '\xFF')});
    INPUTS(type, params, name);
    Agrees("ParseDataType", Ok(qm::ValidateTypeName(name)), [&] { qm::ParseDataType(name); });
    Agrees("SchemeFor", Ok(qm::ValidateSchemeFor(type)), [&] { qm::SchemeFor(type); });
    Agrees("ShapeString", type >= qm::DataType::Float32 && type <= qm::DataType::QAsymmU2,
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
    const bool readable = blocked ? valid
                                  : Ok(qm::ValidatePerAxis<const int8_t>(values.size(), shape, axis,
                                                                         scales, zero_points));
    Agrees(blocked ? "DequantizeBlocked" : "DequantizePerAxis", readable, restored, [&] {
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
      static_cast<void>(qm::QuantizeDynamicPerRow(values, codes, scales, row_zero_points,
                                                  {values.size(), 1}, qm::kOnnx));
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

TEST_CASE("Bad input: an output may touch another array, but not overlap it") {
  for (const ArrayCall& call : ArrayCalls()) {
    for (std::size_t out = 0; out < call.operands.size(); ++out) {
      const Operand& output = call.operands[out];
      if (output.role != Role::Output) continue;
      for (std::size_t i = 0; i < out; ++i) {
        const Operand& other = call.operands[i];
        const std::size_t step = std::max(output.alignment, other.alignment);
        const std::size_t start = Placement(call.operands).starts[out];
        const struct {
          const char* name;
          std::size_t start;
          bool valid;
        } places[] = {{"just before", start - other.Bytes(), true},
                      {"over the start", start - other.Bytes() + step, false},
                      {"at the same address", start, other.role == Role::Replaceable},
                      {"over the end", start + output.Bytes() - step, false},
                      {"just after", start + output.Bytes(), true}};
        for (const auto& place : places) {
          CAPTURE(call.function, output.name, other.name, place.name);
          Placement placement(call.operands);
          placement.starts[i] = place.start;
          CheckPlaced(call, placement, place.valid, "overlap");
        }
      }
    }
  }
}

TEST_CASE("Bad input: any one array is too short, too long or null") {
  for (const ArrayCall& call : ArrayCalls()) {
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const Operand& operand = call.operands[i];
      if (operand.count == 1) continue;  // A table is passed by reference.
      // By two, since one code fewer may pack into as many bytes.
      for (const std::size_t count : {operand.count - 2, operand.count + 2}) {
        CAPTURE(call.function, operand.name, count);
        Placement placement(call.operands);
        placement.operands[i].count = count;
        CheckPlaced(call, placement, false, "has size");
      }
      CAPTURE(call.function, operand.name);
      Placement placement(call.operands);
      placement.starts[i] = kNone;
      CheckPlaced(call, placement, false, "null pointer");
    }
  }
}

TEST_CASE("Bad input: a tile overlaps its codes only by being them") {
  constexpr std::size_t kColumns = 3;
  constexpr std::size_t kIn = 16;
  const qm::Requantizer<int32_t> requantizer({1 << 30, 2}, {}, 0);
  for (const std::size_t rows : {1U, 2U, 3U}) {
    for (const std::size_t in_stride : {3U, 4U, 6U}) {
      for (const std::size_t out_stride : {3U, 4U, 6U}) {
        for (std::size_t out = 0; out <= 2 * kIn; ++out) {
          const bool apart = out >= kIn + (rows - 1) * in_stride + kColumns ||
                             kIn >= out + (rows - 1) * out_stride + kColumns;
          const bool valid = apart || (out == kIn && (rows == 1 || in_stride == out_stride));
          std::vector<int32_t> memory(3 * kIn, 7);
          std::vector<int32_t> expected = memory;
          for (std::size_t i = 0; valid && i < rows * kColumns; ++i) {
            expected[out + i / kColumns * out_stride + i % kColumns] = 14;
          }
          INPUTS(rows, kColumns, kIn, in_stride, out, out_stride);
          REQUIRE_SAME(
              requantizer.Apply(&memory[kIn], in_stride, &memory[out], out_stride, rows, kColumns),
              valid ? ErrorCode::Ok : ErrorCode::Overlap);
          REQUIRE_SAME(memory, expected);
        }
      }
    }
  }
}

TEST_CASE("Bad input: one scale, one zero point or the limits of a tensor") {
  for (const std::size_t count : {1U, 3U, 45U}) {
    const std::vector<float> good_scales(count, 1);
    const std::vector<int32_t> good_zero_points(count);
    std::vector<float> values(count, 1);
    std::vector<int8_t> codes(count, 7);
    const auto check_quantize = [&](bool valid, const std::vector<float>& s,
                                    const std::vector<int32_t>& z, qm::Limits limits) {
      Agrees("QuantizePerAxis", valid, codes,
             [&] { qm::QuantizePerAxis(values, codes, {count}, 0, s, z, limits); });
      Agrees("QuantizeBlocked", valid, codes,
             [&] { qm::QuantizeBlocked(values, codes, {count}, 0, 1, s, z, limits); });
    };
    const auto check_all = [&](ErrorCode expected, std::size_t i, const std::vector<float>& s,
                               const std::vector<int32_t>& z) {
      INPUTS(i, s, z);
      std::size_t bad = kNone;
      REQUIRE_SAME(qm::ValidatePerAxis<int8_t>(count, {count}, 0, s, z, &bad), expected);
      REQUIRE_SAME(bad, Ok(expected) ? kNone : i);
      REQUIRE_SAME(qm::ValidateBlocked<int8_t>(count, {count}, 0, 1, s, z), expected);
      check_quantize(Ok(expected), s, z, kInt8);
      Agrees("DequantizePerAxis", Ok(expected), values,
             [&] { qm::DequantizePerAxis(codes, values, {count}, 0, s, z); });
      Agrees("DequantizeBlocked", Ok(expected), values,
             [&] { qm::DequantizeBlocked(codes, values, {count}, 0, 1, s, z); });
    };
    for (std::size_t i = 0; i < count; ++i) {
      for (const float scale : {0.0f, -0.0f, 0x1p-149f, 0x1.FFFFFEp127f, Infinity(),
                                MinusInfinity(), NaN(), FromBits(0xFFC00000)}) {
        std::vector<float> scales = good_scales;
        scales[i] = scale;
        check_all(std::isfinite(scale) ? ErrorCode::Ok : ErrorCode::BadScale, i, scales,
                  good_zero_points);
      }
      for (const int32_t zero_point : {INT32_MIN, -129, -128, 127, 128, INT32_MAX}) {
        std::vector<int32_t> zero_points = good_zero_points;
        zero_points[i] = zero_point;
        const bool fits = zero_point >= -128 && zero_point <= 127;
        check_all(fits ? ErrorCode::Ok : ErrorCode::BadZeroPoint, i, good_scales, zero_points);
      }
    }
    for (const int32_t min : {-129, -128, 5, 127, 128}) {
      for (const int32_t max : {-129, -128, 4, 5, 127, 128}) {
        INPUTS(count, min, max);
        check_quantize(-128 <= min && min <= max && max <= 127, good_scales, good_zero_points,
                       {min, max});
      }
    }
  }
}

TEST_CASE("Bad input: zero points may be left out only where all are 0") {
  const std::vector<float> values{-1, 2, 3, -4};
  std::vector<float> scales(2, 7);
  for (const qm::Limits limits :
       {kInt8, qm::Limits{-1, 1}, qm::Limits{0, 255}, qm::Limits{1, 255}}) {
    INPUTS(limits);
    Agrees("ChooseSymmetricPerAxis", limits.min < 0, scales, [&] {
      qm::ChooseSymmetricPerAxis(values, scales, {}, {2, 2}, 0, limits, qm::kPyTorch);
    });
    Agrees("ChooseSymmetricBlocked", limits.min < 0, scales, [&] {
      qm::ChooseSymmetricBlocked(values, scales, {}, {4}, 0, 2, limits, qm::kPyTorch);
    });
    Agrees("ChooseAsymmetricPerAxis", false, scales,
           [&] { qm::ChooseAsymmetricPerAxis(values, scales, {}, {2, 2}, 0, limits); });
    Agrees("ChooseAsymmetricBlocked", false, scales,
           [&] { qm::ChooseAsymmetricBlocked(values, scales, {}, {4}, 0, 2, limits); });
  }
  std::vector<std::uint8_t> codes(4);
  CHECK_REFUSED("zero_points has size 0",
                qm::QuantizeDynamicPerRow(values, codes, scales, {}, {2, 2}));
  CHECK_REFUSED("zero_points has size 0", qm::QuantizeDynamicSymmetricPerRow(
                                              values, codes, scales, {}, {2, 2}, qm::kPyTorch));
}

TEST_CASE("Bad input: a shape may have PTRDIFF_MAX elements, and no more") {
  constexpr std::uint64_t kMost = PTRDIFF_MAX;
  for (const std::uint64_t factor : {1U, 2U, 3U, 7U, 65536U}) {
    for (const std::uint64_t size : {kMost / factor - 1, kMost / factor, kMost / factor + 1}) {
      const bool fits = size * factor <= kMost;
      // A dimension of 0 does not excuse the others.
      for (const std::uint64_t third : {0U, 1U}) {
        std::vector<std::uint64_t> shape{third, factor, size};
        do {
          INPUTS(shape);
          REQUIRE_SAME(qm::ValidateShape(shape, 0), fits ? ErrorCode::Ok : ErrorCode::BadShape);
          if (fits) REQUIRE_SAME(std::uint64_t{qm::BlockCount(shape, 0, 1)}, third * factor * size);
        } while (std::next_permutation(shape.begin(), shape.end()));
      }
    }
  }
}
