cmake_minimum_required(VERSION 3.21)

file(STRINGS include/quantmath/version.hpp quantmath_version REGEX "^#define QUANTMATH_VERSION_")
list(TRANSFORM quantmath_version REPLACE ".* " "")
list(JOIN quantmath_version . quantmath_version)
project(quantmath VERSION ${quantmath_version} LANGUAGES CXX
        DESCRIPTION "Quantization math with the exact bits of the runtime you name")

option(QUANTMATH_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(QUANTMATH_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(QUANTMATH_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})

add_library(quantmath INTERFACE)
add_library(quantmath::quantmath ALIAS quantmath)
# In another project the headers are the system's, as installed ones are, and so draw no warnings.
if(PROJECT_IS_TOP_LEVEL)
  target_include_directories(quantmath INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
else()
  target_include_directories(quantmath SYSTEM INTERFACE
                             "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
endif()
target_compile_features(quantmath INTERFACE cxx_std_17)
include(cmake/tiers.cmake)

if(QUANTMATH_INSTALL)
  include(cmake/install.cmake)
endif()
if(QUANTMATH_BUILD_TESTS OR QUANTMATH_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
endif()
if(QUANTMATH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(QUANTMATH_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
