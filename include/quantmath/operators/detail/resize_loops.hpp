// The loops of a bilinear resize. A Resize is the definition in resize_bilinear.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The two inputs along an axis between which an output lies.
struct Tap {
  std::int32_t lower, upper;
  std::int32_t weight;  ///< Of the upper one.
};

/// Some neighbouring pixels of a row of the output.
template <class Code>
struct ResizedPixels {
  /// The index, in a row of the input, of a pixel's first channel.
  [[nodiscard]] std::size_t Start(std::int32_t pixel) const noexcept {
    return static_cast<std::size_t>(pixel) * channels;
  }

  const Code* above;  ///< The two rows of the input.
  const Code* below;
  std::int32_t down;  ///< The weight of the row below.
  const Tap* taps;    ///< One for each pixel.
  std::size_t count, channels;
  Code* out;
};

namespace plain {

template <class Resize, class Code>
QUANTMATH_DETAIL_KERNEL void ResizePixels(ResizedPixels<Code> pixels) noexcept {
  for (std::size_t pixel = 0; pixel < pixels.count; ++pixel) {
    const Tap tap = pixels.taps[pixel];
    for (std::size_t channel = 0; channel < pixels.channels; ++channel) {
      const std::size_t left = pixels.Start(tap.lower) + channel;
      const std::size_t right = pixels.Start(tap.upper) + channel;
      *pixels.out++ = static_cast<Code>(Resize::Blend({pixels.above[left], pixels.above[right]},
                                                      {pixels.below[left], pixels.below[right]},
                                                      pixels.down, tap.weight));
    }
  }
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Takes N registers of channels along the row. The sum is exact, so it may blend the two rows
/// first. Those blends are kept for as long as the outputs lie between the same inputs, as they do
/// when an image is enlarged.
template <std::size_t N, class Axis, class Code>
QUANTMATH_DETAIL_INLINE void ResizeChannels(const ResizedPixels<Code>& pixels,
                                            std::size_t channel) noexcept {
  constexpr int kBits = Axis::kWeightBits;
  const auto blend = [](I32 lower, I32 upper, std::int32_t weight) {
    return lower * (1 << kBits) + (upper - lower) * weight;
  };
  const auto blend_rows = [&](std::int32_t pixel) {
    Group<I32, N> lanes = LoadCodes<N>(pixels.above + channel, pixels.Start(pixel));
    const Group<I32, N> below = LoadCodes<N>(pixels.below + channel, pixels.Start(pixel));
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) lanes.at[r] = blend(lanes.at[r], below.at[r], pixels.down);
    return lanes;
  };
  const auto code = [&](I32 left, I32 right, std::int32_t weight) {
    if constexpr (kIsByteCode<Code>) {
      I32 total = blend(left, right, weight);
      if constexpr (!Axis::kTiesGoUp && std::is_signed_v<Code>) total += total >> 31;
      return (total + (1 << (2 * kBits - 1))) >> (2 * kBits);
    } else {
      // The sum has 36 bits, so its lowest are blended apart.
      constexpr std::int32_t kLow = (1 << kBits) - 1;
      const I32 high = blend(left >> kBits, right >> kBits, weight);
      const I32 low = blend(left & kLow, right & kLow, weight);
      const I32 is_negative = (high + (low >> kBits)) >> 31;
      return (high + ((low + is_negative) >> kBits) + (1 << (kBits - 1))) >> kBits;
    }
  };
  Tap kept{-1, -1, 0};
  Group<I32, N> left{};
  Group<I32, N> right{};
  for (std::size_t pixel = 0; pixel < pixels.count; ++pixel) {
    const Tap tap = pixels.taps[pixel];
    if (tap.lower != kept.lower) {
      if (tap.lower != kept.upper) right = blend_rows(tap.lower);
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < N; ++r) left.at[r] = right.at[r];
      right = blend_rows(tap.upper);
      kept = tap;
    }
    Group<I32, N> codes;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) codes.at[r] = code(left.at[r], right.at[r], tap.weight);
    Code* out = pixels.out + pixel * pixels.channels + channel;
    if constexpr (kIsByteCode<Code>) {
      const Group<I16, 2> shorts = NarrowGroup(codes);
      const U8 bytes = kIsUnsignedByte<Code> ? NarrowUnsigned(shorts.at[0], shorts.at[1])
                                             : BitCast<U8>(Narrow(shorts.at[0], shorts.at[1]));
      StoreByteCodes<N>(out, 0, bytes);
    } else {
      StoreShorts(out, codes);
    }
  }
}

/// The last register of channels may overlap the one before.
template <class Resize, class Code>
QUANTMATH_DETAIL_KERNEL void ResizePixels(ResizedPixels<Code> pixels) noexcept {
  using Axis = decltype(Resize::rows);
  if (pixels.channels < kLanes) return plain::ResizePixels<Resize>(pixels);
  std::size_t channel = 0;
  for (; pixels.channels - channel >= kGroupSize; channel += kGroupSize)
    ResizeChannels<4, Axis>(pixels, channel);
  for (; channel < pixels.channels; channel += kLanes)
    ResizeChannels<1, Axis>(pixels, Min(channel, pixels.channels - kLanes));
}

}  // namespace vectors
#endif

/// The taps of a strip of columns are found once, for all rows of an image.
template <class Resize, class Code>
void ResizeImages(const Code* in, Code* out, std::size_t images, std::size_t channels,
                  const Resize& resize) noexcept {
  constexpr std::int32_t kColumns = 128;
  const auto times = [](std::int32_t count, std::size_t size) {
    return static_cast<std::size_t>(count) * size;
  };
  const std::size_t in_row = times(resize.columns.inputs, channels);
  const std::size_t out_row = times(resize.columns.outputs, channels);
  for (; images != 0; --images) {
    for (std::int32_t first = 0; first < resize.columns.outputs; first += kColumns) {
      const std::int32_t count = Min(kColumns, resize.columns.outputs - first);
      Tap taps[kColumns];
      for (std::int32_t i = 0; i < count; ++i) taps[i] = resize.columns.At(first + i);
      for (std::int32_t row = 0; row < resize.rows.outputs; ++row) {
        const Tap tap = resize.rows.At(row);
        kernels::ResizePixels<Resize, Code>({in + times(tap.lower, in_row),
                                             in + times(tap.upper, in_row), tap.weight, taps,
                                             static_cast<std::size_t>(count), channels,
                                             out + times(row, out_row) + times(first, channels)});
      }
    }
    in += times(resize.rows.inputs, in_row);
    out += times(resize.rows.outputs, out_row);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
