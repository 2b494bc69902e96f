// Reading a quantized weight of a safetensors file, and moving its codes between formats.
// checkpoint_formats.hpp has the formats, and stored_weight.hpp the definition of a value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/checks/arguments.hpp"
#include "quantmath/formats/checkpoint/detail/checkpoint_checks.hpp"
#include "quantmath/formats/checkpoint/detail/checkpoint_loops.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Packs a row-major matrix of codes, with padding of 0.
template <class = void>
void PackCodes(Span<const std::uint8_t> codes, std::size_t rows, Packing packing, unsigned bits,
               Span<std::uint8_t> bytes) noexcept {
  if (codes.empty()) return;
  std::memset(bytes.data(), 0, bytes.size());
  const std::size_t columns = codes.size() / rows;
  const PackedMatrix packed(bytes.data(), packing, rows, columns, bits);
  // A band of rows at a time, so that a transposed tensor is written in whole cache lines.
  for (std::size_t top = 0; top < rows; top += 128) {
    for (std::size_t left = 0; left < columns; left += 64) {
      for (std::size_t row = top; row < Min(top + 128, rows); ++row) {
        for (std::size_t column = left; column < Min(left + 64, columns); ++column)
          packed.Write(row, column, codes[row * columns + column]);
      }
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace checkpoint {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Whether Dequantize takes these tensors and this layout.
template <class = void>
[[nodiscard]] ErrorCode Validate(const Tensors& tensors, const Layout& layout) noexcept {
  detail::Verdict verdict;
  const detail::CheckpointShape shape = detail::MakeCheckpointShape(verdict, layout);
  Tensors checked = tensors;
  if (verdict.Code() == ErrorCode::Ok) detail::CheckTensors(verdict, checked, shape);
  return verdict.Code();
}

/// Fills `values` with as many whole rows of the weight as it holds, from `first_row` on. They are
/// float, or Float16 or BFloat16, which round the float once. The tensors are always whole.
///
/// Any codes will do. So will any scales, offsets and levels, even if they are not finite.
template <class Values = detail::NotAnArray>
void Dequantize(const Tensors& tensors, Values&& values, const Layout& layout,
                SizeArg first_row = 0) {
  if constexpr (detail::AssertValue<detail::ElementOf<Values>>()) {
    using detail::kEnforce;
    const detail::CheckpointShape shape = detail::MakeCheckpointShape(kEnforce, layout);
    Tensors checked = tensors;
    detail::CheckTensors(kEnforce, checked, shape);
    const auto out = detail::Output(values);
    detail::CheckPointer(kEnforce, "values", out);
    const std::size_t rows = layout.columns == 0 ? 0 : out.size() / layout.columns;
    kEnforce(rows * layout.columns == out.size(), ErrorCode::SizeMismatch, "values", " has size ",
             out.size(), "; it must be whole rows of ", layout.columns);
    kEnforce(
        !first_row.negative && rows <= layout.rows && first_row.magnitude <= layout.rows - rows,
        ErrorCode::BadShape, "first_row", " is ", first_row, " and values has ", rows,
        " rows; they must lie within the layout's ", layout.rows);
    detail::EnforceWeightRows("values", out, layout.columns);
    for (const detail::Member& member : detail::Members(tensors, shape).at)
      detail::EnforceApart("values", out, member.name, member.Bytes());
    if (out.empty()) return;

    const auto top = static_cast<std::size_t>(first_row.magnitude);
    const detail::WeightTile tile =
        shape.format.levels == detail::Levels::Table
            ? detail::WeightTile{0, 1, top * layout.columns, (top + rows) * layout.columns}
            : detail::WeightTile{top, top + rows, 0, layout.columns};
    detail::kernels::DecodeWeight(detail::StoredWeight(checked, shape), tile, out.data());
  }
}

/// Writes a byte for each code, rows x columns, and one for each zero point, rows x groups. Both
/// are in [0, 2^bits), and a value is (code - zero point) * scale. With {} the zero points are
/// skipped, as they must be for Mlx. It takes Gptq, GptqV2, Awq, CompressedTensors and Mlx.
template <class = void>
void Unpack(const Tensors& tensors, ArrayArg<std::uint8_t> codes,
            ArrayArg<std::uint8_t> zero_points, const Layout& layout) {
  const detail::CheckpointShape shape =
      detail::EnforceLooseCodes<std::uint8_t>(codes, zero_points, layout);
  const detail::Members members(tensors, shape);
  for (const detail::Member& member : Span(members.at, zero_points.empty() ? 1 : 2)) {
    detail::CheckMember(detail::kEnforce, member, shape.format.name);
    detail::EnforceApart("the loose codes", codes, member.name, member.Bytes());
    detail::EnforceApart("the loose zero points", zero_points, member.name, member.Bytes());
  }
  detail::EnforceApart("codes", codes, "zero_points", zero_points);
  if (codes.empty()) return;

  const detail::StoredWeight weight(tensors, shape);
  detail::kernels::UnpackCodes(weight, codes.data());
  for (std::size_t i = 0; i < zero_points.size(); ++i)
    zero_points[i] =
        static_cast<std::uint8_t>(weight.ZeroPointAt(i / shape.groups, i % shape.groups));
}

/// The reverse of Unpack, into CodeBytes and ZeroPointBytes bytes. If the zero points are {}, so
/// are their bytes.
template <class = void>
void Pack(ArrayArg<const std::uint8_t> codes, ArrayArg<const std::uint8_t> zero_points,
          ArrayArg<std::uint8_t> code_bytes, ArrayArg<std::uint8_t> zero_point_bytes,
          const Layout& layout) {
  using detail::kEnforce;
  const detail::CheckpointShape shape =
      detail::EnforceLooseCodes<const std::uint8_t>(codes, zero_points, layout);
  detail::CheckSize(kEnforce, "code_bytes", code_bytes, shape.code_bytes,
                    ", the layout's CodeBytes");
  detail::CheckSize(kEnforce, "zero_point_bytes", zero_point_bytes,
                    zero_points.empty() ? 0 : shape.zero_point_bytes,
                    zero_points.empty() ? ", like zero_points" : ", the layout's ZeroPointBytes");
  detail::EnforceApart("code_bytes", code_bytes, "zero_point_bytes", zero_point_bytes);
  const auto enforce_input = [&](const char* name, Span<const std::uint8_t> input) {
    detail::EnforceApart(name, input, "code_bytes", code_bytes);
    detail::EnforceApart(name, input, "zero_point_bytes", zero_point_bytes);
    detail::CheckAllWithin(kEnforce, ErrorCode::BadCode, name, input, {0, (1 << shape.bits) - 1});
  };
  enforce_input("codes", codes);
  enforce_input("zero_points", zero_points);
  detail::PackCodes(codes, shape.rows, shape.format.codes, shape.bits, code_bytes);
  detail::PackCodes(zero_points, shape.rows, shape.format.zero_points, shape.bits,
                    zero_point_bytes);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace checkpoint
}  // namespace quantmath
