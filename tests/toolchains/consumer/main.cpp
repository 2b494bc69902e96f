#include <cstdint>
#include <quantmath/quantmath.hpp>

#if defined(PACKAGE_VERSION)
static_assert(QUANTMATH_VERSION_MAJOR * 10000 + QUANTMATH_VERSION_MINOR * 100 +
                  QUANTMATH_VERSION_PATCH ==
              PACKAGE_VERSION);
#endif

int main() try {
  const float values[] = {1.25f, -100};
  std::int8_t codes[2];
  quantmath::Quantize(values, codes, {0.5f, 1});
  return codes[0] == 4 && codes[1] == -128 ? 0 : 1;
} catch (const quantmath::InvalidArgument&) {
  return 2;
}
