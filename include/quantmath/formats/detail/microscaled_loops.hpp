// The loops over blocks whose scales are in an array of their own. A Definition is the Mx of
// formats/mx.hpp, whose scales are Float8E8M0, or the Nvfp4 of formats/nvfp4.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/formats/detail/encode_blocks.hpp"
#include "quantmath/quantize/narrow_floats.hpp"
#include "quantmath/simd/narrow_lanes.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Rounding never doubles a value, so only a block with a greater magnitude than this can have a
/// code whose value overflows a float.
inline constexpr float kTopBinadeOfFloat = 0x1p127f;

template <class Definition, class Code, class Scale>
bool DecodesFinite(Definition format, const Code* codes, const Scale* scales, std::size_t begin,
                   std::size_t end) noexcept {
  while (begin < end && IsFinite(format.Decode(codes, scales, begin))) ++begin;
  return begin == end;
}

namespace plain {

// These do the values before `end`, from the block that starts at `begin` on.

/// Returns how many blocks the definition counted.
template <class Definition, class Value, class Code, class Scale>
QUANTMATH_DETAIL_KERNEL std::size_t EncodeMicroscaled(Definition format, const Value* values,
                                                      Code* codes, Scale* scales, std::size_t end,
                                                      std::size_t begin = 0) noexcept {
  std::size_t counted = 0;
  for (std::size_t i = begin; i < end; i += Definition::kBlock)
    counted += format.Encode(values, codes, scales, i, Min(i + Definition::kBlock, end)) ? 1U : 0U;
  return counted;
}

template <class Definition, class Code, class Scale, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeMicroscaled(Definition format, const Code* codes,
                                               const Scale* scales, Value* values, std::size_t end,
                                               std::size_t begin = 0) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<Value>::Write(values, i, format.Decode(codes, scales, i));
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// With such a tensor scale, no factor overflows and no subnormal matters.
inline bool IsOrdinaryTensorScale(float scale) noexcept {
  return !IsLess(scale, 0x1p-60f) && IsLess(scale, 0x1p60f);
}

/// A normal Float8E4M3 is a float's bits from this one up, less kE4M3Rebias.
inline constexpr int kE4M3Shift = 20;
inline constexpr std::int32_t kE4M3Rebias = (127 - 7) << 3;

template <class Code, class Mx>
QUANTMATH_DETAIL_INLINE ScaleLanes MxScales(Mx mx, F32 peaks) noexcept {
  I32 exponents = Max((BitCast<I32>(peaks) >> 23) - Mx::kTopBinade, I32{});
  if constexpr (kIsNarrow<Code>) {
    const F32 per_largest = Splat(Quotient(1.0f, LargestOf<Code>()));
    using Rule = decltype(mx.rule);
    if (mx.rule == Rule::RoundUp)
      exponents = (BitCast<I32>(Product(peaks, per_largest)) + 0x7FFFFF) >> 23;
    if (mx.rule == Rule::Even) {
      const auto rounded = BitCast<I32>((BitCast<U32>(peaks) + Mx::kHalfOfLastBit) >> 23);
      exponents = Max(rounded - Mx::kTopBinade, I32{});
    }
  }
  const auto factors = BitCast<F32>((254 - exponents) << 23);
  return {exponents,
          kIsNarrow<Code> ? factors : Product(UnlessZero(peaks, factors), Splat(Mx::kInt8Steps))};
}

template <class Nvfp4>
QUANTMATH_DETAIL_INLINE ScaleLanes Nvfp4Scales(Nvfp4 nvfp4, F32 peaks) noexcept {
  const F32 wanted =
      Quotient(Quotient(peaks, Splat(Nvfp4::kLargestCode)), Splat(nvfp4.tensor_scale));
  const I32 rounded = ShiftRightToEven<kE4M3Shift>(Clamp(BitCast<I32>(wanted),
                                                         BitCast<I32>(Splat(Nvfp4::kScales.min)),
                                                         BitCast<I32>(Splat(Nvfp4::kScales.max))));
  return {rounded - kE4M3Rebias,
          Quotient(Splat(Quotient(1.0f, nvfp4.tensor_scale)), BitCast<F32>(rounded << kE4M3Shift))};
}

template <class Definition, class Value, class Code, class Scale>
struct MicroscaledEncoder {
  static constexpr std::size_t kSubBlock = Definition::kBlock;
  static constexpr std::size_t kSubBlocks = 1;
  static constexpr Extent kExtent = Extent::MaxAbs;

