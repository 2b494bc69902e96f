// The intrinsics of the x86 back end, and no more.
//
// <immintrin.h> also declares all of AVX-512, which takes as long to compile as the rest of this
// library. The compilers on which this was tried give its parts alone if its guard is set for a
// moment; a later #include of the whole still works.
#pragma once

#include "quantmath/core/target.hpp"

// They would bring in _mm_malloc, and a freestanding libstdc++ has no malloc.
#if defined(QUANTMATH_DETAIL_X86_64) && !defined(QUANTMATH_DETAIL_STRINGS) && \
    !defined(_MM_MALLOC_H_INCLUDED)
#define _MM_MALLOC_H_INCLUDED  // NOLINT(bugprone-reserved-identifier)
#endif

#if defined(QUANTMATH_DETAIL_AVX512) || (defined(QUANTMATH_DETAIL_SSE2) && defined(__F16C__))
#include <immintrin.h>
#elif defined(QUANTMATH_DETAIL_SSE2)
#include <emmintrin.h>
#elif defined(QUANTMATH_DETAIL_AVX2)

#if defined(__clang__) && __clang_major__ <= 19 && !defined(__IMMINTRIN_H)
#define __IMMINTRIN_H  // NOLINT(bugprone-reserved-identifier)
#define QUANTMATH_DETAIL_PARTS_ONLY
#elif !defined(__clang__) && !defined(__NVCC__) && __GNUC__ <= 12 && !defined(_IMMINTRIN_H_INCLUDED)
#define _IMMINTRIN_H_INCLUDED
#define QUANTMATH_DETAIL_PARTS_ONLY
#endif

#if defined(QUANTMATH_DETAIL_PARTS_ONLY)
// clang-format off: each builds on those before it.
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
// clang-format on
#undef __IMMINTRIN_H
#undef _IMMINTRIN_H_INCLUDED
#else
#include <immintrin.h>
#endif

#endif
