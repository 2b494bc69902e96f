set(QUANTMATH_TEST_SUITES "reference;properties;contract;usage" CACHE STRING
    "Any of: reference, properties, contract, usage, libraries, peers, toolchains, sweeps")
set(QUANTMATH_TEST_PROPERTIES_FLAGS "" CACHE STRING
    "More flags for the properties suite and ggml's searches, which are slow to run without optimization")
set(QUANTMATH_TEST_BACKEND "" CACHE STRING "The back end that the flags must select")
set(QUANTMATH_REAL_MODELS_DIR "" CACHE PATH "A folder with the trained models of docs/test-data.md")

if(NOT QUANTMATH_TEST_SUITES STREQUAL "toolchains")
  quantmath_find_or_fetch(Catch2 https://github.com/catchorg/Catch2.git v2.13.10)
  add_library(quantmath_test_support STATIC support/records.cpp support/guarded.cpp
                                            support/report.cpp support/ggml.cpp)
  set_source_files_properties(support/ggml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "${QUANTMATH_TEST_PROPERTIES_FLAGS}")
  target_include_directories(quantmath_test_support PUBLIC .)
  target_link_libraries(quantmath_test_support PUBLIC quantmath::quantmath)
  target_compile_definitions(quantmath_test_support PUBLIC CATCH_CONFIG_FAST_COMPILE
    DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data" EXPECTED_BACKEND="${QUANTMATH_TEST_BACKEND}")
  if(QUANTMATH_REAL_MODELS_DIR)
    target_compile_definitions(quantmath_test_support PUBLIC
                               REAL_MODELS_DIR="${QUANTMATH_REAL_MODELS_DIR}")
  endif()
  if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    target_link_libraries(quantmath_test_support PUBLIC Catch2::Catch2WithMain)
    target_compile_definitions(quantmath_test_support PUBLIC USE_CATCH2_V3)
  elseif(TARGET Catch2::Catch2WithMain AND NOT CMAKE_CROSSCOMPILING)
    target_link_libraries(quantmath_test_support PUBLIC Catch2::Catch2WithMain)
  else()
    target_link_libraries(quantmath_test_support PUBLIC Catch2::Catch2)
    target_sources(quantmath_test_support PRIVATE support/main.cpp)
    set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endif()

# The files that match a pattern. Those named trained_* need the trained models.
function(quantmath_find_tests result pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  if(NOT QUANTMATH_REAL_MODELS_DIR)
    list(FILTER files EXCLUDE REGEX "/trained_[^/]*$")
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# One program from <suite>/<job>/<subject>_test.cpp, and one CTest test for each of those files.
# Catch2 picks a file's cases by its name alone, so CMake refuses a name that a suite has twice.
function(quantmath_add_suite suite)
  quantmath_find_tests(sources ${suite}/*/*_test.cpp)
  quantmath_add_program(quantmath_${suite} ${sources})
  target_link_libraries(quantmath_${suite} PRIVATE quantmath_test_support)
  # Catch2 v2's TEMPLATE_TEST_CASE needs one.
  target_compile_options(quantmath_${suite} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-c++20-extensions>)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" name "${source}")
    add_test(NAME ${suite}.${name} COMMAND quantmath_${suite} "-#" "[#${name}_test]")
    set_tests_properties(${suite}.${name} PROPERTIES TIMEOUT 7200
                         FAIL_REGULAR_EXPRESSION "No test cases matched")
  endforeach()
endfunction()

foreach(suite reference properties contract peers sweeps)
  if(suite IN_LIST QUANTMATH_TEST_SUITES)
    quantmath_add_suite(${suite})
  endif()
endforeach()

if("properties" IN_LIST QUANTMATH_TEST_SUITES)
  target_compile_options(quantmath_properties PRIVATE ${QUANTMATH_TEST_PROPERTIES_FLAGS})
endif()

if("libraries" IN_LIST QUANTMATH_TEST_SUITES)
  find_package(Eigen3 REQUIRED)
  find_package(xtensor REQUIRED)
  quantmath_add_suite(libraries)
  target_link_libraries(quantmath_libraries PRIVATE Eigen3::Eigen xtensor)
endif()

if("usage" IN_LIST QUANTMATH_TEST_SUITES)
  add_subdirectory(usage)
endif()

if("toolchains" IN_LIST QUANTMATH_TEST_SUITES)
  list(JOIN quantmath_warnings " " warnings)
  quantmath_find_tests(scripts toolchains/*.sh)
  foreach(script IN LISTS scripts)
    get_filename_component(name "${script}" NAME_WE)
    add_test(NAME toolchains.${name} COMMAND bash "${script}")
    set_tests_properties(toolchains.${name} PROPERTIES ENVIRONMENT
                         "WARNINGS=${warnings};REAL_MODELS_DIR=${QUANTMATH_REAL_MODELS_DIR}")
  endforeach()
endif()
