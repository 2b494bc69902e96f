// What the definitions of all block formats ask of a block's values. Comparisons are on the bits,
// so that no flag changes which of two zeros comes first, or what NaN does.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/core/unflushed.hpp"
#include "quantmath/elements/floats.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

constexpr float Negated(float x) noexcept {
  return FloatFromBits(BitsOf(x) ^ Format<float>::kSign);
}
constexpr float Absolute(float x) noexcept { return FloatFromBits(MagnitudeBits(x)); }

/// The first value of the greatest magnitude, or +0. NaN is greater than any.
template <class Value>
float Peak(const Value* values, std::size_t count) noexcept {
  std::uint32_t peak = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t bits = BitsOf(Element<Value>::Read(values, i));
    if ((bits & INT32_MAX) > (peak & INT32_MAX)) peak = bits;
  }
  return FloatFromBits(peak);
}

inline bool AreAllZero(const void* bytes, std::size_t count) noexcept {
  std::uint8_t any = 0;
  for (std::size_t i = 0; i < count; ++i) any |= static_cast<const std::uint8_t*>(bytes)[i];
  return any == 0;
}

/// A block's values with NaN as 0, and an infinity as the greatest finite magnitude, with its sign.
template <class Value>
class FiniteValues {
 public:
  FiniteValues(const Value* values, std::size_t count, std::size_t stride = 1) noexcept
      : values_(values), stride_(stride) {
    for (std::size_t i = 0; i < count; ++i) {
      const float value = Element<Value>::Read(values, i * stride);
      if (IsFinite(value)) {
        max_abs_ = Max(max_abs_, MagnitudeBits(value));
      } else {
        all_finite_ = false;
      }
    }
  }

  float operator[](std::size_t i) const noexcept {
    const float value = Element<Value>::Read(values_, i * stride_);
    if (IsFinite(value)) return value;
    return FloatFromBits(IsNaN(value) ? 0 : max_abs_ | (BitsOf(value) & Format<float>::kSign));
  }
  [[nodiscard]] float MaxAbs() const noexcept { return FloatFromBits(max_abs_); }
  [[nodiscard]] bool WereAllFinite() const noexcept { return all_finite_; }

 private:
  const Value* values_;
  std::size_t stride_;
  std::uint32_t max_abs_ = 0;
  bool all_finite_ = true;
};

/// The first least and the first greatest of some finite values.
template <class Values>
Range FirstExtremes(const Values& x, std::size_t count) noexcept {
  Range range{x[0], x[0]};
  for (std::size_t i = 1; i < count; ++i) {
    const float value = x[i];
    if (IsLess(value, range.min)) range.min = value;
    if (IsLess(range.max, value)) range.max = value;
  }
  return range;
}

/// high - low, or the largest float if that overflows.
inline float Width(float low, float high) noexcept {
  const float width = Difference(high, low);
  return IsFinite(width) ? Absolute(width) : 0x1.FFFFFEp127f;
}

/// steps / length, with no exception for a length of 0. Requires |steps| >= 4, so that any length
/// below the normal floats gives infinity.
inline float StepsPerUnit(float steps, float length) noexcept {
  if (MagnitudeBits(length) >= Format<float>::kLeadingOne) return Quotient(steps, length);
  return FloatFromBits(Format<float>::kInfinity |
                       ((BitsOf(steps) ^ BitsOf(length)) & Format<float>::kSign));
}

/// A block's scale, and the reciprocal by which its values are multiplied; that of 0 is 0.
struct BlockScale {
  float scale, reciprocal;
  bool is_too_small;  ///< The reciprocal would overflow, so both are those of a block of zeros.
};

inline BlockScale ScaleFor(float length, float steps) noexcept {
  const float scale = UnflushedQuotient(length, steps);
  const float reciprocal = IsZero(scale) ? 0 : UnflushedQuotient(1.0f, scale);
  if (IsFinite(reciprocal)) return {scale, reciprocal, false};
  return {Quotient(0.0f, steps), 0, true};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
