// NumPy's broadcasting of two arrays, as calls to a loop that takes arrays of one length.
//
// The last axes of the output make a plane of rows and columns, in which an input is whole, or one
// row, or one column. A row or column is repeated into a strip on the stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "quantmath/arrays/layout.hpp"
#include "quantmath/operators/detail/binary_loops.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Two shapes, with their last axes aligned. Axes are counted from there.
class Broadcast {
 public:
  /// Checks that they broadcast.
  template <class Check>
  Broadcast(Check& check, const ShapeArg& a, const ShapeArg& b)
      : a_(a),
        b_(b),
        counts_{LayoutAround(check, a, 0, "a_shape").Count(),
                LayoutAround(check, b, 0, "b_shape").Count()} {
    if (!a.CheckReadable(check) || !b.CheckReadable(check)) return;
    std::uint64_t room = PTRDIFF_MAX;
    for (std::size_t axis = 0; axis < Rank(); ++axis) {
      const Extents extents = At(axis);
      check(extents.a == extents.b || extents.a == 1 || extents.b == 1, ErrorCode::BadShape,
            "a_shape ", a, " and b_shape ", b, " do not broadcast: ", extents.a, " meets ",
            extents.b, ", but they must be equal, or one of them 1");
      check(extents.Out() <= room, ErrorCode::BadShape, "a_shape ", a, " and b_shape ", b,
            " broadcast to a shape whose product overflows");
      room /= Max<std::size_t>(extents.Out(), 1);
      count_ *= extents.Out();
    }
  }

  /// The sizes of both inputs along one axis, or along several that are merged.
  struct Extents {
    [[nodiscard]] std::size_t Out() const noexcept { return a == 1 ? b : a; }
    std::size_t a, b;
  };

  /// The elements of each input.
  [[nodiscard]] Extents Counts() const noexcept { return counts_; }
  /// The elements of the output.
  [[nodiscard]] std::size_t Count() const noexcept { return count_; }
  [[nodiscard]] std::size_t Rank() const noexcept { return Max(a_.Rank(), b_.Rank()); }
  [[nodiscard]] Extents At(std::size_t axis) const noexcept {
    return {SizeAt(a_, axis), SizeAt(b_, axis)};
  }

  /// Merges the axes from `axis` on for as long as the same input, if any, is repeated along them,
  /// and moves `axis` past those.
  Extents Merge(std::size_t& axis) const noexcept {
    Extents merged{1, 1};
    for (; axis < Rank(); ++axis) {
      const Extents next = At(axis);
      const bool is_alike = (next.a == 1) == (merged.a == 1) && (next.b == 1) == (merged.b == 1);
      if (!is_alike && merged.Out() != 1 && next.Out() != 1) break;
      merged = {merged.a * next.a, merged.b * next.b};
    }
    return merged;
  }

  /// Whether `a` has length 1 along the last axis of the output that is longer, or there is none.
  [[nodiscard]] bool RepeatsFirstAlongRows() const noexcept {
    std::size_t axis = 0;
    return Merge(axis).a == 1;
  }

  /// Which of each input's planes serves this plane of the output. Planes end before `axis`.
  [[nodiscard]] Extents PlanesFor(std::size_t plane, std::size_t axis) const noexcept {
    Extents planes{0, 0};
    for (Extents strides{1, 1}; plane != 0; ++axis) {
      const Extents extents = At(axis);
      const std::size_t index = plane % extents.Out();
      planes = {planes.a + (extents.a == 1 ? 0 : index * strides.a),
                planes.b + (extents.b == 1 ? 0 : index * strides.b)};
      strides = {strides.a * extents.a, strides.b * extents.b};
      plane /= extents.Out();
    }
    return planes;
  }

 private:
  static std::size_t SizeAt(const ShapeArg& shape, std::size_t axis) noexcept {
    return axis < shape.Rank() ? static_cast<std::size_t>(shape[shape.Rank() - 1 - axis].magnitude)
                               : 1;
  }

  const ShapeArg& a_;
  const ShapeArg& b_;
  Extents counts_;
  std::size_t count_ = 1;
};

