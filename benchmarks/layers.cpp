// Requantization in its other forms, and the operations on codes.
#include <vector>

#include "harness.hpp"

namespace {

template <class Multiplier, class Rule>
void AddRule(const std::string& kernel, Multiplier factor, Rule rule) {
  Add(kernel + "/quantmath", kMiddleSizes, [=](const Data& data, std::size_t count) {
    qm::Requantize(qm::Span(data.sums, count), qm::Span(data.out_codes, count), factor,
                   params.zero_point, rule);
  });
}

/// The usual sums, in 64 bits each.
void AddLongSums() {
  AddPrepared("requantize_int64/quantmath", kMiddleSizes, [](std::size_t count) {
    return [sums = std::vector<std::int64_t>(Buffers().sums, Buffers().sums + count)] {
      qm::Requantize(sums, qm::Span(Buffers().out_codes, sums.size()), multiplier,
                     params.zero_point, qm::kWideAccumulator);
    };
  });
}

}  // namespace

void AddLayers() {
  AddRule("requantize_single", multiplier, qm::kSingleRounding);
  AddRule("requantize_double_up", multiplier, qm::kDoubleRoundingUp);
  AddRule("requantize_float", 0.0027f, qm::kFloatMultiplier);
  AddRule("requantize_left_shift", qm::QuantizeMultiplier(1.3), qm::kDoubleRounding);
  AddRule("requantize_double", 0.00271828, qm::kDoubleMultiplier);
  AddLongSums();
  const auto on_codes = [](const std::string& kernel, auto run) {
    Add(kernel + "/quantmath", kMiddleSizes, [run](const Data& data, std::size_t count) {
      run(qm::Span(data.codes, count), qm::Span(data.codes + count, count),
          qm::Span(data.out_codes, count));
    });
  };
  on_codes("convert",
           [](auto a, auto /*b*/, auto out) { qm::ConvertQuantized(a, out, params, {0.05f, 7}); });
  on_codes("convert_down",
           [](auto a, auto /*b*/, auto out) { qm::ConvertQuantized(a, out, params, kAddend); });
  on_codes("add", [](auto a, auto b, auto out) { qm::Add(a, b, out, params, kAddend, kSum); });
  on_codes("add_powers_of_two", [](auto a, auto b, auto out) {
    qm::Add(a, b, out, {0.125f, -3}, {0.0625f, 7}, {0.25f, 1});
  });
  on_codes("add_near_ties", [](auto a, auto b, auto out) {
    qm::Add(a, b, out, {0.03f, -3}, {0.07f, 7}, {0.1f, 1});
  });
  on_codes("multiply",
           [](auto a, auto b, auto out) { qm::Multiply(a, b, out, params, kAddend, kProduct); });
  const auto table =
      qm::MakeLookupTable<std::int8_t>([](float x) { return x * x; }, params, {0.2f, -128});
  on_codes("lookup",
           [table](auto a, auto /*b*/, auto out) { qm::ApplyLookupTable(a, out, table); });
}
