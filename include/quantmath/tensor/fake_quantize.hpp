// FakeQuantize for arrays.
#pragma once

#include <cstddef>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/kernels/plain.hpp"
#include "quantmath/scalar/fake_quantize.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// out[i] = FakeQuantize(values[i], scale).
template <class Values, class Out>
void FakeQuantize(const Values& values, Out&& out, TensorScale scale) {
  if constexpr (detail::RequireValue<detail::ElementOf<const Values>>() &&
                detail::RequireValue<detail::ElementOf<Out>>()) {
    const auto source = detail::Input(values);
    const auto target = detail::Output(out);
    const detail::Grid grid = detail::MakeGrid(detail::kEnforce, scale);
    const std::size_t count = detail::RequireElementwise("values", source, "out", target);
    for (std::size_t i = 0; i < count; ++i) {
      detail::plain::WriteValue(
          target.data(), i, detail::SnapToGrid(detail::plain::ReadValue(source.data(), i), grid));
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