  [[nodiscard]] float MaxAbs() const noexcept { return max_abs; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE ScaleLanes Prepare(F32 peaks) const noexcept {
    if constexpr (std::is_same_v<Scale, Float8E8M0>) {
      return MxScales<Code>(format, peaks);
    } else {
      return Nvfp4Scales(format, peaks);
    }
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t block, std::int32_t scale,
                                     F32 factor) const noexcept {
    constexpr std::size_t kRegisters = Min(kSubBlock, kShortChunk) / kLanes;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t done = 0; done < kSubBlock; done += kShortChunk) {
      const std::size_t i = block * kSubBlock + done;
      Group<F32, kRegisters> steps = LoadValues<kRegisters>(values, i);
      QUANTMATH_DETAIL_UNROLL
      for (F32& lanes : steps.at) lanes = Product(lanes, factor);
      if constexpr (kIsNarrow<Code>) {
        StoreNarrow(codes, i, steps);
      } else {
        Group<I32, kRegisters> whole;
        QUANTMATH_DETAIL_UNROLL
        for (std::size_t r = 0; r < kRegisters; ++r)
          whole.at[r] = RoundFinite<Ties::Even>(steps.at[r]);
        StoreCodes(codes, i, whole, Repeat<kRegisters>(I32{}), Definition::kCodeLimits);
      }
    }
    scales[block] = {static_cast<std::uint8_t>(scale)};
  }
  [[nodiscard]] bool Scalar(std::size_t block) const noexcept {
    const std::size_t i = block * kSubBlock;
    return plain::EncodeMicroscaled(format, values, codes, scales, i + kSubBlock, i) != 0;
  }

  Definition format;
  const Value* values;
  Code* codes;
  Scale* scales;
  float max_abs = 0x1p100f;
};

template <class Definition, class Value, class Code, class Scale>
QUANTMATH_DETAIL_KERNEL std::size_t EncodeMicroscaled(Definition format, const Value* values,
                                                      Code* codes, Scale* scales,
                                                      std::size_t end) noexcept {
  MicroscaledEncoder<Definition, Value, Code, Scale> encoder{format, values, codes, scales};
  std::size_t blocks = end / Definition::kBlock;
  if constexpr (std::is_same_v<Scale, Float8E4M3>) {
    encoder.max_abs = Min(format.MaxAbs(), 0x1p60f);
    if (!IsOrdinaryTensorScale(format.tensor_scale)) blocks = 0;
  }
  const std::size_t counted = EncodeBlocks(encoder, values, blocks);
  return counted +
         plain::EncodeMicroscaled(format, values, codes, scales, end, blocks * Definition::kBlock);
}

/// Writes 32 values from element `first` on: the codes, in the units of LoadNarrow, times the
/// factor of their 16. Returns false, and leaves them to be redone, if a code is not finite.
template <class Code, class Value>
QUANTMATH_DETAIL_INLINE bool TryThirtyTwo(const Code* codes, Value* values, std::size_t first,
                                          F32 first_factor, F32 second_factor) noexcept {
  constexpr std::size_t kRegisters = kShortChunk / kLanes;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t done = 0; done < 32; done += kShortChunk) {
    Decoded<kRegisters> decoded{};
    if constexpr (kIsNarrow<Code>) {
      decoded = LoadNarrow<kRegisters>(codes, first + done);
      if (decoded.has_specials) return false;
    } else {
      const Group<I32, kRegisters> whole = LoadCodes<kRegisters>(codes, first + done);
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < kRegisters; ++r) decoded.units.at[r] = ToFloats(whole.at[r]);
    }
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r)
      decoded.units.at[r] =
          Product(decoded.units.at[r], done + r * kLanes < 16 ? first_factor : second_factor);
    StoreValues(values, first + done, decoded.units);
  }
  return true;
}

