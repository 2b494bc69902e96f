// Cuts a tensor into the pieces that kernels take, each with its scales and zero points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "quantmath/quantize/detail/dequantize_loops.hpp"
#include "quantmath/quantize/detail/param_window.hpp"
#include "quantmath/quantize/detail/quantize_loops.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// A multiple of this many elements starts on a whole byte, however they are packed.
inline constexpr std::size_t kWholeBytes = 8;

/// Every layout is a sequence of bands of equal lines. The lines of a band share their parameters,
/// and along a line the parameter index steps once every `run` elements.
///
///                               line      run      band
///   per axis                    a slice   inner    the whole tensor
///   blocked on the last axis    a row     block    one line
///   blocked on another axis     inner     1        `block` lines, or the fewer that end a slice
struct Lines {
  std::size_t width, run;
  std::size_t per_band, per_slice;  ///< How many lines. Each slice starts a new band.
};

constexpr Lines LinesOf(Layout layout) noexcept {
  const std::size_t count = layout.Count();
  if (layout.ParamCount() == 1) return {count, count, 1, 1};
  if (layout.block == 0)
    return {layout.length * layout.inner, layout.inner, layout.outer, layout.outer};
  if (layout.inner > 1) return {layout.inner, 1, Min(layout.block, layout.length), layout.length};
  // Rows of whole blocks are as good as one long row.
  const std::size_t block = Min(layout.block, layout.length);
  return {layout.length % block == 0 ? count : layout.length, block, 1, 1};
}

/// Gives the pieces of a tensor. A piece is valid until the next is asked for. Codes that share a
/// byte come in rising order.
class Walk {
 public:
  enum class Pieces { Large, Strips };  ///< A strip is one row of at most kStrip elements.

  Walk(Layout layout, TensorParams params, Pieces pieces = Pieces::Large) noexcept
      : window_(params, params.IsUniform() ? 1 : layout.ParamCount()),
        count_(layout.Count()),
        in_strips_(pieces == Pieces::Strips) {
    if (count_ == 0) return;
    lines_ = LinesOf(params.IsUniform() ? Layout{1, 1, count_, 0} : layout);
    params_per_line_ = DivideRoundingUp(lines_.width, lines_.run);
    widest_ = Min(params_per_line_, window_.Most()) * lines_.run;
    if (in_strips_)
      widest_ = Min(widest_, lines_.run > kStrip ? kStrip : kStrip - kStrip % lines_.run);
    // Cutting down a band would write the start of a line before the end of the last, in one byte.
    by_lines_ = in_strips_ || (widest_ < lines_.width && lines_.width % kWholeBytes != 0);
  }

  [[nodiscard]] bool IsDone() const noexcept { return next_ == count_; }

  Piece Next() noexcept {
    if (next_ == band_end_) StartBand();
    if (KernelsAccept()) return TakeColumns();
    const bool tall = !in_strips_ && lines_.width <= kJoinedWidth &&
                      lines_.per_band * lines_.width > kJoinedWidth;
    if (tall) return TakeJoinedLines();
    return lines_.run == 1 && !in_strips_ ? TakeColumns()
                                          : SpellOut(Min(kJoinedWidth, count_ - next_));
  }

 private:
  /// Whether runs are long enough for a kernel to take one by one, or lines to take as rows.
  [[nodiscard]] bool KernelsAccept() const noexcept {
    if constexpr (kernels::kLeastRun == 0) return true;
    return lines_.run == 1 ? lines_.width >= 4 * kernels::kLeastRun
                           : lines_.run >= kernels::kLeastRun;
  }

  void StartBand() noexcept {
    if (next_ != 0) first_param_ += params_per_line_;
    if (left_in_slice_ == 0) left_in_slice_ = lines_.per_slice;
    band_lines_ = Min(lines_.per_band, left_in_slice_);
    left_in_slice_ -= band_lines_;
    band_end_ = next_ + band_lines_ * lines_.width;
  }

  /// As many columns as can be, usually all: of the whole band, or else of one line.
  Piece TakeColumns() noexcept {
    std::size_t width = Min(widest_, lines_.width - place_.column);
    if (widest_ < lines_.run) width = Min(width, lines_.run - place_.in_run);
    const std::size_t rows = by_lines_ ? 1 : band_lines_;
    const ParamArrays params =
        window_.Fetch(first_param_ + place_.run_index, DivideRoundingUp(width, lines_.run));
    const Piece piece{next_, rows, width, lines_.width, lines_.run, params};

    next_ += width;
    if (const std::size_t column = place_.column + width; column < lines_.width) {
      place_ = {column, column / lines_.run, column % lines_.run};
    } else {
      next_ += (rows - 1) * lines_.width;
      place_ = {};
    }
    return piece;
  }

