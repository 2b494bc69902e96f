// The weights of ONNX Runtime's MatMulNBits, as its DefaultWeightOnlyQuantizer writes them.
//
// Each column of a k x n matrix is cut into blocks. All three arrays go column by column:
//
//   codes         [n][blocks][block_size * bits / 8] bytes, with 0 beyond row k
//   scales        [n][blocks]
//   zero points   [n][ceil(blocks * bits / 8)] bytes; without them all are 2^(bits - 1)
//   value         (code - zero point) * scale
//
// The first field of a byte is in its lowest bits, and a column's spare zero points are
// 2^(bits - 1). Zero points may also be floats, laid out as the scales are. The value is then
// code * scale + (-scale * zero point).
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
  [[nodiscard]] constexpr std::size_t PerByte() const noexcept {
    return static_cast<std::size_t>(8 / bits);
  }
  [[nodiscard]] constexpr std::int32_t Middle() const noexcept { return 1 << (bits - 1); }
  /// The index of a code among all codes.
  [[nodiscard]] constexpr std::size_t CodeAt(std::size_t row, std::size_t column) const noexcept {
    return column * blocks * block_size + row;
  }
  /// The index of a zero point among all zero points.
  [[nodiscard]] constexpr std::size_t ZeroPointAt(std::size_t block,
                                                  std::size_t column) const noexcept {
    return column * padded_blocks + block;
  }

  [[nodiscard]] std::int32_t Read(const std::uint8_t* fields, std::size_t i) const noexcept {
    return fields[ByteOf(i)] >> BitOf(i) & ((1 << bits) - 1);
  }
  /// It clears the later fields of its byte, so those of a byte must be written in rising order.
  void Write(std::uint8_t* fields, std::size_t i, std::int32_t field) const noexcept {
    const int earlier = BitOf(i) == 0 ? 0 : fields[ByteOf(i)] & ((1 << BitOf(i)) - 1);
    fields[ByteOf(i)] = static_cast<std::uint8_t>(earlier | field << BitOf(i));
  }
  /// After a column's last block, it also writes the spare ones.
  void WriteZeroPoint(std::uint8_t* zero_points, std::size_t block, std::size_t column,
                      std::int32_t zero_point) const noexcept {
    std::size_t i = ZeroPointAt(block, column);
    Write(zero_points, i, zero_point);
    while (block + 1 == blocks && BitOf(++i) != 0) Write(zero_points, i, Middle());
  }

  // These divide by PerByte without a division.
  [[nodiscard]] constexpr std::size_t ByteOf(std::size_t i) const noexcept {
    return i >> (2 - bits / 4);
  }
  [[nodiscard]] constexpr int BitOf(std::size_t i) const noexcept {
    return static_cast<int>(i % 4) * bits % 8;
  }

  std::size_t k, n;
  int bits;
  std::size_t block_size, blocks;
  std::size_t padded_blocks = 0;  ///< As many as fill whole bytes of zero points.
};

template <class Check>
constexpr NbitsShape MakeNbitsShape(Check& check, std::size_t k, std::size_t n, int bits,
                                    std::size_t block_size) {
  constexpr std::size_t kMost = PTRDIFF_MAX;
  const auto with_sign = [](std::size_t size) { return static_cast<std::ptrdiff_t>(size); };
  if (!check(bits == 2 || bits == 4 || bits == 8, ErrorCode::BadType, "bits", " is ", bits,
             "; it must be 2, 4 or 8") ||
      !check(with_sign(block_size) >= 16 && (block_size & (block_size - 1)) == 0,
             ErrorCode::BadBlockSize, "block_size", " is ", with_sign(block_size),
             "; it must be a power of two from 16")) {
    return {};
  }
  const std::size_t blocks = DivideRoundingUp(k, block_size);
  check(n <= kMost && blocks <= kMost / block_size / Max<std::size_t>(n, 1), ErrorCode::BadShape,
        "k", " is ", with_sign(k), " and n is ", with_sign(n),
        "; neither may be negative, and in whole blocks their product must not overflow");
  NbitsShape shape{k, n, bits, block_size, blocks};
  shape.padded_blocks = DivideRoundingUp(blocks, shape.PerByte()) * shape.PerByte();
  return shape;
}

/// The arrays of a matrix that is to be encoded. Null zero points mean the symmetric scheme.
template <class Value>
struct NbitsEncoder {
  /// The definition, for one block of one column. Returns whether a value was not finite, or the
  /// range was clipped because its width is no float.
  [[nodiscard]] QUANTMATH_DETAIL_KERNEL bool Encode(std::size_t block,
                                                    std::size_t column) const noexcept {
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
      shape.WriteZeroPoint(zero_points, block, column, zero_point);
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

  NbitsShape shape;
  const Value* values;
  std::uint8_t* codes;
  float* scales;
  std::uint8_t* zero_points;
};

/// The three arrays of a matrix that is to be decoded. Zero points are packed bytes, or floats.
template <class Scale, class ZeroPoint>
struct NbitsMatrix {
  static constexpr bool kHasOffsets = kIsValue<ZeroPoint>;

