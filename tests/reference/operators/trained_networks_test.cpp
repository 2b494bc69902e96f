// Trained networks, against the hashes that TFLite gave.
#include "support/engine.hpp"
#include "support/report.hpp"

TEST_CASE("Three trained networks equal TFLite after every operator") {
  for (const engine::Network& network : engine::kNetworks) {
    CAPTURE(network.name);
    CountAnswers("TFLite", network.operators);
    CHECK(engine::Compare(network, REAL_MODELS_DIR) == "equal");
  }
}
