// Quantizing to the block types of ggml and of GGUF files, and back. The other files of this folder
// have each type's struct and definition.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arguments.hpp"
#include "quantmath/formats/ggml/detail/ggml_loops.hpp"
#include "quantmath/formats/ggml/q2_k_q3_k_iq4.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class... Blocks>
struct BlockList {
  /// Returns whether one of the blocks has this number, after calling visit(Block{}) for it.
  template <class Visit>
  static constexpr bool Find(ggml::Type type, Visit visit) {
    return ((Codec<Blocks>::kId.number == type && (visit(Blocks{}), true)) || ...);
  }

  /// Writes their numbers into a message, as in "2, 3, 6 to 15 or 20".
  QUANTMATH_DETAIL_COLD static void AppendTo(Message& message) noexcept {
    constexpr int kNumbers[] = {static_cast<int>(Codec<Blocks>::kId.number)...};
    for (std::size_t i = 0, count = sizeof...(Blocks); i < count; ++i) {
      std::size_t last = i;
      while (last + 1 < count && kNumbers[last + 1] == kNumbers[last] + 1) ++last;
      if (last == i + 1) last = i;
      if (i != 0) message.Append(last + 1 == count ? " or " : ", ");
      message.Append(kNumbers[i]);
      if (last != i) message.AppendAll(" to ", kNumbers[last]);
      i = last;
    }
  }
};

/// Every type, in the order of their numbers.
using GgmlBlocks = BlockList<ggml::Q4_0, ggml::Q4_1, ggml::Q5_0, ggml::Q5_1, ggml::Q8_0, ggml::Q8_1,
                             ggml::Q2_K, ggml::Q3_K, ggml::Q4_K, ggml::Q5_K, ggml::Q6_K, ggml::Q8_K,
                             ggml::IQ4_NL, ggml::IQ4_XS, ggml::MXFP4, ggml::NVFP4>;

template <class Block, class = void>
inline constexpr bool kIsWritten = false;
template <class Block>
inline constexpr bool kIsWritten<Block, std::void_t<decltype(&Codec<Block>::Encode)>> = true;

template <class Value, class Block, bool kWrites>
constexpr bool AssertBlocks() noexcept {
  constexpr bool kIsBlock = Codec<Block>::kSubBlock != 0;
  static_assert(!AssertArrays<Block>() || kIsBlock,
                "quantmath: use an array of ggml blocks, or pass their ggml::Type and bytes");
  static_assert(!kIsBlock || !kWrites || kIsWritten<Block>,
                "quantmath: Q2_K, Q3_K, IQ4_NL and IQ4_XS are only read");
  if constexpr (kIsBlock && (!kWrites || kIsWritten<Block>)) return AssertValue<Value>();
  return false;
}

template <class Check>
bool CheckWholeBlocks(Check& check, const char* name, std::size_t count, std::size_t per_block) {
  return check(count % per_block == 0, ErrorCode::SizeMismatch, name, " is ", count,
               "; it must be a multiple of the block's ", per_block);
}

template <class Check>
std::size_t GgmlByteCount(Check& check, ggml::Type type, SizeArg given, const char* name) {
  std::size_t per_block = 1;
  std::size_t block_bytes = 1;
  const bool is_known = GgmlBlocks::Find(type, [&](auto block) {
    per_block = decltype(block)::kCount;
    block_bytes = sizeof(block);
  });
  const auto number = static_cast<int>(type);
  const auto count = static_cast<std::size_t>(given.magnitude);
  check(number != 0 && number != 1 && number != 30, ErrorCode::BadType, "ggml type", " is ", number,
        ", which is plain floats; Cast them from an AnySpan of Float32, Float16 or BFloat16");
  check(is_known, ErrorCode::BadType, "ggml type", " is ", number, "; it must be ", GgmlBlocks{});
  check(!given.negative && count == given.magnitude, ErrorCode::BadShape, name,
        given.negative ? " is -" : " is ", given.magnitude,
        "; it must not be negative, and must fit size_t");
  CheckWholeBlocks(check, name, count, per_block);
  check(count / per_block <= SIZE_MAX / block_bytes, ErrorCode::BadShape, name, " is ", count,
        "; its bytes must not overflow");
  return count / per_block * block_bytes;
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
  return detail::GgmlByteCount(detail::kEnforce, type, count, "count");
}

/// Whether ByteCount and Dequantize take this type and count. Quantize takes them if the type also
/// IsWritable.
[[nodiscard]] inline ErrorCode Validate(Type type, SizeArg count) noexcept {
  detail::Verdict verdict;
  detail::GgmlByteCount(verdict, type, count, "count");
  return verdict.Code();
}

/// Whether Quantize takes this type. It is false for those that are only read, and for an unknown
/// number.
[[nodiscard]] constexpr bool IsWritable(Type type) noexcept {
  bool is_written = false;
  detail::GgmlBlocks::Find(type,
                           [&](auto block) { is_written = detail::kIsWritten<decltype(block)>; });
  return is_written;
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
    detail::CheckWholeBlocks(detail::kEnforce, detail::kValueCount, in.size(), Block::kCount);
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
    detail::CheckWholeBlocks(detail::kEnforce, detail::kValueCount, out.size(), Block::kCount);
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
    detail::GgmlBlocks::Find(type, [&](auto block) {
      using Block = decltype(block);
      if constexpr (detail::kIsWritten<Block>)
        counted = detail::kernels::EncodeGgml(in.data(), reinterpret_cast<Block*>(bytes.data()),
                                              in.size() / Block::kCount);
      detail::kEnforce(detail::kIsWritten<Block>, ErrorCode::BadType, "ggml type", " is ",
                       detail::Codec<Block>::kId.name, ", which is read but not written");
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
    detail::GgmlBlocks::Find(type, [&](auto block) {
      using Block = decltype(block);
      detail::kernels::DecodeGgml(reinterpret_cast<const Block*>(bytes.data()), out.data(),
                                  out.size() / Block::kCount);
    });
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ggml
}  // namespace quantmath
