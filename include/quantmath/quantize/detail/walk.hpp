// Cuts a tensor into the tiles that kernels take, each with its scales and zero points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "quantmath/quantize/detail/dequantize_loops.hpp"
#include "quantmath/quantize/detail/param_args.hpp"
#include "quantmath/quantize/detail/quantize_columns.hpp"
#include "quantmath/quantize/detail/quantize_paths.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Gives scales and zero points as the floats and int32_t that kernels take. Those that are stored
/// so are used in place; of others it keeps a strip, widened or repeated.
class ParamWindow {
 public:
  /// Requires `count` valid parameters, or one that serves all.
  ParamWindow(TensorParams stored, std::size_t count) noexcept : stored_(stored), count_(count) {
    const bool in_place = IsInPlace(stored.scales) &&
                          (stored.zero_points.array.empty() || IsInPlace(stored.zero_points));
    most_ = in_place ? count : kStripLength;
  }

  /// How many parameters can be fetched at once.
  [[nodiscard]] std::size_t Most() const noexcept { return most_; }

  /// They are valid until the next call.
  ParamArrays Fetch(std::size_t first, std::size_t count) noexcept {
    if (first < begin_ || first + count > end_) MoveTo(first);
    return arrays_.From(first - begin_);
  }

 private:
  template <class Wide>
  [[nodiscard]] bool IsInPlace(const Source<Wide>& source) const noexcept {
    return source.direct != nullptr && source.array.size() == count_;
  }

  void MoveTo(std::size_t first) noexcept {
    begin_ = first;
    end_ = Min(first + most_, count_);
    arrays_ = {View(stored_.scales, scales_), stored_.zero_points.array.empty()
                                                  ? nullptr
                                                  : View(stored_.zero_points, zero_points_)};
  }

  template <class Wide>
  const Wide* View(const Source<Wide>& source, Wide* room) const noexcept {
    if (!IsShared(source.array) || IsInPlace(source))
      return source.Read(begin_, end_ - begin_, room);
    const Wide one = LoadNumber(source.Read(0, 1, room));
    for (std::size_t i = 0; i < end_ - begin_; ++i) room[i] = one;
    return room;
  }

  TensorParams stored_;
  std::size_t count_, most_;
  std::size_t begin_ = 0, end_ = 0;
  ParamArrays arrays_{};
  float scales_[kStripLength];
  std::int32_t zero_points_[kStripLength];
};

/// A multiple of this many elements starts on a whole byte, however they are packed.
inline constexpr std::size_t kWholeBytes = 8;

/// Every layout is a sequence of bands of equal rows. The rows of a band share their parameters,
/// and along a row the parameter index steps once every `run` elements.
///
///                               row             run      band
///   per axis                    a slice         inner    the whole tensor
///   blocked on the last axis    the last axis   block    one row
///   blocked on another axis     inner           1        `block` rows, or the last of a slice
struct Bands {
  std::size_t width, run;
  std::size_t per_band, per_slice;  ///< How many rows. Each slice starts a new band.
};

constexpr Bands BandsOf(Layout layout) noexcept {
  const std::size_t count = layout.Count();
  if (layout.ParamCount() == 1) return {count, count, 1, 1};
  if (layout.block == 0)
    return {layout.length * layout.inner, layout.inner, layout.outer, layout.outer};
  if (layout.inner > 1) return {layout.inner, 1, Min(layout.block, layout.length), layout.length};
  // Rows of whole blocks are as good as one long row.
  const std::size_t block = Min(layout.block, layout.length);
  return {layout.length % block == 0 ? count : layout.length, block, 1, 1};
}

/// Gives the tiles of a tensor. A tile is valid until the next is asked for. Codes that share a
/// byte come in rising order.
class Walk {
 public:
  enum class Tiles { Large, Strips };  ///< A strip is one row of at most kStripLength elements.

  Walk(Layout layout, TensorParams params, Tiles tiles = Tiles::Large) noexcept
      : window_(params, params.IsUniform() ? 1 : layout.ParamCount()),
        count_(layout.Count()),
        in_strips_(tiles == Tiles::Strips) {
    if (count_ == 0) return;
    bands_ = BandsOf(params.IsUniform() ? Layout{1, 1, count_, 0} : layout);
    params_per_row_ = DivideRoundingUp(bands_.width, bands_.run);
    widest_ = Min(params_per_row_, window_.Most()) * bands_.run;
    if (in_strips_)
      widest_ = Min(widest_, bands_.run > kStripLength ? kStripLength
                                                       : kStripLength - kStripLength % bands_.run);
    // Cutting down a band would write the start of a row before the end of the last, in one byte.
    by_rows_ = in_strips_ || (widest_ < bands_.width && bands_.width % kWholeBytes != 0);
  }

  [[nodiscard]] bool IsDone() const noexcept { return next_ == count_; }

  TensorTile Next() noexcept {
    if (next_ == band_end_) StartBand();
    if (KernelsAccept()) return TakeColumns();
    const bool tall = !in_strips_ && bands_.width <= kJoinedWidth &&
                      bands_.per_band * bands_.width > kJoinedWidth;
    if (tall) return TakeJoinedRows();
    return bands_.run == 1 && !in_strips_ ? TakeColumns()
                                          : TakeExpanded(Min(kJoinedWidth, count_ - next_));
  }

 private:
  /// Whether runs are long enough for a kernel to take one by one, or rows wide enough for its
  /// columns.
  [[nodiscard]] bool KernelsAccept() const noexcept {
    if constexpr (kernels::kLeastRun == 0) return true;
    return bands_.run == 1 ? bands_.width >= 4 * kernels::kLeastRun
                           : bands_.run >= kernels::kLeastRun;
  }

