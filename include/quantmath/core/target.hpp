// What the includer's compiler and flags select: the back end, the error mode, and the inline
// namespace that keeps code built with different flags apart in one program.
#pragma once

#include <cstddef>

// Without GNU extensions (inline assembly, attributes, vector types) the library is plain C++.
// clang-cl has them, but does not say __GNUC__.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(QUANTMATH_DETAIL_PORTABLE)
#define QUANTMATH_DETAIL_GNU 1
#endif

// nvcc's front end crashes on vector types.
#if defined(QUANTMATH_FORCE_SCALAR) || !defined(QUANTMATH_DETAIL_GNU) || defined(__CUDACC__)
#define QUANTMATH_DETAIL_BACKEND scalar
#elif defined(__x86_64__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#define QUANTMATH_DETAIL_BACKEND avx512
#define QUANTMATH_DETAIL_AVX512 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 64
#elif defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
#define QUANTMATH_DETAIL_BACKEND avx2
#define QUANTMATH_DETAIL_AVX2 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 32
#elif defined(__x86_64__) && defined(__SSE2__)
#define QUANTMATH_DETAIL_BACKEND sse2
#define QUANTMATH_DETAIL_SSE2 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 16
#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define QUANTMATH_DETAIL_BACKEND neon
#define QUANTMATH_DETAIL_NEON 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 16
// Only with Clang: GCC 12 moves Helium's loads above the stores that they depend on.
#elif defined(__ARM_FEATURE_MVE) && (__ARM_FEATURE_MVE & 2) && !defined(__ARM_BIG_ENDIAN) && \
    defined(__clang__)
#define QUANTMATH_DETAIL_BACKEND helium
#define QUANTMATH_DETAIL_HELIUM 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 16
#elif defined(__wasm_simd128__)
#define QUANTMATH_DETAIL_BACKEND wasm
#define QUANTMATH_DETAIL_WASM 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 16
#else
#define QUANTMATH_DETAIL_BACKEND scalar
#endif

// The compiler may use any enabled instruction in any function, whatever the back end, so the
// namespace also names the feature tier.
#if defined(__AVX512FP16__)
#define QUANTMATH_DETAIL_TIER avx512fp16
#elif defined(__AVX512VBMI__)
#define QUANTMATH_DETAIL_TIER avx512vbmi
#elif defined(__AVX512VNNI__)
#define QUANTMATH_DETAIL_TIER avx512vnni
#elif defined(__AVX512BW__)
#define QUANTMATH_DETAIL_TIER avx512bw
#elif defined(__AVX512VL__) || defined(__AVX512DQ__)
#define QUANTMATH_DETAIL_TIER avx512vl
#elif defined(__AVX512F__)
#define QUANTMATH_DETAIL_TIER avx512f
#elif defined(__AVX2__)
#define QUANTMATH_DETAIL_TIER avx2
#elif defined(__AVX__)
#define QUANTMATH_DETAIL_TIER avx
#elif defined(__SSE4_2__)
#define QUANTMATH_DETAIL_TIER sse42
#elif defined(__SSE4_1__)
#define QUANTMATH_DETAIL_TIER sse41
#elif defined(__SSSE3__)
#define QUANTMATH_DETAIL_TIER ssse3
#elif defined(__SSE3__)
#define QUANTMATH_DETAIL_TIER sse3
#elif defined(__ARM_FEATURE_SVE2)
#define QUANTMATH_DETAIL_TIER sve2
#elif defined(__ARM_FEATURE_SVE)
#define QUANTMATH_DETAIL_TIER sve
#elif defined(__ARM_FEATURE_SHA3)
#define QUANTMATH_DETAIL_TIER sha3
#elif defined(__ARM_FEATURE_DOTPROD)
#define QUANTMATH_DETAIL_TIER dotprod
#elif defined(__ARM_FEATURE_QRDMX)
#define QUANTMATH_DETAIL_TIER rdm
#elif defined(__ARM_NEON) && __ARM_ARCH >= 8
#define QUANTMATH_DETAIL_TIER neon8
#elif defined(__ARM_NEON)
#define QUANTMATH_DETAIL_TIER neon7
#elif defined(__ARM_FEATURE_MVE) && (__ARM_FEATURE_MVE & 2)
#define QUANTMATH_DETAIL_TIER mvefp
#elif defined(__ARM_FEATURE_MVE)
#define QUANTMATH_DETAIL_TIER mve
#elif defined(__wasm_simd128__)
#define QUANTMATH_DETAIL_TIER simd128
#elif defined(__riscv_vector)
#define QUANTMATH_DETAIL_TIER rvv
#else
#define QUANTMATH_DETAIL_TIER base
#endif

