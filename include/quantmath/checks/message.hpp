// Error text in a fixed buffer. It does without snprintf, which on bare metal brings in the heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/core/bits.hpp"
#include "quantmath/core/types.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline constexpr std::size_t kNoIndex = SIZE_MAX;

/// An argument, or one element of it: "scale", "scales[7]" or "bias of channel 7".
struct Name {
  constexpr Name(const char* argument, std::size_t element = kNoIndex,
                 bool of_channel = false) noexcept
      : text(argument), index(element), is_channel(of_channel) {}

  const char* text;
  std::size_t index;
  bool is_channel;
};

constexpr Name OfChannel(const char* argument, std::size_t channel) noexcept {
  return {argument, channel, true};
}

/// Text from the caller, which need not end in a zero. Only its start is printed.
struct Quoted {
  const char* text;
  std::size_t size;
};

class Message {
 public:
  [[nodiscard]] const char* Text() const noexcept { return text_; }

  QUANTMATH_DETAIL_COLD void Append(const char* text) noexcept {
    while (*text != '\0') Put(*text++);
  }

  void Append(Quoted quoted) noexcept {
    Put('"');
    for (std::size_t i = 0; i < Min<std::size_t>(quoted.size, 32); ++i) Put(quoted.text[i]);
    Put('"');
  }

  QUANTMATH_DETAIL_COLD void Append(Name name) noexcept {
    Append(name.text);
    if (name.index == kNoIndex) return;
    Append(name.is_channel ? " of channel " : "[");
    Append(name.index);
    if (!name.is_channel) Put(']');
  }

  void Append(Limits limits) noexcept { AppendAll("[", limits.min, ", ", limits.max, "]"); }

  template <class Int, std::enable_if_t<std::is_integral_v<Int>, int> = 0>
  void Append(Int value) noexcept {
    const auto bits = static_cast<std::uint64_t>(+value);
    const bool negative = std::is_signed_v<Int> && (bits >> 63) != 0;
    if (negative) Put('-');
    AppendDigits(negative ? 0 - bits : bits, 0);
  }

  void Append(float value) noexcept { Append(static_cast<double>(value)); }

  /// Six significant digits, in the style of %g.
  QUANTMATH_DETAIL_COLD void Append(double value) noexcept {
    if (IsNaN(value)) return Append("NaN");
    if (HasSignBit(value)) Put('-');
    if (!IsFinite(value)) return Append("inf");
    auto magnitude = BitCast<double>(MagnitudeBits(value));
    if (magnitude == 0) return Put('0');
    int exponent = 5;
    for (; magnitude < 99999.95_d; --exponent) magnitude *= 10;
    for (; magnitude >= 999999.5_d; ++exponent) magnitude /= 10;
    const bool scientific = exponent < -4 || exponent > 5;
    int decimals = scientific ? 5 : 5 - exponent;
    auto digits = (static_cast<std::uint32_t>(2 * magnitude) + 1) / 2;
    for (; decimals > 0 && digits % 10 == 0; --decimals) digits /= 10;
    AppendDigits(digits, decimals);
    if (!scientific) return;
    Append(exponent < 0 ? "e-" : "e+");
    if (exponent > -10 && exponent < 10) Put('0');
    Append(Max(exponent, -exponent));
  }

  /// Anything that knows how to print itself.
  template <class Part>
  auto Append(const Part& part) noexcept -> decltype(part.AppendTo(*this)) {
    part.AppendTo(*this);
  }

  template <class... Parts>
  void AppendAll(Parts... parts) noexcept {
    (Append(parts), ...);
  }

 private:
  void Put(char letter) noexcept {
    if (size_ + 1 < sizeof(text_)) text_[size_++] = letter;
  }

  /// Prints number / 10^decimals.
  QUANTMATH_DETAIL_COLD void AppendDigits(std::uint64_t number, int decimals) noexcept {
    if (number >= 10 || decimals > 0) AppendDigits(number / 10, decimals - 1);
    if (decimals == 1) Put('.');
    Put(static_cast<char>('0' + number % 10));
  }

  char text_[384] = {};
  std::size_t size_ = 0;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
