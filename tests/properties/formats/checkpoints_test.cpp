// Checkpoints of any layout and contents, beside guard pages.
#include "support/checkpoint_trial.hpp"
#include "support/guarded.hpp"
#include "support/random.hpp"

TEST_CASE("A checkpoint of any bytes is read as its format says, or is refused untouched") {
  Random random(161);
  for (int round = 0; round < 1000; ++round) {
    const auto bytes = random.Many(499, [&] { return static_cast<std::uint8_t>(random.Word()); });
    CheckpointTrial<Guarded<std::uint8_t>> trial(bytes.data(), bytes.size());
    const std::string fault = trial.Run();
    const qm::checkpoint::Layout layout = trial.Layout();
    INPUTS(round, fault, layout.format, layout.rows, layout.columns, layout.bits,
           layout.group_size);
    REQUIRE_HOLDS(fault.empty());
  }
}
