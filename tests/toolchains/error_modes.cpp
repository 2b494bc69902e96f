// Compiled three times for one program, with PART named for its way of reporting errors.
#include <cstdio>
#include <cstring>

#if defined(WITH_HOOK)
#define QUANTMATH_ON_ERROR(message) (std::puts(message), std::fflush(stdout))
#endif
#include <quantmath/quantmath.hpp>

void Aborting(float scale);
void Reporting(float scale);
void Throwing(float scale);

void PART(float scale) {
  const float values[] = {1};
  std::int8_t codes[1];
  quantmath::Quantize(values, codes, {scale, 0});
}

#if defined(__cpp_exceptions)
int main(int /*argc*/, char** argv) {
  if (std::strcmp(argv[1], "abort") == 0) Aborting(-2);
  if (std::strcmp(argv[1], "report") == 0) Reporting(-2);
  try {
    Throwing(-2);
  } catch (const std::invalid_argument& error) {
    std::printf("caught %s\n", error.what());
  }
}
#endif
