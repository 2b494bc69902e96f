// The loop that drives the shortcuts of operators/detail/byte_multiplication.hpp, a register of
// bytes at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/integers.hpp"
#include "quantmath/simd/code_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

struct ShortCodes {
  Group<I16, 2> codes;
  bool is_certain = true;
};

template <class Code>
inline constexpr std::int32_t kLowering = Element<Code>::kSigned ? 0 : 128;

QUANTMATH_DETAIL_INLINE I16 Shorts(std::int64_t value) noexcept {
  return I16{} + static_cast<std::int16_t>(value);
}
QUANTMATH_DETAIL_INLINE I8 Bytes(std::int64_t value) noexcept {
  return I8{} + static_cast<std::int8_t>(value);
}

/// The `redo` of a shortcut that is always certain.
struct NoRedo {
  U8 operator()(std::size_t /*i*/) const noexcept { return U8{}; }
};

/// Requires a register of codes. Where the shortcut is in doubt, redo(i) gives the finished codes.
///
/// The last register may overlap the one before. It is computed first, since the output may be
/// replacing an input.
template <class Shortcut, class In, class Out, class Bounds, class Redo = NoRedo>
QUANTMATH_DETAIL_KERNEL void ByteLoop(const Shortcut& given, const In* a, const In* b, Out* out,
                                      std::size_t count, Bounds bounds,
                                      const Redo& redo = {}) noexcept {
  Shortcut shortcut = given;  // No store can change this copy, so it may live in registers.
  const I8 low = Bytes(AsLimits<Out>(bounds).min - kLowering<Out>);
  const I8 high = Bytes(AsLimits<Out>(bounds).max - kLowering<Out>);
  const auto codes_at = [&](std::size_t i) {
    ShortCodes result = shortcut(LoadRegister<I8>(a + i) ^ Bytes(kLowering<In>),
                                 LoadRegister<I8>(b + i) ^ Bytes(kLowering<In>));
    if (__builtin_expect(result.is_certain ? 0 : 1, 0) != 0) return redo(i);
    I8 codes = Narrow(result.codes.at[0], result.codes.at[1]);
    if constexpr (std::is_same_v<Bounds, Limits>) codes = Clamp(codes, low, high);
    return BitCast<U8>(codes ^ Bytes(kLowering<Out>));
  };
  const std::size_t last = count - sizeof(U8);
  const U8 last_codes = codes_at(last);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < last; i += sizeof(U8)) StoreFirst<sizeof(U8)>(out + i, codes_at(i));
  StoreFirst<sizeof(U8)>(out + last, last_codes);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
