// Array arguments: turning them into spans, and checking their sizes and addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/checks/error.hpp"
#include "quantmath/core/span.hpp"
#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/integers.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

// Calls that pass the user's own array are always qualified, or a function of the same name in the
// array's namespace would be taken instead.

template <class Array>
constexpr Span<const ElementOf<const Array>> Input([[maybe_unused]] const Array& array) noexcept {
  if constexpr (AssertArrays<ElementOf<const Array>>()) {
    return array;
  } else {
    return {};
  }
}

template <class Array>
constexpr Span<ElementOf<Array>> Output([[maybe_unused]] Array& array) noexcept {
  if constexpr (!AssertArrays<ElementOf<Array>>()) {
    return {};
  } else if constexpr (std::is_const_v<StoredIn<Array>>) {
    static_assert(!std::is_const_v<StoredIn<Array>>,
                  "quantmath: the output is const; pass the input first, then a writable array");
    return {};
  } else {
    return array;
  }
}

/// The default limits of an array of codes.
template <class Codes>
constexpr Limits EveryCodeOfArray() noexcept {
  return EveryCodeOf<ElementOf<Codes>>();
}

/// Whether an argument of type T&& is a temporary that owns its elements. A view gives the same
/// pointer type whether or not it is const itself.
template <class T>
constexpr bool IsOwningTemporary() noexcept {
  if constexpr (!std::is_reference_v<T> && kIsArray<T>) {
    return !std::is_same_v<StoredIn<std::remove_const_t<T>>, StoredIn<const T>>;
  } else {
    return false;
  }
}

/// For arguments that are viewed after the call has returned.
template <class... T>
constexpr void AssertLasting() noexcept {
  static_assert(
      !(IsOwningTemporary<T>() || ...),
      "quantmath: keep the multipliers and bias in variables; they are viewed, not copied");
}

/// An array whose element type is no longer part of its C++ type. The checks below take these and
/// spans alike.
struct Untyped {
  [[nodiscard]] const void* data() const noexcept { return start; }
  [[nodiscard]] std::size_t size() const noexcept { return length; }
  [[nodiscard]] bool empty() const noexcept { return length == 0; }

  const void* start;
  std::size_t length;
  std::size_t per_size;  ///< How many elements each one of size() stands for.
  std::size_t bits;      ///< That one element takes in memory.
};

template <class T>
Untyped Erased(Span<T> array) noexcept {
  constexpr std::size_t kPerUnit = Element<std::remove_const_t<T>>::kPerUnit;
  return {array.data(), array.size(), kPerUnit, 8 * sizeof(T) / kPerUnit};
}
inline Untyped Erased(const Untyped& array) noexcept { return array; }

template <class T>
constexpr std::size_t ByteCount(Span<T> array) noexcept {
  return array.size() * sizeof(T);
}
inline std::size_t ByteCount(const Untyped& array) noexcept {
  const std::size_t bits = array.per_size * array.bits;
  return bits < 8 ? DivideRoundingUp(array.size(), 8 / bits) : array.size() * (bits / 8);
}

template <class Check, class Array>
constexpr bool CheckPointer(Check& check, Name name, Array array) {
  return check(array.data() != nullptr || array.empty(), ErrorCode::NullArray, name,
               " is a null pointer with ", array.size(), " elements; only an empty array may be");
}

/// Checks that the array holds `count` codes or values; `reason` says where that number is from.
template <class Check, class Array>
inline bool CheckSize(Check& check, Name name, Array array, std::size_t count, const char* reason) {
  const std::size_t expected = DivideRoundingUp(count, Erased(array).per_size);
  return check(array.size() == expected, ErrorCode::SizeMismatch, name, " has size ", array.size(),
               "; it must have size ", expected, reason) &&
         CheckPointer(check, name, array);
}

template <class A, class B>
bool Overlap(A a, B b) noexcept {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a.data());
  const auto b_start = reinterpret_cast<std::uintptr_t>(b.data());
  return !a.empty() && !b.empty() &&
         (b_start - a_start < ByteCount(a) || a_start - b_start < ByteCount(b));
}

template <class A, class B>
void EnforceApart(const char* a_name, A a, const char* b_name, B b) {
  kEnforce(!Overlap(a, b), ErrorCode::Overlap, a_name, " and ", b_name,
           " overlap; they must be apart");
}

/// Enforces that `out` can take one result for each element of `in`, and returns their number.
template <class In, class Out>
std::size_t EnforceElementwise(const char* in_name, In in, const char* out_name, Out out) {
  // A packed input does not know its count, unless the output is as vague.
  const bool input_counts = Erased(in).per_size == 1 || Erased(out).per_size > 1;
  const std::size_t count = input_counts ? in.size() * Erased(in).per_size : out.size();
  if (input_counts) {
    CheckPointer(kEnforce, in_name, in);
    CheckSize(kEnforce, out_name, out, count, " to match the input");
  } else {
    CheckPointer(kEnforce, out_name, out);
    CheckSize(kEnforce, in_name, in, count, " to match the output");
  }
  const bool in_place = Erased(in).bits == Erased(out).bits && Erased(in).bits >= 8 &&
                        static_cast<const void*>(in.data()) == out.data();
  kEnforce(in_place || !Overlap(in, out), ErrorCode::Overlap, in_name, " and ", out_name,
           " overlap; they must be apart, or start together with elements of one size");
  return count;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
