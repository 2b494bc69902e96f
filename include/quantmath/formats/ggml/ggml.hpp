// The block types of ggml and of GGUF files. formats/ggml_*.hpp has their structs and definitions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arguments.hpp"
#include "quantmath/formats/ggml/detail/ggml_loops.hpp"

namespace quantmath {
namespace ggml {

/// GGUF's numbers for the types.
enum class Type {
  Q4_0 = 2,
  Q4_1 = 3,
  Q5_0 = 6,
  Q5_1 = 7,
  Q8_0 = 8,
  Q8_1 = 9,
  Q2_K = 10,
  Q3_K = 11,
  Q4_K = 12,
  Q5_K = 13,
  Q6_K = 14,
  Q8_K = 15,
  IQ4_NL = 20,
  IQ4_XS = 23,
  MXFP4 = 39,
  NVFP4 = 40,
};

}  // namespace ggml

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns visit(Block{}, name), which checks something about the type.
template <class Check, class Visit>
constexpr bool VisitBlockType(Check& check, ggml::Type type, Visit visit) {
  switch (type) {
    case ggml::Type::Q4_0: return visit(ggml::Q4_0{}, "Q4_0");
    case ggml::Type::Q4_1: return visit(ggml::Q4_1{}, "Q4_1");
    case ggml::Type::Q5_0: return visit(ggml::Q5_0{}, "Q5_0");
    case ggml::Type::Q5_1: return visit(ggml::Q5_1{}, "Q5_1");
    case ggml::Type::Q8_0: return visit(ggml::Q8_0{}, "Q8_0");
    case ggml::Type::Q8_1: return visit(ggml::Q8_1{}, "Q8_1");
    case ggml::Type::Q2_K: return visit(ggml::Q2_K{}, "Q2_K");
    case ggml::Type::Q3_K: return visit(ggml::Q3_K{}, "Q3_K");
    case ggml::Type::Q4_K: return visit(ggml::Q4_K{}, "Q4_K");
    case ggml::Type::Q5_K: return visit(ggml::Q5_K{}, "Q5_K");
    case ggml::Type::Q6_K: return visit(ggml::Q6_K{}, "Q6_K");
    case ggml::Type::Q8_K: return visit(ggml::Q8_K{}, "Q8_K");
    case ggml::Type::IQ4_NL: return visit(ggml::IQ4_NL{}, "IQ4_NL");
    case ggml::Type::IQ4_XS: return visit(ggml::IQ4_XS{}, "IQ4_XS");
    case ggml::Type::MXFP4: return visit(ggml::MXFP4{}, "MXFP4");
    case ggml::Type::NVFP4: return visit(ggml::NVFP4{}, "NVFP4");
  }
  const auto number = static_cast<int>(type);
  return check(
      false, ErrorCode::BadType, "ggml type", " is ", number,
      number == 0 || number == 1 || number == 30
          ? ", which is plain floats; Cast them from an AnySpan of Float32, Float16 or BFloat16"
          : "; it must be 2, 3, 6 to 15, 20, 23, 39 or 40");
}

template <class Block, class = void>
inline constexpr bool kIsWritten = false;
template <class Block>
inline constexpr bool kIsWritten<Block, std::void_t<decltype(&Codec<Block>::Encode)>> = true;

template <class Value, class Block, bool kWrites>
constexpr bool AssertBlocks() noexcept {
  constexpr bool kIsBlock = Codec<Block>::kGroup != 0;
  static_assert(!AssertArrays<Block>() || kIsBlock,
                "quantmath: use an array of ggml blocks, or pass their ggml::Type and bytes");
  static_assert(!kIsBlock || !kWrites || kIsWritten<Block>,
                "quantmath: Q2_K, Q3_K, IQ4_NL and IQ4_XS are only read");
  if constexpr (kIsBlock && (!kWrites || kIsWritten<Block>)) return AssertValue<Value>();
  return false;
}

template <class Block, class Check>
bool CheckWholeBlocks(Check& check, const char* name, std::size_t count) {
  return check(count % Block::kCount == 0, ErrorCode::SizeMismatch, name, " is ", count,
               "; it must be a multiple of the block's ", Block::kCount);
}

template <class Check>
std::size_t GgmlByteCount(Check& check, ggml::Type type, Integer given,
                          const char* name = "count") {
  const auto count = static_cast<std::size_t>(given.magnitude);
  std::size_t bytes = 0;
  VisitBlockType(check, type, [&](auto block, const char* /*type_name*/) {
    using Block = decltype(block);
    bytes = count / Block::kCount * sizeof(Block);
    return check(!given.negative && count == given.magnitude, ErrorCode::BadShape, name,
                 given.negative ? " is -" : " is ", given.magnitude,
                 "; it must not be negative, and must fit size_t") &&
           CheckWholeBlocks<Block>(check, name, count) &&
           check(count / Block::kCount <= SIZE_MAX / sizeof(Block), ErrorCode::BadShape, name,
                 " is ", count, "; its bytes must not overflow");
  });
  return bytes;
}

/// `size` is what the blocks' array must have, in its own units.
template <class Values, class Blocks>
void EnforceBlockArrays(Values values, const char* name, Blocks blocks, std::size_t size) {
  CheckPointer(kEnforce, "values", values);
  CheckSize(kEnforce, name, blocks, size, " to match the values");
  EnforceApart("values", values, name, blocks);
}

inline constexpr const char* kValueCount = "the size of values";

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ggml {
inline namespace QUANTMATH_DETAIL_TARGET {

/// How many bytes `count` values take. A count that is negative or not whole blocks is an error, as
/// is an unknown type.
inline std::size_t ByteCount(Type type, SizeArg count) {
  return detail::GgmlByteCount(detail::kEnforce, type, count);
}

/// Whether ByteCount and Dequantize take this type and count. Quantize takes them if the type also
/// IsWritable.
[[nodiscard]] inline ErrorCode Validate(Type type, SizeArg count) noexcept {
  detail::Verdict verdict;
  detail::GgmlByteCount(verdict, type, count);
  return verdict.Code();
}

/// Whether Quantize takes this type. It is false for those that are only read, and for an unknown
/// number.
[[nodiscard]] constexpr bool IsWritable(Type type) noexcept {
  detail::Verdict verdict;
  return detail::VisitBlockType(verdict, type, [](auto block, const char* /*name*/) {
    return detail::kIsWritten<decltype(block)>;
  });
}

/// Writes whole blocks with the bytes of ggml's reference quantizer, unfused and with no importance
/// matrix. Values are float, Float16 or BFloat16. The type must be one that IsWritable.
///
/// NaN counts as 0, and an infinity as its block's greatest finite magnitude. Returns how many
/// blocks had such a value, or one too large for the type: a half overflowed, NVFP4 clipped it at
/// 2688, or Q8_K will give it back as infinite.
template <class Values = detail::NotAnArray, class Blocks = detail::NotAnArray>
[[nodiscard]] std::size_t Quantize(const Values& values, Blocks&& blocks) {
  using Block = detail::ElementOf<Blocks>;
  if constexpr (detail::AssertBlocks<detail::ElementOf<const Values>, Block, true>()) {
    const auto in = detail::Input(values);
    const auto out = detail::Output(blocks);
    detail::CheckWholeBlocks<Block>(detail::kEnforce, detail::kValueCount, in.size());
    detail::EnforceBlockArrays(in, "blocks", out, in.size() / Block::kCount);
    return detail::kernels::EncodeGgml(in.data(), out.data(), out.size());
  } else {
    return 0;
  }
}

/// The values of whole blocks, rounded once more if they have 16 bits. Any bytes will do.
template <class Blocks = detail::NotAnArray, class Values = detail::NotAnArray>
void Dequantize(const Blocks& blocks, Values&& values) {
  using Block = detail::ElementOf<const Blocks>;
  if constexpr (detail::AssertBlocks<detail::ElementOf<Values>, Block, false>()) {
    const auto in = detail::Input(blocks);
    const auto out = detail::Output(values);
    detail::CheckWholeBlocks<Block>(detail::kEnforce, detail::kValueCount, out.size());
    detail::EnforceBlockArrays(out, "blocks", in, out.size() / Block::kCount);
    detail::kernels::DecodeGgml(in.data(), out.data(), in.size());
  }
}

/// Quantize into ByteCount bytes, at any alignment.
template <class Values = detail::NotAnArray>
[[nodiscard]] std::size_t Quantize(Type type, const Values& values, ArrayArg<std::uint8_t> bytes) {
  std::size_t counted = 0;
  if constexpr (detail::AssertValue<detail::ElementOf<const Values>>()) {
    const auto in = detail::Input(values);
    detail::EnforceBlockArrays(
        in, "bytes", bytes,
        detail::GgmlByteCount(detail::kEnforce, type, in.size(), detail::kValueCount));
    detail::VisitBlockType(detail::kEnforce, type, [&](auto block, const char* name) {
      using Block = decltype(block);
      if constexpr (detail::kIsWritten<Block>)
        counted = detail::kernels::EncodeGgml(in.data(), reinterpret_cast<Block*>(bytes.data()),
                                              in.size() / Block::kCount);
      return detail::kEnforce(detail::kIsWritten<Block>, ErrorCode::BadType, "ggml type", " is ",
                              name, ", which is read but not written");
    });
  }
  return counted;
}

/// Dequantize from ByteCount bytes, at any alignment.
template <class Values = detail::NotAnArray>
void Dequantize(Type type, ArrayArg<const std::uint8_t> bytes, Values&& values) {
  if constexpr (detail::AssertValue<detail::ElementOf<Values>>()) {
    const auto out = detail::Output(values);
    detail::EnforceBlockArrays(
        out, "bytes", bytes,
        detail::GgmlByteCount(detail::kEnforce, type, out.size(), detail::kValueCount));
    detail::VisitBlockType(detail::kEnforce, type, [&](auto block, const char* /*name*/) {
      using Block = decltype(block);
      detail::kernels::DecodeGgml(reinterpret_cast<const Block*>(bytes.data()), out.data(),
                                  out.size() / Block::kCount);
      return true;
    });
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ggml
}  // namespace quantmath
