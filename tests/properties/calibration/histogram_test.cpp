// What a Histogram holds, against sorting the values.
#include <array>
#include <memory>

#include "support/report.hpp"
#include "support/samples.hpp"

namespace {

std::unique_ptr<qm::Histogram> Observed(const std::vector<float>& values) {
  auto histogram = std::make_unique<qm::Histogram>();
  histogram->Add(values);
  return histogram;
}

bool HoldTheSame(const qm::Histogram& a, const qm::Histogram& b) {
  return FirstDifference(&a, &b, 1) == kNone;
}

/// Within a bin of the true value. The bin at zero takes in the tiniest subnormals.
bool IsNear(float estimate, float exact) {
  const double gap = std::abs(static_cast<double>(estimate) - static_cast<double>(exact));
  return gap <= std::abs(static_cast<double>(exact)) / 64 + 0x1p-132;
}

void CheckAgainstSorting(const std::vector<float>& values) {
  const auto histogram = Observed(values);
  std::vector<float> finite;
  std::copy_if(values.begin(), values.end(), std::back_inserter(finite),
               [](float x) { return std::isfinite(x); });
  std::vector<float> magnitudes = finite;
  for (float& x : magnitudes) x = std::abs(x);
  std::sort(finite.begin(), finite.end());
  std::sort(magnitudes.begin(), magnitudes.end());
  INPUTS(values);
  REQUIRE(histogram->Count() == finite.size());
  REQUIRE(histogram->NonFiniteCount() == values.size() - finite.size());
  if (finite.empty()) return;
  const qm::Range range = histogram->FiniteRange();
  REQUIRE_SAME(range, qm::Range{finite.front() + 0.0f, finite.back() + 0.0f});
  REQUIRE_SAME(range, qm::Range{histogram->Percentile(0), histogram->Percentile(100)});
  REQUIRE_SAME(histogram->MagnitudePercentile(100), magnitudes.back());
  for (const std::size_t thousandths : {0U, 7U, 290U, 500U, 570U, 999U}) {
    const double p = static_cast<double>(thousandths) / 10;
    const std::size_t rank = std::max<std::size_t>((thousandths * finite.size() + 999) / 1000, 1);
    const float estimate = histogram->Percentile(p);
    const float magnitude = histogram->MagnitudePercentile(p);
    INPUTS(p, rank, estimate, magnitude);
    REQUIRE_HOLDS(IsNear(estimate, finite[rank - 1]) && range.min <= estimate &&
                  estimate <= range.max);
    REQUIRE_HOLDS(IsNear(magnitude, magnitudes[rank - 1]));
  }
}

}  // namespace

TEST_CASE("Counts, range and percentiles are those of the sorted values") {
  Random random(1);
  for (std::size_t count = 0; count <= 70; ++count)
    CheckAgainstSorting(random.Many(count, [&] { return random.Special(); }));
  for (const Sample sample : kSamples) {
    for (const std::size_t count : {100U, 1000U, 1024U, 2053U})
      CheckAgainstSorting(MakeSample(sample, count, random));
  }
  // Neighbours in bins of their own show a rank that is off by one.
  std::vector<float> rising(1000, 1);
  for (std::size_t i = 1; i < rising.size(); ++i) rising[i] = rising[i - 1] * 1.05f;
  CheckAgainstSorting(rising);
  CheckAgainstSorting({-0.0f, -0.0f, -0.0f});
  CheckAgainstSorting({-0x1p-149f, -0x1p-148f, -0x1p-147f});
}

TEST_CASE("Order, splitting and merging change nothing") {
  Random random(2);
  for (const Sample sample : kSamples) {
    std::vector<float> values = MakeSample(sample, 3000, random);
    if (sample != Sample::Negative) {
      for (int i = 0; i < 3; ++i) values[random.Below(values.size())] = random.Special();
    }
    const auto whole = Observed(values);
    for (std::size_t i = values.size(); i > 1; --i)
      std::swap(values[i - 1], values[random.Below(i)]);
    const auto parts = std::make_unique<std::array<qm::Histogram, 4>>();
    for (std::size_t first = 0, count = 0; first < values.size(); first += count) {
      count = std::min(random.Below(70), values.size() - first);
      (*parts)[1 + random.Below(2)].Add(qm::Span(values.data() + first, count));
    }
    for (const std::size_t part : {2U, 3U, 1U}) (*parts)[0].Merge((*parts)[part]);
    REQUIRE(HoldTheSame((*parts)[0], *whole));
  }
}

