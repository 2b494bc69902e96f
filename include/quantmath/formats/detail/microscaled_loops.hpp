// The loops over MX and NVFP4 blocks. formats/mx.hpp and formats/nvfp4.hpp have the definitions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/formats/detail/encode_blocks.hpp"
#include "quantmath/formats/mx.hpp"
#include "quantmath/formats/nvfp4.hpp"
#include "quantmath/simd/narrow_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

// These do the values before `end`, from the block that starts at `begin` on. The quantizers
// return how many of those blocks their definition counted.

template <class Value, class Code>
QUANTMATH_DETAIL_KERNEL std::size_t QuantizeMx(const Value* values, Code* codes, Float8E8M0* scales,
                                               std::size_t end, MxScale rule,
                                               std::size_t begin = 0) noexcept {
  std::size_t counted = 0;
  for (std::size_t i = begin; i < end; i += kMxBlock)
    counted += EncodeMx(values, codes, scales, i, Min(i + kMxBlock, end), rule) ? 1U : 0U;
  return counted;
}

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeMx(const Code* codes, const Float8E8M0* scales,
                                          Value* values, std::size_t end,
                                          std::size_t begin = 0) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<Value>::Write(values, i, DecodeMx(codes, scales, i));
}

template <class Value>
QUANTMATH_DETAIL_KERNEL std::size_t QuantizeNvfp4(const Value* values, Float4x2* codes,
                                                  Float8E4M3* scales, std::size_t end,
                                                  float tensor_scale,
                                                  std::size_t begin = 0) noexcept {
  const float reach = Nvfp4Reach(tensor_scale);
  std::size_t counted = 0;
  for (std::size_t i = begin; i < end; i += kNvfp4Block) {
    if (EncodeNvfp4(values, codes, scales, i, Min(i + kNvfp4Block, end), tensor_scale, reach))
      ++counted;
  }
  return counted;
}

template <class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeNvfp4(const Float4x2* codes, const Float8E4M3* scales,
                                             Value* values, std::size_t end, float tensor_scale,
                                             std::size_t begin = 0) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<Value>::Write(values, i, DecodeNvfp4(codes, scales, i, tensor_scale));
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// Writes the codes of kCount values times a factor, from element `first` on.
template <std::size_t kCount, class Value, class Code>
QUANTMATH_DETAIL_INLINE void StoreScaled(const Value* values, Code* codes, std::size_t first,
                                         F32 factor) noexcept {
  constexpr std::size_t kRegisters = Min(kCount, kGroupSize) / kLanes;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t done = 0; done < kCount; done += kRegisters * kLanes) {
    Group<F32, kRegisters> steps = LoadValues<kRegisters>(values, first + done);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) steps.at[r] = Product(steps.at[r], factor);
    if constexpr (kIsNarrow<Code>) {
      StoreNarrow(codes, first + done, steps);
    } else {
      Group<I32, kRegisters> whole;
      QUANTMATH_DETAIL_UNROLL
      for (std::size_t r = 0; r < kRegisters; ++r)
        whole.at[r] = RoundFinite<Ties::Even>(steps.at[r]);
      StoreCodes(codes, first + done, whole, Repeat<kRegisters>(I32{}), kMxInt8Limits);
    }
  }
}

template <class Value, class Code>
struct MxEncoder {
  static constexpr std::size_t kPart = kMxBlock;
  static constexpr std::size_t kParts = 1;
  static constexpr bool kSigned = false;

  static constexpr float Greatest() noexcept { return 0x1p100f; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE PartScales Prepare(F32 peaks) const noexcept {
    I32 exponents = Max((BitCast<I32>(peaks) >> 23) - kTopBinade<Code>, I32{});
    if constexpr (kIsNarrow<Code>) {
      if (rule == MxScale::RoundUp)
        exponents =
            (BitCast<I32>(Product(peaks, Splat(Quotient(1.0f, LargestOf<Code>())))) + 0x7FFFFF) >>
            23;
    }
    const auto factors = BitCast<F32>((254 - exponents) << 23);
    return {exponents,
            kIsNarrow<Code> ? factors : Product(UnlessZero(peaks, factors), Splat(kMxInt8Steps))};
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t block, std::int32_t exponent,
                                     F32 factor) const noexcept {
    StoreScaled<kPart>(values, codes, block * kPart, factor);
    scales[block] = {static_cast<std::uint8_t>(exponent)};
  }
  [[nodiscard]] bool Scalar(std::size_t block) const noexcept {
    return plain::QuantizeMx(values, codes, scales, (block + 1) * kPart, rule, block * kPart) != 0;
  }

  const Value* values;
  Code* codes;
  Float8E8M0* scales;
  MxScale rule;
};

template <class Value, class Code>
QUANTMATH_DETAIL_KERNEL std::size_t QuantizeMx(const Value* values, Code* codes, Float8E8M0* scales,
                                               std::size_t end, MxScale rule) noexcept {
  const std::size_t counted =
      EncodeBlocks(MxEncoder<Value, Code>{values, codes, scales, rule}, values, end / kMxBlock);
  return counted + plain::QuantizeMx(values, codes, scales, end, rule, end - end % kMxBlock);
}

/// With such a tensor scale, no factor overflows and no subnormal matters.
inline bool IsOrdinaryTensorScale(float scale) noexcept {
  return !IsLess(scale, 0x1p-60f) && IsLess(scale, 0x1p60f);
}

/// A normal Float8E4M3 is a float's bits from this one up, less kE4M3Rebias.
inline constexpr int kE4M3Shift = 20;
inline constexpr std::int32_t kE4M3Rebias = (127 - 7) << 3;

template <class Value>
struct Nvfp4Encoder {
  static constexpr std::size_t kPart = kNvfp4Block;
  static constexpr std::size_t kParts = 1;
  static constexpr bool kSigned = false;

