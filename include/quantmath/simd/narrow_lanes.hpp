// Narrow floats into lanes of float, and back. None of this takes NaN, or a code that is not
// finite.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/narrow.hpp"
#include "quantmath/simd/code_lanes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Encode for N registers, one code to a byte, as two narrowings leave them.
///
/// Let 2^e be a value's binade, or the format's lowest. Floats around 2^(e + 23 - m) are one step
/// of that binade apart, so adding that power rounds the magnitude to whole steps, and leaves their
/// number in the low half of the sum. Its high half has e, 7 bits up. The two only need joining.
/// What overflows becomes infinity, whose high half is greater than any.
template <class Code, std::size_t N>
QUANTMATH_DETAIL_INLINE U8 EncodeLanes(const Group<F32, N>& values, Overflow overflow) noexcept {
  constexpr NarrowFormat kFormat = kFormatOf<Code>;
  constexpr int kSpare = 7 - kFormat.fraction_bits;
  constexpr auto kLowest = BitCast<std::int32_t>(PowerOfTwo(1 - kFormat.bias));
  constexpr float kRaise = PowerOfTwo(23 - kFormat.fraction_bits);
  constexpr auto kBase = static_cast<std::uint16_t>(
      BitCast<std::int32_t>(PowerOfTwo(1 - kFormat.bias) * kRaise) >> 16);
  Group<I32, N> bits;
  Group<I32, N> sums;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) {
    bits.at[r] = BitCast<I32>(values.at[r]);
    const auto binade =
        BitCast<I16>(bits.at[r] & static_cast<std::int32_t>(Format<float>::kInfinity));
    const auto power = BitCast<F32>(Max(binade, BitCast<I16>(Splat(kLowest))));
    sums.at[r] =
        BitCast<I32>(MultiplyAdd(power, Splat(kRaise), BitCast<F32>(bits.at[r] & INT32_MAX)));
  }
  const auto joined = [&](std::size_t r) {
    return BitCast<I16>(
               BitCast<U16>(NarrowAddingHalves<kSpare>(sums.at[r % N], sums.at[(r + 1) % N])) -
               kBase) >>
           kSpare;
  };
  const U8 magnitudes = Min(NarrowUnsigned(joined(0), joined(2)),
                            U8{} + static_cast<std::uint8_t>(kFormat.Top(overflow)));
  I8 signs = NarrowToSigns(bits.at[0], bits.at[1 % N], bits.at[2 % N], bits.at[3 % N]);
  if constexpr (kFormat.bits < 8) signs = Mask(signs < 0);
  if constexpr (kFormat.specials == Specials::NegativeZero) signs &= Mask(magnitudes != 0);
  return magnitudes | (BitCast<U8>(signs) & static_cast<std::uint8_t>(kFormat.Sign()));
}

template <class Code, std::size_t N>
QUANTMATH_DETAIL_INLINE void StoreNarrow(Code* codes, std::size_t i, const Group<F32, N>& values,
                                         Overflow overflow = Overflow::Saturate) noexcept {
  StoreByteCodes<N>(RawCodes(codes), i, EncodeLanes<Code>(values, overflow));
}

// A code is decoded as the half that has its sign, exponent and fraction. That is its value in
// these units, subnormal or not.
template <class Code>
inline constexpr float kUnitOf = PowerOfTwo(15 - kFormatOf<Code>.bias);

template <std::size_t N>
struct Decoded {
  Group<F32, N> units;
  bool has_specials;  ///< If so, the units are not to be used.
};

template <std::size_t N>
QUANTMATH_DETAIL_INLINE Group<F32, N> FirstOf(const Group<F32, 4>& group) noexcept {
  Group<F32, N> first;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t r = 0; r < N; ++r) first.at[r] = group.at[r];
  return first;
}

/// Which codes are not finite, in lanes of any width.
template <class Code, class Lanes>
QUANTMATH_DETAIL_INLINE auto SpecialLanes(Lanes codes) noexcept {
  constexpr NarrowFormat kFormat = kFormatOf<Code>;
  if constexpr (kFormat.specials == Specials::NegativeZero) {
    return Mask(codes == INT8_MIN);
  } else {
    return Mask((codes & INT8_MAX) > static_cast<std::int8_t>(kFormat.largest));
  }
}

template <std::size_t N, class Code>
QUANTMATH_DETAIL_INLINE Decoded<N> LoadNarrow(const Code* codes, std::size_t i) noexcept {
  constexpr NarrowFormat kFormat = kFormatOf<Code>;
  constexpr int kExponentBits = kFormat.bits - 1 - kFormat.fraction_bits;
  constexpr bool kFitsHalf = kFormat.largest >> kFormat.fraction_bits < 31;
  Decoded<N> decoded;
  I8 specials{};
  constexpr bool kByHalves = kIsa.half_conversion && (N == 4 || N * kLanes == 32);
  if constexpr (kByHalves && kIsPacked<Code>) {
    // All of such a half is in its high byte.
    const I8 high_bytes =
        Repeated(I8x16{0, 2, 4, 6, 8, 10, 12, 14, -128, -126, -124, -122, -120, -118, -116, -114});
    const U16 pairs =
        N == 4 ? LoadBytesAsShorts(&codes[i / 2].bits) : LoadFewerBytesAsShorts(&codes[i / 2].bits);
    decoded.units = FirstOf<N>(FromHalves(
        Spread(LookUpNibbles(high_bytes, BitCast<I8>((pairs | (pairs << 4)) & 0x0F0F)))));
  } else if constexpr (kByHalves && kFitsHalf) {
    const U8 loaded = N == 4 ? LoadRegister<U8>(codes + i) : LoadHalfRegister(codes + i);
    const auto bytes = BitCast<I8>(loaded << (8 - kFormat.bits));
    specials = SpecialLanes<Code>(bytes);
    Group<I16, 2> halves = Spread(bytes);
    constexpr auto kSignAndMagnitude =
        static_cast<std::int16_t>(INT16_MIN | (0x7F << (3 + kExponentBits)));
    QUANTMATH_DETAIL_UNROLL
    for (I16& half : halves.at) half = (half >> (5 - kExponentBits)) & kSignAndMagnitude;
    decoded.units = FirstOf<N>(FromHalves(halves));
  } else {
    const Group<I32, N> raw = LoadCodes<N>(RawCodes(codes), i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      const I32 at_top = ShiftLeft(raw.at[r], 32 - kFormat.bits);
      specials |= BitCast<I8>(SpecialLanes<Code>(at_top >> 24));
      // Read as a normal number n, a subnormal is worth 2n - 2^-14. For the others that is not less
      // than n.
      const I32 normal = ((at_top & INT32_MAX) >> (8 - kExponentBits)) + kHalfRebias;
      const F32 subnormal = MultiplyAdd(BitCast<F32>(normal), Splat(2.0f), Splat(-0x1p-14f));
      decoded.units.at[r] =
          BitCast<F32>(Min(normal, BitCast<I32>(subnormal)) | (at_top & INT32_MIN));
    }
  }
  decoded.has_specials = kFormat.specials != Specials::None && Any(specials);
  return decoded;
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
