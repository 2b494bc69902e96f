// The loops from a checkpoint's codes to its values. The vector one is written once, over a reader
// that turns a stream's codes into levels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/checkpoint/detail/level_readers.hpp"
#include "quantmath/formats/checkpoint/detail/rule_tiles.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// `values` is where a tile's first value goes, and its rows are the weight's columns apart.

namespace plain {

template <class Value>
QUANTMATH_DETAIL_KERNEL void DecodeWeight(const StoredWeight& weight, WeightTile tile,
                                          Value* values) noexcept {
  for (std::size_t row = tile.top; row < tile.bottom; ++row) {
    for (std::size_t column = tile.left; column < tile.right; ++column)
      Element<Value>::Write(values, (row - tile.top) * weight.shape.columns + (column - tile.left),
                            weight.ValueAt(row, column));
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The part of a group that is in one row of a tile. Element i is column origin + i.
template <class Reader, class Value>
struct GroupKernel {
  using In = typename Reader::Code;
  using Out = Value;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Decoded<N> Compute(std::size_t i) const noexcept {
    Decoded<N> decoded = reader.template Load<N>(stream, i);
    QUANTMATH_DETAIL_UNROLL
    for (F32& lanes : decoded.units.at) {
      if constexpr (Reader::kExtra == Extra::ZeroPoints) lanes = Difference(lanes, shift);
      lanes = Product(lanes, scale);
      if constexpr (Reader::kExtra == Extra::Offsets) lanes = Sum(lanes, shift);
    }
    return decoded;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Decoded<N>& decoded) const noexcept {
    if (decoded.has_specials) return Scalar(i, i + N * kLanes);
    StoreValues(values, i - first, decoded.units);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::DecodeWeight(weight, {row, row + 1, origin + i, origin + stop}, values + (i - first));
  }

  const StoredWeight& weight;
  const Reader& reader;
  const In* stream;
  Value* values;  ///< From element `first` on.
  std::size_t row, origin, first;
  F32 scale, shift;
};

/// For a part of a group that is not whole steps of the loop below.
template <class Reader, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeRagged(const GroupKernel<Reader, Value>& kernel,
                                          std::size_t begin, std::size_t end) noexcept {
  VectorLoop<Pairing::Never>(kernel, begin, end);
}

/// Decodes a tile that lies within the rules, which must be finite and of groups that are in order.
template <class Reader, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeGroups(const StoredWeight& weight,
                                          const Reader& __restrict reader,
                                          const RuleTile& __restrict rules, WeightTile tile,
                                          Streams streams, Value* __restrict values) noexcept {
  constexpr std::size_t kStep = Reader::kStep;
  const std::size_t size = weight.shape.group_size;
  const std::size_t columns = weight.shape.columns;
  const std::size_t group = tile.left / size;
  const std::size_t begin = tile.left - streams.origin;
  const std::size_t end = tile.right - streams.origin;
  const std::size_t first_length = Min(size - tile.left % size, end - begin);
  const bool is_ragged =
      (begin | end | first_length | (first_length == end - begin ? 0 : size)) % kStep != 0;
  for (std::size_t row = tile.top; row < tile.bottom; ++row) {
    const auto* stream = reinterpret_cast<const typename Reader::Code*>(
        streams.bytes + (row - tile.top) * streams.stride);
    std::size_t at = rules.IndexOf(row) + (group - rules.first) * rules.group_stride;
    const auto kernel_at = [&](std::size_t i) {
      return GroupKernel<Reader, Value>{weight,
                                        reader,
                                        stream,
                                        values + (row - tile.top) * columns,
                                        row,
                                        streams.origin,
                                        begin,
                                        Splat(rules.scales[i]),
                                        Splat(Reader::kExtra == Extra::None ? 0 : rules.shifts[i])};
    };
    if (is_ragged) {
      for (std::size_t i = begin, stop = begin + first_length; i < end;
           i = stop, stop = Min(stop + size, end), at += rules.group_stride)
        DecodeRagged(kernel_at(at), i, stop);
      continue;
    }
    for (std::size_t i = begin, stop = begin + first_length; i < end;
         stop = Min(stop + size, end), at += rules.group_stride) {
      const auto kernel = kernel_at(at);
      do {
        kernel.Store(i, kernel.template Compute<kStep / kLanes>(i));
      } while ((i += kStep) < stop);
    }
  }
}

/// A strip of one row, with a byte for each code. It writes the values whose groups the rules have.
template <class Value>
QUANTMATH_DETAIL_KERNEL void DecodeShuffled(AnySpan groups, const RuleTile& __restrict rules,
                                            WeightTile strip, const std::uint8_t* codes,
                                            Value* __restrict values) noexcept {
  const std::size_t start = rules.IndexOf(strip.top);
  for (std::size_t i = 0; i < strip.right - strip.left; ++i) {
    const std::size_t own = ElementAt<std::uint32_t>(groups, strip.left + i) - rules.first;
    if (own >= rules.last - rules.first) continue;
    const std::size_t at = start + own * rules.group_stride;
    Element<Value>::Write(
        values, i,
        WithOneNaN(
            Product(Difference(static_cast<float>(codes[i]), rules.shifts[at]), rules.scales[at])));
  }
}

/// Integer codes that no reader takes as they lie are unpacked to bytes first, a strip at a time.
template <Extra kExtra, class Value>
QUANTMATH_DETAIL_OWN_FRAME void DecodeUnpacked(const StoredWeight& weight, const RuleTile& rules,
                                               WeightTile tile, Streams streams,
                                               Value* values) noexcept {
  const unsigned bits = weight.shape.bits;
  std::uint8_t codes[kStripLength];
  for (std::size_t row = 0; row < tile.bottom - tile.top; ++row) {
    for (std::size_t origin = tile.left - tile.left % 8; origin < tile.right;
         origin += kStripLength) {
      const WeightTile strip{tile.top + row, tile.top + row + 1, Max(origin, tile.left),
                             Min(origin + kStripLength, tile.right)};
      UnpackStream(streams.bytes + row * streams.stride + (origin - streams.origin) / 8 * bits,
                   bits, strip.right - origin, codes);
      Value* target = values + row * weight.shape.columns + (strip.left - tile.left);
      if (weight.tensors.groups.size() != 0) {
        DecodeShuffled(weight.tensors.groups, rules, strip, codes, target);
      } else {
        DecodeGroups(weight, IntegerReader<std::uint8_t, kExtra>{}, rules, strip,
                     {codes, 0, origin}, target);
      }
    }
  }
}

/// Stands for DecodeUnpacked in place of a reader.
template <Extra kItsExtra>
struct Unpacker {
  static constexpr Extra kExtra = kItsExtra;
};

template <class Reader, class Value>
QUANTMATH_DETAIL_OWN_FRAME void DecodeBy(const Reader& reader, const StoredWeight& weight,
                                         WeightTile all, Value* values) noexcept {
  const CheckpointShape& shape = weight.shape;
  const bool is_shuffled = weight.tensors.groups.size() != 0;
  RuleTile rules(weight);
  ForEachTile(weight, all, [&](WeightTile tile, Streams streams) {
    const std::size_t first = is_shuffled ? 0 : tile.left / shape.group_size;
    const std::size_t last =
        is_shuffled ? shape.groups : DivideRoundingUp(tile.right, shape.group_size);
    rules.ForEachPart(tile, first, last, [&] {
      WeightTile part{rules.top, rules.bottom, tile.left, tile.right};
      if (rules.first != first && !is_shuffled) part.left = rules.first * shape.group_size;
      if (rules.last != last && !is_shuffled) part.right = rules.last * shape.group_size;
      const Streams own{streams.bytes + (part.top - tile.top) * streams.stride, streams.stride,
                        streams.origin};
      Value* target = values + (part.top - all.top) * shape.columns + (part.left - all.left);
      if (!rules.are_finite && !is_shuffled) return plain::DecodeWeight(weight, part, target);
      if constexpr (std::is_same_v<Reader, Unpacker<Reader::kExtra>>) {
        DecodeUnpacked<Reader::kExtra>(weight, rules, part, own, target);
      } else {
        DecodeGroups(weight, reader, rules, part, own, target);
      }
    });
  });
}

template <Extra kExtra, class Value>
void DecodeIntegers(const StoredWeight& weight, WeightTile all, Value* values) noexcept {
  if (weight.tensors.groups.size() == 0) {
    if (weight.shape.bits == 4)
      return DecodeBy(IntegerReader<UInt4x2, kExtra>{}, weight, all, values);
    if (weight.shape.bits == 8)
      return DecodeBy(IntegerReader<std::uint8_t, kExtra>{}, weight, all, values);
  }
  DecodeBy(Unpacker<kExtra>{}, weight, all, values);
}

/// Codes that stand for the entries of a table. Those of 8 bits, or with an offset, are only nested
/// scales, and so are few.
template <class Value>
QUANTMATH_DETAIL_OWN_FRAME void DecodeByTable(const StoredWeight& weight, WeightTile all,
                                              Value* values) noexcept {
  std::uint32_t levels[16];
  bool is_usual = weight.shape.bits == 4 && weight.tensors.offsets.size() == 0;
  for (unsigned code = 0; code < 16; ++code) {
    levels[code] = BitsOf(weight.LevelOf(code));
    is_usual = is_usual && IsFinite(FloatFromBits(levels[code]));
  }
  if (!is_usual) return plain::DecodeWeight(weight, all, values);
  const SlotOrder order = weight.shape.format.codes.order;
  if (weight.shape.group_size == 16)
    return DecodeBy(TableReader<16>(levels, order), weight, all, values);
  DecodeBy(TableReader<kShortChunk>(levels, order), weight, all, values);
}

template <class Value>
void DecodeStreams(const StoredWeight& weight, WeightTile all, Value* values) noexcept {
  const Levels levels = weight.shape.format.levels;
  if (levels == Levels::Fp4 || levels == Levels::Table) return DecodeByTable(weight, all, values);
  if (levels == Levels::Fp8) {
    return VisitType(weight.tensors.codes.Type(), [&](auto code) {
      using Code = decltype(code);
      if constexpr (kIsOneOf<Code, Float8E4M3, Float8E5M2, Float8E4M3Fnuz, Float8E5M2Fnuz>)
        DecodeBy(Fp8Reader<Code>{}, weight, all, values);
    });
  }
  if (weight.shape.HasZeroPoints()) return DecodeIntegers<Extra::ZeroPoints>(weight, all, values);
  DecodeIntegers<Extra::Offsets>(weight, all, values);
}

template <class Value>
void DecodeWeight(const StoredWeight& weight, WeightTile all, Value* values) noexcept {
  if constexpr (!kIsa.flushes_subnormals) {
    if (HasStreams(weight)) return DecodeStreams(weight, all, values);
  }
  plain::DecodeWeight(weight, all, values);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
