// What the benchmarks share. A case is named "kernel/implementation/elements"; report.py turns
// those names into ratios.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <quantmath/quantmath.hpp>
#include <string>
#include <utility>

namespace qm = quantmath;

inline constexpr std::size_t kKi = 1024;
inline constexpr std::size_t kMi = kKi * kKi;
inline constexpr std::size_t kMost = 32 * kMi;
inline constexpr std::initializer_list<std::size_t> kSizes{4 * kKi, 64 * kKi, kMi, kMost};
inline constexpr std::initializer_list<std::size_t> kMiddleSizes{64 * kKi, kMi};
inline constexpr std::initializer_list<std::size_t> kMatrixSizes{64 * kKi, kMi, 10 * kMi};
inline constexpr std::initializer_list<std::size_t> kShortSizes{16, 23, 40, 100, 256};

inline constexpr std::size_t kSoftmaxRow = 1000;

// The second input and the outputs of the operators. Like a trained model's, they are not round.
inline constexpr qm::QuantizationParams kAddend{0.1041950f, 4};
inline constexpr qm::QuantizationParams kSum{0.0809457f, 1};
inline constexpr qm::QuantizationParams kProduct{0.4183712f, 1};

// Variables, so that no implementation is compiled for their values.
extern qm::QuantizationParams params;
extern qm::FixedPointMultiplier multiplier;

/// Buffers of kMost elements, aligned to a cache line. All implementations use the same ones.
struct Data {
  const float* values;  ///< Uniform over the range of int8 codes.
  const std::int8_t* codes;
  const std::int32_t* sums;
  float* out_values;
  std::int8_t* out_codes;
};
const Data& Buffers();

/// Makes the call to be timed, for a number of elements.
using Prepare = std::function<std::function<void()>(std::size_t count)>;
void AddPrepared(const std::string& name, std::initializer_list<std::size_t> sizes,
                 const Prepare& prepare);

/// Adds a case that needs no set-up: run(buffers, count) is timed.
template <class Run>
void Add(const std::string& name, std::initializer_list<std::size_t> sizes, Run run) {
  AddPrepared(name, sizes, [run = std::move(run)](std::size_t count) {
    return [run, data = Buffers(), count] { run(data, count); };
  });
}

void AddArrays();
void AddTensors();
void AddLayers();
void AddOperators();
void AddRuntimes();
void AddTokens();
void AddTies();
void AddEpilogues();
void AddFormats();
void AddGgmlTypes();
void AddCheckpoints();
void AddCalibration();
void AddShapes();
void AddScalarShapes();
void AddPeers();
