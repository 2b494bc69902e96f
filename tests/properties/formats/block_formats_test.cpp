// The vector paths of the block formats, near their ties and the edges of their domains.
#include "support/formats.hpp"
#include "support/guarded.hpp"
#include "support/narrow_oracle.hpp"
#include "support/random.hpp"

using oracle::Single;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;

namespace {

/// Blocks whose values lie within two floats of the multiples of peak / `ticks`, and some odd ones.
Floats Blocks(Random& random, std::size_t count, std::size_t block,
              std::initializer_list<int> ticks) {
  Floats values;
  while (values.size() < count) {
    float peak = random.OneIn(6) ? random.Scale(-149, 127) : random.Scale(-14, 20);
    if (random.OneIn(8)) peak = Nudged(std::ldexp(1.0f, random.In({-70, 70})), -random.In({0, 50}));
    const int parts = random.Pick(ticks);
    const qm::Limits signs = random.Pick<qm::Limits>(
        {{-parts, parts}, {1 - parts, parts - 1}, {0, parts}, {-parts, 0}, {0, 0}});
    const std::size_t start = values.size();
    for (std::size_t i = 0; i < block; ++i) {
      const auto value = static_cast<float>(static_cast<double>(peak) * random.In(signs) / parts);
      const bool may_move = std::isnormal(value) && std::fabs(value) < peak;
      values.push_back(value == 0 ? random.Pick({0.0f, -0.0f})
                       : may_move ? Nudged(value, random.In({-2, 2}))
                                  : value);
    }
    if (signs.min != signs.max) values[start + random.Below(block)] = signs.max > 0 ? peak : -peak;
    if (random.OneIn(12)) values[start + random.Below(block)] = random.Special();
  }
  values.resize(count);
  return values;
}

double GreatestFinite(const Doubles& block) {
  double greatest = 0;
  for (const double x : block)
    greatest = std::isfinite(x) ? std::max(greatest, std::fabs(x)) : greatest;
  return greatest;
}

Doubles BlockAt(const Floats& values, std::size_t first, std::size_t size) {
  Doubles block;
  for (std::size_t i = first; i < std::min(first + size, values.size()); ++i)
    block.push_back(static_cast<double>(values[i]));
  return block;
}

Doubles MadeFinite(Doubles block) {
  const double greatest = GreatestFinite(block);
  for (double& x : block) x = std::isnan(x) ? 0 : std::isinf(x) ? std::copysign(greatest, x) : x;
  return block;
}

Bytes Packed(const std::vector<std::int32_t>& codes, std::size_t per_byte) {
  if (per_byte == 1) return AsCodes<std::uint8_t>(codes);
  const auto pairs = AsCodes<qm::UInt4x2>(codes);
  const auto bytes = ViewAs<std::uint8_t>(pairs);
  return {bytes.begin(), bytes.end()};
}

float Rounded(double value) {
  return std::isnan(value) ? NaN() : static_cast<float>(Single(value));
}

/// A null format stands for int8.
void CheckMx(const char* name, const oracle::Narrow* format) {
  const MxFormat mx = MxFormatNamed(name);
  const double largest = format != nullptr ? format->Largest() : 1;
  Random random(111);
  for (int round = 0; round < 150; ++round) {
    const auto rule = static_cast<qm::MxScale>(format != nullptr ? round % 3 : 0);
    const Floats values =
        Blocks(random, random.Below(round % 10 == 0 ? 2500 : 400), 32, {24, 128, 448, 4096});
    std::vector<std::int32_t> expected;
    Bytes expected_scales;
    std::size_t expected_count = 0;
    for (std::size_t first = 0; first < values.size(); first += 32) {
      const Doubles block = BlockAt(values, first, 32);
      const double greatest = GreatestFinite(block);
      double binade = std::logb(greatest);
      if (rule == qm::MxScale::Even && greatest != 0) {
        const double last_bit = format->Decode(format->Encode(1) + 1) - 1;
        if (greatest / std::exp2(binade) >= 2 - last_bit / 2) ++binade;
      }
      const double power = rule == qm::MxScale::RoundUp
                               ? std::ceil(std::log2(Single(greatest * Single(1 / largest))))
                               : binade - std::logb(largest);
      const int exponent = static_cast<int>(std::max(power, -127.0));
      const bool finite = MadeFinite(block) == block && binade < 128;
      expected_scales.push_back(static_cast<std::uint8_t>(finite ? exponent + 127 : 255));
      const bool overflows =
          format != nullptr &&
          std::ldexp(format->Decode(format->Encode(std::ldexp(greatest, -exponent))), exponent) >=
              0x1p128;
      if (!finite || overflows) ++expected_count;
      for (const double x : block) {
        const double steps = finite ? std::ldexp(x, -exponent) : 0;
        expected.push_back(format != nullptr ? format->Encode(steps)
                                             : static_cast<std::int32_t>(std::clamp(
                                                   std::nearbyint(steps * 64), -127.0, 127.0)));
      }
    }
    Bytes codes((values.size() + mx.per_byte - 1) / mx.per_byte, 0xFF);
    Bytes scales(expected_scales.size());
    INPUTS(name, rule, values);
    REQUIRE_SAME(mx.quantize(values, codes, scales, rule), expected_count);
    REQUIRE_SAME(scales, expected_scales);
    REQUIRE_SAME(codes, Packed(expected, mx.per_byte));

    if (round % 2 == 0) {  // Any bytes whatever.
      for (std::int32_t& code : expected) code = random.In({0, mx.per_byte == 1 ? 255 : 15});
      for (std::uint8_t& scale : scales) scale = static_cast<std::uint8_t>(random.Word());
    }
    Floats expected_values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double level = format != nullptr ? format->Decode(expected[i])
                                             : static_cast<std::int8_t>(expected[i]) / 64.0;
      expected_values.push_back(
          scales[i / 32] == 255 ? NaN() : Rounded(std::ldexp(level, scales[i / 32] - 127)));
    }
    Floats decoded(values.size());
    mx.dequantize(Packed(expected, mx.per_byte), scales, decoded);
    INPUTS(scales, expected);
    REQUIRE_SAME(decoded, expected_values);
  }
}

