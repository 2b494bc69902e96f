# Settings for the project's own programs. A consumer gets none of them.
include(FetchContent)

set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Benchmarks mean nothing without optimization" FORCE)
endif()
set(quantmath_warnings -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow
                       -Wdouble-promotion -Wold-style-cast)

function(quantmath_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE quantmath::quantmath)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${name} PRIVATE ${quantmath_warnings})
  endif()
endfunction()

# Uses the installed package, and downloads it only where there is none.
macro(quantmath_find_or_fetch package repository tag)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(STATUS "${package} is not installed: fetching it from ${repository}. The library itself "
                   "needs no download: pass -DQUANTMATH_BUILD_TESTS=OFF -DQUANTMATH_BUILD_BENCHMARKS=OFF.")
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()
