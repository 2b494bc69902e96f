#include <benchmark/benchmark.h>

#include <cstdlib>
#include <random>

#include "harness.hpp"

qm::QuantizationParams params{0.0371f, -3};
qm::FixedPointMultiplier multiplier{1518500250, -8};

namespace {

/// The offsets keep inputs and outputs from sharing their low address bits, which stalls loads.
template <class T, class Make>
T* Filled(std::size_t offset_bytes, Make make) {
  T* elements = static_cast<T*>(std::aligned_alloc(4096, kMost * sizeof(T) + 4096)) +
                offset_bytes / sizeof(T);
  for (std::size_t i = 0; i < kMost; ++i) elements[i] = static_cast<T>(make());
  return elements;
}

}  // namespace

const Data& Buffers() {
  static const Data kData = [] {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> code(-128, 127);
    return Data{Filled<float>(0, [&] { return code(random) * params.scale; }),
                Filled<std::int8_t>(512, [&] { return code(random); }),
                Filled<std::int32_t>(1024, [&] { return code(random) * 400; }),
                Filled<float>(2048, [] { return 0; }), Filled<std::int8_t>(3072, [] { return 0; })};
  }();
  return kData;
}

void AddPrepared(const std::string& name, std::initializer_list<std::size_t> sizes,
                 const Prepare& prepare) {
  for (const std::size_t count : sizes) {
    const auto time = [prepare, count](benchmark::State& state) {
      const std::function<void()> call = prepare(count);
      call();  // Warms the caches.
      while (state.KeepRunning()) call();
      state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(count));
    };
    benchmark::RegisterBenchmark((name + "/" + std::to_string(count)).c_str(), time);
  }
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::AddCustomContext("backend", qm::BackendName());
  benchmark::AddCustomContext("compiler", __VERSION__);
  AddArrays();
  AddTensors();
  AddLayers();
  AddOperators();
  AddRuntimes();
  AddTokens();
  AddTies();
  AddEpilogues();
  AddFormats();
  AddGgmlTypes();
  AddCheckpoints();
  AddCalibration();
  AddShapes();
  AddScalarShapes();
  AddPeers();
  benchmark::RunSpecifiedBenchmarks();
}
