// Between one 4-bit code per byte and two.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/checks/arrays.hpp"
#include "quantmath/kernels/kernels.hpp"
#include "quantmath/tensor/bulk_checks.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Code, class Packed>
constexpr bool AssertPackingOf() noexcept {
  constexpr bool kFits = (std::is_same_v<Code, std::int8_t> && std::is_same_v<Packed, Int4x2>) ||
                         (std::is_same_v<Code, std::uint8_t> && std::is_same_v<Packed, UInt4x2>);
  static_assert(!AssertArrays<Code, Packed>() || kFits,
                "quantmath: pack int8_t as Int4x2, and uint8_t as UInt4x2");
  return kFits;
}

template <class Check, class Code>
void CheckPackable(Check& check, Span<const Code> codes) {
  using Packed = std::conditional_t<std::is_signed_v<Code>, Int4x2, UInt4x2>;
  if constexpr (AssertPackingOf<Code, Packed>()) {
    if (CheckPointer(check, "codes", codes)) {
      CheckAllWithin(check, ErrorCode::BadCode, "codes", codes, LimitsOf<Packed>());
    }
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Packs n int8_t codes into (n + 1) / 2 Int4x2, or uint8_t into UInt4x2. A code that needs more
/// than 4 bits is an error.
template <class Codes = detail::NotAnArray, class Packed = detail::NotAnArray>
void Pack(const Codes& codes, Packed&& packed) {
  if constexpr (detail::AssertPackingOf<detail::ElementOf<const Codes>,
                                        detail::ElementOf<Packed>>()) {
    const auto in = detail::Input(codes);
    const auto out = detail::Output(packed);
    const std::size_t count = detail::EnforceElementwise("codes", in, "packed", out);
    detail::CheckPackable(detail::kEnforce, in);
    detail::kernels::CopyCodes(in.data(), out.data(), 0, count);
  }
}

/// The inverse of Pack. The size of `codes` gives the count.
template <class Packed = detail::NotAnArray, class Codes = detail::NotAnArray>
void Unpack(const Packed& packed, Codes&& codes) {
  if constexpr (detail::AssertPackingOf<detail::ElementOf<Codes>,
                                        detail::ElementOf<const Packed>>()) {
    const auto in = detail::Input(packed);
    const auto out = detail::Output(codes);
    const std::size_t count = detail::EnforceElementwise("packed", in, "codes", out);
    detail::kernels::CopyCodes(in.data(), out.data(), 0, count);
  }
}

/// Whether Pack takes these codes.
template <class Codes = detail::NotAnArray>
[[nodiscard]] ErrorCode ValidatePack(const Codes& codes,
                                     std::size_t* bad_index = nullptr) noexcept {
  detail::Verdict verdict;
  detail::CheckPackable(verdict, detail::Input(codes));
  return verdict.Code(bad_index);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
