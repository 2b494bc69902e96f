// Whole arrays of values: their range, and conversion between their types.
#pragma once

#include <cstddef>

#include "quantmath/tensor/array_types.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The least and the greatest value, not widened to zero: {0, 0} for no values, {NaN, NaN} if any
/// is NaN, and +0 for either zero. The values may be an AnySpan.
template <class Values = detail::NotAnArray>
Range FindRange(const Values& values) {
  detail::Extremes found = detail::kNoExtremes;
  if constexpr (detail::kIsAny<Values>) {
    const detail::Source<float> in = detail::EnforceSource(values);
    detail::CheckPointer(detail::kEnforce, "values", in.array);
    detail::ForEachStrip(in, values.size(),
                         [&](std::size_t /*first*/, const float* strip, std::size_t count) {
                           found = Merge(found, detail::kernels::FindExtremes(strip, 0, count));
                         });
  } else if constexpr (detail::AssertValue<detail::ElementOf<const Values>>()) {
    const auto in = detail::Input(values);
    detail::CheckPointer(detail::kEnforce, "values", in);
    found = detail::kernels::FindExtremes(in.data(), 0, in.size());
  }
  return detail::ToRange(found);
}

/// out[i] = values[i], rounded once to the nearest of its type, with ties to even. Both are of
/// float, Float16 or BFloat16, or an AnySpan. Overflow gives infinity.
template <class Values = detail::NotAnArray, class Out = detail::NotAnArray>
void Cast(const Values& values, Out&& out) {
  if constexpr (detail::AssertValue<detail::CheckedAs<const Values, float>>() &&
                detail::AssertValue<detail::CheckedAs<Out, float>>()) {
    if constexpr (detail::kIsAny<Values> || detail::kIsAny<Out>) {
      const detail::Source<float> source = detail::EnforceSource(values);
      const detail::Sink sink = detail::EnforceSink("out", out);
      const std::size_t count =
          detail::EnforceElementwise("values", source.array, "out", sink.array);
      float
          room[detail::kStrip];  // Every value is exactly a float, so only the second step rounds.
      for (std::size_t first = 0; first < count; first += detail::kStrip) {
        const std::size_t size = detail::Min(detail::kStrip, count - first);
        const float* strip =
            source.Read(first, size, sink.direct != nullptr ? sink.direct + first : room);
        if (sink.direct == nullptr || source.direct != nullptr)
          sink.write_strip(strip, sink.data, first, size);
      }
    } else {
      const auto source = detail::Input(values);
      const auto target = detail::Output(out);
      const std::size_t count = detail::EnforceElementwise("values", source, "out", target);
      detail::kernels::Cast(source.data(), target.data(), 0, count);
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