  /// A value is (code - shift) * scale, or with kHasOffsets code * scale + shift.
  struct Rule {
    float scale, shift;
  };
  [[nodiscard]] Rule RuleAt(std::size_t block, std::size_t column) const noexcept {
    const std::size_t i = column * shape.blocks + block;
    const float scale = Element<Scale>::Read(scales, i);
    if constexpr (kHasOffsets) {
      return {scale, Product(Negated(scale), Element<ZeroPoint>::Read(zero_points, i))};
    } else {
      return {scale,
              static_cast<float>(zero_points == nullptr
                                     ? shape.Middle()
                                     : shape.Read(zero_points, shape.ZeroPointAt(block, column)))};
    }
  }
  /// For floats, or registers of them.
  template <class Floats>
  QUANTMATH_DETAIL_INLINE static Floats ValueOf(Floats code, Floats scale, Floats shift) noexcept {
    return kHasOffsets ? Sum(Product(code, scale), shift) : Product(Difference(code, shift), scale);
  }

  NbitsShape shape;
  const std::uint8_t* codes;
  const Scale* scales;
  const ZeroPoint* zero_points;  ///< Null for none.
};

/// The values are const if the other arrays are written.
template <class Value, class Byte, class Scale, class ZeroPoint, class NbitsLayout>
NbitsShape EnforceNbits(View<Value> values, Span<Byte> codes, Span<Scale> scales,
                        Span<ZeroPoint> zero_points, NbitsLayout layout) {
  const NbitsShape shape =
      MakeNbitsShape(kEnforce, layout.k, layout.n, layout.bits, layout.block_size);
  CheckSize(kEnforce, "values", values, layout.k * layout.n, ", which is k times n");
  EnforceWeightRows("values", values, layout.n);
  CheckSize(kEnforce, "codes", codes, layout.CodeBytes(), ", the layout's CodeBytes");
  CheckSize(kEnforce, "scales", scales, layout.ScaleCount(), ", the layout's ScaleCount");
  if (!zero_points.empty()) {
    constexpr bool kAreBytes = sizeof(ZeroPoint) == 1;
    CheckSize(kEnforce, "zero_points", zero_points,
              kAreBytes ? layout.ZeroPointBytes() : layout.ScaleCount(),
              kAreBytes ? ", the layout's ZeroPointBytes, or be empty"
                        : ", the layout's ScaleCount, or be empty");
  }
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
    const std::size_t scales = ScaleCount();
    return scales * (block_size / 8) * static_cast<std::size_t>(bits);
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
  int bits;                ///< 2, 4 or 8.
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
    const detail::NbitsEncoder<detail::ElementOf<const Values>> encoder{
        shape, in.data(), codes.data(), scales.data(),
        zero_points.empty() ? nullptr : zero_points.data()};
    if (!in.empty()) counted = detail::kernels::EncodeNbits(encoder);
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
    const detail::NbitsMatrix<Scale, std::uint8_t> matrix{
        detail::EnforceNbits(out, codes, detail::Input(scales), zero_points, layout), codes.data(),
        detail::Input(scales).data(), zero_points.empty() ? nullptr : zero_points.data()};
    if (!out.empty()) detail::kernels::DecodeNbits(matrix, out.data());
  }
}

/// The same with ScaleCount zero points that are float, Float16 or BFloat16, of any value.
template <class Scales = std::initializer_list<float>, class ZeroPoints,
          class Values = detail::NotAnArray,
          std::enable_if_t<detail::kIsValue<detail::ElementOf<const ZeroPoints>>, int> = 0>
void Dequantize(ArrayArg<const std::uint8_t> codes, const Scales& scales,
                const ZeroPoints& zero_points, Values&& values, Layout layout) {
  using Scale = detail::ElementOf<const Scales>;
  if constexpr (detail::AssertValue<Scale>() && detail::AssertValue<detail::ElementOf<Values>>()) {
    const auto floats = detail::Input(zero_points);
    if (floats.empty()) return nbits::Dequantize(codes, scales, {}, values, layout);
    const auto out = detail::Output(values);
    const detail::NbitsMatrix<Scale, detail::ElementOf<const ZeroPoints>> matrix{
        detail::EnforceNbits(out, codes, detail::Input(scales), floats, layout), codes.data(),
        detail::Input(scales).data(), floats.data()};
    detail::kernels::DecodeNbits(matrix, out.data());
  }
}

/// The same with a braced list of them, which would otherwise be narrowed to bytes.
template <class Scales = std::initializer_list<float>, class Float,
          class Values = detail::NotAnArray,
          std::enable_if_t<std::is_floating_point_v<Float>, int> = 0>
void Dequantize(ArrayArg<const std::uint8_t> codes, const Scales& scales,
                std::initializer_list<Float> zero_points, Values&& values, Layout layout) {
  if constexpr (detail::AssertValue<Float>())
    nbits::Dequantize(codes, scales, Span(zero_points), values, layout);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace nbits
}  // namespace quantmath
