// Element types known only at run time, and their names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "quantmath/checks/params.hpp"
#include "quantmath/elements/floats.hpp"

namespace quantmath {

/// The type of a tensor's elements. The Q types and Int32 hold codes.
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
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct TypeInfo {
  const char* name;
  const char* suffix;
  const char* storage;  ///< Null if the type holds no codes.
  Limits limits;
};

/// In the order of DataType. A name that two types share means the first.
inline constexpr TypeInfo kTypes[] = {
    {"Float32", "f32", nullptr, {}},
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
};
inline constexpr int kTypeCount = sizeof(kTypes) / sizeof(kTypes[0]);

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
  check(false, ErrorCode::BadType, "type name", " is ", name,
        "; it must be uint8, int8, uint16, int16, int32, uint4, int4, a DataType enumerator such "
        "as QAsymmU8, or one of f32 f16 bf16 bool i32 u32 qu8 qi8 qi16 qu16 qu4 qi4");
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
  check(info.storage != nullptr, ErrorCode::BadType, name, " is ", info.name,
        ", which holds no codes; it must be uint8, int8, uint16, int16, int32, uint4 or int4");
  return info.limits;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes a storage type ("uint8"), an enumerator ("QAsymmU8") or a suffix of ShapeString ("qu8"),
/// in any letter case. "int8" and "qi8" give QAsymmS8.
constexpr DataType ParseDataType(std::string_view name) {
  return detail::FindType(detail::kEnforce, {name.data(), name.size()});
}

/// Whether ParseDataType knows this name.
[[nodiscard]] constexpr ErrorCode ValidateTypeName(std::string_view name) noexcept {
  detail::Verdict verdict;
  detail::FindType(verdict, {name.data(), name.size()});
  return verdict.Code();
}

/// The full range of the type's storage. A type that holds no codes is an error.
constexpr Limits LimitsOf(DataType type) { return detail::CodesOf(detail::kEnforce, type); }

/// Whether the type holds codes, and they can have these parameters.
[[nodiscard]] constexpr ErrorCode Validate(QuantizationParams params, DataType type) noexcept {
  detail::Verdict verdict;
  detail::CheckParams(verdict, params, detail::CodesOf(verdict, type));
  return verdict.Code();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
