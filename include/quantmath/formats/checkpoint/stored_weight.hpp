// The definition of a checkpoint's values. One rule serves every format:
//
//     value = (level(code) - zero point) * scale + offset
//
// Each step is in float. A format without zero points subtracts +0, and one without offsets adds
// -0, neither of which changes any number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/elements/narrow.hpp"
#include "quantmath/formats/checkpoint/checkpoint_formats.hpp"
#include "quantmath/simd/value_lanes.hpp"

namespace quantmath {
namespace checkpoint {

/// A weight's tensors as they lie in the file, at any alignment. Those that its format does not
/// have stay empty.
struct Tensors {
  AnySpan codes{};         ///< qweight, weight_packed or weight
  AnySpan scales{};        ///< scales, weight_scale, weight_scale_inv or weight.absmax
  AnySpan zero_points{};   ///< qzeros or weight_zero_point
  AnySpan groups{};        ///< g_idx or weight_g_idx
  AnySpan offsets{};       ///< MLX's biases, or bitsandbytes' nested_offset
  AnySpan levels{};        ///< weight.quant_map
  AnySpan tensor_scale{};  ///< weight_global_scale
};

}  // namespace checkpoint

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T>
T ElementAt(const AnySpan& array, std::size_t i) noexcept {
  T element;
  std::memcpy(&element, static_cast<const char*>(array.data()) + i * sizeof(T), sizeof(T));
  return element;
}

template <class = void>
QUANTMATH_DETAIL_OWN_FRAME float NarrowFloatAt(const AnySpan& array, std::size_t i) noexcept {
  switch (array.Type()) {
    case DataType::Float8E4M3: return ToFloat(ElementAt<Float8E4M3>(array, i));
    case DataType::Float8E5M2: return ToFloat(ElementAt<Float8E5M2>(array, i));
    case DataType::Float8E4M3Fnuz: return ToFloat(ElementAt<Float8E4M3Fnuz>(array, i));
    case DataType::Float8E5M2Fnuz: return ToFloat(ElementAt<Float8E5M2Fnuz>(array, i));
    default: return ToFloat(ElementAt<Float8E8M0>(array, i));
  }
}

/// An element of an array of floats of 8, 16 or 32 bits.
template <class = void>
float FloatAt(const AnySpan& array, std::size_t i) noexcept {
  if (array.Type() == DataType::Float16) return HalfToFloat(ElementAt<Float16>(array, i));
  if (array.Type() == DataType::BFloat16) return ToFloat(ElementAt<BFloat16>(array, i));
  if (array.Type() == DataType::Float32) return FloatFromBits(ElementAt<std::uint32_t>(array, i));
  return NarrowFloatAt(array, i);
}

/// What the values of a group share.
struct GroupRule {
  float operator()(float level) const noexcept {
    return WithOneNaN(Sum(Product(Difference(level, zero_point), scale), offset));
  }

  float zero_point, scale, offset;
};

/// Tensors that have been checked against their shape.
struct StoredWeight {
  StoredWeight(const checkpoint::Tensors& checked, const CheckpointShape& its_shape) noexcept
      : tensors(checked),
        shape(its_shape),
        codes(static_cast<const std::uint8_t*>(checked.codes.data()), shape.format.codes,
              shape.rows, shape.columns, shape.bits),
        zero_points(static_cast<const std::uint8_t*>(checked.zero_points.data()),
                    shape.format.zero_points, shape.rows, shape.groups, shape.bits) {}

  [[nodiscard]] float LevelOf(unsigned code) const noexcept {
    if (shape.format.levels == Levels::Table) return FloatAt(tensors.levels, code);
    const auto byte = static_cast<std::uint8_t>(code);
    if (shape.format.levels == Levels::Fp4) return ToFloat(Float4E2M1{byte});
    if (shape.format.levels == Levels::Fp8)
      return NarrowFloatAt({&byte, 1, tensors.codes.Type()}, 0);
    return byte;
  }

  [[nodiscard]] unsigned ZeroPointAt(std::size_t row, std::size_t group) const noexcept {
    if (tensors.zero_points.size() != 0) return zero_points.Read(row, group);
    return shape.HasZeroPoints() ? 1U << (shape.bits - 1) : 0;
  }

  [[nodiscard]] GroupRule RuleAt(std::size_t row, std::size_t group) const noexcept {
    const std::size_t scale_row = shape.group_rows == 1 ? row : row / shape.group_rows;
    const std::size_t i =
        shape.format.is_transposed ? group * shape.rows + row : scale_row * shape.groups + group;
    GroupRule rule{static_cast<float>(static_cast<int>(ZeroPointAt(row, group))),
                   FloatAt(tensors.scales, i), FloatFromBits(Format<float>::kSign)};
    if (tensors.tensor_scale.size() != 0)
      rule.scale = Quotient(rule.scale, FloatAt(tensors.tensor_scale, 0));
    if (tensors.offsets.size() != 0)
      rule.offset = FloatAt(tensors.offsets, shape.format.extra == Extra::Offsets ? i : 0);
    return rule;
  }

  [[nodiscard]] std::size_t GroupOf(std::size_t column) const noexcept {
    return tensors.groups.size() != 0 ? ElementAt<std::uint32_t>(tensors.groups, column)
                                      : column / shape.group_size;
  }

  [[nodiscard]] float ValueAt(std::size_t row, std::size_t column) const noexcept {
    return RuleAt(row, GroupOf(column))(LevelOf(codes.Read(row, column)));
  }

  checkpoint::Tensors tensors;
  CheckpointShape shape;
  PackedMatrix<const std::uint8_t> codes, zero_points;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
