# A call with the wrong types fails with exactly one error, which says what to do.
source "$(dirname "$0")/../support/common.sh"

cat >prelude.hpp <<'END'
#include <quantmath/quantmath.hpp>
#include <vector>
namespace qm = quantmath;
extern std::vector<float> floats;
extern std::vector<double> doubles;
extern std::vector<std::int8_t> codes;
extern const std::vector<std::int8_t> const_codes;
extern std::vector<std::int32_t> sums;
extern std::vector<std::int64_t> wide;
extern std::vector<qm::FixedPointMultiplier> pairs;
extern void* memory;
extern const void* constant;
END
g++ -std=c++17 -I "$include" prelude.hpp
clang++-19 -std=c++17 -I "$include" -x c++-header prelude.hpp -o prelude.hpp.pch

refused() {
  for compiler in g++ clang++-19; do
    echo "void Misuse() { $2; }" |
      $compiler -std=c++17 -fsyntax-only -I "$include" -include prelude.hpp -x c++ - 2>log &&
      fail "$compiler accepts $2"
    [[ $(grep -c 'error:' log) == 1 ]] && grep -q "$1" log || fail "$compiler on $2: $(cat log)"
  done
}

refused 'use float, Float16 or BFloat16' 'qm::Quantize(doubles, codes, {1, 0})'
refused 'use float, Float16 or BFloat16' 'qm::FindRange(doubles)'
refused 'use float, Float16 or BFloat16' 'qm::Quantize(codes, floats, {1, 0})'
refused 'Int4x2 or UInt4x2 codes' 'qm::Quantize(floats, wide, {1, 0})'
refused 'int32_t codes' 'qm::Quantize<float>(1, 1, 0)'
refused 'the output is const' 'qm::Quantize(floats, const_codes, {1, 0})'
refused 'uint8_t codes with kAclQAsymm8' 'qm::Quantize(floats, codes, {1, 0}, qm::kAclQAsymm8)'
refused 'pass the scale first' 'qm::Quantize<std::int8_t>(1.0f, 3, 0.5f)'
refused 'choose symmetric with' 'qm::ChooseSymmetric(-1, 1, {-7, 7}, qm::kOnnx)'
refused 'use float scales and importances' 'qm::ggml::Q4_0 block[1]; (void)qm::ggml::Quantize(floats, block, doubles)'
refused 'use float scales' 'qm::QuantizePerAxis(floats, codes, {2}, 0, doubles, {})'
refused 'integers for a shape' 'qm::QuantizePerAxis(floats, codes, floats, 0, floats, {})'
refused 'a float with kFloatMultiplier' 'qm::Requantize(sums, codes, 0.5f, 0)'
refused 'a float with kFloatMultiplier' 'qm::Rescale(1, pairs[0], qm::kFloatMultiplier)'
refused 'a float with kFloatMultiplier' 'qm::RequantizePerChannel(sums, codes, floats, {}, 0)'
refused 'int64_t with kWideAccumulator' 'qm::Requantize(wide, codes, pairs[0], 0)'
refused 'in variables' 'qm::Requantizer<std::int8_t>(pairs, std::vector<std::int32_t>(3), 0)'
refused 'in variables' 'qm::SplitMultipliers(std::vector<std::int32_t>(3), sums)'
refused 'in a variable' 'qm::Requantizer<std::int8_t>(pairs, {0, 8}, 0)'
refused '16-bit codes only' 'qm::ConvertQuantized(sums, codes, {1, 0}, {1, 0})'
refused 'three arrays of int8_t' 'qm::Add(codes, sums, codes, {1, 0}, {1, 0}, {1, 0})'
refused 'pack int8_t as Int4x2' 'qm::Pack(codes, sums)'
refused 'up to 16 bits with this convention' 'qm::Quantize(floats, sums, {1, 0}, qm::kKleidiAI)'
refused 'zero points of a code type' 'qm::DequantizeBlocked(codes, floats, {2}, 0, 1, {1}, floats)'
refused 'quantize a bias with' 'qm::QuantizeBias(floats, sums, 1, floats, qm::kOnnx)'
refused 'int8_t codes for rows' 'qm::QuantizeDynamicPerRow(floats, sums, floats, sums, {1}, qm::kXnnpack)'
refused 'pass no limits' 'qm::QuantizeDynamicPerRow(floats, codes, floats, sums, {1}, qm::kKleidiAI, {0, 7})'
refused 'with kXnnpack, kKleidiAI' 'qm::DequantizeAccumulators(sums, floats, {}, {}, {}, {}, {}, qm::kArmNN)'
refused 'rescale between' 'qm::tosa::Rescale(sums, std::vector<std::uint8_t>(), 0, 0, {1, 2}, {})'

