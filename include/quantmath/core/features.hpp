// QUANTMATH_DETAIL_FEATURES: a word that differs whenever the flags enable other instructions.
//
// A compiler may use any enabled instruction in any function, whatever the back end, and a linker
// keeps one copy of each inline function. So this word is part of every function's symbol. It has a
// bit for each extension that a compiler can use without an intrinsic.
#pragma once

// Not variadic: MSVC's preprocessor would pass all the arguments on as one.
#define QUANTMATH_DETAIL_PASTE(a, b, c, d) a##b##c##d
#define QUANTMATH_DETAIL_JOIN(a, b, c, d) QUANTMATH_DETAIL_PASTE(a, b, c, d)

// BIT(value) is 1 if there is a macro ON_value, whose comma moves a 1 into second place, and else
// 0. A feature that is off has no macro, so its "value" is its own name.
#define QUANTMATH_DETAIL_ON_1 ~, 1
#define QUANTMATH_DETAIL_SECOND(first, second, ...) second
#define QUANTMATH_DETAIL_SECOND_OF(list) QUANTMATH_DETAIL_SECOND list
#define QUANTMATH_DETAIL_BIT(value) QUANTMATH_DETAIL_SECOND_OF((QUANTMATH_DETAIL_ON_##value, 0, ~))

// DIGIT(four features) is their bits as one hexadecimal digit.
#define QUANTMATH_DETAIL_DIGIT(a, b, c, d)                                                        \
  QUANTMATH_DETAIL_HEX(QUANTMATH_DETAIL_BIT(a), QUANTMATH_DETAIL_BIT(b), QUANTMATH_DETAIL_BIT(c), \
                       QUANTMATH_DETAIL_BIT(d))
#define QUANTMATH_DETAIL_HEX(a, b, c, d) QUANTMATH_DETAIL_HEX_OF(a, b, c, d)
#define QUANTMATH_DETAIL_HEX_OF(a, b, c, d) QUANTMATH_DETAIL_HEX_##a##b##c##d
#define QUANTMATH_DETAIL_HEX_0000 0
#define QUANTMATH_DETAIL_HEX_0001 1
#define QUANTMATH_DETAIL_HEX_0010 2
#define QUANTMATH_DETAIL_HEX_0011 3
#define QUANTMATH_DETAIL_HEX_0100 4
#define QUANTMATH_DETAIL_HEX_0101 5
#define QUANTMATH_DETAIL_HEX_0110 6
#define QUANTMATH_DETAIL_HEX_0111 7
#define QUANTMATH_DETAIL_HEX_1000 8
#define QUANTMATH_DETAIL_HEX_1001 9
#define QUANTMATH_DETAIL_HEX_1010 a
#define QUANTMATH_DETAIL_HEX_1011 b
#define QUANTMATH_DETAIL_HEX_1100 c
#define QUANTMATH_DETAIL_HEX_1101 d
#define QUANTMATH_DETAIL_HEX_1110 e
#define QUANTMATH_DETAIL_HEX_1111 f

// WORD(sixteen features) is four digits.
#define QUANTMATH_DETAIL_WORD(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)                   \
  QUANTMATH_DETAIL_JOIN(QUANTMATH_DETAIL_DIGIT(a, b, c, d), QUANTMATH_DETAIL_DIGIT(e, f, g, h), \
                        QUANTMATH_DETAIL_DIGIT(i, j, k, l), QUANTMATH_DETAIL_DIGIT(m, n, o, p))

// MSVC has only a few levels, so its preprocessor is spared the above.
#if !defined(__GNUC__) && !defined(__clang__)
#if defined(__AVX10_VER__)
#define QUANTMATH_DETAIL_FEATURES QUANTMATH_DETAIL_JOIN(avx10, _, v, __AVX10_VER__)
#elif defined(__AVX512F__)
#define QUANTMATH_DETAIL_FEATURES avx512
#elif defined(__AVX2__)
#define QUANTMATH_DETAIL_FEATURES avx2
#elif defined(__AVX__)
#define QUANTMATH_DETAIL_FEATURES avx
#elif defined(__ARM_ARCH)
#define QUANTMATH_DETAIL_FEATURES QUANTMATH_DETAIL_JOIN(arm, _, v, __ARM_ARCH)
#else
#define QUANTMATH_DETAIL_FEATURES base
#endif