/// The vector paths against the definitions, which the recorded bytes pin down.
template <class Block, bool kIsWritten = true, class Value = float>
void CheckGgml(std::initializer_list<int> ticks = {}) {
  Random random(112);
  for (int round = 0; round < 200; ++round) {
    const std::size_t count =
        random.Below((round % 10 == 0 ? 80 * 32 : 12 * 32) / Block::kCount + 3);
    std::vector<Block> blocks(count);
    const qm::Span bytes(reinterpret_cast<std::uint8_t*>(blocks.data()), count * sizeof(Block));
    for (std::uint8_t& byte : bytes)
      byte = static_cast<std::uint8_t>(random.OneIn(4) ? random.Pick({0U, 0x7CU, 0xFFU})
                                                       : random.Word());
    if constexpr (kIsWritten) {
      std::vector<Value> inputs(count * Block::kCount);
      qm::Cast(Blocks(random, inputs.size(),
                      std::is_same_v<Block, qm::ggml::NVFP4> ? 16 : Block::kCount, ticks),
               inputs);
      std::vector<Block> expected(count);
      std::size_t expected_count = 0;
      for (std::size_t b = 0; b < count; ++b)
        expected_count +=
            qm::detail::EncodeBlock(&inputs[b * Block::kCount], expected[b]) ? 1U : 0U;
      const Guarded written(blocks);
      INPUTS(round, inputs);
      REQUIRE_SAME(qm::ggml::Quantize(Guarded(inputs), written), expected_count);
      REQUIRE_SAME(qm::Span(reinterpret_cast<std::uint8_t*>(written.data()), bytes.size()),
                   qm::Span(reinterpret_cast<std::uint8_t*>(expected.data()), bytes.size()));
      if (round % 2 == 0) std::copy(expected.begin(), expected.end(), blocks.begin());
    }
    std::vector<Value> expected(count * Block::kCount);
    for (std::size_t b = 0; b < count; ++b)
      qm::detail::DecodeBlock(blocks[b], &expected[b * Block::kCount]);
    const Guarded values{std::vector<Value>(expected.size())};
    qm::ggml::Dequantize(Guarded(blocks), values);
    INPUTS(round, bytes);
    REQUIRE_SAME(values, expected);
  }
}

}  // namespace

TEST_CASE("MX equals its formula at any length") {
  const std::pair<const char*, oracle::Narrow> formats[] = {
      {"e4m3fn", oracle::NarrowOf(qm::Float8E4M3{})},
      {"e5m2", oracle::NarrowOf(qm::Float8E5M2{})},
      {"e2m3", oracle::NarrowOf(qm::Float6E2M3{})},
      {"e3m2", oracle::NarrowOf(qm::Float6E3M2{})},
      {"e2m1", oracle::NarrowOf(qm::Float4x2{})}};
  for (const auto& format : formats) CheckMx(format.first, &format.second);
  CheckMx("int8", nullptr);
}

