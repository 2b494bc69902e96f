// Runs every array function near ties, with no heap, exceptions or files, so on any target.
//
// What has a scalar function is compared with it here. Each group also prints a digest of all its
// results, which must be the same on every target.
#include <cstdio>
#include <quantmath/quantmath.hpp>

namespace qm = quantmath;
using std::int16_t, std::int32_t, std::int8_t, std::size_t, std::uint16_t, std::uint32_t,
    std::uint8_t;

namespace {

constexpr size_t kMost = 768;
/// Around the registers and groups of every back end, and beyond a fast path's chunk.
constexpr size_t kCounts[] = {0, 3, 4, 15, 16, 37, 64, 131, 555};
constexpr qm::QuantizationParams kParams[] = {{0.0371f, 3}, {0.25f, 0}, {0.1f, 7}};

uint32_t state = 1;
uint32_t digest = 0;
int wrong = 0;

/// No expression may draw twice: compilers differ in the order.
int32_t Draw(int32_t low, int32_t high) {
  state = state * 1664525 + 1013904223;
  return low + static_cast<int32_t>((state >> 8) % static_cast<uint32_t>(high - low + 1));
}

template <class To, class From>
To As(From from) {
  return __builtin_bit_cast(To, from);
}

// Elements are digested as numbers, so that byte order is no matter.
template <class T>
void Note(const T& element) {
  if constexpr (std::is_same_v<T, float>) {
    Note(As<uint32_t>(element));
  } else if constexpr (std::is_same_v<T, double>) {
    Note(As<std::uint64_t>(element) >> 32);
    Note(As<std::uint64_t>(element));
  } else if constexpr (std::is_integral_v<T>) {
    digest = ((digest << 5 | digest >> 27) ^ static_cast<uint32_t>(element)) * 16777619;
  } else if constexpr (std::is_same_v<T, qm::Range>) {
    Note(element.min);
    Note(element.max);
  } else if constexpr (std::is_same_v<T, qm::QuantizationParams>) {
    Note(element.scale);
    Note(element.zero_point);
  } else if constexpr (sizeof(T) <= 2) {
    Note(element.bits);
  } else {
    for (size_t i = 0; i < sizeof(T); ++i) Note(reinterpret_cast<const uint8_t*>(&element)[i]);
  }
}
template <class T>
[[gnu::noinline]] void Note(qm::Span<T> array) {
  for (const T& element : array) Note(element);
}

/// Notes the results, and compares each with definition(i).
template <class T, class Definition>
void Check(qm::Span<T> results, Definition definition) {
  Note(results);
  for (size_t i = 0; i < results.size(); ++i) wrong += results[i] == definition(i) ? 0 : 1;
}

/// Room for elements of one type, at an address that no register is aligned to.
template <class T, int kWhich = 0>
qm::Span<T> Room(size_t count) {
  static T room[sizeof(T) > 8 ? kMost / 32 + 1 : kMost + 1];
  return {room + 1, count};
}

template <class T, int kWhich = 1>
qm::Span<T> Drawn(size_t count, qm::Limits limits = qm::LimitsOf<T>()) {
  const qm::Span<T> codes = Room<T, kWhich>(count);
  for (T& code : codes) code = static_cast<T>(Draw(limits.min, limits.max));
  return codes;
}

/// Values on and beside ties: all of them, or else a few among ordinary ones.
qm::Span<float> NearTies(size_t count, float scale, bool with_specials = false) {
  const qm::Span<float> values = Room<float, 1>(count);
  const int32_t rarity = Draw(0, 1) * 300;
  for (float& value : values) {
    const int32_t fraction = Draw(0, rarity) == 0 ? 8 : 3;
    const int32_t sixteenths = 16 * Draw(-140, 140) + fraction;
    value = As<float>(As<int32_t>(static_cast<float>(sixteenths) * (scale / 16)) + Draw(-2, 2));
    constexpr uint32_t kSpecials[] = {0x7FC00000, 0x7F800000, 0xFF800000, 0x80000000, 0x4F000000};
    if (with_specials && Draw(0, 99) == 0) value = As<float>(kSpecials[Draw(0, 4)]);
  }
  return values;
}

/// Accumulators that a multiplier of 1/256 takes onto and beside ties, and a few at the ends.
qm::Span<int32_t> Sums(size_t count) {
  const qm::Span<int32_t> sums = Room<int32_t, 1>(count);
  for (int32_t& sum : sums) {
    const int32_t tie = 256 * Draw(-140, 140) + 128;
    sum = Draw(0, 49) == 0 ? (tie < 0 ? INT32_MIN : INT32_MAX) : tie + Draw(-1, 1);
  }
  return sums;
}

template <class Code, class Convention>
void QuantizeAs(size_t count, qm::QuantizationParams params, Convention convention) {
  const auto values = NearTies(count, params.scale, true);
  const auto codes = Room<Code>(count);
  qm::Quantize(values, codes, params, convention);
  Check(codes, [&](size_t i) { return qm::Quantize<Code>(values[i], params, convention); });
  qm::Dequantize(codes, values, params);
  Check(values, [&](size_t i) { return qm::Dequantize(codes[i], params); });
}

template <class Packed>
void PackAs(size_t count, size_t per_byte) {
  const auto values = NearTies(count, 0.01f);
  const auto packed = Room<Packed>((count + per_byte - 1) / per_byte);
  const auto codes = Room<int8_t>(count);
  qm::Quantize(values, packed, {0.2f, 1});
  qm::Unpack(packed, codes);
  Check(codes, [&](size_t i) {
    return qm::Quantize<int8_t>(values[i], {0.2f, 1}, qm::LimitsOf<Packed>());
  });
  qm::Pack(codes, packed);
  Note(packed);
}

template <class Narrow>
void CastAs(size_t count, size_t per_byte = 1) {
  const auto values = NearTies(count, 0.125f, true);
  const auto narrow = Room<Narrow>((count + per_byte - 1) / per_byte);
  qm::Cast(values, narrow);
  Note(narrow);
  qm::Cast(narrow, values);
  Note(values);
}

void Arrays(size_t count, qm::QuantizationParams params) {
  QuantizeAs<int8_t>(count, params, qm::kArmNN);
  QuantizeAs<uint8_t>(count, params, qm::kXnnpack);
  QuantizeAs<uint8_t>(count, params, qm::kAclQAsymm8);
  QuantizeAs<uint16_t>(count, params, qm::kOnnx);
  QuantizeAs<int32_t>(count, params, qm::kArmNN);
  PackAs<qm::Int4x2>(count, 2);
  PackAs<qm::Int2x4>(count, 4);

  CastAs<qm::BFloat16>(count);
  CastAs<qm::Float8E4M3>(count);
  CastAs<qm::Float4x2>(count, 2);
  const auto values = NearTies(count, params.scale);
  Note(qm::FindRange(values));
  Note(qm::QuantizeDynamic(values, Room<uint8_t>(count)));
  Note(Room<uint8_t>(count));
  qm::FakeQuantize(values, Room<float>(count), params, qm::kArmNN, {-100, 100});
  Note(Room<float>(count));
  qm::FakeQuantize(values, Room<float>(count),
                   qm::TensorScale{-128 * params.scale, 127 * params.scale, 8, false});
  Note(Room<float>(count));
  qm::Quantize(qm::AnySpan(values.data(), count, qm::DataType::Float32),
               Room<qm::Float8E5M2>(count), {params.scale, 0});
  Note(Room<qm::Float8E5M2>(count));
}

void Tensors(size_t count, qm::QuantizationParams params) {
  const size_t columns = count < 500 ? count : 576;
  const size_t rows = count < 500 ? 5 : 1;
  const size_t shape[] = {rows, columns};
  const auto values = NearTies(rows * columns, params.scale);
  const auto codes = Room<int8_t>(values.size());
  const auto restored = Room<float>(values.size());
  for (const int axis : {0, 1}) {
    auto scales = Room<float, 2>(shape[axis]);
    auto zero_points = Room<int32_t>(scales.size());
    const auto note = [&] {
      Note(scales);
      Note(zero_points);
      Note(codes);
      Note(restored);
    };
    qm::FindRangePerAxis(values, Room<qm::Range>(scales.size()), shape, axis);
    Note(Room<qm::Range>(scales.size()));
    qm::ChooseAsymmetricPerAxis(values, scales, zero_points, shape, axis, {-128, 127});
    for (size_t i = 0; i < scales.size(); i += 2) scales[i] = params.scale;
    qm::QuantizePerAxis(values, codes, shape, axis, scales, zero_points);
    qm::DequantizePerAxis(codes, restored, shape, axis, scales, zero_points);
    note();

    scales = Room<float, 2>(qm::BlockCount(shape, axis, 32));
    zero_points = Room<int32_t>(scales.size());
    qm::FindRangeBlocked(values, Room<qm::Range>(scales.size()), shape, axis, 32);
    Note(Room<qm::Range>(scales.size()));
    qm::ChooseSymmetricBlocked(values, scales, zero_points, shape, axis, 32, {-127, 127});
    for (size_t i = 0; i < scales.size(); i += 2) scales[i] = -params.scale;
    qm::QuantizeBlocked(values, codes, shape, axis, 32, scales, zero_points);
    qm::DequantizeBlocked(codes, restored, shape, axis, 32, scales, zero_points);
    note();
  }
  const auto row_scales = Room<float, 2>(rows);
  static_cast<void>(qm::QuantizeDynamicPerRow(values, codes, row_scales, Room<int32_t>(rows), shape,
                                              qm::kXnnpack));
  Note(codes);
  static_cast<void>(qm::QuantizeDynamicPerRow(values, codes, row_scales, Room<int32_t>(rows), shape,
                                              qm::kPyTorchDecomposed));
  Note(codes);
  const auto column_scales = NearTies(columns, 0.01f);
  for (float& scale : column_scales) scale = scale < 0 ? -scale : scale;
  const auto sums = Sums(codes.size());
  qm::DequantizeAccumulators(sums, restored, row_scales, Room<int32_t>(rows), column_scales,
                             Drawn<int32_t, 2>(columns, {-999, 999}), column_scales, qm::kXnnpack);
  Note(restored);
  static_cast<void>(qm::QuantizeDynamicSymmetricPerRow(restored, codes, row_scales, {}, shape));
  Note(codes);
}

template <class Code, class Multiplier, class Rule>
void RequantizeAs(size_t count, Multiplier multiplier, Rule rule) {
  const auto sums = Sums(count);
  const auto codes = Room<Code>(count);
  qm::Requantize(sums, codes, multiplier, 5, rule);
  Check(codes, [&](size_t i) {
    const std::int64_t code = std::int64_t{qm::Rescale(sums[i], multiplier, rule)} + 5;
    constexpr qm::Limits kType = qm::LimitsOf<Code>();
    return code < kType.min ? kType.min : code > kType.max ? kType.max : code;
  });
}

void Layers(size_t count, qm::QuantizationParams params) {
  const qm::FixedPointMultiplier pair{(1 << 30) + params.zero_point,
                                      params.zero_point == 7 ? 1 : -7};
  RequantizeAs<int8_t>(count, pair, qm::kDoubleRounding);
  RequantizeAs<int32_t>(count, pair, qm::kSingleRounding);
  RequantizeAs<int16_t>(count, pair, qm::kWideAccumulator);
  RequantizeAs<uint8_t>(count, 0x1p-8f, qm::kFloatMultiplier);
  RequantizeAs<int8_t>(count, qm::EffectiveScale(0x1.8a892p-3f, 0x1.b5af1cp-9f, 0.2f),
                       qm::kDoubleMultiplier);
  Note(qm::EffectiveScale(0x1.8a892p-3f, 0x1.b5af1cp-9f, 0x1.a451eap-4f));

  const size_t channels = count % 100 + 1;
  const auto multipliers = Room<qm::FixedPointMultiplier>(channels);
  for (auto& multiplier : multipliers)
    multiplier = {pair.multiplier + Draw(0, 1), pair.shift - Draw(0, 2)};
  const auto bias = Drawn<int32_t, 2>(channels, {-2, 2});
  const auto sums = Sums(6 * channels);
  const auto codes = Room<int8_t>(sums.size());
  qm::RequantizePerChannel(sums, codes, multipliers, bias, -3, {-120, 99});
  Note(codes);
  qm::RequantizePerAxis(sums, codes, {6, channels}, 0, pair, Drawn<int32_t, 3>(6, {-2, 2}), -3);
  Note(codes);
  const qm::Requantizer<int8_t> requantizer(multipliers, bias, -3);
  int32_t tile[2][12];
  for (size_t i = 0; i < 24; ++i) tile[i / 12][i % 12] = sums[i % sums.size()];
  qm::Epilogue<int8_t, 12>(requantizer).Store(tile, codes.data(), channels, 2, channels);
  Note(codes);
  qm::tosa::Rescale(sums, codes, 0, 1, qm::tosa::ReciprocalScale(256), qm::tosa::Mode::DoubleRound);
  Note(codes);

  const auto scales = Room<float, 2>(channels);
  for (float& scale : scales) scale = params.scale;
  qm::QuantizeBias(NearTies(channels, params.scale), bias, 1, scales);
  qm::FoldInputZeroPoint(codes, bias, -3);
  Note(bias);
  qm::QuantizeMultipliers(0.3f, scales, 0.7f, bias, Room<int32_t>(channels));
  Note(bias);
}

template <class Code, class Operator>
void Binary(size_t count, const Operator& op) {
  const auto a = Drawn<Code, 1>(count);
  const auto b = Drawn<Code, 2>(count);
  op.Apply(a, b, Room<Code>(count));
  Check(Room<Code>(count), [&](size_t i) { return op(a[i], b[i]); });
  if (count > 200) return;
  op.Apply(a, {count}, Drawn<Code, 2>(3), {3, 1}, Room<Code>(3 * count));
  Check(Room<Code>(3 * count), [&](size_t i) { return op(a[i % count], b.data()[i / count]); });
}

template <class Code, class Operator>
void Unary(size_t count, const Operator& op) {
  const auto in = Drawn<Code>(count);
  op.Apply(in, Room<Code>(count));
  Check(Room<Code>(count), [&](size_t i) { return op(in[i]); });
}

void Operators(size_t count, qm::QuantizationParams params) {
  const qm::QuantizationParams other{0.5f, 1};
  Binary<int8_t>(count, qm::ops::Add<int8_t>(params, other, {params.scale * 4, -2}));
  Binary<uint8_t>(count, qm::ops::Multiply<uint8_t>(params, other, {4, 100}));
  Binary<int16_t>(count, qm::ops::Subtract<int16_t>({params.scale, 0}, {0.5f, 0}, {1, 0}));
  Binary<int8_t>(count, qm::ops::SquaredDifference<int8_t>(params, other, {16, -128}));
  Binary<int8_t>(count, qm::ops::PRelu<int8_t>(params, {0.01f, 0}, other));
  Unary<int8_t>(count, qm::ops::HardSwish<int8_t>(params, params));
  Unary<int16_t>(count, qm::ops::Tanh<int16_t>({params.scale / 256, 0}));
  Unary<int16_t>(count, qm::ops::LeakyRelu<int16_t>({params.scale, 0}, {0.5f, 0}, 0.25f));
  qm::InterpolatedTable table{};
  for (int16_t& entry : table.entries) entry = static_cast<int16_t>(Draw(-9999, 9999));
  qm::ApplyLookupTable(Drawn<int16_t>(count), Room<int16_t>(count), table);
  qm::tosa::Table(Room<int16_t>(count), Room<int32_t>(count), table);
  Note(Room<int32_t>(count));
  qm::ops::Mean<int8_t>(params, params, 256)
      .Apply(Drawn<int32_t>(count, {-32000, 32000}), Room<int8_t>(count));
  Note(Room<int8_t>(count));
  qm::ConvertQuantized(Drawn<int8_t>(count), Room<uint8_t>(count), params, other);
  Note(Room<uint8_t>(count));
  Binary<int8_t>(count, qm::ops::Subtract<int8_t, qm::Xnnpack>(params, other, other));
  Binary<uint8_t>(count, qm::ops::Multiply<uint8_t, qm::Onnx>(params, other, {4, 100}));
  qm::ops::Add<int8_t, qm::Onnx>(params, {0.07f, 1}, {0.2f, 2})
      .Apply(Drawn<int8_t, 2>(count), Room<int8_t>(count), Room<int8_t>(count));
  qm::ConvertQuantized(Room<int8_t>(count), Room<int8_t>(count), params, {0.2f, 1}, qm::kXnnpack);
  qm::ConvertQuantized(Room<int8_t>(count), Room<uint8_t>(count), params, {0.2f, 99}, qm::kOnnx);
  Note(Room<int8_t>(count));
  Note(Room<uint8_t>(count));
  if (count == 0) return;
  if (count < 150) {
    const auto cell = Drawn<int16_t>(count);
    qm::ops::LstmCell(0x1p-11f, 0, {0x1p-7f, 1})
        .Apply(Sums(4 * count), Sums(4 * count), cell, Room<int8_t>(count));
    Note(cell);
    Note(Room<int8_t>(count));
    const auto image = Drawn<int8_t>(2 * count);
    qm::ops::ResizeBilinear<int8_t>({1, 2}, {1, 4}, qm::Sampling::HalfPixel)
        .Apply(image, Room<int8_t>(4 * count), count);
    Note(Room<int8_t>(4 * count));
    const auto rows = Drawn<int8_t>(5 * count);
    qm::ops::Softmax<int8_t, int8_t, qm::Onnx>(params, {0.01f, -128}, count).Apply(rows, rows);
    Note(rows);
  }
  qm::ops::Softmax<uint8_t, uint8_t, qm::Xnnpack>(params.scale)
      .Apply(Drawn<uint8_t>(count), Room<uint8_t>(count), count);
  Note(Room<uint8_t>(count));
  qm::ops::Softmax<int8_t>(params.scale).Apply(Drawn<int8_t>(count), Room<int8_t>(count), count);
  Note(Room<int8_t>(count));
  qm::ops::Softmax<int16_t>(params.scale / 256)
      .Apply(Drawn<int16_t>(count), Room<int16_t>(count), count);
  Note(Room<int16_t>(count));
}

template <class Block, class... Importance>
void GgmlAs(qm::Span<float> values, Importance... importance) {
  const auto blocks = Room<Block>(values.size() / Block::kCount);
  Note(qm::ggml::Quantize(values, blocks, importance...));
  Note(blocks);
  qm::ggml::Dequantize(blocks, Room<float>(values.size()));
  Note(Room<float>(values.size()));
}

template <class Block>
void ReadAnyBytesAs() {
  const auto bytes = Room<uint8_t>(3 * sizeof(Block));
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(Draw(0, 255));
  const auto values = Room<float>(3 * Block::kCount);
  qm::ggml::Dequantize(qm::Span(reinterpret_cast<const Block*>(bytes.data()), 3), values);
  Note(values);
}

template <class Code>
void MxAs(qm::Span<float> values, size_t per_byte) {
  const auto codes = Room<Code>((values.size() + per_byte - 1) / per_byte);
  const auto scales = Room<qm::Float8E8M0>((values.size() + 31) / 32);
  Note(qm::QuantizeMx(values, codes, scales));
  qm::DequantizeMx(codes, scales, Room<float>(values.size()));
  Note(codes);
  Note(Room<float>(values.size()));
}

void CheckpointAs(qm::checkpoint::Format format, int bits) {
  using qm::checkpoint::Format;
  const qm::checkpoint::Layout layout{format, 33, 23, bits,
                                      format == Format::Bitsandbytes ? 64U : 20U};
  const auto bytes = Room<uint8_t>(kMost);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(Draw(0, 255));
  const auto floats = NearTies(66, 0.01f);
  const auto some = [&](bool has, size_t count) {
    return qm::AnySpan(floats.data(), has ? count : 0, qm::DataType::Float32);
  };
  const qm::checkpoint::Tensors tensors{
      {bytes.data(), layout.CodeBytes(),
       bits == 8 ? qm::DataType::Float8E4M3 : qm::DataType::QAsymmU8},
      some(true, layout.ScaleCount()),
      {bytes.data(), layout.ZeroPointBytes(), qm::DataType::QAsymmU8},
      {},
      some(format == Format::Mlx, layout.ScaleCount()),
      some(format == Format::Bitsandbytes, 16)};
  const auto values = Room<float, 2>(layout.rows * layout.columns);
  qm::checkpoint::Dequantize(tensors, values, layout);
  Note(values);
}

void Blocks(size_t count, qm::QuantizationParams params) {
  auto values = NearTies(count, params.scale);
  MxAs<qm::Float8E4M3>(values, 1);
  MxAs<qm::Float4x2>(values, 2);
  MxAs<int8_t>(values, 1);
  const auto pairs = Room<qm::Float4x2>((count + 1) / 2);
  const auto scales = Room<qm::Float8E4M3>((count + 15) / 16);
  Note(qm::QuantizeNvfp4(values, pairs, scales, 0.01f));
  qm::DequantizeNvfp4(pairs, scales, values, 0.01f);
  Note(values);
  if (count < 500) return;

  values = NearTies(kMost, params.scale);
  GgmlAs<qm::ggml::Q8_0>(values);
  GgmlAs<qm::ggml::Q4_0>(values);
  GgmlAs<qm::ggml::Q5_1>(values);
  GgmlAs<qm::ggml::MXFP4>(values);
  GgmlAs<qm::ggml::NVFP4>(values);
  GgmlAs<qm::ggml::Q4_K>(values);
  GgmlAs<qm::ggml::Q6_K>(values);
  GgmlAs<qm::ggml::Q8_K>(values);
  GgmlAs<qm::ggml::Q8_1>(values);
  GgmlAs<qm::ggml::TQ1_0>(values);
  GgmlAs<qm::ggml::Q3_K>(values);
  const auto importance = Room<float, 2>(256);
  for (float& weight : importance) weight = static_cast<float>(Draw(0, 9));
  GgmlAs<qm::ggml::Q2_K>(values, importance);
  GgmlAs<qm::ggml::IQ4_NL>(values, importance);
  ReadAnyBytesAs<qm::ggml::IQ2_XXS>();
  ReadAnyBytesAs<qm::ggml::IQ3_S>();
  // F16 is little-endian on any CPU.
  const auto halves = Room<qm::detail::PlainFloat<qm::Float16>>(9);
  Note(qm::ggml::Quantize(qm::Span(values.data(), 9), halves));
  Note(qm::Span(halves.data()->bytes, 2));
  qm::ggml::Dequantize(halves, Room<float>(9));
  Note(Room<float>(9));
  const qm::nbits::Layout layout{32, 24, 4, 16};
  const auto bytes = Room<uint8_t>(layout.CodeBytes());
  const auto zero_points = Room<uint8_t, 1>(layout.ZeroPointBytes());
  Note(qm::nbits::Quantize(values, bytes, Room<float>(layout.ScaleCount()), zero_points, layout));
  qm::nbits::Dequantize(bytes, Room<float>(layout.ScaleCount()), zero_points, values, layout);
  Note(values);
  CheckpointAs(qm::checkpoint::Format::Gptq, 3);
  CheckpointAs(qm::checkpoint::Format::Awq, 4);
  CheckpointAs(qm::checkpoint::Format::Mlx, 4);
  CheckpointAs(qm::checkpoint::Format::Bitsandbytes, 4);
  CheckpointAs(qm::checkpoint::Format::Float8, 8);
}

void Calibration(size_t count, qm::QuantizationParams params) {
  if (count < 500) return;
  static qm::Histogram histogram;
  histogram.Add(NearTies(count, params.scale, true));
  Note(histogram.Percentile(99));
  Note(qm::CalibrateAsymmetric(histogram, {0, 15}));
  const auto values = NearTies(count, params.scale);
  qm::SearchScalesBlocked(values, Room<float>(5), {count}, 0, 111, {-8, 7});
  Note(Room<float>(5));
  qm::FakeQuantize(values, Room<float>(count), params, qm::kArmNN, {-100, 100});
  Note(qm::MeasureError(values, Room<float>(count)).snr_db);
}

void Run(const char* name, void (*group)(size_t, qm::QuantizationParams)) {
  state = 1;
  digest = 0;
  const int wrong_before = wrong;
  for (const size_t count : kCounts) {
    for (const qm::QuantizationParams params : kParams) group(count, params);
  }
  std::printf("%s: %d wrong, digest %08lx\n", name, wrong - wrong_before,
              static_cast<unsigned long>(digest));
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  std::printf("back end %s\n", qm::BackendName());
  Run("arrays", Arrays);
  Run("halves",
      [](size_t count, qm::QuantizationParams /*params*/) { CastAs<qm::Float16>(count); });
  Run("tensors", Tensors);
  Run("layers", Layers);
  Run("operators", Operators);
  Run("blocks", Blocks);
  Run("calibration", Calibration);
  return wrong == 0 ? 0 : 1;
}
