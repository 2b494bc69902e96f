// What converters and newer runtimes gave for a layer: its bias, and its epilogues.
#include <algorithm>

#include "support/records.hpp"
#include "support/report.hpp"

using std::int32_t;
using std::int64_t;

namespace {

constexpr std::size_t kColumns = 45;  ///< A group, a register and a tail.

template <class Visit>
void WithTosaType(const std::string& name, Visit visit) {
  if (name == "i8") return visit(std::int8_t{});
  if (name == "i16") return visit(std::int16_t{});
  if (name == "ui8") return visit(std::uint8_t{});
  if (name == "ui16") return visit(std::uint16_t{});
  REQUIRE(name == "i32");
  visit(int32_t{});
}

template <class In, class Out>
void CheckTosaRescale(const Row& row, const std::vector<qm::tosa::Scale>& scales, std::size_t first,
                      std::size_t n) {
  if constexpr ((std::is_signed_v<In> && std::is_signed_v<Out>) ||
                (std::is_signed_v<In> != std::is_signed_v<Out> && sizeof(In) < 4 &&
                 sizeof(Out) < 4)) {
    const auto mode = row.words[2] == "single"   ? qm::tosa::Mode::SingleRound
                      : row.words[2] == "double" ? qm::tosa::Mode::DoubleRound
                                                 : qm::tosa::Mode::Scale16;
    std::vector<Out> codes(n);
    qm::tosa::Rescale(AsCodes<In>(row.Ints(first, n)), codes, row.Int(3), row.Int(4), scales, mode);
    CHECK(FirstDifference(codes, AsCodes<Out>(row.Ints(first + n, n))) == kNone);
  } else {
    FAIL("a pair of types that TOSA forbids");
  }
}

}  // namespace

// In both files the weight scale is the tool's own, which it raises for a large bias.
TEST_CASE("TFLite's converter: bias") {
  for (const Row& row : ReadRows("tool_tflite_bias", 432)) {
    CountAnswers("TFLite");
    CAPTURE(row.text);
    // When it does, it chooses the bias's scale first, and the product of the scales may miss that.
    const bool missed =
        row.words[0] == "int8" && Bits(row.Float(1) * row.Float(5)) != Bits(row.Float(6));
    CHECK((!missed || std::abs(row.Long(7)) >= (1 << 30) - 64));
    const float input_scale = missed ? 1 : row.Float(1);
    const float weight_scale = row.Float(missed ? 6 : 5);
    int64_t wide[1];
    qm::QuantizeBias({row.Float(2)}, wide, input_scale, weight_scale, qm::kTfLiteConverter);
    CHECK(wide[0] == row.Long(7));
    if (row.words[0] != "int8") continue;
    int32_t code[1];
    qm::QuantizeBias({row.Float(2)}, code, input_scale, weight_scale, qm::kTfLiteConverter);
    CHECK(code[0] == row.Int(7));
    for (std::size_t i = 0; i < 2; ++i) {
      CHECK(qm::Quantize<std::int8_t>(row.Float(3 + i), row.Float(5), 0, qm::kTfLiteConverter,
                                      {-127, 127}) == row.Int(8 + i));
    }
  }
}

TEST_CASE("ONNX Runtime's quantizer: bias") {
  for (const Row& row : ReadRows("tool_ort_bias", 368)) {
    CAPTURE(row.text);
    int64_t wide[1];
    int32_t code[1];
    const auto quantize = [&](auto& codes) {
      qm::QuantizeBias({row.Float(2)}, codes, row.Float(1), row.Float(5), qm::kOrtQuantizer);
    };
    if (Refusal([&] { quantize(code); }) == "accepted") {
      CHECK(code[0] == row.Int(6));
      CountAnswers("ONNX Runtime");
    } else {  // The tool saturates.
      CHECK(row.Int(6) == (row.Float(2) < 0 ? INT32_MIN : INT32_MAX));
      quantize(wide);
      CHECK((wide[0] < INT32_MIN || wide[0] > INT32_MAX));
    }
    for (std::size_t i = 0; i < 2; ++i) {
      CHECK(qm::Quantize<std::int8_t>(row.Float(3 + i), row.Float(5), 0, qm::kOrtQuantizer) ==
            row.Int(7 + i));
    }
  }
}

TEST_CASE("XNNPACK and KleidiAI: the float epilogue") {
  for (const Row& row : ReadRows("tool_dynamic_epilogue", 298)) {
    CountAnswers("KleidiAI");
    CountAnswers("XNNPACK");
    CAPTURE(row.text);
    for (const std::size_t count : {std::size_t{1}, kColumns}) {
      const auto check = [&](auto convention, float expected) {
        std::vector<float> values(count);
        qm::DequantizeAccumulators(std::vector(count, row.Int(0)), values, {row.Float(3)},
                                   {row.Int(2)}, std::vector(count, row.Float(4)),
                                   std::vector(count, row.Int(1)), std::vector(count, row.Float(5)),
                                   convention);
        CHECK(FirstDifference(values, std::vector(count, expected)) == kNone);
      };
      check(qm::kXnnpack, row.Float(6));
      check(qm::kKleidiAI, row.Float(8));
    }
  }
}

TEST_CASE("LiteRT: FULLY_CONNECTED") {
  for (const Row& row : ReadRows("tool_litert_fully_connected", 400)) {
    CountAnswers("TFLite");
    CAPTURE(row.text);
    const double multiplier = qm::EffectiveScale(row.Float(1), row.Float(2), row.Float(3));
    const auto check = [&](auto code, auto sum) {
      const std::vector expected(kColumns, static_cast<decltype(code)>(row.Int(6)));
      std::vector codes(kColumns, code);
      qm::Requantize(std::vector(kColumns, sum), codes, multiplier, row.Int(4),
                     qm::kDoubleMultiplier);
      CHECK(codes == expected);
      codes.assign(kColumns, code);
      qm::RequantizePerChannel(std::vector(kColumns, sum), codes, std::vector(3, multiplier), {},
                               row.Int(4), qm::kDoubleMultiplier);
      CHECK(codes == expected);
    };
    row.words[0] == "int8" ? check(std::int8_t{}, row.Int(5)) : check(std::int16_t{}, row.Long(5));
  }
}

TEST_CASE("TOSA: RESCALE") {
  for (const Row& row : ReadRows("tool_tosa_rescale", 108)) {
    CountAnswers("TOSA");
    CAPTURE(row.text);
    const std::size_t channels = row.Size(5);
    std::vector<qm::tosa::Scale> scales;
    for (std::size_t c = 0; c < channels; ++c)
      scales.push_back({row.Int(6 + c), row.Int(6 + channels + c)});
    const std::size_t n = row.Size(6 + 2 * channels);
    const std::size_t first = 7 + 2 * channels;
    WithTosaType(row.words[1], [&](auto out) {
      using Out = decltype(out);
      if (row.words[0] != "i48") {
        return WithTosaType(row.words[0], [&](auto in) {
          CheckTosaRescale<decltype(in), Out>(row, scales, first, n);
        });
      }
      for (std::size_t i = 0; i < n; ++i) {
        const int32_t scaled = qm::tosa::ApplyScale16(row.Long(first + i), scales[i % channels]);
        CHECK(std::clamp<int64_t>(int64_t{scaled} + row.Int(4), qm::LimitsOf<Out>().min,
                                  qm::LimitsOf<Out>().max) == row.Int(first + n + i));
      }
    });
  }
}
