// The formats of quantized weights in safetensors files: GPTQ, AWQ, compressed-tensors, MLX,
// bitsandbytes and FP8 tiles. Each is a row of one table, and a Layout gives it its sizes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/formats/checkpoint/word_packing.hpp"

namespace quantmath {
namespace checkpoint {

/// The tool that wrote a weight. The manual says which of a file's tensors each one has.
enum class Format {
  Gptq,
  GptqV2,
  Awq,
  CompressedTensors,
  CompressedNvfp4,
  Mlx,
  Bitsandbytes,
  Float8
};

}  // namespace checkpoint

namespace detail {

/// The number that a code stands for, before its zero point and scale.
enum class Levels {
  Integer,  ///< The code itself.
  Fp4,      ///< E2M1. Each scale is divided by the tensor's.
  Table,    ///< An entry of the file's own table. The whole weight is one row, with one offset.
  Fp8,      ///< The 8-bit float. A scale serves a tile of several rows.
};

/// What a format has beside its codes and scales.
enum class Extra { None, ZeroPoints, OptionalZeroPoints, Offsets };

struct CheckpointFormat {
  const char* name;
  const char* widths;  ///< The numbers of bits that it has.
  Levels levels;
  Packing codes;
  Extra extra = Extra::None;
  Packing zero_points{};
  bool has_groups = false;     ///< Whether a table may give each column's group.
  bool is_transposed = false;  ///< Whether its scales have a row for each group.
};

inline constexpr Packing kWordsInRows{true, false};
inline constexpr Packing kBytesInRows{true, false, 1};
inline constexpr Packing kAwqWords{false, false, 4, SlotOrder::EvenOdd};

/// In the order of checkpoint::Format. compressed-tensors' codes and zero points are signed, but it
/// stores both with 2^(bits - 1) added, which their difference does not show.
// clang-format off
QUANTMATH_DETAIL_CONSTANT CheckpointFormat kCheckpointFormats[] = {
  {"Gptq", "2, 3, 4 or 8", Levels::Integer, {true, true},
   Extra::ZeroPoints, {false, false, 4, SlotOrder::LowFirst, 1}, true, true},
  {"GptqV2", "2, 3, 4 or 8", Levels::Integer, {true, true},
   Extra::ZeroPoints, {false, false}, true, true},
  {"Awq", "4", Levels::Integer, kAwqWords,
   Extra::ZeroPoints, kAwqWords, false, true},
  {"CompressedTensors", "4 or 8", Levels::Integer, kWordsInRows,
   Extra::OptionalZeroPoints, {false, true}, true},
  {"CompressedNvfp4", "4", Levels::Fp4, kBytesInRows},
  {"Mlx", "2, 3, 4, 5, 6 or 8", Levels::Integer, kWordsInRows, Extra::Offsets},
  {"Bitsandbytes", "4 or 8", Levels::Table, {true, false, 1, SlotOrder::HighFirst}},
  {"Float8", "8", Levels::Fp8, kBytesInRows},
};
// clang-format on

inline namespace QUANTMATH_DETAIL_TARGET {

/// A valid layout, as it is stored: with Levels::Table, all values are in one row.
struct CheckpointShape {
  [[nodiscard]] constexpr bool HasZeroPoints() const noexcept {
    return format.extra == Extra::ZeroPoints || format.extra == Extra::OptionalZeroPoints;
  }

  CheckpointFormat format;
  unsigned bits;
  std::size_t rows, columns;
  std::size_t group_size, group_rows;  ///< From 1, and at most PTRDIFF_MAX.
  std::size_t groups;                  ///< In a row.
  std::size_t code_bytes, scale_count, zero_point_bytes;
};

constexpr bool HasWidth(const CheckpointFormat& format, int bits) noexcept {
  for (const char* letter = format.widths; *letter != '\0'; ++letter) {
    if (bits >= 2 && bits <= 8 && *letter == '0' + bits) return true;
  }
  return false;
}

/// If the layout is not valid, the shape has 0 bits.
template <class Check, class CheckpointLayout>
constexpr CheckpointShape MakeCheckpointShape(Check& check, const CheckpointLayout& layout) {
  const auto number = static_cast<int>(layout.format);
  constexpr int kCount = sizeof(kCheckpointFormats) / sizeof(kCheckpointFormats[0]);
  if (!CheckWithin(check, ErrorCode::BadType, "format", number, {0, kCount - 1})) return {};
  const CheckpointFormat& format = kCheckpointFormats[number];
  if (!check(HasWidth(format, layout.bits), ErrorCode::BadType, "bits", " is ", layout.bits,
             "; for ", format.name, " it must be ", format.widths) ||
      !check(layout.group_size != 0, ErrorCode::BadBlockSize, "group_size",
             " is 0; it must be positive") ||
      !check(layout.group_rows != 0, ErrorCode::BadBlockSize, "group_rows",
             " is 0; it must be positive") ||
      !check(layout.group_rows == 1 || format.levels == Levels::Fp8, ErrorCode::BadBlockSize,
             "group_rows", " is ", layout.group_rows, "; for ", format.name, " it must be 1")) {
    return {};
  }

  constexpr std::size_t kMost = PTRDIFF_MAX;
  bool fits = layout.rows <= kMost && layout.columns <= kMost;
  const auto product = [&fits](std::size_t a, std::size_t b) {
    fits = fits && (a == 0 || b <= kMost / a);
    return fits ? a * b : 0;
  };
  const std::size_t count = product(layout.rows, layout.columns);
  const bool is_one_row = format.levels == Levels::Table;
  const std::size_t rows = is_one_row ? 1 : layout.rows;
  const std::size_t columns = is_one_row ? count : layout.columns;
  const std::size_t groups = DivideRoundingUp(columns, layout.group_size);
  const auto bits = static_cast<unsigned>(layout.bits);
  const auto bytes_of = [&](Packing packing, std::size_t width) {
    return packing.along_rows ? product(rows, LineBytes(packing, width, bits))
                              : product(width, LineBytes(packing, rows, bits));
  };
  CheckpointShape shape{format,
                        bits,
                        rows,
                        columns,
                        Min(layout.group_size, kMost),
                        Min(layout.group_rows, kMost),
                        groups,
                        bytes_of(format.codes, columns),
                        product(DivideRoundingUp(rows, layout.group_rows), groups),
                        0};
  if (shape.HasZeroPoints()) shape.zero_point_bytes = bytes_of(format.zero_points, groups);
  if (!check(fits, ErrorCode::BadShape, "rows", " is ", static_cast<std::ptrdiff_t>(layout.rows),
             " and columns is ", static_cast<std::ptrdiff_t>(layout.columns),
             "; neither may be negative, and the tensors' sizes must not overflow")) {
    return {};
  }
  return shape;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace checkpoint {

/// The weight of a linear layer, always as out_features x in_features, whichever way round the file
/// has it. The three sizes refuse a layout that is not valid.
struct Layout {
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t CodeBytes() const {
    return detail::MakeCheckpointShape(detail::kEnforce, *this).code_bytes;
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t ScaleCount() const {
    return detail::MakeCheckpointShape(detail::kEnforce, *this).scale_count;
  }
  /// It is 0 for a format that has none.
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t ZeroPointBytes() const {
    return detail::MakeCheckpointShape(detail::kEnforce, *this).zero_point_bytes;
  }

  Format format;
  std::size_t rows, columns;
  int bits;
  std::size_t group_size;      ///< The columns that share a scale. SIZE_MAX is a whole row.
  std::size_t group_rows = 1;  ///< The rows that share one, for Float8.
};

}  // namespace checkpoint
}  // namespace quantmath
