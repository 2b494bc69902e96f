// The weights of ONNX Runtime's MatMulNBits. formats/nbits_layout.hpp has the layout and the
// definition.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arguments.hpp"
#include "quantmath/formats/detail/nbits_loops.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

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

}  // namespace nbits

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The values are const if the other arrays are written.
template <class Value, class Byte, class Scale>
NbitsShape EnforceNbits(View<Value> values, Span<Byte> codes, Span<Scale> scales,
                        Span<Byte> zero_points, nbits::Layout layout) {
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