refused 'at least one channel for an Epilogue' 'qm::Epilogue<std::int8_t, 0> none'
refused 'an int32 accumulator for each channel' 'int row[1][3]; qm::Epilogue<std::int8_t, 4>().Store(row, {}, 4)'

refused 'or int16_t for Add' 'qm::ops::Add<std::int32_t>({1, 0}, {1, 0}, {1, 0})'
refused 'or uint8_t for PRelu' 'qm::ops::PRelu<std::int16_t>({1, 0}, {1, 0}, {1, 0})'
refused 'or MakeLookupTable' 'qm::ops::Tanh<std::uint8_t>({1, 0})'
refused 'use Softmax from' 'qm::ops::Softmax<std::int8_t, std::uint8_t>(1)'
refused 'for 8-bit codes Xnnpack or Onnx' 'qm::ops::Add<std::int16_t, qm::Xnnpack>({1, 0}, {1, 0}, {1, 0})'
refused 'for 8-bit codes Xnnpack or Onnx' 'qm::ConvertQuantized(codes, codes, {1, 0}, {1, 0}, qm::kPyTorch)'
refused 'no quantized subtraction' 'qm::ops::Subtract<std::int8_t, qm::Onnx>({1, 0}, {1, 0}, {1, 0})'
refused 'use uint8_t for Concatenate' 'qm::ops::Concatenate<std::int8_t>({1, 0}, {1, 0})'
refused 'takes and gives' 'qm::ops::Mean<std::int8_t>({1, 0}, {1, 0}, 4).Apply(codes, codes)'
refused 'return a code' 'qm::MakeLookupTable<std::int8_t>([](float x) { return x; })'

refused 'with ToFloat8E8M0' 'qm::Cast(floats, std::vector<qm::Float8E8M0>())'
refused 'use ToNarrow for' 'qm::ToNarrow<qm::Float4x2>(1)'
refused 'UInt4x2 codes' 'qm::Quantize(floats, std::vector<qm::Float4E2M1>(), {1, 0})'
refused 'use Float8E8M0 scales for MX' 'qm::QuantizeMx(floats, codes, floats)'
refused 'for NVFP4' 'qm::QuantizeNvfp4(floats, codes, floats, 1)'
refused 'only read' 'qm::ggml::Quantize(floats, std::vector<qm::ggml::IQ2_XS>())'
refused 'array of ggml blocks' 'qm::ggml::Dequantize(codes, floats)'
refused 'uint8_t for bytes' 'qm::ggml::Dequantize(qm::ggml::Type::Q4_0, codes, floats)'

refused 'use float, Float16 or BFloat16' 'static qm::Histogram seen; seen.Add(doubles)'
refused 'use float, Float16 or BFloat16' 'qm::MeasureError(floats, doubles)'
refused 'use float, Float16 or BFloat16' 'qm::SearchScalesPerAxis(doubles, floats, {2}, 0, {-8, 7})'
refused 'Int4x2 or UInt4x2 codes' 'qm::ExplainCodes(floats, floats, {1, 0})'
refused 'int32_t or int64_t accumulators' 'qm::ExplainRequantized(floats, codes, 1, 1, {1, 0})'

