// The compilers' own 16-bit floats. An array of one is taken as an array of Float16 or BFloat16,
// which have the same bits.
#pragma once

#include "quantmath/core/target.hpp"

namespace quantmath {

struct QUANTMATH_DETAIL_MAY_ALIAS Float16;
struct QUANTMATH_DETAIL_MAY_ALIAS BFloat16;

namespace detail {

/// The type that the library uses for an element of type T.
template <class T>
struct OwnType {
  using Type = T;
};

// Each condition says where the compiler has the type, since no one macro does. std::float16_t is
// _Float16, and std::bfloat16_t is __bf16.
#if defined(QUANTMATH_DETAIL_GNU) && !defined(QUANTMATH_DETAIL_CUDA)

#if defined(__FLT16_MAX__) && (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
__extension__ using NativeFloat16 = _Float16;
template <>
struct OwnType<NativeFloat16> : OwnType<Float16> {};
#endif

#if defined(__ARM_FP16_FORMAT_IEEE) || defined(__clang__)
template <>
struct OwnType<__fp16> : OwnType<Float16> {};
#endif

#if defined(__BFLT16_MAX__) || defined(__ARM_FEATURE_BF16) || \
    (defined(__aarch64__) && !defined(__clang__)) ||          \
    (defined(__clang__) && __clang_major__ >= 17 && (defined(__SSE2__) || defined(__aarch64__)))
template <>
struct OwnType<__bf16> : OwnType<BFloat16> {};
#endif

#endif

}  // namespace detail
}  // namespace quantmath
