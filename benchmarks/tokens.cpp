// What a decoder does for each token: many calls on one short row each, checks and all. The same
// calls on a whole matrix are beside them.
#include <vector>

#include "harness.hpp"

namespace {

/// Times call(buffers, first element) for each piece of this length.
template <class Call>
void AddInCalls(const std::string& kernel, std::size_t length, const Call& call) {
  Add(kernel + "/quantmath", {64 * kKi}, [=](const Data& data, std::size_t count) {
    for (std::size_t i = 0; i < count; i += length) call(data, i);
  });
}

/// The real multipliers run from `least` to three times that.
void AddLayersOf(const std::string& kernel, std::size_t channels, std::size_t rows, float least) {
  std::vector<float> reals(channels);
  std::vector<qm::FixedPointMultiplier> pairs(channels);
  for (std::size_t c = 0; c < channels; ++c)
    reals[c] = least * (1 + static_cast<float>(c % 97) / 48);
  qm::QuantizeMultipliers(1, reals, 1, pairs);
  const auto add = [&](const std::string& name, const auto& multipliers, auto rule) {
    AddInCalls(name, rows * channels,
               [=, length = rows * channels](const Data& data, std::size_t i) {
                 qm::RequantizePerChannel(qm::Span(data.sums + i, length),
                                          qm::Span(data.out_codes + i, length), multipliers,
                                          qm::Span(data.sums, channels), params.zero_point, rule);
               });
  };
  add(kernel, pairs, qm::kDoubleRounding);
  add(kernel + "_by_floats", reals, qm::kFloatMultiplier);
}

template <class Convention>
void AddOneRow(const std::string& kernel, Convention convention) {
  AddInCalls(kernel, 256, [=, length = std::size_t{256}](const Data& data, std::size_t i) {
    float scale[1];
    std::int32_t zero_point[1];
    static_cast<void>(qm::QuantizeDynamicPerRow(qm::Span(data.values + i, length),
                                                qm::Span(data.out_codes + i, length), scale,
                                                zero_point, {1, length}, convention));
  });
}

}  // namespace

void AddTokens() {
  AddLayersOf("layer_one_row", 256, 1, 0.001f);
  AddLayersOf("layer_1024", 1024, 64, 0.001f);
  AddLayersOf("layer_from_quarter", 1024, 64, 0.25f);
  AddOneRow("dynamic_one_row", qm::kArmNN);
  AddOneRow("dynamic_one_row_xnnpack", qm::kXnnpack);
  AddInCalls("accumulators_one_row", 256,
             [scales = std::vector<float>(256, 0.01f), bias = std::vector<float>(256, -0.3f)](
                 const Data& data, std::size_t i) {
               qm::DequantizeAccumulators(qm::Span(data.sums + i, scales.size()),
                                          qm::Span(data.out_values + i, scales.size()),
                                          {params.scale}, {params.zero_point}, scales,
                                          qm::Span(data.sums, scales.size()), bias, qm::kXnnpack);
             });

  const qm::ops::Add<std::int8_t> add(params, kAddend, kSum);
  AddInCalls("add_64", 64, [add, length = std::size_t{64}](const Data& data, std::size_t i) {
    add.Apply(qm::Span(data.codes + i, length), qm::Span(data.codes + kMi + i, length),
              qm::Span(data.out_codes + i, length));
  });
  Add("broadcast_small_planes/quantmath", {64 * kKi}, [add](const Data& data, std::size_t count) {
    add.Apply(qm::Span(data.codes, count), {count / 4, 2, 2},
              qm::Span(data.codes + count, count / 2), {count / 4, 1, 2},
              qm::Span(data.out_codes, count));
  });
  Add("broadcast_small_planes/definition", {64 * kKi}, [add](Data data, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      data.out_codes[i] = add(data.codes[i], data.codes[count + i / 4 * 2 + i % 2]);
  });
}
