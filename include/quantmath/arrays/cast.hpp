// Cast: converting an array of values from one float type to another.
#pragma once

#include <cstddef>

#include "quantmath/arrays/detail/array_types.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Takes an Overflow, or {} for the type's usual one.
struct OverflowArg : detail::AnyBounds {
  constexpr OverflowArg() noexcept = default;
  constexpr OverflowArg(Overflow rule) noexcept : AnyBounds(rule) {}
};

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
      // Every value is exactly a float, so only the second step rounds.
      float room[detail::kStripLength];
      for (std::size_t first = 0; first < count; first += detail::kStripLength) {
        const std::size_t size = detail::Min(detail::kStripLength, count - first);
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
