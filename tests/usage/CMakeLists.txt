# The library as users meet it: the examples and the manual's snippets.
foreach(example quantize_weights tutorial gemm explain)
  quantmath_add_program(${example} "${PROJECT_SOURCE_DIR}/docs/examples/${example}.cpp")
endforeach()
add_test(NAME usage.gemm COMMAND gemm)
add_test(NAME usage.quantize_weights
         COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/quantize_weights.sh"
                 $<TARGET_FILE:quantize_weights> "${QUANTMATH_REAL_MODELS_DIR}")
add_test(NAME usage.explain
         COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/explain.sh" $<TARGET_FILE:explain>)

# Each ```cpp block of the manual becomes the body of a function, which is run with its asserts on.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
add_custom_command(OUTPUT snippets.cpp
                   COMMAND awk -f "${CMAKE_CURRENT_SOURCE_DIR}/snippets.awk" ${pages} > snippets.cpp
                   DEPENDS snippets.awk ${pages} VERBATIM)
quantmath_add_program(snippets "${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp")
find_package(Threads REQUIRED)
target_link_libraries(snippets PRIVATE Threads::Threads)
add_test(NAME usage.snippets COMMAND snippets)

add_custom_command(OUTPUT readme.cpp
                   COMMAND awk -v fence=c++ -f "${CMAKE_CURRENT_SOURCE_DIR}/blocks.awk"
                           "${PROJECT_SOURCE_DIR}/README.md" > readme.cpp
                   DEPENDS blocks.awk "${PROJECT_SOURCE_DIR}/README.md" VERBATIM)
quantmath_add_program(readme "${CMAKE_CURRENT_BINARY_DIR}/readme.cpp")
add_test(NAME usage.manual
         COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/manual.sh" $<TARGET_FILE:readme> $<TARGET_FILE:tutorial>)
