// Holds each primitive of the back end to its contract in simd/primitives.hpp, against plain scalar
// arithmetic in wider types. It needs no heap, exceptions or libm, and so runs on any target.
#include <cstdio>
#include <limits>
#include <quantmath/core/square_root.hpp>
#include <quantmath/simd/code_lanes.hpp>
#include <quantmath/simd/value_lanes.hpp>

using namespace quantmath::detail;
using namespace quantmath::detail::vectors;
using quantmath::Ties;
using std::int16_t, std::int64_t, std::int8_t, std::size_t, std::uint16_t, std::uint32_t,
    std::uint8_t;

namespace {

uint32_t state = 1;
int checked = 0;
int wrong = 0;
const char* first_wrong = "";

[[gnu::noinline]] void Expect(const char* name, bool holds) {
  ++checked;
  if (!holds && wrong++ == 0) first_wrong = name;
}

template <class Register>
using LaneOf = std::decay_t<decltype(Register{}[0])>;

/// Expects that lane i is definition(i), modulo the size of a lane.
template <class Register, class Definition>
void Same(const char* name, Register lanes, Definition definition) {
  for (size_t i = 0; i < sizeof(lanes) / sizeof(lanes[0]); ++i)
    Expect(name, lanes[i] == static_cast<LaneOf<Register>>(definition(i)));
}
template <class Register, size_t N, class Definition>
void Same(const char* name, const Group<Register, N>& group, Definition definition) {
  for (size_t r = 0; r < N; ++r)
    Same(name, group.at[r], [&](size_t i) { return definition(r * kLanes + i); });
}

uint32_t Draw() {
  state ^= state << 13;
  state ^= state >> 17;
  return state ^= state << 5;
}

/// Half the lanes are at an edge of their type, and the others of any magnitude.
template <class Register>
[[gnu::noinline]] Register Drawn() {
  using Lane = LaneOf<Register>;
  constexpr int64_t kLeast = std::numeric_limits<Lane>::min();
  constexpr int64_t kMost = std::numeric_limits<Lane>::max();
  constexpr int64_t kEdges[] = {0, 1, -1, kLeast, kLeast + 1, kMost, kMost / 2, kMost / 2 + 1};
  Register lanes{};
  for (size_t i = 0; i < sizeof(lanes) / sizeof(Lane); ++i) {
    const uint32_t choice = Draw();
    const int64_t any = static_cast<Lane>(Draw()) >> (choice >> 8) % (8 * sizeof(Lane));
    lanes[i] = static_cast<Lane>(choice % 16 < 8 ? kEdges[choice % 16] : any);
  }
  return lanes;
}

/// Floats at the edges of the conversions, on ties, and of any bits; and their neighbours.
F32 DrawnFloats() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr float kEdges[] = {0, 0x1p-126f, 0.5f, 1, 0x1p22f, 0x1p23f, 0x1p31f, kInfinity};
  const I32 wholes = Drawn<I32>() >> 8;
  U32 bits{};
  for (size_t i = 0; i < kLanes; ++i) {
    const uint32_t choice = Draw();
    const float near = choice % 3 == 0 ? kEdges[Draw() % 8] : static_cast<float>(wholes[i]) + 0.5f;
    bits[i] = choice % 3 == 2 ? Draw() : BitCast<uint32_t>(near) + Draw() % 3 - 1;
    bits[i] ^= choice & 0x80000000;
  }
  return BitCast<F32>(bits);
}

int64_t Long(int64_t value) { return value; }
double Double(float value) { return static_cast<double>(value); }

template <class T>
int64_t Saturated(int64_t value) {
  constexpr int64_t kLeast = std::numeric_limits<T>::min();
  constexpr int64_t kMost = std::numeric_limits<T>::max();
  return value < kLeast ? kLeast : value > kMost ? kMost : value;
}

