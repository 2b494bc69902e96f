// Fast path for codes of up to 8 bits, on CPUs that have no exact rounding instruction: it
// estimates each quotient with one multiplication. If one is near a tie, or is not a number, its
// chunk is redone by the general path. On AVX2 it is 1.9 times as fast as that path, or 1.6 times
// for a convention that multiplies. It takes only scales for which IsOrdinaryScale holds.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/quantize/detail/quantize_loops.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
namespace vectors {

/// Where exact rounding is one instruction, an estimate would save nothing.
template <class Code>
inline constexpr bool kHasFastPath = !kIsa.saturating_round && kIsIntegerUpTo<8, Code>;

/// How many codes of a long run are accepted or redone together.
inline constexpr std::size_t kChunk = 256;

/// Estimates value / scale + zero_point + 1/2 in 16.16 fixed point, whose whole part is the code
/// unless the value is near a tie. Made from registers of parameters, it holds an estimator for
/// each lane, which OfLane gives.
template <class Convention, class Code>
class CodeEstimator {
 public:
  /// Takes the least fraction seen, which is in the low byte of each 16-bit lane.
  static bool NeedsFallback(U8 least) noexcept {
    return Any(BitCast<I8>((BitCast<I16>(least) & 0xFF) <= std::int16_t{2 * kMargin}));
  }

  explicit CodeEstimator(QuantizationParams params) noexcept
      : CodeEstimator(Splat(params.scale), Splat(params.zero_point)) {}
  CodeEstimator(F32 scales, I32 zero_points) noexcept
      : factor_(kIsByFactor<Convention> ? Product(Splat(0x1p16f), scales)
                                        : Quotient(Splat(0x1p16f), scales)),
        offset_(ToFloats(ShiftLeft(zero_points - kLowered, 16) + (0x8000 + kMargin))) {}

  [[nodiscard]] CodeEstimator OfLane(std::size_t lane) const noexcept {
    return {Splat(factor_[lane]), Splat(offset_[lane])};
  }

  /// Returns the codes, one to a byte, and lowers `least` to their least fraction.
  template <std::size_t N, class Bounds>
  QUANTMATH_DETAIL_INLINE U8 operator()(const Group<F32, N>& values, Bounds bounds,
                                        U8& least) const noexcept {
    // NaN and overflow saturate, or else have the fraction 0, as a tie does.
    Group<I16, N> fixed;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      fixed.at[r] = BitCast<I16>(RoundUnchecked(MultiplyAdd(values.at[r], factor_, offset_)));
    }
    // Narrowing both halves of a lane leaves the saturated code in the high byte, and in the low
    // byte the fraction, which stays small only if it was.
    const I8 first = Narrow(fixed.at[0], fixed.at[1 % N]);
    const I8 second = Narrow(fixed.at[2 % N], fixed.at[3 % N]);
    least = Min(least, Min(BitCast<U8>(first), BitCast<U8>(second)));
    const I8 lowered = Narrow(BitCast<I16>(first) >> 8, BitCast<I16>(second) >> 8);
    return FinishBytes<Code>(BitCast<U8>(lowered) ^ kLowered, bounds);
  }

 private:
  CodeEstimator(F32 factor, F32 offset) noexcept : factor_(factor), offset_(offset) {}

  // How far the estimate can be from what the convention rounds, in quarters of 2^-16, for the
  // under 256 steps that do not saturate: 4 for our 1 / scale, 2 for our product unless it is
  // fused, 1 for our sum, 2 for its conversion, 2 for their quotient or product, and 2 for their
  // sum if they have one. If they multiply, their 1 / scale is ours, and the 4 are to spare. An
  // estimate further than that from a tie is on the right side of it, whichever way ties go.
  static constexpr int kError = 4 + (kIsa.fused_multiply_add ? 0 : 2) + 1 + 2 + 2 +
                                (Convention::kOffset == Offset::BeforeRounding ? 2 : 0);
  static constexpr int kMargin = kError / 4;
  static constexpr std::uint8_t kLowered = kIsUnsignedByte<Code> ? 128 : 0;

