// Seeded inputs, the same with every standard library, and rich in the cases that random ones miss.
#pragma once

#include <cmath>
#include <initializer_list>

#include "support/common.hpp"

/// The case for a round, from a table whose cases take turns.
template <class Case, std::size_t kCount>
const Case& InTurn(const Case (&cases)[kCount], std::size_t round) {
  return cases[round % kCount];
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint32_t Word() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint32_t>(state_ >> 32);
  }
  std::size_t Below(std::size_t count) { return Word() % count; }
  bool OneIn(std::size_t count) { return Below(count) == 0; }
  std::int32_t In(qm::Limits limits) {
    return static_cast<std::int32_t>(limits.min +
                                     Word() % (std::int64_t{limits.max} - limits.min + 1));
  }
  template <class T>
  T Pick(std::initializer_list<T> options) {
    return options.begin()[Below(options.size())];
  }

  /// A float in [2^lowest, 2^(highest + 1)); some are powers of two, which make exact ties.
  float Scale(int lowest = -12, int highest = 4) {
    const float significand = OneIn(4) ? 1 : FromBits(0x3F800000 + (Word() >> 9));
    return std::ldexp(significand, In({lowest, highest}));
  }

  qm::QuantizationParams Params(qm::Limits type) {
    return {Scale(), OneIn(4) ? Pick({type.min, type.max, 0})
                              : In(type) >> (type.max > 65535 ? In({0, 30}) : 0)};
  }

  /// The whole type, or a part of it.
  qm::Limits LimitsIn(qm::Limits type) {
    const std::int32_t low = In(type);
    return OneIn(2) ? type : qm::Limits{low, In({low, type.max})};
  }

  /// An int32 of any magnitude.
  std::int32_t Accumulator() {
    if (OneIn(16)) return Pick({INT32_MIN, INT32_MIN + 1, -1, 0, 1, 1 << 30, INT32_MAX});
    const auto word = static_cast<std::int32_t>(Word());
    return word >> In({0, 31});
  }

  qm::FixedPointMultiplier Multiplier(qm::Limits shifts = {-31, 30}) {
    return {OneIn(3) ? Pick({0, 1, 1 << 30, 3 << 29, INT32_MAX}) : In({0, INT32_MAX}), In(shifts)};
  }

  float Special() {
    if (OneIn(2)) return FromBits(Word());
    const std::uint32_t magnitude = Pick({0U, 1U, 0x7FFFFFU, 0x4F000000U, 0x4EFFFFFFU, 0x7F7FFFFFU,
                                          0x7F800000U, 0x7F800001U, 0x7FC00000U, 0x7FFFFFFFU});
    return FromBits(magnitude | (Word() & 0x80000000));
  }

  /// Within two floats of a tie, in or just outside the type.
  float NearTie(qm::QuantizationParams params, qm::Limits type) {
    const double code = In(type) >> (type.max > 65535 ? In({0, 30}) : 0);
    const double steps = code - params.zero_point + In({-2, 2}) + 0.5;
    return Nudged(static_cast<float>(steps) * params.scale, In({-2, 2}));
  }

  /// A near tie, an ordinary value or a special one.
  float Value(qm::QuantizationParams params, qm::Limits type) {
    if (OneIn(12)) return Special();
    return NearTie(params, type) + (OneIn(3) ? params.scale * Scale(-4, -2) : 0);
  }

  template <class Make>
  auto Many(std::size_t count, Make make) {
    std::vector<decltype(make())> elements(count);
    for (auto& element : elements) element = make();
    return elements;
  }

 private:
  std::uint64_t state_;
};
