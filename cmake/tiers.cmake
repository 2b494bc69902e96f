# quantmath_add_tiers(<target> <source>...)
#
# Adds each source file to the target once for each tier of quantmath/dispatch.hpp. On x86-64 that is a
# copy with the target's own flags and one with AVX2. Other CPUs, and MSVC, get only the first.
function(quantmath_add_tiers target)
  target_sources(${target} PRIVATE ${ARGN})
  # A specialization must not follow its use in one unit.
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(__x86_64__ "" QUANTMATH_TARGETS_X86_64)
  if(MSVC OR NOT QUANTMATH_TARGETS_X86_64)
    return()
  endif()

  target_compile_definitions(${target} PUBLIC QUANTMATH_DETAIL_HAS_AVX2_TIER)
  foreach(source IN LISTS ARGN)
    get_filename_component(path "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME_WE)
    string(MD5 hash "${path}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(copy "${CMAKE_CURRENT_BINARY_DIR}/quantmath_tiers/${name}_${hash}_avx2.cpp")
    file(CONFIGURE OUTPUT "${copy}" CONTENT "#include \"@path@\"\n" @ONLY)
    # It comes after the baseline, because a linker keeps the first copy of an inline function.
    target_sources(${target} PRIVATE "${copy}")
    set_source_files_properties("${copy}" TARGET_DIRECTORY ${target} PROPERTIES
      COMPILE_OPTIONS "-mavx2;-mfma;-mf16c" COMPILE_DEFINITIONS QUANTMATH_DETAIL_IS_AVX2_TIER
      SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
endfunction()
