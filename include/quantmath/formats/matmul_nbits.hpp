// The weights of ONNX Runtime's MatMulNBits, as its DefaultWeightOnlyQuantizer writes them.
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

#include "quantmath/checks/arguments.hpp"
#include "quantmath/elements/integers.hpp"
#include "quantmath/formats/block_values.hpp"
#include "quantmath/formats/detail/nbits_loops.hpp"

namespace quantmath {
namespace detail {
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
    if (bits == 4) return Element<UInt4x2>::Write(reinterpret_cast<UInt4x2*>(fields), i, field);
    Element<std::uint8_t>::Write(fields, i, field);
  }

  std::size_t k, n;
  int bits;
  std::size_t block_size, blocks;
};

template <class Check>
constexpr NbitsShape MakeNbitsShape(Check& check, std::size_t k, std::size_t n, int bits,
                                    std::size_t block_size) {
  constexpr std::size_t kMost = PTRDIFF_MAX;
  const auto with_sign = [](std::size_t size) { return static_cast<std::ptrdiff_t>(size); };
  if (!check(bits == 4 || bits == 8, ErrorCode::BadType, "bits", " is ", bits,
             "; it must be 4 or 8") ||
      !check(with_sign(block_size) >= 16 && (block_size & (block_size - 1)) == 0,
             ErrorCode::BadBlockSize, "block_size", " is ", with_sign(block_size),
             "; it must be a power of two from 16")) {
    return {};
  }
  const std::size_t blocks = DivideRoundingUp(k, block_size);
  check(n <= kMost && blocks <= kMost / block_size / Max<std::size_t>(n, 1), ErrorCode::BadShape,
        "k", " is ", with_sign(k), " and n is ", with_sign(n),
        "; neither may be negative, and in whole blocks their product must not overflow");
  return {k, n, bits, block_size, blocks};
}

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
  [[nodiscard]] float ScaleAt(std::size_t i) const noexcept {
    return Element<Scale>::Read(scales, i);
  }
  [[nodiscard]] QuantizationParams ParamsAt(std::size_t block, std::size_t column) const noexcept {
    return {ScaleAt(column * shape.blocks + block),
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

/// The values are const if the other arrays are written.
template <class Value, class Byte, class Scale, class NbitsLayout>
NbitsShape EnforceNbits(View<Value> values, Span<Byte> codes, Span<Scale> scales,
                        Span<Byte> zero_points, NbitsLayout layout) {
  const NbitsShape shape =
      MakeNbitsShape(kEnforce, layout.k, layout.n, layout.bits, layout.block_size);
  CheckSize(kEnforce, "values", values, layout.k * layout.n, ", which is k times n");
  CheckRowMajor(kEnforce, "values", values, layout.n);
  CheckSize(kEnforce, "codes", codes, layout.CodeBytes(), ", the layout's CodeBytes");
  CheckSize(kEnforce, "scales", scales, layout.ScaleCount(), ", the layout's ScaleCount");
  if (!zero_points.empty())
    CheckSize(kEnforce, "zero_points", zero_points, layout.ZeroPointBytes(),
              ", the layout's ZeroPointBytes, or be empty");
  EnforceApart("values", values, "codes", codes);
  EnforceApart("values", values, "scales", scales);
  EnforceApart("values", values, "zero_points", zero_points);
  if constexpr (std::is_const_v<Value>) {
    EnforceApart("codes", codes, "scales", scales);
    EnforceApart("codes", codes, "zero_points", zero_points);
    EnforceApart("scales", scales, "zero_points", zero_points);
  }
  return shape;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace nbits {

/// The operator's attributes, for a matrix of k rows and n columns. The sizes refuse a layout that
/// Validate does.
struct Layout {
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t CodeBytes() const {
    return ScaleCount() * (block_size / (bits == 4 ? 2 : 1));
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t ScaleCount() const {
    return n * detail::MakeNbitsShape(detail::kEnforce, k, n, bits, block_size).blocks;
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t ZeroPointBytes() const {
    const detail::NbitsShape shape =
        detail::MakeNbitsShape(detail::kEnforce, k, n, bits, block_size);
    return shape.ZeroPointAt(0, n) / shape.PerByte();
  }

  std::size_t k, n;
  int bits;                ///< 4 or 8.
  std::size_t block_size;  ///< A power of two from 16.
};

inline namespace QUANTMATH_DETAIL_TARGET {

/// Whether the functions below take this layout.
[[nodiscard]] constexpr ErrorCode Validate(Layout layout) noexcept {
  detail::Verdict verdict;
  detail::MakeNbitsShape(verdict, layout.k, layout.n, layout.bits, layout.block_size);
  return verdict.Code();
}

/// Quantizes a row-major k x n matrix as ONNX Runtime's DefaultWeightOnlyQuantizer does. With {} as
/// the zero points the scheme is symmetric, and a scale may be negative. NaN counts as 0, and an
/// infinity as its block's greatest finite magnitude.
///
/// Returns how many blocks had such a value, or, with zero points, a range wider than FLT_MAX.
template <class Values = detail::NotAnArray>
[[nodiscard]] std::size_t Quantize(const Values& values, ArrayArg<std::uint8_t> codes,
                                   ArrayArg<float> scales, ArrayArg<std::uint8_t> zero_points,
                                   Layout layout) {
  std::size_t counted = 0;
  if constexpr (detail::AssertValue<detail::ElementOf<const Values>>()) {
    const auto in = detail::Input(values);
    const detail::NbitsShape shape = detail::EnforceNbits(in, codes, scales, zero_points, layout);
    for (std::size_t block = 0; block < shape.blocks && shape.n != 0; ++block) {
      for (std::size_t column = 0; column < shape.n; ++column) {
        if (detail::EncodeNbits(in.data(), codes.data(), scales.data(),
                                zero_points.empty() ? nullptr : zero_points.data(), shape, block,
                                column))
          ++counted;
      }
    }
  }
  return counted;
}

/// The row-major k x n matrix of (code - zero point) * scale. Scales and values are float, Float16
/// or BFloat16, and the zero points may be {}. Any bytes will do.
template <class Scales = std::initializer_list<float>, class Values = detail::NotAnArray>
void Dequantize(ArrayArg<const std::uint8_t> codes, const Scales& scales,
                ArrayArg<const std::uint8_t> zero_points, Values&& values, Layout layout) {
  using Scale = detail::ElementOf<const Scales>;
  if constexpr (detail::AssertValue<Scale>() && detail::AssertValue<detail::ElementOf<Values>>()) {
    const auto out = detail::Output(values);
    const detail::NbitsMatrix<Scale> matrix{
        detail::EnforceNbits(out, codes, detail::Input(scales), zero_points, layout), codes.data(),
        detail::Input(scales).data(), zero_points.empty() ? nullptr : zero_points.data()};
    if (!out.empty()) detail::kernels::DecodeNbits(matrix, out.data());
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace nbits
}  // namespace quantmath
