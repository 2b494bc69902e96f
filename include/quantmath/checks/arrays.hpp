// Array arguments: turning them into spans, and checking their sizes and addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "quantmath/checks/error.hpp"
#include "quantmath/core/span.hpp"
#include "quantmath/core/types.hpp"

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

/// A parameter that takes an array of exactly T, or {} for none. With a const T it is an input, and
/// also takes a braced list, which lives until the end of the call.
template <class T>
struct List : Span<T> {
  constexpr List() noexcept = default;
  constexpr List(std::initializer_list<std::remove_const_t<T>> list) noexcept
      : Span<T>(list.begin(), list.size()) {}
  template <class Array, IfArray<Array> = 0,
            std::enable_if_t<!std::is_same_v<std::decay_t<Array>, List>, int> = 0>
  constexpr List(Array&& array) noexcept : Span<T>(View(array)) {}

 private:
  template <class Array>
  static constexpr Span<T> View(Array& array) noexcept {
    constexpr bool kFits = std::is_same_v<ElementOf<Array>, std::remove_const_t<T>>;
    static_assert(
        kFits, "quantmath: use float scales, int32_t zero points, bias in the accumulators' type");
    if constexpr (!kFits) {
      return {};
    } else if constexpr (std::is_const_v<T>) {
      return detail::Input(array);
    } else {
      return detail::Output(array);
    }
  }
};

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
constexpr void RequireLasting() noexcept {
  static_assert(
      !(IsOwningTemporary<T>() || ...),
      "quantmath: keep the multipliers and bias in variables; they are viewed, not copied");
}

/// How many elements of type T hold `count` codes or values.
template <class T>
constexpr std::size_t StorageFor(std::size_t count) noexcept {
  return kIsPacked<T> ? count / 2 + count % 2 : count;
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
  const std::size_t expected = StorageFor<std::remove_const_t<T>>(count);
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
void RequireApart(const char* a_name, Span<A> a, const char* b_name, Span<B> b) {
  kEnforce(!Overlap(a, b), ErrorCode::Overlap, a_name, " and ", b_name,
           " overlap; they must be apart");
}

/// Whether an output of type Out may replace an input of type In, element by element.
template <class In, class Out>
inline constexpr bool kCanWorkInPlace = sizeof(In) == sizeof(Out) && !kAnyPacked<In, Out>;

/// Enforces that `out` can take one result for each element of `in`, and returns their number.
template <class In, class Out>
std::size_t RequireElementwise(const char* in_name, Span<const In> in, const char* out_name,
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
