// Included by each public header before its parts, as leave.hpp is after them; so it has no guard.
// It puts aside the macros that popular platforms give to names that this library uses.
#include "quantmath/core/target.hpp"

// Unreal and Apple
#pragma push_macro("check")
#undef check

// PostgreSQL and Perl
#pragma push_macro("Min")
#undef Min
#pragma push_macro("Max")
#undef Max
#pragma push_macro("Clamp")
#undef Clamp

// Embedded kits
#pragma push_macro("U8")
#undef U8
#pragma push_macro("U16")
#undef U16
#pragma push_macro("U32")
#undef U32
#pragma push_macro("I8")
#undef I8
#pragma push_macro("I16")
#undef I16
#pragma push_macro("I32")
#undef I32
#pragma push_macro("I64")
#undef I64
#pragma push_macro("F32")
#undef F32

// X11
#pragma push_macro("None")
#undef None

// Qt
#pragma push_macro("emit")
#undef emit

// curses
#pragma push_macro("columns")
#undef columns

#if defined(__NVCC__)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 186  // A comparison with a constant that is 0 on this back end.
#endif

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
// GCC reports the parameters of constructors and lambdas in templates as shadowing the includer's
// later globals.
#pragma GCC diagnostic ignored "-Wshadow"
#if defined(QUANTMATH_DETAIL_AVX512) && __GNUC__ == 12
// Its own intrinsics set these off.
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#endif