namespace plain {

/// How many codes RepeatEach may write too many.
inline constexpr std::size_t kRepeatSlack = 0;

/// Writes each of `count` codes `times` times.
template <class Code>
void RepeatEach(const Code* codes, std::size_t count, std::size_t times, Code* out) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t copy = 0; copy < times; ++copy) *out++ = codes[i];
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

inline constexpr std::size_t kRepeatSlack = sizeof(U8);

/// Fast path that stores whole registers. With it, ADD of a column to 32 columns is 5.7 times as
/// fast on AVX2 as with the plain loop.
///
/// A code's last register overlaps the one before. If it is the only one, the next code overwrites
/// what it writes too much.
template <class Code>
QUANTMATH_DETAIL_KERNEL void RepeatEach(const Code* codes, std::size_t count, std::size_t times,
                                        Code* out) noexcept {
  using Lanes = std::conditional_t<sizeof(Code) == 1, U8, U16>;
  constexpr std::size_t kCodes = sizeof(Lanes) / sizeof(Code);
  const std::size_t last = Max(times, kCodes) - kCodes;
  const auto fill = [=](std::size_t first, std::size_t second) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      const Lanes lanes = Lanes{} + static_cast<std::make_unsigned_t<Code>>(codes[i]);
      StoreFirst<sizeof(Lanes)>(out + i * times + first, lanes);
      if (second != first) StoreFirst<sizeof(Lanes)>(out + i * times + second, lanes);
    }
  };
  if (last == 0) return fill(0, 0);
  for (std::size_t copy = 0; copy < times; copy += 2 * kCodes)
    fill(Min(copy, last), Min(copy + kCodes, last));
}

}  // namespace vectors
#endif

/// Long runs repay the set-up of a vector kernel. The plain ones have none, and often little stack.
inline constexpr std::size_t kRepeatedBytes = kernels::kLeastRun == 0 ? 128 : 1536;

/// A tile of a plane that is contiguous in the output: whole rows, or some columns of one row.
struct OutputTile {
  std::size_t row, column, height, width;
};

/// One input, whose planes have `rows` and `columns` that are the output's, or else 1.
template <class Code>
class RepeatedInput {
 public:
  static constexpr std::size_t kCapacity = kRepeatedBytes / sizeof(Code);

  RepeatedInput(const Code* codes, std::size_t rows, std::size_t columns) noexcept
      : codes_(codes), rows_(rows), columns_(columns) {}

  /// The codes that meet a tile of up to kCapacity. Of the tiles that start at one code, the
  /// largest must come first, since the strip is kept for the others.
  const Code* Read(std::size_t plane, OutputTile tile) noexcept {
    const Code* source = codes_ + (plane * rows_ + (rows_ == 1 ? 0 : tile.row)) * columns_ +
                         (columns_ == 1 ? 0 : tile.column);
    if (columns_ > 1 && (rows_ > 1 || tile.height == 1)) return source;
    if (source == repeated_) return strip_;
    repeated_ = source;
    if (columns_ == 1) {
      kernels::RepeatEach(source, tile.height, tile.width, strip_);
    } else {
      std::memcpy(strip_, source, tile.width * sizeof(Code));
      for (std::size_t done = tile.width, all = tile.height * tile.width; done < all; done *= 2)
        std::memcpy(strip_ + done, strip_, Min(done, all - done) * sizeof(Code));
    }
    return strip_;
  }

 private:
  const Code* codes_;
  std::size_t rows_, columns_;
  const Code* repeated_ = nullptr;
  Code strip_[kCapacity + kernels::kRepeatSlack];
};

