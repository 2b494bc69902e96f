cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 11)  # Linking quantmath must raise it.
set(before "${CMAKE_BUILD_TYPE}/${CMAKE_CXX_FLAGS}")

if(HOW STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(quantmath GIT_REPOSITORY "${LOCATION}" GIT_TAG main)
  FetchContent_MakeAvailable(quantmath)
elseif(HOW STREQUAL "subdirectory")
  file(TO_CMAKE_PATH "${LOCATION}" location)
  add_subdirectory("${location}" quantmath)
else()
  find_package(quantmath 1.0 REQUIRED)
  math(EXPR version "${quantmath_VERSION_MAJOR} * 10000 + ${quantmath_VERSION_MINOR} * 100
                     + ${quantmath_VERSION_PATCH}")
  add_compile_definitions(PACKAGE_VERSION=${version})
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE quantmath::quantmath)
# Far stricter than quantmath's own warnings.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(consumer PRIVATE -Werror -Wall -Wextra -Wuseless-cast -Wfloat-equal -Weffc++
                         -Wpadded -Wswitch-default -Wswitch-enum -Wundef -Wcast-align=strict)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(consumer PRIVATE -Werror -Weverything -Wno-c++98-compat-pedantic)
endif()
add_executable(dispatch ../../../docs/examples/dispatch/main.cpp)
target_link_libraries(dispatch PRIVATE quantmath::quantmath)
quantmath_add_tiers(dispatch ../../../docs/examples/dispatch/kernels.cpp)

add_library(kernels STATIC EXCLUDE_FROM_ALL)
quantmath_add_tiers(kernels engine_kernels.cpp)
set_source_files_properties(engine_kernels.cpp PROPERTIES COMPILE_DEFINITIONS SET_FOR_THIS_FILE)
target_link_libraries(kernels PUBLIC quantmath::quantmath)
add_library(engine STATIC EXCLUDE_FROM_ALL engine.cpp)
target_link_libraries(engine PUBLIC kernels)
add_executable(engine_user EXCLUDE_FROM_ALL engine_user.cpp)
# In this order, the linker has seen both tiers before either is asked for.
target_link_libraries(engine_user PRIVATE kernels engine)

enable_testing()
add_test(NAME consumer COMMAND consumer)
add_test(NAME dispatch COMMAND dispatch)
set_tests_properties(dispatch PROPERTIES PASS_REGULAR_EXPRESSION ": 0 2 2 4")

get_target_property(options quantmath::quantmath INTERFACE_COMPILE_OPTIONS)
if(options OR QUANTMATH_BUILD_TESTS OR QUANTMATH_BUILD_BENCHMARKS
   OR NOT before STREQUAL "${CMAKE_BUILD_TYPE}/${CMAKE_CXX_FLAGS}")
  message(FATAL_ERROR "quantmath brought more than its include path")
endif()
