// Undoes enter.hpp.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

#if defined(__NVCC__)
#pragma nv_diagnostic pop
#endif

#pragma pop_macro("check")
#pragma pop_macro("Min")
#pragma pop_macro("Max")
#pragma pop_macro("Clamp")
#pragma pop_macro("U8")
#pragma pop_macro("U16")
#pragma pop_macro("U32")
#pragma pop_macro("I8")
#pragma pop_macro("I16")
#pragma pop_macro("I32")
#pragma pop_macro("I64")
#pragma pop_macro("F32")
#pragma pop_macro("None")
#pragma pop_macro("emit")
#pragma pop_macro("columns")