TEST_CASE("NVFP4 equals its formula at any length") {
  const oracle::Narrow fp4 = oracle::NarrowOf(qm::Float4x2{});
  const oracle::Narrow fp8 = oracle::NarrowOf(qm::Float8E4M3{});
  Random random(113);
  for (int round = 0; round < 600; ++round) {
    const float tensor_scale = random.OneIn(5) ? random.Scale(-149, 127) : random.Scale(-10, 12);
    const auto t = static_cast<double>(tensor_scale);
    Floats values = Blocks(random, random.Below(round % 10 == 0 ? 2500 : 200), 16, {24});
    if (round % 3 ==
        0) {  // The scales' own ties, and those of the codes under a scale that is exact.
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = i % 16 == 0
                        ? NearLevel(random, fp8, 6 * t)
                        : NearLevel(random, fp4, static_cast<double>(values[i - i % 16]) / 12);
    }
    std::vector<std::int32_t> expected;
    std::vector<std::int32_t> expected_scales;
    std::size_t expected_count = 0;
    for (std::size_t first = 0; first < values.size(); first += 16) {
      const Doubles block = MadeFinite(BlockAt(values, first, 16));
      const std::int32_t scale =
          fp8.Encode(std::clamp(Single(Single(GreatestFinite(block) / 6) / t), 0x1p-6, 448.0));
      const double factor = Single(Single(1 / t) / fp8.Decode(scale));
      expected_scales.push_back(std::isinf(factor) ? 8 : scale);
      const double peak = fp4.Decode(fp4.Encode(Single(GreatestFinite(block) * factor)));
      if (block != BlockAt(values, first, 16) ||
          GreatestFinite(block) > Single(t * Single(2688 * 1.000001)) ||
          (!std::isinf(factor) && std::isinf(Single(peak * Single(t * fp8.Decode(scale))))))
        ++expected_count;
      for (const double x : block)
        expected.push_back(std::isinf(factor) ? 0 : fp4.Encode(Single(x * factor)));
    }
    const Guarded codes(std::vector(UnitsFor<qm::Float4x2>(values.size()), qm::Float4x2{0xFF}));
    const Guarded scales(RoomFor<qm::Float8E4M3>(expected_scales.size()));
    INPUTS(tensor_scale, values);
    REQUIRE_SAME(qm::QuantizeNvfp4(Guarded(values), codes, scales, tensor_scale), expected_count);
    REQUIRE_SAME(scales, AsCodes<qm::Float8E4M3>(expected_scales));
    REQUIRE_SAME(codes, AsCodes<qm::Float4x2>(expected));

    for (std::size_t b = 0; round % 2 == 0 && b < scales.size(); ++b)
      scales.data()[b].bits = static_cast<std::uint8_t>(random.Word());
    Floats expected_values;
    for (std::size_t i = 0; i < values.size(); ++i)
      expected_values.push_back(
          Rounded(fp4.Decode(expected[i]) * Single(t * fp8.Decode(scales.data()[i / 16].bits))));
    const Guarded decoded(values);
    qm::DequantizeNvfp4(codes, scales, decoded, tensor_scale);
    INPUTS(scales, codes);
    REQUIRE_SAME(decoded, expected_values);
  }
}

TEST_CASE("ggml's vector paths give the bytes and values of the definitions") {
  namespace ggml = qm::ggml;
  CheckGgml<ggml::Q4_0>({16});
  CheckGgml<ggml::Q4_0, true, qm::BFloat16>({16});
  CheckGgml<ggml::Q8_0>({254});
  CheckGgml<ggml::Q8_0, true, qm::Float16>({254});
  CheckGgml<ggml::Q8_K>({254});
  CheckGgml<ggml::MXFP4>({16, 24, 31});
  CheckGgml<ggml::NVFP4>({24, 25});
  CheckGgml<ggml::Q4_1>({30});
  CheckGgml<ggml::Q5_0>({32});
  CheckGgml<ggml::Q5_1>({62});
  CheckGgml<ggml::Q5_1, true, qm::Float16>({62});
  CheckGgml<ggml::Q8_1>({254});
  // These are written by a search, or not at all.
  CheckGgml<ggml::Q2_K, false>();
  CheckGgml<ggml::Q3_K, false>();
  CheckGgml<ggml::Q4_K, false>();
  CheckGgml<ggml::Q5_K, false>();
  CheckGgml<ggml::Q6_K, false>();
  CheckGgml<ggml::IQ4_NL, false>();
  CheckGgml<ggml::IQ4_XS, false>();
  CheckGgml<ggml::TQ1_0, false>();
  CheckGgml<ggml::TQ2_0, false>();
  CheckGgml<ggml::Q1_0, false>();
  CheckGgml<ggml::Q2_0, false>();
  CheckGgml<ggml::IQ1_S, false>();
  CheckGgml<ggml::IQ1_M, false>();
  CheckGgml<ggml::IQ2_XXS, false>();
  CheckGgml<ggml::IQ2_XS, false>();
  CheckGgml<ggml::IQ2_S, false>();
  CheckGgml<ggml::IQ3_XXS, false>();
  CheckGgml<ggml::IQ3_S, false>();
}

