// From the arguments of ggml's public functions to a loop: the list of types, the checks, and the
// choice of a loop.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/bulk_checks.hpp"
#include "quantmath/arrays/detail/past_caches.hpp"
#include "quantmath/checks/arguments.hpp"
#include "quantmath/formats/ggml/detail/ggml_encoders.hpp"
#include "quantmath/formats/ggml/detail/ggml_loops.hpp"
#include "quantmath/formats/ggml/detail/lane_encoder.hpp"
#include "quantmath/formats/ggml/detail/plain_floats.hpp"
#include "quantmath/formats/ggml/iq1_iq2_iq3.hpp"
#include "quantmath/formats/ggml/iq4.hpp"
#include "quantmath/formats/ggml/q3_k_q6_k.hpp"
#include "quantmath/formats/ggml/tq1_tq2_q1_q2.hpp"

namespace quantmath::detail {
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
using GgmlBlocks =
    BlockList<PlainFloat<float>, PlainFloat<Float16>, ggml::Q4_0, ggml::Q4_1, ggml::Q5_0,
              ggml::Q5_1, ggml::Q8_0, ggml::Q8_1, ggml::Q2_K, ggml::Q3_K, ggml::Q4_K, ggml::Q5_K,
              ggml::Q6_K, ggml::Q8_K, ggml::IQ2_XXS, ggml::IQ2_XS, ggml::IQ3_XXS, ggml::IQ1_S,
              ggml::IQ4_NL, ggml::IQ3_S, ggml::IQ2_S, ggml::IQ4_XS, ggml::IQ1_M,
              PlainFloat<BFloat16>, ggml::TQ1_0, ggml::TQ2_0, ggml::MXFP4, ggml::NVFP4, ggml::Q1_0,
              ggml::Q2_0>;

template <class Block>
inline constexpr bool kIsWritten = Codec<Block>::kEncodes || Codec<Block>::kEncodesLanes;

template <class Block, class Value>
void ReadBlocks(const Block* blocks, Value* values, std::size_t count) noexcept {
  kernels::DecodeGgml(blocks, values, count);
}

template <class Block, class Value>
void ReadValues(const Block* blocks, Span<Value> values) noexcept {
  FillValues(values.data(), values.size(),
             [blocks](std::size_t first, std::size_t count, Value* target) {
               detail::ReadBlocks(blocks + first / Block::kCount, target, count / Block::kCount);
             });
}

template <class Value, class Block>
std::size_t WriteBlocks(const Value* values, Block* blocks, std::size_t count) noexcept {
  if constexpr (Codec<Block>::kEncodes) {
    return kernels::EncodeGgml(values, blocks, count);
  } else {
    return EncodeInLanes<kernels::AllLanes>(SourceOf<float>(Span(values, count * Block::kCount)),
                                            blocks, count, {});
  }
}

/// Only this form makes a program hold the searches of the types that can do without.
template <class Value, class Block>
std::size_t WriteBlocks(const Value* values, Block* blocks, std::size_t count,
                        Span<const float> importance) noexcept {
  if constexpr (Codec<Block>::kEncodesLanes) {
    if (!importance.empty())
      return EncodeInLanes<kernels::AllLanes>(SourceOf<float>(Span(values, count * Block::kCount)),
                                              blocks, count, importance);
  }
  return detail::WriteBlocks(values, blocks, count);
}

template <class Value, class Block, bool kWrites>
constexpr bool AssertBlocks() noexcept {
  constexpr bool kIsBlock = Codec<Block>::kSubBlock != 0;
  static_assert(!AssertArrays<Block>() || kIsBlock,
                "quantmath: use an array of ggml blocks, or pass their ggml::Type and bytes");
  static_assert(!kIsBlock || !kWrites || kIsWritten<Block>,
                "quantmath: the types with codebooks, IQ1, IQ2 and IQ3, are only read");
  if constexpr (kIsBlock && (!kWrites || kIsWritten<Block>)) return AssertValue<Value>();
  return false;
}

template <class Check>
bool CheckWholeBlocks(Check& check, const char* name, std::size_t count, std::size_t per_block) {
  return check(count % per_block == 0, ErrorCode::SizeMismatch, name, " is ", count,
               "; it must be a multiple of the block's ", per_block);
}

/// What a type's number stands for. An unknown one has no name.
struct TypeFacts {
  const char* name = nullptr;
  std::size_t per_block = 1, block_bytes = 1;
  bool is_written = false;
};

constexpr TypeFacts FactsOf(ggml::Type type) noexcept {
  TypeFacts facts;
  GgmlBlocks::Find(type, [&facts](auto block) {
    using Block = decltype(block);
    facts = {Codec<Block>::kId.name, Block::kCount, sizeof(Block), kIsWritten<Block>};
  });
  return facts;
}

template <class Check>
std::size_t GgmlByteCount(Check& check, ggml::Type type, SizeArg given, const char* name) {
  const auto [type_name, per_block, block_bytes, is_written] = FactsOf(type);
  const auto count = static_cast<std::size_t>(given.magnitude);
  check(type_name != nullptr, ErrorCode::BadType, "ggml type", " is ", static_cast<int>(type),
        "; it must be ", GgmlBlocks{});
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

template <class Check>
void CheckWritable(Check& check, ggml::Type type) {
  const TypeFacts facts = FactsOf(type);
  check(facts.name == nullptr || facts.is_written, ErrorCode::BadType, "ggml type", " is ",
        facts.name, ", which is read but not written");
}

template <class Check>
void CheckImportance(Check& check, Span<const float> importance, std::size_t per_block,
                     std::size_t count, const char* name) {
  if (importance.empty() || !CheckPointer(check, "importance", importance) ||
      !CheckWholeBlocks(check, "the size of importance", importance.size(), per_block) ||
      !check(count % importance.size() == 0, ErrorCode::SizeMismatch, name, " is ", count,
             "; it must be whole rows of ", importance.size(), ", the size of importance")) {
    return;
  }
  const Range range = ToRange(kernels::FindExtremes(importance.data(), 0, importance.size()));
  if (IsFiniteAndNotNegative(range.min) && IsFinite(range.max)) return;
  std::size_t i = 0;
  while (IsFiniteAndNotNegative(importance[i])) ++i;
  check(false, ErrorCode::BadScale, Name("importance", i), " is ", importance[i],
        "; it must be finite and not negative");
}

template <class Values, class Output>
void EnforceImportance(Span<const float> importance, const Values& values, std::size_t per_block,
                       const char* name, const Output& output) {
  CheckImportance(kEnforce, importance, per_block, values.size(), kValueCount);
  if (importance.empty()) return;
  CheckRowMajor(kEnforce, "values", values, importance.size());
  const Storage storage = values.storage;
  const std::size_t row_length = storage.is_column_major ? storage.rows : storage.columns;
  kEnforce(row_length == 0 || row_length == importance.size(), ErrorCode::SizeMismatch,
           "importance", " has size ", importance.size(), "; it must be ", row_length,
           ", like a row of values, so write each expert in a call of its own");
  EnforceApart("importance", importance, name, output);
}

/// Quantize to an array of blocks. `importance` is one argument, or none.
template <class Values, class Blocks, class... Importance>
std::size_t QuantizeToBlocks(const Values& values, Blocks& blocks,
                             const Importance&... importance) {
  using Block = ElementOf<Blocks>;
  if constexpr (AssertBlocks<ElementOf<const Values>, Block, true>()) {
    const auto in = detail::Input(values);
    const auto out = detail::Output(blocks);
    CheckWholeBlocks(kEnforce, kValueCount, in.size(), Block::kCount);
    EnforceBlockArrays(in, "blocks", out, in.size() / Block::kCount);
    (EnforceImportance(importance, in, Block::kCount, "blocks", out), ...);
    return detail::WriteBlocks(in.data(), out.data(), out.size(), importance...);
  } else {
    return 0;
  }
}

/// Quantize to bytes, likewise.
template <class Values, class... Importance>
std::size_t QuantizeToBytes(ggml::Type type, const Values& values, View<std::uint8_t> bytes,
                            const Importance&... importance) {
  std::size_t counted = 0;
  if constexpr (AssertValue<ElementOf<const Values>>()) {
    const auto in = detail::Input(values);
    CheckWritable(kEnforce, type);
    EnforceBlockArrays(in, "bytes", bytes, GgmlByteCount(kEnforce, type, in.size(), kValueCount));
    (EnforceImportance(importance, in, FactsOf(type).per_block, "bytes", bytes), ...);
    GgmlBlocks::Find(type, [&](auto block) {
      using Block = decltype(block);
      if constexpr (kIsWritten<Block>)
        counted = detail::WriteBlocks(in.data(), reinterpret_cast<Block*>(bytes.data()),
                                      in.size() / Block::kCount, importance...);
    });
  }
  return counted;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