/// Lane i of registers that are laid end to end.
template <class Register, size_t N>
int64_t At(const Register (&registers)[N], size_t i) {
  constexpr size_t kCount = sizeof(Register) / sizeof(LaneOf<Register>);
  return registers[i / kCount][i % kCount];
}

void Integers() {
  const auto a = Drawn<I32>();
  const auto b = Drawn<I32>();
  const I32 counts = Drawn<I32>() & 31;
  Same("Splat", Splat(b[0]), [&](size_t) { return b[0]; });
  Same("FromLanes", FromLanes([&](size_t i) { return a[i]; }), [&](size_t i) { return a[i]; });
  Same("Mask", Mask(a < b), [&](size_t i) { return a[i] < b[i] ? -1 : 0; });
  Same("ShiftLeft", ShiftLeft(a, counts), [&](size_t i) { return a[i] * (Long(1) << counts[i]); });
  Same("ShiftRightLogical", ShiftRightLogical(a, counts),
       [&](size_t i) { return static_cast<uint32_t>(a[i]) >> counts[i]; });
  Same("ShiftRight", ShiftRight(a, counts), [&](size_t i) { return a[i] >> counts[i]; });
  Same("ShiftRight by one count", ShiftRight(a, counts[0]),
       [&](size_t i) { return a[i] >> counts[0]; });

  if constexpr (kIsa.unsigned_multiply) {
    Same("MultiplyHighUnsigned", MultiplyHighUnsigned(a, b), [&](size_t i) {
      return std::uint64_t{static_cast<uint32_t>(a[i])} * static_cast<uint32_t>(b[i]) >> 32;
    });
  }

  const auto sum = [&](size_t i) { return Saturated<Word>(Long(a[i]) + b[i]); };
  const I32 low = FromLanes([&](size_t i) { return b[i] < 0 ? INT32_MIN - b[i] : INT32_MIN; });
  const I32 high = FromLanes([&](size_t i) { return b[i] > 0 ? INT32_MAX - b[i] : INT32_MAX; });
  Same("SaturatingAdder", SaturatingAdder(b)(a), sum);
  Same("SaturatingAdder with a range", SaturatingAdder(b, low, high)(a), sum);

  if constexpr (kIsa.rounding_multiply) {
    Same("DoublingHighMul", DoublingHighMul(a, b),
         [&](size_t i) { return Saturated<Word>(Long(a[i]) * b[i] >> 31); });
    Same("RoundingDoublingHighMul", RoundingDoublingHighMul(a, b),
         [&](size_t i) { return Saturated<Word>((Long(a[i]) * b[i] + (1 << 30)) >> 31); });
    Same("RoundingShift left", RoundingShift(a, counts),
         [&](size_t i) { return a[i] * (Long(1) << counts[i]); });
    Same("RoundingShift right", RoundingShift(a, -counts),
         [&](size_t i) { return (a[i] + (Long(1) << counts[i]) / 2) >> counts[i]; });
  }
}

void Reductions() {
  Group<I32, kLanes> all;
  for (I32& lanes : all.at) lanes = Drawn<I32>();
  const auto extreme = [](I32 a, int sign) {
    int64_t best = a[0];
    for (size_t i = 1; i < kLanes; ++i) best = sign * Long(a[i]) > sign * best ? a[i] : best;
    return best;
  };
  Expect("ReduceMin", ReduceMin(all.at[0]) == extreme(all.at[0], -1));
  Expect("ReduceMax", ReduceMax(all.at[0]) == extreme(all.at[0], 1));
  Same("ReduceMaxOfEach", ReduceMaxOfEach(all), [&](size_t i) { return extreme(all.at[i], 1); });

  int64_t sum = 0;
  for (size_t i = 0; i < kLanes; ++i) sum += all.at[0][i];
  Expect("ReduceSum", ReduceSum(BitCast<U32>(all.at[0])) == static_cast<uint32_t>(sum));
  const auto bytes = Drawn<I8>();
  std::uint64_t tops = 0;
  for (size_t i = 0; i < sizeof(bytes); ++i) tops |= std::uint64_t{bytes[i] < 0 ? 1U : 0U} << i;
  Expect("TopBits", TopBits(bytes) == tops);

  I8 mask{};
  Expect("Any of none", !Any(mask));
  mask[Draw() % sizeof(mask)] = -1;
  Expect("Any", Any(mask));
}

