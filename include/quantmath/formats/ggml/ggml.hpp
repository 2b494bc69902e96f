// Quantizing to the block types of ggml and of GGUF files, and back. The other files of this folder
// have each type's struct and definition.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arguments.hpp"
#include "quantmath/formats/ggml/detail/ggml_calls.hpp"

namespace quantmath::ggml {
inline namespace QUANTMATH_DETAIL_TARGET {

/// How many bytes `count` values take. A count that is negative or not whole blocks is an error, as
/// is an unknown type.
inline std::size_t ByteCount(Type type, SizeArg count) {
  return detail::GgmlByteCount(detail::kEnforce, type, count, "count");
}

/// The enumerator, such as "Q4_K", or "unknown".
[[nodiscard]] constexpr const char* Name(Type type) noexcept {
  const char* name = detail::FactsOf(type).name;
  return name != nullptr ? name : "unknown";
}

/// Whether Quantize takes this type. It is false for the seven with codebooks, and for an unknown
/// number.
[[nodiscard]] constexpr bool IsWritable(Type type) noexcept {
  return detail::FactsOf(type).is_written;
}

/// Whether ByteCount and Dequantize take this type and count.
template <class = void>
[[nodiscard]] ErrorCode Validate(Type type, SizeArg count) noexcept {
  detail::Verdict verdict;
  detail::GgmlByteCount(verdict, type, count, "count");
  return verdict.Code();
}

/// Whether Quantize takes this type, count and importance, which may be {}.
template <class = void>
[[nodiscard]] ErrorCode Validate(Type type, SizeArg count,
                                 ArrayArg<const float> importance) noexcept {
  detail::Verdict verdict;
  detail::CheckWritable(verdict, type);
  detail::GgmlByteCount(verdict, type, count, "count");
  detail::CheckImportance(verdict, importance, detail::FactsOf(type).per_block,
                          static_cast<std::size_t>(count.magnitude), "count");
  return verdict.Code();
}

/// Writes whole blocks, with the bytes that ggml's quantize_TYPE gives where nothing is fused.
/// Values are float, Float16 or BFloat16. The type must be one that IsWritable.
///
/// NaN counts as 0, and an infinity as its block's greatest finite magnitude. Returns how many
/// blocks had such a value, or one too large for the type: a half overflowed, NVFP4 clipped it at
/// 2688, or Q8_K will give it back as infinite.
template <class Values = detail::NotAnArray, class Blocks = detail::NotAnArray>
[[nodiscard]] std::size_t Quantize(const Values& values, Blocks&& blocks) {
  return detail::QuantizeToBlocks(values, blocks);
}

/// Quantize with an importance: a weight for the error of each column, so that a row has
/// importance.size() values. It must be whole blocks, finite and not negative, or {} for none. The
/// 8-bit, FP4, ternary and binary types ignore it.
template <class Values = detail::NotAnArray, class Blocks = detail::NotAnArray,
          std::enable_if_t<!std::is_same_v<Values, Type>, int> = 0>
[[nodiscard]] std::size_t Quantize(const Values& values, Blocks&& blocks,
                                   ArrayArg<const float> importance) {
  return detail::QuantizeToBlocks(values, blocks, Span<const float>(importance));
}

/// The values of whole blocks, rounded once more if they have 16 bits. Any bytes will do.
template <class Blocks = detail::NotAnArray, class Values = detail::NotAnArray>
void Dequantize(const Blocks& blocks, Values&& values) {
  using Block = detail::ElementOf<const Blocks>;
  if constexpr (detail::AssertBlocks<detail::ElementOf<Values>, Block, false>()) {
    const auto in = detail::Input(blocks);
    const auto out = detail::Output(values);
    detail::CheckWholeBlocks(detail::kEnforce, detail::kValueCount, out.size(), Block::kCount);
    detail::EnforceBlockArrays(out, "blocks", in, out.size() / Block::kCount);
    detail::ReadValues(in.data(), Span(out.data(), out.size()));
  }
}

/// Quantize into ByteCount bytes, at any alignment. F32, F16 and BF16 are written as by Cast, which
/// keeps infinities and NaN; the result is then how many of those were stored.
template <class Values = detail::NotAnArray>
[[nodiscard]] std::size_t Quantize(Type type, const Values& values, ArrayArg<std::uint8_t> bytes) {
  return detail::QuantizeToBytes(type, values, bytes);
}

/// The same with an importance.
template <class Values = detail::NotAnArray>
[[nodiscard]] std::size_t Quantize(Type type, const Values& values, ArrayArg<std::uint8_t> bytes,
                                   ArrayArg<const float> importance) {
  return detail::QuantizeToBytes(type, values, bytes, Span<const float>(importance));
}

/// Dequantize from ByteCount bytes, at any alignment.
template <class Values = detail::NotAnArray>
void Dequantize(Type type, ArrayArg<const std::uint8_t> bytes, Values&& values) {
  if constexpr (detail::AssertValue<detail::ElementOf<Values>>()) {
    const auto out = detail::Output(values);
    detail::EnforceBlockArrays(
        out, "bytes", bytes,
        detail::GgmlByteCount(detail::kEnforce, type, out.size(), detail::kValueCount));
    detail::GgmlBlocks::Find(type, [&](auto block) {
      using Block = decltype(block);
      detail::ReadValues(reinterpret_cast<const Block*>(bytes.data()),
                         Span(out.data(), out.size()));
    });
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::ggml
