// What makes a checkpoint's tensors valid for their layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/arrays/detail/bulk_checks.hpp"
#include "quantmath/formats/checkpoint/stored_weight.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The types that a member may have, and their names for a message.
struct TypeSet {
  [[nodiscard]] constexpr bool Has(DataType type) const noexcept {
    return static_cast<unsigned>(type) < 32 && (mask >> static_cast<unsigned>(type) & 1) != 0;
  }

  std::uint32_t mask;
  const char* names;
};

template <DataType... kType>
inline constexpr std::uint32_t kTypeMask = ((std::uint32_t{1} << static_cast<int>(kType)) | ...);

inline constexpr TypeSet kWordTypes{
    kTypeMask<DataType::Int32, DataType::UInt32, DataType::QAsymmU8>, "Int32, UInt32 or QAsymmU8"};
inline constexpr TypeSet kFp8Types{kTypeMask<DataType::Float8E4M3, DataType::Float8E5M2,
                                             DataType::Float8E4M3Fnuz, DataType::Float8E5M2Fnuz>,
                                   "Float8E4M3, Float8E5M2, Float8E4M3Fnuz or Float8E5M2Fnuz"};
inline constexpr TypeSet kValueTypes{
    kTypeMask<DataType::Float32, DataType::Float16, DataType::BFloat16>,
    "Float32, Float16 or BFloat16"};
inline constexpr TypeSet kScaleTypes{
    kValueTypes.mask | kTypeMask<DataType::Float8E4M3, DataType::Float8E8M0>,
    "Float32, Float16, BFloat16, Float8E4M3 or Float8E8M0"};
inline constexpr TypeSet kIndexTypes{kTypeMask<DataType::Int32>, "Int32"};

/// The bytes of one element, for the types above.
constexpr std::size_t ElementBytes(DataType type) noexcept {
  if (type == DataType::Float16 || type == DataType::BFloat16) return 2;
  return type == DataType::Float32 || type == DataType::Int32 || type == DataType::UInt32 ? 4 : 1;
}

/// What a layout asks of one member of Tensors.
struct Member {
  /// Its memory, once it is checked.
  [[nodiscard]] Span<const char> Bytes() const noexcept {
    return {static_cast<const char*>(array.data()), array.size() * ElementBytes(array.Type())};
  }

  const char* name;
  AnySpan array;
  TypeSet types;
  std::size_t
      size;  ///< In bytes if the types are kWordTypes. It is 0 if the format has no such member.
  bool is_optional = false;
};

template <class Check>
bool CheckMember(Check& check, const Member& member, const char* format) {
  const AnySpan array = member.array;
  if (array.size() == 0 && (member.size == 0 || member.is_optional)) return true;
  const bool in_bytes = member.types.mask == kWordTypes.mask;
  const std::size_t unit = in_bytes ? ElementBytes(array.Type()) : 1;
  return check(member.size != 0, ErrorCode::SizeMismatch, member.name, " has size ", array.size(),
               "; for this layout of ", format, " it must be empty") &&
         check(array.size() != 0, ErrorCode::SizeMismatch, member.name,
               " is empty; this layout of ", format, " needs ", member.size,
               in_bytes ? " bytes" : " elements") &&
         check(member.types.Has(array.Type()), ErrorCode::BadType, member.name, " has type ",
               TypeNameOf(array), "; it must be ", member.types.names) &&
         check(member.size % unit == 0 && member.size / unit == array.size(),
               ErrorCode::SizeMismatch, member.name, " has ", array.size(), " elements of ",
               TypeNameOf(array), "; this layout of ", format, " needs ", member.size,
               in_bytes ? " bytes" : " elements") &&
         CheckPointer(check, member.name,
                      Span(static_cast<const char*>(array.data()), array.size()));
}

/// All the members, with the codes and the zero points first.
struct Members {
  Members(const checkpoint::Tensors& t, const CheckpointShape& shape) noexcept
      : Members(t, shape, shape.format.levels) {}