  F32 factor_, offset_;
};

struct NothingMore {
  void operator()(std::size_t /*i*/) const noexcept {}
};

/// Writes kCount codes from element i on, and returns false if they need the fallback. It calls
/// also(i) for each group.
template <std::size_t kCount, class Estimator, class Value, class Code, class Bounds,
          class Also = NothingMore>
QUANTMATH_DETAIL_INLINE bool TryChunk(const Estimator& estimate, const Value* values, Code* codes,
                                      std::size_t i, Bounds bounds, Also also = {}) noexcept {
  constexpr std::size_t kRegisters = Min(kCount, kGroupSize) / kLanes;
  auto least = BitCast<U8>(I16{} - 1);
#pragma GCC unroll 2
  for (std::size_t left = kCount; left != 0;
       left -= kRegisters * kLanes, i += kRegisters * kLanes) {
    also(i);
    const U8 bytes = estimate(LoadValues<kRegisters>(values, i), bounds, least);
    StoreByteCodes<kRegisters>(codes, i, bytes);
  }
  return !Estimator::NeedsFallback(least);
}

/// For a long run. Ties and infinities come in crowds, so each chunk in a row that needs the
/// fallback doubles the length that the general path takes; on all ties that is 1.8 times as fast.
template <class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void EstimateChunks(const Value* values, Code* codes, std::size_t begin,
                                            std::size_t end, QuantizationParams params,
                                            Bounds bounds) noexcept {
  const Limits limits = AsLimits<Code>(bounds);
  const CodeEstimator<Convention, Code> estimate(params);
  std::size_t length = kChunk;
  for (std::size_t i = begin; i < end;) {
    while (end - i >= kChunk && TryChunk<kChunk>(estimate, values, codes, i, bounds)) {
      i += kChunk;
      length = kChunk;
    }
    const std::size_t stop = i + Min(length, end - i);
    if (i < stop) QuantizeGeneral<Convention>(values, codes, i, stop, params, limits);
    i = stop;
    length = Min(2 * length, 64 * kChunk);
  }
}

/// For the whole blocks of a row, from `block` on. Returns the first that needs the fallback or has
/// a scale that is not ordinary. One division prepares a register of blocks, and it calls nothing,
/// so for blocks of 32 it is 1.75 times as fast as taking them one by one.
///
/// Requires a row that starts on a byte, with a register of blocks that are whole short chunks.
template <class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL std::size_t EstimateBlocks(const Value* values, Code* codes,
                                                   std::size_t begin, const TensorTile& tile,
                                                   std::size_t block, std::size_t blocks,
                                                   Limits limits) noexcept {
  const ParamArrays params = tile.params;
  const std::size_t run = tile.run;
  for (std::size_t i = begin + block * run; block < blocks;) {
    // The last register of blocks may overlap the one before.
    const std::size_t first = Min(block, blocks - kLanes);
    F32 scales = LoadValueLanes(params.scales, first);
    const I32 are_ordinary = AreOrdinaryScales(scales);
    // The other scales are not used. As NaN they raise no exception, where 0 would.
    if (__builtin_expect(Any(BitCast<I8>(~are_ordinary)), 0))
      scales = BitCast<F32>(BitCast<I32>(scales) | ~are_ordinary);
    const CodeEstimator<Convention, Code> estimators(
        scales, LoadOrZeros<1>(params.zero_points, first).at[0]);
    for (; block < first + kLanes; ++block) {
      if (are_ordinary[block - first] == 0) return block;
      const auto estimate = estimators.OfLane(block - first);
      if (!TryChunk<kShortChunk>(estimate, values, codes, i, limits)) return block;
      for (std::size_t done = kShortChunk; __builtin_expect(done < run ? 1 : 0, 0) != 0;
           done += kShortChunk) {
        if (!TryChunk<kShortChunk>(estimate, values, codes, i + done, limits)) return block;
      }
      i += run;
    }
  }
  return block;
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
