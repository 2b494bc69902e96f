// Reads the trained models' floats. Only for builds that define REAL_MODELS_DIR.
#pragma once

#include <fstream>

#include "support/common.hpp"

inline std::vector<float> ReadFloats(const std::string& name, std::size_t count) {
  std::vector<float> values(count);
  std::ifstream file(REAL_MODELS_DIR "/" + name, std::ios::binary);
  REQUIRE(file.read(reinterpret_cast<char*>(values.data()),
                    static_cast<std::streamsize>(count * sizeof(float))));
  return values;
}