/// The lane of a Wide that belongs to lane i of an I32.
int64_t At(Wide a, size_t i) {
  const I64 both[] = {a.first, a.second};
  return At(both, kIsa.wide_by_parity ? i % 2 * (kLanes / 2) + i / 2 : i);
}

void Longs() {
  const auto a = Drawn<I32>();
  const auto b = Drawn<I32>();
  const Wide product = MultiplyWide(a, b & INT32_MAX);
  for (size_t i = 0; i < kLanes; ++i) {
    Expect("MultiplyWide", At(product, i) == Long(a[i]) * (b[i] & INT32_MAX));
    Expect("Join", At(Join(a, b), i) == b[i] * (Long(1) << 32) + static_cast<uint32_t>(a[i]));
  }
  const Wide wide{BitCast<I64>(a), BitCast<I64>(b)};
  Same("LowWords", LowWords(wide), [&](size_t i) { return At(wide, i); });
  Same("HighWords", HighWords(wide), [&](size_t i) { return At(wide, i) >> 32; });
  const auto sign = BitCast<I64>(Drawn<I32>());
  Same("SelectBySign", SelectBySign(sign, wide.first, wide.second),
       [&](size_t i) { return sign[i] < 0 ? wide.first[i] : wide.second[i]; });
}

/// Same for wide lanes in the order that Narrow takes: first their high halves, then their low
/// ones.
template <class Register, class Definition>
void SameOnceNarrowed(const char* name, const Group<Register, 2>& wide, Definition definition) {
  constexpr int kBits = 4 * sizeof(LaneOf<Register>);
  constexpr LaneOf<Register> kHalf = 1 << (kBits - 1);
  const auto low = [](Register a) { return (a & (2 * kHalf - 1)) - kHalf; };
  Same(name, Narrow(wide.at[0] >> kBits, wide.at[1] >> kBits),
       [&](size_t i) { return definition(i) >> kBits; });
  Same(name, Narrow(low(wide.at[0]), low(wide.at[1])),
       [&](size_t i) { return definition(i) - kHalf; });
}

void Shorts() {
  const auto a = Drawn<I16>();
  const auto b = Drawn<I16>();
  const I16 above_least = b == INT16_MIN ? b | 1 : b;
  Same("AddSaturating", AddSaturating(a, b),
       [&](size_t i) { return Saturated<int16_t>(a[i] + b[i]); });
  Same("MultiplyHigh", MultiplyHigh(a, above_least),
       [&](size_t i) { return a[i] * above_least[i] >> 16; });
  Same("RoundingDoublingHighMul", RoundingDoublingHighMul(a, b | 1),
       [&](size_t i) { return (a[i] * (b[i] | 1) + (1 << 14)) >> 15; });
  if constexpr (kIsa.rounding_multiply) {
    SameOnceNarrowed("MultiplyWidening", MultiplyWidening(a, b),
                     [&](size_t i) { return a[i] * b[i]; });
  } else {
    const auto x = BitCast<U16>(a);
    const auto y = BitCast<U16>(b);
    Same("MultiplyHigh unsigned", MultiplyHigh(x, y),
         [&](size_t i) { return Long(x[i]) * y[i] >> 16; });
    Same("Average", Average(x, y), [&](size_t i) { return (x[i] + y[i] + 1) / 2; });
  }
}

