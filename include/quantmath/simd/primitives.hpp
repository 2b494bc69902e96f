// What an instruction set must provide, and what each primitive does at its edges.
//
// A primitive that is only declared here, but as a template, has a default in recipes.hpp. A set
// that has a better way writes an overload for the exact types, before its own first use of it.
#pragma once

#include <cstdint>

#include "quantmath/core/arithmetic.hpp"
#include "quantmath/core/conventions.hpp"
#include "quantmath/core/types.hpp"
#include "quantmath/elements/floats.hpp"
#include "quantmath/simd/registers.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Each set defines `kIsa`. An optional primitive needs a body only where its flag is set.
struct Capabilities {
  bool fused_multiply_add;
  bool saturating_round;  ///< RoundSmall is so cheap that no fast path would save anything.
  bool rounding_multiply;
  bool unsigned_multiply;  ///< It is cheaper than a signed one, and than a shift of each lane.
  bool float_extremes;     ///< A range is found faster on floats than on their bits.
  bool widening_load;      ///< LoadWidened is one instruction.
  bool paired_groups;   ///< Has in-order cores, and the registers to give them two groups at once.
  bool wide_by_parity;  ///< See Wide.
  bool half_conversion;
  bool byte_lookup;
  bool streaming_store;
  bool small_stack;         ///< A microcontroller.
  bool flushes_subnormals;  ///< Vector arithmetic treats them as zero, whatever the mode.
};

// Shifts that keep the sign, by a count in [0, 31]: one for all lanes, or a register of them.
template <class = void>
I32 ShiftRight(I32 a, std::int32_t count) noexcept;
template <class = void>
I32 ShiftRight(I32 a, I32 counts) noexcept;

/// With unsigned_multiply: the high word of each product of lanes that are taken as unsigned.
U32 MultiplyHighUnsigned(I32 a, I32 b) noexcept;

// Float arithmetic. Each rounds once, to nearest even, behind a barrier.
F32 Sum(F32 a, F32 b) noexcept;
F32 Difference(F32 a, F32 b) noexcept;
F32 Product(F32 a, F32 b) noexcept;
template <class = void>
F32 Quotient(F32 a, F32 b) noexcept;
F32 ToFloats(I32 a) noexcept;
/// a * b + c, rounded once with fused_multiply_add and twice without.
template <class = void>
F32 MultiplyAdd(F32 a, F32 b, F32 c) noexcept;

// Needed without flushes_subnormals.
F32 SquareRoot(F32 a) noexcept;
/// All bits of each lane where a < b, which does not hold for NaN.
I32 LessMask(F32 a, F32 b) noexcept;
/// The nearest whole number in [low, high], with ties to even; `low` for a quiet NaN. A zero may
/// have either sign. Requires whole limits of at most 2^22.
F32 NearestWithin(F32 a, F32 low, F32 high) noexcept;

// Doubles, also needed only without flushes_subnormals. The conversions keep the lanes in order.
Group<F64, 2> ToDoubles(F32 a) noexcept;
F32 ToSingles(const Group<F64, 2>& a) noexcept;
F64 Sum(F64 a, F64 b) noexcept;
F64 Difference(F64 a, F64 b) noexcept;
F64 Product(F64 a, F64 b) noexcept;
F64 Quotient(F64 a, F64 b) noexcept;

// To the nearest integer. These saturate, and NaN gives 0.
I32 RoundEven(F32 a) noexcept;
I32 RoundAway(F32 a) noexcept;
/// As those up to 2^22; beyond, any number of the same sign from 2^22 up, which is all that codes
/// of up to 16 bits need.
template <Ties kTies, class Floats>
I32 RoundSmall(Floats a) noexcept;
/// RoundEven, except that NaN and overflow may give INT32_MIN. Needed without saturating_round.
I32 RoundUnchecked(F32 a) noexcept;

/// RoundEven and then Narrow. With saturating_round it requires magnitudes below 2^15 - 1; without,
/// NaN and overflow may give INT16_MIN.
template <class = void>
I16 RoundToShorts(F32 a, F32 b) noexcept;