refused 'give the limits' 'qm::FakeQuantize(floats, floats, {1, 0}, qm::kOnnx, {})'
refused 'give the limits' 'qm::ChooseSymmetricPerAxis(floats, floats, {}, {2}, 0, {})'
refused 'or 1.0f for beta' 'qm::ops::Softmax<std::uint8_t>(0.1f, 128)'
refused 'Pass a 32-bit fixed-point number' 'qm::fixed::Logistic(std::int16_t{4096}, 3)'
refused 'Pass 32-bit fixed-point numbers' 'std::int16_t a = 1; qm::SaturatingRoundingDoublingHighMul(a, a)'
refused 'This is an integer' 'qm::RoundingDivide(2.5, 2)'
refused 'This is an integer' 'qm::Dequantize(2.5f, 1, 0, "int8")'
refused 'in variables' 'qm::Requantizer<std::int8_t>(pairs, qm::Span(std::vector<std::int32_t>(3)), 0)'
refused 'in variables' 'qm::Requantizer<std::int8_t>(pairs, {std::vector<std::int32_t>(3)}, 0)'
refused 'in variables' 'qm::SplitMultipliers(sums, qm::Span(std::vector<std::int32_t>(3)))'

# Habits from C.
refused 'name the code type' 'int code = qm::Quantize(1.5f, 0.5f, 0)'
refused 'name the code type' 'qm::Quantize(1.5f, {0.5f, 0}, qm::kOnnx, {-7, 7})'
for call in 'Quantize(floats.data(), codes.data(), floats.size(), {1, 0})' \
  'Quantize(floats.data(), 4, codes.data(), 0.5f, 0, qm::kOnnx)' 'Dequantize(codes, floats, 4, {1, 0})' \
  'Requantize(sums.data(), codes.data(), 4, pairs[0], 0)' 'Cast(floats.data(), floats.data(), 4)' \
  'FindRange(floats.data(), 4)'; do
  refused 'pass no count' "qm::$call"
done

# Pointers where arrays belong.
for call in 'Quantize(floats.data(), codes.data(), {1, 0})' 'Quantize(floats, codes.data(), 1, 0)' \
  'Quantize({floats.data(), 4}, {codes.data(), 4}, {1, 0}, qm::kAclQAsymm8)' \
  'Dequantize(const_codes.data(), floats, {1, 0})' 'Dequantize(codes, {floats.data(), 4}, {1, 0})' \
  'FindRange(floats.data())' 'FindRange({floats.data(), floats.size()})' \
  'Cast({floats.data(), 4}, floats.data())' 'QuantizeDynamic(floats.data(), codes.data())' \
  'QuantizePerAxis(floats.data(), codes.data(), {2}, 0, floats.data(), sums.data())' \
  'DequantizeBlocked(codes, floats, {wide.data(), 2}, 0, 2, {floats.data(), 2}, {})' \
  'ChooseSymmetricPerAxis(floats, {floats.data(), 2}, {}, wide.data(), 0, {-7, 7})' \
  'Requantize(sums.data(), {codes.data(), 4}, pairs[0], 0)' \
  'RequantizePerChannel(sums, codes, pairs.data(), sums.data(), 0)' \
  'Add(codes.data(), codes.data(), codes.data(), {1, 0}, {1, 0}, {1, 0})' \
  'Pack(codes.data(), {codes.data(), 2})' 'QuantizeBias(floats.data(), sums.data(), 1, floats.data())' \
  'ops::Softmax<std::int8_t>(1).Apply(codes.data(), {codes.data(), 4}, 4)' \
  'Span(memory, 4)' 'Quantize(qm::Span(constant, 4), qm::Span(memory, 4), {1, 0})'; do
  refused 'pass Span(pointer, count) with a typed pointer' "qm::$call"
done