  Member at[7];

 private:
  Members(const checkpoint::Tensors& t, const CheckpointShape& shape, Levels levels) noexcept
      : at{{"codes", t.codes, levels == Levels::Fp8 ? kFp8Types : kWordTypes, shape.code_bytes},
           {"zero_points", t.zero_points, kWordTypes, shape.zero_point_bytes,
            shape.format.extra == Extra::OptionalZeroPoints},
           {"scales", t.scales, kScaleTypes, shape.scale_count},
           {"groups", t.groups, kIndexTypes, shape.format.has_groups ? shape.columns : 0, true},
           {"offsets", t.offsets, kValueTypes,
            shape.format.extra == Extra::Offsets ? shape.scale_count
            : levels == Levels::Table            ? 1
                                                 : 0,
            levels == Levels::Table},
           {"levels", t.levels, kValueTypes,
            levels == Levels::Table ? std::size_t{1} << shape.bits : 0},
           {"tensor_scale", t.tensor_scale, kValueTypes, levels == Levels::Fp4 ? 1U : 0U}} {}
};

/// Checks a table of groups, and returns whether it says anything but column / group_size.
template <class Check>
bool CheckGroupsAreShuffled(Check& check, AnySpan groups, const CheckpointShape& shape) {
  const Limits allowed{0, static_cast<std::int32_t>(Min<std::size_t>(shape.groups - 1, INT32_MAX))};
  bool is_shuffled = false;
  std::int32_t room[64];
  for (std::size_t first = 0, group = 0; first < groups.size(); ++group) {
    const std::size_t end = first + Min(shape.group_size, groups.size() - first);
    const auto own = static_cast<std::int32_t>(Min<std::size_t>(group, INT32_MAX));
    while (first < end) {
      const std::size_t count = Min<std::size_t>(end - first, 64);
      std::memcpy(room, static_cast<const char*>(groups.data()) + 4 * first, 4 * count);
      if (!kernels::AllWithin(room, 0, count, {own, own})) {
        is_shuffled = true;
        if (!CheckAllWithin(check, ErrorCode::BadCode, "groups",
                            Span<const std::int32_t>(room, count), allowed, first))
          return true;
      }
      first += count;
    }
  }
  return is_shuffled;
}

/// Checks all that Dequantize reads, and leaves out a table of groups that is in order.
template <class Check>
void CheckTensors(Check& check, checkpoint::Tensors& tensors, const CheckpointShape& shape) {
  for (const Member& member : Members(tensors, shape).at) {
    if (!CheckMember(check, member, shape.format.name)) return;
  }
  if (tensors.tensor_scale.size() != 0)
    CheckScale(check, "tensor_scale", FloatAt(tensors.tensor_scale, 0));
  if (!CheckGroupsAreShuffled(check, tensors.groups, shape)) tensors.groups = {};
}

/// For Unpack and Pack: checks the layout, and the arrays that have a byte for each code.
template <class Byte>
CheckpointShape EnforceLooseCodes(View<Byte> codes, View<Byte> zero_points,
                                  const checkpoint::Layout& layout) {
  const CheckpointShape shape = MakeCheckpointShape(kEnforce, layout);
  kEnforce(shape.format.levels == Levels::Integer, ErrorCode::BadType, "format", " is ",
           shape.format.name, "; Unpack and Pack take Gptq, GptqV2, Awq, CompressedTensors or Mlx");
  CheckSize(kEnforce, "codes", codes, shape.rows * shape.columns, ", which is rows times columns");
  EnforceWeightRows("codes", codes, shape.columns);
  if (!zero_points.empty()) {
    CheckSize(kEnforce, "zero_points", zero_points, shape.HasZeroPoints() ? shape.scale_count : 0,
              shape.HasZeroPoints() ? ", one for each scale, or be empty" : ", since Mlx has none");
    EnforceWeightRows("zero_points", zero_points, shape.groups);
  }
  return shape;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
