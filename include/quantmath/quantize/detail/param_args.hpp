// The scales and zero points of a tensor as files store them, and what makes them valid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "quantmath/arrays/detail/bulk_checks.hpp"
#include "quantmath/arrays/detail/strips.hpp"
#include "quantmath/arrays/layout.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Whether T can be a scale, for float, or a zero point.
template <class Wide, class T>
inline constexpr bool kIsParam =
    std::is_same_v<Wide, float> ? kIsValue<T> || kIsOneOf<T, Float8E4M3, Float8E8M0>
                                : kWidensTo<Wide, T>;

template <class Wide>
struct ParamArg : Source<Wide> {
  ParamArg() noexcept : ParamArg(Span<const Wide>()) {}
  ParamArg(std::initializer_list<Wide> list) noexcept : ParamArg(Span(list.begin(), list.size())) {}
  template <class T,
            std::enable_if_t<kIsParam<Wide, typename OwnType<T>::Type> && !kIsPacked<T>, int> = 0>
  ParamArg(const T& one) noexcept : ParamArg(Span(&one, 1)) {}

  template <class Array, IfArray<const Array> = 0>
  ParamArg(const Array& stored) noexcept : Source<Wide>(detail::SourceOf<Wide>(stored)) {
    using T = std::conditional_t<kIsAny<Array>, Wide, ElementOf<const Array>>;
    static_assert(!AssertArrays<T>() || kIsParam<Wide, T>,
                  "quantmath: use float scales, or Float16, BFloat16, Float8E4M3 or Float8E8M0 "
                  "ones, and zero points of a code type or int64_t");
    detail::VisitElement(stored, [&](auto element) {
      if (!kIsParam<Wide, decltype(element)>) this->unfit_type = detail::TypeNameOf(stored);
    });
  }
  template <class T, class Count>
  ParamArg(T* pointer, Count /*count*/) noexcept : ParamArg(pointer) {}  // It is refused there.
};

/// Whether the array is one element for the whole tensor. One packed byte could be meant for two
/// blocks, so a packed array never is.
inline bool IsShared(const Untyped& params) noexcept {
  return params.size() == 1 && params.bits >= 8;
}

struct TensorParams {
  /// Whether every element has the same parameters.
  [[nodiscard]] bool IsUniform() const noexcept {
    return IsShared(scales.array) && (zero_points.array.empty() || IsShared(zero_points.array));
  }

  const Source<float>& scales;
  const Source<std::int32_t>& zero_points;
};

/// PerAxisLayout, except that with uniform parameters the axis is ignored, as in ONNX.
template <class Check>
Layout PerAxisLayout(Check& check, const ShapeArg& shape, AxisArg axis, TensorParams params) {
  return params.IsUniform() ? LayoutAround(check, shape, shape.Rank())
                            : PerAxisLayout(check, shape, axis);
}

template <class Check>
bool CheckZeroPoints(Check& check, const Source<std::int32_t>& zero_points, std::size_t count,
                     Limits type) {
  bool valid = true;
  if (zero_points.array.bits == 64) {  // A strip would have narrowed them.
    const auto* start = static_cast<const char*>(zero_points.array.data());
    for (std::size_t i = 0; valid && i < count; ++i) {
      std::int64_t zero_point = 0;
      std::memcpy(&zero_point, start + i * sizeof(zero_point), sizeof(zero_point));
      valid = CheckWithin(check, ErrorCode::BadZeroPoint, Name("zero_points", i), zero_point, type);
    }
    return valid;
  }
  ForEachStrip(
      zero_points, count, [&](std::size_t first, const std::int32_t* strip, std::size_t size) {
        for (std::size_t i = 0; zero_points.is_narrow && valid && i < size; ++i) {
          valid = check(strip[i] == 0, ErrorCode::BadZeroPoint, Name("zero_points", first + i),
                        " is ", BitCast<float>(strip[i]), "; as a float it must be 0");
        }
        valid = valid && CheckAllWithin(check, ErrorCode::BadZeroPoint, "zero_points",
                                        Span(strip, size), type, first);
      });
  return valid;
}

enum class Access { Read, Write };

template <class Check>
bool CheckTensorParams(Check& check, Layout layout, TensorParams params, Limits type,
                       Access codes) {
  const Untyped& scales = params.scales.array;
  const Untyped& zero_points = params.zero_points.array;
  const std::size_t scale_count = IsShared(scales) ? 1 : layout.ParamCount();
  const std::size_t zero_point_count = zero_points.empty()     ? 0
                                       : IsShared(zero_points) ? 1
                                                               : layout.ParamCount();
  bool valid = check(params.scales.unfit_type == nullptr, ErrorCode::BadType, "scales",
                     " has type ", params.scales.unfit_type,
                     "; it must be Float32, Float16, BFloat16, Float8E4M3 or Float8E8M0") &&
               check(zero_points.empty() || params.zero_points.unfit_type == nullptr,
                     ErrorCode::BadType, "zero_points", " has type ", params.zero_points.unfit_type,
                     "; it must be a code type") &&
               CheckSize(check, "scales", scales, scale_count, layout.ParamReason()) &&
               CheckSize(check, "zero_points", zero_points, zero_point_count,
                         zero_points.bits < 8 ? " or be empty: a packed zero point never serves all"
                                              : " or 1, or be empty") &&
               CheckRowMajor(check, "scales", scales, layout.ParamColumns()) &&
               CheckRowMajor(check, "zero_points", zero_points, layout.ParamColumns());
  if (!valid) return false;
  const Scales sort =
      layout.block == 0 && codes == Access::Write ? Scales::NotNegative : Scales::AnyFinite;
  ForEachStrip(params.scales, scale_count,
               [&](std::size_t first, const float* strip, std::size_t size) {
                 valid = valid && CheckScales(check, "scales", Span(strip, size), sort, first);
               });
  return valid && CheckZeroPoints(check, params.zero_points, zero_point_count, type);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an array of float, Float16, BFloat16, Float8E4M3 or Float8E8M0, an AnySpan, a braced list,
/// or a single scale.
using ScalesArg = detail::ParamArg<float>;

/// Takes an array of any code type or int64_t, an AnySpan, a braced list, a single zero point, or
/// {} for all 0.
using ZeroPointsArg = detail::ParamArg<std::int32_t>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
