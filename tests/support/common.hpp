// Small things that most tests need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <quantmath/quantmath.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace qm = quantmath;

template <class To, class From>
To Reinterpret(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof(to));
  return to;
}

// Through volatile, so that these also work in the builds with -ffast-math.
inline std::uint32_t Bits(float value) {
  const volatile auto bits = Reinterpret<std::uint32_t>(value);
  return bits;
}
inline float FromBits(std::uint32_t bits) {
  const volatile std::uint32_t hidden = bits;
  return Reinterpret<float, std::uint32_t>(hidden);
}
/// The value, out of the optimizer's sight.
inline float Hidden(float value) { return FromBits(Bits(value)); }
inline float NaN() { return FromBits(0x7FC00000); }
inline float Infinity() { return FromBits(0x7F800000); }
inline float MinusInfinity() { return FromBits(0xFF800000); }
inline bool IsNaN(float value) { return (Bits(value) & 0x7FFFFFFF) > 0x7F800000; }

/// The float `count` places further from zero.
inline float Nudged(float value, int count) {
  return FromBits(Bits(value) + static_cast<std::uint32_t>(count));
}

inline constexpr std::size_t kNone = SIZE_MAX;

/// The index of the first element whose bytes differ, or kNone.
template <class T>
std::size_t FirstDifference(const T* a, const T* b, std::size_t count) {
  const auto same = [](const void* x, const void* y, std::size_t bytes) {
    return bytes == 0 || std::memcmp(x, y, bytes) == 0;
  };
  if (same(a, b, count * sizeof(T))) return kNone;
  std::size_t i = 0;
  while (same(a + i, b + i, sizeof(T))) ++i;
  return i;
}

template <class T>
std::size_t FirstDifference(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() ? FirstDifference(a.data(), b.data(), a.size()) : 0;
}

/// The message with which a call is refused, or "accepted".
template <class Call>
std::string Refusal(const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const qm::InvalidArgument& error) {
    return error.what();
  }
  return "accepted";
}

/// Checks that the expression throws InvalidArgument, and that its message contains the text.
#define CHECK_REFUSED(text, ...) CheckContains(Refusal([&] { return __VA_ARGS__; }), text, __LINE__)

inline void CheckContains(const std::string& message, const char* text, int line) {
  CAPTURE(message, text, line);
  CHECK((message != "accepted" && message.find(text) != std::string::npos));
}

/// How many elements a T holds.
template <class T>
inline constexpr std::size_t kPerUnit =
    std::is_same_v<T, qm::Int2x4> || std::is_same_v<T, qm::UInt2x4> ? 4
    : std::is_same_v<T, qm::Int4x2> || std::is_same_v<T, qm::UInt4x2> ||
            std::is_same_v<T, qm::Float4x2>
        ? 2
        : 1;
template <class T>
inline constexpr bool kIsPacked = kPerUnit<T> > 1;

template <class T>
constexpr std::size_t UnitsFor(std::size_t count) {
  return (count + kPerUnit<T> - 1) / kPerUnit<T>;
}

/// An array of `count` codes of any type.
template <class Code>
std::vector<Code> RoomFor(std::size_t count) {
  return std::vector<Code>(UnitsFor<Code>(count));
}

/// Stores numbers as codes, packing them by the documented layout. A narrow float takes its bits.
template <class Code>
std::vector<Code> AsCodes(const std::vector<std::int32_t>& numbers) {
  auto codes = RoomFor<Code>(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if constexpr (std::is_class_v<Code>) {
      constexpr std::size_t kWidth = 8 / kPerUnit<Code>;
      std::uint8_t& bits = codes[i / kPerUnit<Code>].bits;
      bits = static_cast<std::uint8_t>(
          bits + ((numbers[i] & ((1 << kWidth) - 1)) << (i % kPerUnit<Code> * kWidth)));
    } else {
      codes[i] = static_cast<Code>(numbers[i]);
    }
  }
  return codes;
}

/// Calls visit with a value of the code type that a data file names.
template <class Visit>
void WithCodeType(const std::string& name, Visit visit) {
  if (name == "uint8") return visit(std::uint8_t{});
  if (name == "int8") return visit(std::int8_t{});
  if (name == "uint16") return visit(std::uint16_t{});
  if (name == "int16") return visit(std::int16_t{});
  if (name == "uint4") return visit(qm::UInt4x2{});
  if (name == "int4") return visit(qm::Int4x2{});
  REQUIRE(name == "int32");
  visit(std::int32_t{});
}
