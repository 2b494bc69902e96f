// Float operations that keep subnormals even where the CPU flushes them to zero, as it does in a
// program linked with -ffast-math. They are slower, and serve the formulas whose ordinary cases
// reach subnormals.
//
// Each goes through double, where every float is normal. That has over twice the digits, so
// rounding twice gives the same result.
#pragma once

#include <cstdint>

#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/rounding.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

constexpr double UnflushedDouble(float value) noexcept {
  const std::uint32_t magnitude = MagnitudeBits(value);
  if (magnitude == 0 || magnitude >= Format<float>::kLeadingOne) return ToDouble(value);
  return Product(static_cast<double>(magnitude), HasSignBit(value) ? -0x1p-149_d : 0x1p-149_d);
}

constexpr float UnflushedSingle(double value) noexcept {
  const std::uint64_t magnitude = MagnitudeBits(value);
  if (magnitude >= BitCast<std::uint64_t>(0x1p-126_d)) return ToSingle(value);
  const auto steps =
      static_cast<std::uint32_t>(Even(Product(BitCast<double>(magnitude), 0x1p149_d)));
  return FloatFromBits(steps | (HasSignBit(value) ? Format<float>::kSign : 0));
}

constexpr float UnflushedSum(float a, float b) noexcept {
  return UnflushedSingle(Sum(UnflushedDouble(a), UnflushedDouble(b)));
}

constexpr float UnflushedProduct(float a, float b) noexcept {
  if (__builtin_is_constant_evaluated()) return Product(a, b);

  return UnflushedSingle(Product(UnflushedDouble(a), UnflushedDouble(b)));
}

constexpr float UnflushedQuotient(float a, float b) noexcept {
  if (__builtin_is_constant_evaluated()) return Quotient(a, b);

  return UnflushedSingle(Quotient(UnflushedDouble(a), UnflushedDouble(b)));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
