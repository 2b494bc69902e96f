// A CUDA kernel for each family of scalar functions. Each loads its input and stores its result.
#include <quantmath/blocks.hpp>
#include <quantmath/layer.hpp>

namespace qm = quantmath;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint8_t;

struct Input {
  float x, y;
  double real, other;
  int32_t n, m;
  int64_t wide;
  int8_t code;
  int16_t short_code;
  uint8_t byte;
  qm::QuantizationParams params, output;
  qm::Limits limits;
  qm::Range range;
  qm::FixedPointMultiplier pair;
  qm::TensorScale grid;
  qm::DataType type;
  qm::Activation activation;
  qm::QuantType quant_type;
  qm::nbits::Layout layout;
  char name[4];
  qm::ops::Add<int8_t> add;
  qm::ops::Logistic<int16_t> logistic;
};

#define KERNEL(name, ...)                                                          \
  extern "C" __attribute__((global)) void name(const Input* input, void* output) { \
    const Input& in = *input;                                                      \
    auto result = __VA_ARGS__;                                                     \
    *static_cast<decltype(result)*>(output) = result;                              \
  }

KERNEL(quantize, qm::Quantize<int8_t>(in.x, in.y, in.n))
KERNEL(quantize_onnx, qm::Quantize<uint8_t>(in.x, in.params, qm::kOnnx, in.limits))
KERNEL(quantize_pytorch, qm::Quantize<int32_t>(in.x, in.params, qm::kPyTorch))
KERNEL(quantize_acl, qm::Quantize<uint8_t>(in.x, in.params, qm::kAclQAsymm8))
KERNEL(quantize_fp8, qm::Quantize<qm::Float8E4M3>(in.x, in.params, qm::kPyTorch))
KERNEL(quantize_by_type, qm::Quantize(in.x, in.y, in.n, in.type))
KERNEL(quantize_by_name, qm::Quantize(in.x, in.y, in.n, std::string_view(in.name, 4)))
// The user's sum must not be fused with the library's product.
KERNEL(dequantize, qm::Dequantize(in.code, in.params) + in.x)
KERNEL(dequantize_fp8, qm::Dequantize(qm::Float8E5M2{in.byte}, in.params))
KERNEL(dequantize_by_type, qm::Dequantize(in.n, in.y, in.m, in.type))
KERNEL(validate_conversion, qm::ValidateConversion<int8_t, uint8_t>(in.params, in.output))
KERNEL(validate_add, qm::ValidateAdd<int8_t>(in.params, in.params, in.output))
KERNEL(checkpoint_bytes, (qm::checkpoint::Layout{static_cast<qm::checkpoint::Format>(in.layout.bits), in.layout.k, in.layout.n, 4, 32}.CodeBytes()))
KERNEL(ggml_is_writable, qm::ggml::IsWritable(static_cast<qm::ggml::Type>(in.layout.bits)))
KERNEL(validate_nbits, qm::nbits::Validate(in.layout))
KERNEL(limits_of, qm::LimitsOf(in.type))
KERNEL(weight_type, *qm::WeightType(in.quant_type))
KERNEL(validate, qm::ErrorMessage(qm::Validate(in.grid))[0])

KERNEL(to_narrow, qm::ToNarrow<qm::Float6E2M3>(in.x))
KERNEL(to_narrow_from_double, qm::ToNarrow<qm::Float8E4M3Fnuz>(in.real))
KERNEL(to_e8m0, qm::ToFloat8E8M0(in.x, qm::ExponentRounding::Up))
KERNEL(to_float16, qm::ToFloat16(in.x))
KERNEL(to_bfloat16, qm::ToBFloat16(in.x))
KERNEL(from_narrow, qm::ToFloat(qm::Float8E4M3{in.byte}))
KERNEL(from_e8m0, qm::ToFloat(qm::Float8E8M0{in.byte}))
KERNEL(from_float16, qm::ToFloat(qm::Float16{static_cast<std::uint16_t>(in.n)}))

