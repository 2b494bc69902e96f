// Work on codes that needs no arithmetic: packing, repeating, looking up, and checking that they
// fit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "quantmath/kernels/plain.hpp"
#include "quantmath/kernels/sweep.hpp"
#include "quantmath/lanes/codes.hpp"

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {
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
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) const noexcept {
    plain::CopyCodes(in, out, i, stop);
  }

  const Source* in;
  Target* out;
};

template <class In, class Out>
QUANTMATH_DETAIL_KERNEL void CopyCodes(const In* in, Out* out, std::size_t begin,
                                       std::size_t end) noexcept {
  const CopyKernel<In, Out> kernel{in, out};
  Sweep(kernel, begin, end);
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
      outside |= Mask(lanes.at[r] < limits.min) | Mask(lanes.at[r] > limits.max);
  }
  QUANTMATH_DETAIL_INLINE void Rest(std::size_t i, std::size_t stop) noexcept {
    if (!plain::AllWithin(codes, i, stop, limits)) outside = ~I32{};
  }

  const Code* codes;
  Limits limits;
  I32 outside{};
};

template <class Code>
QUANTMATH_DETAIL_KERNEL bool AllWithin(const Code* codes, std::size_t begin, std::size_t end,
                                       Limits limits) noexcept {
  WithinKernel<Code> kernel{codes, limits};
  Sweep(kernel, begin, end);
  return !Any(BitCast<I8>(kernel.outside));
}

inline constexpr std::size_t kRepeatSlack = sizeof(U8);

/// A code's last register overlaps the one before. If it is the only one, the next code overwrites
/// what it writes too much.
template <class Code>
QUANTMATH_DETAIL_KERNEL void RepeatEach(const Code* codes, std::size_t count, std::size_t times,
                                        Code* out) noexcept {
  using Lanes = std::conditional_t<sizeof(Code) == 1, U8, U16>;
  constexpr std::size_t kCodes = sizeof(Lanes) / sizeof(Code);
  const std::size_t last = Max(times, kCodes) - kCodes;
  const auto fill = [=](std::size_t first, std::size_t second) {
    QUANTMATH_DETAIL_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      const Lanes lanes = Lanes{} + static_cast<std::make_unsigned_t<Code>>(codes[i]);
      StoreFirst<sizeof(Lanes)>(out + i * times + first, lanes);
      if (second != first) StoreFirst<sizeof(Lanes)>(out + i * times + second, lanes);
    }
  };
  if (last == 0) return fill(0, 0);
  for (std::size_t copy = 0; copy < times; copy += 2 * kCodes)
    fill(Min(copy, last), Min(copy + kCodes, last));
}

/// Its lanes are bytes, so it has no use for Sweep's groups.
template <class Code>
QUANTMATH_DETAIL_KERNEL void ApplyTable(const Code* in, Code* out, std::size_t begin,
                                        std::size_t end, const Code* table) noexcept {
  std::size_t i = begin;
  if constexpr (kIsa.byte_lookup) {
    std::uint8_t entries[256];  // No store can change this copy, so it may live in registers.
    std::memcpy(entries, table, sizeof(entries));
    for (; end - i >= sizeof(U8); i += sizeof(U8)) {
      StoreFirst<sizeof(U8)>(out + i, LookUp(entries, LoadRegister<U8>(in + i)));
    }
  }
  plain::ApplyTable(in, out, i, end, table);
}

}  // namespace vectors
}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail

#endif
