// Arrays of Eigen and xtensor. A view is read or written rightly, or else refused.
#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>
#include <xtensor/xarray.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xview.hpp>

#include "support/common.hpp"

namespace {

using Codes = std::vector<std::int8_t>;
template <class T>
using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
constexpr const char* kHasGaps = "a view that is not contiguous";

template <class Values>
Codes CodesOf(const Values& values) {
  Codes codes(static_cast<std::size_t>(values.size()));
  qm::Quantize(values, codes, {1, 0});
  return codes;
}

/// What pybind11::array_t shows of a NumPy array of two dimensions, whose strides are in bytes.
struct NumPyArray {
  // NOLINTBEGIN(readability-identifier-naming)
  [[nodiscard]] const float* data() const { return start; }
  [[nodiscard]] std::ptrdiff_t size() const { return sizes[0] * sizes[1]; }
  [[nodiscard]] static std::ptrdiff_t ndim() { return 2; }
  [[nodiscard]] static std::ptrdiff_t itemsize() { return 4; }
  [[nodiscard]] const std::ptrdiff_t* shape() const { return sizes; }
  [[nodiscard]] const std::ptrdiff_t* strides() const { return steps; }
  // NOLINTEND(readability-identifier-naming)

  const float* start;
  std::ptrdiff_t sizes[2], steps[2];
};

/// An engine's own view, of which only the iterators tell that it runs backwards.
struct Reversed {
  [[nodiscard]] const float* data() const { return values.data(); }
  [[nodiscard]] std::size_t size() const { return values.size(); }
  [[nodiscard]] auto begin() const { return values.rbegin(); }
  [[nodiscard]] auto end() const { return values.rend(); }

  std::vector<float> values;
};

}  // namespace