#elif defined(__ARM_ARCH)
// These features are numbers.
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS
#define QUANTMATH_DETAIL_VECTORS __ARM_FEATURE_SVE_BITS
#elif defined(__ARM_FEATURE_MVE)
#define QUANTMATH_DETAIL_VECTORS __ARM_FEATURE_MVE
#else
#define QUANTMATH_DETAIL_VECTORS 0
#endif
#if defined(__ARM_FP)
#define QUANTMATH_DETAIL_FLOATS __ARM_FP
#else
#define QUANTMATH_DETAIL_FLOATS 0
#endif
#define QUANTMATH_DETAIL_FEATURES                                                                  \
  QUANTMATH_DETAIL_JOIN(                                                                           \
      QUANTMATH_DETAIL_JOIN(armv, __ARM_ARCH, _, QUANTMATH_DETAIL_FLOATS),                         \
      QUANTMATH_DETAIL_JOIN(                                                                       \
          _, QUANTMATH_DETAIL_VECTORS, _,                                                          \
          QUANTMATH_DETAIL_WORD(                                                                   \
              __thumb2__, __ARM_FEATURE_DSP, __ARM_FEATURE_IDIV, __ARM_FEATURE_UNALIGNED,          \
              __ARM_FEATURE_FMA, __ARM_FEATURE_DIRECTED_ROUNDING, __ARM_FEATURE_FRINT,             \
              __ARM_FEATURE_JCVT, __ARM_FEATURE_ATOMICS, __ARM_FEATURE_RCPC, __ARM_FEATURE_CRC32,  \
              __ARM_FEATURE_PAUTH, __ARM_FEATURE_CSSC, __ARM_FEATURE_MOPS, __ARM_ARCH_8_1M_MAIN__, \
              __ARM_FEATURE_FP16_SCALAR_ARITHMETIC)),                                              \
      QUANTMATH_DETAIL_WORD(                                                                       \
          __ARM_NEON, __ARM_FEATURE_QRDMX, __ARM_FEATURE_DOTPROD, __ARM_FEATURE_MATMUL_INT8,       \
          __ARM_FEATURE_FP16_VECTOR_ARITHMETIC, __ARM_FEATURE_FP16_FML,                            \
          __ARM_FEATURE_BF16_VECTOR_ARITHMETIC, __ARM_FEATURE_COMPLEX, __ARM_FEATURE_SHA3,         \
          __ARM_FEATURE_FAMINMAX, __ARM_FEATURE_LUT, __ARM_FEATURE_SVE, __ARM_FEATURE_SVE2,        \
          __ARM_FEATURE_SVE2p1, __ARM_FEATURE_SVE2_BITPERM, __ARM_FEATURE_SVE_B16B16),             \
      QUANTMATH_DETAIL_DIGIT(__ARM_FEATURE_SME, __ARM_FEATURE_SME2, __ARM_FEATURE_SME2p1,          \
                             __ARM_FEATURE_FP8))

#elif defined(__x86_64__) || defined(__i386__)
#if defined(__AVX512F__)
#define QUANTMATH_DETAIL_VECTORS                                                                   \
  QUANTMATH_DETAIL_WORD(__AVX512CD__, __AVX512BW__, __AVX512DQ__, __AVX512VL__, __AVX512VBMI__,    \
                        __AVX512VBMI2__, __AVX512VNNI__, __AVX512BITALG__, __AVX512VPOPCNTDQ__,    \
                        __AVX512IFMA__, __AVX512BF16__, __AVX512FP16__, __AVX512ER__, __EVEX512__, \
                        __AVX10_1__, __AVX10_2__)