/// Toward zero. It saturates and gives 0 for NaN, except that without saturating_round both may
/// give INT32_MIN.
I32 Truncate(F32 a) noexcept;

/// A float that truncates to away(a). It adds the float just below 1/2: a tie still rounds up to
/// the next integer, and the float just below a tie, which adding 1/2 could carry there, does not.
template <class Floats>
Floats AwayByHalf(Floats a) noexcept {
  return Sum(a,
             BitCast<F32>((BitCast<I32>(a) & INT32_MIN) | BitCast<std::int32_t>(0x1.FFFFFEp-2f)));
}

// Each set names a class SaturatingAdder: SaturatingAdder(b)(a) is a + b, saturated, and what
// depends on b alone is done once. SaturatingAdder(b, low, high) is told the range of a for which
// the sum fits. The first of these is needed only by one of the recipes for it.
I32 AddSaturating(I32 a, I32 b) noexcept;
I16 AddSaturating(I16 a, I16 b) noexcept;

template <class = void>
std::int32_t ReduceMin(I32 a) noexcept;
std::int32_t ReduceMax(I32 a) noexcept;
/// Lane i is the greatest lane of register i.
I32 ReduceMaxOfEach(const Group<I32, kLanes>& a) noexcept;
/// Whether a lane of the result of a comparison is set.
bool Any(I8 mask) noexcept;
/// Bit i is the top bit of byte i.
template <class = void>
std::uint64_t TopBits(I8 a) noexcept;
/// The sum of all lanes, which may wrap around.
template <class = void>
std::uint32_t ReduceSum(U32 a) noexcept;

// Saturating narrowing of two registers into one. The lanes may come out permuted: InOrder undoes
// that after one narrowing, InOrderAfterTwo after two.
I16 Narrow(I32 a, I32 b) noexcept;
I8 Narrow(I16 a, I16 b) noexcept;
U8 NarrowUnsigned(I16 a, I16 b) noexcept;
/// Narrows the high half of each lane plus its low half times 2^kShift. Requires sums below 2^15.
template <int kShift, class Words>
I16 NarrowAddingHalves(Words a, Words b) noexcept;
/// Two narrowings that keep only the signs.
template <class = void>
I8 NarrowToSigns(I32 a, I32 b, I32 c, I32 d) noexcept;
template <class = void>
U8 InOrder(U8 a) noexcept;
template <class = void>
U16 InOrder(U16 a) noexcept;
template <class = void>
U8 InOrderAfterTwo(U8 a) noexcept;
/// InOrderAfterTwo, and then the low nibbles of each two bytes as one byte, with the first lowest.
/// They fill the first half of the register. Its default is in code_lanes.hpp.
template <class = void>
U8 PackNibblesAfterTwo(U8 a) noexcept;

/// Each byte as the high byte of 16 bits. The lanes may come out permuted, which FromHalves undoes.
Group<I16, 2> Spread(I8 a) noexcept;
/// With half_conversion: the bytes of half a register, each in 16 bits.
U16 LoadBytesAsShorts(const std::uint8_t* source) noexcept;

// From bytes to 16 bits. The lanes may come out permuted, which Narrow undoes.
Group<I16, 2> WideDifference(I8 a, I8 b) noexcept;
/// a * a_weight + b * b_weight. Requires weights in [0, 127], each the same in all lanes.
Group<I16, 2> WeightedSum(I8 a, I8 a_weight, I8 b, I8 b_weight) noexcept;

/// floor(a * b / 2^16). Requires b > INT16_MIN.
I16 MultiplyHigh(I16 a, I16 b) noexcept;
/// a * b / 2^15 with ties up. Requires b > INT16_MIN.
I16 RoundingDoublingHighMul(I16 a, I16 b) noexcept;
// Without rounding_multiply: MultiplyHigh unsigned, and (a + b) / 2 rounded up.
U16 MultiplyHigh(U16 a, U16 b) noexcept;
U16 Average(U16 a, U16 b) noexcept;
/// With rounding_multiply: the whole products, in the order that Narrow takes.
Group<I32, 2> MultiplyWidening(I16 a, I16 b) noexcept;

