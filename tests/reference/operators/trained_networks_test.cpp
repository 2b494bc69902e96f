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

TEST_CASE("With the other tag, they equal the default interpreter after every operator") {
  const auto read = [](const std::string& name, std::size_t count) {
    return ReadRecords(name, count, REAL_MODELS_DIR);
  };
  for (const engine::Network& network :
       {engine::kNetworks[0], engine::kNetworks[1], engine::kNetworks[2]}) {
    const std::string name = network.name;
    CAPTURE(name);
    auto layers = read(name, network.operators);
    if (name == "person_detect") {
      for (Record layer : read("person_detect_end", 2)) {
        layer.erase("inputs");  // Each takes the output of the layer before.
        layers.push_back(layer);
      }
    }
    CountAnswers("XNNPACK", layers.size());
    CHECK(engine::Compare<qm::Xnnpack>(layers, read(name + "_runs", 2),
                                       read(name + "_default_runs", 2)) == "equal");
  }
}
