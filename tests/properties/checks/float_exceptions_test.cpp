// A host may trap division by zero and invalid operations, so finite values that do not saturate
// must raise neither.
#include <cfenv>
#include <cmath>

#include "support/ggml.hpp"
#include "support/random.hpp"
#include "support/report.hpp"

namespace {

template <class Call>
QUANTMATH_DETAIL_KERNEL void RunOutOfLine(const Call& call) {
  static_cast<void>(call());
}

/// Names the exceptions that a call raises.
template <class Call>
std::string Raised(const Call& call) {
  std::feclearexcept(FE_ALL_EXCEPT);
  RunOutOfLine(call);
  const int raised = std::fetestexcept(FE_DIVBYZERO | FE_INVALID);
  return std::string((raised & FE_DIVBYZERO) != 0 ? "division by zero " : "") +
         ((raised & FE_INVALID) != 0 ? "invalid operation" : "");
}

void CheckNoneRaised(const std::string& raised, const char* call) {
  CAPTURE(call, raised);
  CHECK(raised.empty());
}

#define CHECK_QUIET(...) CheckNoneRaised(Raised([&] { return __VA_ARGS__; }), #__VA_ARGS__)

/// Runs of zeros, of one value, of one sign, of one value among zeros, and of anything. Each run
/// has its own magnitude, below 2^top.
std::vector<float> AwkwardRuns(Random& random, std::size_t count, std::size_t run, int top) {
  std::vector<float> values;
  while (values.size() < count) {
    const float size = random.Scale(random.OneIn(4) ? -149 : -12, top - 1);
    const qm::Limits hundredths = random.Pick<qm::Limits>(
        {{0, 0}, {100, 100}, {-100, -100}, {0, 100}, {-100, 0}, {-100, -99}, {-100, 100}});
    for (std::size_t i = 0; i < run; ++i)
      values.push_back(size * (static_cast<float>(random.In(hundredths)) / 100));
    if (random.OneIn(4)) values.back() = -size;
  }
  values.resize(count);
  return values;
}

/// Calls check(values, rows, width) for widths that take each kernel and its tails. The values that
/// share a magnitude are those of a row.
template <class Check>
void ForAwkwardMatrices(int top, Check check) {
  Random random(131);
  for (const std::size_t width : {1U, 3U, 9U, 16U, 32U, 45U, 64U, 256U, 301U}) {
    for (const std::size_t rows : {1U, 5U, 67U}) {
      CAPTURE(rows, width);
      check(AwkwardRuns(random, rows * width, width, top), rows, width);
      check(std::vector<float>(rows * width), rows, width);
    }
  }
}

/// Every third scale is that of a dead channel. The others leave room for values below 16.
std::vector<float> ScalesWithZeros(std::size_t count) {
  std::vector<float> scales(count, 4);
  for (std::size_t i = 0; i < count; i += 3) scales[i] = 0;
  return scales;
}

template <class Code, class Convention>
void CheckGivenScales(Convention convention) {
  ForAwkwardMatrices(4, [&](const std::vector<float>& values, std::size_t rows, std::size_t width) {
    auto codes = RoomFor<Code>(values.size());
    const std::size_t shape[] = {rows, width};
    CHECK_QUIET(qm::Quantize(values, codes, {4, 0}, convention));
    for (const int axis : {0, 1}) {
      const std::vector<float> of_channels = ScalesWithZeros(shape[axis]);
      CHECK_QUIET(qm::QuantizePerAxis(values, codes, shape, axis, of_channels, {}, convention));
      const std::vector<float> of_blocks = ScalesWithZeros(qm::BlockCount(shape, axis, 32));
      CHECK_QUIET(qm::QuantizeBlocked(values, codes, shape, axis, 32, of_blocks, {}, convention));
    }
  });
}

template <class Convention>
void CheckChoosers(Convention convention) {
  constexpr qm::Limits kBytes{-128, 127};
  ForAwkwardMatrices(120,
                     [&](const std::vector<float>& values, std::size_t rows, std::size_t width) {
                       std::vector<float> scales(rows);
                       std::vector<std::int32_t> zero_points(rows);
                       const std::size_t shape[] = {rows, width};
                       if constexpr (qm::detail::kChoosesAsymmetric<Convention>)
                         CHECK_QUIET(qm::ChooseAsymmetricPerAxis(values, scales, zero_points, shape,
                                                                 0, kBytes, convention));
                       if constexpr (qm::detail::kChoosesSymmetric<Convention>)
                         CHECK_QUIET(qm::ChooseSymmetricPerAxis(values, scales, zero_points, shape,
                                                                0, kBytes, convention));
                     });
}

}  // namespace

TEST_CASE("Dead channels and short tails raise no floating-point exception") {
  CheckGivenScales<std::int8_t>(qm::kArmNN);
  CheckGivenScales<std::int8_t>(qm::kXnnpack);
  CheckGivenScales<std::uint8_t>(qm::kAclQAsymm8);
  CheckGivenScales<std::int32_t>(qm::kPyTorch);
  CheckGivenScales<qm::Float8E4M3>(qm::kOnnx);
  CheckGivenScales<qm::Float4x2>(qm::kPyTorch);
}

TEST_CASE("Choosing parameters raises no floating-point exception") {
  CheckChoosers(qm::kArmNN);
  CheckChoosers(qm::kOnnx);
  CheckChoosers(qm::kPyTorch);
  CheckChoosers(qm::kTfLite);
  CheckChoosers(qm::kTfLiteConverter);
  CheckChoosers(qm::kOrtQuantizer);
  CheckChoosers(qm::kPyTorchDynamic);
  CheckChoosers(qm::kPyTorchDecomposed);
}

