// GGUF's F32, F16 and BF16: little-endian floats at any alignment, as blocks of one value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/arrays/detail/range_loops.hpp"
#include "quantmath/arrays/detail/strips.hpp"
#include "quantmath/formats/ggml/codec.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class T>
struct PlainFloat {
  static constexpr std::size_t kCount = 1;
  std::uint8_t bytes[sizeof(T)];
};

template <class T>
struct Codec<PlainFloat<T>> : InSubBlocksOf<1> {
  static constexpr BlockId kId = std::is_same_v<T, float>     ? BlockId{ggml::Type::F32, "F32"}
                                 : std::is_same_v<T, Float16> ? BlockId{ggml::Type::F16, "F16"}
                                                              : BlockId{ggml::Type::BF16, "BF16"};
  static constexpr bool kEncodes = true;
};

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
inline constexpr bool kIsBigEndian = true;
#else
inline constexpr bool kIsBigEndian = false;
#endif

/// Copies elements between the file's order of bytes and the CPU's.
template <class T>
void CopyLittleEndian(void* target, const void* source, std::size_t count) noexcept {
  if constexpr (kIsBigEndian) {
    for (std::size_t i = 0; i < count * sizeof(T); ++i)
      static_cast<char*>(target)[i] = static_cast<const char*>(source)[i ^ (sizeof(T) - 1)];
  } else {
    std::memcpy(target, source, count * sizeof(T));
  }
}

inline constexpr std::size_t kFloatStrip = Min<std::size_t>(kStripLength, 512);

template <class T, class Value>
void ReadBlocks(const PlainFloat<T>* stored, Value* values, std::size_t total) noexcept {
  if (!kIsBigEndian && IsAligned(stored, alignof(T)))
    return kernels::Cast(reinterpret_cast<const T*>(stored), values, 0, total);
  T strip[kFloatStrip];
  for (std::size_t first = 0; first < total; first += kFloatStrip) {
    const std::size_t count = Min(kFloatStrip, total - first);
    CopyLittleEndian<T>(strip, stored + first, count);
    kernels::Cast(strip, values + first, 0, count);
  }
}

/// Returns how many of the stored values are not finite.
template <class Value, class T>
std::size_t WriteBlocks(const Value* values, PlainFloat<T>* stored, std::size_t total) noexcept {
  std::size_t counted = 0;
  T strip[kFloatStrip];
  for (std::size_t first = 0; first < total; first += kFloatStrip) {
    const std::size_t count = Min(kFloatStrip, total - first);
    kernels::Cast(values + first, strip, 0, count);
    CopyLittleEndian<T>(stored + first, strip, count);
    const Range range = ToRange(kernels::FindExtremes(strip, 0, count));
    if (IsFinite(range.min) && IsFinite(range.max)) continue;
    for (std::size_t i = 0; i < count; ++i)
      counted += IsFinite(Element<T>::Read(strip, i)) ? 0U : 1U;
  }
  return counted;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
