set(QUANTMATH_TEST_SUITES "reference;properties;usage" CACHE STRING
    "Any of: reference, properties, usage, toolchains, sweeps")
set(QUANTMATH_TEST_BACKEND "" CACHE STRING "The back end that the flags must select")
set(QUANTMATH_REAL_MODELS_DIR "" CACHE PATH "A folder with weights.f32 and person_detect.txt")

if(NOT QUANTMATH_TEST_SUITES STREQUAL "toolchains")
  quantmath_find_or_fetch(Catch2 https://github.com/catchorg/Catch2.git v2.13.10)
  add_library(quantmath_test_support STATIC support/records.cpp support/guarded.cpp
                                            support/report.cpp)
  target_include_directories(quantmath_test_support PUBLIC .)
  target_link_libraries(quantmath_test_support PUBLIC quantmath::quantmath)
  target_compile_definitions(quantmath_test_support PUBLIC
    DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data" EXPECTED_BACKEND="${QUANTMATH_TEST_BACKEND}")
  if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    target_link_libraries(quantmath_test_support PUBLIC Catch2::Catch2WithMain)
    target_compile_definitions(quantmath_test_support PUBLIC USE_CATCH2_V3)
  else()
    target_link_libraries(quantmath_test_support PUBLIC Catch2::Catch2)
    target_sources(quantmath_test_support PRIVATE support/main.cpp)
    set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endif()

# One program from <suite>/<name>_test.cpp, and one CTest test for each of those files.
function(quantmath_add_suite suite)
  list(TRANSFORM ARGN REPLACE ".+" "${suite}/\\0_test.cpp" OUTPUT_VARIABLE sources)
  quantmath_add_program(quantmath_${suite} ${sources})
  target_link_libraries(quantmath_${suite} PRIVATE quantmath_test_support)
  # Catch2 v2's TEMPLATE_TEST_CASE needs one.
  target_compile_options(quantmath_${suite} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-c++20-extensions>)
  foreach(name IN LISTS ARGN)
    add_test(NAME ${suite}.${name} COMMAND quantmath_${suite} "-#" "[#${name}_test]")
    set_tests_properties(${suite}.${name} PROPERTIES TIMEOUT 7200
                         FAIL_REGULAR_EXPRESSION "No test cases matched")
  endforeach()
endfunction()

if("reference" IN_LIST QUANTMATH_TEST_SUITES)
  set(names float_files integer_files layer_files pitfalls tool_files tool_layer_files
            model_pitfalls narrow_files block_files)
  if(QUANTMATH_REAL_MODELS_DIR)
    list(APPEND names real_models)
    set_source_files_properties(reference/real_models_test.cpp reference/block_files_test.cpp
      PROPERTIES
      COMPILE_DEFINITIONS REAL_MODELS_DIR="${QUANTMATH_REAL_MODELS_DIR}")
  endif()
  quantmath_add_suite(reference ${names})
endif()

if("properties" IN_LIST QUANTMATH_TEST_SUITES)
  quantmath_add_suite(properties quantize requantize requantizer tensor dynamic bad_input interface
                      scalar shortcuts narrow_types layer formulas stored_params any_span values
                      epilogue tosa_rescale tool_arguments float_codes blocks block_arguments)
endif()

if("sweeps" IN_LIST QUANTMATH_TEST_SUITES)
  quantmath_add_suite(sweeps all_floats all_scales all_narrow huge_array)
endif()

if("usage" IN_LIST QUANTMATH_TEST_SUITES)
  add_subdirectory(usage)
endif()

if("toolchains" IN_LIST QUANTMATH_TEST_SUITES)
  list(JOIN quantmath_warnings " " warnings)
  foreach(name headers misuse mixed_flags error_modes bare_metal)
    add_test(NAME toolchains.${name}
             COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/toolchains/${name}.sh")
    set_tests_properties(toolchains.${name} PROPERTIES ENVIRONMENT "WARNINGS=${warnings}")
  endforeach()
endif()
