// Two fast paths for codes of up to 8 bits, on CPUs that have no exact rounding instruction. Each
// writes a chunk of codes, and then tells whether the chunk must be redone by a slower path. Made
// from registers of parameters, it holds a quantizer for each lane, which OfLane gives.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/range_loops.hpp"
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

/// Estimates each quotient with one multiplication, and gives up if one is near a tie, or is not a
/// number. On AVX2 it is 1.9 times as fast as the general path.
///
/// It computes value / scale + zero_point + 1/2 in 16.16 fixed point, whose whole part is the code
/// unless the value is near a tie.
template <class Convention, class Code>
class CodeEstimator {
 public:
  /// The least fraction seen, in the low byte of each 16-bit lane.
  struct Seen {
    [[nodiscard]] bool NeedsFallback() const noexcept {
      return Any(BitCast<I8>((BitCast<I16>(least) & 0xFF) <= std::int16_t{2 * kMargin}));
    }
    U8 least = ~U8{};
  };

  static bool Accepts(QuantizationParams params) noexcept { return IsOrdinaryScale(params.scale); }
  static I32 AcceptedLanes(F32 scales) noexcept { return AreOrdinaryScales(scales); }

  CodeEstimator() = default;
  explicit CodeEstimator(QuantizationParams params) noexcept
      : CodeEstimator(Splat(params.scale), Splat(params.zero_point)) {}
  CodeEstimator(F32 scales, I32 zero_points) noexcept
      : factor_(kIsByFactor<Convention> ? Product(Splat(0x1p16f), scales)
                                        : Quotient(Splat(0x1p16f), scales)),
        offset_(ToFloats(ShiftLeft(zero_points - kLowered, 16) + (0x8000 + kMargin))) {}

  [[nodiscard]] CodeEstimator OfLane(std::size_t lane) const noexcept {
    return {Splat(factor_[lane]), Splat(offset_[lane])};
  }