  /// Spells out a few whole lines, which then serve as the columns of as much of the band as they
  /// can.
  Piece TakeJoinedLines() noexcept {
    const std::size_t left = band_end_ - next_;
    if (left <= kJoinedWidth) return SpellOut(left);
    Piece piece = SpellOut(RowsToJoin(left / lines_.width, lines_.width) * lines_.width);
    piece.rows = left / piece.width;
    next_ = piece.begin + piece.rows * piece.width;
    return piece;
  }

  /// The next `count` elements as one row, with a copy of its parameters for each.
  Piece SpellOut(std::size_t count) noexcept {
    const std::size_t begin = next_;
    bool has_zero_points = false;
    for (std::size_t done = 0; done < count;) {
      if (next_ == band_end_) StartBand();
      const std::size_t width = Min(count - done, lines_.width - place_.column);
      const ParamArrays params = window_.Fetch(first_param_ + place_.run_index,
                                               Min(width, params_per_line_ - place_.run_index));
      Repeat(params.scales, width, scales_ + done);
      if (params.zero_points != nullptr) Repeat(params.zero_points, width, zero_points_ + done);
      has_zero_points = params.zero_points != nullptr;
      done += width;
      next_ += width;
      const std::size_t column = place_.column + width;
      place_ =
          column < lines_.width ? Place{column, column / lines_.run, column % lines_.run} : Place{};
    }
    return OneRow(begin, next_, {scales_, has_zero_points ? zero_points_ : nullptr});
  }

  /// Writes the parameter of each of `width` elements from place_ on. A fill of a fixed length is
  /// faster than an exact one, and what it writes too much the next overwrites.
  template <class Number>
  void Repeat(const Number* params, std::size_t width, Number* target) const noexcept {
    const auto in_bursts = [=, run = lines_.run, first = lines_.run - place_.in_run](auto burst) {
      for (std::size_t i = 0, length = first, index = 0; i < width;
           i += length, length = run, ++index) {
        const Number number = LoadNumber(params + index);
        for (std::size_t copy = 0; copy < burst; ++copy) target[i + copy] = number;
      }
    };
    if (lines_.run == 1) {
      std::memcpy(target, params, width * sizeof(Number));
    } else if (lines_.run <= 4) {
      in_bursts(std::integral_constant<std::size_t, 4>{});
    } else {
      in_bursts(std::integral_constant<std::size_t, kernels::kLeastRun>{});
    }
  }

  /// Where in its line an element is.
  struct Place {
    std::size_t column, run_index, in_run;
  };

  ParamWindow window_;
  std::size_t count_;
  bool in_strips_, by_lines_ = false;
  Lines lines_{};
  std::size_t params_per_line_ = 0;
  std::size_t widest_ = 0;  ///< Of a piece: whole runs, or less than one.

  std::size_t next_ = 0;  ///< Where the next piece begins.
  Place place_{};
  std::size_t band_lines_ = 0, band_end_ = 0, first_param_ = 0, left_in_slice_ = 0;

  static constexpr std::size_t kRoom =
      kernels::kLeastRun == 0 ? 1 : kJoinedWidth + kernels::kLeastRun;
  float scales_[kRoom];
  std::int32_t zero_points_[kRoom];
};

// These pick the kernel for a piece. Their codes are void*, so that one function pointer fits all
// code types.

template <class Convention, class Value, class Code>
void QuantizePiece(const Value* values, void* codes, const Piece& piece, Limits limits) noexcept {
  auto* typed = static_cast<Code*>(codes);
  piece.run == 1 ? kernels::QuantizeColumns<Convention>(values, typed, piece, limits)
                 : kernels::QuantizeRuns<Convention>(values, typed, piece, limits);
}

template <class Code, class Value>
void DequantizePiece(const void* codes, Value* values, const Piece& piece) noexcept {
  const auto* typed = static_cast<const Code*>(codes);
  piece.run == 1 ? kernels::DequantizeColumns(typed, values, piece)
                 : kernels::DequantizeRuns(typed, values, piece);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