KERNEL(asymmetric, qm::ChooseAsymmetric(in.real, in.other, in.limits))
KERNEL(asymmetric_onnx, qm::ChooseAsymmetric(in.range, in.limits, qm::kOnnx))
KERNEL(asymmetric_pytorch, qm::ChooseAsymmetric(in.range, in.limits, qm::kPyTorch))
KERNEL(asymmetric_tflite, qm::ChooseAsymmetric(in.range, in.limits, qm::kTfLite))
KERNEL(asymmetric_ort, qm::ChooseAsymmetric(in.range, in.limits, qm::kOrtQuantizer))
KERNEL(asymmetric_dynamic, qm::ChooseAsymmetric(in.range, in.limits, qm::kPyTorchDynamic))
KERNEL(symmetric, qm::ChooseSymmetric(in.range, in.limits))
KERNEL(symmetric_tflite, qm::ChooseSymmetric(in.range, in.limits, qm::kTfLite))
KERNEL(symmetric_pytorch, qm::ChooseSymmetric(in.range, in.limits, qm::kPyTorch))
KERNEL(symmetric_converter, qm::ChooseSymmetric(in.range, in.limits, qm::kTfLiteConverter))
KERNEL(symmetric_ort, qm::ChooseSymmetric(in.range, in.limits, qm::kOrtQuantizer))
KERNEL(symmetric_decomposed, qm::ChooseSymmetric(in.range, in.limits, qm::kPyTorchDecomposed))
KERNEL(choose_scale, qm::ChooseScale<qm::Float8E4M3>(in.range))
KERNEL(nvfp4_scale, qm::Nvfp4TensorScale(in.range))
KERNEL(params_of, qm::ParamsOf(in.grid))
KERNEL(fake_quantize, qm::FakeQuantize(in.x, in.grid))

KERNEL(effective_scale, qm::EffectiveScale(in.x, in.y, in.output.scale, qm::Precision::Float))
KERNEL(multiplier, qm::QuantizeMultiplier(in.real))
KERNEL(rescale_params, qm::ToFixedPoint(qm::MakeRescaleParams(in.params, {in.x, 0}, in.output)))
KERNEL(rescale, qm::Rescale(in.n, in.pair))
KERNEL(rescale_wide, qm::Rescale(in.wide, in.pair, qm::kWideAccumulator))
KERNEL(rescale_float, qm::Rescale(in.n, in.x, qm::kFloatMultiplier))
KERNEL(rescale_double, qm::Rescale(in.n, in.real, qm::kDoubleMultiplier))
KERNEL(gemmlowp, qm::RoundingDivideByPOT(qm::SaturatingRoundingDoublingHighMul(in.n, in.n), in.m))
KERNEL(rounding_divide, qm::RoundingDivide(in.n, in.m))
KERNEL(activation_limits, qm::ActivationLimits<int8_t>(in.activation, in.params))
KERNEL(min_weight_scale, qm::MinWeightScale<int32_t>(in.x, in.y))
KERNEL(fixed_exp, qm::fixed::Exp(in.n, in.m))
KERNEL(fixed_sigmoids, qm::fixed::Tanh(in.n, in.m) ^ qm::fixed::Logistic(in.n, in.m))
KERNEL(fixed_inverses, qm::fixed::InverseSqrt(qm::fixed::OneOverOnePlus(in.n)))
KERNEL(tosa_32, qm::tosa::ApplyScale32(in.n, qm::tosa::ComputeScale32(in.real), true))
KERNEL(tosa_16, qm::tosa::ApplyScale16(in.wide, qm::tosa::ComputeScale16(in.real)))
KERNEL(tosa_reciprocal, qm::tosa::ReciprocalScale(in.byte))

// Operators that the host has made.
KERNEL(given_add, in.add(in.code, in.code))
KERNEL(given_logistic, in.logistic(in.short_code))

// Operators that the kernel makes.
KERNEL(op_add, qm::ops::Add<int8_t>(in.params, in.params, in.output)(in.code, in.code))
KERNEL(op_subtract, qm::ops::Subtract<int16_t>(in.params, in.params, in.output)(in.short_code, 1))
KERNEL(op_multiply, qm::ops::Multiply<int8_t>(in.params, in.params, in.output)(in.code, in.code))
KERNEL(op_prelu, qm::ops::PRelu<int8_t>(in.params, in.params, in.output)(in.code, in.code))
KERNEL(op_squared, qm::ops::SquaredDifference<int8_t>(in.params, in.params, in.output)(in.code, 1))
KERNEL(op_leaky, qm::ops::LeakyRelu<int16_t>(in.params, in.output, in.x)(in.short_code))
KERNEL(op_swish, qm::ops::HardSwish<int8_t>(in.params, in.output)(in.code))
KERNEL(op_rsqrt, qm::ops::Rsqrt<int8_t>(in.params, in.output)(in.code))
KERNEL(op_logistic, qm::ops::Logistic<int8_t>(in.params)(in.code))
KERNEL(op_tanh, qm::ops::Tanh<int16_t>(in.params)(in.short_code))
KERNEL(op_mean, qm::ops::Mean<int8_t>(in.params, in.output, in.m)(in.n))
KERNEL(op_output, qm::Dequantize(in.code, qm::ops::Softmax<int8_t>::OutputParams()))
KERNEL(op_validate, qm::ops::Softmax<int8_t>::Validate(in.x))
KERNEL(table, qm::MakeLookupTable<int8_t>([](float x) { return x; }, in.params, in.output)[in.code])
KERNEL(interpolated,
       qm::MakeInterpolatedTable([](float x) { return x; }, in.params, in.output).entries[in.byte])