void Bytes() {
  const auto a = Drawn<I8>();
  const auto b = Drawn<I8>();
  const I8 weights = Drawn<I8>() & 127;
  SameOnceNarrowed("Spread", Spread(a), [&](size_t i) { return a[i] * 256; });
  SameOnceNarrowed("WideDifference", WideDifference(a, b), [&](size_t i) { return a[i] - b[i]; });
  SameOnceNarrowed("WeightedSum", WeightedSum(a, I8{} + weights[0], b, I8{} + weights[1]),
                   [&](size_t i) { return a[i] * weights[0] + b[i] * weights[1]; });

  const I8 repeated = Repeated(LoadRegister<I8x16>(&a));
  const Group<I32, 4> rows{{Drawn<I32>(), Drawn<I32>(), Drawn<I32>(), Drawn<I32>()}};
  Same("TransposeFours", TransposeFours(rows),
       [&](size_t i) { return rows.at[i % 4][i % kLanes / 4 * 4 + i / kLanes]; });
  Same("Repeated", repeated, [&](size_t i) { return a[i % 16]; });
  Same("SpreadSixteen", SpreadSixteen(repeated), [&](size_t i) { return a[i] * (1 << 24); });
  Same("LookUpNibbles", LookUpNibbles(repeated, b & 15), [&](size_t i) { return a[b[i] & 15]; });

  const auto bytes = BitCast<U8>(a ^ b);
  const U8 ordered = InOrderAfterTwo(bytes);
  const U8 packed = PackNibblesAfterTwo(bytes);
  for (size_t i = 0; i < sizeof(U8) / 2; ++i)
    Expect("PackNibblesAfterTwo", packed[i] == ordered[2 * i] % 16 + ordered[2 * i + 1] % 16 * 16);
  if constexpr (kIsa.byte_lookup) {
    uint8_t table[256];
    for (uint8_t& entry : table) entry = static_cast<uint8_t>(Draw());
    Same("LookUp", LookUp(LoadTable(static_cast<const std::uint8_t*>(table)), bytes),
         [&](size_t i) { return table[bytes[i]]; });
  }
  if constexpr (kIsa.byte_lookup && !kIsa.flushes_subnormals) {
    const Group<I8, 4> planes{{a, b, weights, a ^ b}};
    const Group<I32, 4> joined = JoinBytes(planes);
    for (size_t r = 0; r < 4; ++r)
      Same("JoinBytes", BitCast<I8>(joined.at[r]),
           [&](size_t i) { return planes.at[i % 4][i / 16 * 16 + 4 * r + i % 16 / 4]; });
  }
  if constexpr (!kIsa.widening_load)
    Same("AddToTwoPow23", AddToTwoPow23(bytes), [&](size_t i) { return (1 << 23) + bytes[i]; });
}

void Narrowing() {
  const I32 words[] = {Drawn<I32>(), Drawn<I32>(), Drawn<I32>(), Drawn<I32>()};
  const I16 shorts[] = {Drawn<I16>(), Drawn<I16>()};
  const I16 first = Narrow(words[0], words[1]);
  Same("Narrow to 16 bits", InOrder(BitCast<U16>(first)),
       [&](size_t i) { return Saturated<int16_t>(At(words, i)); });
  Same("Narrow to 8 bits", InOrder(BitCast<U8>(Narrow(shorts[0], shorts[1]))),
       [&](size_t i) { return Saturated<int8_t>(At(shorts, i)); });
  Same("NarrowUnsigned", InOrder(NarrowUnsigned(shorts[0], shorts[1])),
       [&](size_t i) { return Saturated<uint8_t>(At(shorts, i)); });
  Same("InOrderAfterTwo", InOrderAfterTwo(BitCast<U8>(Narrow(first, Narrow(words[2], words[3])))),
       [&](size_t i) { return Saturated<int8_t>(At(words, i)); });
  const I8 signs = NarrowToSigns(words[0], words[1], words[2], words[3]);
  Same("NarrowToSigns", InOrderAfterTwo(BitCast<U8>(signs)) >> 7,
       [&](size_t i) { return At(words, i) < 0 ? 1 : 0; });
  // The greatest sum is 2^15 - 9.
  const I32 halves[] = {words[0] & 0x3FFF07FF, words[1] & 0x3FFF07FF};
  Same("NarrowAddingHalves", InOrder(BitCast<U16>(NarrowAddingHalves<3>(halves[0], halves[1]))),
       [&](size_t i) { return At(halves, i) / 65536 + At(halves, i) % 65536 * 8; });
}

