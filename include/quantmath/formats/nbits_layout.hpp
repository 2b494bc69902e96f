// The definition of ONNX Runtime's MatMulNBits, and of its DefaultWeightOnlyQuantizer.
//
// Each column of a k x n matrix is cut into blocks. All three arrays go column by column:
//
//   codes         [n][blocks][block_size * bits / 8] bytes, with 0 beyond row k
//   scales        [n][blocks]
//   zero points   [n][ceil(blocks * bits / 8)] bytes; without them all are 2^(bits - 1)
//   value         (code - zero point) * scale
//
// At 4 bits the first of a byte is its low nibble, and a column's spare zero point is 8.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/integers.hpp"
#include "quantmath/formats/block_values.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A valid layout.
struct NbitsShape {
  [[nodiscard]] constexpr std::size_t PerByte() const noexcept { return bits == 4 ? 2 : 1; }
  [[nodiscard]] constexpr std::int32_t Middle() const noexcept { return 1 << (bits - 1); }
  /// The index of a code among all codes.
  [[nodiscard]] constexpr std::size_t CodeAt(std::size_t row, std::size_t column) const noexcept {
    return column * blocks * block_size + row;
  }
  /// The index of a zero point among all zero points.
  [[nodiscard]] constexpr std::size_t ZeroPointAt(std::size_t block,
                                                  std::size_t column) const noexcept {
    return column * DivideRoundingUp(blocks, PerByte()) * PerByte() + block;
  }

  [[nodiscard]] std::int32_t Read(const std::uint8_t* fields, std::size_t i) const noexcept {
    return bits == 4 ? Element<UInt4x2>::Read(reinterpret_cast<const UInt4x2*>(fields), i)
                     : fields[i];
  }
  /// The two of a byte must be written in rising order.
  void Write(std::uint8_t* fields, std::size_t i, std::int32_t field) const noexcept {
    bits == 4 ? Element<UInt4x2>::Write(reinterpret_cast<UInt4x2*>(fields), i, field)
              : Element<std::uint8_t>::Write(fields, i, field);
  }

  std::size_t k, n;
  int bits;
  std::size_t block_size, blocks;
};

/// Encodes one block of one column. Null zero points mean the symmetric scheme. Returns whether a
/// value was not finite, or the range was clipped because its width is no float.
template <class Value>
bool EncodeNbits(const Value* values, std::uint8_t* codes, float* scales, std::uint8_t* zero_points,
                 const NbitsShape& shape, std::size_t block, std::size_t column) noexcept {
  const std::size_t first = block * shape.block_size;
  const std::size_t count = Min(shape.block_size, shape.k - first);
  const FiniteValues x(values + first * shape.n + column, count, shape.n);
  const Range range = FirstExtremes(x, count);
  const Limits limits{0, 2 * shape.Middle() - 1};

  bool is_counted = !x.WereAllFinite();
  BlockScale scale{};
  std::int32_t zero_point = shape.Middle();
  if (zero_points == nullptr) {
    const float peak = IsLess(Absolute(range.min), Absolute(range.max)) ? range.max : range.min;
    scale = ScaleFor(peak, static_cast<float>(-shape.Middle()));
  } else {
    const float low = IsLess(range.min, 0) ? range.min : 0;
    const float high = IsLess(0, range.max) ? range.max : 0;
    is_counted = is_counted || !IsFinite(Difference(high, low));
    scale = ScaleFor(Width(low, high), static_cast<float>(limits.max));
    zero_point = IsZero(scale.scale)
                     ? 0
                     : Saturate(Away(UnflushedQuotient(Negated(low), scale.scale)), limits);
    shape.Write(zero_points, shape.ZeroPointAt(block, column), zero_point);
    if (block + 1 == shape.blocks && shape.blocks % shape.PerByte() != 0)
      shape.Write(zero_points, shape.ZeroPointAt(block + 1, column), shape.Middle());
  }
  scales[column * shape.blocks + block] = scale.scale;
  for (std::size_t i = 0; i < shape.block_size; ++i) {
    const std::int32_t code =
        i < count
            ? Saturate(Away(Sum(Product(x[i], scale.reciprocal), static_cast<float>(zero_point))),
                       limits)
            : 0;
    shape.Write(codes, shape.CodeAt(first + i, column), code);
  }
  return is_counted;
}

/// The three arrays of a matrix that is to be decoded.
template <class Scale>
struct NbitsMatrix {
  [[nodiscard]] QuantizationParams ParamsAt(std::size_t block, std::size_t column) const noexcept {
    return {Element<Scale>::Read(scales, column * shape.blocks + block),
            zero_points == nullptr ? shape.Middle()
                                   : shape.Read(zero_points, shape.ZeroPointAt(block, column))};
  }
  [[nodiscard]] float Decode(std::size_t row, std::size_t column,
                             QuantizationParams params) const noexcept {
    return WithOneNaN(Product(
        static_cast<float>(shape.Read(codes, shape.CodeAt(row, column)) - params.zero_point),
        params.scale));
  }

  NbitsShape shape;
  const std::uint8_t* codes;
  const Scale* scales;
  const std::uint8_t* zero_points;  ///< Null for none.
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
