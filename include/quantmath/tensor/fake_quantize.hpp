// FakeQuantize for arrays.
#pragma once

#include <cstddef>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/scalar/fake_quantize.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// out[i] = FakeQuantize(values[i], scale). The output may be the input.
template <class Values, class Out>
void FakeQuantize(const Values& values, Out&& out, TensorScale scale) {
  using Source = detail::ElementOf<const Values>;
  using Target = detail::ElementOf<Out>;
  if constexpr (detail::AssertValue<Source>() && detail::AssertValue<Target>()) {
    const auto source = detail::Input(values);
    const auto target = detail::Output(out);
    const detail::Grid grid = detail::MakeGrid(detail::kEnforce, scale);
    const std::size_t count = detail::EnforceElementwise("values", source, "out", target);
    for (std::size_t i = 0; i < count; ++i) {
      const float value = detail::Element<Source>::Read(source.data(), i);
      detail::Element<Target>::Write(target.data(), i, detail::SnapToGrid(value, grid));
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