#else
#define QUANTMATH_DETAIL_VECTORS
#endif
#define QUANTMATH_DETAIL_FEATURES                                                           \
  QUANTMATH_DETAIL_JOIN(                                                                    \
      x86_,                                                                                 \
      QUANTMATH_DETAIL_WORD(__SSE__, __SSE2__, __SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__, \
                            __SSE4A__, __POPCNT__, __LZCNT__, __BMI__, __BMI2__, __TBM__,   \
                            __MOVBE__, __LAHF_SAHF__, __PCLMUL__, __GFNI__),                \
      QUANTMATH_DETAIL_WORD(__AVX__, __AVX2__, __FMA__, __F16C__, __FMA4__, __XOP__,        \
                            __VPCLMULQDQ__, __AVXVNNI__, __AVXVNNIINT8__, __AVXVNNIINT16__, \
                            __AVXIFMA__, __AVXNECONVERT__, __APX_F__, __EGPR__, __NDD__,    \
                            __PRFCHW__),                                                    \
      QUANTMATH_DETAIL_VECTORS)

#elif defined(__riscv)
// The value of a feature is its version.
#define QUANTMATH_DETAIL_ON_1000000 ~, 1
#if defined(__riscv_v_fixed_vlen)
#define QUANTMATH_DETAIL_VECTORS QUANTMATH_DETAIL_JOIN(_, is, _, __riscv_v_fixed_vlen)
#elif defined(__riscv_v_min_vlen)
#define QUANTMATH_DETAIL_VECTORS QUANTMATH_DETAIL_JOIN(_, from, _, __riscv_v_min_vlen)
#else
#define QUANTMATH_DETAIL_VECTORS
#endif
#if defined(__riscv_flen)
#define QUANTMATH_DETAIL_FLOATS __riscv_flen
#else
#define QUANTMATH_DETAIL_FLOATS 0
#endif
#define QUANTMATH_DETAIL_FEATURES                                                             \
  QUANTMATH_DETAIL_JOIN(                                                                      \
      QUANTMATH_DETAIL_JOIN(riscv, _, QUANTMATH_DETAIL_FLOATS, _),                            \
      QUANTMATH_DETAIL_WORD(__riscv_mul, __riscv_div, __riscv_compressed, __riscv_zcb,        \
                            __riscv_zcmp, __riscv_zba, __riscv_zbb, __riscv_zbc, __riscv_zbs, \
                            __riscv_zbkb, __riscv_zicond, __riscv_zfa, __riscv_zfh,           \
                            __riscv_zfhmin, __riscv_zfbfmin, __riscv_misaligned_fast),        \
      QUANTMATH_DETAIL_WORD(__riscv_v, __riscv_zve32f, __riscv_zve64x, __riscv_zve64d,        \
                            __riscv_zvbb, __riscv_zvkb, __riscv_zvfh, __riscv_zvfhmin,        \
                            __riscv_zvfbfmin, __riscv_xtheadba, __riscv_xtheadbb,             \
                            __riscv_xtheadbs, __riscv_xtheadcondmov, __riscv_xtheadmac,       \
                            __riscv_xtheadmemidx, __riscv_xtheadmempair),                     \
      QUANTMATH_DETAIL_VECTORS)

#elif defined(__wasm__)
#define QUANTMATH_DETAIL_FEATURES                                                               \
  QUANTMATH_DETAIL_JOIN(wasm, _,                                                                \
                        QUANTMATH_DETAIL_DIGIT(__wasm_simd128__, __wasm_relaxed_simd__,         \
                                               __wasm_half_precision__, __wasm_fp16__),         \
                        QUANTMATH_DETAIL_DIGIT(__wasm_sign_ext__, __wasm_nontrapping_fptoint__, \
                                               __wasm_bulk_memory__, __wasm_tail_call__))

#elif defined(__s390__)
#define QUANTMATH_DETAIL_FEATURES \
  QUANTMATH_DETAIL_JOIN(z, __ARCH__, _, QUANTMATH_DETAIL_DIGIT(__VX__, 0, 0, 0))

// POWER, LoongArch and MIPS.
#else
#define QUANTMATH_DETAIL_FEATURES                                                               \
  QUANTMATH_DETAIL_WORD(__ALTIVEC__, __VSX__, __POWER8_VECTOR__, __POWER9_VECTOR__, _ARCH_PWR7, \
                        _ARCH_PWR8, _ARCH_PWR9, _ARCH_PWR10, __MMA__, __loongarch_sx,           \
                        __loongarch_asx, __mips_msa, __mips_dsp, __mips_dspr2, 0, 0)
#endif
