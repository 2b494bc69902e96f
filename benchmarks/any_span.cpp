// Every function that takes an AnySpan, with one convention: for measuring compile time and size.
#include <quantmath/quantmath.hpp>

namespace qm = quantmath;

qm::Range CallAll(qm::AnySpan values, qm::AnySpan codes, qm::AnySpan scales,
                  qm::AnySpan zero_points, qm::QuantizationParams params, qm::Span<const int> shape,
                  int axis, int block_size) {
  qm::Quantize(values, codes, params, qm::kOnnx);
  qm::QuantizePerAxis(values, codes, shape, axis, scales, zero_points, qm::kOnnx);
  qm::QuantizeBlocked(values, codes, shape, axis, block_size, scales, zero_points, qm::kOnnx);
  qm::Dequantize(codes, values, params);
  qm::DequantizePerAxis(codes, values, shape, axis, scales, zero_points);
  qm::DequantizeBlocked(codes, values, shape, axis, block_size, scales, zero_points);
  qm::Cast(values, scales);
  return qm::FindRange(values);
}