/// Fills a register with copies of the sixteen bytes.
template <class = void>
I8 Repeated(I8x16 a) noexcept;
/// Each of the sixteen as the top byte of a lane, in order.
template <class = void>
Group<I32, kPerSixteen> SpreadSixteen(I8 repeated) noexcept;
/// table[index] for each byte, from a repeated table. Requires indices in [0, 15].
I8 LookUpNibbles(I8 table, I8 indices) noexcept;

// Loads that widen to 32 bits. They read exactly the elements that they return.
I32 LoadWidened(const std::int8_t* source) noexcept;
I32 LoadWidened(const std::uint8_t* source) noexcept;
I32 LoadWidened(const std::int16_t* source) noexcept;
I32 LoadWidened(const std::uint16_t* source) noexcept;
template <class BytePointer>
Group<I32, 4> LoadWidenedGroup(BytePointer source) noexcept;
/// Lane i has nibble i as its top four bits; the others are unspecified.
template <class = void>
I32 LoadNibbles(const std::uint8_t* source) noexcept;
/// The multipliers of kLanes pairs, then their shifts.
template <class = void>
Group<I32, 2> LoadPairs(const FixedPointMultiplier* source) noexcept;

/// Four lanes from each address.
template <class = void>
I32 LoadFours(const void* const* sources) noexcept;
/// Transposes the 4 x 4 lanes that four registers have in each 16 bytes.
template <class = void>
Group<I32, 4> TransposeFours(const Group<I32, 4>& a) noexcept;

/// With registers of more than 16 bytes: LoadPairs of four, repeated.
Group<I32, 2> LoadFourPairs(const FixedPointMultiplier* source) noexcept;
// With registers of 64 bytes, for a block of 32: LoadRegister and LoadBytesAsShorts of half as
// much, and zeros.
U8 LoadHalfRegister(const void* source) noexcept;
U16 LoadFewerBytesAsShorts(const std::uint8_t* source) noexcept;

// 64-bit lanes.
/// Requires b >= 0.
Wide MultiplyWide(I32 a, I32 b) noexcept;
Wide Join(I32 low, I32 high) noexcept;
I32 LowWords(Wide a) noexcept;
I32 HighWords(Wide a) noexcept;
template <class = void>
I64 SelectBySign(I64 sign, I64 if_negative, I64 otherwise) noexcept;

// With rounding_multiply: a * b / 2^31, rounded down or with ties up; a * 2^shifts with ties up.
I32 DoublingHighMul(I32 a, I32 b) noexcept;
I32 RoundingDoublingHighMul(I32 a, I32 b) noexcept;
I32 RoundingShift(I32 a, I32 shifts) noexcept;

// With float_extremes. If either argument is NaN, the first gives NaN and the second anything.
F32 MinOrNaN(F32 a, F32 b) noexcept;
F32 MaxOfNumbers(F32 a, F32 b) noexcept;

/// Without widening_load: the floats 2^23 + byte, made by placing each byte in the bits of 2^23.
Group<F32, 4> AddToTwoPow23(U8 bytes) noexcept;

// With half_conversion: kLanes values; ties go to even.
F32 LoadHalves(const Float16* source) noexcept;
void StoreHalves(Float16* target, F32 a) noexcept;
Group<F32, 4> FromHalves(const Group<I16, 2>& spread) noexcept;

/// With byte_lookup: table[index] for each lane, from a table of 256 bytes. LoadTable gives what to
/// pass for the table in a loop. By default that is its address, and it must outlive the loop.
U8 LookUp(const std::uint8_t* table, U8 indices) noexcept;
template <class Byte>
const Byte* LoadTable(const Byte* table) noexcept {
  return table;
}

/// With byte_lookup, but not flushes_subnormals. In each 16 bytes, lane j of register r is made of
/// byte 4 * r + j of the four registers, the first one's lowest.
Group<I32, 4> JoinBytes(const Group<I8, 4>& bytes) noexcept;

// With streaming_store: a store past the caches, to an address aligned to a register, and the fence
// that must follow the last one.
void StoreStreaming(void* target, U8 a) noexcept;
void FinishStreaming() noexcept;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