TEST_CASE("Dynamic quantization and calibration raise no floating-point exception") {
  ForAwkwardMatrices(120, [](const std::vector<float>& values, std::size_t rows,
                             std::size_t width) {
    std::vector<std::int8_t> codes(values.size());
    std::vector<qm::Float8E4M3> narrow(values.size());
    std::vector<float> scales(rows);
    std::vector<std::int32_t> zero_points(rows);
    const std::size_t shape[] = {rows, width};
    CHECK_QUIET(qm::QuantizeDynamic(values, codes));
    CHECK_QUIET(qm::QuantizeDynamic(values, narrow));
    CHECK_QUIET(qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, shape));
    CHECK_QUIET(qm::QuantizeDynamicPerRow(values, codes, scales, zero_points, shape, qm::kXnnpack));
    CHECK_QUIET(qm::QuantizeDynamicSymmetricPerRow(values, codes, scales, {}, shape));
    CHECK_QUIET(qm::QuantizeDynamicSymmetricPerRow(values, narrow, scales, {}, shape));
    if (values.size() > 400) return;

    CHECK_QUIET(qm::SearchScalesPerAxis(values, scales, shape, 0, {-7, 7}));
    CHECK_QUIET(qm::SearchScalesBlocked(values, scales, shape, 1, width, {-8, 7}));
    CHECK_QUIET(qm::MeasureError(values, values));
    if (rows != 1) return;

    std::vector<qm::Histogram> histogram(1);
    CHECK_QUIET(histogram[0].Add(values));
    CHECK_QUIET(qm::CalibrateAsymmetric(histogram[0], {0, 15}));
    CHECK_QUIET(qm::CalibrateSymmetric(histogram[0], {-7, 7}));
  });
}

TEST_CASE("Cast and FakeQuantize raise no floating-point exception") {
  ForAwkwardMatrices(
      2, [](const std::vector<float>& values, std::size_t /*rows*/, std::size_t /*width*/) {
        std::vector<float> restored(values.size());
        const auto there_and_back = [&](auto narrow) {
          CHECK_QUIET(qm::Cast(values, narrow));
          CHECK_QUIET(qm::Cast(narrow, restored));
        };
        there_and_back(RoomFor<qm::Float16>(values.size()));
        there_and_back(RoomFor<qm::BFloat16>(values.size()));
        there_and_back(RoomFor<qm::Float8E5M2Fnuz>(values.size()));
        there_and_back(RoomFor<qm::Float4x2>(values.size()));
        CHECK_QUIET(qm::FakeQuantize(values, restored, {-4, 4, 8, false}));
      });
}

TEST_CASE("The block formats raise no floating-point exception") {
  Random random(132);
  for (int round = 0; round < 40; ++round) {
    const std::size_t run = random.Pick({16U, 32U, 256U});
    CAPTURE(round, run);
    for (const GgmlFormat& format : kGgmlFormats) {
      if (!format.IsWritten()) continue;
      CAPTURE(format.name);
      const int top = format.number == 15 || format.number == 39 ? 126 : 10;  // Q8_K and MXFP4.
      const std::vector<float> values = AwkwardRuns(random, 768, run, top);
      Bytes bytes(qm::ggml::ByteCount(format.Type(), values.size()));
      CHECK_QUIET(QuantizeGgml(format.Type(), values, bytes));
      const std::vector<float> importance(256, static_cast<float>(round % 2));
      if (round < 4) CHECK_QUIET(QuantizeGgml(format.Type(), values, bytes, importance));
    }

    const std::vector<float> values = AwkwardRuns(random, 1 + random.Below(700), run, 126);
    auto pairs = RoomFor<qm::Float4x2>(values.size());
    auto bytes = RoomFor<std::int8_t>(values.size());
    std::vector<qm::Float8E8M0> powers((values.size() + 31) / 32);
    CHECK_QUIET(qm::QuantizeMx(values, pairs, powers));
    CHECK_QUIET(qm::QuantizeMx(values, pairs, powers, qm::MxScale::RoundUp));
    CHECK_QUIET(qm::QuantizeMx(values, bytes, powers));

    const std::vector<float> smaller =
        AwkwardRuns(random, values.size(), run, random.Pick({-11, 10, 126}));
    std::vector<qm::Float8E4M3> scales((values.size() + 15) / 16);
    CHECK_QUIET(
        qm::QuantizeNvfp4(smaller, pairs, scales, qm::Nvfp4TensorScale(qm::FindRange(smaller))));
    const std::vector<float> zeros(values.size());
    CHECK_QUIET(qm::QuantizeNvfp4(zeros, pairs, scales, 0x1p-126f));

    const std::size_t n = round % 4 < 2 ? 1 : 17;
    const qm::nbits::Layout layout{values.size() / n, n, random.Pick({2, 4, 8}), run};
    const auto matrix = Transposed(Padded(values, layout.k * n), n);
    Bytes codes(layout.CodeBytes());
    Bytes zero_points(round % 2 == 0 ? 0 : layout.ZeroPointBytes());
    std::vector<float> steps(layout.ScaleCount());
    CHECK_QUIET(qm::nbits::Quantize(matrix, codes, steps, zero_points, layout));
  }
}