TEST_CASE("MatMulNBits decodes any bytes at any shape") {
  Random random(114);
  for (int round = 0; round < 400; ++round) {
    const qm::nbits::Layout layout{random.Below(round % 40 == 0 ? 20 : 100),
                                   round % 40 == 0 ? 1601 : random.Below(80),
                                   random.Pick({2, 4, 8}), random.Pick({16U, 32U, 128U})};
    const auto any_bytes = [&](std::size_t count) {
      return random.Many(count, [&] { return static_cast<std::uint8_t>(random.Word()); });
    };
    const Guarded codes(any_bytes(layout.CodeBytes()));
    const Guarded zero_points(any_bytes(random.OneIn(2) ? 0 : layout.ZeroPointBytes()));
    const bool extreme = random.OneIn(4);
    const Guarded scales(random.Many(layout.ScaleCount(), [&] {
      return extreme && random.OneIn(20) ? random.Special()
                                         : random.Scale() * random.Pick({1.0f, -1.0f, 0.0f});
    }));
    const auto field = [&](const Guarded<std::uint8_t>& bytes, std::size_t column, std::size_t i) {
      const std::uint8_t* start = bytes.data() + column * (bytes.size() / layout.n);
      const std::size_t bit = i * static_cast<std::size_t>(layout.bits);
      return start[bit / 8] >> bit % 8 & ((1 << layout.bits) - 1);
    };
    const Floats float_zero_points = random.Many(scales.size(), [&] {
      return extreme && random.OneIn(20) ? random.Special() : random.Scale() - 4;
    });
    Floats expected;
    Floats expected_by_floats;
    for (std::size_t row = 0; row < layout.k; ++row) {
      for (std::size_t column = 0; column < layout.n; ++column) {
        const std::size_t block = row / layout.block_size;
        const int steps =
            field(codes, column, row) -
            (zero_points.size() == 0 ? 1 << (layout.bits - 1) : field(zero_points, column, block));
        const std::size_t i = column * (scales.size() / layout.n) + block;
        const auto scale = static_cast<double>(scales.data()[i]);
        expected.push_back(Rounded(steps * scale));
        expected_by_floats.push_back(
            Rounded(Single(field(codes, column, row) * scale) +
                    Single(-scale * static_cast<double>(float_zero_points[i]))));
      }
    }
    const Guarded values{Floats(expected.size())};
    qm::nbits::Dequantize(codes, scales, zero_points, values, layout);
    INPUTS(layout.k, layout.n, layout.bits, layout.block_size, scales);
    REQUIRE_SAME(values, expected);
    qm::nbits::Dequantize(codes, scales, Guarded(float_zero_points), values, layout);
    REQUIRE_SAME(values, expected_by_floats);
  }
}

TEST_CASE("MatMulNBits encodes a matrix as it does each column alone, which takes the definition") {
  Random random(115);
  for (int round = 0; round < 60; ++round) {
    const qm::nbits::Layout layout{1 + random.Below(round % 20 == 0 ? 20 : 90),
                                   round % 20 == 0 ? 301 : 1 + random.Below(85),
                                   random.Pick({2, 4, 8}), random.Pick({16U, 32U})};
    const qm::nbits::Layout one{layout.k, 1, layout.bits, layout.block_size};
    const std::size_t zero_point_bytes = round % 2 == 0 ? 0 : one.ZeroPointBytes();
    Floats columns;
    Bytes expected(layout.CodeBytes());
    Bytes expected_zero_points(layout.n * zero_point_bytes);
    Floats expected_scales(layout.ScaleCount());
    std::size_t counted = 0;
    const auto part = [&](auto& array, std::size_t column) {
      return qm::Span(array.data() + column * (array.size() / layout.n), array.size() / layout.n);
    };
    for (std::size_t column = 0; column < layout.n; ++column) {
      const Floats values =
          Blocks(random, layout.k, layout.block_size,
                 {1 << layout.bits, (1 << layout.bits) - 1, (2 << layout.bits) - 2});
      columns.insert(columns.end(), values.begin(), values.end());
      counted += qm::nbits::Quantize(values, part(expected, column), part(expected_scales, column),
                                     part(expected_zero_points, column), one);
    }
    const Guarded codes(Bytes(expected.size(), 0xFF));
    const Guarded zero_points(Bytes(expected_zero_points.size(), 0xFF));
    const Guarded scales{Floats(expected_scales.size())};
    INPUTS(round, layout.k, layout.n, layout.bits, layout.block_size);
    REQUIRE_SAME(qm::nbits::Quantize(Guarded(Transposed(columns, layout.n)), codes, scales,
                                     zero_points, layout),
                 counted);
    REQUIRE_SAME(scales, expected_scales);
    REQUIRE_SAME(zero_points, expected_zero_points);
    REQUIRE_SAME(codes, expected);
  }
}