template <class Mx, class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeMicroscaled(Mx mx, const Code* codes, const Float8E8M0* scales,
                                               Value* values, std::size_t end) noexcept {
  // For these scales the factor is a normal float, and so is every product but 0 and overflow.
  constexpr Limits kOrdinary{32, 238};
  constexpr auto kUnit =
      BitCast<std::int32_t>(kIsNarrow<Code> ? kUnitOf<Code> : 1 / Mx::kInt8Steps) -
      BitCast<std::int32_t>(1.0f);
  const std::size_t blocks = end / Mx::kBlock;
  const auto try_decode = [=](std::size_t block) {
    const std::size_t i = block * Mx::kBlock;
    std::int32_t exponent = scales[block].bits;
    if (__builtin_expect(!Contains(kOrdinary, exponent), 0)) {
      // Fast path for a block of zeros, whose scale is the least: 80 times as fast as the scalar
      // loop on AVX2. It gives up on any other code. Zeros are the same under every scale but NaN.
      if (exponent == UINT8_MAX ||
          !AreAllZero(codes + UnitsFor<Code>(i), UnitsFor<Code>(Mx::kBlock)))
        return false;
      exponent = kOrdinary.min;
    }
    const auto factor = BitCast<F32>(Splat((exponent << 23) + kUnit));
    return TryThirtyTwo(codes, values, i, factor, factor);
  };
  for (std::size_t block = 0; block * Mx::kBlock < end; ++block) {
    while (block < blocks && try_decode(block)) ++block;
    plain::DecodeMicroscaled(mx, codes, scales, values, Min((block + 1) * Mx::kBlock, end),
                             block * Mx::kBlock);
  }
}

template <class Nvfp4, class Value>
QUANTMATH_DETAIL_KERNEL void DecodeMicroscaled(Nvfp4 nvfp4, const Float4x2* codes,
                                               const Float8E4M3* scales, Value* values,
                                               std::size_t end) noexcept {
  constexpr Limits kNormal{0x08, 0x7E};
  const std::size_t stop = IsOrdinaryTensorScale(nvfp4.tensor_scale) ? end - end % 32 : 0;
  // The unit is a power of two, so it may come first.
  const F32 per_unit = Splat(Product(nvfp4.tensor_scale, kUnitOf<Float4x2>));
  const auto factor = [per_unit](std::int32_t scale) {
    return Product(per_unit, BitCast<F32>(Splat((scale + kE4M3Rebias) << kE4M3Shift)));
  };
  const auto try_decode = [=](std::size_t i) {
    const std::int32_t first = scales[i / Nvfp4::kBlock].bits;
    const std::int32_t second = scales[i / Nvfp4::kBlock + 1].bits;
    return Contains(kNormal, first) && Contains(kNormal, second) &&
           TryThirtyTwo(codes, values, i, factor(first), factor(second));
  };
  for (std::size_t i = 0; i < end; i += 32) {
    while (i < stop && try_decode(i)) i += 32;
    plain::DecodeMicroscaled(nvfp4, codes, scales, values, Min(i + 32, end), i);
  }
}

}  // namespace vectors
#endif

/// The values are const if the codes and scales are written.
template <class Value, class Code, class Scale>
void EnforceMicroscaled(Span<Value> values, Span<Code> codes, Span<Scale> scales,
                        std::size_t block_size) {
  CheckPointer(kEnforce, "values", values);
  CheckSize(kEnforce, "codes", codes, values.size(), " to match the values");
  CheckSize(kEnforce, "scales", scales, DivideRoundingUp(values.size(), block_size),
            ", one for each block");
  EnforceApart("values", values, "codes", codes);
  EnforceApart("values", values, "scales", scales);
  if constexpr (std::is_const_v<Value>) EnforceApart("codes", codes, "scales", scales);
}

template <class Definition, class Values, class Codes, class Scales>
std::size_t QuantizeMicroscaled(Definition format, Values values, Codes codes, Scales scales) {
  EnforceMicroscaled(values, codes, scales, Definition::kBlock);
  return kernels::EncodeMicroscaled(format, values.data(), codes.data(), scales.data(),
                                    values.size());
}

template <class Definition, class Codes, class Scales, class Values>
void DequantizeMicroscaled(Definition format, Codes codes, Scales scales, Values values) {
  EnforceMicroscaled(values, codes, scales, Definition::kBlock);
  kernels::DecodeMicroscaled(format, codes.data(), scales.data(), values.data(), values.size());
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
