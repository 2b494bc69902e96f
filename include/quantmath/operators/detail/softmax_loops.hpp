// Softmax on one row, in three passes: its greatest code, the sum of its exponentials, its codes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/operators/detail/unary_loops.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// What an exponential adds to the sum, alone or in lanes.
template <class Softmax, class Int>
constexpr Int TermOfSum(Int exponential) noexcept {
  return ((exponential >> (Softmax::kSumShift - 1)) + 1) >> 1;
}

namespace plain {

/// One row, which must not be empty.
template <class Softmax, class In, class Out>
QUANTMATH_DETAIL_KERNEL void SoftmaxRow(const In* in, Out* out, std::size_t length,
                                        const Softmax& softmax) noexcept {
  In greatest = in[0];
  for (std::size_t i = 1; i < length; ++i) greatest = Max(greatest, in[i]);
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < length; ++i)
    sum += static_cast<std::uint32_t>(TermOfSum<Softmax>(softmax.Exponential(in[i] - greatest)));
  const OutputStage<> divider = softmax.Divider(sum);
  for (std::size_t i = 0; i < length; ++i)
    Element<Out>::Write(
        out, i, Requantized(softmax.Exponential(in[i] - greatest), divider, kDoubleRoundingUp));
}

}  // namespace plain

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace vectors {

template <class Code>
struct GreatestKernel {
  using In = Code;
  using Out = Reduction;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    return LoadCodes<N>(codes, i);
  }
  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t /*i*/, const Group<I32, N>& lanes) noexcept {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) greatest = Max(greatest, lanes.at[r]);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) noexcept {
    for (; i < stop; ++i) greatest = Max(greatest, Splat(codes[i]));
  }

  const Code* codes;
  I32 greatest = Splat(INT32_MIN);
};

/// The exponentials of a row's codes.
template <class Softmax, class Code>
struct Exponentials {
  using In = Code;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> lanes{};
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) {
      if constexpr (kIsByteCode<Code>) {
        lanes.at[r] = FromLanes([&](std::size_t lane) { return At(i + r * kLanes + lane); });
      } else {
        const auto rescale = MakeRescaler<DoubleRounding, Magnitude::Any>(softmax.multiplier);
        const I32 x = rescale(LoadCodeLanes(codes, i + r * kLanes) - greatest) + INT16_MAX;
        lanes.at[r] = UnaryLanes<decltype(softmax.exp)>{softmax.exp}(Max(x, Splat(INT16_MIN)))
                      << 16;
      }
    }
    return lanes;
  }
  [[nodiscard]] QUANTMATH_DETAIL_INLINE std::int32_t At(std::size_t i) const noexcept {
    return softmax.Exponential(codes[i] - greatest);
  }

  const Softmax& softmax;
  const Code* codes;
  std::int32_t greatest;
};

template <class Softmax, class Code>
struct SumKernel : Exponentials<Softmax, Code> {
  using Out = Code;  ///< Not Reduction: it must see each element once.

  /// A term is at most 2^19, so this many fit a lane.
  static constexpr std::size_t kMostTerms = 2048;

  template <std::size_t N>
  QUANTMATH_DETAIL_INLINE void Store(std::size_t /*i*/, const Group<I32, N>& lanes) noexcept {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) sums += TermOfSum<Softmax>(lanes.at[r]);
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) noexcept {
    for (; i < stop; ++i) sums[0] += TermOfSum<Softmax>(this->At(i));
  }

  I32 sums{};
};

/// It is no MapKernel, since a table is read faster at bytes from memory than at lanes.
template <class Softmax, class Source, class Code>
struct DivideKernel : CodeOutput<Code> {
  using In = Source;

  template <std::size_t N>
  [[nodiscard]] QUANTMATH_DETAIL_INLINE Group<I32, N> Compute(std::size_t i) const noexcept {
    Group<I32, N> lanes = row.template Compute<N>(i);
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t r = 0; r < N; ++r) lanes.at[r] = rescale(lanes.at[r]);
    return lanes;
  }
  QUANTMATH_DETAIL_INLINE void Scalar(std::size_t i, std::size_t stop) const noexcept {
    for (; i < stop; ++i)
      Element<Code>::Write(this->out, i, Requantized(row.At(i), divider, kDoubleRoundingUp));
  }

  Exponentials<Softmax, Source> row;
  OutputStage<> divider;
  RescalerFor<DoubleRoundingUp, Magnitude::BelowHalf> rescale =
      MakeRescaler<DoubleRoundingUp, Magnitude::BelowHalf>(divider.multiplier);
};

template <class Softmax, class In, class Out>
QUANTMATH_DETAIL_KERNEL void SoftmaxLongRow(const In* in, Out* out, std::size_t length,
                                            const Softmax& softmax) noexcept {
  GreatestKernel<In> search{in};
  VectorLoop(search, 0, length);
  const Exponentials<Softmax, In> row{softmax, in, ReduceMax(search.greatest)};

  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < length; i += SumKernel<Softmax, In>::kMostTerms) {
    SumKernel<Softmax, In> terms{row};
    VectorLoop<Pairing::Never>(terms, i, Min(i + SumKernel<Softmax, In>::kMostTerms, length));
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      sum += static_cast<std::uint32_t>(terms.sums[lane]);
  }

  const OutputStage<> divider = softmax.Divider(sum);
  const DivideKernel<Softmax, In, Out> kernel{
      {out, divider.zero_point, divider.limits}, row, divider};
  VectorLoop<Pairing::Never>(kernel, 0, length);
}

/// Fast path for a short row: it takes the plain loop, which has no set-up. On AVX2 that is 1.4
/// times as fast as the vector loop for rows of 2 to 5 codes, and as fast for rows of 10.
template <class Softmax, class In, class Out>
void SoftmaxRow(const In* in, Out* out, std::size_t length, const Softmax& softmax) noexcept {
  if (length < kLeastRun) return plain::SoftmaxRow(in, out, length, softmax);
  SoftmaxLongRow(in, out, length, softmax);
}

}  // namespace vectors
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