/// Two registers' worth of elements, at an address that no register is aligned to.
template <class T>
const T* DrawnArray() {
  alignas(I32) static T room[2 * sizeof(I32) / sizeof(T) + 1];
  const I8 bytes[] = {Drawn<I8>(), Drawn<I8>()};
  std::memcpy(static_cast<void*>(room + 1), bytes, sizeof(bytes));
  return room + 1;
}

template <class T>
void Widening() {
  const T* source = DrawnArray<T>();
  const auto element = [source](size_t i) { return source[i]; };
  Same("LoadWidened", LoadWidened(source), element);
  if constexpr (sizeof(T) == 1) Same("LoadWidenedGroup", LoadWidenedGroup(source), element);
}

void Memory() {
  Widening<int8_t>();
  Widening<uint8_t>();
  Widening<int16_t>();
  Widening<uint16_t>();

  const uint8_t* bytes = DrawnArray<uint8_t>();
  const auto first = [bytes](size_t count) {
    return [=](size_t i) { return i < count ? bytes[i] : 0; };
  };
  const auto whole = LoadRegister<U8>(bytes);
  Same("LoadRegister", LoadedOnce(whole), first(sizeof(U8)));
  Same("LoadNibbles", BitCast<U32>(LoadNibbles(bytes)) >> 28,
       [&](size_t i) { return i % 2 == 0 ? bytes[i / 2] % 16 : bytes[i / 2] / 16; });
  if constexpr (kIsa.half_conversion)
    Same("LoadBytesAsShorts", LoadBytesAsShorts(bytes), first(sizeof(U8)));
  if constexpr (sizeof(U8) == 64) {
    Same("LoadHalfRegister", LoadHalfRegister(bytes), first(32));
    Same("LoadFewerBytesAsShorts", LoadFewerBytesAsShorts(bytes), first(16));
  }

  const auto* pairs = DrawnArray<quantmath::FixedPointMultiplier>();
  const auto field = [pairs](size_t count) {
    return
        [=](size_t i) { return i < kLanes ? pairs[i % count].multiplier : pairs[i % count].shift; };
  };
  Same("LoadPairs", LoadPairs(pairs), field(kLanes));
  if constexpr (sizeof(U8) > 16) Same("LoadFourPairs", LoadFourPairs(pairs), field(4));
  const void* const sources[] = {bytes + 19, bytes + 1, bytes + 40, bytes + 7};
  Same("LoadFours", BitCast<U8>(LoadFours(sources)),
       [&](size_t i) { return static_cast<const uint8_t*>(sources[i / 16])[i % 16]; });

  U8 stored{};
  StoreFirst<4>(&stored, whole);
  Same("StoreFirst of 4", stored, first(4));
  StoreFirst<16>(&stored, whole);
  Same("StoreFirst of 16", stored, first(16));
  if constexpr (kIsa.streaming_store) {
    StoreStreaming(&stored, ~whole);
    FinishStreaming();
    Same("StoreStreaming", stored, [&](size_t i) { return ~bytes[i]; });
  }
}

/// Expects the bits of definition(i) rounded to float, or any NaN for NaN.
template <class Definition>
void SameFloats(const char* name, F32 lanes, Definition definition) {
  for (size_t i = 0; i < kLanes; ++i) {
    const double exact = definition(i);
    if (kIsa.flushes_subnormals && exact != 0 && __builtin_fabs(exact) < Double(0x1p-126f))
      continue;
    const float lane = lanes[i];
    Expect(name, __builtin_isnan(exact) != 0
                     ? __builtin_isnan(lane) != 0
                     : BitCast<uint32_t>(lane) == BitCast<uint32_t>(static_cast<float>(exact)));
  }
}

