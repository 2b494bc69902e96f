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
constexpr Span<const ElementOf<Array>> Input(const Array& array) noexcept {
  return array;
}

template <class Array>
constexpr Span<ElementOf<Array>> Output(Array& array) noexcept {
  if constexpr (std::is_const_v<StoredIn<Array>>) {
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

template <class T, class = void>
inline constexpr bool kIsArray = false;
template <class T>
inline constexpr bool kIsArray<T, std::void_t<StoredIn<T>>> = true;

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

template <class Check, class T>
constexpr bool CheckPointer(Check& check, Name name, Span<T> array) {
  return check(array.data() != nullptr || array.empty(), ErrorCode::NullArray, name,
               " is a null pointer with ", array.size(), " elements; only an empty array may be");
}

/// Checks that the array holds `count` codes or values; `reason` says where that number is from.
template <class Check, class T>
constexpr bool CheckSize(Check& check, Name name, Span<T> array, std::size_t count,
                         const char* reason) {
  const std::size_t expected = UnitsFor<std::remove_const_t<T>>(count);
  return check(array.size() == expected, ErrorCode::SizeMismatch, name, " has size ", array.size(),
               "; it must have size ", expected, reason) &&
         CheckPointer(check, name, array);
}

template <class A, class B>
bool Overlap(Span<A> a, Span<B> b) noexcept {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a.data());
  const auto b_start = reinterpret_cast<std::uintptr_t>(b.data());
  return !a.empty() && !b.empty() &&
         (b_start - a_start < a.size() * sizeof(A) || a_start - b_start < b.size() * sizeof(B));
}

template <class A, class B>
void EnforceApart(const char* a_name, Span<A> a, const char* b_name, Span<B> b) {
  kEnforce(!Overlap(a, b), ErrorCode::Overlap, a_name, " and ", b_name,
           " overlap; they must be apart");
}

/// Enforces that `out` can take one result for each element of `in`, and returns their number.
template <class In, class Out>
std::size_t EnforceElementwise(const char* in_name, Span<const In> in, const char* out_name,
                               Span<Out> out) {
  if constexpr (kIsPacked<In>) {
    CheckPointer(kEnforce, out_name, out);
    CheckSize(kEnforce, in_name, in, out.size(), " to match the output");
  } else {
    CheckPointer(kEnforce, in_name, in);
    CheckSize(kEnforce, out_name, out, in.size(), " to match the input");
  }
  const bool in_place =
      kCanWorkInPlace<In, Out> && static_cast<const void*>(in.data()) == out.data();
  kEnforce(in_place || !Overlap(in, out), ErrorCode::Overlap, in_name, " and ", out_name,
           " overlap; they must be apart, or start together with elements of one size");
  return kIsPacked<In> ? out.size() : in.size();
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