  /// Returns the codes, one to a byte.
  template <std::size_t N, class Bounds>
  QUANTMATH_DETAIL_INLINE U8 operator()(const Group<F32, N>& values, Bounds bounds,
                                        Seen& seen) const noexcept {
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
    seen.least = Min(seen.least, Min(BitCast<U8>(first), BitCast<U8>(second)));
    const I8 lowered = Narrow(BitCast<I16>(first) >> 8, BitCast<I16>(second) >> 8);
    return ClampBytes<Code>(BitCast<U8>(lowered) ^ kLowered, bounds);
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

/// Takes the convention's own steps, so ties cost it nothing, but converts them with no care for
/// NaN and overflow. Both give the lowest 16-bit number, and then it gives up. On AVX2 it is
/// 1.35 times as fast as the general path.
///
/// With no instruction for ties away from zero, it truncates twice the steps. Times a little more
/// than 1/2, an odd number then rounds away from zero.
template <class Convention, class Code>
class UncheckedQuantizer {
  static constexpr bool kDivides = Convention::kScaling == Scaling::Divide;
  static constexpr bool kDoubles = Convention::kTies == Ties::Away && !kIsa.saturating_round;
  using Scaler = std::conditional_t<kDivides, SplitReciprocal, OwnScaler<Convention>>;

 public:
  static constexpr bool kSupports =
      kDivides ? SplitReciprocal::kSupports<Convention, Code>
               : kIsIntegerUpTo<8, Code> && Convention::kOffset == Offset::AfterRounding;

  struct Seen {
    [[nodiscard]] bool NeedsFallback() const noexcept {
      return Any(BitCast<I8>(least == std::int16_t{INT16_MIN}));
    }
    I16 least{};
  };

  static bool Accepts(QuantizationParams params) noexcept {
    return kDivides ? SplitReciprocal::Accepts(params) : IsOrdinaryScale(params.scale);
  }
  static I32 AcceptedLanes(F32 scales) noexcept {
    return kDivides ? SplitReciprocal::AcceptedLanes(scales) : AreOrdinaryScales(scales);
  }

  UncheckedQuantizer() = default;
  explicit UncheckedQuantizer(QuantizationParams params) noexcept
      : UncheckedQuantizer(Splat(params.scale), Splat(params.zero_point)) {}
  QUANTMATH_DETAIL_INLINE UncheckedQuantizer(F32 scales, I32 zero_points) noexcept
      : scaler_(kDoubles ? Product(scales, Splat(kIsByFactor<Convention> ? 2.0f : 0.5f)) : scales),
        zero_points_(ShiftLeft(zero_points, 16) | (zero_points & 0xFFFF)) {}

  /// For ByEach: the zero points of this register and the next, narrowed.
  QUANTMATH_DETAIL_INLINE UncheckedQuantizer(F32 scales, I16 zero_points) noexcept
      : UncheckedQuantizer(scales, I32{}) {
    zero_points_ = BitCast<I32>(zero_points);
  }

  [[nodiscard]] UncheckedQuantizer OfLane(std::size_t lane) const noexcept {
    UncheckedQuantizer one;
    one.scaler_ = scaler_.OfLane(lane);
    one.zero_points_ = Splat(zero_points_[lane]);
    return one;
  }

  /// Returns the codes, one to a byte. With saturating_round it requires steps that fit 16 bits.
  template <std::size_t N, class Bounds>
  QUANTMATH_DETAIL_INLINE U8 operator()(const Group<F32, N>& values, Bounds bounds,
                                        Seen& seen) const noexcept {
    const auto two = [&](std::size_t r) {
      return RoundTwo(scaler_(values.at[r % N]), scaler_(values.at[(r + 1) % N]), seen);
    };
    return ShortsToByteCodes<Code>({{two(0), two(2)}}, Repeat<2>(BitCast<I16>(zero_points_)),
                                   bounds);
  }

  /// The same with a quantizer for each register, which may differ from lane to lane.
  template <std::size_t N, class Bounds>
  QUANTMATH_DETAIL_INLINE static U8 ByEach(const UncheckedQuantizer* each,
                                           const Group<F32, N>& values, Bounds bounds,
                                           Seen& seen) noexcept {
    const auto scaled = [&](std::size_t r) {
      return each[r % N].scaler_(Barrier(values.at[r % N]));
    };
    return ShortsToByteCodes<Code>(
        {{RoundTwo(scaled(0), scaled(1), seen), RoundTwo(scaled(2), scaled(3), seen)}},
        {{BitCast<I16>(each[0].zero_points_), BitCast<I16>(each[2 % N].zero_points_)}}, bounds);
  }

 private:
  QUANTMATH_DETAIL_INLINE static I16 RoundTwo(F32 a, F32 b, Seen& seen) noexcept {
    const I16 shorts = Convention::kTies == Ties::Even ? RoundToShorts(a, b)
                       : kDoubles                      ? Narrow(Truncate(a), Truncate(b))
                                  : Narrow(RoundSmall<Ties::Away>(a), RoundSmall<Ties::Away>(b));
    seen.least = Min(seen.least, shorts);
    return kDoubles ? RoundingDoublingHighMul(shorts, I16{} + 16385) : shorts;
  }

  Scaler scaler_;
  I32 zero_points_;  ///< In both halves of each lane.
};

/// The fast path to try first. A convention that multiplies has nothing to gain from an estimate.
template <class Convention, class Code>
using FirstQuantizer =
    std::conditional_t<Convention::kScaling == Scaling::Reciprocal &&
                           UncheckedQuantizer<Convention, Code>::kSupports,
                       UncheckedQuantizer<Convention, Code>, CodeEstimator<Convention, Code>>;

/// Whether this fast path falls back to the unchecked quantizer, and not at once to the general
/// path.
template <class Quantizer, class Convention, class Code>
inline constexpr bool kHasSecondTry =
    UncheckedQuantizer<Convention, Code>::kSupports &&
    !std::is_same_v<Quantizer, UncheckedQuantizer<Convention, Code>>;

/// Ties and infinities come in crowds, so each chunk in a row that needs the fallback makes the
/// fallback take a longer stretch. On all ties that is 1.8 times as fast.
class Stretch {
 public:
  explicit Stretch(std::size_t chunk) noexcept : chunk_(chunk), length_(chunk) {}
  void Reset() noexcept { length_ = chunk_; }
  /// Where the stretch from i on ends.
  std::size_t Take(std::size_t i, std::size_t end) noexcept {
    const std::size_t stop = i + Min(length_, end - i);
    length_ = Min(4 * length_, 256 * chunk_);
    return stop;
  }

 private:
  std::size_t chunk_, length_;
};

struct NothingMore {
  void operator()(std::size_t /*i*/) const noexcept {}
};

/// Writes kCount codes from element i on. It calls also(i) for each group.
template <std::size_t kCount, class Quantizer, class Value, class Code, class Bounds,
          class Also = NothingMore>
QUANTMATH_DETAIL_INLINE void WriteChunk(const Quantizer& quantize, const Value* values, Code* codes,
                                        std::size_t i, Bounds bounds,
                                        typename Quantizer::Seen& seen, Also also = {}) noexcept {
  constexpr std::size_t kRegisters = Min(kCount, kGroupSize) / kLanes;
#pragma GCC unroll 2
  for (std::size_t left = kCount; left != 0;
       left -= kRegisters * kLanes, i += kRegisters * kLanes) {
    also(i);
    StoreByteCodes<kRegisters>(codes, i, quantize(LoadValues<kRegisters>(values, i), bounds, seen));
  }
}

/// For a long run.
template <class Quantizer, class Convention, class Value, class Code, class Bounds>
QUANTMATH_DETAIL_KERNEL void TryChunks(const Value* values, Code* codes, std::size_t begin,
                                       std::size_t end, QuantizationParams params,
                                       Bounds bounds) noexcept {
  const Quantizer quantize(params);
  const auto succeeds = [&](std::size_t i) {
    typename Quantizer::Seen seen;
    WriteChunk<kChunk>(quantize, values, codes, i, bounds, seen);
    return !seen.NeedsFallback();
  };
  Stretch stretch(kChunk);
  for (std::size_t i = begin, stop = 0; i < end; i = stop) {
    for (; end - i >= kChunk && succeeds(i); i += kChunk) stretch.Reset();
    stop = stretch.Take(i, end);
    if constexpr (kHasSecondTry<Quantizer, Convention, Code>) {
      using Unchecked = UncheckedQuantizer<Convention, Code>;
      if (stop - i >= kChunk && Unchecked::Accepts(params)) {
        TryChunks<Unchecked, Convention>(values, codes, i, stop, params, bounds);
        continue;
      }
    }
    if (i < stop)
      QuantizeGeneral<Convention>(values, codes, i, stop, params, AsLimits<Code>(bounds));
  }
}

/// Writes a run of at least a short chunk, and of whole bytes. Its last chunk may overlap the one
/// before.
template <class Quantizer, class Value, class Code, class Bounds, class Also = NothingMore>
QUANTMATH_DETAIL_INLINE void WriteRun(const Quantizer& quantize, const Value* values, Code* codes,
                                      std::size_t run, Bounds bounds,
                                      typename Quantizer::Seen& seen, Also also = {}) noexcept {
  const std::size_t last = run - kShortChunk;
  for (std::size_t i = 0; i < last; i += kShortChunk)
    WriteChunk<kShortChunk>(quantize, values, codes, i, bounds, seen, also);
  WriteChunk<kShortChunk>(quantize, values, codes, last, bounds, seen, also);
}

/// For the blocks [begin, end) of a row that starts at `values` and `codes`. One division prepares
/// a register of blocks, so for blocks of 32 it is 1.75 times as fast as taking them one by one.
/// Requires a register of blocks that WriteRun takes.
template <class Quantizer, class Convention, class Value, class Code>
QUANTMATH_DETAIL_KERNEL void TryBlocks(const Value* values, Code* codes, std::size_t run,
                                       std::size_t begin, std::size_t end, ParamArrays params,
                                       Limits limits) noexcept {
  struct Prepared {
    Quantizer quantizers;
    I32 refused;
  };
  // The last register of blocks may overlap the one before.
  const auto prepare = [&](std::size_t block, Prepared& prepared) {
    const std::size_t first = Min(block, end - kLanes);
    const F32 scales = LoadValueLanes(params.scales, first);
    prepared.refused = ~Quantizer::AcceptedLanes(scales);
    // In place of a scale that is refused it takes a huge one, and no smaller one, so that no
    // exception is raised.
    const I32 harmless = Clamp(BitCast<I32>(scales) & INT32_MAX,
                               BitCast<I32>(Splat(kIsByFactor<Convention> ? 0x1p-120f : 0x1p70f)),
                               BitCast<I32>(Splat(kIsByFactor<Convention> ? 0x1p-70f : 0x1p120f)));
    prepared.quantizers =
        Quantizer(BitCast<F32>(prepared.refused < 0 ? harmless : BitCast<I32>(scales)),
                  LoadOrZeros<1>(params.zero_points, first).at[0]);
  };
  const auto redo = [&](std::size_t block) {
    QuantizeGeneral<Convention>(values, codes, block * run, (block + 1) * run, params.At(block),
                                limits);
  };
  Stretch stretch(kLanes);
  Prepared both[2];  // The next register is prepared while this one is written.
  prepare(begin, both[0]);
  for (std::size_t block = begin, turn = 0; block < end; turn ^= 1) {
    const std::size_t first = Min(block, end - kLanes);
    prepare(block + kLanes, both[turn ^ 1]);
    typename Quantizer::Seen seen;
    const Value* in = values + first * run;
    Code* out = codes + first * run / Element<Code>::kPerUnit;
    for (std::size_t lane = 0; lane < kLanes;
         ++lane, in += run, out += run / Element<Code>::kPerUnit)
      WriteRun(both[turn].quantizers.OfLane(lane), in, out, run, limits, seen);
    if (__builtin_expect(!seen.NeedsFallback(), 1)) {
      for (std::size_t lane = 0; Any(BitCast<I8>(both[turn].refused)) && lane < kLanes; ++lane) {
        if (both[turn].refused[lane] != 0) redo(first + lane);
      }
      stretch.Reset();
      block += kLanes;
      continue;
    }
    block = stretch.Take(first, end);
    if constexpr (kHasSecondTry<Quantizer, Convention, Code>) {
      TryBlocks<UncheckedQuantizer<Convention, Code>, Convention>(values, codes, run, first, block,
                                                                  params, limits);
    } else {
      for (std::size_t again = first; again < block; ++again) redo(again);
    }
    prepare(block, both[turn ^ 1]);
  }
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
