// The loops that turn each integer of an array into a code.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// out[i] = definition(in[i]).
template <class Definition, class In, class Out>
QUANTMATH_DETAIL_KERNEL void Map(const In* in, Out* out, std::size_t begin, std::size_t end,
                                 Definition definition) noexcept {
  for (std::size_t i = begin; i < end; ++i)
    Element<Out>::Write(out, i, definition(LoadNumber(in + i)));
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

/// The Out and the Store of every kernel that computes steps: it adds the zero point, and clamps.
template <class Code, class Bounds = Limits>
struct CodeOutput {
  using Out = Code;

  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<I32, N>& steps) const noexcept {
    StoreCodes(out, i, steps, Repeat<N>(Splat(zero_point)), bounds);
  }

  Code* out;
  std::int32_t zero_point;
  Bounds bounds;
};

/// The steps of a group, which a fast path may have got wrong.
template <std::size_t N>
struct TriedSteps {
  [[nodiscard]] QUANTMATH_DETAIL_INLINE bool NeedsFallback() const noexcept {
    return __builtin_expect(Any(BitCast<I8>(doubts != 0)) ? 1 : 0, 0) != 0;
  }

  Group<I32, N> steps;
  I32 doubts{};  ///< All 0 if they are right.
};

/// A register of integers. Of 64-bit ones it takes the low words, and sets bits of `lost` where
/// those are not the whole number.
template <class Int>
QUANTMATH_DETAIL_INLINE I32 LoadSums(const Int* sums, std::size_t i, I32& lost) noexcept {
  if constexpr (kIsInt64<Int>) {
    const Group<I32, 2> words = LoadPairs(reinterpret_cast<const FixedPointMultiplier*>(sums + i));
    lost |= words.at[1] ^ (words.at[0] >> 31);
    return words.at[0];
  } else {
    return LoadCodeLanes(sums, i);
  }
}

/// Loads integers, turns each register into steps by lanes(register), and stores codes.
/// definition(integer) gives the same code for one element.
template <class Source, class Output, class Lanes, class Definition>
struct MapKernel : Output {
  using In = Source;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> steps = LoadCodes<N>(in, i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) steps.at[r] = lanes(steps.at[r]);
    return steps;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::Map(in, this->out, i, stop, definition);
  }

  const Source* in;
  Lanes lanes;
  Definition definition;
};

/// Fast path for 64-bit integers: a group in which all fit 32 bits goes through the lanes, and any
/// other takes the definition. 11 times as fast as the plain loop on AVX2, for Requantize.
template <class Source, class Output, class Lanes, class Definition>
struct LongMapKernel : MapKernel<Source, Output, Lanes, Definition> {
  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE TriedSteps<N> Compute(std::size_t i) const noexcept {
    TriedSteps<N> tried;
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      tried.steps.at[r] = this->lanes(LoadSums(this->in, i + r * kLanes, tried.doubts));
    return tried;
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const TriedSteps<N>& tried) const noexcept {
    if (tried.NeedsFallback()) return this->Scalar(i, i + N * kLanes);
    Output::Store(i, tried.steps);
  }
};

template <class Source, class Output, class Lanes, class Definition>
QUANTMATH_DETAIL_INLINE auto MakeMapKernel(const Source* in, const Output& output,
                                           const Lanes& lanes,
                                           const Definition& definition) noexcept {
  using Kernel = MapKernel<Source, Output, Lanes, Definition>;
  if constexpr (kIsInt64<Source>) {
    return LongMapKernel<Source, Output, Lanes, Definition>{{output, in, lanes, definition}};
  } else {
    return Kernel{output, in, lanes, definition};
  }
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
