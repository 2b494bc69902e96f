// FakeQuantize for arrays.
#pragma once

#include <cstddef>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/quantize/detail/fake_quantize_loops.hpp"
#include "quantmath/quantize/fake_quantize.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// out[i] = FakeQuantize(values[i], scale). The output may be the input.
template <class Values = detail::NotAnArray, class Out = detail::NotAnArray>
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

/// out[i] = Dequantize(Quantize(values[i], params, convention, limits), params), so NaN becomes
/// what the zero point does. The output may be the input.
template <class Values = detail::NotAnArray, class Out = detail::NotAnArray, class Convention,
          detail::IfConvention<Convention> = 0>
void FakeQuantize(const Values& values, Out&& out, QuantizationParams params,
                  Convention /*convention*/, ExplicitLimitsArg limits) {
  if constexpr (detail::AssertValue<detail::ElementOf<const Values>>() &&
                detail::AssertValue<detail::ElementOf<Out>>()) {
    constexpr Limits kCodes = detail::kSupportsInt32<Convention>       ? LimitsOf<std::int32_t>()
                              : std::is_same_v<Convention, AclQAsymm8> ? LimitsOf<std::uint8_t>()
                                                                       : detail::kShortCodes;
    const auto source = detail::Input(values);
    const auto target = detail::Output(out);
    detail::CheckParams(detail::kEnforce, params, kCodes);
    detail::CheckLimits(detail::kEnforce, limits, kCodes);
    const std::size_t count = detail::EnforceElementwise("values", source, "out", target);
    detail::kernels::FakeQuantize<Convention>(source.data(), target.data(), 0, count, params,
                                              limits);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
