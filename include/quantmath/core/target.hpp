// What the includer's compiler and flags select: the back end, the error mode, and the inline
// namespace that keeps code built with different flags apart in one program.
#pragma once

// The #include of a missing file stops the compiler, which would go on to hundreds of other errors.
#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "quantmath needs C++17 or later: compile with -std=c++17 or /std:c++17"
#include <stopping after the error above>
#elif (defined(__clang__) && __clang_major__ < 9) ||               \
    (!defined(__clang__) && defined(__GNUC__) && __GNUC__ < 11) || \
    (!defined(__clang__) && defined(_MSC_VER) && _MSC_VER < 1927)
#error "quantmath needs GCC 11, Clang 9 or MSVC 19.27, or later, for __builtin_bit_cast"
#include <stopping after the error above>
#endif

#include <cstddef>

#include "quantmath/core/features.hpp"

// Without GNU extensions (inline assembly, attributes, vector types) the library is plain C++.
// clang-cl has them, but does not say __GNUC__.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(QUANTMATH_DETAIL_PORTABLE)
#define QUANTMATH_DETAIL_GNU 1
#endif

// Arm64EC runs AArch64's instructions, but poses as x86-64.
#if defined(__aarch64__) || defined(__arm64ec__) || defined(_M_ARM64) || defined(_M_ARM64EC)
#define QUANTMATH_DETAIL_AARCH64 1
#elif defined(__x86_64__) || defined(_M_X64)
#define QUANTMATH_DETAIL_X86_64 1
#endif

#if defined(__CUDACC__) || defined(__CUDA__)
#define QUANTMATH_DETAIL_CUDA 1
#endif

// nvcc's front end crashes on vector types.
#if defined(QUANTMATH_FORCE_SCALAR) || !defined(QUANTMATH_DETAIL_GNU) || \
    defined(QUANTMATH_DETAIL_CUDA)
#define QUANTMATH_DETAIL_BACKEND scalar
#elif defined(QUANTMATH_DETAIL_X86_64) && defined(__AVX512BW__) && defined(__AVX512DQ__) && \
    defined(__AVX512VL__)
#define QUANTMATH_DETAIL_BACKEND avx512
#define QUANTMATH_DETAIL_AVX512 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 64
#elif defined(QUANTMATH_DETAIL_X86_64) && defined(__AVX2__) && defined(__FMA__)
#define QUANTMATH_DETAIL_BACKEND avx2
#define QUANTMATH_DETAIL_AVX2 1
#define QUANTMATH_DETAIL_VECTOR_BYTES 32
#elif defined(QUANTMATH_DETAIL_X86_64) && defined(__SSE2__)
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

// A freestanding libstdc++ has neither <string> nor <stdexcept>.
#if !defined(_GLIBCXX_HOSTED) || _GLIBCXX_HOSTED
#define QUANTMATH_DETAIL_STRINGS 1
#endif

#if (defined(__cpp_exceptions) || defined(_CPPUNWIND)) && defined(QUANTMATH_DETAIL_STRINGS)
#define QUANTMATH_DETAIL_EXCEPTIONS 1
#define QUANTMATH_DETAIL_ERRORS _throws
#elif defined(QUANTMATH_ON_ERROR)
#define QUANTMATH_DETAIL_ERRORS _reports
#else
#define QUANTMATH_DETAIL_ERRORS _aborts
#endif

#define QUANTMATH_DETAIL_QUOTE(text) #text
#define QUANTMATH_DETAIL_STRING(macro) QUANTMATH_DETAIL_QUOTE(macro)

/// The inline namespace around every function, such as `avx2_on_x86_fdeef000_throws`.
#define QUANTMATH_DETAIL_TARGET                                                    \
  QUANTMATH_DETAIL_JOIN(QUANTMATH_DETAIL_BACKEND, _on_, QUANTMATH_DETAIL_FEATURES, \
                        QUANTMATH_DETAIL_ERRORS)

// FORCED: inlined, whatever the flags.
// KERNEL: a loop compiled on its own, where the caller's arithmetic cannot be merged into it.
// OWN_FRAME: a function with large arrays, whose callers need that stack only when it runs.
// INLINE: a part of a kernel. Clang flattens only one level at a time, so each part asks again.
#if defined(QUANTMATH_DETAIL_GNU)
#define QUANTMATH_DETAIL_FORCED __attribute__((always_inline))
#define QUANTMATH_DETAIL_COLD __attribute__((noinline, cold))
#define QUANTMATH_DETAIL_OWN_FRAME __attribute__((noinline))
#define QUANTMATH_DETAIL_KERNEL __attribute__((noinline, flatten))
#define QUANTMATH_DETAIL_MAY_ALIAS __attribute__((may_alias))
#else
#define QUANTMATH_DETAIL_FORCED
#define QUANTMATH_DETAIL_COLD
#define QUANTMATH_DETAIL_OWN_FRAME
#define QUANTMATH_DETAIL_KERNEL
#define QUANTMATH_DETAIL_MAY_ALIAS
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

// CUDA takes every constexpr function for device code too. Whatever such a function calls needs
// this mark: nvcc would drop the call, and all that follows it, without a word.
#if defined(__NVCC__)
#define QUANTMATH_DETAIL_ANYWHERE __host__ __device__
#elif defined(QUANTMATH_DETAIL_CUDA)
#define QUANTMATH_DETAIL_ANYWHERE __attribute__((host, device))
#else
#define QUANTMATH_DETAIL_ANYWHERE
#endif

// A constant whose address such a function takes. nvcc would put a trap in its place.
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define QUANTMATH_DETAIL_CONSTANT __device__ constexpr
#else
#define QUANTMATH_DETAIL_CONSTANT inline constexpr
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
