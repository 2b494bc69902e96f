// Which instruction set the tests run on.
#include "support/common.hpp"

TEST_CASE("The flags select the back end that the preset is named for") {
  const std::string expected = EXPECTED_BACKEND;
  const std::string allowed = expected.empty() ? "scalar sse2 avx2 neon" : expected;
  CHECK(allowed.find(qm::BackendName()) != std::string::npos);
}