  [[nodiscard]] float Greatest() const noexcept { return greatest; }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE PartScales Prepare(F32 peaks) const noexcept {
    const auto wanted =
        BitCast<I32>(Quotient(Quotient(peaks, Splat(kLargestFp4)), Splat(tensor_scale)));
    const I32 rounded = ShiftRightToEven<kE4M3Shift>(Clamp(
        wanted, BitCast<I32>(Splat(kNvfp4Scales.min)), BitCast<I32>(Splat(kNvfp4Scales.max))));
    return {rounded - kE4M3Rebias,
            Quotient(Splat(Quotient(1.0f, tensor_scale)), BitCast<F32>(rounded << kE4M3Shift))};
  }
  QUANTMATH_DETAIL_INLINE void Store(std::size_t block, std::int32_t scale,
                                     F32 factor) const noexcept {
    StoreScaled<kPart>(values, codes, block * kPart, factor);
    scales[block] = {static_cast<std::uint8_t>(scale)};
  }
  [[nodiscard]] bool Scalar(std::size_t block) const noexcept {
    return plain::QuantizeNvfp4(values, codes, scales, (block + 1) * kPart, tensor_scale,
                                block * kPart) != 0;
  }

  const Value* values;
  Float4x2* codes;
  Float8E4M3* scales;
  float tensor_scale;
  float greatest = Min(Nvfp4Reach(tensor_scale), 0x1p60f);
};

template <class Value>
QUANTMATH_DETAIL_KERNEL std::size_t QuantizeNvfp4(const Value* values, Float4x2* codes,
                                                  Float8E4M3* scales, std::size_t end,
                                                  float tensor_scale) noexcept {
  const std::size_t blocks = IsOrdinaryTensorScale(tensor_scale) ? end / kNvfp4Block : 0;
  const std::size_t counted =
      EncodeBlocks(Nvfp4Encoder<Value>{values, codes, scales, tensor_scale}, values, blocks);
  return counted +
         plain::QuantizeNvfp4(values, codes, scales, end, tensor_scale, blocks * kNvfp4Block);
}

/// Writes 32 values from element `first` on: the codes, in the units of LoadNarrow, times the
/// factor of their 16. Returns false, and leaves them to be redone, if a code is not finite.
template <class Code, class Value>
QUANTMATH_DETAIL_INLINE bool TryThirtyTwo(const Code* codes, Value* values, std::size_t first,
                                          F32 first_factor, F32 second_factor) noexcept {
  constexpr std::size_t kRegisters = Min<std::size_t>(32, kGroupSize) / kLanes;
  QUANTMATH_DETAIL_UNROLL
  for (std::size_t done = 0; done < 32; done += kGroupSize) {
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

template <class Code, class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeMx(const Code* codes, const Float8E8M0* scales,
                                          Value* values, std::size_t end) noexcept {
  // For these scales the factor is a normal float, and so is every product but 0 and overflow.
  // Under the others only zeros are safe.
  constexpr Limits kOrdinary{32, 238};
  constexpr auto kUnit = BitCast<std::int32_t>(kIsNarrow<Code> ? kUnitOf<Code> : 1 / kMxInt8Steps) -
                         BitCast<std::int32_t>(1.0f);
  const std::size_t blocks = end / kMxBlock;
  const auto attempt = [=](std::size_t block) {
    const std::size_t i = block * kMxBlock;
    std::int32_t exponent = scales[block].bits;
    if (__builtin_expect(!Contains(kOrdinary, exponent), 0)) {
      if (exponent == UINT8_MAX || !AreAllZero(codes + UnitsFor<Code>(i), UnitsFor<Code>(kMxBlock)))
        return false;
      exponent = kOrdinary.min;
    }
    const auto factor = BitCast<F32>(Splat((exponent << 23) + kUnit));
    return TryThirtyTwo(codes, values, i, factor, factor);
  };
  for (std::size_t block = 0; block * kMxBlock < end; ++block) {
    while (block < blocks && attempt(block)) ++block;
    plain::DequantizeMx(codes, scales, values, Min((block + 1) * kMxBlock, end), block * kMxBlock);
  }
}

template <class Value>
QUANTMATH_DETAIL_KERNEL void DequantizeNvfp4(const Float4x2* codes, const Float8E4M3* scales,
                                             Value* values, std::size_t end,
                                             float tensor_scale) noexcept {
  constexpr Limits kNormal{0x08, 0x7E};
  const std::size_t stop = IsOrdinaryTensorScale(tensor_scale) ? end - end % 32 : 0;
  // The unit is a power of two, so it may come first.
  const F32 per_unit = Splat(Product(tensor_scale, kUnitOf<Float4x2>));
  const auto factor = [per_unit](std::int32_t scale) {
    return Product(per_unit, BitCast<F32>(Splat((scale + kE4M3Rebias) << kE4M3Shift)));
  };
  const auto attempt = [=](std::size_t i) {
    const std::int32_t first = scales[i / kNvfp4Block].bits;
    const std::int32_t second = scales[i / kNvfp4Block + 1].bits;
    return Contains(kNormal, first) && Contains(kNormal, second) &&
           TryThirtyTwo(codes, values, i, factor(first), factor(second));
  };
  for (std::size_t i = 0; i < end; i += 32) {
    while (i < stop && attempt(i)) i += 32;
    plain::DequantizeNvfp4(codes, scales, values, Min(i + 32, end), tensor_scale, i);
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