TEST_CASE("Eigen's views are taken if they have no gaps") {
  Eigen::MatrixXf matrix{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const RowMajor<float> by_rows = matrix;
  CHECK(CodesOf(matrix) == Codes{1, 4, 7, 2, 5, 8, 3, 6, 9});
  CHECK(CodesOf(matrix.col(1)) == Codes{2, 5, 8});
  CHECK(CodesOf(matrix.block(1, 1, 1, 1)) == Codes{5});
  CHECK(CodesOf(by_rows.row(2)) == Codes{7, 8, 9});
  CHECK(CodesOf(by_rows.bottomRows(2)) == Codes{4, 5, 6, 7, 8, 9});
  CHECK(CodesOf(Eigen::Map<const Eigen::ArrayXf>(by_rows.data(), 2)) == Codes{1, 2});
  CHECK(CodesOf(Eigen::MatrixXf(0, 3)).empty());
  CHECK_REFUSED(kHasGaps, CodesOf(matrix.row(0)));
  CHECK_REFUSED(kHasGaps, CodesOf(matrix.diagonal()));
  CHECK_REFUSED(kHasGaps, CodesOf(by_rows.block(0, 0, 2, 2)));
  CHECK_REFUSED(kHasGaps, CodesOf(qm::Span(by_rows.col(0))));

  CHECK_REFUSED(kHasGaps, qm::Dequantize(Codes{0, 0, 0}, matrix.row(0), {1, 0}));
  qm::Dequantize(Codes{0, 0, 0}, matrix.col(2), {1, 0});
  CHECK(CodesOf(matrix) == Codes{1, 4, 7, 2, 5, 8, 0, 0, 0});
}

TEST_CASE("Scales, shapes and bias are held to the same rule") {
  Eigen::MatrixXf floats = Eigen::MatrixXf::Ones(2, 2);
  const Eigen::MatrixXi ints = Eigen::MatrixXi::Ones(2, 2);
  const float values[2] = {1, 2};
  Codes codes(2);
  CHECK_REFUSED("scales is a null pointer, or a view",
                qm::QuantizePerAxis(values, codes, {2}, 0, floats.row(0), {}));
  CHECK_REFUSED(kHasGaps, qm::QuantizePerAxis(values, codes, {2}, 0, {1, 1}, ints.row(0)));
  CHECK_REFUSED(kHasGaps, qm::BlockCount(ints.row(0), 0, 1));
  CHECK_REFUSED(kHasGaps, qm::ChooseSymmetricPerAxis(values, floats.row(0), {}, {2}, 0, {-7, 7}));
  CHECK_REFUSED(kHasGaps, qm::RequantizePerChannel(ints.col(0), codes, {1, 0}, ints.row(0), 0));
  CHECK(qm::ValidatePerAxis<std::int8_t>(2, {2}, 0, floats.row(0), {}) == qm::ErrorCode::NullArray);
}

TEST_CASE("MatMulNBits and tosa::Rescale refuse a column-major matrix") {
  const qm::nbits::Layout layout{16, 2, 8, 16};
  Eigen::MatrixXf values = Eigen::MatrixXf::Ones(16, 2);
  std::uint8_t bytes[32] = {};
  float scales[2] = {};
  CHECK_REFUSED("values is column-major", qm::nbits::Quantize(values, bytes, scales, {}, layout));
  CHECK_REFUSED("values is column-major", qm::nbits::Dequantize(bytes, scales, {}, values, layout));

  const Eigen::MatrixXi sums = Eigen::MatrixXi::Ones(16, 2);
  std::int8_t codes[32];
  const qm::tosa::Scale each[] = {qm::tosa::ReciprocalScale(2), qm::tosa::ReciprocalScale(3)};
  CHECK_REFUSED("codes_in is column-major",
                qm::tosa::Rescale(sums, codes, 0, 0, each, qm::tosa::Mode::SingleRound));
}

TEST_CASE("A weight is not taken for its transpose") {
  RowMajor<float> weight = RowMajor<float>::Ones(2, 16);
  std::uint8_t bytes[32] = {};
  float scales[2] = {};
  CHECK_REFUSED("values has rows of 16, but the layout's are of 2",
                qm::nbits::Quantize(weight, bytes, scales, {}, {16, 2, 8, 16}));

  const qm::checkpoint::Layout layout{qm::checkpoint::Format::CompressedTensors, 2, 16, 8, 16};
  const qm::checkpoint::Tensors tensors{{bytes, 32, qm::DataType::QAsymmU8},
                                        {scales, 2, qm::DataType::Float32}};
  RowMajor<float> transposed(16, 2);
  RowMajor<std::uint8_t> loose(16, 2);
  CHECK_REFUSED("values has rows of 2", qm::checkpoint::Dequantize(tensors, transposed, layout));
  CHECK_REFUSED("codes has rows of 2", qm::checkpoint::Unpack(tensors, loose, {}, layout));
  qm::checkpoint::Dequantize(tensors, weight, layout);
  CHECK(weight.isZero());

  // Its first axis is as long as a row only by chance.
  xt::xarray<float> heads = xt::ones<float>({16, 2, 8});
  std::uint8_t codes[16 * 16];
  float head_scales[16];
  CHECK(qm::nbits::Quantize(heads, codes, head_scales, {}, {16, 16, 8, 16}) == 0);
}

TEST_CASE("An importance has the length of a matrix's rows") {
  const RowMajor<float> by_rows = RowMajor<float>::Ones(4, 32);
  const Eigen::MatrixXf by_columns = by_rows.transpose();
  const std::vector<float> one_row(32, 1), two_experts(64, 1);
  qm::ggml::Q4_0 blocks[4];
  CHECK(qm::ggml::Quantize(by_rows, blocks, one_row) == 0);
  CHECK(qm::ggml::Quantize(by_columns, blocks, one_row) == 0);
  CHECK_REFUSED("importance has size 64; it must be 32",
                qm::ggml::Quantize(by_rows, blocks, two_experts));
  CHECK_REFUSED("importance has size 64; it must be 32",
                qm::ggml::Quantize(by_columns, blocks, two_experts));
}

TEST_CASE("A column-major matrix is not taken for a row-major one") {
  Eigen::MatrixXf matrix{{1, 2, 3}, {4, 5, 6}};
  float scales[2];
  Codes codes(6);
  CHECK_REFUSED("values is column-major",
                qm::ChooseSymmetricPerAxis(matrix, scales, {}, {2, 3}, 0, {-1, 1}));
  CHECK_REFUSED("values is column-major",
                qm::DequantizeBlocked(codes, matrix, {2, 3}, 1, 3, {1, 2}, {}));
  qm::ChooseSymmetricPerAxis(matrix, scales, {}, {3, 2}, 1, {-1, 1});
  CHECK((scales[0] == 3 && scales[1] == 6));

  RowMajor<std::int8_t> by_rows(2, 3);
  Eigen::Matrix<std::int8_t, 2, 3> by_columns;
  CHECK_REFUSED("in the same order", qm::Quantize(matrix, by_rows, {1, 0}));
  qm::Quantize(matrix, by_columns, {1, 0});
  CHECK(by_columns(0, 2) == 3);
  CHECK_REFUSED("in is column-major", qm::ops::Softmax<std::int8_t>(1).Apply(by_columns, codes, 3));
}

TEST_CASE("The order of memory is checked for every rank, for scales, and between two inputs") {
  const RowMajor<float> by_rows{{1, 2, 3}, {4, 5, 6}};
  Eigen::MatrixXf by_columns = by_rows;
  std::vector<float> values(12);
  Codes codes(12);
  Eigen::Tensor<float, 3> tensor(2, 2, 3);
  CHECK_REFUSED("values is column-major",
                qm::DequantizePerAxis(codes, tensor, {2, 2, 3}, 0, {1, 2}, {}));
  qm::DequantizePerAxis(codes, tensor, {3, 2, 2}, 2, {1, 2}, {});
  CHECK_REFUSED("scales is column-major",
                qm::DequantizeBlocked(codes, values, {2, 6}, 1, 2, by_columns, {}));
  CHECK_REFUSED("scales is column-major",
                qm::ChooseSymmetricBlocked(values, by_columns, {}, {2, 6}, 1, 2, {-7, 7}));
  CHECK_REFUSED("in the same order", qm::MeasureError(by_rows, by_columns));

  const Eigen::Matrix<std::int8_t, 2, 3> weights = by_rows.cast<std::int8_t>();
  const RowMajor<std::int8_t> others = weights;
  codes.resize(6);
  CHECK_REFUSED("in the same order", qm::Add(weights, others, codes, {1, 0}, {1, 0}, {1, 0}));
  CHECK_REFUSED("in the same order", qm::ExplainCodes(by_rows, weights, {1, 0}));
  CHECK(qm::ValidateFold(weights, std::vector<std::int32_t>(2), 1) == qm::ErrorCode::BadShape);
}

TEST_CASE("A Requantizer may keep a view that is itself a temporary") {
  Eigen::VectorXi bias{{4, 8, 12}};
  const qm::Requantizer<std::int8_t> requantizer(qm::QuantizeMultiplier(0.5),
                                                 qm::Span(bias.tail(2)), 0);
  const std::int32_t sums[2] = {};
  Codes codes(2);
  CHECK(requantizer.Apply(sums, 2, codes.data(), 2, 1, 2) == qm::ErrorCode::Ok);
  CHECK(codes == Codes{4, 6});
}

TEST_CASE("xtensor's views start at their own first element") {
  xt::xarray<float> tensor{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  CHECK(CodesOf(tensor) == Codes{1, 2, 3, 4, 5, 6, 7, 8, 9});
  CHECK(CodesOf(xt::row(tensor, 2)) == Codes{7, 8, 9});
  CHECK(CodesOf(xt::view(tensor, xt::range(1, 3))) == Codes{4, 5, 6, 7, 8, 9});
  CHECK(CodesOf(xt::xarray<float, xt::layout_type::column_major>{{1, 2}, {3, 4}}) ==
        Codes{1, 3, 2, 4});
  CHECK_REFUSED(kHasGaps, CodesOf(xt::col(tensor, 0)));
  CHECK_REFUSED(kHasGaps, CodesOf(xt::transpose(tensor)));
  CHECK_REFUSED(kHasGaps, CodesOf(xt::view(xt::transpose(tensor), xt::all(), xt::all())));
  CHECK_REFUSED(kHasGaps, CodesOf(xt::flip(tensor, 0)));

  qm::Dequantize(Codes{0, 0, 0}, xt::row(tensor, 1), {1, 0});
  CHECK(CodesOf(tensor) == Codes{1, 2, 3, 0, 0, 0, 7, 8, 9});
}

TEST_CASE("A slice of a NumPy array is refused, as is any view whose iterators jump") {
  CHECK_REFUSED(kHasGaps, CodesOf(Reversed{{1, 2}}));
  const float values[] = {1, 2, 3, 4, 5, 6};
  CHECK(CodesOf(NumPyArray{values, {2, 2}, {8, 4}}) == Codes{1, 2, 3, 4});
  CHECK_REFUSED(kHasGaps, CodesOf(NumPyArray{values, {2, 2}, {12, 4}}));
}