  void StartBand() noexcept {
    if (next_ != 0) first_param_ += params_per_row_;
    if (left_in_slice_ == 0) left_in_slice_ = bands_.per_slice;
    band_rows_ = Min(bands_.per_band, left_in_slice_);
    left_in_slice_ -= band_rows_;
    band_end_ = next_ + band_rows_ * bands_.width;
  }

  /// As many columns as can be, usually all: of the whole band, or else of one row.
  TensorTile TakeColumns() noexcept {
    std::size_t width = Min(widest_, bands_.width - place_.column);
    if (widest_ < bands_.run) width = Min(width, bands_.run - place_.in_run);
    const std::size_t rows = by_rows_ ? 1 : band_rows_;
    const ParamArrays params =
        window_.Fetch(first_param_ + place_.run_index, DivideRoundingUp(width, bands_.run));
    const TensorTile tile{next_, rows, width, bands_.width, bands_.run, params};

    next_ += width;
    if (const std::size_t column = place_.column + width; column < bands_.width) {
      place_ = {column, column / bands_.run, column % bands_.run};
    } else {
      next_ += (rows - 1) * bands_.width;
      place_ = {};
    }
    return tile;
  }

  /// Fast path for narrow rows: a few are joined into one wide row, whose parameters then serve as
  /// much of the band as they can. For rows of 3 it is 13 times as fast on AVX2.
  TensorTile TakeJoinedRows() noexcept {
    const std::size_t left = band_end_ - next_;
    if (left <= kJoinedWidth) return TakeExpanded(left);
    TensorTile tile = TakeExpanded(RowsToJoin(left / bands_.width, bands_.width) * bands_.width);
    tile.rows = left / tile.width;
    next_ = tile.begin + tile.rows * tile.width;
    return tile;
  }

  /// Fast path for short runs: the next `count` elements become one row, with a copy of its
  /// parameters for each. For runs of 9, quantize is then 2.0 times as fast on AVX2, and dequantize
  /// 1.35 times.
  TensorTile TakeExpanded(std::size_t count) noexcept {
    const std::size_t begin = next_;
    bool has_zero_points = false;
    for (std::size_t done = 0; done < count;) {
      if (next_ == band_end_) StartBand();
      const std::size_t width = Min(count - done, bands_.width - place_.column);
      const ParamArrays params = window_.Fetch(first_param_ + place_.run_index,
                                               Min(width, params_per_row_ - place_.run_index));
      Repeat(params.scales, width, scales_ + done);
      if (params.zero_points != nullptr) Repeat(params.zero_points, width, zero_points_ + done);
      has_zero_points = params.zero_points != nullptr;
      done += width;
      next_ += width;
      const std::size_t column = place_.column + width;
      place_ =
          column < bands_.width ? Place{column, column / bands_.run, column % bands_.run} : Place{};
    }
    return OneRow(begin, next_, {scales_, has_zero_points ? zero_points_ : nullptr});
  }

  /// Writes the parameter of each of `width` elements from place_ on. A fill of a fixed length is
  /// faster than an exact one, and what it writes too much the next overwrites.
  template <class Number>
  void Repeat(const Number* params, std::size_t width, Number* target) const noexcept {
    const auto in_bursts = [=, run = bands_.run, first = bands_.run - place_.in_run](auto burst) {
      for (std::size_t i = 0, length = first, index = 0; i < width;
           i += length, length = run, ++index) {
        const Number number = LoadNumber(params + index);
        for (std::size_t copy = 0; copy < burst; ++copy) target[i + copy] = number;
      }
    };
    if (bands_.run == 1) {
      std::memcpy(target, params, width * sizeof(Number));
    } else if (bands_.run <= 4) {
      in_bursts(std::integral_constant<std::size_t, 4>{});
    } else {
      in_bursts(std::integral_constant<std::size_t, kernels::kLeastRun>{});
    }
  }

  /// Where in its row an element is.
  struct Place {
    std::size_t column, run_index, in_run;
  };

  ParamWindow window_;
  std::size_t count_;
  bool in_strips_, by_rows_ = false;
  Bands bands_{};
  std::size_t params_per_row_ = 0;
  std::size_t widest_ = 0;  ///< Of a tile: whole runs, or less than one.

  std::size_t next_ = 0;  ///< Where the next tile begins.
  Place place_{};
  std::size_t band_rows_ = 0, band_end_ = 0, first_param_ = 0, left_in_slice_ = 0;

  static constexpr std::size_t kRoom =
      kernels::kLeastRun == 0 ? 1 : kJoinedWidth + kernels::kLeastRun;
  float scales_[kRoom];
  std::int32_t zero_points_[kRoom];
};

// These pick the kernel for a tile. Their codes are void*, so that one function pointer fits all
// code types.

template <class Convention, class Value, class Code>
void QuantizeTile(const Value* values, void* codes, const TensorTile& tile,
                  Limits limits) noexcept {
  auto* typed = static_cast<Code*>(codes);
  if (tile.run == 1) return kernels::QuantizeColumns<Convention>(values, typed, tile, limits);
  kernels::QuantizeRuns<Convention>(values, typed, tile, limits);
}

template <class Code, class Value>
void DequantizeTile(const void* codes, Value* values, const TensorTile& tile) noexcept {
  const auto* typed = static_cast<const Code*>(codes);
  if (tile.run == 1) return kernels::DequantizeColumns(typed, values, tile);
  kernels::DequantizeRuns(typed, values, tile);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
