// Between one code per byte and several.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/bulk_checks.hpp"
#include "quantmath/arrays/detail/code_loops.hpp"
#include "quantmath/checks/arrays.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Code, class Packed>
constexpr bool AssertPackingOf() noexcept {
  constexpr bool kSupported =
      (std::is_same_v<Code, std::int8_t> && kIsOneOf<Packed, Int4x2, Int2x4>) ||
      (std::is_same_v<Code, std::uint8_t> && kIsOneOf<Packed, UInt4x2, UInt2x4>) ||
      (std::is_same_v<Code, Float4E2M1> && std::is_same_v<Packed, Float4x2>);
  static_assert(!AssertArrays<Code, Packed>() || kSupported,
                "quantmath: pack int8_t as Int4x2 or Int2x4, uint8_t as UInt4x2 or UInt2x4, and "
                "Float4E2M1 as Float4x2");
  return kSupported;
}

/// Narrow floats are packed by their bits.
template <class T>
auto AsIntegers(Span<T> codes) noexcept {
  if constexpr (kIsNarrow<std::remove_const_t<T>>) {
    return Span(RawCodes(codes.data()), codes.size());
  } else {
    return codes;
  }
}

template <class Packed, class Check, class Code>
void CheckPackable(Check& check, Span<const Code> codes) {
  if constexpr (AssertPackingOf<Code, Packed>()) {
    using Integers = std::conditional_t<kIsNarrow<Packed>, RawOf<Packed>, Packed>;
    if (CheckPointer(check, "codes", codes))
      CheckAllWithin(check, ErrorCode::BadCode, "codes", AsIntegers(codes), LimitsOf<Integers>());
  }
}

template <class Code>
using FourBitsOf = std::conditional_t<kIsNarrow<Code>, Float4x2,
                                      std::conditional_t<std::is_signed_v<Code>, Int4x2, UInt4x2>>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// Packs int8_t codes into Int4x2 or Int2x4, uint8_t into UInt4x2 or UInt2x4, or Float4E2M1 into
/// Float4x2. A code that needs more bits is an error.
template <class Codes = detail::NotAnArray, class Packed = detail::NotAnArray>
void Pack(const Codes& codes, Packed&& packed) {
  if constexpr (detail::AssertPackingOf<detail::ElementOf<const Codes>,
                                        detail::ElementOf<Packed>>()) {
    const auto in = detail::Input(codes);
    const auto out = detail::Output(packed);
    const std::size_t count = detail::EnforceElementwise("codes", in, "packed", out);
    detail::CheckPackable<detail::ElementOf<Packed>>(detail::kEnforce, in);
    detail::kernels::CopyCodes(detail::AsIntegers(in).data(), detail::AsIntegers(out).data(), 0,
                               count);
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
    detail::kernels::CopyCodes(detail::AsIntegers(in).data(), detail::AsIntegers(out).data(), 0,
                               count);
  }
}

/// Whether Pack takes these codes for an array of Packed, which by default holds 4 bits for each.
template <class Packed = void, class Codes = detail::NotAnArray>
[[nodiscard]] ErrorCode ValidatePack(const Codes& codes,
                                     std::size_t* bad_index = nullptr) noexcept {
  using Target = std::conditional_t<std::is_void_v<Packed>,
                                    detail::FourBitsOf<detail::ElementOf<const Codes>>, Packed>;
  detail::Verdict verdict;
  detail::CheckPackable<Target>(verdict, detail::Input(codes));
  return verdict.Code(bad_index);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
