// Firmware that runs the trained networks, whose files it reads from the host.
#include <cstdio>

#include "support/engine.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  for (const engine::Network& network : engine::kNetworks)
    std::printf("%s: %s\n", network.name, engine::Compare(network, REAL_MODELS_DIR).c_str());
}
