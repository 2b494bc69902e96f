// Matrices of 1024 columns, with scales per axis, per block and per row, and the narrow types.
#include <vector>

#include "harness.hpp"

namespace {

constexpr std::size_t kColumns = 1024;

/// A matrix, with room for any of its parameter arrays.
struct Matrix {
  Data data;
  std::size_t count;
  std::size_t shape[2];
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  std::vector<qm::Range> ranges;
  std::vector<qm::Float16> signed_halves;  ///< The scales as a file has them; every 64th is 0.

  [[nodiscard]] auto Values() const { return qm::Span(data.values, count); }
  [[nodiscard]] auto Codes() const { return qm::Span(data.codes, count); }
  [[nodiscard]] auto OutValues() const { return qm::Span(data.out_values, count); }
  [[nodiscard]] auto OutCodes() const { return qm::Span(data.out_codes, count); }
  template <class T>
  [[nodiscard]] auto OutValuesAs() const {
    return qm::Span(reinterpret_cast<T*>(data.out_values), count);
  }
  [[nodiscard]] auto Packed() const {
    return qm::Span(reinterpret_cast<qm::Int4x2*>(data.out_codes), count / 2);
  }
};

enum class Per { Row, Column, Block };

template <class Run>
void AddMatrix(const std::string& kernel, Per per, Run run, std::size_t columns = kColumns) {
  AddPrepared(kernel + "/quantmath", kMatrixSizes, [=](std::size_t count) {
    const std::size_t rows = count / columns;
    const std::size_t size = per == Per::Row ? rows : per == Per::Column ? columns : count / 32;
    Matrix matrix{Buffers(),
                  rows * columns,
                  {rows, columns},
                  std::vector<float>(size),
                  std::vector<std::int32_t>(size, 1),
                  std::vector<qm::Range>(size),
                  std::vector<qm::Float16>(size)};
    for (std::size_t i = 0; i < size; ++i) {
      matrix.scales[i] = params.scale * (1 + static_cast<float>(i % 97) / 97);
      const float sign = i % 64 == 63 ? 0.0f : Buffers().codes[i] < 0 ? -1.0f : 1.0f;
      matrix.signed_halves[i] = qm::ToFloat16(sign * matrix.scales[i]);
    }
    return [run, matrix]() mutable { run(matrix); };
  });
}

template <class Half>
void AddHalves(const std::string& type) {
  AddPrepared("quantize_" + type + "/quantmath", kMatrixSizes, [](std::size_t count) {
    const qm::Span halves(reinterpret_cast<Half*>(Buffers().out_values), count);
    qm::Dequantize(qm::Span(Buffers().codes, count), halves, {0.0213f, 0});
    return [=] { qm::Quantize(halves, qm::Span(Buffers().out_codes, count), params); };
  });
  AddMatrix("dequantize_" + type, Per::Row,
            [](Matrix& m) { qm::Dequantize(m.Codes(), m.OutValuesAs<Half>(), params); });
}

}  // namespace