/// The nearest integer, kept within [-limit, limit]; 0 for NaN.
int64_t Nearest(float value, Ties ties, int64_t limit = Long(1) << 31) {
  if (__builtin_isnan(value) != 0) return 0;
  const double size = __builtin_fabs(Double(value));
  int64_t whole = limit;
  if (size < static_cast<double>(limit)) {
    whole = static_cast<int64_t>(size);
    const double twice_the_rest = 2 * (size - static_cast<double>(whole));
    if (twice_the_rest > 1 || (twice_the_rest == 1 && (ties == Ties::Away || whole % 2 == 1)))
      ++whole;
  }
  return value < 0 ? -whole : whole;
}

/// Rounding a result to float would hide a lane that is computed in float, so doubles are compared.
template <class Floats>
void Doubles(Floats a, Floats b) {
  const auto x = ToDoubles(a);
  const auto y = ToDoubles(b);
  SameFloats("ToDoubles and ToSingles", ToSingles(x), [&](size_t i) { return Double(a[i]); });
  SameFloats("ToSingles", ToSingles({{Product(x.at[0], y.at[0]), Product(x.at[1], y.at[1])}}),
             [&](size_t i) { return Double(a[i]) * Double(b[i]); });
  for (size_t i = 0; i < kLanes; ++i) {
    const size_t half = i / (kLanes / 2);
    const auto same = [&](const char* name, F64 lanes, double exact) {
      const double lane = lanes[i % (kLanes / 2)];
      Expect(name, lane == exact || (__builtin_isnan(lane) != 0 && __builtin_isnan(exact) != 0));
    };
    same("Sum of doubles", Sum(x.at[half], y.at[half]), Double(a[i]) + Double(b[i]));
    same("Difference of doubles", Difference(x.at[half], y.at[half]), Double(a[i]) - Double(b[i]));
    same("Product of doubles", Product(x.at[half], y.at[half]), Double(a[i]) * Double(b[i]));
    same("Quotient of doubles", Quotient(x.at[half], y.at[half]), Double(a[i]) / Double(b[i]));
  }
  // The square is a tie between two floats. A double loses the addend that breaks it.
  const Floats root = Splat(1 + 0x1p-12f);
  const auto addend = BitCast<Floats>((BitCast<I32>(a) & INT32_MIN) | BitCast<Word>(0x1p-60f));
  SameFloats("FusedLanes", FusedLanes(root, root, addend),
             [&](size_t i) { return 1 + 0x1p-11 + (addend[i] > 0 ? 0x1p-23 : 0); });
}