/// Fast path for small planes, which would not repay a call each. A run takes in further axes, up
/// to 256 elements, and each input is gathered by a table of its offsets. For {n, 2, 2} and {n, 1,
/// 2} it is 22 times as fast on AVX2.
template <class Code, class Combiner>
QUANTMATH_DETAIL_KERNEL void ForEachGatheredRun(const Broadcast& shapes, const Code* a,
                                                const Code* b, Code* out,
                                                Combiner& combine) noexcept {
  constexpr std::size_t kMost = Min<std::size_t>(256, kRepeatedBytes / 2);
  std::uint8_t a_offsets[kMost] = {};
  std::uint8_t b_offsets[kMost] = {};
  // A run has all of the inner axes, and up to `steps` indices of the next one.
  std::size_t axis = 0;
  std::size_t inner = 1;
  std::size_t steps = 1;
  Broadcast::Extents strides{1, 1};
  Broadcast::Extents next{1, 1};
  while (steps == next.Out() && axis < shapes.Rank()) {
    inner *= steps;
    strides = {strides.a * next.a, strides.b * next.b};
    next = shapes.Merge(axis);
    steps = Min(next.Out(), kMost / inner);
    for (std::size_t i = inner; i < inner * steps; ++i) {
      a_offsets[i] =
          static_cast<std::uint8_t>(a_offsets[i - inner] + (next.a == 1 ? 0 : strides.a));
      b_offsets[i] =
          static_cast<std::uint8_t>(b_offsets[i - inner] + (next.b == 1 ? 0 : strides.b));
    }
  }
  // An input that has all of those axes needs no gathering.
  const auto read = [&](const Code* codes, std::size_t size, const std::uint8_t* offsets,
                        std::size_t count, Code* room) {
    if (size == inner * next.Out()) return codes;
    for (std::size_t i = 0; i < count; ++i) room[i] = codes[offsets[i]];
    return static_cast<const Code*>(room);
  };
  const Broadcast::Extents sizes{strides.a * next.a, strides.b * next.b};
  Code a_room[kMost];
  Code b_room[kMost];
  for (std::size_t plane = 0; plane < shapes.Count() / (inner * next.Out()); ++plane) {
    const Broadcast::Extents planes = shapes.PlanesFor(plane, axis);
    for (std::size_t index = 0; index < next.Out(); index += steps) {
      const std::size_t count = inner * Min(steps, next.Out() - index);
      const Code* from_a = a + planes.a * sizes.a + (next.a == 1 ? 0 : index * strides.a);
      const Code* from_b = b + planes.b * sizes.b + (next.b == 1 ? 0 : index * strides.b);
      combine(read(from_a, sizes.a, a_offsets, count, a_room),
              read(from_b, sizes.b, b_offsets, count, b_room), out, count);
      out += count;
    }
  }
}

/// Calls combine(a, b, out, count) on runs that cover the output.
template <class Code, class Combiner>
void ForEachRun(const Broadcast& shapes, const Code* a, const Code* b, Code* out,
                Combiner combine) noexcept {
  if (shapes.Count() == 0) return;
  std::size_t axis = 0;
  const Broadcast::Extents columns = shapes.Merge(axis);
  const Broadcast::Extents rows = shapes.Merge(axis);
  constexpr std::size_t kSmallPlane = Min<std::size_t>(128, kRepeatedBytes / 4);
  if (axis < shapes.Rank() && rows.Out() * columns.Out() <= kSmallPlane)
    return ForEachGatheredRun(shapes, a, b, out, combine);
  RepeatedInput<Code> a_input(a, rows.a, columns.a);
  RepeatedInput<Code> b_input(b, rows.b, columns.b);
  const std::size_t width = Min(columns.Out(), RepeatedInput<Code>::kCapacity);
  // Fast path for short rows: as many as fit the strip are one run. For ADD on 32 columns on AVX2
  // that is 3.3 times as fast as a run for each row if b is a row, and 5.3 times if it is a column.
  const std::size_t height = RepeatedInput<Code>::kCapacity / width;
  for (std::size_t plane = 0; plane < shapes.Count() / (rows.Out() * columns.Out()); ++plane) {
    const Broadcast::Extents planes = shapes.PlanesFor(plane, axis);
    for (std::size_t row = 0; row < rows.Out(); row += height) {
      for (std::size_t column = 0; column < columns.Out(); column += width) {
        const OutputTile tile{row, column, Min(height, rows.Out() - row),
                              Min(width, columns.Out() - column)};
        combine(a_input.Read(planes.a, tile), b_input.Read(planes.b, tile), out,
                tile.height * tile.width);
        out += tile.height * tile.width;
      }
    }
  }
}

/// The output may replace an input only if that is not repeated.
template <class Code>
void EnforceReplacedOrApart(const char* name, View<const Code> input, View<Code> out) {
  if (input.size() == out.size()) {
    EnforceElementwise(name, input, "out", out);
  } else {
    EnforceApart(name, input, "out", out);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
