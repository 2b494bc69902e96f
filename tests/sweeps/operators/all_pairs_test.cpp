// The shortcuts for 8-bit codes, on every input.
#include "support/byte_shortcuts.hpp"

TEST_CASE("All pairs: thousands of parameters for add, subtract, multiply and convert") {
  CheckByteShortcuts(10000);
}