/// A double has over twice the bits of a float, so rounding to it first changes none of these.
void Floats() {
  const auto operand = [] {
    const auto bits = BitCast<I32>(DrawnFloats());
    // Where subnormals count as zero, they become 2 and a little.
    return BitCast<F32>(
        kIsa.flushes_subnormals ? bits | (Mask((bits & 0x7F800000) == 0) & 0x40000000) : bits);
  };
  const F32 a = operand();
  const F32 b = operand();
  const auto whole = Drawn<I32>();
  SameFloats("Splat", Splat(b[0]), [&](size_t) { return Double(b[0]); });
  SameFloats("Sum", Sum(a, b), [&](size_t i) { return Double(a[i]) + Double(b[i]); });
  SameFloats("Difference", Difference(a, b), [&](size_t i) { return Double(a[i]) - Double(b[i]); });
  SameFloats("Product", Product(a, b), [&](size_t i) { return Double(a[i]) * Double(b[i]); });
  SameFloats("Quotient", Quotient(a, b), [&](size_t i) { return Double(a[i]) / Double(b[i]); });
  SameFloats("ToFloats", ToFloats(whole), [&](size_t i) { return whole[i]; });

  // With magnitudes in [1, 2), the result is exact in double.
  const auto near_one = [](I32 bits) { return BitCast<F32>((bits & ~0x7F800000) | 0x3F800000); };
  const F32 x = near_one(BitCast<I32>(a));
  const F32 y = near_one(BitCast<I32>(b));
  const F32 z = near_one(whole);
  SameFloats("MultiplyAdd", MultiplyAdd(x, y, z), [&](size_t i) {
    const double product = Double(x[i]) * Double(y[i]);
    return (kIsa.fused_multiply_add ? product : Double(static_cast<float>(product))) + Double(z[i]);
  });

  if constexpr (!kIsa.flushes_subnormals) {
    Doubles(a, b);
    Same("LessMask", LessMask(a, b), [&](size_t i) { return a[i] < b[i] ? -1 : 0; });
    const auto positive = BitCast<F32>(BitCast<I32>(a) & INT32_MAX);
    SameFloats("SquareRoot", SquareRoot(positive),
               [&](size_t i) { return Double(SquareRoot(positive[i])); });
    const F32 quiet = Sum(a, F32{});
    const F32 nearest = NearestWithin(quiet, Splat(-0x1p22f), Splat(0x1p22f));
    for (size_t i = 0; i < kLanes; ++i) {
      const int64_t expected =
          __builtin_isnan(a[i]) != 0 ? -(1 << 22) : Nearest(a[i], Ties::Even, 1 << 22);
      Expect("NearestWithin", nearest[i] == static_cast<float>(expected));
    }
  }

  if constexpr (kIsa.float_extremes) {
    const F32 least = MinOrNaN(a, b);
    const F32 greatest = MaxOfNumbers(a, b);
    for (size_t i = 0; i < kLanes; ++i) {
      if (__builtin_isunordered(a[i], b[i]) != 0) {
        Expect("MinOrNaN of NaN", __builtin_isnan(least[i]) != 0);
      } else {
        Expect("MinOrNaN", least[i] == (a[i] < b[i] ? a[i] : b[i]));
        Expect("MaxOfNumbers", greatest[i] == (a[i] < b[i] ? b[i] : a[i]));
      }
    }
  }
}

void Rounding() {
  const F32 a = DrawnFloats();
  const auto even = [&](size_t i) { return Saturated<Word>(Nearest(a[i], Ties::Even)); };
  Same("RoundEven", RoundEven(a), even);
  Same("RoundAway", RoundAway(a),
       [&](size_t i) { return Saturated<Word>(Nearest(a[i], Ties::Away)); });

  constexpr Word kSmall = 1 << 22;
  const auto small = [](I32 lanes) { return Clamp(lanes, Splat(-kSmall), Splat(kSmall)); };
  Same("RoundSmall to even", small(RoundSmall<Ties::Even>(a)),
       [&](size_t i) { return Nearest(a[i], Ties::Even, kSmall); });
  Same("RoundSmall away", small(RoundSmall<Ties::Away>(a)),
       [&](size_t i) { return Nearest(a[i], Ties::Away, kSmall); });

  const I32 is_short = Mask((BitCast<I32>(a) & INT32_MAX) < BitCast<Word>(32766.0f));
  const auto shorts = BitCast<F32>(BitCast<I32>(a) & is_short);
  const I16 narrowed = Narrow(RoundEven(shorts), RoundEven(-shorts));
  Same("RoundToShorts", RoundToShorts(shorts, -shorts), [&](size_t i) { return narrowed[i]; });

  const I32 fits = Mask((BitCast<I32>(a) & INT32_MAX) < BitCast<Word>(0x1p31f));
  const auto fitting = BitCast<F32>(BitCast<I32>(a) & fits);
  Same("Truncate", Truncate(fitting), [&](size_t i) { return static_cast<int64_t>(fitting[i]); });
  if constexpr (!kIsa.saturating_round) {
    const I32 lanes = RoundUnchecked(a);
    for (size_t i = 0; i < kLanes; ++i)
      Expect("RoundUnchecked", lanes[i] == even(i) || (fits[i] == 0 && lanes[i] == INT32_MIN));
  }
}

