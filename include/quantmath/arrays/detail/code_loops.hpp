// Work on codes that needs no arithmetic: packing them, and checking that they fit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/params.hpp"
#include "quantmath/simd/code_lanes.hpp"
#include "quantmath/simd/vector_loop.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

namespace plain {

/// Requires codes that fit Out.
template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void CopyCodes(const In* in, Out* out, std::size_t begin,
                                       std::size_t end) noexcept {
  for (std::size_t i = begin; i < end; ++i) Element<Out>::Write(out, i, Element<In>::Read(in, i));
}

template <class Code>
QUANTMATH_DETAIL_KERNEL bool AllWithin(const Code* codes, std::size_t begin, std::size_t end,
                                       Limits limits) noexcept {
  for (std::size_t i = begin; i < end; ++i) {
    if (!Contains(limits, Element<Code>::Read(codes, i))) return false;
  }
  return true;
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Source, class Target>
struct CopyKernel {
  using In = Source;
  using Out = Target;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    return LoadCodes<N>(in, i);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t i, const Group<I32, N>& lanes) const noexcept {
    if constexpr (Element<Target>::kBits == 32) {
      StoreWords(out + i, lanes);
    } else {
      StoreCodes(out, i, lanes, Repeat<N>(I32{}), WholeType{});
    }
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    plain::CopyCodes(in, out, i, stop);
  }

  const Source* in;
  Target* out;
};

template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void CopyCodes(const In* in, Out* out, std::size_t begin,
                                       std::size_t end) noexcept {
  const CopyKernel<In, Out> kernel{in, out};
  VectorLoop(kernel, begin, end);
}

template <class Code>
struct WithinKernel {
  using In = Code;
  using Out = Reduction;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    return LoadCodes<N>(codes, i);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t /*i*/, const Group<I32, N>& lanes) noexcept {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r)
      outside |= Mask(Shifted(lanes.at[r]) > Shifted(Splat(limits.max)));
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) noexcept {
    if (!plain::AllWithin(codes, i, stop, limits)) outside = ~I32{};
  }
  /// Moves the least code to INT32_MIN, so that those below it wrap around to the top.
  [[nodiscard]] QUANTMATH_DETAIL_INLINE I32 Shifted(I32 lanes) const noexcept {
    return BitCast<I32>(BitCast<U32>(lanes) - BitCast<U32>(Splat(limits.min ^ INT32_MIN)));
  }

  const Code* codes;
  Limits limits;
  I32 outside{};
};

template <class Code>
QUANTMATH_DETAIL_KERNEL bool AllWithin(const Code* codes, std::size_t begin, std::size_t end,
                                       Limits limits) noexcept {
  WithinKernel<Code> kernel{codes, limits};
  VectorLoop(kernel, begin, end);
  return !Any(BitCast<I8>(kernel.outside));
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
