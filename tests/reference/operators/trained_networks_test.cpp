// Trained networks, against the hashes that TFLite gave.
#include "support/common.hpp"
#include "support/engine.hpp"

TEST_CASE("Three trained networks equal TFLite after every operator") {
  for (const engine::Network& network : engine::kNetworks) {
    CAPTURE(network.name);
    CHECK(engine::Compare(network, REAL_MODELS_DIR) == "equal");
  }
}