/// The value of a half's bits, as if its top exponent were an ordinary one.
double Unbounded(int bits) {
  const int exponent = bits >> 10 & 31;
  const int64_t units = exponent == 0 ? bits & 1023 : Long(1024 + (bits & 1023)) << (exponent - 1);
  return static_cast<double>(units) / ((bits & 0x8000) != 0 ? -(1 << 24) : 1 << 24);
}

double HalfValue(int bits) {
  if ((bits & 0x7C00) != 0x7C00) return Unbounded(bits);
  return Unbounded(bits) * ((bits & 1023) == 0 ? __builtin_inf() : __builtin_nan(""));
}

/// Stores floats that lie `distance` floats further from zero than halfway between two halves.
void StoreNearTies(int distance) {
  if constexpr (kIsa.half_conversion) {
    // Beyond 7BFF, the last finite half, comes infinity.
    const I32 below = FromLanes([](size_t) {
                        return static_cast<Word>(Draw() % 8 == 0 ? 0x7BFF : Draw() % 0x7C00);
                      }) |
                      (Drawn<I32>() & 0x8000);
    const I32 ties = FromLanes([&](size_t i) {
      return BitCast<Word>(static_cast<float>((Unbounded(below[i]) + Unbounded(below[i] + 1)) / 2));
    });
    quantmath::Float16 halves[kLanes + 1] = {};
    StoreHalves(halves, BitCast<F32>(ties + distance));
    for (size_t i = 0; i < kLanes; ++i)
      Expect("StoreHalves", halves[i].bits == below[i] + (distance == 0  ? below[i] % 2
                                                          : distance > 0 ? 1
                                                                         : 0));
    Expect("StoreHalves past its end", halves[kLanes].bits == 0);
  }
}

void Halves() {
  if constexpr (kIsa.half_conversion) {
    const auto* halves = DrawnArray<quantmath::Float16>();
    SameFloats("LoadHalves", LoadHalves(halves),
               [&](size_t i) { return HalfValue(halves[i].bits); });
    const auto bytes = Drawn<U8>();
    const Group<F32, 4> floats = FromHalves(Spread(BitCast<I8>(bytes)));
    for (size_t r = 0; r < 4; ++r)
      SameFloats("FromHalves", floats.at[r],
                 [&](size_t i) { return HalfValue(bytes[r * kLanes + i] << 8); });
  }
  StoreNearTies(-1);
  StoreNearTies(1);
}

/// Returns how many results were wrong.
int Run(const char* name, void (*trial)()) {
  checked = wrong = 0;
  first_wrong = "none";
  for (size_t lanes = 0; lanes < 4096; lanes += kLanes) trial();
  std::printf("%s: %d wrong of %d, first %s\n", name, wrong, checked, first_wrong);
  return wrong;
}

}  // namespace

int main() {
  std::printf("back end %s\n", quantmath::BackendName());
  int all_wrong = Run("integers", Integers);
  all_wrong += Run("reductions", Reductions);
  all_wrong += Run("longs", Longs);
  all_wrong += Run("shorts", Shorts);
  all_wrong += Run("bytes", Bytes);
  all_wrong += Run("narrowing", Narrowing);
  all_wrong += Run("memory", Memory);
  all_wrong += Run("floats", Floats);
  all_wrong += Run("rounding", Rounding);
  if (kIsa.half_conversion) {
    all_wrong += Run("halves", Halves);
    all_wrong += Run("ties", [] { StoreNearTies(0); });
  }
  return all_wrong == 0 ? 0 : 1;
}
