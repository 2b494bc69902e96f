// More elements than an int can count. It needs 11 GB of memory.
#include <algorithm>

#include "support/common.hpp"

namespace {

constexpr std::size_t kCount = (std::size_t{1} << 31) + 5;

template <class T>
bool AllAre(const std::vector<T>& elements, T usual, T last) {
  return elements.back() == last && std::all_of(elements.begin(), elements.end() - 1,
                                                [=](T element) { return element == usual; });
}

}  // namespace

TEST_CASE("2^31 + 5 values are all processed") {
  std::vector<float> values(kCount, 3);
  std::vector<std::int8_t> codes(kCount);
  values.back() = 40;
  CHECK(qm::FindRange(values).max == 40);
  qm::Quantize(values, codes, {1, 0});
  CHECK(AllAre<std::int8_t>(codes, 3, 40));
  qm::Dequantize(codes, values, {2, 0});
  CHECK(AllAre<float>(values, 6, 80));
  qm::QuantizeBlocked(values, codes, {kCount}, 0, kCount - 1, {1, 8}, {});
  CHECK(AllAre<std::int8_t>(codes, 6, 10));
  qm::Add(codes, codes, codes, {1, 0}, {1, 0}, {1, 0});
  CHECK(AllAre<std::int8_t>(codes, 12, 20));
}

TEST_CASE("2^31 + 5 accumulators are all processed") {
  std::vector<std::int32_t> sums(kCount, 8);
  std::vector<std::int8_t> codes(kCount);
  sums.back() = 40;
  qm::Requantize(sums, codes, qm::QuantizeMultiplier(0.25), 0);
  CHECK(AllAre<std::int8_t>(codes, 2, 10));
  qm::RequantizePerChannel(sums, codes, qm::QuantizeMultiplier(0.125), {16}, 0);
  CHECK(AllAre<std::int8_t>(codes, 3, 7));
}
