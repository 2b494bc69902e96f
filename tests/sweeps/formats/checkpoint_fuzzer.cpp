// libFuzzer's entry to the checkpoint functions. docs/contributing.md says how to run it.
#include <cstdio>
#include <cstdlib>

#include "support/checkpoint_trial.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string fault = CheckpointTrial<std::vector<std::uint8_t>>(data, size).Run();
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
