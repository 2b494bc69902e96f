set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
set(BENCHMARK_ENABLE_WERROR OFF)
quantmath_find_or_fetch(benchmark https://github.com/google/benchmark.git v1.9.5)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_flags -mavx2 -mfma -mf16c)
endif()
set(QUANTMATH_BENCHMARK_FLAGS "${default_flags}" CACHE STRING "Flags that select the back end")

quantmath_add_program(quantmath_benchmarks main.cpp arrays.cpp tensors.cpp layers.cpp formats.cpp
                      ggml_types.cpp operators.cpp epilogues.cpp shapes.cpp scalar_shapes.cpp
                      calibration.cpp checkpoints.cpp runtimes.cpp tokens.cpp ties.cpp peers.cpp)
target_link_libraries(quantmath_benchmarks PRIVATE benchmark::benchmark)
target_compile_options(quantmath_benchmarks PRIVATE ${QUANTMATH_BENCHMARK_FLAGS})

# The peers are optional: without one, its rows have no ratio.
find_library(XNNPACK_LIBRARY XNNPACK)
find_library(CPUINFO_LIBRARY cpuinfo)
find_file(CPUINFO_HEADER cpuinfo.h)
find_file(PTHREADPOOL_HEADER pthreadpool.h)
if(XNNPACK_LIBRARY AND CPUINFO_LIBRARY AND CPUINFO_HEADER AND PTHREADPOOL_HEADER)
  target_link_libraries(quantmath_benchmarks PRIVATE ${XNNPACK_LIBRARY} ${CPUINFO_LIBRARY})
  target_compile_definitions(quantmath_benchmarks PRIVATE HAVE_XNNPACK)
endif()
find_package(ggml QUIET)
if(ggml_FOUND)
  target_link_libraries(quantmath_benchmarks PRIVATE ggml::ggml)
  target_compile_definitions(quantmath_benchmarks PRIVATE HAVE_GGML)
endif()