void AddTensors() {
  const auto along = [](int axis) {
    return [axis](Matrix& m) {
      qm::QuantizePerAxis(m.Values(), m.OutCodes(), m.shape, axis, m.scales, m.zero_points);
    };
  };
  const auto back_along = [](int axis) {
    return [axis](Matrix& m) {
      qm::DequantizePerAxis(m.Codes(), m.OutValues(), m.shape, axis, m.scales, m.zero_points);
    };
  };
  const auto range_along = [](int axis) {
    return [axis](Matrix& m) { qm::FindRangePerAxis(m.Values(), m.ranges, m.shape, axis); };
  };
  AddMatrix("quantize_axis_0", Per::Row, along(0));
  AddMatrix("quantize_last_axis", Per::Column, along(-1));
  AddMatrix("quantize_3_channels", Per::Column, along(-1), 3);
  AddMatrix("quantize_int4_blocks", Per::Block, [](Matrix& m) {
    qm::QuantizeBlocked(m.Values(), m.Packed(), m.shape, -1, 32, m.scales, {});
  });
  AddMatrix("quantize_dynamic", Per::Row,
            [](Matrix& m) { qm::QuantizeDynamic(m.Values(), m.OutCodes()); });
  for (const std::size_t columns : {64U, 256U, 4096U}) {
    AddMatrix(
        "quantize_dynamic_rows_of_" + std::to_string(columns), Per::Row,
        [](Matrix& m) {
          static_cast<void>(qm::QuantizeDynamicPerRow(m.Values(), m.OutCodes(), m.scales,
                                                      m.zero_points, m.shape));
        },
        columns);
  }
  AddMatrix("quantize_chosen_blocks", Per::Block, [](Matrix& m) {
    qm::ChooseSymmetricBlocked(m.Values(), m.scales, {}, m.shape, -1, 32, {-127, 127});
    qm::QuantizeBlocked(m.Values(), m.OutCodes(), m.shape, -1, 32, m.scales, {});
  });
  AddMatrix(
      "dequantize_runs_of_9", Per::Row,
      [](Matrix& m) { qm::DequantizePerAxis(m.Codes(), m.OutValues(), m.shape, 0, m.scales, {}); },
      9);
  AddMatrix("dequantize_axis_0", Per::Row, back_along(0));
  AddMatrix("dequantize_last_axis", Per::Column, back_along(-1));
  AddMatrix("dequantize_int4_blocks", Per::Block, [](Matrix& m) {
    qm::DequantizeBlocked(m.Packed(), m.OutValues(), m.shape, -1, 32, m.scales, {});
  });
  AddMatrix("quantize_int4_signed_halves", Per::Block, [](Matrix& m) {
    qm::QuantizeBlocked(m.Values(), m.Packed(), m.shape, -1, 32, m.signed_halves, {});
  });
  AddMatrix("dequantize_int4_signed_halves", Per::Block, [](Matrix& m) {
    qm::DequantizeBlocked(m.Packed(), m.OutValues(), m.shape, -1, 32, m.signed_halves, {});
  });
  AddMatrix("dequantize_int4_column_blocks", Per::Block, [](Matrix& m) {
    qm::DequantizeBlocked(m.Packed(), m.OutValues(), m.shape, 0, 32, m.scales, {});
  });
  AddMatrix("dequantize_int4_column_signed_halves", Per::Block, [](Matrix& m) {
    qm::DequantizeBlocked(m.Packed(), m.OutValues(), m.shape, 0, 32, m.signed_halves, {});
  });
  AddMatrix("dequantize_any_float16", Per::Row, [](Matrix& m) {
    qm::Dequantize(m.Codes(), qm::AnySpan(m.data.out_values, m.count, qm::DataType::Float16),
                   params);
  });
  AddMatrix("quantize_dynamic_rows_xnnpack", Per::Row, [](Matrix& m) {
    static_cast<void>(qm::QuantizeDynamicPerRow(m.Values(), m.OutCodes(), m.scales, m.zero_points,
                                                m.shape, qm::kXnnpack));
  });
  AddMatrix("quantize_fake", Per::Row, [](Matrix& m) {
    qm::FakeQuantize(m.Values(), m.OutValues(), params, qm::kPyTorch, {-128, 127});
  });
  AddMatrix("quantize_cast_float16", Per::Row,
            [](Matrix& m) { qm::Cast(m.Values(), m.OutValuesAs<qm::Float16>()); });
  AddMatrix("dequantize_accumulators", Per::Block, [](Matrix& m) {
    const std::size_t rows = m.shape[0];
    qm::DequantizeAccumulators(
        qm::Span(m.data.sums, m.count), m.OutValues(), qm::Span(m.scales.data(), rows),
        qm::Span(m.zero_points.data(), rows), qm::Span(m.scales.data(), kColumns),
        qm::Span(m.zero_points.data(), kColumns), qm::Span(m.scales.data(), kColumns),
        qm::kXnnpack);
  });
  AddMatrix("range_axis_0", Per::Row, range_along(0));
  AddMatrix("range_last_axis", Per::Column, range_along(-1));
  AddMatrix("range_3_channels", Per::Column, range_along(-1), 3);
  AddMatrix("range_blocks", Per::Block,
            [](Matrix& m) { qm::FindRangeBlocked(m.Values(), m.ranges, m.shape, -1, 32); });
  AddMatrix("choose_axis_0", Per::Row, [](Matrix& m) {
    qm::ChooseSymmetricPerAxis(m.Values(), m.scales, {}, m.shape, 0, {-127, 127});
  });
  AddMatrix("choose_blocks", Per::Block, [](Matrix& m) {
    qm::ChooseSymmetricBlocked(m.Values(), m.scales, {}, m.shape, -1, 32, {-7, 7});
  });
  AddMatrix("unpack", Per::Row,
            [](Matrix& m) { qm::Unpack(m.Packed(), m.OutValuesAs<std::int8_t>()); });
  AddPrepared("pack/quantmath", kMatrixSizes, [](std::size_t count) {
    const qm::Span codes(reinterpret_cast<std::int8_t*>(Buffers().out_values), count);
    qm::Quantize(qm::Span(Buffers().values, count), codes, {1, 0});
    return [=] {
      qm::Pack(codes, qm::Span(reinterpret_cast<qm::Int4x2*>(Buffers().out_codes), count / 2));
    };
  });
  AddHalves<qm::Float16>("float16");
  AddHalves<qm::BFloat16>("bfloat16");
}
