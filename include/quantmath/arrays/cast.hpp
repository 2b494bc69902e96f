// Whole arrays of values: their range, and conversion between their types.
#pragma once

#include <cstddef>

#include "quantmath/arrays/detail/array_types.hpp"
#include "quantmath/arrays/detail/range_loops.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an Overflow, or {} for the type's usual one.
struct OverflowArg : detail::AnyBounds {
  constexpr OverflowArg() noexcept = default;
  constexpr OverflowArg(Overflow rule) noexcept : AnyBounds(rule) {}
};

/// The least and the greatest value, not widened to zero: {0, 0} for no values, {NaN, NaN} if any
/// is NaN, and +0 for either zero. The values may be an AnySpan.
template <class Values = detail::NotAnArray>
Range FindRange(const Values& values) {
  detail::Extremes found = detail::kNoExtremes;
  if constexpr (!detail::AssertFloats<const Values>()) {
    return {};
  } else if constexpr (detail::kTakesStrips<const Values>) {
    const detail::Source<float> in = detail::EnforceSource(values);
    detail::CheckPointer(detail::kEnforce, "values", in.array);
    detail::ForEachStrip(in, in.array.size(),
                         [&](std::size_t /*first*/, const float* strip, std::size_t count) {
                           found = Merge(found, detail::kernels::FindExtremes(strip, 0, count));
                         });
  } else {
    const auto in = detail::Input(values);
    detail::CheckPointer(detail::kEnforce, "values", in);
    found = detail::kernels::FindExtremes(in.data(), 0, in.size());
  }
  return detail::ToRange(found);
}

/// out[i] = values[i], rounded once to the nearest of its type, with ties to even. Both are of
/// float, Float16, BFloat16 or a narrow float, or an AnySpan; Float8E8M0 is only read. Unless
/// `overflow` says otherwise, 16-bit floats overflow to infinity and 8-bit ones saturate.
template <class Values = detail::NotAnArray, class Out = detail::NotAnArray>
void Cast(const Values& values, Out&& out, OverflowArg overflow = {}) {
  if constexpr (detail::AssertFloats<const Values, false, true>() &&
                detail::AssertFloats<Out, true, true>()) {
    detail::CheckOverflow(detail::kEnforce, overflow.overflow);
    if constexpr (detail::kIsAny<Values> || detail::kIsAny<Out>) {
      const detail::Source<float> source = detail::EnforceSource(values);
      const detail::Sink sink = detail::EnforceSink("out", out, overflow);
      const std::size_t count =
          detail::EnforceElementwise("values", source.array, "out", sink.array);
      float
          room[detail::kStrip];  // Every value is exactly a float, so only the second step rounds.
      for (std::size_t first = 0; first < count; first += detail::kStrip) {
        const std::size_t size = detail::Min(detail::kStrip, count - first);
        const float* strip =
            source.Read(first, size, sink.direct != nullptr ? sink.direct + first : room);
        if (sink.direct == nullptr || source.direct != nullptr) sink.Write(strip, first, size);
      }
    } else {
      const auto source = detail::Input(values);
      const auto target = detail::Output(out);
      const std::size_t count = detail::EnforceElementwise("values", source, "out", target);
      detail::kernels::Cast(source.data(), target.data(), 0, count,
                            overflow.OverflowFor<detail::ElementOf<Out>>());
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