// Extensions that are switched on apart from the tiers.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define QUANTMATH_DETAIL_FMA _fma
#else
#define QUANTMATH_DETAIL_FMA
#endif
#if defined(__F16C__) || defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC)
#define QUANTMATH_DETAIL_HALF _f16
#else
#define QUANTMATH_DETAIL_HALF
#endif
#if defined(__BMI2__)
#define QUANTMATH_DETAIL_INTEGER _bmi2
#elif defined(__BMI__) || defined(__LZCNT__) || defined(__ARM_FEATURE_IDIV)
#define QUANTMATH_DETAIL_INTEGER _int
#else
#define QUANTMATH_DETAIL_INTEGER
#endif

// A freestanding libstdc++ has neither <string> nor <stdexcept>.
#if !defined(_GLIBCXX_HOSTED) || _GLIBCXX_HOSTED
#define QUANTMATH_DETAIL_STRINGS 1
#endif

#if (defined(__cpp_exceptions) || defined(_CPPUNWIND)) && defined(QUANTMATH_DETAIL_STRINGS)
#define QUANTMATH_DETAIL_EXCEPTIONS 1
#define QUANTMATH_DETAIL_ERRORS throws
#elif defined(QUANTMATH_ON_ERROR)
#define QUANTMATH_DETAIL_ERRORS reports
#else
#define QUANTMATH_DETAIL_ERRORS aborts
#endif

#define QUANTMATH_DETAIL_PASTE(backend, tier, fma, half, integer, errors) \
  backend##_on_##tier##fma##half##integer##_##errors
// Not variadic: MSVC's preprocessor would pass all the arguments on as one.
#define QUANTMATH_DETAIL_NAME(a, b, c, d, e, f) QUANTMATH_DETAIL_PASTE(a, b, c, d, e, f)
#define QUANTMATH_DETAIL_QUOTE(text) #text
#define QUANTMATH_DETAIL_STRING(macro) QUANTMATH_DETAIL_QUOTE(macro)

/// The inline namespace around every function, such as `avx2_on_avx2_fma_throws`.
#define QUANTMATH_DETAIL_TARGET                                                                \
  QUANTMATH_DETAIL_NAME(QUANTMATH_DETAIL_BACKEND, QUANTMATH_DETAIL_TIER, QUANTMATH_DETAIL_FMA, \
                        QUANTMATH_DETAIL_HALF, QUANTMATH_DETAIL_INTEGER, QUANTMATH_DETAIL_ERRORS)

// FORCED: inlined, whatever the flags.
// KERNEL: a loop compiled on its own, where the caller's arithmetic cannot be merged into it.
// INLINE: a part of a kernel. Clang flattens only one level at a time, so each part asks again.
#if defined(QUANTMATH_DETAIL_GNU)
#define QUANTMATH_DETAIL_FORCED __attribute__((always_inline))
#define QUANTMATH_DETAIL_COLD __attribute__((noinline, cold))
#define QUANTMATH_DETAIL_KERNEL __attribute__((noinline, flatten))
#else
#define QUANTMATH_DETAIL_FORCED
#define QUANTMATH_DETAIL_COLD
#define QUANTMATH_DETAIL_KERNEL
#endif
#if defined(QUANTMATH_DETAIL_GNU) && defined(__clang__) && defined(__OPTIMIZE__)
#define QUANTMATH_DETAIL_INLINE __attribute__((always_inline, flatten)) inline
#else
#define QUANTMATH_DETAIL_INLINE inline
#endif

// A member of a type that all targets share, which must never become a symbol that they share. GCC
// refuses to inline into a function with another target("arch="), so it gets a tag on the symbol.
#if defined(QUANTMATH_DETAIL_GNU) && !defined(__clang__) && !defined(__CUDACC__)
#define QUANTMATH_DETAIL_MEMBER \
  __attribute__((abi_tag(QUANTMATH_DETAIL_STRING(QUANTMATH_DETAIL_TARGET))))
#else
#define QUANTMATH_DETAIL_MEMBER QUANTMATH_DETAIL_FORCED
#endif

// A type that is thrown must be the same one outside a shared library with hidden symbols.
#if defined(QUANTMATH_DETAIL_GNU) && !defined(_WIN32)
#define QUANTMATH_DETAIL_VISIBLE __attribute__((visibility("default")))
#else
#define QUANTMATH_DETAIL_VISIBLE
#endif

// Stands before a loop over a tile of accumulators, which unrolled can stay in registers.
#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
#define QUANTMATH_DETAIL_UNROLL_TILE _Pragma("GCC unroll 32")
#else
#define QUANTMATH_DETAIL_UNROLL_TILE
#endif

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The back end of the calling file: "scalar", "sse2", "avx2", "avx512", "neon", "helium" or
/// "wasm".
constexpr const char* BackendName() noexcept {
  return QUANTMATH_DETAIL_STRING(QUANTMATH_DETAIL_BACKEND);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
