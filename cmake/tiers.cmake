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
    # At the end of the directory, when the file has all its own properties.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL quantmath_detail_add_avx2_copy [[${target}]] [[${path}]])")
  endforeach()
endfunction()

function(quantmath_detail_add_avx2_copy target path)
  get_filename_component(name "${path}" NAME_WE)
  string(MD5 hash "${path}")
  string(SUBSTRING ${hash} 0 8 hash)
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/quantmath_tiers/${target}/${name}_${hash}_avx2.cpp")
  file(CONFIGURE OUTPUT "${copy}" CONTENT "#include \"@path@\"\n" @ONLY)
  target_sources(${target} PRIVATE "${copy}")
  # If the file's own a * b + c were fused in this copy alone, its results would depend on the CPU.
  set_source_files_properties("${copy}" TARGET_DIRECTORY ${target} PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mfma;-mf16c;-ffp-contract=off" COMPILE_DEFINITIONS QUANTMATH_DETAIL_IS_AVX2_TIER
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    get_property(value SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY ${property})
    set_property(SOURCE "${copy}" TARGET_DIRECTORY ${target} APPEND PROPERTY ${property} ${value})
  endforeach()

  # A linker keeps the first copy of an inline function, such as std::sort, so the baseline must come
  # first. It does in the list of sources, but lld takes the members of an archive in the order in which
  # they are asked for. So the baseline gets a symbol that every link asks for at its start.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    set(symbol quantmath_baseline_${hash})
    set(header "${CMAKE_BINARY_DIR}/quantmath_tiers/${symbol}.hpp")
    file(CONFIGURE OUTPUT "${header}" CONTENT
         "#pragma once\nextern char ${symbol} __asm__(\"${symbol}\");\nchar ${symbol};\n")
    set_property(SOURCE "${path}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS "-include${header}")
    target_link_options(${target} INTERFACE "LINKER:-u,${symbol}")
  endif()
endfunction()