TEST_CASE("The piles at the extremes are exact in any order and split") {
  Random random(4);
  for (int round = 0; round < 200; ++round) {
    // Neighbouring floats share a bin, and the tiniest ones share that of zero.
    const std::vector<float> kinds = random.Many(1 + random.Below(4), [&] {
      return random.Pick({-6.0f, -5.9999995f, -0x1p-149f, -0.0f, 0.0f, 0x1p-149f, 0x1p-132f,
                          -0x1p-132f, 5.9999995f, 6.0f, Infinity(), NaN()});
    });
    std::vector<float> values =
        random.Many(1 + random.Below(2500), [&] { return kinds[random.Below(kinds.size())]; });
    const auto whole = Observed(values);
    const auto copies = [&](float value) {
      const auto count = std::count(values.begin(), values.end(), value);
      return std::abs(value) < 0x1p-132f ? 0 : static_cast<std::uint64_t>(count);
    };
    const qm::Range range = whole->FiniteRange();
    const qm::detail::Piles piles = qm::detail::BinsAccess::Of(*whole).piles;
    INPUTS(kinds, values);
    REQUIRE_SAME(piles.at_low, copies(std::min(range.min, 0.0f)));
    REQUIRE_SAME(piles.at_high, copies(std::max(range.max, 0.0f)));

    // Sorted by magnitude, a later value replaces a pile that has already grown.
    std::sort(values.begin(), values.end(),
              [](float a, float b) { return Bits(std::abs(a)) < Bits(std::abs(b)); });
    const auto parts = std::make_unique<std::array<qm::Histogram, 2>>();
    const std::size_t cut = random.Below(values.size());
    (*parts)[0].Add(qm::Span(values.data(), cut));
    (*parts)[1].Add(qm::Span(values.data() + cut, values.size() - cut));
    const std::size_t first = random.Below(2);
    (*parts)[first].Merge((*parts)[1 - first]);
    REQUIRE(HoldTheSame((*parts)[first], *whole));
  }
}

TEST_CASE("Values of any type and alignment are counted as their floats") {
  Random random(3);
  std::vector<float> values = MakeSample(Sample::Relu, 2500, random);
  values[7] = Infinity();
  std::vector<qm::Float16> halves(values.size());
  qm::Cast(values, halves);
  qm::Cast(halves, values);
  const auto expected = Observed(values);

  auto histogram = std::make_unique<qm::Histogram>();
  histogram->Add(halves);
  CHECK(HoldTheSame(*histogram, *expected));
  std::vector<char> bytes(4 * values.size() + 1);
  std::memcpy(&bytes[1], values.data(), 4 * values.size());
  histogram = std::make_unique<qm::Histogram>();
  histogram->Add(
      qm::AnySpan(static_cast<const void*>(&bytes[1]), values.size(), qm::DataType::Float32));
  CHECK(HoldTheSame(*histogram, *expected));
}

TEST_CASE("Counts go beyond 2^32, and stop short of 2^64") {
  const auto histogram = Observed({1, 2, 4, NaN()});
  for (int i = 0; i < 61; ++i) histogram->Merge(*histogram);
  CHECK(histogram->Count() == std::uint64_t{3} << 61);
  CHECK(histogram->NonFiniteCount() == std::uint64_t{1} << 61);
  CHECK(IsNear(histogram->Percentile(33), 1));
  CHECK(IsNear(histogram->Percentile(34), 2));
  CHECK(histogram->Percentile(99.999999) == 4);
  CHECK(qm::CalibrateAsymmetric(*histogram, {0, 4}).scale == 1);
  CHECK_REFUSED("other has 9223372036854775808 values", histogram->Merge(*histogram));
  CHECK(histogram->Count() == std::uint64_t{3} << 61);
}
