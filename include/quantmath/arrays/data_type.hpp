// Element types known only at run time, and their names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "quantmath/checks/params.hpp"
#include "quantmath/elements/floats.hpp"

namespace quantmath {

/// The type of a tensor's elements. The Q types and Int32 hold integer codes.
enum class DataType {
  Float32,
  Float16,
  BFloat16,
  Boolean,
  Int32,
  UInt32,
  QAsymmU8,
  QAsymmS8,
  QSymmS8,
  QSymmS16,
  QAsymmU16,
  QAsymmU4,
  QSymmS4,
  Float8E4M3,
  Float8E5M2,
  Float8E4M3Fnuz,
  Float8E5M2Fnuz,
  Float8E8M0,
  Float6E2M3,
  Float6E3M2,
  Float4E2M1,  ///< Packed, as Float4x2.
  QSymmS2,
  QAsymmU2,
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct TypeInfo {
  const char* name;
  const char* suffix;
  const char* storage;  ///< Or ONNX's name; null if there is no third name.
  Limits limits;        ///< {0, 0} if the type holds no integer codes.
};

/// In the order of DataType. A name that two types share means the first.
QUANTMATH_DETAIL_CONSTANT TypeInfo kTypes[] = {
    {"Float32", "f32", "float", {}},
    {"Float16", "f16", nullptr, {}},
    {"BFloat16", "bf16", nullptr, {}},
    {"Boolean", "bool", nullptr, {}},
    {"Int32", "i32", "int32", LimitsOf<std::int32_t>()},
    {"UInt32", "u32", nullptr, {}},
    {"QAsymmU8", "qu8", "uint8", LimitsOf<std::uint8_t>()},
    {"QAsymmS8", "qi8", "int8", LimitsOf<std::int8_t>()},
    {"QSymmS8", "qi8", "int8", LimitsOf<std::int8_t>()},
    {"QSymmS16", "qi16", "int16", LimitsOf<std::int16_t>()},
    {"QAsymmU16", "qu16", "uint16", LimitsOf<std::uint16_t>()},
    {"QAsymmU4", "qu4", "uint4", LimitsOf<UInt4x2>()},
    {"QSymmS4", "qi4", "int4", LimitsOf<Int4x2>()},
    {"Float8E4M3", "f8e4m3", "float8e4m3fn", {}},
    {"Float8E5M2", "f8e5m2", nullptr, {}},
    {"Float8E4M3Fnuz", "f8e4m3fnuz", nullptr, {}},
    {"Float8E5M2Fnuz", "f8e5m2fnuz", nullptr, {}},
    {"Float8E8M0", "f8e8m0", nullptr, {}},
    {"Float6E2M3", "f6e2m3", nullptr, {}},
    {"Float6E3M2", "f6e3m2", nullptr, {}},
    {"Float4E2M1", "f4e2m1", nullptr, {}},
    {"QSymmS2", "qi2", "int2", LimitsOf<Int2x4>()},
    {"QAsymmU2", "qu2", "uint2", LimitsOf<UInt2x4>()},
};
inline constexpr int kTypeCount = sizeof(kTypes) / sizeof(kTypes[0]);

struct TypeAlias {
  const char* name;
  DataType type;
};

/// safetensors' and PyTorch's names, where they are not among the above.
QUANTMATH_DETAIL_CONSTANT TypeAlias kTypeAliases[] = {
    {"U8", DataType::QAsymmU8},
    {"I8", DataType::QAsymmS8},
    {"U16", DataType::QAsymmU16},
    {"I16", DataType::QSymmS16},
    {"F4", DataType::Float4E2M1},
    {"F8_E4M3", DataType::Float8E4M3},
    {"F8_E4M3FNUZ", DataType::Float8E4M3Fnuz},
    {"F8_E5M2", DataType::Float8E5M2},
    {"F8_E5M2FNUZ", DataType::Float8E5M2Fnuz},
    {"F8_E8M0", DataType::Float8E8M0},
    {"float8_e4m3fn", DataType::Float8E4M3},
    {"float8_e4m3fnuz", DataType::Float8E4M3Fnuz},
    {"float8_e5m2", DataType::Float8E5M2},
    {"float8_e5m2fnuz", DataType::Float8E5M2Fnuz},
    {"float8_e8m0fnu", DataType::Float8E8M0},
};

/// Calls visit(T{}) for the C++ type T of the elements. For a type that has none, it does nothing.
template <class Visit>
void VisitType(DataType type, Visit visit) {
  switch (type) {
    case DataType::Float32: return visit(float{});
    case DataType::Float16: return visit(Float16{});
    case DataType::BFloat16: return visit(BFloat16{});
    case DataType::Int32: return visit(std::int32_t{});
    case DataType::QAsymmU8: return visit(std::uint8_t{});
    case DataType::QAsymmS8:
    case DataType::QSymmS8: return visit(std::int8_t{});
    case DataType::QSymmS16: return visit(std::int16_t{});
    case DataType::QAsymmU16: return visit(std::uint16_t{});
    case DataType::QAsymmU4: return visit(UInt4x2{});
    case DataType::QSymmS4: return visit(Int4x2{});
    case DataType::Float8E4M3: return visit(Float8E4M3{});
    case DataType::Float8E5M2: return visit(Float8E5M2{});
    case DataType::Float8E4M3Fnuz: return visit(Float8E4M3Fnuz{});
    case DataType::Float8E5M2Fnuz: return visit(Float8E5M2Fnuz{});
    case DataType::Float8E8M0: return visit(Float8E8M0{});
    case DataType::Float6E2M3: return visit(Float6E2M3{});
    case DataType::Float6E3M2: return visit(Float6E3M2{});
    case DataType::Float4E2M1: return visit(Float4x2{});
    case DataType::QSymmS2: return visit(Int2x4{});
    case DataType::QAsymmU2: return visit(UInt2x4{});
    case DataType::Boolean:
    case DataType::UInt32: return;
  }
}

constexpr char ToLower(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool IsSameName(Quoted given, const char* known) noexcept {
  if (known == nullptr) return false;
  for (std::size_t i = 0; i < given.size; ++i) {
    if (known[i] == '\0' || ToLower(given.text[i]) != ToLower(known[i])) return false;
  }
  return known[given.size] == '\0';
}

template <class Check>
constexpr DataType FindType(Check& check, Quoted name) {
  for (int i = 0; i < kTypeCount; ++i) {
    const TypeInfo& type = kTypes[i];
    if (IsSameName(name, type.name) || IsSameName(name, type.suffix) ||
        IsSameName(name, type.storage)) {
      return static_cast<DataType>(i);
    }
  }
  for (const TypeAlias& alias : kTypeAliases) {
    if (IsSameName(name, alias.name)) return alias.type;
  }
  check(!IsSameName(name, "F6_E2M3") && !IsSameName(name, "F6_E3M2"), ErrorCode::BadType,
        "type name", " is ", name,
        ", which packs four codes into three bytes; our 6-bit floats take a byte each");
  check(!IsSameName(name, "float4_e2m1fn_x2"), ErrorCode::BadType, "type name", " is ", name,
        ", which counts pairs; use Float4E2M1, with twice the count");
  check(
      false, ErrorCode::BadType, "type name", " is ", name,
      "; it must be uint8, int8, uint16, int16, int32, uint4, int4, uint2, int2, a file's name for "
      "a type such as F8_E4M3, a DataType enumerator such as QAsymmU8, or a suffix such as "
      "f32, bf16, f8e4m3 or qu8");
  return {};
}

template <class Check>
constexpr const TypeInfo& InfoOf(Check& check, DataType type) {
  const auto index = static_cast<int>(type);
  return kTypes[CheckWithin(check, ErrorCode::BadType, "DataType", index, {0, kTypeCount - 1})
                    ? index
                    : 0];
}

template <class Check>
constexpr Limits CodesOf(Check& check, DataType type, const char* name = "type") {
  const TypeInfo& info = InfoOf(check, type);
  check(info.limits.max != 0, ErrorCode::BadType, name, " is ", info.name,
        type >= DataType::Float8E4M3 ? ", which holds no integer codes" : ", which holds no codes",
        "; it must be uint8, int8, uint16, int16, int32, uint4, int4, uint2 or int2");
  return info.limits;
}

/// CodesOf, for codes that the convention must be able to make.
template <class Convention, class Check>
constexpr Limits CodesFor(Check& check, DataType type) {
  const Limits limits = CodesOf(check, type);
  CheckConventionFor<Convention>(check, limits, InfoOf(check, type).name);
  return limits;
}

constexpr std::int32_t EnforceCode(IntegerArg<std::int64_t> given, DataType type) {
  const std::int64_t code = given.Value("code");
  CheckWithin(kEnforce, ErrorCode::BadCode, "code", code, CodesOf(kEnforce, type));
  return static_cast<std::int32_t>(code);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes a storage type ("uint8"), the name in ONNX ("float8e4m3fn"), safetensors ("F8_E4M3") or
/// PyTorch ("float8_e4m3fn"), an enumerator ("QAsymmU8") or a suffix of ShapeString ("qu8"), in any
/// letter case. "int8", "I8" and "qi8" give QAsymmS8.
constexpr DataType ParseDataType(std::string_view name) {
  return detail::FindType(detail::kEnforce, {name.data(), name.size()});
}

/// Whether ParseDataType knows this name.
[[nodiscard]] constexpr ErrorCode ValidateTypeName(std::string_view name) noexcept {
  detail::Verdict verdict;
  detail::FindType(verdict, {name.data(), name.size()});
  return verdict.Code();
}

/// The full range of the type's storage. A type that holds no integer codes is an error.
constexpr Limits LimitsOf(DataType type) { return detail::CodesOf(detail::kEnforce, type); }

/// Whether the type holds integer codes, and they can have these parameters and this convention.
template <class Convention = ArmNN, detail::IfConvention<Convention> = 0>
[[nodiscard]] constexpr ErrorCode Validate(QuantizationParams params, DataType type,
                                           Convention /*convention*/ = {}) noexcept {
  detail::Verdict verdict;
  detail::CheckParams(verdict, params, detail::CodesFor<Convention>(verdict, type));
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
