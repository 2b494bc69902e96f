// A tensor's scales and zero points as the floats and int32_t that kernels take.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/param_args.hpp"
#include "quantmath/quantize/detail/piece.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Parameters that are stored so are used in place. Of others it keeps a few, widened or repeated.
class ParamWindow {
 public:
  /// Requires `count` valid parameters, or one that serves all.
  ParamWindow(TensorParams stored, std::size_t count) noexcept : stored_(stored), count_(count) {
    const bool in_place = IsInPlace(stored.scales) &&
                          (stored.zero_points.array.empty() || IsInPlace(stored.zero_points));
    most_ = in_place ? count : kStrip;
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
  float scales_[kStrip];
  std::int32_t zero_points_[kStrip];
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
