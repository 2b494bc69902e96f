// Catches calls in the manner of C, with a pointer and a count, which would otherwise be answered
// with a list of every overload. Each of these gives one error that says what to write.
#pragma once

#include <type_traits>

#include "quantmath/checks/integer.hpp"
#include "quantmath/core/span.hpp"

namespace quantmath {
namespace detail {

/// Keeps an overload to an array or a pointer that is followed by a count, at once or after the
/// output.
template <class In, class Second, class Third = void>
using IfCounted =
    std::enable_if_t<(kIsArray<const In> || std::is_pointer_v<In>) &&
                         (std::is_integral_v<std::decay_t<Second>> || std::is_integral_v<Third>),
                     int>;

template <class In>
constexpr void AssertNoCount() noexcept {
  static_assert(sizeof(In) == 0,
                "quantmath: pass no count; write each array as Span(pointer, count)");
}

}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

template <class In, class A, class B, class... Scalar, detail::IfCounted<In, A, B> = 0>
void Quantize(const In&, const A&, const B&, QuantizationParams, Scalar...) {
  detail::AssertNoCount<In>();
}
template <class In, class A, class B, class... Scalar, detail::IfCounted<In, A, B> = 0>
void Quantize(const In&, const A&, const B&, float, ZeroPointArg, Scalar...) {
  detail::AssertNoCount<In>();
}

template <class In, class A, class B, detail::IfCounted<In, A, B> = 0>
void Dequantize(const In&, const A&, const B&, QuantizationParams) {
  detail::AssertNoCount<In>();
}
template <class In, class A, class B, detail::IfCounted<In, A, B> = 0>
void Dequantize(const In&, const A&, const B&, float, ZeroPointArg) {
  detail::AssertNoCount<In>();
}

template <class In, class A, class B, class... Scalar, detail::IfCounted<In, A, B> = 0>
void Requantize(const In&, const A&, const B&, FixedPointMultiplier, ZeroPointArg, Scalar...) {
  detail::AssertNoCount<In>();
}

template <class In, class A, class B, detail::IfCounted<In, A, B> = 0>
void Cast(const In&, const A&, const B&) {
  detail::AssertNoCount<In>();
}

template <class In, class A, detail::IfCounted<In, A> = 0>
Range FindRange(const In&, const A&) {
  detail::AssertNoCount<In>();
  return {};
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
